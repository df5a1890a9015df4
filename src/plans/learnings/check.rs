//! Finding what is wrong with a learnings file, including what its schema cannot.

use std::path::Path;

use super::derived::{self, Strictness};
use super::document::{Document, HAS_BOM};
use crate::files::encoding::{self, Encoding};
use crate::files::json::Json;
use crate::files::place::{Place, Warning};
use crate::files::trust::Trust;
use crate::files::whole::read_bytes;
use crate::files::workspace::Workspace;
use crate::plans::entry::{self, Entry};
use crate::plans::plan::{Identity, Plan, REPORT_IS_BEHIND};
use crate::plans::read::journal::LIVE_JOURNAL;
use crate::plans::validate::{self, validate};
use crate::text::{self, mask};

/// A line of the file, and what is wrong there.
type LineFault = (u64, String);

#[derive(Debug, Default)]
pub struct FileCheck {
    pub faults: Vec<Warning>,
    /// The file is sound, but may not be what the user expects.
    pub cautions: Vec<Warning>,
}

/// Without its `plan`, a file's anchors and `derived` cannot be checked.
pub fn check(path: &Path, plan: Option<&Plan>, workspace: &Workspace) -> FileCheck {
    let (private_names, trust) = (&workspace.homes.private_names, &workspace.trust);
    let (mut faults, mut cautions): (Vec<LineFault>, Vec<LineFault>) = (Vec::new(), Vec::new());
    let bytes = trust.check(path).map_err(Into::into).and_then(|()| read_bytes(path));
    match bytes.map(|bytes| encoding::decode_exactly(&bytes)) {
        Err(error) => faults.push((0, format!("it cannot be read: {error}"))),
        Ok(Err(line)) => faults.push((line, "it is not UTF-8".to_owned())),
        Ok(Ok((source, encoding))) => {
            faults.extend((encoding != Encoding::Utf8).then(|| (1, HAS_BOM.to_owned())));
            match Document::parse(&source) {
                Err(fault) => faults.push(fault),
                Ok(document) => {
                    let entries = document.entries();
                    faults.extend(schema_faults(&document));
                    faults.extend(entry_faults(&entries, plan, private_names));
                    faults.extend(private_reasons(&document, &source, private_names));
                    if let Some(plan) = plan {
                        faults.extend(differences(&document, &source, plan, trust));
                        cautions.extend(copied_reasons(&entries, plan));
                    }
                }
            }
        }
    }
    cautions.extend(plan.into_iter().flat_map(|plan| left_out_by_the_method(plan, trust)).map(|caution| (0, caution)));
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let is_behind =
        |plan: &&Plan| modified(&plan.report_path()).is_some_and(|rendered| Some(rendered) < modified(path));
    cautions.extend(plan.filter(is_behind).map(|_| (0, REPORT_IS_BEHIND.to_owned())));
    let [faults, cautions] = [faults, cautions].map(|mut found| {
        found.sort();
        found.into_iter().map(|(line, message)| Warning { place: Place::new(path, line), message }).collect()
    });
    FileCheck { faults, cautions }
}

fn schema_faults(document: &Document) -> impl Iterator<Item = LineFault> {
    let with_consequence = |(line, why)| (line, format!("{why}; the method's aggregate ignores such a file whole"));
    document.breaches().into_iter().map(with_consequence)
}

fn about(entry: &Entry, message: &str) -> LineFault {
    (entry.line, format!("{}: {message}", text::safe_start(&entry.id, 20)))
}

fn entry_faults(entries: &[Entry], plan: Option<&Plan>, private_names: &[String]) -> Vec<LineFault> {
    let repeated = entry::duplicates(entries).filter(|entry| !entry.id.is_empty());
    let mut faults: Vec<LineFault> = repeated.map(|entry| about(entry, "this id is used more than once")).collect();
    for entry in entries.iter().filter(|entry| !entry.id.is_empty()) {
        let invalid = validate(&entry.lesson.to_draft(), plan, private_names).err().unwrap_or_default();
        faults.extend(invalid.iter().map(|fault| about(entry, &fault.describe())));
        for (field, prose) in [("finding", &entry.lesson.finding), ("proposal", &entry.lesson.proposal)] {
            if validate::has_line_break(prose) {
                let why = format!("{field}: a line break, which breaks the table in the plan's report; use one line");
                faults.push(about(entry, &why));
            }
        }
    }
    faults
}

fn copied_reasons(entries: &[Entry], plan: &Plan) -> impl Iterator<Item = LineFault> {
    let copied = |entry: &Entry| validate::copied_reason(&entry.lesson.finding, entry.lesson.seq, plan);
    entries.iter().filter_map(move |entry| Some(about(entry, &copied(entry)?)))
}

/// The ban on secrets and users' paths covers the whole record, yet `derived` copies the journal's words.
fn private_reasons(document: &Document, source: &str, private_names: &[String]) -> Vec<LineFault> {
    let mut line_at = text::lines::line_counter(source);
    let fault = |item: Json| {
        let reason = item.get("reason").text();
        let what = if !mask::secrets(&reason).is_empty() {
            "a secret"
        } else if !validate::user_paths(&reason, private_names).is_empty() {
            "an absolute user path"
        } else {
            return None;
        };
        let seq = item.get("seq").count().unwrap_or(0);
        let why = format!("derived: the reason of event #{seq} holds {what}, copied from the journal");
        Some((line_at(item.range_in(source).start), format!("{why}; take it out of any copy that you share")))
    };
    document.root.get("derived").items().into_iter().filter_map(fault).collect()
}

/// Where the file is not what the method would write for this plan now.
fn differences(document: &Document, source: &str, plan: &Plan, trust: &Trust) -> Vec<LineFault> {
    let Identity::Known { plan: name, generation, contract_id } = &plan.identity else { return Vec::new() };
    let line_of = |value: Json| {
        if value.exists() { text::lines::line_at(source, value.range_in(source).start) } else { 1 }
    };
    let mut faults = Vec::new();
    for (key, expected) in [("plan", name.as_str()), ("generation", generation), ("contract_id", contract_id)] {
        let value = document.root.get(key);
        if value.exists() && !value.is(expected) {
            faults.push((line_of(value), format!("`{key}` is not this plan's, which is {expected}")));
        }
    }
    let stale = match derived::of(plan, Strictness::AsTheMethod, trust) {
        Ok(fresh) if document.has_derived(&fresh.events) => None,
        Ok(_) => Some("`derived` is stale; `dwp-tui learn sync` brings it up to date".to_owned()),
        Err(problem) => Some(format!("`derived` cannot be checked, and the method writes none: {}", problem.cause)),
    };
    faults.extend(stale.map(|why| (line_of(document.root.get("derived")), why)));
    faults
}

/// What the method's own tools pass over in silence.
fn left_out_by_the_method(plan: &Plan, trust: &Trust) -> Vec<String> {
    let mut cautions = Vec::new();
    if let Err(problem) = plan.writable() {
        cautions.push(format!("{}; its anchors are checked, but not `derived`", problem.cause));
    }
    if !plan.folder.parent().is_some_and(|home| home.ends_with(".dwp/plans")) {
        cautions.push("the plan is not under .dwp/plans, so the method's report never refreshes this file".to_owned());
    }
    if let Some(line) = derived::of(plan, Strictness::Lenient, trust).ok().and_then(|derived| derived.stopped_at) {
        cautions.push(format!("line {line} of {LIVE_JOURNAL} is damaged, so `derived` has no friction from after it"));
    }
    let archived = plan.events.iter().filter(|event| event.is_derived() && !event.place.file.ends_with(LIVE_JOURNAL));
    if let count @ 1.. = archived.count() {
        cautions.push(format!("`derived` leaves out {} of the archives", text::count(count, "friction event")));
    }
    cautions
}
