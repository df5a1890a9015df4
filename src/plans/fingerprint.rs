//! What stays the same between two runs of one failure: its words, without numbers, paths and names.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use crate::text;

type WordSet = LazyLock<HashSet<&'static str>>;

/// Stands for a number, a path or a name.
const ANY: &str = "#";

/// Words that are no name, wherever they stand. Words ending in "ed" or "ing" are none either.
static ORDINARY: WordSet = LazyLock::new(|| {
    word_set(
        "a an the is are was were be has have had not no in on at of to for from with by and or as it \
    does did can cannot could should must will already exists exist found empty invalid unknown null nil none \
    nonetype undefined true false error timeout failure mismatch overflow conflict corrupt busy full broken reset \
    unavailable unreachable forbidden eof this that name type",
    )
});
/// The word after one of these is a name: `table orders`, `module named yaml`.
static BEFORE_A_NAME: WordSet = LazyLock::new(|| {
    word_set(
        "table column relation database schema module package crate named fixture target key field \
    property attribute variable function method class symbol identifier user role host service container image branch \
    command script option file directory",
    )
});
/// The word before one of these is a name: `vitest: not found`, `total is not defined`.
const AFTER_A_NAME: [&str; 6] =
    ["not found", "command not found", "is not defined", "is not a function", "is not set", "does not exist"];
/// What test frameworks and task runners say whatever the cause.
static BOILERPLATE: WordSet = LazyLock::new(|| {
    word_set(
        "e assert assertion asserts assertionerror assertionfailederror comparisonfailure err_assertion \
    error errors fail fails failed failure left right expect expected expecting actual received got want wanted but was \
    were to be eq equal equals deep deeply strictly almost true false none null nil undefined not ok is in found differ \
    lists tuples dicts values value less greater than or and within places place difference have length contain match \
    should a an the of on with called unwrap test tests command process completed exited exit code status",
    )
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Word,
    Name,
    Number,
    /// A path with its line number, or an id that belongs to one plan.
    Location,
}

#[derive(Debug)]
struct Token {
    kind: Kind,
    /// In lowercase.
    text: String,
    /// It stands inside brackets or quotes, or is called with arguments.
    is_enclosed: bool,
}

/// The words of one line of an error or of a recorded reason.
#[derive(Debug)]
pub struct Fingerprint(Vec<Token>);

impl Fingerprint {
    pub fn of(line: &str) -> Self {
        // A drive's letter belongs to its path.
        let line = line.replace(":\\", "\\");
        let ranges = token_ranges(&line);
        let mut tokens: Vec<Token> = Vec::new();
        let (mut depth, mut quote, mut scanned) = (0usize, None, 0);
        for range in ranges {
            for c in line[scanned..range.start].chars() {
                match c {
                    '(' | '[' | '{' => depth += 1,
                    ')' | ']' | '}' => depth = depth.saturating_sub(1),
                    '"' | '\'' | '`' => quote = if quote == Some(c) { None } else { quote.or(Some(c)) },
                    _ => {}
                }
            }
            scanned = range.end;
            let (before, word, after) = (&line[..range.start], &line[range.clone()], &line[range.end..]);
            let (lower, previous) = (word.to_lowercase(), tokens.last());
            let follows = |kind: Kind| previous.is_some_and(|token| token.kind == kind);
            let kind = match word {
                _ if is_location(word) => Kind::Location,
                _ if is_number(word) && follows(Kind::Location) && before.ends_with([':', '(', ',']) => continue,
                _ if is_unit(&lower) && follows(Kind::Number) => continue,
                _ if is_number(word) => Kind::Number,
                _ if is_name(word, &lower, [before, after], previous) => Kind::Name,
                _ => Kind::Word,
            };
            let is_enclosed = depth > 0 || quote.is_some() || after.starts_with('(');
            tokens.push(Token { kind, text: lower, is_enclosed });
        }
        Self(tokens)
    }

    /// Its words and names, for telling two failures of one command apart.
    pub fn with_names(&self) -> Vec<&str> {
        self.keeping(|token| matches!(token.kind, Kind::Word | Kind::Name))
    }

    /// Its words alone, without those of the id of `task`: `no fixture for fares` in `T-fares`.
    pub fn without_names(&self, task: &str) -> Vec<&str> {
        let task = task.strip_prefix("T-").unwrap_or(task).to_lowercase();
        self.keeping(|token| token.kind == Kind::Word && task.split(['-', '_']).all(|word| word != token.text))
    }

    /// All of it but the paths.
    pub fn with_values(&self) -> Vec<&str> {
        // A test's duration is given in brackets after its name.
        let is_duration = |token: &Token| token.kind == Kind::Number && token.is_enclosed && token.text.ends_with('s');
        self.keeping(|token| token.kind != Kind::Location && !is_duration(token))
    }

    /// It says that something failed or that two values differ, and nothing of why.
    pub fn is_bare(&self) -> bool {
        let is_comparison = self.0.iter().any(|token| token.text.contains("assert") || token.text == "expected");
        let mut words = self.0.iter().filter(|token| token.kind == Kind::Word && !(is_comparison && token.is_enclosed));
        words.all(|word| BOILERPLATE.contains(last_part(&word.text)))
    }

    pub fn has_name(&self) -> bool {
        self.0.iter().any(|token| token.kind == Kind::Name)
    }

    /// One [`ANY`] stands for each run of tokens that are not kept.
    fn keeping(&self, is_kept: impl Fn(&Token) -> bool) -> Vec<&str> {
        let mut words: Vec<&str> = self.0.iter().map(|token| if is_kept(token) { &*token.text } else { ANY }).collect();
        words.dedup_by(|next, kept| *next == ANY && *kept == ANY);
        words
    }
}

/// How many words there are to compare. Chinese and Japanese have no spaces, so two characters count as one.
pub fn word_count(words: &[&str]) -> usize {
    let count = |word: &&str| (word.chars().filter(|&c| text::is_cjk(c)).count() / 2).max(1);
    words.iter().filter(|word| **word != ANY).map(count).sum()
}

/// A token keeps the marks that join a path or a qualified name, and the apostrophe of `can't`.
fn token_ranges(line: &str) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, c) in line.char_indices().filter(|(_, c)| c.is_alphanumeric() || "_/\\".contains(*c)) {
        let is_joined = |last: &Range<usize>| match &line[last.end..at] {
            "" | "." | "-" | "::" | "@" | ".." => true,
            "'" | "’" => c == 't',
            _ => false,
        };
        match ranges.last_mut() {
            Some(last) if is_joined(last) => last.end = at + c.len_utf8(),
            _ => ranges.push(at..at + c.len_utf8()),
        }
    }
    // Pytest joins a test's name to the path of its file.
    let split = |range: Range<usize>| match line[range.clone()].split_once("::") {
        Some((path, _)) if is_location(path) => {
            vec![range.start..range.start + path.len(), range.start + path.len() + 2..range.end]
        }
        _ => vec![range],
    };
    ranges.into_iter().flat_map(split).collect()
}

fn word_set(words: &'static str) -> HashSet<&'static str> {
    words.split(' ').collect()
}

/// `operationalerror` of `sqlite3.operationalerror`.
fn last_part(word: &str) -> &str {
    word.rsplit(['.', ':']).next().unwrap_or(word)
}

fn is_location(word: &str) -> bool {
    static EXTENSIONS: WordSet = LazyLock::new(|| {
        word_set(
            "rs py js mjs cjs jsx ts tsx go java kt rb php c h cc cpp cs swift sh sql md txt log \
                              json jsonl toml yaml yml xml csv html css lock tmp db",
        )
    });
    word.contains(['/', '\\'])
        || word.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(extension))
        || ["T-", "AC-", "INV-", "PLAN_"].iter().any(|prefix| word.starts_with(prefix))
}

/// `87`, `0x1f`, `12ms`, `10.0.0.1` and `fa3c2ab` are numbers. `E0308`, `sqlite3` and `utf8` are not.
fn is_number(word: &str) -> bool {
    let is_hash = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    word.is_ascii()
        && word.contains(|c: char| c.is_ascii_digit())
        && (is_hash || word.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit()))
}

/// A size or a time may be given in another unit each time.
fn is_unit(lower: &str) -> bool {
    ["ms", "s", "b", "kb", "mb", "gb", "kib", "mib", "gib"].contains(&lower)
}

/// `KeyError`, `java.io.IOException`, `ENOENT`, `ERR_REQUIRE_ESM` and `TS2322` say what kind of error it is.
fn is_error_type(word: &str, lower: &str) -> bool {
    let is_code = word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    ["error", "exception", "warning", "denied", "notfound"]
        .iter()
        .any(|end| lower.len() > end.len() && lower.ends_with(end))
        || word.starts_with("ERR_")
        || is_code && (word.starts_with('E') || word.ends_with(|c: char| c.is_ascii_digit()))
}

/// Whether `word`, which stands between `before` and `after`, names something in the project.
fn is_name(word: &str, lower: &str, [before, after]: [&str; 2], previous: Option<&Token>) -> bool {
    const QUOTES: [char; 7] = ['"', '\'', '`', '‘', '’', '“', '”'];
    if is_error_type(word, lower) || ORDINARY.contains(lower) || !word.is_ascii() && !before.ends_with(QUOTES) {
        return false;
    }
    let is_quoted = before.ends_with(QUOTES) && after.trim_start_matches("()").starts_with(QUOTES);
    let is_camel_case =
        word.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    if is_quoted || is_camel_case || word.contains(['_', '.', ':', '@']) {
        return true;
    }
    if word.ends_with("ed") || word.ends_with("ing") || BEFORE_A_NAME.contains(lower) {
        return false;
    }
    let rest = after.trim_start_matches([':', ' ']);
    let is_last = !after.contains(char::is_alphanumeric);
    previous.is_some_and(|previous| previous.kind == Kind::Word && BEFORE_A_NAME.contains(&*previous.text))
        || AFTER_A_NAME.iter().any(|phrase| rest.starts_with(phrase))
        || is_last && before.ends_with(": ") && previous.is_some_and(|previous| ORDINARY.contains(&*previous.text))
}
