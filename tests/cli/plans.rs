use serde_json::json;

use crate::sandbox::{PLAN, Sandbox, column, gate, lines};

#[test]
fn a_task_is_finished_by_evidence_that_still_counts() {
    let sandbox = Sandbox::new();
    let now = || sandbox.json("recover 1")["current"]["details"][0]["text"].as_str().unwrap().to_owned();
    let mut claimed = gate("import", 0);
    claimed["trust"] = json!("asserted");
    sandbox.add_plan().journal(4, [claimed]);
    assert!(now().starts_with("T-import: Do the import (in progress"));
    sandbox.journal(5, [gate("import", 0), gate("import", 1)]);
    assert!(now().starts_with("T-print: Do the print (not started"));
    let revision = "d".repeat(64);
    sandbox.journal(7, [json!({ "type": "amendment", "evidence_invalidated": ["AC-import"], "note": format!("amendment to revision 2 contract {revision}") })]);
    assert!(now().starts_with("T-print"), "an amendment counts only once approved");
    sandbox.journal(8, [json!({ "type": "approval", "contract_id": revision })]);
    assert!(now().starts_with("T-import"));
    sandbox.journal(9, [json!({ "type": "blocker", "action": "raised", "task": "T-print", "reason": "No paper", "needs": "Buy some" })]);
    assert!(now().contains("(blocked"));
    assert_eq!(sandbox.json("recover 1")["open_issues"][0]["text"], "Blocked T-print: No paper; needs: Buy some");
    sandbox
        .write(&format!("{PLAN}/contracts/contract.r2.json"), json!({ "revision": 2, "title": "Amended" }).to_string());
    assert_eq!(sandbox.json("recover 1")["current"]["task"], "Amended");
}

#[test]
fn a_persons_direction_is_a_correction_and_an_approval_is_not() {
    let sandbox = Sandbox::new();
    let human = json!({ "kind": "human" });
    sandbox.add_plan().journal(4, [
        json!({ "type": "approval", "actor": human, "authority": "maintainer" }),
        json!({ "type": "amendment", "actor": human, "original_criterion": "any unit", "revised_criterion": "metres", "reason": "charts" }),
        json!({ "type": "intervention", "question": "UTC?", "resolution": "Yes" }),
        json!({ "type": "blocker", "action": "resolved", "note": "by the agent" }),
        json!({ "type": "blocker", "action": "resolved", "actor": human, "task": "T-print", "note": "Use A4" }),
    ]);
    assert_eq!(
        column(&sandbox.json("corrections"), "text"),
        ["Use A4 (to unblock: T-print)", "Yes (asked: UTC?)", "metres (why: charts)"]
    );
}

#[test]
fn friction_covers_the_archives_and_keeps_its_marks_when_the_plan_moves() {
    let sandbox = Sandbox::new();
    sandbox.add_plan();
    std::fs::rename(
        sandbox.path(&format!("{PLAN}/journal.ndjson")),
        sandbox.path(&format!("{PLAN}/journal-archive-000001-000003.ndjson")),
    )
    .unwrap();
    sandbox.write(
        &format!("{PLAN}/journal.ndjson"),
        lines([json!({ "seq": 9, "type": "adaptation", "rationale": "\u{1f} Retry ", "evidence_artifact": "x.log" })]),
    );
    sandbox.write(&format!("{PLAN}/x.log"), "\x1b[31mfailed\x1b[0m with API_TOKEN=Vx93kd7Qa1\n");
    assert_eq!(column(&sandbox.json("friction --plan 7"), "reason"), ["exit_code=101", "Out of scope", "Retry"]);
    assert_eq!(sandbox.json("friction show 9")["log"], json!(["failed with API_TOKEN=[masked]"]));
    sandbox.ok("friction dismiss 2 9 --plan tide_tables");
    sandbox.ok("friction restore 9");
    sandbox.ok("learn add --category spec-gap --seq 3 --finding f --proposal p");
    sandbox.refuses("friction dismiss 1", "not friction");
    sandbox.refuses("friction dismiss 5", "nearest: #3 and #9");
    std::fs::create_dir(sandbox.path("moved")).unwrap();
    std::fs::rename(sandbox.path(".dwp"), sandbox.path("moved/.dwp")).unwrap();
    assert_eq!(column(&sandbox.json("-C moved friction"), "status"), ["dismissed", "curated", "new"]);
}

#[test]
fn an_older_plan_is_reported_on_and_read_only() {
    let sandbox = Sandbox::new();
    let tasks = [1, 2].map(|id| json!({ "id": id, "title": format!("Step {id}"), "status": "pending" }));
    sandbox.write(".dwp/plans/PLAN_old_site/state.json", json!({ "tasks": tasks }).to_string());
    sandbox.write(".dwp/plans/PLAN_old_site/README.md", "- [x] Task 1: Step 1\n- [ ] Task 2: Step 2\n");
    assert_eq!(column(&sandbox.json("recover 2")["open_issues"], "text"), ["Task 2: Step 2 (not started)"]);
    sandbox.refuses("learn add --category spec-gap --unanchored --finding f --proposal p", "older than v6");
    sandbox
        .add_plan()
        .refuses("learn add --category spec-gap --unanchored --finding f --proposal p", "more than one plan");
}
