//! A message quoted as evidence. These types are a stored format.

use std::collections::HashSet;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::files::place::Place;
use crate::model::correction::{CorrectionId, Sighting};
use crate::model::message::Message;
use crate::model::source::Source;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredQuote", into = "StoredQuote")]
pub struct Quote {
    pub id: CorrectionId,
    /// Masked.
    pub text: String,
    pub sighting: Sighting,
}

impl From<&Message> for Quote {
    fn from(message: &Message) -> Self {
        Self { id: message.id, text: message.text.clone(), sighting: message.sighting.clone() }
    }
}

/// Puts the newest first, and keeps one quote of each moment.
pub fn tidy(quotes: &mut Vec<Quote>) {
    let mut seen = HashSet::new();
    // A fork's copy has the time of its original, in another session.
    quotes.retain(|Quote { id, sighting, .. }| {
        seen.insert((*id, sighting.time, sighting.session.clone().filter(|_| sighting.time.is_none())))
    });
    quotes.sort_by(|a, b| (b.sighting.time, &b.sighting.place).cmp(&(a.sighting.time, &a.sighting.place)));
}

/// In how many conversations they were typed.
pub fn conversations<'a>(sightings: impl IntoIterator<Item = &'a Sighting>) -> usize {
    sightings.into_iter().map(|seen| (seen.source, &seen.session)).collect::<HashSet<_>>().len()
}

#[derive(Serialize, Deserialize)]
struct StoredQuote {
    id: CorrectionId,
    text: String,
    sighting: StoredSighting,
}

impl From<Quote> for StoredQuote {
    fn from(Quote { id, text, sighting }: Quote) -> Self {
        Self { id, text, sighting: (&sighting).into() }
    }
}

impl From<StoredQuote> for Quote {
    fn from(StoredQuote { id, text, sighting }: StoredQuote) -> Self {
        Self { id, text, sighting: (&sighting).into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredSighting {
    source: Source,
    session: Option<String>,
    time: Option<Timestamp>,
    file: Option<String>,
    line: u64,
}

impl From<&Sighting> for StoredSighting {
    fn from(seen: &Sighting) -> Self {
        Self {
            source: seen.source,
            session: seen.session.as_deref().map(str::to_owned),
            time: seen.time,
            file: seen.place.as_ref().map(|place| place.file.to_string_lossy().into_owned()),
            line: seen.place.as_ref().map_or(0, |place| place.line),
        }
    }
}

impl From<&StoredSighting> for Sighting {
    fn from(stored: &StoredSighting) -> Self {
        let place = stored.file.as_ref().map(|file| Place::new(PathBuf::from(file), stored.line));
        Self { source: stored.source, session: stored.session.as_deref().map(Into::into), time: stored.time, place }
    }
}
