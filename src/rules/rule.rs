//! A rule, and the messages that show whether it held.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use serde::Serialize;

use super::correction::{Correction, Status, is_record_of, is_resent};
use super::instructions::{HandWritten, Reach};
use super::quote::{self, Quote};
use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "origin")]
pub enum Origin {
    /// The user confirmed or wrote it.
    Confirmed,
    /// A trail, a journal or the promoted block holds it.
    Recorded,
    /// Someone wrote it as a list item of an instruction file.
    File,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Recorded => "recorded",
            Self::File => "file",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub id: CorrectionId,
    pub text: String,
    pub scope: Scope,
    pub origin: Origin,
    /// When it began to stand, where that is known.
    pub since: Option<Timestamp>,
    /// The messages that say it, newest first.
    pub said: Vec<Quote>,
    /// How many of the first of `said` were typed while it stood.
    pub again: usize,
    pub reaches: Vec<Reach>,
    /// Its line in an instruction file.
    pub place: Option<Place>,
    /// `None` for a hand-written rule.
    pub correction: Option<Arc<Correction>>,
}

/// How often a rule was said in each of some equal spans of time, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chart {
    pub before: Vec<usize>,
    pub since: Vec<usize>,
}

impl Rule {
    pub fn standing(correction: &Arc<Correction>) -> Self {
        Self {
            id: correction.id,
            text: correction.text.clone(),
            scope: correction.scope,
            origin: if correction.status == Status::Confirmed { Origin::Confirmed } else { Origin::Recorded },
            since: correction.since,
            said: Vec::new(),
            again: 0,
            reaches: Vec::new(),
            place: correction.promoted.first().map(|(place, _)| place.clone()),
            correction: Some(correction.clone()),
        }
    }

    pub fn hand_written(HandWritten { id, words, place, scope }: HandWritten) -> Self {
        Self {
            id,
            text: words,
            scope,
            origin: Origin::File,
            since: None,
            said: Vec::new(),
            again: 0,
            reaches: Vec::new(),
            place: Some(place),
            correction: None,
        }
    }

    /// Sets what was said from `matches` and from the rule's own history. It is known to have stood at `stood`.
    pub fn set_said(&mut self, matches: Vec<Quote>, rejected: &BTreeSet<CorrectionId>, stood: Option<Timestamp>) {
        let mut said = matches;
        if let Some(correction) = &self.correction {
            let quote = |seen: &_| Quote {
                id: self.id,
                text: correction.first_words().to_owned(),
                sighting: Clone::clone(seen),
            };
            let typed = correction.sightings.iter().filter(|seen| seen.source.is_transcript());
            said.extend(typed.filter(|_| correction.evidence.is_empty()).map(quote));
            said.extend(correction.evidence.iter().cloned());
            // The first record made it a rule. A later one shows that it was said again, even with no transcript.
            let later = correction.sightings.iter().filter(|seen| seen.is_record()).skip(1);
            let unmatched = later.filter(|record| !said.iter().any(|message| is_record_of(record, &message.sighting)));
            said.extend(unmatched.map(quote).collect::<Vec<_>>());
        }
        said.retain(|quote| !rejected.contains(&quote.id));
        quote::tidy(&mut said);
        let is_again = |quote: &Quote| stood.is_some() && quote.sighting.time > stood;
        said.dedup_by(|older, newer| {
            (older.id, &older.sighting.session, is_again(older)) == (newer.id, &newer.sighting.session, is_again(newer))
                && is_resent(&older.sighting, &newer.sighting)
        });
        self.again = said.iter().take_while(|quote| is_again(quote)).count();
        self.said = said;
    }

    /// From the first message until `now`, in `columns` spans with one boundary where the rule began to stand.
    pub fn chart(&self, now: Timestamp, columns: usize) -> Chart {
        let (since, before) = self.said.split_at(self.again);
        let [since, before] = [since, before].map(|quotes| -> Vec<i64> {
            quotes.iter().filter_map(|quote| Some(quote.sighting.time?.as_second())).collect()
        });
        let Some(&first) = before.last().or(since.last()).filter(|_| columns > 1) else { return Chart::default() };
        let end = now.as_second().max(*since.first().or(before.first()).unwrap_or(&first));
        let began = self.since.map(Timestamp::as_second).or(since.last().copied());
        let Some(began) = began.map(|began| began.min(end)) else {
            return Chart { before: counts(&before, first, end, columns), since: Vec::new() };
        };
        let start = first.min(began);
        let share = (columns as i64 * (began - start) / (end - start).max(1)) as usize;
        let columns_before = share.clamp(usize::from(!before.is_empty()), columns - 1);
        Chart {
            before: counts(&before, start, began, columns_before),
            since: counts(&since, began, end, columns - columns_before),
        }
    }
}

/// How many of `seconds` fall in each of `columns` equal spans from `start` to `end`.
fn counts(seconds: &[i64], start: i64, end: i64, columns: usize) -> Vec<usize> {
    let mut counts = vec![0; columns];
    for second in seconds {
        let column = (second - start).max(0) * columns as i64 / (end - start).max(1);
        counts[(column as usize).min(columns - 1)] += 1;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::correction::Sighting;
    use crate::model::source::Source;

    fn day(number: i64) -> Timestamp {
        Timestamp::from_second(number * 86_400).unwrap()
    }

    fn said_on(days: &[i64], since: Option<i64>) -> Rule {
        let quote = |&number: &i64| Quote {
            id: CorrectionId::of("lint"),
            text: "lint".to_owned(),
            sighting: Sighting { source: Source::Agent("any"), session: None, time: Some(day(number)), place: None },
        };
        let mut rule = Rule::standing(&Arc::new(Correction::written("Lint", day(0))));
        rule.since = since.map(day);
        rule.set_said(days.iter().map(quote).collect(), &BTreeSet::new(), rule.since);
        rule
    }

    #[test]
    fn the_chart_is_cut_where_the_rule_began_to_stand() {
        let chart = |days: &[i64], since| said_on(days, since).chart(day(12), 4);
        assert_eq!(chart(&[0, 1, 4, 7, 12], Some(6)), Chart { before: vec![2, 1], since: vec![1, 1] });
        assert_eq!(chart(&[0, 11], Some(12)), Chart { before: vec![1, 0, 1], since: vec![0] });
        assert_eq!(chart(&[9], Some(0)), Chart { before: vec![], since: vec![0, 0, 0, 1] });
        assert_eq!(chart(&[0, 5], None), Chart { before: vec![1, 1, 0, 0], since: vec![] });
        assert_eq!(chart(&[], Some(6)), Chart::default());
    }
}
