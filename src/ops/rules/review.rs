//! Which rules were said again, and what else is worth one.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::drafting;
use super::line_dates::LineDates;
use super::watched::Watched;
use crate::agents::{self, Agent};
use crate::index::Select;
use crate::model::correction::times_said;
use crate::model::id::{MessageId, RuleId};
use crate::model::message::Message;
use crate::ops::context::Context;
use crate::report::snapshot::Snapshot;
use crate::rules::guard::Spec;
use crate::rules::instructions::Reach;
use crate::rules::store::{self, Repeats};
use crate::rules::{Origin, Quote, Rule, State};
use crate::suggest::drafting::Drafted;
use crate::suggest::history::History;
use crate::suggest::matching::{self, Matcher};
use crate::suggest::suggestion::{Groups, Settled};
use crate::suggest::{Kind, MOST_MESSAGES, Suggestion, wish};
use crate::text::{self, hash};

/// Of all messages, the newest this many are read. That is enough for `MOST_MESSAGES` different short ones.
const READ_MESSAGES: usize = 4 * MOST_MESSAGES;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Review {
    /// Those that were said again come first.
    pub rules: Vec<Arc<Watched>>,
    /// Rules that were set aside, and whose lines agents still load.
    pub leftovers: Vec<Arc<Rule>>,
    /// The best first.
    pub suggestions: Vec<Arc<Suggestion>>,
    /// The guards that were drafted with rules, also with those that have been kept since.
    pub drafted_guards: BTreeMap<RuleId, Spec>,
    /// The agents that could draft rules, the likeliest first.
    pub drafters: Vec<&'static dyn Agent>,
    /// How many messages the next draft would send.
    pub unsent: usize,
    pub has_drafted: bool,
    /// Says so if older messages were left out.
    pub note: Option<String>,
}

/// What the user has said, and what is worked out from that alone when it is first needed.
#[derive(Default)]
pub(super) struct Said {
    pub history: History,
    /// Changes whenever `history` does.
    fingerprint: u64,
    /// How many older messages were not read.
    unread: usize,
    matcher: OnceCell<Matcher>,
    groups: OnceCell<Groups>,
}

impl Said {
    pub fn read(context: &Context, snapshot: &Snapshot) -> Self {
        Self::of(context, snapshot, prompts(context, snapshot))
    }

    fn fingerprint(snapshot: &Snapshot, prompts: &[Message]) -> u64 {
        hash::quick((snapshot.conversations.fingerprint, prompts.iter().map(|prompt| prompt.id).collect::<Vec<_>>()))
    }

    fn of(context: &Context, snapshot: &Snapshot, mut prompts: Vec<Message>) -> Self {
        let fingerprint = Self::fingerprint(snapshot, &prompts);
        let mut all = context.index.messages(&snapshot.conversations, Select::Newest(READ_MESSAGES));
        let unread = snapshot.conversations.message_count.saturating_sub(READ_MESSAGES);
        // A prompt that is in a transcript too counts once, even where the two word it differently.
        let (typed, oldest) = (History::new(&all), all.last().and_then(|message| message.sighting.time));
        let seconds: BTreeSet<i64> = all.iter().filter_map(|one| Some(one.sighting.time?.as_second())).collect();
        prompts.retain(|Message { id, sighting, .. }| {
            let Some(time) = sighting.time.filter(|time| unread == 0 || Some(*time) > oldest) else { return false };
            seconds.range(time.as_second() - 2..=time.as_second() + 2).next().is_none()
                && typed.get(*id).is_none_or(|said| !said.has_twin_of(sighting))
        });
        all.extend(prompts.into_iter().map(Arc::new));
        all.sort_by_key(|message| Reverse(message.sighting.time));
        Self { history: History::new(&all), fingerprint, unread, ..Self::default() }
    }

    fn groups(&self, context: &Context) -> &Groups {
        self.groups.get_or_init(|| {
            if self.history.all.is_empty() {
                return Groups::default();
            }
            let (key, input) = (format!("suggestions {}", context.root().display()), format!("{:x}", self.fingerprint));
            context.index.remember(&key, &input, || Groups::among(&self.history, wish::score))
        })
    }

    fn matcher(&self) -> &Matcher {
        self.matcher.get_or_init(|| Matcher::new(&self.history))
    }

    /// For each of `rules`, the messages that say it, by their likeness or by having the very same words.
    fn saying(&self, rules: &[Arc<Rule>]) -> Vec<HashSet<MessageId>> {
        if rules.is_empty() {
            return Vec::new();
        }
        let with_own = |(rule, alike): (&Arc<Rule>, Vec<MessageId>)| {
            let evidence = rule.evidence.iter().map(|quote| quote.id);
            evidence.chain([MessageId::of(&rule.text), rule.message_id()]).chain(alike).collect()
        };
        rules.iter().zip(self.matcher().saying(rules)).map(with_own).collect()
    }

    /// Whether a message that was once seen to say a rule can no longer be compared with it.
    fn has_lost(&self, quote: &Quote, snapshot: &Snapshot) -> bool {
        let session = quote.sighting.session.as_ref();
        match self.history.get(quote.id) {
            Some(said) if said.has_twin_of(&quote.sighting) => self.matcher().left_out.contains(&quote.id),
            _ => {
                self.unread > 0
                    || session.is_none_or(|id| snapshot.conversations.of(quote.sighting.source, id).is_none())
            }
        }
    }

    fn note(&self, left_out: usize) -> Option<String> {
        (left_out + self.unread > 0).then(|| {
            let (compared, older) = (text::thousands(MOST_MESSAGES), text::thousands(left_out + self.unread));
            format!("Only the newest {compared} different messages were compared; older ones ({older}) were left out.")
        })
    }
}

fn sources(context: &Context) -> impl Iterator<Item = &'static dyn Agent> {
    context.config.sources.iter().filter_map(|source| agents::of(*source))
}

fn roots(context: &Context, snapshot: &Snapshot) -> Vec<std::path::PathBuf> {
    context.workspace.worktrees().into_iter().chain(snapshot.rules.former_paths.iter().cloned()).collect()
}

/// What agents keep of the prompts typed here, apart from those of conversations whose transcripts we have.
fn prompts(context: &Context, snapshot: &Snapshot) -> Vec<Message> {
    // Until the transcripts have been looked for, every prompt would seem to have lost its own.
    if snapshot.conversations.searched.is_empty() {
        return Vec::new();
    }
    let roots = roots(context, snapshot);
    let all = sources(context).flat_map(|agent| agent.prompts(&context.workspace.homes, &roots, &context.files));
    let has_transcript = |prompt: &Message| {
        let session = prompt.sighting.session.as_ref();
        session.is_some_and(|id| snapshot.conversations.of(prompt.sighting.source, id).is_some())
    };
    all.filter(|prompt| !has_transcript(prompt)).collect()
}

/// The suggestions that an agent has put into words: its drafts, and then its memories.
fn worded(context: &Context, snapshot: &Snapshot, drafted: &Drafted) -> Vec<Suggestion> {
    let roots = roots(context, snapshot);
    let memories = sources(context).flat_map(|agent| agent.memories(&context.workspace.homes, &roots, &context.files));
    let remembered =
        memories.map(|memory| Suggestion::worded(Kind::Remembered, &memory.text, vec![Quote::from(&memory)]));
    let mut seen = HashSet::new();
    drafted.drafted.iter().map(|draft| draft.suggestion()).chain(remembered).filter(|one| seen.insert(one.id)).collect()
}

/// The items and paragraphs of the instruction files that tell an agent what to do, unless a rule of ours says the same.
pub(super) fn hand_written(snapshot: &Snapshot) -> Vec<Arc<Rule>> {
    let standing: HashSet<_> = snapshot.rules.standing().map(|rule| rule.id).collect();
    let lines = snapshot.rule_files.hand_written().into_iter().filter(|line| !standing.contains(&line.id));
    let rules = lines.filter(|line| wish::instructs(&line.words, line.is_paragraph));
    rules.map(|line| Arc::new(snapshot.rules.hand_written(line))).collect()
}

/// A dismissed message was only no correction. What it says may still be worth a rule.
pub(super) fn is_unwanted(rule: &Rule) -> bool {
    rule.state == State::Retired || rule.state == State::Dismissed && !rule.evidence.is_empty()
}

/// Settled or not. That is enough to look up an id, and costs less than a review.
pub(super) fn every_suggestion(context: &Context, snapshot: &Snapshot) -> Vec<Arc<Suggestion>> {
    let (said, drafted) = (Said::read(context, snapshot), Drafted::file(&context.state()).follow(&context.files));
    let found = said.groups(context).all(&said.history);
    worded(context, snapshot, &drafted).into_iter().chain(found).map(Arc::new).collect()
}

/// Remembers its work, so that a review costs little unless the messages have changed.
#[derive(Default)]
pub struct Reviewer {
    said: Said,
    dates: LineDates,
}

impl Reviewer {
    pub fn review(&mut self, context: &Context, snapshot: &Snapshot) -> Review {
        let review = self.rules(context, snapshot);
        let (said, drafted) = (&self.said, Drafted::file(&context.state()).follow(&context.files));
        let unwanted: Vec<Arc<Rule>> = snapshot.rules.all.iter().filter(|rule| is_unwanted(rule)).cloned().collect();
        let mut settled = self.settled(snapshot, &review.rules, &unwanted);

        let mut worded = worded(context, snapshot, &drafted);
        let drafted_guards = worded.iter().filter_map(|one| Some((one.id.into(), one.guard.clone()?))).collect();
        let known: Vec<&str> =
            review.rules.iter().map(|one| &one.rule).chain(&unwanted).map(|rule| &*rule.text).collect();
        let mut covered =
            matching::are_covered(&worded.iter().map(|one| &*one.text).collect::<Vec<_>>(), &known).into_iter();
        worded.retain(|one| covered.next() == Some(false) && !settled.ids.contains(&one.id.into()));
        settled.messages.extend(worded.iter().flat_map(|one| &one.messages).map(|quote| quote.id));

        let groups = said.groups(context);
        Review {
            suggestions: worded.into_iter().chain(groups.open(&said.history, &settled)).map(Arc::new).collect(),
            drafted_guards,
            drafters: drafting::agents(context, snapshot),
            unsent: drafted.unsent(&said.history).count(),
            has_drafted: drafted != Drafted::default(),
            note: said.note(groups.left_out),
            ..review
        }
    }

    /// A review without the suggestions, which cost the most.
    pub fn rules(&mut self, context: &Context, snapshot: &Snapshot) -> Review {
        let prompts = prompts(context, snapshot);
        if self.said.fingerprint != Said::fingerprint(snapshot, &prompts) {
            self.said = Said::of(context, snapshot, prompts);
        }
        let is_loaded = |rule: &&Arc<Rule>| {
            let reaches = |words: &str| snapshot.rule_files.reaches(rule.id, words);
            let is_loaded = |words: &str| reaches(words).is_empty() || reaches(words).iter().any(Reach::arrives);
            !rule.stands() && rule.found.lines.iter().any(|line| is_loaded(&line.words))
        };
        Review {
            rules: self.watched(context, snapshot),
            leftovers: snapshot.rules.all.iter().filter(is_loaded).cloned().collect(),
            note: self.said.matcher.get().and_then(|matcher| self.said.note(matcher.left_out.len())),
            ..Review::default()
        }
    }

    fn watched(&mut self, context: &Context, snapshot: &Snapshot) -> Vec<Arc<Watched>> {
        let state = context.state();
        let repeats = store::repeats(&state).follow(&context.files);
        let rules: Vec<Arc<Rule>> = snapshot.rules.standing().cloned().chain(hand_written(snapshot)).collect();
        let mut all = Vec::new();
        for (messages, rule) in self.said.saying(&rules).into_iter().zip(rules) {
            let undated = rule.found.lines.first().filter(|_| rule.since.is_none());
            let line = undated.map(|line| self.dates.of(context, &line.place)).unwrap_or_default();
            let since = rule.since.or(rule.promoted_at).or(line.committed);
            let kept = repeats.said_again.get(&rule.id).into_iter().flatten();
            let mut matches = self.said.history.quotes(messages);
            matches.extend(kept.filter(|quote| self.said.has_lost(quote, snapshot)).cloned());
            let reaches = snapshot.rule_files.reaches(rule.id, &rule.text);
            all.push(Arc::new(Watched { since, reaches, ..Watched::new(rule, matches, since.or(line.saved)) }));
        }
        // Transcripts that were only named may be any project's.
        let has_read_all = snapshot.conversations.unread == 0 && !snapshot.conversations.searched.is_empty();
        if context.named_transcripts.is_empty() && has_read_all {
            keep_repeats(context, repeats, &all);
        }
        // Of the others, ours keep their order, and the hand-written ones that were ever said follow.
        all.sort_by_key(|one| {
            (Reverse(one.again), (one.rule.origin == Origin::File).then_some(Reverse(one.said.len())))
        });
        all
    }

    fn settled(&self, snapshot: &Snapshot, rules: &[Arc<Watched>], unwanted: &[Arc<Rule>]) -> Settled {
        let decided = snapshot.rules.all.iter().flat_map(|rule| [rule.id, rule.message_id().into()]);
        let mut settled = Settled {
            ids: decided.chain(rules.iter().map(|one| one.rule.id)).collect(),
            messages: rules.iter().flat_map(|one| &one.said).map(|quote| quote.id).collect(),
            dismissed: Vec::new(),
        };
        for (rule, mut messages) in unwanted.iter().zip(self.said.saying(unwanted)) {
            match &rule.retirement {
                // Whatever has been typed since may be wanted once more.
                Some(retirement) => messages.retain(|id| {
                    self.said.history.get(*id).is_some_and(|said| said.times[0].sighting.time <= retirement.time)
                }),
                None => settled.dismissed.push(rule.evidence.iter().map(|quote| quote.id).collect()),
            }
            settled.messages.extend(messages);
        }
        settled
    }
}

/// Stores the messages that said a rule again, if they differ from those that are `stored`.
fn keep_repeats(context: &Context, stored: Repeats, rules: &[Arc<Watched>]) {
    let update = |repeats: &mut Repeats| {
        let is_news = |one: &&Arc<Watched>| {
            one.rule.listed_origin() == Origin::Confirmed && one.said.len() > times_said(&one.rule.sightings)
        };
        repeats.times_matched = rules.iter().filter(is_news).map(|one| (one.rule.id, one.said.len())).collect();
        for watched in rules {
            let typed = watched.said[..watched.again].iter().filter(|quote| quote.sighting.source.is_transcript());
            match Quote::to_store(&typed.cloned().collect::<Vec<_>>()) {
                none if none.is_empty() => repeats.said_again.remove(&watched.rule.id),
                quotes => repeats.said_again.insert(watched.rule.id, quotes),
            };
        }
    };
    let mut updated = stored.clone();
    update(&mut updated);
    if updated != stored {
        let state = context.state();
        let file = store::repeats(&state);
        let saved = file.update(|repeats| {
            update(repeats);
            Ok(())
        });
        if let Err(problem) = saved {
            context.files.warn(
                &file.path,
                0,
                format!("what was said again will go with its transcripts: {}", problem.cause),
            );
        }
    }
}
