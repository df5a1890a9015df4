//! Writing times for people to read.

use jiff::civil::Date;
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

    /// `3h ago`; past a week `4 Oct`, and in another year `Oct 2025`.
    pub fn ago(&self, time: Option<Timestamp>) -> String {
        let Some(time) = time else { return String::new() };
        match self.now.duration_since(time).as_mins() {
            ..-5 => "ahead".to_owned(),
            -5..1 => "now".to_owned(),
            minutes @ 1..60 => format!("{minutes}m ago"),
            minutes @ 60..1440 => format!("{}h ago", minutes / 60),
            minutes @ 1440..10_080 => format!("{}d ago", minutes / 1440),
            _ if self.date(time).year() == self.date(self.now).year() => self.date(time).strftime("%-d %b").to_string(),
            _ => self.date(time).strftime("%b %Y").to_string(),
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
