//! What a tool call is about, out of the arguments that agents give their tools.

use std::borrow::Cow;

use crate::agents::event::{Action, FileEdit};
use crate::files::json::Json;
use crate::model::turn::ToolAction;
use crate::text;

/// What says most about any other call, best first.
const SUBJECT_KEYS: [&str; 20] = [
    "command",
    "file_path",
    "filePath",
    "notebook_path",
    "pattern",
    "glob_pattern",
    "search_term",
    "url",
    "query",
    "absolute_path",
    "target_file",
    "path",
    "dir_path",
    "target_directory",
    "skill",
    "subject",
    "description",
    "title",
    "name",
    "status",
];

pub struct Call<'a> {
    /// What its result will name. Empty where none will come.
    pub id: Cow<'a, str>,
    pub tool: Cow<'a, str>,
    pub action: ToolAction,
    /// As [`ToolAction`] describes it, and not yet masked.
    pub subject: Cow<'a, str>,
    /// Where a command runs, if the call says.
    pub folder: Option<Cow<'a, str>>,
    /// They hold the text of an edit.
    pub arguments: Json<'a>,
}

impl<'a> Call<'a> {
    pub const COMMAND_KEYS: [&'static str; 2] = ["command", "cmd"];
    pub const FOLDER_KEYS: [&'static str; 4] = ["workdir", "working_directory", "dir_path", "cwd"];
    pub const FILE_KEYS: [&'static str; 6] =
        ["file_path", "filePath", "notebook_path", "absolute_path", "target_file", "path"];
    pub const PATCH_KEYS: [&'static str; 3] = ["patchText", "patch", "input"];
    pub const USERS_OWN: &'static str = "user_shell";

    pub fn new(id: Json<'a>, tool: &'a str, action: ToolAction, subject: impl Into<Cow<'a, str>>) -> Self {
        Self {
            id: id.text(),
            tool: tool.into(),
            action,
            subject: subject.into(),
            folder: None,
            arguments: Json::default(),
        }
    }

    /// A command that the user ran with `!`. Its result goes by [`Self::USERS_OWN`].
    pub fn by_the_user(command: impl Into<Cow<'a, str>>) -> Self {
        Self::new(Json(Self::USERS_OWN), "user_shell", ToolAction::Run, command)
    }

    /// A call whose subject is somewhere in `arguments`: an object, or the text of a patch.
    pub fn with_arguments(id: Json<'a>, tool: Json<'a>, action: ToolAction, arguments: Json<'a>) -> Self {
        let members = arguments.members();
        let first = |keys: &[&str]| {
            let value = |key: &&str| members.iter().find(|(name, value)| name == key && value.exists());
            keys.iter().find_map(value).map(|(_, value)| *value)
        };
        let text_of = |keys: &[&str]| first(keys).unwrap_or_default().text();
        let subject = match action {
            ToolAction::Run => command(first(&Self::COMMAND_KEYS).unwrap_or_default()),
            ToolAction::Edit => match first(&Self::FILE_KEYS) {
                Some(file) => file.text(),
                None => patched_files(&first(&Self::PATCH_KEYS).unwrap_or(arguments).text()).into(),
            },
            ToolAction::Ask => {
                let questions = first(&["questions"]).map_or_else(|| vec![arguments], Json::items);
                let asked = |question: Json<'a>| question.get("question").or(question.get("prompt")).text();
                text::join(questions.into_iter().map(asked), "\n").into()
            }
            ToolAction::Plan => heading(&text_of(&["plan", "summary"])).to_owned().into(),
            ToolAction::Other => {
                // A tool that we have never met most likely names its subject first.
                let first_text = || members.iter().map(|(_, value)| *value).find(|value| !value.name().is_empty());
                first(&SUBJECT_KEYS).filter(|value| !value.is_object()).or_else(first_text).unwrap_or_default().text()
            }
        };
        Self {
            id: id.text(),
            tool: tool.text(),
            action,
            subject,
            folder: first(&Self::FOLDER_KEYS).map(Json::text),
            arguments,
        }
    }

    /// What a hook would have been told of it. No hook hears of the user's own commands.
    pub fn whole(&self) -> Option<Action> {
        let named = |path: &str| FileEdit { path: path.into(), ..FileEdit::default() };
        match self.action {
            _ if self.tool == Self::USERS_OWN => None,
            ToolAction::Run => Some(Action::Run { line: self.subject.to_string(), folder: None }),
            ToolAction::Edit => Action::of(self.action, self.arguments)
                .or_else(|| Some(Action::Edit(self.subject.lines().map(named).collect()))),
            ToolAction::Ask | ToolAction::Plan | ToolAction::Other => None,
        }
    }
}

/// A command line, or the words of one. Of `["bash", "-lc", "make"]` only the last is of interest.
pub fn command(written: Json<'_>) -> Cow<'_, str> {
    match written.items()[..] {
        [only] => only.text(),
        [.., option, script] if matches!(option.name(), "-c" | "-lc" | "-Command" | "/c") => script.text(),
        ref words => shell_words::join(words.iter().map(|word| word.text())).into(),
    }
}

/// The files that a patch in `apply_patch` form names, one on each line.
fn patched_files(patch: &str) -> String {
    text::join(patch.lines().filter_map(|line| Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1)), "\n")
}

/// The first line of a plan, without its marks.
pub fn heading(plan: &str) -> &str {
    let line = plan.lines().map(|line| line.trim_start_matches(['#', ' ']).trim()).find(|line| !line.is_empty());
    let line = line.unwrap_or_default();
    line.strip_prefix("Plan: ").unwrap_or(line)
}

/// Those of the `answers` to the agent's `questions` that were typed, rather than picked from their options.
pub fn unlisted_answers<'a>(questions: Json, answers: impl IntoIterator<Item = Json<'a>>) -> Vec<Cow<'a, str>> {
    let mut labels: Vec<Cow<str>> = Vec::new();
    for question in questions.items() {
        labels.extend(question.get("options").items().into_iter().map(|option| option.get("label").text()));
        if question.get("type").name() == "yesno" {
            labels.extend(["Yes", "No"].map(Cow::from));
        }
    }
    let answers = answers.into_iter().flat_map(Json::items).map(Json::string);
    answers.filter(|answer| !answer.is_empty() && !is_only_labels(answer, &labels)).collect()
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
