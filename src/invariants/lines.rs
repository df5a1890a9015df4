//! The reader of JSON lines, and audit trails on top of it.

use std::io::{self, Read};
use std::path::Path;

use jiff::tz::TimeZone;

use super::text::assert_safe;
use crate::audit::trail::{TrailFindings, Whole};
use crate::files::jsonl::{self, Fold, Position, Reading, Span};

/// Gives out its bytes a few at a time, so that records straddle reads.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = self.1.min(buffer.len());
        self.0.read(&mut buffer[..most])
    }
}

pub fn fold<F: Fold + Default>(bytes: &[u8], bytes_per_read: usize) -> (F, Reading, Position) {
    let (mut fold, mut position) = (F::default(), Position::START);
    let mut reading = Reading::of(Path::new("trail.jsonl"), &TimeZone::UTC);
    jsonl::read(Trickle(bytes, bytes_per_read), &mut position, &mut fold, &mut reading).expect("memory can be read");
    (fold, reading, position)
}

/// [`TrailFindings`] without its shortcut.
#[derive(Clone, Default)]
struct EveryLine(TrailFindings);

impl Fold for EveryLine {
    const SALVAGES: bool = true;

    fn span(&mut self, span: &mut Span, reading: &mut Reading) {
        span.records(reading, |record, line, reading| self.0.record(record, line, reading));
    }

    fn is_usable(&self) -> bool {
        true
    }
}

/// Neither the size of the reads nor the skipping of lines changes what is found.
pub fn line_reader(bytes: &[u8]) {
    let (whole, reading, position) = fold::<Whole>(bytes, usize::MAX);
    let trickled = fold::<Whole>(bytes, 7);
    assert_eq!((&whole.0, reading.warnings(), position), (&trickled.0.0, trickled.1.warnings(), trickled.2));
    assert!(position.pending || position.offset == bytes.len() as u64);
    whole.0.iter().for_each(|record| assert_safe(&record.text));

    let (skipping, parsing) = (fold::<TrailFindings>(bytes, 64).0, fold::<EveryLine>(bytes, usize::MAX).0.0);
    assert_eq!((skipping.corrections, skipping.conclusions), (parsing.corrections, parsing.conclusions));
}
