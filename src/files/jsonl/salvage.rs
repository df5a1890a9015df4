//! Making a record of a broken one: JSON built by hand, with quotes unescaped or its end cut off.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::value::RawValue;

use crate::files::json::{quote, unescape};
use crate::text::pattern;

/// An added member, which names the member whose value ended early.
pub const CUT_OFF: &str = "(cut off)";
/// No record has more, and each costs a search.
const MOST_MEMBERS: usize = 48;

static KEY: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(r#""(\w{1,64})"\s*:\s*"#));
/// What follows a value: the next key (perhaps cut short), the closing brace, or nothing.
const AFTER_VALUE: &str = r#"(?:\s*,\s*"\w{1,64}"\s*:|\s*,?\s*(?:\}[ \t\r,]*(?:\n|$)|"\w*"?\s*$|$))"#;
static STRING_END: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(&format!(r#""{AFTER_VALUE}"#)));
static ARRAY_END: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(&format!(r"\]{AFTER_VALUE}")));
static BETWEEN_STRINGS: LazyLock<Regex> = LazyLock::new(|| pattern::ascii(r#""\s*,\s*""#));

/// A well-formed object of the top-level members that can be told in `broken`.
pub fn mend(broken: &str) -> String {
    let mut members: Vec<(&str, String)> = Vec::new();
    let mut rest = broken;
    for _ in 0..MOST_MEMBERS {
        let Some(key) = KEY.captures(rest.as_bytes()) else { break };
        let name = key.get(1).map_or("", |name| &rest[name.range()]);
        let Some((value, length)) = value(&rest[key.get_match().end()..]) else { break };
        let is_cut_off = !rest[key.get_match().end()..][..length].trim_end().ends_with(['"', ']']);
        rest = &rest[key.get_match().end() + length..];
        members.extend((is_cut_off && rest.is_empty()).then(|| (CUT_OFF, quote(name))));
        if members.iter().all(|(known, _)| *known != name) {
            members.push((name, value));
        }
    }
    format!("{{{}}}", members.iter().map(|(name, value)| format!("\"{name}\":{value}")).collect::<Vec<_>>().join(","))
}

/// The value at the start of `source` as JSON, and how long it is there.
/// Nothing after a broken object can be trusted to be top-level.
fn value(source: &str) -> Option<(String, usize)> {
    if let Some(body) = source.strip_prefix('"') {
        let end = string_end(body);
        return Some((requote(body[..end].trim_end_matches(['\r', '\n'])), source.len().min(end + 2)));
    }
    if let Some(whole) = well_formed(source) {
        return Some((whole.to_owned(), whole.len()));
    }
    match source.strip_prefix('[').map(|inside| inside.trim_start().strip_prefix('"')) {
        Some(Some(strings)) => {
            let end = ARRAY_END.find(strings.as_bytes()).map_or(strings.len(), |end| end.start());
            let body = strings[..end].trim_end();
            let items = BETWEEN_STRINGS
                .split(body.strip_suffix('"').unwrap_or(body).as_bytes())
                .map(|item| requote(&String::from_utf8_lossy(item)));
            Some((format!("[{}]", items.collect::<Vec<_>>().join(",")), source.len() - strings.len() + end))
        }
        // A bare word, such as the `NaN` that Python writes.
        None if !source.is_empty() && !source.starts_with('{') => {
            let word = source.split([',', '}', '"', '\n']).next().unwrap_or_default().trim_end();
            Some((quote(word), word.len()))
        }
        _ => None,
    }
}

/// One backslash that escapes nothing shows that none was meant to, as in a Windows path.
fn requote(body: &str) -> String {
    let is_literal = body
        .replace(r"\\", "")
        .split('\\')
        .skip(1)
        .any(|after| after.starts_with(|c: char| c.is_alphabetic() && !"bfnrtu".contains(c)));
    quote(&if is_literal { body.into() } else { unescape(body) })
}

fn well_formed(source: &str) -> Option<&str> {
    Some(serde_json::Deserializer::from_str(source).into_iter::<&RawValue>().next()?.ok()?.get())
}

/// The quote that ends a string, passing over any whole object quoted inside it.
fn string_end(body: &str) -> usize {
    let mut from = 0;
    for _ in 0..MOST_MEMBERS {
        let Some(end) = STRING_END.find_at(body.as_bytes(), from).map(|end| end.start()) else { break };
        let quoted =
            body[from..end].find("{\"").and_then(|at| Some(from + at + well_formed(&body[from + at..])?.len()));
        match quoted {
            Some(after) => from = after,
            None => return end,
        }
    }
    body.len()
}
