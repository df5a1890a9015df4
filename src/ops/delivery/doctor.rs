//! What was found where, and what is wrong.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::retention::{self, Expiry};
use crate::agents::event::EventKind;
use crate::agents::setup::Site;
use crate::agents::{self, Agent};
use crate::delivery::hooks::{self, HookState};
use crate::files::place::{Place, Warning};
use crate::model::source::Source;
use crate::ops::context::Context;
use crate::ops::library;
use crate::ops::output::{Reply, WarningOutput, path};
use crate::ops::rules::guards::reach::{self, GuardDiagnosis};
use crate::report::snapshot::Snapshot;
use crate::rules::Rule;
use crate::text::count;
use crate::text::problem::Result;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub workspace: String,
    pub former_paths: Vec<String>,
    pub state: String,
    /// The folder of the index of conversations, which can be deleted at any time.
    pub index: String,
    pub config: ConfigFile,
    pub time_zone: String,
    pub searched: Vec<SearchedPlace>,
    pub sessions: usize,
    pub records: usize,
    pub messages: usize,
    /// Those that stand.
    pub corrections: usize,
    pub hooks: Vec<Hook>,
    pub agents: Vec<AgentSetup>,
    pub expiring: Vec<Expiry>,
    pub promoted: Vec<PromotedRule>,
    /// What agents miss of their instruction files, and promoted lines that will not last.
    pub cautions: Vec<String>,
    pub guards: GuardDiagnosis,
    pub warnings: Vec<WarningOutput>,
    /// Not damage: unknown kinds of record, and records still being written.
    pub remarks: Vec<WarningOutput>,
}

/// The optional config.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct ConfigFile {
    pub file: String,
    pub exists: bool,
}

/// A place where a source was looked for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct SearchedPlace {
    pub source: Source,
    pub path: String,
    pub sessions: usize,
}

/// A settings file that may hold the hook.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Hook {
    pub agent: &'static str,
    pub file: String,
    pub installed: bool,
    /// It holds the hook, and nothing keeps that from running here.
    pub runs: bool,
}

/// How rules reach one agent here.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct AgentSetup {
    pub agent: &'static str,
    pub title: &'static str,
    /// Its config folder exists.
    pub installed: bool,
    pub hook: HookState,
    /// For people; its wording may change.
    pub summary: String,
    /// What to do so that the hook runs, once.
    pub remedies: Vec<String>,
    /// The instruction files that it loads here.
    pub loads: Vec<String>,
}

/// A rule with a line in an instruction file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct PromotedRule {
    pub id: String,
    pub text: String,
    /// False for one that was retired or dismissed, and whose line should go.
    pub stands: bool,
    /// For each installed agent, whether it loads the rule.
    pub arrives: BTreeMap<&'static str, bool>,
    /// A sentence for each agent that does not.
    pub obstacles: Vec<String>,
}

pub fn diagnose(context: &Context, adopt: Option<&Path>) -> Result<Reply<Diagnosis>> {
    let (workspace, state) = (&context.workspace, context.state());
    let adopted = adopt.map(|former| crate::ops::rules::adopt(context, former)).transpose()?;
    let snapshot = &library::load_all(context).snapshot;
    let adoption = adopted.map(|decisions| {
        let is_from_elsewhere = |folder: &&PathBuf| workspace.worktrees().iter().all(|own| !folder.starts_with(own));
        let folders = snapshot.sessions.iter().filter_map(|session| session.folder.as_ref());
        format!(
            "Adopted {} and {}.",
            count(decisions, "decision"),
            count(folders.filter(is_from_elsewhere).count(), "conversation")
        )
    });
    let records = snapshot.sessions.par_iter().map(|session| {
        let conversation = snapshot.conversations.of(session.source, &session.id);
        conversation.map_or_else(|| library::all_records(context, snapshot, session).len(), |known| known.turn_count())
    });
    let records = records.sum();
    let site = Site::here(workspace, &context.files);
    let mut log = context.files.take_log();
    log.remarks.extend(snapshot.plans.iter().filter_map(|plan| {
        Some(Warning { place: Place::new(plan.folder.as_path(), 0), message: plan.writable().err()?.cause })
    }));
    let promoted = snapshot.rules.all.iter().filter(|rule| rule.is_promoted());
    let value = Diagnosis {
        workspace: path(context.root()),
        former_paths: snapshot.rules.former_paths.iter().map(|each| path(each)).collect(),
        state: path(&state.folder),
        index: path(&workspace.homes.cache),
        config: ConfigFile { file: path(&workspace.homes.config), exists: workspace.homes.config.exists() },
        time_zone: context.clock.zone_name(),
        searched: snapshot
            .searched
            .iter()
            .map(|place| SearchedPlace { source: place.source, path: path(&place.path), sessions: place.sessions })
            .collect(),
        sessions: snapshot.sessions.len(),
        records,
        messages: snapshot.conversations.message_count,
        corrections: snapshot.rules.standing().count(),
        hooks: agents::ALL.iter().flat_map(|&agent| hook_files(&site, agent)).collect(),
        agents: agents::ALL.iter().map(|&agent| agent_setup(&site, snapshot, agent)).collect(),
        expiring: retention::expiring(context),
        promoted: promoted.map(|rule| promoted_rule(snapshot, rule)).collect(),
        cautions: snapshot.rule_files.cautions(),
        guards: reach::diagnose(&site),
        warnings: log.warnings.iter().map(Into::into).collect(),
        remarks: log.remarks.iter().map(Into::into).collect(),
    };
    Ok(Reply { value, warnings: Vec::new(), notes: adoption.into_iter().collect() })
}

fn hook_files(site: &Site, agent: &'static dyn Agent) -> Vec<Hook> {
    let entries = hooks::entries(site, agent);
    let describe = |(file, _): (PathBuf, _)| {
        let mut own = entries.iter().filter(|entry| entry.file == file && entry.kind == EventKind::Start).peekable();
        Hook {
            agent: agent.name(),
            file: path(&file),
            installed: own.peek().is_some(),
            runs: own.any(|entry| hooks::obstacles(site, agent, entry).is_empty()),
        }
    };
    hooks::files(site, agent).into_iter().map(describe).collect()
}

fn agent_setup(site: &Site, snapshot: &Snapshot, agent: &'static dyn Agent) -> AgentSetup {
    let status = hooks::status(site, agent);
    AgentSetup {
        agent: status.agent,
        title: status.title,
        installed: agent.is_installed(site.homes()),
        hook: status.state,
        summary: status.summary,
        remedies: status.remedies,
        loads: snapshot.rule_files.loaded_by(agent).iter().map(|file| path(file)).collect(),
    }
}

fn promoted_rule(snapshot: &Snapshot, rule: &Rule) -> PromotedRule {
    let reaches = snapshot.rule_files.reaches(rule.id, &rule.text);
    PromotedRule {
        id: rule.id.to_string(),
        text: rule.text.clone(),
        stands: rule.stands(),
        arrives: reaches.iter().map(|reach| (reach.agent.name(), reach.arrives())).collect(),
        obstacles: reaches.iter().filter(|reach| !reach.arrives()).map(|reach| reach.sentence()).collect(),
    }
}
