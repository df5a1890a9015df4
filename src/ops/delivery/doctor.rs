//! What was found where, and what is wrong.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::{hook_settings, hooks};
use crate::agents;
use crate::agents::setup::HookScope;
use crate::files::place::{Place, Warning};
use crate::model::source::Source;
use crate::ops::context::Context;
use crate::ops::library;
use crate::ops::output::{Reply, WarningOutput, path};
use crate::rules::store;
use crate::text::count;
use crate::text::problem::Result;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    pub workspace: String,
    pub former_paths: Vec<String>,
    pub state: String,
    pub config: ConfigFile,
    pub time_zone: String,
    pub searched: Vec<SearchedPlace>,
    pub sessions: usize,
    pub records: usize,
    pub messages: usize,
    /// Those that stand.
    pub corrections: usize,
    pub hooks: Vec<Hook>,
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
}

pub fn diagnose(context: &Context, adopt: Option<&Path>) -> Result<Reply<Diagnosis>> {
    let (workspace, state) = (&context.workspace, context.state());
    let adopted = adopt.map(|former| store::adopt(&state, &context.path(former), context.root())).transpose()?;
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
    let records =
        snapshot.sessions.par_iter().map(|session| library::all_records(context, snapshot, session).len()).sum();
    let mut log = context.files.take_log();
    log.remarks.extend(snapshot.plans.iter().filter_map(|plan| {
        Some(Warning { place: Place::new(plan.folder.as_path(), 0), message: plan.writable().err()?.cause })
    }));
    let command = hooks::command()?;
    let places = agents::ALL.iter().filter_map(|agent| Some((agent, agent.hook()?))).flat_map(|(agent, hook)| {
        [HookScope::Project, HookScope::User].map(|scope| (agent.name(), hook.file(workspace, scope)))
    });
    let value = Diagnosis {
        workspace: path(context.root()),
        former_paths: store::decisions(&state)
            .follow(&context.files)
            .former_paths
            .iter()
            .map(|each| path(each))
            .collect(),
        state: path(&state.folder),
        config: ConfigFile { file: path(&workspace.homes.config), exists: workspace.homes.config.exists() },
        time_zone: context.clock.zone_name(),
        searched: snapshot
            .searched
            .iter()
            .map(|place| SearchedPlace { source: place.source, path: path(&place.path), sessions: place.sessions })
            .collect(),
        sessions: snapshot.sessions.len(),
        records,
        messages: snapshot.messages.len(),
        corrections: snapshot.corrections.iter().filter(|correction| correction.status.stands()).count(),
        hooks: places
            .map(|(agent, file)| Hook {
                agent,
                installed: hook_settings::is_installed(&file, &command),
                file: path(&file),
            })
            .collect(),
        warnings: log.warnings.iter().map(Into::into).collect(),
        remarks: log.remarks.iter().map(Into::into).collect(),
    };
    Ok(Reply { value, warnings: Vec::new(), notes: adoption.into_iter().collect() })
}
