//! Reading the many spellings of a time.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::TimeZone;

#[derive(Debug, PartialEq, Eq)]
pub enum Unreadable {
    /// `01/02/2026`.
    DayOrMonthFirst,
    UnknownSpelling,
}

/// Reads a time; one without an offset is taken to be in `zone`.
pub fn parse(text: &str, zone: &TimeZone) -> Result<Timestamp, Unreadable> {
    let text = text.trim();
    if let Some(time) = text
        .parse()
        .ok()
        .or_else(|| from_epoch(text))
        .or_else(|| rfc2822::parse(text).ok().map(|zoned| zoned.timestamp()))
    {
        return Ok(time);
    }
    let utc = ["UTC", "GMT", "Z"].iter().find(|name| text.contains(*name));
    let text = crate::text::collapse(&utc.map_or(text.to_owned(), |name| text.replacen(name, "", 1)));
    let zone = if utc.is_some() { &TimeZone::UTC } else { zone };
    let spelled = |dates: &[&str]| dates.iter().find_map(|date| with_date_format(&text, date, zone));
    let iso = text.parse().ok().or_else(|| zone.to_timestamp(text.parse::<DateTime>().ok()?).ok());
    if let Some(time) = iso.or_else(|| spelled(&UNAMBIGUOUS_DATES)) {
        return Ok(time);
    }
    match (spelled(&["%d/%m/%Y", "%d-%m-%Y"]), spelled(&["%m/%d/%Y", "%m-%d-%Y"])) {
        (Some(one), Some(other)) if one != other => Err(Unreadable::DayOrMonthFirst),
        (one, other) => one.or(other).ok_or(Unreadable::UnknownSpelling),
    }
}

const UNAMBIGUOUS_DATES: [&str; 14] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%Y年%m月%d日",
    "%d.%m.%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%A, %B %d, %Y",
    "%a %b %d %Y",
    "%a %b %d %H:%M:%S %Y",
];

fn with_date_format(text: &str, date: &str, zone: &TimeZone) -> Option<Timestamp> {
    const CLOCKS: [&str; 5] = ["", "%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    let (_, used) = strtime::BrokenDownTime::parse_prefix(date, text).ok()?;
    let (day, clock) = text.split_at_checked(used)?;
    let text = format!("{day} {}", clock.trim_start_matches([' ', ',', 'T']));
    let mut formats =
        CLOCKS.iter().flat_map(|clock| ["", " %z", " %:z"].map(|offset| format!("{date} {clock}{offset}")));
    let parts = formats.find_map(|format| strtime::parse(format, &text).ok())?;
    let civil = parts.to_datetime().ok().filter(|civil| civil.year() >= 1970)?;
    parts.to_timestamp().or_else(|_| zone.to_timestamp(civil)).ok()
}

/// Seconds since 1970, or thousandths, millionths or billionths of them, told apart by size.
fn from_epoch(text: &str) -> Option<Timestamp> {
    let number: f64 = text.parse().ok()?;
    let seconds =
        [1.0, 1e3, 1e6, 1e9].iter().map(|unit| number / unit).find(|seconds| (1e8..1e10).contains(seconds))?;
    Timestamp::from_millisecond((seconds * 1e3).round() as i64).ok()
}
