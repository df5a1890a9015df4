//! Each agent's events, and its replies.

use serde_json::{Value, json};

use super::story::agent;
use crate::agents::event::{Action, EventKind, FileEdit, Moment, Verdict};
use crate::files::homes::Homes;
use crate::files::json::Json;

fn moment(name: &str, kind: EventKind, input: Value) -> Moment {
    agent(name).hook().event(Some(kind), &Json(&input.to_string()).object(), &Homes::default()).moment
}

fn action(name: &str, tool: &str, arguments: Value) -> Option<Action> {
    let input = match name {
        "copilot" => json!({ "sessionId": "s", "toolName": tool, "toolArgs": arguments }),
        _ => json!({ "tool_name": tool, "tool_input": arguments }),
    };
    match moment(name, EventKind::Call, input) {
        Moment::Call { action, .. } => Some(action),
        _ => None,
    }
}

fn edit(path: &str, new: &str, old: &str) -> FileEdit {
    FileEdit { path: path.into(), new: new.to_owned(), old: old.to_owned() }
}

#[test]
fn a_shell_line_is_the_same_call_in_every_agent() {
    for (name, tool, folder_key) in [
        ("claude", "Monitor", "cwd"),
        ("codex", "Bash", "workdir"),
        ("gemini", "run_shell_command", "dir_path"),
        ("copilot", "bash", "cwd"),
        ("pi", "bash", "cwd"),
        ("opencode", "bash", "workdir"),
        ("cursor", "Shell", "working_directory"),
    ] {
        let run = Action::Run { line: "git tag".to_owned(), folder: Some("web".into()) };
        assert_eq!(action(name, tool, json!({ "command": "git tag", folder_key: "web" })), Some(run), "{name}");
        assert_eq!([action(name, tool, json!({})), action(name, "read", json!({ "path": "a" }))], [None, None]);
    }
}

#[test]
fn an_edit_has_its_files_and_what_it_adds() {
    for (name, tool, arguments) in [
        ("claude", "Edit", json!({ "file_path": "a.md", "old_string": "x", "new_string": "y" })),
        ("copilot", "edit", json!(json!({ "path": "a.md", "old_str": "x", "new_str": "y" }).to_string())),
        ("pi", "edit", json!({ "path": "a.md", "edits": [{ "oldText": "x", "newText": "y" }] })),
        ("opencode", "edit", json!({ "filePath": "a.md", "oldString": "x", "newString": "y" })),
    ] {
        assert_eq!(action(name, tool, arguments), Some(Action::Edit(vec![edit("a.md", "y", "x")])), "{name}");
    }
    let patch =
        "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n same\n-x\n+y\n*** Delete File: c\n*** End Patch";
    let edits = vec![edit("a", "", ""), edit("b", "y\n", "x\n"), edit("c", "", "")];
    assert_eq!(action("codex", "apply_patch", json!({ "command": patch })), Some(Action::Edit(edits)));
    assert!(edit("a", "Simply run", "Run").adds("simply") && !edit("a", "Simply go", "Simply run").adds("simply"));
}

#[test]
fn a_notice_or_our_own_reason_is_no_message_and_an_interruption_is_no_stop() {
    let message = |prompt| moment("gemini", EventKind::Message, json!({ "prompt": prompt }));
    let prompts = ["Go on", "[dwp-tui] Test first", "<task-notification>Done</task-notification>"];
    assert_eq!(prompts.map(message), [Moment::Message, Moment::Other, Moment::Other]);
    let stops = [json!({ "loop_count": 0 }), json!({ "loop_count": 1 }), json!({ "status": "aborted" })];
    assert_eq!(
        stops.map(|input| moment("cursor", EventKind::Stop, input)),
        [Moment::Stop { was_held: false }, Moment::Stop { was_held: true }, Moment::Other]
    );
}

#[test]
fn each_agent_is_refused_and_held_in_its_own_words() {
    let denial = json!({ "permissionDecision": "deny", "permissionDecisionReason": "R" });
    let nested =
        json!({ "hookSpecificOutput": super::story::with(json!({ "hookEventName": "PreToolUse" }), denial.clone()) });
    let block = json!({ "decision": "block", "reason": "R" });
    let cursors = json!({ "permission": "deny", "agent_message": "R", "user_message": "R" });
    for (name, input, refusal, hold) in [
        ("claude", "{}", &nested, &block),
        ("gemini", "{}", &json!({ "decision": "deny", "reason": "R" }), &block),
        ("copilot", r#"{"sessionId":"s"}"#, &denial, &block),
        ("copilot", r#"{"hook_event_name":"PreToolUse"}"#, &nested, &block),
        ("cursor", "{}", &cursors, &json!({ "followup_message": "R" })),
    ] {
        let reply = |kind, verdict| agent(name).hook().reply(kind, &Json(input).object(), &verdict);
        assert_eq!(reply(EventKind::Call, Verdict::Refuse("R".to_owned())).as_ref(), Some(refusal), "{name}");
        assert_eq!(reply(EventKind::Stop, Verdict::Hold("R".to_owned())).as_ref(), Some(hold), "{name}");
        assert_eq!(reply(EventKind::Call, Verdict::Pass), None);
    }
}
