//! What the rest of the program needs of a coding agent.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::setup::Setup;
use super::transcript::{Cursor, Found, Origin, ReadSoFar, Transcript};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::jsonl::Reading;
use crate::files::workspace::Workspace;
use crate::model::message::Message;
use crate::model::source::Source;

/// Words of a command, in which `{prompt}`, `{report}` and `{session}` are filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Commands {
    pub start: Vec<String>,
    pub resume: Vec<String>,
    /// Answers one prompt from standard input, with no tools. Empty where the agent cannot do that safely.
    pub ask: Vec<String>,
}

impl Commands {
    /// Each as a shell would split it.
    pub fn of(start: &str, resume: &str, ask: &str) -> Self {
        let [start, resume, ask] =
            [start, resume, ask].map(|line| shell_words::split(line).expect("our own commands close their quotes"));
        Self { start, resume, ask }
    }
}

pub trait Agent: Setup + Sync {
    /// As it is written in options, the config and JSON.
    fn name(&self) -> &'static str;

    /// As its makers write it.
    fn title(&self) -> &'static str;

    /// Its config folder.
    fn home(&self, homes: &Homes) -> PathBuf;

    fn is_installed(&self, homes: &Homes) -> bool {
        self.home(homes).is_dir()
    }

    fn commands(&self) -> Commands;

    /// The variable in which it tells the commands that it runs their conversation's id.
    fn session_variable(&self) -> Option<&'static str> {
        None
    }

    /// How a prompt names a report, so that the agent reads it without asking for permission.
    fn report_reference(&self, path: &Path) -> String {
        path.to_string_lossy().into_owned()
    }

    /// The folders and files that are searched.
    fn places(&self, homes: &Homes) -> Vec<PathBuf>;

    /// A change at or under one of these is given to [`Self::transcripts_in`].
    fn watched(&self, homes: &Homes) -> Vec<PathBuf> {
        self.places(homes)
    }

    /// The transcripts of all projects, without reading any. `roots` are the workspace's folders.
    fn discover(&self, workspace: &Workspace, _roots: &[PathBuf], files: &Files) -> Vec<Transcript> {
        let places = self.places(&workspace.homes);
        places.iter().flat_map(|place| self.transcripts_in(place, &workspace.homes, files)).collect()
    }

    /// What discovery would give at or under one path, so that following an append does not list everything.
    fn transcripts_in(&self, changed: &Path, homes: &Homes, files: &Files) -> Vec<Transcript>;

    /// Whether a file that is not JSON lines is worth opening, in a folder that the user named.
    fn is_named_like_a_transcript(&self, _file: &Path) -> bool {
        false
    }

    /// What a file that the user named holds. Nothing, if it is not this agent's.
    fn recognise(&self, file: &Path, files: &Files) -> Vec<Transcript>;

    /// Reads as little as it can. `roots` are folders to try, for a transcript that only hints at its own.
    fn origin(&self, transcript: &Transcript, roots: &[PathBuf]) -> Origin;

    /// Whether its place alone suggests that it worked under one of `roots`, wherever it began.
    fn is_filed_under(&self, _transcript: &Transcript, _roots: &[PathBuf]) -> bool {
        false
    }

    /// Gives `found` what follows `from`, as it is read. Damage and unknown records are noted in `reading`.
    fn read(
        &self,
        transcript: &Transcript,
        from: Option<&Cursor>,
        reading: &mut Reading,
        found: &mut dyn FnMut(Found),
    ) -> io::Result<ReadSoFar>;

    /// Titles that are kept outside the transcripts, by conversation id.
    fn titles(&self, _homes: &Homes, _files: &Files) -> HashMap<String, String> {
        HashMap::new()
    }

    /// The corrections that it has noted in its own memory for a workspace with these `roots`, in its own words.
    fn memories(&self, _homes: &Homes, _roots: &[PathBuf], _files: &Files) -> Vec<Message> {
        Vec::new()
    }

    /// What was typed under `roots`, from a history that outlives the transcripts.
    fn prompts(&self, _homes: &Homes, _roots: &[PathBuf], _files: &Files) -> Vec<Message> {
        Vec::new()
    }

    fn source(&self) -> Source {
        Source::Agent(self.name())
    }
}

impl fmt::Debug for dyn Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl PartialEq for dyn Agent {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}
