//! Completions and the manual page.

use clap::{Command, CommandFactory};
use clap_mangen::roff::{Roff, bold, roman};

use super::args::Cli;
use super::output;
use crate::app::keys::{BINDINGS, Scope};
use crate::domain::problem::Result;

const ENVIRONMENT: [(&str, &str); 5] = [
    ("CLAUDE_CONFIG_DIR, CODEX_HOME", "Where the agents keep their transcripts and settings."),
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

pub fn man() -> Result<()> {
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
    for scope in Scope::ALL {
        rest.control("SS", [scope.title()]);
        for binding in BINDINGS.iter().filter(|binding| binding.scope == scope) {
            rest.control("TP", [])
                .text([bold(binding.keys), roman(format!("  ({})", binding.name))])
                .text([roman(binding.help)]);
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

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::runtime::tests::assert_doc_is_current;

    #[test]
    fn the_reference_matches_the_code() {
        let mut page = "# Reference\n\nGenerated from the code by `UPDATE_DOCS=1 cargo test`.\n\n## Keys\n\nThe action is the name to use in the `[keys]` table of `config.toml`.\n".to_owned();
        for scope in Scope::ALL {
            write!(page, "\n### {}\n\n| Keys | Does | Action |\n|---|---|---|\n", scope.title()).unwrap();
            for binding in BINDINGS.iter().filter(|binding| binding.scope == scope) {
                writeln!(page, "| `{}` | {} | `{}` |", binding.keys.replace(' ', "` `"), binding.help, binding.name)
                    .unwrap();
            }
        }
        page.push_str("\n## Commands\n");
        for (name, help) in commands() {
            let help: Vec<&str> = help.lines().map(str::trim_end).collect();
            write!(page, "\n### {name}\n\n```text\n{}\n```\n", help.join("\n")).unwrap();
        }
        assert_doc_is_current("reference.md", &page);
    }

    #[test]
    fn every_command_has_an_example() {
        Cli::command().debug_assert();
        for (name, help) in commands() {
            assert!(help.contains(&format!("Examples:\n  {name}")), "{name} has no example of its own");
        }
    }
}
