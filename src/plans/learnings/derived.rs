//! `derived`, by the rules of the method's own tool. They are stricter than our journal reader's:
//! the live journal only, in file order, and no further than its first line that is not an object.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::{Value, json};

use crate::files::encoding;
use crate::files::json::Json;
use crate::files::trust::Trust;
use crate::files::whole::FILE_LIMIT;
use crate::plans::plan::Plan;
use crate::plans::read::journal::{LIVE_JOURNAL, friction_reason};
use crate::text::problem::{Problem, Result};

/// What to do where the method's tool would refuse the journal and write nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    AsTheMethod,
    /// Derives the rest, since a damaged journal should not cost the user an entry.
    Lenient,
}

pub struct Derived {
    pub events: Value,
    /// The damaged line of the journal at which reading stopped, unless it is the last.
    pub stopped_at: Option<u64>,
}

pub fn of(plan: &Plan, strictness: Strictness, trust: &Trust) -> Result<Derived> {
    let path = plan.folder.join(LIVE_JOURNAL);
    if !path.exists() {
        return Ok(Derived { events: json!([]), stopped_at: None });
    }
    read(&path, strictness, trust).map_err(|error| {
        Problem::new(format!("{}: {error}", path.display()), "`derived` cannot be made from it until that is mended.")
    })
}

fn read(path: &Path, strictness: Strictness, trust: &Trust) -> io::Result<Derived> {
    trust.check(path)?;
    let is_strict = strictness == Strictness::AsTheMethod;
    if !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut journal = BufReader::new(encoding::transcode(File::open(path)?));
    let is_one_array = journal.fill_buf()?.trim_ascii_start().starts_with(b"[");
    let (mut derived, mut bytes) = (Vec::new(), Vec::new());
    for line in 1.. {
        bytes.clear();
        let mut within_limit = journal.by_ref().take(FILE_LIMIT);
        if (if is_one_array {
            within_limit.read_to_end(&mut bytes)?
        } else {
            within_limit.read_until(b'\n', &mut bytes)?
        }) == 0
        {
            break;
        }
        if is_strict && bytes.ends_with(b"\n") && str::from_utf8(&bytes).is_err() {
            return Err(io::Error::other(format!("line {line} is not UTF-8")));
        }
        let source = String::from_utf8_lossy(&bytes);
        let events = match Json::parse(&source) {
            _ if source.trim().is_empty() => continue,
            Ok(value) if value.is_object() || is_one_array => value.items(),
            _ => {
                let stopped_at = (!journal.fill_buf()?.trim_ascii().is_empty()).then_some(line);
                return Ok(Derived { events: derived.into(), stopped_at });
            }
        };
        for event in events.into_iter().map(Json::object) {
            match (friction_reason(&event), event.get("seq").count().filter(|&seq| seq > 0)) {
                (Some(reason), Some(seq)) => {
                    derived.push(json!({ "event_type": event.get("type").text(), "reason": reason, "seq": seq }))
                }
                (Some(_), None) if is_strict => {
                    return Err(io::Error::other(format!("the friction event on line {line} has no seq of 1 or more")));
                }
                _ => {}
            }
        }
    }
    Ok(Derived { events: derived.into(), stopped_at: None })
}
