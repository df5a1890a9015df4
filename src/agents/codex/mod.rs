//! Codex.

mod calls;
mod filed;
mod reader;
mod records;
mod setup;
mod thread;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

pub use self::reader::Reader;
use self::thread::Prompter;
use super::agent::{Agent, Commands};
use super::reading::lines;
use super::reading::listing::{Layout, is_json_lines};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::json::Json;
use crate::files::jsonl::{Fold, Reading, Span};

/// `YYYY/MM/DD/rollout-….jsonl`, or an archived one with no dated folders.
const LAYOUT: Layout = Layout { depths: 1..=8, is_transcript: is_json_lines, may_hold_some: |_| true };

pub struct Codex;

impl Agent for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        homes.variable("CODEX_HOME").unwrap_or_else(|| homes.home.join(".codex"))
    }

    fn session_variable(&self) -> Option<&'static str> {
        Some("CODEX_THREAD_ID")
    }

    fn commands(&self) -> Commands {
        Commands::of(
            "codex {prompt}",
            "codex resume {session}",
            "codex exec --ephemeral --skip-git-repo-check --sandbox read-only --disable hooks --disable shell_tool \
             --disable code_mode_host --disable view_image -c agents.enabled=false -c web_search=disabled -",
        )
    }

    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        ["sessions", "archived_sessions"].map(|name| self.home(homes).join(name)).into()
    }

    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        // While a rollout is being compressed or unpacked, both forms are there.
        let is_spare =
            |file: &Path| file.extension().is_some_and(|end| end == "zst") && file.with_extension("").exists();
        let mut found = LAYOUT.transcripts_in(changed, &self.places(homes), files);
        found.retain(|transcript| !is_spare(&transcript.file));
        found
    }

    fn origin(&self, transcript: &Transcript, _roots: &[PathBuf]) -> Origin {
        let (mut origin, mut prompter) = (Origin::default(), None);
        lines::find::<Reader, _>(&transcript.file, |record| {
            let payload = record.payload.object()?;
            if origin.folder.is_none() && !payload.cwd.name().is_empty() {
                origin.folder = Some(thread::folder(payload.cwd.string()).into_owned().into());
                origin.repository = Some(without_credentials(&payload.git.get("repository_url").string()))
                    .filter(|url| !url.is_empty());
                origin.parent = record.payload_of("session_meta").and_then(thread::parent);
                prompter = Some(record.payload_of("session_meta").map_or(Prompter::Person, Prompter::of));
            }
            prompter = Some(prompter?.after(payload.subject()));
            prompter.filter(|prompter| *prompter != Prompter::AgentOrPerson)
        });
        match prompter {
            // It is asked again once there is more to go by.
            Some(Prompter::AgentOrPerson) => Origin::default(),
            _ => Origin { is_subagent: matches!(prompter, Some(Prompter::Agent | Prompter::Parent)), ..origin },
        }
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

    fn titles(&self, homes: &Homes, files: &Files) -> HashMap<String, String> {
        let titles = files.follow(&self.home(homes).join("session_index.jsonl"), Titles::default);
        titles.map(|titles| titles.0.clone()).unwrap_or_default()
    }
}

/// An origin is stored, and a remote's address may hold a token.
fn without_credentials(url: &str) -> String {
    match url.split_once("://") {
        Some((scheme, rest)) if scheme.starts_with("http") => {
            let host_end = rest.find('/').unwrap_or(rest.len());
            format!("{scheme}://{}", &rest[rest[..host_end].rfind('@').map_or(0, |at| at + 1)..])
        }
        _ => url.to_owned(),
    }
}

/// The names that the user gave threads. The last line for a thread wins.
#[derive(Clone, Default)]
struct Titles(HashMap<String, String>);

impl Fold for Titles {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        lines::each_record(span, reading, |source, _, _| {
            let record: Json = serde_json::from_str(source)?;
            self.0.extend(record.get("id").id().zip(record.get("thread_name").safe_line()));
            Ok(())
        });
    }

    fn is_usable(&self) -> bool {
        !self.0.is_empty()
    }
}
