use serde_json::{Value, json};

use crate::sandbox::{LEARNINGS, PLAN, Sandbox, column};

const ADD: &str = "learn add --category docs-gap --seq 2 --finding 'It was “stale”' --proposal 'Mend it'";

/// Adding the same words twice saves them once, so each entry needs its own.
fn another(n: usize) -> String {
    ADD.replace("It was", &format!("Page {n} was"))
}

fn with_an_entry() -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.add_plan().ok(ADD), "LRN-001\n");
    sandbox
}

#[test]
fn a_new_file_has_the_methods_own_layout() {
    insta::assert_snapshot!(with_an_entry().read(LEARNINGS));
}

#[test]
fn a_hand_made_file_keeps_its_bytes_and_its_encoding() {
    let sandbox = with_an_entry();
    let odd = sandbox
        .read(LEARNINGS)
        .replace("\"Mend it\"", "\"caf\\u00e9 ] \\\\\"   ")
        .replace("LRN-001", "LRN-041")
        .replace('\n', "\r\n");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    sandbox.write(LEARNINGS, utf16(&odd));
    let added = sandbox.run_with(ADD, "");
    assert!(added.out == "LRN-042\n" && added.err.contains("byte-order mark"));
    sandbox.ok("learn edit LRN-042 --section Goal --seq ''");
    assert_eq!(sandbox.json("learn list")[1]["anchor"], json!({ "section": "Goal" }));
    sandbox.ok("learn remove LRN-042");
    assert_eq!(std::fs::read(sandbox.path(LEARNINGS)).unwrap(), utf16(&odd));
    assert_eq!(sandbox.ok(ADD), "LRN-043\n");
}

#[test]
fn a_bad_entry_is_refused_with_its_field() {
    let sandbox = with_an_entry();
    let before = sandbox.read(LEARNINGS);
    let long = format!("--section {}", "界".repeat(65));
    let faults = [
        ("--seq 9", "nearest: #3"),
        ("--section a/b", "no slashes"),
        (&long, "65 characters"),
        ("--section build.example.com", "no host"),
        ("--section 'Goal | Context'", "break the table"),
        ("--finding 'see /home/feed/notes.txt'", "user path"),
        ("--finding ' '", "blank"),
        ("--proposal 'in /Users/me/x'", "character 4"),
        ("--finding 'with API_TOKEN=Vx93kd7Qa1'", "a secret"),
        ("--finding 'with API_TOKEN\x1b[0m=Vx93kd7Qa1'", "a secret"),
    ];
    for (flags, because) in faults {
        sandbox.refuses(&format!("learn edit LRN-001 {flags}"), because);
    }
    sandbox.refuses(&ADD.replace("--seq 2", ""), "--unanchored");
    assert_eq!(sandbox.read(LEARNINGS), before);
}

#[test]
fn a_file_that_is_not_sound_is_never_replaced() {
    let sandbox = with_an_entry();
    let sound = sandbox.read(LEARNINGS);
    let broken = [
        (String::new(), "learnings.json:1: it is empty"),
        ("[]".to_owned(), "not a JSON object"),
        (sound.replacen("\n  ]", ",\n  ]", 1), "learnings.json:13: it is not valid JSON: trailing comma"),
        (sound.replace("  \"derived\"", "<<<<<<< ours\n  \"derived\""), "merge-conflict"),
        (sound.replace("v1.json", "v2.json"), "only learnings-record v1"),
        (sound.replace("\"id\"", "\"author\": \"x\", \"id\""), "LRN-001: `author` is not a key"),
        (sound.replace("LRN-001", "LRN-999"), "LRN-999"),
    ];
    for (content, because) in broken {
        sandbox.write(LEARNINGS, &content);
        sandbox.refuses(&another(1), because);
        assert_eq!(sandbox.read(LEARNINGS), content);
    }
}

#[test]
fn sixteen_writers_lose_nothing() {
    let sandbox = with_an_entry();
    let sandbox = &sandbox;
    assert_eq!(sandbox.ok(ADD), "LRN-001\n");
    std::thread::scope(|scope| {
        (0..16).for_each(|n| _ = scope.spawn(move || [sandbox.ok(&another(n)), sandbox.ok("friction dismiss 3")]))
    });
    assert_eq!(column(&sandbox.json("learn list"), "id"), (1..=17).map(|n| format!("LRN-{n:03}")).collect::<Vec<_>>());
}

#[test]
fn sync_derives_as_the_method_does_and_check_finds_the_rest() {
    let sandbox = with_an_entry();
    sandbox.ok("check");
    sandbox
        .journal(4, [json!({ "type": "gate_run" }), json!({ "type": "intervention", "description": "" })])
        .append(&format!("{PLAN}/journal.ndjson"), "torn\n");
    sandbox
        .journal(6, [json!({ "type": "refusal", "reason": "past the damage" })])
        .refuses("check", "`derived` is stale");
    sandbox.ok("learn sync");
    let sound = sandbox.read(LEARNINGS);
    assert_eq!(
        column(&serde_json::from_str::<Value>(&sound).unwrap()["derived"], "reason"),
        ["exit_code=101", "Out of scope", "exit_code=None", "(no recorded description)"]
    );
    assert_eq!(column(&sandbox.json("friction"), "seq").last().unwrap(), "6");
    sandbox.ok(&another(1));
    for (from, to, because) in [
        ("LRN-002", "LRN-001", "LRN-001: this id is used more than once"),
        ("\"seq\": 2\n      }", "\"seq\": 70}", "LRN-001: seq: no event #70"),
        ("Mend it", "API_TOKEN=Vx93kd7Qa1", "LRN-002: proposal: a secret"),
    ] {
        let whole = sandbox.read(LEARNINGS);
        sandbox.write(LEARNINGS, whole.replace(from, to));
        sandbox.refuses(&format!("check {LEARNINGS}"), because);
        if to == "LRN-001" {
            sandbox.refuses("learn remove LRN-001", "used more than once");
        }
        sandbox.write(LEARNINGS, whole);
    }
}

#[test]
fn the_digest_spans_workspaces_and_no_cell_is_a_formula() {
    let (here, there) = (with_an_entry(), with_an_entry());
    here.ok("learn add --category spec-gap --unanchored --finding '=1+1' --proposal '-2;@x'");
    let roots = format!("--root . '{}'", there.root.display());
    let digest = here.json(&format!("learn digest {roots}"));
    assert_eq!(
        [&digest["plans"], &digest["entries"], &digest["unanchored"], &digest["categories"]["docs-gap"]],
        [2, 3, 1, 2]
    );
    assert_eq!(digest["recurring"][0].as_array().unwrap().len(), 2);
    let elsewhere = format!("learn digest --root '{}' --plan PLAN_007_tide_tables", there.root.display());
    assert_eq!(Sandbox::new().json(&elsewhere)["entries"], 1);
    assert!(here.ok("learn digest --csv").ends_with("\"'=1+1\",\"'-2;@x\",\"open\",\"0\"\n"));
}

#[test]
fn the_same_entry_from_many_writers_at_once_is_saved_once() {
    let sandbox = Sandbox::new();
    sandbox.add_plan();
    let ids: Vec<String> = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..8).map(|_| scope.spawn(|| sandbox.ok(ADD))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    assert_eq!(ids, ["LRN-001\n"; 8]);
    assert_eq!(sandbox.ok(&another(1)), "LRN-002\n");
}

#[test]
fn two_copies_of_a_plan_never_share_an_id() {
    let sandbox = with_an_entry();
    for name in ["contract.json", "manifest.json", "journal.ndjson"] {
        sandbox.write(&format!("lane/{PLAN}/{name}"), sandbox.read(&format!("{PLAN}/{name}")));
    }
    sandbox.git("init lane");
    assert_eq!(sandbox.ok(&format!("-C lane {}", another(1))), "LRN-002\n");
    assert_eq!(sandbox.ok(&another(2)), "LRN-003\n");
}

#[test]
fn line_breaks_are_folded_and_a_copied_reason_is_pointed_out() {
    let sandbox = Sandbox::new();
    let add =
        "learn add --category spec-gap --seq 3 --finding 'Out of\r\n\n  scope.' --proposal 'Open /home/feed | soon'";
    let added = sandbox.add_plan().run_with(add, "");
    assert!(added.err.contains("Line breaks are folded") && added.err.contains("only repeats the recorded reason"));
    assert_eq!(column(&sandbox.json("learn list"), "finding"), ["Out of scope."]);
    assert!(sandbox.ok("check").contains("LRN-001: The finding only repeats"));
    let edited = sandbox.run_with("learn edit LRN-001 --finding 'The scope left out the tests, so all was out'", "");
    assert_eq!(edited.err, "");
}

#[test]
fn check_finds_what_the_method_would_refuse() {
    let sandbox = with_an_entry();
    let sound = sandbox.read(LEARNINGS);
    for (from, to, because) in [
        ("\"seq\": 2\n      }", "\"seq\": 2.0}", "LRN-001: `anchor` must be"),
        ("Mend it", "Mend\\nit", "LRN-001: proposal: a line break"),
        ("Out of scope", "Not in /home/maria/quay", "event #3 holds an absolute user path"),
    ] {
        sandbox.write(LEARNINGS, sound.replace(from, to));
        sandbox.refuses("check", because);
    }
    sandbox.write(LEARNINGS, sound.replace("Mend it", "Mend\\nit"));
    sandbox.ok("learn edit LRN-001 --section Goal");
    assert!(sandbox.read(LEARNINGS).contains("Mend\\nit"), "an edit changes only the fields given");
}

#[test]
fn sync_says_what_it_did_to_each_plan() {
    let sandbox = Sandbox::new();
    assert!(sandbox.add_plan().ok("learn sync").starts_with("Created learnings.json in PLAN_007"));
    assert!(sandbox.ok("learn sync").contains("up to date already"));
    sandbox.journal(4, [json!({ "type": "refusal", "reason": "Late" })]);
    for name in ["contract.json", "manifest.json"] {
        sandbox.write(&format!(".dwp/plans/PLAN_001_broken_file/{name}"), sandbox.read(&format!("{PLAN}/{name}")));
    }
    sandbox.write(".dwp/plans/PLAN_001_broken_file/analysis_results/learnings.json", "{,");
    sandbox.refuses("learn sync", "Updated `derived` in PLAN_007_tide_tables");
    assert!(sandbox.read(LEARNINGS).contains("Late"));
}

#[cfg(unix)]
mod on_unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;
    use crate::sandbox::{PROGRAM, files_under};

    #[test]
    fn links_and_modes_survive_and_state_is_private() {
        let sandbox = with_an_entry();
        let (link, real) = (sandbox.path(LEARNINGS), sandbox.path("real.json"));
        let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        fs::rename(&link, &real).unwrap();
        symlink(&real, &link).unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o664)).unwrap();
        sandbox.ok("learn remove LRN-001");
        assert!(link.is_symlink() && mode(&real) == 0o664 && !sandbox.read("real.json").contains("LRN-001"));
        let state = files_under(&sandbox.home);
        assert!(state.iter().all(|path| mode(path) == 0o600 && mode(path.parent().unwrap()) == 0o700));
        assert!(
            state.iter().any(|path| fs::read_to_string(path).unwrap().contains("It was “stale”")),
            "the old version is kept"
        );
        fs::set_permissions(&real, Permissions::from_mode(0o444)).unwrap();
        sandbox.refuses(ADD, "read-only");
        fs::remove_file(&real).unwrap();
        sandbox.refuses(ADD, "a link to a file that does not exist");
    }

    #[test]
    fn a_full_disk_leaves_the_old_file_and_no_litter() {
        let sandbox = with_an_entry();
        let (before, litter) =
            (sandbox.read(LEARNINGS), LEARNINGS.replace("learnings.json", ".dwp-tui-learnings.json-killed.tmp"));
        sandbox.write(&litter, "left by a killed save");
        let script = format!("ulimit -f 4; exec \"$0\" {}", ADD.replace("Mend it", &"long ".repeat(2000)));
        let output = sandbox.command("sh").args(["-c", &script, PROGRAM]).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && output.stdout.is_empty()
                && String::from_utf8_lossy(&output.stderr).contains("could not save")
        );
        assert_eq!(
            (sandbox.read(LEARNINGS), files_under(sandbox.path(LEARNINGS).parent().unwrap()).len()),
            (before, 1)
        );
        assert_eq!(sandbox.ok(&another(1)), "LRN-002\n", "a save that failed uses up no id");
    }
}
