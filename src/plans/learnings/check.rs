//! Finding what is wrong with a learnings file, including what its schema cannot.

use std::path::Path;

use super::derived;
use super::document::{Document, MARKED};
use crate::files::cache::read_whole;
use crate::files::encoding::{self, Encoding};
use crate::files::json::Json;
use crate::files::place::{Place, Warning};
use crate::plans::learning::is_duplicated;
use crate::plans::plan::{Identity, Plan};
use crate::plans::validate::validate;
use crate::text;
use crate::text::mask;

/// Without its `plan`, a file's anchors and `derived` cannot be checked.
pub fn check(path: &Path, plan: Option<&Plan>, private_names: &[String]) -> Vec<Warning> {
    let faults = match read_whole(path).map(|bytes| encoding::decode_exactly(&bytes)) {
        Err(error) => vec![(0, format!("it cannot be read: {error}"))],
        Ok(Err(line)) => vec![(line, "it is not UTF-8".to_owned())],
        Ok(Ok((source, encoding))) => {
            let mut faults = Document::parse(&source)
                .map_or_else(|fault| vec![fault], |document| faults(&document, &source, plan, private_names));
            faults.extend((encoding != Encoding::Utf8).then(|| (1, MARKED.to_owned())));
            faults
        }
    };
    let mut found: Vec<Warning> =
        faults.into_iter().map(|(line, message)| Warning { place: Place::new(path, line), message }).collect();
    found.sort();
    found
}

fn faults(document: &Document, source: &str, plan: Option<&Plan>, private_names: &[String]) -> Vec<(u64, String)> {
    let mut faults = document.breaches();
    let entries = document.entries();
    for entry in entries.iter().filter(|entry| !entry.id.is_empty()) {
        let invalid = validate(&entry.lesson.to_draft(), plan, private_names).err().unwrap_or_default();
        let repeated = is_duplicated(&entries, &entry.id).then(|| "this id is used more than once".to_owned());
        let messages = repeated.into_iter().chain(invalid.iter().map(|fault| fault.describe()));
        faults.extend(messages.map(|message| (entry.line, format!("{}: {message}", text::safe_start(&entry.id, 20)))));
    }
    let line_of = |value: Json| {
        if value.exists() { encoding::line_at(source, value.range_in(source).start) } else { 1 }
    };
    let written = document.root.get("derived");
    for item in written.items().into_iter().filter(|item| !mask::secrets(&item.get("reason").words()).is_empty()) {
        faults.push((
            line_of(item),
            format!(
                "derived: the reason of event #{} holds a secret, copied from the journal",
                item.get("seq").count().unwrap_or(0)
            ),
        ));
    }
    let Some(plan @ Plan { identity: Identity::Known { plan: name, generation, contract_id }, .. }) = plan else {
        return faults;
    };
    for (key, expected) in [("plan", name.as_str()), ("generation", generation), ("contract_id", contract_id)] {
        let value = document.root.get(key);
        faults.extend(
            (value.exists() && !value.is(expected))
                .then(|| (line_of(value), format!("`{key}` is not this plan's, which is {expected}"))),
        );
    }
    match derived::of(plan, true) {
        Ok(fresh) if document.has_derived(&fresh) => {}
        Ok(_) => {
            faults.push((line_of(written), "`derived` is stale; `dwp-tui learn sync` brings it up to date".to_owned()))
        }
        Err(problem) => faults.push((line_of(written), format!("`derived` cannot be checked: {}", problem.cause))),
    }
    faults
}
