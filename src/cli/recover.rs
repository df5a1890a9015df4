//! `recover`, `start`, `sessions` and `resume`.

use std::process::ExitCode;

use super::args::{ReportOptions, Resume};
use super::context::Context;
use super::{json, output};
use crate::domain::origin::path_label;
use crate::domain::problem::{Problem, Result};
use crate::domain::report::{Level, Report, Request};
use crate::domain::{handoff, text};
use crate::runtime::launch;
use crate::store::library::Loaded;
use crate::store::state::State;

fn build(context: &Context, loaded: &Loaded, level: Level, options: &ReportOptions) -> Result<Report> {
    let report = context.library.report(
        loaded,
        &Request { session: options.session.clone(), ..Request::at(level) },
        &context.clock,
    )?;
    match options.max_tokens {
        Some(cap) => report.capped(cap, text::tokens),
        None => Ok(report),
    }
}

pub fn report(context: &Context, level: Level, options: &ReportOptions) -> Result<()> {
    let loaded = context.load();
    let report = build(context, &loaded, level, options)?;
    if loaded.snapshot.is_empty() {
        let places = text::join(
            loaded.snapshot.searched.iter().map(|searched| path_label(&searched.path, context.root())),
            ", ",
        );
        output::to_stderr(&format!(
            "note: nothing was found; the places searched: [{places}]\nhint: `dwp-tui --demo` opens a made-up workspace."
        ));
    }
    context.print(|| json::report(&report), || report.markdown())
}

pub fn sessions(context: &Context) -> Result<()> {
    let snapshot = &context.load().snapshot;
    let current = snapshot.current_session().map(|session| &session.id);
    let rows = snapshot.sessions.iter().map(|session| {
        let mark = if Some(&session.id) == current { "*" } else { " " };
        [
            format!("{mark} {}", session.label()),
            session.source.name().to_owned(),
            session.status_label(),
            context.clock.minute(session.last_active),
            text::shorten(session.task.as_deref().unwrap_or(""), 100),
        ]
    });
    context.print(
        || json::all(&snapshot.sessions, |session| json::session(session)),
        || output::table(rows, "No sessions were found; `dwp-tui doctor` says where it looked."),
    )
}

pub fn resume(context: &Context, options: &Resume) -> Result<ExitCode> {
    let (loaded, workspace) = (context.load(), &context.library.workspace);
    if loaded.snapshot.is_empty() {
        return Err(Problem::new("there is nothing to recover here", "`dwp-tui doctor` says where it looked."));
    }
    let report = build(context, &loaded, options.level, &options.report)?;
    let mut launches =
        handoff::launches(&loaded.snapshot, &report, &context.config, &State::of(workspace).reports_folder())
            .into_iter();
    let chosen = launches.find(|launch| {
        launch.report.is_none() == options.conversation
            && options.agent.is_none_or(|agent| launch.agent == agent.into())
    });
    let chosen = chosen.ok_or_else(|| {
        Problem::new(
            "this session has no such conversation to resume",
            "Leave out --conversation to start a new one, or choose another with --session.",
        )
    })?;
    if options.dry_run || context.demo.is_some() {
        return context.done(None, &chosen.command_line()).map(|()| ExitCode::SUCCESS);
    }
    launch::start(&chosen, workspace)
}
