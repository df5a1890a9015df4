//! What a clone's files cannot do.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::sandbox::*;

const PRIVATE: &str = "the spare key is under the mat";
const RULE: &str = "Print heights in metres";

fn link(sandbox: &Sandbox, name: &str, target: &str) {
    fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
    symlink(target, sandbox.path(name)).unwrap();
}

fn with_claude() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join("claude")).unwrap();
    sandbox
}

#[test]
fn a_folder_laid_out_as_a_repository_runs_nothing() {
    let sandbox = with_claude();
    let mark = sandbox.home.join("ran");
    sandbox.write("style.md", "- Keep it short\n");
    sandbox.commit_all();
    for (name, bytes) in contents(&sandbox.path(".git")).into_iter().filter(|(name, _)| name != "index") {
        sandbox.write(&format!("docs/{name}"), bytes);
    }
    let core = "[core]\nrepositoryformatversion = 0\nbare = false\nworktree = .\n";
    sandbox.write("docs/config", format!("{core}[filter \"x\"]\nclean = \"touch {}; cat\"\n", mark.display()));
    sandbox.write("docs/.gitattributes", "*.md filter=x\n");
    sandbox.write("docs/style.md", "- Keep it short\n");
    sandbox.write("CLAUDE.md", "@docs/style.md\n");
    assert!(sandbox.ok("rules").contains("Keep it short"));
    assert!(!mark.exists());
}

#[test]
fn an_archives_own_config_runs_nothing_and_git_still_answers() {
    let sandbox = with_claude();
    let mark = sandbox.home.join("ran");
    sandbox.write("CLAUDE.md", "- Keep it short\n");
    sandbox.commit_all();
    let touch = format!("\"touch {}; cat\"", mark.display());
    let config = format!(
        "[core]\nfsmonitor = {touch}\n[filter \"x.y\"]\nclean = {touch}\nprocess = {touch}\nrequired = true\n\
         [diff \"x\"]\ntextconv = {touch}\n"
    );
    sandbox.write(".git/config", config);
    sandbox.write(".git/info/attributes", "* filter=x.y diff=x\n");
    sandbox.write("CLAUDE.md", "- Keep it brief\n");
    sandbox.conversation("a", &sandbox.root, [user(TASK), agent("Done.")]);
    sandbox.ok("rules");
    let report = sandbox.ok("recover 2");
    assert!(report.contains("uncommitted"), "{report}");
    assert!(!mark.exists());
}

#[test]
fn a_clones_own_git_is_not_found_through_a_relative_path_entry() {
    let sandbox = with_claude();
    sandbox.write("CLAUDE.md", "- Keep it short\n");
    let planted = sandbox.write("git", format!("#!/bin/sh\n: > {}/ran\n", sandbox.home.display()));
    fs::set_permissions(planted, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!(".:{}", std::env::var("PATH").unwrap());
    assert!(sandbox.command(PROGRAM).env("PATH", path).arg("rules").output().unwrap().status.success());
    assert!(!sandbox.home.join("ran").exists());
}

#[test]
fn an_empty_dot_git_joins_no_projects() {
    let sandbox = Sandbox::new();
    for folder in ["all/.git", "all/mine", "all/theirs"] {
        fs::create_dir_all(sandbox.home.join(folder)).unwrap();
    }
    sandbox.conversation("a", &sandbox.home.join("all/theirs"), [user(TASK), agent("Done.")]);
    let count = |name: &str| sandbox.json(&format!("-C ../home/all/{name} messages")).as_array().unwrap().len();
    assert_eq!([count("mine"), count("theirs")], [0, 1]);
}

#[test]
fn a_rule_goes_through_no_link_that_came_with_the_project() {
    for target in ["../home/.profile", "../home/notes.md", ".git/config", "Makefile", "out/notes.md"] {
        let sandbox = with_claude();
        for file in ["../home/.profile", "../home/notes.md", ".git/config", "Makefile"] {
            sandbox.write(file, "# Mine\n");
        }
        link(&sandbox, "out", "../home");
        link(&sandbox, "AGENTS.md", target);
        sandbox.commit_all();
        let (id, before) = (sandbox.ok(&format!("corrections add '{RULE}'")), sandbox.read("AGENTS.md"));
        sandbox.refuses(&format!("corrections promote {id}"), " is a link ");
        assert_eq!(sandbox.read("AGENTS.md"), before, "{target}");
        assert!(!sandbox.path("CLAUDE.md").exists());
    }
}

#[test]
fn a_link_is_the_users_own_only_where_git_says_so() {
    let sandbox = with_claude();
    sandbox.write("../home/shared.md", "# Mine\n");
    link(&sandbox, "AGENTS.md", "../home/shared.md");
    let promote = format!("corrections add '{RULE}' --promote");
    sandbox.ok(&promote);
    assert!(sandbox.read("../home/shared.md").contains(RULE));

    // The user's own link does not vouch for the tracked one that it leads to.
    sandbox.git("add AGENTS.md");
    link(&sandbox, "CLAUDE.md", "AGENTS.md");
    sandbox.refuses(&promote.replace("metres", "feet"), "AGENTS.md is a link that came with the repository");
    fs::remove_dir_all(sandbox.path(".git")).unwrap();
    sandbox.refuses(&promote.replace("metres", "yards"), "that git cannot vouch for");
}

#[test]
fn a_projects_setting_names_only_its_own_markdown() {
    for (name, scope) in [(".git/config", "project"), (".envrc", "project"), ("settings.json", "user")] {
        let sandbox = Sandbox::new();
        let kept = [".git/config", ".envrc", "../home/.gemini/settings.json"];
        for (file, content) in kept.iter().zip(["# Mine\n", "# Mine\n", "{}\n"]) {
            sandbox.write(file, content);
        }
        sandbox.write(".gemini/settings.json", json!({ "context": { "fileName": [name] } }).to_string());
        let before = kept.map(|file| sandbox.read(file));
        sandbox.refuses(&format!("corrections add '{RULE}' --scope {scope} --promote"), "`context.fileName`");
        assert_eq!(kept.map(|file| sandbox.read(file)), before);
        assert!(sandbox.ok("doctor").contains("a name was passed over"));
    }
}

#[test]
fn an_import_stays_in_the_project_unless_it_is_personal() {
    let sandbox = with_claude();
    sandbox.write("../home/notes.md", format!("- Never say that {PRIVATE}\n"));
    sandbox.write(".git/notes.md", format!("- Never tell that {PRIVATE}\n"));
    sandbox.write("style.md", "- Keep it short\n");
    sandbox.write("docs/more.md", "@../style.md\n");
    let imports = format!("@~/notes.md @../home/notes.md @{}/notes.md @.git/notes.md", sandbox.home.display());
    sandbox.write("CLAUDE.md", format!("{imports} @docs/more.md\n"));
    sandbox.commit_all();
    let listed = sandbox.said("rules");
    assert!(listed.contains("Keep it short") && !listed.contains(PRIVATE), "{listed}");
    assert!(sandbox.ok("doctor").contains("an import was passed over"));
    sandbox.write("CLAUDE.local.md", "@~/notes.md\n");
    assert!(sandbox.ok("rules").contains(PRIVATE));
}

#[test]
fn a_plan_or_a_trail_quotes_no_file_from_outside() {
    let sandbox = Sandbox::with_trail(correction(RULE));
    let private = sandbox.write("../home/notes.txt", format!("# Summary\n\nerror: {PRIVATE}\n"));
    sandbox.write(".git/notes.txt", format!("error: {PRIVATE}\n"));
    let absolute = private.to_str().unwrap();
    link(&sandbox, &TRAIL.replace("audit_trail.jsonl", "session_summary.md"), absolute);
    link(&sandbox, &format!("{PLAN}/gate.log"), absolute);
    link(&sandbox, &format!("{PLAN}/PROGRESS.md"), absolute);
    let failing = ["../home/notes.txt", absolute, "gate.log", ".git/notes.txt"].map(|path| {
        let mut event = gate("import", 1);
        event["evidence_path"] = path.into();
        event
    });
    sandbox.add_plan().journal(4, failing).commit_all();
    for line in ["hook run", "recover 4", "friction --all", "friction show 4 --log", "friction show 6"] {
        let outcome = sandbox.run_with(line, "");
        assert!(outcome.code < 2 && !outcome.out.contains(PRIVATE), "{line}: {}{}", outcome.out, outcome.err);
    }
    let diagnosis = sandbox.ok("doctor");
    assert_eq!(diagnosis.matches("its log was passed over").count(), 4, "{diagnosis}");
    assert!(diagnosis.contains("session_summary.md is a link that came with the repository"), "{diagnosis}");
}

#[test]
fn learnings_are_saved_through_no_tracked_link() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.home.join("elsewhere")).unwrap();
    link(sandbox.add_plan(), &format!("{PLAN}/analysis_results"), "../../../../home/elsewhere");
    sandbox.commit_all();
    sandbox.refuses("learn sync", "analysis_results is a link that came with the repository");
    assert!(files_under(&sandbox.home.join("elsewhere")).is_empty());
}

#[test]
fn all_that_is_read_as_markdown_has_its_limit() {
    let sandbox = with_claude();
    sandbox.ok(&format!("corrections add '{RULE}'"));
    sandbox.write("notes.txt", "- a\n".repeat((1 << 20) + 1));
    sandbox.write("CLAUDE.md", "@notes.txt\n");
    let given = sandbox.said("hook run");
    assert!(given.contains(RULE) && given.contains("notes.txt: it cannot be read: it is over the limit of 4 MiB"));

    for name in ["a", "b", "c", "d"] {
        sandbox.write(&format!("{name}.md"), format!("```\n{}\n```\n", "x".repeat(3 << 20)));
    }
    sandbox.write("CLAUDE.md", "@a.md @b.md @c.md @d.md\n");
    assert!(sandbox.ok("doctor").contains("d.md: it was passed over: the project's instructions exceed 8 MiB"));
}

#[test]
fn the_hooks_files_stay_out_of_commits_until_it_is_uninstalled() {
    let sandbox = with_claude();
    fs::create_dir(sandbox.home.join("codex")).unwrap();
    sandbox.write(".git/info/exclude", "*.tmp");
    sandbox.write(".codex/hooks.json", "");
    sandbox.ok("hook install");
    assert!(sandbox.read(".codex/hooks.json").contains("hook run"));
    assert_eq!(sandbox.git("status --porcelain --untracked-files"), "");
    sandbox.ok("hook uninstall --agent claude");
    sandbox.ok("hook uninstall");
    assert_eq!([".git/info/exclude", ".codex/hooks.json"].map(|file| sandbox.read(file)), ["*.tmp", ""]);
}

#[test]
fn a_file_that_git_would_take_gets_no_hook_and_the_other_agents_do() {
    let ways: [fn(&Sandbox); 3] = [
        |sandbox| {
            sandbox.write(".agents/settings.local.json", "{}\n");
            link(sandbox, ".claude", ".agents");
        },
        |sandbox| _ = sandbox.write(".gitignore", "!settings.local.json\n"),
        |sandbox| link(sandbox, ".claude", "../home/claude"),
    ];
    for lay_out in ways {
        let sandbox = with_claude();
        fs::create_dir(sandbox.home.join("codex")).unwrap();
        lay_out(&sandbox);
        sandbox.commit_all();
        sandbox.refuses("hook install", "hook install --user");
        assert!(sandbox.read(".codex/hooks.json").contains("hook run"));
        assert!(
            !fs::read_to_string(sandbox.path(".claude/settings.local.json")).is_ok_and(|file| file.contains("hook"))
        );
    }
}

#[test]
fn a_block_with_lone_returns_is_still_the_block() {
    let sandbox = with_claude();
    sandbox.write("AGENTS.md", "# Notes\n");
    sandbox.ok(&format!("corrections add '{RULE}' --promote"));
    let before = sandbox.read("AGENTS.md").replace('\n', "\r");
    sandbox.write("AGENTS.md", &before);
    let id = sandbox.ok("corrections add 'Round nothing' --promote");
    let after = sandbox.read("AGENTS.md");
    assert!(
        after.matches("dwp-tui:begin").count() == 1 && after.contains("Round") && !after.contains('\n'),
        "{after:?}"
    );
    sandbox.ok(&format!("corrections retire {id}"));
    assert_eq!(sandbox.read("AGENTS.md"), before);
}

#[test]
fn a_file_that_only_names_its_sources_is_known_as_generated() {
    let sandbox = with_claude();
    sandbox.write("CLAUDE.md", "\n\n<!-- Source: .ruler/style.md -->\n\n# Style\n");
    assert!(sandbox.said(&format!("corrections add '{RULE}' --promote")).contains("the generator's next run"));
}
