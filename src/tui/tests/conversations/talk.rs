//! Conversations that a test writes among the demo's.

use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::agents;
use crate::ops::context::Context;
use crate::tui::tests::harness::{Script, demo};

pub const TIDES: &str = "5e551009-0000-4000-8000-000000000001";

pub struct Talk {
    id: String,
    pub file: PathBuf,
    pub folder: PathBuf,
    branch: &'static str,
    time: Timestamp,
    records: Vec<Value>,
    parent: Option<usize>,
}

impl Talk {
    /// It begins that many hours ago, and each record takes a few seconds.
    pub fn new(context: &Context, id: &str, branch: &'static str, hours_ago: i64) -> Self {
        Self::in_folder(context, context.root().to_owned(), id, branch, hours_ago)
    }

    pub fn in_folder(context: &Context, folder: PathBuf, id: &str, branch: &'static str, hours_ago: i64) -> Self {
        let projects = agents::named("claude").unwrap().home(&context.workspace.homes).join("projects");
        let file = projects.join(folder.file_name().unwrap()).join(format!("{id}.jsonl"));
        let time = context.clock.now - SignedDuration::from_hours(hours_ago);
        Self { id: id.to_owned(), file, folder, branch, time, records: Vec::new(), parent: None }
    }

    fn record(&mut self, role: &str, content: Value) -> &mut Self {
        let uuid = |number: usize| format!("{}-{number}", self.id);
        self.time += SignedDuration::from_secs(20);
        self.records.push(json!({
            "type": role, "message": { "role": role, "content": content }, "timestamp": self.time,
            "uuid": uuid(self.records.len()), "parentUuid": self.parent.map(uuid),
            "sessionId": self.id, "cwd": self.folder, "gitBranch": self.branch,
        }));
        self.parent = Some(self.records.len() - 1);
        self
    }

    pub fn you(&mut self, words: &str) -> &mut Self {
        self.record("user", words.into())
    }

    pub fn agent(&mut self, words: &str) -> &mut Self {
        self.record("assistant", json!([{ "type": "text", "text": words }]))
    }

    fn call(&mut self, tool: &str, input: Value, has_failed: bool) -> &mut Self {
        let id = format!("call-{}", self.records.len());
        self.record("assistant", json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]));
        self.record(
            "user",
            json!([{ "type": "tool_result", "tool_use_id": id, "is_error": has_failed, "content": "" }]),
        )
    }

    pub fn runs(&mut self, command: &str) -> &mut Self {
        self.call("Bash", json!({ "command": command }), false)
    }

    pub fn fails(&mut self, command: &str) -> &mut Self {
        self.call("Bash", json!({ "command": command }), true)
    }

    pub fn edits(&mut self, path: &str) -> &mut Self {
        self.call("Edit", json!({ "file_path": self.folder.join(path) }), false)
    }

    pub fn compacts(&mut self, summary: &str) -> &mut Self {
        self.you(summary).records.last_mut().unwrap()["isCompactSummary"] = true.into();
        self
    }

    /// The next message takes the place of the last `records`.
    pub fn rewinds(&mut self, records: usize) -> &mut Self {
        self.parent = Some(self.records.len() - records - 1);
        self
    }

    pub fn save(&mut self) -> &mut Self {
        std::fs::create_dir_all(self.file.parent().unwrap()).unwrap();
        std::fs::write(&self.file, self.records.iter().map(|record| format!("{record}\n")).collect::<String>())
            .unwrap();
        self
    }

    pub fn delete(&self) {
        std::fs::remove_file(&self.file).unwrap();
    }
}

/// The Conversations screen, on the demo and what `write` adds to it.
pub fn script<T>(width: u16, height: u16, write: impl FnOnce(&Context) -> T) -> (Script, T) {
    let context = demo();
    let written = write(&context);
    let mut script = Script::open(context, width, height);
    script.keys("shift-tab");
    (script, written)
}

/// A conversation of yesterday, with a little of everything.
pub fn tides(context: &Context) -> Talk {
    let mut talk = Talk::new(context, TIDES, "fix/tide-heights", 20);
    talk.you("Show the tide height beside each sailing")
        .agent("I'll look at where the heights come from.")
        .runs("rg -n height src/feed")
        .edits("src/tides.rs")
        .fails("cargo test spring_tides")
        .agent(
            "The feed measures from mean sea level, but the harbours use **chart datum**. Each needs an offset:\n\n\
             | Harbour | Offset |\n|---|--:|\n| North Pier | 3.67 |\n| Skerry | 12.05 |\n\n\
             1. Add `datum` to each harbour\n2. Fill it in:\n   ```sh\n   make migrate\n   ```",
        )
        .you("Never round a height to whole metres, and say which datum it is from")
        .edits("src/tides.rs")
        .runs("cargo test spring_tides")
        .agent("Heights keep two decimals now, and the board names the datum. Shall I add low water too?")
        .save();
    talk
}
