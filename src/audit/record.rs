//! What one record of an audit trail is, in either dialect.

use std::borrow::Cow;

use crate::files::json::{Json, Object};
use crate::files::jsonl::CUT_OFF;
use crate::model::correction::CorrectionId;
use crate::model::session::ActivityKind;
use crate::text;

const CORRECTION: &str = "user_correction";
/// Where a record of no particular kind has its words, the likeliest first.
const TEXT_KEYS: [&str; 8] =
    ["summary", "description", "detail", "output", "conclusion", "conclusions", "action_type", "record_type"];
/// What is nested deeper is shown as the JSON that it is.
const DEEPEST_FIELD: usize = 4;

/// The words of the correction that `record` is, exactly as written.
pub fn correction<'a>(record: &Object<'a>) -> Option<Cow<'a, str>> {
    let body = || match record.first(&["correction", "summary", "output", "detail", "text", "principle_extracted"]) {
        words if words.exists() => words.text(),
        // Cut off before its words, it still says what was wrong.
        _ => record
            .first(&["original_claim"])
            .str()
            .map(|claim| format!("This was wrong: {claim}"))
            .unwrap_or_default()
            .into(),
    };
    let action = record.get("action").text();
    // Salvage of a tool record can take keys from the command that it quotes.
    let quotes_one = record.has("tool")
        && record.get("summary").text().contains("{\"")
        && record.position("summary") < record.position("action_type");
    let words = if record.get("action_type").is(CORRECTION) && !quotes_one {
        body()
    } else if record.has("tool") {
        return None;
    } else if let Some(rest) =
        action.strip_prefix(CORRECTION).and_then(|rest| rest.trim_start().strip_prefix([':', '：']))
    {
        rest.to_owned().into()
    } else if ["action", "record_type", "type"].iter().any(|key| record.get(key).is(CORRECTION)) {
        body()
    } else {
        return None;
    };
    (!words.trim().is_empty()).then_some(words)
}

pub fn conclusions(record: &Object) -> Vec<String> {
    let mut found: Vec<String> =
        ["conclusions", "conclusion"].iter().flat_map(|key| record.get(key).strings()).collect();
    let output = record.get("output").text();
    let labelled = output.trim_start().split_once([':', '：']).filter(|(label, _)| {
        ["结论", "Conclusion", "conclusion", "CONCLUSION"].contains(&label.trim_end().trim_end_matches(['s', 'S']))
    });
    found.extend(labelled.map(|(_, rest)| text::safe(rest)));
    if record.get("action_type").is("conclusion") && labelled.is_none() {
        found.extend(record.first(&["detail", "output"]).safe());
    }
    found.retain(|words| !is_placeholder(words));
    found
}

/// How people fill in a list that has nothing to hold.
pub fn is_placeholder(words: &str) -> bool {
    ["", "无", "none", "n/a", "-"].contains(&words.trim().trim_end_matches(['.', '。']).to_lowercase().as_str())
}

/// The record in a line, not yet safe to show; `None` for a kind that we do not know.
pub fn headline(record: &Object) -> Option<(String, ActivityKind)> {
    let words = |key: &str| record.get(key).text();
    let first = |keys: &[&str]| record.first(keys).text();
    if let Some(original) = correction(record) {
        return Some((format!("Correction: {original}"), ActivityKind::Said(CorrectionId::of(&original))));
    }
    let (line, kind) = if record.has("tool") {
        let what = if record.has("summary") || record.has("detail") {
            first(&["summary", "detail"])
        } else {
            text::join([words("input"), words("output")], " → ").into()
        };
        (text::join([words("tool"), what], ": "), ActivityKind::Routine)
    } else if record.has("record_id") {
        let what = text::join([words("action"), words("record_id")], " ");
        (text::join([what.into(), words("reason")], ": "), ActivityKind::Routine)
    } else if record.has("action") {
        (text::join([words("action"), words("output")], " → "), ActivityKind::Remark)
    } else {
        (first(&TEXT_KEYS).into_owned(), ActivityKind::Remark)
    };
    (!line.trim().is_empty()).then_some((line, kind))
}

/// Where a hook names the agent's conversation, in every record that it writes.
pub const CONVERSATION_KEYS: [&str; 3] = ["session", "session_id", "conversation_id"];

/// Each field that `headline` does not show, as `name: value`. Those whose keys are `known` are left out too.
pub fn other_fields(record: &Object, headline: &str, known: &[&str]) -> Vec<String> {
    let is_shown = |key: &str, value: Json| {
        let can_lead =
            TEXT_KEYS.contains(&key) || ["tool", "action", "record_id", "reason", "correction"].contains(&key);
        // The kind of a record leads only where it has nothing else to say.
        let words = value.text();
        can_lead
            && !words.is_empty()
            && if key.ends_with("_type") { headline == words } else { headline.contains(&*words) }
    };
    let others = record.0.iter().filter(|(key, value)| {
        !["timestamp", CUT_OFF].contains(&&**key) && !known.contains(&&**key) && !is_shown(key, *value)
    });
    others.map(|(key, value)| format!("{key}: {}", plain(*value, DEEPEST_FIELD))).collect()
}

/// A value without JSON's quotes and escapes.
fn plain(value: Json<'_>, depth: usize) -> Cow<'_, str> {
    if depth > 0 && value.is_array() {
        format!("[{}]", text::join(value.items().into_iter().map(|item| plain(item, depth - 1)), ", ")).into()
    } else if depth > 0 && value.is_object() {
        let members = value.object().0.into_iter().map(|(key, inner)| format!("{key}: {}", plain(inner, depth - 1)));
        format!("{{{}}}", text::join(members, ", ")).into()
    } else {
        value.str().filter(|words| !words.is_empty()).unwrap_or(value.0.into())
    }
}
