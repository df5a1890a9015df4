//! One pass over an instruction file's Markdown, for all that we need to know of it.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Tag, TagEnd};

use crate::model::id::RuleId;
use crate::text;
use crate::text::markdown;

pub const BEGIN: &str = "<!-- dwp-tui:begin -->";
pub const END: &str = "<!-- dwp-tui:end -->";
/// Added before parsing. If it is not a block of its own, nothing else that we add would be.
const PROBE: &str = "\n\n<!-- -->\n";

/// A list item, or a paragraph outside any list.
#[derive(Clone, Debug, Default)]
pub struct Passage {
    /// Whole lines, with what is nested in it.
    pub bytes: Range<usize>,
    /// Where its first nested list, code or HTML starts.
    pub nested: Option<usize>,
    /// How many items it lies in, itself included; 0 for a paragraph.
    pub depth: usize,
    /// It has words besides links and imports.
    pub has_prose: bool,
    /// The id in its comment, and that comment's bytes.
    pub id: Option<(RuleId, Range<usize>)>,
    /// The heading, paragraph or item that leads into its list.
    pub lead_in: Range<usize>,
    /// The last heading before it.
    pub heading: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In order of their starts. Quotations are left out.
    pub passages: Vec<Passage>,
    /// [`BEGIN`] or [`END`], and its whole line.
    pub markers: Vec<(&'static str, Range<usize>)>,
    /// The path of each `@path`.
    pub imports: Vec<String>,
    /// The offsets of the backslashes that escape a character.
    pub escapes: Vec<usize>,
    /// The first few blocks that are neither lists nor code.
    pub opening: Vec<Range<usize>>,
    /// Where the text starts, after front matter, comments and the title.
    pub body: Option<usize>,
    /// Where a code fence or a comment starts that is never closed.
    pub unclosed: Option<usize>,
    /// Where the first merge conflict starts.
    pub conflict: Option<usize>,
}

impl Outline {
    pub fn of(source: &str) -> Self {
        let probed = [source, PROBE].concat();
        let mut reader = Reader { source, ..Reader::default() };
        for (event, bytes) in markdown::events(&probed, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
            if reader.open.is_empty() && bytes.start >= source.len() {
                return reader.outline;
            }
            reader.take(event, bytes.start.min(source.len())..bytes.end.min(source.len()));
        }
        Self { unclosed: Some(reader.last_block.start), ..reader.outline }
    }
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    outline: Outline,
    open: Vec<TagEnd>,
    /// The passages that are open, by their index.
    inside: Vec<usize>,
    /// How many quotations, code blocks and links are open.
    quotations: usize,
    code: usize,
    links: usize,
    last_block: Range<usize>,
    lead_in: Range<usize>,
    heading: Range<usize>,
    text_end: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, bytes: Range<usize>) {
        match event {
            Event::Start(tag) => {
                self.start(&tag, bytes);
                self.open.push(tag.to_end());
            }
            Event::End(tag) => {
                self.open.pop();
                self.end(tag);
            }
            Event::Text(_) if self.code == 0 => self.text(bytes),
            Event::InlineHtml(_) => self.note_id(bytes),
            Event::Html(line) => {
                let marker = [BEGIN, END].into_iter().find(|marker| *marker == line.trim() && self.quotations == 0);
                self.outline.markers.extend(marker.map(|marker| (marker, whole_lines(self.source, bytes))));
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: &Tag, bytes: Range<usize>) {
        if self.open.is_empty() {
            self.start_block(tag, bytes.clone());
        }
        if matches!(tag, Tag::List(_) | Tag::CodeBlock(_) | Tag::HtmlBlock)
            && let Some(&parent) = self.inside.last()
        {
            self.outline.passages[parent].nested.get_or_insert(bytes.start);
        }
        match tag {
            Tag::Item if self.quotations == 0 => self.start_passage(bytes, self.inside.len() + 1),
            Tag::Paragraph if self.open.is_empty() => self.start_passage(bytes, 0),
            Tag::HtmlBlock => self.note_id(bytes),
            Tag::BlockQuote(_) => self.quotations += 1,
            Tag::CodeBlock(_) | Tag::MetadataBlock(_) => self.code += 1,
            Tag::Link { .. } | Tag::Image { .. } => self.links += 1,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Item if self.quotations == 0 => drop(self.inside.pop()),
            TagEnd::Paragraph if self.open.is_empty() => drop(self.inside.pop()),
            TagEnd::BlockQuote(_) => self.quotations -= 1,
            TagEnd::CodeBlock | TagEnd::MetadataBlock(_) => self.code -= 1,
            TagEnd::Link | TagEnd::Image => self.links -= 1,
            _ => {}
        }
    }

    fn start_block(&mut self, tag: &Tag, bytes: Range<usize>) {
        let is_preamble = match tag {
            Tag::MetadataBlock(_) | Tag::Heading { level: HeadingLevel::H1, .. } => true,
            Tag::HtmlBlock => self.source[bytes.clone()].trim() != BEGIN,
            _ => false,
        };
        if !is_preamble {
            self.outline.body.get_or_insert(whole_lines(self.source, bytes.clone()).start);
        }
        if !matches!(tag, Tag::List(_) | Tag::CodeBlock(_)) && self.outline.opening.len() < 4 {
            self.outline.opening.push(bytes.clone());
        }
        if matches!(tag, Tag::Heading { .. }) {
            self.heading = bytes.clone();
        }
        self.lead_in = std::mem::replace(&mut self.last_block, bytes);
    }

    fn start_passage(&mut self, bytes: Range<usize>, depth: usize) {
        let parent = self.inside.last().map(|&parent| &self.outline.passages[parent]);
        let lead_in =
            parent.map_or(self.lead_in.clone(), |parent| parent.bytes.start..parent.nested.unwrap_or(bytes.start));
        self.inside.push(self.outline.passages.len());
        self.outline.passages.push(Passage {
            bytes: whole_lines(self.source, bytes),
            depth,
            lead_in,
            heading: self.heading.clone(),
            ..Passage::default()
        });
    }

    fn text(&mut self, bytes: Range<usize>) {
        let (before, words) = (&self.source[..bytes.start], &self.source[bytes.clone()]);
        if before.ends_with('\\') && self.text_end < bytes.start {
            self.outline.escapes.push(bytes.start - 1);
        }
        self.text_end = bytes.end;
        if self.source[bytes.start..].starts_with("<<<<<<< ") && (before.is_empty() || before.ends_with(['\n', '\r'])) {
            self.outline.conflict.get_or_insert(bytes.start);
        }
        if self.links > 0 {
            return;
        }
        let imports = words.match_indices('@').filter_map(|(at, _)| import_at(self.source, bytes.start + at));
        self.outline.imports.extend(imports);
        if let Some(&passage) = self.inside.last() {
            self.outline.passages[passage].has_prose |=
                words.split_whitespace().any(|word| !word.starts_with('@') && word.contains(char::is_alphanumeric));
        }
    }

    fn note_id(&mut self, html: Range<usize>) {
        let Some(length) = self.source[html.clone()].find("-->").map(|at| at + "-->".len()) else { return };
        let comment = html.start..html.start + length;
        let collapsed = text::collapse(&self.source[comment.clone()]);
        let digits = collapsed.strip_prefix("<!-- id:").and_then(|rest| rest.strip_suffix(" -->"));
        let Some(id) = digits.and_then(|digits| digits.parse().ok()) else { return };
        let lines = whole_lines(self.source, html);
        let passage = match self.inside.last() {
            Some(&open) => self.outline.passages.get_mut(open),
            // Rewrapping can leave the comment on a line of its own, where it ends the list.
            None => self.outline.passages.last_mut().filter(|last| last.bytes.end == lines.start && last.id.is_none()),
        };
        if let Some(passage) = passage {
            passage.bytes.end = passage.bytes.end.max(lines.end);
            passage.id = Some((id, comment));
        }
    }
}

/// The path after the `@` at `at`, if that starts a word. Emphasis and a closing stop or comma are no part of it.
fn import_at(source: &str, at: usize) -> Option<String> {
    let before = source[..at].trim_end_matches(['*', '_']);
    if before.ends_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let path = source[at + 1..].split(|c: char| c.is_whitespace() || c == '#').next()?;
    Some(path.trim_end_matches(['*', '_', '.', ',']).to_owned())
}

/// The lines that `bytes` touch, with the last one's end and without blank ones around them.
fn whole_lines(source: &str, bytes: Range<usize>) -> Range<usize> {
    let content = &source[bytes.clone()];
    let first = bytes.end - content.trim_ascii_start().len();
    let last = (bytes.start + content.trim_ascii_end().len()).max(first);
    let start = source[..first].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    let end = source[last..].find(['\n', '\r']).map_or(source.len(), |at| last + at + 1);
    start..end + usize::from(source[..end].ends_with('\r') && source[end..].starts_with('\n'))
}
