//! Installing the hook.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{PROGRAM, Sandbox};

const CLAUDE: &str = ".claude/settings.local.json";
const CODEX: &str = "../home/codex/hooks.json";

fn groups(commands: &[&str]) -> String {
    let groups: Vec<Value> =
        commands.iter().map(|command| json!({ "hooks": [{ "type": "command", "command": command }] })).collect();
    json!({ "hooks": { "SessionStart": groups } }).to_string()
}

/// The first command of each group.
fn commands(sandbox: &Sandbox, file: &str) -> Vec<String> {
    let settings: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    let first = |group: &Value| group["hooks"][0]["command"].as_str().unwrap_or_default().to_owned();
    settings["hooks"]["SessionStart"].as_array().unwrap().iter().map(first).collect()
}

#[test]
fn uninstalling_gives_back_the_very_bytes() {
    for theirs in [
        "{}",
        "{\"a\":[1,2],\"hooks\":{}}",
        "\u{feff}{\r\n\t\"zeta\": 1.50,\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\": []\r\n\t}\r\n}\r\n",
        "{\n  \"allow\": [\"a\", \"\\u00e9\"]\n}\n",
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(CLAUDE, theirs);
        sandbox.ok("hook install --agent claude");
        assert!(sandbox.ok("hook install --agent claude").contains("already installed"));
        assert_eq!(sandbox.read(CLAUDE).matches("hook run\"").count(), 1);
        sandbox.ok("hook uninstall");
        assert_eq!(sandbox.read(CLAUDE), theirs);
    }
}

#[test]
fn layout_and_later_edits_survive() {
    let sandbox = Sandbox::new();
    let file = ".gemini/settings.json";
    let theirs = "{\n    // Mine.\n    \"allow\": [\"a\", \"b\"],\n    \"model\": \"x\"\n}\n";
    sandbox.write(file, theirs);
    sandbox.ok("hook install --agent gemini");
    assert!(sandbox.read(file).starts_with(&theirs.replace("\n}\n", ",\n    \"hooks\": {\n        \"SessionStart\"")));
    sandbox.write(file, sandbox.read(file).replace("\"x\"", "\"y\""));
    sandbox.ok("hook uninstall");
    assert_eq!(sandbox.read(file), theirs.replace("\"x\"", "\"y\""));
}

#[test]
fn what_installing_created_goes_again() {
    let sandbox = Sandbox::new();
    sandbox.ok("hook install --agent claude");
    sandbox.ok("hook install --agent codex");
    sandbox.ok("hook uninstall");
    assert!(!sandbox.path(".claude").exists() && !sandbox.path(".codex").exists());

    sandbox.write(CLAUDE, groups(&["'/old/dwp-tui' hook run"]));
    sandbox.ok("hook uninstall");
    assert!(!sandbox.path(CLAUDE).exists());
}

#[test]
fn no_other_codex_hook_ever_moves() {
    let sandbox = Sandbox::new();
    sandbox.write(CODEX, groups(&["'/old/dwp-tui' hook run", "./guard.sh", "/older/dwp-tui hook run", "./last.sh"]));
    for action in ["install", "uninstall", "install"] {
        sandbox.ok(&format!("hook {action} --agent codex --user"));
        assert_eq!(commands(&sandbox, CODEX)[1..], ["./guard.sh", "", "./last.sh"]);
        assert_eq!(commands(&sandbox, CODEX)[0].contains(PROGRAM), action == "install");
    }
}

#[test]
fn the_codex_hook_is_not_doubled_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.ok("hook install --agent codex");
    assert!(sandbox.run_with("hook install --agent codex --user", "").err.contains("could run twice"));
    assert!(sandbox.run_with("hook uninstall --agent codex", "").err.contains("still has the hook in"));
    assert!(sandbox.ok("hook install --agent codex").contains("already installed"));
    assert!(!sandbox.path(".codex").exists());
}

#[test]
fn a_command_built_around_ours_is_the_users() {
    let sandbox = Sandbox::new();
    let theirs = groups(&["./setup && dwp-tui hook run"]);
    sandbox.write(CLAUDE, &theirs);
    sandbox.ok("hook install --agent claude");
    assert!(sandbox.run_with("hook uninstall", "").err.contains("take it out by hand"));
    assert_eq!(sandbox.read(CLAUDE), theirs);
}

#[test]
fn a_file_that_the_agent_could_not_read_is_refused_untouched() {
    let huge = format!("{{\"a\":[{}0]}}", "0,".repeat(15_000_000));
    for (theirs, why) in [
        ("{\n\"a\": 1,\n}", "hooks.json:2"),
        ("{\n// note\n}", "hooks.json:2: it has a comment"),
        ("<<<<<<< ours\n{}", "hooks.json:1"),
        ("[]", "must hold a JSON object"),
        ("{\"hooks\": {\"SessionStart\": {}}}", "an array"),
        (&huge, "over the limit of 2 MiB"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(CODEX, theirs);
        sandbox.write("../home/claude/settings.json", "{}");
        sandbox.refuses("hook install --user", why);
        assert!(sandbox.read(CODEX) == theirs && sandbox.read("../home/claude/settings.json").contains("hook run"));
    }
}

#[cfg(unix)]
#[test]
fn the_entry_names_the_link_that_an_upgrade_keeps() {
    let sandbox = Sandbox::new();
    let folder = sandbox.home.join("it's bin");
    fs::create_dir(&folder).unwrap();
    std::os::unix::fs::symlink(PROGRAM, folder.join("dwp-tui")).unwrap();
    assert!(sandbox.command(PROGRAM).env("PATH", &folder).args(["hook", "install"]).output().unwrap().status.success());
    let words = shell_words::split(&commands(&sandbox, CLAUDE)[0]).unwrap();
    assert_eq!(words, [folder.join("dwp-tui").to_str().unwrap(), "hook", "run"]);
}

/// What the hook prints for `event`, run with these arguments after `hook run`.
fn answer(sandbox: &Sandbox, arguments: &str, event: &Value) -> Value {
    let printed = sandbox.run_with(&format!("hook run {arguments}"), &event.to_string()).out;
    if printed.is_empty() { Value::Null } else { serde_json::from_str(&printed).unwrap() }
}

#[test]
fn each_agent_gets_its_own_entry_and_its_own_shape_of_answer() {
    let sandbox = Sandbox::new();
    sandbox.ok("corrections add 'Use pnpm'");
    let command = |agent: &str| format!("'{PROGRAM}' hook run --agent {agent}");
    let gemini = |more: &str| json!([{ "hooks": [{ "type": "command", "command": command("gemini") + more, "timeout": 10_000 }] }]);
    let copilot = |more: &str| json!([{ "type": "command", "bash": command("copilot") + more, "timeoutSec": 10 }]);
    let message = " --event message 2>/dev/null || true";
    for (agent, file, settings, report) in [
        (
            "gemini",
            ".gemini/settings.json",
            json!({ "hooks": { "SessionStart": gemini(""), "BeforeAgent": gemini(message) } }),
            "/hookSpecificOutput/additionalContext",
        ),
        (
            "copilot",
            ".github/hooks/dwp-tui.json",
            json!({ "version": 1, "hooks": { "sessionStart": copilot(""), "userPromptSubmitted": copilot(message) } }),
            "/additionalContext",
        ),
        (
            "cursor",
            ".cursor/hooks.json",
            json!({ "version": 1, "hooks": { "sessionStart": [{ "command": command("cursor") }] } }),
            "/additional_context",
        ),
    ] {
        sandbox.ok(&format!("hook install --agent {agent}"));
        assert_eq!(serde_json::from_str::<Value>(&sandbox.read(file)).unwrap(), settings);
        let answer = answer(&sandbox, &format!("--agent {agent}"), &json!({ "cwd": sandbox.root }));
        assert!(answer.pointer(report).unwrap().as_str().unwrap().contains("Use pnpm"));
        assert_eq!(answer.as_object().unwrap().len(), 1);
    }
    sandbox.ok("hook uninstall");
    assert_eq!(fs::read_dir(&sandbox.root).unwrap().count(), 1, "only .git is left");
}

#[test]
fn an_agent_that_runs_the_claude_code_hook_gets_one_report() {
    let sandbox = Sandbox::new();
    sandbox.ok("corrections add 'Use pnpm'");
    sandbox.ok("hook install --agent claude");
    for (agent, event, key) in [
        ("cursor", json!({ "conversation_id": "c", "workspace_roots": [sandbox.root] }), "additional_context"),
        (
            "copilot",
            json!({ "hook_event_name": "SessionStart", "cwd": sandbox.root, "source": "new" }),
            "additionalContext",
        ),
    ] {
        assert!(answer(&sandbox, "", &event)[key].is_string());
        sandbox.ok(&format!("hook install --agent {agent}"));
        assert_eq!(answer(&sandbox, "", &event), Value::Null);
        assert!(answer(&sandbox, &format!("--agent {agent}"), &event)[key].is_string());
    }
}

#[test]
fn installing_twice_leaves_one_entry_that_doctor_finds() {
    let sandbox = Sandbox::new();
    let theirs = "{\n\t\"zeta\": 1,\n\t\"hooks\": {\n\t\t\"Stop\": []\n\t}\n}\n";
    for (flags, file) in
        [("--agent claude", ".claude/settings.local.json"), ("--agent codex --user", "../home/codex/hooks.json")]
    {
        sandbox.write(file, theirs);
        sandbox.ok(&format!("hook install {flags}"));
        assert!(sandbox.ok(&format!("hook install {flags}")).contains("already installed"));
        let installed: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        assert_eq!(
            shell_words::split(installed["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap()).unwrap()
                [1..],
            ["hook", "run"]
        );
        assert_eq!(
            sandbox.json("doctor")["hooks"].as_array().unwrap().iter().filter(|hook| hook["installed"] == true).count(),
            1
        );
        sandbox.ok(&format!("hook uninstall {flags}"));
        assert_eq!(sandbox.read(file), theirs);
    }
}

#[test]
fn the_skills_come_and_go_with_the_hook_but_anothers_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/start/SKILL.md", "Start the server.");
    assert!(sandbox.run_with("hook install --agent claude", "").err.contains("start/SKILL.md is someone else's"));
    sandbox.ok("hook install --agent codex --user");
    for file in [".claude/skills/recover/SKILL.md", "../home/codex/skills/start/SKILL.md"] {
        let skill = sandbox.read(file);
        assert!(skill.contains(PROGRAM) && !skill.contains("!`") && !skill.contains('{'), "{skill}");
    }
    sandbox.ok("hook uninstall");
    sandbox.ok("hook uninstall --user");
    assert!(!sandbox.path(".claude/skills/recover").exists() && !sandbox.path("../home/codex/skills").exists());
    assert_eq!(sandbox.read(".claude/skills/start/SKILL.md"), "Start the server.");
}

#[test]
fn a_script_for_one_project_lies_in_the_users_folder() {
    let sandbox = Sandbox::new();
    for (agent, folder) in [("pi", ".pi/agent/extensions"), ("opencode", ".config/opencode/plugins")] {
        sandbox.ok(&format!("hook install --agent {agent}"));
        let script = fs::read_dir(sandbox.home.join(folder)).unwrap().next().unwrap().unwrap().path();
        let source = fs::read_to_string(&script).unwrap();
        assert!(source.contains(&format!("\"project\":{}", json!(sandbox.root))), "{source}");
        assert!(sandbox.ok(&format!("hook install --agent {agent}")).contains("already installed"));
        let hooks = sandbox.json("doctor")["hooks"].clone();
        assert!(hooks.as_array().unwrap().iter().any(|hook| hook["file"] == json!(script) && hook["runs"] == true));
        sandbox.ok("hook uninstall");
        assert!(!sandbox.home.join(folder).exists());
        sandbox.write(&format!("../home/{folder}/dwp-tui.js"), "// Mine.");
        sandbox.refuses(&format!("hook install --agent {agent} --user"), "is not a script of ours");
    }
    assert_eq!(fs::read_dir(&sandbox.root).unwrap().count(), 1, "only .git is there");
}

#[test]
fn a_comment_makes_claude_code_ignore_its_settings() {
    let (sandbox, file) = (Sandbox::new(), ".claude/settings.local.json");
    sandbox.ok("hook install --agent claude");
    sandbox.write(file, format!("// ours\n{}", sandbox.read(file)));
    assert_eq!(sandbox.json("doctor")["agents"][0]["hook"], "blocked");
    sandbox.refuses("hook install --agent claude", "settings.local.json:1: it has a comment");
}
