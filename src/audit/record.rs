//! What one record of an audit trail is, in either dialect.

use std::borrow::Cow;

use crate::files::json::Object;
use crate::model::correction::CorrectionId;
use crate::model::session::ActivityKind;
use crate::text;

const CORRECTION: &str = "user_correction";

/// The words of the correction that `record` is, exactly as written.
pub fn correction<'a>(record: &Object<'a>) -> Option<Cow<'a, str>> {
    let body = || match record.first(&["correction", "summary", "output", "detail", "text", "principle_extracted"]) {
        words if words.exists() => words.words(),
        // Cut off before its words, it still says what was wrong.
        _ => record
            .first(&["original_claim"])
            .str()
            .map(|claim| format!("This was wrong: {claim}"))
            .unwrap_or_default()
            .into(),
    };
    let action = record.get("action").words();
    // Salvage of a tool record can take keys from the command that it quotes.
    let quotes_one = record.has("tool")
        && record.get("summary").words().contains("{\"")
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
    let output = record.get("output").words();
    let labelled = output.trim_start().split_once([':', '：']).filter(|(label, _)| {
        ["结论", "Conclusion", "conclusion", "CONCLUSION"].contains(&label.trim_end().trim_end_matches(['s', 'S']))
    });
    found.extend(labelled.map(|(_, rest)| text::safe(rest)));
    if record.get("action_type").is("conclusion") && labelled.is_none() {
        found.extend(record.first(&["detail", "output"]).safe());
    }
    found.retain(|words| !is_nothing(words));
    found
}

/// How people fill in a list that has nothing to hold.
pub fn is_nothing(words: &str) -> bool {
    ["", "无", "none", "n/a", "-"].contains(&words.trim().trim_end_matches(['.', '。']).to_lowercase().as_str())
}

/// The record in a line; `None` for a kind that we do not know.
pub fn summary(record: &Object) -> Option<(String, ActivityKind)> {
    let words = |key: &str| record.get(key).words();
    let first = |keys: &[&str]| record.first(keys).words();
    if let Some(original) = correction(record) {
        return Some((
            format!("Correction: {}", text::safe_line(&original)),
            ActivityKind::Said(CorrectionId::of(&original)),
        ));
    }
    let (line, kind) = if record.has("tool") {
        let what = if record.has("summary") || record.has("detail") {
            first(&["summary", "detail"])
        } else {
            text::join([words("input"), words("output")], " → ").into()
        };
        (text::join([words("tool"), what], ": "), ActivityKind::Tool)
    } else if record.has("record_id") {
        (
            text::join([text::join([words("action"), words("record_id")], " ").into(), words("reason")], ": "),
            ActivityKind::Tool,
        )
    } else if record.has("action") {
        (text::join([words("action"), words("output")], " → "), ActivityKind::Remark)
    } else {
        (
            first(&[
                "summary",
                "description",
                "detail",
                "output",
                "conclusion",
                "conclusions",
                "action_type",
                "record_type",
            ])
            .into_owned(),
            ActivityKind::Remark,
        )
    };
    Some((text::safe_line(&line), kind)).filter(|(line, _)| !line.is_empty())
}
