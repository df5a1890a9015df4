//! Markdown as the screen shows it: paragraphs with styled ranges, and none of the marks.

use pulldown_cmark::{Alignment, Event, LinkType, Options, Tag, TagEnd};
use unicode_width::UnicodeWidthStr;

use super::controls::clean;
use super::doc::{Doc, Markup, Para, Shape, Style, Tone};
use super::markdown;
use super::wording::join;

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_TASKLISTS).union(Options::ENABLE_STRIKETHROUGH);
const COLUMN_GAP: &str = "  ";
/// Deeper lists and quotes are drawn at this depth, which leaves room for their text.
const DEEPEST: usize = 8;

/// What the screen draws for `para`: the blocks of its Markdown, its inline Markdown styled, or itself.
pub fn para(para: &Para, width: usize) -> Vec<Para> {
    if para.shape != Shape::Markdown {
        return vec![if para.markup == Markup::Inline { inline(para) } else { para.clone() }];
    }
    let mut blocks = markdown(&para.text, width.saturating_sub(2 * usize::from(para.depth))).paras;
    let label = join([&para.lead, &para.meta], COLUMN_GAP);
    if !label.is_empty() {
        blocks.insert(0, Para { tone: Tone::Dim, ..Para::new(Shape::Text, label) });
    }
    for (at, block) in blocks.iter_mut().enumerate() {
        block.depth = block.depth.saturating_add(para.depth);
        block.gap_above |= at == 0 && para.gap_above;
        if block.tone == Tone::Plain {
            block.tone = para.tone;
        }
    }
    blocks
}

/// The blocks of `source`. A table that needs more than `width` cells becomes a list of its rows.
///
/// Its headings are strong text, so that they cannot pass for ours, and its line breaks are kept,
/// since neither people in a chat nor agents wrap their lines.
pub fn markdown(source: &str, width: usize) -> Doc {
    let source = clean(source);
    let mut blocks = Blocks { width, ..Blocks::default() };
    for (event, range) in markdown::events(&source, OPTIONS) {
        let is_inside_word = source[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric());
        blocks.take(event, &source[range], is_inside_word);
    }
    blocks.close();
    blocks.doc
}

/// For Markdown that was cut from the middle and joined into one line, and so cannot be parsed.
pub fn without_marks(passage: &str) -> String {
    let is_mark = |word: &str| {
        word.starts_with("```") || word.chars().all(|c| c == '#') || word.starts_with("|-") || word.starts_with("---")
    };
    join(passage.split(' ').filter(|word| !is_mark(word)), " ").replace("**", "").replace('`', "")
}

fn inline(para: &Para) -> Para {
    // After a word, nothing in a line can open a block.
    const GUARD: &str = "x ";
    let mut styled = Para { text: String::new(), markup: Markup::Plain, ..para.clone() };
    for (at, line) in clean(&para.text).lines().enumerate() {
        styled.append(if at == 0 { "" } else { "\n" }, Style::default());
        for block in markdown(&format!("{GUARD}{line}"), 0).paras {
            for (at, (words, style)) in block.runs().into_iter().enumerate() {
                styled.append(if at == 0 { words.get(GUARD.len()..).unwrap_or_default() } else { words }, style);
            }
        }
    }
    styled
}

#[derive(Default)]
struct Blocks {
    doc: Doc,
    width: usize,
    /// The paragraph, item or cell that text goes to.
    open: Option<Para>,
    /// The next number of each open list; none for bullets.
    lists: Vec<Option<u32>>,
    quotes: usize,
    /// For each open span, the style inside it and the text that follows it.
    spans: Vec<(Style, String)>,
    table: Table,
    /// Whether the next paragraph starts a new block.
    gap: bool,
}

impl Blocks {
    /// `source` is what the event was read from.
    fn take(&mut self, event: Event, source: &str, is_inside_word: bool) {
        let style = self.style();
        match event {
            // These marks are part of a name or a sum: `__init__`, `a*b*c`.
            Event::Start(Tag::Strong) if source.starts_with('_') && !source.contains(' ') => self.keep_marks("__"),
            Event::Start(Tag::Emphasis) if is_inside_word => self.keep_marks("*"),
            Event::Start(Tag::Strikethrough) if !source.starts_with("~~") => self.keep_marks("~"),
            Event::Start(Tag::Strong) => self.spans.push((Style { strong: true, ..style }, String::new())),
            Event::Start(Tag::Emphasis) => self.spans.push((Style { emphasis: true, ..style }, String::new())),
            Event::Start(Tag::Strikethrough) => self.spans.push((Style { struck: true, ..style }, String::new())),
            // A terminal cannot show the picture, and whoever typed this may have meant the syntax.
            Event::Start(Tag::Image { dest_url, .. }) => {
                self.write("![", style);
                self.spans.push((style, format!("]({dest_url})")));
            }
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let is_hidden = link_type != LinkType::Autolink && source.matches(&*dest_url).count() < 2;
                let address = (dest_url.starts_with("http") && is_hidden).then(|| format!(" ({dest_url})"));
                self.spans.push((Style { link: true, ..style }, address.unwrap_or_default()));
            }
            Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image) => {
                let (_, after) = self.spans.pop().unwrap_or_default();
                self.write(&after, self.style());
            }
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Code(words) => self.write(&words, Style { code: true, ..style }),
            Event::InlineHtml(tag) if ["<br>", "<br/>", "<br />"].contains(&&*tag) => self.write(" ", style),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => self.write(&words, style),
            Event::SoftBreak | Event::HardBreak => self.write("\n", Style::default()),
            Event::TaskListMarker(done) => self.write(if done { "✓ " } else { "☐ " }, style),
            Event::Rule => {
                self.start_block();
                let line = "─".repeat(self.room().min(40));
                self.open(Shape::Text).tone(Tone::Dim).text = line;
                self.close();
            }
            Event::InlineMath(_) | Event::DisplayMath(_) | Event::FootnoteReference(_) => self.write(source, style),
        }
    }

    fn start(&mut self, tag: Tag) {
        let item_is_empty = self.open.as_ref().is_some_and(|item| item.text.is_empty());
        match tag {
            Tag::Paragraph if item_is_empty => {}
            Tag::Item => {
                self.close();
                let number = self.lists.last_mut().and_then(|next| next.replace((*next)?.saturating_add(1)));
                let depth = self.lists.len().saturating_sub(1).min(DEEPEST) as u8;
                self.open(number.map_or(Shape::Bullet, Shape::Numbered)).depth(depth);
            }
            Tag::TableHead | Tag::TableRow => self.table.rows.push(Vec::new()),
            Tag::TableCell => self.open = Some(Para::new(Shape::Text, "")),
            _ => self.start_block(),
        }
        match tag {
            Tag::Heading { .. } => _ = self.open(Shape::Text).tone(Tone::Strong),
            Tag::CodeBlock(_) => _ = self.open(Shape::Verbatim),
            Tag::List(first) => self.lists.push(first.map(|first| first as u32)),
            Tag::BlockQuote(_) => self.quotes += 1,
            Tag::Table(alignments) => self.table.alignments = alignments,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        if tag == TagEnd::TableCell {
            if let Some(row) = self.table.rows.last_mut() {
                row.extend(self.open.take());
            }
            return;
        }
        self.close();
        match tag {
            TagEnd::List(_) => _ = self.lists.pop(),
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::Table => {
                for line in std::mem::take(&mut self.table).lines(self.room()) {
                    let placed = self.open(line.shape);
                    *placed = Para {
                        depth: placed.depth + line.depth,
                        quotes: placed.quotes,
                        gap_above: placed.gap_above,
                        ..line
                    };
                    self.close();
                }
            }
            _ => {}
        }
    }

    /// The blocks inside a list stay close together, and so do a heading and its text.
    fn start_block(&mut self) {
        self.close();
        self.gap = self.lists.is_empty() && self.doc.paras.last().is_some_and(|last| last.tone != Tone::Strong);
    }

    fn open(&mut self, shape: Shape) -> &mut Para {
        self.open.insert(Para {
            depth: self.lists.len().min(DEEPEST) as u8,
            quotes: self.quotes.min(DEEPEST) as u8,
            gap_above: std::mem::take(&mut self.gap),
            ..Para::new(shape, "")
        })
    }

    fn close(&mut self) {
        let Some(mut para) = self.open.take() else { return };
        if para.shape == Shape::Verbatim {
            let code = std::mem::take(&mut para.text);
            for line in code.lines() {
                self.doc.paras.push(Para { text: line.to_owned(), ..para.clone() });
                para.gap_above = false;
            }
            return;
        }
        if para.styles.is_empty() {
            para.text.truncate(para.text.trim_end_matches('\n').len());
        }
        self.doc.paras.push(para);
    }

    /// The cells that are left beside the margins of lists and quotes.
    fn room(&self) -> usize {
        self.width.saturating_sub(2 * (self.lists.len() + self.quotes))
    }

    fn style(&self) -> Style {
        self.spans.last().map(|(style, _)| *style).unwrap_or_default()
    }

    fn keep_marks(&mut self, marks: &str) {
        self.write(marks, self.style());
        self.spans.push((self.style(), marks.to_owned()));
    }

    fn write(&mut self, words: &str, style: Style) {
        let para = match &mut self.open {
            Some(para) => para,
            None => self.open(Shape::Text),
        };
        // An entity such as `&#27;` can stand for a control.
        para.append(&clean(words), style);
    }
}

#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    /// The header first.
    rows: Vec<Vec<Para>>,
}

impl Table {
    fn lines(&self, room: usize) -> Vec<Para> {
        let widest = |at: usize| self.rows.iter().filter_map(|row| row.get(at)).map(|cell| cell.text.width()).max();
        let widths: Vec<usize> = (0..self.alignments.len()).filter_map(widest).collect();
        let total = widths.iter().sum::<usize>() + COLUMN_GAP.len() * widths.len().saturating_sub(1);
        if total > room && self.rows.len() > 1 {
            return self.as_list();
        }
        let mut lines: Vec<Para> = self.rows.iter().map(|row| self.aligned(row, &widths)).collect();
        if let Some(header) = lines.first_mut() {
            header.tone = Tone::Strong;
            let rule = join(widths.iter().map(|&width| "─".repeat(width)), COLUMN_GAP);
            lines.insert(1, Para { tone: Tone::Dim, ..Para::new(Shape::Text, rule) });
        }
        lines
    }

    fn aligned(&self, row: &[Para], widths: &[usize]) -> Para {
        let (mut line, mut owed) = (Para::new(Shape::Text, ""), 0);
        for ((cell, width), alignment) in row.iter().zip(widths).zip(&self.alignments) {
            let spare = width - cell.text.width();
            let before = if *alignment == Alignment::Right { spare } else { 0 };
            line.append(&" ".repeat(owed + before), Style::default());
            cell.runs().into_iter().for_each(|(words, style)| line.append(words, style));
            owed = spare - before + COLUMN_GAP.len();
        }
        line
    }

    /// Each row's first cell as an item, with the others below it, each after its column's name.
    fn as_list(&self) -> Vec<Para> {
        let cells = self.rows[1..].iter().flat_map(|row| row.iter().zip(&self.rows[0]).enumerate());
        cells
            .filter(|(at, (cell, _))| *at == 0 || !cell.text.is_empty())
            .map(|(at, (cell, name))| {
                let lead = if name.text.is_empty() { String::new() } else { format!("{}:", name.text) };
                let (shape, depth) = if at == 0 { (Shape::Bullet, 0) } else { (Shape::Text, 1) };
                Para { shape, depth, lead, ..cell.clone() }
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One line for each paragraph, with its place before it.
    fn outline(source: &str, width: usize) -> String {
        let line = |para: &Para| {
            let marker = match para.shape {
                Shape::Bullet => "• ".to_owned(),
                Shape::Numbered(number) => format!("{number}) "),
                Shape::Verbatim => "│ ".to_owned(),
                _ => String::new(),
            };
            let margin = "▎".repeat(para.quotes.into()) + &"  ".repeat(para.depth.into());
            let gap = if para.gap_above { "\n" } else { "" };
            format!("{gap}{margin}{marker}{}\n", join([&para.lead, &para.text], " "))
        };
        markdown(source, width).paras.iter().map(line).collect()
    }

    #[test]
    fn blocks_keep_their_structure_and_lose_their_marks() {
        let source = "## Done\n\nTwo *things*:\n\n3. **Tides**\n   - [x] neaps\n4. Run\n   ```sh\n   make\n\n     test\n   ```\n\n> Mind `low` water";
        assert_eq!(
            outline(source, 80),
            "Done\nTwo things:\n\n3) Tides\n  • ✓ neaps\n4) Run\n  │ make\n  │ \n  │   test\n\n▎Mind low water\n"
        );
    }

    #[test]
    fn a_table_is_aligned_where_it_fits_and_a_list_where_it_does_not() {
        let source = "| Port | Height |\n|---|--:|\n| `東京` | 2 |\n| Dover | 6.75 |";
        assert_eq!(outline(source, 13), "Port   Height\n─────  ──────\n東京        2\nDover    6.75\n");
        assert_eq!(outline(source, 12), "• Port: 東京\n  Height: 2\n• Port: Dover\n  Height: 6.75\n");
    }

    #[test]
    fn inline_marks_become_styles_and_open_no_block() {
        let mut line = Para::new(Shape::Bullet, "# **Mind `this`** in [the log](https://example.org/1)");
        let shown = para(line.inline_markdown(), 80);
        let (plain, strong) = (Style::default(), Style { strong: true, ..Style::default() });
        assert_eq!(
            shown[0].runs(),
            [
                ("# ", plain),
                ("Mind ", strong),
                ("this", Style { code: true, ..strong }),
                (" in ", plain),
                ("the log", Style { link: true, ..plain }),
                (" (https://example.org/1)", plain)
            ]
        );
    }

    #[test]
    fn what_only_looks_like_a_mark_stays_and_no_control_gets_through() {
        let words = "__init__.py has Vec<T>, a*b*c and *.rs";
        assert_eq!(outline(words, 80).trim_end(), words);
        assert_eq!(outline("a&#27;b&#x202e;c", 80), "abc\n");
    }
}
