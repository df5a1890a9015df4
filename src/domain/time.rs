//! Reading the many spellings of a time, and writing one.

use jiff::civil::{Date, DateTime};
use jiff::fmt::{rfc2822, strtime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

/// The moment and the zone that every label is relative to.
#[derive(Clone, Debug)]
pub struct Clock {
    pub now: Timestamp,
    pub zone: TimeZone,
}

impl Clock {
    pub fn date(&self, time: Timestamp) -> Date {
        self.zone.to_datetime(time).date()
    }

    /// `2026-06-11`, or nothing for an undated item.
    pub fn day(&self, time: Option<Timestamp>) -> String {
        time.map(|time| self.date(time).to_string()).unwrap_or_default()
    }

    /// `2026-06-11 09:30`, or nothing for an undated item.
    pub fn minute(&self, time: Option<Timestamp>) -> String {
        time.map(|time| self.zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
    }

    pub fn ago(&self, time: Option<Timestamp>) -> String {
        let Some(time) = time else { return String::new() };
        match self.now.duration_since(time).as_mins() {
            ..-5 => "ahead".to_owned(),
            -5..1 => "now".to_owned(),
            minutes @ 1..60 => format!("{minutes}m ago"),
            minutes @ 60..1440 => format!("{}h ago", minutes / 60),
            minutes @ 1440..86_400 => format!("{}d ago", minutes / 1440),
            minutes @ 86_400..1_051_200 => format!("{}mo ago", minutes / 43_200),
            minutes => format!("{}y ago", minutes / 525_600),
        }
    }

    pub fn zone_name(&self) -> String {
        match self.zone.iana_name() {
            Some(name) => name.trim_start_matches("Etc/").to_owned(),
            None => self.zone.to_offset_info(self.now).abbreviation().to_owned(),
        }
    }
}

pub const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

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
    let text = super::text::collapse(&utc.map_or(text.to_owned(), |name| text.replacen(name, "", 1)));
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
