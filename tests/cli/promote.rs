//! Promoting rules into instruction files.

use std::fs;

use serde_json::json;

use crate::sandbox::contents;
use crate::sandbox::{Sandbox, column, files_under};

const RULE: &str = "Never round the heights";

type Files = &'static [(&'static str, &'static str)];

/// With Claude Code and Codex installed.
fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    ["claude", "codex"].iter().for_each(|agent| fs::create_dir(sandbox.home.join(agent)).unwrap());
    files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
    sandbox
}

fn add(sandbox: &Sandbox, words: &str) -> String {
    sandbox.ok(&format!("corrections add {}", shell_words::quote(words))).trim().to_owned()
}

fn promote(sandbox: &Sandbox) -> String {
    sandbox.said(&format!("corrections promote {}", add(sandbox, RULE)))
}

fn retire(sandbox: &Sandbox) -> String {
    sandbox.said(&format!("corrections retire {}", sandbox.id_of(RULE)))
}

fn holders(sandbox: &Sandbox) -> Vec<String> {
    let holds = |(name, bytes): (String, Vec<u8>)| String::from_utf8_lossy(&bytes).contains(RULE).then_some(name);
    contents(&sandbox.root).into_iter().filter_map(holds).collect()
}

fn arrives(sandbox: &Sandbox) -> [bool; 2] {
    let arrives = &sandbox.json("doctor")["promoted"][0]["arrives"];
    ["claude", "codex"].map(|agent| arrives[agent].as_bool().unwrap())
}

#[test]
fn a_rule_goes_into_the_fewest_files_that_reach_every_agent_and_leaves_no_trace() {
    let both = &["AGENTS.md", "CLAUDE.md"][..];
    let cases: [(Files, &[&str]); 13] = [
        (&[], &["AGENTS.md"]),
        (&[("AGENTS.md", "")], &["AGENTS.md"]),
        (&[("CLAUDE.md", "Ours")], both),
        (&[("CLAUDE.md", "@AGENTS.md")], &["AGENTS.md"]),
        (&[("AGENTS.md", "Ours\r\n"), ("CLAUDE.md", "Not `@AGENTS.md`\n")], both),
        (&[("AGENTS.md", "\u{feff}Ours\n\n"), ("CLAUDE.md", "See [them](AGENTS.md).\n")], both),
        (&[("AGENTS.md", "@CLAUDE.md\n"), ("CLAUDE.md", "Ours\n")], both),
        (
            &[("AGENTS.md", "Ours\n"), ("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "@../AGENTS.md @a.md\n")],
            &["AGENTS.md"],
        ),
        (&[("AGENTS.md", "Ours\n"), ("../CLAUDE.md", "All my projects\n")], both),
        (&[("AGENTS.md", "Ours\n"), ("CLAUDE.local.md", "Mine\n")], both),
        (&[("AGENTS.md", "Ours\n"), (".claude/CLAUDE.md", "Ours\n")], &[".claude/CLAUDE.md", "AGENTS.md"]),
        (&[("AGENTS.md", "Ours\n"), ("AGENTS.override.md", "Mine\n")], &["AGENTS.md", "AGENTS.override.md"]),
        (
            &[("CLAUDE.md", "Ours\n"), ("../home/codex/config.toml", "project_doc_fallback_filenames = ['CLAUDE.md']")],
            &["CLAUDE.md"],
        ),
    ];
    for (files, expected) in cases {
        let sandbox = project(files);
        let before = contents(&sandbox.root);
        assert!(!promote(&sandbox).contains("note:"), "{files:?}");
        assert_eq!(holders(&sandbox), expected, "{files:?}");
        assert_eq!(arrives(&sandbox), [true, true], "{files:?}");
        retire(&sandbox);
        assert_eq!(contents(&sandbox.root), before, "{files:?}");
    }
}

#[test]
fn no_file_is_created_for_an_agent_that_is_not_installed() {
    let sandbox = Sandbox::new();
    sandbox.write("CLAUDE.md", "Ours\n");
    let id = add(&sandbox, "Use `Vec<T>`, not <list> or @mine\n## here");
    assert!(sandbox.ok(&format!("corrections promote {id} --dry-run")).contains("+ - Use"));
    assert_eq!(sandbox.read("CLAUDE.md"), "Ours\n");
    sandbox.ok(&format!("corrections promote {id}"));
    assert!(sandbox.read("CLAUDE.md").contains(r"- Use `Vec<T>`, not \<list> or \@mine ## here"));
    assert!(!sandbox.path("AGENTS.md").exists());
    assert!(sandbox.ok(&format!("corrections promote {id}")).starts_with("Already"));
}

#[test]
fn no_file_is_created_that_would_turn_another_off() {
    let sandbox = project(&[("AGENTS.md", "Ours\n"), ("web/CLAUDE.md", "The site\n")]);
    let said = sandbox.said(&format!("-C web corrections promote {}", add(&sandbox, RULE)));
    assert!(said.contains("a new CLAUDE.md would stop Claude Code from loading AGENTS.md"), "{said}");
    assert_eq!(holders(&sandbox), ["AGENTS.md"]);
}

#[test]
fn a_block_that_would_fall_past_the_cut_goes_to_the_top() {
    let long = format!("# Ours\n\n{}", "The tide turns at six.\n".repeat(1423));
    let sandbox = project(&[("AGENTS.md", &long)]);
    assert!(promote(&sandbox).contains("Codex reads only the first 32 KiB"));
    assert!(sandbox.read("AGENTS.md").starts_with("# Ours\n\n<!-- dwp-tui:begin -->"));
    assert_eq!(arrives(&sandbox), [true, true]);
    retire(&sandbox);
    assert_eq!(sandbox.read("AGENTS.md"), long);
}

#[test]
fn a_rule_that_is_pushed_past_the_cut_stops_arriving_until_the_cut_is_raised() {
    let sandbox = project(&[]);
    promote(&sandbox);
    sandbox.write("AGENTS.md", "Words.\n\n".repeat(5000) + &sandbox.read("AGENTS.md"));
    assert_eq!(arrives(&sandbox), [true, false]);
    sandbox.write("../home/codex/config.toml", "project_doc_max_bytes = 65536\n");
    assert_eq!(arrives(&sandbox), [true, true]);
}

#[test]
fn a_link_that_git_wrote_as_a_file_is_left_alone() {
    let sandbox = project(&[("AGENTS.md", "docs/agents.md"), ("CLAUDE.md", "AGENTS.md"), ("docs/agents.md", "Ours\n")]);
    assert!(promote(&sandbox).contains("Codex will not get it: AGENTS.md is a link that git checked out"));
    assert_eq!(holders(&sandbox), ["docs/agents.md"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_dangling_one_is_refused() {
    let sandbox = project(&[("AGENTS.md", "Ours\n")]);
    std::os::unix::fs::symlink("AGENTS.md", sandbox.path("CLAUDE.md")).unwrap();
    promote(&sandbox);
    assert!(sandbox.path("CLAUDE.md").is_symlink() && sandbox.read("CLAUDE.md").matches(RULE).count() == 1);

    let sandbox = project(&[]);
    std::os::unix::fs::symlink("gone.md", sandbox.path("AGENTS.md")).unwrap();
    sandbox.refuses(&format!("corrections promote {}", add(&sandbox, RULE)), "a link to a file that does not exist");
}

#[test]
fn a_change_that_will_not_last_or_arrive_says_so() {
    let generated = project(&[("AGENTS.md", "<!-- Generated by a tool -->\n\n# Ours\n")]);
    assert!(promote(&generated).contains("AGENTS.md says that it is generated"));
    let wide = project(&[]);
    wide.write("AGENTS.md", b"\xff\xfeO\0k\0\n\0");
    assert!(promote(&wide).contains("AGENTS.md is saved as UTF-16"));
}

#[test]
fn retiring_says_where_a_line_stays() {
    type Damage = fn(String) -> Vec<u8>;
    let damages: [(Damage, &str); 3] = [
        (|text| format!("```\n{text}```\n").into(), "inside a comment or code"),
        (|text| text.replace("- Never", "<<<<<<< ours\n- Never").into(), "merge-conflict markers"),
        (|text| [text.as_bytes(), b"caf\xe9\n"].concat(), "not UTF-8"),
    ];
    for (damage, why) in damages {
        let sandbox = project(&[]);
        promote(&sandbox);
        let damaged = damage(sandbox.read("AGENTS.md"));
        sandbox.write("AGENTS.md", &damaged);
        let said = retire(&sandbox);
        assert!(said.contains("stays in AGENTS.md:") && said.contains(why), "{said}");
        assert_eq!(fs::read(sandbox.path("AGENTS.md")).unwrap(), damaged);
    }
}

#[test]
fn a_line_is_retired_even_when_a_marker_is_gone() {
    let sandbox = project(&[]);
    promote(&sandbox);
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md").replace("<!-- dwp-tui:end -->\n", ""));
    sandbox.refuses(
        &format!("corrections promote {}", add(&sandbox, "Other")),
        "AGENTS.md:1: the dwp-tui block has no end",
    );
    retire(&sandbox);
    assert!(holders(&sandbox).is_empty());
}

#[test]
fn a_file_that_cannot_take_the_rule_leaves_the_others_as_they_were() {
    let sandbox = project(&[("AGENTS.md", "Ours\n"), ("CLAUDE.md", "Ours\n")]);
    let mut permissions = fs::metadata(sandbox.path("CLAUDE.md")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(sandbox.path("CLAUDE.md"), permissions).unwrap();
    sandbox.refuses(&format!("corrections promote {}", add(&sandbox, RULE)), "read-only");
    assert_eq!(sandbox.read("AGENTS.md"), "Ours\n");
}

#[test]
fn the_block_is_shared_with_team_mates() {
    let block = "<!-- dwp-tui:begin -->\n- Theirs <!-- id:0123456789ab -->\n1. Never deploy\n   unless CI is green\n<!-- dwp-tui:end -->\nAfter\n";
    let sandbox = project(&[("AGENTS.md", block)]);
    let id = add(&sandbox, "Use pnpm");
    sandbox.ok(&format!("corrections promote {id}"));
    sandbox.write("AGENTS.md", sandbox.read("AGENTS.md").replace("Use pnpm", "Use pnpm, except in legacy"));
    assert_eq!(
        column(&sandbox.json("corrections"), "text"),
        ["Use pnpm, except in legacy", "Never deploy unless CI is green", "Theirs"]
    );
    sandbox.ok(&format!("corrections reword {id} 'Use bun'"));
    sandbox.ok(&format!("corrections promote {id}"));
    assert!(sandbox.read("AGENTS.md").contains("- Use bun <!--"));
    sandbox.ok(&format!("corrections retire {id}"));
    assert_eq!(sandbox.read("AGENTS.md"), block);
}

#[test]
fn many_rules_are_one_save() {
    let sandbox = project(&[("AGENTS.md", "Ours\n")]);
    let ids: Vec<String> = (0..5).map(|number| add(&sandbox, &format!("Rule {number}"))).collect();
    let earlier_versions =
        || files_under(&sandbox.home).iter().filter(|file| file.to_string_lossy().ends_with("-AGENTS.md")).count();
    sandbox.ok(&format!("corrections promote {}", ids.join(" ")));
    assert_eq!((earlier_versions(), sandbox.read("AGENTS.md").matches("- Rule").count()), (1, 5));
    sandbox.ok(&format!("corrections retire {}", ids.join(" ")));
    assert_eq!((earlier_versions(), sandbox.read("AGENTS.md")), (2, "Ours\n".to_owned()));
}

#[test]
fn a_rule_for_all_projects_goes_into_the_files_that_each_agent_loads_everywhere() {
    let sandbox = project(&[("../home/codex/AGENTS.md", "Unread\n"), ("../home/codex/AGENTS.override.md", "Mine\n")]);
    let id = sandbox.ok(&format!("corrections add '{RULE}' --scope user"));
    sandbox.ok(&format!("corrections promote {id}"));
    assert!(holders(&sandbox).is_empty());
    assert!(
        ["claude/CLAUDE.md", "codex/AGENTS.override.md"]
            .iter()
            .all(|file| sandbox.read(&format!("../home/{file}")).contains(RULE))
    );
    assert_eq!(sandbox.json("doctor")["promoted"][0]["arrives"], json!({ "claude": true, "codex": true }));
    retire(&sandbox);
    assert!(!sandbox.path("../home/claude/CLAUDE.md").exists());
    assert_eq!(sandbox.read("../home/codex/AGENTS.override.md"), "Mine\n");
}

#[test]
fn an_empty_override_is_not_filled() {
    let sandbox = project(&[("../home/codex/AGENTS.md", "Mine\n"), ("../home/codex/AGENTS.override.md", "\n")]);
    sandbox.ok(&format!("corrections promote {}", sandbox.ok(&format!("corrections add '{RULE}' --scope user"))));
    assert!(sandbox.read("../home/codex/AGENTS.md").contains(RULE));
    assert_eq!(sandbox.read("../home/codex/AGENTS.override.md"), "\n");
}

#[test]
fn a_file_that_grows_too_large_to_be_loaded_delivers_nothing() {
    let sandbox = project(&[("CLAUDE.md", "Ours\n")]);
    promote(&sandbox);
    sandbox.append("CLAUDE.md", format!("\n```\n{}\n```\n", "0".repeat(4 * 1024 * 1024)));
    assert!(sandbox.ok("doctor").contains("over the limit of 4 MiB"));
    sandbox.refuses(&format!("corrections promote {}", add(&sandbox, "Other")), "over the limit of 4 MiB");
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_outside_the_project_is_pointed_out() {
    let sandbox = project(&[("../team.md", "Ours\n")]);
    std::os::unix::fs::symlink("../team.md", sandbox.path("AGENTS.md")).unwrap();
    assert!(promote(&sandbox).contains("team.md, outside this project"));
    retire(&sandbox);
    assert_eq!(sandbox.read("../team.md"), "Ours\n");
}

/// The folders in the home folder that show the five other agents to be installed.
const OTHERS: [(&str, &str); 5] = [
    ("gemini", ".gemini"),
    ("opencode", ".local/share/opencode"),
    ("copilot", ".copilot"),
    ("pi", ".pi/agent"),
    ("cursor", ".cursor"),
];

fn with_other_agents(wanted: impl Fn(&str) -> bool, files: Files) -> Sandbox {
    let sandbox = Sandbox::new();
    OTHERS
        .iter()
        .filter(|(agent, _)| wanted(agent))
        .for_each(|(_, home)| fs::create_dir_all(sandbox.home.join(home)).unwrap());
    files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
    sandbox
}

#[test]
fn each_of_the_other_agents_gets_a_rule_in_a_file_that_it_loads() {
    const NAMED: &str = r#"{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}"#;
    let cases: [(&str, Files, &[&str]); 11] = [
        ("gemini", &[], &["GEMINI.md"]),
        ("gemini", &[("AGENTS.md", "Ours\n")], &["AGENTS.md", "GEMINI.md"]),
        ("gemini", &[("AGENTS.md", "Ours\n"), ("GEMINI.md", "@./AGENTS.md\n")], &["AGENTS.md"]),
        ("gemini", &[("AGENTS.md", "Ours\n"), (".gemini/settings.json", NAMED)], &["AGENTS.md"]),
        ("opencode", &[], &["AGENTS.md"]),
        ("opencode", &[("CLAUDE.md", "Ours\n")], &["CLAUDE.md"]),
        ("copilot", &[(".github/copilot-instructions.md", "Ours\n")], &[".github/copilot-instructions.md"]),
        ("copilot", &[("CLAUDE.md", "Ours\n")], &["CLAUDE.md"]),
        ("pi", &[("CLAUDE.md", "Ours\n")], &["CLAUDE.md"]),
        ("pi", &[("AGENTS.override.md", "Mine\n")], &["AGENTS.override.md"]),
        ("cursor", &[("CLAUDE.md", "Ours\n")], &["AGENTS.md", "CLAUDE.md"]),
    ];
    for (agent, files, expected) in cases {
        let sandbox = with_other_agents(|each| each == agent, files);
        let before = contents(&sandbox.root);
        promote(&sandbox);
        assert_eq!(holders(&sandbox), expected, "{agent} {files:?}");
        assert_eq!(sandbox.json("doctor")["promoted"][0]["arrives"], json!({ agent: true }), "{files:?}");
        retire(&sandbox);
        assert_eq!(contents(&sandbox.root), before, "{agent} {files:?}");
    }
}

#[test]
fn a_rule_for_all_projects_reaches_each_other_agent_that_has_a_file_for_it() {
    let sandbox = with_other_agents(|_| true, &[]);
    let said =
        sandbox.said(&format!("corrections promote {}", sandbox.ok(&format!("corrections add '{RULE}' --scope user"))));
    assert!(said.contains("Cursor will not get it: it has no file for all projects"), "{said}");
    for file in
        [".gemini/GEMINI.md", ".config/opencode/AGENTS.md", ".copilot/copilot-instructions.md", ".pi/agent/AGENTS.md"]
    {
        assert!(sandbox.read(&format!("../home/{file}")).contains(RULE), "{file}");
    }
    assert!(holders(&sandbox).is_empty());
}
