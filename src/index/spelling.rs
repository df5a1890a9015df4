//! What a search offers when nothing matches it exactly: another spelling, or its words in different turns.

use std::cmp::Reverse;
use std::collections::HashMap;

use rusqlite::{Connection, Result};

use super::conversations::Conversations;
use super::query::Query;
use super::search::{self, Hits, Likeness, Limit};

/// A shorter word is one slip away from too many others.
const SHORTEST_WORD: usize = 4;
/// From this length on, a word may have two slips.
const LONG_WORD: usize = 8;
/// A longer word is a hash or encoded data.
const LONGEST_WORD: usize = 30;
/// The table of words holds other projects' too, so this many spellings are tried on the conversations searched.
const MOST_TRIED: usize = 12;

pub fn search_or_nearest(db: &Connection, among: &Conversations, query: &Query, limit: Limit) -> Result<Hits> {
    let exact = search::search(db, among, query, limit)?;
    if exact.total > 0 {
        return Ok(exact);
    }
    let has_hits = |typed: &str| {
        let mut alone = Query::new(typed);
        alone.filters.clone_from(&query.filters);
        search::all_matches(db, among, &alone).map(|found| !found.is_empty())
    };
    let mut spellings = HashMap::new();
    for word in query.phrases.iter().flat_map(|phrase| phrase.words()) {
        if has_hits(word)? {
            continue;
        }
        for other in similar(db, word)?.into_iter().take(MOST_TRIED) {
            if has_hits(&format!("\"{other}\""))? {
                spellings.insert(word, other);
                break;
            }
        }
    }
    let respelled = query.respelled(|word| spellings.get(word).cloned());
    // The words that are left may differ from the text only in their accents.
    let unaccented = respelled.respelled(|plain| Some(plain.to_owned()));
    let mut apart = respelled.clone();
    apart.may_lie_apart = true;
    let attempts = [
        (respelled.has_accents().then_some(unaccented), Likeness::Respelled),
        ((apart.phrases.len() > 1).then_some(apart), Likeness::Apart),
    ];
    let first = ((!spellings.is_empty()).then_some(respelled), Likeness::Respelled);
    for (near, likeness) in std::iter::once(first).chain(attempts) {
        let Some(near) = near else { continue };
        let found = search::search(db, among, &near, limit)?;
        if found.total > 0 {
            return Ok(Hits { likeness, ..found });
        }
    }
    Ok(exact)
}

/// The words of the index that are a slip or two away from `word`: the closest first, and then the commonest.
fn similar(db: &Connection, word: &str) -> Result<Vec<String>> {
    let letters: Vec<char> = word.chars().collect();
    // A number or a hash that is nearly right is another one.
    if !(SHORTEST_WORD..=LONGEST_WORD).contains(&letters.len()) || letters.iter().any(char::is_ascii_digit) {
        return Ok(Vec::new());
    }
    // Reading all terms means reading the whole table. So this reads those with the same first letter, and looks
    // up the few that a slip in the first letter could give.
    let (first, rest) = word.split_at(letters[0].len_utf8());
    let swapped: String = [letters[1], letters[0]].iter().chain(&letters[2..]).collect();
    let others = ('a'..='z').flat_map(|letter| [format!("{letter}{rest}"), format!("{letter}{word}")]);
    let others = others.chain([swapped, rest.to_owned()]).filter(|other| !other.starts_with(first));
    let ranges =
        others.map(|other| (other.clone(), other)).chain([(first.to_owned(), format!("{first}{}", char::MAX))]);

    let (most, mut found) = (if letters.len() < LONG_WORD { 1 } else { 2 }, Vec::new());
    let mut terms = db.prepare_cached("SELECT term, doc FROM terms WHERE term >= ? AND term <= ?")?;
    for range in ranges {
        let mut rows = terms.query(range)?;
        while let Some(row) = rows.next()? {
            let Ok(term) = row.get_ref(0)?.as_str() else { continue };
            if term.chars().count().abs_diff(letters.len()) <= most
                && let slips = strsim::osa_distance(word, term)
                && slips <= most
            {
                found.push((slips, Reverse(row.get::<_, i64>(1)?), term.to_owned()));
            }
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(.., term)| term).collect())
}
