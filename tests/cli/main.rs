//! The built program, run as its users run it.

mod agents;
mod audit;
mod blame;
mod contract;
mod corrections;
mod doctor;
#[cfg(unix)]
mod guards;
#[cfg(unix)]
mod guide;
mod hook_install;
mod hook_run;
mod index;
mod learnings;
mod lessons;
mod plans;
mod promote;
#[cfg(unix)]
mod pty;
mod report;
mod rules;
mod sandbox;
mod search;
mod state;
#[cfg(unix)]
mod terminal;
mod transcripts;
#[cfg(unix)]
mod trust;
