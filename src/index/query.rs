//! What someone searches for, as an expression for SQLite and as a matcher for highlighting.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use jiff::civil::Date;
use jiff::{Span, Timestamp, ToSpan};

use super::words::{self, folded, spans, unaccented};
use crate::agents;
use crate::model::clock::Clock;
use crate::model::source::Source;
use crate::model::turn::Role;
use crate::text;

/// From the shortest hash that git prints to a whole SHA-256.
const HASH_DIGITS: RangeInclusive<usize> = 7..=64;

#[derive(Clone, Debug, PartialEq, Eq)]
struct Word<'a> {
    /// As the table of words has it, but for ASCII's capitals.
    plain: Cow<'a, str>,
    /// With its accents, if it has any.
    accented: Option<String>,
}

impl<'a> Word<'a> {
    fn new(word: &'a str) -> Self {
        if word.is_ascii() {
            return Self { plain: word.into(), accented: None };
        }
        let folded = folded(word);
        let plain = unaccented(&folded).into_owned();
        Self { accented: (plain != folded).then(|| folded.into_owned()), plain: plain.into() }
    }

    /// Accents may be left out on either side, but two words with different ones are different words.
    fn is_matched_by(&self, word: &Word, may_go_on: bool) -> bool {
        let same = |wanted: &str, word: &str| {
            let compared = if may_go_on { word.get(..wanted.len()) } else { Some(word) };
            compared.is_some_and(|word| word.eq_ignore_ascii_case(wanted))
        };
        let accented = self.accented.as_ref().zip(word.accented.as_ref());
        same(&self.plain, &word.plain) && accented.is_none_or(|(wanted, word)| same(wanted, word))
    }
}

/// Words that must follow one another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Phrase {
    words: Vec<Word<'static>>,
    /// The last word need only begin so.
    is_open: bool,
}

impl Phrase {
    fn new(typed: &str, is_open: bool) -> Option<Self> {
        let words = spans(typed).map(|span| Word::new(&typed[span])).filter(|word| !word.plain.is_empty());
        let owned = |word: Word| Word { plain: word.plain.to_ascii_lowercase().into(), accented: word.accented };
        let words: Vec<Word> = words.map(owned).collect();
        // A character that stands alone is whole: with a tone mark it is another one.
        let is_open = is_open && !words.last()?.plain.starts_with(words::stands_alone);
        (!words.is_empty()).then_some(Self { words, is_open })
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| &*word.plain)
    }

    /// Git abbreviates hashes, so a commit's hash also matches its own beginnings.
    fn hash(&self) -> Option<&str> {
        let [Word { plain, .. }] = &self.words[..] else { return None };
        let is_hex = plain.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_number = plain.bytes().all(|byte| byte.is_ascii_digit());
        (is_hex && !is_number && HASH_DIGITS.contains(&plain.len())).then_some(plain)
    }

    /// Words hold only letters and digits, so nothing typed can be taken for syntax.
    pub fn expression(&self) -> String {
        let own = format!("\"{}\"{}", text::join(self.words(), " "), if self.is_open { "*" } else { "" });
        let Some(hash) = self.hash() else { return own };
        let shorter = (*HASH_DIGITS.start()..hash.len()).map(|digits| format!("\"{}\"", &hash[..digits]));
        format!("({})", text::join(shorter.chain([own]), " OR "))
    }

    /// The bytes that it matches, if it begins at the first of `run`, which are words of `text`.
    fn find_at(&self, run: &[(Range<usize>, Word)], text: &str) -> Option<Range<usize>> {
        let ((first, word), last) = (&run[0], self.words.len() - 1);
        let mut pairs = self.words.iter().zip(run).enumerate();
        if pairs.all(|(at, (wanted, (_, word)))| wanted.is_matched_by(word, self.is_open && at == last)) {
            return Some(first.start..run[last].0.end);
        }
        let [wanted] = &self.words[..] else { return None };
        let abbreviates =
            |hash: &str| hash.get(..word.plain.len()).is_some_and(|own| own.eq_ignore_ascii_case(&word.plain));
        if HASH_DIGITS.contains(&word.plain.len()) && self.hash().is_some_and(abbreviates) {
            return Some(first.clone());
        }
        let mut parts = words::parts(&text[first.clone()]).map(|at| first.start + at..first.end);
        parts.find(|part| wanted.is_matched_by(&Word::new(&text[part.clone()]), self.is_open))
    }
}

/// What narrows a search, apart from its words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filters {
    pub from: Option<Role>,
    pub agent: Option<Source>,
    pub branch: Option<String>,
    pub since: Option<Timestamp>,
}

impl Filters {
    pub const NAMES: [&str; 4] = ["from", "agent", "branch", "since"];

    /// Sets one of [`Self::NAMES`], or says what values it takes.
    pub fn set(&mut self, name: &str, value: &str, clock: &Clock) -> Result<(), String> {
        let lower = value.to_lowercase();
        match name {
            "from" => self.from = Some(Role::named(&lower).ok_or("you, agent or tool")?),
            "agent" => {
                let names = || text::join(agents::ALL.iter().map(|agent| agent.name()), ", ");
                self.agent = Some(agents::named(&lower).ok_or_else(|| format!("one of {}", names()))?.source());
            }
            "branch" => self.branch = Some(value.to_owned()),
            _ => {
                self.since =
                    Some(start_of(value, clock).ok_or("a date such as 2026-01-31, today, or an age such as 3d")?)
            }
        }
        Ok(())
    }
}

/// An age in days or more goes back to the start of that day, and a shorter one to the start of that minute.
fn start_of(since: &str, clock: &Clock) -> Option<Timestamp> {
    let age = match &*since.to_lowercase() {
        "today" => Some(Span::new()),
        "yesterday" => Some(1.day()),
        age => age.parse::<Span>().ok().map(Span::abs),
    };
    let day = match age {
        Some(age) if age.get_hours() > 0 || age.get_minutes() > 0 => {
            return Timestamp::from_second(clock.now.checked_sub(age).ok()?.as_second() / 60 * 60).ok();
        }
        Some(age) => clock.date(clock.now).checked_sub(age).ok()?,
        None if since.len() > "2026-01-31".len() => return crate::files::time::parse(since, &clock.zone),
        None => since.replace(['/', '.'], "-").parse::<Date>().ok()?,
    };
    clock.zone.to_timestamp(day.into()).ok()
}

/// What someone typed to search for: words and their beginnings, and "quoted phrases", all of which must match.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    typed: String,
    pub(super) phrases: Vec<Phrase>,
    /// The phrases may be in different turns of one conversation.
    pub(super) may_lie_apart: bool,
    pub filters: Filters,
}

/// The pieces of `typed` between quotation marks, each with whether it is quoted. A mark that is never closed is plain text.
fn pieces(typed: &str) -> impl Iterator<Item = (&str, bool)> {
    let pieces = typed.split(['"', '“', '”']);
    let count = pieces.clone().count();
    pieces.enumerate().map(move |(at, piece)| (piece, at % 2 == 1 && at + 1 < count))
}

impl Query {
    pub fn new(typed: &str) -> Self {
        let mut phrases = Vec::new();
        for (piece, is_quoted) in pieces(typed) {
            if is_quoted {
                phrases.extend(Phrase::new(piece, false));
            } else {
                phrases.extend(piece.split_whitespace().filter_map(|word| Phrase::new(word, true)));
            }
        }
        phrases.dedup();
        Self { typed: typed.trim().to_owned(), phrases, ..Self::default() }
    }

    /// Takes words such as `from:you` for filters. The second result says what is wrong with one that is left out.
    pub fn with_filters(typed: &str, clock: &Clock) -> (Self, Option<String>) {
        let (mut words, mut filters, mut mistake) = (Vec::new(), Filters::default(), None);
        for (piece, is_quoted) in pieces(typed) {
            if is_quoted {
                words.push(format!("\"{piece}\""));
                continue;
            }
            for word in piece.split_whitespace() {
                // `from::new` is a path in code.
                let is_filter = |(name, value): &(&str, &str)| Filters::NAMES.contains(name) && !value.starts_with(':');
                match word.split_once(':').filter(is_filter) {
                    Some(("branch", "")) => mistake = Some("branch: takes a branch's name".to_owned()),
                    Some((name, value)) => {
                        mistake = filters
                            .set(name, value, clock)
                            .err()
                            .map(|takes| format!("{name}: takes {takes}"))
                            .or(mistake);
                    }
                    None => words.push(word.to_owned()),
                }
            }
        }
        (Self { filters, ..Self::new(&words.join(" ")) }, mistake)
    }

    /// The same, with each word replaced by what `respell` gives for its plain form, if anything.
    pub(super) fn respelled(&self, respell: impl Fn(&str) -> Option<String>) -> Self {
        let mut typed = self.typed.clone();
        for span in spans(&self.typed).collect::<Vec<_>>().into_iter().rev() {
            if let Some(other) = respell(&Word::new(&self.typed[span.clone()]).plain.to_ascii_lowercase()) {
                typed.replace_range(span, &other);
            }
        }
        Self { filters: self.filters.clone(), ..Self::new(&typed) }
    }

    /// It holds no letter or digit, so nothing matches it.
    pub fn is_empty(&self) -> bool {
        self.phrases.is_empty()
    }

    /// Its words, without its filters.
    pub fn typed(&self) -> &str {
        &self.typed
    }

    /// The table of words has no accents, so its matches for such a query have to be read and checked.
    pub(super) fn has_accents(&self) -> bool {
        self.phrases.iter().flat_map(|phrase| &phrase.words).any(|word| word.accented.is_some())
    }

    pub(super) fn expression(&self) -> String {
        text::join(self.phrases.iter().map(Phrase::expression), if self.may_lie_apart { " OR " } else { " AND " })
    }

    /// For the turns that hold every word whole, unless those are all that match.
    pub(super) fn whole_words(&self) -> Option<String> {
        let phrases = self.phrases.iter().map(|phrase| Phrase { is_open: false, ..phrase.clone() }).collect();
        let closed = Self { phrases, may_lie_apart: self.may_lie_apart, ..Self::default() };
        self.phrases.iter().any(|phrase| phrase.is_open).then(|| closed.expression())
    }

    /// For the turns that hold the words in a row, unless those are all that match.
    pub(super) fn in_a_row(&self) -> Option<String> {
        let [_, .., last] = &self.phrases[..] else { return None };
        let words = self.phrases.iter().flat_map(|phrase| phrase.words.clone()).collect();
        Some(Phrase { words, is_open: last.is_open }.expression())
    }

    /// The bytes of each match in `text`, in order, with the number of the phrase that it matches.
    pub(super) fn occurrences(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let words: Vec<_> = spans(text).map(|span| (span.clone(), Word::new(&text[span]))).collect();
        let mut found = Vec::new();
        for (number, phrase) in self.phrases.iter().enumerate() {
            let matches = words.windows(phrase.words.len()).filter_map(|run| phrase.find_at(run, text));
            found.extend(matches.map(|bytes| (bytes, number)));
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
        let may_hold = |phrase: &Phrase| {
            let holds =
                |word: &str| text.as_bytes().windows(word.len()).any(|own| own.eq_ignore_ascii_case(word.as_bytes()));
            phrase.hash().is_some() || phrase.words().all(holds)
        };
        if self.is_empty() || !self.may_lie_apart && text.is_ascii() && !self.phrases.iter().all(may_hold) {
            return false;
        }
        let found = self.occurrences(text);
        let is_found = |phrase: usize| found.iter().any(|(_, number)| *number == phrase);
        if self.may_lie_apart { !found.is_empty() } else { (0..self.phrases.len()).all(is_found) }
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::{self, TimeZone};

    use super::*;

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
    fn words_with_different_marks_are_different_words() {
        assert_eq!(highlighted("bán", "bàn, ba\u{301}n, ban, bạn"), ["ba\u{301}n", "ban"]);
        assert_eq!(highlighted("ข้าว", "ขาว ข่าว ข้าว"), ["ข้าว"]);
        assert_eq!(highlighted("ไม", "ไม่ ไม้"), [""; 0]);
        assert_eq!(highlighted("мои", "мой мои"), ["мои"]);
        assert_eq!(highlighted("カラス", "ガラス カ\u{3099}ラス ｶﾗｽ"), ["ｶﾗｽ"]);
    }

    #[test]
    fn text_that_looks_the_same_is_the_same() {
        for text in ["ガラス", "물때표", "triều", "أضف", "น้ำ", "क़िला", "ＣＳＶ", "ｶﾞﾗｽ", "ﬁle", "⽇本"]
        {
            use unicode_normalization::UnicodeNormalization;
            let forms: [String; 4] = [text.into(), text.nfd().collect(), text.nfkc().collect(), text.nfkd().collect()];
            for (typed, stored) in forms.iter().flat_map(|typed| forms.iter().map(move |stored| (typed, stored))) {
                assert_eq!(highlighted(typed, stored), [stored], "{typed:?}");
                assert_eq!(words::tokens(typed).trim().to_lowercase(), words::tokens(stored).trim().to_lowercase());
            }
        }
        assert_eq!(highlighted("שלום كتب", "שָׁלוֹם كَتَبَ"), ["שָׁלוֹם", "كَتَبَ"]);
    }

    #[test]
    fn a_name_is_found_by_its_parts_and_a_hash_by_its_abbreviation() {
        assert_eq!(highlighted("tide server", "fetchTideHeights, riptide, HTTPServer"), ["TideHeights", "Server"]);
        assert_eq!(highlighted("github", "GitHub"), ["GitHub"]);
        assert_eq!(highlighted("9f3c2ab41d", "9f3c2ab 9f3c2a 9f3c2ab41d77 9f3c2ab5"), ["9f3c2ab", "9f3c2ab41d77"]);
        assert_eq!(highlighted("20260131", "2026013"), [""; 0]);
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

    #[test]
    fn filters_are_taken_out_of_what_is_typed() {
        let clock = Clock { now: "2026-03-10T01:30:20Z".parse().unwrap(), zone: TimeZone::fixed(tz::offset(-5)) };
        let (query, mistake) = Query::with_filters("from:you tide \"from:agent\" branch:fix/ebb from::new", &clock);
        assert_eq!((query.typed(), mistake), ("tide \"from:agent\" from::new", None));
        assert_eq!((query.filters.from, query.filters.branch.as_deref()), (Some(Role::User), Some("fix/ebb")));
        assert_eq!(Query::with_filters("from:me", &clock).1.unwrap(), "from: takes you, agent or tool");
        let starts = [
            ("today", "2026-03-09T05:00:00Z"),
            ("2d", "2026-03-07T05:00:00Z"),
            ("1w", "2026-03-02T05:00:00Z"),
            ("3h", "2026-03-09T22:30:00Z"),
            ("2026/03/01", "2026-03-01T05:00:00Z"),
            ("2026-03-01T12:00:00Z", "2026-03-01T12:00:00Z"),
        ];
        for (since, start) in starts {
            assert_eq!(start_of(since, &clock), start.parse().ok(), "{since}");
        }
        assert_eq!(start_of("soon", &clock), None);
    }
}
