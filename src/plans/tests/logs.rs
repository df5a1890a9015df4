//! The error in the output of common tools, and telling one failure from another.

use crate::plans::failure::Failure;
use crate::plans::fingerprint;
use crate::plans::read::log::streams;

fn lines(log: &str) -> Vec<String> {
    Failure::of(&streams(log)).lines
}

fn words(log: &str) -> Vec<Vec<String>> {
    lines(log).iter().map(|line| fingerprint::words(line)).collect()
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
fn numbers_paths_and_a_plans_names_may_differ() {
    let alike = [
        ("Error: 10.0.0.1:5432 refused after 12 ms", "Error: 172.17.0.2:80 refused after 1.5s"),
        ("error: cannot open /tmp/x9/a.db", "error: cannot open C:\\data\\b.db"),
        ("error: tides.rs is stale at 9f3c2ab", "error: src/rota.py is stale at 77ab001"),
        ("error: AC-tide-table is unmet in T-tides", "error: AC-rota is unmet in T-pilot-rota"),
    ];
    for (one, other) in alike {
        assert_eq!(words(one), words(other));
    }
}

#[test]
fn other_errors_and_other_tests_are_other_failures() {
    let assertion =
        |test| format!("test {test} ... FAILED\nthread panicked at a.rs:1:1:\nassertion `left == right` failed");
    let different = [
        ("error[E0308]: bad".to_owned(), "error[E0599]: bad".to_owned()),
        ("ImportError: No module named 'a'".to_owned(), "ImportError: No module named 'b'".to_owned()),
        (assertion("rounds"), assertion("sorts")),
        (
            "E   assert 1 == 2\nFAILED a.py::test_rounds".to_owned(),
            "E   assert 3 == 4\nFAILED a.py::test_sorts".to_owned(),
        ),
    ];
    for (one, other) in different {
        assert_ne!(words(&one), words(&other));
    }
}
