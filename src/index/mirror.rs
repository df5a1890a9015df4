//! Keeping the index, and the conversations in memory, in step with the disk.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rusqlite::{Connection, Result};

use super::build::{self, Interest, Listed, OnProgress, Tools};
use super::conversations::{Conversations, Parts, Titles};
use super::database;
use super::listing::Wanted;
use super::owner::Owner;
use super::stored::{self, Name, StoredTranscript};
use super::write::Writer;
use crate::agents::transcript::Transcript;
use crate::agents::{self, Agent};
use crate::files::cache::Files;
use crate::files::jsonl;
use crate::files::place::{Place, Warning};
use crate::files::workspace::Workspace;
use crate::model::findings::Searched;

/// For a caller that cannot wait for everything.
#[derive(Clone, Debug, PartialEq)]
pub struct Hurry {
    pub deadline: Instant,
    /// The id of a conversation to read before the others. Named files come first in any case.
    pub first: Option<String>,
}

/// One refresh's view of the world.
pub struct Visit<'a> {
    pub workspace: &'a Workspace,
    pub files: &'a Files,
    pub hurry: Option<&'a Hurry>,
    pub progress: OnProgress<'a>,
}

pub struct Mirror {
    wanted: Wanted,
    tools: Tools,
    listed: HashMap<Name, Listed>,
    /// Those that are worth reading, as they were last read.
    stored: HashMap<Name, Arc<StoredTranscript>>,
    /// Those whose stored form is not known to be up to date.
    unsettled: HashSet<Name>,
    titles: Titles,
    places: Vec<Searched>,
    /// The transcripts that have only grown since `conversations` was made; none if more has changed.
    grown: Option<Vec<Arc<StoredTranscript>>>,
    pub conversations: Arc<Conversations>,
}

impl Mirror {
    pub fn new(tools: Tools) -> Self {
        Self {
            wanted: Wanted::default(),
            tools,
            listed: HashMap::new(),
            stored: HashMap::new(),
            unsettled: HashSet::new(),
            titles: Titles::new(),
            places: Vec::new(),
            grown: Some(Vec::new()),
            conversations: Arc::default(),
        }
    }

    /// For when the database has been replaced.
    pub fn forget_stored(&mut self) {
        self.stored.clear();
        self.listed.values_mut().for_each(|listed| listed.origin = None);
        (self.unsettled, self.grown) = (self.listed.keys().cloned().collect(), None);
    }

    /// Looks at every transcript.
    pub fn refresh(&mut self, db: &Connection, wanted: &Wanted, visit: &Visit) -> Result<()> {
        let Visit { workspace, files, .. } = *visit;
        self.tools.owner = Arc::new(Owner::new(workspace, &wanted.former_paths));
        let mut seen = stored::origins(db)?;
        let recall = |transcript: &Transcript| {
            let known = seen.get(&Name::of(transcript)).filter(|known| known.revision == transcript.revision)?;
            agents::named(&known.agent)
        };
        self.listed = wanted.list(workspace, &self.tools.owner.roots, files, &recall);
        for (name, listed) in &mut self.listed {
            listed.origin =
                seen.remove(name).filter(|known| known.revision == listed.transcript.revision).map(|known| {
                    // Where no record names the folder, the agent may tell it from this workspace's roots.
                    let may_be_ours = known.origin.folder.is_none() && listed.interest == Interest::IfOurs;
                    if may_be_ours {
                        listed.agent.origin(&listed.transcript, &self.tools.owner.roots)
                    } else {
                        known.origin
                    }
                });
        }
        self.wanted.clone_from(wanted);
        self.places = wanted.places(workspace);
        self.titles = wanted.agents.iter().flat_map(|agent| agent.titles(&workspace.homes, files)).collect();
        self.stored.retain(|name, _| self.listed.contains_key(name));
        (self.unsettled, self.grown) = (self.listed.keys().cloned().collect(), None);

        // The others may be another home's or named in another run, so only the disk can say that they are gone.
        let opened: HashSet<&str> =
            self.listed.keys().filter(|name| !name.part.is_empty()).map(|name| &*name.file).collect();
        let is_gone = |name: &Name| {
            let file = Path::new(&name.file);
            let was_opened =
                || opened.contains(&*name.file) || self.places.iter().any(|place| file.starts_with(&place.path));
            !name.part.is_empty() && was_opened() || !file.exists()
        };
        let gone: Vec<Name> = seen.into_keys().filter(is_gone).collect();
        // Erasing can take longer than a caller in a hurry has, and the next one will see to it.
        if visit.hurry.is_none() {
            forget(db, &gone)?;
        }
        self.settle(db, visit.hurry, visit.progress)
    }

    /// Looks only at these files, and says whether that was enough. It is enough only where known transcripts have
    /// changed: a new one may come with a new worktree, and a folder may hold any number of them.
    pub fn follow(&mut self, db: &Connection, changed: &[PathBuf], visit: &Visit) -> Result<bool> {
        let mut gone = Vec::new();
        for path in changed {
            let holds_some = || self.listed.values().any(|listed| listed.transcript.file.starts_with(path));
            if !self.places.iter().any(|place| path.starts_with(&place.path))
                || self.wanted.named.iter().any(|named| path.starts_with(named))
                || path.metadata().map_or_else(|_| holds_some(), |metadata| metadata.is_dir())
            {
                return Ok(false);
            }
            let of_agent = |agent: &&dyn Agent| agent.transcripts_in(path, &visit.workspace.homes, visit.files);
            let found: Vec<Transcript> = self.wanted.agents.iter().flat_map(of_agent).collect();
            if found.iter().any(|transcript| !self.listed.contains_key(&Name::of(transcript))) {
                return Ok(false);
            }
            if let Some(shared) = found.iter().find(|transcript| !transcript.part.is_empty()) {
                let file = Name::of(shared).file;
                let parts: HashSet<&String> = found.iter().map(|transcript| &transcript.part).collect();
                gone.extend(
                    self.listed.keys().filter(|name| name.file == file && !parts.contains(&name.part)).cloned(),
                );
            }
            found.into_iter().for_each(|transcript| self.note(transcript));
        }
        for name in &gone {
            self.listed.remove(name);
            self.unsettled.remove(name);
            self.set_stored(name, None);
        }
        forget(db, &gone)?;
        self.settle(db, visit.hurry, visit.progress).map(|()| true)
    }

    fn note(&mut self, transcript: Transcript) {
        let name = Name::of(&transcript);
        if let Some(known) = self.listed.get_mut(&name).filter(|known| known.transcript.revision != transcript.revision)
        {
            (known.transcript, known.origin) = (transcript, None);
            self.unsettled.insert(name);
        }
    }

    /// Reads what is unsettled, and makes the conversations anew if that changed anything.
    pub fn settle(&mut self, db: &Connection, hurry: Option<&Hurry>, progress: OnProgress) -> Result<()> {
        let deadline = hurry.map(|hurry| hurry.deadline);
        if let Some(Hurry { first, .. }) = hurry {
            let is_first = |name: &&Name| {
                self.listed[*name].interest == Interest::Asked || first.as_ref().is_some_and(|id| name.holds(id))
            };
            self.read_with_bases(db, self.unsettled.iter().filter(is_first).cloned().collect(), deadline, progress)?;
        }
        self.read_with_bases(db, self.unsettled.iter().cloned().collect(), deadline, progress)?;

        let owner = &self.tools.owner;
        let quick = match &self.grown {
            Some(grown) if grown.is_empty() && self.conversations.unread == self.unsettled.len() => return Ok(()),
            Some(grown) => self.conversations.with_grown(grown, &self.titles, owner),
            None => None,
        };
        let mut conversations = quick.map_or_else(|| self.gather(db), Ok)?;
        conversations.unread = self.unsettled.len();
        (self.conversations, self.grown) = (Arc::new(conversations), Some(Vec::new()));
        Ok(())
    }

    fn read_with_bases(
        &mut self,
        db: &Connection,
        mut names: Vec<Name>,
        deadline: Option<Instant>,
        progress: OnProgress,
    ) -> Result<()> {
        while !names.is_empty() {
            self.read(db, &names, deadline, progress)?;
            let just_read = names.iter().filter_map(|name| self.stored.get(name));
            let bases = ending_in(just_read, self.listed.keys()).into_values();
            names = bases.filter(|name| self.listed[*name].interest == Interest::IfOurs).cloned().collect();
            for name in &names {
                self.listed.entry(name.clone()).and_modify(|listed| listed.interest = Interest::Base);
            }
        }
        Ok(())
    }

    fn read(&mut self, db: &Connection, names: &[Name], deadline: Option<Instant>, progress: OnProgress) -> Result<()> {
        let mut behind = Vec::new();
        // One transaction for all the reading spares a lock for each query, and shows one state of the index.
        let snapshot = db.unchecked_transaction()?;
        for name in names {
            if self.listed[name].origin.is_some() && self.load(db, name)? {
                self.unsettled.remove(name);
            } else {
                behind.push(self.listed[name].clone());
            }
        }
        snapshot.commit()?;
        behind.sort_by_key(|listed| Reverse(listed.transcript.modified));
        for (name, origin) in build::read(db, &behind, &self.tools, deadline, progress)? {
            self.unsettled.remove(&name);
            self.listed.entry(name).and_modify(|listed| listed.origin = Some(origin));
        }
        let snapshot = db.unchecked_transaction()?;
        for name in behind.iter().map(|listed| Name::of(&listed.transcript)) {
            if self.listed[&name].origin.is_some() {
                self.load(db, &name)?;
            }
        }
        snapshot.commit()
    }

    /// Takes a transcript from the index into memory, and says whether that is all there is to do for it.
    fn load(&mut self, db: &Connection, name: &Name) -> Result<bool> {
        let listed = &self.listed[name];
        if !listed.is_worth_reading(&self.tools.owner) {
            self.set_stored(name, None);
            return Ok(true);
        }
        let is_current = |stored: &StoredTranscript| stored.revision == listed.transcript.revision;
        if self.stored.get(name).is_some_and(|stored| is_current(stored)) {
            return Ok(true);
        }
        let stored = StoredTranscript::load(db, listed.agent.source(), &listed.transcript)?;
        let is_current = stored.as_ref().is_some_and(is_current);
        self.set_stored(name, stored);
        Ok(is_current)
    }

    fn set_stored(&mut self, name: &Name, new: Option<StoredTranscript>) {
        let new = new.map(Arc::new);
        let old = match &new {
            Some(new) => self.stored.insert(name.clone(), new.clone()),
            None => self.stored.remove(name),
        };
        match (old, new, &mut self.grown) {
            (None, None, _) => {}
            (Some(old), Some(new), Some(grown)) if new.has_only_grown(&old) => grown.push(new),
            _ => self.grown = None,
        }
    }

    fn gather(&self, db: &Connection) -> Result<Conversations> {
        let (owner, mut transcripts) = (&*self.tools.owner, Vec::new());
        let (mut warnings, mut remarks) = (Vec::new(), Vec::new());
        for (name, stored) in &self.stored {
            let listed = &self.listed[name];
            let is_ours = listed.interest == Interest::Asked
                || listed.origin.as_ref().is_some_and(|origin| owner.owns(origin))
                || stored.about.folders.iter().any(|folder| owner.local(folder).is_some());
            if is_ours {
                transcripts.push(stored);
            }
            if is_ours || stored.about.folders.is_empty() {
                tell_trouble(stored, is_ours, &mut warnings, &mut remarks);
            }
        }
        warnings.sort();
        remarks.sort();
        let bases = ending_in(self.stored.values(), self.stored.keys());
        let bases = bases.into_iter().map(|(ending, name)| (ending, &self.stored[name])).collect();
        let parts = Parts { transcripts, bases, titles: &self.titles, owner };
        let mut conversations =
            Conversations { warnings, remarks, ..Conversations::gather(db, parts, &self.conversations)? };
        for place in &self.places {
            let prefix = place.path.as_os_str().as_encoded_bytes();
            let files = conversations.all.iter().map(|one| one.session.place.file.as_os_str().as_encoded_bytes());
            let sessions = files.filter(|file| file.starts_with(prefix)).count();
            conversations.searched.push(Searched { sessions, ..place.clone() });
        }
        Ok(conversations)
    }
}

fn forget(db: &Connection, names: &[Name]) -> Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    let transaction = database::begin(db, None)?;
    let mut writer = Writer::new(db);
    names.iter().try_for_each(|name| writer.forget(name))?;
    writer.finish()?;
    transaction.commit()?;
    database::empty_log(db)
}

/// The bases of `transcripts` among `names`, by how the name of each ends.
fn ending_in<'a, 'b>(
    transcripts: impl Iterator<Item = &'a Arc<StoredTranscript>>,
    names: impl Iterator<Item = &'b Name>,
) -> HashMap<&'a str, &'b Name> {
    let endings: HashSet<&str> =
        transcripts.filter_map(|stored| Some(&*stored.about.base.as_ref()?.name_ends)).collect();
    let lengths: BTreeSet<usize> = endings.iter().map(|ending| ending.len()).filter(|&length| length > 0).collect();
    let mut found: HashMap<&str, &Name> = HashMap::new();
    for name in names.take_while(|_| !lengths.is_empty()) {
        let stem = Path::new(&name.file).file_prefix().and_then(|stem| stem.to_str()).unwrap_or_default();
        for ending in lengths.iter().filter_map(|length| endings.get(stem.get(stem.len().checked_sub(*length)?..)?)) {
            // Where a file has a compressed or archived twin, the choice must not be left to chance.
            found.entry(ending).and_modify(|known| *known = name.max(*known)).or_insert(name);
        }
    }
    found
}

fn tell_trouble(stored: &StoredTranscript, is_ours: bool, warnings: &mut Vec<Warning>, remarks: &mut Vec<Warning>) {
    let trouble = &stored.tally.trouble;
    let at = |line: u64, message: &str| Warning {
        place: Place::new(stored.file.clone(), line),
        message: message.to_owned(),
    };
    warnings.extend(trouble.warnings.iter().map(|(line, message)| at(*line, message)));
    if !is_ours && stored.is_conversation() {
        warnings.push(at(
            0,
            "it does not say in which folder it was recorded, so it is left out; --transcript reads it anyway",
        ));
    }
    if trouble.unknown_records > 0 {
        remarks.push(at(0, &jsonl::passed_over(trouble.unknown_records)));
    }
    remarks.extend(trouble.unfinished_line.map(|line| at(line, jsonl::UNFINISHED)));
}
