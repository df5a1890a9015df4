use serde_json::json;

use super::story::{Folder, Story, fixture, lines, origin, with};

#[test]
fn a_whole_conversation_that_goes_back_to_an_earlier_branch() {
    let story = Story::of_file("pi", &fixture("pi.jsonl"));
    assert_eq!(
        story.told(),
        [
            "turn: Add a tide table to the harbour page",
            "Said: First, the page.",
            "Edit: /work/harbour/src/tides.rs",
            "Run Failed: cargo test",
            "queued: Also the moon",
            "Interruption",
            "interruption: No, keep two decimals",
            "Last: It is in.",
            "turn: Show it in feet",
            "Last: It is in feet.",
            "~turn: Show it in fathoms",
            "turn: And in bold",
            "Run Unknown: ls",
            "Compaction: The table is in.",
        ]
    );
    assert_eq!((story.about().title.as_deref(), story.unknown), (Some("Tide table"), 0));
}

#[test]
fn nothing_is_abandoned_for_want_of_an_id() {
    let said = |more| with(json!({ "type": "message", "message": { "role": "user", "content": "Go" } }), more);
    let records = [json!({}), json!({}), json!({ "id": "a", "parentId": "lost to damage" })].map(said);
    assert_eq!(Story::of("pi", records).told(), ["turn: Go"; 3]);
}

#[test]
fn a_folder_of_the_users_choosing_is_searched_beside_the_usual_one() {
    let home = Folder::new();
    home.write(".pi/agent/settings.json", r#"{ "sessionDir": "~/talks" }"#);
    let files = [".pi/agent/sessions/--work-harbour--/1_a.jsonl", "talks/2_b.jsonl"].map(|name| home.write(name, ""));
    assert_eq!(home.found_by("pi").into_iter().map(|found| found.file).collect::<Vec<_>>(), files);
}

#[test]
fn a_subagent_is_read_from_where_its_parents_history_ends() {
    let entry =
        |hour: u8, more| with(json!({ "type": "message", "timestamp": format!("2026-03-04T0{hour}:00:00Z") }), more);
    let nested = json!({ "calls": [{ "name": "write", "arguments": { "path": "moon.rs" }, "status": "ok" }] });
    let mut records = vec![
        entry(2, json!({ "type": "session", "id": "b", "cwd": "/work/harbour", "parentSession": "/s/1_a.jsonl" })),
        entry(1, json!({ "message": { "role": "user", "content": "Add tides" } })),
        entry(2, json!({ "type": "session_info", "name": "subagent-worker-1" })),
        entry(2, json!({ "message": { "role": "toolResult", "nestedCalls": nested } })),
        entry(3, json!({ "message": { "role": "bashExecution", "command": "make", "exitCode": 2 } })),
    ];
    let home = Folder::new();
    let file = home.write("2_b.jsonl", lines(records.clone()));
    assert!(origin("pi", &file).is_subagent);
    assert_eq!(Story::of_file("pi", &file).told(), ["Edit: /work/harbour/moon.rs", "Run Failed: make"]);

    records[1]["timestamp"] = records[0]["timestamp"].clone();
    assert!(!origin("pi", &home.write("2_b.jsonl", lines(records))).is_subagent, "a person prompted it first");
}
