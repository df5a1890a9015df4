//! `blame`: from a file or a line to the jobs behind it.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, agent, call, column, result, user};

const BERTHS: &str = "Sort the berths by their length";
const MOON: &str = "Add a column with the phase of the moon";

fn editing(task: &str, file: &Path, has_failed: bool) -> Vec<Value> {
    let edit = call("e", "Edit", json!({ "file_path": file }));
    vec![user(task), edit, result("e", "", has_failed), agent("That is in.")]
}

fn committing(hash: &str, subject: &str) -> [Value; 3] {
    let commit = call("c", "Bash", json!({ "command": format!("git commit -am '{subject}'") }));
    [commit, result("c", &format!("[main {hash}] {subject}"), false), agent("Committed.")]
}

#[test]
fn a_file_leads_to_the_jobs_that_edited_it_newest_first() {
    let sandbox = Sandbox::new();
    let (file, lane) = (sandbox.write("src/tides.rs", ""), sandbox.path(".claude/worktrees/lane"));
    let first = editing(BERTHS, &file, false).into_iter().chain(committing("9f3c2ab", BERTHS));
    sandbox.conversation("two-jobs", &sandbox.root, first.chain(editing(MOON, &file, false)));
    sandbox.conversation("removed-worktree", &lane, editing("Paint the buoys red", &lane.join("src/tides.rs"), false));
    sandbox.conversation("failed", &sandbox.root, editing("Dredge the marina", &file, true));
    let app = sandbox.path("app");
    sandbox.conversation("namesake", &app, editing("Time the beacon", &app.join("src/tides.rs"), false));

    for line in ["blame src/tides.rs", "blame src", "-C src blame ./tides.rs", "-C src blame ../src/tides.rs"] {
        let jobs = sandbox.json(line);
        assert_eq!(column(&jobs, "session"), ["two-jobs", "two-jobs", "removed-worktree"], "{line}");
        assert_eq!(column(&jobs, "task"), [MOON, BERTHS, "Paint the buoys red"]);
        assert_eq!([&jobs[0]["commits"], &jobs[1]["commits"][0]["id"]], [&json!([]), &json!("9f3c2ab")]);
    }
    assert_eq!(column(&sandbox.json("blame app/src/tides.rs"), "session"), ["namesake"]);
    assert_eq!(sandbox.json("blame src/tide"), json!([]));
}

#[test]
fn a_line_leads_through_its_commit() {
    let sandbox = Sandbox::new();
    let commit = |lines: &str, subject: &str| {
        sandbox.write("tides.rs", lines);
        sandbox.git("add --all");
        sandbox.git(&format!("commit --quiet --message '{subject}'"));
        sandbox.git("rev-parse --short HEAD").trim().to_owned()
    };
    let hash = commit("one\n", BERTHS);
    commit("one\ntwo\n", &format!("{MOON} (#12)"));
    commit("one\ntwo\nthree\n", "By hand");
    let file = sandbox.write("tides.rs", "one\ntwo\nthree\nfour\n");
    for (id, task, hash) in [("berths", BERTHS, &*hash), ("squashed", MOON, "0dd0dd0")] {
        sandbox.conversation(id, &sandbox.root, editing(task, &file, false).into_iter().chain(committing(hash, task)));
    }
    let sessions = |line: usize| column(&sandbox.json(&format!("blame tides.rs:{line}")), "session");
    assert_eq!([1, 2, 3, 4].map(sessions), [&["berths"][..], &["squashed"], &[], &["squashed", "berths"]]);
    assert!(sandbox.run_with("blame tides.rs:3", "").err.contains("no conversation made the commit"));
    sandbox.refuses("blame tides.rs:5", "no line that git can trace");
    sandbox.refuses("blame gone.rs:1", "names no file");
}
