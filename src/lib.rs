//! Keep what you told a coding agent: its corrections, your rules, and the lessons of a Deep Work Plan.
//!
//! The stable interface is the `dwp-tui` command. This library only holds its entry point.

mod agents;
mod audit;
mod cli;
mod delivery;
mod files;
#[cfg(test)]
mod generated;
mod guard;
mod index;
#[cfg(fuzzing)]
pub mod invariants;
#[cfg(all(test, not(fuzzing)))]
mod invariants;
mod model;
mod ops;
mod plans;
#[cfg(test)]
mod properties;
mod report;
mod rules;
#[cfg(test)]
mod seeded;
mod shell;
mod suggest;
mod text;
mod tui;
mod work;

/// Runs the `dwp-tui` command with the process's arguments.
pub fn run() -> std::process::ExitCode {
    tui::prepare_for_failure();
    cli::run(&cli::App { has_terminal: tui::is_available, open: tui::open, keys: tui::key_reference })
}

#[test]
fn the_reference_matches_the_code() {
    generated::assert_is_current("docs/reference.md", &cli::reference(&tui::key_reference()));
}
