//! The commands: their arguments, and what each prints.

mod args;
mod conversations;
mod delivery;
mod dispatch;

mod guards;
mod manual;
mod options;
mod output;
mod plans;
mod recover;
mod rules;

pub use self::dispatch::{App, run};
#[cfg(test)]
pub use self::manual::reference;
