//! Telling, by its words alone, who wrote the text that Claude Code files as the user's.

use std::borrow::Cow;

use super::records::ResultDetails;
use crate::agents::reading::{between, is_notice, replace_elements, unlisted_answers};
use crate::model::turn::PASTED;

pub const INTERRUPTION: &str = "[Request interrupted by user";
const PLAN: &str = "Implement the following plan:";
const CONTINUED: &str = "This session is being continued from a previous conversation";
/// How the program's notices and the output of local commands begin.
const NOTICES: [&str; 9] = [
    "<local-command-",
    "<task-notification",
    "<agent-notification",
    "<bash-",
    "[SYSTEM NOTIFICATION",
    "Stop hook feedback",
    "Operation stopped by hook: ",
    "The user wants to clarify these questions",
    CONTINUED,
];
const FROM_ANOTHER_AGENT: [&str; 3] = ["<teammate-message", "<cross-session-message", "<agent-message"];

#[derive(Debug, PartialEq)]
pub enum Filed {
    Typed(String),
    /// The name of a slash command, and its arguments.
    Command(String, String),
    /// The name of a command that prompts the model and was given no arguments.
    BareCommand(String),
    /// A shell command that the user ran with `!`.
    Shell(String),
    /// A timer or another agent wrote it.
    Relayed(String),
    /// The program's prompt to carry out the plan that starts at this offset in it.
    Plan(String, usize),
    Interruption,
    Notice,
}

impl Filed {
    pub fn of(filed: &str) -> Self {
        let elements =
            [("system-reminder", ""), ("ide_opened_file", ""), ("ide_selection", ""), ("pasted_content", PASTED)];
        let words = elements
            .iter()
            .fold(filed.to_owned(), |words, (name, replacement)| replace_elements(words, name, replacement));
        let words = words.trim();
        let starts_with_any = |openings: &[&str]| openings.iter().any(|opening| words.starts_with(opening));
        let is_relayed = starts_with_any(&FROM_ANOTHER_AGENT)
            || words.starts_with("<scheduled-task")
            || words.starts_with("Another Claude session sent a message")
                && FROM_ANOTHER_AGENT.iter().any(|tag| words.contains(tag));
        let is_mistyped_command = ["Unknown skill: ", "Unknown slash command: "]
            .iter()
            .any(|opening| words.strip_prefix(opening).is_some_and(|name| !name.contains(char::is_whitespace)));
        match words {
            _ if words.starts_with("<bash-input>") => {
                between(words, "bash-input").map_or(Self::Notice, |command| Self::Shell(command.to_owned()))
            }
            _ if words.is_empty() || is_mistyped_command || starts_with_any(&NOTICES) || is_notice(words) => {
                Self::Notice
            }
            _ if words.starts_with(INTERRUPTION) => Self::Interruption,
            _ if words.starts_with(PLAN) => Self::Plan(words.to_owned(), PLAN.len()),
            _ if is_relayed => Self::relayed(words),
            _ if starts_with_any(&["<command-name>", "<command-message>", "<command-args>"]) => Self::command(words),
            _ => Self::Typed(words.to_owned()),
        }
    }

    /// Only the words inside the envelopes count. Agents in a team also send each other JSON, which is bookkeeping.
    fn relayed(filed: &str) -> Self {
        let is_envelope = |line: &str| {
            let name = line.trim().strip_prefix('<').map(|tag| tag.trim_start_matches('/'));
            name.is_some_and(|name| FROM_ANOTHER_AGENT.iter().any(|tag| name.starts_with(&tag[1..])))
        };
        let inside = filed.lines().map(|line| match line.split_once('>').filter(|_| is_envelope(line)) {
            Some((_, rest)) => rest.rsplit_once("</").map_or(rest, |(words, _)| words),
            None => line,
        });
        let words: Vec<&str> = inside.filter(|line| !line.trim_start().starts_with("{\"type\":")).collect();
        match words.join("\n").trim() {
            "" => Self::Notice,
            words => Self::Relayed(words.to_owned()),
        }
    }

    /// A built-in command's arguments are settings, with three exceptions.
    fn command(words: &str) -> Self {
        let name = between(words, "command-name").unwrap_or_default();
        let prompts_the_model = words.starts_with("<command-message>");
        match between(words, "command-args").unwrap_or_default() {
            "" if prompts_the_model => Self::BareCommand(name.to_owned()),
            "" => Self::Notice,
            arguments if prompts_the_model || matches!(name, "/goal" | "/plan" | "/compact") => {
                Self::Command(name.to_owned(), arguments.to_owned())
            }
            _ => Self::Notice,
        }
    }
}

/// What the desktop app sends after a break. The part before these words varies, and may be translated.
pub fn is_notice_to_continue(words: &str) -> bool {
    words
        .strip_suffix("Please continue from where you left off.")
        .is_some_and(|why| !why.is_empty() && !why.contains('\n'))
}

/// For the result of a call that the user refused: the reason that they gave, which may be empty.
pub fn refusal(output: &str) -> Option<&str> {
    let rest = output.strip_prefix("The user doesn't want to proceed")?;
    let said = rest.split_once("the user said:\n").map_or("", |(_, said)| said);
    said.split("\n\nNote: The user's next message").next()
}

/// Whether a call's error says that a hook or a permission rule kept it from running.
pub fn is_denial(output: &str) -> bool {
    let first = output.lines().next().unwrap_or_default();
    let openings = ["Permission to use ", "PreToolUse:", "Hook PreToolUse:", "Claude requested permissions to "];
    let is_unapproved = first.starts_with("This ") && first.contains(" require") && first.contains(" approval");
    is_unapproved || openings.iter().any(|opening| first.starts_with(opening))
}

/// A compaction's summary, without the model's notes before it and the program's advice after it.
pub fn summary(filed: &str) -> &str {
    let after_preamble = || filed.split_once('\n').filter(|_| filed.starts_with(CONTINUED));
    let start = filed.split_once("\nSummary:").or_else(|| filed.split_once("Summary:")).or_else(after_preamble);
    let summary = start.map_or(filed, |(_, summary)| summary);
    // The form's first heading is the same in every summary.
    let heading = summary.split_once("Primary Request and Intent").filter(|(before, _)| before.len() < 16);
    let summary = heading.map_or(summary, |(_, rest)| rest.trim_start_matches([':', '*']));
    let endings = [
        "If you need specific details from before compaction",
        "Please continue the conversation from where",
        "Continue the conversation from where it left off",
        "The messages after this summary are",
    ];
    &summary[..endings.iter().filter_map(|ending| summary.rfind(ending)).min().unwrap_or(summary.len())]
}

/// The answers to the agent's questions that are not among its options, and the notes on any answer.
pub fn typed_answers<'a>(details: &ResultDetails<'a>) -> Vec<Cow<'a, str>> {
    let answers = details.answers.members().into_iter().map(|(_, answer)| answer);
    let mut typed = unlisted_answers(details.questions, answers.filter(|answer| answer.name() != "(notes only)"));
    for (question, annotation) in details.annotations.members() {
        // With no option chosen, the answer repeats the note.
        let note = annotation.get("notes").text();
        if note.trim() != details.answers.get(&question).text().trim() {
            typed.push(note);
        }
    }
    typed
}
