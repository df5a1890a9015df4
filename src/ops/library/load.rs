//! Reading all of a workspace's sources, and reading again only those that have changed.

use std::mem::ManuallyDrop;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::watch::Trace;
use crate::agents;
use crate::audit::{self, Audit};
use crate::files::cache::Files;
use crate::files::place::resolved;
use crate::index::{Conversation, Conversations, Deadline, OnProgress, Said, Select, SyncOptions, Wanted};
use crate::model::findings::Findings;
use crate::model::message::Message;
use crate::model::source::Source;
use crate::model::turn::Turn;
use crate::ops::context::Context;
use crate::plans::plan::Plan;
use crate::plans::read as plan;
use crate::report::snapshot::Snapshot;
use crate::rules::rulebook::{self, Rulebook};

/// Which transcripts to read.
#[derive(Clone, Debug)]
pub enum Coverage {
    /// The workspace's, and those in these files and folders wherever they were recorded.
    All {
        named: Vec<PathBuf>,
    },
    /// As many as there is time for: first the conversation with this file or this id, then the newest.
    Until {
        deadline: Instant,
        file: Option<PathBuf>,
        id: Option<String>,
    },
    None,
}

/// What to read again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reload {
    Everything,
    /// Whatever lies at these paths, and the user's decisions if those do.
    Paths(Vec<PathBuf>),
    /// The user's decisions on corrections, and the instruction files.
    Decisions,
    /// The plans as well as the decisions.
    Plans,
}

impl Reload {
    /// One reload that does the work of both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Paths(first), Self::Paths(second)) => Self::Paths([first, second].concat()),
            (Self::Decisions, Self::Decisions) => Self::Decisions,
            (Self::Decisions | Self::Plans, Self::Decisions | Self::Plans) => Self::Plans,
            _ => Self::Everything,
        }
    }
}

/// Each part has a [`Files`] of its own, so that reading one again leaves the others' caches and warnings alone.
struct Part<T> {
    content: T,
    trace: Arc<Trace>,
    files: Arc<Files>,
}

impl<T> Part<T> {
    /// `read` also gives the source's [trees](Trace::trees).
    fn read(files: Arc<Files>, read: impl FnOnce(&Files) -> (T, Vec<PathBuf>)) -> Arc<Self> {
        let (content, trees) = read(&files);
        files.forget_unused();
        Arc::new(Self { content, trace: Arc::new(Trace::take(&files, trees)), files })
    }
}

#[derive(Clone)]
struct Sources {
    rulebook: Arc<Part<Rulebook>>,
    audit: Arc<Part<(Audit, Findings)>>,
    plans: Arc<Part<(Vec<Arc<Plan>>, Findings)>>,
    /// Holds nothing where no transcripts were asked for.
    transcripts: Arc<Part<Option<Wanted>>>,
}

/// A workspace as it was last read. Its methods, which `ops` defines by subject, are what both front ends call.
#[derive(Clone)]
pub struct Library {
    pub context: Context,
    pub snapshot: Arc<Snapshot>,
    /// All the transcripts were asked for, and there was time for them.
    pub has_transcripts: bool,
    sources: Sources,
}

impl Library {
    pub fn audit(&self) -> &Audit {
        &self.sources.audit.content.0
    }

    /// Where its transcripts were looked for.
    pub fn wanted(&self) -> Option<&Wanted> {
        self.sources.transcripts.content.as_ref()
    }

    /// Each of the selected messages once, newest first.
    pub fn messages(&self, select: Select) -> Vec<Arc<Message>> {
        self.context.index.messages(&self.snapshot.conversations, select)
    }

    /// Every message of one conversation, oldest first.
    pub fn said(&self, conversation: &Conversation) -> Vec<Said> {
        self.context.index.said(conversation)
    }

    /// The turns with these numbers, as far as there are any.
    pub fn turns(&self, conversation: &Conversation, numbers: Range<usize>) -> Vec<Turn> {
        self.context.index.turns(conversation, numbers)
    }

    pub(super) fn traces(&self) -> [&Arc<Trace>; 4] {
        self.sources.traces()
    }
}

impl Sources {
    fn traces(&self) -> [&Arc<Trace>; 4] {
        [&self.rulebook.trace, &self.audit.trace, &self.plans.trace, &self.transcripts.trace]
    }
}

/// All that there is. The process ends soon after, so freeing it piece by piece would only take time.
pub fn load_all(context: &Context) -> ManuallyDrop<Library> {
    ManuallyDrop::new(load(context, &Coverage::All { named: context.named_transcripts.clone() }, &|_, _| {}))
}

pub fn load(context: &Context, coverage: &Coverage, progress: OnProgress) -> Library {
    let files = || Arc::new(context.files.sibling());
    let rulebook = read_rulebook(context, files());
    let (audit, plans) = (read_audit(context, files()), read_plans(context, files()));
    let named = |named: Vec<PathBuf>| Some(wanted(context, &rulebook.content, named));
    let (wanted, deadline) = match coverage {
        Coverage::All { named: paths } => (named(paths.clone()), None),
        Coverage::Until { deadline, file, id } => {
            let own = file.iter().filter(|file| file.is_file()).map(|file| resolved(file));
            let deadline = Deadline { at: *deadline, first: id.clone() };
            (named(context.named_transcripts.iter().cloned().chain(own).collect()), Some(deadline))
        }
        Coverage::None => (None, None),
    };
    let (transcripts, conversations) = read_transcripts(context, files(), wanted, deadline.as_ref(), progress);
    assemble(context, Sources { rulebook, audit, plans, transcripts }, conversations, None)
}

/// Where nothing has changed, the result has the very same snapshot.
pub fn reload(context: &Context, loaded: &Library, what: &Reload, progress: OnProgress) -> Library {
    let (mut sources, mut conversations) = (loaded.sources.clone(), loaded.snapshot.conversations.clone());
    let changed = |trace: &Trace| match what {
        Reload::Paths(paths) => paths.iter().filter(|path| trace.is_changed_by(path)).cloned().collect(),
        _ => Vec::new(),
    };
    let is_stale = |trace: &Trace| *what == Reload::Everything || !changed(trace).is_empty();
    if matches!(what, Reload::Decisions | Reload::Plans) || is_stale(&sources.rulebook.trace) {
        let rulebook = read_rulebook(context, sources.rulebook.files.clone());
        // The watcher also tells of our own saves, which have been read already.
        if rulebook.content != sources.rulebook.content || !rulebook.trace.is_like(&sources.rulebook.trace) {
            sources.rulebook = rulebook;
        }
    }
    if is_stale(&sources.audit.trace) {
        sources.audit = read_audit(context, sources.audit.files.clone());
    }
    if *what == Reload::Plans || is_stale(&sources.plans.trace) {
        sources.plans = read_plans(context, sources.plans.files.clone());
    }

    let now_wanted = wanted(context, &sources.rulebook.content, context.named_transcripts.clone());
    let paths: Vec<PathBuf> = changed(&sources.transcripts.trace);
    let has_moved = loaded.wanted().is_some_and(|before| before.former_paths != now_wanted.former_paths);
    let needs_listing = *what == Reload::Everything || has_moved;
    let files = sources.transcripts.files.clone();
    let options = SyncOptions { workspace: &context.workspace, files: &files, deadline: None, progress };
    let followed = match &paths[..] {
        _ if needs_listing => None,
        [] => Some(conversations),
        paths => context.index.follow(paths, &options),
    };
    match followed {
        Some(followed) => conversations = followed,
        None => {
            (sources.transcripts, conversations) = read_transcripts(context, files, Some(now_wanted), None, progress)
        }
    }
    assemble(context, sources, conversations, Some(loaded))
}

fn read_rulebook(context: &Context, files: Arc<Files>) -> Arc<Part<Rulebook>> {
    Part::read(files, |files| (Rulebook::read(&context.workspace, files), Vec::new()))
}

fn read_audit(context: &Context, files: Arc<Files>) -> Arc<Part<(Audit, Findings)>> {
    read_source(context, Source::Audit, files, |files, found| audit::load(&context.workspace, files, found))
}

fn read_plans(context: &Context, files: Arc<Files>) -> Arc<Part<(Vec<Arc<Plan>>, Findings)>> {
    read_source(context, Source::Plan, files, |files, found| plan::load(&context.workspace, files, found))
}

fn read_source<T: Default>(
    context: &Context,
    source: Source,
    files: Arc<Files>,
    read: impl FnOnce(&Files, &mut Findings) -> T,
) -> Arc<Part<(T, Findings)>> {
    Part::read(files, |files| {
        let mut found = Findings::default();
        let content = if context.config.sources.contains(&source) { read(files, &mut found) } else { T::default() };
        rulebook::mark_tracked(&mut found.recorded);
        // A folder that gave no session may be another program's, and of any size.
        let trees = found.searched.iter().filter(|place| place.sessions > 0).map(|place| place.path.clone()).collect();
        ((content, found), trees)
    })
}

fn wanted(context: &Context, rulebook: &Rulebook, named: Vec<PathBuf>) -> Wanted {
    Wanted {
        agents: context.config.sources.iter().filter_map(|source| agents::of(*source)).collect(),
        named,
        former_paths: rulebook.former_paths.iter().cloned().collect(),
        ..Wanted::default()
    }
}

fn read_transcripts(
    context: &Context,
    files: Arc<Files>,
    wanted: Option<Wanted>,
    deadline: Option<&Deadline>,
    progress: OnProgress,
) -> (Arc<Part<Option<Wanted>>>, Arc<Conversations>) {
    let mut conversations = Arc::default();
    let part = Part::read(files, |files| {
        let Some(wanted) = wanted else { return (None, Vec::new()) };
        conversations =
            context.index.sync(&wanted, &SyncOptions { workspace: &context.workspace, files, deadline, progress });
        let places = wanted.agents.iter().flat_map(|agent| agent.watched(&context.workspace.homes));
        let trees = places.chain(wanted.named.iter().cloned()).collect();
        (Some(wanted), trees)
    });
    (part, conversations)
}

fn assemble(
    context: &Context,
    sources: Sources,
    conversations: Arc<Conversations>,
    before: Option<&Library>,
) -> Library {
    let same_records = before.filter(|before| {
        let old = &before.sources;
        Arc::ptr_eq(&old.rulebook, &sources.rulebook)
            && Arc::ptr_eq(&old.audit, &sources.audit)
            && Arc::ptr_eq(&old.plans, &sources.plans)
    });
    let is_unchanged = |before: &&Library| {
        Arc::ptr_eq(&before.snapshot.conversations, &conversations)
            && Arc::ptr_eq(&before.sources.transcripts, &sources.transcripts)
    };
    if let Some(before) = same_records.filter(is_unchanged) {
        return before.clone();
    }
    if before.is_some() {
        context.files.take_log();
        context.files.forget_unused();
    }
    collect_warnings(&context.files, &sources, &conversations);

    let (rulebook, found) = (&sources.rulebook.content, [&sources.audit.content.1, &sources.plans.content.1]);
    let mut sessions: Vec<_> = found.iter().flat_map(|found| &found.sessions).cloned().map(Arc::new).collect();
    sessions.extend(conversations.sessions());
    sessions.sort_by(|a, b| (b.last_active, &b.id).cmp(&(a.last_active, &a.id)));
    let rules =
        match same_records.filter(|before| before.snapshot.conversations.fingerprint == conversations.fingerprint) {
            Some(before) => before.snapshot.rules.clone(),
            None => {
                let recorded = found.iter().flat_map(|found| &found.recorded).cloned().collect();
                Arc::new(rulebook.rules(recorded, |ids| context.index.messages(&conversations, Select::Ids(ids))))
            }
        };
    let snapshot = Snapshot {
        root: context.root().to_owned(),
        sessions,
        rules,
        conversations: conversations.clone(),
        conclusions: found.iter().flat_map(|found| &found.conclusions).cloned().collect(),
        open_issues: found.iter().flat_map(|found| &found.open_issues).cloned().collect(),
        searched: found.iter().flat_map(|found| &found.searched).chain(&conversations.searched).cloned().collect(),
        plans: sources.plans.content.0.clone(),
        rule_files: rulebook.instructions.clone(),
        lacks_decisions: rulebook.is_unreadable,
        warnings: context.files.warnings(),
    };
    let has_transcripts = sources.transcripts.content.is_some() && conversations.unread == 0;
    Library { context: context.clone(), snapshot: Arc::new(snapshot), has_transcripts, sources }
}

/// Puts the warnings of all the sources where every operation looks for it.
fn collect_warnings(files: &Files, sources: &Sources, conversations: &Conversations) {
    let traces = sources.traces();
    for warning in traces.iter().flat_map(|trace| &trace.warnings).chain(&conversations.warnings) {
        files.warn(&warning.place.file, warning.place.line, &warning.message);
    }
    for remark in traces.iter().flat_map(|trace| &trace.remarks).chain(&conversations.remarks) {
        files.remark(&remark.place.file, remark.place.line, &remark.message);
    }
}
