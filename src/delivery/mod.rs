//! Our hook in the agents' settings: its entries, whether they run, who is calling, and the skills that go with it.

mod caller;
pub mod hook_command;
pub mod hook_settings;
pub mod hooks;
pub mod skills;

pub use self::caller::Caller;
