//! Every agent's reader.

use std::fs::File;
use std::path::Path;
use std::time::UNIX_EPOCH;

use jiff::tz::TimeZone;

use super::text::assert_safe;
use crate::agents::transcript::{Cursor, Found, Transcript};
use crate::agents::{self, Agent};
use crate::files::jsonl::Reading;
use crate::model::turn::{Turn, TurnKind};

/// Whatever a file holds, its turns are safe to show, and reading it in two goes gives what one does.
pub fn transcripts(bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let file = folder.path().join("conversation.jsonl");
    let middle = bytes.len() / 2;
    let pause = memchr::memmem::find(&bytes[middle..], b"\n{").map_or(0, |at| middle + at + 1);
    let mut resumed: Vec<(Vec<Turn>, Option<Cursor>)> = vec![Default::default(); agents::ALL.len()];
    for written in [&bytes[..pause], bytes] {
        std::fs::write(&file, written).expect("the temporary folder can be written");
        // Records with no time of their own take the file's.
        File::options().write(true).open(&file).and_then(|file| file.set_modified(UNIX_EPOCH)).expect("it is ours");
        for (agent, (turns, cursor)) in agents::ALL.iter().zip(&mut resumed) {
            *cursor = read(*agent, &file, cursor.as_ref(), turns);
        }
    }
    for (agent, (resumed, _)) in agents::ALL.iter().zip(resumed) {
        let mut turns = Vec::new();
        read(*agent, &file, None, &mut turns);
        assert_eq!(resumed, turns, "{agent:?}");
    }
}

fn read(agent: &dyn Agent, file: &Path, from: Option<&Cursor>, turns: &mut Vec<Turn>) -> Option<Cursor> {
    if from.is_none() {
        turns.clear();
    }
    let mut apply = |found: Found| match found {
        Found::Restart => turns.clear(),
        Found::Turn { turn, .. } => {
            assert_safe(&turn.text);
            turns.push(turn);
        }
        Found::Outcome { call, outcome } => {
            outcome.commits.iter().for_each(|commit| assert_safe(&commit.subject));
            outcome.pull_requests.iter().chain(&outcome.branch).for_each(|words| assert_safe(words));
            let TurnKind::Call(call) = &mut turns[call].kind else { panic!("an outcome of what is no call") };
            call.outcome = outcome;
        }
        Found::Abandoned(range) => turns[range].iter_mut().for_each(|turn| turn.abandoned = true),
    };
    let transcript = Transcript::in_file(file.to_owned())?;
    let progress = agent.read(&transcript, from, &mut Reading::of(file, &TimeZone::UTC), &mut apply).ok()?;
    let about = progress.about;
    let told = [about.branch, about.title, about.goal, about.handed_over].into_iter().flatten();
    told.chain([about.id])
        .chain(about.open_todos.into_iter().map(|todo| todo.subject))
        .for_each(|words| assert_safe(&words));
    Some(progress.cursor)
}
