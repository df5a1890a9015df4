//! The index is a private cache that mirrors the disk, and which conversations it counts as the workspace's.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::sandbox::TASK;
use crate::sandbox::{Sandbox, agent, column, files_under, lines, user};

const RULE: &str = "No, never round the heights; keep two decimals";

fn typed(sandbox: &Sandbox, options: &str) -> Vec<String> {
    column(&sandbox.json(&format!("{options} messages")), "text").into_iter().rev().collect()
}

fn cache_folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" })
}

fn cache_holds(sandbox: &Sandbox, words: &str) -> bool {
    let files = files_under(&cache_folder(sandbox));
    assert!(!files.is_empty(), "there is no index");
    files.iter().any(|file| memchr::memmem::find(&fs::read(file).unwrap(), words.as_bytes()).is_some())
}

fn database(sandbox: &Sandbox) -> PathBuf {
    let is_database = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "sqlite");
    files_under(&cache_folder(sandbox)).into_iter().find(is_database).unwrap()
}

fn results(sandbox: &Sandbox) -> [String; 5] {
    ["messages --json", "corrections --json", "sessions --json", "search heights --json", "show one"]
        .map(|line| sandbox.ok(line))
}

fn with_a_conversation() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::new();
    let records = [user(TASK), agent("I rounded the heights."), user(RULE), agent("You are right.")];
    let file = sandbox.conversation("one", &sandbox.root, records);
    (sandbox, file)
}

/// A Codex rollout with a turn for each of `said`, on lines 2 to 4, 5 to 7 and so on.
fn rollout(sandbox: &Sandbox, name: &str, hour: u8, mut about: Value, said: &[&str]) -> PathBuf {
    let own = json!({ "id": name, "cwd": sandbox.root, "source": "cli" });
    for (key, value) in own.as_object().unwrap() {
        about.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
    let turn = |words: &&str| {
        let events = [
            json!({ "type": "task_started", "turn_id": words }),
            json!({ "type": "user_message", "message": words }),
            json!({ "type": "agent_message", "message": "Done." }),
        ];
        events.map(|event| ("event_msg", event))
    };
    let first = about["history_base"]["end_ordinal_exclusive"].as_u64().unwrap_or(0);
    let record = |((kind, payload), at): ((&str, Value), u64)| json!({ "timestamp": format!("2026-03-04T{hour:02}:{at:02}:00Z"), "ordinal": first + at, "type": kind, "payload": payload });
    let records = [("session_meta", about)].into_iter().chain(said.iter().flat_map(turn));
    sandbox
        .write(&format!("../home/codex/sessions/2026/03/04/rollout-{name}.jsonl"), lines(records.zip(0..).map(record)))
}

/// Points at the first `turns` of a rollout that has no base of its own.
fn base(name: &str, file: &Path, turns: usize) -> Value {
    let kept = 1 + 3 * turns;
    let bytes: usize = fs::read_to_string(file).unwrap().split_inclusive('\n').take(kept).map(str::len).sum();
    json!({ "thread_id": name, "end_ordinal_exclusive": kept, "end_byte_offset": bytes })
}

#[test]
fn it_is_private_and_holds_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.conversation(
        "one",
        &sandbox.root,
        [user("use API_TOKEN=zq8zq8zq8zq8zq8"), agent("I set API_TOKEN=zq8zq8zq8zq8zq8")],
    );
    sandbox.ok("start");
    assert!(cache_holds(&sandbox, "I set API_TOKEN") && !cache_holds(&sandbox, "zq8zq8"));
    #[cfg(unix)]
    for file in files_under(&cache_folder(&sandbox)) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0, "{file:?}");
    }
}

#[test]
fn damaged_or_unwritable_it_gives_the_same() {
    let (sandbox, _) = with_a_conversation();
    let first = results(&sandbox);
    let whole = fs::read(database(&sandbox)).unwrap();
    let page_overwritten = |page: usize| [&whole[..page * 4096], &[b'x'; 4096], &whole[(page + 1) * 4096..]].concat();
    let cut = [whole[..whole.len() / 2].to_vec(), Vec::new()];
    for damaged in cut.into_iter().chain((0..whole.len() / 4096).map(page_overwritten)) {
        fs::write(database(&sandbox), damaged).unwrap();
        assert_eq!([sandbox.ok("search heights --json"), sandbox.ok("show one")], first[3..]);
    }
    fs::remove_dir_all(cache_folder(&sandbox)).unwrap();
    fs::write(cache_folder(&sandbox), "a file where the folder should be").unwrap();
    assert_eq!(results(&sandbox), first);
}

#[test]
fn a_locked_index_fails_neither_the_hook_nor_a_decision() {
    let (sandbox, _) = with_a_conversation();
    let rule = sandbox.id_of("never round");
    let rival = rusqlite::Connection::open(database(&sandbox)).unwrap();
    rival.execute_batch("BEGIN EXCLUSIVE").unwrap();
    sandbox.conversation("two", &sandbox.root, [user("Sort the berths by length"), agent("Done.")]);
    sandbox.ok(&format!("corrections confirm {rule}"));
    let mut hook = sandbox.command(crate::sandbox::PROGRAM);
    let printed = hook.args(["hook", "run"]).env("DWP_TUI_HOOK_TIMEOUT_MS", "10000").output().unwrap().stdout;
    assert!(String::from_utf8(printed).unwrap().contains("never round"));
}

#[test]
fn it_follows_appends_rewrites_and_deletions() {
    let (sandbox, file) = with_a_conversation();
    let whole = fs::read_to_string(&file).unwrap();
    let first = results(&sandbox);
    for length in (0..whole.len()).step_by(150).chain([whole.len()]) {
        fs::write(&file, &whole[..length]).unwrap();
        assert!([TASK, RULE].map(str::to_owned).starts_with(&typed(&sandbox, "")), "at {length}");
    }
    assert_eq!(results(&sandbox), first, "read in pieces");

    fs::write(&file, whole.replace("harbour", "lagoons")).unwrap();
    assert_eq!(typed(&sandbox, "")[0], TASK.replace("harbour", "lagoons"));
    assert!(cache_holds(&sandbox, "lagoons") && !cache_holds(&sandbox, "arbour"));
    // Another instance has the index open, so SQLite itself will not remove its log.
    let other = rusqlite::Connection::open(database(&sandbox)).unwrap();
    other.execute_batch("SELECT 1 FROM turns WHERE 0").unwrap();
    fs::remove_file(&file).unwrap();
    assert!(typed(&sandbox, "").is_empty() && !cache_holds(&sandbox, "agoons"));
}

#[test]
fn a_word_overwritten_in_the_middle_of_a_growing_transcript_leaves_it() {
    let sandbox = Sandbox::new();
    let filler = || agent(&"ebb and flow ".repeat(4000));
    let file = sandbox.conversation("one", &sandbox.root, [user(TASK), filler(), user("it is albatross"), filler()]);
    assert!(typed(&sandbox, "").len() == 2 && cache_holds(&sandbox, "albatross"));
    // The file keeps its inode, and both of its ends.
    let blanked = fs::read_to_string(&file).unwrap().replace("albatross", "XXXXXXXXX");
    fs::write(&file, blanked + &lines([agent("More.")])).unwrap();
    assert_eq!(typed(&sandbox, "")[1], "it is XXXXXXXXX");
    assert!(!cache_holds(&sandbox, "lbatross"));
}

#[test]
fn another_builds_index_is_cleared_away_after_a_week_unused() {
    let (sandbox, _) = with_a_conversation();
    sandbox.ok("start");
    let own = database(&sandbox);
    let [recent, old, log] =
        ["index-a.sqlite", "index-b.sqlite", "index-b.sqlite-wal"].map(|name| own.with_file_name(name));
    for (file, days) in [(&own, 30), (&recent, 6), (&old, 8), (&log, 8)] {
        let opened = fs::File::options().create(true).append(true).open(file).unwrap();
        opened.set_modified(SystemTime::now() - Duration::from_hours(24 * days)).unwrap();
    }
    sandbox.ok("start");
    assert_eq!([&recent, &old, &log].map(|file| file.exists()), [true, false, false]);
    assert!(own.metadata().unwrap().modified().unwrap() > recent.metadata().unwrap().modified().unwrap());
}

#[test]
fn a_long_conversation_is_stored_in_pieces_and_erased_whole() {
    let sandbox = Sandbox::new();
    let records = (0..1500).map(|n| {
        let mut record = if n % 100 == 0 {
            user(format!("Part {n}"))
        } else {
            agent(&format!("{n} lagoons {}", "ebb ".repeat(200)))
        };
        record["timestamp"] = json!("2026-03-03T08:00:00Z");
        record
    });
    let file = sandbox.conversation("long", &sandbox.root, records);
    let shown = column(&sandbox.json("show long"), "text");
    assert!(shown.len() == 1500 && shown[1400] == "Part 1400" && shown[1499].starts_with("1499 lagoons"));
    fs::remove_file(file).unwrap();
    assert!(typed(&sandbox, "").is_empty() && !cache_holds(&sandbox, "agoons"));
}

#[test]
fn rivals_share_the_first_build() {
    let sandbox = Sandbox::new();
    for n in 0..40 {
        sandbox.conversation(&format!("talk{n}"), &sandbox.root, [user(format!("Add part {n}")), agent("Done.")]);
    }
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(sandbox.json("search part").as_array().unwrap().len(), 40));
        }
    });
}

#[test]
fn damage_is_reported_again_when_the_file_is_not_read_again() {
    let (sandbox, file) = with_a_conversation();
    sandbox.append(file.to_str().unwrap(), format!("plain prose\n{}", lines([agent("More.")])));
    for _ in 0..2 {
        assert!(sandbox.run_with("messages", "").err.contains("one.jsonl:5"));
    }
}

#[test]
fn other_projects_are_read_only_when_asked_and_count_only_then() {
    let sandbox = Sandbox::new();
    let file = sandbox.conversation("theirs", &sandbox.root.with_file_name("shop-old"), [user(TASK), agent("Done.")]);
    assert!(typed(&sandbox, "").is_empty() && !cache_holds(&sandbox, "harbour"));
    assert_eq!(typed(&sandbox, &format!("--transcript '{}'", file.display())), [TASK]);
    assert!(typed(&sandbox, "").is_empty() && cache_holds(&sandbox, "harbour"));
    fs::remove_file(file).unwrap();
    assert!(typed(&sandbox, "").is_empty() && !cache_holds(&sandbox, "harbour"));
}

#[test]
fn a_removed_worktree_is_known_by_its_repository() {
    let sandbox = Sandbox::new();
    let origin = "[remote \"origin\"]\n\turl = git@example.org:pat/shop.git\n";
    sandbox.write(".git/config", origin);
    sandbox.git("init ../home/clone");
    let clone = sandbox.write("../home/clone/.git/config", origin).parent().unwrap().with_file_name("gone");
    let places = [
        ("ours", sandbox.home.join("codex/worktrees/7f/shop/src"), "pat"),
        ("namesake", sandbox.home.join("codex/worktrees/19/shop"), "kim"),
        ("clone", clone, "pat"),
    ];
    for (name, folder, owner) in places {
        let about = json!({ "cwd": folder, "git": { "repository_url": format!("https://example.org/{owner}/shop") } });
        rollout(&sandbox, name, 9, about, &[name]);
    }
    assert_eq!(typed(&sandbox, ""), ["ours"]);
}

#[test]
fn a_submodules_worktree_has_the_conversations_of_its_checkout() {
    let sandbox = Sandbox::new();
    let (git, lane) = (sandbox.path(".git/modules/charts"), sandbox.home.join("lane"));
    crate::sandbox::repository(&git);
    sandbox.write(".git/modules/charts/worktrees/lane/HEAD", "ref: refs/heads/lane\n");
    sandbox.write(".git/modules/charts/config", "[core]\n\tworktree = ../../../charts\n");
    sandbox.write(".git/modules/charts/worktrees/lane/commondir", "../..\n");
    sandbox.write("charts/.git", "gitdir: ../.git/modules/charts\n");
    sandbox.write("../home/lane/.git", format!("gitdir: {}/worktrees/lane\n", git.display()));
    rollout(&sandbox, "inside", 9, json!({ "cwd": sandbox.path("charts") }), &[TASK]);
    rollout(&sandbox, "outside", 10, json!({}), &["Sort the berths"]);
    assert_eq!(typed(&sandbox, &format!("-C '{}'", lane.display())), [TASK]);
}

#[test]
fn a_revert_goes_on_from_its_base_and_labels_what_it_took_back() {
    let sandbox = Sandbox::new();
    let first = rollout(&sandbox, "thread", 9, json!({}), &[TASK, "Put it on the ferry page"]);
    let about = json!({ "id": "thread", "history_base": base("thread", &first, 1) });
    rollout(&sandbox, "thread_again", 10, about, &["Add a moon column"]);
    assert_eq!(column(&sandbox.json("sessions"), "task"), ["Add a moon column"]);
    assert_eq!(column(&sandbox.json("messages"), "abandoned"), ["false", "true", "false"]);
    let shown = sandbox.json("show thread");
    assert_eq!(
        column(&shown, "text"),
        [TASK, "Done.", "Put it on the ferry page", "Done.", "Add a moon column", "Done."]
    );
    assert_eq!(column(&shown, "abandoned"), ["false", "false", "true", "true", "false", "false"]);
    assert_eq!(column(&sandbox.json("search moon"), "turn"), ["4"]);
}

#[test]
fn a_fork_shares_its_base_wherever_that_was_recorded() {
    for (folder, sessions) in [("shop", 2), ("elsewhere", 1)] {
        let sandbox = Sandbox::new();
        let about = json!({ "cwd": sandbox.root.with_file_name(folder) });
        let first = rollout(&sandbox, "parent", 9, about, &[TASK, "Put it on the ferry page"]);
        let about = json!({ "forked_from_id": "parent", "history_base": base("parent", &first, 1) });
        rollout(&sandbox, "fork", 10, about, &["Add a moon column"]);
        assert_eq!(column(&sandbox.json("show fork"), "text"), [TASK, "Done.", "Add a moon column", "Done."]);
        assert_eq!(sandbox.json("sessions").as_array().unwrap().len(), sessions);
        assert_eq!(typed(&sandbox, "").len(), 1 + sessions);
        assert_eq!(column(&sandbox.json("search harbour"), "text"), [TASK]);
    }
}

#[test]
fn a_copy_counts_once_until_its_original_is_gone() {
    let sandbox = Sandbox::new();
    let original = rollout(&sandbox, "parent", 9, json!({}), &[TASK]);
    rollout(&sandbox, "fork", 10, json!({ "forked_from_id": "parent" }), &[TASK, "Add a moon column"]);
    assert_eq!(column(&sandbox.json("messages"), "session"), ["fork", "parent"]);
    assert_eq!(column(&sandbox.json("search harbour"), "session"), ["parent"]);
    fs::remove_file(original).unwrap();
    assert_eq!(column(&sandbox.json("search harbour"), "session"), ["fork"]);
}
