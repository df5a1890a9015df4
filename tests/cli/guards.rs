//! Guards, through the commands and the hook as an agent calls it.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::*;

const RULE: &str = "Never tag a release";
const SETTINGS: &str = ".claude/settings.local.json";

/// The ids of the rule and of its guard.
fn guarded(flags: &str) -> (Sandbox, String, String) {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join("claude")).unwrap();
    let rule = sandbox.ok(&format!("corrections add '{RULE}'")).trim().to_owned();
    let guard = sandbox.ok(&format!("guard add {rule} {flags}")).trim().to_owned();
    (sandbox, rule, guard)
}

/// What the hook prints; null for nothing.
fn fire(sandbox: &Sandbox, line: &str, mut event: Value) -> Value {
    let members = event.as_object_mut().unwrap();
    members.entry("session_id").or_insert("one".into());
    members.entry("cwd").or_insert(json!(sandbox.root));
    let outcome = sandbox.run_with(line, &event.to_string());
    assert_eq!(outcome.code, 0, "{}", outcome.err);
    if outcome.out.is_empty() { Value::Null } else { serde_json::from_str(&outcome.out).unwrap() }
}

fn call_of(tool: &str, input: Value) -> Value {
    json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input })
}

fn refusal(sandbox: &Sandbox, event: Value) -> Option<String> {
    Some(fire(sandbox, "hook run", event)["hookSpecificOutput"]["permissionDecisionReason"].as_str()?.to_owned())
}

fn running(sandbox: &Sandbox, command: &str) -> Option<String> {
    refusal(sandbox, call_of("Bash", json!({ "command": command })))
}

fn events(sandbox: &Sandbox) -> Vec<String> {
    let settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
    settings["hooks"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_hold_says_the_rule_and_the_log_what_came_of_it() {
    let (sandbox, _, guard) = guarded("--run 'git tag'");
    assert_eq!(
        running(&sandbox, "make && git tag v1").unwrap(),
        "[dwp-tui] The user's rule: “Never tag a release” This would run `git tag`. Nothing was done. \
         If the rule does not apply here, try again and it will go through."
    );
    assert_eq!(running(&sandbox, "git tag v1"), None);
    fire(&sandbox, "hook run", json!({ "hook_event_name": "UserPromptSubmit", "prompt": "Go on" }));
    assert!(running(&sandbox, "API_TOKEN=Vx93kd7Qa1Lm55zz git tag v2").is_some());
    let log = sandbox.json("guard log");
    assert_eq!(column(&log, "outcome"), ["heeded", "overridden"]);
    assert_eq!([&log[0]["guard"], &log[0]["text"]], [&guard, "API_TOKEN=[masked] git tag v2"]);
    assert!(sandbox.ok("guard").contains("1 heeded, 1 overridden"));
    assert!(!contents(&sandbox.home).iter().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains("Vx93kd7Q")));
}

#[test]
fn each_agent_is_refused_in_its_own_words() {
    let (sandbox, ..) = guarded("--run 'git tag' --block");
    let input = json!({ "command": "git tag v1" });
    for (agent, event, decision) in [
        (
            "gemini",
            json!({ "hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": input }),
            "decision",
        ),
        ("copilot", json!({ "toolName": "bash", "toolArgs": input }), "permissionDecision"),
        ("cursor", json!({ "hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": input }), "permission"),
    ] {
        let reply = fire(&sandbox, &format!("hook run --agent {agent}"), event);
        assert!(reply[decision] == "deny" && reply.to_string().contains(RULE), "{agent}: {reply}");
    }
}

#[test]
fn a_stop_is_held_once_even_where_its_reason_comes_back_as_a_message() {
    let (sandbox, ..) = guarded("--stop --unless-ran 'make check'");
    let stop =
        |was_held: bool| fire(&sandbox, "hook run", json!({ "hook_event_name": "Stop", "stop_hook_active": was_held }));
    let edit = || refusal(&sandbox, call_of("Write", json!({ "file_path": sandbox.path("a.rs"), "content": "" })));
    assert_eq!((stop(false), edit()), (Value::Null, None));
    let held = stop(false);
    assert!(held["reason"].as_str().unwrap().contains("`make check` has not run since"), "{held}");
    fire(&sandbox, "hook run", json!({ "hook_event_name": "UserPromptSubmit", "prompt": held["reason"] }));
    assert_eq!((stop(false), edit(), stop(true)), (Value::Null, None, Value::Null));
}

#[test]
fn a_call_is_judged_where_it_would_run() {
    let (sandbox, rule, _) = guarded("--run 'git commit' --on-branch main --block");
    sandbox.ok(&format!("guard add {rule} --edit /db --block"));
    sandbox.commit_all();
    sandbox.git("worktree add -b lane ../lane");
    let is_held = |command: &str| running(&sandbox, command).is_some();
    assert_eq!(["git commit", "git -C ../lane commit", "cd / && git commit"].map(is_held), [true, false, false]);
    let patch = |file: &str| call_of("Edit", json!({ "command": format!("*** Update File: {file}\n+x") }));
    let is_held = |file: &str| refusal(&sandbox, patch(file)).is_some();
    assert_eq!(["db/a.sql", "../lane/db/a.sql", "../home/db/a.sql"].map(is_held), [true, true, false]);
}

#[test]
fn a_guard_follows_its_rule() {
    let (sandbox, rule, guard) = guarded("--run 'git tag' --block");
    sandbox.git("init ../other");
    let elsewhere = || sandbox.json("-C ../other guard").as_array().unwrap().len();
    sandbox.ok(&format!("corrections reword {rule} 'Leave tags to the release job'"));
    assert!(running(&sandbox, "git tag").unwrap().contains("Leave tags") && elsewhere() == 0);
    sandbox.ok(&format!("corrections scope {rule} user"));
    assert_eq!(elsewhere(), 1);
    sandbox.ok(&format!("corrections retire {rule}"));
    assert_eq!((running(&sandbox, "git tag"), sandbox.json("guard")), (None, json!([])));
    sandbox.refuses(&format!("guard add {rule} --stop"), "retired");
    sandbox.ok(&format!("corrections confirm {rule}"));
    sandbox.ok(&format!("guard remove {}", &guard[..4]));
    assert_eq!(running(&sandbox, "git tag"), None);
}

#[test]
fn a_guard_on_a_hand_written_line_keeps_its_words() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join("claude")).unwrap();
    sandbox.write("AGENTS.md", format!("- {RULE}\n"));
    sandbox.ok(&format!("guard add {} --run 'git tag' --block", sandbox.json("rules")[0]["id"].as_str().unwrap()));
    assert_eq!((sandbox.json("corrections"), &sandbox.json("guard")[0]["line_is_gone"]), (json!([]), &json!(false)));
    sandbox.write("AGENTS.md", "- Tag with care\n");
    assert!(running(&sandbox, "git tag").unwrap().contains(RULE) && sandbox.ok("guard").contains("changed or gone"));
    sandbox.ok(&format!("corrections add '{RULE}'"));
    assert!(running(&sandbox, "git tag").is_some(), "making the words a rule of one's own lost the guard");
}

#[test]
fn the_hook_gets_the_events_that_guards_need() {
    let (sandbox, rule, _) = guarded("--run 'git tag' --block");
    assert_eq!(sandbox.json("guard")[0]["runs"], json!({ "claude": false }));
    assert!(sandbox.said(&format!("guard add {rule} --run rm --block")).contains("No hook is installed"));
    assert!(sandbox.ok("doctor").contains("Claude Code: guards do not run"));
    sandbox.ok("hook install");
    assert_eq!(events(&sandbox)[2..], ["PreToolUse"]);
    sandbox.ok(&format!("guard add {rule} --stop"));
    assert_eq!(events(&sandbox)[2..], ["PreToolUse", "UserPromptSubmit", "Stop"]);
    assert_eq!(sandbox.json("doctor")["guards"]["agents"][0]["runs"], true);
    sandbox.ok("hook uninstall");
    assert!(!sandbox.path(SETTINGS).exists());
}

#[test]
fn trouble_lets_the_call_through_and_doctor_says_so() {
    let (sandbox, ..) = guarded("--run 'git tag' --block");
    assert_eq!(running(&sandbox, &format!("git tag {}", "a ".repeat(100_000))), None);
    assert_eq!(sandbox.run_with("hook run --event call", "{\"tool_name\": ").out, "");
    let state = files_under(&sandbox.home).into_iter().find(|file| file.ends_with("corrections.json"));
    fs::write(state.unwrap(), "{").unwrap();
    assert_eq!(running(&sandbox, "git tag"), None);
    let reasons = column(&sandbox.json("doctor")["guards"]["let_through"], "why").join("\n");
    assert!(["128 KiB", "not an event", "could not be read"].iter().all(|why| reasons.contains(why)), "{reasons}");
}

#[test]
fn a_replay_sees_whole_commands_added_text_and_branches() {
    let sandbox = Sandbox::new();
    let on = |branch: &str, mut record: Value| {
        record["gitBranch"] = branch.into();
        record
    };
    let long = format!("git commit -m '{}' && git tag v1", "word ".repeat(400));
    let edit = json!({ "file_path": sandbox.path("docs/a.md"), "old_string": "Run", "new_string": "Simply run" });
    let records = [
        user(TASK),
        call("1", "Edit", edit),
        result("1", "", false),
        on("main", call("2", "Bash", json!({ "command": long }))),
        result("2", "", false),
        agent("Tagged."),
        user("Now the moon"),
        on("moon", call("3", "Bash", json!({ "command": "echo git tag; git commit" }))),
        result("3", "", false),
        agent("Done."),
    ];
    sandbox.conversation("one", &sandbox.root, records);
    let hits = |flags: &str| column(&sandbox.json(&format!("guard try {flags}"))["hits"], "text");
    assert_eq!(hits("--run 'git tag'"), ["git tag v1"]);
    assert_eq!(hits("--edit '*.md' --containing simply"), ["docs/a.md"]);
    assert_eq!(hits("--run 'git commit' --on-branch moon"), ["echo git tag; git commit"]);
    assert_eq!(hits("--stop --unless-ran make"), ["Tagged."]);
    assert!(
        sandbox
            .ok("guard try --run 'git commit'")
            .starts_with("It would have fired twice: in 1 of 1 conversation, and 2 of 2 turns.")
    );
    assert_eq!(sandbox.json("guard"), json!([]));
}

#[cfg(unix)]
#[test]
fn a_drafted_guard_is_kept_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user(TASK), agent("Done."), user("Why is there a new tag on it?")]);
    let evidence = [sandbox.id_of("new tag")];
    let rules = [(RULE, json!({ "run": "git tag" })), ("Mind the brackets", json!({ "edit": "[" }))];
    let rules = rules.map(|(text, guard)| json!({ "text": text, "evidence": evidence, "guard": guard }));
    let reply = sandbox.write("../home/reply.json", json!({ "rules": rules }).to_string());
    sandbox.write(CONFIG, format!("[claude]\nask = \"cat {}\"\n", reply.display()));
    sandbox.ok("suggest --agent claude --yes");
    let drafted = sandbox.json("suggest");
    assert_eq!((&drafted[0]["guard"]["run"], &drafted[1]["guard"]), (&json!(["git tag"]), &Value::Null));
    let ids = column(&drafted, "id");
    sandbox.refuses(&format!("corrections confirm {} {} --guard", ids[0], ids[1]), "no guard was drafted");
    assert_eq!(sandbox.json("rules"), json!([]));
    sandbox.ok(&format!("corrections confirm {} --guard", ids[0]));
    assert_eq!(column(&sandbox.json("guard"), "text"), [RULE]);
}
