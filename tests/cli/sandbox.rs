//! A scratch workspace and home, and the records to put in them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_dwp-tui");
pub const TASK: &str = "Add a tide table to the harbour page";
pub const TRAIL: &str = ".claude/runs/adhoc_20260301_0900/audit_trail.jsonl";
pub const PLAN: &str = ".dwp/plans/PLAN_007_tide_tables";
pub const LEARNINGS: &str = ".dwp/plans/PLAN_007_tide_tables/analysis_results/learnings.json";
pub const CONFIG: &str = if cfg!(target_os = "macos") {
    "../home/Library/Application Support/dwp-tui/config.toml"
} else {
    "../home/.config/dwp-tui/config.toml"
};

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
}

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(folder.path()).unwrap();
        let (root, home) = (base.join("shop"), base.join("home"));
        repository(&root.join(".git"));
        fs::create_dir(&home).unwrap();
        Self { _folder: folder, root, home }
    }

    pub fn environment(&self) -> Vec<(&str, PathBuf)> {
        let path = std::env::var_os("PATH").unwrap_or_default().into();
        vec![
            ("HOME", self.home.clone()),
            ("CLAUDE_CONFIG_DIR", self.home.join("claude")),
            ("CODEX_HOME", self.home.join("codex")),
            ("TZ", "UTC".into()),
            ("PATH", path),
            // The hook gives less when it runs out of time, as it could on a busy machine.
            ("DWP_TUI_HOOK_TIMEOUT_MS", "600000".into()),
        ]
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(self.environment());
        command
    }

    pub fn run_with(&self, line: &str, input: &str) -> Outcome {
        let mut command = self.command(PROGRAM);
        let mut child = command
            .args(shell_words::split(line).unwrap())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let outcome = self.run_with(line, "");
        assert_eq!(outcome.code, 0, "{line}: {}", outcome.err);
        outcome.out
    }

    /// All that a command prints, which must succeed.
    #[track_caller]
    pub fn said(&self, line: &str) -> String {
        let outcome = self.run_with(line, "");
        assert_eq!(outcome.code, 0, "{line}: {}", outcome.err);
        outcome.out + &outcome.err
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, because: &str) {
        let Outcome { code, out, err } = self.run_with(line, "");
        assert!(code == 1 && (err.contains(because) || out.contains(because)), "{line} exited {code}: {out}{err}");
    }

    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        let mut git = self.command("git");
        git.args(["-c", "user.name=Pat", "-c", "user.email=pat@example.org"]).args(shell_words::split(line).unwrap());
        let output = git.output().unwrap();
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn commit_all(&self) {
        self.git("add --all");
        self.git("commit --quiet --allow-empty --message Start");
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        relative.strip_prefix("../home/").map_or_else(|| self.root.join(relative), |rest| self.home.join(rest))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn append(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::File::options().append(true).open(self.path(relative)).unwrap().write_all(content.as_ref()).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    /// A current audit session with this trail.
    pub fn with_trail(trail: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.session(
            "adhoc_20260301_0900",
            json!({ "task": "Print the fares", "status": "in_progress", "start_time": "2026-03-01T09:00:00Z" }),
            "",
        );
        sandbox.write(".claude/runs/.current_session", "adhoc_20260301_0900\n");
        sandbox.write(TRAIL, trail);
        sandbox
    }

    pub fn session(&self, id: &str, about: Value, trail: &str) {
        self.write(&format!(".claude/runs/{id}/session.json"), about.to_string());
        self.write(&format!(".claude/runs/{id}/audit_trail.jsonl"), trail);
    }

    /// A plan of two tasks, whose journal holds a start, a failing gate and a refusal.
    pub fn add_plan(&self) -> &Self {
        let task = |name: &str| json!({ "id": format!("T-{name}"), "title": format!("Do the {name}"), "gate_intent": [{ "criterion": format!("AC-{name}") }] });
        let criteria =
            ["import", "print"].map(|name| json!({ "id": format!("AC-{name}"), "accepted_evidence": ["observed"] }));
        let contract = json!({ "plan": "PLAN_007_tide_tables", "title": "Tide tables", "revision": 1, "contract_id": "c".repeat(64), "acceptance": { "criteria": criteria }, "tasks": [task("import"), task("print")] });
        self.write(&format!("{PLAN}/contract.json"), format!("{contract:#}"));
        self.write(
            &format!("{PLAN}/manifest.json"),
            r#"{"schema":"https://deepworkplan.com/schema/plan-manifest/v7.json"}"#,
        );
        self.write(&format!("{PLAN}/journal.ndjson"), "");
        self.journal(
            1,
            [
                json!({ "type": "task_start", "task": "T-import" }),
                gate("import", 101),
                json!({ "type": "refusal", "reason": "Out of scope" }),
            ],
        )
    }

    pub fn journal(&self, first_seq: u64, events: impl IntoIterator<Item = Value>) -> &Self {
        for (mut event, seq) in events.into_iter().zip(first_seq..) {
            (event["seq"], event["ts"]) = (json!(seq), json!(format!("2026-03-02T10:{:02}:00Z", seq % 60)));
            self.append(&format!("{PLAN}/journal.ndjson"), lines([event]));
        }
        self
    }

    /// A Claude Code transcript recorded in `folder`. Records get an id and a time unless they have one.
    pub fn conversation(&self, id: &str, folder: &Path, records: impl IntoIterator<Item = Value>) -> PathBuf {
        let complete = |(mut record, at): (Value, usize)| {
            let usual = json!({ "sessionId": id, "cwd": folder, "uuid": format!("{id}-{at}"), "timestamp": format!("2026-03-03T{:02}:00:00Z", 8 + at) });
            usual
                .as_object()
                .unwrap()
                .iter()
                .for_each(|(key, value)| _ = record.as_object_mut().unwrap().entry(key).or_insert(value.clone()));
            record
        };
        let project = folder.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.write(
            &format!("../home/claude/projects/{project}/{id}.jsonl"),
            lines(records.into_iter().zip(0..).map(complete)),
        )
    }

    /// The id of the one correction or message that holds `part`.
    pub fn id_of(&self, part: &str) -> String {
        let all = [self.json("corrections --all"), self.json("messages")];
        all.iter()
            .flat_map(|list| list.as_array().unwrap())
            .find(|item| item["text"].as_str().unwrap().contains(part))
            .unwrap()["id"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

/// The least that git accepts as a repository's directory.
pub fn repository(git: &Path) {
    for folder in ["objects", "refs"] {
        fs::create_dir_all(git.join(folder)).unwrap();
    }
    fs::write(git.join("HEAD"), "ref: refs/heads/main\n").unwrap();
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Each file under `folder`, by its path from there.
pub fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let name = |file: &Path| file.strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
    let mut all: Vec<_> = files_under(folder).iter().map(|file| (name(file), fs::read(file).unwrap())).collect();
    all.sort();
    all
}

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

pub fn correction(words: &str) -> String {
    lines([json!({ "record_type": "conversation", "action_type": "user_correction", "correction": words })])
}

pub fn gate(name: &str, exit: i32) -> Value {
    json!({ "type": "gate_run", "task": format!("T-{name}"), "criterion": format!("AC-{name}"), "command": format!("make {name}"), "exit_code": exit, "trust": "observed" })
}

pub fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": content.into() } })
}

pub fn agent(words: &str) -> Value {
    json!({ "type": "assistant", "message": { "role": "assistant", "stop_reason": "end_turn", "content": [{ "type": "text", "text": words }] } })
}

pub fn call(id: &str, name: &str, input: Value) -> Value {
    json!({ "type": "assistant", "message": { "role": "assistant", "content": [{ "type": "tool_use", "id": id, "name": name, "input": input }] } })
}

pub fn result(id: &str, content: &str, is_error: bool) -> Value {
    user(json!([{ "type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error }]))
}

/// One key of every item of a JSON array, as text.
pub fn column(items: &Value, key: &str) -> Vec<String> {
    items
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().map_or_else(|| item[key].to_string(), str::to_owned))
        .collect()
}
