//! Detecting corrections and wishes, and matching words.

use std::collections::HashSet;
use std::sync::Arc;

use crate::index::Query;
use crate::model::correction::Sighting;
use crate::model::message::Message;
use crate::model::source::Source;
use crate::rules::Rule;
use crate::suggest::history::History;
use crate::suggest::matching::Matcher;
use crate::suggest::suggestion::Groups;
use crate::suggest::{detect, tokens, wish};

fn typed(words: &str) -> Option<Message> {
    Message::alone(words, Sighting { source: Source::User, session: None, time: None, place: None })
}

/// Any message can be judged, its score is a probability, and what is suggested of it is its own words.
pub fn detection(text: &str) {
    let (words, reply) = text.split_once('\0').unwrap_or((text, ""));
    let Some(message) = typed(words) else { return };
    let words = message.text.clone();
    detect::assess(&Message { reply: Some(reply.to_owned()), ..message });
    assert!((0.0..=1.0).contains(&wish::score(&words)), "{words:?}");
    assert!(words.contains(wish::excerpt(&words)), "{words:?}");
    tokens::without_courtesy(&words);
    assert!(wish::instructs(&words, false) || !wish::instructs(&words, true), "{words:?}");
}

/// Each line is a message, and the first three are also rules and searches. A message is in one group and says one
/// rule at most, and a search marks whole characters, in order.
pub fn matching(text: &str) {
    let messages: Vec<Arc<Message>> = text.lines().take(40).filter_map(typed).map(Arc::new).collect();
    let (history, first) = (History::new(&messages), messages.iter().take(3).map(|message| &message.text));
    let (groups, mut grouped) = (Groups::among(&history, wish::score), HashSet::new());
    for suggestion in groups.all(&history) {
        let own: HashSet<_> = suggestion.messages.iter().map(|quote| quote.id).collect();
        assert!(own.into_iter().all(|id| grouped.insert(id)), "{suggestion:?}");
    }
    let rules: Vec<_> = first.clone().map(|words| Arc::new(Rule::written(words, Default::default()))).collect();
    let saying = Matcher::new(&history).saying(&rules).concat();
    assert_eq!(saying.len(), saying.iter().collect::<HashSet<_>>().len());
    for query in first.map(|words| Query::new(words)) {
        for message in &messages {
            let marks = query.highlights(&message.text);
            assert!(marks.iter().all(|mark| message.text.get(mark.clone()).is_some()), "{marks:?}");
            assert!(marks.is_sorted_by(|a, b| a.end <= b.start), "{marks:?}");
        }
    }
}
