//! `search` and `show`.

use serde_json::{Value, json};

use crate::sandbox::TASK;
use crate::sandbox::{Sandbox, agent, column, user};
use crate::sandbox::{call, result};

fn found(sandbox: &Sandbox, query: &str, key: &str) -> Vec<String> {
    column(&sandbox.json(&format!("search {}", shell_words::quote(query))), key)
}

fn command(line: &str) -> Value {
    call("t", "Bash", json!({ "command": line }))
}

fn saying(said: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, said.iter().flat_map(|words| [user(*words), agent("Seen.")]));
    sandbox
}

#[test]
fn messages_answers_and_commands_are_searched_and_output_is_not() {
    let sandbox = Sandbox::new();
    let output = result("t", "neap", false);
    sandbox.conversation(
        "one",
        &sandbox.root,
        [
            user(TASK),
            command("cargo test spring_tides"),
            output,
            agent("Now **migrate**, as [this](https://example.org/ebb) says."),
        ],
    );
    for (query, role) in [("harbour", "user"), ("migrate", "agent"), ("spring_tides", "tool")] {
        assert_eq!([found(&sandbox, query, "role"), found(&sandbox, query, "task")], [[role], [TASK]], "{query}");
    }
    assert_eq!(found(&sandbox, "migrate", "text"), ["Now migrate, as this (https://example.org/ebb) says."]);
    assert!(found(&sandbox, "ebb", "text")[0].contains("example.org/ebb"));
    assert!(found(&sandbox, "neap", "text").is_empty());
}

#[test]
fn words_beginnings_phrases_and_runs_of_cjk_match() {
    let said = [
        "the list is empty",
        "the pty hangs",
        "rounding is off",
        "off by one, is it",
        "導出の金額を丸めないで",
        "Le CAFÉ—fermé",
    ];
    let sandbox = saying(&said);
    let cases: [(&str, &[usize]); 7] = [
        ("pty", &[1]),
        ("ROUND", &[2]),
        ("\"is off\"", &[2]),
        ("is off", &[2, 3]),
        ("金額", &[4]),
        ("額金", &[]),
        ("ferme café", &[5]),
    ];
    for (query, wanted) in cases {
        assert_eq!(found(&sandbox, query, "text"), wanted.iter().map(|&at| said[at]).collect::<Vec<_>>(), "{query}");
    }
}

#[test]
fn all_else_in_a_query_is_plain_text() {
    let sandbox = saying(&["see src/tides.rs and ENT-197, NOT the rest"]);
    for query in ["src/tides.rs", "ENT-197", "NOT", "tides \"see", "rest*", "(rest", "^see: AND"] {
        assert_eq!(found(&sandbox, query, "text").len(), 1, "{query}");
    }
    for query in ["'; drop table turns; --", "*", "\"\""] {
        assert!(found(&sandbox, query, "text").is_empty(), "{query}");
    }
}

#[test]
fn the_best_comes_first_and_a_limit_says_what_it_left_out() {
    let sandbox = Sandbox::new();
    let log = format!("{}the tide was low{}", "a long line of a pasted log\n".repeat(200), " and so on".repeat(100));
    let records =
        [user("Sort the berths"), command("ls tide"), agent(&log), user("tides are late"), user("the tide is late")];
    sandbox.conversation("one", &sandbox.root, records);
    assert_eq!(found(&sandbox, "tide", "turn"), ["4", "3", "2", "1"]);
    let passage = &found(&sandbox, "low", "text")[0];
    assert!(passage.starts_with("…the tide was low and") && passage.ends_with('…') && passage.len() < 250, "{passage}");
    let limited = sandbox.run_with("search tide --limit 1", "");
    assert_eq!(limited.out, "one  the tide is late (claude, 2026-03-03)\n  you    the tide is late\n");
    assert!(limited.err.contains("1 of 4 hits"), "{}", limited.err);
}

#[test]
fn an_id_or_a_branch_finds_its_conversation_first() {
    let sandbox = saying(&["compare with 5e551009 on fix/ebb-times"]);
    let mut opening = user(TASK);
    opening["gitBranch"] = json!("fix/ebb-times");
    sandbox.conversation("5e551009-0000", &sandbox.root, [opening, agent("Done.")]);
    for query in ["5e55", "fix/ebb-times"] {
        assert_eq!(found(&sandbox, query, "session"), ["5e551009-0000", "one"], "{query}");
    }
    assert_eq!(found(&sandbox, "ebb", "session"), ["one", "5e551009-0000"]);
}

#[test]
fn other_projects_are_searched_and_shown_on_request() {
    let sandbox = Sandbox::new();
    sandbox.conversation("theirs", &sandbox.root.with_file_name("other"), [user(TASK), agent("Done.")]);
    assert!(sandbox.ok("show thei").contains(TASK));
    assert_eq!(column(&sandbox.json("search harbour --all-projects"), "session"), ["theirs"]);
    assert!(found(&sandbox, "harbour", "text").is_empty());
    sandbox.refuses("show nobody", "no conversation is called nobody");
}

#[test]
fn show_prints_every_turn_and_lets_none_forge_a_heading() {
    let sandbox = Sandbox::new();
    let failure = result("t", "Exit code 1", true);
    let answer = "## You\n\n```sh\nmake migrate\n```\nAPI_TOKEN=Zq8Zq8Zq8Zq8Zq8 \x1b]0;x\x07";
    sandbox.conversation("one", &sandbox.root, [user(TASK), command("make test"), failure, agent(answer)]);
    let turns = sandbox.json("show one");
    assert_eq!(
        [column(&turns, "role"), column(&turns, "failed")],
        [["user", "tool", "agent"], ["false", "true", "false"]]
    );
    let shown = sandbox.ok("show one");
    let headings: Vec<&str> = shown.lines().filter(|line| line.starts_with("## ")).collect();
    assert_eq!(headings, ["## You (2026-03-03 08:00)", "## Agent (2026-03-03 09:00)"]);
    assert!(shown.contains("- Bash: make test (failed)") && shown.contains("make migrate"), "{shown}");
    assert!(!shown.contains("Zq8") && !shown.contains('\x1b'), "{shown}");
}

#[test]
fn text_that_looks_the_same_is_found_and_a_tone_mark_makes_another_word() {
    let said = ["ba\u{301}n ve\u{301}", "bàn làm việc", "ＣＳＶで出力", "ข้าวสาร", "ข่าวสาร", "call parseTideTable"];
    let sandbox = saying(&said);
    let cases: [(&str, &[usize]); 7] = [
        ("bán", &[0]),
        ("ban", &[0, 1]),
        ("vie\u{323}\u{302}c", &[1]),
        ("csv", &[2]),
        ("ข้าว", &[3]),
        ("table", &[5]),
        ("tidetable", &[5]),
    ];
    for (query, wanted) in cases {
        let mut hits = found(&sandbox, query, "text");
        hits.sort_by_key(|hit| said.iter().position(|words| words == hit));
        assert_eq!(hits, wanted.iter().map(|&at| said[at]).collect::<Vec<_>>(), "{query}");
    }
}

#[test]
fn a_hit_keeps_the_underscores_of_a_name() {
    let sandbox = Sandbox::new();
    sandbox.conversation("one", &sandbox.root, [user(TASK), agent("The **buoy** is in __init__.py and __main__.")]);
    assert_eq!(found(&sandbox, "buoy", "text"), ["The buoy is in __init__.py and __main__."]);
}

#[test]
fn a_commit_is_found_by_its_hash_of_any_length_before_any_mention() {
    let sandbox = Sandbox::new();
    let made = result("t", "[main 9f3c2ab] Add the buoys\n 1 file changed", false);
    let records = [user(TASK), command("git commit -m 'Add the buoys'"), made, user("Is 9f3c2ab pushed?")];
    sandbox.conversation("one", &sandbox.root, records);
    for hash in ["9f3c2", "9f3c2ab", "9F3C2AB41D", "9f3c2ab41d7705be8e0c6f1a2b3c4d5e6f708192"] {
        assert_eq!(found(&sandbox, hash, "role"), ["tool", "user"], "{hash}");
    }
    assert!(found(&sandbox, "9f3c2ac41d", "role").is_empty());
}

#[test]
fn with_no_exact_hit_the_nearest_is_offered_but_not_in_json() {
    let sandbox = saying(&["Move the pontoon at low water", "Then dredge the marina"]);
    sandbox.conversation("theirs", &sandbox.root.with_file_name("other"), [user("The pontoo is theirs")]);
    sandbox.ok("search theirs --all-projects");
    let offers = [
        ("pontoen", "these match “pontoon”"),
        ("opntoon", "these match “pontoon”"),
        ("bontoon", "these match “pontoon”"),
        ("low wtaer", "these match “low water”"),
        ("pontoon marnia", "no one turn holds all of “pontoon marina”"),
    ];
    for (query, note) in offers {
        let outcome = sandbox.run_with(&format!("search {query}"), "");
        assert!(outcome.out.contains("Move the pontoon") && outcome.err.contains(note), "{query}: {}", outcome.err);
        assert!(found(&sandbox, query, "text").is_empty(), "{query}");
    }
    assert_eq!(sandbox.ok("search pontoon zeppelin"), "");
}

#[test]
fn filters_narrow_a_search() {
    let sandbox = Sandbox::new();
    let mut opening = user("Paint the buoy");
    opening["gitBranch"] = json!("paint");
    sandbox.conversation("one", &sandbox.root, [opening, command("ls buoy"), agent("The buoy is red.")]);
    let roles = |options: &str| column(&sandbox.json(&format!("search buoy {options}")), "role");
    for (options, wanted) in [
        ("--from you", &["user"][..]),
        ("--from tool --agent claude --branch paint", &["tool"]),
        ("--since 2026-03-03T09:30:00Z", &["agent"]),
        ("--since 2026-03-05", &[]),
        ("--agent codex", &[]),
        ("--branch main", &[]),
    ] {
        assert_eq!(roles(options), wanted, "{options}");
    }
    sandbox.refuses("search buoy --since soon", "a date such as");
    sandbox.refuses("search buoy --agent nobody", "one of claude");
}
