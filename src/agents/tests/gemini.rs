use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::story::{Folder, Story, agent, fixture, lines, with};

#[test]
fn a_whole_conversation() {
    let story = Story::of_file("gemini", &fixture("gemini.jsonl"));
    assert_eq!(
        story.told(),
        [
            "turn: Add a tide table to the harbour page in @page.md",
            "Said: First, a list.",
            "Other",
            "Edit: /work/harbour/src/tides.rs",
            "Run Failed: cargo test",
            "queued: Also the moon",
            "Ask: Which unit?\nWhich port?",
            "answer: Dover",
            "Plan Refused",
            "rejection: Test first",
            "Interruption",
            "interruption: /review the rounding",
            "Run [9f3c2ab Add the table]: git commit -aF message",
            "Said: It is in.",
            "~turn: Show it in feet",
            "~Said: It is in feet.",
            "Compaction: The table is in.",
        ]
    );
    assert_eq!((story.about().title.as_deref(), story.todos()), (Some("Tide table"), vec!["Label the spring tides"]));
}

#[test]
fn an_old_file_is_found_by_its_hash_until_it_has_been_copied() {
    let (home, root) = (Folder::new(), PathBuf::from("/work/harbour"));
    let said = json!({ "id": "m1", "type": "user", "content": "Add tides" });
    let document = format!("{:#}", json!({ "sessionId": "s", "projectHash": "h", "messages": [said] }));
    home.write(&format!(".gemini/tmp/{:x}/chats/session-1.json", Sha256::digest("/work/harbour")), &document);
    let [old] = &home.found_by("gemini")[..] else { panic!() };
    assert_eq!(agent("gemini").origin(old, std::slice::from_ref(&root)).folder.as_ref(), Some(&root));
    assert_eq!(agent("gemini").origin(old, &["/work/ferry".into()]).folder, None);
    let story = Story::of_transcript("gemini", old);
    assert_eq!((story.typed(), story.turns[0].line), (vec!["turn: Add tides".to_owned()], 5));

    home.write(".gemini/projects.json", json!({ "projects": { "/work/harbour": "harbour-1" } }).to_string());
    home.write(".gemini/tmp/harbour-1/chats/session-1.json", &document);
    let resumed = home.write(".gemini/tmp/harbour-1/chats/session-1.jsonl", lines([said]));
    let [new] = &home.found_by("gemini")[..] else { panic!() };
    assert_eq!((&new.file, agent("gemini").origin(new, &[]).folder), (&resumed, Some(root)));
}

#[test]
fn a_subagent_names_its_parent_and_is_read() {
    let home = Folder::new();
    home.write(".gemini/tmp/harbour/.project_root", "/work/harbour");
    let records = [json!({ "sessionId": "b", "kind": "subagent" }), json!({ "type": "gemini", "content": "Drawn." })];
    home.write(".gemini/tmp/harbour/chats/a/b.jsonl", lines(records));
    let [found] = &home.found_by("gemini")[..] else { panic!() };
    let origin = agent("gemini").origin(found, &[]);
    assert_eq!((origin.is_subagent, origin.folder), (true, Some("/work/harbour".into())));
    assert_eq!(Story::of_transcript("gemini", found).told(), ["Said: Drawn."]);
}

#[test]
fn what_the_program_and_its_hooks_write_is_not_typed() {
    let record = |kind: &str, minute: u8, content: &str| json!({ "type": kind, "timestamp": format!("2026-03-04T09:{minute:02}:00Z"), "content": content });
    let shown = |record, shown: &str| with(record, json!({ "displayContent": shown }));
    let denial = json!([{ "functionResponse": { "response": { "error": "Tool execution blocked: No tags" } } }]);
    let denied =
        json!({ "name": "run_shell_command", "args": { "command": "git tag" }, "status": "error", "result": denial });
    let story = Story::of(
        "gemini",
        [
            record("user", 0, "<hook_context>A report</hook_context>\n\nAdd tides"),
            with(record("gemini", 1, ""), json!({ "toolCalls": [denied] })),
            record("warning", 2, "Agent execution blocked: Test first"),
            shown(record("user", 2, "Test first"), "Add tides"),
            shown(record("user", 3, "Analyse this project"), "/init"),
            record("user", 4, "I ran the following shell command:\n```sh\nmake tides\n```\n\nThis produced"),
            record("user", 5, "<state_snapshot>They are in.</state_snapshot>"),
            record("gemini", 5, "Got it."),
            record("user", 5, "Add tides"),
            json!({ "$patch": { "removeIds": ["a"] } }),
            record("user", 5, "Add the moon"),
        ],
    );
    let told = [
        "turn: Add tides",
        "Run Refused: git tag",
        "Prompt: Test first",
        "Prompt: /init",
        "Run Unknown: make tides",
        "Compaction: They are in.",
        "turn: Add the moon",
    ];
    assert_eq!((story.told(), story.unknown), (told.map(String::from).into(), 0));
}
