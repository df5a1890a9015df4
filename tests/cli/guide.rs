//! Runs the guide's commands in order, in a copy of the demo, and compares what they print with the page.

use std::fs;
use std::path::Path;

use crate::sandbox::{PROGRAM, Sandbox, files_under};

const PACKAGE: &str = env!("CARGO_MANIFEST_DIR");

/// Unlike `--demo`, this copy lasts from one command to the next.
fn demo() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.root = sandbox.home.join("ferry-times");
    let assets = Path::new(PACKAGE).join("assets/demo");
    for file in files_under(&assets) {
        let name = file.strip_prefix(&assets).unwrap().to_str().unwrap().replace("dot-", ".");
        let name = name.strip_prefix("home/.").unwrap_or(&name);
        let content = fs::read_to_string(&file).unwrap().replace("/demo/ferry-times", sandbox.root.to_str().unwrap());
        sandbox.write(&format!("../home/{name}"), content);
    }
    sandbox
}

fn printed(sandbox: &Sandbox, line: &str) -> String {
    let script = format!("exec 2>&1; program() {{ \"$0\" \"$@\"; }}; {}", line.replacen("dwp-tui ", "program ", 1));
    let output = sandbox.command("sh").args(["-c", &script, PROGRAM]).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && !printed.contains("error:"), "{line}: {printed}");
    printed.replace(PROGRAM, "~/.cargo/bin/dwp-tui").replace(sandbox.home.to_str().unwrap(), "~")
}

#[test]
fn the_guide_shows_what_its_commands_print() {
    let (sandbox, path) = (demo(), Path::new(PACKAGE).join("docs/guide.md"));
    let written = fs::read_to_string(&path).unwrap();
    let (mut fresh, mut in_console, mut command) = (String::new(), false, String::new());
    for line in written.split_inclusive('\n') {
        let is_command = in_console && (line.starts_with("$ ") || !command.is_empty());
        in_console = if line.starts_with("```") { line == "```console\n" } else { in_console };
        if is_command || !in_console || line.starts_with("```") {
            fresh += line;
        }
        if is_command {
            command += line.trim_start_matches("$ ");
            if !line.ends_with("\\\n") {
                fresh += &printed(&sandbox, &std::mem::take(&mut command));
            }
        }
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return fs::write(path, fresh).unwrap();
    }
    assert!(fresh == written, "docs/guide.md is out of date; run UPDATE_DOCS=1 cargo test");
}

#[test]
fn every_link_between_the_pages_leads_somewhere() {
    let pages = files_under(&Path::new(PACKAGE).join("docs")).into_iter().chain([Path::new(PACKAGE).join("README.md")]);
    for page in pages.filter(|page| page.extension().is_some_and(|extension| extension == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let target = fs::read_to_string(target).unwrap_or_else(|_| panic!("{}: {link}", page.display()));
            let slug = |heading: &str| {
                heading
                    .trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace([',', '\'', '`', '?'], "")
            };
            let is_there = target.lines().any(|line| line.starts_with('#') && slug(line) == anchor);
            assert!(anchor.is_empty() || is_there, "{}: {link}", page.display());
        }
    }
}
