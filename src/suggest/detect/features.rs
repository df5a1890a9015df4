//! What the detector sees in a message.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Match};

use super::cues::{Cue, IN_MESSAGE, IN_REPLY};
use crate::model::message::{Arrival, Message};
use crate::suggest::tokens::{Token, tokenize};
use crate::text::is_cjk;

/// People say what is wrong first. The rest of a long message is mostly pasted.
const READ_BYTES: usize = 500;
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
        let spelled = |phrase: &str| {
            let from = if phrase.starts_with("^ ") {
                0
            } else if phrase.starts_with(". ") {
                "^".len()
            } else {
                "^ .".len()
            };
            spaced(phrase)[from..].to_owned()
        };
        let (phrases, owners): (Vec<String>, Vec<&Cue>) =
            cues.iter().flat_map(|cue| cue.phrases.split('|').map(move |phrase| (spelled(phrase), cue))).unzip();
        Self { search: AhoCorasick::new(phrases).expect("the cues are few and short"), owners }
    }

    /// The cues in `spaced`, in the order of their list.
    fn find(&self, spaced: &str) -> Vec<&'static Cue> {
        let owner = |hit: &Match| self.owners[hit.pattern()];
        let mut hits: Vec<Match> = self.search.find_overlapping_iter(spaced).collect();
        // The "never" of "never mind" forbids nothing, and the "no" of "no worries" refuses nothing.
        let is_idiom = |hit: &Match| matches!(owner(hit).name, "reassures" | "accident");
        let idioms: Vec<Match> = hits.iter().copied().filter(is_idiom).collect();
        // Neighbours share the space between them.
        let is_in_idiom =
            |hit: &Match| idioms.iter().any(|idiom| hit.end() > idiom.start() + 1 && hit.start() + 1 < idiom.end());
        hits.retain(|hit| is_idiom(hit) || !is_in_idiom(hit));
        hits.sort_unstable_by_key(Match::pattern);
        hits.dedup_by_key(|hit| owner(hit).name);
        hits.iter().map(owner).collect()
    }
}

/// `^ . no . use metres `: lowercase words, each CJK character by itself, and `.` before each
/// sentence, with a space after every one.
fn spaced(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(READ_BYTES)];
    let mut out = String::with_capacity(text.len() + 16) + "^ . ";
    tokenize(text, |token| match token {
        Token::Word(run) if run.starts_with(is_cjk) => out.extend(run.chars().flat_map(|c| [c, ' '])),
        Token::Word(word) => out.extend([word, " "]),
        Token::Stop if out.ends_with(". ") => {}
        Token::Stop => out.push_str(". "),
    });
    out
}

fn words(spaced: &str) -> impl Iterator<Item = &str> {
    spaced.split_ascii_whitespace().filter(|word| !matches!(*word, "^" | "."))
}

/// [`spaced`], with its last sentence ended like the others.
fn sentences(text: &str) -> String {
    let spaced = spaced(text);
    if spaced.ends_with(". ") { spaced } else { spaced + ". " }
}

fn is_question(text: &str) -> bool {
    text.chars().rev().take_while(|c| !c.is_alphanumeric() && *c != '.').any(|c| matches!(c, '?' | '？' | '؟'))
}

/// "No warnings left?" and "No, is it done?" ask something, where "No, can you use metres?" refuses.
fn only_asks(text: &str, said: &str) -> bool {
    let end = text.find(['?', '？', '؟']).unwrap_or(0);
    let is_one_sentence = end > 0 && ![". ", "! ", "\n", "。"].iter().any(|stop| text[..end].contains(stop));
    let is_request = [" can ", " could ", " please ", " lets "].iter().any(|word| said.contains(word));
    is_one_sentence && !is_request && !text[end..].contains(char::is_alphanumeric)
}

/// Whether a sentence has the agent as its subject, unlike "I stopped you by accident".
fn speaks_of_the_agent(said: &str) -> bool {
    let leads = [".", "no", "but", "and", "think", "guess", "that", "like", "seems", "because", "did", "have"];
    let all: Vec<&str> = said.split_ascii_whitespace().collect();
    all.windows(2).any(|pair| leads.contains(&pair[0]) && matches!(pair[1], "you" | "youve" | "你"))
}

/// The cues in a message, once each has been read in the light of the others.
fn cues_of(text: &str, said: &str) -> Vec<&'static Cue> {
    static SET: LazyLock<CueSet> = LazyLock::new(|| CueSet::new(&IN_MESSAGE));
    let mut cues = SET.find(said);
    if cues.iter().filter(|cue| cue.objects()).count() == 1 && only_asks(text, said) {
        cues.retain(|cue| cue.name != "refuses");
    }
    if cues.iter().any(|cue| cue.name == "accident") {
        let meaning = if speaks_of_the_agent(said) { "blames" } else { "reassures" };
        cues.retain(|cue| cue.name != meaning);
        cues.extend(IN_MESSAGE.iter().find(|cue| cue.name == meaning));
    }
    cues
}

pub struct Features {
    /// Those of the message, and then those of the reply.
    pub cues: Vec<&'static Cue>,
    /// How many of the message's own cues find fault.
    pub objections: usize,
    shape: Vec<&'static str>,
    said: String,
    reply: String,
    pub is_question: bool,
    pub is_cjk: bool,
}

impl Features {
    pub fn of(message: &Message) -> Self {
        static REPLY_CUES: LazyLock<CueSet> = LazyLock::new(|| CueSet::new(&IN_REPLY));
        let (said, reply) = (sentences(&message.text), spaced(message.reply.as_deref().unwrap_or_default()));
        let (mut cues, reply_cues) = (cues_of(&message.text, &said), REPLY_CUES.find(&reply));
        let objections = cues.iter().filter(|cue| cue.objects()).count();
        let agent_yields = reply_cues.iter().any(|cue| !cue.reason.is_empty());
        cues.extend(reply_cues);
        let is_question = is_question(&message.text);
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
            // A cue that is rare in the labels still gets the weight of its kind through these.
            (objections >= 1, "one-objection"),
            (objections >= 2, "two-objections"),
            (matches!(arrival, Arrival::Rejection | Arrival::Interruption), "stopped"),
            (agent_yields, "agent-yields"),
            (message.text.lines().nth(4).is_some(), "many-lines"),
            (message.text.contains("://"), "link"),
            (message.text.starts_with(['$', '/', '#', '<', '[']), "markup"),
        ];
        let shape = shape.into_iter().filter_map(|(has, name)| has.then_some(name)).collect();
        Self { cues, objections, shape, said, reply, is_question, is_cjk: message.text.chars().take(80).any(is_cjk) }
    }

    /// Calls `each` once for every feature that the message has: its shape, its cues and its words.
    pub fn each_name(&self, mut each: impl FnMut(&str)) {
        self.shape.iter().copied().chain(self.cues.iter().map(|cue| cue.name)).for_each(&mut each);
        let (mut name, mut distinct) = (String::with_capacity(32), Vec::with_capacity(16));
        for (prefix, spaced, most) in [
            (WORD, &self.said, 60),
            (FIRST_WORD, &self.said, 1),
            (REPLY_WORD, &self.reply, 12),
            (REPLY_FIRST_WORD, &self.reply, 1),
        ] {
            distinct.extend(words(spaced).take(most));
            distinct.sort_unstable();
            distinct.dedup();
            for word in distinct.drain(..) {
                name.clear();
                name.extend([prefix, word]);
                each(&name);
            }
        }
    }

    pub fn has(&self, cue: &str) -> bool {
        self.cues.iter().any(|found| found.name == cue)
    }
}
