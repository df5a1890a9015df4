//! What the detector sees in a message.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::cues::{Cue, IN_MESSAGE, IN_REPLY};
use crate::domain::message::{Arrival, Message};
use crate::domain::text::is_cjk;

/// People say what is wrong first. The rest of a long message is mostly pasted.
const READ_BYTES: usize = 500;
/// A longer message is about one task, whatever it says of "always".
const RULE_BYTES: usize = 240;
pub const WORD: &str = "word:";
pub const FIRST_WORD: &str = "first:";
pub const REPLY_WORD: &str = "reply:";
pub const REPLY_FIRST_WORD: &str = "reply-first:";

struct CueSet {
    search: AhoCorasick,
    owners: Vec<&'static Cue>,
}

impl CueSet {
    fn new(cues: &'static [Cue]) -> Self {
        let spelled = |phrase: &str| match phrase.strip_prefix("^ ") {
            Some(rest) => format!("^ . {}", words(rest).join(" ")),
            None => [&[phrase.get(..1).filter(|mark| *mark == ".").unwrap_or("").to_owned()], &words(phrase)[..]].concat().join(" "),
        } + " ";
        let (phrases, owners): (Vec<String>, Vec<&Cue>) =
            cues.iter().flat_map(|cue| cue.phrases.split('|').map(move |phrase| (spelled(phrase), cue))).unzip();
        Self { search: AhoCorasick::new(phrases).expect("the cues are few and short"), owners }
    }

    fn find(&self, words: &[String]) -> impl Iterator<Item = &'static Cue> {
        let line = format!("^ . {} ", words.join(" "));
        let mut found: Vec<usize> =
            self.search.find_overlapping_iter(&line).map(|hit| hit.pattern().as_usize()).collect();
        found.sort_unstable();
        found.dedup_by_key(|at| self.owners[*at].name);
        found.into_iter().map(|at| self.owners[at])
    }
}

/// Lowercase words, each CJK character by itself, and `.` between sentences.
fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let (mut in_word, mut previous) = (false, ' ');
    for c in text[..text.floor_char_boundary(READ_BYTES)].chars().filter(|c| !matches!(c, '\'' | '’')) {
        let ends_sentence = c == '\n' || c == ' ' && matches!(previous, '.' | ',' | '!' | '?' | ';' | ':' | '-' | '—');
        match words.last_mut() {
            _ if is_cjk(c) => words.push(c.into()),
            Some(word) if in_word && c.is_alphanumeric() => word.extend(c.to_lowercase()),
            _ if c.is_alphanumeric() => words.push(c.to_lowercase().collect()),
            Some(word) if ends_sentence && word != "." => words.push(".".to_owned()),
            _ => {}
        }
        (in_word, previous) = (c.is_alphanumeric() && !is_cjk(c), c);
    }
    words
}

pub struct Features {
    pub cues: Vec<&'static Cue>,
    /// Every feature that the message has, each once: its cues, its shape and its words.
    pub names: Vec<String>,
    pub is_question: bool,
    pub is_cjk: bool,
}

impl Features {
    pub fn of(message: &Message) -> Self {
        static SETS: LazyLock<[CueSet; 2]> = LazyLock::new(|| [CueSet::new(&IN_MESSAGE), CueSet::new(&IN_REPLY)]);
        let (said, reply) = (words(&message.text), words(message.reply.as_deref().unwrap_or_default()));
        let cues: Vec<&Cue> = SETS[0].find(&said).chain(SETS[1].find(&reply)).collect();
        let is_question = message.text.ends_with(['?', '？']);
        let length = match message.text.len() {
            ..16 => "tiny",
            16..40 => "short",
            40..300 => "medium",
            300..1000 => "long",
            _ => "pasted",
        };
        let arrival =
            if matches!(message.arrival, Arrival::Command | Arrival::Answer) { Arrival::Turn } else { message.arrival };
        let shape = [
            (true, "bias"),
            (true, arrival.name()),
            (true, length),
            (message.position == 0, "opening"),
            (is_question, "question"),
            (message.reply.is_none(), "unanswered"),
            (cues.iter().any(|cue| !cue.reason.is_empty()), "any-cue"),
            (message.text.lines().count() > 4, "many-lines"),
            (message.text.contains("://"), "link"),
            (message.text.starts_with(['$', '/', '#', '<', '[']), "markup"),
        ];
        let mut names: Vec<String> =
            shape.into_iter().filter(|(has, _)| *has).map(|(_, name)| name.to_owned()).collect();
        names.extend(cues.iter().map(|cue| cue.name.to_owned()));
        for (prefix, words, most) in
            [(WORD, &said, 60), (FIRST_WORD, &said, 1), (REPLY_WORD, &reply, 12), (REPLY_FIRST_WORD, &reply, 1)]
        {
            names.extend(words.iter().filter(|word| *word != ".").take(most).map(|word| [prefix, word].concat()));
        }
        names.sort_unstable();
        names.dedup();
        Self { cues, names, is_question, is_cjk: message.text.chars().take(80).any(is_cjk) }
    }

    /// Brief, and about all cases: "Never …", or "Don't …" with nothing that ties it to the moment.
    pub fn is_rule(&self, message: &Message) -> bool {
        let is_momentary = || {
            let mut first_sentence = words(message.text.split(". ").next().unwrap_or_default()).into_iter();
            first_sentence
                .any(|word| ["this", "that", "it", "now", "yet", "here", "just", "worry"].contains(&word.as_str()))
        };
        message.text.len() <= RULE_BYTES
            && !self.is_question
            && (self.has("lasting") || self.has("opens-forbidding") && !is_momentary())
    }

    pub fn has(&self, cue: &str) -> bool {
        self.cues.iter().any(|found| found.name == cue)
    }
}
