use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Coverage, Library, Reload, Watch, load, reload};
use crate::agents;
use crate::index::Select;
use crate::ops::context::{Context, Lifetime, Location};

/// The demo, which has trails, plans and conversations.
fn open() -> (Context, Library) {
    let context = Context::open(&Location::Demo, &[], Lifetime::App).unwrap();
    let loaded = load(&context, &Coverage::All { named: Vec::new() }, &|_, _| {});
    (context, loaded)
}

fn transcript(context: &Context, name: &str) -> PathBuf {
    agents::named("claude").unwrap().places(&context.workspace.homes)[0].join("made-up").join(format!("{name}.jsonl"))
}

fn append(context: &Context, file: &Path, role: &str, content: Value) -> Reload {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let mut open = fs::File::options().create(true).append(true).open(file).unwrap();
    let (id, length) = (file.file_stem().unwrap().to_str(), open.metadata().unwrap().len());
    let record = json!({
        "type": role, "message": { "role": role, "content": content }, "cwd": context.root(), "sessionId": id,
        "uuid": format!("{id:?}{length}"), "timestamp": "2026-06-11T14:59:00Z",
    });
    open.write_all(format!("{record}\n").as_bytes()).unwrap();
    Reload::Paths(vec![file.to_owned()])
}

fn again(context: &Context, loaded: &Library, what: &Reload) -> Library {
    reload(context, loaded, what, &|_, _| {})
}

#[test]
fn following_a_conversation_gives_what_reading_it_afresh_does_and_shares_the_rest() {
    let (context, mut loaded) = open();
    let (file, others) = (transcript(&context, "live"), loaded.snapshot.conversations.all.clone());
    let steps = [
        ("user", json!("No, never delete the tide tables"), true),
        (
            "assistant",
            json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "make" } }]),
            false,
        ),
        (
            "user",
            json!([{ "type": "tool_result", "tool_use_id": "t", "content": "Exit code 2", "is_error": true }]),
            false,
        ),
        ("assistant", json!([{ "type": "text", "text": "You are right." }]), true),
        ("user", json!("[Request interrupted by user]"), false),
        ("user", json!("Use the other table"), true),
    ];
    for (role, content, changes_messages) in steps {
        let next = again(&context, &loaded, &append(&context, &file, role, content));
        assert_eq!(
            next.snapshot.conversations.fingerprint != loaded.snapshot.conversations.fingerprint,
            changes_messages
        );
        assert!(next.snapshot.conversations.all[1..].iter().zip(&others).all(|(new, old)| Arc::ptr_eq(new, old)));
        loaded = next;
    }
    let contents = |loaded: &Library| {
        let live = &loaded.snapshot.conversations.all[0];
        (live.session.clone(), loaded.said(live), context.index.turns(live, 0..usize::MAX))
    };
    let (followed, bytes) = (contents(&loaded), fs::read(&file).unwrap());
    assert_eq!(followed.1[0].message.reply.as_deref(), Some("You are right."));
    assert_eq!(followed.1[1].message.arrival.name(), "interruption");

    fs::remove_file(&file).unwrap();
    loaded = again(&context, &loaded, &Reload::Paths(vec![file.clone()]));
    assert_eq!(loaded.snapshot.conversations.all, others);
    fs::write(&file, bytes).unwrap();
    assert_eq!(contents(&again(&context, &loaded, &Reload::Everything)), followed);
}

#[test]
fn a_reload_reads_only_what_it_is_asked_to() {
    let (context, loaded) = open();
    append(&context, &transcript(&context, "new"), "user", json!("Sort the berths"));
    for what in [Reload::Decisions, Reload::Paths(vec![context.root().join("src/unread.rs")])] {
        assert!(Arc::ptr_eq(&again(&context, &loaded, &what).snapshot, &loaded.snapshot), "{what:?}");
    }
    assert_eq!(again(&context, &loaded, &Reload::Everything).messages(Select::All)[0].text, "Sort the berths");
}

#[test]
fn past_its_deadline_a_load_gives_what_is_stored_and_counts_the_rest() {
    let (context, before) = open();
    append(&context, &transcript(&context, "new"), "user", json!("Sort the berths"));
    let late = load(&context, &Coverage::Until { deadline: Instant::now(), file: None, id: None }, &|_, _| {});
    assert_eq!((late.snapshot.conversations.unread, late.has_transcripts), (1, false));
    assert_eq!(late.messages(Select::All), before.messages(Select::All));
    assert!(again(&context, &late, &Reload::Everything).has_transcripts);
}

#[test]
fn a_result_is_remembered_until_its_input_changes_or_text_is_deleted() {
    let (context, loaded) = open();
    let file = transcript(&context, "new");
    let loaded = again(&context, &loaded, &append(&context, &file, "user", json!("Sort the berths")));
    let remember = |input: &str, result: u8| context.index.remember("key", input, || result);
    assert_eq!([remember("a", 1), remember("a", 2), remember("b", 3), remember("b", 4)], [1, 1, 3, 3]);
    fs::remove_file(&file).unwrap();
    again(&context, &loaded, &Reload::Paths(vec![file]));
    assert_eq!(remember("b", 5), 5);
}

#[test]
fn the_watch_notices_appends_and_folders_that_come_go_and_come_again() {
    let (context, mut loaded) = open();
    let (sender, reloads) = mpsc::channel();
    let mut watch = Watch::new(move |what| drop(sender.send(what)));
    let mut until = |latest: Option<&str>| loop {
        assert_eq!(watch.cover(&loaded), None);
        while let Ok(what) = reloads.try_recv() {
            loaded = again(&context, &loaded, &what);
            watch.cover(&loaded);
        }
        let own = loaded.snapshot.conversations.of(agents::named("claude").unwrap().source(), "live");
        if own.and_then(|own| own.summary.last_typed.as_deref()) == latest {
            break;
        }
        loaded = again(&context, &loaded, &reloads.recv_timeout(Duration::from_secs(30)).unwrap());
    };
    let file = transcript(&context, "live");
    until(None);
    for _ in 0..2 {
        for words in ["Sort the berths", "And the ferries"] {
            append(&context, &file, "user", json!(words));
            until(Some(words));
        }
        fs::remove_dir_all(agents::named("claude").unwrap().home(&context.workspace.homes)).unwrap();
        until(None);
    }
}
