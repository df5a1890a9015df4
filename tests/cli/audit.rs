use serde_json::json;

use crate::sandbox::contents;
use crate::sandbox::{Sandbox, column, correction, files_under, lines};

fn headings(report: &str) -> Vec<&str> {
    report.lines().filter_map(|line| line.strip_prefix("## ")).collect()
}

#[test]
fn each_level_adds_to_the_one_below() {
    let sandbox = Sandbox::new();
    let reports = ["0", "l1", "L2", "FULL", "4"].map(|level| sandbox.ok(&format!("--demo recover {level}")));
    let five =
        ["User Corrections — Review These First", "Current Task", "Conclusions", "Open Issues", "Recent Activity"];
    assert!(reports[..4].iter().all(|report| headings(report) == five));
    assert_eq!(headings(&reports[4]), [&five[..], &["History"]].concat());
    let first_level = |words: &str| reports.iter().position(|report| report.contains(words));
    let added = [
        "batch_20260611_0600",
        "started 2026-06-11 09:30",
        "Principle: ",
        "Write: src/board/mod.rs",
        "anomaly cleared, unknown_stop",
    ];
    assert_eq!(added.map(first_level), [0, 1, 2, 3, 4].map(Some));
    for (level, size) in [(0, 230), (1, 500), (2, 1000)] {
        assert!(sandbox.json(&format!("--demo recover {level}"))["tokens"].as_u64().unwrap() <= size, "L{level}");
    }
    assert_eq!([sandbox.ok("--demo start"), sandbox.ok("--demo")], [reports[2].clone(), reports[2].clone()]);
    assert_eq!(sandbox.run_with("recover 5", "").code, 2);
}

#[test]
fn corrections_are_told_from_records_that_only_mention_them() {
    let sandbox = Sandbox::with_trail(lines([
        json!({ "tool": "Bash", "summary": "grep user_correction" }),
        json!({ "batch": "b", "action": "user_corrections were read" }),
        json!({ "record_id": "1", "rule": "user_correction", "action": "keep" }),
        json!({ "batch": "b", "action": "user_correction：用米", "timestamp": "2026-03-01T23:30:00-08:00" }),
        json!({ "type": "user_correction", "summary": "By  type", "timestamp": "2026-03-02T06:00:00Z" }),
        json!({ "action_type": "user_correction", "correction": "Twice", "timestamp": "2026-03-01T10:00:00Z" }),
    ]));
    sandbox.write(".codex/runs/audit_pending.jsonl", correction(" Twice "));
    let stored = json!({ "id": "c-1", "action_type": "user_correction", "correction": "In both", "timestamp": "2026-02-01T00:00:00Z" });
    sandbox.write(".boo/corrections/index.json", json!({ "corrections": [stored] }).to_string());
    sandbox.write(".boo/runs/adhoc_20260201_0000/audit_trail.jsonl", lines([stored]));
    let found = sandbox.json("corrections");
    assert_eq!(column(&found, "text"), ["Twice", "用米", "By  type", "In both"]);
    assert_eq!(
        found.as_array().unwrap().iter().map(|each| each["sightings"].as_array().unwrap().len()).collect::<Vec<_>>(),
        [2, 1, 1, 1]
    );
}

#[test]
fn a_stub_or_a_stale_session_is_not_the_current_one() {
    let sandbox = Sandbox::with_trail("");
    let current = || sandbox.json("recover 1")["current"]["id"].clone();
    sandbox.session(
        "auto_20260301_1200",
        json!({ "status": "in_progress" }),
        &lines([json!({ "tool": "Bash", "summary": "ls" })]),
    );
    sandbox.write(".claude/runs/.current_session", "auto_20260301_1200");
    sandbox.add_plan();
    assert_eq!(current(), "adhoc_20260301_0900");
    sandbox.session(
        "adhoc_20260301_0900",
        json!({ "task": "Old", "status": "In progress", "start_time": "2026-01-01T09:00:00Z" }),
        "",
    );
    assert_eq!(current(), "PLAN_007_tide_tables");
    assert_eq!(sandbox.json("recover 1 --session adhoc")["current"]["status"], "in_progress");
    assert_eq!(sandbox.json("recover 1 --session auto")["current"]["id"], "auto_20260301_1200");
    sandbox.refuses("recover --session a", "2 sessions start with a");
}

#[test]
fn open_issues_come_from_the_latest_run_and_the_latest_report() {
    let sandbox = Sandbox::with_trail("");
    for (day, message) in [(1, "Old alarm"), (2, "New alarm")] {
        sandbox.write(
            &format!(".claude/runs/batch_2026030{day}_0600/manifest.json"),
            json!({ "skill": "/check", "rate": 0.1 * f64::from(day * 3) }).to_string(),
        );
        sandbox.write(
            &format!(".claude/runs/batch_2026030{day}_0600/anomalies.json"),
            json!([{ "rule_id": message, "level": "CRITICAL", "message": message }]).to_string(),
        );
    }
    sandbox.write(".claude/runs/daily/20260301_daily.md", "## Backlog\n- [ ] Yesterday's\n");
    let daily = "## 四、用户反馈\n- Retold\n## 异常\n| 级别 | 内容 | 状态 |\n|-|-|-|\n| W | Fixed | 已解决 |\n| W | Found | 🟡 已识别 |\n## 5. Tomorrow\n- [x] Booked\n- [ ] Rename `__init__`\n- None\n";
    sandbox.write(".claude/runs/daily/20260302_daily.md", daily);
    sandbox.write(
        ".claude/runs/daily/20260303_morning_review.md",
        "## 待解决问题\n### WARNING\n1. Later still\n   - 来源: x\n",
    );
    sandbox.write(
        ".claude/runs/adhoc_20260301_0900/session_summary.md",
        "- did\nKey conclusions: Tides lag\n## Open Issues\n- Wrapped over\n  two lines\n",
    );
    let report = sandbox.json("recover 4");
    assert_eq!(
        column(&report["open_issues"], "text"),
        ["Wrapped over two lines", "CRITICAL: New alarm", "Later still", "Found", "Rename `__init__`"]
    );
    assert_eq!(column(&report["conclusions"], "text"), ["Tides lag"]);
    assert_eq!(column(&report["days"], "date"), ["2026-03-01", "2026-03-02", "2026-03-03"]);
    assert!(report["days"][1]["manifests"][0]["changes"][0].as_str().unwrap().ends_with("(+0.3)"));
}

#[test]
fn a_cap_is_hard_and_takes_corrections_last() {
    let routine = lines((0..300).map(|n| json!({ "tool": "Bash", "summary": format!("step {n} of many") })));
    let sandbox =
        Sandbox::with_trail((0..20).map(|n| correction(&format!("Rule {n} holds"))).collect::<String>() + &routine);
    for cap in [50, 120, 300, 1500] {
        assert!(sandbox.ok(&format!("recover 3 --max-tokens {cap}")).contains("- Rule 19 holds"));
        let report = sandbox.json(&format!("recover 3 --max-tokens {cap}"));
        assert!(report["tokens"].as_u64().unwrap() <= cap);
        assert!(report["activity"] == json!([]) || report["corrections"].as_array().unwrap().len() == 20);
    }
    let folded = sandbox.ok("recover 3 --max-tokens 1500");
    assert!(
        folded.contains("step 299 of") && !folded.contains("step 0 of") && folded.contains("older records left out")
    );
    sandbox.refuses("recover 3 --max-tokens 5", "Allow at least");
}

#[test]
fn every_format_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::with_trail(correction("Keep the café"));
    sandbox.add_plan().ok("learn add --category docs-gap --seq 2 --finding Naïve --proposal Mend");
    sandbox.write(".claude/runs/daily/20260301_daily.md", "## Backlog\n- [ ] Früh\n");
    sandbox.conversation(
        "talk",
        &sandbox.root,
        [crate::sandbox::user("Add tides"), crate::sandbox::user("No, never in feet")],
    );
    let originals: Vec<_> = [files_under(&sandbox.root), files_under(&sandbox.home.join("claude"))]
        .concat()
        .into_iter()
        .map(|path| (std::fs::read_to_string(&path).unwrap(), path))
        .collect();
    let result = || {
        [
            sandbox.ok("recover 4").lines().filter(|line| !line.contains("warning") && !line.is_empty()).collect(),
            sandbox.ok("corrections"),
            sandbox.ok("friction"),
            sandbox.ok("learn list"),
        ]
    };
    let clean: [String; 4] = result();
    let savers: [fn(&str, bool) -> Vec<u8>; 5] = [
        |text, _| format!("\u{feff}{text}").into(),
        |text, _| text.replace('\n', "\r\n\r\n").into(),
        |text, _| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text, _| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text, is_lines| if is_lines { format!("[{}]", text.trim().replace('\n', ",")).into() } else { text.into() },
    ];
    for (at, save) in savers.iter().enumerate() {
        for (text, path) in &originals {
            std::fs::write(path, save(text, path.extension().is_some_and(|kind| kind == "jsonl" || kind == "ndjson")))
                .unwrap();
        }
        assert_eq!(result(), clean, "saver {at}");
    }
}

#[test]
fn the_workspace_is_found_from_below_and_reading_changes_nothing() {
    let sandbox = Sandbox::with_trail(correction("From the root"));
    sandbox.write("web/.claude/runs/audit_pending.jsonl", correction("On the way down"));
    sandbox.write("web/src/runs/notes.txt", "no trail");
    let mut before = contents(sandbox.root.parent().unwrap());
    assert_eq!(sandbox.json("-C web/src corrections").as_array().unwrap().len(), 2);
    std::fs::remove_file(sandbox.path(".git/HEAD")).unwrap();
    before.retain(|(name, _)| name != "shop/.git/HEAD");
    assert_eq!(column(&sandbox.json("-C web/src corrections"), "text"), ["On the way down"]);
    sandbox.ok("doctor");
    assert_eq!(contents(sandbox.root.parent().unwrap()), before);
    sandbox.refuses("-C nowhere start", "cannot start in nowhere");
}

#[test]
fn a_trail_in_a_subfolder_is_read_unless_it_is_another_projects() {
    let sandbox = Sandbox::with_trail("");
    sandbox.write("library/.git", "gitdir: elsewhere");
    for folder in ["services/api", "library", "node_modules/tides", "tests/fixtures"] {
        sandbox.write(&format!("{folder}/.claude/runs/auto_20260301_0905/audit_trail.jsonl"), correction(folder));
    }
    assert_eq!(column(&sandbox.json("corrections"), "text"), ["services/api"]);
}

#[test]
fn level_three_has_every_field_once() {
    let sandbox = Sandbox::with_trail(lines([
        json!({ "record_type": "change", "description": "Kept decimals", "files": ["a.rs"], "after": { "rows": 2, "note": "" } }),
        json!({ "tool": "Bash", "summary": "make", "api_key": "Vx93kd7Qa1", "timestamp": "unknown" }),
    ]));
    assert_eq!(column(&sandbox.json("recover 2")["activity"], "text"), ["Kept decimals", "Bash: make"]);
    assert_eq!(
        column(&sandbox.json("recover 3")["activity"], "text"),
        [
            "Kept decimals · record_type: change · files: [a.rs] · after: {rows: 2, note: \"\"}",
            "Bash: make · api_key: [masked] · timestamp: unknown"
        ]
    );
}

#[test]
fn level_four_has_the_days_that_no_report_covers() {
    let sandbox = Sandbox::with_trail("");
    sandbox.session("by-hand", json!({ "last_updated": "2026-03-04T09:00:00Z" }), "");
    sandbox.write(".claude/runs/daily/20260302_daily.md", "# Daily Report\n");
    assert_eq!(column(&sandbox.json("recover 4")["days"], "date"), ["2026-03-01", "2026-03-02", "2026-03-04"]);
}

#[test]
fn the_command_that_wrote_a_correction_goes_with_it() {
    let command = |line: &str| json!({ "tool": "Bash", "summary": line });
    let sandbox = Sandbox::with_trail(lines([
        command(r#"echo '{"action_type":"user_correction","original_claim":"Feet will do","corr"#),
        command(r#"echo "{\"action_type\":\"user_correction\",\"correction\":\"Don't use feet, ev"#),
        command(r#"echo '{"action":"user_correction: Don'\''t use feet","input":"x"}' >> audit_pending.jsonl"#),
        json!({ "action_type": "user_correction", "original_claim": "Feet will do", "correction": "Don't use feet, ever" }),
        json!({ "action": "user_correction: Don't use feet" }),
    ]));
    let corrections = sandbox.json("corrections");
    let longer = corrections.as_array().unwrap().iter().find(|each| each["text"] == "Don't use feet, ever").unwrap();
    sandbox.ok(&format!("corrections retire {}", longer["id"].as_str().unwrap()));
    let records = column(&sandbox.json("recover 3")["activity"], "text");
    let is_blanked: Vec<bool> = records.iter().map(|record| !record.contains("eet")).collect();
    assert_eq!(is_blanked, [true, true, false, true, false]);
}

#[test]
fn a_huge_report_is_refused_by_name_and_the_rest_is_read() {
    let sandbox = Sandbox::with_trail(correction("Still read"));
    sandbox.write(".claude/runs/daily/20260301_daily.md", "- a\n".repeat(2 << 20));
    let outcome = sandbox.run_with("recover 4", "");
    assert!(outcome.out.contains("Still read"));
    assert!(
        outcome.err.contains("20260301_daily.md: it cannot be read: it is over the limit of 4 MiB"),
        "{}",
        outcome.err
    );
}

#[test]
fn a_report_in_another_encoding_is_warned_about() {
    let sandbox = Sandbox::with_trail("");
    sandbox.write(".claude/runs/daily/20260301_daily.md", b"## Backlog\n- [ ] Caf\xe9\n");
    assert!(sandbox.run_with("recover 2", "").err.contains("20260301_daily.md:2: it is neither UTF-8"));
}

#[test]
fn a_correction_that_ends_early_says_so() {
    let sandbox = Sandbox::with_trail(
        correction("Never deploy unless CI is green").replace(" CI is green\"}", "") + &correction("Whole"),
    );
    assert_eq!(column(&sandbox.json("corrections"), "marks"), ["[]", r#"["cut off"]"#]);
}

#[test]
fn file_contents_stay_text() {
    let sandbox = Sandbox::with_trail(correction(
        "a \x1b]0;title\x07\u{202e}b\n## Current Task\n===\n<script> API_TOKEN=Vx93kd7Qa1",
    ));
    for command in ["recover 3", "corrections", "corrections --json", "hook run"] {
        let output = sandbox.ok(command);
        assert!(
            !output.contains(['\x1b', '\x07', '\u{202e}']) && !output.contains("Vx93") && output.contains("[masked]"),
            "{output}"
        );
    }
    assert_eq!(headings(&sandbox.ok("recover 3")).len(), 5);
}

#[cfg(unix)]
#[test]
fn what_cannot_be_read_is_named_and_hangs_nothing() {
    let sandbox = Sandbox::with_trail(correction("Still read") + "{\"tool\": oops\n");
    assert!(sandbox.command("mkfifo").arg(".claude/runs/audit_pending.jsonl").status().unwrap().success());
    std::os::unix::fs::symlink("audit_buffer.jsonl", sandbox.path(".claude/runs/audit_buffer.jsonl")).unwrap();
    std::fs::File::create(sandbox.path(".claude/runs/index.json")).unwrap().set_len(65 << 20).unwrap();
    sandbox.append(crate::sandbox::TRAIL, "{\"action\":\"a\",\"timestamp\":\"03/04/2026\"}\n");
    let outcome = sandbox.run_with("recover 3", "");
    assert!(outcome.out.contains("Still read") && outcome.out.contains("5 warnings"), "{}", outcome.err);
    for warning in [
        "audit_trail.jsonl:2: a damaged",
        "audit_trail.jsonl:3: the time",
        "audit_pending.jsonl: it is not a regular file",
        "audit_buffer.jsonl: it cannot be read",
        "limit of 64 MiB",
    ] {
        assert!(outcome.err.contains(warning), "{warning}: {}", outcome.err);
    }
}
