use std::path::PathBuf;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::story::{Folder, Story, agent, fixture, lines};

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
    home.write(".gemini/tmp/harbour-1/chats/s/subagent.jsonl", lines([said.clone()]));
    let resumed = home.write(".gemini/tmp/harbour-1/chats/session-1.jsonl", lines([said]));
    let [new] = &home.found_by("gemini")[..] else { panic!() };
    assert_eq!((&new.file, agent("gemini").origin(new, &[]).folder), (&resumed, Some(root)));
}
