//! Which instruction files an agent really loads.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::document::Document;
use crate::agents::Agent;
use crate::agents::setup::Site;
use crate::files::encoding::{self, Encoding};
use crate::files::place::resolved;
use crate::files::whole;
use crate::model::correction::Scope;

/// An import of anything else is code or data, which holds no rules.
const PROSE_EXTENSIONS: [&str; 4] = ["md", "mdc", "markdown", "txt"];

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
    loads: HashMap<(&'static str, usize, Vec<PathBuf>), Load>,
}

impl<'a> Loader<'a> {
    pub fn new(site: Site<'a>) -> Self {
        Self { site, files: BTreeMap::new(), real_paths: HashMap::new(), loads: HashMap::new() }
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
        let (site, real) = (&self.site, resolved(path));
        let file = self.files.entry(real.clone()).or_insert_with(|| {
            let document = read_document(site, &real);
            InstructionFile {
                scope,
                is_above: true,
                is_linked: false,
                is_utf16: real.is_file()
                    && matches!(Encoding::of_file(&real), Ok(Encoding::Utf16Le | Encoding::Utf16Be)),
                is_unreadable: document.is_none() && real.is_file(),
                is_broken: document.as_ref().is_some_and(|document| is_broken(&real, document)),
                link_as_text: document.as_ref().and_then(|document| link_as_text(&real, &document.source)),
                document,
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
    let file = match import.strip_prefix("~/") {
        Some(rest) => site.homes().home.join(rest),
        None => importer.parent()?.join(import),
    };
    let is_prose = file.extension().is_none_or(|own| PROSE_EXTENSIONS.iter().any(|prose| own == *prose));
    (is_prose && site.has(&file)).then(|| resolved(&file))
}

/// Where git cannot make links, it writes the target's path into a plain file, with no line end.
fn link_as_text(file: &Path, source: &str) -> Option<PathBuf> {
    if source.is_empty() || source.len() > 1024 || source.starts_with('@') || source.contains('\n') {
        return None;
    }
    let target = file.parent()?.join(source);
    (target.is_file() || source.ends_with(".md") && !source.contains(' ')).then(|| resolved(&target))
}
