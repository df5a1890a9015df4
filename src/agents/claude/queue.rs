//! Messages typed while the agent works. Older versions record one that is delivered in mid-turn only as it enters
//! and leaves the queue; newer ones add an attachment. Each must count once.

use std::collections::VecDeque;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::filed::Filed;
use super::records::Record;
use crate::agents::reading::{Key, Recent, Recorder, Words};
use crate::model::correction::CorrectionId;
use crate::model::message::Arrival;

/// No version up to this one writes the attachment.
const LAST_WITHOUT_ATTACHMENT: [u32; 3] = [2, 1, 49];
const MOST_WAITING: usize = 64;

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    content: Key,
    /// Most of what is queued is the program's, and has none.
    words: Option<Words>,
    line: u64,
    time: Option<Timestamp>,
}

impl Entry {
    fn says(&self, id: CorrectionId) -> bool {
        self.words.as_ref().is_some_and(|words| words.id == id)
    }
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

impl Queue {
    pub fn written_by(&mut self, version: &str) {
        let numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
        self.may_write_attachments = numbers.gt(LAST_WITHOUT_ATTACHMENT);
    }

    /// `is_scripted` says that no person is at the keyboard.
    pub fn operate(&mut self, record: &Record, is_scripted: bool, out: &mut Recorder) {
        let content = record.content.content();
        match record.operation.name() {
            "enqueue" => {
                let words = typed_in(&content).filter(|_| !is_scripted);
                if let Some(words) = &words {
                    self.told.remove(Key::of(&words.id));
                }
                self.waiting.push_back(Entry { content: Key::of(&content), words, line: out.line, time: out.time });
                if self.waiting.len() > MOST_WAITING {
                    self.waiting.pop_front();
                }
            }
            "dequeue" => {
                if let Some(words) = self.waiting.pop_front().and_then(|entry| entry.words) {
                    self.dequeued.insert(Key::of(&words.id), ());
                }
            }
            "remove" => {
                let key = Key::of(&content);
                let at = self.waiting.iter().position(|entry| content.is_empty() || entry.content == key);
                let entry = at.and_then(|at| self.waiting.remove(at)).filter(|entry| entry.words.is_some());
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
            let Some(words) = entry.words else { continue };
            self.told.insert(Key::of(&words.id), ());
            let keys = entry.time.map(|time| format!("{time} {}", words.id)).into_iter().collect();
            (out.line, out.time) = (entry.line, entry.time);
            out.typed_words(words, Arrival::Queued, keys);
        }
        (out.line, out.time) = (line, now);
    }

    /// An attachment delivers these words. Says whether they are still to be told.
    pub fn attached(&mut self, words: &str) -> bool {
        let id = CorrectionId::of(words);
        match self.removed.iter().position(|(entry, _)| entry.says(id)) {
            Some(at) => drop(self.removed.remove(at)),
            None => self.forget(id),
        }
        self.told.remove(Key::of(&id)).is_none()
    }

    /// A `user` record delivers these words. The queue does not always give up its oldest, so they may still be in ours.
    pub fn prompted(&mut self, words: &str) {
        let id = CorrectionId::of(words);
        if self.dequeued.remove(Key::of(&id)).is_none() {
            self.removed.retain(|(entry, _)| !entry.says(id));
            self.forget(id);
        }
    }

    fn forget(&mut self, id: CorrectionId) {
        if let Some(at) = self.waiting.iter().position(|entry| entry.says(id)) {
            self.waiting.remove(at);
        }
    }
}

fn typed_in(content: &str) -> Option<Words> {
    let Filed::Typed(words) = Filed::of(content.to_owned()) else { return None };
    let first_word = words.split_whitespace().next()?;
    let is_command = first_word.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
    let is_task = words.starts_with('{')
        && serde_json::from_str::<serde_json::Value>(&words).is_ok_and(|value| value.get("task_id").is_some());
    Words::of(&words).filter(|_| !is_command && !is_task)
}
