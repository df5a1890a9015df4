//! Timing a command, and printing a table.

use std::process::{Command, Output, Stdio};
use std::time::Instant;

use crate::data::Workspace;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_dwp-tui");

pub fn table(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

pub fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}

pub fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

pub fn time(milliseconds: f64) -> String {
    match milliseconds {
        ..10.0 => format!("{milliseconds:.1} ms"),
        ..1000.0 => format!("{milliseconds:.0} ms"),
        _ => format!("{:.1} s", milliseconds / 1000.0),
    }
}

pub fn median(samples: impl IntoIterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.into_iter().collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Gives how long it took, and what it printed.
pub fn run(workspace: &Workspace, words: &[&str]) -> (f64, Output) {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(&workspace.root).env_clear().envs(workspace.environment());
    let start = Instant::now();
    let output =
        command.stdin(Stdio::null()).output().unwrap_or_else(|error| panic!("{} is needed: {error}", words[0]));
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    assert!(
        output.status.success() && !output.stdout.is_empty(),
        "{words:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    (milliseconds, output)
}

pub fn peak_memory(workspace: &Workspace, words: &[&str]) -> String {
    let told = run(workspace, &[&["time", "-f", "%M"], words].concat()).1.stderr;
    let kib = String::from_utf8_lossy(&told).lines().last().and_then(|line| line.parse::<f64>().ok());
    format!("{:.0} MiB", kib.expect("GNU time prints the peak") / 1024.0)
}

/// A command to compare ours with.
pub struct Peer<'a> {
    pub name: &'a str,
    pub words: &'a [&'a str],
}

/// Prints a row. The two take turns, so that both meet the same load; `prepare` comes before each run of ours.
pub fn beside(work: &str, workspace: &Workspace, ours: &[&str], peer: &Peer, runs: usize, prepare: impl Fn()) {
    let ours = [&[PROGRAM], ours].concat();
    let pair = |_| {
        prepare();
        (run(workspace, &ours).0, run(workspace, peer.words).0)
    };
    let pairs: Vec<(f64, f64)> = (0..runs).map(pair).collect();
    let of = |figure: fn(&(f64, f64)) -> f64| median(pairs.iter().map(figure));
    let ratio = format!("{:.2} × {} ({})", of(|pair| pair.0 / pair.1), peer.name, time(of(|pair| pair.1)));
    prepare();
    row(&[work, &time(of(|pair| pair.0)), &ratio, &peak_memory(workspace, &ours)]);
}
