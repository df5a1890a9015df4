//! The commands, beside other tools on the same files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::data::{Workspace, bytes_in};
use crate::measure::{PROGRAM, Peer, beside, median, peak_memory, row, run, table, time};

const RUNS: usize = 15;
const COLUMNS: [&str; 4] = ["Work", "Time", "Beside", "Peak memory"];
const PARSE_ALL: &str = r#"
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.jsonl"):
    for line in path.open("rb"):
        try: json.loads(line)
        except ValueError: pass
print("done")
"#;

pub fn transcripts() {
    let real = std::env::var_os("TRANSCRIPTS").map(|folder| fs::canonicalize(folder).expect("TRANSCRIPTS is a folder"));
    let kind = if real.is_some() { "real" } else { "generated" };
    let workspace = Workspace::new();
    let folder: PathBuf = real.unwrap_or_else(|| workspace.add_long_conversations(203));
    on_transcripts(&workspace, &folder, kind, 3);
    on_transcripts(&workspace, &workspace.add_copies(&folder, 10), kind, 1);
}

fn on_transcripts(workspace: &Workspace, folder: &Path, kind: &str, builds: usize) {
    let (path, bytes) = (&*folder.to_string_lossy(), bytes_in(folder));
    let count = folder.read_dir().expect("it is a folder").count();
    table(&format!("{count} {kind} transcripts, {} MB", bytes / 1_000_000), &COLUMNS);
    let (start, search) = (["--transcript", path, "start"], ["--transcript", path, "search", "checkpoint"]);
    let python = Peer { name: "Python", words: &["python3", "-c", PARSE_ALL, path] };
    beside("First build", workspace, &start, &python, builds, || _ = fs::remove_dir_all(workspace.cache()));
    let ripgrep = Peer { name: "`rg -c`", words: &["rg", "-c", "checkpoint", path] };
    beside("`start` afterwards", workspace, &start, &ripgrep, RUNS, || {});
    beside("`search checkpoint`", workspace, &search, &ripgrep, RUNS, || {});
    let index = bytes_in(&workspace.cache());
    println!(
        "\nThe index takes {} MB, or {:.1}% of the transcripts.",
        index / 1_000_000,
        100.0 * index as f64 / bytes as f64
    );
}

pub fn trails() {
    table("Audit trails", &COLUMNS);
    let workspace = Workspace::new().with_trails(500, 2000);
    let ripgrep = Peer { name: "ripgrep", words: &["rg", "-uu", "-n", "user_correction", ".claude/runs"] };
    beside("`recover 2`: 1,000,000 records in 500 sessions", &workspace, &["recover", "2"], &ripgrep, RUNS, || {});
}

/// Ten times the input should take about ten times as long, whether it comes as more plans or as a longer one.
pub fn plans() {
    let sizes = [(30, 10_000), (300, 100_000), (1, 10_000), (1, 100_000)];
    let names = sizes.map(|(plans, events)| format!("{events} events in {plans}"));
    table("Plans", &[&["Command"], &names.each_ref().map(String::as_str)[..]].concat());
    let workspaces = sizes.map(|(plans, events)| Workspace::new().with_plans(plans, events / plans));
    for line in ["recover 2", "friction --all", "learn digest"] {
        let words: Vec<&str> = [PROGRAM].into_iter().chain(line.split(' ')).collect();
        let cell = |workspace: &Workspace| {
            format!("{}, {}", time(median((0..3).map(|_| run(workspace, &words).0))), peak_memory(workspace, &words))
        };
        let cells = workspaces.each_ref().map(cell);
        row(&[&[&*format!("`{line}`")], &cells.each_ref().map(String::as_str)[..]].concat());
    }
}
