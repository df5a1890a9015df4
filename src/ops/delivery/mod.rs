//! Getting rules to the agents: instruction files, the hook, and the doctor who checks both.

pub mod doctor;
mod hook_settings;
pub mod hooks;
mod promote;

pub(super) use self::promote::withdrawal;
pub use self::promote::{Request, preview, preview_withdrawal, write};

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<doctor::Diagnosis>("doctor", "doctor");
}
