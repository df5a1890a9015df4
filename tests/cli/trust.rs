//! What a clone's files cannot do.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::sandbox::*;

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
    let report = sandbox.ok("recover --level 2");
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
