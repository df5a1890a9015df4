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
    assert_eq!([fork(Some(3600)), fork(Some(0)), fork(None)], [resumed, String::new(), String::new()]);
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
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let _left_open = child.stdin.take();
    assert!(child.wait_with_output().unwrap().status.success());
}
