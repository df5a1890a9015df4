//! What earlier releases stored.

use serde_json::json;

use crate::sandbox::{Sandbox, column, correction, files_under, user};

/// `tests/state-v1` is what the first release stores. It must open in every later one.
#[test]
fn state_of_version_1_opens_and_newer_state_is_never_overwritten() {
    let sandbox = Sandbox::with_trail(correction("Retired rule") + &correction("Recorded rule"));
    sandbox.add_plan().ok("friction dismiss 2");
    sandbox.ok("corrections add placeholder");
    let stored = |name: &str| files_under(&sandbox.home).into_iter().find(|path| path.ends_with(name)).unwrap();
    let (marks, decisions) = (stored("marks.json"), stored("corrections.json"));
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

    std::fs::write(&decisions, r#"{"version":2}"#).unwrap();
    sandbox.refuses("corrections add more", "newer dwp-tui");
    assert!(sandbox.ok("start").contains("some of these may be retired"));
    assert_eq!(std::fs::read_to_string(decisions).unwrap(), r#"{"version":2}"#);
}
