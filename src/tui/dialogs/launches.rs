//! Choosing how to start an agent.

use super::picker::Choices;
use crate::files::place::path_label;
use crate::ops::recover::resume::Launch;
use crate::text::doc::{Doc, Tone};
use crate::tui::effect::Effect;
use crate::tui::screen::Ui;
use crate::tui::widgets::list::{Identity, Item, Row};

pub struct Launches(pub Vec<Launch>);

impl Item for Launch {
    fn identity(&self) -> Identity {
        Identity::of((&self.title, &self.words))
    }
}

impl Choices for Launches {
    type Choice = Launch;
    const VERB: &'static str = "run it";

    fn title(&self) -> String {
        "Leave, and start the agent".to_owned()
    }

    fn all(&self, _: &Ui) -> Vec<Launch> {
        self.0.clone()
    }

    fn row(&self, launch: &Launch, _: &Ui) -> Row {
        Row { text: (launch.title.clone(), Tone::Plain), ..Row::default() }
    }

    fn describe(&self, launch: &Launch, ui: &Ui) -> Doc {
        let mut doc = Doc::default();
        doc.text(format!("$ {}", launch.command_line())).tone(Tone::Accent);
        doc.remark(format!("in {}", path_label(&launch.folder, &ui.snapshot.root)));
        doc
    }

    fn choose(&self, launch: &Launch, ui: &mut Ui) {
        if ui.setup.is_demo {
            ui.tell(Tone::Caution, "The demo starts no agent. In your own workspace, this runs the command shown.");
        } else {
            ui.emit(Effect::Launch(launch.clone()));
        }
    }
}
