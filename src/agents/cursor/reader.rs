//! Turning Cursor's records into turns. They have no ids and no tool results, and old ones have no times.

use std::path::Path;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use crate::agents::reading::{Call, Format, Nested, RecordKind, Recorder, TodoItem, TodoStep, between};
use crate::agents::transcript::Transcript;
use crate::files::json::Json;
use crate::model::message::Arrival;
use crate::model::turn::ToolAction;

/// How Cursor's own prompts begin, though they are inside `<user_query>`.
const NOT_TYPED: [&str; 2] =
    ["Briefly inform the user about the task result", "Perform any necessary follow-up actions"];
const PLAN: &str = "Implement the plan as specified, it is attached";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    role: Json<'a>,
    message: Nested<Message<'a>>,
    #[serde(rename = "type")]
    kind: Json<'a>,
    status: Json<'a>,
    error: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    content: Nested<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Json<'a>,
    text: Json<'a>,
    name: Json<'a>,
    input: Json<'a>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Reader {
    /// When the latest prompt was sent.
    sent: Option<Timestamp>,
    /// What has no time of its own takes the file's, which is there only where reading began at the first line.
    #[serde(skip)]
    file_time: Option<Timestamp>,
    /// Then an append changes the time of earlier turns.
    has_used_file_time: bool,
    #[serde(skip, default = "when_read_from_a_cursor")]
    is_resumed: bool,
}

fn when_read_from_a_cursor() -> bool {
    true
}

impl Format for Reader {
    type Record<'a> = Record<'a>;

    fn at_start(file: &Path) -> Self {
        Self { file_time: Transcript::in_file(file.to_owned()).and_then(|file| file.modified), ..Self::default() }
    }

    fn is_own(record: &Record) -> bool {
        let is_message = matches!(record.role.name(), "user" | "assistant") && record.message.object().is_some();
        is_message && !record.kind.exists() || record.kind.name() == "turn_ended"
    }

    fn time<'a>(_record: &Self::Record<'a>) -> Json<'a> {
        Json::default()
    }

    fn read(&mut self, record: &Record, out: &mut Recorder) -> RecordKind {
        if self.is_resumed && (self.has_used_file_time || self.sent.is_none()) {
            return RecordKind::NeedsHistory;
        }
        let text = || {
            record.message.object().map(|message| message.content.text(|block| Some(block.text))).unwrap_or_default()
        };
        match (record.role.name(), record.kind.name()) {
            ("user", _) => self.user(&text(), out),
            ("assistant", _) => {
                self.answer(&text(), out);
                let blocks = record.message.objects.iter().flat_map(|message| &message.content.objects);
                blocks.filter(|block| block.kind.name() == "tool_use").for_each(|block| call(block, out));
            }
            (_, "turn_ended") if record.status.name() == "aborted" || record.error.name() == "User aborted request" => {
                self.date(out);
                out.interruption();
            }
            (_, "turn_ended" | "metadata") => {}
            _ => return RecordKind::Unknown,
        }
        RecordKind::Known
    }
}

impl Reader {
    /// The old form, in which a line of its own opens each turn and each block in it.
    pub fn read_plain_text(file: &Path, source: &str, out: &mut Recorder) {
        let mut reader = Self::at_start(file);
        for Section { opening, line, body } in sections(source) {
            out.line = line;
            match (opening, opening.strip_prefix("[Tool call]").map(str::trim)) {
                ("user:", _) => reader.user(&body, out),
                ("assistant:", _) => reader.answer(&body, out),
                // Nothing marks where the thinking ends, so only its own line is dropped: the answer may come next.
                _ if opening.starts_with("[Thinking]") => reader.answer(&body, out),
                (_, Some(tool)) => {
                    let argument = |key: &str| body.lines().find_map(|line| line.trim().strip_prefix(key));
                    let first = || body.lines().find_map(|line| Some(line.split_once(": ")?.1));
                    let known = ["command: ", "pattern: ", "glob_pattern: ", "path: "].into_iter().find_map(argument);
                    let subject = known.or_else(first).unwrap_or_default();
                    out.call(Call::new(Json::default(), tool, action(tool), subject));
                }
                _ => {}
            }
        }
    }

    fn date(&mut self, out: &mut Recorder) {
        self.has_used_file_time |= self.sent.is_none();
        out.time = self.sent.or(self.file_time);
    }

    fn user(&mut self, text: &str, out: &mut Recorder) {
        let before = text.split("<user_query>").next().unwrap_or_default();
        self.sent = between(before, "timestamp").and_then(time).or(self.sent);
        self.date(out);
        match between(text, "user_query").unwrap_or_default() {
            query if NOT_TYPED.iter().any(|opening| query.starts_with(opening)) => {}
            query if query.contains(PLAN) => out.prompt(query),
            query => out.typed(query, Arrival::Turn, Vec::new()),
        }
    }

    fn answer(&mut self, text: &str, out: &mut Recorder) {
        self.date(out);
        out.answer(text.trim_end().trim_end_matches("[REDACTED]"), false);
    }
}

struct Section<'a> {
    opening: &'a str,
    line: u64,
    body: String,
}

fn sections(source: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    // A query may quote any of the lines that open a section.
    let mut in_query = false;
    for (text, line) in source.lines().zip(1..) {
        let is_block = ["[Thinking]", "[Tool call]", "[Tool result]"].iter().any(|mark| text.starts_with(mark));
        if !in_query && (is_block || matches!(text.trim_end(), "user:" | "assistant:")) {
            sections.push(Section { opening: text.trim_end(), line, body: String::new() });
        } else if let Some(section) = sections.last_mut() {
            in_query |= section.opening == "user:" && text.contains("<user_query>");
            in_query &= !text.contains("</user_query>");
            section.body.extend([text, "\n"]);
        }
    }
    sections
}

fn action(tool: &str) -> ToolAction {
    match tool {
        "Shell" | "run_terminal_cmd" => ToolAction::Run,
        "Write" | "StrReplace" | "Edit" | "Delete" | "ApplyPatch" | "EditNotebook" => ToolAction::Edit,
        "AskQuestion" => ToolAction::Ask,
        _ => ToolAction::Other,
    }
}

fn call(block: &Block, out: &mut Recorder) {
    if block.name.name() == "TodoWrite" {
        let items = TodoItem::read_all(block.input.get("todos"), out.line);
        out.todos().apply(if block.input.get("merge").is_true() {
            TodoStep::Merge(items)
        } else {
            TodoStep::Replace(items)
        });
    }
    out.call(Call::with_arguments(Json::default(), block.name, action(block.name.name()), block.input));
}

/// `Monday, Aug 24, 2026, 3:01 PM (UTC-5)`, where the offset may have minutes or be left out.
fn time(written: &str) -> Option<Timestamp> {
    let written = written.replace('\u{202f}', " ");
    let (local, offset) = written.split_once(", ")?.1.strip_suffix(')')?.split_once(" (UTC")?;
    let local = ["%b %d, %Y, %I:%M %p", "%B %d, %Y, %I:%M %p"]
        .iter()
        .find_map(|format| DateTime::strptime(format, local).ok())?;
    let size = offset.trim_start_matches(['+', '-']);
    let (hours, minutes) = size.split_once(':').unwrap_or((size, "0"));
    let seconds = if size.is_empty() {
        0
    } else {
        3600 * i32::from(hours.parse::<u8>().ok()?) + 60 * i32::from(minutes.parse::<u8>().ok()?)
    };
    Offset::from_seconds(if offset.starts_with('-') { -seconds } else { seconds }).ok()?.to_timestamp(local).ok()
}
