//! Deciding on corrections, suggestions and rules, for each screen that lists them.

mod context;
mod decide;
mod drafting;
mod hook;
mod list;
mod messages;
mod subject;

pub use self::decide::{Decide, preview, promote};
pub use self::list::{Agents, DecisionList};
pub use self::messages::KEYS as MESSAGES_KEYS;
pub use self::subject::Subject;
