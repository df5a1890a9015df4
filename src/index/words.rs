//! What counts as a word, for the table of words, for a query and for highlighting alike.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::turn::{Turn, TurnKind};
use crate::text::{self, filter};

/// How many bits of a row's id in the table of words hold the speaker and the brevity of its turn.
const TAG_BITS: u32 = 4;
const BREVITIES: i64 = 3;
/// A longer word is encoded data, and not a name whose parts anyone looks for.
const LONGEST_NAME: usize = 64;
const SHORTEST_PART: usize = 3;
/// A token that no query can hold. It keeps a phrase from running through the parts of names.
const BARRIER: &str = " \u{b7} ";

/// Whose words a turn holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    User,
    Agent,
    /// A subagent's answer, or a summary at compaction.
    Aside,
    Tool,
    Program,
}

impl Speaker {
    const ALL: [Self; 5] = [Self::User, Self::Agent, Self::Aside, Self::Tool, Self::Program];

    fn of(turn: &Turn) -> Self {
        match turn.kind {
            TurnKind::Typed { .. } => Self::User,
            TurnKind::Answer { .. } | TurnKind::Recap if !turn.by_subagent => Self::Agent,
            TurnKind::Answer { .. } | TurnKind::Recap | TurnKind::Compaction => Self::Aside,
            TurnKind::Call(_) => Self::Tool,
            TurnKind::Prompt | TurnKind::Interruption => Self::Program,
        }
    }
}

/// What the id of a row in the table of words says, so that any number of matches can be filtered and ranked
/// without reading one of them.
pub struct RowId {
    pub turn_id: i64,
    pub speaker: Speaker,
    /// From 0 to 2. A short turn is about its words, and a long one only mentions them.
    pub brevity: u8,
}

impl From<i64> for RowId {
    fn from(id: i64) -> Self {
        let tag = id % (1 << TAG_BITS);
        let speaker = Speaker::ALL.get((tag / BREVITIES) as usize).copied().unwrap_or(Speaker::Program);
        Self { turn_id: id >> TAG_BITS, speaker, brevity: (tag % BREVITIES) as u8 }
    }
}

pub fn row_id(turn_id: i64, turn: &Turn) -> i64 {
    let brevity = match turn.text.len() {
        ..400 => 2,
        400..3000 => 1,
        _ => 0,
    };
    first_row_id(turn_id) + Speaker::of(turn) as i64 * BREVITIES + brevity
}

pub fn first_row_id(turn_id: i64) -> i64 {
    turn_id << TAG_BITS
}

/// All that a turn is found by: its text and, on further lines, a call's error, commits and pull requests.
pub fn searchable(turn: &Turn) -> Cow<'_, str> {
    let mut all = Cow::from(&turn.text);
    if let TurnKind::Call(call) = &turn.kind {
        let commits = call.outcome.commits.iter().map(|commit| format!("{} {}", commit.id, commit.subject));
        for line in call.outcome.error.iter().cloned().chain(commits).chain(call.outcome.pull_requests.iter().cloned())
        {
            all.to_mut().extend(["\n", &line]);
        }
    }
    all
}

/// In a script that has no spaces, each character is a word, so that any run of them can be found.
pub fn stands_alone(c: char) -> bool {
    let is_wide_ascii = matches!(c, '\u{ff01}'..='\u{ff5e}');
    text::is_cjk(c) && !is_wide_ascii
        || matches!(c, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{2f00}'..='\u{2fd5}')
}

/// Whether `c` is written as part of the character before it, in some normal form.
fn attaches(c: char, before: char) -> bool {
    // Half-width voicing marks, the vowels and finals of Hangul, and the two forms of Thai and Lao "am".
    is_combining_mark(c)
        || matches!(c, '\u{ff9e}' | '\u{ff9f}' | '\u{1160}'..='\u{11ff}' | '\u{e33}' | '\u{eb3}')
        || matches!((before, c), ('\u{e4d}', '\u{e32}') | ('\u{ecd}', '\u{eb2}'))
}

/// Where each word is.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        // Text copied from a PDF often has radicals in place of the characters that look the same.
        let (start, first) = characters.find(|&(_, c)| c.is_alphanumeric() || matches!(c, '\u{2f00}'..='\u{2fd5}'))?;
        let (is_alone, mut end, mut last) = (stands_alone(first), start + first.len_utf8(), first);
        let goes_on = |c: char, last: char| match c.is_ascii() {
            true => !is_alone && c.is_ascii_alphanumeric(),
            false => attaches(c, last) || !is_alone && !stands_alone(c) && c.is_alphanumeric(),
        };
        while let Some((at, c)) = characters.next_if(|&(_, c)| goes_on(c, last)) {
            (end, last) = (at + c.len_utf8(), c);
        }
        Some(start..end)
    })
}

/// A word in its one [spelling](filter::fold), with its accents. ASCII stays as it is, since it is compared without
/// regard to case.
pub fn folded(word: &str) -> Cow<'_, str> {
    let is_folded = |c: char| matches!(c, '\u{3041}'..='\u{3096}' | '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}');
    if word.is_ascii() || word.chars().all(is_folded) {
        return word.into();
    }
    let mut folded = filter::fold(word);
    folded.retain(|c| c.is_alphanumeric() || is_combining_mark(c));
    folded.into()
}

/// A [`folded`] word without the accents that people leave out when they type in haste. Marks that no writer leaves
/// out stay: those of Thai, of kana, of the Indic scripts, and the one that tells `й` from `и`.
pub fn unaccented(word: &str) -> Cow<'_, str> {
    if word.is_ascii() || word.starts_with(stands_alone) {
        return word.into();
    }
    let mut base = ' ';
    let plain = word.nfd().filter_map(|c| match c {
        '\u{306}' if base == 'и' => Some(c),
        '\u{300}'..='\u{36f}' | '\u{653}'..='\u{655}' => None,
        _ => {
            base = c;
            Some(
                [('đ', 'd'), ('ı', 'i'), ('ł', 'l'), ('ø', 'o')].iter().find(|(own, _)| *own == c).map_or(c, |to| to.1),
            )
        }
    });
    plain.nfc().collect::<String>().into()
}

/// Where the later parts of a name in camelCase begin: `Tide` and `Heights` in `fetchTideHeights`, `Server` in `HTTPServer`.
pub fn parts(word: &str) -> impl Iterator<Item = usize> {
    let bytes = word.as_bytes();
    let end = if bytes.len() > LONGEST_NAME { 0 } else { (bytes.len() + 1).saturating_sub(SHORTEST_PART) };
    (1..end).filter(move |&at| {
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || bytes[at + 1].is_ascii_lowercase())
    })
}

/// `text` as SQLite's `ascii` tokenizer has to get it, which knows only ASCII's capitals and separators. Each name
/// in camelCase follows again from each of its parts, so that a prefix query finds those.
pub fn tokens(text: &str) -> Cow<'_, str> {
    let is_ascii = text.is_ascii();
    let mut out = Cow::from(if is_ascii { text } else { "" });
    let mut names = Vec::new();
    for line in text.split('\n') {
        if is_ascii || line.is_ascii() {
            if !is_ascii {
                out.to_mut().extend([line, " "]);
            }
            if line.as_bytes().windows(2).any(|pair| pair[1].is_ascii_uppercase() && pair[0].is_ascii_alphanumeric()) {
                let words = line.split(|c: char| !c.is_ascii_alphanumeric());
                names.extend(words.flat_map(|word| parts(word).map(|at| &word[at..])));
            }
        } else {
            for word in spans(line).map(|span| &line[span]) {
                out.to_mut().extend([&*unaccented(&folded(word)), " "]);
                names.extend(parts(word).map(|at| &word[at..]));
            }
        }
    }
    names.sort_unstable();
    names.dedup();
    for name in names {
        out.to_mut().extend([BARRIER, &*unaccented(&folded(name))]);
    }
    out
}
