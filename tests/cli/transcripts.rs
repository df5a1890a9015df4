use serde_json::{Value, json};

use crate::sandbox::{Sandbox, agent, column, lines, user};
use crate::sandbox::{call, result};

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

fn typed(sandbox: &Sandbox) -> Vec<String> {
    let messages = sandbox.json("messages");
    column(&messages, "arrival")
        .iter()
        .zip(column(&messages, "text"))
        .rev()
        .map(|(arrival, text)| format!("{arrival}: {text}"))
        .collect()
}

fn rollout(sandbox: &Sandbox, meta: Value, events: impl IntoIterator<Item = Value>) -> String {
    let meta =
        json!({ "type": "session_meta", "payload": with(json!({ "cwd": sandbox.root, "source": "cli" }), meta) });
    let event = |(payload, minute): (Value, u8)| json!({ "timestamp": format!("2026-03-04T10:{minute}:00Z"), "type": "event_msg", "payload": payload });
    lines([meta].into_iter().chain(events.into_iter().zip(10..).map(event)))
}

#[test]
fn exactly_what_was_typed_to_claude_code() {
    let sandbox = Sandbox::new();
    let refusal = "The user doesn't want to proceed with this tool use. the user said:\nKeep the cache\n\nNote: The user's next message may";
    let asked = json!({ "questions": [{ "options": [{ "label": "A, b" }, { "label": "C" }] }], "answers": { "1": "A, b, C", "2": "Neither" } });
    sandbox.conversation("one", &sandbox.root, [
        user("<system-reminder>x</system-reminder><div> is broken: <pasted_content id=\"1\">log</pasted_content id=\"1\">"),
        json!({ "type": "attachment", "attachment": { "type": "queued_command", "commandMode": "prompt", "prompt": "Also the footer" } }),
        result("t", refusal, true),
        result("t", "Exit code 1: the user said:\nnothing", true),
        user("[Request interrupted by user]"),
        user("Use the other file"),
        with(result("t", "ok", false), json!({ "toolUseResult": asked })),
        user("<command-message>x</command-message><command-name>/x</command-name><command-args>with care</command-args>"),
        user("<command-name>/model</command-name><command-args>large</command-args>"),
        with(user("skill body"), json!({ "isMeta": true })),
        with(user("for a subagent"), json!({ "isSidechain": true })),
        with(user("from a peer"), json!({ "origin": { "kind": "peer" } })),
        with(user("from a script"), json!({ "entrypoint": "sdk-cli" })),
        user("<task-notification>done</task-notification>"),
    ]);
    assert_eq!(
        typed(&sandbox),
        [
            "turn: <div> is broken: [pasted text]",
            "queued: Also the footer",
            "rejection: Keep the cache",
            "interruption: Use the other file",
            "answer: Neither",
            "command: /x with care"
        ]
    );
    assert_eq!(column(&sandbox.json("messages FOOTER also"), "text"), ["Also the footer"]);
}

#[test]
fn exactly_what_was_typed_to_codex_wherever_it_is_kept() {
    let sandbox = Sandbox::new();
    let (turn, said) = (
        |id: &str| json!({ "type": "task_started", "turn_id": id }),
        |words: &str| json!({ "type": "user_message", "message": words }),
    );
    let first = [
        turn("1"),
        said("## Active file\n## My request for Codex:\nAdd tides"),
        said("And moons"),
        json!({ "type": "turn_aborted", "reason": "interrupted" }),
    ];
    let compressed = zstd::encode_all(rollout(&sandbox, json!({ "id": "a" }), first.clone()).as_bytes(), 1).unwrap();
    sandbox.write("../home/codex/archived_sessions/rollout-a.jsonl.zst", compressed);
    let item = json!({ "type": "item_completed", "turn_id": "2", "item": { "type": "UserMessage", "content": [{ "type": "text", "text": "In metres" }] } });
    let fork = first.into_iter().chain([item, turn("external-import-turn-1"), said("imported")]);
    sandbox.write(
        "../home/codex/sessions/2026/03/04/rollout-b.jsonl",
        rollout(&sandbox, json!({ "id": "b", "forked_from_id": "a" }), fork),
    );
    for (name, meta) in [
        ("c", json!({ "source": { "subagent": "review" } })),
        ("d", json!({ "source": "exec" })),
        ("e", json!({ "cwd": "/elsewhere" })),
    ] {
        sandbox.write(
            &format!("../home/codex/sessions/rollout-{name}.jsonl"),
            rollout(&sandbox, with(meta, json!({ "id": name })), [said("not a person's, or not here")]),
        );
    }
    sandbox.write("../home/codex/session_index.jsonl", lines([json!({ "id": "b", "thread_name": "Tides" })]));
    assert_eq!(typed(&sandbox), ["turn: Add tides", "queued: And moons", "interruption: In metres"]);
    assert_eq!(sandbox.json("recover 1")["current"]["task"], "Tides");
}

#[test]
fn a_copy_is_no_repeat_and_a_rewound_message_is_labelled() {
    let sandbox = Sandbox::new();
    let rule = || with(user("No, never round the fares"), json!({ "uuid": "same" }));
    sandbox.conversation("original", &sandbox.root, [user("Add fares"), rule()]);
    let after = |words: &str| with(user(words), json!({ "parentUuid": "same" }));
    sandbox.conversation(
        "fork",
        &sandbox.root,
        [with(rule(), json!({ "forkedFrom": { "messageUuid": "same" } })), after("First try"), after("Second try")],
    );
    assert_eq!(column(&sandbox.json("corrections")[0]["sightings"], "session"), ["original"]);
    assert_eq!(column(&sandbox.json("messages try"), "abandoned"), ["false", "true"]);
    sandbox.conversation(
        "later",
        &sandbox.root,
        [with(user("No, never round the fares"), json!({ "timestamp": "2026-03-09T08:00:00Z" }))],
    );
    assert_eq!(column(&sandbox.json("corrections")[0]["sightings"], "session"), ["original", "later"]);
}

#[test]
fn a_conversation_belongs_where_its_records_say() {
    let sandbox = Sandbox::new();
    let (worktree, sibling) = (sandbox.root.with_file_name("feature"), sandbox.root.with_file_name("shop-old"));
    sandbox.write(".git/worktrees/feature/gitdir", format!("{}/.git\n", worktree.display()));
    sandbox.write(".git/worktrees/feature/HEAD", "ref: refs/heads/lane\n");
    sandbox.write(".git/worktrees/feature/commondir", "../..\n");
    sandbox.write("../feature/.git", format!("gitdir: {}\n", sandbox.path(".git/worktrees/feature").display()));
    sandbox.conversation("a", &sandbox.root.join("web"), [user("In a subfolder")]);
    sandbox.conversation("b", &worktree, [user("In a worktree")]);
    let foreign = sandbox.conversation("c", &sibling, [user("In a sibling")]);
    assert_eq!(typed(&sandbox).len(), 2);
    assert_eq!(
        sandbox.json(&format!("messages sibling --transcript '{}'", foreign.display())).as_array().unwrap().len(),
        1
    );
    sandbox.ok("-C ../feature corrections add 'Shared by worktrees'");
    assert_eq!(column(&sandbox.json("corrections"), "text"), ["Shared by worktrees"]);

    std::fs::rename(&sandbox.root, sandbox.root.with_file_name("store")).unwrap();
    std::fs::create_dir(&sandbox.root).unwrap();
    assert_eq!(sandbox.json("-C ../store corrections"), json!([]));
    sandbox.ok("-C ../store doctor --adopt ../shop");
    assert_eq!(
        [sandbox.json("-C ../store corrections"), sandbox.json("-C ../store messages subfolder")]
            .map(|found| found.as_array().unwrap().len()),
        [1, 1]
    );
}

#[test]
fn a_conversation_alone_gives_the_task_its_todos_and_its_day() {
    let sandbox = Sandbox::new();
    let created =
        |id: &str, task: &str| with(result(id, "ok", false), json!({ "toolUseResult": { "task": { "id": task } } }));
    sandbox.conversation(
        "one",
        &sandbox.root,
        [
            user("Fix login"),
            call("a", "TaskCreate", json!({ "subject": "Hash it" })),
            created("a", "1"),
            call("b", "TaskCreate", json!({ "subject": "Test it" })),
            created("b", "2"),
            call("c", "TaskUpdate", json!({ "taskId": "1", "status": "completed" })),
            call("d", "TaskUpdate", json!({ "taskId": "2", "status": "completed" })),
            result("d", "no such task", true),
            agent("## Result\n**Hashing** is done."),
            user("No, that's wrong. Never use MD5."),
            user("[Request interrupted by user]"),
        ],
    );
    let report = sandbox.json("recover 4");
    assert_eq!([&report["current"]["task"], &report["current"]["status"]], ["Fix login", "interrupted"]);
    assert!(column(&report["open_issues"], "text").iter().any(|issue| issue.contains("To do: Test it")));
    assert_eq!(column(&report["days"], "date"), ["2026-03-03"]);
}
