use rusqlite::Connection;
use serde_json::json;

use super::story::{Folder, Story, fixture, lines};

#[test]
fn a_whole_conversation() {
    let story = Story::of_file("copilot", &fixture("copilot.jsonl"));
    assert_eq!(
        story.told(),
        [
            "turn: Add a tide table to the harbour page",
            "Said: First, the page.",
            "Edit: /work/harbour/src/tides.rs",
            "queued: Also the moon",
            "Last: Three.",
            "Run Failed: cargo test",
            "Ask: Which unit?",
            "Ask: Which port?",
            "answer: Dover",
            "Run Refused: rm README.md",
            "rejection: Keep the readme",
            "Plan Refused: Draw it",
            "rejection: Test first",
            "Interruption",
            "interruption: No, keep two decimals",
            "Last: It is in.",
            "Compaction: The table is in.",
        ]
    );
    assert_eq!((story.about().branch.as_deref(), story.unknown), (Some("tides"), 0));
    assert_eq!(story.turns.iter().position(|turn| turn.by_subagent), Some(4));
}

#[test]
fn the_title_and_the_todos_lie_beside_the_events() {
    let home = Folder::new();
    home.write(".copilot/session-state/s/events.jsonl", std::fs::read(fixture("copilot.jsonl")).unwrap());
    let before = home.found_by("copilot");
    home.write(
        ".copilot/session-state/s/workspace.yaml",
        "id: s\nname: 'The harbour''s\n  tides'\ncwd: /work/harbour\n",
    );
    let todos = "CREATE TABLE todos (title, status); INSERT INTO todos VALUES ('Draw', 'done'), ('Label', 'pending')";
    Connection::open(home.path(".copilot/session-state/s/session.db")).unwrap().execute_batch(todos).unwrap();
    let after = home.found_by("copilot");
    assert_ne!(before[0].revision, after[0].revision);
    let story = Story::of_transcript("copilot", &after[0]);
    assert_eq!((story.about().title.as_deref(), story.todos()), (Some("The harbour's tides"), vec!["Label"]));
}

#[test]
fn a_hooks_reason_a_bare_command_and_a_skill_are_not_typed() {
    let event = |kind: &str, data| json!({ "type": kind, "data": data });
    let said = |words: &str| event("user.message", json!({ "content": words }));
    let records = [
        said("/init"),
        said("<skill-context name=\"draw\">Always draw first.</skill-context>"),
        event(
            "tool.execution_start",
            json!({ "toolCallId": "c", "toolName": "bash", "arguments": { "command": "git tag" } }),
        ),
        event("tool.execution_complete", json!({ "toolCallId": "c", "success": false, "error": { "code": "denied" } })),
        event("hook.end", json!({ "hookType": "agentStop", "output": { "reason": "Test first" } })),
        said("Test first"),
        said("Test first"),
    ];
    let told = ["Prompt: /init", "Run Refused: git tag", "Prompt: Test first", "turn: Test first"];
    assert_eq!(Story::of("copilot", records).told(), told);
}

#[test]
fn a_scripts_prompt_is_not_typed_even_if_it_was_read_before_that_showed() {
    let said = |kind: &str, words: &str| json!({ "type": kind, "data": { "content": words } });
    let records = [
        said("user.message", "Grade it"),
        said("system.message", "You are running in non-interactive mode."),
        said("session.resume", ""),
        said("user.message", "Why a C?"),
    ];
    let folder = Folder::new();
    let mut story = Story::of_file("copilot", &folder.write("events.jsonl", lines(records[..1].to_vec())));
    story.go_on("copilot", &folder.write("events.jsonl", lines(records)));
    assert_eq!(story.told(), ["Prompt: Grade it", "turn: Why a C?"]);
}
