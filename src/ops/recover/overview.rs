//! Where one conversation stands, quickly enough to follow a selection.

use crate::index::Conversation;
use crate::model::session::Detail;
use crate::model::turn::Turn;
use crate::ops::context::Context;
use crate::report::Withheld;
use crate::report::facts::{Facts, GitNews, earlier_jobs};
use crate::report::item::Item;
use crate::work::Work;

/// Only so much of a conversation's end is read. Nearly all conversations hold less.
const END_BYTES: usize = 1 << 20;
const END_TURNS: usize = 5000;
const PAGE: usize = 50;
const DETAIL_WIDTH: usize = 200;

pub struct Overview {
    /// The lines of the report's Current Task, less what only git knows.
    pub details: Vec<Detail>,
    pub conclusions: Vec<Item>,
    /// False where the conversation is so long that only its end was read.
    pub is_whole: bool,
}

/// It is shown to the user and handed to no agent, so nothing is withheld.
pub fn overview(context: &Context, conversation: &Conversation) -> Overview {
    let (mut pages, mut from, mut bytes) = (Vec::<Vec<Turn>>::new(), conversation.turn_count(), 0);
    while from > 0 && bytes < END_BYTES && pages.len() * PAGE < END_TURNS {
        let numbers = from.saturating_sub(PAGE)..from;
        from = numbers.start;
        let page = pages.push_mut(context.index.turns(conversation, numbers));
        bytes += page.iter().map(|turn| turn.text.len()).sum::<usize>();
    }
    let work = Work::of((from..).zip(pages.into_iter().rev().flatten()));
    let facts = Facts {
        successor: None,
        conversation,
        work: &work,
        withheld: &Withheld::default(),
        git: &GitNews::None,
        task: conversation.session.task.as_deref(),
    };
    let status = facts.status(&[]);
    let mut details = facts.details(&status, context.root(), DETAIL_WIDTH);
    details.extend(earlier_jobs(&status, usize::MAX));
    Overview { details, conclusions: facts.conclusions(), is_whole: from == 0 }
}
