//! Friction with its evidence, and the lessons that one plan hands to the next.

use serde_json::{Value, json};

use crate::sandbox::contents;
use crate::sandbox::{Sandbox, agent, column, lines, user};

const SERVICES: &str = "List the services that a task needs";

/// A gate of the plan's task that failed, and what it printed.
fn failed(command: &str, output: &str) -> Value {
    json!({ "type": "gate_run", "command": command, "exit_code": 2, "output": output })
}

fn passed(command: &str) -> Value {
    json!({ "type": "gate_run", "command": command, "exit_code": 0, "trust": "observed" })
}

fn no_database(file: &str, port: u16) -> Value {
    let error = format!("{file}:{}: in setup\nE   OperationalError: port {port} refused the connection", port / 7);
    failed("make test", &format!("{error}\n1 failed in 0.{port}s\nmake: *** [Makefile:4: test] Error 1"))
}

/// A plan of one task, worked on the day of its number. The task starts at event 1, and `events` follow.
fn plan(sandbox: &Sandbox, number: u8, task: &str, events: impl IntoIterator<Item = Value>) {
    let name = format!("PLAN_{number:03}_{task}_work");
    let write = |file: &str, content: String| sandbox.write(&format!(".dwp/plans/{name}/{file}"), content);
    let (task, criterion) = (format!("T-{task}"), format!("AC-{task}"));
    let contract = json!({
        "plan": name,
        "contract_id": format!("{number:064x}"),
        "acceptance": { "criteria": [{ "id": criterion, "accepted_evidence": ["observed"] }] },
        "tasks": [{ "id": task, "gate_intent": [{ "criterion": criterion }] }],
    });
    write("contract.json", contract.to_string());
    write("manifest.json", json!({ "schema": "https://deepworkplan.com/schema/plan-manifest/v7.json" }).to_string());
    let journal = [json!({ "type": "task_start" })].into_iter().chain(events).zip(1..).map(|(mut event, seq)| {
        if let Some(output) = event["output"].as_str() {
            write(&format!("{seq}.log"), format!("$ make\n\n--- stdout ---\n{output}\n--- exit 2 ---\n"));
            event["evidence_path"] = json!(format!("{seq}.log"));
        }
        event["ts"] = json!(format!("2026-03-{number:02}T10:{seq:02}:00Z"));
        (event["seq"], event["task"], event["criterion"]) = (json!(seq), json!(task), json!(criterion));
        event
    });
    write("journal.ndjson", lines(journal));
}

fn learn(sandbox: &Sandbox, plan: u8, seq: u8, proposal: &str) {
    let words = format!("--finding 'No task said so' --proposal '{proposal}'");
    sandbox.ok(&format!("learn add --plan {plan} --category docs-gap --seq {seq} {words}"));
}

/// The third plan meets the failure of the first, and the second has another failure of the same command.
fn three_plans() -> Sandbox {
    let sandbox = Sandbox::new();
    let own_file = sandbox.path("tests/test_berths.py");
    let located =
        failed("make test", &format!("E   OperationalError: port 1 refused the connection {}", own_file.display()));
    plan(&sandbox, 1, "berths", [no_database("tests/test_berths.py", 5432), located, passed("make test")]);
    plan(&sandbox, 2, "rota", [failed("make test", "E   ValueError: two pilots share a shift"), passed("make test")]);
    plan(&sandbox, 3, "tolls", [no_database("tests/canal/test_tolls.py", 15432)]);
    learn(&sandbox, 1, 2, SERVICES);
    learn(&sandbox, 2, 2, "State how shifts overlap");
    sandbox
}

fn statuses(sandbox: &Sandbox) -> Vec<String> {
    column(&sandbox.json("friction"), "status")
}

#[test]
fn the_same_failure_is_seen_before_and_its_proposal_came_back() {
    let sandbox = three_plans();
    let earlier = json!([{ "plan": "PLAN_001_berths_work", "seq": 2, "learning": "LRN-001" }]);
    assert_eq!(sandbox.json("friction --plan 3")[0]["seen_before"], earlier);
    assert_eq!(sandbox.json("friction --plan 2")[0]["seen_before"], json!([]));
    assert!(sandbox.ok("friction show 2 --plan 3").contains(SERVICES));
    let learnings = sandbox.json("learn list");
    assert_eq!(learnings[0]["came_back"], json!([{ "plan": "PLAN_003_tolls_work", "seq": 2 }]));
    assert_eq!(learnings[1]["came_back"], json!([]));
}

#[test]
fn a_tasks_name_may_differ_but_a_command_alone_says_nothing() {
    let sandbox = Sandbox::new();
    let silent = json!({ "type": "gate_run", "command": "make all", "exit_code": 1 });
    for (number, task) in [(1, "berths"), (2, "test")] {
        let own = failed(&format!("cargo doc {task}"), &format!("error: no fixture for {task}"));
        let refusal = json!({ "type": "refusal", "reason": format!("AC-{task} has no passing run") });
        let retry = json!({ "type": "adaptation", "rationale": "Retry" });
        plan(&sandbox, number, task, [own, no_database("a.py", 70), refusal, silent.clone(), retry]);
    }
    assert_eq!(column(&sandbox.json("friction --plan 2"), "seen_before_count"), ["1", "1", "1", "0", "0"]);
}

#[test]
fn a_long_history_lists_the_latest_plans_and_keeps_the_learning() {
    let sandbox = Sandbox::new();
    (1..=25).for_each(|number| plan(&sandbox, number, "berths", [no_database("a.py", 5432)]));
    learn(&sandbox, 1, 2, SERVICES);
    let last = &sandbox.json("friction --plan 25")[0];
    assert_eq!((last["seen_before"].as_array().unwrap().len(), &last["seen_before_count"]), (20, &json!(24)));
    assert_eq!(last["seen_before"][0]["learning"], "LRN-001");
    assert_eq!(sandbox.json("learn list")[0]["came_back_count"], 24);
}

#[test]
fn a_new_learning_can_start_from_the_earlier_one() {
    let sandbox = three_plans();
    sandbox.ok("learn add --plan 3 --seq 2 --from-earlier --finding 'Nor did this plan'");
    let added = &sandbox.json("learn list --plan 3")[0];
    assert_eq!(
        [&added["category"], &added["finding"], &added["proposal"]],
        ["docs-gap", "Nor did this plan", SERVICES]
    );
    sandbox.refuses("learn add --plan 2 --seq 2 --from-earlier", "no earlier plan has a learning");
}

#[test]
fn a_mark_keeps_its_note_and_date_outside_the_workspace() {
    let sandbox = three_plans();

    let before = contents(&sandbox.root);
    sandbox.refuses("learn mark LRN-001 done", "PLAN_001_berths_work, PLAN_002_rota_work");
    sandbox.refuses("learn mark LRN-009 done", "there is no entry LRN-009");
    sandbox.ok("learn mark LRN-001 done --plan 1 --note 'In the template'");
    let marked = &sandbox.json("learn list")[0];
    assert_eq!([&marked["status"], &marked["note"]], ["done", "In the template"]);
    assert!(marked["marked"].is_string() && marked["came_back_after_done"] == false);
    assert_eq!(marked["came_back"], json!([]), "the third plan met it before it was done");
    assert!(!sandbox.ok("start").contains(SERVICES));
    assert_eq!(contents(&sandbox.root), before);

    let journal = ".dwp/plans/PLAN_003_tolls_work/journal.ndjson";
    sandbox.write(journal, sandbox.read(journal).replace("2026-", "2999-"));
    assert_eq!(sandbox.json("learn list")[0]["came_back_after_done"], true);
    assert!(sandbox.ok("start").contains(&format!("came back after it was done: {SERVICES}")));
}

#[test]
fn a_learning_is_shown_with_what_failed_and_no_local_path() {
    let sandbox = three_plans();
    learn(&sandbox, 1, 3, "Start it first");
    let shown = sandbox.ok("learn show LRN-002");
    assert!(shown.starts_with("# Start it first\n") && shown.contains("> $ make test\n"), "{shown}");
    assert!(shown.contains("refused the connection tests") && !shown.contains(sandbox.root.to_str().unwrap()));
}

#[test]
fn the_digest_leads_with_what_came_back() {
    let sandbox = three_plans();
    sandbox.ok("learn mark LRN-001 rejected --plan 2");
    let digest = sandbox.json("learn digest");
    assert_eq!(column(&digest["proposals"], "status"), ["open", "rejected"]);
    assert_eq!(column(&digest["friction"], "rows"), ["2", "1", "1"]);
    let markdown = sandbox.ok("learn digest");
    assert!(markdown.contains("- 003_tolls_work: □ 1 (2026-03-03, 1 to triage)\n"), "{markdown}");
    assert!(markdown.contains(&format!("### Came back (1)\n\n- {SERVICES} (")), "{markdown}");
    sandbox.ok("learn remove LRN-001 --plan 1");
    let repeat = "refused the connection · make test (exit 2) (2 times, last in PLAN_003_tolls_work #2)";
    assert!(sandbox.ok("learn digest").contains(repeat));
}

#[test]
fn a_row_is_one_command_and_one_error_and_takes_one_decision() {
    let sandbox = Sandbox::new();
    let other = failed("make test", "E   KeyError: 'berth'");
    let adapted =
        json!({ "type": "adaptation", "rationale": "Add it", "trigger_observation": 1, "evidence_artifact": "3.log" });
    let runs = [no_database("a.py", 70), other, no_database("b.py", 80), passed("make lint"), adapted];
    plan(&sandbox, 1, "berths", runs);
    assert_eq!(column(&sandbox.json("friction"), "row"), ["2", "3", "2", "6"]);
    assert_eq!(sandbox.json("friction show 2")["passed_at"], Value::Null);
    assert!(sandbox.ok("friction show 2").contains("a.py") && sandbox.ok("friction show 6").contains("Log of #3"));

    assert_eq!(sandbox.ok("friction dismiss 4"), "Dismissed #2 of PLAN_001_berths_work\n");
    assert!(sandbox.ok("friction dismiss 2").starts_with("Dismissed already"));
    learn(&sandbox, 1, 6, SERVICES);
    assert_eq!(statuses(&sandbox), ["dismissed", "curated", "dismissed", "curated"]);
    sandbox.refuses("friction dismiss 3", "curated, by LRN-001");
}

#[test]
fn all_rows_that_fit_a_filter_can_be_dismissed_across_plans() {
    let sandbox = three_plans();
    assert_eq!(column(&sandbox.json("friction --filter 'canal/ SETUP'"), "plan"), ["PLAN_003_tolls_work"]);
    assert_eq!(sandbox.ok("friction dismiss --all --filter refused"), "Dismissed 2 rows of 2 plans\n");
    assert_eq!(statuses(&sandbox), ["curated", "dismissed", "curated", "dismissed"]);
    sandbox.ok("friction restore --all --plan 3");
    assert_eq!(statuses(&sandbox), ["curated", "dismissed", "curated", "new"]);
}

#[test]
fn the_error_is_found_behind_a_long_stderr_and_the_whole_log_can_be_read() {
    let sandbox = Sandbox::new();
    let noise: String = (0..4000).map(|n| format!("warning: option {n} is deprecated\n")).collect();
    let output = format!("API_TOKEN=Vx93kd7Qa1\n{noise}ValueError: 4 cells\nDone\n--- stderr ---\n{noise}");
    let blocker = json!({ "type": "blocker", "action": "raised", "reason": "No login", "needs": "A login" });
    plan(&sandbox, 1, "berths", [failed("make test", &output), blocker]);
    let shown = sandbox.json("friction show 2");
    let excerpt = shown["log"].as_array().unwrap();
    assert_eq!(shown["events"][0]["error"], "ValueError: 4 cells");
    assert!(excerpt.len() < 14 && excerpt.contains(&json!("warning: option 3999 is deprecated")));
    assert!(sandbox.ok("friction show 2").contains("No login; needs: A login"));
    let whole = sandbox.ok("friction show 2 --log");
    assert!(whole.contains("API_TOKEN=[masked]") && whole.matches("deprecated").count() == 8000);
    sandbox.refuses("friction show 1 --log", "has no log");
}

#[test]
fn the_demo_has_a_lesson_that_came_back() {
    let learnings = Sandbox::new().json("--demo learn list");
    let came_back: Vec<&Value> =
        learnings.as_array().unwrap().iter().filter(|one| one["came_back_count"] != 0).collect();
    assert_eq!(came_back[0]["came_back"], json!([{ "plan": "PLAN_012_offline_timetable", "seq": 9 }]));
}

#[test]
fn a_promoted_proposal_is_a_rule_and_keeps_its_status() {
    let sandbox = three_plans();
    sandbox.ok("learn promote LRN-001 --plan 1");
    sandbox.ok("learn promote LRN-001 --plan 2 --as 'Say how shifts overlap'");
    assert!(sandbox.read("AGENTS.md").contains(SERVICES) && sandbox.read("AGENTS.md").contains("Say how shifts"));
    assert_eq!(column(&sandbox.json("rules"), "origin"), ["confirmed"; 2]);
    assert_eq!(column(&sandbox.json("learn list"), "status"), ["open"; 2]);
}

#[test]
fn proposals_reach_the_hook_between_plans() {
    let sandbox = Sandbox::new();
    plan(&sandbox, 1, "berths", [no_database("a.py", 5432), passed("make test")]);
    let proposals =
        ["berths", "tides", "pilots", "tolls", "tugs", "buoys"].map(|what| format!("{SERVICES} for {what}"));
    for proposal in &proposals {
        learn(&sandbox, 1, 2, proposal);
    }
    sandbox.conversation("later", &sandbox.root, [user("Tidy the notes"), agent("The notes are in order.")]);
    let conclusions = column(&sandbox.json("recover 2")["conclusions"], "text");
    assert!(conclusions[0].contains("in order") && conclusions[1].contains(SERVICES), "{conclusions:?}");
    assert_eq!(sandbox.json("recover 2")["current"]["source"], "claude");
    let start = json!({ "hook_event_name": "SessionStart", "source": "startup", "cwd": sandbox.root });
    let handed_over = sandbox.run_with("hook run", &start.to_string()).out;
    assert!(proposals.iter().all(|proposal| handed_over.contains(proposal)), "{handed_over}");
}

#[test]
fn a_proposal_that_is_carried_forward_has_one_status() {
    let sandbox = three_plans();
    let said = sandbox.said("learn add --plan 3 --seq 2 --from-earlier");
    assert!(said.contains("Its proposal is that of LRN-001 of PLAN_001_berths_work"), "{said}");
    let times = |command: &str| sandbox.ok(command).matches("services that").count();
    assert_eq!([times("start"), times("learn digest"), times("learn digest --plan 3")], [1; 3]);
    assert_eq!(sandbox.json("learn list")[0]["also_in"], json!([{ "plan": "PLAN_003_tolls_work", "id": "LRN-001" }]));

    sandbox.ok("learn edit LRN-001 --plan 3 --proposal 'List all the services that a task needs'");
    assert!(times("start") == 1 && sandbox.ok("start").contains("List all the"), "the latest wording stands for both");
    sandbox.ok("learn mark LRN-001 rejected --plan 1");
    assert_eq!(column(&sandbox.json("learn list"), "status"), ["rejected", "open", "rejected"]);
    sandbox.ok("learn remove LRN-001 --plan 1");
    assert_eq!(times("start"), 0);
}

#[test]
fn another_proposal_on_the_same_friction_has_its_own_status() {
    let sandbox = three_plans();
    sandbox.ok("learn mark LRN-001 rejected --plan 1");
    sandbox.ok("learn add --plan 3 --seq 2 --from-earlier --proposal 'Let the gate start the database'");
    assert_eq!(column(&sandbox.json("learn list"), "status"), ["rejected", "open", "open"]);
}

#[test]
fn all_that_stopped_a_plan_has_a_row_and_stays_out_of_derived() {
    let sandbox = Sandbox::new();
    let said = |statement: &str| json!({ "type": "observation", "statement": statement });
    let blocker = |action: &str| json!({ "type": "blocker", "action": action, "reason": "The registry wants a login" });
    let delegation = |state: &str| json!({ "type": "delegation", "delegation_id": "d1", "state": state });
    let events = [
        blocker("raised"),
        blocker("resolved"),
        said("INV-rows: fail: 12 rows were dropped"),
        said("INV-rows: fail: 3 rows were dropped"),
        said("REVIEW: critical: raw input"),
        said("REVIEW: incomplete"),
        delegation("launched"),
        delegation("failed"),
        said("LIMIT: exhausted spend_usd"),
        json!({ "type": "control_pair", "verdict": "non_discriminating" }),
        json!({ "type": "adaptation", "rationale": "Keep them", "trigger_observation": 4 }),
    ];
    plan(&sandbox, 1, "berths", events);
    assert_eq!(column(&sandbox.json("friction"), "row"), ["2", "4", "4", "6", "9", "10", "11", "12"]);
    assert_eq!(sandbox.json("friction show 2")["passed_at"], 3);
    assert!(sandbox.ok("friction").contains("invariant INV-rows failed: 12 rows were dropped"));
    sandbox.ok("friction dismiss 6 9");
    learn(&sandbox, 1, 12, SERVICES);
    assert_eq!(statuses(&sandbox)[..5], ["new", "curated", "curated", "dismissed", "dismissed"]);
    let file = sandbox.read(".dwp/plans/PLAN_001_berths_work/analysis_results/learnings.json");
    assert_eq!(column(&serde_json::from_str::<Value>(&file).unwrap()["derived"], "seq"), ["12"]);
    sandbox.ok("check");

    plan(&sandbox, 2, "rota", [blocker("raised"), delegation("failed")]);
    assert_eq!(column(&sandbox.json("friction --plan 2"), "seen_before_count"), ["1", "0"]);
}

#[test]
fn a_row_can_be_linked_and_unlinked_and_later_plans_follow() {
    let sandbox = three_plans();
    plan(&sandbox, 4, "tugs", [failed("make test", "E   ValueError: two pilots share a shift")]);
    let came_back = || column(&sandbox.json("learn list"), "came_back_count");
    assert_eq!(came_back(), ["1", "1"]);
    sandbox.ok("friction unlink 2 --plan 3");
    assert_eq!(
        (came_back(), &sandbox.json("friction --plan 3")[0]["seen_before"]),
        (vec!["0".into(), "1".into()], &json!([]))
    );
    sandbox.ok("friction link 2 --plan 3");
    assert_eq!(came_back(), ["1", "1"]);

    assert_eq!(
        sandbox.ok("friction link 2 LRN-001 --plan 2"),
        "Linked #2 of PLAN_002_rota_work to LRN-001 of PLAN_001_berths_work\n"
    );
    assert_eq!(came_back()[0], "3");
    sandbox.refuses("friction link 2 LRN-001 --plan 3", "Give --of one of these");
    sandbox.refuses("friction link 2 LRN-001 --plan 1 --of 2", "earlier plan");
    sandbox.refuses("friction unlink 1 --plan 3", "not friction");

    sandbox.ok("learn add --plan 1 --category docs-gap --section Goal --finding Vague --proposal 'Name the port'");
    sandbox.ok("friction link 2 LRN-002 --plan 3");
    let earlier = json!([{ "plan": "PLAN_001_berths_work", "seq": null, "learning": "LRN-002" }]);
    assert_eq!(sandbox.json("friction --plan 3")[0]["seen_before"], earlier);
    assert!(sandbox.ok("friction show 2 --plan 3").contains("Name the port"));
}

#[test]
fn a_save_says_that_the_methods_report_is_behind_and_names_a_near_heading() {
    let sandbox = three_plans();
    let add = "learn add --plan 2 --category docs-gap --finding Vague --proposal Mend --section";
    let said = sandbox.said(&format!("{add} '5.1.4'"));
    assert!(!said.contains("DWP_REPORT") && !said.contains("nearly"), "{said}");
    let report = sandbox.write(".dwp/plans/PLAN_002_rota_work/analysis_results/DWP_REPORT.md", "");
    std::fs::File::options().write(true).open(&report).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    for (typed, heading) in [("Validaton", "Validation"), ("## 3. goal", "Goal"), ("Rollback (optional)", "Rollback")] {
        let said = sandbox.said(&format!("{add} '{typed}'"));
        assert!(
            said.contains(&format!("nearly “{heading}”")) && said.contains("DWP_REPORT.md is now behind"),
            "{said}"
        );
    }
    for typed in ["Validation", "5.1.3", "Gate"] {
        assert!(!sandbox.said(&format!("{add} {typed}")).contains("nearly"), "{typed}");
    }
    assert!(sandbox.said("learn remove LRN-002 --plan 2").contains("DWP_REPORT.md"));
    assert!(sandbox.ok("check").contains("DWP_REPORT.md is now behind"));
    std::fs::write(report, "Rendered again").unwrap();
    assert!(!sandbox.ok("check").contains("DWP_REPORT"));
}
