//! Keys. Each screen declares its own with [`actions!`], and dispatch, the footer, the help and the manual are
//! all made from those declarations.

mod action;
mod common;
mod key;
mod keymap;

pub(crate) use self::action::actions;
pub use self::action::{Actions, Binding, Command, Group};
pub use self::common::{Dialog, Everywhere, Form, Moving};
pub use self::key::{Key, typed};
pub use self::keymap::Keymap;
