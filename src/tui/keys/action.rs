//! Actions, and the keys that they have by default.

#[derive(Debug, PartialEq, Eq)]
pub struct Binding {
    /// Its name in `config.toml`. Actions that share a name are rebound together.
    pub name: &'static str,
    pub keys: &'static str,
    /// Its word in the footer, or nothing to leave it out. Neighbours with the same word share one hint.
    pub hint: &'static str,
    /// When the footer is short of room, higher numbers go first.
    pub rank: u8,
    pub help: &'static str,
}

impl Binding {
    /// Whether it has a numbered key for each of its choices, as the levels do.
    pub fn has_choices(&self) -> bool {
        self.keys.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// The actions that the help lists under one title, which no other group has.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    pub title: &'static str,
    pub bindings: &'static [Binding],
}

impl Group {
    pub fn commands(self) -> impl Iterator<Item = Command> {
        (0..self.bindings.len()).map(move |index| Command { group: self, index, choice: 0 })
    }
}

/// An enum that [`actions!`] has made.
pub trait Actions: Copy + PartialEq + 'static {
    const GROUP: Group;
    const ALL: &'static [Self];
}

/// An action of any group.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    pub group: Group,
    index: usize,
    /// Which of the action's keys was pressed.
    pub choice: usize,
}

impl Command {
    /// The action, if it is one of `A`.
    pub fn of<A: Actions>(self) -> Option<A> {
        (self.group.title == A::GROUP.title).then(|| A::ALL[self.index])
    }

    pub fn is<A: Actions>(self, action: A) -> bool {
        self.of() == Some(action)
    }

    pub fn binding(self) -> &'static Binding {
        &self.group.bindings[self.index]
    }
}

impl<A: Actions> From<A> for Command {
    fn from(action: A) -> Self {
        let index = A::ALL.iter().position(|own| *own == action).expect("an enum lists all its actions");
        Self { group: A::GROUP, index, choice: 0 }
    }
}

/// Declares an enum of actions. Each row gives the variant and then the fields of its [`Binding`], in order.
macro_rules! actions {
    ($visibility:vis enum $group:ident $title:literal {
        $($action:ident $name:literal $keys:literal $hint:literal $rank:literal $help:literal;)*
    }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $group {
            $($action,)*
        }

        impl $crate::tui::keys::Actions for $group {
            const GROUP: $crate::tui::keys::Group = $crate::tui::keys::Group {
                title: $title,
                bindings: &[
                    $($crate::tui::keys::Binding { name: $name, keys: $keys, hint: $hint, rank: $rank, help: $help },)*
                ],
            };
            const ALL: &'static [Self] = &[$(Self::$action,)*];
        }
    };
}
pub(crate) use actions;
