//! Loading the rules: those that we store, joined with those that records and instruction files hold.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::guard::Guard;
use super::instructions::{self, Instructions, WrittenRule};
use super::rule::{Found, Origin, Retirement, Rule, State};
use super::store;
use crate::files::cache::Files;
use crate::files::git;
use crate::files::state::State as StateFolder;
use crate::files::workspace::Workspace;
use crate::model::correction::{Recorded, Scope, Sighting};
use crate::model::id::{MessageId, RuleId};
use crate::model::message::Message;
use crate::model::source::Source;
use crate::text;

/// A shorter message ("stop") means something else each time, so only its flagged uses count.
pub const SELF_CONTAINED_BYTES: usize = 20;

/// Our state and the instruction files. Reading it opens no conversation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rulebook {
    /// Where the workspace used to be.
    pub former_paths: BTreeSet<PathBuf>,
    /// Some of the state could not be read, so a rule that seems to stand may have been retired.
    pub is_unreadable: bool,
    pub instructions: Instructions,
    stored: Arc<BTreeMap<RuleId, Rule>>,
    times_matched: BTreeMap<RuleId, usize>,
}

impl Rulebook {
    pub fn read(workspace: &Workspace, files: &Files) -> Self {
        let state = StateFolder::of(workspace);
        let [project, user] = [Scope::Project, Scope::User].map(|scope| store::rules(&state, scope));
        let (own, shared) = (project.follow(files), user.follow(files));
        let is_ours = |file: &Path| file == project.path || file == user.path;
        let stored = store::in_force(own.rules, shared.rules);
        Self {
            is_unreadable: files.warnings().iter().any(|warning| is_ours(&warning.place.file)),
            former_paths: own.former_paths,
            instructions: instructions::load(workspace, files),
            stored: Arc::new(stored),
            times_matched: store::repeats(&state).follow(files).times_matched,
        }
    }

    /// `typed` gives every time that the words with these ids were typed, newest first. It may give nothing: the
    /// messages only add sightings, and bring back a retired rule that the user has repeated.
    pub fn rules(&self, recorded: Arc<[Recorded]>, typed: impl FnOnce(&[MessageId]) -> Vec<Arc<Message>>) -> Rules {
        let mut by_id: HashMap<RuleId, Sources> = HashMap::new();
        for rule in self.stored.values() {
            by_id.entry(rule.id).or_default().stored = Some(rule);
        }
        for line in self.instructions.promoted() {
            by_id.entry(line.id).or_default().lines.push(line);
        }
        for record in recorded.iter() {
            let id = record.unmasked_id.filter(|id| by_id.contains_key(id)).unwrap_or(record.id.into());
            by_id.entry(id).or_default().records.push(record);
        }
        let owners: HashMap<MessageId, RuleId> = by_id.iter().map(|(id, known)| (known.message_id(*id), *id)).collect();
        let messages = typed(&owners.keys().copied().collect::<Vec<_>>());
        for message in &messages {
            if let Some(known) = owners.get(&message.id).and_then(|id| by_id.get_mut(id)) {
                known.add_message(message);
            }
        }
        let counted = |mut rule: Rule| {
            rule.found.times_matched = self.times_matched.get(&rule.id).copied().unwrap_or_default();
            Arc::new(rule)
        };
        let mut all: Vec<Arc<Rule>> = by_id.into_iter().filter_map(|(id, known)| known.join(id)).map(counted).collect();
        all.sort_by_cached_key(rank);

        // A message that an accepted suggestion rests on has been reviewed with it.
        let evidence = all.iter().filter(|rule| rule.stands()).flat_map(|rule| &rule.evidence).map(|quote| quote.id);
        let reviewed = all.iter().map(|rule| rule.message_id()).chain(evidence).collect();
        Rules { all, recorded, reviewed, former_paths: self.former_paths.clone(), stored: self.stored.clone() }
    }
}

/// Every rule of a workspace but the hand-written ones.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules {
    /// Those that stand, the most important first, and then those that were set aside.
    pub all: Vec<Arc<Rule>>,
    /// What trails and journals hold.
    pub recorded: Arc<[Recorded]>,
    /// Where the workspace used to be.
    pub former_paths: BTreeSet<PathBuf>,
    reviewed: HashSet<MessageId>,
    stored: Arc<BTreeMap<RuleId, Rule>>,
}

impl Rules {
    pub fn standing(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.all.iter().filter(|rule| rule.stands())
    }

    pub fn get(&self, id: RuleId) -> Option<&Arc<Rule>> {
        self.all.iter().find(|rule| rule.id == id)
    }

    /// Whether the user has decided on these words, which makes them no candidate.
    pub fn has_reviewed(&self, id: MessageId) -> bool {
        self.reviewed.contains(&id)
    }

    /// Whether the user once retired these words.
    pub fn was_retired(&self, id: MessageId) -> bool {
        self.stored.get(&id.into()).is_some_and(|rule| rule.state == State::Retired)
    }

    /// Each guard with its rule as that is stored, which outlasts a hand-written line.
    pub fn guarded(&self) -> impl Iterator<Item = (&Rule, &Guard)> {
        store::guarded(&self.stored)
    }

    /// A hand-written line as a rule, with what the user has said of it.
    pub fn hand_written(&self, line: WrittenRule) -> Rule {
        Rule {
            id: line.id,
            text: line.words.clone(),
            state: State::Standing,
            origin: Origin::File,
            scope: line.scope,
            since: None,
            sightings: vec![sighting_of(&line)],
            found: Found { lines: vec![line.clone()], ..Found::default() },
            ..self.stored.get(&line.id).cloned().unwrap_or_default()
        }
    }
}

/// Notes which records lie in files that git tracks. Git is asked once for each checkout.
pub fn mark_tracked(recorded: &mut [Recorded]) {
    let files: HashSet<Arc<Path>> =
        recorded.iter().filter_map(|record| Some(record.sighting.place.as_ref()?.file.clone())).collect();
    let locate = |locator: &mut git::Locator, file: Arc<Path>| (file.clone(), locator.locate(&file));
    let files = Vec::from_iter(files).into_par_iter().with_min_len(64);
    let real: HashMap<Arc<Path>, _> = files.map_init(git::Locator::default, locate).collect();
    let mut folders: HashMap<&Path, BTreeSet<String>> = HashMap::new();
    for (file, checkout) in real.values() {
        let Some((checkout, inside)) = checkout.as_deref().and_then(|root| Some((root, file.strip_prefix(root).ok()?)))
        else {
            continue;
        };
        let folder: PathBuf = inside.components().take(2).collect();
        folders.entry(checkout).or_default().insert(format!(":(literal){}", folder.display()));
    }
    let mut tracked = HashSet::new();
    for (checkout, folders) in folders {
        let arguments: Vec<&str> =
            ["ls-files", "-z", "--"].into_iter().chain(folders.iter().map(|one| &**one)).collect();
        tracked
            .extend(git::output(checkout, &arguments).unwrap_or_default().split('\0').map(|file| checkout.join(file)));
    }
    for record in recorded {
        record.is_tracked = record.sighting.place.as_ref().is_some_and(|place| tracked.contains(&real[&place.file].0));
    }
}

fn sighting_of(line: &WrittenRule) -> Sighting {
    Sighting { source: Source::Rules, session: None, time: None, place: Some(line.place.clone()) }
}

/// All that is known under one id.
#[derive(Default)]
struct Sources<'a> {
    stored: Option<&'a Rule>,
    records: Vec<&'a Recorded>,
    lines: Vec<WrittenRule>,
    messages: Vec<&'a Message>,
}

impl<'a> Sources<'a> {
    fn message_id(&self, id: RuleId) -> MessageId {
        self.records.first().map(|record| record.id).or(self.stored.map(Rule::message_id)).unwrap_or(id.message())
    }

    fn add_message(&mut self, message: &'a Message) {
        if self.stored.is_some() || message.flag.is_some() || message.text.len() >= SELF_CONTAINED_BYTES {
            self.messages.push(message);
        }
    }

    /// `None` where its source is gone and the user never made it their own.
    fn join(mut self, id: RuleId) -> Option<Rule> {
        let mut rule = self.stored.cloned().unwrap_or_else(|| Rule { id, scope: self.scope(), ..Rule::default() });
        if rule.scope == Scope::User && !rule.text.is_empty() {
            self.records.retain(|record| !record.is_tracked);
        }
        let is_in_a_file = !(self.records.is_empty() && self.lines.is_empty());
        self.lines.sort_by_key(|line| line.scope != rule.scope);
        self.set_words(&mut rule)?;
        self.add_records(&mut rule);
        self.set_sightings(&mut rule);
        if let Some(retirement) = rule.retirement.take_if(|retirement| self.is_repeated_after(retirement)) {
            rule.origin = if retirement.was_confirmed { Origin::Confirmed } else { Origin::Recorded };
            rule.since = rule.sightings.iter().filter_map(|seen| seen.time).find(|time| Some(*time) > retirement.time);
            (rule.state, rule.found.has_returned) = (State::Standing, true);
        }
        rule.since = rule.since.filter(|_| rule.stands());
        rule.found.lines = self.lines;
        let is_rule = is_in_a_file || rule.origin == Origin::Confirmed || !rule.stands();
        (is_rule && !rule.sightings.is_empty()).then_some(rule)
    }

    /// Of a rule that we do not store. The project's line makes it the project's, unless the user's own says otherwise.
    fn scope(&self) -> Scope {
        let words = |scope: Scope| self.lines.iter().find(|line| line.scope == scope).map(|line| &line.words);
        let users = words(Scope::User);
        if users.is_some() && users != words(Scope::Project) { Scope::User } else { Scope::Project }
    }

    fn set_words(&self, rule: &mut Rule) -> Option<()> {
        match self.records.first() {
            Some(record) if rule.text.is_empty() || rule.replaced.is_empty() => rule.text = record.text.clone(),
            Some(record) => rule.original = Some(record.text.clone()).filter(|first| *first != rule.text),
            None if !rule.text.is_empty() => rule.text = text::safe(&rule.text),
            None => {
                let typed = self.messages.first().map(|message| &message.text);
                rule.text = typed.or(self.lines.first().map(|line| &line.words))?.clone();
            }
        }
        // A team-mate's edit of a promoted line comes before the user's own words, but only within the rule's scope.
        let is_edited = |line: &&WrittenRule| {
            line.scope == rule.scope
                && line.words != text::safe_line(&rule.text)
                && !rule.replaced.contains(&line.words)
        };
        if let Some(line) = self.lines.iter().find(is_edited) {
            rule.original = Some(rule.first_words().to_owned());
            rule.found.own_words = Some(std::mem::replace(&mut rule.text, line.words.clone()));
        }
        Some(())
    }

    fn add_records(&self, rule: &mut Rule) {
        let records = || self.records.iter();
        rule.since = rule.since.or(records().filter_map(|record| record.sighting.time).min());
        let found = &mut rule.found;
        found.claim = records().find_map(|record| record.claim.clone());
        found.principle = records().find_map(|record| record.principle.clone());
        found.is_cut_off = records().any(|record| record.is_cut_off);
        found.undated_records = records().filter(|record| record.is_undated && !record.is_tracked).count();
        found.is_recorded = !self.records.is_empty();
        let is_the_users = rule.origin == Origin::Confirmed || !self.messages.is_empty();
        found.is_the_repositorys = found.is_recorded && !is_the_users && records().all(|record| record.is_tracked);
    }

    fn set_sightings(&self, rule: &mut Rule) {
        let records = self.records.iter().map(|record| &record.sighting);
        let live: Vec<&Sighting> = records.chain(self.messages.iter().map(|message| &message.sighting)).collect();
        // A fork's copy takes over once the original is deleted, under another session or time.
        rule.sightings.retain(|old| {
            !live.iter().any(|seen| seen.source == old.source && (seen.time == old.time || seen.session == old.session))
        });
        let is_gone =
            |old: &Sighting| old.source.is_transcript() && old.place.as_ref().is_none_or(|place| !place.file.exists());
        rule.found.is_source_gone = live.is_empty() && !rule.sightings.is_empty() && rule.sightings.iter().all(is_gone);
        rule.sightings.extend(live.into_iter().cloned());
        if rule.sightings.is_empty() {
            rule.sightings.extend(self.lines.first().map(sighting_of));
        }
        rule.sightings.sort_by(|a, b| (a.time, &a.place).cmp(&(b.time, &b.place)));
    }

    /// A tracked record may be anyone's, so it cannot bring back what the user retired.
    fn is_repeated_after(&self, retirement: &Retirement) -> bool {
        let own = || self.records.iter().filter(|record| !record.is_tracked);
        let typed = self.messages.iter().map(|message| &message.sighting);
        own().filter(|record| record.is_undated).count() > retirement.undated_records
            || own().map(|record| &record.sighting).chain(typed).any(|seen| seen.time > retirement.time)
    }
}

/// The user's own come before those that came with the project. Then the pinned, the repeated and the newest.
fn rank(rule: &Arc<Rule>) -> impl Ord + use<> {
    let latest = rule.latest();
    let is_theirs = rule.found.is_the_repositorys || rule.origin == Origin::Recorded && latest.source == Source::Rules;
    let group = (!rule.stands(), is_theirs && rule.scope == Scope::Project, rule.found.is_the_repositorys);
    (group, Reverse((rule.pinned, rule.times_said() > 1, latest.time, latest.place.clone(), rule.id)))
}
