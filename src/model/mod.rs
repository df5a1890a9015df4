//! What every source is turned into: sessions, turns, messages and notes.

pub mod clock;
pub mod correction;
pub mod findings;
pub mod flag;
pub mod history;
pub mod id;
pub mod job;
pub mod message;
pub mod session;
pub mod source;
pub mod task;
pub mod turn;
