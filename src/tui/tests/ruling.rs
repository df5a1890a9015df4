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
fn recover_lists_the_best_suggestions_under_a_subheading() {
    Script::open(history(&HABITS), 80, 24)
        .shows("Rules +")
        .shows("Worth a rule?")
        .selects(LINT)
        .shows("4 conversations")
        .shows("P promote");
}

#[test]
fn ten_rules_reach_the_instruction_file_in_under_forty_keys() {
    let mut script = on_rules(&HABITS);
    for row in 0..13 {
        match row {
            2 | 6 | 9 => script.keys("x"),
            0 | 4 => script.keys("P").write(", please").keys("ctrl-s"),
            _ => script.keys("P ctrl-s"),
        };
    }
    assert_eq!((script.promoted(), script.pressed), (10, 24));
    assert!(script.file("AGENTS.md").contains(&format!("{LINT}, please")));
}

#[test]
fn marked_rows_are_promoted_together_and_undone_together() {
    let mut script = on_rules(&HABITS);
    script.keys(&["space"; 10].join(" ")).shows("10 marked").keys("P").shows("Promote these 10 rules?").keys("y");
    assert_eq!((script.promoted(), script.pressed), (10, 13));
    script.lacks("marked").shows("AGENTS.md").keys("u").lacks("Your rules").selects(LINT);
    assert!(!script.path("AGENTS.md").exists());
}

#[test]
fn accepting_opens_the_words_and_the_cursor_keeps_its_place() {
    let mut script = on_rules(&[LINT, TESTS]);
    assert_snapshot!(script.keys("c").write(" a task").screen());
    script.keys("ctrl-s").shows("Your rules").shows(&format!("✓ {LINT} a task")).selects(TESTS);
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

#[cfg(unix)]
#[test]
fn the_agent_is_sent_nothing_without_consent_and_its_rules_are_suggestions() {
    let id = crate::model::correction::CorrectionId::of(TASKS[2]);
    let mut script =
        with_stand_in(&format!(r#"printf '%s' '{{"rules": [{{"text": "Maps face north", "evidence": ["{id}"]}}]}}' "#));
    script.keys("tab A enter").shows("Send this to Claude Code?").shows("This sends").keys("esc");
    assert!(!script.path("sent").exists());
    script.keys("A enter y").shows("Drafted by your agent").shows("+ Maps face north");
    assert!(script.file("sent").contains(LINT) && script.app.ui.review.rules.is_empty());
}

#[cfg(unix)]
#[test]
fn the_agents_own_error_is_shown_and_can_be_read_later() {
    let mut script = with_stand_in("echo Please log in >&2; exit 1");
    script.keys("A enter y").shows("Please log in").keys("j").lacks("Please log in").keys("w").shows("Please log in");
}

#[test]
fn with_nothing_to_show_rules_names_the_next_step() {
    Script::open(empty(), 80, 24).keys("tab").shows("No rules yet").shows("Press n");
}
