//! Where the work of a conversation stands, worked out from its turns.

pub mod activity;
pub mod answer;
mod checks;
pub mod facts;
pub mod work;
