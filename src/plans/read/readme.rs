//! The title and the tasks in the README of a plan that has no contract. Agents word these freely.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::plans::task::{Task, TaskStatus};
use crate::text::outline::{self, Element, Kind};
use crate::text::{self, pattern};

/// Inline markup that may wrap a number or a title, and what may stand between the two.
const MARKS: [char; 4] = ['*', '_', '`', '~'];
const SEPARATORS: [char; 11] = [' ', ':', '：', '.', ')', '-', '–', '—', '·', '、', '→'];

#[derive(Clone, Debug, Default)]
pub struct Readme {
    pub title: Option<String>,
    pub tasks: Vec<Task>,
}

/// What shows that a checkbox is a task, from the weakest sign to the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// `3 Write the rows`, or an item of a numbered list. It counts only under a heading about tasks.
    BareNumber,
    /// `3. Write the rows`
    Number,
    /// `Task 3: Write the rows`, or the name of a task's file.
    Named,
}

pub fn parse(source: &str) -> Readme {
    let elements = outline::parse(source);
    let source = text::clean(source);
    let lines: Vec<&str> = source.lines().collect();
    let mut found: BTreeMap<TaskNumber, ((bool, Sign), Task)> = BTreeMap::new();
    let mut headed: BTreeMap<TaskNumber, String> = BTreeMap::new();
    // The level of the heading about tasks that we are under.
    let mut task_list: Option<u8> = None;
    let (mut has_listed_tasks, mut has_task_sections) = (false, false);
    for element in &elements {
        if let Kind::Heading(level) = element.kind {
            let is_about_tasks =
                ["task", "任务", "tarea"].iter().any(|word| element.text.to_lowercase().contains(word));
            match numbered(&element.text) {
                // A Lite plan gives each task a section, whose own checkboxes are steps.
                Some((Sign::Named, id, rest)) => {
                    headed.entry(task_number(&id)).or_insert(title(rest.split("{#").next().unwrap_or_default()));
                    (task_list, has_task_sections) = (None, true);
                }
                _ => task_list = task_list.filter(|&above| above < level).or(is_about_tasks.then_some(level)),
            }
        }
        let line = lines.get(element.line as usize - 1).copied().unwrap_or_default();
        let Some((sign, task)) = checkbox(element, line) else { continue };
        let is_nested = matches!(element.kind, Kind::Item { depth: 1.., .. });
        let is_listed = task_list.is_some() && !is_nested;
        has_listed_tasks |= is_listed;
        let (number, rank) = (task_number(&task.id), (is_listed || sign == Sign::Named, sign));
        let weakest = if has_task_sections { Sign::Named } else { Sign::Number };
        if (is_listed || sign >= weakest) && found.get(&number).is_none_or(|(best, _)| *best < rank) {
            found.insert(number, (rank, task));
        }
    }
    // Beside a list under a heading about tasks, numbered checkboxes elsewhere are some other checklist.
    found.retain(|_, ((is_sure, _), _)| *is_sure || !has_listed_tasks);
    let titled = |(number, (_, mut task)): (TaskNumber, (_, Task))| {
        if task.title.is_empty() {
            task.title = headed.remove(&number).unwrap_or_default();
        }
        task
    };
    Readme { title: plan_title(&elements), tasks: found.into_iter().map(titled).collect() }
}

/// Orders `2` before `2b` and `10`, and makes `02` the same as `2`.
pub type TaskNumber = (u64, String);

pub fn task_number(id: &str) -> TaskNumber {
    let id = id.trim_start_matches(|c: char| !c.is_ascii_digit());
    let (digits, rest) = id.split_at(id.bytes().take_while(u8::is_ascii_digit).count());
    (digits.parse().unwrap_or(u64::MAX), rest.to_owned())
}

/// The number and the words of `3.task_write_the_rows.md`, wherever it stands in `text`.
pub fn task_file(text: &str) -> Option<(String, String)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(r"\b(\d+[a-z]?)\.task_([^\s()`*\]]*?)\.md"));
    let found = NAME.captures(text.as_bytes())?;
    let [id, slug] = found.extract().1.map(String::from_utf8_lossy);
    Some((id.into_owned(), text::safe_line(&slug.replace('_', " "))))
}

/// The task that an item stands for. `line` is its source, which still has its links and its list's number.
fn checkbox(element: &Element, line: &str) -> Option<(Sign, Task)> {
    let Kind::Item { ticked, .. } = element.kind else { return None };
    let (status, words) = match (ticked, element.text.split_at_checked(3)) {
        (Some(true), _) => (TaskStatus::Completed, &*element.text),
        (Some(false), _) => (TaskStatus::Pending, &*element.text),
        (None, Some(("[~]" | "[/]" | "[>]", words))) => (TaskStatus::InProgress, words),
        (None, Some(("[!]", words))) => (TaskStatus::Blocked, words),
        (None, Some(("[-]", words))) => (TaskStatus::Skipped, words),
        (None, _) => return None,
    };
    let file = task_file(line);
    let list_number = line.trim_start().split_once(['.', ')']).filter(|(number, _)| number.parse::<u16>().is_ok());
    let (sign, id, rest) = match (numbered(words), &file) {
        (Some((_, id, rest)), Some((named, _))) if task_number(named) == task_number(&id) => (Sign::Named, id, rest),
        (Some(numbered), _) => numbered,
        (None, Some((id, _))) => (Sign::Named, id.clone(), words),
        (None, None) => (Sign::BareNumber, list_number?.0.to_owned(), words),
    };
    let title = Some(title(rest)).filter(|title| !title.is_empty()).or(file.map(|(_, words)| words));
    Some((sign, Task { id, title: title.unwrap_or_default(), status, ..Task::default() }))
}

/// The number that `words` open with, and what follows it.
fn numbered(words: &str) -> Option<(Sign, String, &str)> {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(
            r"(?xi) ^ (?<word> (?:task|tarea|\xe4\xbb\xbb\xe5\x8a\xa1) [\ *_`~\#-]* | T-? )? (?<id> \d{1,3} (?:\.\d+|[a-z])? )
            (?: [*_`~\]]* (?: (?<mark> [.:)] (?:[^\d]|$) | \ +[-:]\  | \ *(?:\xe2\x80[\x93\x94]|\xef\xbc\x9a|\xe3\x80\x81) ) | \  | $ ) )",
        )
    });
    let words = words.trim_start_matches(|c: char| !c.is_alphanumeric());
    let found = OPENING.captures(words.as_bytes())?;
    let id = found.name("id")?;
    let sign = match (found.name("word"), found.name("mark")) {
        (Some(_), _) => Sign::Named,
        (None, Some(_)) => Sign::Number,
        (None, None) => Sign::BareNumber,
    };
    let is_file_name = words[id.end()..].starts_with(".task_");
    Some((sign, words[id.range()].to_owned(), if is_file_name { words } else { &words[id.end()..] }))
}

/// Without the task's file name, the markup around it and a closing tick.
fn title(words: &str) -> String {
    let is_filler = |word: &&str| word.chars().all(|c| MARKS.contains(&c) || SEPARATORS.contains(&c) || c == ']');
    let kept = words.split_whitespace().filter(|word| task_file(word).is_none()).skip_while(is_filler);
    let mut title = text::join(kept, " ");
    let is_edge = |c: char| SEPARATORS.contains(&c) && c != ')' || "✅✓✔☑\u{fe0f}".contains(c);
    loop {
        let trimmed = title.trim_matches(is_edge);
        let trimmed = trimmed.strip_suffix(" See").unwrap_or(trimmed);
        // A mark stays where it closes or opens a span inside the title.
        let unwrapped = MARKS.iter().find_map(|&mark| {
            let inner = trimmed.trim_matches(mark);
            (inner != trimmed && !inner.contains(mark)).then_some(inner)
        });
        match unwrapped.unwrap_or(trimmed) {
            same if same == title => return title,
            shorter => title = shorter.to_owned(),
        }
    }
}

fn plan_title(elements: &[Element]) -> Option<String> {
    let heading = &elements.iter().find(|element| element.kind == Kind::Heading(1))?.text;
    let heading = heading.trim_start_matches("Deep Work ").trim_start_matches("Plan:").trim_matches([' ', '`']);
    let title = if heading.starts_with("PLAN_") { heading.split_once(' ')?.1 } else { heading };
    Some(title.trim_start_matches(SEPARATORS).to_owned()).filter(|title| !title.is_empty())
}
