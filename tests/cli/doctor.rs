//! `doctor`.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{PROGRAM, Sandbox};

/// The hook's state for `agent`, and what is said of it, in `folder`.
fn verdict_in(sandbox: &Sandbox, folder: &str, agent: &str) -> String {
    let found = sandbox.json(&format!("-C {folder} doctor"));
    let own = found["agents"].as_array().unwrap().iter().find(|each| each["agent"] == agent).unwrap();
    format!("{} {} {}", own["hook"].as_str().unwrap(), own["summary"], own["remedies"])
}

#[track_caller]
fn assert_verdict(sandbox: &Sandbox, agent: &str, state: &str, words: &str) {
    let verdict = verdict_in(sandbox, ".", agent);
    assert!(verdict.starts_with(&format!("{state} ")) && verdict.contains(words), "{verdict}");
}

fn settings(group: Value) -> String {
    json!({ "hooks": { "SessionStart": [group] } }).to_string()
}

fn handlers(command: &str) -> Value {
    json!([{ "type": "command", "command": command, "timeout": 10 }])
}

#[test]
fn it_says_whether_the_claude_code_hook_will_run() {
    let sandbox = Sandbox::new();
    assert_verdict(&sandbox, "claude", "no_agent", "not installed on this machine");
    sandbox.write("../home/claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_verdict(&sandbox, "claude", "missing", "hook install --agent claude");
    assert!(sandbox.run_with("hook install", "").err.contains("all hooks are turned off"));
    assert_verdict(&sandbox, "claude", "blocked", "disableAllHooks");
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": false}"#);
    assert_verdict(&sandbox, "claude", "runs", ".claude/settings.local.json");
    sandbox.ok("hook install --user");
    assert_verdict(&sandbox, "claude", "runs", "");
    sandbox.write(
        ".claude/settings.local.json",
        settings(json!({ "hooks": handlers(&format!("true && '{PROGRAM}' hook run")) })),
    );
    assert_verdict(&sandbox, "claude", "runs_twice", "hook uninstall");
    sandbox.ok("hook uninstall --user");
    for (content, words) in [
        (settings(json!({ "hooks": handlers("'/gone/dwp-tui' hook run") })), "/gone/dwp-tui, is gone"),
        (
            settings(json!({ "matcher": "compact", "hooks": handlers(&format!("'{PROGRAM}' hook run")) })),
            "leaves out new",
        ),
        ("{,".to_owned(), "settings.local.json:1"),
    ] {
        sandbox.write(".claude/settings.local.json", content);
        assert_verdict(&sandbox, "claude", "blocked", words);
    }
}

/// The hash is the one that Codex stores for this entry.
const APPROVED: (&str, &str) =
    ("$HOME/bin/dwp-tui hook run", "sha256:af1ab32d20bd82dfba83aa4e0d87957e1e1886d34b135b090bb0f44a3918ab6e");

fn approval(sandbox: &Sandbox, hash: &str) -> String {
    let key = format!("{}:session_start:0:0", sandbox.path(".codex/hooks.json").display());
    format!(
        "[projects.{}]\ntrust_level = 'trusted'\n[hooks.state.{}]\ntrusted_hash = '{hash}'\n",
        json!(sandbox.root),
        json!(key)
    )
}

#[test]
fn it_says_whether_the_codex_hook_will_run() {
    let sandbox = Sandbox::new();
    sandbox.write(".codex/hooks.json", settings(json!({ "hooks": handlers(APPROVED.0) })));
    let approved = approval(&sandbox, APPROVED.1);
    for (config, state, words) in [
        (String::new(), "blocked", "does not trust this project yet; it awaits your approval"),
        (approved.clone(), "runs", ".codex/hooks.json"),
        (approved.replace(":0:0", ":1:0"), "blocked", "awaits your approval"),
        (approval(&sandbox, "sha256:00"), "blocked", "changed since you approved it"),
        (approved.clone() + "enabled = false\n", "blocked", "switched off"),
        (approved.clone() + "[features]\nhooks = false\n", "blocked", "hooks are turned off"),
        (
            approved.clone() + "[[hooks.SessionStart]]\nhooks = [{ command = '$HOME/dwp-tui hook run' }]\n",
            "runs",
            "could run twice",
        ),
        (approved + "[broken\n", "blocked", "config.toml:5"),
    ] {
        sandbox.write("../home/codex/config.toml", config);
        assert_verdict(&sandbox, "codex", state, words);
    }
}

#[test]
fn an_entry_written_by_hand_is_not_taken_for_dead() {
    let sandbox = Sandbox::new();
    for (matcher, command) in
        [("start.*|compact", format!("'{PROGRAM}' hook run")), ("*", format!("'{PROGRAM}' -C web hook run"))]
    {
        sandbox.write(".claude/settings.json", settings(json!({ "matcher": matcher, "hooks": handlers(&command) })));
        assert_verdict(&sandbox, "claude", "runs", "");
    }
}

#[test]
fn it_says_how_rules_reach_the_other_agents() {
    let sandbox = Sandbox::new();
    sandbox.write("../home/.gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    [".pi/agent", ".config/opencode", ".cursor"]
        .iter()
        .for_each(|home| fs::create_dir_all(sandbox.home.join(home)).unwrap());
    sandbox.ok("hook install --agent gemini");
    sandbox.ok("hook install --agent claude");
    assert_verdict(&sandbox, "gemini", "blocked", "hooksConfig.enabled");
    assert_verdict(&sandbox, "cursor", "missing", "may run the one in .claude/settings.local.json");
    assert_verdict(&sandbox, "copilot", "no_agent", "");
    for agent in ["pi", "opencode"] {
        assert_verdict(&sandbox, agent, "missing", "hook install");
        sandbox.ok(&format!("hook install --agent {agent}"));
        assert_verdict(&sandbox, agent, "runs", "dwp-tui-");
    }
}

#[test]
fn a_worktree_runs_the_main_checkouts_hooks() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/worktrees/lane/HEAD", "ref: refs/heads/lane\n");
    sandbox.write(".git/worktrees/lane/commondir", "../..\n");
    sandbox.write("../lane/.git", format!("gitdir: {}\n", sandbox.path(".git/worktrees/lane").display()));
    sandbox.ok("-C ../lane hook install --agent claude");
    assert!(sandbox.path(".claude/settings.local.json").exists());
    assert!(verdict_in(&sandbox, "../lane", "claude").starts_with("runs "));

    sandbox.write(".codex/hooks.json", settings(json!({ "hooks": handlers(APPROVED.0) })));
    sandbox.write("../home/codex/config.toml", approval(&sandbox, APPROVED.1));
    assert!(verdict_in(&sandbox, "../lane", "codex").contains("this worktree has no .codex folder"));
    fs::create_dir(sandbox.path("../lane/.codex")).unwrap();
    assert!(verdict_in(&sandbox, "../lane", "codex").starts_with("runs "));
}

#[test]
fn it_says_which_agents_a_promoted_rule_misses() {
    let sandbox = Sandbox::new();
    ["claude", "codex"].iter().for_each(|agent| fs::create_dir(sandbox.home.join(agent)).unwrap());
    let id = sandbox.ok("corrections add 'Use pnpm'");
    sandbox.ok(&format!("corrections promote {id}"));
    sandbox.write("CLAUDE.md", "A newcomer\n");
    let shown = sandbox.ok("doctor");
    assert!(shown.contains("Use pnpm (reaches codex)"), "{shown}");
    assert!(shown.contains("Claude Code does not get it: it loads CLAUDE.md here, and not AGENTS.md."), "{shown}");
    assert!(shown.contains(sandbox.json("doctor")["index"].as_str().unwrap()));
    sandbox.ok(&format!("corrections promote {id}"));
    assert!(sandbox.ok("doctor").contains("Use pnpm (reaches claude, codex)"));
}

#[test]
fn it_knows_where_gemini_and_copilot_run_no_hook() {
    let sandbox = Sandbox::new();
    sandbox.write("web/index.html", "");
    for (agent, file, trust) in [
        ("gemini", ".gemini/trustedFolders.json", json!({ sandbox.path("web").to_str().unwrap(): "TRUST_PARENT" })),
        ("copilot", ".copilot/config.json", json!({ "trustedFolders": [sandbox.root] })),
    ] {
        sandbox.ok(&format!("hook install --agent {agent}"));
        assert_verdict(&sandbox, agent, "blocked", "does not trust this folder yet");
        sandbox.write(&format!("../home/{file}"), trust.to_string());
        assert_verdict(&sandbox, agent, "runs", "[]");
    }
    assert!(verdict_in(&sandbox, "web", "gemini").contains("not read by a session that starts in this subfolder"));
    assert!(verdict_in(&sandbox, "web", "copilot").starts_with("runs "));
    sandbox.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    assert_verdict(&sandbox, "copilot", "blocked", "disableAllHooks");

    let command = format!("'{PROGRAM}' hook run --agent gemini");
    sandbox.write(".gemini/settings.json", settings(json!({ "hooks": handlers(&command) })));
    assert_verdict(&sandbox, "gemini", "runs", "BeforeAgent hook: it is not installed");
    sandbox
        .write(".gemini/settings.json", settings(json!({ "matcher": "startup|resume", "hooks": handlers(&command) })));
    sandbox.write("../home/.gemini/settings.json", json!({ "hooksConfig": { "disabled": [command] } }).to_string());
    assert_verdict(&sandbox, "gemini", "blocked", "leaves out new sessions; it is disabled");
}

#[test]
fn it_offers_to_keep_conversations_and_changes_only_that_setting() {
    let sandbox = Sandbox::new();
    let (claude, gemini) = ("../home/claude/settings.json", "../home/.gemini/settings.json");
    sandbox.write(claude, "{\n  \"model\": \"x\",\n  \"cleanupPeriodDays\": 7\n}\n");
    sandbox.write(gemini, r#"{"general": {"sessionRetention": {"maxAge": "2w"}}}"#);
    let days = || {
        sandbox.json("doctor")["expiring"].as_array().unwrap().iter().map(|one| one["days"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(days(), [7, 14]);
    assert!(sandbox.ok("doctor").contains("--keep-conversations"));

    sandbox.write(gemini, r#"{"general": 1}"#);
    let partial = sandbox.run_with("doctor --keep-conversations", "");
    assert!(partial.code == 1 && partial.err.contains("general.sessionRetention.enabled"), "{}", partial.err);
    assert_eq!(sandbox.read(claude), "{\n  \"model\": \"x\",\n  \"cleanupPeriodDays\": 3650\n}\n");

    sandbox.write(gemini, "");
    sandbox.ok("doctor --keep-conversations");
    assert!(days().is_empty() && !sandbox.ok("doctor").contains("--keep-conversations"));
}
