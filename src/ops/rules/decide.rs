//! The user's decisions on rules, messages and suggestions.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::lookup::{self, Offered, Target};
use super::review::Reviewer;
use crate::index::Select;
use crate::model::correction::Scope;
use crate::model::id::{MessageId, RuleId};
use crate::ops::change::{self, Change, Done};
use crate::ops::context::Context;
use crate::ops::library::{self, Coverage};
use crate::report::snapshot::Snapshot;
use crate::rules::guard::{Guard, Spec};
use crate::rules::instructions::change::FileChange::Lines;
use crate::rules::instructions::{FileEdits, PromotedRule};
use crate::rules::rule::MOST_BYTES;
use crate::rules::store::RuleEdit;
use crate::rules::{Origin, Rule, Rulebook, Verb};
use crate::suggest::{Candidate, Suggestion};
use crate::text;
use crate::text::doc::Doc;
use crate::text::problem::{Problem, Result};

const ALREADY_PROMOTED: &str = "Already promoted, in these words";

/// When a rule goes into the instruction files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Promotion {
    Now,
    Later,
}

/// Each id is that of a rule, a message or a suggestion, or the start of one.
#[derive(Clone, Debug, PartialEq)]
pub enum RuleRequest {
    /// Makes a rule of words that the user wrote.
    Create {
        text: String,
        scope: Option<Scope>,
        promotion: Promotion,
    },
    /// Makes rules of these, whatever their status. New words need a single id.
    Accept {
        ids: Vec<String>,
        words: Option<String>,
        scope: Option<Scope>,
        promotion: Promotion,
    },
    /// Refuses whatever is not a rule yet.
    Promote {
        ids: Vec<String>,
    },
    Decide {
        ids: Vec<String>,
        verb: Verb,
    },
    /// Says that a message does not say a rule, which may be a hand-written one.
    Reject {
        rule: String,
        message: String,
    },
    /// Ends one guard of a rule, adds one, or both. A message or a suggestion becomes a rule by it.
    Guard {
        rule: String,
        remove: Option<String>,
        add: Option<Box<Spec>>,
    },
}

impl RuleRequest {
    /// The words that the user wrote for it.
    fn words(&self) -> Option<&str> {
        match self {
            Self::Create { text, .. } | Self::Decide { verb: Verb::Reword(text), .. } => Some(text),
            Self::Accept { words, .. } => words.as_deref(),
            _ => None,
        }
    }
}

/// What a request does to one rule.
struct Decision {
    /// `None` where it was no rule.
    before: Option<Arc<Rule>>,
    after: Rule,
}

impl Decision {
    fn of(target: &Target, verbs: &[Verb], now: Timestamp) -> Result<Self> {
        let mut after = target.to_rule(now);
        let before = match target {
            Target::Rule(rule) => Some(rule.clone()),
            Target::Message(_) | Target::Suggestion(_) => None,
        };
        if before.is_none() && matches!(verbs, [Verb::Dismiss | Verb::Retire]) {
            // It never stood on the user's word. A message that is turned down goes when its transcript does.
            after.origin = Origin::Recorded;
        }
        verbs.iter().for_each(|verb| after.apply(verb, now));
        if matches!(target, Target::Message(_)) && !after.stands() {
            (after.text, after.sightings) = Default::default();
        }
        if after.stands() && after.origin == Origin::Confirmed && after.text.len() > MOST_BYTES {
            return Err(Problem::new(
                format!("{} has {} bytes, and a rule may have 64 KiB", after.id, text::thousands(after.text.len())),
                "Nothing was saved. Give it in fewer words.",
            ));
        }
        // State versions 1 and 2 hashed words before their secrets were masked.
        if before.is_some() && after.origin != Origin::File {
            after.id = after.message_id().into();
        }
        Ok(Self { before, after })
    }

    /// The id that it had, if that is another.
    fn former_id(&self) -> Option<RuleId> {
        self.before.as_ref().map(|before| before.id).filter(|id| *id != self.after.id)
    }
}

/// All that a request comes to. Nothing has been saved.
struct Plan {
    decisions: Vec<Decision>,
    /// Never empty.
    verbs: Vec<Verb>,
}

impl Plan {
    fn of(snapshot: &Snapshot, request: &RuleRequest, now: Timestamp, offered: &Offered) -> Result<Self> {
        if request.words().is_some_and(|words| text::safe(words).is_empty()) {
            return Err(Problem::new("a correction needs some words", "Nothing was saved."));
        }
        let find = |ids: &[String]| -> Result<Vec<Target>> {
            let mut found: Vec<Target> =
                ids.iter().map(|id| lookup::target(snapshot, id, offered)).collect::<Result<_>>()?;
            let mut seen = HashSet::new();
            found.retain(|target| seen.insert(target.id()));
            Ok(found)
        };
        let accepting = |words: Option<String>, scope: Option<Scope>, promotion: Promotion| {
            let promote = (promotion == Promotion::Now).then_some(Verb::Promote);
            [words.map(Verb::Reword), scope.map(Verb::Scope), Some(Verb::Confirm), promote]
                .into_iter()
                .flatten()
                .collect()
        };
        let (mut targets, verbs): (Vec<Target>, Vec<Verb>) = match request {
            RuleRequest::Create { text, scope, promotion } => {
                let rule = written(snapshot, text, now)?;
                // A rule that was retired everywhere comes back for this project alone.
                let scope = scope.or((!rule.stands()).then_some(Scope::Project));
                (vec![Target::Rule(rule)], accepting(None, scope, *promotion))
            }
            RuleRequest::Accept { ids, words: Some(_), .. } if ids.len() > 1 => {
                return Err(Problem::new("new words are for one correction", "Nothing was saved. Give a single id."));
            }
            RuleRequest::Accept { ids, words, scope, promotion } => {
                let targets = find(ids)?;
                let is_new = |words: &String| targets.iter().any(|one| one.to_rule(now).text != text::safe(words));
                let verbs = accepting(words.clone().filter(is_new), *scope, *promotion);
                (targets, verbs)
            }
            RuleRequest::Promote { ids } => (promotable(find(ids)?)?, vec![Verb::Promote]),
            RuleRequest::Decide { ids, verb } => (find(ids)?, vec![verb.clone()]),
            RuleRequest::Reject { rule, message } => {
                let message = message.parse().map_err(|_| unknown_message(message))?;
                (vec![Target::Rule(lookup::standing(snapshot, rule)?)], vec![Verb::Reject(message)])
            }
            RuleRequest::Guard { rule, remove, add } => {
                let target = lookup::guardable(snapshot, rule, offered)?;
                let guard = add.as_ref().map(|spec| Verb::Guard(Guard::new(target.id(), Spec::clone(spec)).into()));
                (vec![target], remove.clone().map(Verb::Unguard).into_iter().chain(guard).collect())
            }
        };
        targets.retain(|target| verbs != [Verb::Unpin] || matches!(target, Target::Rule(_)));
        let mut decisions: Vec<Decision> =
            targets.iter().map(|target| Decision::of(target, &verbs, now)).collect::<Result<_>>()?;
        if matches!(request, RuleRequest::Create { .. }) {
            decisions[0].before.take_if(|before| snapshot.rules.get(before.id).is_none());
        }
        // Words that become a rule may be those of a hand-written line, whose guards are stored under the same id.
        for Decision { after, .. } in decisions.iter_mut().filter(|decision| decision.before.is_none()) {
            let earlier =
                snapshot.rules.guarded().filter(|(rule, guard)| rule.id == after.id && !after.guards.contains(guard));
            after.guards.extend(earlier.map(|(_, guard)| guard.clone()).collect::<Vec<_>>());
        }
        Ok(Self { decisions, verbs })
    }

    fn changes_scope(&self) -> bool {
        self.verbs.iter().any(|verb| matches!(verb, Verb::Scope(_)))
    }

    /// Lines follow a rule's scope and id. They are compared with the files, so that running an interrupted change
    /// again finishes it.
    fn writes_line(&self, decision: &Decision) -> bool {
        let rule = &decision.after;
        let is_astray = self.changes_scope() && rule.found.lines.iter().any(|line| line.scope != rule.scope);
        let is_renamed = decision.former_id().is_some() && rule.is_promoted();
        rule.stands() && (self.verbs.contains(&Verb::Promote) || is_astray || is_renamed)
    }

    fn file_edits(&self, snapshot: &Snapshot) -> Result<FileEdits> {
        let written =
            self.decisions.iter().filter(|decision| self.writes_line(decision)).map(|decision| &decision.after);
        let written: Vec<_> =
            written.map(|rule| PromotedRule { id: rule.id, words: &rule.text, scope: rule.scope }).collect();
        let mut edits = match written[..] {
            [] => FileEdits::default(),
            _ => FileEdits::promoting(&snapshot.rule_files, &written)?,
        };
        let sets_aside = matches!(self.verbs[..], [Verb::Retire | Verb::Dismiss]);
        let withdrawn = |decision: &Decision| decision.former_id().or(sets_aside.then_some(decision.after.id));
        let withdrawn: Vec<RuleId> = self.decisions.iter().filter_map(withdrawn).collect();
        if !withdrawn.is_empty() {
            let more = FileEdits::withdrawing(&snapshot.rule_files, &withdrawn);
            edits.edits.extend(more.edits);
            edits.notes.extend(more.notes);
        }
        // A line is written in its new file before it leaves the old one, so that a crash cannot lose it.
        edits.edits.sort_by_key(|edit| edit.lines.iter().all(|line| line.new.is_none()));
        Ok(edits)
    }

    fn rule_edits(&self) -> Vec<RuleEdit> {
        let changed = self.decisions.iter().filter(|decision| decision.before.as_deref() != Some(&decision.after));
        let saved: Vec<(Scope, Rule)> =
            changed.map(|decision| (decision.after.scope, decision.after.to_store())).collect();
        let mut stale = Vec::new();
        for decision @ Decision { before, after } in &self.decisions {
            stale.extend(self.changes_scope().then_some((after.scope.other(), after.id)));
            stale.extend(before.as_ref().map(|before| before.scope).zip(decision.former_id()));
        }
        RuleEdit::saving(&saved, &stale)
    }

    fn message(&self) -> String {
        let verb = self.verbs.last().expect("a request has a verb").past_tense();
        match &self.decisions[..] {
            [] => "Nothing was pinned".to_owned(),
            several @ [_, _, _, _, ..] => format!("{verb} {}", text::count(several.len(), "correction")),
            few => format!("{verb} {}", text::join(few.iter().map(|one| one.after.id.to_string()), ", ")),
        }
    }

    fn notes(&self, request: &RuleRequest, edits: &FileEdits) -> Vec<String> {
        let mut notes = edits.notes.clone();
        if matches!(self.verbs[..], [Verb::Retire | Verb::Dismiss]) && !edits.edits.is_empty() {
            notes.push("Promoted lines go too; to bring one back, confirm it and promote it again.".to_owned());
        }
        if let Some(words) = request.words().filter(|words| !text::mask::secrets(&text::clean(words)).is_empty()) {
            let saved = text::safe_start(words, 200);
            notes.push(format!(
                "Its words seem to hold a secret, so they were saved as “{saved}”. If that is no secret, reword it."
            ));
        }
        let is_reworded = self.verbs.iter().any(|verb| matches!(verb, Verb::Reword(_)));
        if is_reworded && self.decisions.iter().any(|one| one.after.is_promoted() && !self.writes_line(one)) {
            notes.push("Its promoted line keeps the old words until you promote it again.".to_owned());
        }
        notes.extend(self.decisions.iter().filter(|one| one.former_id().is_some()).map(|one| {
            let id = one.after.id;
            format!(
                "Its id was made from a secret, so it is now {id}. If its line was ever shared, replace that secret."
            )
        }));
        notes
    }
}

fn promotable(targets: Vec<Target>) -> Result<Vec<Target>> {
    let status = |target: &Target| match target {
        Target::Rule(rule) => (!rule.stands()).then(|| rule.status().name()),
        _ => Some("candidate"),
    };
    match targets.iter().find_map(|target| Some((target.id(), status(target)?))) {
        Some((id, status)) => {
            Err(Problem::new(format!("{id} cannot be promoted: its status is {status}"), "Confirm it first."))
        }
        None => Ok(targets),
    }
}

/// The rule that says `words` already, or a new one.
fn written(snapshot: &Snapshot, words: &str, now: Timestamp) -> Result<Arc<Rule>> {
    let new = Rule::written(words, now);
    let twin = snapshot.rules.standing().find(|known| known.text == new.text);
    match twin.or(snapshot.rules.all.iter().find(|known| known.message_id() == new.id.message())) {
        Some(known) if known.original.is_some() && known.text != new.text => Err(Problem::new(
            format!(
                "these are the first words of {}, which now says “{}”",
                known.id,
                text::safe_start(&known.text, 60)
            ),
            "Reword that one to bring them back.",
        )),
        Some(known) => Ok(known.clone()),
        None => Ok(Arc::new(new)),
    }
}

fn unknown_message(id: &str) -> Problem {
    Problem::new(format!("no message has the id {id}"), "The rule's evidence shows their ids.")
}

/// A typed message, or one of the rule's own whose transcript is gone.
fn message_of(context: &Context, snapshot: &Snapshot, rule: &str, wanted: &str) -> Result<MessageId> {
    let rule = lookup::standing(snapshot, rule)?;
    let mut ids: Vec<MessageId> =
        context.index.messages(&snapshot.conversations, Select::IdPrefix(wanted)).iter().map(|one| one.id).collect();
    if ids.is_empty() {
        let watched = Reviewer::default().rules(context, snapshot).rules;
        ids.extend(watched.iter().filter(|one| one.rule.id == rule.id).flat_map(|one| &one.said).map(|quote| quote.id));
    }
    lookup::only(wanted, ids.into_iter(), |id| (*id).into())?.ok_or_else(|| unknown_message(wanted))
}

fn diff(edits: &FileEdits, snapshot: &Snapshot) -> String {
    match text::join(edits.diff(&snapshot.root).paras.into_iter().map(|para| para.text), "\n") {
        none if none.is_empty() => ALREADY_PROMOTED.to_owned(),
        lines => lines,
    }
}

/// `seen` gives the records and the conversations. The rules and the instruction files are read again, under the lock.
pub fn write(context: &Context, seen: &Snapshot, request: &RuleRequest) -> Result<Done> {
    let request = &match request.clone() {
        RuleRequest::Reject { rule, message } => {
            RuleRequest::Reject { message: message_of(context, seen, &rule, &message)?.to_string(), rule }
        }
        other => other,
    };
    let _lock = context.state().lock_rules()?;
    let rulebook = Rulebook::read(&context.workspace, &context.files.sibling());
    let typed = |ids: &[MessageId]| context.index.messages(&seen.conversations, Select::Ids(ids));
    let rules = Arc::new(rulebook.rules(seen.rules.recorded.clone(), typed));
    let snapshot = &Snapshot { rules, rule_files: rulebook.instructions, ..seen.clone() };

    let plan = Plan::of(snapshot, request, context.now(), &lookup::offered(context, snapshot))?;
    let (edits, mut saves) = (plan.file_edits(snapshot)?, plan.rule_edits());
    let mut done = Done { message: plan.message(), notes: plan.notes(request, &edits), ..Done::default() };
    match request {
        RuleRequest::Create { .. } => {
            done.id = Some(plan.decisions[0].after.id.to_string());
            let is_promoted = plan.writes_line(&plan.decisions[0]);
            done.message = if is_promoted { "Added and promoted the rule" } else { "Added the rule" }.to_owned();
        }
        RuleRequest::Guard { add: Some(_), .. } => {
            done.id = plan
                .verbs
                .iter()
                .find_map(|verb| if let Verb::Guard(guard) = verb { Some(guard.id.clone()) } else { None });
        }
        RuleRequest::Promote { .. } => {
            done.message = diff(&edits, snapshot);
            saves.retain(|_| !edits.edits.is_empty());
        }
        _ => {}
    }
    let lines = edits.edits.into_iter().map(|edit| Change::Instructions(Lines(edit)));
    done.undo = change::apply(context, saves.into_iter().map(Change::Rules).chain(lines))?;
    Ok(done)
}

/// What `request` would change in the instruction files, with any cautions; `None` where there is neither.
pub fn preview(
    snapshot: &Snapshot,
    candidates: &[Arc<Candidate>],
    suggestions: &[Arc<Suggestion>],
    request: &RuleRequest,
) -> Result<Option<Doc>> {
    let offered = |wanted: &str| {
        let all =
            candidates.iter().cloned().map(Target::Message).chain(suggestions.iter().cloned().map(Target::Suggestion));
        lookup::only(wanted, all, Target::id)
    };
    Ok(Plan::of(snapshot, request, Timestamp::UNIX_EPOCH, &offered)?.file_edits(snapshot)?.preview(&snapshot.root))
}

/// What promoting these would say. Nothing is written.
pub fn rehearse_promotion(context: &Context, snapshot: &Snapshot, ids: &[String]) -> Result<Done> {
    let request = RuleRequest::Promote { ids: ids.to_vec() };
    let edits =
        Plan::of(snapshot, &request, context.now(), &lookup::offered(context, snapshot))?.file_edits(snapshot)?;
    Ok(Done { message: diff(&edits, snapshot), notes: edits.notes, ..Done::default() })
}

/// Makes `words` a confirmed rule, and promotes it.
pub fn promote_words(context: &Context, words: &str) -> Result<Done> {
    let snapshot = library::load(context, &Coverage::None, &|_, _| {}).snapshot;
    write(context, &snapshot, &RuleRequest::Create { text: words.to_owned(), scope: None, promotion: Promotion::Now })
}
