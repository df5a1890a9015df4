//! Each agent's conversations, from where it keeps them to a command's output.

use std::path::Path;

use serde_json::{Value, json};

use crate::sandbox::TASK;
use crate::sandbox::{Sandbox, column, lines};

/// A made-up conversation, as if it had been recorded in `folder`.
fn fixture(name: &str, folder: &Path) -> String {
    let source = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name));
    source.unwrap().replace("/work/harbour", json!(folder).to_string().trim_matches('"'))
}

/// Puts a conversation of `folder` where `agent` keeps it, and gives the file.
fn record(sandbox: &Sandbox, agent: &str, folder: &Path) -> String {
    let path = folder.to_string_lossy();
    let words: Vec<&str> = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (slug, name) = (words.join("-"), words.last().unwrap());
    let file = match agent {
        "claude" => format!("claude/projects/{name}/a.jsonl"),
        "codex" => format!("codex/sessions/2026/03/04/rollout-{name}.jsonl"),
        "gemini" => {
            sandbox.write(&format!("../home/.gemini/tmp/{name}/.project_root"), path.as_bytes());
            format!(".gemini/tmp/{name}/chats/session-{name}.jsonl")
        }
        "opencode" => format!(".local/share/opencode/storage/session/{name}/ses_1.json"),
        "copilot" => format!(".copilot/session-state/{name}/events.jsonl"),
        "pi" => format!(".pi/agent/sessions/--{slug}--/1_a.jsonl"),
        _ => format!(".cursor/projects/{slug}/agent-transcripts/a/a.jsonl"),
    };
    let content = fixture(&format!("{agent}.{}", file.rsplit('.').next().unwrap()), folder);
    shell_words::quote(&sandbox.write(&format!("../home/{file}"), content).to_string_lossy()).into_owned()
}

fn first_message(messages: &Value) -> (String, bool) {
    (column(messages, "source").pop().unwrap(), column(messages, "text").pop().unwrap().starts_with(TASK))
}

#[test]
fn every_agents_conversation_is_found_here_and_only_named_from_elsewhere() {
    for agent in ["claude", "codex", "gemini", "opencode", "copilot", "pi", "cursor"] {
        let theirs = Sandbox::new();
        let file = record(&theirs, agent, &theirs.root.with_file_name("shop-old"));
        assert_eq!(theirs.json("messages"), json!([]), "{agent}");
        assert_eq!(first_message(&theirs.json(&format!("messages --transcript {file}"))), (agent.into(), true));

        let ours = Sandbox::new();
        record(&ours, agent, &ours.root);
        assert_eq!(first_message(&ours.json("messages")), (agent.into(), true));
        assert_eq!(ours.json("recover 1")["current"]["source"], agent);
        assert!(column(&ours.json("search harbour"), "source").contains(&agent.to_owned()));
        let doctor = ours.json("doctor");
        assert_eq!([&doctor["warnings"], &doctor["remarks"]], [&json!([]); 2], "{agent}");
    }
}

#[cfg(unix)]
#[test]
fn every_agent_is_started_and_resumed_in_its_own_way() {
    for (agent, program, start, resume) in [
        ("claude", "claude", "Read @", "--resume "),
        ("codex", "codex", "Read /", "resume "),
        ("gemini", "gemini", "-i Read /", "-r "),
        ("opencode", "opencode", "--prompt Read /", "-s "),
        ("copilot", "copilot", "-i Read /", "--resume="),
        ("pi", "pi", "Read /", "--session "),
        ("cursor", "agent", "Read /", "--resume "),
    ] {
        let sandbox = Sandbox::new();
        let folder = sandbox.root.join("web");
        std::fs::create_dir(&folder).unwrap();
        record(&sandbox, agent, &folder);
        let stand_in =
            sandbox.write(&format!("../home/bin/{program}"), "#!/bin/sh\necho \"$(pwd -P): $*$OPENCODE_PERMISSION\"\n");
        std::fs::set_permissions(&stand_in, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
        let run = |arguments: &[&str]| {
            let mut command = sandbox.command(crate::sandbox::PROGRAM);
            String::from_utf8(command.env("PATH", sandbox.home.join("bin")).args(arguments).output().unwrap().stdout)
                .unwrap()
        };
        let started = run(&["resume"]);
        assert!(started.starts_with(&format!("{}: {start}", sandbox.root.display())), "{agent}: {started}");
        let may_read = started.contains("/reports\n") || started.contains(r#"/reports/*":"allow""#);
        assert_eq!(may_read, ["gemini", "copilot", "opencode"].contains(&agent), "{started}");
        let id = sandbox.json("recover 1")["current"]["id"].as_str().unwrap().to_owned();
        assert_eq!(run(&["resume", "--conversation"]), format!("{}: {resume}{id}\n", folder.display()));
    }
}

#[test]
fn a_copilot_conversation_that_moved_here_counts() {
    let sandbox = Sandbox::new();
    let events = [
        json!({ "type": "session.start", "data": { "sessionId": "s", "context": { "cwd": sandbox.home } } }),
        json!({ "type": "session.context_changed", "data": { "cwd": sandbox.root } }),
        json!({ "type": "user.message", "data": { "content": TASK } }),
    ];
    sandbox.write("../home/.copilot/session-state/s/events.jsonl", lines(events));
    sandbox.write("../home/.copilot/session-state/s/workspace.yaml", format!("cwd: {}\n", sandbox.root.display()));
    assert_eq!(column(&sandbox.json("messages"), "text"), [TASK]);
}

#[test]
fn an_agent_that_is_not_installed_is_not_mentioned() {
    let sandbox = Sandbox::new();
    record(&sandbox, "claude", &sandbox.root.with_file_name("shop-old"));
    let id = sandbox.ok("corrections add 'Use pnpm'");
    for line in ["start", "sessions", &format!("corrections promote {id}"), "hook install", "hook uninstall"] {
        let said = sandbox.said(line).to_lowercase();
        assert!(
            !["codex", "gemini", "opencode", "copilot", "cursor"].iter().any(|name| said.contains(name)),
            "{line}: {said}"
        );
    }
}
