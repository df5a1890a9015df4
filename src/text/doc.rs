//! A small document model. The screen and the Markdown are both drawn from it, so they agree.

use std::ops::Range;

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
    /// An item of an ordered list.
    Numbered(u32),
    /// The lead is a label, in a column this many cells wide.
    Field(u8),
    /// A field whose label is what matters, as in a list of keys.
    Key,
    /// A line of a log or a file, with its spacing kept.
    Verbatim,
    /// Someone's Markdown, whole. The screen draws what `rendered::para` makes of it.
    Markdown,
}

/// How the text of a paragraph is to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Markup {
    #[default]
    Plain,
    /// It may hold `**strong**` words, code spans and links, but no blocks.
    Inline,
}

/// What Markdown's marks said of a stretch of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub strong: bool,
    pub emphasis: bool,
    pub code: bool,
    pub link: bool,
    pub struck: bool,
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
    pub markup: Markup,
    /// Byte ranges of `text`, in order and apart. Only rendered Markdown has any.
    pub styles: Vec<(Range<usize>, Style)>,
    /// How many block quotes of rendered Markdown it lies in.
    pub quotes: u8,
    /// Whether the screen leaves an empty row above it, as between the blocks of rendered Markdown.
    pub gap_above: bool,
}

impl Para {
    pub fn new(shape: Shape, text: impl Into<String>) -> Self {
        Self {
            shape,
            depth: 0,
            tone: Tone::Plain,
            lead: String::new(),
            text: text.into(),
            meta: String::new(),
            markup: Markup::Plain,
            styles: Vec::new(),
            quotes: 0,
            gap_above: false,
        }
    }

    /// Says that the text holds inline Markdown, which the screen renders and the printed form keeps.
    pub fn inline_markdown(&mut self) -> &mut Self {
        self.markup = Markup::Inline;
        self
    }

    /// Adds `words` to the text.
    pub fn append(&mut self, words: &str, style: Style) {
        let range = self.text.len()..self.text.len() + words.len();
        self.text.push_str(words);
        match self.styles.last_mut() {
            _ if style == Style::default() || range.is_empty() => {}
            Some((last, same)) if *same == style && last.end == range.start => last.end = range.end,
            _ => self.styles.push((range, style)),
        }
    }

    /// The whole text, cut wherever its style changes.
    pub fn runs(&self) -> Vec<(&str, Style)> {
        let (mut runs, mut from) = (Vec::new(), 0);
        for (range, style) in &self.styles {
            runs.extend([(&self.text[from..range.start], Style::default()), (&self.text[range.clone()], *style)]);
            from = range.end;
        }
        runs.push((&self.text[from..], Style::default()));
        runs.retain(|(words, _)| !words.is_empty());
        runs
    }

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
        self.paras.push_mut(Para::new(shape, text))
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

    /// A block of someone's Markdown, such as an agent's answer. Its lead and meta go on a line above it.
    pub fn markdown(&mut self, source: impl Into<String>) -> &mut Para {
        self.push(Shape::Markdown, source)
    }
}
