//! Turning one of OpenCode's sessions into turns, wherever its messages are stored.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Deserialize;

use crate::agents::prompt::MARK;
use crate::agents::reading::{Call, Recorder, TitleRank, TodoItem, TodoStep, unlisted_answers};
use crate::agents::transcript::Origin;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::model::correction::CorrectionId;
use crate::model::message::Arrival;
use crate::model::turn::{CallStatus, ToolAction};
use crate::text;

/// How `/init`'s prompt begins. Other commands are stored expanded and unmarked.
const INIT: &str = "Create or update `AGENTS.md`";

/// What is recorded of a session as a whole. Anything missing is empty.
#[derive(Default)]
pub struct Header {
    pub id: String,
    pub parent: String,
    pub forked_from: String,
    pub folder: String,
    pub title: String,
    pub created: Option<Timestamp>,
    /// These two are JSON.
    pub revert: String,
    pub permission: String,
}

impl Header {
    pub fn origin(&self) -> Origin {
        let folder = (!self.folder.is_empty()).then(|| self.folder.clone().into());
        Origin { folder, ..Origin::under((!self.parent.is_empty()).then(|| self.parent.clone())) }
    }
}

pub fn time(milliseconds: Json) -> Option<Timestamp> {
    Timestamp::from_millisecond(milliseconds.number()?).ok()
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: Json<'a>,
    time: Json<'a>,
    finish: Json<'a>,
    error: Json<'a>,
    summary: Json<'a>,
    // These came with 2.x.
    text: Json<'a>,
    content: Json<'a>,
    outcome: Json<'a>,
    command: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    text: Json<'a>,
    synthetic: Json<'a>,
    ignored: Json<'a>,
    metadata: Json<'a>,
    tool: Json<'a>,
    name: Json<'a>,
    state: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct State<'a> {
    status: Json<'a>,
    input: Json<'a>,
    output: Json<'a>,
    content: Json<'a>,
    error: Json<'a>,
    metadata: Json<'a>,
}

impl Part<'_> {
    fn is_own_text(&self) -> bool {
        self.kind.name() == "text" && !self.synthetic.is_true() && !self.ignored.is_true()
    }
}

/// One message as it is stored.
pub struct StoredMessage<'a> {
    pub id: &'a str,
    /// The type that 2.x gives it; otherwise empty.
    pub kind: &'a str,
    pub data: &'a str,
    pub parts: Vec<&'a str>,
}

pub struct Session {
    is_scripted: bool,
    /// The first message that was taken back, and its first turn once it has been met.
    reverted: String,
    reverted_turn: Option<usize>,
    /// When the agent finished its latest message. One that was written before that had been queued.
    completed: Option<Timestamp>,
}

impl Session {
    pub fn begin(header: &Header, out: &mut Recorder) -> Self {
        let about = out.about();
        about.id = text::collapse(&text::clean(&header.id));
        about.forked_from = Json(&header.forked_from).id();
        // A fork's copies keep their times, so only this tells that it is the younger.
        about.started = header.created;
        out.worked_in(&header.folder);
        let title = Some(text::safe_line(&header.title));
        out.set_title(
            TitleRank::Generated,
            title.filter(|title| !title.is_empty() && !title.starts_with("New session - ")),
        );
        // `opencode run` forbids questions, since no one is there to answer.
        let forbids_questions =
            |rule: Json| rule.get("permission").name() == "question" && rule.get("action").name() == "deny";
        Self {
            is_scripted: Json(&header.permission).items().into_iter().any(forbids_questions),
            reverted: Json(&header.revert).get("messageID").string().into_owned(),
            reverted_turn: None,
            completed: None,
        }
    }

    pub fn end(self, out: &mut Recorder) {
        if let Some(first) = self.reverted_turn {
            out.abandon_from(first);
        }
    }

    pub fn message(&mut self, stored: &StoredMessage, out: &mut Recorder, reading: &mut Reading) {
        if !self.reverted.is_empty() && stored.id == self.reverted {
            self.reverted_turn = Some(out.turns());
        }
        let mut is_damaged = false;
        let message: Message = serde_json::from_str(stored.data).inspect_err(|_| is_damaged = true).unwrap_or_default();
        let inline = message.content.items().into_iter().map(|part| part.0);
        let sources: Vec<&str> = if inline.len() > 0 { inline.collect() } else { stored.parts.clone() };
        let parts: Vec<Part> = sources
            .iter()
            .filter_map(|part| serde_json::from_str(part).inspect_err(|_| is_damaged = true).ok())
            .collect();
        if is_damaged {
            reading.warn(
                0,
                format!(
                    "message {} is damaged, and some or all of it was skipped",
                    text::shorten(&text::clean(stored.id), 60)
                ),
            );
        }
        out.time = time(message.time.get("created"));
        match if stored.kind.is_empty() { message.role.name() } else { stored.kind } {
            "user" => self.user(&message, &parts, out),
            "assistant" if message.summary.is_true() => out.compaction(&text_of(&parts)),
            "assistant" => self.assistant(&message, &parts, out),
            "compaction" => out.compaction(&message.summary.text()),
            "idle" if message.outcome.name() == "interrupted" => out.interruption(),
            "shell" if message.command.exists() => out.call(Call::by_the_user(message.command.text())),
            "idle" | "synthetic" | "system" | "skill" | "shell" => {}
            kind => reading.unknown += usize::from(!is_damaged && !kind.ends_with("switched")),
        }
    }

    fn user(&self, message: &Message, parts: &[Part], out: &mut Recorder) {
        let is_queued = out.time.is_some() && out.time < self.completed;
        let arrival = if is_queued { Arrival::Queued } else { Arrival::Turn };
        for part in parts {
            self.typed(&part.metadata.get("opencodeComment").get("comment").text(), arrival, out);
        }
        match text::join([&*message.text.text(), &text_of(parts)], "\n") {
            prompt if prompt.starts_with(INIT) => out.prompt(&prompt),
            // A plug-in ends what it sends with a comment of this form.
            nudge if nudge.trim_end().ends_with("_INTERNAL_INITIATOR -->") => {}
            words => match skill_request(&words) {
                Some((skill, "")) => out.prompt(&format!("/{skill}")),
                Some((_, request)) => self.typed(request, Arrival::Command, out),
                None => self.typed(&words, arrival, out),
            },
        }
    }

    /// A fork copies messages under new ids, with their times.
    fn typed(&self, words: &str, arrival: Arrival, out: &mut Recorder) {
        if self.is_scripted {
            return out.scripted(words);
        }
        let key = out.time.map(|time| format!("{time} {}", CorrectionId::of(words)));
        out.typed(words, arrival, key.into_iter().collect());
    }

    fn assistant(&mut self, message: &Message, parts: &[Part], out: &mut Recorder) {
        self.completed = time(message.time.get("completed"));
        for run in parts.split_inclusive(|part| part.kind.name() == "tool") {
            let call = run.last().filter(|part| part.kind.name() == "tool");
            out.answer(&text_of(run), call.is_none() && message.finish.name() == "stop");
            if let Some(call) = call {
                self.call(call, out);
            }
        }
        if message.error.get("name").name() == "MessageAbortedError" {
            out.interruption();
        }
    }

    fn call(&self, part: &Part, out: &mut Recorder) {
        /// The result is in the same part as the call.
        const ID: &str = "call";
        let (tool, state) = (part.tool.or(part.name), part.state.decode::<State>());
        let action = match tool.name() {
            "bash" | "shell" => ToolAction::Run,
            "edit" | "write" | "multiedit" | "patch" | "apply_patch" => ToolAction::Edit,
            "question" => ToolAction::Ask,
            _ => ToolAction::Other,
        };
        out.call(Call::with_arguments(Json(ID), tool, action, state.input));
        let refusal = refusal(state.error);
        let status = match state.status.name() {
            _ if refusal.is_some() => CallStatus::Refused,
            "completed"
                if action == ToolAction::Run && state.metadata.get("exit").number().is_some_and(|code| code != 0) =>
            {
                CallStatus::Failed
            }
            "completed" => CallStatus::Succeeded,
            "error" if state.error.name() != "Tool execution aborted" => CallStatus::Failed,
            _ => CallStatus::Unknown,
        };
        out.result(ID, status, || state.output.or(state.content).content());
        if tool.name() == "todowrite" && status == CallStatus::Succeeded {
            out.todos().apply(TodoStep::Replace(TodoItem::read_all(state.input.get("todos"), 0)));
        }
        match refusal {
            Some(Refusal::ByTheUser(feedback)) if feedback.trim().is_empty() => out.interruption(),
            Some(Refusal::ByTheUser(feedback)) => self.typed(&feedback, Arrival::Rejection, out),
            None if action == ToolAction::Ask => {
                let answers = unlisted_answers(state.input.get("questions"), state.metadata.get("answers").items());
                answers.iter().for_each(|answer| self.typed(answer, Arrival::Answer, out));
            }
            Some(Refusal::ByARule) | None => {}
        }
    }
}

/// A skill is stored expanded: its body, two lines about its folder, and then what was typed. Gives its name and that.
fn skill_request(message: &str) -> Option<(&str, &str)> {
    let (folder, rest) = message.split_once("\nBase directory for this skill: ")?.1.split_once('\n')?;
    let request =
        rest.strip_prefix("Relative paths in this skill")?.split_once('\n').map_or("", |(_, request)| request);
    Some((folder.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next()?, request.trim()))
}

fn text_of(parts: &[Part]) -> String {
    text::join(parts.iter().filter(|part| part.is_own_text()).map(|part| part.text.text()), "\n\n")
}

enum Refusal {
    /// With the reason that they gave, which may be empty.
    ByTheUser(String),
    ByARule,
}

/// An error is a sentence in 1.x, and an object in 2.x.
fn refusal(error: Json) -> Option<Refusal> {
    let is_rejection = error.get("type").name() == "permission.rejected";
    let message: Cow<str> = if error.is_object() { error.get("message").text() } else { error.text() };
    let message = message.trim_start_matches("Error: ");
    if message.starts_with("The user rejected permission") || message.starts_with("The user dismissed") {
        let feedback = message.split_once("with the following feedback: ").map_or("", |(_, feedback)| feedback);
        Some(Refusal::ByTheUser(feedback.to_owned()))
    } else if is_rejection && message.starts_with("Permission denied")
        || message.starts_with("The user has specified a rule")
        || message.starts_with(MARK)
    {
        Some(Refusal::ByARule)
    } else {
        is_rejection.then(|| Refusal::ByTheUser(message.to_owned()))
    }
}
