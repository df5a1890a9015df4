//! The ways of reading a trail: for its findings alone, for its end, whole, or to count it.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;

use super::{record, time};
use crate::files::json::Object;
use crate::files::jsonl::{CUT_OFF, Fold, Reading, Span};
use crate::files::place::Place;
use crate::model::correction::{Recorded, Sighting};
use crate::model::session::{Activity, ActivityKind};
use crate::model::source::Source;
use crate::text;
use crate::text::pattern;

/// Every record with a correction or a conclusion matches this. After the Latin words come 结论,
/// then its characters and any ASCII letter as JSON escapes. The class inside 结论 leaves a prefix
/// of three bytes, which the search finds a quarter faster than one of four.
static FINDING_PREFILTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern::ascii(r"user_correction|onclusion|ONCLUSION|\xE7\xBB\x93[\xE0-\xEF]\xAE\xBA|\\u(?i:7ed3|8bba)|\\u00[4-7]")
});

#[derive(Clone, Debug, PartialEq)]
pub struct FoundCorrection {
    /// With no session set, and no time unless this file gives one.
    pub recorded: Recorded,
    /// The same for a record and its copy in another file.
    pub identity: String,
    /// Whether `identity` is an id of the record's own.
    pub has_own_id: bool,
}

/// A trail's corrections and conclusions, found without parsing its other lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrailFindings {
    pub corrections: Vec<FoundCorrection>,
    pub conclusions: Vec<(String, Option<Timestamp>, Place)>,
    /// Of the nearest earlier record, for one that has no time of its own.
    last_time: Option<Timestamp>,
    saw_a_record: bool,
}

impl TrailFindings {
    pub fn record(&mut self, record: &Object, line: u64, reading: &mut Reading) {
        self.last_time = time::read(record.get("timestamp"), line, reading).or(self.last_time);
        let place = reading.place(line);
        self.conclusions
            .extend(record::conclusions(record).into_iter().map(|words| (words, self.last_time, place.clone())));
        let Some(original) = record::correction(record) else { return };
        let sighting = Sighting { source: Source::Audit, session: None, time: self.last_time, place: Some(place) };
        let claim =
            record.first(if record.has("batch") { &["original_claim", "input"] } else { &["original_claim"] }).safe();
        let recorded = Recorded {
            is_cut_off: ["correction", "action", "summary"].iter().any(|key| record.get(CUT_OFF).is(key)),
            claim,
            principle: record.get("principle_extracted").safe(),
            ..Recorded::new(&original, sighting)
        };
        let own_id = record.get("id").safe();
        let identity = format!(
            "{} {}",
            recorded.id,
            own_id.clone().unwrap_or_else(|| format!("{} {:?}", record.get("timestamp").0, recorded.claim))
        );
        self.corrections.push(FoundCorrection { recorded, identity, has_own_id: own_id.is_some() });
    }

    fn skip(&mut self, skipped: Span, reading: &Reading) {
        self.last_time = skipped
            .last(b"\"timestamp\"", reading, |record, aside| time::read(record.get("timestamp"), 0, aside))
            .or(self.last_time);
    }
}

impl Fold for TrailFindings {
    const SALVAGES: bool = true;

    fn span(&mut self, rest: &mut Span, reading: &mut Reading) {
        self.saw_a_record |= rest.bytes.contains(&b'{');
        while let Some(hit) = FINDING_PREFILTER.find(rest.bytes) {
            let (skipped, block);
            (skipped, block, *rest) = rest.around(hit.start());
            self.skip(skipped, reading);
            block.records(reading, |record, line, reading| self.record(record, line, reading));
        }
        self.skip(*rest, reading);
    }

    fn is_usable(&self) -> bool {
        self.saw_a_record
    }
}

/// The most records that the commands which end a session leave in the automatic one after it.
pub const STUB_RECORDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fields<'a> {
    Main,
    AllBut(&'a [&'a str]),
}

fn activity(record: &Object, fields: Fields, line: u64, reading: &mut Reading) -> Activity {
    let known = record::headline(record);
    reading.unknown += usize::from(known.is_none());
    let (mut words, kind) = known.unwrap_or((String::new(), ActivityKind::Routine));
    let written_time = record.get("timestamp");
    let time = time::read(written_time, line, reading);
    if fields != Fields::Main || words.is_empty() {
        let unread_time =
            (time.is_none() && written_time.exists()).then(|| format!("timestamp: {}", written_time.text()));
        let others = record::other_fields(record, &words, if let Fields::AllBut(known) = fields { known } else { &[] });
        words = text::join([words].into_iter().chain(others).chain(unread_time), " · ");
    }
    Activity { time, text: text::safe_line(&words).into(), place: reading.place(line), kind }
}

/// Every record of a trail, with every field. Its conversation is said only where that changes.
#[derive(Clone, Debug, Default)]
pub struct Whole(pub Vec<Activity>, [String; record::CONVERSATION_KEYS.len()]);

impl Fold for Whole {
    const SALVAGES: bool = true;

    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |record, line, reading| {
            let mut unchanged = Vec::new();
            for (key, last) in record::CONVERSATION_KEYS.into_iter().zip(&mut self.1).filter(|(key, _)| record.has(key))
            {
                let own = record.get(key).0;
                unchanged.extend((std::mem::replace(last, own.to_owned()) == own).then_some(key));
            }
            self.0.push(activity(record, Fields::AllBut(&unchanged), line, reading));
        });
    }

    fn is_usable(&self) -> bool {
        !self.0.is_empty()
    }
}

/// The last records of a trail: more than [`STUB_RECORDS`], if it has that many.
#[derive(Clone, Debug, Default)]
pub struct Tail(pub Vec<Activity>);

impl Fold for Tail {
    const SALVAGES: bool = true;

    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        let (mut start, mut found) = (span.bytes.len(), 0);
        while start > 0 && found <= STUB_RECORDS {
            let end = start;
            start = span.block_start(end - 1);
            Span { bytes: &span.bytes[start..end], line: 0 }.records(&mut reading.aside(), |_, _, _| found += 1);
        }
        self.0.drain(..self.0.len().saturating_sub(STUB_RECORDS + 1));
        let (_, end) = span.split_at(start);
        end.records(reading, |record, line, reading| self.0.push(activity(record, Fields::Main, line, reading)));
    }

    fn is_usable(&self) -> bool {
        !self.0.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Count(pub usize);

impl Fold for Count {
    const SALVAGES: bool = true;

    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |_, _, _| self.0 += 1);
    }

    fn is_usable(&self) -> bool {
        self.0 > 0
    }
}
