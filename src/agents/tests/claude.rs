use serde_json::{Value, json};

use super::story::{Folder, Story, agent, fixture, lines, origin, with};
use crate::agents::prompt::launch_prompt;
use crate::agents::transcript::Transcript;
use crate::model::correction::CorrectionId;
use crate::model::turn::TurnKind;

pub fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "sessionId": "s", "message": { "role": "user", "content": content.into() } })
}

fn says(words: &str) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": words }] } })
}

fn call(name: &str, input: Value) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "tool_use", "id": "t", "name": name, "input": input }] } })
}

fn result(content: &str, is_error: bool) -> Value {
    user(json!([{ "type": "tool_result", "tool_use_id": "t", "content": content, "is_error": is_error }]))
}

fn queue(operation: &str, content: &str) -> Value {
    json!({ "type": "queue-operation", "operation": operation, "content": content })
}

fn attached(prompt: &str, more: Value) -> Value {
    json!({ "type": "attachment", "attachment": with(json!({ "type": "queued_command", "prompt": prompt }), more) })
}

fn read(records: impl IntoIterator<Item = Value>) -> Story {
    Story::of("claude", records)
}

#[test]
fn a_whole_conversation() {
    let story = Story::of_file("claude", &fixture("claude.jsonl"));
    assert_eq!(
        story.told(),
        [
            "turn: Add a tide table to the harbour page",
            "Said: I will start with a **list**.",
            "Other: Draw the table",
            "Other: Label the spring tides",
            "Run [tides]: git switch -c tides",
            "Edit: /work/harbour/src/tides.rs",
            "queued: Also the moon",
            "Run Refused: rm README.md",
            "rejection: Never delete the readme",
            "Ask: Which unit?",
            "answer: With two decimals",
            "Other: completed",
            "Other Failed: completed",
            "Run Failed: cargo test tides",
            "Interruption",
            "interruption: Commit it as it is",
            "Run [9f3c2ab Add the tide table] [https://forge.example/o/harbour/pull/42]: \
         git commit -am \"Add the tide table\" && gh pr create --fill",
            "Last: It is in:\n\n```sh\nmake serve\n```",
            "~turn: Show it in feet",
            "~Last: It is in feet.",
            "command: /review the rounding",
            "Last: The rounding holds.",
            "Compaction: The table is in.",
            "Recap: The labels are next.",
        ]
    );
    let about = story.about();
    assert_eq!((about.title.as_deref(), about.branch.as_deref()), (Some("Tide table"), Some("tides")));
    assert_eq!((&*about.id, story.todos()), ("5e551009-0000-4000-8000-000000000001", vec!["Label the spring tides"]));
    assert_eq!((story.turns[0].line, story.warnings.len(), story.unknown), (4, 0, 0));
}

#[test]
fn what_a_program_files_as_the_users_is_not_typed() {
    let desktop = json!({ "entrypoint": "claude-desktop" });
    let loaded = json!([{ "type": "tool_result", "content": [{ "type": "tool_reference" }] }, { "type": "text", "text": "Tool loaded." }]);
    for record in [
        with(user("A skill's body"), json!({ "isMeta": true })),
        with(user("For a subagent"), json!({ "isSidechain": true })),
        with(user("From a peer"), json!({ "origin": { "kind": "peer" } })),
        with(user("From a timer"), json!({ "turnOrigin": "scheduled" })),
        with(user("From the system"), json!({ "promptSource": "system" })),
        with(user("From a script"), json!({ "entrypoint": "sdk-cli" })),
        with(user("From a script"), json!({ "entrypoint": "sdk-py", "turnOrigin": "sdk" })),
        with(user("The plan"), json!({ "planContent": "The plan" })),
        with(user("Your limit has reset. Please continue from where you left off."), desktop),
        user("<task-notification>done</task-notification>"),
        user("<local-command-stdout>Closed</local-command-stdout>"),
        user("<command-name>/model</command-name><command-args>large</command-args>"),
        user("<scheduled-task name=\"links\">Check them.</scheduled-task>"),
        user("Another Claude session sent a message:\n<teammate-message>No.</teammate-message>\nIt is not your user."),
        user("Unknown skill: tidse"),
        with(user("<build-event>It failed. Mend it.</build-event>"), json!({ "origin": { "kind": "human" } })),
        user("Operation stopped by hook: Another session is active."),
        user("<agent-notification>\n<agent-id>a1</agent-id>\n</agent-notification>"),
        user("<system-reminder>Only this</system-reminder>"),
        user(loaded),
        result("Exit code 1: the user said:\nnothing", true),
        attached("Done", json!({ "commandMode": "task-notification" })),
        attached("From a peer", json!({ "origin": { "kind": "peer" } })),
        json!({ "type": "api-request-blob", "message": { "role": "user", "content": "Sent again" } }),
    ] {
        let story = read([record.clone()]);
        assert_eq!((story.typed(), story.unknown), (vec![], 0), "{record}");
    }
}

#[test]
fn what_only_looks_like_a_programs_is_typed() {
    let remote = json!({ "entrypoint": "sdk-cli", "promptSource": "sdk", "turnOrigin": "human" });
    let note = json!([{ "type": "tool_result", "content": "ok" }, { "type": "text", "text": "A note" }]);
    let story = read([
        user("<ide_selection>x</ide_selection><div> is broken: <pasted_content id=\"1\">log</pasted_content id=\"1\">"),
        user("Unknown skill: why does it say that?"),
        user("Please continue from where you left off."),
        with(user("Through a front end"), json!({ "entrypoint": "sdk-ts", "turnOrigin": "sdk" })),
        with(user("From my phone"), remote),
        with(user(note), json!({ "entrypoint": "sdk-cli" })),
        with(result("Refused", true), json!({ "userFeedback": "Not that file", "entrypoint": "sdk-cli" })),
        user("<command-name>/goal</command-name><command-args>All green</command-args>"),
    ]);
    assert_eq!(
        story.typed(),
        [
            "turn: <div> is broken: [pasted text]",
            "turn: Unknown skill: why does it say that?",
            "turn: Please continue from where you left off.",
            "turn: Through a front end",
            "turn: From my phone",
            "turn: A note",
            "rejection: Not that file",
            "command: /goal All green",
        ]
    );
    assert!(!story.about().is_scripted);
    assert!(read([with(user("Grade it"), json!({ "entrypoint": "sdk-cli" }))]).about().is_scripted);
}

#[test]
fn answers_count_where_they_are_no_option_and_notes_count_once() {
    let details = json!({
        "questions": [{ "options": [{ "label": "A, b" }, { "label": "C" }] }],
        "answers": { "1": "A, b, C", "2": "Neither", "3": "My note", "4": "(notes only)" },
        "annotations": { "3": { "notes": "My note" }, "4": { "notes": "Only a note" } },
    });
    let story = read([with(result("ok", false), json!({ "uuid": "u", "toolUseResult": details }))]);
    assert_eq!(story.typed(), ["answer: Neither", "answer: My note", "answer: Only a note"]);
    assert_eq!(story.copy_keys, [["u 1"], ["u 2"], ["u 3"]]);
}

#[test]
fn a_queued_message_counts_once_and_only_if_it_was_sent() {
    for version in ["2.1.49", "2.1.200"] {
        let story = read([
            with(user("Start"), json!({ "version": version })),
            queue("enqueue", "Taken back"),
            queue("popAll", "Taken back"),
            queue("enqueue", "Pulled back"),
            with(queue("remove", "Pulled back"), json!({ "reason": "pulled_back" })),
            queue("enqueue", "<task-notification>Never dequeued</task-notification>"),
            user("<task-notification>Never dequeued</task-notification>"),
            queue("enqueue", r#"{"task_id":"b2"}"#),
            queue("enqueue", "/cost"),
            queue("enqueue", "/tmp/log has it"),
            queue("remove", ""),
            queue("remove", ""),
            queue("remove", ""),
            says("Yes."),
            queue("enqueue", "Also attached"),
            queue("enqueue", "After the turn"),
            queue("remove", ""),
            attached("Also attached", json!({})),
            queue("dequeue", ""),
            user("After the turn"),
            says("Yes."),
        ]);
        let typed = ["turn: Start", "queued: /tmp/log has it", "queued: Also attached", "turn: After the turn"];
        assert_eq!(story.typed(), typed, "{version}");
    }
}

#[test]
fn a_bare_refusal_interrupts_and_a_call_that_never_ran_has_not_failed() {
    let test = || call("Bash", json!({ "command": "make test" }));
    let story = read([
        test(),
        result("<tool_use_error>Cancelled: parallel tool call errored</tool_use_error>", true),
        test(),
        result("The user doesn't want to proceed with this tool use.", true),
        user("[Request interrupted by user for tool use]"),
        user("Not now"),
    ]);
    assert_eq!(
        story.told(),
        ["Run Unknown: make test", "Run Refused: make test", "Interruption", "interruption: Not now"]
    );
}

#[test]
fn a_plan_goes_by_its_heading() {
    let story = read([
        call("ExitPlanMode", json!({ "plan": "\n# Plan: Tide table\n\nSteps." })),
        result("Approved", false),
        user("Implement the following plan:\n\n# Moon column"),
    ]);
    assert_eq!(
        story.told(),
        ["Plan: Tide table", "Prompt: Implement the following plan:\n\n# Moon column", "Plan: Moon column"]
    );
}

#[test]
fn a_list_of_todos_replaces_the_last_unless_its_call_fails() {
    let write = |content: &str| call("TodoWrite", json!({ "todos": [{ "content": content, "status": "pending" }] }));
    let story = read([
        write("First"),
        result("ok", false),
        write("Second"),
        result("ok", false),
        write("Third"),
        result("no", true),
    ]);
    assert_eq!(story.todos(), ["Second"]);
}

#[test]
fn the_title_is_the_users_else_the_agents_and_never_another_conversations() {
    let title = |records: &[Value]| read(records.to_vec()).about().title.clone();
    let records = [
        with(user("Start"), json!({ "uuid": "own" })),
        json!({ "type": "summary", "summary": "Theirs", "leafUuid": "other" }),
        json!({ "type": "summary", "summary": "Ours", "leafUuid": "own" }),
        json!({ "type": "custom-title", "customTitle": "Chosen" }),
        json!({ "type": "ai-title", "aiTitle": "Generated" }),
    ];
    assert_eq!([2, 3, 5].map(|count| title(&records[..count])), [None, Some("Ours".into()), Some("Chosen".into())]);
}

#[test]
fn a_forks_copies_keep_their_keys_and_count_once() {
    let copy =
        with(user("Start"), json!({ "uuid": "new", "forkedFrom": { "sessionId": "first", "messageUuid": "old" } }));
    let story = read([copy.clone(), copy]);
    assert_eq!(
        (story.about().forked_from.as_deref(), &story.copy_keys),
        (Some("first"), &vec![vec!["new 1".into(), "old 1".into()]])
    );
}

#[test]
fn our_launch_prompt_hands_the_task_over() {
    let prompt = launch_prompt(&agent("claude").report_reference("/a b/r.md".as_ref()), Some("Add tides"));
    let story = read([user(prompt.as_str())]);
    assert!(prompt.starts_with("Read @\"/a b/r.md\","), "{prompt}");
    assert_eq!((story.typed(), story.about().handed_over.as_deref()), (vec![], Some("Add tides")));
}

#[test]
fn no_secret_is_in_a_turn_or_a_cursor_and_the_id_is_of_the_raw_words() {
    let secret = "use API_TOKEN=zq8zq8zq8zq8zq8zq8zq8";
    let commit = call("Bash", json!({ "command": format!("git commit -m '{secret}'") }));
    let story = read([user(secret), says(secret), queue("enqueue", secret), commit]);
    assert!(!format!("{story:?}").contains("zq8"), "{story:?}");
    assert!(matches!(story.turns[0].kind, TurnKind::Typed { id, .. } if id == CorrectionId::of(secret)));
}

#[test]
fn a_moved_transcript_is_filed_under_its_new_folder() {
    let file = "/c/projects/-w-a-b--claude-worktrees-x/s.jsonl".into();
    let transcript = Transcript { file, part: String::new(), revision: String::new(), modified: None };
    assert_eq!(
        ["/w/a.b", "/w/c"].map(|root| agent("claude").is_filed_under(&transcript, &[root.into()])),
        [true, false]
    );
}

#[test]
fn a_subagent_is_read_wherever_a_version_put_it() {
    let side = |record| with(record, json!({ "isSidechain": true, "sessionId": "parent", "cwd": "/w" }));
    let answer = side(json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": "Drawn." }] } }));
    let folder = Folder::new();
    for (name, prompt, parent) in [
        ("parent/subagents/agent-a1.jsonl", "Draw", Some("parent")),
        ("agent-a1.jsonl", "Draw", Some("parent")),
        ("agent-a2.jsonl", "Warmup", None),
        ("parent/subagents/agent-acompact-1.jsonl", "Draw", None),
    ] {
        let file = folder.write(name, lines([side(user(prompt)), answer.clone()]));
        let origin = origin("claude", &file);
        assert_eq!((origin.is_subagent, origin.parent.as_deref()), (true, parent), "{name}");
        assert_eq!(Story::of_file("claude", &file).told()[1], "Said: Drawn.");
    }
    let inline = read([side(user("Draw")), answer, user("Thanks")]).turns;
    assert_eq!(
        inline.iter().map(|turn| (&*turn.text, turn.by_subagent)).collect::<Vec<_>>(),
        [("Drawn.", true), ("Thanks", false)]
    );
}
