//! Changing the lines of our block, and no other byte.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use super::document::{Block, Damage, Document};
use super::outline::{BEGIN, END};
use crate::files::save;
use crate::model::id::RuleId;
use crate::text;
use crate::text::markdown;
use crate::text::problem::{Problem, Result};

const TITLE: &str = "## Standing corrections";
/// Without it, Prettier rewrites `__init__.py` as `**init**.py`.
const FORMATTER_GUARD: &str = "<!-- prettier-ignore -->";

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub words: String,
    /// Without its last line end.
    pub markdown: String,
}

impl Line {
    pub fn new(id: RuleId, words: &str) -> Self {
        // Even in a code span, a comment's opening would hide the rest of the file from some readers.
        let escaped = markdown::escape(words).replace("<!--", "<\\!--");
        Self { words: words.to_owned(), markdown: format!("- {escaped} <!-- id:{id} -->") }
    }

    /// The rule's line as `document` has it.
    pub fn of(document: &Document, id: RuleId) -> Option<Self> {
        let rule = document.rules.get(id)?;
        Some(Self { words: rule.words.clone(), markdown: document.source[rule.bytes.clone()].trim_end().to_owned() })
    }

    fn has_emphasis_marks(&self) -> bool {
        let mut words = self
            .words
            .split('`')
            .step_by(2)
            .flat_map(|prose| prose.split(|c: char| !c.is_alphanumeric() && !"_*".contains(c)));
        words.any(|word| word.contains('*') || word.starts_with('_') || word.ends_with('_'))
    }
}

/// Adds, rewords or removes one rule's line.
#[derive(Clone, Debug, PartialEq)]
pub struct LineEdit {
    pub id: RuleId,
    pub old: Option<Line>,
    pub new: Option<Line>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub file: PathBuf,
    pub lines: Vec<LineEdit>,
    /// How many of the file's bytes every agent reads. A new block that would end later goes at the top.
    pub room: usize,
    /// A link leads to the file, so it must stay even when nothing is left in it.
    pub is_linked: bool,
}

fn words(line: &Option<Line>) -> Option<&str> {
    line.as_ref().map(|line| line.words.as_str())
}

impl FileEdit {
    pub fn inverse(&self) -> Self {
        let lines =
            self.lines.iter().map(|line| LineEdit { id: line.id, old: line.new.clone(), new: line.old.clone() });
        Self { lines: lines.collect(), ..self.clone() }
    }

    /// The file's new text. `None` stands for no file, before and after.
    pub fn apply(&self, source: Option<&str>) -> Result<Option<String>> {
        if let Some(source) = source.filter(|source| text::lines::has_only_returns(source)) {
            let edited = self.apply(Some(&text::lines::without_lone_returns(source)))?;
            return Ok(edited.map(|text| text.replace("\r\n", "\n").replace('\n', "\r")));
        }
        let document = Document::read(source.unwrap_or_default());
        let (changed, added): (Vec<&LineEdit>, Vec<&LineEdit>) =
            self.still_to_do(&document)?.into_iter().partition(|line| line.old.is_some());
        if changed.is_empty() && added.is_empty() {
            return Ok(source.map(str::to_owned));
        }
        let added: Vec<&Line> = added.iter().filter_map(|line| line.new.as_ref()).collect();
        let mut edited = Document::read(&with_lines_changed(&document, &changed));
        if !added.is_empty() {
            let text = match &edited.block {
                Some(block) => with_lines_added(&edited, block, &added),
                None => with_new_block(source.map(|_| &edited), &added, self.room),
            };
            edited = Document::read(&text);
        }
        if self.lines.iter().filter_map(|line| line.new.as_ref()).any(Line::has_emphasis_marks) {
            edited = Document::read(&with_guard(&edited));
        }
        let read_back = |line: &LineEdit| edited.rules.get(line.id).map(|rule| rule.words.as_str());
        if let Some(line) = self.lines.iter().find(|line| read_back(line) != words(&line.new)) {
            return Err(Problem::new(
                format!("the line for {} would not read as it should in {}", line.id, self.file.display()),
                "Nothing was written there. Reword it, or look at the Markdown in and around the dwp-tui block.",
            ));
        }
        Ok(match edited.block.as_ref().filter(|block| is_bare(&edited, block)) {
            Some(block) if block.bytes().len() == edited.source.len() && !self.is_linked => None,
            Some(block) => Some(without_block(&edited, block)),
            None => Some(edited.source),
        })
    }

    /// The edits that the file does not have yet, provided that it can take them.
    fn still_to_do(&self, document: &Document) -> Result<Vec<&LineEdit>> {
        let current = |line: &LineEdit| document.rules.get(line.id).map(|rule| rule.words.as_str());
        let lines: Vec<&LineEdit> = self.lines.iter().filter(|line| current(line) != words(&line.new)).collect();
        let adds = lines.iter().any(|line| line.old.is_none());
        if let Some((damage, line)) = document.damage.filter(|(damage, _)| adds || *damage == Damage::Conflict) {
            return Err(save::unreadable(&self.file, line, damage.describe()));
        }
        match lines.iter().find(|line| current(line) != words(&line.old)) {
            Some(line) => Err(Problem::new(
                format!("the line for {} in {} has changed meanwhile", line.id, self.file.display()),
                "Nothing was written there. Look at it, and try again.",
            )),
            None => Ok(lines),
        }
    }
}

fn spliced(source: &str, bytes: Range<usize>, replacement: &str) -> String {
    [&source[..bytes.start], replacement, &source[bytes.end..]].concat()
}

fn ends_in_blank_line(text: &str) -> bool {
    text.lines().next_back() == Some("")
}

/// A merge can leave a rule in the file twice, so every copy is changed.
fn with_lines_changed(document: &Document, edits: &[&LineEdit]) -> String {
    let new_lines: HashMap<RuleId, &Option<Line>> = edits.iter().map(|edit| (edit.id, &edit.new)).collect();
    let (source, mut text, mut copied) = (&document.source, String::new(), 0);
    let newline = text::lines::line_end(source);
    for rule in &document.rules.all {
        let Some(new) = new_lines.get(&rule.id) else { continue };
        text.push_str(&source[copied..rule.bytes.start]);
        if let Some(new) = new {
            let old = &source[rule.bytes.clone()];
            text.extend([
                in_the_style_of(old, &new.markdown).as_str(),
                &old[old.trim_end_matches(['\r', '\n']).len()..],
            ]);
        }
        copied = rule.bytes.end;
        // In a list with blank lines between its items, one of those goes too.
        if new.is_none() && ends_in_blank_line(&text) && source[copied..].starts_with(newline) {
            copied += newline.len();
        }
    }
    text + &source[copied..]
}

/// Another bullet would start another list.
fn in_the_style_of(item: &str, markdown: &str) -> String {
    let bullet = ["* ", "+ "].into_iter().find(|bullet| item.starts_with(bullet));
    bullet.zip(markdown.strip_prefix("- ")).map_or(markdown.to_owned(), |(bullet, rest)| [bullet, rest].concat())
}

fn rules_in<'a>(document: &'a Document, block: &Block) -> impl Iterator<Item = &'a Range<usize>> {
    let bytes = block.bytes();
    document.rules.all.iter().map(|rule| &rule.bytes).filter(move |rule| bytes.contains(&rule.start))
}

fn with_lines_added(document: &Document, block: &Block, lines: &[&Line]) -> String {
    let (source, newline) = (&document.source, text::lines::line_end(&document.source));
    let last = rules_in(document, block).last();
    let style = last.map_or("", |bytes| &source[bytes.clone()]);
    let list: String = lines.iter().map(|line| in_the_style_of(style, &line.markdown) + newline).collect();
    match last {
        Some(bytes) => spliced(source, bytes.end..bytes.end, &list),
        None => {
            let gap = if ends_in_blank_line(&source[..block.end.start]) { "" } else { newline };
            spliced(source, block.end.start..block.end.start, &[gap, &list, newline].concat())
        }
    }
}

/// Formatters want a blank line on each side of a marker. [`without_block`] takes away exactly what this adds.
fn with_new_block(document: Option<&Document>, lines: &[&Line], room: usize) -> String {
    let source = document.map_or("", |document| &document.source);
    let newline = text::lines::line_end(source);
    let list: Vec<&str> = lines.iter().map(|line| line.markdown.as_str()).collect();
    let block = [BEGIN, TITLE, &list.join(newline), END].join(&newline.repeat(2));
    let appended = match document {
        None => [&block, newline].concat(),
        Some(_) if source.is_empty() || source.ends_with('\n') => [source, newline, &block, newline].concat(),
        Some(_) => [source, newline, newline, &block].concat(),
    };
    match document.and_then(|document| document.outline.body) {
        Some(top) if appended.len() > room => spliced(source, top..top, &[&block, newline, newline].concat()),
        _ => appended,
    }
}

fn with_guard(document: &Document) -> String {
    let (source, newline) = (&document.source, text::lines::line_end(&document.source));
    let unguarded = document.block.as_ref().filter(|block| !source[block.bytes()].contains(FORMATTER_GUARD));
    match unguarded.and_then(|block| rules_in(document, block).next()) {
        Some(first) => spliced(source, first.start..first.start, &[FORMATTER_GUARD, newline, newline].concat()),
        None => source.clone(),
    }
}

/// It holds no rule, and nothing that a person put there.
fn is_bare(document: &Document, block: &Block) -> bool {
    document.source[block.bytes()].lines().all(|line| ["", BEGIN, TITLE, FORMATTER_GUARD, END].contains(&line.trim()))
}

fn without_block(document: &Document, block: &Block) -> String {
    let (source, newline) = (&document.source, text::lines::line_end(&document.source));
    let (before, after) = (&source[..block.begin.start], &source[block.end.end..]);
    let blank_line = newline.repeat(2);
    if after.is_empty() {
        let gap = if source.ends_with('\n') { newline } else { &blank_line };

        return before.strip_suffix(gap).filter(|_| ends_in_blank_line(before)).unwrap_or(before).to_owned();
    }
    let is_apart = ends_in_blank_line(before) || document.outline.body == Some(block.begin.start);
    match (is_apart, after.strip_prefix(newline)) {
        (true, Some(rest)) => [before, rest].concat(),
        // The paragraphs on either side must not run together.
        (false, None) => [before, newline, after].concat(),
        _ => [before, after].concat(),
    }
}
