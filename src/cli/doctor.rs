//! `doctor`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::json;

use super::context::Context;
use super::{hook, json, output};
use crate::domain::origin::{Agent, Place, Warning, path_label};
use crate::domain::problem::Result;
use crate::domain::text::{self, count};
use crate::store::hook_settings;
use crate::store::state::State;

pub fn run(context: &Context, adopt: Option<&Path>) -> Result<()> {
    let (library, workspace) = (&context.library, &context.library.workspace);
    let state = State::of(workspace);
    let adopted = adopt.map(|former| state.adopt(&context.path(former), context.root())).transpose()?;
    let snapshot = &context.load().snapshot;
    if let Some(decisions) = adopted {
        let is_from_elsewhere = |folder: &&PathBuf| workspace.worktrees().iter().all(|own| !folder.starts_with(own));
        let conversations =
            snapshot.sessions.iter().filter_map(|session| session.folder.as_ref()).filter(is_from_elsewhere).count();
        output::to_stderr(&format!(
            "Adopted {} and {}.",
            count(decisions, "decision"),
            count(conversations, "conversation")
        ));
    }
    let records: usize = snapshot.sessions.par_iter().map(|session| library.all_records(snapshot, session).len()).sum();
    let mut log = library.files.take_log();
    let read_only = snapshot.plans.iter().filter_map(|plan| {
        Some(Warning { place: Place::new(plan.folder.as_path(), 0), message: plan.writable().err()?.cause })
    });
    log.remarks.extend(read_only);
    let command = hook::command()?;
    let places = Agent::ALL
        .into_iter()
        .flat_map(|agent| [false, true].map(|for_user| (agent, hook_settings::path(workspace, agent, for_user))));
    let hooks: Vec<_> =
        places.map(|(agent, path)| (agent, hook_settings::is_installed(&path, &command), path)).collect();
    let former_paths = state.workspace().follow(&library.files).former_paths;
    let (config, standing) =
        (&workspace.homes.config, snapshot.corrections.iter().filter(|correction| correction.status.stands()).count());

    if context.json {
        return output::json(&json!({
            "workspace": json::path(context.root()),
            "former_paths": json::all(&former_paths, |path| json::path(path)),
            "state": json::path(&state.folder),
            "config": { "file": json::path(config), "exists": config.exists() },
            "time_zone": context.clock.zone_name(),
            "searched": json::all(&snapshot.searched, |searched| json!({ "source": searched.source, "path": json::path(&searched.path), "sessions": searched.sessions })),
            "records": records,
            "messages": snapshot.messages.len(),
            "corrections": standing,
            "hooks": json::all(&hooks, |(agent, installed, path)| json!({ "agent": agent.source(), "file": json::path(path), "installed": installed })),
            "warnings": json::all(&log.warnings, json::warning),
            "remarks": json::all(&log.remarks, json::warning),
        }));
    }
    let label = |path: &Path| path_label(path, context.root());
    let mut report = String::new();
    let mut section = |title: &str, lines: Vec<String>| {
        let lines = if lines.is_empty() { "none".to_owned() } else { lines.join("\n  ") };
        let _ = write!(report, "{}{title}\n  {lines}\n", if report.is_empty() { "" } else { "\n" });
    };
    let about = [
        format!("root       {}", label(context.root())),
        format!("state      {}", state.folder.display()),
        format!("config     {}{}", config.display(), if config.exists() { "" } else { " (optional; not there)" }),
        format!("time zone  {}", context.clock.zone_name()),
        format!(
            "holds      {}",
            text::join(
                [
                    count(snapshot.sessions.len(), "session"),
                    count(records, "record"),
                    count(snapshot.messages.len(), "typed message"),
                    count(standing, "correction")
                ],
                ", "
            )
        ),
    ];
    section(
        "Workspace",
        about.into_iter().chain(former_paths.iter().map(|path| format!("formerly   {}", path.display()))).collect(),
    );
    section(
        "Where it looked",
        snapshot
            .searched
            .iter()
            .map(|searched| {
                format!(
                    "{:<7}{:>13}  {}",
                    searched.source.name(),
                    count(searched.sessions, "session"),
                    label(&searched.path)
                )
            })
            .collect(),
    );
    section(
        "Hook",
        hooks
            .iter()
            .map(|(agent, installed, path)| {
                format!(
                    "{:<7}{:>13}  {}",
                    agent.source().name(),
                    if *installed { "installed" } else { "not installed" },
                    label(path)
                )
            })
            .collect(),
    );
    let listed = |all: &[Warning]| {
        all.iter().map(|warning| format!("{}: {}", warning.place.label(context.root()), warning.message)).collect()
    };
    section("Skipped or salvaged", listed(&log.warnings));
    section("Remarks", listed(&log.remarks));
    output::text(&report)
}
