//! Suggestions, rules, whether they were said again, and drafting by a stand-in agent.

use serde_json::{Value, json};

use crate::sandbox::{CONFIG, Sandbox, agent, column, lines, user};

const LINT: [&str; 3] =
    ["run the linter before you commit", "please lint before committing", "Run the linter, then commit."];

/// A conversation in which `words` were typed at `time`.
fn say(sandbox: &Sandbox, time: &str, words: &str) {
    let id = format!("talk-{}", time.replace(':', ""));
    let records = [user("Try it"), agent("Shall I go on?"), user("yes please"), agent("Done."), user(words)];
    let timed = records.map(|mut record| {
        record["timestamp"] = json!(time);
        record
    });
    sandbox.conversation(&id, &sandbox.root, timed);
}

fn history() -> Sandbox {
    let sandbox = Sandbox::new();
    for (day, words) in (1..).zip(LINT) {
        say(&sandbox, &format!("2026-03-0{day}T09:00:00Z"), words);
    }
    sandbox
}

fn of_kind(sandbox: &Sandbox, kind: &str) -> Vec<Value> {
    sandbox.json("suggest --all").as_array().unwrap().iter().filter(|one| one["kind"] == kind).cloned().collect()
}

fn repeat_id(sandbox: &Sandbox) -> String {
    of_kind(sandbox, "repeat")[0]["id"].as_str().unwrap().to_owned()
}

#[test]
fn one_request_in_three_conversations_is_suggested_once_and_reaches_no_agent() {
    let sandbox = history();
    let [repeat] = &of_kind(&sandbox, "repeat")[..] else { panic!("{}", sandbox.ok("suggest")) };
    assert_eq!((&repeat["conversations"], column(&repeat["messages"], "text").len()), (&json!(3), 3));
    assert!(of_kind(&sandbox, "lasting").is_empty(), "a message is in one suggestion at most");
    assert_eq!((sandbox.json("rules"), &sandbox.json("start")["corrections"]), (json!([]), &json!([])));
}

#[test]
fn a_message_sent_again_within_minutes_is_no_repeat() {
    let sandbox = Sandbox::new();
    ["00", "02", "05"].iter().for_each(|minute| say(&sandbox, &format!("2026-03-01T09:{minute}:00Z"), LINT[0]));
    assert!(of_kind(&sandbox, "repeat").is_empty());
}

#[test]
fn an_accepted_suggestion_keeps_its_evidence_and_shows_when_it_is_said_again() {
    let sandbox = history();
    let id = repeat_id(&sandbox);
    sandbox.ok(&format!("corrections confirm {id} --as 'Run the linter before each commit'"));
    assert!(of_kind(&sandbox, "repeat").is_empty());
    std::fs::remove_dir_all(sandbox.path("../home/claude")).unwrap();
    let counts = || {
        sandbox
            .json("rules")
            .as_array()
            .unwrap()
            .iter()
            .map(|rule| (rule["said"].as_array().unwrap().len(), rule["again"].clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(counts(), [(3, json!(0))]);

    sandbox.ok("corrections add 'Give times in UTC'");
    say(&sandbox, "2999-01-01T09:00:00Z", "you didn't run the linter before the commit");
    say(&sandbox, "2999-01-02T09:00:00Z", "never run the linter before a commit");
    assert_eq!(counts(), [(4, json!(1)), (0, json!(0))]);
    let complaint = sandbox.id_of("you didn't");
    std::fs::remove_dir_all(sandbox.path("../home/claude")).unwrap();
    assert_eq!(counts(), [(4, json!(1)), (0, json!(0))], "it went with its transcript");
    sandbox.ok(&format!("rules reject {id} {complaint}"));
    assert!(counts().contains(&(3, json!(0))));
}

#[test]
fn a_dismissed_suggestion_stays_dismissed_when_its_group_grows() {
    let sandbox = history();
    sandbox.ok(&format!("corrections dismiss {}", repeat_id(&sandbox)));
    for (day, words) in (1..).zip(["lint before you commit it", "linter, before the commit", "run lint and commit"]) {
        say(&sandbox, &format!("2026-02-0{day}T09:00:00Z"), words);
    }
    assert!(of_kind(&sandbox, "repeat").is_empty());
}

#[test]
fn a_hand_written_rule_is_watched_and_not_suggested() {
    let sandbox = history();
    sandbox.write("AGENTS.md", "# Ours\n\n- Run the linter before you commit\n");
    let rules = sandbox.json("rules");
    assert_eq!((column(&rules, "origin"), rules[0]["said"].as_array().unwrap().len()), (vec!["file".to_owned()], 3));
    assert!(of_kind(&sandbox, "repeat").is_empty() && !sandbox.ok("recover 1").contains("Run the linter before"));
}

#[test]
fn messages_say_how_much_they_read_like_a_rule() {
    let sandbox = Sandbox::new();
    say(&sandbox, "2026-03-01T09:00:00Z", "From now on give heights in metres");
    let scores = |words: &str| sandbox.json(&format!("messages {words}"))[0]["lasting"].as_f64().unwrap();
    assert!(scores("metres") > 0.5 && scores("yes") < 0.1);
    assert_eq!(of_kind(&sandbox, "lasting")[0]["text"], "From now on give heights in metres");
}

#[cfg(unix)]
#[test]
fn an_agent_drafts_only_with_consent_and_only_suggestions_with_real_evidence() {
    let sandbox = history();
    let (sent, reply) = (sandbox.path("../home/sent"), sandbox.path("../home/reply"));
    let ask = format!(
        "[claude]\nask = ['sh', '-c', 'cat > \"$0\"; cat \"$1\"', '{}', '{}']",
        sent.display(),
        reply.display()
    );
    sandbox.write(CONFIG, ask);
    sandbox.refuses("suggest --agent claude", "--yes");
    assert!(sandbox.ok("suggest --agent claude --dry-run").contains(LINT[1]) && !sent.exists());

    sandbox.write("../home/reply", "No idea");
    sandbox.refuses("suggest --agent claude --yes", "No idea");
    let rules = json!({ "rules": [{ "text": "Lint first", "evidence": [sandbox.id_of("please lint")] }, { "text": "Made up", "evidence": ["0"] }] });
    sandbox.write("../home/reply", format!("Here:\n```json\n{rules}\n```\n"));
    sandbox.ok("suggest --agent claude --yes");
    assert_eq!(column(&of_kind(&sandbox, "drafted").into(), "text"), ["Lint first"]);
    assert_eq!(sandbox.json("rules"), json!([]));

    sandbox.ok(&format!("corrections dismiss {}", of_kind(&sandbox, "drafted")[0]["id"].as_str().unwrap()));
    std::fs::remove_file(&sent).unwrap();
    sandbox.ok("suggest --agent claude --yes");
    assert!(!sent.exists(), "nothing was new");
    say(&sandbox, "2026-04-01T09:00:00Z", "give heights in metres");
    sandbox.write("../home/reply", rules.to_string().replace("Lint first", "Check the style"));
    sandbox.ok("suggest --agent claude --yes");
    let prompt = std::fs::read_to_string(&sent).unwrap();
    assert!(prompt.contains("in metres") && prompt.contains("Lint first") && !prompt.contains(LINT[1]), "{prompt}");
    assert!(of_kind(&sandbox, "drafted").is_empty(), "what was dismissed came back in other words");
    assert!(sandbox.ok("suggest --agent claude --resend --dry-run").contains(LINT[1]));
}

#[test]
fn facts_in_an_instruction_file_are_no_rules_and_a_lead_in_gives_an_item_its_sense() {
    let sandbox = Sandbox::new();
    let file = "# Ours\n\nA ferry site.\n\n**Never round heights.** Pilots use them.\n\n- `make docs`: Build the docs.\n\n\
                ## Forbidden\nThese can lose a day of data:\n- `make wipe`\n\nInstead:\n- Ask the keeper\n";
    sandbox.write("AGENTS.md", file);
    let expected = ["**Never round heights.** Pilots use them.", "Forbidden: `make wipe`", "Ask the keeper"];
    assert_eq!(column(&sandbox.json("rules"), "text"), expected);
}

#[test]
fn a_memory_is_suggested_until_it_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user("Add fares")]);
    let project = sandbox.root.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let memory = "---\nname: units\nmetadata:\n  type: feedback\n---\n\nGive heights in metres.\n";
    sandbox.write(&format!("../home/claude/projects/{project}/memory/units.md"), memory);
    let [remembered] = &of_kind(&sandbox, "remembered")[..] else { panic!("{}", sandbox.ok("suggest")) };
    sandbox.ok(&format!("corrections confirm {}", remembered["id"].as_str().unwrap()));
    assert!(of_kind(&sandbox, "remembered").is_empty());
    assert_eq!(column(&sandbox.json("rules"), "text"), ["Give heights in metres."]);
}

#[test]
fn prompts_outlive_their_transcripts_and_count_once() {
    let sandbox = Sandbox::new();
    say(&sandbox, "2026-03-01T09:00:00Z", LINT[0]);
    let prompt = |words: &str, time: &str, folder: &str| {
        let time: jiff::Timestamp = time.parse().unwrap();
        json!({"display": words, "timestamp": time.as_millisecond(), "project": sandbox.root.with_file_name(folder)})
    };
    let history = [
        prompt(LINT[1], "2026-01-01T09:00:00Z", "shop"),
        prompt(LINT[2], "2026-01-02T09:00:00Z", "shop"),
        prompt("run the linter before you commit it", "2026-01-03T09:00:00Z", "shop-old"),
        prompt(LINT[0], "2026-03-01T08:58:00Z", "shop"),
    ];
    sandbox.write("../home/claude/history.jsonl", lines(history));
    assert_eq!(column(&of_kind(&sandbox, "repeat")[0]["messages"], "text"), [LINT[0], LINT[2], LINT[1]]);
}

#[test]
fn a_report_gives_a_rule_the_count_that_the_list_of_rules_found() {
    let sandbox = Sandbox::new();
    for (id, words) in [("a", "run the linter first"), ("b", "you didn't run the linter"), ("c", "run the linter")] {
        sandbox.conversation(id, &sandbox.root, [user("Add a fare table"), user(words)]);
    }
    sandbox.ok("corrections add 'Always run the linter'");
    assert_eq!(sandbox.json("rules")[0]["said"].as_array().unwrap().len(), 3);
    let report = sandbox.ok("recover 0");
    assert!(report.contains("Always run the linter (said 3 times)"), "{report}");
}
