//! What the list holds: the conversations, or the hits grouped by conversation.

use std::sync::Arc;

use super::entry::Entry;
use super::rows::Widths;
use crate::index::{self, Hit, Hits, Limit, Projects, Query, by_conversation};
use crate::tui::fetch::Fetch;
use crate::tui::keys::Moving;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::List;

/// Each hit costs a read, so they are fetched this many at a time, as the selection reaches the last.
const HITS_AT_A_TIME: usize = 200;
/// Where there are more hits than rows. The reader leads to the others.
const HITS_PER_CONVERSATION: usize = 3;

#[derive(Clone)]
struct Search {
    among: Arc<index::Conversations>,
    query: Query,
    limit: Limit,
}

impl PartialEq for Search {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.among, &other.among) && (&self.query, self.limit) == (&other.query, other.limit)
    }
}

pub struct Results {
    pub list: List<Entry>,
    pub widths: Widths,
    pub projects: Projects,
    /// The query that the list answers, which may be a key or two behind what has been typed.
    pub asked: Query,
    /// What its hits match. It differs from `asked` where they are only the nearest.
    pub query: Query,
    /// What is searched. There are none while they are first read.
    pub among: Option<Arc<index::Conversations>>,
    /// It grows whenever `among` changes.
    edition: u64,
    most: usize,
    all_projects: Fetch<(), Arc<index::Conversations>>,
    hits: Fetch<Search, Hits>,
}

impl Default for Results {
    fn default() -> Self {
        Self {
            list: List::default(),
            widths: Widths::default(),
            projects: Projects::This,
            asked: Query::default(),
            query: Query::default(),
            among: None,
            edition: 0,
            most: HITS_AT_A_TIME,
            all_projects: Fetch::slow(|_, library, ()| library.conversations(Projects::All)),
            hits: Fetch::new(|_, library, Search { among, query, limit }| {
                library.search_or_nearest(among, query, *limit)
            }),
        }
    }
}

impl Results {
    /// What the list shows the best of, where it answers a query.
    pub fn hits(&self) -> Option<&Hits> {
        self.hits.latest().filter(|_| !self.query.is_empty())
    }

    /// Brings the list up to date with `typed`, and says whether it is. It has room for `rows`.
    pub fn refresh(&mut self, typed: &Query, rows: usize, ui: &mut Ui) -> bool {
        let Some(among) = self.take_in_conversations(ui) else {
            self.list.fill(Vec::new());
            return false;
        };
        if typed.is_empty() {
            if self.list.is_stale(Some(self.edition)) || self.asked != *typed {
                let admitted = among.all.iter().filter(|one| typed.filters.admits(one));
                self.query = typed.clone();
                self.fill(typed, admitted.map(|one| Entry::Conversation(one.clone(), None)).collect(), ui);
            }
            return true;
        }
        let is_at_end = self.list.selected_index() + 1 == self.list.items().len();
        if self.asked != *typed {
            self.most = HITS_AT_A_TIME;
        } else if is_at_end && self.hits().is_some_and(|found| found.hits.len() == self.most) {
            self.most += HITS_AT_A_TIME;
        }
        let limit = Limit { hits: self.most, per_conversation: HITS_PER_CONVERSATION, rows };
        let has_arrived = self.hits.ask(ui, Search { among, query: typed.clone(), limit });
        let Some(found) = self.hits.current() else { return false };
        if self.list.is_stale(None::<u64>) || has_arrived {
            self.query = found.query.clone();
            self.fill(typed, grouped(&found.hits), ui);
        }
        true
    }

    fn take_in_conversations(&mut self, ui: &mut Ui) -> Option<Arc<index::Conversations>> {
        let among = match self.projects {
            _ if !ui.loaded.as_ref().is_some_and(|loaded| loaded.has_transcripts) => None,
            Projects::This => Some(ui.snapshot.conversations.clone()),
            Projects::All => {
                self.all_projects.follow(ui, ());
                self.all_projects.latest().cloned()
            }
        };
        self.edition += u64::from(among.as_ref().map(Arc::as_ptr) != self.among.as_ref().map(Arc::as_ptr));
        self.among.clone_from(&among);
        among
    }

    /// A new query starts at its best hit. Otherwise the selection stays on what it was on.
    fn fill(&mut self, query: &Query, entries: Vec<Entry>, ui: &Ui) {
        self.widths = Widths::of(&entries, self.projects, &ui.clock);
        self.list.fill(entries);
        if std::mem::replace(&mut self.asked, query.clone()) != *query {
            self.list.cursor.step(Moving::First);
            if self.list.items().get(1).is_some_and(|second| !second.is_conversation()) {
                self.list.cursor.step(Moving::Down);
            }
        }
    }
}

/// Each conversation, with its hits under it.
fn grouped(hits: &[Hit]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for group in by_conversation(hits) {
        entries.push(Entry::Conversation(group[0].conversation.clone(), Some(group[0].clone())));
        entries.extend(group.into_iter().filter(|hit| hit.matching_turns > 0).cloned().map(Entry::Hit));
    }
    entries
}
