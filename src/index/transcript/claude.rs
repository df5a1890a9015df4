//! The records of Claude Code.

use std::borrow::Cow;

use super::conversation::{At, Conversation, Words};
use super::marks::{Want, is_any, keys};
use super::todos::{Step, Todo};
use crate::files::json::{Json, Object};
use crate::model::message::Arrival;
use crate::text;

/// Stands for what was pasted into a message.
pub const PASTED: &str = "[pasted text]";
const REJECTION: &str = "The user doesn't want to proceed";
const INTERRUPTION: &str = "[Request interrupted by user";
/// How text begins that is filed as the user's and was written by a program.
const NOT_TYPED: [&str; 11] = [
    "<local-command-",
    "<task-notification",
    "<bash-",
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
    "[SYSTEM NOTIFICATION",
    "Stop hook feedback",
    "Implement the following plan:",
    "The user wants to clarify these questions",
    "This session is being continued from a previous conversation",
];
const BOOKKEEPING: [&str; 12] = [
    "system",
    "attachment",
    "progress",
    "last-prompt",
    "queue-operation",
    "file-history-snapshot",
    "pr-link",
    "mode",
    "permission-mode",
    "agent-name",
    "worktree-state",
    "tag",
];

pub fn want(block: &[u8]) -> Want {
    let [mut has_type, mut has_message, mut is_result, mut is_call, mut is_thought] = [false; 5];
    for (key, value) in keys(block) {
        match key {
            b"text" | b"answers" | b"task" | b"tasks" | b"taskId" | b"customTitle" | b"aiTitle" | b"summary" => {
                return Want::Parse;
            }
            b"is_error" | b"isSidechain" if value.trim_ascii_start().starts_with(b"true") => return Want::Parse,
            b"name" if is_any(value, &["TodoWrite", "TaskCreate", "TaskUpdate"]) => return Want::Parse,
            b"type" | b"subtype"
                if is_any(value, &["queued_command", "task_reminder", "goal_status", "away_summary"]) =>
            {
                return Want::Parse;
            }
            // A second one means records glued together.
            b"message" if has_message => return Want::Parse,
            b"message" => has_message = true,
            b"type" => has_type = true,
            b"tool_use_id" => is_result = true,
            b"input" => is_call = true,
            b"thinking" => is_thought = true,
            _ => {}
        }
    }
    match (has_type, has_message, is_call) {
        (false, ..) => Want::Parse,
        (_, false, _) => Want::Skip,
        (_, _, true) if !is_result => Want::Latest,
        (_, _, false) if is_result || is_thought => Want::Skip,
        _ => Want::Parse,
    }
}

pub fn is_one(record: &Object) -> bool {
    let kind = record.get("type").words();
    record.has("sessionId")
        || matches!(&*kind, "user" | "assistant" | "summary" | "ai-title" | "custom-title")
        || BOOKKEEPING.contains(&&*kind)
}

/// Says whether the record is of a kind that we know.
pub fn read(record: &Object, at: &At, conversation: &mut Conversation) -> bool {
    if record.get("isSidechain").is_true() {
        return true;
    }
    if conversation.id.is_none() {
        conversation.id = record.get("sessionId").safe_line().map(Into::into);
    }
    conversation.worked_in(&record.get("cwd").words());
    match &*record.get("type").words() {
        "user" => user(record, at, conversation),
        "assistant" => assistant(record, at, conversation),
        "attachment" => attachment(record, at, conversation),
        "system" if record.get("subtype").is("away_summary") => {
            conversation.recap = Some(Words::new(
                record.get("content").words().trim_end().trim_end_matches("(disable recaps in /config)"),
                at,
            ))
        }
        "custom-title" => conversation.entitle(3, record.get("customTitle").safe_line()),
        "ai-title" => conversation.entitle(2, record.get("aiTitle").safe_line()),
        "summary" => conversation.entitle(1, record.get("summary").safe_line()),
        other => return BOOKKEEPING.contains(&other),
    }
    true
}

/// Content is a string, or a list of blocks of which some are text.
fn text_of(content: Json<'_>) -> Cow<'_, str> {
    content.str().unwrap_or_else(|| {
        text::join(
            content
                .items()
                .into_iter()
                .map(Json::object)
                .filter(|block| block.get("type").is("text"))
                .map(|block| block.get("text").words()),
            "\n",
        )
        .into()
    })
}

fn assistant(record: &Object, at: &At, conversation: &mut Conversation) {
    let message = record.get("message").object();
    if message.get("model").is("<synthetic>") || record.get("isApiErrorMessage").is_true() {
        return;
    }
    let ends_turn = message.get("stop_reason").is("end_turn");
    for item in message.get("content").items() {
        let block = item.object();
        if !block.get("type").is("tool_use") {
            conversation.say(&item.str().unwrap_or_else(|| block.get("text").words()), ends_turn, at);
            continue;
        }
        let (name, input, call) = (block.get("name").words(), block.get("input"), block.get("id").words());
        match &*name {
            "TodoWrite" => conversation.todos.push(&call, Todo::list(input.get("todos"), &at.place)),
            "TaskCreate" => conversation.todos.push(&call, Step::Create(Todo::read(input, at.place.clone()))),
            "TaskUpdate" => conversation.todos.push(&call, Step::Update(Todo::read(input, at.place.clone()))),
            _ => {}
        }
        let subject = input.object().first(&[
            "command",
            "file_path",
            "notebook_path",
            "pattern",
            "url",
            "query",
            "skill",
            "subject",
            "description",
            "plan",
            "status",
        ]);
        conversation.call(&name, &subject.words(), at);
    }
}

fn attachment(record: &Object, at: &At, conversation: &mut Conversation) {
    let attachment = record.get("attachment").object();
    match &*attachment.get("type").words() {
        "queued_command"
            if is_human(attachment.get("origin"))
                && matches!(&*attachment.get("commandMode").words(), "prompt" | "") =>
        {
            add(record, &text_of(attachment.get("prompt")), Arrival::Queued, at, conversation);
        }
        "task_reminder" if !attachment.get("content").items().is_empty() => {
            conversation.todos.push("", Todo::list(attachment.get("content"), &at.place))
        }
        "goal_status" => {
            conversation.goal = attachment.get("condition").safe_line().filter(|_| !attachment.get("met").is_true())
        }
        _ => {}
    }
}

fn is_human(origin: Json) -> bool {
    matches!(&*origin.get("kind").words(), "human" | "")
}

fn user(record: &Object, at: &At, conversation: &mut Conversation) {
    let content = record.get("message").get("content");
    if record.get("isCompactSummary").is_true() {
        let summary = text_of(content);
        conversation.compaction =
            Some(Words::new(summary.split_once("Summary:").map_or(&summary, |(_, rest)| rest), at));
        return conversation.remark("Conversation compacted", "", at);
    }
    if content.is_array() {
        content
            .items()
            .into_iter()
            .map(Json::object)
            .filter(|block| block.get("type").is("tool_result"))
            .for_each(|block| result(record, &block, at, conversation));
    }
    let source = record.get("promptSource");
    if !(record.get("isMeta").is_true() || record.get("planContent").exists() || source.is("system"))
        && is_human(record.get("origin"))
    {
        add(
            record,
            &text_of(content),
            if source.is("queued") { Arrival::Queued } else { Arrival::Turn },
            at,
            conversation,
        );
    }
}

fn result(record: &Object, block: &Object, at: &At, conversation: &mut Conversation) {
    let call = block.get("tool_use_id").words();
    if block.get("is_error").is_true() {
        conversation.todos.fail(&call);
        let words = text_of(block.get("content"));
        return match words.strip_prefix(REJECTION).map(|rest| rest.split_once("the user said:\n")) {
            None => conversation.remark("Failed", &words, at),
            Some(None) => conversation.interrupt(at),
            Some(Some((_, said))) => add(
                record,
                said.split("\n\nNote: The user's next message").next().unwrap_or(said),
                Arrival::Rejection,
                at,
                conversation,
            ),
        };
    }
    let details = record.get("toolUseResult").object();
    if let Some(id) = details.get("taskId").safe().or_else(|| details.get("task").get("id").safe()) {
        conversation.todos.name(&call, id);
    }
    if details.get("tasks").is_array() {
        conversation.todos.push(&call, Todo::list(details.get("tasks"), &at.place));
    }
    let options = details.get("questions").items().into_iter().flat_map(|question| question.get("options").items());
    let labels: Vec<Cow<str>> = options.map(|option| option.get("label").words()).collect();
    for answer in details
        .get("answers")
        .object()
        .0
        .iter()
        .filter_map(|(_, answer)| answer.str())
        .filter(|answer| !is_only_labels(answer, &labels))
    {
        add(record, &answer, Arrival::Answer, at, conversation);
    }
}

/// One label, or several joined by commas, which a label may hold too.
fn is_only_labels(answer: &str, labels: &[Cow<str>]) -> bool {
    let mut rest = answer;
    while let Some(after) = labels
        .iter()
        .filter_map(|label| rest.strip_prefix(&**label))
        .filter(|after| after.is_empty() || after.starts_with(", "))
        .min_by_key(|after| after.len())
    {
        match after.strip_prefix(", ") {
            Some(next) => rest = next,
            None => return true,
        }
    }
    false
}

/// Adds what the person typed in `filed`, if anything.
fn add(record: &Object, filed: &str, arrival: Arrival, at: &At, conversation: &mut Conversation) {
    let mut words = filed.to_owned();
    for (element, replacement) in
        [("system-reminder", ""), ("ide_opened_file", ""), ("ide_selection", ""), ("pasted_content", PASTED)]
    {
        words = replace_elements(words, element, replacement);
    }
    let words = words.trim();
    if words.starts_with(INTERRUPTION) {
        return conversation.interrupt(at);
    }
    let (words, arrival) = if words.starts_with("<command-") {
        (command_arguments(words).unwrap_or_default(), Arrival::Command)
    } else {
        (words, arrival)
    };
    if words.is_empty() || NOT_TYPED.iter().any(|opening| words.starts_with(opening)) {
        return;
    }
    conversation.is_scripted = record.get("entrypoint").is("sdk-cli");
    conversation.branch = record.get("gitBranch").safe_line().or(conversation.branch.take());
    let same_record = conversation
        .typed
        .iter()
        .rev()
        .take_while(|typed| typed.message.sighting.place.as_ref() == Some(&at.place) && arrival == Arrival::Answer)
        .count();
    // One record can hold several answers, or a refusal with a note beside it.
    let part =
        if matches!(arrival, Arrival::Answer | Arrival::Rejection) { format!(" {same_record}") } else { String::new() };
    let ids =
        [record.get("uuid"), record.get("forkedFrom").get("messageUuid"), record.get("attachment").get("source_uuid")];
    let keys: Vec<String> = ids.into_iter().filter_map(Json::str).map(|id| [&id, part.as_str()].concat()).collect();
    // A prompt edited after a rewind follows the same record as the one that it replaces.
    let parent = record
        .get("parentUuid")
        .str()
        .filter(|_| matches!(arrival, Arrival::Turn | Arrival::Command))
        .map(Cow::into_owned);
    let replaced = parent.as_ref().and_then(|parent| conversation.prompt_after.get(parent).copied());
    if let Some(replaced) = replaced.filter(|&at| conversation.typed[at].keys != keys) {
        conversation.abandon_from(replaced);
    }
    if let Some(typed) = conversation.type_in(words, arrival, at) {
        (typed.keys, typed.is_forked_copy) = (keys, record.has("forkedFrom"));
        let position = typed.message.position;
        conversation.prompt_after.extend(parent.map(|parent| (parent, position)));
    }
}

/// A built-in command's arguments are settings, with three exceptions.
fn command_arguments(words: &str) -> Option<&str> {
    let inside = |tag: &str| Some(words.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0.trim());
    inside("command-args").filter(|_| {
        words.starts_with("<command-message>") || matches!(inside("command-name"), Some("/goal" | "/plan" | "/compact"))
    })
}

fn replace_elements(words: String, name: &str, replacement: &str) -> String {
    if !words.contains('<') {
        return words;
    }
    let (opens, closes) = (format!("<{name}"), format!("</{name}"));
    let (mut out, mut rest) = (String::new(), words.as_str());
    while let Some((before, after)) = rest
        .split_once(&opens)
        .and_then(|(before, inside)| Some((before, inside.split_once(&closes)?.1.split_once('>')?.1)))
    {
        out.extend([before, replacement]);
        rest = after;
    }
    out + rest
}
