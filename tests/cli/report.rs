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
            "Add moons (started 2026-03-09 09:00)

- Failing: cargo test moons
- Last asked: yes (not answered)
- In reply to: Shall I also cover the leap day, or leave it?
- Began with: {TASK}
- Edited: src/moons.rs, tests/moons.rs
- Committed: 9f3c2ab Add moons · pull request https://forge.example/o/r/pull/42
- Where: moons · claude one
- Since then: no new commit, and nothing is uncommitted"
        )
    );
    assert_eq!(
        section(&report, "Open Issues"),
        "- Not answered: “yes”.\n- Failed when last run: `cargo test moons`. The agent then said: “One test fails.”"
    );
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
fn another_conversation_adds_only_its_unfinished_work_on_the_same_branch() {
    let sandbox = with(vec![user(TASK), agent("The column is in.")]);
    for (day, id, branch, talk) in [
        (3, "done", "moons", vec![user("Draw the crescent icons"), agent("They are drawn.")]),
        (4, "undone", "moons", vec![user("Translate the legend into Welsh")]),
        (5, "taken-up", "moons", vec![user("Put the moon beside the fares")]),
        (6, "elsewhere", "berths", vec![user("Sort the berths by length")]),
    ] {
        converse(&sandbox, id, &sandbox.root, branch, day, talk);
    }
    let report = sandbox.json("recover 3");
    assert_eq!(column(&report["conclusions"], "session"), ["one"]);
    assert_eq!(
        column(&report["open_issues"], "text"),
        ["Left unfinished on this branch: “Translate the legend into Welsh”"]
    );
    assert_eq!(column(&sandbox.json("recover 4")["conclusions"], "session"), ["one", "done"]);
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

fn two_jobs(sandbox: &Sandbox) -> Vec<Value> {
    let edit = |file: &str| tool("Edit", json!({ "file_path": sandbox.root.join(file) }), "ok").to_vec();
    let commit = format!("cd {} && git commit -am 'Add moons'", sandbox.root.display());
    [
        vec![user(TASK)],
        edit("src/moons.rs"),
        run(&commit, "[moons 9f3c2ab] Add moons").into(),
        vec![agent("It is in."), user("Sort the berths by length")],
        edit("src/berths.rs"),
        vec![agent("Sorted."), user("add tests for it"), agent("Added.")],
    ]
    .concat()
}

#[test]
fn the_report_and_the_lists_are_about_the_latest_job() {
    let sandbox = Sandbox::new();
    converse(&sandbox, "one", &sandbox.root, "moons", 9, two_jobs(&sandbox));
    let current = &sandbox.json("start")["current"];
    assert_eq!(current["task"], "Sort the berths by length");
    assert_eq!(current["work"]["files"], json!(["src/berths.rs", "src/moons.rs"]));
    assert_eq!(
        current["work"]["earlier"],
        json!([{ "task": "Add moons", "commits": [{ "id": "9f3c2ab", "subject": "Add moons" }] }])
    );
    let report = sandbox.ok("start");
    assert!(report.contains("- Edited: src/berths.rs\n- Committed: 9f3c2ab Add moons (an earlier job's)"), "{report}");
    assert_eq!(column(&sandbox.json("sessions"), "task"), ["Sort the berths by length"]);
    assert_eq!(
        sandbox.json("recover 4")["days"][0]["sessions"],
        json!([
            "one: Add moons (claude, committed as 9f3c2ab)",
            "one: Sort the berths by length (claude, 1 file edited, no commit)"
        ])
    );
}

#[test]
fn a_failure_behind_a_pipe_is_open_and_a_denied_call_is_not() {
    let mut denied = run("npm test", "Exit code 1");
    denied[1]["toolDenialKind"] = json!("permission-rule");
    let calls = [
        run("cargo test 2>&1 | tail", "test result: FAILED. 1 passed; 2 failed"),
        run("cargo fmt", ""),
        denied,
        run("git commit -m 'Add moons'", "Exit code 128\nerror: gpg failed to sign the data"),
    ];
    let sandbox = with([vec![user(TASK)], calls.concat(), vec![agent("Stuck.")]].concat());
    assert_eq!(
        column(&sandbox.json("start")["open_issues"], "text"),
        [
            "Failed when last run: `git commit` (“error: gpg failed to sign the data”)",
            "Failed when last run: `cargo test` (“test result: FAILED. 1 passed; 2 failed”)"
        ]
    );
    assert!(sandbox.ok("recover 3").contains("npm test (refused)"));
}

#[test]
fn neither_a_late_notice_nor_an_old_answer_hides_what_was_found() {
    let conclusions = |talk| column(&with(talk).json("start")["conclusions"], "text");
    let notice = user("<task-notification>done</task-notification>");
    assert_eq!(
        conclusions(vec![user(TASK), agent("It is in, but June is missing."), notice, agent("Old news.")]),
        ["Last answer: It is in, but June is missing.", "Added later: Old news."]
    );
    let mut finding = agent("June is wrong after all.");
    finding["message"]["stop_reason"] = json!("tool_use");
    let looking = call("a", "Read", json!({ "file_path": "june.rs" }));
    assert_eq!(
        conclusions(vec![user(TASK), agent("All is well."), user("look again"), finding, looking]),
        [
            "Said while working: June is wrong after all.".to_owned(),
            format!("Earlier answer, to “{TASK}”: All is well.")
        ]
    );
}

#[test]
fn a_slash_command_keeps_its_name_and_a_wrapper_is_not_typed() {
    let command = "<command-message>port</command-message>\n<command-name>/port</command-name>\n\
                   <command-args>Dover</command-args>";
    let wrapped = "<system_instruction>\nWork alone.\n</system_instruction>\n\ntry again";
    let sandbox = with(vec![user(command), agent("Begun."), user(wrapped), agent("Done.")]);
    assert_eq!(column(&sandbox.json("messages"), "text"), ["try again", "/port Dover"]);
    assert_eq!(sandbox.json("start")["current"]["task"], "/port Dover");
}

#[test]
fn a_teammates_brief_is_the_task_without_its_envelope() {
    let envelope = |words| user(format!("<teammate-message teammate_id=\"lead\">\n{words}\n</teammate-message>"));
    let sandbox = with(vec![envelope(TASK), agent("Done."), envelope(r#"{"type":"idle"}"#), agent("Yes.")]);
    let current = &sandbox.json("start --session one")["current"];
    assert_eq!([&current["task"], &current["work"]["asked"]], [TASK; 2]);
}

#[test]
fn the_conversation_that_asks_is_passed_over_until_it_has_work_of_its_own() {
    let sandbox = with(vec![user(TASK), agent("Half done.")]);
    let current = |variable: &str| {
        let mut command = sandbox.command(crate::sandbox::PROGRAM);
        let output =
            command.args(["recover", "level:", "1", "--json"]).env("CLAUDE_CODE_SESSION_ID", variable).output();
        serde_json::from_slice::<Value>(&output.unwrap().stdout).unwrap()["current"]["id"].clone()
    };
    let asking = |talk: Vec<Value>| converse(&sandbox, "new", &sandbox.root, "moons", 10, talk);
    let question = user("Tell me what happened to the fares page");
    asking(vec![question.clone()]);
    assert_eq!([current("new"), current("")], ["one", "new"]);
    asking(vec![question, call("a", "Bash", json!({ "command": "cd . && dwp-tui recover 2" }))]);
    assert_eq!(current(""), "one");
    asking([&[user("Where were we?")], &run("dwp-tui start", "A report")[..], &[agent("At the moons.")]].concat());
    assert_eq!(current(""), "one");
    asking(two_jobs(&sandbox));
    converse(&sandbox, "later", &sandbox.root, "moons", 11, vec![user("Mend the footer")]);
    assert_eq!(current("new"), "new");
}

#[test]
fn start_names_earlier_conversations_about_its_task() {
    let sandbox = with(vec![user(TASK), agent("Done.")]);
    converse(&sandbox, "buoys", &sandbox.root, "main", 2, vec![user("List the buoys"), agent("They are on the map.")]);
    converse(&sandbox, "maps", &sandbox.root, "main", 3, vec![user("Zoom the map"), agent("Done.")]);
    assert_eq!(column(&sandbox.json("start Add a buoy map")["related"], "id"), ["buoys"]);
    assert!(sandbox.ok("start 'Paint the lighthouse'").contains("None found."));
}

#[test]
fn a_rule_made_from_the_task_never_blanks_it() {
    let request = "Mend the export. Never overwrite old fares.";
    let sandbox = with(vec![user(request), agent("Begun.")]);
    let id = sandbox.id_of("Mend");
    sandbox.ok(&format!("corrections confirm {id} --as 'Leave old fares alone'"));
    assert_eq!(sandbox.json("start")["current"]["task"], request);
    sandbox.ok(&format!("corrections retire {id}"));
    let task = section(&sandbox.ok("start"), "Current Task");
    assert!(task.starts_with(request) && task.contains("has since been retired"), "{task}");
}

#[test]
fn a_date_in_the_future_gives_way_to_the_files_own() {
    let sandbox = with(vec![user(TASK), agent("Done.")]);
    let mut ahead = user("Sort the berths by length");
    ahead["timestamp"] = json!("2999-01-01T00:00:00Z");
    let file = std::fs::File::options().write(true).open(sandbox.conversation("ahead", &sandbox.root, [ahead]));
    file.unwrap().set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_700_000_000)).unwrap();
    assert_eq!(column(&sandbox.json("sessions"), "id"), ["one", "ahead"]);
}

#[cfg(unix)]
#[test]
fn a_git_that_is_too_slow_still_tells_the_branch() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = with(vec![user(TASK), agent("Done.")]);
    let script = "#!/bin/sh\ncase \"$*\" in *--porcelain*) exec sleep 3;; *--show-current*) echo main;; esac\n";
    let git = sandbox.write("../bin/git", script);
    std::fs::set_permissions(&git, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", git.parent().unwrap().display());
    let output = sandbox.command(crate::sandbox::PROGRAM).arg("start").env("PATH", path).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("Since then: the checkout is now on main; git was too slow"), "{report}");
}

#[test]
fn a_trails_conversation_is_said_only_where_it_changes() {
    let record = |session| json!({ "tool": "Edit", "summary": "a.rs", "session": session });
    let sandbox = Sandbox::with_trail(crate::sandbox::lines(["first", "first", "second"].map(record)));
    assert_eq!(
        column(&sandbox.json("recover 3")["activity"], "text"),
        ["Edit: a.rs · session: first", "Edit: a.rs", "Edit: a.rs · session: second"]
    );
}

#[test]
fn rules_that_the_agent_loads_itself_are_the_first_to_leave_the_hooks_report() {
    let loaded: Vec<String> = (0..40).map(|n| format!("Never moor at berth {n}{}", " in a storm".repeat(20))).collect();
    let sandbox = Sandbox::with_trail(
        correction("Print whole cents") + &String::from_iter(loaded.iter().map(|rule| correction(rule))),
    );
    sandbox.write("CLAUDE.md", String::from_iter(loaded.iter().map(|rule| format!("- {rule}\n"))));
    sandbox.conversation("one", &sandbox.root, [user("Hello")]);
    let given = sandbox.run_with("hook run", &json!({ "cwd": sandbox.root }).to_string()).out;
    assert!(
        ["Print whole cents", "Print the fares", "40 rules more"].iter().all(|words| given.contains(words)),
        "{given}"
    );
}

/// The report on a conversation that is made of these steps.
fn told(sandbox: &Sandbox, steps: &[&[Value]]) -> String {
    converse(sandbox, "one", &sandbox.root, "moons", 9, steps.concat());
    sandbox.ok("start --session one")
}

fn edit(sandbox: &Sandbox, file: &str) -> [Value; 2] {
    tool("Edit", json!({ "file_path": sandbox.root.join(file) }), "ok")
}

fn commit(files: &str) -> [Value; 2] {
    run(&format!("git add {files} && git commit -m 'Add moons'"), "[moons 9f3c2ab] Add moons")
}

fn assert_says(report: &str, words: &str) {
    assert!(report.contains(words), "no “{words}” in {report}");
}

#[test]
fn edits_that_no_commit_followed_are_named() {
    let sandbox = Sandbox::new();
    let begun = [&[user(TASK)], &edit(&sandbox, "moons.rs")[..]].concat();
    assert_says(&told(&sandbox, &[&begun]), "- Edited: moons.rs\n");
    sandbox.write("moons.rs", "// Git now has something uncommitted too.");
    assert_says(&told(&sandbox, &[&begun]), "- Edited: moons.rs (no commit followed)\n");
    let report = told(&sandbox, &[&begun, &commit("."), &edit(&sandbox, "legend.rs")]);
    assert_says(&report, "- Committed: 9f3c2ab Add moons\n- Uncommitted: legend.rs (");
    let report = told(&sandbox, &[&begun, &commit("."), &edit(&sandbox, ".agent/plans/next.md")]);
    assert!(!report.contains("Uncommitted"), "the draft of a plan is no work to commit: {report}");
}

#[test]
fn a_commit_with_no_recorded_result_is_neither_made_nor_missing() {
    let sandbox = Sandbox::new();
    let report = told(&sandbox, &[&[user(TASK)], &edit(&sandbox, "moons.rs"), &commit(".")[..1]]);
    assert_says(&report, "- Edited: moons.rs\n- Commit run: Add moons (its result is not recorded");
}

#[test]
fn a_job_has_the_earlier_edits_that_its_commit_names() {
    let sandbox = Sandbox::new();
    let first = [&[user("Sort the berths by length")], &edit(&sandbox, "berths.rs")[..], &edit(&sandbox, "quay.rs")];
    let second = [&[agent("Sorted."), user(TASK)], &edit(&sandbox, "moons.rs")[..], &commit("moons.rs berths.rs")];
    assert_says(&told(&sandbox, &[&first.concat(), &second.concat()]), "- Edited: moons.rs, berths.rs\n");
}

#[test]
fn the_request_behind_the_last_edit_is_not_lost_in_later_talk() {
    let sandbox = Sandbox::new();
    let asked = [user(TASK), agent("Which icons?"), user("Put the moon icons in the style guide")];
    let talk = [agent("Done."), user("Who drew the old harbour icons?"), agent("Nobody knows.")];
    let report = told(&sandbox, &[&asked, &edit(&sandbox, "style.md"), &talk]);
    assert_says(&report, "- Last edit for: Put the moon icons in the style guide\n");
}

#[test]
fn a_failure_comes_with_what_the_agent_made_of_it_and_what_has_passed_since() {
    let sandbox = Sandbox::new();
    let said = [agent("The column is in. Both failures need a tide server, which is off.")];
    let missing = run("npm run lint", "Exit code 1\nnpm error Missing script: \"lint\"");
    let steps =
        [&[user(TASK)], &run("npm test | tail", "2 failed")[..], &said, &run("npm run test:unit", ""), &missing];
    let report = told(&sandbox, &steps);
    assert_says(&report, "- Failing: npm test (a related check has passed since)\n");
    assert_says(
        &report,
        "; `npm run test:unit` has passed since. The agent then said: “Both failures need a tide server, which is off.”",
    );
}

#[test]
fn a_reply_is_given_what_it_picks_or_agrees_to() {
    let sandbox = Sandbox::new();
    let reply = |answer: &str, words: &str| told(&sandbox, &[&[user(TASK), agent(answer), user(words)]]);
    let list = "I see three faults:\n\n1. No legend\n2. **Grey** on grey\n3. June is missing";
    assert_says(&reply(list, "fix 1 and 2"), "- In reply to: 1. No legend; 2. Grey on grey\n");
    assert!(!reply(list, "fix 4").contains("In reply to"));
    let offer = "**The icons** belong in a sprite.\n\nShall I do it?";
    assert_says(&reply(offer, "yes"), "- In reply to: (The icons belong in a sprite.) Shall I do it?\n");
    assert_says(&reply("Where are the icons?", "https://art.example/moons"), "- In reply to: Where are the icons?\n");
    let prodded = [&[user(TASK), agent(list), user("3, but leave Dover")], &run("ls", "a")[..], &[user("stuck?")]];
    assert_says(&told(&sandbox, &prodded), "- Before that: 3, but leave Dover\n- Picked: 3. June is missing\n");
    let restarted = told(&sandbox, &[&[user(TASK), agent("Reading.")], &run("ls", "a"), &[user("continue")]]);
    assert!(!restarted.contains("In reply to"), "{restarted}");
}

#[test]
fn what_a_commit_has_settled_is_no_longer_told() {
    let sandbox = Sandbox::new();
    let mut summary = user("Summary: the column still has to be committed.");
    summary["isCompactSummary"] = json!(true);
    let asked = [summary, agent("It is in. Shall I commit? Or wait?"), user("commit")];
    let report = told(&sandbox, &[&[user(TASK)], &edit(&sandbox, "moons.rs"), &asked, &commit("."), &[agent("Done.")]]);
    let conclusions = section(&report, "Conclusions");
    assert!(conclusions.ends_with("It is in.") && !conclusions.contains("compaction"), "{report}");
}

#[test]
fn words_that_announce_a_step_are_no_answer() {
    let sandbox = Sandbox::new();
    let ending = |words: &str| {
        let mut said = agent(words);
        said["message"]["stop_reason"] = Value::Null;
        told(&sandbox, &[&[user(TASK)], &edit(&sandbox, "moons.rs"), &[said]])
    };
    for words in ["That builds. Let me try June.", "That builds. I’m trying June."] {
        assert_says(&ending(words), "- Last asked: the task above (not finished)\n");
    }
    assert_says(&ending("It is in. Let me know how it looks."), "- Last answer:\n  > It is in.");
}

#[test]
fn a_plan_that_another_conversation_started_is_not_interrupted_work() {
    let sandbox = Sandbox::new();
    let refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected.";
    let plan = [call("p", "ExitPlanMode", json!({ "plan": "# Moon column" })), result("p", refusal, true)];
    let steps = [&[user(TASK)], &plan[..], &[user("[Request interrupted by user for tool use]")]];
    assert_says(&told(&sandbox, &steps), "The plan “Moon column” was not approved here.");
    let start = user("Implement the following plan:\n\n# Moon column");
    converse(&sandbox, "two", &sandbox.root, "moons", 9, vec![start, agent("Done.")]);
    assert_says(&told(&sandbox, &steps), "the plan “Moon column” was started in two");
}

#[test]
fn an_earlier_jobs_to_do_is_not_under_way() {
    let sandbox = Sandbox::new();
    let todo = tool("TodoWrite", json!({ "todos": [{ "content": "Draw icons", "status": "in_progress" }] }), "ok");
    let first = [&[user(TASK)], &todo[..], &commit("."), &[agent("Done.")]].concat();
    assert_says(&told(&sandbox, &[&first]), "- Under way: Draw icons");
    let report = told(&sandbox, &[&first, &[user("Sort the berths by length")]]);
    assert_says(&report, "- Left on an earlier job's to-do list: Draw icons");
}

#[test]
fn an_unfinished_request_keeps_its_middle() {
    let filler = "The fares page needs care. ".repeat(6);
    let report = with(vec![user(format!("{filler}Leave Dover out. {filler}"))]).ok("start");
    assert_says(&section(&report, "Open Issues"), "Leave Dover out.");
}

#[test]
fn a_failure_that_was_probably_mended_is_only_an_open_issue() {
    let file = "/elsewhere/a-checkout-of-the-harbour-site-with-a-long-name/apps/tides/src/tables/heights.ts";
    let edit = tool("Edit", json!({ "file_path": file }), "");
    let steps = [&[user(TASK)], &run("npm test | tail", "2 failed")[..], &edit, &run("npm run test:unit", "")];
    let report = told(&Sandbox::new(), &steps);
    assert!(!report.contains("- Failing") && section(&report, "Open Issues").contains("`npm test`"), "{report}");
    assert_says(&report, "- Edited: …/src/tables/heights.ts");
}
