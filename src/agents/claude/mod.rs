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
pub use self::setup::project_settings;
use super::agent::{Agent, Commands};
use super::reading::lines;
use super::reading::listing::{Layout, is_json_lines};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::jsonl::Reading;
use crate::model::message::Message;

/// `<project>/<session>.jsonl`. What lies deeper is subagents' work and tool output.
const LAYOUT: Layout = Layout { depths: 2..=2, is_transcript: is_json_lines, may_hold_some: |_| true };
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
        let folder = lines::find::<Reader, _>(&transcript.file, |record| {
            (!record.cwd.name().is_empty()).then(|| record.cwd.string().into_owned().into())
        });
        Origin { folder, ..Origin::default() }
    }

    /// `/cd` and entering a worktree move the file. The name is lossy, so only the records can confirm it.
    fn is_filed_under(&self, transcript: &Transcript, roots: &[PathBuf]) -> bool {
        let project = transcript.file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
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

fn project_name(folder: &Path) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    folder.to_string_lossy().encode_utf16().take(NAME_LIMIT).map(plain).collect()
}
