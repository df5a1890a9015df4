//! The workspaces that the benchmark measures.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const WORDS: [&str; 12] =
    ["ferry", "harbour", "parse", "retry", "column", "total", "cache", "index", "build", "test", "schema", "tide"];

pub struct Workspace {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

fn phrase(seed: usize, words: usize) -> String {
    (0..words)
        .map(|at| {
            WORDS[((seed * 31 + at) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(17) as usize % WORDS.len()]
        })
        .collect::<Vec<_>>()
        .join(" ")
}

fn lines(records: impl Iterator<Item = Value>) -> String {
    records.map(|record| format!("{record}\n")).collect()
}

pub fn correction(words: &str) -> String {
    format!("{}\n", json!({ "action_type": "user_correction", "correction": words }))
}

fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().expect("a file has a folder"))
        .and_then(|()| fs::write(path, content))
        .expect("the scratch folder has room");
}

impl Workspace {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("there is a scratch folder");
        let base = dunce::canonicalize(folder.path()).expect("it exists");
        write(&base.join("work/.git/HEAD"), "");
        Self { _folder: folder, root: base.join("work"), home: base.join("home") }
    }

    pub fn environment(&self) -> Vec<(&str, PathBuf)> {
        let path = std::env::var_os("PATH").unwrap_or_default().into();
        vec![
            ("HOME", self.home.clone()),
            ("CLAUDE_CONFIG_DIR", self.home.join("claude")),
            ("CODEX_HOME", self.home.join("codex")),
            ("PATH", path),
        ]
    }

    /// Each session has one correction among its tool records.
    pub fn with_trails(self, sessions: usize, records: usize) -> Self {
        let tools = |count: usize| {
            lines((0..count).map(|n| json!({ "timestamp": "2026-03-01T09:00:00Z", "tool": "Bash", "session": "0b9e", "summary": phrase(n, 14) })))
        };
        let (head, tail) = (tools(records / 2), tools(records - records / 2 - 1));
        for n in 0..sessions {
            self.add_session(
                &format!("adhoc_20260301_{n:04}"),
                "2026-03-01T09:00:00Z",
                &format!("{head}{}{tail}", correction(&format!("Rule {n} stays"))),
            );
        }
        self
    }

    pub fn add_session(&self, id: &str, started: &str, trail: &str) {
        let folder = self.root.join(".claude/runs").join(id);
        let about = json!({ "task": "Tidy the export", "start_time": started, "status": "in_progress" });
        write(&folder.join("session.json"), &about.to_string());
        write(&folder.join("audit_trail.jsonl"), trail);
    }

    /// Each conversation is about 1.35 MB: 300 tool calls and 20 typed messages, one a correction.
    pub fn with_conversations(self, conversations: usize) -> Self {
        let project = self.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let turn = |call: usize| {
            let typed = if call == 150 {
                "no, that's wrong, never touch file §".to_owned()
            } else {
                format!("now add part §.{call}")
            };
            let output = phrase(call, 330).replace(" test ", "\n");
            let dialogue = [
                ("user", json!(typed), None),
                ("assistant", json!([{ "type": "text", "text": "Looking at it." }]), None),
            ];
            let tool = [
                (
                    "assistant",
                    json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "make" } }]),
                    None,
                ),
                (
                    "user",
                    json!([{ "tool_use_id": "t", "type": "tool_result", "content": output }]),
                    Some(json!({ "stdout": output })),
                ),
            ];
            dialogue.into_iter().filter(move |_| call.is_multiple_of(15)).chain(tool)
        };
        let template = lines((0..300).flat_map(turn).enumerate().map(|(at, (role, content, details))| {
            json!({ "type": role, "message": { "role": role, "content": content }, "toolUseResult": details, "uuid": format!("§-{at}"), "timestamp": "2026-03-01T09:00:00Z", "cwd": self.root, "sessionId": "s§" })
        }));
        for n in 0..conversations {
            write(
                &self.home.join(format!("claude/projects/{project}/s{n}.jsonl")),
                &template.replace('§', &n.to_string()),
            );
        }
        self
    }

    pub fn with_friction(self, events: usize) -> Self {
        let plan = self.root.join(".dwp/plans/PLAN_001_long_work");
        write(&plan.join("manifest.json"), r#"{"schema":"https://deepworkplan.com/schema/plan-manifest/v7.json"}"#);
        write(
            &plan.join("contract.json"),
            &json!({ "plan": "PLAN_001_long_work", "contract_id": "a".repeat(64) }).to_string(),
        );
        write(
            &plan.join("journal.ndjson"),
            &lines((1..=events).map(
                |seq| json!({ "seq": seq, "ts": "2026-03-01T09:00:00Z", "type": "refusal", "reason": phrase(seq, 10) }),
            )),
        );
        self
    }
}
