//! The made-up workspace that is built into the program.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use tempfile::TempDir;

use crate::files::homes::Homes;
use crate::files::json::quote;
use crate::files::place::resolved;
use crate::files::private;
use crate::files::state::State;
use crate::files::workspace::Workspace;
use crate::model::clock::Clock;
use crate::text::problem::{Problem, Result};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/demo");
/// Where its transcripts say that they were recorded.
const RECORDED_AT: &str = "/demo/ferry-times";
/// 2026-06-11 15:00 UTC. Time stands still there, so its ages read the same on any day.
const NOW: Timestamp = Timestamp::constant(1_781_190_000, 0);

/// A throwaway copy, with a home of its own. It is deleted when this is dropped.
pub struct Demo {
    _folder: TempDir,
    pub workspace: Workspace,
    pub clock: Clock,
}

impl Demo {
    pub fn unpack() -> Result<Self> {
        let failed = |error: io::Error| {
            Problem::new(
                format!("could not unpack the demo: {error}"),
                "Point TMPDIR at a folder that you can write to.",
            )
        };
        let folder = private::temporary_folder("dwp-tui-demo-").map_err(failed)?;
        let base = resolved(folder.path());
        let root = base.join("ferry-times");
        write(&FILES, &base, quote(&root.to_string_lossy()).trim_matches('"')).map_err(failed)?;
        let homes = Homes {
            state: base.join("state"),
            config: base.join("config.toml"),
            cache: base.join("cache"),
            home: base.join("home"),
            ..Homes::default()
        };
        let workspace = Workspace { folders: vec![root.clone()], root, git: None, homes, trust: Default::default() };
        // A workspace's state is filed under its path, which is known only now.
        let state = State::of(&workspace).reports_folder().with_file_name("");
        private::create_folder(&state).and_then(|()| fs::rename(base.join("own-state"), state)).map_err(failed)?;
        Ok(Self { _folder: folder, workspace, clock: Clock { now: NOW, zone: TimeZone::UTC } })
    }
}

fn write(folder: &Dir, base: &Path, root: &str) -> io::Result<()> {
    for entry in folder.entries() {
        // Hidden names are spelt out in the source tree, where ignore rules and agents would act on them.
        let path = base.join(PathBuf::from(entry.path().to_string_lossy().replace("dot-", ".")));
        match entry {
            DirEntry::Dir(inner) => fs::create_dir_all(path).and_then(|()| write(inner, base, root))?,
            DirEntry::File(file) => {
                fs::write(path, String::from_utf8_lossy(file.contents()).replace(RECORDED_AT, root))?
            }
        }
    }
    Ok(())
}
