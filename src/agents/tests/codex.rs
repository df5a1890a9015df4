use serde_json::{Value, json};

use super::story::{Folder, Story, fixture, lines, origin, with};
use crate::agents::transcript::Base;

fn meta(more: Value) -> Value {
    json!({ "type": "session_meta", "payload": with(json!({ "id": "t", "cwd": "/work/harbour", "source": "vscode" }), more) })
}

fn event(kind: &str, more: Value) -> Value {
    json!({ "type": "event_msg", "payload": with(json!({ "type": kind }), more) })
}

fn said(message: &str) -> Value {
    event("user_message", json!({ "message": message }))
}

fn read(records: impl IntoIterator<Item = Value>) -> Story {
    Story::of("codex", [meta(json!({}))].into_iter().chain(records))
}

const DELEGATION: &str = "<codex_delegation>\n<input>Lay it out.</input>\n</codex_delegation>";

#[test]
fn a_whole_conversation_in_both_forms() {
    let story = Story::of_file("codex", &fixture("codex.jsonl"));
    assert_eq!(
        story.told(),
        [
            "turn: Add a tide table to the harbour page",
            "Said: First, a plan.",
            "Other",
            "Run [tides]: git switch -c tides",
            "Edit: /work/harbour/src/tides.rs\n/work/harbour/src/moon.rs",
            "queued: Also the moon",
            "Run Failed: cargo test tides",
            "Interruption",
            "interruption: Commit it as it is",
            "Ask: Which unit?",
            "answer: With two decimals",
            "Run [9f3c2ab Add the tide table]: git commit -aF message",
            "Edit: /work/harbour/new.md",
            "Last: It is in.",
            "~turn: Show it in feet",
            "~Last: It is in feet.",
            "Compaction: The table is in.",
        ]
    );
    let about = story.about();
    assert_eq!((about.title.as_deref(), about.branch.as_deref()), (Some("Tide table"), Some("tides")));
    assert_eq!((story.todos(), story.warnings.len(), story.unknown), (vec!["Label the spring tides"], 0, 0));
    let origin = origin("codex", &fixture("codex.jsonl"));
    assert_eq!(origin.repository.as_deref(), Some("https://forge.example/o/harbour.git"));
}

#[test]
fn what_a_program_files_as_the_users_is_not_typed() {
    let story = read([
        said(DELEGATION),
        said("<heartbeat>\n<instructions>Look again.</instructions>\n</heartbeat>\n"),
        said("Generate a file named AGENTS.md that serves as a contributor guide for this repository.\nBe brief."),
        said("PLEASE IMPLEMENT THIS PLAN:\n# Tides"),
        said("Implement the plan."),
        event("user_message", json!({ "message": "<environment_context/>", "kind": "environment_context" })),
        event("entered_review_mode", json!({})),
        said("Review the changes."),
        event("exited_review_mode", json!({})),
        said("<heartbeat> is not closed here"),
    ]);
    assert_eq!(story.typed(), ["turn: <heartbeat> is not closed here"]);
    let scripted = Story::of("codex", [meta(json!({ "source": "exec" })), said("Grade it")]);
    assert_eq!((scripted.told(), scripted.about().is_scripted), (vec!["Prompt: Grade it".to_owned()], true));
}

#[test]
fn a_review_that_never_ended_hides_no_later_message() {
    let started = |id: &str| event("task_started", json!({ "turn_id": id }));
    let story =
        read([event("entered_review_mode", json!({})), started("a"), said("Review"), started("b"), said("Go on")]);
    assert_eq!(story.told(), ["Prompt: Review", "turn: Go on"]);
}

#[test]
fn comments_annotations_and_replies_are_typed_and_what_they_quote_is_not() {
    let context = "# Diff comments:\n\n## User Comment 1\nFile: a.py\nDiff hunk:\n```diff\n# Old:\nComment: in code\n```\n\
                   Comment:\nNever round\nthe heights\n\n## Comment 2\nComment: Nor here\n\n# Response annotations:\n\
                   <response-annotations>\n[{\"text\":\"I did\",\"annotation\":\"Undo it\"},{\"text\":\"x\"}]\n</response-annotations>";
    let reply =
        r#"<send_user_message_question_reply>[{"question":"Round?","answer":"No"}]</send_user_message_question_reply>"#;
    let story = read([said(&format!("{context}\n\n## My request:\nThen test")), said(reply)]);
    assert_eq!(
        story.typed(),
        ["turn: Never round\nthe heights", "turn: Nor here", "turn: Undo it", "turn: Then test", "answer: No"]
    );
}

#[test]
fn a_subagent_is_no_conversation_but_a_chat_that_an_agent_opened_is() {
    let folder = Folder::new();
    for (about, opening, is_subagent) in [
        (json!({ "source": { "subagent": "review" } }), DELEGATION, true),
        (json!({ "thread_source": "guardian_review" }), DELEGATION, true),
        (json!({ "thread_source": "subagent" }), "List the callers", true),
        (json!({ "thread_source": "subagent" }), DELEGATION, false),
        (json!({ "thread_source": "agent_created_thread" }), DELEGATION, false),
        (json!({ "source": { "custom": "editor" } }), DELEGATION, false),
    ] {
        let file = folder.write("r.jsonl", lines([meta(about.clone()), said(opening), said("Keep two decimals")]));
        assert_eq!(origin("codex", &file).is_subagent, is_subagent, "{about}");
        assert_eq!(Story::of_file("codex", &file).typed().is_empty(), is_subagent, "{about}");
    }
}

#[test]
fn a_revert_names_the_line_at_which_its_base_ends() {
    let folder = Folder::new();
    folder.write("archived_sessions/rollout-t_second.jsonl", lines([with(meta(json!({})), json!({ "ordinal": 7 }))]));
    let base = json!({ "history_base": { "thread_id": "second", "end_ordinal_exclusive": 11 } });
    let file = folder.write("sessions/2026/03/05/rollout-t_third.jsonl", lines([meta(base)]));
    assert_eq!(Story::of_file("codex", &file).about().base, Some(Base { name_ends: "second".into(), last_line: 4 }));
}

#[test]
fn a_fork_with_no_turn_ids_shares_keys_only_for_what_it_copied() {
    let parent = read([said("Start"), said("yes"), said("yes")]).copy_keys;
    let fork = meta(json!({ "id": "f", "forked_from_id": "t" }));
    let fork = Story::of("codex", [fork, meta(json!({})), said("Start"), said("no"), said("yes")]).copy_keys;
    assert_eq!([0, 1, 2].map(|at| parent.contains(&fork[at])), [true, false, false]);
    assert_ne!(parent[1], parent[2]);
}

#[test]
fn a_goal_that_is_met_stays_only_where_nothing_was_typed() {
    let goal = |status| event("thread_goal_updated", json!({ "goal": { "objective": "All green", "status": status } }));
    let kept = [vec![goal("active"), said("Go")], vec![goal("complete")], vec![goal("complete"), said("Next")]];
    assert_eq!(kept.map(|records| read(records).about().goal.is_some()), [true, true, false]);
}

#[test]
fn a_patch_that_fails_inside_a_script_is_a_failed_edit() {
    let item = |payload| json!({ "type": "response_item", "payload": with(payload, json!({ "call_id": "c" })) });
    let story = read([
        item(json!({ "type": "custom_tool_call", "name": "exec", "input": "await tools.apply_patch(p)" })),
        item(json!({ "type": "custom_tool_call_output", "output": "Script failed\napply_patch verification failed" })),
    ]);
    assert_eq!(story.told(), ["Edit Failed"]);
}

#[test]
fn a_denied_call_in_a_script_is_the_first_that_did_not_run() {
    let item = |payload| json!({ "type": "response_item", "payload": with(payload, json!({ "call_id": "c" })) });
    let script = r#"await tools.exec_command({cmd: "make"}); await tools.exec_command({"cmd": "git tag v2"})"#;
    let story = read([
        item(json!({ "type": "custom_tool_call", "name": "exec", "input": script })),
        event("exec_command_end", json!({ "call_id": "a", "command": ["make"], "exit_code": 0 })),
        item(json!({ "type": "custom_tool_call_output", "output": "Script failed\nblocked by PreToolUse hook: No" })),
    ]);
    assert_eq!(story.told(), ["Run: make", "Run Refused: git tag v2"]);
}

#[cfg(unix)]
#[test]
fn a_wsl_folder_recorded_with_a_drive_letter_is_found() {
    let folder = Folder::new();
    let project = folder.path("harbour");
    let recorded = format!("C:{}", project.display()).replace('/', "\\");
    let file = folder.write("harbour/r.jsonl", lines([meta(json!({ "cwd": recorded }))]));
    assert_eq!(origin("codex", &file).folder, Some(project));
}

#[test]
fn a_spawned_subagent_is_read_from_its_own_first_turn() {
    let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": "parent" } } });
    let turn = |id: &str| event("task_started", json!({ "turn_id": id }));
    let answer = |words: &str| event("agent_message", json!({ "message": words }));
    let records = [
        meta(json!({ "id": "01900000-0002-7fff", "forked_from_id": "parent", "source": source })),
        turn("01900000-0001-7000"),
        answer("I will hand it on."),
        turn("01900000-0002-7000"),
        said("Draw the moon"),
        answer("Drawn."),
    ];
    let folder = Folder::new();
    let file = folder.write("r.jsonl", lines(records));
    assert_eq!(origin("codex", &file).parent.as_deref(), Some("parent"));
    assert_eq!(Story::of_file("codex", &file).told(), ["Prompt: Draw the moon", "Last: Drawn."]);
}
