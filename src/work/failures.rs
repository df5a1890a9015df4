//! Which tests, builds, lints, commits and pushes failed the last time that they ran.

use std::collections::HashMap;

use super::answer;
use super::checks::Check;
use crate::model::turn::{CallStatus, Outcome};
use crate::shell;
use crate::shell::command::{Command, Then};
use crate::text::{self, has};

/// With one of these in its error, a check was never started.
const NOT_FOUND: [&str; 7] = [
    "missing script",
    "no_script",
    "script not found",
    "command not found",
    "no such command",
    "unknown command",
    "specified path does not exist",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub command: String,
    /// What its output said.
    pub cause: Option<String>,
    /// Its number among the conversation's turns.
    pub turn: usize,
    /// In its transcript.
    pub line: u64,
    /// The latest related check that has passed since, though not on all that this one ran.
    pub passed_since: Option<String>,
    /// What the agent said next, which often tells whether the failure is its own.
    pub comment: Option<String>,
    /// One of these failed, and has not run since. They are in the order of the line.
    suspects: Vec<Check>,
    /// What they said that they ran.
    inner: Vec<Check>,
}

impl Failure {
    /// Whether the agent has said that it was there before its own work.
    pub fn is_called_old(&self) -> bool {
        let said = self.comment.as_deref().unwrap_or_default().to_lowercase();
        let old = ["pre-exist", "preexist"].into_iter().filter_map(|word| said.find(word)).min();
        old.is_some_and(|at| {
            !said[..at].split_whitespace().any(|word| has("not if whether", word) || word.ends_with("n't"))
        })
    }

    fn is_related_to(&self, passed: &Check) -> bool {
        self.suspects.iter().chain(&self.inner).any(|own| passed.is_related_to(own))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.suspects.iter().chain(&self.inner).map(|check| &check.name)
    }

    fn clear(&mut self, ran: &Check, last_edit: Option<usize>) {
        // After a mend an agent runs again the part that failed, so the parts before that one had passed.
        if let Some(last) =
            self.suspects.iter().rposition(|own| ran.covers(own)).filter(|_| last_edit > Some(self.turn))
        {
            self.suspects.drain(..last);
        }
        self.suspects.retain(|own| !ran.covers(own));
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failures {
    /// Oldest first.
    pub standing: Vec<Failure>,
    /// What each script echoed when it last did. Piping a run into `tail` cuts that off.
    scripts: HashMap<String, Vec<String>>,
}

impl Failures {
    /// A shell line has run. A failure is only reported while it is sure, so any later run of it replaces it.
    pub fn note(&mut self, line: &str, outcome: &Outcome, turn: usize, in_transcript: u64, last_edit: Option<usize>) {
        let has_failed = outcome.status == CallStatus::Failed || outcome.failure_line.is_some();
        let may_run = |name: &String| name.rsplit(' ').take(2).any(|word| line.contains(word));
        let may_rerun = self.standing.iter().any(|failure| failure.names().chain(self.scripts.keys()).any(may_run));
        // Parsing is the slow part, and most lines have no bearing.
        if !has_failed && !may_rerun && outcome.echoes.is_empty() {
            return;
        }
        let said = text::join([&outcome.failure_line, &outcome.error].into_iter().flatten(), " ");
        if never_started(&said) || outcome.failure_line.is_none() && said.contains("interrupted by user") {
            return;
        }
        let mut commands = shell::parse(line).commands;
        // What fails in a repository that the line makes elsewhere, to try something, is not the work's.
        if commands.iter().any(|command| Check::of_git(command, "init").is_some()) {
            commands.retain(|command| command.folder.as_ref().is_some_and(|folder| folder.as_os_str().is_empty()));
        }
        let git = |verb| commands.iter().find_map(|command| Check::of_git(command, verb));
        let checks: Vec<(Check, &Command)> =
            commands.iter().filter_map(|command| Some((Check::of(command)?, command))).collect();
        if let [(script, _)] = &checks[..]
            && script.scope.is_empty()
            && !outcome.echoes.is_empty()
        {
            self.scripts.insert(script.name.clone(), outcome.echoes.clone());
        }
        let blamed = if has_failed { blame(&commands, &checks, outcome, &said) } else { None };
        let (mut inner, is_any_standing) = (Vec::new(), !self.standing.is_empty());
        for (check, command) in checks.iter().filter(|_| !has_failed && is_any_standing) {
            let earlier = self.scripts.get(&check.name).filter(|echoes| **echoes != outcome.echoes);
            inner.extend(earlier.into_iter().chain([&outcome.echoes]).flat_map(|echoes| check.inner(echoes)));
            for failure in self.standing.iter_mut().filter(|failure| failure.is_related_to(check)) {
                failure.passed_since = Some(text::collapse(&command.written));
            }
        }

        let committed = git("commit").filter(|_| !has_failed || !outcome.commits.is_empty());
        let pushed = git("push").filter(|_| !has_failed);
        let again = blamed.iter().flat_map(|(_, suspects)| suspects);
        for ran in checks.iter().map(|(check, _)| check).chain(&inner).chain(&committed).chain(&pushed).chain(again) {
            self.standing.iter_mut().for_each(|failure| failure.clear(ran, last_edit));
        }
        self.standing.retain(|failure| !failure.suspects.is_empty());
        self.standing.extend(blamed.map(|(command, suspects)| Failure {
            command,
            cause: outcome.failure_line.clone().or_else(|| outcome.error.clone()),
            turn,
            line: in_transcript,
            passed_since: None,
            comment: None,
            inner: suspects.iter().flat_map(|script| script.inner(&outcome.echoes)).collect(),
            suspects,
        }));
    }

    /// The agent has spoken, straight after the calls of the turns from `since` on.
    pub fn note_comment(&mut self, since: usize, words: &str) {
        for failure in self.standing.iter_mut().filter(|failure| failure.turn >= since) {
            failure.comment = answer::on_a_failure(words);
        }
    }
}

/// Whether an error says that the program, the script or the path that a check names is not there.
fn never_started(error: &str) -> bool {
    // The name may come in the middle, as in `Command "jest" not found`.
    let unquoted = text::collapse(&String::from_iter(error.split('"').step_by(2))).to_lowercase();
    NOT_FOUND.iter().any(|words| unquoted.contains(words))
}

/// The part of a failed line that is known to be at fault, as it was written.
fn blame(
    commands: &[Command],
    checks: &[(Check, &Command)],
    outcome: &Outcome,
    said: &str,
) -> Option<(String, Vec<Check>)> {
    // A line exits as its last pipeline does. Where that ends in `grep`, or is the program just built, all may be well.
    let pipes = commands.iter().rev().skip(1).take_while(|one| one.then == Then::Pipe).count();
    let (head, filters) = commands[commands.len().checked_sub(pipes + 1)?..].split_first()?;
    let exited = outcome.status == CallStatus::Failed && filters.iter().all(|one| has("head tail tee", one.program()));
    let git = |verb| commands.iter().find_map(|command| Check::of_git(command, verb));
    let alone = |check: Check| Some((check.name.clone(), vec![check]));

    if said.contains("failed to push") {
        return alone(git("push")?);
    }
    // Checks that come before a commit have passed, if it was made.
    let is_told = outcome.failure_line.is_some() && outcome.commits.is_empty();
    if !checks.is_empty() && (is_told || exited && Check::of(head).is_some()) {
        let written = text::join(checks.iter().map(|(_, command)| text::collapse(&command.written)), " && ");
        return Some((written, checks.iter().map(|(check, _)| check.clone()).collect()));
    }
    let is_empty = ["nothing to commit", "nothing added to commit", "no changes added", "On branch "];
    match git("commit").filter(|_| outcome.commits.is_empty()) {
        Some(_) if is_empty.iter().any(|words| said.contains(words)) => None,
        // A quiet commit announces nothing, so it may be a later command that failed.
        Some(commit) if !commands.iter().any(is_quiet_commit) || Check::of_git(head, "commit").is_some() => {
            alone(commit).filter(|_| exited || is_told)
        }
        _ => alone(Check::of_git(head, "push")?).filter(|_| exited),
    }
}

fn is_quiet_commit(command: &Command) -> bool {
    let is_quiet = |word: &String| word == "--quiet" || word.starts_with("-q");
    Check::of_git(command, "commit").is_some() && command.arguments().iter().any(is_quiet)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::turn::Commit;

    /// A line that starts with `!` exited badly, and one with `?` said that it failed. One with `+` made a commit.
    /// After ` => ` comes what it echoed, and `edit` is an edit.
    fn failing(lines: &[&str]) -> Vec<String> {
        let mut failures = Failures::default();
        for (turn, marked) in lines.iter().enumerate() {
            let (marked, echo) = marked.split_once(" => ").map_or((*marked, None), |(own, echo)| (own, Some(echo)));
            let line = marked.trim_start_matches(['!', '?', '+']);
            let marks = &marked[..marked.len() - line.len()];
            let commit = marks.contains('+').then(|| Commit { id: "9f3c2ab".into(), subject: "Fares".into() });
            let outcome = Outcome {
                status: if marks.contains('!') { CallStatus::Failed } else { CallStatus::Succeeded },
                failure_line: marks.contains('?').then(|| "2 failed".to_owned()),
                commits: commit.into_iter().collect(),
                echoes: echo.into_iter().map(str::to_owned).collect(),
                ..Outcome::default()
            };
            failures.note(line, &outcome, turn, 0, lines[..turn].iter().rposition(|line| *line == "edit"));
        }
        failures.standing.into_iter().map(|failure| failure.command).collect()
    }

    #[test]
    fn only_tests_builds_and_lints_count() {
        for line in [
            "!cargo test tides",
            "!npm run lint",
            "!pnpm --filter api test",
            "!python -m pytest -x tests/a.py",
            "!npx playwright test",
            "!make",
            "!./scripts/run-tests.sh",
        ] {
            assert_eq!(failing(&[line]), [&line[1..]]);
        }
        assert_eq!(failing(&["?cd api && CI=1 go test ./... 2>&1 | tail -5"]), ["CI=1 go test ./..."]);
        let others = [
            "!grep -r test src",
            "!test -f a",
            "?cat test.log",
            "!go build && ./app",
            "!go test | grep FAIL",
            "!npm ci",
            "!/tmp/ferry-test --no-such-flag",
            "!npm install jest",
            "!echo 'cargo test'",
        ];
        assert_eq!(failing(&others), [""; 0]);
    }

    #[test]
    fn a_failure_stands_until_the_same_program_passes_on_as_much() {
        for [failed, passed] in [
            ["cargo test tides", "cargo test moons"],
            ["cargo test", "cargo test --lib"],
            ["cargo test", "cargo test --no-run"],
            ["cargo clippy", "cargo fmt"],
            ["go test -tags=slow ./api", "go test ./..."],
            ["cargo test --features maps", "cargo test"],
            ["pytest", "pytest --version"],
            ["npx tsc --noEmit", "npx vitest"],
            ["npm run test:e2e", "npm test"],
            ["pnpm --filter api test", "pnpm --filter web test"],
            ["just lint && just test", "just lint"],
        ] {
            assert_eq!(failing(&[&format!("!{failed}"), passed]), [failed], "{passed}");
        }
        assert_eq!(failing(&["!cd api && make test", "cd web && make test"]), ["make test"]);
        assert_eq!(failing(&["!cargo test tides", "?cargo test 2>&1 | tail"]), ["cargo test"]);
        for lines in [
            ["!cargo test tides", "cargo test tides -- --nocapture"],
            ["!go test ./api/fares -run Round", "go test ./api/..."],
            ["!go test -run Round_Up ./api", "go test -tags slow -count 1 -run Round ./api"],
            ["!cargo test --features maps", "cargo test --all-features"],
            ["!go build ./api", "go test ./api"],
            ["!npx tsc --noEmit", "bunx tsc --noEmit | head"],
            ["!npx jest -t tides", "npx jest -t 'moons|tides'"],
            ["!pytest unit/a.py", "pytest api/unit/a.py"],
            ["!pytest a.py", "uv run pytest a.py b.py --tb short"],
        ] {
            assert_eq!(failing(&lines), [""; 0], "{lines:?}");
        }
    }

    #[test]
    fn a_script_clears_what_it_says_that_it_ran() {
        let (failed, none) = ("!npx vitest run unit/fares.test.ts", [""; 0]);
        assert_eq!(failing(&[failed, "npm run test:unit => vitest run unit"]), none);
        assert_eq!(failing(&["npm test => vitest run", failed, "npm test | tail -5"]), none);
        assert_eq!(failing(&["!npm run lint", "npm run validate => npm run lint && npm test"]), none);
        for passed in ["npm run test:e2e => vitest run e2e", "pnpm --filter web test => vitest", "cat log => vitest"] {
            assert_eq!(failing(&[failed, passed]), [&failed[1..]], "{passed}");
        }
    }

    #[test]
    fn a_scripts_own_tool_is_related_to_it() {
        let mut failures = Failures::default();
        let echoes = vec!["stylelint '**/*.css'".to_owned()];
        failures.note(
            "npm run lint",
            &Outcome { status: CallStatus::Failed, echoes, ..Outcome::default() },
            0,
            0,
            None,
        );
        failures.note(
            "npx stylelint a.css",
            &Outcome { status: CallStatus::Succeeded, ..Outcome::default() },
            1,
            0,
            None,
        );
        assert_eq!(failures.standing[0].passed_since.as_deref(), Some("npx stylelint a.css"));
    }

    #[test]
    fn the_part_that_is_run_again_after_a_mend_is_the_one_that_failed() {
        let line = "make fmt && make lint";
        assert_eq!(failing(&[&format!("!{line}"), "edit", "make lint"]), [""; 0]);
        assert_eq!(failing(&[&format!("!{line}"), "edit", "make fmt"]), [line]);
        assert_eq!(failing(&[&format!("!{line}"), "make lint"]), [line]);
    }

    #[test]
    fn the_agent_may_call_a_failure_old() {
        let mut failures = Failures::default();
        failures.note("cargo test", &Outcome { status: CallStatus::Failed, ..Outcome::default() }, 0, 0, None);
        for (said, is_old) in [
            ("Both failures are pre-existing, and not mine.", true),
            ("That failure isn't pre-existing.", false),
            ("Let me see whether that failure is pre-existing.", false),
            ("One test fails.", false),
        ] {
            failures.note_comment(0, said);
            assert_eq!(failures.standing[0].is_called_old(), is_old, "{said}");
        }
    }

    #[test]
    fn a_check_that_the_user_stopped_has_not_failed() {
        let error = Some("[Request interrupted by user for tool use] running 3 tests".to_owned());
        let mut failures = Failures::default();
        failures.note("cargo test", &Outcome { status: CallStatus::Failed, error, ..Outcome::default() }, 0, 0, None);
        assert_eq!(failures.standing, []);
    }

    #[test]
    fn a_check_that_was_not_found_has_not_failed() {
        assert!(never_started("ERR Command \"jest\" not found") && never_started("sh: vitest: command not found"));
        assert!(!never_started("FAIL: berth \"7\" not found"));
    }

    #[test]
    fn a_commit_or_a_push_that_last_failed_is_open() {
        assert_eq!(failing(&["!git add . && git commit -m A && git push", "!git commit -m A"]), ["git commit"]);
        assert_eq!(failing(&["!git commit -m A", "!+git commit -m A && git push"]), ["git push"]);
        assert_eq!(failing(&["!cd $(mktemp -d) && git init && git commit -m A"]), [""; 0]);
        assert_eq!(failing(&["!git init && git commit -m A"]), ["git commit"]);
        assert_eq!(failing(&["!git push", "git push -u origin fares", "?+git commit -m A"]), [""; 0]);
    }
}
