//! A screen's own read, made off the UI thread.

use std::sync::{Arc, OnceLock};

use super::effect::{Effect, Pace, Read};
use super::screen::Ui;
use crate::ops::context::Context;
use crate::ops::library::Loaded;

/// The latest reply of one operation, which takes a `Q` and gives a `T`.
///
/// A screen calls [`ask`](Self::ask) or [`follow`](Self::follow) each time it is refreshed, with what it wants now.
/// A request that has been overtaken by another is never answered, and is not even run if it has yet to start.
pub struct Reading<Q, T> {
    operation: fn(&Context, &Loaded, &Q) -> T,
    pace: Pace,
    /// The latest request, and the revision of the workspace that it was made on.
    asked: Option<(Q, u64)>,
    /// Where its reply will be left, until that has been taken.
    awaited: Option<Arc<OnceLock<Arc<T>>>>,
    answered: Option<(Q, Arc<T>)>,
}

impl<Q: Clone + PartialEq + Send + 'static, T: Send + Sync + 'static> Reading<Q, T> {
    pub fn new(operation: fn(&Context, &Loaded, &Q) -> T) -> Self {
        Self { operation, pace: Pace::Quick, asked: None, awaited: None, answered: None }
    }

    /// For an operation that may take long enough to hold up the others.
    pub fn slow(operation: fn(&Context, &Loaded, &Q) -> T) -> Self {
        Self { pace: Pace::Slow, ..Self::new(operation) }
    }

    /// Makes `request` unless it is the last one made. Says whether a reply has arrived since the last call.
    pub fn ask(&mut self, ui: &mut Ui, request: Q) -> bool {
        if self.asked.as_ref().is_none_or(|(asked, _)| *asked != request) {
            self.send(ui, request);
        }
        self.receive()
    }

    /// As [`ask`](Self::ask), and makes it again after each reload. A reply that is on its way is waited for
    /// first, so that a busy agent cannot keep a slow read from ever ending.
    pub fn follow(&mut self, ui: &mut Ui, request: Q) -> bool {
        let has_arrived = self.ask(ui, request.clone());
        if self.awaited.is_none() && self.asked.as_ref().is_some_and(|(_, revision)| *revision != ui.revision) {
            self.send(ui, request);
        }
        has_arrived
    }

    fn send(&mut self, ui: &mut Ui, request: Q) {
        let Some(loaded) = ui.loaded.clone() else { return };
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

    /// The reply to the last request made, once that has arrived.
    pub fn current(&self) -> Option<&T> {
        let (answered, reply) = self.answered.as_ref()?;
        self.asked.as_ref().is_some_and(|(asked, _)| asked == answered).then_some(&**reply)
    }

    /// Whether a reply is on its way.
    pub fn is_waiting(&self) -> bool {
        self.awaited.is_some()
    }
}
