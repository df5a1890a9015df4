//! The marked block of `AGENTS.md` and `CLAUDE.md`.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::files::Files;
use super::state::State;
use super::workspace::resolved;
use super::{encoding, save};
use crate::domain::change::RuleChange;
use crate::domain::correction::{CorrectionId, Recorded, Sighting};
use crate::domain::origin::Source;
use crate::domain::problem::{Problem, Result};
use crate::domain::rules::{self, ID_CLOSES, ID_OPENS};
use crate::domain::text;

const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const BEGIN: &str = "<!-- dwp-tui:begin -->";
const TITLE: &str = "## Standing corrections";
const END: &str = "<!-- dwp-tui:end -->";

struct Rule {
    id: CorrectionId,
    words: String,
    line: u64,
    /// With its line end.
    bytes: Range<usize>,
}

struct Block {
    rules: Vec<Rule>,
    bytes: Range<usize>,
    /// Where the end marker's line starts.
    end_marker: usize,
}

fn block(source: &str) -> std::result::Result<Option<Block>, (u64, &'static str)> {
    let (mut found, mut open): (Option<Block>, Option<(u64, usize)>) = (None, None);
    let (mut rules, mut offset, mut in_fence) = (Vec::new(), 0, false);
    for (line, whole) in (1..).zip(source.split_inclusive('\n')) {
        let bytes = offset..offset + whole.len();
        offset = bytes.end;
        in_fence ^= open.is_none() && whole.starts_with("```");
        match (whole.trim(), open) {
            _ if in_fence => {}
            (BEGIN, None) if found.is_none() => open = Some((line, bytes.start)),
            (END, Some((_, start))) => {
                (found, open) = (
                    Some(Block { rules: std::mem::take(&mut rules), end_marker: bytes.start, bytes: start..bytes.end }),
                    None,
                )
            }
            (BEGIN | END, _) => return Err((line, "the dwp-tui markers are not one begin followed by one end")),
            (text, Some(_)) if text.starts_with("<<<<<<<") => {
                return Err((line, "the dwp-tui block has merge-conflict markers"));
            }
            (text, Some(_)) => rules.extend(rule(text).map(|(id, words)| Rule { id, words, line, bytes })),
            _ => {}
        }
    }
    match open {
        Some((line, _)) => Err((line, "the dwp-tui block has no end marker")),
        None if in_fence && found.is_none() => Err((
            encoding::line_at(source, source.len()),
            "a code fence is never closed, and would swallow the dwp-tui block",
        )),
        None => Ok(found),
    }
}

/// A line written by hand has no id, and gets that of its words.
fn rule(line: &str) -> Option<(CorrectionId, String)> {
    let item = line.strip_prefix("- ").or_else(|| line.strip_prefix("* "))?;
    let marked = item
        .strip_suffix(ID_CLOSES)
        .and_then(|rest| rest.rsplit_once(ID_OPENS))
        .and_then(|(words, id)| Some((id.parse().ok()?, words)));
    let words = unescape(marked.map_or(item, |(_, words)| words));
    Some((marked.map_or_else(|| CorrectionId::of(&words), |(id, _)| id), text::safe_line(&words)))
}

/// The inverse of [`rules::line`]'s escaping, which leaves code spans alone.
fn unescape(words: &str) -> String {
    let words = words.replace("<\\!--", "<!--");
    let (mut out, mut in_code, mut chars) = (String::new(), false, words.chars().peekable());
    while let Some(c) = chars.next() {
        in_code ^= c == '`';
        out.push(if c == '\\' && !in_code { chars.next_if(char::is_ascii_punctuation).unwrap_or(c) } else { c });
    }
    out
}

struct Instructions {
    rules: Vec<Recorded>,
    /// Which of [`NAMES`] it imports or links to.
    refers_to: [bool; 2],
}

/// The corrections in the workspace's blocks, and the files that promoting writes to.
pub fn load(root: &Path, files: &Files) -> (Vec<Recorded>, Vec<PathBuf>) {
    let paths = NAMES.map(|name| root.join(name));
    let [agents, claude] = paths.each_ref().map(|path| {
        files.text(path, |source, reading| {
            let block = block(source).map_err(|(line, why)| {
                if source.contains("<!-- dwp-tui:") {
                    reading.warn(line, format!("{why}, so it is not read"))
                }
            });
            let recorded = |rule: Rule| Recorded {
                id: rule.id,
                ..Recorded::new(
                    &rule.words,
                    Sighting {
                        source: Source::Rules,
                        session: None,
                        time: None,
                        place: Some(reading.place(rule.line)),
                    },
                )
            };
            Instructions {
                rules: block.ok().flatten().into_iter().flat_map(|block| block.rules).map(recorded).collect(),
                refers_to: NAMES.map(|name| refers_to(source, name)),
            }
        })
    });
    let claude = claude.filter(|_| resolved(&paths[0]) != resolved(&paths[1]));
    let targets: &[usize] = match (&agents, &claude) {
        (_, None) => &[0],
        (None, Some(_)) => &[1],
        (Some(_), Some(claude)) if claude.refers_to[0] => &[0],
        (Some(agents), Some(_)) if agents.refers_to[1] => &[1],
        (Some(_), Some(_)) => &[0, 1],
    };
    (
        agents.iter().chain(&claude).flat_map(|file| file.rules.clone()).collect(),
        targets.iter().map(|&at| paths[at].clone()).collect(),
    )
}

fn refers_to(source: &str, name: &str) -> bool {
    let outside_fences = source.split("```").step_by(2);
    let mut words = outside_fences.flat_map(|part| part.split('`').step_by(2)).flat_map(str::split_whitespace);
    words.any(|word| {
        word.strip_prefix('@')
            .or(word.split_once("](").map(|(_, target)| target))
            .is_some_and(|path| path.trim_start_matches("./").trim_end_matches([')', '.', ',']) == name)
    })
}

/// Makes the change, and gives its inverse.
pub fn apply(state: &State, change: &RuleChange) -> Result<RuleChange> {
    state.project_target(&change.file).update(|source| {
        let source = source.unwrap_or_default();
        let block = block(source).map_err(|(line, why)| save::unreadable(&change.file, line, why))?;
        let current = block.iter().flat_map(|block| &block.rules).find(|rule| rule.id == change.id);
        let old = current.map(|rule| rule.words.clone());
        if old != change.old && old != change.new {
            return Err(Problem::new(
                format!("the line for {} in {} has changed meanwhile", change.id, change.file.display()),
                "Nothing was written there. Look at it, and try again.",
            ));
        }
        let newline = encoding::line_end(source);
        let line = change.new.as_ref().map(|words| rules::line(change.id, words) + newline).unwrap_or_default();
        let mut text = source.to_owned();
        match (&block, current) {
            _ if old == change.new => return Ok((None, RuleChange { old: old.clone(), new: old, ..change.clone() })),
            (Some(block), Some(rule)) => {
                let only_ours =
                    [BEGIN, TITLE, source[rule.bytes.clone()].trim(), END]
                        .into_iter()
                        .eq(source[block.bytes.clone()].lines().map(str::trim).filter(|line| !line.is_empty()));
                let gap = if source[..block.bytes.start].ends_with(&newline.repeat(2)) { newline.len() } else { 0 };
                text.replace_range(
                    if only_ours && line.is_empty() {
                        block.bytes.start - gap..block.bytes.end
                    } else {
                        rule.bytes.clone()
                    },
                    &line,
                );
            }
            (Some(block), None) => text.insert_str(block.end_marker, &line),
            (None, _) => {
                let gap = if source.is_empty() { 0 } else { 2 - usize::from(source.ends_with('\n')) };
                text.extend([&newline.repeat(gap), BEGIN, newline, TITLE, newline, newline, &line, END, newline]);
            }
        }
        Ok((Some(text), RuleChange { old: change.new.clone(), new: old, ..change.clone() }))
    })
}
