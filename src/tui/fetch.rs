//! A screen's own read, made off the UI thread.

use std::sync::{Arc, OnceLock};

use super::effect::{Effect, Pace, Read};
use super::screen::Ui;
use crate::ops::context::Context;
use crate::ops::library::Library;

/// The latest reply of one operation, which takes a `Q` and gives a `T`.
///
/// A screen calls [`ask`](Self::ask) or [`follow`](Self::follow) each time it is refreshed, with what it wants now.
/// A quick request that has been overtaken by another is never answered, and is not even run if it has yet to start.
/// Slow ones run one at a time, and of those that come meanwhile only the last is made.
pub struct Fetch<Q, T> {
    operation: fn(&Context, &Library, &Q) -> T,
    pace: Pace,
    wanted: Option<Q>,
    /// The last request made, and the revision of the workspace that it was made on.
    asked: Option<(Q, u64)>,
    /// Where its reply will be left, until that has been taken.
    awaited: Option<Arc<OnceLock<Arc<T>>>>,
    answered: Option<(Q, Arc<T>)>,
}

impl<Q: Clone + PartialEq + Send + 'static, T: Send + Sync + 'static> Fetch<Q, T> {
    pub fn new(operation: fn(&Context, &Library, &Q) -> T) -> Self {
        Self::at(Pace::Quick, operation)
    }

    pub fn slow(operation: fn(&Context, &Library, &Q) -> T) -> Self {
        Self::at(Pace::Slow, operation)
    }

    pub fn at(pace: Pace, operation: fn(&Context, &Library, &Q) -> T) -> Self {
        Self { operation, pace, wanted: None, asked: None, awaited: None, answered: None }
    }

    /// Makes `request` unless it is the last one made. Says whether a reply has arrived since the last call.
    pub fn ask(&mut self, ui: &mut Ui, request: Q) -> bool {
        let is_new = self.asked.as_ref().is_none_or(|(asked, _)| *asked != request);
        if is_new && self.pace == Pace::Quick {
            self.awaited = None;
        }
        let has_arrived = self.receive();
        self.wanted = Some(request);
        if is_new && self.awaited.is_none() {
            self.send(ui);
        }
        has_arrived
    }

    /// As [`ask`](Self::ask), and makes it again after each reload. A reply that is on its way is waited for
    /// first, so that a busy agent cannot keep a read from ever ending.
    pub fn follow(&mut self, ui: &mut Ui, request: Q) -> bool {
        let has_arrived = self.ask(ui, request);
        if self.awaited.is_none() && self.asked.as_ref().is_some_and(|(_, revision)| *revision != ui.revision) {
            self.send(ui);
        }
        has_arrived
    }

    fn send(&mut self, ui: &mut Ui) {
        let Some((loaded, request)) = ui.loaded.clone().zip(self.wanted.clone()) else { return };
        let awaited = Arc::new(OnceLock::new());
        let (operation, place) = (self.operation, Arc::downgrade(&awaited));
        (self.asked, self.awaited) = (Some((request.clone(), ui.revision)), Some(awaited));
        let run = move |context: &Context| {
            if let Some(place) = place.upgrade() {
                place.get_or_init(|| Arc::new(operation(context, &loaded, &request)));
            }
        };
        ui.emit(Effect::Read(Read { pace: self.pace, name: std::any::type_name::<T>(), run: Box::new(run) }));
    }

    fn receive(&mut self) -> bool {
        let Some(reply) = self.awaited.as_ref().and_then(|awaited| awaited.get()).cloned() else { return false };
        (self.answered, self.awaited) = (self.asked.clone().map(|(request, _)| (request, reply)), None);
        true
    }

    /// The last reply to arrive. It may be to an earlier request, which is better to show than nothing.
    pub fn latest(&self) -> Option<&T> {
        self.answered.as_ref().map(|(_, reply)| &**reply)
    }

    /// The reply to the request that is wanted now, once that has arrived.
    pub fn current(&self) -> Option<&T> {
        let (answered, reply) = self.answered.as_ref()?;
        (self.wanted.as_ref() == Some(answered)).then_some(&**reply)
    }

    /// Whether a reply is on its way.
    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }
}
