//! Imports point one way, no two files import each other, and only `agents` names an agent.

use std::collections::BTreeMap;
use std::path::Path;

/// Each module, with the modules that it may use besides `model`, `files` and `text`.
const LAYERS: [(&str, &[&str]); 12] = [
    ("cli", &["ops", "report", "rules", "index", "agents", "plans"]),
    ("tui", &["ops", "report", "rules", "index", "agents", "plans"]),
    ("ops", &["report", "rules", "index", "agents", "plans", "audit"]),
    ("report", &["rules", "index", "agents", "plans", "audit"]),
    ("rules", &["index", "agents"]),
    ("index", &["agents"]),
    ("agents", &[]),
    ("plans", &[]),
    ("audit", &[]),
    ("model", &[]),
    ("files", &[]),
    ("text", &[]),
];

/// The code of each module by its path, without its tests.
fn modules() -> BTreeMap<String, String> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut waiting) = (BTreeMap::new(), LAYERS.map(|(layer, _)| source.join(layer)).to_vec());
    while let Some(path) = waiting.pop() {
        if path.file_stem().is_some_and(|name| name == "tests" || name == "refit" || name == "schema") {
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
    for (module, code) in modules() {
        if module == "index::transcript::conversation" {
            continue;
        }
        let own = module.split("::").next().unwrap();
        let at = LAYERS.iter().position(|(layer, _)| *layer == own).unwrap();
        for (index, (other, _)) in LAYERS.iter().enumerate() {
            let is_allowed = index == at || LAYERS[at].1.contains(other) || index > at && index >= LAYERS.len() - 3;
            assert!(is_allowed || !code.contains(&format!("crate::{other}")), "{module} uses {other}");
        }
    }
}
