//! A rule, with the messages that say it and the agents that load it.

use std::sync::Arc;

use jiff::Timestamp;

use crate::files::place::Place;
use crate::rules::instructions::Reach;
use crate::rules::{Quote, Rule};

#[derive(Clone, Debug, PartialEq)]
pub struct Watched {
    pub rule: Arc<Rule>,
    /// When it began to stand, where that is known. Git knows it for a line that someone else wrote.
    pub since: Option<Timestamp>,
    /// The messages that say it, newest first.
    pub said: Vec<Quote>,
    /// How many of the first of `said` were typed while it stood.
    pub again: usize,
    pub reaches: Vec<Reach>,
}

/// How often a rule was said in each of some equal spans of time, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chart {
    pub before: Vec<usize>,
    pub since: Vec<usize>,
}

impl Watched {
    /// What was said comes from `matches` and from the rule's own history. It is known to have stood at `stood`.
    pub fn new(rule: Arc<Rule>, matches: Vec<Quote>, stood: Option<Timestamp>) -> Self {
        let mut said = matches;
        let quote = |seen: &_| Quote {
            id: rule.message_id(),
            text: rule.first_words().to_owned(),
            sighting: Clone::clone(seen),
        };
        let typed = rule.sightings.iter().filter(|seen| seen.source.is_transcript() && rule.evidence.is_empty());
        said.extend(typed.map(quote).chain(rule.evidence.iter().cloned()));
        // The first record made it a rule. A later one shows that it was said again, even with no transcript.
        let later = rule.sightings.iter().filter(|seen| seen.is_record()).skip(1);
        let unmatched = later.filter(|record| !said.iter().any(|message| record.is_record_of(&message.sighting)));
        said.extend(unmatched.map(quote).collect::<Vec<_>>());
        said.retain(|quote| !rule.rejected.contains(&quote.id));
        Quote::tidy(&mut said);
        let is_again = |quote: &Quote| stood.is_some() && quote.sighting.time > stood;
        said.dedup_by(|older, newer| {
            (older.id, &older.sighting.session, is_again(older)) == (newer.id, &newer.sighting.session, is_again(newer))
                && newer.sighting.is_resend_of(&older.sighting)
        });
        let again = said.iter().take_while(|quote| is_again(quote)).count();
        Self { since: rule.since, rule, said, again, reaches: Vec::new() }
    }

    /// Its first line in an instruction file.
    pub fn place(&self) -> Option<&Place> {
        self.rule.found.lines.first().map(|line| &line.place)
    }

    /// It is in an instruction file, and none of the installed agents loads it from there.
    pub fn is_unloaded(&self) -> bool {
        self.place().is_some() && !self.reaches.is_empty() && !self.reaches.iter().any(Reach::arrives)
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
    use crate::model::id::MessageId;
    use crate::model::source::Source;

    fn day(number: i64) -> Timestamp {
        Timestamp::from_second(number * 86_400).unwrap()
    }

    fn said_on(days: &[i64], since: Option<i64>) -> Watched {
        let quote = |&number: &i64| Quote {
            id: MessageId::of("lint"),
            text: "lint".to_owned(),
            sighting: Sighting { source: Source::Agent("any"), session: None, time: Some(day(number)), place: None },
        };
        let rule = Rule { since: since.map(day), ..Rule::written("Lint", day(0)) };
        Watched::new(Arc::new(rule), days.iter().map(quote).collect(), since.map(day))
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
