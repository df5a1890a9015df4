//! The form of a message: how it is put, and not what it is about, so that no team's own words count.

use crate::rules::clauses;

/// The rest of a long message is mostly pasted.
const READ_BYTES: usize = 600;
/// A longer message is about one task, whatever it says of "always".
const RULE_BYTES: usize = 200;

/// Turns of phrase that say how to work. A `.` stands for the start or the end of a clause.
const PHRASES: [(&str, &str); 10] = [
    ("always", "always|never|from now on|going forward|in future|every time|whenever|wherever|as a rule|in general"),
    (
        "prefers",
        "prefer|rather|id like|stick to|stick with|convention|style|best practice|best practices|consistent|spelling|\
         workflow|approach",
    ),
    ("reminds", "make sure|ensure|remember|be sure|keep in mind|have in mind|dont forget"),
    ("should", "we should|you should|should be|should not|shouldnt|must"),
    ("forbids", ". dont|. do not|. avoid|. stop|lets avoid|lets not|we not|dont want|please dont|no need|without"),
    (
        "whenever",
        "when done|when necessary|when needed|as you go|on the go|after each|for each|to each|before you|when you|until|\
         if possible|when it|if necessary|along the way|first .",
    ),
    ("keep", "keep"),
    ("use", ". use|please use|we use|to use|lets use|be using|switch to"),
    ("instead", "instead|not as|rather than"),
    ("degree", "too much|too many|too long|not enough|shorter|only|less"),
];
/// Turns of phrase that tie a message to its moment.
const MOMENTARY: [(&str, &str); 2] =
    [("points", "this|that|these|here|now"), ("reports", "was|were|did|got|seems|failing|still|error")];
/// What only a rule says. The labelled messages have too few of these to fit a weight.
const STATES_A_RULE: &str = ". always|. never|. prefer|please always|please never|we always|we never|should always|\
    should never|must always|must never|from now on|going forward|in future|as a rule|every time you|whenever you|dont ever";
const STATES_A_RULE_CJK: [&str; 11] =
    ["以后", "永远", "总是", "每次", "今後", "常に", "必ず", "항상", "앞으로", "절대", "一律"];
const ORDERS: [&str; 19] = [
    "use", "keep", "make", "do", "write", "run", "add", "create", "put", "prefer", "avoid", "reply", "respond",
    "commit", "open", "check", "follow", "remember", "ask",
];
const ASKING: [&str; 9] = ["what", "why", "how", "where", "is", "are", "does", "did", "which"];

#[derive(Debug)]
pub struct Form {
    /// The names of the features that it has.
    pub features: Vec<&'static str>,
    /// It says in so many words that it holds for good.
    pub states_a_rule: bool,
}

impl Form {
    pub fn of(message: &str) -> Self {
        let text = message[..message.floor_char_boundary(READ_BYTES)].trim();
        let clauses = clauses::of(text);
        let spaced: String =
            clauses.iter().map(|clause| format!(" . {}", clause.join(" "))).collect::<String>() + " . ";
        let has = |phrases: &str| {
            let is_whole =
                |at: usize, phrase: &str| spaced[..at].ends_with(' ') && spaced[at + phrase.len()..].starts_with(' ');
            phrases.split('|').any(|phrase| spaced.match_indices(phrase).any(|(at, _)| is_whole(at, phrase)))
        };
        let mut features: Vec<&str> =
            PHRASES.iter().filter(|(_, phrases)| has(phrases)).map(|(name, _)| *name).collect();
        let is_order = |clause: &&Vec<String>| {
            let softened = usize::from(matches!(&*clause[0], "please" | "lets" | "just"));
            clause.len() > 2 && ORDERS.contains(&&*clause[softened])
        };
        let (phrases, orders) = (features.len(), clauses.iter().filter(is_order).count());
        let is_question = text.ends_with(['?', '？']);
        let names_code = text.contains('`')
            || text.as_bytes().windows(3).any(|bytes| {
                bytes[0].is_ascii_alphanumeric() && b"/._".contains(&bytes[1]) && bytes[2].is_ascii_alphanumeric()
                    || bytes[0].is_ascii_lowercase() && bytes[1].is_ascii_uppercase()
            });
        let length = match message.len() {
            ..=20 => "tiny",
            21..=40 => "short",
            41..=140 => "medium",
            141..=300 => "long",
            301..READ_BYTES => "very-long",
            _ => "pasted",
        };
        let shape = [
            (true, "bias"),
            (true, length),
            (phrases >= 1, "one-phrase"),
            (phrases >= 2, "two-phrases"),
            (orders >= 1, "one-order"),
            (orders >= 2, "two-orders"),
            (is_question, "question"),
            (clauses.first().is_some_and(|first| ASKING.contains(&&*first[0])), "asks"),
            (text.contains(|c: char| c.is_ascii_digit()), "number"),
            (names_code, "code"),
            (text.lines().nth(4).is_some(), "many-lines"),
        ];
        features.extend(
            shape
                .into_iter()
                .chain(MOMENTARY.map(|(name, all)| (has(all), name)))
                .filter_map(|(has, name)| has.then_some(name)),
        );
        let is_outright =
            has(STATES_A_RULE) && !has("never mind") || STATES_A_RULE_CJK.iter().any(|mark| text.contains(mark));
        Self { features, states_a_rule: is_outright && !text.contains(['?', '？']) && message.len() <= RULE_BYTES }
    }
}
