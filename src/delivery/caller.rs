//! Who is calling the hook, what it is owed, and in what shape it wants the answer.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{hook_command, hooks};
use crate::agents::event::{Event, EventKind, Inheritance, Moment, StartCause, Verdict};
use crate::agents::prompt::MARK;
use crate::agents::setup::{HookFormat, Site};
use crate::agents::{self, Agent, transcript};
use crate::files::homes::Homes;
use crate::files::json::Json;
use crate::files::save::Target;
use crate::files::trust::Trust;
use crate::text::hash::fingerprint;
use crate::text::problem::Result;

/// A note on a conversation is deleted once it has not changed for this long.
const NOTE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// One run of the hook.
#[derive(Clone, Debug)]
pub struct Caller {
    pub agent: &'static dyn Agent,
    pub event: Event,
    /// `None` for an event that we never subscribe to.
    kind: Option<EventKind>,
    /// Our entry for this agent names it, and the one that it is running does not.
    pub runs_another_agents_entry: bool,
    input: String,
}

/// What is kept of a conversation whose agent has to be given the report with a message.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Note {
    owed: Option<StartCause>,
    /// How much of its transcript has been searched for a compaction.
    searched_bytes: u64,
}

impl Caller {
    /// `input` is JSON, or empty. `named` and `kind` are what the hook's command says.
    pub fn read(input: String, named: Option<&'static dyn Agent>, kind: Option<EventKind>, homes: &Homes) -> Self {
        let members = Json(&input).object();
        let recognised = || agents::ALL.iter().rev().copied().find(|agent| agent.hook().recognises(&members, homes));
        let agent = named.or_else(recognised).unwrap_or(agents::ALL[0]);
        let format = agent.hook().format();
        let kind = kind.or_else(|| match members.get("hook_event_name").name() {
            "" => Some(EventKind::by_shape(&members)),
            name => format.kind_of(name).or_else(|| HookFormat::DEFAULT.kind_of(name)),
        });
        let event = agent.hook().event(kind, &members, homes);
        let runs_another_agents_entry = named.is_none() && format.arguments != HookFormat::DEFAULT.arguments;
        Self { agent, event, kind, runs_another_agents_entry, input }
    }

    /// What to print, without a line end. A reason gets the mark by which readers know that nobody typed it.
    pub fn reply(&self, verdict: Verdict) -> Option<String> {
        let verdict = match verdict {
            Verdict::Refuse(reason) => Verdict::Refuse(format!("{MARK}{reason}")),
            Verdict::Hold(reason) => Verdict::Hold(format!("{MARK}{reason}")),
            other => other,
        };
        Some(self.agent.hook().reply(self.kind?, &Json(&self.input).object(), &verdict)?.to_string())
    }

    /// Whether its own entry will answer this event too. What turns that one off turns off a borrowed one as well.
    pub fn is_answered_elsewhere(&self, site: &Site) -> bool {
        self.runs_another_agents_entry
            && hooks::entries(site, self.agent).iter().any(|entry| {
                // An entry of its own that names no agent may be the one that is running now.
                Some(entry.kind) == self.kind
                    && entry.command.contains("--agent")
                    && hook_command::missing_program(&entry.command).is_none()
            })
    }

    /// The start that is to be answered now, if any. For an agent that has lost the answer to one, that is at the
    /// next message.
    pub fn due(&self, homes: &Homes) -> Result<Option<Moment>> {
        let (forgetting, moment) = (self.agent.hook().forgetting(), &self.event.moment);
        let own = match moment {
            Moment::SubagentStart(Inheritance::History) | Moment::Call { .. } | Moment::Stop { .. } | Moment::Other => {
                return Ok(None);
            }
            Moment::SubagentStart(_) => return Ok(Some(moment.clone())),
            Moment::Start { .. } => Some(moment.clone()),
            Moment::Message => None,
        };
        let (Some(mark), Some(session)) = (forgetting.compaction_mark, &self.event.session) else { return Ok(own) };
        let (folder, transcript) = (homes.state.join("hooks").join("conversations"), self.event.transcript.as_deref());
        let length = transcript.and_then(|file| file.metadata().ok()).map_or(0, |metadata| metadata.len());
        let path = &folder.join(fingerprint(session.as_bytes())).with_extension("json");
        let target = Target { path, trust: &Trust::default(), state: &homes.state, versions: None, private: true };
        let owed = target.update(|source| {
            let old: Note = serde_json::from_str(source.unwrap_or_default()).unwrap_or_default();
            let mut new = Note { owed: None, searched_bytes: length };
            let owed = if let Moment::Start { cause, .. } = moment {
                new.owed = Some(*cause).filter(|cause| forgetting.ignored_starts.contains(cause));
                None
            } else {
                let was_compacted =
                    transcript.is_some_and(|file| transcript::holds(file, old.searched_bytes, mark).unwrap_or(false));
                old.owed.or(was_compacted.then_some(StartCause::Compact))
            };
            Ok(((new != old).then(|| serde_json::to_string(&new).ok()).flatten(), owed))
        });
        if own.is_some() {
            old_notes(&folder).for_each(|note| drop(fs::remove_file(note)));
            // A start gets its answer even if no note could be kept.
            return Ok(own);
        }
        Ok(owed?.map(|cause| Moment::Start { cause, seconds_since_last_response: None }))
    }
}

fn old_notes(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let age = |note: &Path| note.metadata().ok()?.modified().ok()?.elapsed().ok();
    let notes = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    notes.filter(move |note| age(note) > Some(NOTE_LIFETIME))
}
