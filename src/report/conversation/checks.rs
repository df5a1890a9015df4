//! Which test, build and lint commands failed the last time that they ran.

use std::collections::BTreeSet;

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Test,
    Build,
    Lint,
}

/// Words that name a check: as a program, or as what a task runner is asked for.
const KINDS: [(Kind, &str); 3] = [
    (Kind::Test, "test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox nox bats e2e spec ci"),
    (Kind::Build, "build compile tsc typecheck check xcodebuild ninja verify assemble"),
    (Kind::Lint, "lint clippy vet eslint biome ruff flake8 pylint mypy pyright rubocop shellcheck staticcheck fmt"),
];
/// Programs whose next words say what is run.
const RUNNERS: &str = "cargo go npm npx pnpm yarn bun bunx deno mise make just task rake gradle gradlew mvn mvnw dotnet \
    swift mix zig bazel cmake composer bundle uv uvx poetry pdm hatch python python3 turbo nx flutter dart playwright docker";
/// Words that come before the one that matters.
const LEAD_INS: &str = "run exec x sudo time timeout env nice";

/// One command of a line, without its redirections and the pipe that follows it.
#[derive(Clone, Debug, PartialEq)]
struct Check {
    kind: Kind,
    /// The program and its target, as `cargo test` or `mise test:ci`.
    name: String,
    /// What narrows it: a package, a file, a test's name.
    scope: BTreeSet<String>,
}

fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

impl Check {
    fn read(command: &str) -> Option<Self> {
        let is_noise = |word: &&str| has(LEAD_INS, word) || word.contains(['>', '<']) || word.starts_with('-');
        let is_setting = |word: &&str| word.contains('=') || word.starts_with(|c: char| c.is_ascii_digit());
        let mut words = command.split_whitespace().filter(|word| !is_noise(word)).skip_while(is_setting);
        let first = words.next()?;
        let program = first.rsplit('/').next()?;
        let kind_of = |word: &str| {
            let mut parts = word.split([':', '-', '_', '.']);
            parts.find_map(|part| KINDS.iter().find(|(_, names)| has(names, part)).map(|(kind, _)| *kind))
        };
        let (kind, name) = match has(RUNNERS, program).then(|| words.next()) {
            Some(Some("ci")) if program == "npm" => return None,
            Some(Some(target)) if !target.contains('/') => (kind_of(target)?, format!("{program} {target}")),
            Some(None) if program == "make" => (Kind::Build, program.to_owned()),
            // The shell's own `test` compares things.
            None if first != "test" => (kind_of(program)?, program.to_owned()),
            _ => return None,
        };
        let scope = words.map(|word| word.trim_matches(['"', '\'']).trim_end_matches(['.', '/']).to_owned());
        Some(Self { kind, name, scope: scope.filter(|word| !word.is_empty()).collect() })
    }

    /// Whether passing this shows that `failed` would pass too: it is the same run, a wider one, or the whole suite.
    fn covers(&self, failed: &Self) -> bool {
        let holds = |wide: &String| failed.scope.iter().any(|narrow| narrow.starts_with(wide));
        let is_wider = self.scope.is_empty() || self.name == failed.name && self.scope.iter().all(holds);
        // Tests cannot pass unless the code builds.
        self.kind == failed.kind && is_wider || (self.kind, failed.kind) == (Kind::Test, Kind::Build)
    }
}

/// The commands of a line that run one after another. What follows a here-document's opening is not read.
fn steps(line: &str) -> impl Iterator<Item = &str> {
    let before_document = line.split("<<").next().unwrap_or(line);
    before_document.split(['\n', ';']).flat_map(|step| step.split("&&")).map(str::trim).filter(|step| !step.is_empty())
}

fn first_in_pipe(step: &str) -> &str {
    step.split(" |").next().unwrap_or(step)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub command: String,
    /// Its number among the conversation's turns.
    pub turn: usize,
    /// In its transcript.
    pub line: u64,
    /// One of these failed, and none has passed since.
    suspects: Vec<Check>,
}

/// Oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failures(pub Vec<Failure>);

impl Failures {
    pub fn note_success(&mut self, line: &str) {
        for passed in steps(line).filter_map(|step| Check::read(first_in_pipe(step))) {
            self.0.iter_mut().for_each(|failure| failure.suspects.retain(|failed| !passed.covers(failed)));
        }
        self.0.retain(|failure| !failure.suspects.is_empty());
    }

    pub fn note_failure(&mut self, line: &str, turn: usize, in_transcript: u64) {
        // A line fails as its last command does. Where that is `grep` or the program just built, the checks may be fine.
        let is_the_checks_own = |step: &str| {
            Check::read(first_in_pipe(step)).is_some()
                && !["grep", "rg", "jq"].iter().any(|filter| step.contains(&format!("| {filter}")))
        };
        if line.contains("<<") || !steps(line).last().is_some_and(is_the_checks_own) {
            return;
        }
        let commands: Vec<&str> =
            steps(line).map(first_in_pipe).filter(|command| Check::read(command).is_some()).collect();
        let suspects: Vec<Check> = commands.iter().filter_map(|command| Check::read(command)).collect();
        self.0.retain(|earlier| !earlier.suspects.iter().all(|check| suspects.contains(check)));
        let command = text::join(commands.iter().map(|command| command.trim_end_matches("2>&1").trim_end()), " && ");
        self.0.push(Failure { command, turn, line: in_transcript, suspects });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A line that starts with `!` failed.
    fn failing(lines: &[&str]) -> Vec<String> {
        let mut failures = Failures::default();
        for (turn, line) in lines.iter().enumerate() {
            match line.strip_prefix('!') {
                Some(line) => failures.note_failure(line, turn, 0),
                None => failures.note_success(line),
            }
        }
        failures.0.into_iter().map(|failure| failure.command).collect()
    }

    #[test]
    fn only_tests_builds_and_lints_count() {
        for line in ["!cargo test tides", "!npm run lint", "!pytest -x tests/a.py", "!make", "!./scripts/run-tests.sh"]
        {
            assert_eq!(failing(&[line]), [&line[1..]]);
        }
        assert_eq!(failing(&["!cd api && CI=1 go test ./... 2>&1 | tail -5"]), ["CI=1 go test ./..."]);
        let others =
            ["!grep -r test src", "!test -f a", "!cat lint", "!go build && ./app", "!go test | grep FAIL", "!npm ci"];
        assert_eq!(failing(&others), [""; 0]);
    }

    #[test]
    fn a_failure_stands_until_that_run_or_a_wider_one_passes() {
        assert_eq!(failing(&["!cargo test tides", "cargo test moons", "cargo clippy"]), ["cargo test tides"]);
        assert_eq!(failing(&["!cargo test tides", "!cargo test tides 2>&1"]), ["cargo test tides"]);
        assert_eq!(failing(&["!just lint && just test", "just lint"]), ["just lint && just test"]);
        for lines in [
            ["!cargo test tides", "cargo test tides -- --nocapture"],
            ["!go test ./api/fares -run Round", "go test ./api/..."],
            ["!go test ./api -run Round", "just lint && just test"],
            ["!go build ./api", "go test ./api"],
        ] {
            assert_eq!(failing(&lines), [""; 0], "{lines:?}");
        }
    }
}
