//! A plan's events as the records and the days of a report.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::files::cache::Files;
use crate::files::json::Json;
use crate::files::jsonl::{Fold, Reading, Span};
use crate::model::clock::Clock;
use crate::model::history::Days;
use crate::model::session::{Activity, ActivityKind};
use crate::plans::event::Event;
use crate::plans::plan::Plan;
use crate::text;

/// Every event has these. They are given for the first, and again only where they change.
const REPEATED: [&str; 3] = ["schema", "plan", "contract_id"];

/// The last `most` events that are not bookkeeping, each in a line.
pub fn activity(plan: &Plan, most: usize) -> Vec<Activity> {
    let last = plan.events.iter().rev().filter(|event| !event.is_bookkeeping()).take(most);
    let mut records: Vec<Activity> = last.map(|event| record(event, event.summary())).collect();
    records.reverse();
    records
}

/// Every event, with every field that it has.
pub fn all_records(plan: &Plan, files: &Files) -> Vec<Activity> {
    let mut journals = HashMap::new();
    let mut repeated: HashMap<String, String> = HashMap::new();
    let mut records = Vec::new();
    for event in &plan.events {
        let file = &event.place.file;
        let journal = journals.entry(file).or_insert_with(|| files.follow(file, Fields::default).unwrap_or_default());
        let fields = journal.0.get(&(event.place.line, event.seq)).into_iter().flatten().filter(|(key, value)| {
            !REPEATED.contains(&key.as_str()) || repeated.insert(key.clone(), value.clone()).as_ref() != Some(value)
        });
        let fields = text::join(fields.map(|(key, value)| format!("{key}: {value}")), "; ");
        records.push(record(event, text::join([event.title(), fields], " · ")));
    }
    records
}

fn record(event: &Event, words: String) -> Activity {
    Activity {
        time: event.time,
        text: format!("#{} {words}", event.seq).into(),
        place: event.place.clone(),
        kind: if event.is_friction { ActivityKind::Remark } else { ActivityKind::Routine },
    }
}

/// By line and seq, the fields of each event that its record does not give anyway.
#[derive(Clone, Default)]
struct Fields(HashMap<(u64, u64), Vec<(String, String)>>);

impl Fold for Fields {
    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |record, line, _| {
            let rest = record.0.iter().filter(|(key, _)| !["seq", "type", "ts"].contains(&&**key));
            let fields = rest.map(|(key, value)| (text::safe_line(key), field(key, *value))).collect();
            self.0.insert((line, record.get("seq").count().unwrap_or(0)), fields);
        });
    }

    fn is_usable(&self) -> bool {
        !self.0.is_empty()
    }
}

/// A value is masked together with its key, which may be all that shows it to be a secret.
fn field(key: &str, value: Json) -> String {
    let whole = text::safe_line(&format!("{key}: {}", value.str().unwrap_or(value.0.into())));
    whole.split_once(':').map_or(&*whole, |(_, value)| value).trim_start().to_owned()
}

pub fn add_days(plans: &[Arc<Plan>], clock: &Clock, days: &mut Days) {
    for plan in plans {
        let mut tally: BTreeMap<_, (usize, usize)> = BTreeMap::new();
        for (event, time) in plan.events.iter().filter_map(|event| Some((event, event.time?))) {
            let (events, friction) = tally.entry(clock.date(time)).or_default();
            *events += 1;
            *friction += usize::from(event.is_friction);
        }
        for (date, (events, friction)) in tally {
            let line = format!("{}: {}, {friction} of them friction", plan.name, text::count(events, "event"));
            days.entry(date).or_default().sessions.push(line);
        }
    }
}
