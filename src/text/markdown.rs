//! Writing a document as Markdown in which quoted text stays text.

use super::doc::{Doc, Para, Shape};
use crate::text;

pub fn titled(title: &str, doc: &Doc) -> String {
    format!("# {}\n\n{}", escape(&text::collapse(title)), render(doc))
}

pub fn render(doc: &Doc) -> String {
    let mut out = String::new();
    let mut previous: Option<Shape> = None;
    // An item can be nested only one level below the one before it.
    let mut deepest = 0;
    for para in doc.paras.iter().filter(|para| !para.text.trim().is_empty()) {
        let is_item = |shape: Shape| matches!(shape, Shape::Bullet | Shape::Field(_) | Shape::Key);
        let joins = |before: Shape| {
            is_item(before) && is_item(para.shape)
                || before == Shape::Verbatim && para.shape == before
                || before == Shape::Heading
        };
        if previous.is_some_and(|before| !joins(before)) {
            out.push('\n');
        }
        let depth = para.depth.min(deepest);
        deepest = if is_item(para.shape) { depth + 1 } else { 0 };
        write_para(&mut out, para, depth);
        previous = Some(para.shape);
    }
    out
}

fn write_para(out: &mut String, para: &Para, depth: u8) {
    let marker = match para.shape {
        Shape::Heading => "## ".to_owned(),
        Shape::Subheading => "### ".to_owned(),
        Shape::Text => String::new(),
        Shape::Verbatim => "> ".to_owned(),
        Shape::Bullet | Shape::Field(_) | Shape::Key => "  ".repeat(depth.into()) + "- ",
    };
    let colon = if matches!(para.shape, Shape::Field(_)) { ":" } else { "" };
    let lead = if para.lead.is_empty() { String::new() } else { format!("{}{colon}", para.lead) };
    let meta = if para.meta.is_empty() { String::new() } else { format!("({})", para.meta) };
    let mut whole = text::join([&lead, &para.text, &meta], " ");
    if matches!(para.shape, Shape::Heading | Shape::Subheading) {
        whole = text::collapse(&whole);
    }
    out.push_str(&marker);
    for (at, line) in whole.lines().map(str::trim).filter(|line| !line.is_empty()).enumerate() {
        if at > 0 {
            out.push('\n');
            out.extend(std::iter::repeat_n(' ', marker.len()));
        }
        out.push_str(&escape(line));
    }
    out.push('\n');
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
