//! What each release stored, and keeping it safe.

use std::path::PathBuf;

use serde_json::json;

use crate::sandbox::{CONFIG, Sandbox, column, correction, files_under, user};

fn stored(sandbox: &Sandbox, name: &str) -> PathBuf {
    files_under(&sandbox.home).into_iter().find(|path| path.ends_with(name)).unwrap()
}

/// `tests/state-v1` is what the first release stores. It must open in every later one.
#[test]
fn state_of_version_1_opens_and_newer_state_is_never_overwritten() {
    let sandbox = Sandbox::with_trail(correction("Retired rule") + &correction("Recorded rule"));
    sandbox.add_plan().ok("friction dismiss 2");
    sandbox.ok("corrections add placeholder");
    let (marks, decisions) = (stored(&sandbox, "marks.json"), stored(&sandbox, "corrections.json"));
    assert!(marks.parent().unwrap().ends_with("plans/d5675e9df9319adf"), "{marks:?}");
    std::fs::write(&marks, include_str!("../state-v1/marks.json")).unwrap();
    std::fs::write(marks.with_file_name("drafts.json"), include_str!("../state-v1/plan-drafts.json")).unwrap();
    std::fs::write(&decisions, include_str!("../state-v1/corrections.json")).unwrap();
    std::fs::write(decisions.with_file_name("drafts.json"), include_str!("../state-v1/wording-drafts.json")).unwrap();
    sandbox.conversation("old", "/former/shop".as_ref(), [user("Start"), user("No, stop that")]);
    let all = sandbox.json("corrections --all");
    assert_eq!(column(&all, "text"), ["Reworded rule", "Kept message", "No, stop that", "Retired rule"]);
    assert_eq!(column(&all, "status"), ["recorded", "confirmed", "dismissed", "retired"]);
    assert_eq!(column(&sandbox.json("friction"), "status"), ["new", "dismissed"]);
    assert_eq!(sandbox.ok("learn add --category spec-gap --seq 2 --finding f --proposal p"), "LRN-006\n");
    assert_eq!(sandbox.json("doctor")["warnings"], json!([]));

    let original = include_str!("../state-v1/corrections.json");
    assert_eq!(std::fs::read_to_string(&decisions).unwrap(), original, "looking needs no write");
    sandbox.ok("corrections add Later");
    let versions = files_under(&decisions.with_file_name("versions"));
    assert!(versions.iter().any(|version| std::fs::read_to_string(version).unwrap() == original));
    assert!(std::fs::read_to_string(&decisions).unwrap().contains(r#""version": 3"#));
    let mut upgraded = sandbox.json("corrections --all");
    upgraded.as_array_mut().unwrap().retain(|correction| correction["text"] != "Later");
    assert_eq!(upgraded, all);

    std::fs::write(&decisions, r#"{"version":4}"#).unwrap();
    sandbox.refuses("corrections add more", "newer dwp-tui");
    assert!(sandbox.ok("start").contains("some of these may be retired"));
    assert_eq!(std::fs::read_to_string(decisions).unwrap(), r#"{"version":4}"#);
}

#[test]
fn state_of_version_2_opens() {
    let sandbox = Sandbox::with_trail(correction("Retired rule"));
    sandbox.ok("corrections add placeholder");
    let decisions = stored(&sandbox, "corrections.json");
    sandbox.ok("corrections add mine --scope user");
    std::fs::write(&decisions, include_str!("../state-v2/corrections.json")).unwrap();
    std::fs::write(decisions.with_file_name("suggestions.json"), include_str!("../state-v2/suggestions.json")).unwrap();
    std::fs::write(stored(&sandbox, "user/corrections.json"), include_str!("../state-v2/user-corrections.json"))
        .unwrap();
    let all = sandbox.json("corrections --all");
    assert_eq!(column(&all, "text"), ["Lint before committing", "Answer briefly", "Retired rule"]);
    assert_eq!(column(&all, "status"), ["confirmed", "confirmed", "retired"]);
    assert_eq!(column(&all, "scope"), ["project", "user", "project"]);
    let lint = &sandbox.json("rules")[0];
    assert_eq!((&lint["since"], &lint["promoted"]), (&json!("2026-03-05T09:00:00Z"), &json!("2026-03-06T09:00:00Z")));
    assert_eq!(column(&lint["said"], "text"), ["run the linter"]);
    assert_eq!(column(&sandbox.json("suggest"), "text"), ["Check the build before you push."]);

    let before = [sandbox.json("corrections --all"), sandbox.json("rules")];
    sandbox.ok("corrections pin 1402");
    sandbox.ok("corrections unpin 1402 0123");
    sandbox.ok("corrections pin 0123");
    assert_eq!([sandbox.json("corrections --all"), sandbox.json("rules")], before, "saving it as version 3 changed it");
}

#[test]
fn state_of_version_3_opens() {
    let sandbox = Sandbox::with_trail(correction("Retired rule"));
    sandbox.conversation("old", &sandbox.root, [user("Start"), user("No, stop that")]);
    sandbox.ok("corrections add placeholder");
    let rules = stored(&sandbox, "corrections.json");
    sandbox.ok("corrections add mine --scope user");
    for (file, content) in [
        (rules.with_file_name("suggestions.json"), include_str!("../state-v3/suggestions.json")),
        (rules.with_file_name("said-again.json"), include_str!("../state-v3/said-again.json")),
        (stored(&sandbox, "user/corrections.json"), include_str!("../state-v3/user-corrections.json")),
        (rules, include_str!("../state-v3/corrections.json")),
    ] {
        std::fs::write(file, content).unwrap();
    }
    let all = sandbox.json("corrections --all");
    assert_eq!(column(&all, "text"), ["Lint before committing", "Answer briefly", "No, stop that", "Retired rule"]);
    assert_eq!(column(&all, "status"), ["confirmed", "confirmed", "dismissed", "retired"]);
    assert_eq!(column(&all, "scope"), ["project", "user", "project", "project"]);
    let lint = &sandbox.json("rules")[0];
    assert_eq!((&lint["since"], &lint["promoted"]), (&json!("2026-03-05T09:00:00Z"), &json!("2026-03-06T09:00:00Z")));
    assert_eq!(
        (column(&lint["said"], "text"), &lint["again"]),
        (vec!["you didn't lint".into(), "run the linter".into()], &json!(1))
    );
    let guard = &sandbox.json("guard")[0];
    assert_eq!(
        [&guard["id"], &guard["run"][0], &guard["after_editing"][0], &guard["unless_ran"][0], &guard["strength"]],
        ["5d2c7e10", "git commit", "src/**", "make lint", "block"]
    );
    assert_eq!(column(&sandbox.json("suggest"), "text"), ["Check the build before you push."]);
    let prompt = sandbox.ok("suggest --agent claude --dry-run");
    assert!(!prompt.contains("No, stop that"), "it was sent before: {prompt}");
}

#[test]
fn a_damaged_file_names_its_last_good_version_which_has_every_rule() {
    let sandbox = Sandbox::new();
    ["Use pnpm", "Give times in UTC"].iter().for_each(|words| _ = sandbox.ok(&format!("corrections add '{words}'")));
    let rules = stored(&sandbox, "corrections.json");
    std::fs::write(&rules, r#"{"version": 3, "rul"#).unwrap();
    sandbox.refuses("corrections add more", "its last good version is");
    let warning = sandbox.json("doctor")["warnings"][0]["message"].as_str().unwrap().to_owned();
    std::fs::copy(warning.split_once("its last good version is ").unwrap().1, rules).unwrap();
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Give times in UTC", "Use pnpm"]);
}

#[test]
fn rules_follow_a_folder_into_git_and_out_of_it() {
    let sandbox = Sandbox::new();
    let (git, aside) = (sandbox.path(".git"), sandbox.path("../aside"));
    std::fs::rename(&git, &aside).unwrap();
    sandbox.ok("corrections add First");
    std::fs::rename(&aside, &git).unwrap();
    sandbox.ok("corrections add Second");
    sandbox.ok("doctor --adopt .");
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Second", "First"]);
    std::fs::remove_dir_all(git).unwrap();
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Second", "First"]);
}

#[cfg(unix)]
#[test]
fn adopting_brings_every_file_of_state() {
    let mut sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user("The build is red")]);
    let reply = json!({ "rules": [{ "text": "Check the build", "evidence": [sandbox.json("messages")[0]["id"]] }] });
    sandbox.write(CONFIG, format!("[claude]\nask = ['echo', '{reply}']"));
    sandbox.ok("suggest --agent claude --yes");
    let drafts = stored(&sandbox, "suggestions.json").with_file_name("drafts.json");
    std::fs::write(&drafts, include_str!("../state-v1/wording-drafts.json")).unwrap();
    let (former, moved) = (sandbox.root.clone(), sandbox.root.with_file_name("moved"));
    std::fs::rename(&former, &moved).unwrap();
    sandbox.root = moved;
    sandbox.ok(&format!("doctor --adopt '{}'", former.display()));
    assert_eq!(sandbox.json("suggest")[0]["text"], "Check the build");
    let brought = files_under(&sandbox.home).into_iter().find(|path| path.ends_with("drafts.json") && *path != drafts);
    let brought: serde_json::Value = serde_json::from_slice(&std::fs::read(brought.unwrap()).unwrap()).unwrap();
    assert_eq!(brought, json!({"version": 3, "drafts": {"new": "Half a rule"}}));
}

/// The old id is the hash of the words with their password.
#[test]
fn an_id_that_was_made_from_a_secret_is_replaced_at_the_rules_next_save() {
    let (old, words) = ("bfa21b06557a", "Log in with password=[masked]");
    let sandbox = Sandbox::with_trail(correction("Log in with password=harbour42"));
    sandbox.ok("corrections add placeholder");
    let decisions = json!({"version": 2, "decisions": {old: {"status": "confirmed", "pinned": true}}});
    std::fs::write(stored(&sandbox, "corrections.json"), decisions.to_string()).unwrap();
    sandbox
        .write("AGENTS.md", format!("<!-- dwp-tui:begin -->\n\n- {words} <!-- id:{old} -->\n\n<!-- dwp-tui:end -->\n"));
    assert_eq!(column(&sandbox.json("corrections"), "id"), [old]);

    assert!(sandbox.json(&format!("corrections confirm {old}"))["notes"].to_string().contains("replace that secret"));
    let all = sandbox.json("corrections --all");
    assert_eq!(
        (column(&all, "text"), &all[0]["pinned"], &all[0]["promoted"]),
        (vec![words.into()], &json!(true), &json!(true))
    );
    for file in [sandbox.path("AGENTS.md"), stored(&sandbox, "corrections.json")] {
        let content = std::fs::read_to_string(file).unwrap();
        assert!(!content.contains(old) && content.contains(all[0]["id"].as_str().unwrap()), "{content}");
    }
}
