use jiff::Timestamp;

use super::rule::{MOST_QUOTES, Quote};
use super::{Origin, Rule, State, Verb};
use crate::model::message::Message;

fn day(number: i64) -> Timestamp {
    Timestamp::from_second(number * 86_400).unwrap()
}

#[test]
fn rewording_keeps_the_first_words_until_they_come_back() {
    let mut rule = Rule::written("Use pnpm", day(1));
    ["Prefer pnpm", "Only pnpm"].iter().for_each(|words| rule.apply(&Verb::Reword((*words).into()), day(2)));
    assert_eq!((&*rule.text, rule.first_words(), rule.replaced.len()), ("Only pnpm", "Use pnpm", 2));
    rule.apply(&Verb::Reword("Use pnpm".into()), day(3));
    assert_eq!((rule.original, rule.since), (None, Some(day(1))));
}

#[test]
fn only_confirming_brings_back_what_was_set_aside() {
    let mut rule = Rule::written("Use pnpm", day(1));
    for verb in [Verb::Promote, Verb::Retire, Verb::Pin, Verb::Reword("Only pnpm".into()), Verb::Retire] {
        rule.apply(&verb, day(2));
    }
    assert_eq!((rule.state, rule.since, rule.promoted_at), (State::Retired, None, None));
    assert!(rule.retirement.as_ref().unwrap().was_confirmed);
    rule.apply(&Verb::Confirm, day(5));
    assert_eq!((rule.state, rule.since, rule.retirement), (State::Standing, Some(day(5)), None));
}

#[test]
fn rejecting_a_match_does_not_make_a_recorded_rule_the_users_own() {
    let mut rule = Rule { origin: Origin::Recorded, ..Rule::written("Use pnpm", day(1)) };
    rule.apply(&Verb::Reject(Message::saying("pnpm is slow").id), day(2));
    assert_eq!(rule.origin, Origin::Recorded);
    rule.apply(&Verb::Pin, day(2));
    assert_eq!(rule.origin, Origin::Confirmed);
}

#[test]
fn what_is_stored_is_bounded_and_reads_back_the_same() {
    let quote = Quote::from(&Message::saying(&"word ".repeat(1000)));
    let stored = Rule { evidence: vec![quote; MOST_QUOTES + 1], ..Rule::written("Use pnpm", day(1)) }.to_store();
    assert!(stored.evidence.len() == MOST_QUOTES && stored.evidence[0].text.len() < 300);
    assert_eq!(serde_json::from_str::<Rule>(&serde_json::to_string(&stored).unwrap()).unwrap(), stored);
}
