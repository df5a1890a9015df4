//! Which tests, builds, lints, commits and pushes failed the last time that they ran.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::answer;
use crate::model::turn::{CallStatus, Outcome};
use crate::shell::command::{Command, Then};
use crate::{shell, text};

/// Words that name a check: as a program, or as what a task runner is asked for.
const CHECKS: &str = "test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox nox bats e2e spec ci \
    build compile tsc typecheck check xcodebuild ninja verify validate assemble \
    lint clippy vet biome ruff flake8 mypy pyright rubocop shellcheck staticcheck fmt";
/// Checks that are the same program whichever runner starts them.
const TOOLS: &str = "pytest unittest jest vitest mocha rspec phpunit tox nox tsc biome ruff flake8 mypy pyright rubocop \
    eslint pylint playwright";
/// Programs whose next words say what is run.
const RUNNERS: &str = "cargo go npm npx pnpm pnpx yarn bun bunx deno mise make just task rake gradle gradlew mvn mvnw \
    dotnet swift mix zig bazel cmake composer bundle uv uvx poetry pdm hatch python python3 turbo nx flutter dart \
    playwright docker next vite";
/// Words between a runner and what it runs.
const LEAD_INS: &str = "run run-script exec x dlx compose";
/// Their tests cannot pass unless their code builds.
const COMPILERS: &str = "cargo go dotnet swift";
/// With one of these a check only describes itself.
const IDLE_OPTIONS: &str = "--version -V --help -h --list --listTests --collect-only --co --dry-run";
/// Options that narrow a run by themselves.
const NARROWING_OPTIONS: &str = "--lib --doc --bins --lf --last-failed --changed --onlyChanged";
/// An option whose name holds one of these narrows a run to its value.
const NARROWING_NAMES: [&str; 7] = ["pattern", "filter", "grep", "project", "package", "run", "workspace"];
/// Options whose value says how to run, and not what.
const SETTINGS: &str = "-D -W -A --reporter --format --color --config --features --target --profile --tb --timeout";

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

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

fn names_a_check(word: &str) -> bool {
    word.split([':', '-', '_', '.']).any(|part| has(CHECKS, part) || part.ends_with("lint"))
}

#[derive(Clone, Debug, PartialEq)]
struct Check {
    /// The program and its task, as `cargo test`, `mise test:ci` or `git push`.
    name: String,
    /// What narrows it: a package, a file, a test's name.
    scope: BTreeSet<String>,
    /// Empty where the line does not say.
    folder: PathBuf,
}

impl Check {
    fn of(command: &Command) -> Option<Self> {
        let words: Vec<&str> = command.arguments().iter().map(String::as_str).collect();
        if words.iter().any(|word| has(IDLE_OPTIONS, word)) {
            return None;
        }
        let (mut program, mut rest, mut scope) = (command.program(), &words[..], BTreeSet::new());
        let name = loop {
            if !has(RUNNERS, program) {
                // The shell's own `test` compares things.
                break (names_a_check(program) && command.words[0] != "test").then(|| program.to_owned())?;
            }
            let is_task = |at: &usize| has(RUNNERS, rest[*at]) || names_a_check(rest[*at]) && !rest[*at].contains('/');
            let is_operand = |at: &usize| !rest[*at].starts_with(['-', '+']) && !has(LEAD_INS, rest[*at]);
            let is_value = |at: &usize| *at > 0 && (rest[at - 1].starts_with('-') || rest[at - 1] == "workspace");
            let mut operands = (0..rest.len()).filter(is_operand).filter(|at| rest[*at] != "workspace");
            let Some(at) = operands.find(|at| !is_value(at) || is_task(at) && rest[at - 1] != "--filter") else {
                break (program == "make").then(|| program.to_owned())?;
            };
            let task = rest[at];
            if !is_task(&at) || (program, at, task) == ("npm", 0, "ci") {
                return None;
            }
            scope.extend(narrowing(&rest[..at]));
            rest = &rest[at + 1..];
            if !has(TOOLS, task) && !has(RUNNERS, task) {
                // Building the tests does not run them.
                let task = if rest.contains(&"--no-run") { "build" } else { task.trim_end_matches(":fix") };
                break format!("{program} {task}");
            }
            program = task;
        };
        scope.extend(narrowing(rest));
        Some(Self { name, scope, folder: command.folder.clone().unwrap_or_default() })
    }

    /// `git commit` or `git push`, whatever follows.
    fn of_git(command: &Command, verb: &str) -> Option<Self> {
        let is_it = command.program() == "git" && command.arguments().first().is_some_and(|own| own == verb);
        is_it.then(|| Self { name: format!("git {verb}"), scope: BTreeSet::new(), folder: PathBuf::new() })
    }

    /// Whether this may run some of what `failed` did, as `npm test:unit` and `npm validate` may of `npm test`.
    fn is_related_to(&self, failed: &Self) -> bool {
        let runs_all =
            |(runner, task)| has("ci validate verify", task) && failed.name.split(' ').next() == Some(runner);
        self.name.split(':').next() == failed.name.split(':').next() || self.name.split_once(' ').is_some_and(runs_all)
    }

    /// Whether this is the same program as `failed`, on the same target or a wider one.
    fn covers(&self, failed: &Self) -> bool {
        let builds_it = failed.name.split_once(' ').is_some_and(|(program, task)| {
            has(COMPILERS, program)
                && has("build check", task)
                && self.name.strip_prefix(program).is_some_and(|own| has("build check test", own.trim()))
        });
        let is_within = |narrow: &String, wide: &String| {
            // The same file is spelled longer from a folder further up.
            let is_same_file = narrow.contains('.') && Path::new(wide).ends_with(narrow);
            narrow.starts_with(wide) || is_same_file || wide.split('|').any(|alternative| alternative == narrow)
        };
        // More filters narrow a run, and more paths widen it.
        let has_fewer_filters = self.scope.iter().all(|wide| failed.scope.iter().any(|narrow| is_within(narrow, wide)));
        let has_more_paths = !failed.scope.is_empty()
            && self.scope.iter().all(|word| word.contains(['/', '.']))
            && failed.scope.iter().all(|narrow| self.scope.iter().any(|wide| is_within(narrow, wide)));
        // An agent's shell may stay in a folder between calls, so one that is not named may be any.
        let (own, theirs): (&Path, &Path) = (&self.folder, &failed.folder);
        let is_there = theirs.starts_with(own) || theirs.ends_with(own) || own.ends_with(theirs);
        (self.name == failed.name || builds_it) && (has_fewer_filters || has_more_paths) && is_there
    }
}

/// The words among a check's arguments that choose what it runs.
fn narrowing(words: &[&str]) -> Vec<String> {
    let narrows = |(at, word): (usize, &&str)| {
        let value = match word.split_once('=') {
            _ if has(NARROWING_OPTIONS, word) => word,
            Some((name, value)) if NARROWING_NAMES.iter().any(|known| name.to_lowercase().contains(known)) => value,
            Some(_) => return None,
            None if word.starts_with(['-', '+']) || at > 0 && has(SETTINGS, words[at - 1]) => return None,
            None if has(LEAD_INS, word) || has("check workspace", word) || word.parse::<f64>().is_ok() => return None,
            None => word,
        };
        Some(value.trim_start_matches("./").trim_end_matches(['.', '/']).to_owned()).filter(|value| !value.is_empty())
    };
    words.iter().enumerate().filter_map(narrows).collect()
}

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
    /// One of these failed, and none has run since.
    suspects: Vec<Check>,
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failures(pub Vec<Failure>);

impl Failures {
    /// A shell line has run. A failure is only reported while it is sure, so any later run of it replaces it.
    pub fn note(&mut self, line: &str, outcome: &Outcome, turn: usize, in_transcript: u64) {
        let has_failed = outcome.status == CallStatus::Failed || outcome.failure_line.is_some();
        let may_rerun = |check: &Check| check.name.rsplit(' ').take(2).any(|word| line.contains(word));
        // Parsing is the slow part, and most lines have no bearing.
        if !has_failed && !self.0.iter().flat_map(|failure| &failure.suspects).any(may_rerun) {
            return;
        }
        let said = text::join([&outcome.failure_line, &outcome.error].into_iter().flatten(), " ");
        if never_started(&said) {
            return;
        }
        let commands = shell::parse(line).commands;
        let git = |verb| commands.iter().find_map(|command| Check::of_git(command, verb));
        let checks: Vec<(Check, &Command)> =
            commands.iter().filter_map(|command| Some((Check::of(command)?, command))).collect();
        let blamed = if has_failed { blame(&commands, &checks, outcome, &said) } else { None };
        for (check, command) in checks.iter().filter(|_| !has_failed) {
            for failure in self.0.iter_mut().filter(|one| one.suspects.iter().any(|own| check.is_related_to(own))) {
                failure.passed_since = Some(text::collapse(&command.written));
            }
        }

        let committed = git("commit").filter(|_| !has_failed || !outcome.commits.is_empty());
        let pushed = git("push").filter(|_| !has_failed);
        let again = blamed.iter().flat_map(|(_, suspects)| suspects);
        for ran in checks.iter().map(|(check, _)| check).chain(&committed).chain(&pushed).chain(again) {
            self.0.iter_mut().for_each(|failure| failure.suspects.retain(|failed| !ran.covers(failed)));
        }
        self.0.retain(|failure| !failure.suspects.is_empty());
        self.0.extend(blamed.map(|(command, suspects)| {
            let cause = outcome.failure_line.clone().or_else(|| outcome.error.clone());
            Failure { command, cause, turn, line: in_transcript, passed_since: None, comment: None, suspects }
        }));
    }

    /// The agent has spoken, straight after the calls of the turns from `since` on.
    pub fn note_comment(&mut self, since: usize, words: &str) {
        for failure in self.0.iter_mut().filter(|failure| failure.turn >= since) {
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
    fn failing(lines: &[&str]) -> Vec<String> {
        let mut failures = Failures::default();
        for (turn, marked) in lines.iter().enumerate() {
            let line = marked.trim_start_matches(['!', '?', '+']);
            let marks = &marked[..marked.len() - line.len()];
            let commit = marks.contains('+').then(|| Commit { id: "9f3c2ab".into(), subject: "Fares".into() });
            let outcome = Outcome {
                status: if marks.contains('!') { CallStatus::Failed } else { CallStatus::Succeeded },
                failure_line: marks.contains('?').then(|| "2 failed".to_owned()),
                commits: commit.into_iter().collect(),
                ..Outcome::default()
            };
            failures.note(line, &outcome, turn, 0);
        }
        failures.0.into_iter().map(|failure| failure.command).collect()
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
    fn a_check_that_was_not_found_has_not_failed() {
        assert!(never_started("ERR Command \"jest\" not found") && never_started("sh: vitest: command not found"));
        assert!(!never_started("FAIL: berth \"7\" not found"));
    }

    #[test]
    fn a_script_that_checks_everything_is_related_to_each_check() {
        let check = |line| Check::of(&shell::parse(line).commands[0]).unwrap();
        assert!(check("npm run validate").is_related_to(&check("npm run lint")));
        assert!(!check("npm run lint").is_related_to(&check("npm test")));
    }

    #[test]
    fn a_commit_or_a_push_that_last_failed_is_open() {
        assert_eq!(failing(&["!git add . && git commit -m A && git push", "!git commit -m A"]), ["git commit"]);
        assert_eq!(failing(&["!git commit -m A", "!+git commit -m A && git push"]), ["git push"]);
        assert_eq!(failing(&["!git push", "git push -u origin fares", "?+git commit -m A"]), [""; 0]);
    }
}
