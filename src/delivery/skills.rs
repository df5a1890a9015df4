//! The skills that make `recover` and `start` commands of the agent.
//!
//! They have the model run the program. A `!` line would be quicker, but a shell would read what the user typed.

use serde_json::json;

/// A skill that has this line is ours to replace or remove.
pub const SIGNATURE: &str = "<!-- Written by `dwp-tui hook install`. Delete this line to keep your own changes. -->";
pub const NAMES: [&str; 2] = ["recover", "start"];

const RECOVER: &str = include_str!("../../assets/skills/recover.md");
const START: &str = include_str!("../../assets/skills/start.md");

/// The `SKILL.md` of each of [`NAMES`]. `program` is quoted for a shell.
pub fn texts(program: &str) -> [String; 2] {
    // These only read, so the agent need not ask before each.
    let allowed =
        json!(["recover", "start", "search", "show", "blame"].map(|command| format!("Bash({program} {command}:*)")));
    [RECOVER, START].map(|template| {
        format!("{template}\n{SIGNATURE}\n").replace("{allowed}", &allowed.to_string()).replace("{program}", program)
    })
}
