//! The pane beside the list: where a conversation's work stands, or a hit among the messages around it.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;

use super::entry::Entry;
use crate::index::{Conversation, Query};
use crate::ops::context::Context;
use crate::ops::library::Library;
use crate::ops::recover::overview::{Overview, overview};
use crate::text::doc::{Doc, Tone};
use crate::tui::fetch::Fetch;
use crate::tui::keys::Moving;
use crate::tui::reader::{Aim, Version, View, Way, name_of, task_of};
use crate::tui::screen::Ui;
use crate::tui::widgets::layout;
use crate::tui::widgets::list::{Identity, Item};
use crate::tui::widgets::paint::{self, Focus};
use crate::tui::widgets::pane::Pane;

const SCROLL_ROWS: usize = 3;

enum Shown {
    Nothing,
    Overview(Arc<Conversation>, Pane),
    Hit(Box<View>),
}

/// What was shown stays until what replaces it has been read, so that the pane never flickers.
pub struct Preview {
    shown: Shown,
    /// The entry and the query that were last asked for.
    wanted: Option<(Identity, Query)>,
    next_hit: Option<Box<View>>,
    overviews: Fetch<Version, Arc<Doc>>,
}

impl Default for Preview {
    fn default() -> Self {
        Self { shown: Shown::Nothing, wanted: None, next_hit: None, overviews: Fetch::new(describe) }
    }
}

fn describe(context: &Context, _: &Library, Version(conversation): &Version) -> Arc<Doc> {
    let Overview { details, conclusions, is_whole } = overview(context, conversation);
    let mut doc = Doc::default();
    for detail in details {
        let tone = if detail.needs_attention { Tone::Caution } else { Tone::Plain };
        doc.field(detail.label, crate::text::shorten(&detail.text, 200))
            .meta(detail.aside)
            .tone(tone)
            .inline_markdown();
    }
    if !is_whole {
        doc.remark("It is very long, so this is from its last part.");
    }
    for item in conclusions.into_iter().take(2) {
        doc.subheading(item.label);
        doc.markdown(item.note.text);
    }
    Arc::new(doc)
}

impl Preview {
    pub fn refresh(&mut self, selected: Option<&Entry>, query: &Query, ui: &mut Ui) {
        let wanted = selected.map(|entry| (entry.identity(), query.clone()));
        let is_new = std::mem::replace(&mut self.wanted, wanted) != self.wanted;
        match selected {
            None => self.shown = Shown::Nothing,
            Some(Entry::Conversation(conversation, _)) => {
                self.overviews.follow(ui, Version(conversation.clone()));
                let Some(doc) = self.overviews.current().cloned() else { return };
                let mut pane = match std::mem::replace(&mut self.shown, Shown::Nothing) {
                    Shown::Overview(_, pane) => pane,
                    _ => Pane::default(),
                };
                // The title is not drawn. It tells the pane when to start again from the top.
                pane.show(&*conversation.session.id, doc);
                self.shown = Shown::Overview(conversation.clone(), pane);
            }
            Some(Entry::Hit(hit)) => {
                if is_new {
                    self.next_hit = Some(Box::new(View::new(
                        hit.conversation.clone(),
                        query.clone(),
                        hit.turn,
                        Aim::InContext,
                        ui,
                    )));
                }
                self.next_hit.iter_mut().for_each(|view| view.refresh(ui));
                if let Some(view) = self.next_hit.take_if(|view| view.is_ready()) {
                    self.shown = Shown::Hit(view);
                } else if let (Shown::Hit(view), None) = (&mut self.shown, &self.next_hit) {
                    view.refresh(ui);
                }
            }
        }
    }

    pub fn scroll(&mut self, way: Way) {
        match &mut self.shown {
            Shown::Nothing => {}
            Shown::Overview(_, pane) => pane.scroll(if way == Way::Up { Moving::ScrollUp } else { Moving::ScrollDown }),
            Shown::Hit(view) => _ = view.scroll(way, SCROLL_ROWS),
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        match &mut self.shown {
            Shown::Nothing => paint::boxed(frame, area, "", "", Focus::Elsewhere),
            Shown::Overview(conversation, pane) => {
                paint::boxed(frame, area, task_of(conversation), "", Focus::Elsewhere);
                pane.draw_within(frame, layout::inside(area), area);
            }
            Shown::Hit(view) => {
                paint::boxed(
                    frame,
                    area,
                    task_of(view.conversation()),
                    &name_of(view.conversation()),
                    Focus::Elsewhere,
                );
                view.draw(frame, layout::inside(area));
            }
        }
    }
}
