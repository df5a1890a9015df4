//! The user's decisions on corrections.

use serde_json::json;

use crate::sandbox::{Sandbox, TRAIL, agent, column, correction, files_under, lines, user};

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
fn a_retired_opening_message_is_not_the_task() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user("Always deploy\n\nfrom the main branch"), agent("Done.")]);
    sandbox.ok(&format!("corrections retire {}", sandbox.id_of("Always")));
    let report = sandbox.ok("recover 4");
    assert!(!report.contains("main branch") && report.contains("(a retired correction)"), "{report}");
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
