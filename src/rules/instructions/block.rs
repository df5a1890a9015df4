//! The marked block of `AGENTS.md` and `CLAUDE.md`.

use std::ops::Range;
use std::path::Path;

use super::promote::RuleChange;
use super::promote::{self as rules, ID_CLOSES, ID_OPENS, RuleFiles};
use crate::files::cache::Files;
use crate::files::state::State;
use crate::files::workspace::resolved;
use crate::files::{encoding, save};
use crate::model::correction::{CorrectionId, Recorded, Sighting};
use crate::model::source::Source;
use crate::text;
use crate::text::problem::{Problem, Result};

const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const BEGIN: &str = "<!-- dwp-tui:begin -->";
/// Codex reads no more of its instructions than this.
const CODEX_BYTES: usize = 32 * 1024;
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
    let (mut items, mut offset, mut fence) = (Vec::<(u64, Range<usize>)>::new(), 0, None::<&str>);
    for (line, whole) in (1..).zip(source.split_inclusive('\n')) {
        let bytes = offset..offset + whole.len();
        offset = bytes.end;
        let continues_item =
            whole.starts_with([' ', '\t']) && items.last().is_some_and(|(_, item)| item.end == bytes.start);
        match (whole.trim(), open, fence) {
            (text, _, Some(opening)) => {
                fence = fence.filter(|_| fence_of(text) != Some(text) || !text.starts_with(opening))
            }
            (text, None, _) if fence_of(text).is_some() => fence = fence_of(text),
            (BEGIN, None, _) if found.is_none() => open = Some((line, bytes.start)),
            (END, Some((_, start)), _) => {
                let rules = items.drain(..).map(|(line, bytes)| Rule::read(source, line, bytes)).collect();
                (found, open) = (Some(Block { rules, end_marker: bytes.start, bytes: start..bytes.end }), None);
            }
            (BEGIN | END, ..) => return Err((line, "the dwp-tui markers are not one begin followed by one end")),
            (_, None, _) => {}
            (text, ..) if text.starts_with("<<<<<<<") => {
                return Err((line, "the dwp-tui block has merge-conflict markers"));
            }
            (text, ..) if text.is_empty() || text.starts_with('#') || text.starts_with("<!--") => {}
            _ if continues_item => items.last_mut().into_iter().for_each(|(_, item)| item.end = bytes.end),
            _ => items.push((line, bytes)),
        }
    }
    match open {
        Some((line, _)) => Err((line, "the dwp-tui block has no end marker")),
        None if fence.is_some() && found.is_none() => Err((
            encoding::line_at(source, source.len()),
            "a code fence is never closed, and would swallow the dwp-tui block",
        )),
        None => Ok(found),
    }
}

/// The marks with which `line` opens or closes a code fence.
fn fence_of(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (marks.len() >= 3 && !rest.contains('`')).then_some(marks)
}

impl Rule {
    /// One written by hand has no id, and gets that of its words.
    fn read(source: &str, line: u64, bytes: Range<usize>) -> Self {
        let whole = text::collapse(&source[bytes.clone()]);
        let is_bullet = |mark: &str| {
            ["-", "*", "+"].contains(&mark)
                || mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u16>().is_ok())
        };
        let item = whole.split_once(' ').filter(|(mark, _)| is_bullet(mark)).map_or(&*whole, |(_, item)| item);
        let marked = item.rsplit_once(ID_OPENS).and_then(|(before, rest)| {
            let (id, after) = rest.split_once(ID_CLOSES)?;
            Some((id.parse::<CorrectionId>().ok()?, [before, after].concat()))
        });
        let words = unescape(marked.as_ref().map_or(item, |(_, words)| words));
        Self {
            id: marked.map_or_else(|| CorrectionId::of(&words), |(id, _)| id),
            words: text::safe_line(&words),
            line,
            bytes,
        }
    }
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
    bytes: usize,
    rules: Vec<Recorded>,
    /// Which of [`NAMES`] it imports or links to.
    refers_to: [bool; 2],
}

/// The corrections in the workspace's blocks, and the files that promoting writes to.
pub fn load(root: &Path, files: &Files) -> (Vec<Recorded>, RuleFiles) {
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
                bytes: source.len(),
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
    let hides_agents = || [".claude/CLAUDE.md", "CLAUDE.local.md"].iter().any(|name| root.join(name).exists());
    let cautions = [
        (
            claude.is_none() && !paths[1].exists() && hides_agents(),
            "Claude Code reads AGENTS.md here only if its own file has an @AGENTS.md line.",
        ),
        (root.join("AGENTS.override.md").exists(), "Codex reads AGENTS.override.md here, in place of AGENTS.md."),
        (
            agents.as_ref().is_some_and(|agents| agents.bytes > CODEX_BYTES),
            "Codex reads only the first 32 KiB of AGENTS.md; move the block up.",
        ),
    ];
    let rule_files = RuleFiles {
        targets: targets.iter().map(|&at| paths[at].clone()).collect(),
        cautions: cautions.into_iter().filter_map(|(applies, caution)| applies.then_some(caution)).collect(),
    };
    (agents.iter().chain(&claude).flat_map(|file| file.rules.clone()).collect(), rule_files)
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
    let inverse = state.project_target(&change.file).update(|source| {
        let (is_new_file, source) = (source.is_none(), source.unwrap_or_default());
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
        Ok((Some(text), RuleChange { old: change.new.clone(), new: old, takes_file: is_new_file, ..change.clone() }))
    })?;
    if change.takes_file && change.file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
        std::fs::remove_file(&change.file).map_err(|error| save::io_problem(&change.file, &error))?;
    }
    Ok(inverse)
}
