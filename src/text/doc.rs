//! A small document model. The screen and the Markdown are both drawn from it, so they agree.

/// The role of a piece of text; the theme decides how each looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Strong,
    Title,
    Dim,
    Accent,
    Good,
    Bad,
    Caution,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Heading,
    Subheading,
    Text,
    Bullet,
    /// The lead is a label, in a column this many cells wide.
    Field(u8),
    /// A field whose label is what matters, as in a list of keys.
    Key,
    /// A line of a log or a file, with its spacing kept.
    Verbatim,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Para {
    pub shape: Shape,
    pub depth: u8,
    pub tone: Tone,
    /// Goes before the text: a label or a time.
    pub lead: String,
    pub text: String,
    /// Goes after the text: its origin or its age.
    pub meta: String,
}

impl Para {
    pub fn tone(&mut self, tone: Tone) -> &mut Self {
        self.tone = tone;
        self
    }

    pub fn depth(&mut self, depth: u8) -> &mut Self {
        self.depth = depth;
        self
    }

    pub fn lead(&mut self, lead: impl Into<String>) -> &mut Self {
        self.lead = lead.into();
        self
    }

    pub fn meta(&mut self, meta: impl Into<String>) -> &mut Self {
        self.meta = meta.into();
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Doc {
    pub paras: Vec<Para>,
}

impl Doc {
    pub fn push(&mut self, shape: Shape, text: impl Into<String>) -> &mut Para {
        self.paras.push_mut(Para {
            shape,
            depth: 0,
            tone: Tone::Plain,
            lead: String::new(),
            text: text.into(),
            meta: String::new(),
        })
    }

    pub fn heading(&mut self, text: impl Into<String>) -> &mut Para {
        self.push(Shape::Heading, text)
    }

    pub fn subheading(&mut self, text: impl Into<String>) -> &mut Para {
        self.push(Shape::Subheading, text)
    }

    pub fn text(&mut self, text: impl Into<String>) -> &mut Para {
        self.push(Shape::Text, text)
    }

    /// A remark of ours, as against text from a file.
    pub fn remark(&mut self, text: impl Into<String>) -> &mut Para {
        self.text(text).tone(Tone::Dim)
    }

    pub fn bullet(&mut self, text: impl Into<String>) -> &mut Para {
        self.push(Shape::Bullet, text)
    }

    pub fn field(&mut self, label: impl Into<String>, text: impl Into<String>) -> &mut Para {
        self.push(Shape::Field(12), text).lead(label)
    }

    /// A field, where there is something to put in it.
    pub fn field_if(&mut self, label: &str, text: Option<impl Into<String>>) {
        if let Some(text) = text.map(Into::into).filter(|text| !text.is_empty()) {
            self.field(label, text);
        }
    }

    pub fn verbatim(&mut self, line: impl Into<String>) -> &mut Para {
        self.push(Shape::Verbatim, line)
    }
}
