//! A conclusion or an open issue, as the report tells it.

use crate::model::session::Note;
use crate::text::{self, outline};
use crate::work::answer::{excerpt, start_and_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One line, whose start matters most.
    Line,
    /// One line, whose end matters too.
    KeepsItsEnd,
    /// An agent's answer, with its blocks.
    Markdown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// What it is, such as "Last answer". It may be empty.
    pub label: String,
    pub note: Note,
    pub form: Form,
    /// Names the conversation that it belongs to, where that is not the current session.
    pub whose: Option<String>,
}

impl From<Note> for Item {
    fn from(note: Note) -> Self {
        Self { label: String::new(), note, form: Form::Line, whose: None }
    }
}

impl Item {
    /// In less room than this, the blocks of an answer are joined into one line.
    const ROOM_FOR_BLOCKS: usize = 350;

    pub fn shortened(&self, width: usize) -> Self {
        let words = &self.note.text;
        let (words, form) = match self.form {
            Form::Line => (text::shorten(words, width), Form::Line),
            Form::KeepsItsEnd => (start_and_end(words, width), Form::KeepsItsEnd),
            Form::Markdown if width >= Self::ROOM_FOR_BLOCKS => (excerpt(words, width), Form::Markdown),
            Form::Markdown => (start_and_end(&outline::prose(words), width), Form::KeepsItsEnd),
        };
        Self {
            label: self.label.clone(),
            note: Note { text: words, ..self.note.clone() },
            form,
            whose: self.whose.clone(),
        }
    }

    pub fn labelled_text(&self) -> String {
        text::join([&self.label, &self.note.text], ": ")
    }
}
