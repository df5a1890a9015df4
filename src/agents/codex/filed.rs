//! Telling, by its words alone, who wrote the text that Codex files as the user's.

use crate::agents::reading::between;
use crate::files::json::Json;
use crate::text;

const PLAN: &str = "PLEASE IMPLEMENT THIS PLAN:";
const INIT: &str = "Generate a file named AGENTS.md that serves as a contributor guide for this repository.";
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
const COMMENT_HEADINGS: [&str; 2] = ["# Diff comments:", "# Browser comments:"];

#[derive(Debug, PartialEq)]
pub enum Filed {
    /// The comments and annotations that came with a request, and then the request. Any may be empty.
    Typed(Vec<String>),
    /// Answers to the agent's questions.
    Answers(Vec<String>),
    /// The program's prompt for a command.
    Prompt,
    /// The program's prompt to carry out this plan.
    Plan(String),
    /// A timer or another thread's agent wrote it.
    Relayed,
}

/// A message's text, without the captions that the app adds to images.
pub fn joined(parts: &[Json]) -> String {
    let is_caption =
        |at: usize, part: &Json| at > 0 && part.name().trim_start_matches("\\n").starts_with("The next image");
    text::join(parts.iter().enumerate().filter(|(at, part)| !is_caption(*at, part)).map(|(_, part)| part.text()), "\n")
}

pub fn is_delegation(filed: &str) -> bool {
    is_element(filed.trim(), "codex_delegation")
}

fn is_element(text: &str, tag: &str) -> bool {
    text.strip_prefix('<').is_some_and(|rest| rest.starts_with(tag)) && text.ends_with(&format!("</{tag}>"))
}

impl Filed {
    pub fn of(filed: &str) -> Self {
        let split = REQUEST_HEADINGS.iter().find_map(|heading| filed.split_once(heading));
        let (context, request) = split.map_or(("", filed.trim()), |(context, request)| (context, request.trim()));
        if is_delegation(filed) || is_element(filed.trim(), "heartbeat") {
            return Self::Relayed;
        }
        if request == "Implement the plan." || request.lines().next() == Some(INIT) {
            return Self::Prompt;
        }
        if let Some(plan) = request.strip_prefix(PLAN) {
            return Self::Plan(plan.to_owned());
        }
        let reply = "send_user_message_question_reply";
        if is_element(request, reply)
            && let Some(answers) = listed(request, reply, "answer")
        {
            return Self::Answers(answers);
        }
        let mut typed = comments(context);
        typed.extend(listed(context, "response-annotations", "annotation").unwrap_or_default());
        typed.push(request.to_owned());
        Self::Typed(typed)
    }
}

/// The value of `key` in each item of the JSON list inside the element `tag`.
fn listed(text: &str, tag: &str, key: &str) -> Option<Vec<String>> {
    let list: Json = serde_json::from_str(between(text, tag)?).ok()?;
    Some(list.items().into_iter().map(|item| item.get(key).content().into_owned()).collect())
}

/// What follows `Comment:` under each `## Comment N`. The place and the hunk before it are the app's.
fn comments(context: &str) -> Vec<String> {
    let mut comments: Vec<String> = Vec::new();
    let (mut in_section, mut in_comment, mut in_fence) = (false, false, false);
    for line in context.lines() {
        let is_heading = !in_fence && line.starts_with("# ") && line.trim_end().ends_with(':');
        let opens_comment =
            !in_fence && ["## Comment ", "## User Comment "].iter().any(|opening| line.starts_with(opening));
        in_fence ^= line.starts_with("```");
        if is_heading || opens_comment {
            in_section = if is_heading { COMMENT_HEADINGS.contains(&line.trim_end()) } else { in_section };
            in_comment = false;
        } else if let Some(comment) = comments.last_mut().filter(|_| in_comment) {
            comment.extend(["\n", line]);
        } else if let Some(start) = line.strip_prefix("Comment:").filter(|_| in_section && !in_fence) {
            comments.push(start.to_owned());
            in_comment = true;
        }
    }
    comments
}

/// What was typed in the result of `request_user_input`. Its other items are the labels of options.
pub fn notes(output: &str) -> Vec<String> {
    let output: Json = serde_json::from_str(output).unwrap_or_default();
    let items = output.get("answers").members().into_iter().flat_map(|(_, question)| question.get("answers").items());
    items.filter_map(|item| Some(item.text().strip_prefix("user_note: ")?.to_owned())).collect()
}

/// A compaction's summary, without the line that the program puts before it.
pub fn summary(message: &str) -> &str {
    match message.starts_with("Another language model started") {
        true => message.split_once('\n').map_or("", |(_, summary)| summary),
        false => message,
    }
}
