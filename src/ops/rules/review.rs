//! Whether each rule held, and what else the user keeps saying.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::line_dates::LineDates;
use crate::model::correction::CorrectionId;
use crate::model::message::Message;
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::rules::correction::{Correction, Status};
use crate::rules::decision::Decisions;
use crate::rules::history::History;
use crate::rules::instructions::Instructions;
use crate::rules::likeness::{self, Corpus};
use crate::rules::rule::Rule;
use crate::rules::rulebook;
use crate::rules::store::{self, Drafted};
use crate::rules::suggest::{self, Settled, Suggestible};
use crate::rules::suggestion::Suggestion;
use crate::text;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// Those that were said again come first.
    pub rules: Vec<Arc<Rule>>,
    /// The best first.
    pub suggestions: Vec<Arc<Suggestion>>,
    /// Says so if older messages were left out.
    pub note: Option<String>,
}

/// Remembers its work, so that a review costs little unless the messages have changed.
#[derive(Default)]
pub struct Reviewer {
    messages: Messages,
    dates: LineDates,
    latest: Option<(Inputs, Review)>,
}

/// All that a review depends on, apart from the messages.
#[derive(PartialEq)]
struct Inputs {
    /// Every correction but the candidates.
    decided: Vec<Arc<Correction>>,
    instructions: Instructions,
    decisions: Decisions,
    drafted: Drafted,
}

impl Inputs {
    fn read(context: &Context, snapshot: &Snapshot) -> Self {
        Self {
            decided: snapshot.corrections.iter().filter(|one| one.status != Status::Candidate).cloned().collect(),
            instructions: snapshot.rule_files.clone(),
            decisions: rulebook::decisions(&context.workspace, &context.files),
            drafted: store::drafted(&context.state()).follow(&context.files),
        }
    }
}

/// The messages, and what is worked out from them alone when it is first needed.
#[derive(Default)]
struct Messages {
    all: Arc<[Arc<Message>]>,
    history: History,
    corpus: OnceCell<Corpus>,
    found: OnceCell<Suggestible>,
}

impl Messages {
    fn of(snapshot: &Snapshot) -> Self {
        Self { all: snapshot.messages.clone(), history: History::new(&snapshot.messages), ..Self::default() }
    }

    fn corpus(&self) -> &Corpus {
        self.corpus.get_or_init(|| Corpus::new(&self.history))
    }

    fn found(&self, context: &Context, snapshot: &Snapshot) -> &Suggestible {
        self.found.get_or_init(|| {
            if self.all.is_empty() {
                return Suggestible::default();
            }
            let key = format!("suggestions {}", context.root().display());
            let input = format!("{:x} {:x}", snapshot.conversations.fingerprint, suggest::FINGERPRINT);
            context.index.remember(&key, &input, || Suggestible::among(&self.history, self.corpus()))
        })
    }

    /// For each of `rules`, the messages that say it, by their likeness or by having the very same words.
    fn saying<'a>(&self, rules: impl Iterator<Item = (&'a str, Option<&'a Correction>)>) -> Vec<HashSet<CorrectionId>> {
        let (mut wordings, mut known): (Vec<Vec<&str>>, Vec<HashSet<CorrectionId>>) = Default::default();
        for (words, correction) in rules {
            wordings.push([words].into_iter().chain(correction.and_then(|one| one.original.as_deref())).collect());
            let evidence = correction.iter().flat_map(|one| &one.evidence).map(|quote| quote.id);
            known.push(evidence.chain([CorrectionId::of(words)]).chain(correction.map(|one| one.id)).collect());
        }
        if !wordings.is_empty() {
            known.iter_mut().zip(self.corpus().saying(&wordings)).for_each(|(known, alike)| known.extend(alike));
        }
        known
    }
}

impl Reviewer {
    pub fn review(&mut self, context: &Context, snapshot: &Snapshot) -> Review {
        self.follow(snapshot);
        let inputs = Inputs::read(context, snapshot);
        if let Some((_, review)) = self.latest.as_ref().filter(|(latest, _)| *latest == inputs) {
            return review.clone();
        }
        let rules = self.watched(context, &inputs);
        let found = self.messages.found(context, snapshot);
        let suggestions =
            found.suggestions(&self.messages.history, &inputs.drafted.drafted, &self.settled(&inputs, &rules));
        let review =
            Review { rules, suggestions: suggestions.into_iter().map(Arc::new).collect(), note: note(found.left_out) };
        self.latest = Some((inputs, review.clone()));
        review
    }

    /// A review without the suggestions, which cost the most.
    pub fn rules(&mut self, context: &Context, snapshot: &Snapshot) -> Review {
        self.follow(snapshot);
        let rules = self.watched(context, &Inputs::read(context, snapshot));
        Review {
            rules,
            suggestions: Vec::new(),
            note: self.messages.corpus.get().and_then(|corpus| note(corpus.left_out)),
        }
    }

    fn follow(&mut self, snapshot: &Snapshot) {
        if !Arc::ptr_eq(&self.messages.all, &snapshot.messages) {
            (self.messages, self.latest) = (Messages::of(snapshot), None);
        }
    }

    fn watched(&mut self, context: &Context, inputs: &Inputs) -> Vec<Arc<Rule>> {
        let mut rules: Vec<Rule> =
            inputs.decided.iter().filter(|one| one.status.stands()).map(Rule::standing).collect();
        let standing: HashSet<CorrectionId> = rules.iter().map(|rule| rule.id).collect();
        let items = inputs.instructions.hand_written().into_iter().filter(|item| !standing.contains(&item.id));
        rules.extend(items.map(Rule::hand_written));
        let saying = self.messages.saying(rules.iter().map(|rule| (rule.text.as_str(), rule.correction.as_deref())));
        for (rule, messages) in rules.iter_mut().zip(saying) {
            let promoted_at = rule.correction.as_ref().and_then(|correction| correction.promoted_at);
            let line = rule.place.as_ref().filter(|_| rule.since.is_none()).map(|place| self.dates.of(context, place));
            rule.since = rule.since.or(promoted_at).or(line.and_then(|line| line.committed));
            let rejected = inputs.decisions.get(&rule.id).map(|decision| decision.rejected.clone()).unwrap_or_default();
            let stood = rule.since.or(line.and_then(|line| line.saved));
            rule.set_said(self.messages.history.quotes(messages), &rejected, stood);
            rule.reaches = inputs.instructions.reaches(rule.id, &rule.text);
        }
        // Of the others, the corrections keep their order, and the hand-written ones that were ever said follow.
        rules.sort_by_key(|rule| (Reverse(rule.again), rule.correction.is_none().then_some(Reverse(rule.said.len()))));
        rules.into_iter().map(Arc::new).collect()
    }

    fn settled(&self, inputs: &Inputs, rules: &[Arc<Rule>]) -> Settled {
        let mut settled = Settled {
            ids: inputs.decided.iter().map(|one| one.id).chain(rules.iter().map(|rule| rule.id)).collect(),
            messages: rules.iter().flat_map(|rule| &rule.said).map(|quote| quote.id).collect(),
            dismissed: Vec::new(),
        };
        // A dismissed candidate was only no correction. What it says may still be worth a rule.
        let is_unwanted = |one: &&Arc<Correction>| {
            one.status == Status::Retired || one.status == Status::Dismissed && !one.evidence.is_empty()
        };
        let unwanted: Vec<&Arc<Correction>> = inputs.decided.iter().filter(is_unwanted).collect();
        let saying = self.messages.saying(unwanted.iter().map(|one| (one.text.as_str(), Some(&***one))));
        for (correction, mut messages) in unwanted.into_iter().zip(saying) {
            match inputs.decisions.get(&correction.id).and_then(|decision| decision.retired.as_ref()) {
                // Whatever has been typed since may be wanted once more.
                Some(retired) => messages.retain(|id| {
                    self.messages.history.get(*id).is_some_and(|said| said.times[0].sighting.time <= retired.time)
                }),
                None => settled.dismissed.push(correction.evidence.iter().map(|quote| quote.id).collect()),
            }
            settled.messages.extend(messages);
        }
        settled
    }
}

fn note(left_out: usize) -> Option<String> {
    (left_out > 0).then(|| {
        let (compared, older) = (text::thousands(likeness::MOST_MESSAGES), text::thousands(left_out));
        format!("Only the newest {compared} different messages were compared; older ones ({older}) were left out.")
    })
}

/// The drafted rules and the repeats, settled or not. That is enough to look up an id, and costs less than a review.
pub(super) fn unfiltered(context: &Context, snapshot: &Snapshot) -> Vec<Arc<Suggestion>> {
    let messages = Messages::of(snapshot);
    let drafted = store::drafted(&context.state()).follow(&context.files).drafted;
    let repeats = messages.found(context, snapshot).repeats(&messages.history);
    drafted.iter().map(suggest::drafted).chain(repeats).map(Arc::new).collect()
}
