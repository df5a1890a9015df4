//! Messages typed while the agent works. Older versions record one that is delivered in mid-turn only as it enters
//! and leaves the queue; newer ones add an attachment. Each must count once.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::filed::Filed;
use super::records::Record;
use crate::agents::reading::{Key, Recent, Recorder, Words};
use crate::files::json::Json;
use crate::model::message::Arrival;

/// No version up to this one writes the attachment.
const LAST_WITHOUT_ATTACHMENT: [u32; 3] = [2, 1, 49];
const MOST_WAITING: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    key: Key,
    /// Most of what is queued is the program's, and has none.
    words: Option<Words>,
    line: u64,
    time: Option<Timestamp>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Queue {
    waiting: VecDeque<Entry>,
    /// Taken in mid-turn at these times. Each is told once it is clear that no attachment will tell it.
    removed: Vec<(Entry, Option<Timestamp>)>,
    /// Taken after a turn. A `user` record follows for each.
    dequeued: Recent<(), 8>,
    /// Told from the queue alone.
    told: Recent<(), 8>,
    may_write_attachments: bool,
}

/// What a text is known by in the queue and on delivery, which may add the editor's context to typed words.
pub fn key(text: &str, filed: &Filed) -> Key {
    match filed {
        Filed::Typed(words) => Key::of(words.as_str()),
        _ => Key::of(text.trim()),
    }
}

impl Queue {
    pub fn written_by(&mut self, version: &str) {
        let numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
        self.may_write_attachments = numbers.gt(LAST_WITHOUT_ATTACHMENT);
    }

    /// `is_scripted` says that no person is at the keyboard.
    pub fn operate(&mut self, record: &Record, is_scripted: bool, out: &mut Recorder) {
        let content = record.content.content();
        let filed = Filed::of(&content);
        let key = key(&content, &filed);
        match record.operation.name() {
            "enqueue" => {
                self.told.remove(key);
                let words = typed_in(&filed).filter(|_| !is_scripted);
                self.waiting.push_back(Entry { key, words, line: out.line, time: out.time });
                if self.waiting.len() > MOST_WAITING {
                    self.waiting.pop_front();
                }
            }
            "dequeue" => {
                if let Some(entry) = self.waiting.pop_front() {
                    self.dequeued.insert(entry.key, ());
                }
            }
            "remove" => {
                let entry = if content.is_empty() { self.waiting.pop_front() } else { self.take(key) };
                self.removed
                    .extend(entry.filter(|_| record.reason.name() != "pulled_back").map(|entry| (entry, out.time)));
                if !self.may_write_attachments {
                    self.tell_removed(out);
                }
            }
            "popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    /// Records are written late and out of order, but an attachment comes before anything that happened after it.
    pub fn tell_removed(&mut self, out: &mut Recorder) {
        let (line, now) = (out.line, out.time);
        let is_past = |removed: Option<Timestamp>| !self.may_write_attachments || now.is_none() || removed < now;
        for (entry, _) in self.removed.extract_if(.., |(_, removed)| is_past(*removed)) {
            self.told.insert(entry.key, ());
            let Some(words) = entry.words else { continue };
            let keys = entry.time.map(|time| format!("{time} {}", words.id)).into_iter().collect();
            (out.line, out.time) = (entry.line, entry.time);
            out.typed_words(words, Arrival::Queued, keys);
        }
        (out.line, out.time) = (line, now);
    }

    /// An attachment delivers this text. Says whether it is still to be told.
    pub fn attached(&mut self, key: Key) -> bool {
        let was_told = self.told.remove(key).is_some();
        if !was_told {
            self.forget(key);
        }
        !was_told
    }

    /// A `user` record delivers this text. Old versions do not always record that it left the queue, where it would
    /// then be taken for whatever is removed next.
    pub fn prompted(&mut self, key: Key) {
        if self.dequeued.remove(key).is_none() {
            self.forget(key);
        }
    }

    fn forget(&mut self, key: Key) {
        match self.removed.iter().position(|(entry, _)| entry.key == key) {
            Some(at) => drop(self.removed.remove(at)),
            None => drop(self.take(key)),
        }
    }

    fn take(&mut self, key: Key) -> Option<Entry> {
        self.waiting.remove(self.waiting.iter().position(|entry| entry.key == key)?)
    }
}

fn typed_in(filed: &Filed) -> Option<Words> {
    let Filed::Typed(words) = filed else { return None };
    let is_command = words.split_whitespace().next()?.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
    let is_task = Json(words).get("task_id").exists();
    Words::of(words).filter(|_| !is_command && !is_task)
}
