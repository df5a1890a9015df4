//! Keeping the index, and the list of conversations, in step with the disk.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rusqlite::{Connection, Result};

use super::build::{self, OnProgress, Settings};
use super::conversations::{Conversations, Parts, Titles};
use super::database;
use super::listing::{Interest, Listed, Wanted};
use super::owner::Owner;
use super::stored::{self, Key, Stored, TranscriptRow, key_of, revision_of};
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
pub struct Deadline {
    pub at: Instant,
    /// The id of a conversation to read before the others. Named files come first in any case.
    pub first: Option<String>,
}

/// What one sync works with.
pub struct SyncOptions<'a> {
    pub workspace: &'a Workspace,
    pub files: &'a Files,
    pub deadline: Option<&'a Deadline>,
    pub progress: OnProgress<'a>,
}

/// The transcripts that one [`Wanted`] covers, and the conversations that they make.
pub struct Mirror {
    wanted: Wanted,
    settings: Settings,
    listed: HashMap<Key, Box<Listed>>,
    titles: Titles,
    places: Vec<Searched>,
    /// The transcripts that have only grown since `conversations` was made; none if more has changed.
    grown: Option<Vec<Arc<Stored>>>,
    pub conversations: Arc<Conversations>,
}

impl Mirror {
    pub fn new(settings: Settings) -> Self {
        Self {
            wanted: Wanted::default(),
            settings,
            listed: HashMap::new(),
            titles: Titles::new(),
            places: Vec::new(),
            grown: Some(Vec::new()),
            conversations: Arc::default(),
        }
    }

    /// For when the database has failed. Gives the ids and keys that its replacement has to keep.
    pub fn forget_stored(&mut self) -> Vec<[i64; 2]> {
        self.grown = None;
        let forget = |(key, listed): (&Key, &mut Box<Listed>)| {
            (listed.origin, listed.is_synced) = (None, false);
            listed.stored.take().map(|stored| [stored.id, *key])
        };
        self.listed.iter_mut().filter_map(forget).collect()
    }

    /// Looks at every transcript.
    pub fn sync(&mut self, db: &Connection, wanted: &Wanted, options: &SyncOptions) -> Result<()> {
        let SyncOptions { workspace, files, .. } = *options;
        (self.settings.owner, self.settings.is_following) =
            (Arc::new(Owner::new(workspace, &wanted.former_paths)), false);
        let known_agent = |transcript: &Transcript| {
            let agent =
                |row: TranscriptRow| Ok(row.has_origin_of(transcript)?.then_some(row.agent()?).and_then(agents::named));
            stored::transcript(db, key_of(transcript), agent).ok()??
        };
        // One transaction spares a lock for each query.
        let snapshot = db.unchecked_transaction()?;
        let mut listed = wanted.list(workspace, &self.settings.owner.roots, files, &known_agent);
        for (key, old) in self.listed.drain() {
            listed.entry(key).and_modify(|listed| listed.stored = old.stored);
        }
        (self.listed, self.grown) = (listed, None);
        self.wanted.clone_from(wanted);
        self.places = wanted.places(workspace);
        self.titles = wanted.agents.iter().flat_map(|agent| agent.titles(&workspace.homes, files)).collect();

        let parts = self.listed.values().filter(|listed| !listed.transcript.part.is_empty());
        let opened: HashSet<PathBuf> = parts.map(|listed| listed.transcript.file.clone()).collect();
        let mut gone = Vec::new();
        stored::each_transcript(db, |row| {
            if self.listed.contains_key(&row.key()?) {
                return self.load(&row);
            }
            // It may be another home's, or named in another run, so only the disk can say that it is gone.
            let file = row.file()?;
            let was_opened = || opened.contains(file) || self.places.iter().any(|place| file.starts_with(&place.path));
            if !row.part()?.is_empty() && was_opened() || !file.exists() {
                gone.push(row.key()?);
            }
            Ok(())
        })?;
        snapshot.commit()?;
        // Erasing can take longer than a deadline allows, and the next sync will see to it.
        if options.deadline.is_none() {
            forget(db, &gone)?;
        }
        self.catch_up(db, options.deadline, options.progress)
    }

    /// Looks only at these files, and says whether that was enough. It is enough only where known transcripts have
    /// changed: a new one may come with a new worktree, and a folder may hold any number of them.
    pub fn follow(&mut self, db: &Connection, changed: &[PathBuf], options: &SyncOptions) -> Result<bool> {
        let mut gone = Vec::new();
        for path in changed {
            let holds_some = || self.listed.values().any(|listed| listed.transcript.file.starts_with(path));
            if !self.places.iter().any(|place| path.starts_with(&place.path))
                || self.wanted.named.iter().any(|named| path.starts_with(named))
                || path.metadata().map_or_else(|_| holds_some(), |metadata| metadata.is_dir())
            {
                return Ok(false);
            }
            let of_agent = |agent: &&dyn Agent| agent.transcripts_in(path, &options.workspace.homes, options.files);
            let found: Vec<Transcript> = self.wanted.agents.iter().flat_map(of_agent).collect();
            if let Some(shared) = found.iter().find(|transcript| !transcript.part.is_empty()) {
                let kept: HashSet<Key> = found.iter().map(key_of).collect();
                let of_file = self.listed.iter().filter(|(_, listed)| listed.transcript.file == shared.file);
                gone.extend(of_file.map(|(key, _)| *key).filter(|key| !kept.contains(key)));
            }
            for transcript in found {
                let Some(known) = self.listed.get_mut(&key_of(&transcript)) else { return Ok(false) };
                if known.transcript.revision != transcript.revision {
                    (known.transcript, known.origin, known.is_synced) = (transcript, None, false);
                }
            }
        }
        for key in &gone {
            self.listed.remove(key);
            self.grown = None;
        }
        forget(db, &gone)?;
        self.settings.is_following = true;
        self.catch_up(db, options.deadline, options.progress).map(|()| true)
    }

    /// Reads the transcripts that the index is behind on, and makes the conversations anew if that changed any.
    pub fn catch_up(&mut self, db: &Connection, deadline: Option<&Deadline>, progress: OnProgress) -> Result<()> {
        let until = deadline.map(|deadline| deadline.at);
        if let Some(Deadline { first, .. }) = deadline {
            let is_first = |listed: &Listed| {
                listed.interest != Interest::IfOurs || first.as_ref().is_some_and(|id| listed.name_holds(id))
            };
            self.read_with_bases(db, is_first, until, progress)?;
        }
        self.read_with_bases(db, |_| true, until, progress)?;

        let unread = self.listed.values().filter(|listed| !listed.is_synced).count();
        let quick = match &self.grown {
            Some(grown) if grown.is_empty() && self.conversations.unread == unread => return Ok(()),
            Some(grown) if self.conversations.unread == 0 => {
                self.conversations.with_grown(db, grown, &self.settings.owner)?
            }
            _ => None,
        };
        let mut conversations = quick.map_or_else(|| self.gather(db, until), Ok)?;
        conversations.unread += unread;
        (self.conversations, self.grown) = (Arc::new(conversations), Some(Vec::new()));
        Ok(())
    }

    fn read_with_bases(
        &mut self,
        db: &Connection,
        is_chosen: impl Fn(&Listed) -> bool,
        deadline: Option<Instant>,
        progress: OnProgress,
    ) -> Result<()> {
        loop {
            let all = self.listed.values().map(Box::as_ref);
            let mut behind: Vec<&Listed> = all.filter(|listed| !listed.is_synced && is_chosen(listed)).collect();
            behind.sort_by_key(|listed| Reverse(listed.transcript.modified));
            let read = build::read(db, &behind, &self.settings, deadline, progress)?;
            for key in &read {
                self.listed.entry(*key).and_modify(|listed| listed.is_synced = true);
            }
            self.load_each(db, &read)?;
            let bases = if self.grown.is_none() { self.bases() } else { Default::default() }.into_values();
            let new: Vec<Key> = bases.filter(|key| self.listed[key].interest == Interest::IfOurs).collect();
            if new.is_empty() {
                return Ok(());
            }
            for key in &new {
                self.listed
                    .entry(*key)
                    .and_modify(|listed| (listed.interest, listed.is_synced) = (Interest::Base, false));
            }
            self.load_each(db, &new)?;
        }
    }

    fn load_each(&mut self, db: &Connection, keys: &[Key]) -> Result<()> {
        let snapshot = db.unchecked_transaction()?;
        for &key in keys {
            stored::transcript(db, key, |row| self.load(&row))?;
        }
        snapshot.commit()
    }

    /// Takes in what the index holds of a listed transcript.
    fn load(&mut self, row: &TranscriptRow) -> Result<()> {
        let (Some(listed), owner) = (self.listed.get_mut(&row.key()?), &self.settings.owner) else { return Ok(()) };
        // A transcript that we have just read counts even if another instance has since stored a later revision.
        if !listed.is_synced && !row.has_origin_of(&listed.transcript)? {
            return Ok(());
        }
        let origin = row.origin()?;
        listed.origin = Some(match origin.folder {
            // Where no record names the folder, the agent may tell it from this workspace's roots.
            None if listed.interest == Interest::IfOurs => listed.agent.origin(&listed.transcript, &owner.roots),
            _ => origin,
        });
        let is_worth_reading = listed.is_worth_reading(owner);
        let wanted = Some(row.id()?).zip(row.revision()?).filter(|_| is_worth_reading);
        listed.is_synced |= !is_worth_reading || row.revision()? == Some(revision_of(&listed.transcript));
        if listed.stored.as_ref().map(|stored| (stored.id, stored.revision)) != wanted {
            let new = if is_worth_reading { row.stored(listed.agent.source(), &listed.transcript.file)? } else { None };
            let old = std::mem::replace(&mut listed.stored, new.map(Arc::new));
            match (old, &listed.stored, &mut self.grown) {
                (Some(old), Some(new), Some(grown)) if new.has_only_grown(&old) => grown.push(new.clone()),
                _ => self.grown = None,
            }
        }
        Ok(())
    }

    /// The transcripts that others begin in, by how the name of each ends.
    fn bases(&self) -> HashMap<&str, Key> {
        let stored = self.listed.values().filter_map(|listed| listed.stored.as_ref());
        let endings: HashSet<&str> =
            stored.filter_map(|stored| Some(&*stored.about.base.as_ref()?.name_ends)).collect();
        let lengths: BTreeSet<usize> = endings.iter().map(|ending| ending.len()).filter(|&length| length > 0).collect();
        let mut found: HashMap<&str, (&Path, Key)> = HashMap::new();
        for (key, listed) in self.listed.iter().take_while(|_| !lengths.is_empty()) {
            let this = (listed.transcript.file.as_path(), *key);
            let stem = this.0.file_prefix().and_then(|stem| stem.to_str()).unwrap_or_default();
            let ending = |length: &usize| endings.get(stem.get(stem.len().checked_sub(*length)?..)?);
            for ending in lengths.iter().filter_map(ending) {
                // Where a file has a compressed or archived twin, the choice must not be left to chance.
                found.entry(ending).and_modify(|known| *known = this.max(*known)).or_insert(this);
            }
        }
        found.into_iter().map(|(ending, (_, key))| (ending, key)).collect()
    }

    fn gather(&self, db: &Connection, deadline: Option<Instant>) -> Result<Conversations> {
        let (owner, mut transcripts) = (&*self.settings.owner, Vec::new());
        let (mut warnings, mut remarks) = (Vec::new(), Vec::new());
        for (listed, stored) in self.listed.values().filter_map(|listed| Some((listed, listed.stored.as_ref()?))) {
            let is_ours = listed.interest == Interest::Asked
                || listed.origin.as_ref().is_some_and(|origin| owner.owns(origin))
                || stored.about.folders.iter().any(|folder| owner.local(folder).is_some());
            if is_ours {
                transcripts.push(stored);
            }
            if is_ours || stored.about.folders.is_empty() {
                collect_warnings(stored, is_ours, &mut warnings, &mut remarks);
            }
        }
        warnings.sort();
        remarks.sort();
        let bases = self.bases().into_iter();
        let bases = bases.filter_map(|(ending, key)| Some((ending, self.listed[&key].stored.as_ref()?))).collect();
        let parts = Parts { transcripts, bases, titles: &self.titles, owner, deadline };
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

fn forget(db: &Connection, keys: &[Key]) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let transaction = database::begin(db, None)?;
    let mut writer = Writer::new(db);
    for &key in keys {
        if let Some(id) = stored::transcript(db, key, |row| row.id())? {
            writer.forget(id)?;
        }
    }
    writer.finish()?;
    transaction.commit()?;
    database::empty_log(db)
}

fn collect_warnings(stored: &Stored, is_ours: bool, warnings: &mut Vec<Warning>, remarks: &mut Vec<Warning>) {
    let at = |line: u64, message: &str| Warning {
        place: Place::new(stored.file.clone(), line),
        message: message.to_owned(),
    };
    if !is_ours && stored.is_conversation {
        warnings.push(at(
            0,
            "it does not say in which folder it was recorded, so it is left out; --transcript reads it anyway",
        ));
    }
    let Some(trouble) = &stored.trouble else { return };
    warnings.extend(trouble.warnings.iter().map(|(line, message)| at(*line, message)));
    if trouble.unknown_records > 0 {
        remarks.push(at(0, &jsonl::passed_over(trouble.unknown_records)));
    }
    remarks.extend(trouble.unfinished_line.map(|line| at(line, jsonl::UNFINISHED)));
}
