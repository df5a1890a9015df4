//! The app, in a pseudo-terminal.

use std::fs;
use std::io::Write;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::data::{Workspace, record};
use crate::measure::{PROGRAM, median, milliseconds, peak_memory, row, run, table, time};
use crate::pty::{self, PATIENCE, Pty};

/// With this long a silence, the app has drawn all that a key brings.
const QUIET: Duration = Duration::from_millis(150);
/// Longer than the watcher waits for writes to end.
const SETTLED: Duration = Duration::from_millis(800);
const OBSERVED: Duration = Duration::from_secs(6);
const APPEND_EVERY: Duration = Duration::from_millis(200);
const BACK_TAB: &str = "\x1b[Z";
const ESCAPE: &str = "\x1b";
const PAGE_DOWN: &str = "\x1b[6~";

pub fn long_history() {
    table("The app, with 3,000 conversations", &["Work", "Figure"]);
    let workspace = Workspace::new().with_short_conversations(3000, 5);
    let hook = || run(&workspace, &[PROGRAM, "hook", "run"]).0;
    row(&["`hook run` with no index yet", &time(hook())]);
    fs::remove_dir_all(workspace.cache()).expect("the hook made an index");
    row(&["First frame with no index yet", &time(opening(&workspace, "Review These First"))]);
    run(&workspace, &[PROGRAM, "suggest"]);
    row(&["`hook run`", &time(median((0..5).map(|_| hook())))]);
    row(&["First frame", &time(median((0..5).map(|_| opening(&workspace, "Review These First"))))]);
    row(&["All read and shown", &time(median((0..5).map(|_| opening(&workspace, "never touch"))))]);

    let mut app = open(&workspace);
    app.shows("never touch");
    while app.listen(SETTLED) {}
    row(&["Idle", &share_of_core(&mut app, || {})]);
    let mut live = fs::File::options().append(true).open(workspace.transcript("talk2999")).expect("it was written");
    let mut appended = 0;
    let mut append = |role: &str, content: Value| {
        appended += 1;
        let line = record(&workspace, "talk2999", 100 + appended, role, content);
        live.write_all(line.as_bytes()).expect("the scratch folder has room");
    };
    let call = json!([{ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": "make" } }]);
    row(&["Following 5 tool calls a second", &share_of_core(&mut app, || append("assistant", call.clone()))]);
    append("user", json!("No, that is wrong, never moor at the north pier"));
    row(&["A new correction appears", &time(milliseconds(|| _ = app.shows("north pier")))]);

    // Other conversations' candidates are listed only on request.
    answer(&mut app, "v");
    let decide = |_| {
        while app.listen(SETTLED) {}
        app.press("G");
        answer(&mut app, "c").1
    };
    row(&["A decision, from its key to the last frame", &time(median((0..9).map(decide)))]);
    let standing =
        String::from_utf8_lossy(&run(&workspace, &[PROGRAM, "rules", "--json"]).1.stdout).matches("confirmed").count();
    assert_eq!(standing, 9, "each key made a rule");

    answer(&mut app, BACK_TAB);
    answer(&mut app, "/");
    let keys: Vec<(f64, f64)> = "harbour tide".chars().map(|key| answer(&mut app, &key.to_string())).collect();
    row(&["Search: a key to its frame", &spread(keys.iter().map(|key| key.0))]);
    row(&["Search: a key to its results", &spread(keys.iter().map(|key| key.1))]);
    row(&["Peak memory", &peak_of(&app)]);
}

pub fn large_items() {
    table("The app, with one very large item", &["Work", "Figure"]);
    let talk = Workspace::new().with_wordy_conversation(100_000_000);
    row(&["A conversation of 100 MB of answers: first build, peak memory", &peak_memory(&talk, &[PROGRAM, "start"])]);
    row(&["`show` of it, peak memory", &peak_memory(&talk, &[PROGRAM, "show", "wordy"])]);
    let mut app = open(&talk);
    app.shows("· live");
    answer(&mut app, BACK_TAB);
    row(&["Opening it in the reader", &time(answer(&mut app, "\r").1)]);
    row(&["A key to its frame in the reader", &keys(&mut app, &[PAGE_DOWN, "G", "k", "g"])]);
    answer(&mut app, ESCAPE);
    row(&["Peak memory of the app", &peak_of(&app)]);

    let trail = Workspace::new().with_trails(1, 100_000);
    let at_level_3 =
        keys(open(&trail).shows("· live").press("3").shows("L3 report"), &[PAGE_DOWN, "J", "K", PAGE_DOWN]);
    row(&["A key to its frame at L3, on a trail of 100,000 records", &at_level_3]);
    let plan = Workspace::new().with_plans(1, 100_000);
    let in_triage = keys(open(&plan).shows("· live").press("\t").shows("refusal"), &["j", "G", "k", "g"]);
    row(&["A key to its frame in Triage, on a plan of 100,000 events", &in_triage]);
}

fn open(workspace: &Workspace) -> Pty {
    Pty::start(pty::command(&[PROGRAM], &workspace.root, &workspace.environment()))
}

/// The time from starting the app until it shows `words`.
fn opening(workspace: &Workspace, words: &str) -> f64 {
    let mut app = None;
    milliseconds(|| _ = app.insert(open(workspace)).shows(words))
}

/// The times from a key to the first output and to the last.
fn answer(app: &mut Pty, key: &str) -> (f64, f64) {
    while app.listen(QUIET) {}
    let start = Instant::now();
    let since = || start.elapsed().as_secs_f64() * 1000.0;
    assert!(app.press(key).listen(PATIENCE), "{key:?} changed nothing:\n{}", app.terminal.screen().contents());
    let first = since();
    let mut last = first;
    while app.listen(QUIET) {
        last = since();
    }
    (first, last)
}

fn keys(app: &mut Pty, keys: &[&str]) -> String {
    spread(keys.iter().cycle().take(20).map(|key| answer(app, key).0))
}

fn spread(samples: impl Iterator<Item = f64>) -> String {
    let samples: Vec<f64> = samples.collect();
    format!("{} (worst {})", time(median(samples.clone())), time(samples.into_iter().fold(0.0, f64::max)))
}

/// What the app costs while `step` is taken five times a second.
fn share_of_core(app: &mut Pty, mut step: impl FnMut()) -> String {
    let (before, start) = (busy_seconds(app), Instant::now());
    while start.elapsed() < OBSERVED {
        step();
        std::thread::sleep(APPEND_EVERY);
        while app.listen(Duration::ZERO) {}
    }
    let share = busy_seconds(app).zip(before).map(|(after, before)| (after - before) / start.elapsed().as_secs_f64());
    share.map_or("not known".to_owned(), |share| format!("{:.1}% of a core", share * 100.0))
}

/// A file about the app in Linux's `/proc`.
fn about(app: &Pty, name: &str) -> Option<String> {
    fs::read_to_string(format!("/proc/{}/{name}", app.child.process_id()?)).ok()
}

/// The processor time of all its threads, those that have ended too, to a hundredth of a second.
fn busy_seconds(app: &Pty) -> Option<f64> {
    let fields = about(app, "stat")?;
    let user_and_system = fields.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(user_and_system.filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0)
}

fn peak_of(app: &Pty) -> String {
    let kib = |status: String| status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok();
    about(app, "status").and_then(kib).map_or("not known".to_owned(), |kib| format!("{:.0} MiB", kib / 1024.0))
}
