//! A session's records as the report lists them.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use regex::bytes::Regex;

use super::trail::{STUB_RECORDS, Tail, TrailFindings, Whole};
use crate::files::cache::Files;
use crate::files::json::unescape;
use crate::model::correction::CorrectionId;
use crate::model::session::{Activity, ActivityKind, Session};
use crate::text::pattern;

/// The last few records, each in a line.
pub fn last_records(session: &Session, files: &Files) -> Vec<Activity> {
    let mut records = tail(session, files);
    link_recording_commands(&mut records, session, files);
    records
}

/// The whole trail, then the pending records that are not in it yet, each with all its fields.
pub fn all_records(session: &Session, files: &Files) -> Vec<Activity> {
    let read = |paths: &[PathBuf]| {
        let files = paths.iter().filter_map(|path| files.follow(path, Whole::default));
        files.flat_map(|whole| Arc::unwrap_or_clone(whole).0).collect::<Vec<_>>()
    };
    let (mut records, mut pending) = (read(&session.trails), read(&session.pending));
    let just_flushed: HashSet<_> =
        records.iter().rev().take(pending.len()).map(|record| (record.time, record.text.clone())).collect();
    pending.retain(|record| !just_flushed.contains(&(record.time, record.text.clone())));
    let flushed = records.len();
    records.append(&mut pending);
    link_recording_commands(&mut records, session, files);
    for record in records[flushed..].iter_mut() {
        record.kind = ActivityKind::Pending(record.quotes());
    }
    records
}

/// Whether `session` is only the automatic one that the hook opens for the commands which ended a real session.
pub fn is_stub(session: &Session, files: &Files) -> bool {
    let only_a_few_tools = |records: Vec<Activity>| {
        records.len() <= STUB_RECORDS && records.iter().all(|record| record.kind == ActivityKind::Routine)
    };
    session.id.starts_with("auto_") && session.task.is_none() && only_a_few_tools(tail(session, files))
}

fn tail(session: &Session, files: &Files) -> Vec<Activity> {
    session.trails.iter().filter_map(|trail| files.follow(trail, Tail::default)).flat_map(|end| end.0.clone()).collect()
}

/// An agent records a correction with `echo`, and the hook records that command, so the trail holds the words twice.
/// This gives the command the correction's id, so that both go when the correction is set aside.
fn link_recording_commands(records: &mut [Activity], session: &Session, files: &Files) {
    let may_record = |record: &&mut Activity| {
        record.kind == ActivityKind::Routine && record.text.contains("correction") && record.text.contains('{')
    };
    let mut corrections = None;
    for record in records.iter_mut().filter(may_record) {
        let corrections = corrections.get_or_insert_with(|| Corrections::of(session, files));
        if let Some(id) = corrections.recorded_by(&record.text) {
            record.kind = ActivityKind::Said(id);
        }
    }
}

/// A session's corrections by their letters, which no shell's quoting changes.
#[derive(Default)]
struct Corrections {
    by_words: BTreeMap<String, CorrectionId>,
    by_claim: BTreeMap<String, CorrectionId>,
}

impl Corrections {
    fn of(session: &Session, files: &Files) -> Self {
        let mut all = Self::default();
        let paths = session.trails.iter().chain(&session.pending);
        for findings in paths.filter_map(|path| files.follow(path, TrailFindings::default)) {
            for correction in findings.corrections.iter().map(|found| &found.recorded) {
                all.by_words.insert(letters(&correction.text), correction.id);
                all.by_claim.extend(correction.claim.as_deref().map(|claim| (letters(claim), correction.id)));
            }
        }
        all
    }

    /// The hook cuts a command short, so it may hold only the start of the words, or only the claim before them.
    fn recorded_by(&self, command: &str) -> Option<CorrectionId> {
        static WORDS: LazyLock<Regex> = LazyLock::new(|| {
            pattern::ascii(
                r#"(?:"(?:correction|summary|output|detail|text)\\*"\s*:\s*\\*"|"user_correction\s*(?::|\xEF\xBC\x9A))"#,
            )
        });
        static CLAIM: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(r#""original_claim\\*"\s*:\s*\\*""#));
        static END: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(r#""\s*[,}]| \xC2\xB7 "#));
        let look_up = |key: &Regex, known: &BTreeMap<String, CorrectionId>| {
            key.find_iter(command.as_bytes()).take(8).find_map(|key| {
                let value = &command[key.end()..];
                let value = &value[..END.find(value.as_bytes()).map_or(value.len(), |end| end.start())];
                let starting = |start: String| {
                    let (whole, id) = known.range(start.clone()..).next()?;
                    (!start.is_empty() && whole.starts_with(&start)).then_some(*id)
                };
                // The cut may have fallen inside an escape or a secret.
                let opening = || letters(&unescape(value)).chars().take(24).collect();
                starting(letters(&unescape(value))).or_else(|| starting(letters(value))).or_else(|| starting(opening()))
            })
        };
        look_up(&WORDS, &self.by_words).or_else(|| look_up(&CLAIM, &self.by_claim))
    }
}

fn letters(words: &str) -> String {
    words.chars().filter(|c| c.is_alphanumeric()).collect()
}
