//! The error in the output of common tools, and telling one failure from another.

use proptest::prelude::*;

use crate::plans::failure::{self, Failure};
use crate::plans::fingerprint::Fingerprint;
use crate::plans::read::log::streams;
use crate::plans::recurrence::cause_keys;

fn lines(log: &str) -> Vec<String> {
    Failure::of(&streams(log)).lines
}

/// Whether two runs, of the same command in different tasks, failed for the same cause.
fn is_same_friction(one: &str, other: &str) -> bool {
    let keys = |log: &str, task: &str| {
        let failure = Failure::of(&streams(log));
        cause_keys(failure.lines.iter().map(String::as_str), failure.cause, "make test", task)
    };
    let own = keys(one, "T-berths");
    keys(other, "T-rota").iter().any(|key| own.contains(key))
}

#[test]
fn the_error_is_not_a_tools_closing_line() {
    let logs = [
        (
            "a.py:3: in setup\nE   KeyError: 'x'\nE    + where 1\nFAILED a.py::t - KeyErr...\n== 1 failed ==",
            "KeyError: 'x'",
        ),
        (
            "Traceback (most recent call last):\n  File \"a.py\", line 1\n    raise OSError(x)\nOSError: no disk",
            "OSError: no disk",
        ),
        (
            "error[E0308]: mismatched types\n --> a.rs:1:1\nerror: could not compile `a`",
            "error[E0308]: mismatched types",
        ),
        (
            "test a ... FAILED\nthread 'a' panicked at a.rs:1:1:\nno tide table\nerror: test failed, to rerun",
            "no tide table",
        ),
        ("a.ts(3,1): error TS2322: Type 'a' is bad\nFound 1 error.", "a.ts(3,1): error TS2322: Type 'a' is bad"),
        (
            "FAIL a.test.js\n  TypeError: x is not a function\n    at f (a.js:1:1)\nTests: 1 failed",
            "TypeError: x is not a function",
        ),
        ("sh: 1: vitest: not found\nnpm error code 127\nnpm error command failed", "sh: 1: vitest: not found"),
        (
            "--- FAIL: TestTide (0.00s)\n    a_test.go:9: got 3, want 4\nFAIL\nFAIL    tide 0.1s",
            "a_test.go:9: got 3, want 4",
        ),
        (
            "  3:1  error  Unexpected var  no-var\n✖ 1 problem (1 error, 0 warnings)",
            "3:1  error  Unexpected var  no-var",
        ),
        ("make: *** No rule to make target 'sheet'.  Stop.", "make: *** No rule to make target 'sheet'.  Stop."),
        ("bundle 412 kB (limit 300 kB)\nmake: *** [size] Error 1", "bundle 412 kB (limit 300 kB)"),
        ("FAILED: 4 cells, not 3\n--- stderr ---\nwarning: this is deprecated", "FAILED: 4 cells, not 3"),
        ("开始\n数据库连接失败", "数据库连接失败"),
    ];
    for (log, error) in logs {
        assert_eq!(lines(log).first().map(String::as_str), Some(error), "{log}");
    }
}

#[test]
fn a_row_leaves_out_what_comes_before_an_errors_words() {
    let errors = [
        ("sqlite3.OperationalError: no such table", "OperationalError: no such table"),
        ("ModuleNotFoundError: No module named 'yaml'", "No module named 'yaml'"),
        (
            "KeyError: 'a_key_whose_name_is_too_long_for_the_row'",
            "KeyError: 'a_key_whose_name_is_too_long_for_the_row'",
        ),
        ("src/a.c:3:1: error: unknown type", "unknown type"),
        ("a.ts(3,1): error TS2322: Type 'a' is bad", "error TS2322: Type 'a' is bad"),
        ("error[E0308]: mismatched types", "error[E0308]: mismatched types"),
        ("bundle.br is 412 kB", "bundle.br is 412 kB"),
    ];
    for (whole, short) in errors {
        assert_eq!(failure::without_prefix(whole, 36), short);
    }
}

#[test]
fn numbers_paths_and_names_may_differ() {
    let alike = [
        ("Error: 10.0.0.1:5432 refused the login after 12 ms", "Error: 172.17.0.2:80 refused the login after 1.5s"),
        ("error: cannot open /tmp/x9/a.db", "error: cannot open C:\\data\\b.db"),
        ("error: tides.rs is stale at 9f3c2ab", "error: src/rota.py is stale at fa7ab01"),
        ("error: AC-tide-table is unmet in T-tides", "error: AC-rota is unmet in T-pilot-rota"),
        ("error: nothing seeds berths yet", "error: nothing seeds rota yet"),
        ("sqlite3.OperationalError: no such table: quays", "sqlite3.OperationalError: no such table: tugs"),
        ("E   OperationalError: no such column: quays.depth", "E   OperationalError: no such column: draught"),
        ("ERROR: relation \"quays\" does not exist", "ERROR: relation \"tug_shifts\" does not exist"),
        ("Error: Table harbour.quays doesn't exist", "Error: Table tugs doesn't exist"),
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'tide.gauges'"),
        ("Error: Cannot find module 'zod'", "Error: Cannot find module '@harbour/charts'"),
        ("sh: 1: vitest: not found", "sh: 1: eslint: not found"),
        ("bash: line 1: ruff: command not found", "bash: line 4: mypy: command not found"),
        ("ReferenceError: depth is not defined", "ReferenceError: tugCount is not defined"),
        ("error[E0425]: cannot find value `depth` in this scope", "error[E0425]: cannot find value `n` in this scope"),
        ("RuntimeError: DATABASE_URL is not set", "RuntimeError: HOME is not set"),
        ("make: *** No rule to make target 'sheet'.  Stop.", "make: *** No rule to make target 'e2e'.  Stop."),
        ("KeyError: 'berth'", "KeyError: 'berth'"),
        ("数据库连接失败", "数据库连接失败"),
        (
            "E   assert 1 == 2\na.py:9: in setup\nE   OSError: the disk is full\nFAILED a.py::test_rounds",
            "E   OSError: the disk is full\nFAILED b.py::test_sorts",
        ),
        (
            "--- FAIL: TestTide (0.01s)\n  a_test.go:9: got 3, want 4",
            "--- FAIL: TestTide (0.2s)\n  a_test.go:12: got 3, want 4",
        ),
    ];
    for (one, other) in alike {
        assert!(is_same_friction(one, other), "{one}\n{other}");
    }
}

#[test]
fn other_words_are_another_failure() {
    let different = [
        ("error[E0308]: bad type here", "error[E0599]: bad type here"),
        ("OperationalError: no such table: quays", "OperationalError: no such column: quays"),
        ("TypeError: the rate is wrong", "ValueError: the rate is wrong"),
        ("Error: connection refused", "Error: connection reset"),
        ("Error: the database is locked", "Error: the database is full"),
        ("Error: could not start the server: timeout", "Error: could not start the server: forbidden"),
        ("Error: listen on the port: EADDRINUSE", "Error: listen on the port: EACCES"),
        ("Error: the server said \"no such user here\"", "Error: the server said \"try again much later\""),
        ("Error: the file was not found", "Error: the module was not found"),
        ("KeyError: 'berth'", "KeyError: 'pilot'"),
    ];
    for (one, other) in different {
        assert!(!is_same_friction(one, other), "{one}\n{other}");
    }
}

#[test]
fn bare_values_say_nothing_of_the_cause() {
    let bare = [
        "AssertionError: 3 != 2",
        "AssertionError: 'north' != 'south'",
        "AssertionError: Lists differ: [1, 2] != [1, 3]",
        "AssertionError: False is not true",
        "E   assert Decimal('1.5') == total(rows)",
        "E   AssertionError: assert {'depth': 3} == {'depth': 4}",
        "AssertionError: expected 3 to deeply equal 2",
        "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:",
        "Error: expect(received).toBe(expected)",
        "org.opentest4j.AssertionFailedError: expected: <3> but was: <2>",
        "thread panicked at a.rs:1:1:\nassertion `left == right` failed",
        "thread panicked at a.rs:1:1:\ncalled `Option::unwrap()` on a `None` value",
        "a_test.go:9: got 3, want 4",
        "Error: Process completed with exit code 1.",
    ];
    for error in bare {
        let in_test = |test: &str| format!("FAIL: {test} (tests.Suite.{test})\n{error}");
        assert!(!is_same_friction(error, error), "{error}");
        assert!(!is_same_friction(&in_test("test_berths"), &in_test("test_rota")), "{error}");
        assert!(is_same_friction(&in_test("test_rounds"), &in_test("test_rounds")), "{error}");
    }
    assert!(!is_same_friction("FAIL: test_sum\nAssertionError: 3 != 2", "FAIL: test_sum\nAssertionError: 0.1 != 7"));
    assert!(!is_same_friction("FAIL src/a.test.js", "FAIL src/b.test.js"));
}

proptest! {
    #![proptest_config(crate::seeded::cases(300))]

    #[test]
    fn a_line_matches_itself_with_another_number(line in r#"([a-zé界_/.:'"(\[)\] ’-]|::|\.py|assert){0,24}"#) {
        let [one, other] = ["7", "4096"].map(|number| Fingerprint::of(&format!("{line} ! {number}")));
        prop_assert_eq!(one.with_names(), other.with_names());
        prop_assert!(line.ends_with(failure::without_prefix(&line, 8)));
    }
}
