//! Pi.

mod reader;

use std::io;
use std::path::{Path, PathBuf};

pub use self::reader::Reader;
use super::agent::{Agent, Commands};
use super::event::EventKind;
use super::reading::lines;
use super::reading::listing::{Layout, is_json_lines};
use super::setup::{Hook, HookFormat, HookScope, InstructionFiles, Setup, Site, script_file};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::whole::read_text;
use crate::files::workspace::Workspace;

/// `--<folder>--/<time>_<id>.jsonl`, or the same files directly in a folder of the user's choosing.
const LAYOUT: Layout =
    Layout { depths: 1..=2, is_transcript: is_json_lines, may_hold_some: |names| names[0].starts_with("--") };
/// In each folder it loads the first of these.
const INSTRUCTIONS: [&str; 5] = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

pub struct Pi;

impl Agent for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn title(&self) -> &'static str {
        "Pi"
    }

    fn home(&self, homes: &Homes) -> PathBuf {
        let chosen = homes.variable("PI_CODING_AGENT_DIR").map(|folder| expanded(folder, homes));
        chosen.unwrap_or_else(|| homes.home.join(".pi").join("agent"))
    }

    fn commands(&self) -> Commands {
        Commands::of("pi {prompt}", "pi --session {session}", "")
    }

    /// The usual folder keeps what was recorded before the user chose another.
    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        let chosen = homes.variable("PI_CODING_AGENT_SESSION_DIR").map(|folder| expanded(folder, homes));
        let chosen = chosen.or_else(|| folder_set_in(&self.home(homes), homes)).filter(|folder| folder.is_absolute());
        let mut places: Vec<PathBuf> = [self.home(homes).join("sessions")].into_iter().chain(chosen).collect();
        places.dedup();
        places
    }

    /// A project's settings can name a folder too, and a relative one lies in the project.
    fn discover(&self, workspace: &Workspace, roots: &[PathBuf], files: &Files) -> Vec<Transcript> {
        let homes = &workspace.homes;
        let for_all = homes.variable("PI_CODING_AGENT_SESSION_DIR").map(|folder| expanded(folder, homes));
        let of_project = |root: &PathBuf| {
            let chosen = for_all.clone().or_else(|| folder_set_in(&root.join(".pi"), homes));
            Some(root.join(chosen.or_else(|| folder_set_in(&self.home(homes), homes))?))
        };
        let mut places: Vec<PathBuf> = roots.iter().filter_map(of_project).chain(self.places(homes)).collect();
        places.sort();
        places.dedup();
        places.iter().flat_map(|place| LAYOUT.transcripts_in(place, std::slice::from_ref(place), files)).collect()
    }

    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        LAYOUT.transcripts_in(changed, &self.places(homes), files)
    }

    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript> {
        lines::recognise::<Reader>(file, files)
    }

    fn origin(&self, transcript: &Transcript, _roots: &[PathBuf]) -> Origin {
        reader::origin(&transcript.file)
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

impl Setup for Pi {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let home = self.home(site.homes());
        // An override is the user's own, so one is written to only where it is there already.
        let targets = |folder: &Path| {
            let others = [site.all_of(folder, &INSTRUCTIONS[..1]), site.all_of(folder, &INSTRUCTIONS[2..])];
            [vec![folder.join("AGENTS.md")], others.concat()].concat()
        };
        InstructionFiles {
            user: site.first_of(&home, &INSTRUCTIONS).into_iter().collect(),
            project: site.ancestors().into_iter().filter_map(|folder| site.first_of(folder, &INSTRUCTIONS)).collect(),
            user_targets: targets(&home),
            project_targets: targets(site.root()),
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
    }
}

impl Hook for Pi {
    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        script_file(&self.home(&workspace.homes).join("extensions"), workspace, scope)
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            events: &[
                (EventKind::Start, "SessionStart"),
                (EventKind::Message, "UserPromptSubmit"),
                (EventKind::Call, "PreToolUse"),
                (EventKind::Stop, "Stop"),
            ],
            run_tools: &["bash", "powershell"],
            edit_tools: &["edit", "write"],
            arguments: "hook run --agent pi",
            script: Some(concat!(include_str!("../setup/script.js"), include_str!("extension.js"))),
            ..HookFormat::SCRIPTED
        }
    }
}

fn expanded(folder: PathBuf, homes: &Homes) -> PathBuf {
    folder.strip_prefix("~").map(|rest| homes.home.join(rest)).unwrap_or(folder)
}

/// The `sessionDir` of the settings in `folder`.
fn folder_set_in(folder: &Path, homes: &Homes) -> Option<PathBuf> {
    let settings = read_text(&folder.join("settings.json")).ok()?;
    let chosen = Json(settings.trim()).get("sessionDir").string();
    (!chosen.is_empty()).then(|| expanded(chosen.into_owned().into(), homes))
}
