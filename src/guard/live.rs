//! Judging a step of a conversation that is under way: its memory on disk, the log, and what the agent is told.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::judge::{Armed, Firing, Memory, Setting, Step, judge};
use super::log::{Entry, Log, Outcome, Record, Trouble};
use crate::files::{lock, private};
use crate::rules::guard::{Guard, Strength};
use crate::text;
use crate::text::hash::{fingerprint, quick};

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
/// The memories of older conversations are deleted.
const CONVERSATIONS_KEPT: usize = 200;
const ANSWERS_KEPT: usize = 8;
/// How much of a rule the agent is told.
const RULE_WIDTH: usize = 500;

/// One call of the hook.
pub struct Call<'a> {
    pub step: &'a Step,
    pub setting: Setting<'a>,
    pub source: &'a str,
    pub session: &'a str,
    /// The agent's own id for the step, or nothing.
    pub id: &'a str,
    /// False for a stop that has been held already in this turn. Some agents would never end a loop of them.
    pub may_stop: bool,
    pub time: Timestamp,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    memory: Memory,
    /// The last few calls that changed the memory.
    answers: VecDeque<Answer>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Answer {
    id: String,
    /// Enough of a hash of the step to tell it from its neighbours, and too little to guess a secret by.
    step: u8,
    reason: Option<String>,
}

pub struct Enforcer<'a> {
    /// Each with the words of its rule.
    pub guards: &'a [(&'a Guard, &'a str)],
    /// Holds one file for each conversation.
    pub memories: PathBuf,
    pub log: Log,
}

impl Enforcer<'_> {
    /// Why the step must not go ahead, if it must not. Trouble is logged, and lets it through.
    pub fn answer(&self, call: &Call) -> Option<String> {
        self.try_answer(call).unwrap_or_else(|error| {
            self.note_trouble(call.time, format!("the conversation's state could not be kept: {error}"));
            None
        })
    }

    pub fn note_trouble(&self, time: Timestamp, why: String) {
        let _ = self.log.append(&[Record::Trouble(Trouble { time, why: text::safe_start(&why, 300) })]);
    }

    fn try_answer(&self, call: &Call) -> io::Result<Option<String>> {
        let (mut file, before) = self.open(call)?;
        let mut stored = before.clone();
        let reason = match before.repeated(call) {
            Some(answer) => answer.reason.clone(),
            None => {
                let (reason, records) = self.rule_on(call, &mut stored.memory);
                if stored.memory != before.memory && !call.id.is_empty() {
                    stored.remember(call, reason.clone());
                }
                // The log is for later. The verdict does not wait on it.
                let _ = self.log.append(&records);
                reason
            }
        };
        // Without this, the retry that a hold promises would be held again.
        if stored != before {
            let bytes = serde_json::to_vec(&stored)?;
            file.rewind()?;
            file.write_all(&bytes)?;
            file.set_len(bytes.len() as u64)?;
        }
        Ok(reason)
    }

    /// The conversation's file, locked, since an agent makes calls in parallel.
    fn open(&self, call: &Call) -> io::Result<(File, Stored)> {
        let path = self.memories.join(fingerprint(call.session.as_bytes())).with_extension("json");
        if !path.exists() {
            forget_oldest(&self.memories);
        }
        let mut file = lock::wait(private::open(&path, File::options().read(true).write(true))?, LOCK_TIMEOUT)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        if bytes.is_empty() {
            return Ok((file, Stored::default()));
        }
        match serde_json::from_slice(&bytes) {
            Ok(stored) => Ok((file, stored)),
            // The next call starts afresh.
            Err(error) => file.set_len(0).and(Err(error.into())),
        }
    }

    fn rule_on(&self, call: &Call, memory: &mut Memory) -> (Option<String>, Vec<Record>) {
        let all = self
            .guards
            .iter()
            .filter_map(|(guard, words)| Some(((*guard, *words), Armed::new(&guard.id, &guard.spec).ok()?)));
        let (guards, armed): (Vec<(&Guard, &str)>, Vec<Armed>) = all.unzip();
        let mut ruling = judge(&armed, memory, call.step, &call.setting);
        if ruling.stops && !call.may_stop {
            (ruling.stops, ruling.firings) = (false, Vec::new());
        }
        let overrides =
            ruling.overrides.iter().map(|&number| Record::Overridden { session: call.session.to_owned(), number });
        let records =
            ruling.firings.iter().map(|firing| fired(guards[firing.guard].0, firing, call)).chain(overrides).collect();
        let reason = ruling.firings.first().filter(|_| ruling.stops).map(|first| {
            let finding = |firing: &Firing| {
                format!(
                    "The user's rule: “{}” {}",
                    text::safe_start(guards[firing.guard].1, RULE_WIDTH),
                    firing.finding
                )
            };
            let findings = text::join(ruling.firings.iter().map(finding), "\n");
            format!("{findings} {}", way_on(guards[first.guard].0.spec.strength, call.step))
        });
        *memory = if ruling.stops { ruling.if_stopped } else { ruling.if_taken };
        (reason, records)
    }
}

impl Stored {
    /// The answer to the same call, if that was made before.
    fn repeated(&self, call: &Call) -> Option<&Answer> {
        self.answers.iter().find(|answer| answer.id == call.id && answer.step == sign_of(call.step))
    }

    fn remember(&mut self, call: &Call, reason: Option<String>) {
        let step = sign_of(call.step);
        self.answers.push_front(Answer { id: text::shorten(call.id, 100), step, reason });
        self.answers.truncate(ANSWERS_KEPT);
    }
}

fn sign_of(step: &Step) -> u8 {
    match step {
        Step::Message => 0,
        Step::Stop { .. } => 1,
        Step::Run(line) => quick(line.text()) as u8 | 2,
        Step::Edit(edits) => quick(edits.iter().map(|edit| &edit.path).collect::<Vec<_>>()) as u8 | 2,
    }
}

fn fired(guard: &Guard, firing: &Firing, call: &Call) -> Record {
    let outcome = match guard.spec.strength {
        Strength::Watch => Outcome::Seen,
        Strength::Hold => Outcome::Heeded,
        Strength::Block => Outcome::Blocked,
    };
    let (source, session) = (call.source.to_owned(), call.session.to_owned());
    let entry = Entry { guard: guard.id.clone(), source, session, time: call.time, text: firing.text.clone(), outcome };
    Record::Fired { number: firing.number, entry }
}

fn way_on(strength: Strength, step: &Step) -> &'static str {
    match (strength, step) {
        (Strength::Block, _) => "This is refused each time. Keep to the rule, or ask the user.",
        (_, Step::Stop { .. }) => {
            "See to that now. If the rule does not apply here, say why and finish; that will go through."
        }
        _ => "Nothing was done. If the rule does not apply here, try again and it will go through.",
    }
}

fn forget_oldest(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut dated: Vec<_> =
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    dated.sort();
    for (_, old) in dated.iter().rev().skip(CONVERSATIONS_KEPT) {
        let _ = fs::remove_file(old);
    }
}
