use std::sync::Arc;

use super::drafting::{self, Drafted};
use super::history::History;
use super::matching::{self, Matcher};
use super::suggestion::Groups;
use super::{MOST_MESSAGES, Suggestion, tokens, wish};
use crate::model::id::MessageId;
use crate::model::message::{Arrival, Message};
use crate::rules::Rule;

const OTHER_WORK: [&str; 4] = ["Build the tide table", "Sort berths by length", "Draw a harbour map", "yes please"];

/// Each message is in a conversation of its own.
fn history(texts: &[&str]) -> History {
    let message = |(at, text): (usize, &&str)| {
        let mut message = Message::saying(text);
        message.sighting.session = Some(at.to_string().into());
        Arc::new(message)
    };
    History::new(&texts.iter().chain(&OTHER_WORK).enumerate().map(message).collect::<Vec<_>>())
}

fn suggested(texts: &[&str]) -> Vec<Suggestion> {
    let history = history(texts);
    Groups::among(&history, wish::score).all(&history).collect()
}

fn grouped(texts: &[&str]) -> Vec<Vec<String>> {
    let history = history(texts);
    let groups: Vec<Suggestion> = Groups::among(&history, |words| 1.0 + wish::score(words)).all(&history).collect();
    let groups = groups.into_iter().filter(|group| group.messages.len() > 1);
    groups.map(|group| group.messages.into_iter().map(|quote| quote.text).collect()).collect()
}

fn written(words: &str) -> Arc<Rule> {
    Arc::new(Rule::written(words, jiff::Timestamp::UNIX_EPOCH))
}

fn says(rule: &str, message: &str) -> bool {
    Matcher::new(&history(&[message])).saying(&[written(rule)])[0] == [MessageId::of(message)]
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
        "@pages/tides.md",
        "src/tides.rs",
        "do you remember which port we always use?",
        "2026-06-01 10:00:01 GET /tides 500",
    ] {
        assert_eq!(suggested(&[text; 3]), [], "{text}");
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
    let saying = Matcher::new(&history(&[message])).saying(&["Open a PR", "Open PRs as drafts"].map(written));
    assert_eq!(saying, [vec![], vec![MessageId::of(message)]]);
}

#[test]
fn only_the_newest_messages_are_compared() {
    let texts: Vec<String> = (0..MOST_MESSAGES + 2).map(|n| format!("paint berth b{n} white")).collect();
    let left_out = Matcher::new(&history(&texts.iter().map(String::as_str).collect::<Vec<_>>())).left_out;
    let is_left_out = |at: usize| left_out.contains(&MessageId::of(&texts[at]));
    assert_eq!([0, MOST_MESSAGES - 1, MOST_MESSAGES].map(is_left_out), [false, false, true]);
}

#[test]
fn only_the_courtesy_goes() {
    for (typed, rule) in [
        ("okay, can you also open a PR please?", "Open a PR"),
        ("ok, is it linted?", "Is it linted?"),
        ("add tests please", "Add tests"),
        ("No, never round heights", "Never round heights"),
        ("no emojis in commits", "no emojis in commits"),
        ("nowhere else is it used?", "nowhere else is it used?"),
        ("ok, ", "ok, "),
        ("请先运行测试", "请先运行测试"),
    ] {
        assert_eq!(tokens::without_courtesy(typed), rule);
    }
}

#[test]
fn clauses_end_at_marks_and_at_joining_words() {
    let clauses = tokens::clauses("No, don't edit api.rs and see https://x.test/a\npnpmを使って。OK");
    let joined: Vec<String> = clauses.iter().map(|clause| clause.join(" ")).collect();
    assert_eq!(joined, ["no", "dont edit api rs", "see", "pnpm を使って", "ok"]);
}

#[test]
fn a_rule_scores_high_and_a_request_of_the_moment_does_not() {
    for rule in [
        "Never round tide heights",
        "from now on give times in UTC",
        "Make sure to run the linter before you finish",
        "put that in AGENTS.md: heights are in metres",
        "以后都用相对路径",
        "時刻は現地時間にする、とルールに追加してください",
    ] {
        assert!(wish::reads_like_a_rule(rule), "{rule}: {}", wish::score(rule));
    }
    for passing in [
        "never mind",
        "why is it always slow?",
        "Fix the rounding in src/tides.rs:42",
        "that test is still failing",
        "Don't merge it yet",
        "add the new port to PORTS.md",
        "that seems a fine path, and we might improve it in future",
        "",
    ] {
        assert!(wish::score(passing) < 0.4, "{passing}: {}", wish::score(passing));
    }
}

#[test]
fn a_routine_step_comes_after_any_wish_however_often_it_is_said() {
    let found =
        suggested(&[&["commit and push, then open the pull request"; 9][..], &["Never round tide heights"]].concat());
    let rows: Vec<_> = found.iter().map(|one| (one.conversations, one.routine)).collect();
    assert_eq!(rows, [(1, false), (9, true)]);
    assert!(wish::is_routine("コミットしてプッシュしてください") && !wish::is_routine("never push to main"));
}

#[test]
fn the_argument_of_a_command_is_no_suggestion() {
    let message = Message { arrival: Arrival::Command, ..Message::saying("always the harbour chapter") };
    let history = History::new(&[Arc::new(message)]);
    assert_eq!(Groups::among(&history, |_| 1.0).all(&history).count(), 0);
}

#[test]
fn japanese_is_compared_by_its_words_and_not_its_grammar() {
    assert!(says("潮位はメートルで表記してください", "潮位の表記をメートルにしてください"));
    assert!(!says("潮位はメートルで表記してください", "地図を確認してください"));
}

#[test]
fn a_sentence_of_a_longer_message_can_say_a_rule() {
    assert!(says(
        "Never round tide heights",
        "The ferry page looks fine to me. Don't round the tide heights. Next, the map."
    ));
}

#[test]
fn a_failure_or_one_shared_word_says_no_rule() {
    assert!(!says("Run the spell checker", "the spell checker crashed"));
    assert!(!says("Wait for the charts to load", "it's loaded"));
    assert!(!says("Run the spell checker", "the spell checker has warnings"));
    assert!(!says("Run the spell checker", "\"I will run the spell checker.\" Which one is that?"));
    assert!(says("Use pnpm", "pnpm please"));
}

#[test]
fn an_item_takes_its_sense_from_its_lead_in() {
    for rule in ["Don't: Round the tide heights", "Forbidden habits: round the tide heights"] {
        assert!(says(rule, "don't round the tide heights") && !says(rule, "round the tide heights"), "{rule}");
    }
}

#[test]
fn an_instruction_is_told_from_a_fact_and_from_a_command() {
    for rule in [
        "Use pnpm",
        "`charts/`: Never edit these by hand.",
        "**Units** — every height must be in metres",
        "When a fare changes, update the notice",
        "Avoid: global state",
        "高さは必ずメートルで書く",
        "時刻表を変更したら告知を更新する",
    ] {
        assert!(wish::instructs(rule, false), "{rule}");
    }
    for fact in [
        "`npm run spellcheck`: Run Hunspell.",
        "Run the tide tests: `make tides`",
        "**Backend:** Rust and SQLite",
        "`/berths/[name]` - One berth's page",
        "**Update guide:** https://harbour.example/update",
        "Test runner: the one in `tools`, with a pattern",
        "Fares are loaded at start",
        "地図は起動時に読み込まれる",
    ] {
        assert!(!wish::instructs(fact, false), "{fact}");
    }
    assert!(wish::instructs("**Never round the heights.** Pilots steer by them.", true));
    assert!(!wish::instructs("Use this site to plan a crossing.", true));
}

#[test]
fn a_worded_suggestion_is_covered_only_by_a_rule_that_says_the_same() {
    let texts = ["Always give tide heights in metres.", "Never give tide heights in metres.", "Give times in UTC."];
    assert_eq!(matching::are_covered(&texts, &["Give tide heights in metres"]), [true, false, false]);
}

#[test]
fn a_later_prompt_holds_only_new_messages() {
    let (history, mut drafted) = (history(&["lint it first"]), Drafted::default());
    drafted.sent.extend(OTHER_WORK.map(MessageId::of));
    let prompts = drafting::prompts(&["Use pnpm"], &["Maps face north"], drafted.unsent(&history));
    let [(prompt, sent)] = &prompts.parts[..] else { panic!("{prompts:?}") };
    assert_eq!(*sent, [MessageId::of("lint it first")]);
    assert!(prompt.contains("Maps face north") && !prompt.contains(OTHER_WORK[0]), "{prompt}");
}

#[test]
fn a_long_message_is_suggested_by_the_sentences_that_hold_its_wish() {
    let chat = "The ferry page came out well, and the harbour master was pleased with the colours on the chart of berth 4, which we printed for the office wall. ";
    let wish = "Never round tide heights.";
    assert_eq!(suggested(&[&format!("{chat}{wish}")])[0].text, wish);
    let asked = "Heights are in metres. Add that to AGENTS.md";
    assert_eq!(wish::excerpt(&format!("{chat}{asked}")), asked);
}

#[test]
fn words_that_only_opened_a_conversation_are_its_task_unless_they_state_a_rule() {
    let suggests = |words: &str, position: usize| {
        let history = History::new(&[Arc::new(Message { position, ..Message::saying(words) })]);
        Groups::among(&history, wish::score).all(&history).count() == 1
    };
    let task = "Reply with the depth. Do not edit any chart.";
    assert!(suggests(task, 3) && !suggests(task, 0));
    assert!(suggests("Always give depths in metres.", 0));
}
