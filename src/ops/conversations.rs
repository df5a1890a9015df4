//! Finding and reading conversations.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::library::Loaded;
use super::output::{PlaceOutput, Reply, SightingOutput, Time};
use crate::files::place::Place;
use crate::index::{Conversation, Conversations, Hit, Hits, Limit, OnProgress, Projects, Query, Visit, Wanted};
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::message::{Arrival, Message};
use crate::model::source::Source;
use crate::model::turn::{CallStatus, Role, Turn, TurnKind};
use crate::report::snapshot::Snapshot;
use crate::rules::lasting;
use crate::text::filter::Filter;
use crate::text::problem::{Problem, ProblemKind, Result};

/// Something the user typed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "message")]
pub struct MessageOutput {
    pub id: String,
    pub text: String,
    pub arrival: Arrival,
    /// The conversation was rewound to before it.
    pub abandoned: bool,
    /// How much it reads like a rule, from 0 to 1.
    pub lasting: f32,
    #[serde(flatten)]
    pub sighting: SightingOutput,
}

impl From<&Message> for MessageOutput {
    fn from(message: &Message) -> Self {
        Self {
            id: message.id.to_string(),
            text: message.text.clone(),
            arrival: message.arrival,
            abandoned: message.abandoned,
            lasting: lasting::score(&message.text),
            sighting: (&message.sighting).into(),
        }
    }
}

/// The typed messages that hold all of `words`, newest first.
pub fn messages(context: &Context, snapshot: &Snapshot, words: &str) -> Reply<Vec<MessageOutput>> {
    let filter = Filter::new(words);
    let found = snapshot.messages.iter().filter(|message| filter.matches(&[&message.text]));
    Reply::new(context, found.map(|message| message.as_ref().into()).collect())
}

/// The conversations of this project, or of all. Asking for all reads the other projects' transcripts, and is
/// what brings [`search`] up to date with them.
pub fn list(context: &Context, loaded: &Loaded, projects: Projects, progress: OnProgress) -> Arc<Conversations> {
    match projects {
        Projects::This => loaded.conversations.clone(),
        Projects::All => of_all_projects(context, loaded, "", progress),
    }
}

fn of_all_projects(context: &Context, loaded: &Loaded, name_holds: &str, progress: OnProgress) -> Arc<Conversations> {
    let Some(wanted) = loaded.wanted() else { return Arc::default() };
    let wanted = Wanted { projects: Projects::All, name_holds: name_holds.to_owned(), ..wanted.clone() };
    context
        .index
        .refresh(&wanted, &Visit { workspace: &context.workspace, files: &context.files, hurry: None, progress })
}

/// Searches what [`list`] last gave for these projects.
pub fn search(context: &Context, projects: Projects, query: &Query, limit: Limit) -> Hits {
    context.index.search(projects, query, limit)
}

/// The numbers of all the turns of one conversation that match, in order.
pub fn matching_turns(context: &Context, conversation: &Conversation, query: &Query) -> Vec<usize> {
    context.index.matching_turns(conversation, query)
}

/// The turns with these numbers, as far as there are any.
pub fn turns(context: &Context, conversation: &Conversation, numbers: Range<usize>) -> Vec<Turn> {
    context.index.turns(conversation, numbers)
}

/// The conversation and the turn in which a message was typed, while its transcript lasts.
pub fn typed_at(snapshot: &Snapshot, id: CorrectionId, seen: &Sighting) -> Option<(Arc<Conversation>, usize)> {
    let conversation = snapshot.conversations.of(seen.source, seen.session.as_ref()?)?;
    Some((conversation.clone(), conversation.turn_of(id, seen)?))
}

/// The conversation whose id is `wanted` or starts so. It is looked for in other projects only if this has none.
pub fn find(context: &Context, loaded: &Loaded, wanted: &str) -> Result<Arc<Conversation>> {
    let starting = |conversations: &Conversations| -> Vec<Arc<Conversation>> {
        conversations.all.iter().filter(|one| one.session.id.starts_with(wanted)).cloned().collect()
    };
    let mut found = starting(&loaded.conversations);
    if found.is_empty() {
        if let Ok(session) = loaded.snapshot.session(wanted) {
            let hint = format!("Its records are in the report of level 3, for the session {}.", session.id);
            return Err(Problem::new(format!("{} is not a conversation", session.id), hint));
        }
        found = starting(&of_all_projects(context, loaded, wanted, &|_, _| {}));
    }
    let unknown = |cause: String| Err(Problem::of(ProblemKind::UnknownSession, cause));
    match (found.iter().find(|one| *one.session.id == *wanted), &found[..]) {
        (Some(one), _) | (None, [one]) => Ok(one.clone()),
        (None, []) => unknown(format!("no conversation is called {wanted}")),
        (None, several) => unknown(format!("{} conversations start with {wanted}", several.len())),
    }
}

/// A turn that matches a search.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "hit")]
pub struct HitOutput {
    pub session: String,
    pub source: Source,
    pub task: Option<String>,
    pub branch: Option<String>,
    /// Where the conversation can be resumed.
    pub folder: Option<String>,
    pub role: Role,
    /// The passage around the match.
    pub text: String,
    pub time: Time,
    /// Its number in the conversation, from 0.
    pub turn: usize,
}

impl From<&Hit> for HitOutput {
    fn from(hit: &Hit) -> Self {
        let session = &hit.conversation.session;
        Self {
            session: session.id.to_string(),
            source: session.source,
            task: session.task.clone(),
            branch: hit.conversation.about.branch.clone(),
            folder: session.folder.as_deref().map(super::output::path),
            role: hit.role,
            text: hit.passage.clone(),
            time: Time(hit.time),
            turn: hit.turn,
        }
    }
}

/// One step of a conversation.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "turn")]
pub struct TurnOutput {
    pub role: Role,
    /// For a tool call, its command or path.
    pub text: String,
    pub time: Time,
    pub kind: TurnKindOutput,
    /// The name of the tool that was called; null for other turns.
    pub tool: Option<String>,
    /// The call failed, or the user refused it.
    pub failed: bool,
    /// The conversation was rewound to before it.
    pub abandoned: bool,
    #[serde(flatten)]
    place: PlaceOutput,
}

/// `message` was typed by a person, and `prompt` written by a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum TurnKindOutput {
    Message,
    Prompt,
    Answer,
    Call,
    Interruption,
    Recap,
    Compaction,
}

impl TurnOutput {
    fn new(turn: Turn, place: &Place) -> Self {
        let (kind, call) = match &turn.kind {
            TurnKind::Typed { .. } => (TurnKindOutput::Message, None),
            TurnKind::Prompt => (TurnKindOutput::Prompt, None),
            TurnKind::Answer { .. } => (TurnKindOutput::Answer, None),
            TurnKind::Call(call) => (TurnKindOutput::Call, Some(call)),
            TurnKind::Interruption => (TurnKindOutput::Interruption, None),
            TurnKind::Recap => (TurnKindOutput::Recap, None),
            TurnKind::Compaction => (TurnKindOutput::Compaction, None),
        };
        Self {
            role: turn.role(),
            time: Time(turn.time),
            kind,
            tool: call.map(|call| call.tool.clone()),
            failed: call.is_some_and(|call| matches!(call.outcome.status, CallStatus::Failed | CallStatus::Refused)),
            abandoned: turn.abandoned,
            place: PlaceOutput::of(Some(place)),
            text: turn.text,
        }
    }
}

/// A whole conversation, a few turns at a time, so that one of any length can be printed.
pub fn pages(context: &Context, conversation: &Conversation) -> impl Iterator<Item = Vec<TurnOutput>> {
    const PAGE: usize = 100;
    (0..conversation.turn_count()).step_by(PAGE).map(move |first| {
        let output = |(turn, number): (Turn, usize)| {
            let place = Place::new(conversation.file_of(number).clone(), turn.line);
            TurnOutput::new(turn, &place)
        };
        turns(context, conversation, first..first + PAGE).into_iter().zip(first..).map(output).collect()
    })
}

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<MessageOutput>>("messages", "messages");
    definitions.add::<Vec<HitOutput>>("search", "search");
    definitions.add::<Vec<TurnOutput>>("show", "show");
}
