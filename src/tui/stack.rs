//! The tabs, and the screens that are open over the one in front.

use ratatui::Frame;
use ratatui::layout::Rect;

use super::screen::{Event, Move, Screen, Tab, Ui};

pub struct Stack {
    tabs: Vec<Box<dyn Tab>>,
    current: usize,
    /// The one in front is the last.
    open: Vec<Box<dyn Screen>>,
}

impl Stack {
    pub fn new(tabs: Vec<Box<dyn Tab>>) -> Self {
        Self { tabs, current: 0, open: Vec::new() }
    }

    pub fn tab(&self) -> &dyn Tab {
        &*self.tabs[self.current]
    }

    pub fn shown_tabs(&self, ui: &Ui) -> impl Iterator<Item = &dyn Tab> {
        self.tabs.iter().map(|tab| &**tab).filter(|tab| tab.is_shown(ui))
    }

    pub fn front(&mut self) -> &mut dyn Screen {
        match self.open.last_mut() {
            Some(screen) => &mut **screen,
            None => &mut *self.tabs[self.current],
        }
    }

    /// From the back to the front.
    fn all(&mut self) -> Vec<&mut (dyn Screen + 'static)> {
        let tab: &mut (dyn Screen + 'static) = &mut *self.tabs[self.current];
        std::iter::once(tab).chain(self.open.iter_mut().map(|screen| &mut **screen)).collect()
    }

    /// The screen in front, after the one that shows behind it if it is a dialog.
    fn visible(&mut self) -> Vec<&mut (dyn Screen + 'static)> {
        let mut all = self.all();
        let back = all.iter().rposition(|screen| !screen.is_dialog()).unwrap_or(0);
        all.split_off(back)
    }

    /// Goes `steps` tabs to the right, round the end, and then on to one that is shown.
    pub fn turn(&mut self, steps: isize, ui: &Ui) {
        self.open.clear();
        for _ in 0..self.tabs.len() {
            self.current = (self.current as isize + steps).rem_euclid(self.tabs.len() as isize) as usize;
            if self.tab().is_shown(ui) {
                return;
            }
        }
    }

    pub fn tell_all(&mut self, event: &Event, ui: &mut Ui) {
        self.all().into_iter().for_each(|screen| screen.hear(event, ui));
    }

    /// Makes the moves that screens have asked for, and brings all that can then be seen up to date.
    pub fn settle(&mut self, ui: &mut Ui) {
        loop {
            for next in std::mem::take(&mut ui.moves) {
                match next {
                    Move::Open(screen) => self.open.push(screen),
                    Move::Close => drop(self.open.pop()),
                    Move::GoTo(destination) => {
                        self.open.clear();
                        let reached = self.tabs.iter_mut().position(|tab| tab.arrive(&destination, ui));
                        self.current = reached.unwrap_or(self.current);
                    }
                }
            }
            self.visible().into_iter().for_each(|screen| screen.refresh(ui));
            if ui.moves.is_empty() {
                return;
            }
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, body: Rect, ui: &Ui) {
        self.visible().into_iter().for_each(|screen| screen.draw(frame, body, ui));
    }
}
