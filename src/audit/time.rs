//! The times in a trail, which agents type by hand.

use jiff::Timestamp;
use jiff::fmt::strtime;
use jiff::tz::TimeZone;

use crate::files::json::Json;
use crate::files::jsonl::Reading;
use crate::files::time;
use crate::text;

const DATES: [&str; 14] = [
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
const DAY_FIRST: [&str; 2] = ["%d/%m/%Y", "%d-%m-%Y"];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
const CLOCKS: [&str; 5] = ["", "%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
const OFFSETS: [&str; 3] = ["", " %z", " %:z"];

/// The time in `value`. One that cannot be read is a warning.
pub fn read(value: Json, line: u64, reading: &mut Reading) -> Option<Timestamp> {
    reading.time_by(parse, value, line)
}

fn parse(text: &str, zone: &TimeZone) -> Result<Timestamp, &'static str> {
    if let Some(time) = time::parse(text, zone) {
        return Ok(time);
    }
    let utc = ["UTC", "GMT", "Z"].into_iter().find(|name| text.contains(name));
    let text = text::collapse(&text.replacen(utc.unwrap_or_default(), "", 1));
    let zone = if utc.is_some() { &TimeZone::UTC } else { zone };
    let spelled = |dates: &[&str]| dates.iter().find_map(|date| in_format(&text, date, zone));
    match (spelled(&DAY_FIRST), spelled(&MONTH_FIRST)) {
        (Some(one), Some(other)) if one != other => Err("could have the day or the month first"),
        (one, other) => one.or(other).or_else(|| spelled(&DATES)).ok_or("is not understood"),
    }
}

fn in_format(text: &str, date: &str, zone: &TimeZone) -> Option<Timestamp> {
    let (_, used) = strtime::BrokenDownTime::parse_prefix(date, text).ok()?;
    let (day, clock) = text.split_at_checked(used)?;
    let text = format!("{day} {}", clock.trim_start_matches([' ', ',', 'T']));
    let mut formats = CLOCKS.iter().flat_map(|clock| OFFSETS.map(|offset| format!("{date} {clock}{offset}")));
    let parts = formats.find_map(|format| strtime::parse(format, &text).ok())?;
    let civil = parts.to_datetime().ok().filter(|civil| civil.year() >= 1970)?;
    parts.to_timestamp().or_else(|_| zone.to_timestamp(civil)).ok()
}

#[cfg(test)]
mod tests {
    use jiff::tz::offset;

    use super::*;

    #[test]
    fn one_instant_in_many_spellings() {
        let spellings = [
            "2026-03-14T01:30:00Z",
            "2026-03-14t01:30:00.000z",
            "2026-03-13T17:30:00-08:00",
            "2026-03-14 09:30:00+0800",
            "2026-03-14 01:30:00 UTC",
            "2026-03-14T09:30",
            "2026/3/14 09:30",
            "20260314T013000Z",
            "14.03.2026 09:30",
            "3/14/2026 9:30 AM",
            "14/03/2026 09:30:00",
            "March 14, 2026 09:30",
            "14 Mar 2026 09:30",
            "Sat, 14 Mar 2026 01:30:00 GMT",
            "Sat Mar 14 01:30:00 UTC 2026",
            "2026年3月14日 09:30",
            "1773451800",
            "1773451800000",
            " 1773451800.0 ",
        ];
        let zone = TimeZone::fixed(offset(8));
        for spelling in spellings {
            assert_eq!(
                parse(spelling, &zone).map(|time| time.to_string()).as_deref(),
                Ok("2026-03-14T01:30:00Z"),
                "{spelling}"
            );
        }
        assert_eq!(parse("03/04/2026 09:30", &zone), Err("could have the day or the month first"));
        assert_eq!(parse("after lunch", &zone), Err("is not understood"));
    }
}
