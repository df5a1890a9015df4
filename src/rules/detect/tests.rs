use super::assess;
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::flag::{Confidence, Flag};
use crate::model::message::{Arrival, Message};
use crate::model::source::Source;

fn flag(words: &str, arrival: Arrival, reply: &str) -> Option<Flag> {
    assess(&Message {
        id: CorrectionId::of(words),
        text: words.to_owned(),
        arrival,
        sighting: Sighting { source: Source::User, session: None, time: None, place: None },
        position: 3,
        after: None,
        reply: Some(reply.to_owned()),
        abandoned: false,
        flag: None,
    })
}

#[test]
fn plain_corrections_are_found_in_three_languages() {
    for words in [
        "No, sort by departure.",
        "Don't touch the lockfile",
        "I told you to use metres",
        "Always run the linter first",
        "不对，金额要保留两位小数",
        "不要修改配置文件",
        "設定は変えないで",
        "違います。税込みで表示して",
    ] {
        assert!(flag(words, Arrival::Turn, "Done.").is_some(), "{words}");
    }
}

#[test]
fn reassurances_requests_and_questions_are_not() {
    for words in [
        "No worries, carry on",
        "No problem, go ahead",
        "Don't worry about it",
        "Add a fares page",
        "What does this flag do?",
        "Looks good, commit it",
        "这个函数是做什么的？",
        "不要紧，继续",
        "テストを追加してください",
    ] {
        assert_eq!(flag(words, Arrival::Turn, "Done."), None, "{words}");
    }
    assert_eq!(flag("Sorry, I pressed Esc by accident", Arrival::Interruption, "Going on."), None);
}

#[test]
fn arrival_and_the_reply_can_give_one_away() {
    let words = "the fares are per vehicle";
    assert_eq!(flag(words, Arrival::Turn, "Done."), None);
    let flag = flag(words, Arrival::Rejection, "You're right, I will change that.").unwrap();
    assert_eq!(
        (flag.confidence, flag.reasons),
        (Confidence::High, vec!["the agent conceded", "given on refusing a tool call"])
    );
}

#[test]
fn a_rule_is_about_all_cases() {
    let is_rule = |words| flag(words, Arrival::Turn, "Done.").unwrap().likely_rule;
    assert!(is_rule("Never push to main") && is_rule("Don't edit generated files"));
    assert!(!is_rule("Don't commit this yet"));
}
