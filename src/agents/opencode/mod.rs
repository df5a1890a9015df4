//! OpenCode. It has kept conversations in JSON files and in two sets of tables, and all three can be there at once.

mod documents;
mod session;
mod tables;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::agent::{Agent, Commands};
use super::reading::listing::stem;
use super::reading::{database, read_whole};
use super::setup::{Access, Forgetting, Hook, HookFormat, HookScope, InstructionFiles, Setup, Site, script_file};
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::jsonl::Reading;
use crate::files::workspace::Workspace;

/// It loads the first of these that it finds.
const NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "CONTEXT.md"];

pub struct OpenCode;

impl Agent for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    /// Either of its two folders shows that it is installed.
    fn home(&self, homes: &Homes) -> PathBuf {
        Some(config_folder(homes)).filter(|folder| folder.is_dir()).unwrap_or_else(|| data_folder(homes))
    }

    fn commands(&self) -> Commands {
        Commands::of("opencode --prompt {prompt}", "opencode -s {session}", "")
    }

    fn places(&self, homes: &Homes) -> Vec<PathBuf> {
        databases(homes).into_iter().chain(Some(sessions_folder(homes)).filter(|folder| folder.is_dir())).collect()
    }

    /// The rest of its data folder holds a git repository for each project, which is too much to watch.
    fn watched(&self, homes: &Homes) -> Vec<PathBuf> {
        self.places(homes).into_iter().chain(databases(homes).iter().map(|file| database::log_of(file))).collect()
    }

    /// A conversation keeps its id when it is migrated, and the newest form has all of it.
    fn discover(&self, workspace: &Workspace, _roots: &[PathBuf], files: &Files) -> Vec<Transcript> {
        newest_forms(&workspace.homes, files)
    }

    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript> {
        if let Some(file) = databases(homes).iter().find(|file| *file == changed || database::log_of(file) == changed) {
            return tables::list(file, files);
        }
        let concerns = |path: &Path| path.starts_with(changed) || changed.starts_with(path);
        let mut found = if self.places(homes).iter().any(|place| concerns(place)) {
            newest_forms(homes, files)
        } else {
            Vec::new()
        };
        found.retain(|transcript| transcript.file.starts_with(changed));
        found
    }

    fn is_named_like_a_transcript(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        is_database(&name)
            || name.starts_with("ses_")
                && name.ends_with(".json")
                && !file.iter().any(|part| part == "todo" || part == "session_diff")
    }

    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript> {
        match tables::is_sqlite(file) {
            true => tables::list(file, files),
            false => documents::recognise(file, files).into_iter().collect(),
        }
    }

    fn origin(&self, transcript: &Transcript, _roots: &[PathBuf]) -> Origin {
        let header = match transcript.part.as_str() {
            "" => documents::header(&transcript.file),
            id => tables::header(&transcript.file, id),
        };
        header.map(|header| header.origin()).unwrap_or_default()
    }

    fn read(
        &self,
        transcript: &Transcript,
        from: Option<&Cursor>,
        reading: &mut Reading,
        found: &mut dyn FnMut(Found),
    ) -> io::Result<ReadSoFar> {
        read_whole(stem(&transcript.file), from, reading, found, |out, reading| match transcript.part.as_str() {
            "" => documents::read(&transcript.file, out, reading),
            id => tables::read(&transcript.file, id, out, reading).map_err(io::Error::other),
        })
    }
}

impl Setup for OpenCode {
    fn instructions(&self, site: &Site) -> InstructionFiles {
        let on_the_way = |name: &str| -> Vec<PathBuf> {
            site.folders.iter().flat_map(|folder| site.all_of(folder, &[name])).collect()
        };
        // Only 1.x falls back on other agents' files. It looks for Claude Code's here, wherever that was moved.
        let user_files =
            [config_folder(site.homes()).join("AGENTS.md"), site.homes().home.join(".claude").join("CLAUDE.md")];
        let existing = |files: &[PathBuf]| files.iter().filter(|file| site.has(file)).cloned().collect::<Vec<_>>();
        let at_root = NAMES.map(|name| site.root().join(name));
        InstructionFiles {
            user: existing(&user_files).into_iter().take(1).collect(),
            project: NAMES.into_iter().map(on_the_way).find(|files| !files.is_empty()).unwrap_or_default(),
            user_targets: [&user_files[..1], &existing(&user_files[1..])].concat(),
            project_targets: [&at_root[..2], &existing(&at_root[2..])].concat(),
            ..InstructionFiles::default()
        }
    }

    fn hook(&self) -> &dyn Hook {
        self
    }

    /// What the user's own variable allows or forbids stays.
    fn access_to(&self, folder: &Path, homes: &Homes) -> Access {
        const NAME: &str = "OPENCODE_PERMISSION";
        let own = homes.variable(NAME).and_then(|value| serde_json::from_str(value.to_str()?).ok());
        let mut permissions: Map<String, Value> = own.unwrap_or_default();
        let outside = permissions.entry("external_directory").or_insert_with(|| json!({}));
        if !outside.is_object() {
            *outside = json!({ "*": outside.take() });
        }
        outside[&*folder.join("*").to_string_lossy()] = json!("allow");
        Access { arguments: Vec::new(), variable: Some((NAME, Value::Object(permissions).to_string())) }
    }
}

impl Hook for OpenCode {
    fn limit_on_stops(&self) -> Option<&'static str> {
        Some("It can hold a stop only in its terminal app; `opencode run` exits first.")
    }

    fn file(&self, workspace: &Workspace, scope: HookScope) -> PathBuf {
        script_file(&config_folder(&workspace.homes).join("plugins"), workspace, scope)
    }

    fn format(&self) -> HookFormat {
        HookFormat {
            run_tools: &["bash", "shell"],
            edit_tools: &["edit", "write", "multiedit", "patch", "apply_patch"],
            arguments: "hook run --agent opencode",
            script: Some(concat!(include_str!("../setup/script.js"), include_str!("plugin.js"))),
            ..HookFormat::SCRIPTED
        }
    }

    fn forgetting(&self) -> Forgetting {
        Forgetting { at_resume: true, ..Forgetting::default() }
    }
}

/// It follows the XDG convention on every system.
fn config_folder(homes: &Homes) -> PathBuf {
    homes.variable("XDG_CONFIG_HOME").unwrap_or_else(|| homes.home.join(".config")).join("opencode")
}

fn data_folder(homes: &Homes) -> PathBuf {
    homes.variable("XDG_DATA_HOME").unwrap_or_else(|| homes.home.join(".local").join("share")).join("opencode")
}

fn sessions_folder(homes: &Homes) -> PathBuf {
    data_folder(homes).join("storage").join("session")
}

fn is_database(name: &str) -> bool {
    name == "opencode.db" || name.starts_with("opencode-") && name.ends_with(".db")
}

/// The main one, whether or not it is there, and then one for each release channel.
fn databases(homes: &Homes) -> Vec<PathBuf> {
    let folder = data_folder(homes);
    let main = folder.join(homes.variable("OPENCODE_DB").unwrap_or_else(|| "opencode.db".into()));
    let entries = std::fs::read_dir(&folder).into_iter().flatten().flatten();
    let mut others: Vec<PathBuf> =
        entries.filter(|entry| entry.file_name().to_str().is_some_and(is_database)).map(|entry| entry.path()).collect();
    others.retain(|file| *file != main);
    others.sort();
    [vec![main], others].concat()
}

fn newest_forms(homes: &Homes, files: &Files) -> Vec<Transcript> {
    let mut found: Vec<Transcript> = databases(homes).iter().flat_map(|file| tables::list(file, files)).collect();
    let migrated: HashSet<String> = found.iter().map(|transcript| transcript.part.clone()).collect();
    let old = documents::list(&sessions_folder(homes), files);
    found.extend(old.into_iter().filter(|transcript| !migrated.contains(stem(&transcript.file))));
    found
}
