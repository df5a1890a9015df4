//! The workspaces that the benchmark measures.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use jiff::Timestamp;
use serde_json::{Value, json};
use walkdir::{DirEntry, WalkDir};

const WORDS: [&str; 12] =
    ["ferry", "harbour", "parse", "retry", "column", "total", "cache", "checkpoint", "build", "test", "schema", "tide"];
/// How many rarer words there are besides.
const RARE_WORDS: u64 = 20_000;
/// What must differ between the copies of a transcript, for each to be a conversation of its own.
const IDS: [&str; 7] = ["tool_use_id", "sessionId", "uuid", "parentUuid", "leafUuid", "turn_id", "id"];

pub struct Workspace {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

/// Half of its words are common, and half are made of letters that stand for a number.
fn phrase(seed: usize, words: usize) -> String {
    let word = |at: usize| {
        let mut hasher = DefaultHasher::new();
        (seed, at).hash(&mut hasher);
        let (choice, number) = (hasher.finish() % 2, hasher.finish() / 2);
        match choice {
            0 => WORDS[number as usize % WORDS.len()].to_owned(),
            _ => (number % RARE_WORDS).to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')).collect(),
        }
    };
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}

fn answer(seed: usize, items: usize) -> Value {
    let item = |at: usize| format!("- **{}**: {}\n", phrase(seed + at, 2), phrase(seed * 31 + at, 12));
    json!([{ "type": "text", "text": format!("## Done\n\n{}", (0..items).map(item).collect::<String>()) }])
}

/// A line of a Claude Code transcript.
pub fn record(workspace: &Workspace, session: &str, number: usize, role: &str, content: Value) -> String {
    let minutes: i64 = session.trim_start_matches(char::is_alphabetic).parse().unwrap_or(0);
    let time = Timestamp::from_second(1_772_000_000 + 60 * minutes + number as i64).expect("it is in 2026");
    let record = json!({
        "type": role, "message": { "role": role, "content": content }, "uuid": format!("{session}-{number}"),
        "timestamp": time, "cwd": workspace.root, "sessionId": session,
    });
    format!("{record}\n")
}

pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

pub fn bytes_in(folder: &Path) -> u64 {
    files_in(folder).map(|file| file.metadata().map_or(0, |file| file.len())).sum()
}

fn lines(records: impl Iterator<Item = Value>) -> String {
    records.map(|record| format!("{record}\n")).collect()
}

fn correction(words: &str) -> String {
    format!("{}\n", json!({ "action_type": "user_correction", "correction": words }))
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().expect("a file has a folder"))
        .and_then(|()| fs::write(path, content))
        .expect("the scratch folder has room");
}

impl Workspace {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().expect("there is a scratch folder");
        let base = dunce::canonicalize(folder.path()).expect("it exists");
        write(&base.join("work/.git/HEAD"), "ref: refs/heads/main\n");
        for folder in ["objects", "refs"] {
            std::fs::create_dir(base.join("work/.git").join(folder)).expect("the scratch folder can be written");
        }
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

    fn add_session(&self, id: &str, started: &str, trail: &str) {
        let folder = self.root.join(".claude/runs").join(id);
        let about = json!({ "task": "Tidy the export", "start_time": started, "status": "in_progress" });
        write(&folder.join("session.json"), about.to_string());
        write(&folder.join("audit_trail.jsonl"), trail);
    }

    pub fn cache(&self) -> PathBuf {
        self.home.join(if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" })
    }

    pub fn transcript(&self, session: &str) -> PathBuf {
        let project = self.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.home.join(format!("claude/projects/{project}/{session}.jsonl"))
    }

    fn conversation(&self, session: &str, turns: impl Iterator<Item = (&'static str, Value)>) -> String {
        turns.enumerate().map(|(number, (role, content))| record(self, session, number, role, content)).collect()
    }

    /// Each has the proportions of a real one: 10 messages, 40 answers and 90 calls, whose output fills 1.1 MB.
    /// One call in fifteen fails, and every fourth conversation has a subagent. They lie in a folder of their own, which is given back.
    pub fn add_long_conversations(&self, count: usize) -> PathBuf {
        let (folder, output) = (self.home.join("generated"), phrase(0, 2000).replace(" test ", "\n"));
        for n in 0..count {
            let step = |at: usize| {
                let seed = 90 * n + at;
                let call = json!({ "type": "tool_use", "id": format!("t{at}"), "name": "Bash", "input": { "command": phrase(seed, 16) } });
                let result = json!({ "type": "tool_result", "tool_use_id": format!("t{at}"), "content": output, "is_error": at % 15 == 7 });
                let typed = at.is_multiple_of(9).then(|| ("user", json!(phrase(seed, 30))));
                let said = (at % 9 < 4).then(|| ("assistant", answer(seed, 4)));
                typed.into_iter().chain(said).chain([("assistant", json!([call])), ("user", json!([result]))])
            };
            write(
                &folder.join(format!("talk{n}.jsonl")),
                self.conversation(&format!("talk{n}"), (0..90).flat_map(step)),
            );
            if n % 4 == 0 {
                let errand = self.conversation(&format!("talk{n}"), (90..99).chain(100..108).flat_map(step));
                let errand = errand.replace("\"uuid\":\"", "\"isSidechain\":true,\"uuid\":\"errand-");
                write(&folder.join(format!("talk{n}/subagents/agent-{n}.jsonl")), errand);
            }
        }
        folder
    }

    /// A folder with so many copies of each transcript in `originals`.
    pub fn add_copies(&self, originals: &Path, copies: usize) -> PathBuf {
        let (folder, openings) = (self.home.join("copies"), IDS.map(|key| format!("\"{key}\":\"")));
        let finder = AhoCorasick::new(&openings).expect("the keys are few");
        for file in files_in(originals) {
            let content = fs::read(&file).expect("it can be read");
            let name = file.strip_prefix(originals).expect("it was found there").display();
            for copy in 0..copies {
                let marked: Vec<String> = openings.iter().map(|opening| format!("{opening}{copy}")).collect();
                write(&folder.join(format!("{copy}{name}")), finder.replace_all_bytes(&content, &marked));
            }
        }
        folder
    }

    /// Each has so many messages with their answers, and one in ten has a correction among them.
    pub fn with_short_conversations(self, count: usize, messages: usize) -> Self {
        for n in 0..count {
            let exchange = |at: usize| {
                let typed = match at {
                    3 if n % 10 == 9 => format!("No, that is wrong, never touch {}", phrase(n, 3)),
                    _ => format!("now {}", phrase(messages * n + at, 14)),
                };
                [("user", json!(typed)), ("assistant", answer(messages * n + at, 60 / messages.max(5)))]
            };
            let session = format!("talk{n}");
            write(&self.transcript(&session), self.conversation(&session, (0..messages).flat_map(exchange)));
        }
        self
    }

    /// The worst case for its size: all of it is answers, which the index keeps.
    pub fn with_wordy_conversation(self, bytes: usize) -> Self {
        const EXCHANGE_BYTES: usize = 20_000;
        let exchange = |n: usize| [("user", json!(phrase(n, 14))), ("assistant", answer(n, 196))];
        write(&self.transcript("wordy"), self.conversation("wordy", (0..bytes / EXCHANGE_BYTES).flat_map(exchange)));
        self
    }

    /// A third of the events are friction, and each plan meets some of the friction of those before it.
    pub fn with_plans(self, plans: usize, events: usize) -> Self {
        for n in 1..=plans {
            let name = format!("PLAN_{n:03}_long_work");
            let folder = self.root.join(".dwp/plans").join(&name);
            let task = |at: usize| json!({ "id": format!("T-{at}"), "title": phrase(at, 4), "gate_intent": [{ "criterion": format!("AC-{at}") }] });
            let contract = json!({ "plan": name, "revision": 1, "contract_id": "a".repeat(64), "tasks": Vec::from_iter((0..20).map(task)) });
            let event = |seq: usize| {
                let gate = |code: u8| json!({ "type": "gate_run", "criterion": format!("AC-{}", seq % 20), "command": format!("make {}", phrase(seq + n, 2)), "exit_code": code, "trust": "observed" });
                let mut event = match seq % 6 {
                    0 => json!({ "type": "refusal", "reason": phrase(seq + 6 * n, 10) }),
                    1 => gate(1),
                    2 | 3 => gate(0),
                    _ => json!({ "type": "observation", "statement": phrase(seq, 10), "trust": "observed" }),
                };
                let time = Timestamp::from_second((1_772_000_000 + n * events + seq) as i64).expect("it is in 2026");
                (event["seq"], event["ts"], event["task"]) =
                    (json!(seq), json!(time), json!(format!("T-{}", seq % 20)));
                event
            };
            write(
                &folder.join("manifest.json"),
                r#"{"schema":"https://deepworkplan.com/schema/plan-manifest/v7.json"}"#,
            );
            write(&folder.join("contract.json"), contract.to_string());
            write(&folder.join("journal.ndjson"), lines((1..=events).map(event)));
        }
        self
    }
}
