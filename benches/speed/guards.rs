//! A guard's verdict, beside starting the program and beside the least that a Python hook costs; and the replay.

use std::fs;

use serde_json::json;

use crate::data::{Workspace, bytes_in};
use crate::measure::{PROGRAM, median, peak_memory, row, run, table, time};

const RUNS: usize = 101;

pub fn guards() {
    let workspace = Workspace::new().with_short_conversations(2000, 10);
    let output = |words: &[&str]| String::from_utf8_lossy(&run(&workspace, words).1.stdout).trim().to_owned();
    for n in 0..20 {
        let rule = output(&[PROGRAM, "corrections", "add", &format!("Never call tool {n}")]);
        let (flag, value) = if n % 4 == 0 { ("--edit", format!("gen{n}/**")) } else { ("--run", format!("tool{n}")) };
        output(&[PROGRAM, "guard", "add", &rule, flag, &value, "--block"]);
    }
    table(
        "A verdict, with 20 guards and 2,000 conversations",
        &["Call", "Time", "× `--version`", "× Python", "Peak memory"],
    );
    let calls = [
        ("A command that goes through", "Bash", json!({ "command": "cargo test 2>&1 | tail" })),
        ("A command that is refused", "Bash", json!({ "command": "make && tool7 --all" })),
        ("An edit that goes through", "Write", json!({ "file_path": workspace.root.join("src/a.rs"), "content": "a" })),
    ];
    let python = output(&["python3", "-c", "import sys; print(sys.executable)"]);
    for (name, tool, input) in calls {
        let event = json!({ "session_id": "one", "cwd": workspace.root, "tool_name": tool, "tool_input": input });
        fs::write(workspace.root.join("event.json"), event.to_string()).expect("the scratch folder has room");
        // An agent starts each hook through a shell.
        let lines = [
            format!("'{PROGRAM}' hook run --event call"),
            format!("'{PROGRAM}' --version"),
            format!("'{python}' -c 'import json, sys; json.load(sys.stdin)'"),
        ]
        .map(|line| format!("{line} < event.json; echo"));
        let times: Vec<[f64; 3]> =
            (0..RUNS).map(|_| lines.each_ref().map(|line| run(&workspace, &["sh", "-c", line]).0)).collect();
        let ratio = |other: usize| format!("{:.2}", median(times.iter().map(|times| times[0] / times[other])));
        let memory = peak_memory(&workspace, &["sh", "-c", &lines[0]]);
        row(&[name, &time(median(times.iter().map(|times| times[0]))), &ratio(1), &ratio(2), &memory]);
    }

    let workspace = Workspace::new();
    let real = std::env::var_os("TRANSCRIPTS").map(|folder| fs::canonicalize(folder).expect("TRANSCRIPTS is a folder"));
    let folder = real.unwrap_or_else(|| workspace.add_long_conversations(260));
    table(&format!("Replaying {} MB", bytes_in(&folder) / 1_000_000), &["Command", "Time", "Peak memory"]);
    let words = [
        PROGRAM,
        "--transcript",
        &folder.to_string_lossy(),
        "guard",
        "try",
        "--run",
        "git commit",
        "--unless-ran",
        "make",
    ];
    run(&workspace, &words);
    row(&["`guard try`", &time(median((0..5).map(|_| run(&workspace, &words).0))), &peak_memory(&workspace, &words)]);
}
