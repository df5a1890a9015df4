use insta::assert_snapshot;
use serde_json::json;

use super::harness::Script;
use super::project::{agent, answer, converse, empty, user};

/// A rule against tags, over a history with one tag and one mention of it.
fn on_the_form() -> Script {
    let context = empty();
    let run = |line| agent(json!({ "type": "tool_use", "id": line, "name": "Bash", "input": { "command": line } }));
    converse(&context, -2, [user("Ship the fares"), run("make && git tag v2"), answer("Shipped.")]);
    converse(&context, -1, [user("Write the notes"), run("echo 'git tag v3'"), answer("Written.")]);
    let mut script = Script::open(context, 80, 24);
    script.keys("tab n").write("Never run `git tag`").keys("ctrl-s y esc !");
    script
}

#[test]
fn the_form_starts_from_the_rules_words_and_replays_them() {
    let mut script = on_the_form();
    assert_snapshot!(script.shows("make && git tag v2").lacks("v3").screen());
    script.keys("ctrl-s").shows("◆ Its guard holds git tag").keys("u").lacks("◆");
}

#[test]
fn the_replay_follows_the_typing_and_a_hit_opens_in_the_reader() {
    let mut script = on_the_form();
    script.write(" -d").shows("would not have fired in 2 conversations");
    script.keys("backspace backspace backspace shift-tab shift-tab shift-tab enter").shows("Ship the fares");
}

#[test]
fn an_impossible_guard_says_why_and_what_was_typed_outlasts_a_restart() {
    let mut script = on_the_form();
    script.keys("tab tab").write("git").shows("would never fire").keys("ctrl-s");
    assert!(script.app.ui.guards.is_empty());
    script.keys("esc");
    script.restart().keys("tab !").shows("would never fire");
}

#[test]
fn one_key_loosens_a_guard_that_is_mostly_overridden() {
    let mut script = Script::demo(110, 36);
    script.keys("tab tab tab /").write("harbour feed").keys("enter").shows("mostly overridden");
    script.keys("-").shows("now watches curl").lacks("mostly overridden");
}
