//! Getting rules to the agents: instruction files, the hook, and the doctor who checks both.

mod caller;
pub mod doctor;
mod exclude;
mod hook_command;
mod hook_settings;
pub mod hooks;
mod install;
mod receipt;
mod request;
pub mod retention;
mod skills;

pub use self::caller::Caller;
pub use self::install::{install, uninstall};
pub use self::request::{Request, write};

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<doctor::Diagnosis>("doctor", "doctor");
}
