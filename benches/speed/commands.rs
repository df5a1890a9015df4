//! The commands, beside other tools on the same files.

use std::fs;
use std::path::{Path, PathBuf};

use crate::data::{Workspace, bytes_in, files_in};
use crate::measure::{PROGRAM, Peer, beside, median, peak_memory, row, run, table, time};

const RUNS: usize = 15;
const COLUMNS: [&str; 4] = ["Work", "Time", "Beside", "Peak memory"];
const PARSE_ALL: &str = r#"
import json, pathlib, sys
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl"):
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
    let count = files_in(folder).count();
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

/// A command's time should follow the number of files, and not the number of messages in them.
pub fn growth() {
    table("200 conversations", &["Command", "2,000 messages", "60,000 messages", "Ratio"]);
    let workspaces = [10, 300].map(|messages| Workspace::new().with_short_conversations(200, messages));
    for line in ["start", "search zebra --json", "corrections add Sign_each_release"] {
        let words: Vec<&str> = [PROGRAM].into_iter().chain(line.split(' ')).collect();
        let pairs: Vec<[f64; 2]> = (0..RUNS).map(|_| workspaces.each_ref().map(|own| run(own, &words).0)).collect();
        let [few, many] = [0, 1].map(|size| time(median(pairs.iter().map(|pair| pair[size]))));
        let ratio = median(pairs.iter().map(|[few, many]| many / few));
        row(&[&format!("`{line}`"), &few, &many, &format!("{ratio:.2}")]);
    }

    table("10,000 conversations", &["Command", "Time", "Peak memory"]);
    let workspace = Workspace::new().with_short_conversations(10_000, 10);
    run(&workspace, &[PROGRAM, "sessions"]);
    let report = run(&workspace, &[PROGRAM, "hook", "run"]).1.stdout;
    let report = String::from_utf8_lossy(&report);
    assert!(report.contains("Current Task") && !report.contains("no time to read"), "the hook gave only {report}");
    for line in ["hook run", "start", "search zebra --json", "search harbour"] {
        let words: Vec<&str> = [PROGRAM].into_iter().chain(line.split(' ')).collect();
        let took = median((0..RUNS).map(|_| run(&workspace, &words).0));
        row(&[&format!("`{line}`"), &time(took), &peak_memory(&workspace, &words)]);
    }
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
