//! What Claude Code keeps beside its transcripts, and for longer: its memories and its prompt history.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::agents::reading::lines;
use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::{Fold, Reading, Span};
use crate::files::place::Place;
use crate::files::stamp::Stamp;
use crate::model::correction::Sighting;
use crate::model::message::Message;
use crate::model::source::Source;
use crate::model::turn::PASTED;
use crate::text;

/// A longer opening paragraph explains more than it instructs, so the memory's description serves in its place.
const MOST_RULE_CHARACTERS: usize = 300;

/// The `feedback` memories in one project's folder of them.
pub fn memories(folder: &Path, source: Source, files: &Files) -> Vec<Message> {
    let memory = |file: PathBuf| {
        let words = files.text(&file, |source, _| feedback(source))?.as_ref().clone()?;
        let time = Stamp::of(&file)?.modified().and_then(|time| time.try_into().ok());
        Message::alone(&words, Sighting { source, session: None, time, place: Some(Place::new(file, 0)) })
    };
    let names = files.list(folder).into_iter().filter(|name| name.ends_with(".md"));
    names.map(|name| folder.join(name)).filter_map(memory).collect()
}

/// The words of a memory whose `type` is `feedback`. That key is under `metadata`, or in older files at the top.
fn feedback(source: &str) -> Option<String> {
    let mut lines = source.split(['\n']).flat_map(|line| line.trim_end().split('\r')).map(str::trim);
    lines.find(|line| !line.is_empty()).filter(|first| *first == "---")?;
    let head: Vec<&str> = lines.by_ref().take_while(|line| *line != "---").collect();
    let field = |key: &str| Some(head.iter().find_map(|line| line.strip_prefix(key))?.trim().trim_matches(['"', '\'']));
    field("type:").filter(|kind| *kind == "feedback")?;
    let body = lines.skip_while(|line| line.is_empty() || line.starts_with('#'));
    let opening = text::join(body.take_while(|line| !line.is_empty() && !line.starts_with("**Why")), " ");
    let is_rule = !opening.is_empty() && !opening.ends_with(':') && opening.chars().count() <= MOST_RULE_CHARACTERS;
    Some(field("description:").filter(|words| !is_rule && words.len() > 2).map_or(opening, str::to_owned))
}

/// What was typed in `roots`, oldest first, without commands for the shell or for Claude Code itself.
pub fn prompts(file: &Path, roots: &[PathBuf], source: Source, files: &Files) -> Vec<Message> {
    let Some(all) = files.follow(file, Prompts::default) else { return Vec::new() };
    let file: Arc<Path> = file.into();
    let is_ours = |prompt: &&Prompt| roots.iter().any(|root| prompt.project.starts_with(root));
    let message = |prompt: &Prompt| {
        let (session, place) = (prompt.session.as_deref().map(Into::into), Some(Place::new(file.clone(), prompt.line)));
        Message::alone(&without_paste_numbers(&prompt.words), Sighting { source, session, time: prompt.time, place })
    };
    all.0.iter().filter(is_ours).filter_map(message).collect()
}

/// The history has `[Pasted text #1 +20 lines]` where the paste was.
fn without_paste_numbers(prompt: &str) -> String {
    let mut parts = prompt.split("[Pasted text #");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| all + PASTED + part.split_once(']').map_or(part, |(_, rest)| rest))
}

#[derive(Clone)]
struct Prompt {
    words: String,
    project: PathBuf,
    session: Option<String>,
    time: Option<Timestamp>,
    line: u64,
}

#[derive(Clone, Default)]
struct Prompts(Vec<Prompt>);

impl Fold for Prompts {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        lines::each_record(span, reading, |source, line, _| {
            let record = serde_json::from_str::<Json>(source)?.object();
            let words = record.get("display").string().into_owned();
            if !words.starts_with(['/', '!']) {
                let time = record.get("timestamp").number().and_then(|time| Timestamp::from_millisecond(time).ok());
                let project = record.get("project").string().into_owned().into();
                self.0.push(Prompt { words, project, session: record.get("sessionId").id(), time, line });
            }
            Ok(())
        });
    }

    fn is_usable(&self) -> bool {
        true
    }
}

#[test]
fn only_feedback_is_read_whatever_its_line_ends() {
    let memory = |kind: &str, body: &str| {
        format!("---\nname: n\ndescription: \"Units\"\nmetadata:\n  type: {kind}\n---\n\n{body}")
    };
    let rule = memory("feedback", "Give heights\nin metres.\n\n**Why:** pilots.\n");
    for end in ["\n", "\r\n", "\r"] {
        assert_eq!(feedback(&rule.replace('\n', end)).as_deref(), Some("Give heights in metres."), "{end:?}");
    }
    assert_eq!(feedback(&memory("feedback", &"word ".repeat(100))).as_deref(), Some("Units"));
    assert_eq!([feedback(&memory("project", "It ends in May.")), feedback("- [Units](units.md)")], [None, None]);
}
