//! The pieces that screens are made of. None of them knows a screen.

pub mod chart;
pub mod input;
pub mod layout;
pub mod list;
pub mod paint;
pub mod pane;
pub mod theme;
pub mod wrap;
