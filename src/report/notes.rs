//! Choosing the conclusions and open issues that a level has room for.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::item::{Form, Item};
use super::level::Level;
use super::snapshot::Snapshot;
use crate::model::clock::WEEK;
use crate::model::session::{Note, Session, Weight};
use crate::model::source::Source;
use crate::text;

/// The least of each list from L2 on, and the most at L1.
const TOP: usize = 3;
/// The most of each list at L2, and at L3 of what is not the current session's.
const MOST: usize = 6;
/// About how many tokens go with each item's own text.
const OVERHEAD: usize = 9;
/// The bytes of the current conversation's last answer: the least, and the most. L3 has it whole among the records.
const ANSWER_BYTES: (usize, usize) = (500, 1300);

/// What there is to choose from, in the order in which to tell it.
#[derive(Default)]
pub struct Offered {
    pub items: Vec<Item>,
    /// How many more there are that only L4 tells.
    pub held_back: usize,
}

impl Offered {
    /// `of_conversations` start with the current one's. The notes of trails and plans come in by their weight and age.
    pub fn new(
        notes: &[Note],
        of_conversations: Vec<Item>,
        snapshot: &Snapshot,
        current: Option<&Session>,
        level: Level,
    ) -> Self {
        let is_current = |note: &Note| current.is_some_and(|current| note.is_of(current));
        let active: HashMap<&str, _> = snapshot
            .sessions
            .iter()
            .filter(|session| !session.source.is_transcript())
            .map(|session| (&*session.id, session.last_active))
            .collect();
        // A conversation has no use for what a trail or a plan left long before it, and no work has any
        // for a plan that was left unfinished long ago.
        let open_plans: HashSet<&str> =
            (snapshot.plans.iter().filter(|plan| !plan.is_finished())).map(|plan| &*plan.name).collect();
        let is_of_another_open_plan = |note: &Note| {
            note.source == Source::Plan
                && !is_current(note)
                && note.session.as_deref().is_some_and(|id| open_plans.contains(id))
        };
        let is_leftover = |note: &Note| {
            let since = current
                .filter(|current| {
                    level < Level::L4 && (current.source.is_transcript() || is_of_another_open_plan(note))
                })
                .and_then(|current| current.last_active);
            let time = note.session.as_ref().and_then(|id| *active.get(&**id)?).or(note.time);
            since.is_some_and(|since| time.is_none_or(|time| since.duration_since(time) > WEEK))
        };
        let news = notes.iter().filter(|note| !(note.weight == Weight::Reminder && is_current(note)));
        let (leftovers, mut notes): (Vec<&Note>, Vec<&Note>) = news.partition(|note| is_leftover(note));
        notes.sort_by_key(|note| (note.weight, Reverse(note.time)));
        let mut items: Vec<Item> =
            of_conversations.into_iter().chain(notes.into_iter().map(|note| note.clone().into())).collect();
        items.sort_by_key(|item| !is_current(&item.note));
        let mut seen = HashSet::new();
        items.retain(|item| seen.insert(text::collapse(&item.note.text)));
        Self { items, held_back: leftovers.len() }
    }

    pub fn total(&self) -> usize {
        self.items.len() + self.held_back
    }
}

/// Takes open issues and conclusions in turn while `room`, in tokens, lasts. Gives the conclusions first.
pub fn choose(
    conclusions: &Offered,
    open_issues: &Offered,
    current: Option<&Session>,
    level: Level,
    mut room: usize,
) -> [Vec<Item>; 2] {
    let mut chosen = [Vec::new(), Vec::new()];
    for at in 0..conclusions.items.len().max(open_issues.items.len()) {
        for (list, offered) in [(1, open_issues), (0, conclusions)] {
            let Some(item) = offered.items.get(at).filter(|_| chosen[list].len() == at) else { continue };
            let is_own = current.is_some_and(|current| item.note.is_of(current));
            let is_answer = item.form == Form::Markdown;
            let (most, width) = match level {
                Level::L0 => (0, 0),
                Level::L1 => (TOP, if is_answer { 200 } else { 140 }),
                Level::L2 if is_own && is_answer && at == 0 => (MOST, (room * 3).clamp(ANSWER_BYTES.0, ANSWER_BYTES.1)),
                Level::L2 if is_own && at < 2 => (
                    MOST,
                    if is_answer {
                        ANSWER_BYTES.0
                    } else if item.note.source.is_transcript() && item.form == Form::Line {
                        300
                    } else {
                        600
                    },
                ),
                Level::L2 => (MOST, 200),
                Level::L3 if !is_own => (MOST, 600),
                Level::L3 | Level::L4 if is_answer => (usize::MAX, if is_own { ANSWER_BYTES.1 } else { 600 }),
                Level::L3 | Level::L4 => (usize::MAX, usize::MAX),
            };
            let item = item.shortened(width.max(1));
            let cost = text::tokens(&item.labelled_text()) + item.whose.as_deref().map_or(0, text::tokens) + OVERHEAD;
            let least = if level == Level::L1 || is_answer { 1 } else { TOP };
            // The current session's own issues may take the first places, and must not hide a critical one.
            let is_urgent = list == 1 && level == Level::L2 && at == TOP && item.note.weight == Weight::Critical;
            if at < most && (cost <= room || at < least || is_urgent) {
                room = room.saturating_sub(cost);
                chosen[list].push(item);
            }
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::place::Place;

    #[test]
    fn a_full_l2_still_tells_a_critical_issue() {
        let told = |weight: Weight| {
            let note = |weight: Weight| {
                let place = Place::new(std::path::Path::new("trail"), 1);
                Item::from(Note {
                    text: "A gap".into(),
                    source: Source::Audit,
                    session: None,
                    time: None,
                    place,
                    weight,
                })
            };
            let items = [Weight::Normal; TOP].into_iter().chain([weight]).map(note).collect();
            choose(&Offered::default(), &Offered { items, held_back: 0 }, None, Level::L2, 0)[1].len()
        };
        assert_eq!([Weight::Normal, Weight::Critical].map(told), [TOP, TOP + 1]);
    }
}
