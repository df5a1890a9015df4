//! Finding and reading conversations.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::context::Context;
use super::library::Library;
use super::output::{PlaceOutput, Reply, Time};
use crate::files::place::Place;
use crate::index::{Conversation, Conversations, Hit, Hits, Limit, Projects, Query, Select, SyncOptions, Wanted};
use crate::model::correction::Sighting;
use crate::model::message::{Arrival, Message};
use crate::model::source::Source;
use crate::model::turn::{CallStatus, Role, Step, Turn};
use crate::suggest::wish;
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
    pub sighting: Sighting,
}

impl From<&Message> for MessageOutput {
    fn from(message: &Message) -> Self {
        Self {
            id: message.id.to_string(),
            text: message.text.clone(),
            arrival: message.arrival,
            abandoned: message.abandoned,
            lasting: wish::score(&message.text),
            sighting: message.sighting.clone(),
        }
    }
}

impl Library {
    /// The typed messages that hold all of `words`, newest first.
    pub fn messages_with(&self, words: &str) -> Reply<Vec<MessageOutput>> {
        let (filter, all) = (Filter::new(words), self.messages(Select::All));
        let found = all.iter().filter(|message| filter.matches(&[&message.text]));
        Reply::new(&self.context, found.map(|message| message.as_ref().into()).collect())
    }

    /// The conversations of this project, or of all. Asking for all reads the other projects' transcripts.
    pub fn conversations(&self, projects: Projects) -> Arc<Conversations> {
        match projects {
            Projects::This => self.snapshot.conversations.clone(),
            Projects::All => self.of_all_projects(""),
        }
    }

    fn of_all_projects(&self, name_holds: &str) -> Arc<Conversations> {
        let Some(wanted) = self.wanted() else { return Arc::default() };
        let wanted = Wanted { projects: Projects::All, name_holds: name_holds.to_owned(), ..wanted.clone() };
        let Context { workspace, files, index, .. } = &self.context;
        index.sync(&wanted, &SyncOptions { workspace, files, deadline: None, progress: &|_, _| {} })
    }

    /// The turns that hold all of the query, best first.
    pub fn search(&self, among: &Conversations, query: &Query, limit: Limit) -> Hits {
        self.context.index.search(among, query, limit)
    }

    /// The same, but where nothing matches it gives what comes nearest.
    pub fn search_or_nearest(&self, among: &Conversations, query: &Query, limit: Limit) -> Hits {
        self.context.index.search_or_nearest(among, query, limit)
    }

    /// The numbers of all the turns of one conversation that match, in order.
    pub fn matching_turns(&self, conversation: &Conversation, query: &Query) -> Vec<usize> {
        self.context.index.matching_turns(conversation, query)
    }

    /// The conversation whose id is `wanted` or starts so. It is looked for in other projects only if this has none.
    pub fn conversation(&self, wanted: &str) -> Result<Arc<Conversation>> {
        let starting = |conversations: &Conversations| -> Vec<Arc<Conversation>> {
            conversations.all.iter().filter(|one| one.session.id.starts_with(wanted)).cloned().collect()
        };
        let mut found = starting(&self.snapshot.conversations);
        if found.is_empty() {
            if let Ok(session) = self.snapshot.session(wanted) {
                let hint = format!("Its records are in the report of level 3, for the session {}.", session.id);
                return Err(Problem::new(format!("{} is not a conversation", session.id), hint));
            }
            found = starting(&self.of_all_projects(wanted));
        }
        let unknown = |cause: String| Err(Problem::of(ProblemKind::UnknownSession, cause));
        match (found.iter().find(|one| *one.session.id == *wanted), &found[..]) {
            (Some(one), _) | (None, [one]) => Ok(one.clone()),
            (None, []) => unknown(format!("no conversation is called {wanted}")),
            (None, several) => unknown(format!("{} conversations start with {wanted}", several.len())),
        }
    }

    /// A whole conversation, a few turns at a time, so that one of any length can be printed.
    pub fn pages(&self, conversation: &Conversation) -> impl Iterator<Item = Vec<TurnOutput>> {
        const PAGE: usize = 100;
        (0..conversation.turn_count()).step_by(PAGE).map(move |first| {
            let output = |(turn, number): (Turn, usize)| {
                let place = Place::new(conversation.file_of(number).clone(), turn.line);
                TurnOutput::new(turn, &place)
            };
            self.turns(conversation, first..first + PAGE).into_iter().zip(first..).map(output).collect()
        })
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
    /// It is part of a subagent's work.
    pub subagent: bool,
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
            subagent: hit.by_subagent,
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
    pub kind: Step,
    #[serde(skip)]
    pub label: &'static str,
    /// The name of the tool that was called; null for other turns.
    pub tool: Option<String>,
    /// The call failed, or was refused.
    pub failed: bool,
    /// The user or a hook refused the call, so it never ran.
    pub refused: bool,
    /// The first lines of a failed call's error.
    pub error: Option<String>,
    /// The conversation was rewound to before it.
    pub abandoned: bool,
    /// It is part of a subagent's work.
    pub subagent: bool,
    #[serde(flatten)]
    place: PlaceOutput,
}

impl TurnOutput {
    fn new(turn: Turn, place: &Place) -> Self {
        let call = turn.call();
        Self {
            role: turn.role(),
            time: Time(turn.time),
            kind: (&turn.kind).into(),
            label: turn.label("You"),
            tool: call.map(|call| call.tool.clone()),
            failed: call.is_some_and(|call| matches!(call.outcome.status, CallStatus::Failed | CallStatus::Refused)),
            refused: call.is_some_and(|call| call.outcome.status == CallStatus::Refused),
            error: call.and_then(|call| call.outcome.error.clone()),
            abandoned: turn.abandoned,
            subagent: turn.by_subagent,
            place: PlaceOutput::of(Some(place)),
            text: turn.text,
        }
    }
}

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<Vec<MessageOutput>>("messages", "messages");
    definitions.add::<Vec<HitOutput>>("search", "search");
    definitions.add::<Vec<TurnOutput>>("show", "show");
}
