//! The measurements.

use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use crate::data::{Workspace, correction};
use crate::pty::{self, PATIENCE, Pty};

const PROGRAM: &str = env!("CARGO_BIN_EXE_dwp-tui");
const RUNS: usize = 15;
/// With this long a silence, the app has nothing more to draw.
const QUIET: Duration = Duration::from_millis(40);
/// Longer than the watcher's tick.
const SETTLED: Duration = Duration::from_millis(1100);
const IDLE: Duration = Duration::from_secs(10);

pub fn all(scale: usize) {
    let trails = Workspace::new().with_trails(500 * scale, 2000);
    let jq = r#"cat .claude/runs/*/audit_trail.jsonl | jq -c 'select(.action_type == "user_correction")'"#;
    scan(
        &format!("recover 2, {} records", 1_000_000 * scale),
        &trails,
        &["recover", "2"],
        &["rg", "-uu", "-n", "user_correction", ".claude/runs"],
        jq,
    );
    live(&trails);
    drop(trails);

    let talks = Workspace::new().with_conversations(223 * scale);
    let jq = r#"cat ../home/claude/projects/*/*.jsonl | jq -c '.message.content | strings'"#;
    scan(
        &format!("corrections, {} MB of transcripts", 300 * scale),
        &talks,
        &["corrections"],
        &["rg", "-uu", "-n", r#""role":"user","content":""#, "../home/claude"],
        jq,
    );
    live(&talks);
    drop(talks);

    let long = Workspace::new().with_trails(1, 100_000 * scale);
    keys(
        &format!("L3, {} records", 100_000 * scale),
        open(&long).shows("L2 report").press("3").shows("L3 report"),
        &["\x1b[6~", "J", "K", "\x1b[6~"],
    );
    let plan = Workspace::new().with_friction(10_000 * scale);
    keys(
        &format!("Triage, {} events", 10_000 * scale),
        open(&plan).shows("L2 report").press("\t").shows("#1 refusal"),
        &["j", "G", "k", "g"],
    );

    let ordinary = Workspace::new().with_trails(30, 300).with_conversations(20).with_friction(200);
    println!(
        "hook run, an ordinary project: {:.1} ms",
        median((0..RUNS).map(|_| run(&ordinary, &[PROGRAM, "hook", "run"]).0))
    );
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn run(workspace: &Workspace, words: &[&str]) -> (f64, Output) {
    let mut command = Command::new(words[0]);
    command
        .args(&words[1..])
        .current_dir(&workspace.root)
        .env_clear()
        .envs(workspace.environment())
        .stdin(Stdio::null());
    let start = Instant::now();
    let output = command.output().unwrap_or_else(|error| panic!("{} is needed: {error}", words[0]));
    assert!(
        output.status.success() && !output.stdout.is_empty(),
        "{words:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    (start.elapsed().as_secs_f64() * 1000.0, output)
}

fn open(workspace: &Workspace) -> Pty {
    Pty::start(pty::command(&[PROGRAM], &workspace.root, &workspace.environment()))
}

/// Ours and ripgrep take turns, so that both meet the same load.
fn scan(name: &str, workspace: &Workspace, arguments: &[&str], ripgrep: &[&str], jq: &str) {
    let ours = [&[PROGRAM], arguments].concat();
    let pairs: Vec<(f64, f64)> = (0..RUNS).map(|_| (run(workspace, &ours).0, run(workspace, ripgrep).0)).collect();
    let peak = run(workspace, &[&["time", "-f", "%M"], &ours[..]].concat()).1.stderr;
    let kib: f64 = String::from_utf8_lossy(&peak).trim().parse().expect("GNU time prints the peak");
    println!(
        "{name}: {:.0} ms, {:.2} x ripgrep ({:.0} ms), {:.0} MiB; jq {:.0} ms",
        median(pairs.iter().map(|pair| pair.0)),
        median(pairs.iter().map(|pair| pair.0 / pair.1)),
        median(pairs.iter().map(|pair| pair.1)),
        kib / 1024.0,
        run(workspace, &["sh", "-c", jq]).0,
    );
    let until = |words: &'static str| {
        median((0..5).map(|_| {
            let mut app = None;
            milliseconds(|| _ = app.insert(open(workspace)).shows(words))
        }))
    };
    println!("  first frame {:.0} ms, all read {:.0} ms", until("Review These First"), until("· live"));
}

/// How long a new session takes to appear, and what the app costs while nothing happens.
fn live(workspace: &Workspace) {
    let mut app = open(workspace);
    app.shows("· live");
    let appear = |n: usize| {
        while app.listen(SETTLED) {}
        let words = format!("Live rule {n}");
        workspace.add_session(&format!("adhoc_20260302_{n:04}"), "2026-03-02T09:00:00Z", &correction(&words));
        milliseconds(|| _ = app.shows(&words))
    };
    print!("  a new session appears in {:.0} ms at worst", (0..5).map(appear).fold(0.0, f64::max));
    while app.listen(SETTLED) {}
    let id = app.child.process_id().expect("the app is running");
    let before = busy_seconds(id);
    let drew = app.listen(IDLE);
    let share = busy_seconds(id).zip(before).map(|(after, before)| (after - before) / IDLE.as_secs_f64());
    let share = share.map_or("an unknown share".to_owned(), |share| format!("{:.2}%", share * 100.0));
    println!("; idle, {share} of a core, and it {}", if drew { "drew" } else { "drew nothing" });
}

/// The processor time of all its threads, where the system has Linux's `/proc`.
fn busy_seconds(process: u32) -> Option<f64> {
    let of_thread = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<f64>().ok()
    };
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).ok()?;
    Some(threads.flatten().filter_map(of_thread).sum::<f64>() / 1e9)
}

fn keys(name: &str, app: &mut Pty, keys: &[&str]) {
    let press = |key: &&str| {
        while app.listen(QUIET) {}
        milliseconds(|| assert!(app.press(key).listen(PATIENCE)))
    };
    let samples: Vec<f64> = keys.iter().cycle().take(60).map(press).collect();
    println!(
        "key to frame, {name}: median {:.1} ms, worst {:.1} ms",
        median(samples.iter().copied()),
        samples.iter().copied().fold(0.0, f64::max)
    );
}
