//! Reading one transcript file, whose records tell which agent wrote it.

use std::path::PathBuf;

use super::conversation::{At, Conversation};
use super::marks::Agent;
use super::marks::Want;
use super::{claude, codex};
use crate::files::json::Object;
use crate::files::jsonl::{Fold, Reading, Span};

/// With `WHOLE`, every line is parsed and every record kept; without, only the lines needed.
#[derive(Clone, Debug)]
pub struct Reader<const WHOLE: bool> {
    pub conversation: Conversation,
    thread: codex::Thread,
    /// The latest tool call and its line, not parsed unless nothing supersedes it.
    held: (Vec<u8>, u64),
}

pub type Scan = Reader<false>;
pub type Whole = Reader<true>;

impl<const WHOLE: bool> Default for Reader<WHOLE> {
    fn default() -> Self {
        Self {
            conversation: if WHOLE { Conversation::keeping_everything() } else { Conversation::default() },
            thread: codex::Thread::default(),
            held: (Vec::new(), 0),
        }
    }
}

impl<const WHOLE: bool> Reader<WHOLE> {
    fn record(&mut self, record: &Object, line: u64, reading: &mut Reading) {
        let conversation = &mut self.conversation;
        conversation.agent = conversation.agent.or_else(|| {
            codex::is_one(record).then_some(Agent::Codex).or(claude::is_one(record).then_some(Agent::Claude))
        });
        let at = At { time: reading.time(record.get("timestamp"), line), place: reading.place(line) };
        if record.has("message") && !record.has("sessionId") {
            conversation.name_after(&reading.file);
        }
        let is_known = match conversation.agent {
            Some(Agent::Claude) => claude::read(record, &at, conversation),
            Some(Agent::Codex) => self.thread.read(record, &at, conversation),
            None => false,
        };
        reading.unknown += usize::from(!is_known);
    }

    fn parse(&mut self, block: Span, reading: &mut Reading) {
        block.records(reading, |record, line, reading| {
            // Whatever the agent does next supersedes the held call, unread.
            if !record.get("type").is("assistant") {
                self.release(reading);
            }
            let deeds = self.conversation.deeds;
            self.record(record, line, reading);
            if self.conversation.deeds != deeds {
                self.held.0.clear();
            }
        });
    }

    fn release(&mut self, reading: &mut Reading) {
        let (mut bytes, line) = std::mem::take(&mut self.held);
        Span { bytes: &bytes, line }.records(reading, |record, line, reading| self.record(record, line, reading));
        bytes.clear();
        self.held.0 = bytes;
    }
}

impl<const WHOLE: bool> Fold for Reader<WHOLE> {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        for block in span.blocks() {
            let want = match self.conversation.agent {
                _ if self.conversation.is_subagent => return,
                Some(Agent::Claude) if !WHOLE && !self.conversation.folders.is_empty() => claude::want(block.bytes),
                Some(Agent::Codex) if !WHOLE => codex::want(block.bytes),
                _ => Want::Parse,
            };
            match want {
                Want::Skip => {}
                // A broken line must not displace a whole one, and its damage should be told.
                Want::Latest if block.bytes.trim_ascii_end().ends_with(b"}") => {
                    block.bytes.clone_into(&mut self.held.0);
                    self.held.1 = block.line;
                }
                Want::Latest | Want::Parse => self.parse(block, reading),
            }
        }
    }

    fn pause(&mut self, reading: &mut Reading) {
        self.release(reading);
        self.held.0 = Vec::new();
        if !self.conversation.is_empty() {
            self.conversation.name_after(&reading.file);
        }
        self.conversation.assess();
    }

    fn is_usable(&self) -> bool {
        self.conversation.agent.is_some()
    }

    fn has_enough(&self) -> bool {
        self.conversation.is_subagent
    }
}

/// What the first records of a transcript say about whose it is.
#[derive(Clone, Debug, Default)]
pub struct Beginning {
    pub folder: Option<PathBuf>,
    pub is_subagent: bool,
}

impl Fold for Beginning {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        for block in span.blocks() {
            if self.has_enough() {
                return;
            }
            block.records(reading, |record, _, _| {
                let about = if codex::is_one(record) { &record.get("payload").object() } else { record };
                if let Some(folder) = about.get("cwd").str().filter(|_| self.folder.is_none()) {
                    (self.folder, self.is_subagent) = (Some(folder.into_owned().into()), codex::is_subagent(about));
                }
            });
        }
    }

    fn is_usable(&self) -> bool {
        self.folder.is_some()
    }

    fn has_enough(&self) -> bool {
        self.is_usable()
    }
}
