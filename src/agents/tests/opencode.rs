use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::story::{Folder, Story, agent, files, fixture};

const DATABASE: &str = ".local/share/opencode/opencode.db";
const SESSION: &str = "id, parent_id, directory, title, revert, time_created, time_updated";
const TOLD: [&str; 15] = [
    "turn: Add a tide table to the harbour page",
    "Said: First, the page.",
    "Other",
    "Edit: /work/harbour/src/tides.rs",
    "Run Failed: cargo test",
    "Ask: Which port?",
    "answer: Dover",
    "Run Refused: rm README.md",
    "rejection: Keep the readme",
    "queued: Also the moon",
    "Interruption",
    "interruption: No, keep two decimals",
    "Last: It is in.",
    "Compaction: The table is in.",
    "~turn: Show it in feet",
];

fn export() -> Value {
    serde_json::from_slice(&std::fs::read(fixture("opencode.json")).unwrap()).unwrap()
}

/// The export as a 1.x database. While the connection lives, all of it is in the log alone.
fn database(home: &Folder) -> Connection {
    let database = Connection::open(home.write(DATABASE, "")).unwrap();
    database
        .execute_batch(&format!(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF;
             CREATE TABLE session ({SESSION}, permission);
             CREATE TABLE message (id, session_id, time_created, time_updated, data);
             CREATE TABLE part (id, message_id, time_updated, data);
             INSERT INTO session VALUES ('s', NULL, '/work/harbour', 'Tide table', '{{\"messageID\":\"msg_9\"}}', 1, 1, NULL),
                                        ('child', 's', '/work/harbour', NULL, NULL, 2, 2, NULL);"
        ))
        .unwrap();
    for message in export()["messages"].as_array().unwrap() {
        let (info, id) = (&message["info"], message["info"]["id"].as_str());
        database.execute("INSERT INTO message VALUES (?1, 's', 1, 1, ?2)", params![id, info.to_string()]).unwrap();
        for (part, at) in message["parts"].as_array().unwrap().iter().zip(0..) {
            database.execute("INSERT INTO part VALUES (?1, ?2, 1, ?3)", params![at, id, part.to_string()]).unwrap();
        }
    }
    database
}

fn only_story(home: &Folder) -> Story {
    let mut found = home.found_by("opencode");
    found.retain(|transcript| !agent("opencode").origin(transcript, &[]).is_subagent);
    let [transcript] = &found[..] else { panic!("{found:?}") };
    assert_eq!(agent("opencode").origin(transcript, &[]).folder, Some("/work/harbour".into()));
    Story::of_transcript("opencode", transcript)
}

#[test]
fn an_export_is_a_whole_conversation_and_its_id_is_not_masked() {
    let found = agent("opencode").recognise(&fixture("opencode.json"), &files());
    let story = Story::of_transcript("opencode", &found[0]);
    assert_eq!((story.told(), story.todos()), (TOLD.map(String::from).into(), vec!["Label the spring tides"]));
    assert_eq!(story.about().id, export()["info"]["id"]);
}

#[test]
fn the_database_is_read_while_it_is_written_and_left_as_it_was() {
    let home = Folder::new();
    let writer = database(&home);
    assert_eq!(only_story(&home).told(), TOLD);

    let before = home.found_by("opencode");
    writer.execute("UPDATE part SET time_updated = 2 WHERE message_id = 'msg_9'", []).unwrap();
    let after = agent("opencode").transcripts_in(&home.path(&format!("{DATABASE}-wal")), &home.homes(), &files());
    assert_ne!(before[0].revision, after[0].revision);

    drop(writer);
    assert_eq!(only_story(&home).told(), TOLD);
    assert_eq!(home.path(".local/share/opencode").read_dir().unwrap().count(), 1);
}

#[test]
fn the_newest_form_of_a_session_wins() {
    let (home, export) = (Folder::new(), export());
    let storage = |name: String, content: &Value| {
        home.write(&format!(".local/share/opencode/storage/{name}.json"), content.to_string())
    };
    storage("session/p/s".into(), &export["info"]);
    for message in export["messages"].as_array().unwrap() {
        let id = message["info"]["id"].as_str().unwrap();
        storage(format!("message/s/{id}"), &message["info"]);
        message["parts"]
            .as_array()
            .unwrap()
            .iter()
            .zip(0..)
            .for_each(|(part, at)| drop(storage(format!("part/{id}/{at}"), part)));
    }
    assert_eq!(only_story(&home).told(), TOLD);

    let database = database(&home);
    database
        .execute_batch(&format!(
            "CREATE TABLE session_v2 ({SESSION});
             CREATE TABLE session_message (id, session_id, type, seq, time_updated, data);
             CREATE TABLE session_part (message_id, ordinal, time_updated, data);
             INSERT INTO session_v2 VALUES ('s', NULL, '/work/harbour', 'New session - 2026', NULL, 1, 1);
             INSERT INTO session_part VALUES ('5', 0, 1, '{{\"type\":\"text\",\"text\":\"It is in.\"}}');"
        ))
        .unwrap();
    let refused = |message| {
        let error = json!({ "type": "permission.rejected", "message": message });
        json!({ "type": "tool", "name": "shell", "state": { "status": "error", "input": { "command": "rm x" }, "error": error } })
    };
    let messages = [
        ("user", json!({ "text": "Add tides" })),
        ("synthetic", json!({ "text": "A reminder" })),
        ("assistant", json!({ "content": [refused("Permission denied: shell"), refused("Keep it")] })),
        ("idle", json!({ "outcome": "interrupted" })),
        ("assistant", json!({ "content": [], "finish": "stop" })),
    ];
    for ((kind, data), seq) in messages.iter().zip(1..) {
        let row = params![seq.to_string(), kind, seq, data.to_string()];
        database.execute("INSERT INTO session_message VALUES (?1, 's', ?2, ?3, 1, ?4)", row).unwrap();
    }
    let story = only_story(&home);
    let told = [
        "turn: Add tides",
        "Run Refused: rm x",
        "Run Refused: rm x",
        "rejection: Keep it",
        "Interruption",
        "Last: It is in.",
    ];
    assert_eq!((story.told(), story.about().title.clone()), (told.map(String::from).into(), None));
}

#[test]
fn a_script_and_a_damaged_message_are_told_apart_from_the_rest() {
    let home = Folder::new();
    let database = database(&home);
    let rules = json!([{ "permission": "question", "action": "deny" }]).to_string();
    database.execute("UPDATE session SET permission = ?1", [rules]).unwrap();
    database.execute("UPDATE message SET data = '{' WHERE id = 'msg_2'", []).unwrap();
    let story = only_story(&home);
    assert!(
        story.about().is_scripted && story.typed().is_empty() && story.told().contains(&"Last: It is in.".to_owned())
    );
    assert!(story.warnings[0].1.contains("msg_2 is damaged"), "{:?}", story.warnings);
}

#[test]
fn a_layout_that_we_do_not_know_is_named_and_hides_nothing_else() {
    let (home, files) = (Folder::new(), files());
    let _writer = database(&home);
    let strange = home.write(".local/share/opencode/opencode-beta.db", "");
    Connection::open(&strange).unwrap().execute_batch("CREATE TABLE session (name)").unwrap();
    assert_eq!(agent("opencode").transcripts_in(&home.path(""), &home.homes(), &files).len(), 2);
    assert_eq!(files.warnings().iter().map(|warning| &*warning.place.file).collect::<Vec<_>>(), [&strange]);
}

#[test]
fn an_early_session_has_its_projects_folder_and_only_the_request_of_a_skill_is_typed() {
    let home = Folder::new();
    let storage = |name: &str, content: Value| {
        home.write(&format!(".local/share/opencode/storage/{name}.json"), content.to_string())
    };
    storage("project/p", json!({ "worktree": "/work/harbour" }));
    storage("session/p/s", json!({ "id": "s" }));
    let skill =
        "Always draw first.\n\nBase directory for this skill: /skills/draw\nRelative paths in this skill are its own.";
    let messages = [skill, &format!("{skill}\n\nThe moon"), "Go on.\n<!-- ANY_INTERNAL_INITIATOR -->"];
    for (at, text) in messages.iter().enumerate() {
        storage(&format!("message/s/m{at}"), json!({ "role": "user" }));
        storage(&format!("part/m{at}/p"), json!({ "type": "text", "text": text }));
    }
    assert_eq!(only_story(&home).told(), ["Prompt: /draw", "command: The moon"]);
}
