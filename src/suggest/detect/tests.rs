use super::assess;
use crate::model::flag::{Confidence, Flag};
use crate::model::message::{Arrival, Message};

fn flag(words: &str, arrival: Arrival, reply: &str) -> Option<Flag> {
    assess(&Message { arrival, position: 3, reply: Some(reply.to_owned()), ..Message::saying(words) })
}

#[test]
fn plain_corrections_are_found_in_four_languages() {
    for words in [
        "No, sort by departure.",
        "Don't touch the lockfile",
        "That's wrong, the fares are per vehicle",
        "I told you to use metres",
        "Always run the linter first",
        "不对，金额要保留两位小数",
        "不要修改配置文件",
        "設定は変えないで",
        "違います。税込みで表示して",
        "아니, 요금은 차량 기준이야",
        "설정 파일은 건드리지 마",
        "npm 말고 pnpm 써",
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
        "이미지 마지막에 제목을 추가해 줘",
        "걱정하지 마, 계속해",
        "Never mind, I found it",
        "Oh never mind, I was wrong",
        "No errors now, thanks",
        "No failures this time?",
        "No, is the build done? 🙂",
        "No fares missing, 对吗？",
    ] {
        assert_eq!(flag(words, Arrival::Turn, "Done."), None, "{words}");
    }
}

#[test]
fn a_reassurance_or_a_question_does_not_hide_a_correction_beside_it() {
    for words in [
        "Never mind the tests. Never push to main",
        "No, sort by departure. Is that clear?",
        "No, can you use metres instead?",
    ] {
        assert!(flag(words, Arrival::Turn, "Done.").is_some(), "{words}");
    }
}

#[test]
fn only_the_persons_own_accident_is_excused() {
    for words in ["Sorry, I pressed Esc by accident", "I stopped you by mistake", "No, I accidentally cancelled that"] {
        assert_eq!(flag(words, Arrival::Interruption, "Going on."), None, "{words}");
    }
    for words in ["No, you dropped the header by accident", "I think you accidentally wiped my notes"] {
        assert!(flag(words, Arrival::Turn, "Done.").is_some(), "{words}");
    }
}

#[test]
fn a_question_is_never_sure_on_the_agents_word_alone() {
    let confidence =
        flag("which branch do we start from?", Arrival::Rejection, "You're right.").map(|flag| flag.confidence);
    assert_eq!(confidence, Some(Confidence::Low));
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
