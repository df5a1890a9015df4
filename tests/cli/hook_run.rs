use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{CONFIG, PROGRAM, Sandbox, agent, correction, user};

fn context(sandbox: &Sandbox, mut event: Value) -> String {
    event["cwd"] = json!(sandbox.root);
    let outcome = sandbox.run_with("hook run", &event.to_string());
    assert!(outcome.code == 0 && outcome.out.len() < 8000);
    let Ok(output) = serde_json::from_str::<Value>(&outcome.out) else { return outcome.out };
    let context = &output["hookSpecificOutput"]["additionalContext"];
    assert_eq!(
        output,
        json!({ "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": context } })
    );
    context.as_str().unwrap().to_owned()
}

#[test]
fn candidates_come_back_after_compaction_and_reach_no_new_conversation() {
    let sandbox = Sandbox::new();
    assert_eq!(context(&sandbox, json!({})), "");
    let path = sandbox.conversation(
        "own",
        &sandbox.root,
        [user("Add fares"), agent("Added."), user("No, that's wrong. Never round a fare."), agent("Fixed.")],
    );
    let fresh = context(&sandbox, json!({ "source": "startup", "session_id": "new" }));
    assert!(
        fresh.contains("previous conversation's task") && fresh.contains("Add fares") && !fresh.contains("Unreviewed"),
        "{fresh}"
    );
    assert_eq!(context(&sandbox, json!({ "source": "resume", "transcript_path": path })), "");
    sandbox.add_plan();
    for event in [
        json!({ "source": "compact", "transcript_path": path }),
        json!({ "source": "compact", "transcript_path": null, "session_id": "own" }),
    ] {
        assert!(context(&sandbox, event).contains("Unreviewed: No, that's wrong. Never round a fare."));
    }
}

#[test]
fn a_conversation_that_goes_on_gets_only_the_corrections_that_are_new_to_it() {
    let sandbox = Sandbox::new();
    let path = sandbox.conversation("own", &sandbox.root, [user("Add fares"), agent("Added.")]);
    sandbox.conversation("other", &sandbox.root, [user("Mend the footer"), agent("Mended."), user("And the header")]);
    sandbox.ok("corrections add 'Fares are whole cents'");
    let resumed = context(&sandbox, json!({ "source": "resume", "session_id": "own", "transcript_path": path }));
    assert!(resumed.contains("- Fares are whole cents") && !resumed.contains("footer"), "{resumed}");
    let fork = |seconds: Option<u32>| {
        context(&sandbox, json!({ "source": "fork", "session_id": "new", "seconds_since_last_response": seconds }))
    };
    assert_eq!([fork(Some(3600)), fork(Some(0))], [resumed, String::new()]);
    assert!(fork(None).contains("- Fares are whole cents"), "with no telling what it has, it gets all");
}

#[test]
fn too_many_corrections_are_dropped_whole_and_counted_at_the_top() {
    let rules: String = (0..300).map(|n| correction(&format!("规则 {n}：\"金额\"保留两位小数。"))).collect();
    let sandbox = Sandbox::with_trail(rules + &correction(&"too long ".repeat(1000)));
    let context = context(&sandbox, json!({}));
    let kept = context.matches("保留两位小数。").count();
    assert!(
        kept > 80
            && context
                .lines()
                .nth(3)
                .unwrap()
                .starts_with(&format!("{} corrections left out to fit; `dwp-tui recover 2`", 301 - kept)),
        "{context}"
    );
}

#[test]
fn nothing_fails_the_agents_start() {
    let sandbox = Sandbox::with_trail(correction("Still handed over"));
    sandbox.write(CONFIG, "level = 9");
    assert!(sandbox.run_with("hook run", "not json").out.contains("Still handed over"));
    assert_eq!(sandbox.run_with("hook run", r#"{"cwd":"/nowhere/at/all"}"#).code, 0);
    let mut child = sandbox
        .command(PROGRAM)
        .args(["hook", "run"])
        .env_remove("DWP_TUI_HOOK_TIMEOUT_MS")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let _left_open = child.stdin.take();
    assert!(child.wait_with_output().unwrap().status.success());
}

/// What `hook run` prints with these options, or null.
fn reply(sandbox: &Sandbox, options: &str, mut event: Value) -> Value {
    event["cwd"] = json!(sandbox.root);
    let outcome = sandbox.run_with(&format!("hook run {options}"), &event.to_string());
    assert_eq!((outcome.code, outcome.err.as_str()), (0, ""));
    if outcome.out.is_empty() { Value::Null } else { serde_json::from_str(&outcome.out).unwrap() }
}

#[test]
fn only_a_start_is_answered_with_the_report() {
    let sandbox = Sandbox::with_trail(correction("Use pnpm"));
    for name in ["PreToolUse", "PostToolUse", "Stop", "UserPromptSubmit", "SomethingNew"] {
        assert_eq!(reply(&sandbox, "", json!({ "hook_event_name": name, "session_id": "s" })), Value::Null, "{name}");
    }
    assert_eq!(reply(&sandbox, "--event call", json!({})), Value::Null);
}

#[test]
fn a_subagent_gets_the_rules_that_it_would_lack() {
    let sandbox = Sandbox::new();
    sandbox.conversation("own", &sandbox.root, [user("Add fares"), agent("Added.")]);
    sandbox.ok("corrections add 'Use pnpm' --promote");
    sandbox.ok("corrections add 'Fares are whole cents'");
    let given = |mut event: Value| {
        event["hook_event_name"] = json!("SubagentStart");
        let reply = reply(&sandbox, "", event).to_string();
        ["SubagentStart", "whole cents", "pnpm", "Add fares"].map(|words| reply.contains(words))
    };
    assert_eq!(given(json!({ "agent_type": "general-purpose" })), [true, true, false, false]);
    assert_eq!(given(json!({ "agent_type": "Explore" })), [true, true, true, false]);
    sandbox.write("../rollout-1.jsonl", r#"{"type":"session_meta","payload":{"id":"b","forked_from_id":"a"}}"#);
    assert_eq!(given(json!({ "transcript_path": sandbox.path("../rollout-1.jsonl") })), [false; 4]);
}

#[test]
fn an_agent_that_loses_the_report_gets_it_once_with_the_next_message() {
    let sandbox = Sandbox::with_trail(correction("Use pnpm"));
    let is_given = |name: &str, source: &str| {
        let event = json!({ "hook_event_name": name, "source": source, "session_id": "s", "transcript_path": sandbox.path("../chat.jsonl") });
        let reply = &reply(&sandbox, "--agent gemini", event)["hookSpecificOutput"];
        reply["hookEventName"] == name && reply["additionalContext"].as_str().unwrap().contains("Use pnpm")
    };
    let messages = || [is_given("BeforeAgent", ""), is_given("BeforeAgent", "")];
    for (source, is_owed) in [("startup", false), ("resume", true), ("clear", true)] {
        assert!(is_given("SessionStart", source));
        assert_eq!(messages(), [is_owed, false], "{source}");
    }
    sandbox.write(
        "../chat.jsonl",
        concat!(
            r#"{"projectHash":"h"}"#,
            "\n",
            r#"{"type":"user","content":"<state_snapshot>Fares.</state_snapshot>"}"#
        ),
    );
    assert_eq!(messages(), [true, false]);
}
