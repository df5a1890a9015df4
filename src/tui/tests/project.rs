//! A project with nothing but the conversations that a test gives it.

use std::fs;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::harness::demo;
use crate::ops::context::Context;

/// The demo's folders, emptied, with Claude Code installed.
pub fn empty() -> Context {
    let context = demo();
    for folder in [context.root(), &context.workspace.homes.home] {
        fs::remove_dir_all(folder).unwrap();
        fs::create_dir(folder).unwrap();
    }
    let _ = fs::remove_dir_all(&context.workspace.homes.state);
    fs::create_dir_all(context.workspace.homes.home.join(".claude/projects/ferry-times")).unwrap();
    context
}

pub fn user(words: &str) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": words } })
}

pub fn agent(content: Value) -> Value {
    json!({ "type": "assistant", "message": { "role": "assistant", "content": [content] } })
}

pub fn answer(words: &str) -> Value {
    agent(json!({ "type": "text", "text": words }))
}

/// Writes a conversation that began `days` after the demo's present, which is before it if they are negative.
pub fn converse(context: &Context, days: i64, records: impl IntoIterator<Item = Value>) {
    let (id, start): (_, Timestamp) = (format!("day{days}"), context.clock.now + SignedDuration::from_hours(24 * days));
    let line = |(mut record, at): (Value, i64)| {
        let time = start + SignedDuration::from_mins(at);
        let usual = json!({ "sessionId": id, "cwd": context.root(), "uuid": format!("{id}-{at}"), "timestamp": time, "gitBranch": "fix/tides" });
        record.as_object_mut().unwrap().extend(usual.as_object().unwrap().clone());
        format!("{record}\n")
    };
    let file = context.workspace.homes.home.join(format!(".claude/projects/ferry-times/{id}.jsonl"));
    fs::write(file, records.into_iter().zip(0..).map(line).collect::<String>()).unwrap();
}

/// One conversation in which the user typed each of `messages`.
pub fn say(context: &Context, days: i64, messages: &[&str]) {
    converse(context, days, messages.iter().flat_map(|words| [user(words), answer("Done.")]));
}
