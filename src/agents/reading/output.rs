//! What is kept of a call's output: how its error begins, the line in which a check or git says that it failed, and
//! the commands that a task runner says it ran.
//!
//! Agents pipe most test runs into `tail`, whose exit code hides theirs.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::text;

/// Tools report at the start or at the end, so only so much of each is searched.
const END_BYTES: usize = 8192;
const LINE_WIDTH: usize = 120;
const ERROR_WIDTH: usize = 300;
const MAX_ECHOES: usize = 6;
const ECHO_BYTES: usize = 200;

/// How the lines begin in which test runners, compilers, task runners and git give up.
const OPENINGS: &[&str] = &[
    "FAIL ",
    "FAIL\t",
    "FAIL:",
    "FAILED",
    "FAILURES!",
    "Failed!",
    "TEST FAILED",
    "The following tests FAILED",
    "ERROR  run failed",
    "--- FAIL",
    "(fail) ",
    "not ok ",
    "test result: FAILED",
    "error[E",
    "error: could not compile",
    "error: test failed",
    "error: script \"",
    "error: recipe `",
    "error: Recipe `",
    "error: failed to push",
    "error: gpg failed",
    "fatal: failed to write commit",
    "error Command failed",
    "error during build",
    "npm ERR!",
    "npm error",
    "ELIFECYCLE",
    "ERR_PNPM_",
    "Build FAILED",
    "Build error occurred",
    "Failed to compile",
];
/// Besides numbers, a line that counts results holds only these words.
const SUMMARY_WORDS: &str = "assertions checked deselected done error errors example examples fail failed failing \
    failure failures file files flaky found ignored in info infos ms of pass passed passing pending problem problems \
    run runs s skipped source suite suites summary test tests todo total warning warnings xfailed xpassed";

/// Whether the output of `command` is worth decoding. Which of its parts are checks is settled by the report.
pub fn may_report_failure(command: &str) -> bool {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let words = "test spec jest mocha tox nox bats e2e phpunit build compile tsc check verify validate assemble \
            ninja make lint clippy vet biome ruff flake8 mypy pyright rubocop push commit :ci";
        AhoCorasick::new(words.split_whitespace().chain([" ci"])).expect("a few short words fit")
    });
    WORDS.is_match(command)
}

/// The line of `output` that says best that something failed: a count of failures, or else the first complaint.
pub fn failure_line(output: &str) -> Option<String> {
    let (start, end) = ends(output);
    let suspects = start.lines().chain(end.lines()).filter(|line| has_alarm_word(line));
    let lines: Vec<String> = suspects.map(|line| text::clean(line).into_owned()).collect();
    let bare =
        || lines.iter().map(|line| line.trim_start_matches(|c: char| !c.is_ascii_alphanumeric() && !"([-".contains(c)));
    let count = bare().filter(|line| counts_failures(line)).max_by_key(|line| line.to_lowercase().contains("fail"));
    // Rust's errors point at their place on the next line.
    let has_place = |line: &&str| line.starts_with("error: ") && start.contains(" --> ");
    let found = count.or_else(|| bare().find(|line| complains(line) || has_place(line)))?;
    Some(text::safe_start(found.trim_end_matches(['=', ' ']), LINE_WIDTH))
}

/// The commands that a task runner printed before it ran them: `$ eslint`, `> vitest run`, `[test] $ go test ./...`.
pub fn echoes(output: &str) -> Vec<String> {
    fn echo(line: &str) -> Option<&str> {
        let line = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")).map_or(line, |(_task, rest)| rest);
        let command = line.strip_prefix("$ ").or_else(|| line.strip_prefix("> "))?;
        // What was cut off may have narrowed it.
        (command.len() <= ECHO_BYTES && !command.ends_with('…') && may_report_failure(command)).then_some(command)
    }
    let (start, end) = ends(output);
    start.lines().chain(end.lines()).filter_map(echo).take(MAX_ECHOES).map(text::safe_line).collect()
}

fn ends(output: &str) -> (&str, &str) {
    let (start, rest) = output.split_at(output.floor_char_boundary(END_BYTES));
    (start, &rest[rest.ceil_char_boundary(rest.len().saturating_sub(END_BYTES))..])
}

fn has_alarm_word(line: &str) -> bool {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let words = ["fail", "err", "elifecycle", "not ok", ".go:"];
        AhoCorasick::builder().ascii_case_insensitive(true).build(words).expect("a few short words fit")
    });
    WORDS.is_match(line)
}

fn complains(line: &str) -> bool {
    OPENINGS.iter().any(|opening| line.trim_start_matches(['[', ' ']).starts_with(opening))
        || line == "FAIL"
        || line.contains("BUILD FAIL")
        || line.contains("error TS")
        || line
            .split_once(": error: ")
            .is_some_and(|(place, _)| place.ends_with(char::is_numeric) && !place.contains(' '))
        || line.starts_with("make") && line.contains(": *** ")
        || line.ends_with("] ERROR task failed")
        || is_go_diagnostic(line)
}

/// Go's compiler and linters give a line and a column, and no word such as "error". A test's log gives only the line.
fn is_go_diagnostic(line: &str) -> bool {
    let place = line.split_once(": ").map(|(place, _)| place).filter(|place| !place.contains(' '));
    let numbers = place.and_then(|place| place.split_once(".go:")?.1.split_once(':'));
    numbers.is_some_and(|(row, column)| row.parse::<u32>().is_ok() && column.parse::<u32>().is_ok())
}

/// `2 failed, 10 passed in 0.4s`, `Found 1 error.`, `Tests run: 9, Failures: 2`.
fn counts_failures(line: &str) -> bool {
    let lower = line.to_lowercase();
    let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_known = |word: &&str| is_number(word) || text::has(SUMMARY_WORDS, word);
    let is_bad = |word: &str| word.starts_with("fail") || word.starts_with("error");
    let is_some = |word: &str| word.parse::<u64>().is_ok_and(|count| count > 0);
    let is_count_last = lower.contains("failures: ") || lower.contains("failed: ") || lower.starts_with("fail ");
    let (count, noun) = if is_count_last { (1, 0) } else { (0, 1) };
    words.iter().all(is_known) && words.windows(2).any(|pair| is_some(pair[count]) && is_bad(pair[noun]))
}

/// The first lines of a failed call's output, on one line, without what its agent puts before them.
pub fn error_start(output: &str) -> Option<String> {
    let start = &output[..output.floor_char_boundary(END_BYTES)];
    let printed = start.split_once("\nOutput:\n").map_or(start, |(_, printed)| printed);
    let printed = printed.strip_prefix("Exit code ").map_or(printed, |rest| rest.trim_start_matches(char::is_numeric));
    let words = printed.trim().trim_start_matches("<tool_use_error>").trim_end_matches("</tool_use_error>");
    Some(text::safe_start(words, ERROR_WIDTH)).filter(|words| !words.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_told_by_the_tools_own_verdict() {
        for (output, line) in [
            ("test a ... FAILED\n\ntest result: FAILED. 1 passed; 2 failed", "test result: FAILED. 1 passed; 2 failed"),
            ("FAILED tests/a.py::b\n==== 1 failed, 4 passed in 0.31s ====", "1 failed, 4 passed in 0.31s"),
            ("\x1b[31m Tests \x1b[1m2 failed\x1b[0m | 7 passed (9)", "Tests 2 failed | 7 passed (9)"),
            ("✖ 3 problems (1 error, 2 warnings)", "3 problems (1 error, 2 warnings)"),
            ("Tests run: 9, Failures: 2, Errors: 0", "Tests run: 9, Failures: 2, Errors: 0"),
            (" 9 pass\n 2 fail\n 1 error", "2 fail"),
            ("ℹ pass 3\nℹ fail 1", "fail 1"),
            ("error: unused import\n --> src/a.rs:1:5", "error: unused import"),
            ("a.c:3:9: error: expected ';'", "a.c:3:9: error: expected ';'"),
            ("--- FAIL: TestFares (0.00s)\nFAIL", "--- FAIL: TestFares (0.00s)"),
            ("src/a.ts(3,1): error TS2304: No such name", "src/a.ts(3,1): error TS2304: No such name"),
            ("# ferry/api\napi/a.go:9:2: undefined: Fare", "api/a.go:9:2: undefined: Fare"),
            ("2 issues:\n[lint] ERROR task failed", "[lint] ERROR task failed"),
            ("✖ 1 problem (1 error, 0 warnings, 0 infos)", "1 problem (1 error, 0 warnings, 0 infos)"),
            ("[STARTED] Running tasks\n[FAILED] eslint", "[FAILED] eslint"),
            ("[  FAILED  ] Fares.Round (0 ms)", "[ FAILED ] Fares.Round (0 ms)"),
            ("make: *** [Makefile:3: all] Error 2", "make: *** [Makefile:3: all] Error 2"),
        ] {
            assert_eq!(failure_line(output).as_deref(), Some(line));
        }
    }

    #[test]
    fn a_passing_run_may_speak_of_failure() {
        for output in [
            "test retries_when_failed ... ok\ntest result: ok. 3 passed; 0 failed",
            " 12 pass\n 0 fail",
            "    fares_test.go:31: rounded to 4\nPASS",
            "Tests run: 9, Failures: 0, Errors: 0",
            "✖ 2 problems (0 errors, 2 warnings)",
            "WARN upload 1 failed, trying again\nERROR no such berth",
        ] {
            assert_eq!(failure_line(output), None, "{output}");
        }
    }

    #[test]
    fn a_task_runner_says_which_checks_it_ran() {
        assert_eq!(echoes("> vitest run\n\n 3 passed"), ["vitest run"]);
        assert_eq!(echoes("$ eslint .\n$ rm -r out\nok\n[test] $ go test ./..."), ["eslint .", "go test ./..."]);
        assert_eq!(echoes("[test] $ go test ./api/fa…\nrun $ npm test to see"), [""; 0]);
    }

    #[test]
    fn an_error_starts_after_the_agents_header() {
        let expected = Some("no such port Dovr".to_owned());
        assert_eq!(error_start("Exit code 2\nno such port\n  Dovr"), expected);
        assert_eq!(error_start("Wall time: 1 s\nProcess exited with code 2\nOutput:\nno such port Dovr"), expected);
        assert_eq!(error_start("Exit code 1"), None);
    }
}
