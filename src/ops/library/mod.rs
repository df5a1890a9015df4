//! All of a workspace's sources, read together and kept up to date.

mod load;
mod records;
#[cfg(test)]
mod tests;
mod watch;

pub use self::load::{Coverage, Library, Reload, load, load_all, reload};
pub use self::records::{all_records, around};
pub use self::watch::Watch;
