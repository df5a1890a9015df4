//! Completions and the manual page.

use clap::{Command, CommandFactory};
use clap_mangen::roff::{Roff, bold, roman};

use super::args::Cli;
use super::output;
use crate::text::problem::Result;

/// The keys of one screen or dialog: its title, and for each action its keys, its name and what it does.
pub type KeyGroup = (&'static str, Vec<[&'static str; 3]>);

const ENVIRONMENT: [(&str, &str); 5] = [
    ("Each agent's own", "A variable that moves an agent's folder is honoured; dwp-tui doctor shows where it looked."),
    ("DWP_DIR, AUDIT_DOT_DIR", "Where plans are kept, and a further folder that holds an audit trail."),
    ("VISUAL, EDITOR", "The editor for sources and fields."),
    ("NO_COLOR", "When set, no colours are used."),
    ("TZ", "The time zone of all labels and days."),
];

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dwp-tui", &mut script);
    output::verbatim(&script)
}

/// Every command's name and help, parents before their children. Global options are left to the top.
fn commands() -> Vec<(String, String)> {
    fn walk(command: &Command, name: &str, all: &mut Vec<(String, String)>) {
        let is_global = |arg: &clap::Arg| arg.get_help_heading().is_some();
        let mut own =
            command.clone().mut_args(|arg| if !all.is_empty() && is_global(&arg) { arg.hide(true) } else { arg });
        all.push((name.to_owned(), own.render_help().to_string()));
        for child in command.get_subcommands().filter(|child| child.get_name() != "help") {
            walk(child, &format!("{name} {}", child.get_name()), all);
        }
    }
    let (mut root, mut all) = (Cli::command(), Vec::new());
    root.build();
    walk(&root, "dwp-tui", &mut all);
    all
}

pub fn man(keys: &[KeyGroup]) -> Result<()> {
    let mut page = Vec::new();
    let man = clap_mangen::Man::new(Cli::command());
    let parts = [
        clap_mangen::Man::render_title,
        clap_mangen::Man::render_name_section,
        clap_mangen::Man::render_synopsis_section,
        clap_mangen::Man::render_description_section,
        clap_mangen::Man::render_options_section,
    ];
    parts.iter().try_for_each(|render| render(&man, &mut page)).expect("the page can be written to memory");
    let mut rest = Roff::new();
    rest.control("SH", ["COMMANDS"]);
    for (name, help) in commands().into_iter().skip(1) {
        rest.control("SS", [name.as_str()]).control("nf", []).text([roman(help)]).control("fi", []);
    }
    rest.control("SH", ["KEYS"])
        .text([roman("The name after each key is its action in the [keys] table of config.toml.")]);
    for (title, bindings) in keys {
        rest.control("SS", [*title]);
        for &[keys, name, help] in bindings {
            rest.control("TP", []).text([bold(keys), roman(format!("  ({name})"))]).text([roman(help)]);
        }
    }
    rest.control("SH", ["ENVIRONMENT"]);
    for (names, meaning) in ENVIRONMENT {
        rest.control("TP", []).text([bold(names)]).text([roman(meaning)]);
    }
    rest.control("SH", ["FILES"])
        .text([roman("dwp-tui doctor prints the paths of the optional config.toml and of the state folder.")]);
    page.extend(rest.to_roff().bytes());
    output::verbatim(&page)
}

/// The page `docs/reference.md`.
#[cfg(test)]
pub fn reference(keys: &[KeyGroup]) -> String {
    let mut page = "# Reference\n\nGenerated from the code by `UPDATE_DOCS=1 cargo test`.\n\n## Keys\n\n".to_owned();
    page += "The action is the name to use in the `[keys]` table of `config.toml`.\n";
    for (title, bindings) in keys {
        page += &format!("\n### {title}\n\n| Keys | Does | Action |\n|---|---|---|\n");
        for [keys, name, help] in bindings {
            page += &format!("| `{}` | {help} | `{name}` |\n", keys.replace(' ', "` `"));
        }
    }
    page += "\n## Commands\n";
    for (name, help) in commands() {
        let help: Vec<&str> = help.lines().map(str::trim_end).collect();
        page += &format!("\n### {name}\n\n```text\n{}\n```\n", help.join("\n"));
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_has_an_example() {
        Cli::command().debug_assert();
        for (name, help) in commands() {
            assert!(help.contains(&format!("Examples:\n  {name}")), "{name} has no example of its own");
        }
    }
}
