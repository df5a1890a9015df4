//! Bringing along the state of a workspace that has moved.

use std::path::Path;

use serde_json::{Map, Value};

use crate::files::place::real_path;
use crate::files::state::State;
use crate::model::correction::Scope;
use crate::ops::context::Context;
use crate::rules::store;
use crate::suggest::drafting::Drafted;
use crate::text::problem::{Problem, Result};

/// Takes over every file of state that was kept for `former`, and says how many rules were new here. What this
/// workspace has of its own stays.
pub fn adopt(context: &Context, former: &Path) -> Result<usize> {
    let (state, former) = (context.state(), real_path(&context.path(former)));
    let old = [former.join(".git"), former.clone()].map(|identity| state.of_other(&identity));
    // Its conversations cannot be adopted, since they would include those of every project beside this one.
    let holds_us = context.root().starts_with(&former);
    if holds_us && former != context.root() && old.iter().all(|old| old.workspace_file_names().is_empty()) {
        return Err(Problem::new(
            format!("{} holds this workspace", former.display()),
            "Give the folder that the workspace itself used to be.",
        ));
    }
    let _lock = state.lock_rules()?;
    let adopted = old.iter().map(|old| take_over(&state, old)).sum::<Result<usize>>()?;
    if !holds_us {
        store::rules(&state, Scope::Project).update(|own| Ok(own.former_paths.insert(former.clone())))?;
    }
    Ok(adopted)
}

fn take_over(state: &State, old: &State) -> Result<usize> {
    let (rules, drafts) = (store::rules(old, Scope::Project), Drafted::file(old));
    let (old_rules, old_drafts) = (rules.read()?, drafts.read()?);
    Drafted::file(state).update(|own| {
        let known: Vec<String> = own.drafted.iter().map(|rule| rule.text.clone()).collect();
        own.drafted.extend(old_drafts.drafted.iter().filter(|rule| !known.contains(&rule.text)).cloned());
        own.sent.extend(&old_drafts.sent);
        Ok(())
    })?;
    // The layout of the other files has never changed, so they can be merged as plain JSON.
    for name in
        old.workspace_file_names().iter().filter(|name| !rules.path.ends_with(name) && !drafts.path.ends_with(name))
    {
        let content: Map<String, Value> = old.workspace_file(name).read()?;
        state.workspace_file(name).update(|own: &mut Map<String, Value>| {
            add_missing(own, &content);
            own.shift_remove("version");
            Ok(())
        })?;
    }
    store::rules(state, Scope::Project).update(|own| {
        let known = own.rules.len();
        own.former_paths.extend(old_rules.former_paths.iter().cloned());
        for rule in &old_rules.rules {
            if own.rules.iter().all(|other| other.id != rule.id) {
                own.set(rule.id, Some(rule.clone()));
            }
        }
        Ok(own.rules.len() - known)
    })
}

fn add_missing(own: &mut Map<String, Value>, old: &Map<String, Value>) {
    for (key, old) in old {
        match (own.entry(key).or_insert_with(|| old.clone()), old) {
            (Value::Object(own), Value::Object(old)) => add_missing(own, old),
            (Value::Array(own), Value::Array(old)) => {
                let is_same = |a: &Value, b: &Value| a == b || a.get("id").is_some_and(|id| Some(id) == b.get("id"));
                let new: Vec<Value> =
                    old.iter().filter(|old| !own.iter().any(|own| is_same(own, old))).cloned().collect();
                own.extend(new);
            }
            _ => {}
        }
    }
}
