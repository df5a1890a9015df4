//! Choosing what to suggest as rules.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::candidate::Candidate;
use super::history::{self, History, SameWords};
use super::likeness::{self, MOST_MESSAGES, Space};
use super::tokens::{self, Term};
use super::wish;
use crate::model::id::{MessageId, RuleId, SuggestionId};
use crate::model::message::Arrival;
use crate::rules::Quote;
use crate::rules::guard::Spec;

/// A longer message is not grouped with others.
const GROUPED_CHARACTERS: usize = 300;
/// How alike the messages of a group are, on average.
const GROUPED_FROM: f32 = 0.45;
/// So many different messages do not meet by chance.
const SURE_FROM: usize = 8;
/// A word is common if this many messages have it for each one in the group.
const COMMON_FROM: usize = 4;
/// A term makes a message clearer only if more than this share of the others have it.
const STRAY_TERM: f32 = 0.15;
/// Two conversations often agree by chance, so a repeat takes three.
const LEAST_CONVERSATIONS: usize = 3;
/// Being said in more conversations than this adds nothing to a group's worth.
const ENOUGH_CONVERSATIONS: usize = 6;
/// What a group's worth gains if the detector took one of its messages for a correction.
const CORRECTION_BONUS: f32 = 1.2;
/// What is left of the score of words that only ever opened a conversation, since those are mostly its task.
const OPENING_SHARE: f32 = 0.5;
/// The worth from which a group that is no repeat is suggested.
const SUGGESTED_FROM: f32 = 0.45;
const MOST_WISHES: usize = 100;
const MOST_ROUTINE: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[schemars(rename = "suggestion_kind")]
pub enum Kind {
    /// A rule worded by your own agent.
    Drafted,
    /// A correction that one agent keeps in its own memory.
    Remembered,
    /// Messages that say the same thing in three conversations or more.
    Repeat,
    /// A message that reads like a rule, with any that are like it.
    Lasting,
}

/// Something that you might want as a rule.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[schemars(rename = "suggestion")]
pub struct Suggestion {
    /// It stays the same once the suggestion is a rule.
    pub id: SuggestionId,
    pub kind: Kind,
    pub text: String,
    /// A step of the workflow, such as "commit and push". These come last.
    pub routine: bool,
    pub conversations: usize,
    /// Newest first, and never empty.
    pub messages: Vec<Quote>,
    /// A guard that your agent drafted with it. `corrections confirm --guard` keeps it.
    pub guard: Option<Spec>,
}

impl Suggestion {
    /// A suggestion that an agent has put into words, which it goes by.
    pub fn worded(kind: Kind, text: &str, messages: Vec<Quote>) -> Self {
        Self::new(SuggestionId::of(text), kind, text.to_owned(), messages)
    }

    fn new(id: SuggestionId, kind: Kind, text: String, mut messages: Vec<Quote>) -> Self {
        messages.sort_by_key(|quote| Reverse(quote.sighting.time));
        let conversations = history::conversations(messages.iter().map(|quote| &quote.sighting));
        Self { id, kind, text, routine: false, conversations, messages, guard: None }
    }

    /// For showing it among the records around its latest message.
    pub fn as_candidate(&self) -> Candidate {
        Candidate {
            id: RuleId::from(self.id).message(),
            text: self.text.clone(),
            sightings: self.messages.iter().rev().map(|quote| quote.sighting.clone()).collect(),
            flag: None,
            after: None,
            is_abandoned: false,
            has_returned: false,
        }
    }

    /// Whether its words can be kept as they are.
    pub fn is_worded(&self) -> bool {
        matches!(self.kind, Kind::Drafted | Kind::Remembered)
    }
}

/// What the user has dealt with already.
#[derive(Debug, Default)]
pub struct Settled {
    /// Suggestions and messages that were accepted or set aside.
    pub ids: HashSet<RuleId>,
    /// Messages that say a rule or a dismissed suggestion, or that a drafted suggestion rests on.
    pub messages: HashSet<MessageId>,
    /// The messages of each dismissed suggestion.
    pub dismissed: Vec<HashSet<MessageId>>,
}

impl Settled {
    /// Whether it was decided on, mostly says what was, or is a dismissed suggestion that has grown.
    fn covers(&self, suggestion: &Suggestion) -> bool {
        let ids: HashSet<MessageId> = suggestion.messages.iter().map(|quote| quote.id).collect();
        let settled = suggestion.messages.iter().filter(|quote| self.messages.contains(&quote.id)).count();
        self.ids.contains(&suggestion.id.into())
            || 2 * settled >= suggestion.messages.len()
            || suggestion.kind == Kind::Lasting && ids.iter().any(|id| self.ids.contains(&(*id).into()))
            || self.dismissed.iter().any(|old| 2 * old.intersection(&ids).count() > old.len())
    }
}

/// Messages that say one thing.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Group {
    /// The clearest first.
    messages: Vec<MessageId>,
    kind: Kind,
    is_routine: bool,
    /// Grows with the chance that it is a standing wish.
    worth: f32,
}

impl Group {
    fn of(said: &[&SameWords], score: &impl Fn(&str) -> f32) -> Self {
        let conversations = history::conversations(said.iter().flat_map(|said| said.not_resent()));
        let is_task =
            |said: &SameWords| said.times.iter().all(|one| one.position == 0) && !wish::is_outright(said.text());
        let scores: Vec<f32> =
            said.iter().map(|said| score(said.text()) * if is_task(said) { OPENING_SHARE } else { 1.0 }).collect();
        let (mean, best) = (scores.iter().sum::<f32>() / scores.len() as f32, scores.iter().fold(0.0, |a, b| b.max(a)));
        let is_flagged = said.iter().flat_map(|said| &said.times).any(|message| message.flag.is_some());
        let times = |is_routine: bool| -> usize {
            said.iter().filter(|said| wish::is_routine(said.text()) == is_routine).map(|said| said.times.len()).sum()
        };
        Self {
            messages: said.iter().map(|said| said.id()).collect(),
            kind: if conversations >= LEAST_CONVERSATIONS { Kind::Repeat } else { Kind::Lasting },
            is_routine: times(true) > times(false),
            worth: mean.midpoint(best)
                * (1.0 + (conversations.min(ENOUGH_CONVERSATIONS) as f32).ln())
                * if is_flagged { CORRECTION_BONUS } else { 1.0 },
        }
    }

    fn suggestion(&self, history: &History) -> Option<Suggestion> {
        let messages = history.quotes(self.messages.iter().copied());
        // It is named after its oldest message, so that its id lasts while it grows.
        let oldest = messages.iter().min_by_key(|quote| (quote.sighting.time, quote.id))?.id;
        let is_one_message = self.kind == Kind::Lasting && self.messages.len() == 1;
        let id = if is_one_message { oldest.into() } else { SuggestionId::of(&format!("repeat {oldest}")) };
        let suggestion = Suggestion::new(id, self.kind, wish::excerpt(&messages[0].text).to_owned(), messages);
        Some(Suggestion { routine: self.is_routine, ..suggestion })
    }
}

/// What the messages alone suggest, before any decision. It is costly, so it is kept in the index.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Groups {
    /// The likeliest wishes first, and the routine steps last.
    groups: Vec<Group>,
    /// How many older messages were not compared.
    pub left_out: usize,
}

impl Groups {
    /// `score` is [`wish::score`], except when that is being cross-validated.
    pub fn among(history: &History, score: impl Fn(&str) -> f32) -> Self {
        let is_argument = |said: &SameWords| said.times.iter().all(|message| message.arrival == Arrival::Command);
        let mut prose = history.all.iter().filter(|said| wish::could_be_one(said.text()) && !is_argument(said));
        let with_terms = prose.by_ref().map(|said| (said, tokens::terms(said.text())));
        let (short, long): (Vec<_>, Vec<_>) = (with_terms.filter(|(_, terms)| !terms.is_empty()).take(MOST_MESSAGES))
            .partition(|(said, _)| said.text().chars().nth(GROUPED_CHARACTERS).is_none());
        let (said, terms): (Vec<&SameWords>, Vec<Vec<Term>>) = short.into_iter().unzip();
        let grouped = Corpus { space: Space::new(&terms), said, terms }.groups(&score);
        let all = grouped.into_iter().chain(long.into_iter().map(|(said, _)| vec![said]));
        let mut groups: Vec<Group> = all.map(|said| Group::of(&said, &score)).collect();
        groups.retain(|group| group.kind == Kind::Repeat || group.worth >= SUGGESTED_FROM && !group.is_routine);
        groups.sort_by(|a, b| a.is_routine.cmp(&b.is_routine).then(b.worth.total_cmp(&a.worth)));
        Self { groups, left_out: prose.count() }
    }

    /// Whatever the user has decided.
    pub fn all(&self, history: &History) -> impl Iterator<Item = Suggestion> {
        self.groups.iter().filter_map(|group| group.suggestion(history))
    }

    pub fn open(&self, history: &History, settled: &Settled) -> Vec<Suggestion> {
        let without_settled = |mut open: Suggestion| {
            open.messages.retain(|quote| !settled.messages.contains(&quote.id));
            let rest =
                Suggestion { routine: open.routine, ..Suggestion::new(open.id, open.kind, open.text, open.messages) };
            (rest.kind == Kind::Lasting || rest.conversations >= LEAST_CONVERSATIONS).then_some(rest)
        };
        let open = self.all(history).filter(|suggestion| !settled.covers(suggestion)).filter_map(without_settled);
        let (routine, wishes): (Vec<_>, Vec<_>) = open.partition(|suggestion| suggestion.routine);
        wishes.into_iter().take(MOST_WISHES).chain(routine.into_iter().take(MOST_ROUTINE)).collect()
    }
}

/// Short messages, ready to be compared.
struct Corpus<'a> {
    said: Vec<&'a SameWords>,
    terms: Vec<Vec<Term>>,
    space: Space,
}

impl<'a> Corpus<'a> {
    /// Every message in a group of those that say one thing, each with its clearest message first.
    fn groups(&self, score: &impl Fn(&str) -> f32) -> Vec<Vec<&'a SameWords>> {
        let row = |at: usize| self.space.likeness(&self.space.vectors[at]);
        // Most messages are like no other, and need no place in the table.
        let (paired, mut alone): (Vec<usize>, Vec<usize>) =
            (0..self.said.len()).partition(|at| row(*at).iter().filter(|like| **like >= GROUPED_FROM).count() > 1);
        let table = paired.iter().map(|at| row(*at)).map(|row| paired.iter().map(|other| row[*other]).collect());
        let mut groups = Vec::new();
        for members in likeness::cluster(table.collect(), GROUPED_FROM) {
            let group: Vec<usize> = members.into_iter().map(|at| paired[at]).collect();
            if self.met_by_chance(&group) {
                alone.extend(group);
            } else {
                groups.push(self.clearest_first(&group, score));
            }
        }
        groups.extend(alone.into_iter().map(|at| vec![self.said[at]]));
        groups
    }

    /// In how many of these messages each term is.
    fn frequencies(&self, group: &[usize]) -> HashMap<&str, usize> {
        let mut frequencies: HashMap<&str, usize> = HashMap::new();
        group.iter().flat_map(|at| &self.terms[*at]).for_each(|term| *frequencies.entry(&term.stem).or_default() += 1);
        frequencies
    }

    /// A few messages that have nothing in common but one word, which many others have too.
    fn met_by_chance(&self, group: &[usize]) -> bool {
        let shared: Vec<_> = self.frequencies(group).into_iter().filter(|(_, count)| 2 * count > group.len()).collect();
        let [(only, _)] = shared[..] else { return false };
        let having = || self.terms.iter().filter(|terms| terms.iter().any(|term| term.stem == only)).count();
        (2..SURE_FROM).contains(&group.len()) && having() > COMMON_FROM * group.len()
    }

    /// The clearest has the terms that the others share and few more, and is put as a plain request.
    fn clearest_first(&self, group: &[usize], score: &impl Fn(&str) -> f32) -> Vec<&'a SameWords> {
        let frequencies = self.frequencies(group);
        let clearness = |at: usize| {
            let text = self.said[at].text();
            let share = |term: &Term| (frequencies[&*term.stem] - 1) as f32 / group.len() as f32;
            let typical: f32 = self.terms[at].iter().map(|term| share(term) - STRAY_TERM).sum();
            let request = tokens::without_courtesy(text);
            let idle_words = request.split_whitespace().count().saturating_sub(self.terms[at].len() + 2);
            let faults = [request.contains('?'), request.contains(['/', '#', '"']), self.terms[at].len() < 2];
            typical + 0.3 * score(text)
                - 0.04 * idle_words as f32
                - 0.003 * (text.len() as f32 - request.len() as f32)
                - 0.3 * faults.iter().filter(|has| **has).count() as f32
        };
        let mut ranked: Vec<(f32, &SameWords)> = group.iter().map(|at| (clearness(*at), self.said[*at])).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.id().cmp(&b.1.id())));
        ranked.into_iter().map(|(_, said)| said).collect()
    }
}
