//! Claude Code.

mod filed;
mod memory;
mod queue;
mod reader;
mod records;
mod setup;

use std::io;
use std::path::{Path, PathBuf};

pub use self::reader::Reader;
use self::reader::is_subagents;
pub use self::setup::project_settings;
use super::agent::{Agent, Commands};
use super::reading::lines;
use super::reading::listing::{Layout, is_json_lines, stem};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::jsonl::Reading;
use crate::model::message::Message;

/// `<project>/<session>.jsonl`, and its subagents' under `<session>/subagents/`.
const LAYOUT: Layout = Layout {
    depths: 2..=6,
    is_transcript: |names| {
        is_json_lines(names) && (names.len() == 2 || names.len() > 3 && is_subagents(Path::new(names[names.len() - 1])))
    },
    may_hold_some: |names| matches!(names, [_] | [_, _] | [_, _, SUBAGENTS, ..]),
};
const SUBAGENTS: &str = "subagents";
/// Subagents that the program starts for itself. They hold a copy of the conversation, and none of the work.
const HOUSEKEEPERS: [&str; 3] = ["agent-acompact", "agent-aprompt_suggestion", "agent-aside_question"];
/// Where Claude Code cuts the name of a project's folder.
const NAME_LIMIT: usize = 200;

pub struct Claude;

impl Agent for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("CLAUDE_CONFIG_DIR").unwrap_or_else(|| homes.home.join(".claude"))
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CLAUDE_CODE_SESSION_ID")
    }

    fn commands(&self) -> Commands {
        Commands::of(
            "claude {prompt}",
            "claude --resume {session}",
            // Without that variable it would send every file that the prompt names as `@path`.
            r#"claude -p --no-session-persistence --safe-mode --tools '' --settings '{"env":{"CLAUDE_CODE_DISABLE_ATTACHMENTS":"1"}}'"#,
        )
    }

    /// It asks before it reads a file outside the project, but not for one that the prompt attaches.
    fn report_reference(&self, path: &Path) -> String {
        format!("@\"{}\"", path.display())
    }

    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        vec![self.home(homes).join("projects")]
    }

    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        LAYOUT.transcripts_in(changed, &self.places(homes), files)
    }

    fn origin(&self, transcript: &Transcript, _roots: &[PathBuf]) -> Origin {
        let file = &transcript.file;
        let first = lines::find::<Reader, _>(file, |record| {
            let folder = Some(record.cwd.string().into_owned()).filter(|folder| !folder.is_empty())?;
            let is_subagent = is_subagents(file) && record.is_sidechain.is_true();
            let parent = session_folder(file).map(|folder| stem(folder).to_owned()).or(record.session_id.id());
            let does_work =
                || !HOUSEKEEPERS.iter().any(|name| stem(file).starts_with(name)) && record.text() != "Warmup";
            let parent = parent.filter(|_| is_subagent && does_work());
            Some(Origin { folder: Some(folder.into()), repository: None, is_subagent, parent })
        });
        first.unwrap_or_default()
    }

    /// `/cd` and entering a worktree move the file. The name is lossy, so only the records can confirm it.
    fn is_filed_under(&self, transcript: &Transcript, roots: &[PathBuf]) -> bool {
        let session = session_folder(&transcript.file).unwrap_or(&transcript.file);
        let project = session.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        roots.iter().any(|root| project.starts_with(&project_name(root)))
    }

    fn memories(&self, homes: &Homes, roots: &[PathBuf], files: &Files) -> Vec<Message> {
        let folder = |root: &PathBuf| self.home(homes).join("projects").join(project_name(root)).join("memory");
        roots.iter().flat_map(|root| memory::memories(&folder(root), self.source(), files)).collect()
    }

    fn prompts(&self, homes: &Homes, roots: &[PathBuf], files: &Files) -> Vec<Message> {
        memory::prompts(&self.home(homes).join("history.jsonl"), roots, self.source(), files)
    }

    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript> {
        lines::recognise::<Reader>(file, files)
    }

    fn read(
        &self,
        transcript: &Transcript,
        from: Option<&Cursor>,
        reading: &mut Reading,
        found: &mut dyn FnMut(Found),
    ) -> io::Result<ReadSoFar> {
        lines::read::<Reader>(transcript, from, reading, found)
    }
}

/// The folder of the session whose subagent wrote `file`.
fn session_folder(file: &Path) -> Option<&Path> {
    file.ancestors().take(4).find(|folder| is_subagents(file) && folder.ends_with(SUBAGENTS))?.parent()
}

fn project_name(folder: &Path) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    folder.to_string_lossy().encode_utf16().take(NAME_LIMIT).map(plain).collect()
}
