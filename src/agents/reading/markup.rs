//! The tags that agents put around their own text in a message. They are not XML: nothing in them is escaped.

/// What lies between the first `<tag>` and the last `</tag>`, trimmed.
pub fn between<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0.trim())
}

/// `text` with `replacement` for each whole element of this name. Both of its tags may have attributes.
pub fn replace_elements(text: String, name: &str, replacement: &str) -> String {
    if !text.contains('<') {
        return text;
    }
    let (opens, closes) = (format!("<{name}"), format!("</{name}"));
    let (mut out, mut rest) = (String::new(), text.as_str());
    while let Some((before, inside)) = rest.split_once(&opens)
        && let Some((_, closing)) = inside.split_once(&closes)
        && let Some((_, after)) = closing.split_once('>')
    {
        out.extend([before, replacement]);
        rest = after;
    }
    out + rest
}

/// How the names of the elements that programs file as the user's end, after a `-` or a `_`.
const NOTICES: [&str; 6] = ["event", "notification", "notice", "reminder", "context", "instructions"];

/// Whether `message` holds nothing but notices such as `<ci-monitor-event>…</ci-monitor-event>`, and perhaps comments.
/// Agents and their plug-ins keep adding these, so they are known by their shape.
pub fn is_notice(message: &str) -> bool {
    let Some(mut rest) = after_notice(message.trim()) else { return false };
    let after_comment = |text| Some(str::split_once(str::strip_prefix(text, "<!--")?, "-->")?.1.trim_start());
    while let Some(after) = after_notice(rest).or_else(|| after_comment(rest)) {
        rest = after;
    }
    rest.is_empty()
}

fn after_notice(text: &str) -> Option<&str> {
    let name = text.strip_prefix('<')?.split(['>', ' ', '\n']).next()?;
    name.rsplit_once(['-', '_']).filter(|(_, kind)| NOTICES.contains(kind))?;
    Some(text.split_once(&format!("</{name}>"))?.1.trim_start())
}

/// `/init`, as against `/review the rounding` or `/etc/hosts`.
pub fn is_bare_command(message: &str) -> bool {
    message.trim().strip_prefix('/').is_some_and(|name| {
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    })
}

#[test]
fn a_notice_is_a_message_of_nothing_else() {
    assert!(is_notice("<build-event id=\"4\">Red.</build-event>\n<x_reminder>Go on</x_reminder> <!-- PLUGIN -->"));
    for typed in ["<build-event>Red.</build-event> why?", "<context>Tides</context>", "<my-button>Go</my-button>", ""] {
        assert!(!is_notice(typed), "{typed}");
    }
}
