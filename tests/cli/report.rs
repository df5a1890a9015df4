//! Where the work stands.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, agent, column, correction, user};
use crate::sandbox::{call, result};

const TASK: &str = "Add a moon column to the fares page";

/// A tool call and its result. An output that starts with "Exit code" is a failure.
fn tool(name: &str, input: Value, output: &str) -> [Value; 2] {
    let id = format!("{name}{input}{output}");
    [call(&id, name, input), result(&id, output, output.starts_with("Exit code"))]
}

fn run(command: &str, output: &str) -> [Value; 2] {
    tool("Bash", json!({ "command": command }), output)
}

/// A conversation on `branch`, all of it in one minute of the given day of March.
fn converse(sandbox: &Sandbox, id: &str, folder: &Path, branch: &str, day: u8, records: Vec<Value>) {
    let placed = |(mut record, second): (Value, usize)| {
        (record["gitBranch"], record["timestamp"]) =
            (json!(branch), json!(format!("2026-03-{day:02}T09:00:{second:02}Z")));
        record
    };
    sandbox.conversation(id, folder, records.into_iter().zip(0..).map(placed));
}

fn with(records: Vec<Value>) -> Sandbox {
    let sandbox = Sandbox::new();
    converse(&sandbox, "one", &sandbox.root, "moons", 9, records);
    sandbox
}

fn section(report: &str, heading: &str) -> String {
    report.split(&format!("## {heading}\n")).nth(1).unwrap().split("\n## ").next().unwrap().trim().to_owned()
}

#[test]
fn current_task_tells_what_a_colleague_would_ask() {
    let sandbox = Sandbox::new();
    sandbox.git("switch --create moons");
    let edit = |file: &str, output: &str| tool("Edit", json!({ "file_path": sandbox.root.join(file) }), output);
    let work = [
        edit("tests/moons.rs", "1"),
        edit("src/moons.rs", "2"),
        edit("src/moons.rs", "3"),
        edit("src/refused.rs", "Exit code 1"),
        run("git commit -am 'Add moons'", "[moons 9f3c2ab] Add moons\n 2 files changed"),
        run("cd /tmp/trial && git init && git commit -m Trial", "[main 1234abc] Trial"),
        run("gh pr create --fill", "https://forge.example/o/r/pull/42"),
        run("cargo test moons", "Exit code 101"),
    ];
    let ending = [agent("One test fails.\n\nShall I also cover the leap day, or leave it?"), user("yes")];
    converse(
        &sandbox,
        "one",
        &sandbox.root,
        "moons",
        9,
        [vec![user("pull main"), user(TASK)], work.concat(), ending.into()].concat(),
    );
    let report = sandbox.ok("start");
    assert_eq!(
        section(&report, "Current Task"),
        format!(
            "{TASK} (started 2026-03-09 09:00)

- Where: moons · claude one
- Last asked: yes (not answered)
- In reply to: Shall I also cover the leap day, or leave it?
- Edited: src/moons.rs, tests/moons.rs
- Committed: 9f3c2ab Add moons · pull request https://forge.example/o/r/pull/42
- Failing: cargo test moons
- Since then: no new commit, and nothing is uncommitted"
        )
    );
    assert_eq!(section(&report, "Open Issues"), "- Not answered: “yes”.\n- Failed when last run: `cargo test moons`");
    assert!(section(&report, "Conclusions").starts_with(&format!("- Earlier answer, to “{TASK}”:")), "{report}");
    let work = &sandbox.json("recover 0")["current"]["work"];
    assert_eq!(
        [&work["answered"], &work["files"][0], &work["commits"][0]["id"]],
        [&json!(false), &json!("src/moons.rs"), &json!("9f3c2ab")]
    );
    assert_eq!(sandbox.json("--demo recover")["current"]["work"], Value::Null, "an audit session has none");
}

#[test]
fn a_long_answer_keeps_its_question_at_l2_and_its_code_at_l3() {
    let answer = format!(
        "## Open Issues\n\n```sh\nmake moons\n```\n\n{}\n\nShall I convert the old rows too, or not?",
        "It is in. ".repeat(300)
    );
    let sandbox = with([vec![user(TASK)], [run("ls", "a"), run("make", "b")].concat(), vec![agent(&answer)]].concat());
    let (short, whole) = (sandbox.ok("recover 2"), sandbox.ok("recover 3"));
    assert_eq!(section(&short, "Open Issues"), "- The agent asks: Shall I convert the old rows too, or not?");
    assert!(
        short.len() < 2500 && whole.contains(&"It is in. ".repeat(299)) && whole.contains("> make moons"),
        "{whole}"
    );
    assert!(
        whole.contains("2 tool calls, with Bash: ls; Bash: make") && whole.matches("## Open Issues").count() == 1,
        "{whole}"
    );
}

#[test]
fn only_conversations_on_the_same_feature_branch_add_to_the_report() {
    let sandbox = with(vec![user(TASK), agent("The column is in.")]);
    for (day, branch) in [(3, "moons"), (4, "berths"), (5, "main")] {
        let talk = vec![user(format!("Work on {branch} today")), agent(&format!("That is {branch} done."))];
        converse(&sandbox, branch, &sandbox.root, branch, day, talk);
    }
    converse(&sandbox, "also-main", &sandbox.root, "main", 6, vec![user("Mend the footer"), agent("Mended.")]);
    let conclusions = |line: &str| column(&sandbox.json(line)["conclusions"], "session");
    assert_eq!(conclusions("recover 3"), ["one", "moons"]);
    assert_eq!(conclusions("recover 3 --session also-main"), ["also-main"]);
    assert_eq!(conclusions("recover 4").len(), 5);
    assert!(sandbox.ok("start").contains("(from “Work on moons today”, 2026-03-03)"));
}

#[test]
fn a_worktree_has_its_own_work_and_git_says_what_happened_since() {
    let sandbox = Sandbox::new();
    for arguments in ["init -b main", "commit --allow-empty -m One", "worktree add -b moons ../lane"] {
        sandbox.git(arguments);
    }
    let lane = sandbox.root.with_file_name("lane");
    std::fs::write(lane.join("notes.txt"), "x").unwrap();
    converse(&sandbox, "in-lane-1", &lane, "moons", 8, vec![user(TASK), agent("Done.")]);
    converse(&sandbox, "at-home-1", &sandbox.root, "old", 9, vec![user("Mend the footer"), agent("Done.")]);
    let report = sandbox.ok("-C ../lane start");
    assert!(
        section(&report, "Current Task").starts_with(TASK)
            && report.contains("Since then: 1 commit; 1 file is uncommitted"),
        "{report}"
    );
    assert!(sandbox.ok("start").contains("Since then: 1 commit; the checkout is now on main"));
    assert!(section(&sandbox.ok("recover in-lane-1"), "Current Task").starts_with(TASK));
}

#[test]
fn setting_a_correction_aside_blanks_only_its_own_record() {
    let sandbox = Sandbox::with_trail(correction("Print the fares") + &correction("Deploy from main"));
    sandbox.ok(&format!("corrections retire {}", sandbox.id_of("Print")));
    sandbox.ok(&format!("corrections dismiss {}", sandbox.id_of("Deploy")));
    let report = sandbox.json("recover 3");
    assert_eq!(report["current"]["task"], "Print the fares");
    assert_eq!(column(&report["activity"], "text"), ["(a retired correction)", "(a dismissed correction)"]);
}

#[test]
fn a_new_conversation_starts_on_the_task_and_a_resumed_one_is_the_sessions_own() {
    let sandbox = with(vec![user(TASK), agent("Done.")]);
    let new = sandbox.ok("resume --dry-run");
    assert!(new.starts_with("claude ") && new.contains(TASK) && new.contains("@\""), "{new}");
    assert_eq!(sandbox.ok("resume --conversation --dry-run"), "claude --resume one\n");
    sandbox.refuses("resume --conversation --dry-run --agent codex", "no such conversation");
}

#[cfg(unix)]
#[test]
fn resume_runs_the_configured_command_without_a_shell() {
    let sandbox = Sandbox::with_trail(correction("Carried over"));
    sandbox.write(
        crate::sandbox::CONFIG,
        "[claude]\nstart = 'cat {report}'\nresume = ['echo', '{session}', '$HOME; x']\n",
    );
    assert_eq!(sandbox.ok("resume 3"), sandbox.ok("recover 3"));
    sandbox.refuses("resume --conversation", "no such conversation");
    sandbox.conversation("talk-1", &sandbox.root, [user("Hello")]);
    sandbox.conversation("--help", &sandbox.root, [user("An id that is an option")]);
    assert_eq!(sandbox.ok("resume --conversation --session talk-1"), "talk-1 $HOME; x\n");
    sandbox.refuses("resume --conversation --session=--help", "no such conversation");
}

#[test]
fn the_answer_to_a_slash_command_is_not_given_to_the_message_before_it() {
    let sandbox = Sandbox::new();
    let command = user("<command-message>changelog</command-message>\n<command-name>/changelog</command-name>");
    let records =
        [user(TASK), agent("Added."), user("Sort the fares too"), agent("Sorted."), command, agent("Written.")];
    converse(&sandbox, "talk", &sandbox.root, "main", 3, records.into());
    let report = sandbox.ok("start");
    assert!(report.contains("Last asked: /changelog\n- Before that: Sort the fares too"), "{report}");
}

#[test]
fn files_are_relative_to_a_worktree_that_has_been_removed() {
    let sandbox = Sandbox::new();
    let lane = sandbox.root.join(".worktrees/fix/moons");
    let edit = tool("Edit", json!({ "file_path": lane.join("src/fares.rs") }), "ok");
    converse(&sandbox, "talk", &lane, "fix/moons", 3, [&[user(TASK)], &edit[..], &[agent("Added.")]].concat());
    assert_eq!(sandbox.json("start")["current"]["work"]["files"], json!(["src/fares.rs"]));
}
