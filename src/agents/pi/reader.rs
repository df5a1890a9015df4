//! Turning Pi's entries into turns. They form a tree, of which one branch is live.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::agents::prompt::MARK;
use crate::agents::reading::listing::stem;
use crate::agents::reading::{Call, Format, Key, Nested, RecordKind, Recorder, TitleRank, lines};
use crate::agents::transcript::Origin;
use crate::files::json::Json;
use crate::model::correction::CorrectionId;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, ToolAction};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    id: Json<'a>,
    parent_id: Json<'a>,
    timestamp: Json<'a>,
    cwd: Json<'a>,
    parent_session: Json<'a>,
    branched_from: Json<'a>,
    name: Json<'a>,
    summary: Json<'a>,
    message: Nested<Message<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Json<'a>,
    content: Nested<Block<'a>>,
    stop_reason: Json<'a>,
    tool_call_id: Json<'a>,
    is_error: Json<'a>,
    nested_calls: Json<'a>,
    // These belong to a command that the user ran.
    command: Json<'a>,
    exit_code: Json<'a>,
    output: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    text: Json<'a>,
    id: Json<'a>,
    name: Json<'a>,
    arguments: Json<'a>,
}

impl Entry<'_> {
    /// The conversation that a header says it was forked from.
    fn parent(&self) -> Option<String> {
        let file = self.parent_session.or(self.branched_from).id()?;
        stem(Path::new(&file)).rsplit_once('_').map(|(_, id)| id.to_owned())
    }

    /// Subagents come from extensions, which name the session before they prompt it.
    fn names_a_subagent(&self) -> bool {
        self.kind.name() == "session_info" && self.name.name().starts_with("subagent-")
    }
}

/// Reads as far as the first prompt that is not a copy of its parent's.
pub fn origin(file: &Path) -> Origin {
    let (mut origin, mut parent, mut forked) = (Origin::default(), None, None::<Timestamp>);
    lines::find::<Reader, _>(file, |entry| {
        if !entry.cwd.name().is_empty() && origin.folder.is_none() {
            (origin.folder, parent) = (Some(entry.cwd.string().into_owned().into()), entry.parent());
            forked = entry.timestamp.name().parse().ok().filter(|_| parent.is_some());
        }
        origin.is_subagent = entry.names_a_subagent();
        let is_prompt = entry.message.object().is_some_and(|message| message.role.name() == "user");
        let is_copy = forked.is_some() && entry.timestamp.name().parse().ok() < forked;
        (origin.is_subagent || is_prompt && !is_copy).then_some(())
    });
    Origin {
        folder: origin.folder,
        is_subagent: origin.is_subagent,
        ..Origin::under(parent.filter(|_| origin.is_subagent))
    }
}

impl Message<'_> {
    fn text(&self) -> String {
        self.content.text(|block| Some(block.text))
    }
}

#[derive(Default)]
struct Tree {
    /// Each entry's parent and first turn, in the order of the file.
    entries: Vec<(Option<usize>, usize)>,
    by_id: HashMap<Key, usize>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// There only where reading began at the first line.
    #[serde(skip)]
    tree: Option<Tree>,
    last_id: Key,
    follows_a_result: bool,
    /// A subagent's file opens with a copy of its parent's history, which ends where the subagent is named.
    is_in_parents_history: bool,
}

impl Format for Reader {
    type Record<'a> = Entry<'a>;

    fn at_start(file: &Path) -> Self {
        Self { tree: Some(Tree::default()), is_in_parents_history: origin(file).is_subagent, ..Self::default() }
    }

    fn is_own(entry: &Entry) -> bool {
        match entry.kind.name() {
            "session" => entry.cwd.exists(),
            kind => kind == "message" && entry.message.object().is_some_and(|message| message.role.exists()),
        }
    }

    fn time<'a>(entry: &Self::Record<'a>) -> Json<'a> {
        entry.timestamp
    }

    fn read(&mut self, entry: &Entry, out: &mut Recorder) -> RecordKind {
        if entry.kind.name() != "session" && !self.place(entry, out.turns()) {
            return RecordKind::NeedsHistory;
        }
        self.is_in_parents_history &= !entry.names_a_subagent();
        match entry.kind.name() {
            "session" => {
                if let Some(id) = entry.id.id() {
                    out.about().id = id;
                }
                out.about().forked_from = entry.parent();
                out.worked_in(&entry.cwd.string());
            }
            _ if self.is_in_parents_history => {}
            "message" => {
                return entry.message.object().map_or(RecordKind::Unknown, |message| self.message(entry, message, out));
            }
            "session_info" => out.set_title(TitleRank::Chosen, entry.name.safe_line()),
            "compaction" => out.compaction(&entry.summary.text()),
            "branch_summary" | "model_change" | "thinking_level_change" | "custom" | "custom_message" | "label" => {}
            "context_edit" | "usage" => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }

    /// The live branch runs from the last entry to its root. All else was rewound.
    fn finish(&mut self, _file: &Path, out: &mut Recorder) {
        let Some(Tree { entries, .. }) = &self.tree else { return };
        let mut live = entries.len().checked_sub(1);
        while let Some(at) = live {
            let (parent, first_turn) = entries[at];
            out.abandon(entries[parent.map_or(0, |parent| parent + 1)].1..first_turn);
            live = parent;
        }
    }
}

impl Reader {
    /// Says whether the entry's place in the tree could be told.
    fn place(&mut self, entry: &Entry, first_turn: usize) -> bool {
        let (id, parent) = (Key::of(entry.id.0), Key::of(entry.parent_id.0));
        let goes_straight_on = std::mem::replace(&mut self.last_id, id) == parent || entry.parent_id.0.is_empty();
        let Some(tree) = &mut self.tree else { return goes_straight_on };
        // A parent that was lost to damage is taken to be the entry before.
        let previous = tree.entries.len().checked_sub(1);
        let parent = match entry.parent_id.exists() {
            _ if goes_straight_on => previous,
            true => tree.by_id.get(&parent).copied().or(previous),
            false => None,
        };
        tree.by_id.insert(id, tree.entries.len());
        tree.entries.push((parent, first_turn));
        true
    }

    fn message(&mut self, entry: &Entry, message: &Message, out: &mut Recorder) -> RecordKind {
        let role = message.role.name();
        let follows_a_result = std::mem::replace(&mut self.follows_a_result, role == "toolResult");
        match role {
            "user" => {
                let text = message.text();
                let words = without_attachments(&text);
                // A fork keeps the times. An entry's id is too short to tell files apart.
                let key = entry.timestamp.id().map(|time| format!("{time} {}", CorrectionId::of(words)));
                out.typed(
                    words,
                    if follows_a_result { Arrival::Queued } else { Arrival::Turn },
                    key.into_iter().collect(),
                );
            }
            "assistant" => {
                out.answer(&message.text(), message.stop_reason.name() == "stop");
                for block in message.content.objects.iter().filter(|block| block.kind.name() == "toolCall") {
                    out.call(Call::with_arguments(block.id, block.name, action(block.name), block.arguments));
                }
                if message.stop_reason.name() == "aborted" {
                    out.interruption();
                }
            }
            "toolResult" => {
                nested_calls(message.nested_calls.get("calls"), out);
                let status = match message.is_error.is_true() {
                    false => CallStatus::Succeeded,
                    true if message.text().starts_with(MARK) => CallStatus::Refused,
                    true if was_stopped(&message.text()) => CallStatus::Unknown,
                    true => CallStatus::Failed,
                };
                out.result(&message.tool_call_id.text(), status, || message.text().into());
            }
            "bashExecution" => {
                out.call(Call::by_the_user(message.command.text()));
                let status = match message.exit_code.number() {
                    Some(0) => CallStatus::Succeeded,
                    Some(_) => CallStatus::Failed,
                    None => CallStatus::Unknown,
                };
                out.result(Call::USERS_OWN, status, || message.output.text());
            }
            "system" | "custom" | "hookMessage" | "branchSummary" | "compactionSummary" => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }
}

fn action(tool: Json) -> ToolAction {
    match tool.name() {
        "bash" | "powershell" => ToolAction::Run,
        "edit" | "write" => ToolAction::Edit,
        _ => ToolAction::Other,
    }
}

/// What a `codemode` script called is listed in its result, without any output.
fn nested_calls(calls: Json, out: &mut Recorder) {
    const ID: &str = "nested";
    for call in calls.items() {
        out.call(Call::with_arguments(Json(ID), call.get("name"), action(call.get("name")), call.get("arguments")));
        let status = match call.get("status").name() {
            "ok" => CallStatus::Succeeded,
            "error" => CallStatus::Failed,
            _ => CallStatus::Unknown,
        };
        out.result(ID, status, Default::default);
    }
}

fn was_stopped(error: &str) -> bool {
    error.trim_end().ends_with(" aborted") || error.starts_with("Skipped due to queued user message")
}

/// The body of a skill, and any files named on the command line, come before the typed words.
fn without_attachments(message: &str) -> &str {
    let mut rest = message.trim_start();
    while let Some((_, after)) = [("<skill ", "</skill>"), ("<file name=", "</file>")]
        .iter()
        .find_map(|(opens, closes)| rest.strip_prefix(opens)?.split_once(closes))
    {
        rest = after.trim_start();
    }
    rest
}
