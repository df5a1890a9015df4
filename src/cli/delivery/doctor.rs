//! `doctor`.

use std::path::Path;
use std::process::ExitCode;

use crate::cli::options::Global;
use crate::cli::output::{self, Printer};
use crate::delivery::hooks::HookState;
use crate::files::place::path_label;
use crate::ops::context::Lifetime;
use crate::ops::delivery::doctor::{AgentSetup, Diagnosis, PromotedRule, diagnose};
use crate::ops::delivery::retention::Expiry;
use crate::ops::output::WarningOutput;
use crate::ops::rules::guards::reach::GuardDiagnosis;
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
        format!("index      {}", found.index),
        format!("config     {}{}", found.config.file, if found.config.exists { "" } else { " (optional; not there)" }),
        format!("time zone  {}", found.time_zone),
        format!("holds      {}", text::join(holds.map(|(number, noun)| count(number, noun)), ", ")),
    ];
    let former = found.former_paths.iter().map(|path| format!("formerly   {path}"));
    let searched = found.searched.iter().map(|place| {
        format!("{:<9}{:>13}  {}", place.source.name(), count(place.sessions, "session"), label(&place.path))
    });
    let listed = |all: &[WarningOutput]| all.iter().map(|each| output::warning_line(&each.warning, root)).collect();
    let sections: [(&str, Vec<String>); 7] = [
        ("Workspace", about.into_iter().chain(former).collect()),
        ("Where it looked", searched.collect()),
        ("Agents", agents(&found.agents, &found.expiring, root)),
        ("Promoted rules", found.promoted.iter().flat_map(promoted).chain(found.cautions.iter().cloned()).collect()),
        ("Guards", guards(&found.guards)),
        ("Skipped or salvaged", listed(&found.warnings)),
        ("Remarks", listed(&found.remarks)),
    ];
    let section = |(title, lines): (&str, Vec<String>)| {
        format!("{title}\n  {}\n", if lines.is_empty() { "none".to_owned() } else { lines.join("\n  ") })
    };
    sections.map(section).join("\n")
}

fn agents(all: &[AgentSetup], expiring: &[Expiry], root: &Path) -> Vec<String> {
    let (absent, present): (Vec<_>, Vec<_>) = all.iter().partition(|agent| agent.hook == HookState::NoAgent);
    let mut lines = Vec::new();
    for agent in present {
        lines.push(format!("{}: {}", agent.title, agent.summary));
        lines.extend(agent.remedies.iter().map(|remedy| format!("  → {remedy}")));
        if agent.installed {
            let files = text::join(agent.loads.iter().map(|file| path_label(Path::new(file), root)), ", ");
            lines.push(format!("  It loads {}.", if files.is_empty() { "no instruction file" } else { &files }));
        }
        if let Some(expiry) = expiring.iter().find(|expiry| expiry.agent == agent.agent) {
            lines.push(format!("  {}", expiry.sentence()));
            lines.push("  → Run `dwp-tui doctor --keep-conversations` to keep them.".to_owned());
        }
    }
    if !absent.is_empty() {
        lines.push(format!("Not on this machine: {}.", text::join(absent.iter().map(|agent| agent.title), ", ")));
    }
    lines
}

fn guards(found: &GuardDiagnosis) -> Vec<String> {
    let agents = found.agents.iter().flat_map(|agent| {
        [agent.summary.clone()].into_iter().chain(agent.remedy.iter().map(|remedy| format!("  → {remedy}")))
    });
    let let_through = found.let_through.iter().map(|call| {
        format!("{:.0}: a call went through unjudged, since {}", call.time.0.unwrap_or_default(), call.why)
    });
    agents.chain(let_through).collect()
}

fn promoted(rule: &PromotedRule) -> Vec<String> {
    let reached = text::join(rule.arrives.iter().filter(|(_, arrives)| **arrives).map(|(agent, _)| agent), ", ");
    let verdict =
        if reached.is_empty() { "reaches no installed agent".to_owned() } else { format!("reaches {reached}") };
    let heading = format!("{}  {} ({verdict})", rule.id, text::shorten(&text::collapse(&rule.text), 60));
    let set_aside = ["It is set aside, but its line is still in an instruction file. Delete the line.".to_owned()];
    let remarks = if rule.stands { &rule.obstacles[..] } else { &set_aside };
    [heading].into_iter().chain(remarks.iter().map(|remark| format!("  {remark}"))).collect()
}
