//! What an agent's reader is given, and what it gives back.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::Action;
use crate::files::stamp::Stamp;
use crate::model::turn::{Outcome, Turn};

/// Where one conversation, or one stretch of it, is recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    pub file: PathBuf,
    /// Which conversation, in a file that holds several; otherwise empty.
    pub part: String,
    /// Differs whenever the content does, and costs no reading.
    pub revision: String,
    pub modified: Option<Timestamp>,
}

impl Transcript {
    /// A file that holds one conversation, if it is there.
    pub fn in_file(file: PathBuf) -> Option<Self> {
        let metadata = fs::metadata(&file).ok()?;
        Some(Self::of(file, &metadata))
    }

    pub fn of(file: PathBuf, metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.try_into().ok());
        Self { file, part: String::new(), revision: Stamp::from(metadata).revision(), modified }
    }
}

/// Whether `mark` is in a transcript's `file` after its first `skipped` bytes.
pub fn holds(file: &Path, skipped: u64, mark: &str) -> io::Result<bool> {
    if !file.is_file() {
        return Ok(false);
    }
    let mut source = File::open(file)?;
    source.seek(SeekFrom::Start(skipped))?;
    let searcher = AhoCorasick::new([mark]).map_err(io::Error::other)?;
    Ok(searcher.stream_find_iter(source).next().transpose()?.is_some())
}

/// Where a transcript was recorded, as its first records tell. It does not change as the file grows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub folder: Option<PathBuf>,
    /// The address of the git remote, which ties a removed worktree to its project.
    pub repository: Option<String>,
    /// Its "user" is another agent, so it is no conversation.
    pub is_subagent: bool,
    /// The id of the conversation that a subagent works for.
    pub parent: Option<String>,
}

impl Origin {
    /// A subagent's, if there is a `parent`.
    pub fn under(parent: Option<String>) -> Self {
        Self { is_subagent: parent.is_some(), parent, ..Self::default() }
    }
}

/// How far a reader has come, and all that it must remember to go on. Only that reader understands it.
/// It is stored, so it holds no unmasked text, and it stays small however long the conversation is.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor(pub String);

/// What a reader finds, in the order of the file. A transcript's turns are numbered from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// The file is not what the cursor remembers: forget its turns, since they all follow again.
    Restart,
    Turn {
        turn: Turn,
        /// For a typed message: one that shares any of these with an earlier message, in any transcript
        /// of this agent, is a copy of it.
        copy_keys: Vec<String>,
    },
    /// What came of the tool call that is turn `call`.
    Outcome { call: usize, outcome: Outcome },
    /// These turns were taken back.
    Abandoned(std::ops::Range<usize>),
}

/// What a transcript says of its conversation as a whole, as of its last record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    /// Several transcripts may share one. Where the records give none, it is the file's name.
    pub id: String,
    /// Every folder that it worked in, in order of first use.
    pub folders: Vec<PathBuf>,
    /// The folder of its last record.
    pub last_folder: Option<PathBuf>,
    /// The latest that the records name, or that a tool call switched to.
    pub branch: Option<String>,
    /// Only a title that belongs to this conversation.
    pub title: Option<String>,
    pub goal: Option<String>,
    /// The task that our own launch prompt handed over.
    pub handed_over: Option<String>,
    pub open_todos: Vec<Todo>,
    /// The conversation that it began as a copy of. Its copied messages yield to the original's.
    pub forked_from: Option<String>,
    pub base: Option<Base>,
    /// A program wrote its prompts.
    pub is_scripted: bool,
    pub started: Option<Timestamp>,
    pub last_active: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Todo {
    pub subject: String,
    pub is_under_way: bool,
    pub line: u64,
}

/// The start of a conversation that lies in another transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Base {
    /// How that file's name ends, before its extensions.
    pub name_ends: String,
    /// The turns on its lines up to this one come first. After a revert, its later ones were taken back.
    pub last_line: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ReadSoFar {
    pub about: About,
    pub cursor: Cursor,
    /// Where a last record begins that its writer has yet to finish.
    pub unfinished_line: Option<u64>,
    /// Empty unless the reading wants them.
    pub deeds: Vec<Deed>,
}

/// A command or an edit, whole and unmasked, as a hook would have been told of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Deed {
    pub turn: usize,
    pub action: Action,
    pub folder: Option<PathBuf>,
    pub branch: Option<String>,
}
