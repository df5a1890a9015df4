//! Imports point one way, only `agents` names an agent, and no code goes round a defence against a clone's files.

use std::collections::BTreeMap;
use std::path::Path;

/// Each module, with the modules that it may use besides the last four.
const LAYERS: [(&str, &[&str]); 17] = [
    ("cli", &["ops", "report", "suggest", "guard", "delivery", "rules", "index", "agents", "plans"]),
    ("tui", &["ops", "report", "suggest", "guard", "delivery", "rules", "index", "agents", "plans"]),
    ("ops", &["work", "report", "suggest", "guard", "delivery", "rules", "index", "agents", "plans", "audit"]),
    ("report", &["work", "suggest", "rules", "index", "agents", "plans", "audit"]),
    ("suggest", &["guard", "rules", "agents"]),
    ("guard", &["rules", "index", "agents"]),
    ("delivery", &["agents"]),
    ("rules", &["agents"]),
    ("index", &["work", "agents"]),
    ("work", &[]),
    ("agents", &[]),
    ("plans", &[]),
    ("audit", &[]),
    ("shell", &[]),
    ("model", &[]),
    ("files", &[]),
    ("text", &[]),
];

/// The code of each module by its path, without its tests.
fn modules() -> BTreeMap<String, String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut waiting) = (BTreeMap::new(), LAYERS.map(|(layer, _)| source.join(layer)).to_vec());
    while let Some(path) = waiting.pop() {
        if path.file_stem().is_some_and(|name| ["tests", "refit", "fitting"].iter().any(|own| name == *own))
            || path.ends_with("ops/schema.rs")
        {
            continue;
        }
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let name = path.strip_prefix(&source).unwrap().with_extension("");
            let parts: Vec<_> = name.iter().map(|part| part.to_str().unwrap()).filter(|part| *part != "mod").collect();
            let code = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
            found.insert(parts.join("::"), code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned());
        }
    }
    found
}

#[test]
fn imports_point_one_way() {
    let all = modules();
    assert!(
        imports("ops::context", &all["ops::context"], &all).contains(&"index"),
        "imports are no longer read rightly"
    );
    for (module, code) in &all {
        let own = module.split("::").next().unwrap();
        let at = LAYERS.iter().position(|(layer, _)| *layer == own).unwrap();
        for (index, (other, _)) in LAYERS.iter().enumerate() {
            let is_allowed = index == at || LAYERS[at].1.contains(other) || index > at && index >= LAYERS.len() - 4;
            let is_imported = imports(module, code, &all).iter().any(|used| used.split("::").next() == Some(other));
            assert!(is_allowed || !is_imported && !code.contains(&format!("crate::{other}")), "{module} uses {other}");
        }
    }
}

/// The modules that `code` imports from. A re-export is only another name, so it does not count.
fn imports<'a>(module: &str, code: &str, all: &'a BTreeMap<String, String>) -> Vec<&'a str> {
    let statements = code.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
    let paths = statements.flat_map(|statement| {
        let (stem, names) = statement.split_once('{').unwrap_or((statement, ""));
        names.split(',').map(move |name| format!("{stem}{}", name.trim_matches([' ', '\n', '}']))).collect::<Vec<_>>()
    });
    let target = |path: String| {
        let mut parts: Vec<&str> = module.split("::").collect();
        for (at, part) in path.split(" as ").next().unwrap().split("::").enumerate() {
            match part {
                "crate" => parts.clear(),
                "super" => _ = parts.pop(),
                "self" => {}
                _ if at == 0 => return None,
                name => parts.push(name),
            }
        }
        (1..=parts.len()).rev().find_map(|length| Some(all.get_key_value(&parts[..length].join("::"))?.0.as_str()))
    };
    paths.filter_map(target).filter(|target| *target != module).collect()
}

#[test]
fn only_agents_names_an_agent() {
    // An audit trail lives in these folders whichever agent is installed, and examples in the help need a real name.
    let is_exempt =
        |line: &str| line.trim_start().starts_with("//") || line.contains("example!") || line.contains("\".claude\"");
    for (module, code) in modules().into_iter().filter(|(module, _)| !module.starts_with("agents")) {
        let names = ["claude", "codex", "gemini", "opencode", "copilot"];
        let named =
            code.lines().find(|line| !is_exempt(line) && names.iter().any(|name| line.to_lowercase().contains(name)));
        assert_eq!(named, None, "in {module}");
    }
}

/// The modules whose code, comments aside, has any of `signs`.
fn modules_with(signs: &[&str]) -> Vec<String> {
    let has_sign = |line: &str| !line.trim_start().starts_with("//") && signs.iter().any(|sign| line.contains(sign));
    modules().into_iter().filter(|(_, code)| code.lines().any(has_sign)).map(|(module, _)| module).collect()
}

#[test]
fn programs_start_in_one_place_and_git_in_one() {
    assert_eq!(modules_with(&["Command::new("]), ["files::program"]);
    assert_eq!(modules_with(&["command(\"git\"", "\"git\".into()", "\"git\".to_"]), ["files::git"]);
}

#[test]
fn markdown_is_parsed_in_one_place() {
    assert_eq!(modules_with(&["Parser::new_ext(", "pulldown_cmark::Parser", "::Parser::new_"]), ["text::markdown"]);
}

#[test]
fn a_projects_files_are_reached_only_through_trust() {
    let reads =
        ["File::open(", "fs::read(", "read_to_string(", "read_text", "read_bytes(", "read_if_present(", "Opened::"];
    let writes = ["File::create(", "File::options(", "OpenOptions", "fs::write(", "fs::copy(", "fs::rename("];
    // These touch only the user's own folders: transcripts, the index, the config, the state and temporary files.
    let own =
        ["files", "agents", "index", "guard", "ops::config", "ops::demo", "ops::delivery::receipt", "tui::runtime"];
    // These look again at a file that `Files` has let through.
    let cleared = ["delivery::hooks"];
    let all = modules();
    for module in modules_with(&[&reads[..], &writes].concat()) {
        let asks = ["trust.check(", "trust.follow("].iter().any(|call| all[&module].contains(call));
        let is_exempt = own.iter().chain(&cleared).any(|known| module.starts_with(known));
        assert!(asks || is_exempt, "{module} opens a file itself; read it with `Files`, or ask `Trust` first");
    }
}
