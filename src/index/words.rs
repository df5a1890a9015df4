//! What counts as a word, for the table of words, for a query and for highlighting alike.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::turn::{Turn, TurnKind};
use crate::text;

/// How many bits of a row's id in the table of words hold the weight of its turn.
const WEIGHT_BITS: u32 = 3;
const ACCENTED: [(&str, char); 16] = [
    ("àáâãäåāăą", 'a'),
    ("çćč", 'c'),
    ("ďđ", 'd'),
    ("èéêëēėęě", 'e'),
    ("ğ", 'g'),
    ("ìíîïīįı", 'i'),
    ("łľ", 'l'),
    ("ñńň", 'n'),
    ("òóôõöøōő", 'o'),
    ("ř", 'r'),
    ("śşšș", 's'),
    ("ťț", 't'),
    ("ùúûüūůűų", 'u'),
    ("ýÿ", 'y'),
    ("źżž", 'z'),
    ("ς", 'σ'),
];

/// The id of a turn's row in the table of words. It ends in the turn's weight, so that any number of
/// matches can be ranked without reading one of them.
pub fn row_id(turn_id: i64, turn: &Turn) -> i64 {
    let speaker = match turn.kind {
        TurnKind::Typed { .. } => 5,
        TurnKind::Answer { .. } | TurnKind::Recap => 3,
        TurnKind::Prompt | TurnKind::Compaction | TurnKind::Interruption | TurnKind::Call(_) => 0,
    };
    // A short turn is about its words, and a long one only mentions them.
    let brevity = match turn.text.len() {
        ..400 => 2,
        400..3000 => 1,
        _ => 0,
    };
    first_row_id(turn_id) + speaker + brevity
}

pub fn first_row_id(turn_id: i64) -> i64 {
    turn_id << WEIGHT_BITS
}

/// The turn's id and its weight.
pub fn split(row_id: i64) -> (i64, u8) {
    (row_id >> WEIGHT_BITS, (row_id % (1 << WEIGHT_BITS)) as u8)
}

/// In a script that has no spaces, each character is a word, so that any run of them can be found.
fn stands_alone(c: char) -> bool {
    text::is_cjk(c) || matches!(c, '\u{e00}'..='\u{eff}')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

/// Where each word is.
fn spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, c)| c.is_alphanumeric())?;
        let mut end = start + first.len_utf8();
        let goes_on = |c: char| {
            c.is_ascii_alphanumeric() || !c.is_ascii() && !stands_alone(c) && (c.is_alphanumeric() || is_accent(c))
        };
        let is_alone = stands_alone(first);
        while let Some((at, c)) = characters.next_if(|&(_, c)| !is_alone && goes_on(c)) {
            end = at + c.len_utf8();
        }
        Some(start..end)
    })
}

/// Without capitals and accents. ASCII stays as it is, since it is compared without regard to case.
fn plain(word: &str) -> Cow<'_, str> {
    if word.is_ascii() || word.starts_with(stands_alone) {
        return word.into();
    }
    let unaccented = |c: char| ACCENTED.iter().find(|(forms, _)| forms.contains(c)).map_or(c, |(_, letter)| *letter);
    word.chars().flat_map(char::to_lowercase).filter(|&c| !is_accent(c)).map(unaccented).collect()
}

/// `text` as SQLite's `ascii` tokenizer has to get it, which knows only ASCII's capitals and separators.
pub fn spaced(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 16);
    for line in text.split('\n') {
        if line.is_ascii() {
            out.extend([line, " "]);
        } else {
            spans(line).for_each(|span| out.extend([&*plain(&line[span]), " "]));
        }
    }
    out.into()
}

/// Words that must follow one another.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Phrase {
    words: Vec<String>,
    /// The last word need only begin so.
    is_open: bool,
}

impl Phrase {
    fn new(typed: &str, is_open: bool) -> Option<Self> {
        let words: Vec<String> = spans(typed).map(|span| plain(&typed[span]).into_owned()).collect();
        (!words.is_empty()).then_some(Self { words, is_open })
    }

    /// Words hold only letters and digits, so nothing typed can be taken for syntax.
    fn expression(&self) -> String {
        format!("\"{}\"{}", self.words.join(" "), if self.is_open { "*" } else { "" })
    }

    fn fits(&self, words: &[(Range<usize>, Cow<str>)]) -> bool {
        self.words.iter().zip(words).enumerate().all(|(at, (wanted, (_, word)))| {
            let may_go_on = self.is_open && at + 1 == self.words.len();
            let compared = if may_go_on { word.get(..wanted.len()) } else { Some(&**word) };
            compared.is_some_and(|word| word.eq_ignore_ascii_case(wanted))
        })
    }
}

/// What someone typed to search for: words and their beginnings, and "quoted phrases", all of which must match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    typed: String,
    phrases: Vec<Phrase>,
}

impl Query {
    pub fn new(typed: &str) -> Self {
        let pieces: Vec<&str> = typed.split(['"', '“', '”']).collect();
        let mut phrases = Vec::new();
        for (at, piece) in pieces.iter().enumerate() {
            // A quotation mark that is never closed is plain text.
            if at % 2 == 1 && at + 1 < pieces.len() {
                phrases.extend(Phrase::new(piece, false));
            } else {
                phrases.extend(piece.split_whitespace().filter_map(|word| Phrase::new(word, true)));
            }
        }
        phrases.dedup();
        Self { typed: typed.trim().to_owned(), phrases }
    }

    /// It holds no letter or digit, so nothing matches it.
    pub fn is_empty(&self) -> bool {
        self.phrases.is_empty()
    }

    pub fn typed(&self) -> &str {
        &self.typed
    }

    pub(super) fn expression(&self) -> String {
        text::join(self.phrases.iter().map(Phrase::expression), " ")
    }

    /// For the turns that hold every word whole, unless those are all that match.
    pub(super) fn whole_words(&self) -> Option<String> {
        let closed = self.phrases.iter().map(|phrase| Phrase { is_open: false, ..phrase.clone() }.expression());
        self.phrases.iter().any(|phrase| phrase.is_open).then(|| text::join(closed, " "))
    }

    /// For the turns that hold the words in a row, unless those are all that match.
    pub(super) fn in_a_row(&self) -> Option<String> {
        let [_, .., last] = &self.phrases[..] else { return None };
        let words = self.phrases.iter().flat_map(|phrase| phrase.words.clone()).collect();
        Some(Phrase { words, is_open: last.is_open }.expression())
    }

    /// The bytes of each match in `text`, in order, with the number of the phrase that it matches.
    pub(super) fn occurrences(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let words: Vec<_> = spans(text).map(|span| (span.clone(), plain(&text[span]))).collect();
        let mut found = Vec::new();
        for (number, phrase) in self.phrases.iter().enumerate() {
            let fitting = words.windows(phrase.words.len()).filter(|run| phrase.fits(run));
            found.extend(fitting.map(|run| (run[0].0.start..run[run.len() - 1].0.end, number)));
        }
        found.sort_by_key(|(bytes, _)| bytes.start);
        found
    }

    /// The bytes of `text` to highlight, in order and apart from one another.
    pub fn highlights(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (bytes, _) in self.occurrences(text) {
            match ranges.last_mut() {
                Some(last) if bytes.start <= last.end => last.end = last.end.max(bytes.end),
                _ => ranges.push(bytes),
            }
        }
        ranges
    }

    pub fn matches(&self, text: &str) -> bool {
        // Most texts fail this test, which is far quicker than finding their words.
        let may_hold = |word: &String| {
            text.as_bytes().windows(word.len()).any(|bytes| bytes.eq_ignore_ascii_case(word.as_bytes()))
        };
        if self.is_empty() || text.is_ascii() && !self.phrases.iter().flat_map(|phrase| &phrase.words).all(may_hold) {
            return false;
        }
        let found = self.occurrences(text);
        (0..self.phrases.len()).all(|phrase| found.iter().any(|(_, number)| *number == phrase))
    }
}

#[cfg(test)]
mod tests {
    use super::Query;

    fn highlighted<'a>(query: &str, text: &'a str) -> Vec<&'a str> {
        Query::new(query).highlights(text).into_iter().map(|bytes| &text[bytes]).collect()
    }

    #[test]
    fn a_word_matches_where_a_word_begins_in_any_case_and_with_any_accents() {
        assert_eq!(highlighted("pty", "The empty PTY and its ptys"), ["PTY", "ptys"]);
        assert_eq!(highlighted("cafe", "Café, cafe\u{301} — décaféiné"), ["Café", "cafe\u{301}"]);
        assert_eq!(highlighted("ПРИЛИВ", "таблица приливов"), ["приливов"]);
    }

    #[test]
    fn quotes_and_punctuation_join_words_into_phrases() {
        assert_eq!(highlighted("\"is off\"", "off, it is offset, it is\noff"), ["is\noff"]);
        assert_eq!(highlighted("src/tides.r", "tides in src/tides.rs"), ["src/tides.rs"]);
        assert_eq!(highlighted("\"tide see", "see the tides"), ["see", "tides"]);
        assert!(Query::new("\" * ( --").is_empty());
    }

    #[test]
    fn any_run_of_cjk_matches() {
        assert_eq!(highlighted("金額", "導出の金額をCSVに。額金"), ["金額"]);
        assert_eq!(highlighted("csv", "導出の金額をCSVに"), ["CSV"]);
        assert!(!Query::new("金額 tide").matches("導出の金額"));
    }
}
