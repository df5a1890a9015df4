use serde_json::{Value, json};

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
    assert_eq!(
        sandbox.id_of("charts"),
        sandbox.ok("corrections add 'metres (why: charts)'").trim(),
        "the id is stable"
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

fn observation(statement: &str) -> Value {
    json!({ "type": "observation", "statement": statement })
}

/// The plan of the sandbox with both tasks done by event 6, and with this change to its contract.
fn finished_plan(amend: impl Fn(&mut Value)) -> Sandbox {
    let sandbox = Sandbox::new();
    let path = format!("{PLAN}/contract.json");
    let mut contract: Value = serde_json::from_str(&sandbox.add_plan().read(&path)).unwrap();
    amend(&mut contract);
    sandbox.write(&path, contract.to_string());
    sandbox.journal(4, [gate("import", 0), json!({ "type": "task_start", "task": "T-print" }), gate("print", 0)]);
    sandbox
}

fn open_issues(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.json("recover 4")["open_issues"], "text")
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.json("sessions"), "status")
}

#[test]
fn an_invariant_holds_a_plan_open_until_it_passes() {
    let sandbox =
        finished_plan(|terms| terms["invariants"] = json!([{ "id": "INV-rows", "statement": "None is lost" }]));
    assert_eq!(open_issues(&sandbox), ["Invariant not checked since T-print started: INV-rows: None is lost"]);
    sandbox.journal(7, [observation("INV-rows: fail: twelve went"), observation("INV-undeclared: fail")]);
    assert_eq!(open_issues(&sandbox), ["Invariant INV-rows fails: twelve went (it says: None is lost)"]);
    assert_eq!(statuses(&sandbox), ["in_progress"]);
    sandbox.journal(9, [observation("INV-rows: passes, mostly"), observation("INV-rows: pass: I think")]);
    assert_eq!(open_issues(&sandbox).len(), 1, "only the exact words are a pass");
    sandbox.journal(11, [observation("INV-rows: pass")]);
    assert!(open_issues(&sandbox).is_empty());
    assert_eq!(statuses(&sandbox), ["completed"]);
}

#[test]
fn a_critical_review_and_a_launched_delegation_are_open_until_a_later_word() {
    let sandbox = finished_plan(|_| {});
    let delegation = |state| json!({ "type": "delegation", "task": "T-print", "delegation_id": "d-1", "state": state });
    sandbox.journal(7, [observation("REVIEW: critical: raw input"), delegation("launched")]);
    sandbox.journal(9, [observation("REVIEW: looking into it"), observation("REVIEW: clean up later")]);
    let mut issues = open_issues(&sandbox);
    issues.sort();
    assert_eq!(
        issues,
        ["Delegation d-1 of T-print was launched and has not ended", "The last review is critical: raw input"]
    );
    sandbox.journal(11, [observation("REVIEW: clean"), delegation("completed")]);
    assert!(open_issues(&sandbox).is_empty());
}

#[test]
fn a_control_counts_only_if_it_was_seen_to_discriminate_since_the_task_started() {
    let sandbox =
        finished_plan(|terms| terms["acceptance"]["criteria"][1]["control"] = json!({ "kind": "regression" }));
    let pair =
        |verdict, trust| json!({ "type": "control_pair", "criterion": "AC-print", "verdict": verdict, "trust": trust });
    let reconciled = |trigger| json!({ "type": "reconciliation", "trigger": trigger, "authority": "maintainer" });
    sandbox.journal(
        7,
        [pair("discriminating", "asserted"), pair("non_discriminating", "observed"), reconciled("AC-printer")],
    );
    assert!(open_issues(&sandbox)[0].ends_with("the one at #8 proves nothing"));
    sandbox.journal(10, [pair("discriminating", "observed")]);
    assert!(open_issues(&sandbox).is_empty());
    sandbox.journal(11, [json!({ "type": "task_start", "task": "T-print" }), gate("print", 0)]);
    assert!(open_issues(&sandbox)[0].starts_with("AC-print of T-print needs a control"));
    let amended =
        |authority| json!({ "type": "amendment", "revised_criterion": "AC-print: it prints", "authority": authority });
    sandbox.journal(13, [amended("lead"), reconciled("A hand edit of AC-print.")]);
    assert!(open_issues(&sandbox)[0].ends_with("the reconciliation at #14 lacks the authority of an amendment"));
    sandbox.journal(15, [amended("maintainer")]);
    assert!(open_issues(&sandbox).is_empty());
}

#[test]
fn what_was_answered_or_amended_away_is_no_open_issue() {
    let sandbox = Sandbox::new();
    let asked = json!({ "type": "intervention", "question": "In metres?" });
    sandbox.add_plan().journal(4, [asked.clone(), asked]);
    let count = |start: &str| open_issues(&sandbox).iter().filter(|issue| issue.starts_with(start)).count();
    assert_eq!([count("No answer recorded: In metres?"), count("Gate failing")], [1, 1]);
    sandbox.journal(6, [json!({ "type": "intervention", "question": "In metres?", "resolution": "Yes" })]);
    let amended =
        json!({ "revision": 2, "tasks": [{ "id": "T-import", "gate_intent": [{ "criterion": "AC-other" }] }] });
    sandbox.write(&format!("{PLAN}/contracts/contract.r2.json"), amended.to_string());
    assert_eq!(open_issues(&sandbox), ["Task T-import (in progress)"]);
}

#[test]
fn the_notes_for_whoever_resumes_are_reported() {
    let sandbox = Sandbox::new();
    let progress = "# Progress\n\nGoal: ship\n**Next action:** quote the header\nNeeds: none\n\n## 2. Key Decisions\n\n\
                    _(fill this in)_\n\n- Heights are in\n  millimetres\n  - as charts are\n- (none yet)\n\n## Paths\n\n- quay\n";
    sandbox.add_plan().write(&format!("{PLAN}/PROGRESS.md"), progress);
    let report = sandbox.json("recover 4");
    assert_eq!(column(&report["current"]["details"], "label"), ["Now", "Next action"]);
    assert_eq!(report["current"]["details"][1]["text"], "quote the header");
    assert_eq!(column(&report["conclusions"], "text"), ["Heights are in millimetres; as charts are"]);
}

#[test]
fn an_older_plans_state_is_read_in_each_of_its_shapes() {
    let folder = ".agent_commands/agent_deep_work_plans/results/plans/PLAN_old_site";
    let keyed = json!({ "1": { "status": "done" }, "2": "skipped", "10": { "status": "in-progress" } });
    let listed = json!([{ "id": 1, "status": "completed" }, { "id": 2, "status": "skipped" }, { "id": "task-10" }]);
    for tasks in [keyed, listed] {
        let sandbox = Sandbox::new();
        let blocked = json!({ "task": 10, "reason": "No sample", "needs": "one from the pilots" });
        let checkpoint = json!({ "task": 10, "step": "4", "at": "2026-03-02T10:00:00Z", "note": "half written" });
        let state = json!({ "tasks": tasks, "blocked": blocked, "checkpoint": checkpoint });
        sandbox.write(&format!("{folder}/state.json"), state.to_string());
        sandbox
            .write(&format!("{folder}/README.md"), "# Plan: The site\n\n- [ ] Task 2: Draw\n- [ ] Task 10: Export\n");
        let current = &sandbox.json("recover 4")["current"];
        assert_eq!([&current["task"], &current["status"]], ["The site", "blocked"]);
        let details = column(&current["details"], "text");
        assert!(details[0].ends_with("10: Export (blocked; 1 of 3 tasks finished)"), "{details:?}");
        assert_eq!(details[1..], ["task 10, step 4: half written", "one from the pilots"]);
    }
}

#[test]
fn a_plan_with_no_readable_task_or_that_was_given_up_is_not_in_progress() {
    let sandbox = Sandbox::new();
    sandbox.write(".dwp/plans/PLAN_only_prose/README.md", "The parser is nearly there.\n\n- [ ] Tests pass\n");
    let state = json!({ "status": "abandoned", "updated_at": "2026-03-02T10:00:00Z", "tasks": [{ "id": 1 }] });
    sandbox.write(".dwp/plans/PLAN_given_up/state.json", state.to_string());
    assert_eq!(statuses(&sandbox), ["abandoned", "unknown"]);
    assert!(open_issues(&sandbox).is_empty());
    assert!(sandbox.run_with("sessions", "").err.contains("PLAN_only_prose: no task of this plan could be read"));
}

#[test]
fn a_plan_left_unfinished_long_ago_adds_its_open_tasks_only_at_level_4() {
    let sandbox = Sandbox::new();
    sandbox.add_plan().write(".dwp/plans/PLAN_old_site/README.md", "# Old site\n\n- [ ] Task 1: Paint the logo\n");
    let lists_it = |level: u8| sandbox.json(&format!("recover {level}"))["open_issues"].to_string().contains("logo");
    assert_eq!([2, 3, 4].map(lists_it), [false, false, true]);
}

#[test]
fn an_enforced_limit_is_open_from_its_exhaustion_to_its_recovery() {
    let limits =
        [("spend_usd", "enforced"), ("hours", "advisory")].map(|(id, how)| json!({ "id": id, "enforcement": how }));
    let sandbox = finished_plan(|terms| terms["resource_envelope"] = json!({ "limits": limits }));
    sandbox.journal(7, [observation("LIMIT: exhausted spend_usd: 20 of 20"), observation("LIMIT: exhausted hours")]);
    assert_eq!(open_issues(&sandbox), ["The limit spend_usd is exhausted, so no task is dispatched: 20 of 20"]);
    sandbox.journal(9, [observation("LIMIT: recovered spend_usd")]);
    assert!(open_issues(&sandbox).is_empty());
}

#[test]
fn an_unresolved_security_finding_holds_a_finished_plan_open() {
    let (sandbox, review) = (finished_plan(|_| {}), format!("{PLAN}/analysis_results/SECURITY_REVIEW.md"));
    sandbox.write(&review, "# Review\n\nUnresolved critical finding: raw input\n");
    assert_eq!(open_issues(&sandbox), ["Security review: Unresolved critical finding: raw input"]);
    assert_eq!(statuses(&sandbox), ["in_progress"]);
    sandbox.write(&review, "# Review\n\nNo unresolved critical finding.\n");
    assert_eq!(statuses(&sandbox), ["completed"]);
}

#[test]
fn the_latest_handoff_is_reported_until_its_task_is_finished() {
    let sandbox = Sandbox::new();
    sandbox.add_plan();
    for (hour, next) in [(11, "Read the feed"), (12, "Quote the header")] {
        let time = format!("2026-03-02T{hour}:00:00Z");
        let unverified = json!(["An empty file", { "gate": "make lint" }]);
        let packet =
            json!({ "written_at": time, "task": "T-import", "next": [next, "Run it"], "not_verified": unverified });
        sandbox
            .write(&format!("{PLAN}/analysis_results/handoff/20260302T{hour}0000Z-T-import.json"), packet.to_string());
    }
    assert_eq!(sandbox.json("recover 2")["current"]["details"][1]["text"], "T-import: Quote the header; Run it");
    let unverified = "Not verified at the handoff of T-import: An empty file; gate: make lint".to_owned();
    assert!(open_issues(&sandbox).contains(&unverified), "{:?}", open_issues(&sandbox));
    sandbox.journal(4, [gate("import", 0)]);
    assert!(!sandbox.ok("recover 4").contains("Quote the header") && !open_issues(&sandbox).contains(&unverified));
}

#[test]
fn a_queued_or_skipped_plan_is_not_under_way() {
    let (sandbox, next) = (Sandbox::new(), "PLAN_008_buoy_map");
    let contract = json!({ "plan": next, "title": "Buoy map", "tasks": [{ "id": "T-draw" }] });
    sandbox.add_plan().write(&format!(".dwp/plans/{next}/contract.json"), contract.to_string());
    let approval = json!({ "seq": 1, "type": "approval", "ts": "2026-03-02T12:00:00Z" });
    sandbox.write(&format!(".dwp/plans/{next}/journal.ndjson"), lines([approval]));
    for (state, status, task) in [
        ("queued", "queued", "Tide tables"),
        ("Skipped ", "abandoned", "Tide tables"),
        ("started", "in_progress", "Buoy map"),
    ] {
        sandbox.write(".dwp/queue.json", json!({ "items": [{ "plan": next, "state": state }] }).to_string());
        assert_eq!(
            [&statuses(&sandbox)[0], sandbox.json("recover 2")["current"]["task"].as_str().unwrap()],
            [status, task]
        );
        assert_eq!(open_issues(&sandbox).concat().contains("T-draw"), state == "started");
    }
}

#[test]
fn the_last_records_pass_over_bookkeeping() {
    let sandbox = Sandbox::new();
    let closing =
        [observation("INV-rows: pass"), json!({ "type": "resource_sample" }), json!({ "type": "view_render" })];
    sandbox.add_plan().journal(4, closing);
    assert_eq!(
        column(&sandbox.json("recover 2")["activity"], "text"),
        ["#1 task start: T-import", "#2 gate failed: make import (exit 101)", "#3 refusal: Out of scope"]
    );
}

#[test]
fn a_plans_short_names_work_wherever_one_is_named() {
    let sandbox = finished_plan(|_| {});
    sandbox.ok("learn sync");
    sandbox.write(".dwp/plans/PLAN_008_buoy_map/README.md", "- [ ] Task 1: Draw\n");
    for name in ["7", "007", "PLAN_007", "tide_tables", "007_tide_tables", PLAN] {
        assert_eq!(sandbox.json(&format!("recover 1 --session {name}"))["current"]["task"], "Tide tables");
        assert_eq!(sandbox.json(&format!("friction --plan {name}")).as_array().unwrap().len(), 2);
        for check in ["check", "check --plan"] {
            assert_eq!(sandbox.ok(&format!("{check} {name}")), "1 file checked, 0 faults\n");
        }
    }
}

#[test]
fn a_pasted_no_break_space_is_a_space_and_a_queues_unknown_state_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write(".dwp/plans/PLAN_old_site/README.md", "- [x] Task 1: Parse\n-\u{a0}[\u{a0}] Task\u{a0}2: Draw\n");
    sandbox.write(".dwp/plans/PLAN_old_site/PROGRESS.md", "Next\u{a0}action: pick the colours\n");
    let details = column(&sandbox.json("recover 2")["current"]["details"], "text");
    assert_eq!(details, ["2: Draw (not started; 1 of 2 tasks finished)", "pick the colours"]);
    sandbox.write(".dwp/queue.json", "{\"items\": [\n{\"plan\": \"PLAN_old_site\", \"state\": \"later\"}]}");
    assert!(sandbox.said("sessions").contains("queue.json:2: this item is ignored"));
}
