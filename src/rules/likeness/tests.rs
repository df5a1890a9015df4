use std::sync::Arc;

use super::*;
use crate::model::message::Message;

const OTHER_WORK: [&str; 4] = ["Build the tide table", "Sort berths by length", "Draw a harbour map", "yes please"];

fn history(texts: &[&str]) -> History {
    let message = |text: &&str| Arc::new(Message::saying(text));
    History::new(&texts.iter().chain(&OTHER_WORK).map(message).collect::<Vec<_>>())
}

fn grouped(texts: &[&str]) -> Vec<Vec<String>> {
    let history = history(texts);
    let groups = Corpus::new(&history).groups(&history).into_iter().filter(|group| group.len() > 1);
    groups.map(|group| group.iter().map(|id| history.get(*id).unwrap().text().to_owned()).collect()).collect()
}

fn says(rule: &str, message: &str) -> bool {
    Corpus::new(&history(&[message])).saying(&[vec![rule]])[0] == [CorrectionId::of(message)]
}

#[test]
fn one_request_in_other_words_is_one_group_with_the_clearest_first() {
    let groups = grouped(&[
        "ok, linting before the commit?",
        "Run the linter before you commit",
        "hmm, lint it all and then we can commit",
    ]);
    assert_eq!((groups.len(), groups[0].len(), &*groups[0][0]), (1, 3, "Run the linter before you commit"));
    assert_eq!(grouped(&["提交之前先运行测试", "请在提交之前运行测试", "画一张港口地图"])[0].len(), 2);
}

#[test]
fn what_has_no_subject_or_was_pasted_is_in_no_group() {
    for text in [
        "go ahead",
        "can you fix it?",
        "try again",
        "/compact",
        "continue where you left off",
        "at moor (berth.js:1:2)\nat dock (pier.js:3:4)",
        "error[E0308]: mismatched types in tides",
        "TypeError: cannot read the height",
        "2026-06-01 10:00:01 GET /tides 500",
    ] {
        let history = history(&[text]);
        assert!(!Corpus::new(&history).ids.contains(&CorrectionId::of(text)), "{text}");
    }
    assert!(says("Always ask before changing files", "ask before you change a file"));
}

#[test]
fn a_complaint_says_the_rule_and_its_opposite_does_not() {
    let lint = "Run the linter before you commit";
    for complaint in [
        "you didn't run the linter before the commit",
        "don't forget the linter before committing",
        "you never lint before a commit",
    ] {
        assert!(says(lint, complaint), "{complaint}");
    }
    let main = "Never push to main";
    for complaint in [
        "why did you push to main?",
        "you pushed to main again",
        "please don't push to main",
        "stop pushing to main",
        "no pushes to main from agents",
        "I told you not to push to main",
    ] {
        assert!(says(main, complaint), "{complaint}");
    }
    for (rule, opposite) in [
        (main, "push to main"),
        (lint, "skip the linter before the commit"),
        (lint, "do not run the linter before you commit"),
        ("Always deploy from the release branch", "Never deploy from the release branch"),
        ("Use pnpm instead of yarn", "use yarn, not pnpm"),
        ("使用相对路径导入", "不要使用相对路径导入"),
    ] {
        assert!(!says(rule, opposite), "{opposite}");
    }
    assert!(grouped(&["always squash the commits", "never squash the commits"]).is_empty());
}

#[test]
fn a_message_goes_to_its_nearest_rule() {
    let message = "open the pull request as a draft";
    let saying = Corpus::new(&history(&[message])).saying(&[vec!["Open a PR"], vec!["Open PRs as drafts"]]);
    assert_eq!(saying, [vec![], vec![CorrectionId::of(message)]]);
}

#[test]
fn only_the_newest_messages_are_compared() {
    let texts: Vec<String> = (0..MOST_MESSAGES + 2).map(|n| format!("paint berth b{n} white")).collect();
    let corpus = Corpus::new(&history(&texts.iter().map(String::as_str).collect::<Vec<_>>()));
    assert_eq!(corpus.ids, texts[..MOST_MESSAGES].iter().map(|text| CorrectionId::of(text)).collect::<Vec<_>>());
    let other_work = OTHER_WORK.iter().filter(|text| is_short_prose(text)).count();
    assert_eq!(corpus.left_out, 2 + other_work);
}
