//! Reading and saving files, and finding the workspace and our own folders.

pub mod cache;
pub mod encoding;
pub mod git;
pub mod homes;
pub mod json;
pub mod jsonl;
pub mod lock;
pub mod place;
pub mod private;
pub mod program;
pub mod save;
pub mod stamp;
pub mod state;
pub mod time;
pub mod trust;
pub mod whole;
pub mod workspace;
