//! Imports point one way: main → cli → runtime → view → app → domain, and cli, runtime → store → domain.

use std::path::{Path, PathBuf};

const LAYERS: [&str; 6] = ["domain", "store", "app", "view", "runtime", "cli"];
const IO: [&str; 9] =
    ["std::fs", "std::io", "std::env", "std::process", "std::thread", "::now()", ".exists()", ".is_dir()", "println!"];

/// The code of a layer, without its tests.
fn sources(layer: &str) -> Vec<(PathBuf, String)> {
    let (mut found, mut waiting) = (Vec::new(), vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)]);
    while let Some(path) = waiting.pop() {
        match path.file_stem().is_some_and(|name| name == "tests") {
            true => {}
            false if path.is_dir() => waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path())),
            false => found.push((path.clone(), std::fs::read_to_string(path).unwrap())),
        }
    }
    assert!(found.len() > 1, "{layer} has moved");
    found
}

#[track_caller]
fn assert_uses_only(layer: &str, layers: &[&str], never: &[&str]) {
    let others = LAYERS.iter().filter(|other| **other != layer && !layers.contains(other));
    let paths = others.flat_map(|other| [format!("crate::{other}"), format!("super::super::{other}")]);
    let forbidden: Vec<String> = paths.chain(never.iter().chain(&["crate::{"]).map(|word| word.to_string())).collect();
    for (path, code) in sources(layer) {
        assert_eq!(forbidden.iter().find(|word| code.contains(*word)), None, "in {}", path.display());
    }
}

#[test]
fn imports_point_one_way_and_io_stays_at_the_edges() {
    assert_uses_only("domain", &[], &[&IO[..], &["ratatui", "crossterm"]].concat());
    assert_uses_only("store", &["domain"], &["ratatui", "crossterm"]);
    assert_uses_only("app", &["domain"], &IO);
    assert_uses_only("view", &["app", "domain"], &[&IO[..], &["&mut App"]].concat());
    assert_uses_only("runtime", &["view", "app", "store", "domain"], &[]);
}
