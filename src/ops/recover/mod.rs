//! The report, and the ways of handing it to an agent.

mod days;
pub mod hook;
pub mod inside;
pub mod output;
pub mod overview;
pub mod projects;
pub mod report;
pub mod resume;
mod since;

#[cfg(test)]
pub(super) fn define(definitions: &mut super::output::Definitions) {
    definitions.add::<output::ReportOutput>("report", "recover, start");
    definitions.add::<Vec<output::SessionOutput>>("sessions", "sessions");
}
