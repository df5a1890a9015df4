//! Rules in the instruction files that agents load.

pub mod block;
pub mod change;
pub mod promote;
