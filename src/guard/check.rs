//! Refusing a guard that is malformed or impossible.

use super::pattern::{CommandPattern, PathPatterns};
use crate::rules::guard::{Spec, Strength};
use crate::text;
use crate::text::problem::{Problem, Result};

/// Of each flag's values.
const MAX_VALUES: usize = 32;
const MAX_VALUE_BYTES: usize = 300;

impl Spec {
    /// The guard in an agent's draft, unless it is a bad one. A key that we do not know may be a condition, without
    /// which the guard would fire more often than was meant.
    pub fn drafted(reply: &serde_json::Value) -> Option<Self> {
        let known = serde_json::to_value(Self::default()).ok()?;
        let mut flags = serde_json::Map::new();
        for (flag, value) in reply.as_object()? {
            match flag.trim_start_matches('-').replace('-', "_") {
                // How strong a guard is, is for the user to say.
                key if ["strength", "watch", "block"].contains(&key.as_str()) => {}
                key if known.get(&key).is_some() => _ = flags.insert(key, value.clone()),
                _ => return None,
            }
        }
        serde_json::from_value::<Self>(flags.into()).ok().filter(|spec| spec.check().is_ok())
    }

    /// Each flag that takes values, as it is typed.
    fn flags(&self) -> [(&'static str, &[String]); 8] {
        [
            ("--run", &self.run),
            ("--edit", &self.edit),
            ("--containing", &self.containing),
            ("--except", &self.except),
            ("--on-branch", &self.on_branch),
            ("--after-editing", &self.after_editing),
            ("--unless-ran", &self.unless_ran),
            ("--unless-edited", &self.unless_edited),
        ]
    }

    /// Refuses a guard that is malformed, or that could never fire or never give way.
    pub fn check(&self) -> Result<()> {
        let refuse = |cause: &str, hint: &str| Err(Problem::new(cause, hint));
        match [!self.run.is_empty(), !self.edit.is_empty(), self.stop].into_iter().filter(|&given| given).count() {
            0 => return refuse("the guard has no moment", "Name a command to run, a file to edit, or the stop."),
            1 => {}
            _ => return refuse("a guard has one moment", "Add a guard for each."),
        }
        for (flag, values) in self.flags() {
            let fault = |why: &str| Problem::new(format!("{flag} {why}"), "Nothing was saved.");
            if values.len() > MAX_VALUES || values.iter().any(|value| value.len() > MAX_VALUE_BYTES) {
                return Err(fault(&format!("takes at most {MAX_VALUES} values of {MAX_VALUE_BYTES} bytes")));
            }
            if values.iter().any(|value| value.trim().is_empty()) {
                return Err(fault("is empty"));
            }
            if values.iter().any(|value| text::safe(value) != value.trim() || value.contains('\n')) {
                return Err(fault("holds a line end, a control character or what looks like a secret"));
            }
        }
        let (run, except) = (CommandPattern::parse_all(&self.run)?, CommandPattern::parse_all(&self.except)?);
        CommandPattern::parse_all(&self.unless_ran)?;
        for globs in [&self.edit, &self.after_editing, &self.unless_edited] {
            PathPatterns::parse(globs)?;
        }
        let covers = |wider: &[String], narrower: &[String]| {
            !narrower.is_empty() && narrower.iter().all(|value| wider.contains(value))
        };
        if self.stop && self.strength == Strength::Block {
            refuse("a stop cannot be blocked, since an agent would loop for ever", "Hold it instead.")
        } else if self.stop && !self.containing.is_empty() {
            refuse("a stop contains no text", "Guard a command or an edit instead.")
        } else if run.is_empty() && !except.is_empty() {
            refuse("only a command can have an exception", "For files, add a pattern that starts with `!`.")
        } else if !run.is_empty() && run.iter().all(|run| except.iter().any(|except| except.covers(run))) {
            refuse("the exception covers the whole command, so the guard would never fire", "Make it narrower.")
        } else if covers(&self.unless_edited, &self.after_editing) {
            refuse("the same edit would arm the guard and satisfy it, so it would never fire", "Name two files.")
        } else if covers(&self.run, &self.unless_ran) {
            refuse("the guard would stop the very command that it asks for", "Name another command.")
        } else {
            Ok(())
        }
    }
}
