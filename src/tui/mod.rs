//! The app.

mod app;
mod runtime;
mod view;

pub use self::app::keys::key_reference;
pub use self::runtime::{is_available, open, prepare_for_failure};
