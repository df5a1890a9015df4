//! Finding, in a gate's log, the lines that say what went wrong.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::bytes::Regex;
use unicode_width::UnicodeWidthStr;

use super::fingerprint::Fingerprint;
use crate::text::{self, pattern};

/// How many different errors of one log tell its failure from another.
const MOST_ERRORS: usize = 4;
const DETAIL_LINES: usize = 3;
const LINE_WIDTH: usize = 240;
/// A log of at most this many lines is shown whole.
const SHORT_LOG: usize = 12;
/// How many lines an excerpt of a longer log takes from the end of each stream, and after each error.
const END_LINES: usize = 4;
const LINES_AFTER_ERROR: usize = 1;

/// The lines of standard output and of standard error, safe to show and with the blank ones left out.
pub type Streams = [Vec<String>; 2];

/// The lines that tell one failure from another, the most informative first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    pub lines: Vec<String>,
    /// What follows the last of them, such as the values that differ.
    pub details: Vec<String>,
    pub cause: Cause,
}

/// How much a log says of why its command failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cause {
    /// It has an error in words.
    Stated,
    /// It has no error, so its last lines stand in for one.
    Guessed,
    /// It names a test, and at most the values that differ.
    OnlyTest,
    #[default]
    Unknown,
}

impl Failure {
    pub fn of(streams: &Streams) -> Self {
        let shown = |(stream, at): Position| {
            let line = streams[stream][at].trim();
            // Pytest sets its errors off with a letter in the margin.
            text::shorten(line.strip_prefix("E ").unwrap_or(line).trim_start(), LINE_WIDTH)
        };
        let (errors, cause) = error_lines(streams);
        let after = |&(stream, at): &Position| (at + 1..streams[stream].len()).map(move |later| (stream, later));
        let details = errors.last().into_iter().flat_map(after).take(DETAIL_LINES).filter(|at| !errors.contains(at));
        Self { details: details.map(shown).collect(), lines: errors.iter().copied().map(shown).collect(), cause }
    }

    pub fn error(&self) -> Option<&str> {
        self.lines.first().map(String::as_str)
    }
}

/// `error` for a list, without the place, the label and the module that come before its words. An exception's class
/// goes too where the whole is wider than `width`, and the message says enough by itself.
pub fn without_prefix(error: &str, width: usize) -> &str {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(
            r"(?x) ^ (?: \S+ (?: :\d+(?::\d+)? | \(\d+,\d+\) ) :?\ + )? (?: (?i:error|fatal):\ + )?
            (?: (?:\w+\.)* (?<class> \w+(?:Error|Exception)\b ) )?",
        )
    });
    let Some(found) = PREFIX.captures(error.as_bytes()) else { return error };
    let start = found.name("class").map_or(found.get_match().end(), |class| class.start());
    let message = found.name("class").and_then(|class| error[class.end()..].strip_prefix(": "));
    if let Some(message) = message.filter(|message| error[start..].width() > width && message.split(' ').count() >= 3) {
        return message;
    }
    Some(&error[start..]).filter(|rest| !rest.is_empty()).unwrap_or(error)
}

/// The errors and the end of each stream, in their order, with `…` where lines are left out.
pub fn excerpt(streams: &Streams) -> Vec<String> {
    let is_short = streams.iter().map(Vec::len).sum::<usize>() <= SHORT_LOG;
    let (found, _) = error_lines(streams);
    let mut shown = Vec::new();
    for (stream, lines) in streams.iter().enumerate() {
        let end = if is_short { 0 } else { lines.len().saturating_sub(END_LINES) }..lines.len();
        let errors = found.iter().filter(|(own, _)| *own == stream).flat_map(|&(_, at)| at..=at + LINES_AFTER_ERROR);
        let mut next = 0;
        for at in errors.filter(|&at| at < lines.len()).chain(end).collect::<BTreeSet<usize>>() {
            shown.extend((at > next).then(|| "…".to_owned()));
            shown.extend((!is_rule(&lines[at])).then(|| text::shorten(&lines[at], LINE_WIDTH)));
            next = at + 1;
        }
    }
    shown
}

/// A line drawn across the output, which would take two rows of a narrow pane and say nothing.
fn is_rule(line: &str) -> bool {
    line.len() >= 20 && line.chars().all(|c| "-=_*─━".contains(c))
}

/// The position of the line that best says what went wrong.
pub fn first_error(lines: &[String]) -> usize {
    let roles = roles(lines);
    roles.iter().position(|role| Some(role) == roles.iter().max()).unwrap_or(0)
}

/// A stream, and a line of it.
type Position = (usize, usize);

/// What a line says of a failure, from the least informative to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Progress, a warning, a stack frame, or a closing line that is the same whatever went wrong.
    Noise,
    Other,
    NamesFailedTest,
    /// It has a word of trouble, such as "refused".
    Complaint,
    /// A tool marks it as an error.
    Error,
}

/// The lines that say what went wrong, and how much they say.
fn error_lines(streams: &Streams) -> (Vec<Position>, Cause) {
    let roles = streams.each_ref().map(|lines| roles(lines));
    let fingerprint = |(stream, at): Position| Fingerprint::of(&streams[stream][at]);
    let with_role = |wanted: Role| -> Vec<Position> {
        let all = roles.iter().enumerate().flat_map(|(stream, roles)| (0..roles.len()).map(move |at| (stream, at)));
        let mut seen = HashSet::new();
        all.filter(|&(stream, at)| roles[stream][at] == wanted)
            .filter(|&line| seen.insert(fingerprint(line).with_names().join(" ")))
            .take(MOST_ERRORS)
            .collect()
    };
    let last_others = || {
        let last = |stream: usize| Some((stream, roles[stream].iter().rposition(|role| *role == Role::Other)?));
        last(1).into_iter().chain(last(0)).collect::<Vec<Position>>()
    };
    let Some(best @ (Role::Error | Role::Complaint | Role::NamesFailedTest)) = roles.iter().flatten().copied().max()
    else {
        return (last_others(), Cause::Guessed);
    };
    let mut lines = with_role(best);
    lines.sort_by_cached_key(|&line| fingerprint(line).is_bare());
    if !fingerprint(lines[0]).is_bare() {
        return (lines, Cause::Stated);
    }
    // "assertion failed" fits any test, so the tests' names have to tell such failures apart.
    let tests = with_role(Role::NamesFailedTest);
    let names_a_test = tests.iter().map(|&line| fingerprint(line)).any(|line| line.has_name() || !line.is_bare());
    let cause = if names_a_test { Cause::OnlyTest } else { Cause::Unknown };
    if best != Role::NamesFailedTest {
        lines.extend(if tests.is_empty() { last_others() } else { tests });
    }
    (lines, cause)
}

fn roles(lines: &[String]) -> Vec<Role> {
    let mut roles: Vec<Role> = Vec::with_capacity(lines.len());
    let mut before = "";
    for line in lines.iter().map(|line| line.trim()) {
        roles.push(match role(line) {
            // Rust puts a panic's message on the line after its place.
            _ if before.contains(" panicked at ") && before.ends_with(':') => Role::Error,
            // Only the first line of one of pytest's errors is the message; the others hold values.
            _ if before.starts_with("E ") && line.starts_with("E ") => Role::Noise,
            role => role,
        });
        before = line;
    }
    roles
}

/// The first pattern that fits a line decides its role.
const ROLES: [(Role, &str); 5] = [
    (
        Role::Noise,
        r#"(?xi) ^(?: (?:npm\ )?warn(?:ing)?\b | (?:note|hint|help|info|debug)\b[:\]\ ] | \[(?:warn|warning|info|debug)\]
            | ok\ | pass(?:ed)?\b | \xe2\x9c[\x93\x94] | [-=_*\#]{3,}(?:$|\ [^F]) | (?:compiling|finished|running|collected|downloading)\b
            | at\ .*:\d+ | File\ ".*",\ line\ \d | Traceback\ \( | \d*\ *\| | -->\  | >\  | raise\  | throw\ 
            | g?make(?:\[\d+\])?:\ (?:\*\*\*\ \[|(?:entering|leaving)\ directory)
            | error:\ (?:could\ not\ compile|aborting\ due|(?:doc)?test\ (?:run\ )?failed|\d+\ targets?\ failed|recipe\ .*\ failed|script\ .*\ exited)
            | (?:error\ )?command\ failed\ with\ exit | ELIFECYCLE\b | exit\ (?:status|code)\b
            | npm\ (?:err!|error)\ (?:code|errno|path|command|workspace|location|lifecycle|a\ complete|test\ failed|exit\ status)
            | test\ result: | (?:tests?|test\ suites|test\ files|snapshots|time|duration):?\ +\d | ran\ \d+\ test
            | \d+\ (?:failed|passed|passing|failing|errors?|problems?|examples?)\b | found\ \d+\ error | failures:$
            | fail(?:ed)?(?:\ \(.*\))?$ | build\ failed | failure:\ build | for\ more\ information | \S+\ \d+\ problems?\ \(
        ) | \.\.\.\ (?:ok|ignored|skipped)$ | \ PASSED\b | warning:\  | \ panicked\ at\ .*:$"#,
    ),
    (
        Role::NamesFailedTest,
        r"(?x) ^(?: (?:---\ )?FAIL(?:ED)?:?\ | not\ ok\ | \xe2\x9c[\x95-\x98] | \xc3\x97 | \xe2\x97\x8f | ERROR:?\ (?:\S+::|\S+\.py|test\w*\ \() )
            | \ \.\.\.\ (?:FAILED|FAIL|ERROR)$ | ::\S+\ (?:FAILED|ERROR)\b",
    ),
    (
        Role::Error,
        r"(?x) ^E\ | \b\w+(?:Error|Exception)(?::|$|\ \[) | (?i:\b(?:error|fatal|panic)(?:\[\w+\]|\ \w*\d+)?:\ *\S)
            | ^\d+:\d+\ +error\ | \ panicked\ at\ | ^g?make(?:\[\d+\])?:\ \*\*\*",
    ),
    (
        Role::Complaint,
        r"(?xi) \b(?: errors? | err! | fail(?:s|ed|ure)? | cannot | can't | could\ not | couldn't | unable | not\ found | no\ such
            | refused | denied | timed\ out | timeout | missing | undefined | unknown | invalid | unexpected | expected | exceed(?:s|ed)
            | assert(?:ion)? | mismatch | killed | segmentation\ fault | E[A-Z]*(?:CONN|NOENT|ACCES|ADDR)[A-Z]* )(?:\b|\ )
            | ^\S+:\d+(?::\d+)?:\ \S+\ \S+\ \S",
    ),
    (Role::Other, r"[A-Za-z]{2}|[\x80-\xff]"),
];

fn role(line: &str) -> Role {
    static PATTERNS: LazyLock<[(Role, Regex); 5]> =
        LazyLock::new(|| ROLES.map(|(role, source)| (role, pattern::ascii(source))));
    PATTERNS.iter().find(|(_, pattern)| pattern.is_match(line.as_bytes())).map_or(Role::Noise, |(role, _)| *role)
}
