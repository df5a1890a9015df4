//! Choosing what a report of each level holds.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::contents::{Audience, Fit, Report, ReportRequest, Totals};
use super::current;
use super::facts::{Facts, GitNews, earlier_jobs};
use super::item::Item;
use super::level::Level;
use super::notes::{self, Offered};
use super::snapshot::Snapshot;
use super::withheld::Withheld;
use crate::files::place::Warning;
use crate::index::Conversation;
use crate::model::clock::Clock;
use crate::model::flag::Confidence;
use crate::model::history::Days;
use crate::model::id::MessageId;
use crate::model::message::{Arrival, Message};
use crate::model::session::{Activity, ActivityKind, Note, Session, SessionStatus};
use crate::model::source::Source;
use crate::model::task;
use crate::rules::{Rule, State};
use crate::suggest::{self, Candidate, Correction};
use crate::text::{self, outline};
use crate::work::Work;
use crate::work::answer::start_and_end;

const SESSIONS: usize = 5;
/// Corrections below L2, and records below L3.
const TOP: usize = 3;
/// The most proposals below L4, their width, and about how many tokens go with each one's own text.
const PROPOSALS: usize = 6;
const PROPOSAL_WIDTH: usize = 400;
const PROPOSAL_OVERHEAD: usize = 9;
/// About how many tokens go with a candidate's own text.
const CANDIDATE_OVERHEAD: usize = 36;

/// What a report needs beyond the snapshot.
#[derive(Debug, Default)]
pub struct Material {
    /// The current session's records: the last few, or all of them from L3 on.
    pub activity: Vec<Activity>,
    /// The current conversation's, and those of the conversations that add to its notes.
    pub works: Vec<(Arc<Conversation>, Work)>,
    /// What was typed in the current session's own conversations: the latest conversation first, each in its order.
    pub said: Vec<Vec<Arc<Message>>>,
    /// The candidates of all conversations.
    pub candidates: HashSet<MessageId>,
    pub git: GitNews,
    /// The conversation that began with the plan on which the current one ended.
    pub successor: Option<Arc<Session>>,
    /// Earlier conversations about the new task.
    pub related: Vec<Arc<Session>>,
    /// The workspace's worktrees.
    pub checkouts: Vec<PathBuf>,
    /// What the plans propose for the next one, the most urgent first.
    pub proposals: Vec<Note>,
    pub days: Days,
    pub warnings: Vec<Warning>,
}

pub fn build(
    snapshot: &Snapshot,
    current: Option<&Session>,
    request: &ReportRequest,
    material: Material,
    clock: &Clock,
) -> Report {
    let level = request.level;
    let withheld = Withheld::of(&snapshot.rules);
    let mut shown = current.map(|current| withheld.session(current));
    let (mut status, mut conclusions, mut open_issues) = (None, Vec::new(), Vec::new());
    let is_about_a_conversation = current.is_some_and(|current| current.source.is_transcript());
    for (conversation, work) in &material.works {
        let (task, quotes) = conversation.task(&work.jobs);
        let is_current = current.is_some_and(|current| current.is(&conversation.session));
        let successor = material.successor.as_deref().filter(|_| is_current);
        let facts =
            Facts { conversation, work, withheld: &withheld, git: &material.git, task: task.as_deref(), successor };
        if let Some(shown) = shown.as_mut().filter(|_| is_current) {
            // A list names a long conversation by its end alone.
            (shown.task, shown.task_quotes) = (task.clone(), quotes);
            let own = status.insert(facts.status(&material.checkouts));
            shown.details = facts.details(own, &snapshot.root, level.detail_width());
            shown.details.extend(earlier_jobs(own, [0, 0, 2, usize::MAX, usize::MAX][level.number()]));
            conclusions.extend(facts.conclusions());
            open_issues.extend(facts.open_issues());
            continue;
        }
        let session = withheld.listed(&conversation.session);
        let of = |whose: String| {
            let whose = Some(text::join([whose, clock.day(session.last_active)], ", "));
            move |item: Item| Item { whose: whose.clone(), ..item }
        };
        if is_about_a_conversation && level < Level::L4 {
            let later = material.works.iter().filter(|(other, _)| other.session.last_active > session.last_active);
            let undone = facts.left_undone(later.flat_map(|(_, work)| &work.jobs));
            open_issues.extend(undone.map(of(format!("in conversation {}", session.label()))));
        } else {
            let named = of(format!("from “{}”", text::shorten(session.task_label(), 50)));
            conclusions.extend(facts.conclusions().into_iter().take(1).map(&named));
            open_issues.extend(facts.open_issues().into_iter().map(&named));
        }
    }
    let conclusions = Offered::new(&snapshot.conclusions, conclusions, snapshot, current, level);
    let open_issues = Offered::new(&snapshot.open_issues, open_issues, snapshot, current, level);

    let only_audit = current.is_some_and(|current| current.source == Source::Audit);
    let listed = snapshot
        .sessions
        .iter()
        .filter(|session| (!only_audit || session.source == Source::Audit) && !request.passes_over(session));
    let sessions: Vec<Arc<Session>> = listed.take(SESSIONS).map(|session| Arc::new(withheld.listed(session))).collect();
    let unreviewed = unreviewed(&material.candidates, request, &material.works);
    let activity = activity(material.activity, level, &withheld, &unreviewed);
    let in_state = |wanted: State| snapshot.rules.all.iter().filter(|rule| rule.state == wanted).count();
    let (ended, rules): (Vec<_>, Vec<_>) =
        snapshot.rules.standing().partition(|rule| ended_with_its_plan(rule, snapshot, current));
    let mut corrections: Vec<Correction> = rules.into_iter().cloned().map(Correction::Rule).collect();
    let totals = Totals {
        standing: corrections.len(),
        candidates: material.candidates.len(),
        dismissed: in_state(State::Dismissed),
        retired: in_state(State::Retired),
        ended_with_plan: ended.len(),
        conclusions: conclusions.total() + material.proposals.len(),
        open_issues: open_issues.total(),
        sessions: sessions.len(),
        activity: activity.len(),
        days: material.days.len(),
    };
    corrections.truncate(if level < Level::L2 { TOP } else { usize::MAX });
    let sure = sure_candidates(snapshot, &material.said);
    if request.audience == Audience::SameWork {
        add_candidates(&mut corrections, &sure, level);
    }
    let lacks_decisions = "The user's decisions could not be read, so some of these may be retired.";
    let mut report = Report {
        level,
        corrections,
        sure_candidates: sure.iter().map(|candidate| candidate.id).collect(),
        task_cautions: shown
            .as_ref()
            .map(|current| task_cautions(snapshot, current, request, &withheld))
            .unwrap_or_default(),
        current: shown.map(Arc::new),
        work: status,
        sessions,
        related: material.related.iter().map(|session| Arc::new(withheld.listed(session))).collect(),
        conclusions: Vec::new(),
        open_issues: Vec::new(),
        activity,
        days: material.days.into_iter().collect(),
        warnings: material.warnings.into(),
        cautions: snapshot.lacks_decisions.then(|| lacks_decisions.to_owned()).into_iter().collect(),
        workspace: snapshot.name(),
        root: snapshot.root.clone(),
        clock: clock.clone(),
        request: request.clone(),
        totals,
        fit: Fit::Whole,
    };
    let room = if matches!(level, Level::L1 | Level::L2) {
        level.size().saturating_sub(report.tokens())
    } else {
        usize::MAX / 4
    };
    let (proposals, used) = proposals(material.proposals, level, room / 2);
    let [mut conclusions, open_issues] =
        notes::choose(&conclusions, &open_issues, current, level, room.saturating_sub(used));
    // Proposals lead a plan's report. Other work's own conclusions matter more to whoever resumes it.
    let other_work = current.filter(|current| current.source != Source::Plan);
    let own = conclusions.iter().take_while(|item| other_work.is_some_and(|work| item.note.is_of(work))).count();
    conclusions.splice(own..own, proposals);
    (report.conclusions, report.open_issues) = (conclusions, open_issues);
    report
}

/// The proposals that a level holds, and their size in tokens. Beyond the first few, they have to fit in `room`.
fn proposals(all: Vec<Note>, level: Level, room: usize) -> (Vec<Item>, usize) {
    let (most, width) = match level {
        Level::L0 | Level::L1 => (0, 0),
        Level::L2 | Level::L3 => (PROPOSALS, PROPOSAL_WIDTH),
        Level::L4 => (usize::MAX, usize::MAX),
    };
    let (mut chosen, mut used) = (Vec::new(), 0);
    for item in all.into_iter().take(most).map(|note| Item::from(note).shortened(width)) {
        let size = text::tokens(&item.note.text) + PROPOSAL_OVERHEAD;
        if chosen.len() >= TOP && used + size > room {
            break;
        }
        used += size;
        chosen.push(item);
    }
    (chosen, used)
}

fn task_cautions(snapshot: &Snapshot, current: &Session, request: &ReportRequest, withheld: &Withheld) -> Vec<String> {
    let holds_retired_rule = withheld.holds_retired_rule(current.task_label(), current.task_quotes);
    let retired = holds_retired_rule.then(|| "The task's words hold a rule that has since been retired.".to_owned());
    retired
        .into_iter()
        .chain(current::doubt(snapshot, current, request).filter(|_| request.session.is_none()))
        .collect()
}

/// An answer or an amendment steered one plan. Once that is finished, it would only crowd out what still holds.
pub fn ended_with_its_plan(rule: &Rule, snapshot: &Snapshot, current: Option<&Session>) -> bool {
    let is_over = |name: &str| {
        let plan = snapshot.sessions.iter().find(|session| session.source == Source::Plan && *session.id == *name);
        plan.is_some_and(|plan| {
            matches!(plan.status, SessionStatus::Completed | SessionStatus::Abandoned)
                && current.is_none_or(|current| !current.is(plan))
        })
    };
    !rule.pinned
        && !rule.is_promoted()
        && rule.sightings.iter().all(|seen| seen.source == Source::Plan && seen.session.as_deref().is_some_and(is_over))
}

/// The `high` candidates among what was `said`, the newest first.
fn sure_candidates(snapshot: &Snapshot, said: &[Vec<Arc<Message>>]) -> Vec<Arc<Candidate>> {
    let mut own: Vec<MessageId> = Vec::new();
    for messages in said {
        let stands = |at: &usize| {
            !messages[*at].abandoned && messages.get(at + 1).is_none_or(|next| !retypes(next, &messages[*at]))
        };
        own.extend((0..messages.len()).rev().filter(stands).map(|at| messages[at].id));
    }
    let all =
        suggest::candidates(said.iter().flat_map(|messages| messages.iter().rev()).map(AsRef::as_ref), &snapshot.rules);
    let sure = all.into_iter().filter(|one| one.flag.as_ref().is_some_and(|flag| flag.confidence == Confidence::High));
    let mut sure: Vec<_> =
        sure.filter_map(|candidate| Some((own.iter().position(|id| *id == candidate.id)?, candidate))).collect();
    sure.sort_by_key(|(age, _)| *age);
    sure.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Whether the user stopped the agent only to send `first` again, mended.
fn retypes(next: &Message, first: &Message) -> bool {
    let (before, after) = (task::topics(&first.text), task::topics(&next.text));
    next.arrival == Arrival::Interruption && 3 * before.intersection(&after).count() >= 2 * before.len().max(1)
}

/// Adds sure candidates, whole, in a third of the level's size.
fn add_candidates(corrections: &mut Vec<Correction>, sure: &[Arc<Candidate>], level: Level) {
    let mut room = level.size() / 3;
    for candidate in sure {
        let left = room.checked_sub(text::tokens(&candidate.text) + CANDIDATE_OVERHEAD);
        let fits = if level < Level::L2 { corrections.len() < TOP } else { left.is_some() };
        if fits {
            room = left.unwrap_or(0);
            corrections.push(Correction::Candidate(candidate.clone()));
        }
    }
}

/// The candidates that a new conversation must not be shown. The last request is quoted as history in any case.
fn unreviewed(
    candidates: &HashSet<MessageId>,
    request: &ReportRequest,
    works: &[(Arc<Conversation>, Work)],
) -> HashSet<MessageId> {
    let last_asked = works.first().and_then(|(_, work)| work.last.as_ref()?.message_id());
    candidates.iter().copied().filter(|id| request.audience != Audience::SameWork && Some(*id) != last_asked).collect()
}

fn activity(
    mut records: Vec<Activity>,
    level: Level,
    withheld: &Withheld,
    unreviewed: &HashSet<MessageId>,
) -> Vec<Activity> {
    const WIDTH: usize = 110;
    if level < Level::L3 {
        records.drain(..records.len().saturating_sub(if level == Level::L0 { 0 } else { TOP }));
    }
    for record in &mut records {
        let is_unreviewed = record.quotes().is_some_and(|id| unreviewed.contains(&id));
        match withheld.in_place_of(record.quotes()).or(is_unreviewed.then_some("(an unreviewed message)")) {
            Some(words) => record.text = words.into(),
            None if level >= Level::L3 => {}
            None if record.kind == ActivityKind::Markdown => {
                let (speaker, words) = record.text.split_once(": ").unwrap_or_default();
                record.text = format!("{speaker}: {}", start_and_end(&outline::prose(words), WIDTH)).into();
            }
            None => record.text = text::shorten(&text::collapse(&record.text), WIDTH).into(),
        }
    }
    records
}
