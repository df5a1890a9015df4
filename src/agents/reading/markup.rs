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
