//! How a guard names a command or a file.

use std::path::Path;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::shell::{self, command::Command};
use crate::text::has;
use crate::text::problem::{Problem, Result};

/// Words after which the real program follows. They count only toward a check having run: a rule against bare
/// `python` must not fire on `uv run python`.
const RUNNERS: [&[&str]; 14] = [
    &["npx"],
    &["bunx"],
    &["uvx"],
    &["pnpm", "exec"],
    &["npm", "exec"],
    &["pnpm"],
    &["yarn"],
    &["uv", "run"],
    &["poetry", "run"],
    &["pipenv", "run"],
    &["bundle", "exec"],
    &["mise", "exec", "--"],
    &["python", "-m"],
    &["python3", "-m"],
];
/// For these, `run` before a script's name is optional.
const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];

/// Options whose value says where to work, and may come before the verb: `kubectl -n prod delete`.
const PLACE_OPTIONS: &str = "-C -F -R -f -n -p -w --context --cwd --dir --directory --env-file --file --filter \
    --manifest-path --namespace --prefix --profile --project --project-name --repo --workspace";
/// Options whose value is free text, which may look like an option itself.
const TEXT_OPTIONS: [&str; 6] = ["-m", "-am", "--message", "--title", "--body", "--grep"];

/// A program, its first plain arguments, and options that must be among its own.
#[derive(Debug)]
pub struct CommandPattern(Command);

impl CommandPattern {
    pub fn parse_all(values: &[String]) -> Result<Vec<Self>> {
        let parse = |words: &String| {
            let mut script = shell::parse(words);
            match (script.commands.pop(), script.commands.is_empty() && script.fault.is_none()) {
                (Some(command), true) => Ok(Self(command)),
                _ => Err(Problem::new(
                    format!("`{words}` is not one command"),
                    "Give a program and its first words, such as `git push`. For either of two, give each by itself.",
                )),
            }
        };
        values.iter().map(parse).collect()
    }

    /// Whether `line` is worth parsing for it.
    pub fn may_be_in(&self, line: &str) -> bool {
        line.contains(self.0.program())
    }

    pub fn matches(&self, command: &Command) -> bool {
        let is_its_launcher =
            self.0.arguments().is_empty() && command.launchers.iter().any(|name| name == self.0.program());
        let asks_for_help = |command: &Command| split(command.arguments()).0.contains(&"--help");
        is_its_launcher
            || asks_for_help(&self.0) == asks_for_help(command)
                && self.0.launchers.iter().all(|name| command.launchers.contains(name))
                && self.0.program() == command.program()
                && fits(self.0.arguments(), command.arguments(), Leniency::Places)
    }

    /// Whether `command` is this check, in any usual spelling. Missing one would raise a false alarm.
    pub fn is_run_by(&self, command: &Command) -> bool {
        let words = &command.words[..];
        let behind = RUNNERS
            .iter()
            .filter(|runner| words.iter().map(String::as_str).take(runner.len()).eq(runner.iter().copied()));
        let inner = behind.filter_map(|runner| {
            let rest = &words[runner.len()..];
            rest.iter().position(|word| !word.starts_with('-')).map(|program| &rest[program..])
        });
        std::iter::once(words).chain(inner).any(|words| {
            let program = words[0].rsplit('/').next().unwrap_or_default();
            let leniency = if PACKAGE_MANAGERS.contains(&program) { Leniency::Scripts } else { Leniency::Values };
            program == self.0.program() && fits(self.0.arguments(), &words[1..], leniency)
        })
    }

    /// Whether it matches all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.matches(&other.0)
    }
}

/// Which of a command's plain words may stand before the wanted ones.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Leniency {
    /// The value of one of [`PLACE_OPTIONS`].
    Places,
    /// One that may be any option's value, as in `make -j 4 test`.
    Values,
    /// Also `run`.
    Scripts,
}

fn fits(wanted: &[String], given: &[String], leniency: Leniency) -> bool {
    let is_filler = |word: &str| leniency == Leniency::Scripts && word == "run";
    let (wanted_options, wanted_words) = split(wanted);
    let (options, words) = split(given);
    let mut wanted_words = wanted_words.into_iter().map(|(word, _)| word).filter(|word| !is_filler(word)).peekable();
    for (word, option) in words {
        // `cargo +nightly test` and `make V=1 test` have the same first word as `cargo test`.
        let is_aside = word.starts_with('+') || word.contains('=') || is_filler(word);
        let is_value = |option| leniency >= Leniency::Values || has(PLACE_OPTIONS, option);
        let is_skippable = is_aside || option.is_some_and(is_value);
        if wanted_words.next_if_eq(&word).is_none() && !is_skippable {
            break;
        }
    }
    wanted_words.peek().is_none() && wanted_options.iter().all(|option| has_option(&options, option))
}

/// The options, and the plain words, each with the option that it directly follows.
fn split(arguments: &[String]) -> (Vec<&str>, Vec<(&str, Option<&str>)>) {
    let (mut options, mut words, mut is_past_options, mut last) = (Vec::new(), Vec::new(), false, None);
    for word in arguments {
        let name = word.split('=').next().unwrap_or_default();
        let is_text = is_past_options || last.is_some_and(|option| TEXT_OPTIONS.contains(&option));
        let is_option = !is_text && name.len() > 1 && name.starts_with('-') && !name.contains(' ');
        match is_option {
            true if word == "--" => is_past_options = true,
            true => options.push(word.as_str()),
            false => words.push((word.as_str(), last)),
        }
        last = (is_option && !word.contains('=')).then_some(word.as_str());
    }
    (options, words)
}

fn has_option(options: &[&str], wanted: &str) -> bool {
    // A few letters after one dash are several options. More are one name, as in `find -delete`.
    fn letters(option: &str) -> Option<&str> {
        option.strip_prefix('-').filter(|rest| rest.len() <= 4 && rest.bytes().all(|byte| byte.is_ascii_alphabetic()))
    }
    let has_letter = |letter: char| options.iter().filter_map(|option| letters(option)).any(|all| all.contains(letter));
    options
        .iter()
        .any(|option| option.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('=')))
        || letters(wanted).is_some_and(|all| all.chars().all(has_letter))
}

/// Globs by the rules of `.gitignore`: the last one that matches a file, or a folder above it, decides.
#[derive(Debug)]
pub struct PathPatterns(Vec<PathPattern>);

#[derive(Debug)]
struct PathPattern {
    glob: Glob,
    /// Compiling takes longer than all the rest of a verdict, and only an edit needs it.
    matcher: OnceLock<GlobMatcher>,
    is_negated: bool,
    is_folder: bool,
}

impl PathPatterns {
    pub fn parse(values: &[String]) -> Result<Self> {
        let patterns: Vec<PathPattern> = values.iter().map(|value| PathPattern::parse(value)).collect::<Result<_>>()?;
        if patterns.first().is_some_and(|first| first.is_negated) {
            let hint = "Put a pattern before it that it takes files out of, such as `*`.";
            return Err(Problem::new(format!("`{}` comes first, and so matches no file", values[0]), hint));
        }
        Ok(Self(patterns))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `file` is relative to the checkout's root.
    pub fn matches(&self, file: &Path) -> bool {
        let is_match = |pattern: &&PathPattern| {
            let matcher = pattern.matcher.get_or_init(|| pattern.glob.compile_matcher());
            let paths = file.ancestors().skip(usize::from(pattern.is_folder));
            paths.filter(|path| !path.as_os_str().is_empty()).any(|path| matcher.is_match(path))
        };
        self.0.iter().rev().find(is_match).is_some_and(|pattern| !pattern.is_negated)
    }
}

impl PathPattern {
    fn parse(written: &str) -> Result<Self> {
        let refusal = |why: &dyn std::fmt::Display| {
            let hint = "Write it as in .gitignore, from the checkout's root: `src/**`, `*.md` or `docs/`.";
            Problem::new(format!("`{written}` is not a pattern for the project's files: {why}"), hint)
        };
        let pattern = written.trim().strip_prefix('!').unwrap_or(written.trim());
        let path = pattern.trim_end_matches('/');
        if path.starts_with("~/") || path.split('/').any(|part| part == "..") || path.is_empty() {
            return Err(refusal(&"it names nothing inside the project"));
        }
        let anchored = match path.contains('/') {
            true => path.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{path}"),
        };
        let glob = GlobBuilder::new(&anchored).literal_separator(true).backslash_escape(true).build();
        Ok(Self {
            glob: glob.map_err(|error| refusal(error.kind()))?,
            matcher: OnceLock::new(),
            is_negated: written.trim().starts_with('!'),
            is_folder: pattern.ends_with('/'),
        })
    }
}
