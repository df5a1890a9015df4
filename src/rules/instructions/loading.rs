//! Which instruction files an agent really loads.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::Document;
use crate::agents::Agent;
use crate::agents::setup::Site;
use crate::files::encoding::{self, Encoding};
use crate::files::place::resolved;
use crate::files::{git, whole};
use crate::model::correction::Scope;
use crate::text::markdown;

/// An import of anything else is code or data, which holds no rules.
const PROSE_EXTENSIONS: [&str; 4] = ["md", "mdc", "markdown", "txt"];
/// Many files, each within its own limit, could still use up the hook's time.
const MOST_PROJECT_BYTES: usize = 2 * markdown::LIMIT;

#[derive(Clone, Debug, PartialEq)]
pub struct InstructionFile {
    /// `None` where the file is missing or cannot be read.
    pub document: Option<Arc<Document>>,
    pub scope: Scope,
    /// It lies in a folder above the project, so it is read and never changed.
    pub is_above: bool,
    pub is_linked: bool,
    pub is_utf16: bool,
    pub is_unreadable: bool,
    /// Some of its bytes are not text, so saving it would change them.
    pub is_broken: bool,
    /// Where it would lead, if it is a link that git checked out as a plain file.
    pub link_as_text: Option<PathBuf>,
    /// Why it is neither read nor written.
    pub refusal: Option<String>,
}

/// By real path, so that a file with several names is there once.
pub type FilesByPath = BTreeMap<PathBuf, InstructionFile>;

/// What one agent loads, by real path.
#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub agent: &'static dyn Agent,
    pub user: Vec<PathBuf>,
    /// In the order of loading.
    pub project: Vec<PathBuf>,
    pub cut: Option<(usize, &'static str)>,
    pub refusal: Option<String>,
    user_targets: Vec<PathBuf>,
    project_targets: Vec<PathBuf>,
}

impl Load {
    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.user.iter().chain(&self.project)
    }

    pub fn has(&self, file: &Path) -> bool {
        self.all().any(|loaded| loaded == file)
    }

    /// Where it would take a rule, best first, by the names that it knows the files by.
    pub fn targets(&self, scope: Scope) -> &[PathBuf] {
        match scope {
            Scope::Project => &self.project_targets,
            Scope::User => &self.user_targets,
        }
    }
}

/// Reads each file once, however many agents load it.
pub struct Loader<'a> {
    pub site: Site<'a>,
    pub files: FilesByPath,
    real_paths: HashMap<PathBuf, PathBuf>,
    /// The size of the project's files so far.
    bytes_read: usize,
    loads: HashMap<(&'static str, usize, Vec<PathBuf>), Load>,
}

impl<'a> Loader<'a> {
    pub fn new(site: Site<'a>) -> Self {
        Self { site, files: BTreeMap::new(), real_paths: HashMap::new(), bytes_read: 0, loads: HashMap::new() }
    }

    /// What `agent` loads when it starts at the end of `folders`, once the `created` files exist.
    pub fn load(&mut self, agent: &'static dyn Agent, folders: &[PathBuf], created: &[PathBuf]) -> Load {
        let key = (agent.name(), folders.len(), created.to_vec());
        if let Some(known) = self.loads.get(&key) {
            return known.clone();
        }
        let site = self.site.supposing(folders, created);
        let named = agent.instructions(&site);
        let load = Load {
            agent,
            user: self.with_imports(&site, named.user, Scope::User, named.import_hops),
            project: self.with_imports(&site, named.project, Scope::Project, named.import_hops),
            cut: named.cut,
            refusal: named.refusal,
            user_targets: named.user_targets,
            project_targets: named.project_targets,
        };
        self.loads.insert(key, load.clone());
        load
    }

    fn with_imports(&mut self, site: &Site, named: Vec<PathBuf>, scope: Scope, hops: usize) -> Vec<PathBuf> {
        let mut waiting: VecDeque<(PathBuf, usize)> = named.into_iter().map(|path| (path, 0)).collect();
        let mut loaded = Vec::new();
        while let Some((path, hop)) = waiting.pop_front() {
            let real = self.read(&path, scope);
            if loaded.contains(&real) {
                continue;
            }
            let imports = self.files[&real].document.iter().flat_map(|document| &document.outline.imports);
            let imported = imports.filter(|_| hop < hops).filter_map(|import| imported_file(site, &real, import));
            waiting.extend(imported.map(|file| (file, hop + 1)));
            loaded.push(real);
        }
        loaded
    }

    /// Adds the file to `files`, and gives its real path.
    pub fn read(&mut self, path: &Path, scope: Scope) -> PathBuf {
        if let Some(real) = self.real_paths.get(path) {
            return real.clone();
        }
        let site = &self.site;
        let refusal = site.files.trust.check(path).err().map(|refusal| refusal.why);
        let real = if refusal.is_some() { path.to_owned() } else { resolved(path) };
        let file = self.files.entry(real.clone()).or_insert_with(|| {
            let is_counted = site.files.trust.is_in_project(&real);
            let has_room = !is_counted || self.bytes_read < MOST_PROJECT_BYTES;
            if !has_room && real.is_file() {
                let most = MOST_PROJECT_BYTES >> 20;
                site.files.warn(
                    &real,
                    0,
                    format!("it was passed over: the project's instructions exceed {most} MiB in all"),
                );
            }
            let document = has_room.then(|| read_document(site, &real)).flatten();
            self.bytes_read += document.as_ref().filter(|_| is_counted).map_or(0, |document| document.source.len());
            InstructionFile {
                scope,
                is_above: true,
                is_linked: false,
                is_utf16: document.is_some()
                    && matches!(Encoding::of_file(&real), Ok(Encoding::Utf16Le | Encoding::Utf16Be)),
                is_unreadable: document.is_none() && refusal.is_none() && real.is_file(),
                is_broken: document.as_ref().is_some_and(|document| is_broken(&real, document)),
                link_as_text: document.as_ref().and_then(|document| link_as_text(&real, &document.source)),
                document,
                refusal,
            }
        });
        file.is_above &= scope == Scope::Project && !path.starts_with(site.root());
        file.is_linked |= path.is_symlink();
        self.real_paths.insert(path.to_owned(), real.clone());
        real
    }
}

fn read_document(site: &Site, file: &Path) -> Option<Arc<Document>> {
    site.files.text(file, |source, reading| {
        let document = Document::read(source);
        if let Some((damage, line)) = document.damage.filter(|_| source.contains("<!-- dwp-tui:")) {
            reading.warn(line, format!("{}, so no rule can be promoted there until that is mended", damage.describe()));
        }
        document
    })
}

fn is_broken(file: &Path, document: &Document) -> bool {
    document.source.contains(['\u{fffd}', '\0'])
        && whole::read_bytes(file).is_ok_and(|bytes| encoding::decode_exactly(&bytes).is_err())
}

fn imported_file(site: &Site, importer: &Path, import: &str) -> Option<PathBuf> {
    let written = import.strip_prefix("~/").map_or(import.into(), |rest| site.homes().home.join(rest));
    let (folder, trust) = (importer.parent()?, &site.files.trust);
    let file = folder.join(&written);
    let is_prose = file.extension().is_none_or(|own| PROSE_EXTENSIONS.iter().any(|prose| own == *prose));
    if !is_prose || !site.has(&file) {
        return None;
    }
    // A `.local.` file is where agents tell a person to import notes of their own.
    let is_personal = || importer.to_string_lossy().ends_with(".local.md") && git::tracks(importer) == Some(false);
    match trust.is_in_project(importer).then(|| trust.follow(folder, &written, site.root())) {
        Some(Err(refusal)) if !is_personal() => {
            site.files.remark(importer, 0, format!("an import was passed over: {}", refusal.why));
            None
        }
        _ => Some(resolved(&file)),
    }
}

/// Where git cannot make links, it writes the target's path into a plain file, with no line end.
fn link_as_text(file: &Path, source: &str) -> Option<PathBuf> {
    if source.is_empty() || source.len() > 1024 || source.starts_with('@') || source.contains('\n') {
        return None;
    }
    let target = file.parent()?.join(source);
    (target.is_file() || source.ends_with(".md") && !source.contains(' ')).then(|| resolved(&target))
}
