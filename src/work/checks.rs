//! Which commands are tests, builds or lints, and whether one runs all that another did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::shell;
use crate::shell::command::Command;
use crate::text::has;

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
const SETTINGS: &str = "-D -W -A --reporter --format --color --config --target --profile --tb --timeout -timeout \
    -count";
/// Options whose value brings in code that is otherwise left out.
const FEATURE_OPTIONS: &str = "-tags --features";

fn names_a_check(word: &str) -> bool {
    word.split([':', '-', '_', '.']).any(|part| has(CHECKS, part) || part.ends_with("lint"))
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Check {
    /// The program and its task, as `cargo test`, `mise test:ci` or `git push`.
    pub name: String,
    /// What narrows it: a package, a file, a test's name.
    pub scope: BTreeSet<String>,
    /// The build tags or features that it turns on.
    features: BTreeSet<String>,
    /// Empty where the line does not say.
    folder: PathBuf,
}

impl Check {
    pub fn of(command: &Command) -> Option<Self> {
        let words: Vec<&str> = command.arguments().iter().map(String::as_str).collect();
        let is_trial_build = Path::new(&command.words[0]).parent() == Some("/tmp".as_ref());
        if is_trial_build || words.iter().any(|word| has(IDLE_OPTIONS, word)) {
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
            if !has(TOOLS, task) && !has(RUNNERS, task) && !has("npx pnpx bunx uvx", program) {
                // Building the tests does not run them.
                let task = if rest.contains(&"--no-run") { "build" } else { task.trim_end_matches(":fix") };
                break format!("{program} {task}");
            }
            program = task;
        };
        scope.extend(narrowing(rest));
        Some(Self { name, scope, features: features(&words), folder: command.folder.clone().unwrap_or_default() })
    }

    /// `git commit` or `git push`, whatever follows.
    pub fn of_git(command: &Command, verb: &str) -> Option<Self> {
        let is_it = command.program() == "git" && command.arguments().first().is_some_and(|own| own == verb);
        is_it.then(|| Self { name: format!("git {verb}"), ..Self::default() })
    }

    /// Whether this may run some of what `failed` did, as `npm test:unit` and `npm validate` may of `npm test`.
    pub fn is_related_to(&self, failed: &Self) -> bool {
        let runs_all =
            |(runner, task)| has("ci validate verify", task) && failed.name.split(' ').next() == Some(runner);
        let vets_too = (&*self.name, &*failed.name) == ("go test", "go vet");
        let is_kin = vets_too || self.name.split(':').next() == failed.name.split(':').next();
        (is_kin || self.name.split_once(' ').is_some_and(runs_all)) && self.may_be_beside(failed)
    }

    /// An agent's shell may stay in a folder between calls, so one that is not named may be any.
    fn may_be_beside(&self, failed: &Self) -> bool {
        let (own, theirs): (&Path, &Path) = (&self.folder, &failed.folder);
        theirs.starts_with(own) || theirs.ends_with(own) || own.ends_with(theirs)
    }

    /// The checks among the commands that this script echoed. They reach no further than it does.
    pub fn inner(&self, echoes: &[String]) -> Vec<Self> {
        let commands = echoes.iter().flat_map(|echo| shell::parse(echo).commands);
        let within =
            |inner: Self| Self { scope: &inner.scope | &self.scope, folder: self.folder.join(&inner.folder), ..inner };
        commands.filter_map(|command| Self::of(&command)).map(within).collect()
    }

    /// Whether this is the same program as `failed`, on the same target or a wider one.
    pub fn covers(&self, failed: &Self) -> bool {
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
        (self.name == failed.name || builds_it)
            && (has_fewer_filters || has_more_paths)
            && (self.features.contains("--all-features") || self.features.is_superset(&failed.features))
            && self.may_be_beside(failed)
    }
}

fn features(words: &[&str]) -> BTreeSet<String> {
    let value = |(at, &word): (usize, &&str)| match word.split_once('=') {
        Some((name, value)) => has(FEATURE_OPTIONS, name).then(|| value.to_owned()),
        None => (word == "--all-features" || at > 0 && has(FEATURE_OPTIONS, words[at - 1])).then(|| word.to_owned()),
    };
    let values: Vec<String> = words.iter().enumerate().filter_map(value).collect();
    values.iter().flat_map(|value| value.split([',', ' '])).map(str::to_owned).collect()
}

/// The words among a check's arguments that choose what it runs.
fn narrowing(words: &[&str]) -> Vec<String> {
    let narrows = |(at, word): (usize, &&str)| {
        let value = match word.split_once('=') {
            _ if has(NARROWING_OPTIONS, word) => word,
            Some((name, value)) if NARROWING_NAMES.iter().any(|known| name.to_lowercase().contains(known)) => value,
            Some(_) => return None,
            None if word.starts_with(['-', '+']) => return None,
            None if at > 0 && (has(SETTINGS, words[at - 1]) || has(FEATURE_OPTIONS, words[at - 1])) => return None,
            None if has(LEAD_INS, word) || has("check workspace", word) || word.parse::<f64>().is_ok() => return None,
            None => word,
        };
        Some(value.trim_start_matches("./").trim_end_matches(['.', '/']).to_owned()).filter(|value| !value.is_empty())
    };
    words.iter().enumerate().filter_map(narrows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_checks_everything_is_related_to_each_check() {
        let check = |line| Check::of(&shell::parse(line).commands[0]).unwrap();
        assert!(check("npm run validate").is_related_to(&check("npm run lint")));
        assert!(check("go test ./...").is_related_to(&check("go vet ./...")));
        assert!(!check("npm run lint").is_related_to(&check("npm test")));
        assert!(!check("env -C /w/web tsc").is_related_to(&check("env -C /w/api tsc")));
    }
}
