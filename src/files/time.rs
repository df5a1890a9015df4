//! Reading a time as programs write it.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::tz::TimeZone;

/// ISO 8601, RFC 2822 or an epoch number. A time without an offset is taken to be in `zone`.
pub fn parse(text: &str, zone: &TimeZone) -> Option<Timestamp> {
    let text = text.trim();
    let (civil, zone) = match text.strip_suffix(" UTC") {
        Some(civil) => (civil, &TimeZone::UTC),
        None => (text, zone),
    };
    (civil.parse().ok())
        .or_else(|| from_epoch(text))
        .or_else(|| zone.to_timestamp(civil.parse::<DateTime>().ok()?).ok())
        .or_else(|| Some(rfc2822::parse(text).ok()?.timestamp()))
}

/// Seconds since 1970, or thousandths, millionths or billionths of them, told apart by size.
fn from_epoch(text: &str) -> Option<Timestamp> {
    let number: f64 = text.parse().ok()?;
    let seconds =
        [1.0, 1e3, 1e6, 1e9].iter().map(|unit| number / unit).find(|seconds| (1e8..1e10).contains(seconds))?;
    Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok()
}
