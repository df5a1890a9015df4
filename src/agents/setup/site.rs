//! The files around a session's start, as an agent would find them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use pulldown_cmark::{Event, Options, Tag};
use serde_json::Value;

use super::settings;
use crate::files::cache::Files;
use crate::files::homes::Homes;
use crate::files::place::path_label;
use crate::files::trust;
use crate::files::workspace::Workspace;
use crate::text::markdown;
use crate::text::problem::Result;
use crate::text::safe_line;

/// Deep enough for any folder of rules, and an end to links that lead in a circle.
const DEEPEST_FOLDER: usize = 4;

pub struct Site<'a> {
    pub workspace: &'a Workspace,
    pub files: &'a Files,
    /// The root, and each folder on the way down to the one in which the session starts.
    pub folders: &'a [PathBuf],
    /// Files that count as existing, because promoting would create them.
    assumed: &'a [PathBuf],
    /// The same few settings are asked for many times.
    known_settings: Rc<RefCell<HashMap<PathBuf, Arc<Value>>>>,
}

struct FrontMatter(String);

struct Settings(Result<Arc<Value>>);

impl<'a> Site<'a> {
    /// For a session that starts in the current folder.
    pub fn here(workspace: &'a Workspace, files: &'a Files) -> Self {
        Self { workspace, files, folders: &workspace.folders, assumed: &[], known_settings: Rc::default() }
    }

    /// For a session that starts at the end of `folders`, once the `assumed` files exist.
    pub fn supposing<'b>(&self, folders: &'b [PathBuf], assumed: &'b [PathBuf]) -> Site<'b>
    where
        'a: 'b,
    {
        Site {
            workspace: self.workspace,
            files: self.files,
            folders,
            assumed,
            known_settings: self.known_settings.clone(),
        }
    }

    pub fn homes(&self) -> &'a Homes {
        &self.workspace.homes
    }

    pub fn root(&self) -> &'a Path {
        &self.workspace.root
    }

    pub fn start(&self) -> &'a Path {
        self.folders.last().unwrap_or(&self.workspace.root)
    }

    /// Each folder from the top of the file system down to the start.
    pub fn ancestors(&self) -> Vec<&'a Path> {
        let mut folders: Vec<&Path> = self.start().ancestors().collect();
        folders.reverse();
        folders
    }

    pub fn label(&self, path: &Path) -> String {
        path_label(path, self.root())
    }

    pub fn has(&self, file: &Path) -> bool {
        self.assumed.iter().any(|assumed| assumed == file) || file.is_file()
    }

    /// Those of the named files that `folder` has.
    pub fn all_of(&self, folder: &Path, names: &[impl AsRef<Path>]) -> Vec<PathBuf> {
        names.iter().map(|name| folder.join(name)).filter(|file| self.has(file)).collect()
    }

    pub fn first_of(&self, folder: &Path, names: &[impl AsRef<Path>]) -> Option<PathBuf> {
        names.iter().map(|name| folder.join(name)).find(|file| self.has(file))
    }

    /// The names that the setting `key` in `file` gives to instruction files, and why any was passed over.
    pub fn file_names(&self, file: &Path, key: &str, setting: &Value) -> (Vec<String>, Option<String>) {
        let listed = setting.as_array().map_or(std::slice::from_ref(setting), Vec::as_slice);
        let names = listed.iter().filter_map(Value::as_str).filter(|name| !name.is_empty()).map(str::to_owned);
        let is_own = !self.workspace.trust.is_in_project(file);
        let is_safe = |name: &Path| trust::is_plain(name) && (is_own || is_for_instructions(name));
        let (safe, others): (Vec<String>, Vec<String>) = names.partition(|name| is_safe(name.as_ref()));
        let refusal = others.first().map(|name| {
            format!(
                "`{key}` in {} names {}, which is no Markdown file of the project",
                self.label(file),
                safe_line(name)
            )
        });
        if let Some(why) = &refusal {
            self.files.remark(file, 0, format!("a name was passed over: {why}"));
        }
        (safe, refusal)
    }

    /// The files with this extension in `folder` and its subfolders, in order of name.
    pub fn files_under(&self, folder: &Path, extension: &str) -> Vec<PathBuf> {
        let (mut found, mut waiting) = (Vec::new(), vec![(folder.to_owned(), 0)]);
        while let Some((folder, depth)) = waiting.pop() {
            for path in self.files.list(&folder).into_iter().map(|name| folder.join(name)) {
                if path.is_dir() && depth < DEEPEST_FOLDER {
                    waiting.push((path, depth + 1));
                } else if path.extension().is_some_and(|own| own == extension) && path.is_file() {
                    found.push(path);
                }
            }
        }
        found.sort();
        found
    }

    /// The files under `folder/rules` that are always loaded. One that names `paths` waits until they are touched.
    pub fn standing_rules(&self, folder: &Path) -> Vec<PathBuf> {
        let mut files = self.files_under(&folder.join("rules"), "md");
        files.retain(|file| self.front_matter(file, "paths").is_none());
        files
    }

    /// What follows `key:` on its line of a Markdown file's front matter.
    pub fn front_matter(&self, file: &Path, key: &str) -> Option<String> {
        let matter = self.files.text(file, |source, _| {
            let head = &source[..source.floor_char_boundary(16 * 1024)];
            let mut events = markdown::events(head, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);
            match events.next() {
                Some((Event::Start(Tag::MetadataBlock(_)), bytes)) => FrontMatter(head[bytes].to_owned()),
                _ => FrontMatter(String::new()),
            }
        })?;
        matter.0.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix(':')?.trim().to_owned()))
    }

    /// A JSON or TOML settings file; null where it is missing or cannot be read.
    pub fn settings(&self, file: &Path) -> Arc<Value> {
        let mut known = self.known_settings.borrow_mut();
        known.entry(file.to_owned()).or_insert_with(|| self.checked_settings(file).unwrap_or_default()).clone()
    }

    /// The same, with the reason why it cannot be read.
    pub fn checked_settings(&self, file: &Path) -> Result<Arc<Value>> {
        settings::check_size(file)?;
        let read = || self.files.text(file, |source, _| Settings(settings::parse(file, source).map(Arc::new)));
        file.is_file().then(read).flatten().map_or(Ok(Arc::default()), |settings| settings.0.clone())
    }
}

/// Markdown, or the likes of `.cursorrules`. In any other file a rule could be run, or break what reads it.
pub fn is_for_instructions(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".md", ".mdc", ".markdown"].iter().any(|ending| name.ends_with(ending))
        || name.starts_with('.') && name.ends_with("rules")
}
