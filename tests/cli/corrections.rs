//! The user's decisions on corrections.

use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{PROGRAM, Sandbox, TRAIL, agent, column, correction, files_under, lines, user};

fn recorded(words: &str, time: &str) -> String {
    lines([
        json!({"record_type": "conversation", "action_type": "user_correction", "correction": words, "timestamp": time}),
    ])
}

#[test]
fn a_confirmed_message_outlives_its_transcript_with_its_secret_masked() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.conversation(
        "one",
        &sandbox.root,
        [user("Deploy it"), agent("Done."), user("staging wants API_TOKEN=Vx93kd7Qa1")],
    );
    let id = sandbox.id_of("staging");
    sandbox.ok(&format!("corrections confirm {}", &id[..5]));
    std::fs::remove_file(transcript).unwrap();
    assert!(sandbox.ok("start").contains("- staging wants API_TOKEN=[masked] (claude, 2026-03-03, source gone)"));
    assert!(
        files_under(&sandbox.home)
            .iter()
            .all(|path| !String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("Vx93"))
    );
    sandbox.ok(&format!("corrections reword {id} 'Staging needs a token'"));
    assert_eq!(sandbox.id_of("Staging needs"), id);
    sandbox.refuses("corrections add 'staging wants API_TOKEN=Vx93kd7Qa1'", "which now says “Staging needs a token”");
    sandbox.refuses(&format!("corrections retire {id} ffffffff"), "no correction or message has the id ffffffff");
    assert_eq!(column(&sandbox.json("corrections"), "status"), ["confirmed"]);
}

#[test]
fn a_retired_correction_is_handed_over_nowhere_until_it_is_said_again() {
    let sandbox = Sandbox::with_trail(correction("Deploy from the main branch") + &correction("Newer"));
    sandbox.ok(&format!("corrections pin {}", sandbox.id_of("Deploy")));
    assert_eq!(column(&sandbox.json("corrections"), "text")[0], "Deploy from the main branch");
    sandbox.ok(&format!("corrections retire {}", sandbox.id_of("Deploy")));
    let everything = sandbox.ok("recover 4") + &sandbox.ok("hook run") + &sandbox.ok("corrections");
    assert!(!everything.contains("main branch") && everything.contains("1 retired"), "{everything}");
    sandbox.append(TRAIL, recorded("Deploy from the main branch", "2026-03-02T09:00:00Z"));
    assert!(!sandbox.ok("start").contains("main branch"), "an old record is not news");
    sandbox.write(TRAIL, recorded("Deploy from the main branch", "2126-01-01T09:00:00Z"));
    assert!(sandbox.ok("start").contains("said again after retiring"));
}

#[test]
fn a_retired_candidate_comes_back_as_a_candidate() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user("Add fares"), agent("Done."), user("No, never round the fares")]);
    sandbox.ok(&format!("corrections retire {}", sandbox.id_of("No, never")));
    let mut again = user("No, never round the fares");
    again["timestamp"] = "2126-01-01T09:00:00Z".into();
    sandbox.conversation("two", &sandbox.root, [user("Add times"), agent("Done."), again]);
    assert_eq!(column(&sandbox.json("corrections"), "status"), ["candidate"]);
}

#[test]
fn a_message_and_its_record_were_said_once() {
    let words = "No, never round the fares";
    let sandbox = Sandbox::with_trail(recorded(words, "2026-03-03T10:20:00Z"));
    sandbox.conversation("one", &sandbox.root, [user("Add fares"), agent("Done."), user(words)]);
    assert_eq!(sandbox.json("corrections")[0]["sightings"].as_array().unwrap().len(), 2);
    assert!(!sandbox.ok("corrections").contains('×'));
    sandbox.append(TRAIL, recorded(words, "2026-03-09T10:00:00Z"));
    assert!(sandbox.ok("corrections").contains("×2"));
    assert_eq!(sandbox.json("rules")[0]["again"], 1);
}

#[test]
fn adding_confirmed_words_keeps_where_and_since_when_they_were_said() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.conversation("one", &sandbox.root, [user("Add fares"), agent("Done."), user("Use pnpm")]);
    sandbox.ok(&format!("corrections confirm {}", sandbox.id_of("Use pnpm")));
    std::fs::remove_file(transcript).unwrap();
    let before = sandbox.json("corrections");
    sandbox.ok("corrections add 'Use pnpm'");
    assert!(before[0]["since"].is_string());
    assert_eq!(sandbox.json("corrections"), before);
}

#[test]
fn masking_the_users_own_words_is_announced() {
    let sandbox = Sandbox::new();
    let notes = sandbox.json("corrections add 'Log in with API_TOKEN=Vx93kd7Qa1'")["notes"].to_string();
    assert!(notes.contains("seem to hold a secret") && !notes.contains("Vx93"), "{notes}");
    assert_eq!(sandbox.json("corrections add 'Use pnpm'")["notes"], json!([]));
}

#[test]
fn a_huge_message_is_confirmed_only_in_fewer_words() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user("Use pnpm"), user(format!("Huge {}", "word ".repeat(20_000)))]);
    let (small, huge) = (sandbox.id_of("Use pnpm"), sandbox.id_of("Huge"));
    sandbox.refuses(&format!("corrections confirm {small} {huge}"), "a rule may have 64 KiB");
    assert_eq!(sandbox.json("rules"), json!([]));
    sandbox.ok(&format!("corrections confirm {huge} --as 'Be brief'"));
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Be brief"]);
}

fn block(words: &str, id: &str) -> String {
    format!("<!-- dwp-tui:begin -->\n\n- {words} <!-- id:{id} -->\n\n<!-- dwp-tui:end -->\n")
}

fn add(sandbox: &Sandbox, arguments: &str) -> String {
    std::fs::create_dir_all(sandbox.path("../home/claude")).unwrap();
    sandbox.json(&format!("corrections add {arguments}"))["id"].as_str().unwrap().to_owned()
}

fn content(sandbox: &Sandbox, file: &str) -> String {
    std::fs::read_to_string(sandbox.path(file)).unwrap_or_default()
}

#[test]
fn promoting_and_retiring_at_once_leave_no_line() {
    let sandbox = Sandbox::new();
    for berth in 0..5 {
        let id = add(&sandbox, &format!("'Never touch berth {berth}'"));
        let start = |verb: &str| {
            let mut command = sandbox.command(PROGRAM);
            command.args(["corrections", verb, &id]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
        };
        ["promote", "retire"].map(start).into_iter().for_each(|mut child| _ = child.wait().unwrap());
    }
    assert_eq!((sandbox.json("rules"), content(&sandbox, "AGENTS.md")), (json!([]), String::new()));
}

#[test]
fn a_change_of_scope_that_was_cut_short_is_finished_by_running_it_again() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, "'Answer briefly' --promote");
    let teams = content(&sandbox, "AGENTS.md");
    sandbox.ok(&format!("corrections scope {id} user"));
    std::fs::remove_file(sandbox.path("../home/claude/CLAUDE.md")).unwrap();
    sandbox.write("AGENTS.md", teams);
    sandbox.ok(&format!("corrections scope {id} user"));
    assert!(
        content(&sandbox, "AGENTS.md").is_empty() && content(&sandbox, "../home/claude/CLAUDE.md").contains("briefly")
    );
}

#[test]
fn a_retired_rule_whose_line_is_back_is_named_until_it_is_retired_again() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, "'Deploy on Fridays'");
    sandbox.ok(&format!("corrections retire {id}"));
    sandbox.write("AGENTS.md", block("Deploy on Fridays", &id));
    assert!(sandbox.run_with("rules", "").err.contains("is retired, but agents still load its line at AGENTS.md:3"));
    sandbox.ok(&format!("corrections retire {id}"));
    let listed = sandbox.run_with("rules", "").err + &content(&sandbox, "AGENTS.md");
    assert!(!listed.contains("Fridays"), "{listed}");
}

#[test]
fn a_projects_line_cannot_reword_a_rule_for_all_projects() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, "'Answer briefly' --scope user --promote");
    sandbox.write("AGENTS.md", block("Answer at length", &id));
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Answer briefly"]);
    std::fs::remove_dir_all(sandbox.path("../home/.local")).ok();
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Answer briefly"], "with only the user's own line to go by");
}

#[test]
fn a_tracked_trail_comes_after_the_users_own_rules_and_brings_back_none() {
    let sandbox = Sandbox::new();
    add(&sandbox, "'Use pnpm'");
    sandbox.ok(&format!("corrections retire {}", add(&sandbox, "'Deploy on Fridays'")));
    let later = "2126-01-01T09:00:00Z";
    sandbox.write(TRAIL, recorded("Use yarn", later) + &recorded("Deploy on Fridays", later));
    sandbox.commit_all();
    let all = sandbox.json("corrections");
    assert_eq!(
        (column(&all, "text"), &all[1]["marks"]),
        (vec!["Use pnpm".into(), "Use yarn".into()], &json!(["the repository's"]))
    );
    sandbox.ok(&format!("corrections confirm {}", sandbox.id_of("Use yarn")));
    assert!(!sandbox.ok("start").contains("the repository's"), "the user has made it their own");
}

#[test]
fn a_message_that_is_dated_ahead_of_the_clock_does_not_repeat_its_own_rule() {
    let sandbox = Sandbox::new();
    let mut ahead = user("No, never round the fares");
    ahead["timestamp"] = "2126-01-01T09:00:00Z".into();
    sandbox.conversation("one", &sandbox.root, [user("Add fares"), agent("Done."), ahead]);
    sandbox.ok(&format!("corrections confirm {}", sandbox.id_of("No, never")));
    assert_eq!(sandbox.json("rules")[0]["again"], 0);
}
