use insta::assert_snapshot;

use super::harness::Script;
use super::project::{empty, say};
use crate::ops::context::Context;

const LINT: &str = "run the linter before you finish";
const TESTS: &str = "add unit tests for every new function";
const HABITS: [&str; 13] = [
    LINT,
    TESTS,
    "open a draft pull request",
    "update the changelog entry",
    "use pnpm for installing packages",
    "write commit subjects in the imperative",
    "keep migrations reversible",
    "check the mobile layout too",
    "remove leftover debug logging",
    "translate labels into Welsh",
    "rebase onto the latest trunk",
    "store timestamps as UTC",
    "document public endpoints in the wiki",
];
const TASKS: [&str; 4] = ["Build the tide table", "Sort berths by length", "Draw a harbour map", "Import winter fares"];

/// The first habit is in four conversations, and the others in three.
fn history(habits: &[&str]) -> Context {
    let context = empty();
    for (days, task) in (-9..).zip(TASKS) {
        let said = if days == -6 { &habits[..1] } else { habits };
        say(&context, days, &[&[task], said].concat());
    }
    context
}

fn on_rules(habits: &[&str]) -> Script {
    let mut script = Script::open(history(habits), 100, 30);
    script.keys("tab");
    script
}

impl Script {
    fn promoted(&self) -> usize {
        self.file("AGENTS.md").lines().filter(|line| line.starts_with("- ")).count()
    }
}

#[test]
fn recover_counts_the_suggestions_and_lists_none() {
    Script::open(history(&HABITS), 80, 24).shows("Rules +").shows("Rules has 13 suggestions").lacks("4 conversations");
}

#[test]
fn marked_rows_are_promoted_together_and_undone_together() {
    let mut script = on_rules(&HABITS);
    script.keys(&["space"; 10].join(" ")).shows("10 marked").keys("P").shows("Promote these 10 rules?").keys("y");
    assert_eq!(script.promoted(), 10);
    script.lacks("marked").shows("AGENTS.md").keys("u").lacks("Your rules").selects(LINT);
    assert!(!script.path("AGENTS.md").exists());
}

#[test]
fn accepting_opens_the_words_and_the_cursor_keeps_its_place() {
    let mut script = on_rules(&[LINT, TESTS]);
    assert_snapshot!(script.keys("c").write(" a task").screen());
    script
        .keys("ctrl-s")
        .shows("Your rules")
        .shows(&format!("○ {LINT} a task"))
        .shows("no agent loads it")
        .selects(TESTS);
    assert!(!script.path("AGENTS.md").exists());
}

#[test]
fn enter_never_makes_a_rule() {
    let mut script = on_rules(&[LINT]);
    script
        .keys("enter")
        .shows("Evidence")
        .keys("enter")
        .shows("Import winter fares")
        .keys("enter esc esc")
        .selects(LINT);
    assert!(script.app.ui.review.rules.is_empty());
}

#[test]
fn a_rule_that_was_said_again_leads_and_marks_the_tab_until_the_match_is_rejected() {
    let mut script = on_rules(&[LINT, TESTS]);
    script.keys("P ctrl-s P ctrl-s").lacks("1!");
    say(&script.context, 2, &["Paint the pier", "please add unit tests for every new function"]);
    script.app.ui.clock.now += jiff::SignedDuration::from_hours(72);
    assert_snapshot!(script.reload().keys("g").selects(TESTS).shows("Rules 1!").screen());
    script.keys("enter x").shows("no longer counts").lacks("1!").keys("u").shows("Rules 1!");
}

#[test]
fn a_rule_for_all_projects_stays_out_of_the_teams_file() {
    let mut script = on_rules(&[LINT]);
    script.keys("P ctrl-t ctrl-s").selects("everywhere");
    let own = script.context.workspace.homes.home.join(".claude/CLAUDE.md");
    assert!(std::fs::read_to_string(own).unwrap().contains(LINT) && !script.path("AGENTS.md").exists());
    script.keys("S").shows("this project's files?").keys("y").lacks("everywhere");
    assert_eq!(script.promoted(), 1);
}

#[test]
fn a_hand_written_rule_is_only_watched() {
    let context = empty();
    std::fs::write(context.root().join("AGENTS.md"), "# Ours\n\n- Always use `pnpm`, never npm\n").unwrap();
    Script::open(context, 100, 30).keys("tab").selects("Always use pnpm").lacks("`").keys("x").shows("only watched");
}

#[test]
fn a_caveat_is_shown_and_is_no_plain_success() {
    let mut script = Script::open(empty(), 100, 30);
    script.keys("n").write("Log in with password=hunter2hunter2").shows("seem to hold a secret");
    script.keys("ctrl-s").shows("! Its words seem to hold a secret").lacks("✓ Kept");
}

#[test]
fn keeping_a_rule_offers_the_hook_until_one_runs() {
    let mut script = on_rules(&[LINT, TESTS]);
    script.keys("c ctrl-s").shows("Press H to install the hook").keys("H").shows("Install the hook?").keys("y");
    assert!(script.file(".claude/settings.local.json").contains("hook run"));
    script.keys("c ctrl-s").lacks("Press H");
}

#[cfg(unix)]
fn with_stand_in(script: &str) -> Script {
    let mut context = history(&[LINT]);
    context.starts_agents = true;
    let config = format!(
        "[claude]\nask = ['sh', '-c', '''cat > \"$0\"; {script}''', '{}']",
        context.root().join("sent").display()
    );
    std::fs::write(&context.workspace.homes.config, config).unwrap();
    context.config = crate::ops::config::load(&context.workspace.homes.config).unwrap();
    Script::open(context, 100, 30)
}

/// Its agent drafts the first ten habits, all from one message.
#[cfg(unix)]
fn drafting_ten() -> Script {
    let id = crate::model::id::MessageId::of(TASKS[2]);
    let rules: Vec<_> = HABITS[..10].iter().map(|words| serde_json::json!({"text": words, "evidence": [id]})).collect();
    with_stand_in(&format!("printf '%s' '{}' ", serde_json::json!({ "rules": rules })))
}

#[cfg(unix)]
#[test]
fn rules_opens_with_the_offer_to_draft_and_nothing_is_sent_without_consent() {
    let mut script = drafting_ten();
    assert_snapshot!(script.keys("tab").selects(LINT).screen());
    script.keys("W").shows("Send this to Claude Code?").shows("This sends").keys("esc");
    assert!(!script.path("sent").exists());
    script.keys("W y").shows("Drafted by your agent").lacks("Let Claude Code draft");
    assert!(script.file("sent").contains(LINT) && script.app.ui.review.rules.is_empty());
    script.keys("W").shows("nothing new since the last draft");
}

#[cfg(unix)]
#[test]
fn ten_drafted_rules_reach_the_instruction_file_with_none_retyped() {
    let mut script = drafting_ten();
    script.keys("tab W y Y").shows("Promote these 10 rules?").keys("y").lacks("Drafted by your agent");
    assert_eq!(script.promoted(), 10);
}

#[cfg(unix)]
#[test]
fn one_key_keeps_a_drafted_rule_and_the_others_stay() {
    let mut script = drafting_ten();
    script.keys("tab W y").selects(LINT).keys("c").selects(TESTS).shows("Your rules");
    assert_eq!((script.app.ui.review.rules.len(), script.app.ui.review.suggestions.len()), (1, 9));
}

#[cfg(unix)]
#[test]
fn a_drafted_guard_is_not_kept_with_its_rule_and_is_still_offered() {
    let id = crate::model::id::MessageId::of(TASKS[2]);
    let rule = serde_json::json!({ "text": "Ask me first", "evidence": [id], "guard": { "run": "git push" } });
    let mut script = with_stand_in(&format!("printf '%s' '{}' ", serde_json::json!({ "rules": [rule] })));
    script.keys("tab W y Y y g").selects("guard drafted");
    assert!(script.app.ui.guards.is_empty());
    script.keys("! ctrl-s").shows("Its guard holds git push").lacks("guard drafted");
}

#[cfg(unix)]
#[test]
fn the_agents_own_error_is_shown_and_can_be_read_later() {
    let mut script = with_stand_in("echo Please log in >&2; exit 1");
    script.keys("W y").shows("Please log in").keys("j").lacks("Please log in").keys("w").shows("Please log in");
}

#[test]
fn with_nothing_to_show_rules_names_the_next_step() {
    Script::open(empty(), 80, 24).keys("tab").shows("No rules yet").shows("Press n");
}

#[test]
fn a_new_rule_is_promoted_and_saved_as_any_other() {
    let mut script = on_rules(&[LINT]);
    script.keys("n").write("Use pnpm").shows("+ - Use pnpm").keys("ctrl-s");
    script.keys("G c ctrl-s g").selects(LINT).keys("P").shows("Promote this rule?").keys("ctrl-s");
    assert_eq!(script.promoted(), 2);
}

#[test]
fn many_hand_written_rules_are_folded_and_a_filter_finds_them_as_shown() {
    let context = empty();
    let lines: String = (0..11).map(|berth| format!("- `berth{berth}/`: Never edit it\n")).collect();
    std::fs::write(context.root().join("AGENTS.md"), lines).unwrap();
    let mut script = Script::open(context, 100, 40);
    script.keys("tab").shows("Written by hand · 3 of 11").lacks("berth9").keys("v").shows("berth9").keys("v /");
    script.write("berth9/: Never").selects("berth9/: Never edit it");
}

#[test]
fn a_retired_rule_that_agents_still_load_is_listed_until_its_line_goes() {
    let mut script = on_rules(&[LINT]);
    let promoted = script.keys("P ctrl-s").file("AGENTS.md");
    script.keys("x y").lacks("still load");
    std::fs::write(script.path("AGENTS.md"), promoted).unwrap();
    script.reload().shows("Retired, but agents still load the line").selects(LINT).keys("x y").lacks("still load");
    assert!(!script.path("AGENTS.md").exists());
}
