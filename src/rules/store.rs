//! The files that hold the rules, saving changes to them, and reading their earlier layouts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::guard::Guard;
use super::rule::{Quote, Rule};
use crate::files::state::{State, StateFile};
use crate::files::workspace::Workspace;
use crate::model::correction::Scope;
use crate::model::id::{MessageId, RuleId};
use crate::text::mask::MASK;
use crate::text::problem::{Problem, Result};

const FILE: &str = "corrections.json";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoredRules {
    /// Where the workspace used to be. Conversations held there count as its own.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub former_paths: BTreeSet<PathBuf>,
    /// In order of id.
    #[serde(default)]
    pub rules: Vec<Rule>,
}

impl StoredRules {
    /// Gives the rule that it replaces.
    pub fn set(&mut self, id: RuleId, rule: Option<Rule>) -> Option<Rule> {
        let old = self.rules.iter().position(|old| old.id == id).map(|at| self.rules.remove(at));
        if let Some(rule) = rule {
            self.rules.insert(self.rules.partition_point(|other| other.id < id), rule);
        }
        old
    }
}

/// The messages that said each rule again while it stood. They are copied here since agents delete old transcripts.
/// It is a file apart, so that noting one changes no rule, and the rules stay quick to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Repeats {
    pub said_again: BTreeMap<RuleId, Vec<Quote>>,
    /// How many messages said each rule in any words, at the last review. A report has no time to compare them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub times_matched: BTreeMap<RuleId, usize>,
}

/// Each rule is in the file of its scope.
pub fn rules(state: &State, scope: Scope) -> StateFile<'_, StoredRules> {
    match scope {
        Scope::Project => state.workspace_file(FILE),
        Scope::User => state.user_file(FILE),
    }
    .upgraded_by(upgrade)
}

pub fn repeats(state: &State) -> StateFile<'_, Repeats> {
    state.workspace_file("said-again.json")
}

/// What the two files come to in one project. A rule for all projects overrules the project's own with that id, for
/// as long as it stands.
pub fn in_force(project: Vec<Rule>, user: Vec<Rule>) -> BTreeMap<RuleId, Rule> {
    let mut all: BTreeMap<RuleId, Rule> = project.into_iter().map(|rule| (rule.id, rule)).collect();
    for rule in user {
        if rule.stands() || !all.contains_key(&rule.id) {
            all.insert(rule.id, Rule { scope: Scope::User, ..rule });
        }
    }
    all
}

/// The same, read from the two files.
pub fn read_in_force(state: &State) -> Result<BTreeMap<RuleId, Rule>> {
    Ok(in_force(rules(state, Scope::Project).read()?.rules, rules(state, Scope::User).read()?.rules))
}

/// Each guard of the rules that stand.
pub fn guarded(rules: &BTreeMap<RuleId, Rule>) -> impl Iterator<Item = (&Rule, &Guard)> {
    let standing = rules.values().filter(|rule| rule.stands());
    standing.flat_map(|rule| rule.guards.iter().map(move |guard| (rule, guard)))
}

/// One save of the rules of one scope.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleEdit {
    scope: Scope,
    /// `None` removes the rule.
    rules: Vec<(RuleId, Option<Rule>)>,
    /// What an undo must find in their places.
    expected: Option<Vec<Option<Rule>>>,
}

impl RuleEdit {
    /// The saves that store `rules`, and then drop what is stored under `stale`. A rule is saved in its new place
    /// before it leaves the old one, so that a crash cannot lose it.
    pub fn saving(rules: &[(Scope, Rule)], stale: &[(Scope, RuleId)]) -> Vec<Self> {
        let saved = rules.iter().map(|(scope, rule)| (*scope, (rule.id, Some(rule.clone())))).collect();
        let removed = stale.iter().map(|(scope, id)| (*scope, (*id, None))).collect();
        let of_scope = |all: &Vec<(Scope, _)>, scope: Scope| {
            let rules = all.iter().filter(|(own, _)| *own == scope).map(|(_, rule)| Clone::clone(rule)).collect();
            Self { scope, rules, expected: None }
        };
        let edits = [saved, removed].map(|all| [Scope::Project, Scope::User].map(|scope| of_scope(&all, scope)));
        edits.into_iter().flatten().filter(|edit| !edit.rules.is_empty()).collect()
    }

    /// Makes the change, and gives its inverse.
    pub fn apply(&self, workspace: &Workspace) -> Result<Self> {
        rules(&State::of(workspace), self.scope).update(|stored| {
            let mut replaced = Vec::new();
            for (at, (id, rule)) in self.rules.iter().enumerate() {
                let old = stored.set(*id, rule.clone());
                if self.expected.as_ref().is_some_and(|expected| expected[at] != old) {
                    return Err(Problem::new(format!("rule {id} has been changed since"), "It was left as it is now."));
                }
                replaced.push((*id, old));
            }
            let written = self.rules.iter().map(|(_, rule)| rule.clone()).collect();
            Ok(Self { scope: self.scope, rules: replaced, expected: Some(written) })
        })
    }
}

/// Versions 1 and 2 held decisions by id, which were laid over messages and records at each run.
fn upgrade(version: u64, stored: &mut Value) {
    let Some(Value::Object(decisions)) = stored.as_object_mut().and_then(|all| all.shift_remove("decisions")) else {
        return;
    };
    let rule = |(id, mut decision): (String, Value)| {
        if version == 1 && decision.is_object() {
            add_status(&mut decision);
        }
        rule_of(id, &decision)
    };
    stored["rules"] = decisions.into_iter().collect::<BTreeMap<_, _>>().into_iter().map(rule).collect();
}

/// Version 1 stored no status: a kept copy meant confirmed, and `set_aside` overruled that. Nor had it any times,
/// but a correction that the user wrote was confirmed as it was written.
fn add_status(decision: &mut Value) {
    let (set_aside, kept) = (decision["set_aside"].clone(), decision["kept"].clone());
    let earlier = if kept.is_object() { json!("confirmed") } else { Value::Null };
    let written = kept["sightings"].as_array().into_iter().flatten().find(|seen| seen["source"] == "user");
    decision["confirmed"] = written.map_or(Value::Null, |seen| seen["time"].clone());
    if set_aside["as"] == "retired" {
        decision["retired"] =
            json!({"time": set_aside["last_said"], "undated_records": set_aside["records"], "was": earlier});
    }
    decision["status"] = set_aside.get("as").cloned().unwrap_or(earlier);
}

fn rule_of(id: String, decision: &Value) -> Value {
    let (status, kept, retired) = (&decision["status"], &decision["kept"], &decision["retired"]);
    let text = if decision["wording"].is_null() { &kept["text"] } else { &decision["wording"] };
    let is_standing = status.is_null() || status == "confirmed";
    let mut rule = json!({
        "id": id,
        "text": text,
        "state": if is_standing { json!("standing") } else { status.clone() },
        "origin": if status == "confirmed" || !is_standing && kept.is_object() { "confirmed" } else { "recorded" },
        "since": decision["confirmed"],
        "promoted_at": decision["promoted"],
        "pinned": decision["pinned"],
        "original": Some(&kept["text"]).filter(|first| *first != text),
        "replaced": decision["replaced"],
        "retirement": retired.is_object().then(|| json!({
            "time": retired["time"],
            "undated_records": retired["undated_records"].as_u64().unwrap_or(0),
            "was_confirmed": retired["was"] == "confirmed",
        })),
        "sightings": kept["sightings"],
        "evidence": decision["evidence"],
        "rejected": decision["rejected"],
    });
    upgrade_quotes(&mut rule["evidence"]);
    rule.as_object_mut().expect("it was made as an object").retain(|_, value| !value.is_null());
    rule
}

/// Until version 3 a quote's sighting was nested, and its id was the hash of its words before they were masked.
pub fn upgrade_quotes(quotes: &mut Value) {
    for quote in quotes.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        if let Some(Value::Object(sighting)) = quote.shift_remove("sighting") {
            quote.extend(sighting);
        }
        if let Some(words) = quote.get("text").and_then(Value::as_str).filter(|words| words.contains(MASK)) {
            quote.insert("id".to_owned(), MessageId::of(words).to_string().into());
        }
    }
}
