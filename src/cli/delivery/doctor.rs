//! `doctor`.

use std::path::Path;
use std::process::ExitCode;

use crate::cli::options::Global;
use crate::cli::output::{self, Printer};
use crate::files::place::path_label;
use crate::ops::context::Lifetime;
use crate::ops::delivery::doctor::{Diagnosis, diagnose};
use crate::ops::output::WarningOutput;
use crate::text::problem::Result;
use crate::text::{self, count};

pub fn run(global: &Global, adopt: Option<&Path>) -> Result<ExitCode> {
    let printer = Printer::with(global, global.open(Lifetime::Command)?);
    let context = &printer.context;
    let code = printer.print(&diagnose(context, adopt)?, |diagnosis| describe(diagnosis, context.root()))?;
    context.config_mistake.clone().map_or(Ok(code), Err)
}

fn describe(found: &Diagnosis, root: &Path) -> String {
    let label = |path: &str| path_label(Path::new(path), root);
    let holds = [
        (found.sessions, "session"),
        (found.records, "record"),
        (found.messages, "typed message"),
        (found.corrections, "correction"),
    ];
    let about = [
        format!("root       {}", found.workspace),
        format!("state      {}", found.state),
        format!("config     {}{}", found.config.file, if found.config.exists { "" } else { " (optional; not there)" }),
        format!("time zone  {}", found.time_zone),
        format!("holds      {}", text::join(holds.map(|(number, noun)| count(number, noun)), ", ")),
    ];
    let former = found.former_paths.iter().map(|path| format!("formerly   {path}"));
    let searched = found.searched.iter().map(|place| {
        format!("{:<7}{:>13}  {}", place.source.name(), count(place.sessions, "session"), label(&place.path))
    });
    let hooks = found.hooks.iter().map(|hook| {
        format!(
            "{:<7}{:>13}  {}",
            hook.agent,
            if hook.installed { "installed" } else { "not installed" },
            label(&hook.file)
        )
    });
    let listed = |all: &[WarningOutput]| all.iter().map(|each| output::warning_line(&each.warning, root)).collect();
    let sections: [(&str, Vec<String>); 5] = [
        ("Workspace", about.into_iter().chain(former).collect()),
        ("Where it looked", searched.collect()),
        ("Hook", hooks.collect()),
        ("Skipped or salvaged", listed(&found.warnings)),
        ("Remarks", listed(&found.remarks)),
    ];
    let section = |(title, lines): (&str, Vec<String>)| {
        format!("{title}\n  {}\n", if lines.is_empty() { "none".to_owned() } else { lines.join("\n  ") })
    };
    sections.map(section).join("\n")
}
