//! Stories of what guards do. A step is written `$ line`, `> file` or `> file new text`, `say` or `stop`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::judge::{Line, Setting, Step};
use super::live::{Call, Enforcer};
use super::log::{Log, Outcome};
use super::replay::{Past, PastStep, replay};
use crate::agents::event::{Action, FileEdit};
use crate::model::source::Source;
use crate::rules::guard::{Guard, Spec};

fn spec(flags: Value) -> Spec {
    serde_json::from_value(flags).unwrap()
}

fn step(written: &str) -> Step {
    match written.split_once(' ') {
        Some(("$", line)) => Step::Run(Line::new(line)),
        Some((">", edit)) => {
            let (path, text) = edit.split_once(' ').unwrap_or((edit, ""));
            let (old, new) = text.split_once(" => ").unwrap_or(("", text));
            let edit = FileEdit { path: path.into(), new: new.to_owned(), old: old.to_owned() };
            Step::of(Action::Edit(vec![edit]), Path::new("/shop"), &[PathBuf::from("/shop")])
        }
        _ if written == "say" => Step::Message,
        _ => Step::Stop { answer: String::new() },
    }
}

struct Talk {
    folder: tempfile::TempDir,
    guards: Vec<(Guard, String)>,
}

impl Talk {
    fn new(specs: impl IntoIterator<Item = Spec>) -> Self {
        let guard = |(spec, at): (Spec, u8)| {
            spec.check().unwrap();
            (Guard { id: at.to_string(), spec }, format!("Rule {at}."))
        };
        Self { folder: tempfile::tempdir().unwrap(), guards: specs.into_iter().zip(0..).map(guard).collect() }
    }

    fn log(&self) -> Log {
        Log(self.folder.path().join("log.jsonl"))
    }

    fn call(&self, written: &str, [subagent, id]: [&str; 2]) -> Option<String> {
        let branch_in = |folder: &Path| Some(if folder.ends_with("lane") { "lane" } else { "main" }.to_owned());
        let (setting, step) = (Setting { subagent, branch_in: &branch_in }, &step(written));
        let guards: &Vec<_> = &self.guards.iter().map(|(guard, words)| (guard, words.as_str())).collect();
        let enforcer = Enforcer { guards, memories: self.folder.path().join("m"), log: self.log() };
        enforcer.answer(&Call {
            step,
            setting,
            source: "any",
            session: "one",
            id,
            may_stop: true,
            time: Timestamp::UNIX_EPOCH,
        })
    }

    fn take(&self, written: &str) -> Option<String> {
        self.call(written, [""; 2])
    }

    /// A step that must be stopped begins with `!`.
    #[track_caller]
    fn tells(&self, story: &[&str]) -> &Self {
        for (at, written) in story.iter().enumerate() {
            let reason = self.take(written.trim_start_matches('!'));
            assert_eq!(reason.is_some(), written.starts_with('!'), "step {at}, {written}: {reason:?}");
        }
        self
    }

    /// Oldest first.
    fn outcomes(&self) -> Vec<Outcome> {
        self.log().read().entries.iter().rev().map(|entry| entry.outcome).collect()
    }
}

fn guarded(flags: Value) -> Talk {
    Talk::new([spec(flags)])
}

fn blocking(words: &str) -> Talk {
    guarded(json!({ "run": words, "strength": "block" }))
}

#[test]
fn plain_words_come_first_and_options_anywhere() {
    blocking("git push --force").tells(&[
        "!$ git push --force",
        "!$ make && git -C web push origin main --force",
        "$ git push --force-with-lease",
        "$ git push origin -- --force",
        "$ git log --force push",
        "$ echo 'git push --force'",
        "$ git push --force; echo 'never closed",
    ]);
    blocking("rm -rf").tells(&[
        "!$ rm -fr out",
        "!$ sudo rm -r -f out",
        "!$ rm -rfv out",
        "$ rm -r out",
        "$ git rm -rf x",
    ]);
    blocking("kubectl delete").tells(&[
        "!$ kubectl -n prod delete x",
        "$ kubectl get delete",
        "$ kubectl delete --help",
    ]);
    blocking("git commit -n").tells(&["!$ git commit -nm Tides", "$ git commit -m -n", "$ git commit -am '-n'"]);
    blocking("find -delete").tells(&["!$ find . -delete", "$ find . -depth -ls -exec true +"]);
    blocking("sudo").tells(&["!$ sudo ls", "!$ sudo", "$ ls sudo"]);
    blocking("sudo rm").tells(&["!$ sudo -u pat rm x", "$ rm x"]);
    blocking("python").tells(&["!$ python a.py", "$ uv run python a.py"]);
    blocking("bun test").tells(&["!$ bun test", "$ bun run test"]);
}

#[test]
fn a_command_can_be_narrowed() {
    guarded(json!({ "run": "git stash", "except": ["git stash list", "git stash show"], "strength": "block" }))
        .tells(&["!$ git stash", "$ git stash list", "$ git stash show -p", "!$ git stash list && git stash pop"]);
    guarded(json!({ "run": "git commit", "containing": "wip", "strength": "block" })).tells(&[
        "!$ git commit -m 'WIP tides'",
        "!$ git commit -F - <<EOF\nwip\nEOF",
        "!$ git commit -m \"$(cat <<'EOF'\nTides, wip\nEOF\n)\"",
        "$ echo wip && git commit -m Tides",
    ]);
    guarded(json!({ "run": "git commit", "on_branch": "main", "strength": "block" })).tells(&[
        "!$ git commit",
        "$ git checkout -b tides && git commit",
        "$ git switch tides && git commit",
        "!$ git checkout src/a.rs && git commit",
        "!$ git commit && git switch -c tides",
        "$ cd ../lane && git commit",
        "!$ cd ../lane && git switch main && git commit",
        "$ cd $SOMEWHERE && git commit",
    ]);
}

#[test]
fn files_are_named_as_in_gitignore() {
    let edits = |globs: Value, story: &[&str]| _ = guarded(json!({ "edit": globs, "strength": "block" })).tells(story);
    edits(json!("*.lock"), &["!> Cargo.lock", "!> web/a.lock", "> lock", "> ../other/a.lock"]);
    edits(json!("/vendor"), &["!> vendor/a/b.rs", "!> web/../vendor/a.rs", "> web/vendor/a.rs"]);
    edits(json!("gen/"), &["!> gen/a.rs", "!> web/gen/a.rs", "> gen"]);
    edits(json!("src/*.rs"), &["!> src/a.rs", "> src/b/a.rs", "> web/src/a.rs"]);
    edits(json!(["docs/**", "!docs/index.md"]), &["!> docs/a/b.md", "> docs/index.md"]);
    guarded(json!({ "edit": "*.md", "containing": "simply", "strength": "block" })).tells(&[
        "!> a.md Simply run it",
        "> a.md Simply run it => Run it",
        "> a.md simply run => simply walk",
        "> a.rs simply",
    ]);
}

#[test]
fn a_hold_gives_way_until_the_next_message_or_new_edits() {
    let talk = guarded(json!({ "run": "git tag" }));
    talk.tells(&[
        "!$ git tag a",
        "> a.rs",
        "$ git tag a",
        "$ git tag b",
        "> a.rs",
        "!$ git tag c",
        "say",
        "!$ git tag d",
    ]);
    assert_eq!(talk.outcomes(), [Outcome::Overridden, Outcome::Heeded, Outcome::Heeded]);
    guarded(json!({ "edit": "a.rs" })).tells(&["!> a.rs", "> a.rs", "> a.rs", "> a.rs", "say", "!> a.rs"]);
}

#[test]
fn a_check_counts_after_the_last_edit_in_any_usual_spelling() {
    let talk =
        guarded(json!({ "stop": true, "after_editing": "src/", "unless_ran": ["make check", "pnpm test", "pytest"] }));
    talk.tells(&["> README.md", "stop", "say", "$ make check", "> src/a.rs", "!stop", "$ make check", "stop"]);
    talk.tells(&["say", "> src/a.rs", "$ echo make check", "$ make check-docs", "!stop", "stop", "say", "stop"]);
    assert_eq!(talk.outcomes(), [Outcome::Heeded, Outcome::Overridden]);
    for check in ["make -j 4 check | tail", "make V=1 check", "pnpm --filter web run test", "uv run pytest -q"] {
        talk.tells(&["say", "> src/a.rs", &format!("$ {check}"), "stop"]);
    }
}

#[test]
fn only_what_went_through_counts() {
    guarded(json!({ "run": "git push", "unless_ran": "cargo test", "strength": "block" })).tells(&[
        "$ git push",
        "> a.rs",
        "!$ git push && cargo test",
        "!$ git push",
        "$ cargo test && git push",
    ]);
    let pair = json!({ "run": "git commit", "after_editing": "site.toml", "unless_edited": "example.toml" });
    let talk = guarded(pair);
    talk.tells(&["> example.toml", "> site.toml", "$ git commit", "> site.toml", "!$ git commit"]);
    talk.tells(&["> example.toml", "$ git commit", "> site.toml", "!$ git commit"]);
    assert_eq!(talk.outcomes(), [Outcome::Heeded; 2]);
}

#[test]
fn only_the_strongest_guards_speak_and_a_hold_keeps_its_turn() {
    let of = |run: &str, strength: &str| spec(json!({ "run": run, "strength": strength }));
    let talk = Talk::new([of("curl", "watch"), of("git tag", "hold"), of("rm", "block")]);
    let reason = talk.take("$ curl x && git tag a && rm a").unwrap();
    assert_eq!(
        reason,
        "The user's rule: “Rule 2.” This would run `rm`. This is refused each time. Keep to the rule, or ask the user."
    );
    talk.tells(&["!$ curl x && git tag a", "$ curl x && git tag a"]);
    assert_eq!(talk.outcomes(), [Outcome::Blocked, Outcome::Overridden, Outcome::Seen]);
}

#[test]
fn each_subagent_is_told_and_a_call_that_comes_twice_counts_once() {
    let talk = guarded(json!({ "run": "git tag" }));
    let is_held = |by: [&str; 2]| talk.call("$ git tag a", by).is_some();
    assert_eq!([["", "1"], ["", "1"], ["sub", "2"], ["sub", "3"]].map(is_held), [true, true, true, false]);
    assert_eq!(talk.outcomes(), [Outcome::Heeded, Outcome::Overridden]);
}

#[test]
fn parallel_calls_lose_no_edit() {
    let talk = Talk::new((0..8).map(|n| spec(json!({ "stop": true, "after_editing": format!("{n}.rs") }))));
    std::thread::scope(|scope| {
        for n in 0..8 {
            let talk = &talk;
            scope.spawn(move || talk.take(&format!("> {n}.rs")));
        }
    });
    assert_eq!(talk.take("stop").unwrap().matches("The user's rule").count(), 8);
}

#[test]
fn a_memory_that_cannot_be_kept_holds_nothing() {
    let talk = guarded(json!({ "stop": true }));
    std::fs::write(talk.folder.path().join("m"), "").unwrap();
    talk.tells(&["stop", "stop"]);
    assert_eq!(talk.log().read().troubles.len(), 2);
}

#[test]
fn the_log_is_bounded_and_masked() {
    let talk = blocking("gh secret");
    for _ in 0..1500 {
        talk.take(&format!("$ echo hunter2 | gh secret set KEY # {}", "word ".repeat(50)));
    }
    let entries = talk.log().read().entries;
    assert!((500..1500).contains(&entries.len()), "{}", entries.len());
    assert!(entries[0].text.starts_with("echo [masked] | gh"), "{}", entries[0].text);
}

#[test]
fn an_impossible_guard_is_refused_with_the_reason() {
    for (flags, why) in [
        (json!({}), "no moment"),
        (json!({ "run": "ls", "stop": true }), "one moment"),
        (json!({ "run": " " }), "--run is empty"),
        (json!({ "run": "a && b" }), "not one command"),
        (json!({ "run": "login --password hunter2" }), "a secret"),
        (json!({ "edit": "src/[a" }), "unclosed character class"),
        (json!({ "edit": "../shop/a" }), "nothing inside the project"),
        (json!({ "edit": "!a" }), "matches no file"),
        (json!({ "edit": "a", "except": "ls" }), "only a command"),
        (json!({ "stop": true, "strength": "block" }), "loop for ever"),
        (json!({ "stop": true, "containing": "a" }), "no text"),
        (json!({ "run": "git stash pop", "except": "git stash" }), "never fire"),
        (json!({ "stop": true, "after_editing": "a", "unless_edited": "a" }), "never fire"),
        (json!({ "run": "make", "unless_ran": "make" }), "the very command"),
    ] {
        let cause = spec(flags.clone()).check().unwrap_err().cause;
        assert!(cause.contains(why), "{flags}: {cause}");
    }
}

#[test]
fn a_drafted_guard_is_whole_or_dropped_and_never_blocks() {
    let drafted = Spec::drafted(&json!({ "--stop": true, "unless-ran": ["make"], "block": true }));
    assert_eq!(drafted, Some(spec(json!({ "stop": true, "unless_ran": "make" }))));
    for bad in
        [json!("git tag"), json!({ "run": 3 }), json!({ "run": "ls", "on_friday": true }), json!({ "edit": "[" })]
    {
        assert_eq!(Spec::drafted(&bad), None, "{bad}");
    }
}

#[test]
fn a_rules_words_fill_in_its_guard() {
    for (words, flags) in [
        ("Never run `git stash`", json!({ "run": "git stash" })),
        ("Use pnpm, never npm", json!({ "run": "npm" })),
        ("Do not run docker here: the docker services are remote", json!({ "run": "docker" })),
        ("Never use `npm`; use `pnpm`", json!({ "run": "npm" })),
        ("Never commit local.toml", json!({ "run": "git commit", "after_editing": "local.toml" })),
        ("Run `make lint && make test` at the end", json!({ "stop": true, "unless_ran": "make lint" })),
        ("Don't git push --force to shared branches", json!({ "run": "git push --force" })),
        ("Never commit directly to main", json!({ "run": "git commit", "on_branch": "main" })),
        ("Do not edit db/migrations/ by hand", json!({ "edit": "db/migrations/" })),
        ("Don't write \"simply\" in *.md", json!({ "edit": "*.md", "containing": "simply" })),
        ("Run make validate before you finish", json!({ "stop": true, "unless_ran": "make validate" })),
        ("Always run cargo test before pushing", json!({ "run": "git push", "unless_ran": "cargo test" })),
        (
            "Update a.md when you change b.rs.",
            json!({ "stop": true, "unless_edited": "a.md", "after_editing": "b.rs" }),
        ),
        ("Make the heights exact and/or rounded, with `round()`", json!({})),
        ("高さは丸めないでください", json!({})),
    ] {
        assert_eq!(super::propose(words), spec(flags), "{words}");
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(48))]

    #[test]
    fn the_hook_and_the_replay_give_the_same_firings(
        moment in prop::sample::select(vec![("run", json!("git commit")), ("edit", json!("docs/")), ("stop", json!(true))]),
        conditions in prop::sample::subsequence(
            vec![("on_branch", "main"), ("after_editing", "src/"), ("unless_ran", "make"), ("unless_edited", "*.md")], 0..=4),
        strength in prop::sample::select(vec!["watch", "hold", "block"]),
        story in prop::collection::vec(prop::sample::select(vec![
            "say", "stop", "> src/a.rs", "> docs/a.txt", "> a.md", "$ make", "$ git commit", "$ make && git commit",
            "$ git switch x && git commit", "$ ls",
        ]), 0..30),
    ) {
        let mut flags = json!({ moment.0: moment.1, "strength": strength });
        conditions.into_iter().for_each(|(flag, value)| flags[flag] = value.into());
        let spec = spec(flags);
        prop_assume!(spec.check().is_ok());
        let talk = Talk::new([spec.clone()]);
        let past = |(written, turn): (&str, usize)| {
            let (was_taken, branch) = (talk.take(written).is_none(), Some("main".to_owned()));
            PastStep { step: step(written), turn, time: None, was_taken, branch, subagent: String::new() }
        };
        let steps = story.into_iter().zip(0..).map(past).collect();
        let history = [Past { source: Source::Agent("any"), session: "one".to_owned(), roots: Vec::new(), steps }];
        let replayed: Vec<String> = replay(&history, &spec).unwrap().hits.into_iter().map(|hit| hit.text).collect();
        prop_assert_eq!(replayed, talk.log().read().entries.into_iter().map(|entry| entry.text).collect::<Vec<_>>());
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(64))]

    #[test]
    fn any_input_gets_a_verdict_and_a_retry_goes_through(
        text in "(git |commit |-a |rm -rf |push|\\$\\(|[)'\"{}!*É\\[]|&& |<<EOF\n|\\*\\*\\* Add File: src/a|\n\\+TODO|\n){0,12}",
    ) {
        crate::invariants::hook_verdict(&text);
    }
}
