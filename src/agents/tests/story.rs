//! Reading a transcript as the index does, and telling its turns in a line each.

use std::path::{Path, PathBuf};

use jiff::tz::TimeZone;
use serde_json::Value;
use tempfile::TempDir;

use crate::agents::transcript::{About, Found, Origin, ReadSoFar, Transcript};
use crate::agents::{self, Agent};
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::jsonl::Reading;
use crate::model::turn::{CallStatus, Turn, TurnKind};

pub fn agent(name: &str) -> &'static dyn Agent {
    agents::named(name).unwrap()
}

pub fn files() -> Files {
    Files::once(TimeZone::UTC)
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

pub fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

pub fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// As a home folder, with no variable set.
    pub fn homes(&self) -> Homes {
        Homes { home: self.path(""), ..Homes::default() }
    }

    /// All that an agent finds in this home.
    pub fn found_by(&self, name: &str) -> Vec<Transcript> {
        agent(name).transcripts_in(&self.path(""), &self.homes(), &files())
    }
}

pub fn origin(name: &str, file: &Path) -> Origin {
    agent(name).origin(&Transcript::in_file(file.to_owned()).unwrap(), &[])
}

#[derive(Debug, Default)]
pub struct Story {
    pub turns: Vec<Turn>,
    pub copy_keys: Vec<Vec<String>>,
    pub restarts: usize,
    pub warnings: Vec<(u64, String)>,
    pub unknown: usize,
    pub progress: Option<ReadSoFar>,
}

impl Story {
    pub fn of_file(name: &str, file: &Path) -> Self {
        Self::of_transcript(name, &Transcript::in_file(file.to_owned()).unwrap())
    }

    pub fn of_transcript(name: &str, transcript: &Transcript) -> Self {
        let mut story = Self::default();
        story.read(name, transcript);
        story
    }

    pub fn of_bytes(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self::of_file(name, &Folder::new().write("talk.jsonl", content))
    }

    pub fn of(name: &str, records: impl IntoIterator<Item = Value>) -> Self {
        Self::of_bytes(name, lines(records))
    }

    pub fn go_on(&mut self, name: &str, file: &Path) {
        self.read(name, &Transcript::in_file(file.to_owned()).unwrap());
    }

    pub fn read(&mut self, name: &str, transcript: &Transcript) {
        let mut reading = Reading::of(&transcript.file, &TimeZone::UTC);
        let from = self.progress.take().map(|progress| progress.cursor);
        let progress = agent(name).read(transcript, from.as_ref(), &mut reading, &mut |found| self.take(found));
        self.progress = Some(progress.unwrap());
        self.warnings.extend(reading.warnings().iter().map(|warning| (warning.place.line, warning.message.clone())));
        self.unknown += reading.unknown;
    }

    fn take(&mut self, found: Found) {
        match found {
            Found::Restart => *self = Self { restarts: self.restarts + 1, ..Self::default() },
            Found::Turn { turn, copy_keys } => {
                self.copy_keys.extend(matches!(turn.kind, TurnKind::Typed { .. }).then_some(copy_keys));
                self.turns.push(turn);
            }
            Found::Outcome { call, outcome } => match &mut self.turns[call].kind {
                TurnKind::Call(call) => call.outcome = outcome,
                other => panic!("an outcome for {other:?}"),
            },
            Found::Abandoned(turns) => self.turns[turns].iter_mut().for_each(|turn| turn.abandoned = true),
        }
    }

    pub fn about(&self) -> &About {
        &self.progress.as_ref().unwrap().about
    }

    pub fn todos(&self) -> Vec<&str> {
        self.about().open_todos.iter().map(|todo| todo.subject.as_str()).collect()
    }

    /// A line for each turn. One that was taken back starts with `~`.
    pub fn told(&self) -> Vec<String> {
        self.turns.iter().map(tell).collect()
    }

    pub fn typed(&self) -> Vec<String> {
        self.turns.iter().filter(|turn| matches!(turn.kind, TurnKind::Typed { .. })).map(tell).collect()
    }
}

fn tell(turn: &Turn) -> String {
    let label = match &turn.kind {
        TurnKind::Typed { arrival, .. } => arrival.name().to_owned(),
        TurnKind::Answer { ends_turn } => if *ends_turn { "Last" } else { "Said" }.to_owned(),
        TurnKind::Call(call) => {
            let outcome = &call.outcome;
            let mut words = vec![format!("{:?}", call.action)];
            words.extend((outcome.status != CallStatus::Succeeded).then(|| format!("{:?}", outcome.status)));
            words.extend(outcome.commits.iter().map(|commit| format!("[{} {}]", commit.id, commit.subject)));
            words.extend(outcome.pull_requests.iter().chain(&outcome.branch).map(|word| format!("[{word}]")));
            words.join(" ")
        }
        other => format!("{other:?}"),
    };
    format!("{}{label}: {}", if turn.abandoned { "~" } else { "" }, turn.text).trim_end_matches([':', ' ']).to_owned()
}
