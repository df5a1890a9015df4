//! What earlier releases stored.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column, correction, files_under, user};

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
    assert_eq!(std::fs::read_to_string(decisions.with_file_name("corrections.v1.json")).unwrap(), original);
    assert!(std::fs::read_to_string(&decisions).unwrap().contains(r#""version": 2"#));
    let mut upgraded = sandbox.json("corrections --all");
    upgraded.as_array_mut().unwrap().retain(|correction| correction["text"] != "Later");
    assert_eq!(upgraded, all);

    std::fs::write(&decisions, r#"{"version":3}"#).unwrap();
    sandbox.refuses("corrections add more", "newer dwp-tui");
    assert!(sandbox.ok("start").contains("some of these may be retired"));
    assert_eq!(std::fs::read_to_string(decisions).unwrap(), r#"{"version":3}"#);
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
}

#[test]
fn what_only_a_later_release_knows_survives_a_write() {
    let sandbox = Sandbox::new();
    sandbox.ok("corrections add placeholder");
    let decisions = stored(&sandbox, "corrections.json");
    let mut later: Value = serde_json::from_str(include_str!("../state-v2/corrections.json")).unwrap();
    let lint = "/decisions/0123456789ab";
    let levels =
        ["", "/kept", "/kept/sightings/0", "/evidence/0", "/evidence/0/sighting"].map(|inner| format!("{lint}{inner}"));
    let levels = [&levels[..], &[String::new()]].concat();
    levels.iter().for_each(|level| later.pointer_mut(level).unwrap()["later"] = json!([1]));
    std::fs::write(&decisions, later.to_string().replace("claude", "later-agent")).unwrap();
    sandbox.ok("corrections reword 0123 'Lint first'");
    let saved: Value = serde_json::from_slice(&std::fs::read(&decisions).unwrap()).unwrap();
    assert_eq!(saved.pointer(lint).unwrap()["wording"], "Lint first");
    assert!(levels.iter().all(|level| saved.pointer(level).unwrap()["later"] == json!([1])), "{saved:#}");
    assert_eq!(sandbox.json("rules")[0]["said"][0]["source"], "later-agent");
}
