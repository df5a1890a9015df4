//! The way from a conversation to its report.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
use serde_json::{Value, json};

use crate::ops::context::{Context, Lifetime, Location};
use crate::ops::library;
use crate::ops::recover::report::report;
use crate::report::{Level, ReportRequest};
use crate::text;

const CAP: usize = 400;

/// Whatever is said and printed, each level is safe to show, has no title but its own, and keeps to a cap.
/// Each paragraph of `text` is a turn, whose kind goes by its length.
pub fn reports(text: &str) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let file = folder.path().join("one.jsonl");
    let records = text.split("\n\n").take(40).enumerate().flat_map(|(at, words)| records_of(at, words));
    let lines = records.enumerate().map(|(at, (role, content))| {
        let (message, time) = (json!({ "role": role, "content": content }), format!("2026-01-02T{:02}:00:00Z", at / 4));
        json!({ "type": role, "message": message, "sessionId": "one", "cwd": "/shop", "timestamp": time }).to_string()
            + "\n"
    });
    std::fs::write(&file, lines.collect::<String>()).expect("the temporary folder can be written");
    let mut context = Context::open(&Location::Demo, &[file], Lifetime::Command).expect("the demo opens");
    context.workspace.homes.home = folder.path().join("nobody");
    let library = library::load_all(&context);
    for (level, cap) in [(Level::L0, None), (Level::L2, None), (Level::L3, Some(CAP)), (Level::L4, None)] {
        let request = ReportRequest { session: Some("one".to_owned()), ..ReportRequest::at(level) };
        // With no words it is no conversation.
        let Ok(reply) = report(&context, &library, &request, cap) else { continue };
        let markdown = reply.value.markdown();
        super::text::assert_safe(&markdown);
        let is_title = |event: &Event| matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H1, .. }));
        assert_eq!(Parser::new(&markdown).filter(is_title).count(), 1, "{markdown}");
        assert!(cap.is_none_or(|cap| text::tokens(&markdown) <= cap), "{markdown}");
    }
}

fn records_of(at: usize, words: &str) -> Vec<(&'static str, Value)> {
    let (first, rest) = words.split_once('\n').unwrap_or((words, ""));
    let call = |name: &str, input: Value| {
        let id = at.to_string();
        let result =
            json!({ "type": "tool_result", "tool_use_id": id, "content": rest, "is_error": rest.len() % 2 == 1 });
        vec![
            ("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }])),
            ("user", json!([result])),
        ]
    };
    match words.len() % 5 {
        0 => vec![("user", json!(words))],
        1 => vec![("assistant", json!([{ "type": "text", "text": words }]))],
        2 => call("Bash", json!({ "command": first })),
        3 => call("Edit", json!({ "file_path": first })),
        _ => call("ExitPlanMode", json!({ "plan": words })),
    }
}
