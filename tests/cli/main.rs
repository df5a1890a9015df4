//! The built program, run as its users run it.

mod audit;
mod contract;
mod corrections;
mod hook;
mod learnings;
mod plans;
#[cfg(unix)]
mod pty;
mod sandbox;
#[cfg(unix)]
mod terminal;
mod transcripts;
