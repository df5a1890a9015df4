//! Writing a document as Markdown in which quoted text stays text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::controls::clean;
use super::doc::{Doc, Para, Shape};
use super::wording::{collapse, join};

pub fn titled(title: &str, doc: &Doc) -> String {
    format!("# {}\n\n{}", escape(&collapse(title)), render(doc))
}

pub fn render(doc: &Doc) -> String {
    let is_item = |shape: Shape| matches!(shape, Shape::Bullet | Shape::Numbered(_) | Shape::Field(_) | Shape::Key);
    let mut out = String::new();
    let mut previous: Option<Shape> = None;
    // The column in which the text of each open item starts. What is nested in an item starts there too.
    let mut columns: Vec<usize> = Vec::new();
    for para in doc.paras.iter().filter(|para| !para.text.trim().is_empty()) {
        let can_nest = is_item(para.shape) || para.shape == Shape::Markdown;
        columns.truncate(if can_nest { para.depth.into() } else { 0 });
        let margin = " ".repeat(columns.last().copied().unwrap_or(0));
        let joins = |before: Shape| {
            is_item(before) && (is_item(para.shape) || !margin.is_empty() && para.lead.is_empty())
                || before == Shape::Verbatim && para.shape == before
                || before == Shape::Heading
        };
        if previous.is_some_and(|before| !joins(before)) {
            out.push('\n');
        }
        let colon = if matches!(para.shape, Shape::Field(_)) && !para.lead.is_empty() { ":" } else { "" };
        let lead = format!("{}{colon}", para.lead);
        let meta = if para.meta.is_empty() { String::new() } else { format!("({})", para.meta) };
        let marker = margin + &marker(para.shape);
        if para.shape == Shape::Markdown {
            write_lines(&mut out, &marker, &join([lead, meta], " "));
            write_quoted(&mut out, &marker, &para.text);
        } else {
            write_lines(&mut out, &marker, &words(para, &lead, &meta));
        }
        columns.extend(is_item(para.shape).then_some(marker.len()));
        previous = Some(para.shape);
    }
    out
}

fn marker(shape: Shape) -> String {
    match shape {
        Shape::Heading => "## ".to_owned(),
        Shape::Subheading => "### ".to_owned(),
        Shape::Text | Shape::Markdown => String::new(),
        Shape::Verbatim => "> ".to_owned(),
        Shape::Numbered(number) => format!("{number}. "),
        Shape::Bullet | Shape::Field(_) | Shape::Key => "- ".to_owned(),
    }
}

fn words(para: &Para, lead: &str, meta: &str) -> String {
    let whole = join([lead, &para.text, meta], " ");
    if matches!(para.shape, Shape::Heading | Shape::Subheading) { collapse(&whole) } else { whole }
}

fn write_lines(out: &mut String, marker: &str, words: &str) {
    let hanging = " ".repeat(marker.len());
    for (at, line) in words.lines().map(str::trim).filter(|line| !line.is_empty()).enumerate() {
        out.extend([if at == 0 { marker } else { &hanging }, &escape(line), "\n"]);
    }
}

/// The most that is parsed as Markdown, which can take a hundred times its size in memory.
pub const LIMIT: usize = 4 << 20;

/// The one way to parse Markdown. A file over [`LIMIT`] is refused as it is read, and any other such text is one
/// block of code.
pub fn events(source: &str, options: Options) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let is_parsed = source.len() <= LIMIT;
    let parsed = is_parsed.then(|| Parser::new_ext(source, options).into_offset_iter());
    let code = [
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::Text(source.into()),
        Event::End(TagEnd::CodeBlock),
    ];
    let code = code.into_iter().filter(move |_| !is_parsed).map(|event| (event, 0..source.len()));
    parsed.into_iter().flatten().chain(code)
}

/// A block quote ends where its lines do, so a fence that was left open cannot swallow what follows.
fn write_quoted(out: &mut String, margin: &str, source: &str) {
    let source = clean(source);
    let source = source.trim_matches('\n');
    let quoted = |body: &str, margin: &str| -> String {
        body.lines().flat_map(|line| [margin, if line.is_empty() { ">" } else { "> " }, line, "\n"]).collect()
    };
    let (mut body, mut from) = (String::with_capacity(source.len()), 0);
    let is_too_long = source.len() > LIMIT;
    for (range, replacement) in defusing_edits(if is_too_long { "" } else { source }) {
        body.extend([&source[from..range.start], &replacement]);
        from = range.end;
    }
    body.push_str(&source[from..]);
    // An edit can change how the lines after it are read. Inside a fence nothing acts at all.
    if is_too_long || !defusing_edits(&quoted(&body, "")).is_empty() {
        let longest = source.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        body = format!("{fence}\n{source}\n{fence}", fence = "`".repeat(longest.max(2) + 1));
    }
    out.push_str(&quoted(&body, margin));
}

/// The edits, in order, that make headings strong text, and HTML, images and link definitions plain text.
fn defusing_edits(source: &str) -> Vec<(Range<usize>, String)> {
    let backslash = |at: usize| (at..at, "\\".to_owned());
    let mut events = Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter();
    let mut edits: Vec<_> = events.reference_definitions().iter().map(|(_, link)| backslash(link.span.start)).collect();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::Heading { .. }) => {
                let inside = events.by_ref().take_while(|(event, _)| !matches!(event, Event::End(TagEnd::Heading(_))));
                let (inside, parts): (Vec<Event>, Vec<Range<usize>>) = inside.unzip();
                let words = parts.into_iter().reduce(|all, part| all.start..all.end.max(part.end));
                let mut words = words.map_or("", |words| &source[words]).to_owned();
                if inside.contains(&Event::Start(Tag::Strong)) {
                    words = words.replace("**", "");
                }
                let end = range.start + source[range.clone()].trim_end().len();
                let strong = if words.is_empty() { words } else { escape(&format!("**{words}**")) };
                edits.push((range.start..end, strong));
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                edits.extend(source[range.clone()].match_indices('<').map(|(at, _)| backslash(range.start + at)));
            }
            Event::Start(Tag::Image { .. }) => edits.push(backslash(range.start)),
            _ => {}
        }
    }
    edits.sort_by_key(|(range, _)| range.start);
    edits.dedup_by(|next, kept| next.0.start < kept.0.end);
    edits
}

/// Escapes one line. Models read the result raw, so only what could open a block, a link or HTML is
/// touched. Code spans and emphasis are left, since `__init__.py` must reach an agent as it is.
pub fn escape(line: &str) -> String {
    let has_plain_spans = !line.contains("``") && !line.contains("\\`");
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let mut out = String::with_capacity(line.len() + 4);
    let (mut previous, mut in_code) = (' ', false);
    for (at, c) in line.char_indices() {
        let rest = &line[at + c.len_utf8()..];
        let next = rest.chars().next().unwrap_or(' ');
        let bounds_span = c == '`' && has_plain_spans && (in_code || rest.contains('`'));
        in_code ^= bounds_span;
        let acts = match c {
            '`' => !bounds_span,
            _ if in_code => false,
            '#' | '>' | '|' | '[' if at == 0 => true,
            '-' | '+' | '*' | '_' | '=' | '~' | ':' if at == 0 => {
                next == ' ' || line.starts_with("~~~") || !line.contains(char::is_alphanumeric)
            }
            '.' | ')' => at > 0 && at == digits && next == ' ',
            '\\' => next == ' ' || next.is_ascii_punctuation(),
            '<' => next != ' ',
            '&' => next == '#' || rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).starts_with(';'),
            '(' => previous == ']',
            // An agent reads `@path` in its instructions as a file to import.
            '@' => previous == ' ' && next != ' ',
            _ => false,
        };
        out.extend(acts.then_some('\\'));
        out.push(c);
        previous = c;
    }
    out
}
