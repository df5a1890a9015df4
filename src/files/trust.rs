//! The one way to follow a path or a link that came with the project.
//!
//! A clone's files were written by someone else, so they must not choose what we read or write. `Files` asks here
//! before each read, and `Target` before each save.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use super::git;
use super::lock::held;
use super::place::{innermost, path_label, resolved};
use crate::text::safe_line;

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

#[derive(Debug, Default)]
pub struct Trust {
    /// The project's checkouts. With none, every path is the user's own.
    roots: Vec<PathBuf>,
    /// Whether git tracks a link, by its path and its target. A pull can replace an ignored link with a tracked one.
    tracked: Mutex<HashMap<(PathBuf, PathBuf), Option<bool>>>,
}

/// Why a path was not followed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The link, or else the path itself.
    pub path: PathBuf,
    /// A clause that names it.
    pub why: String,
}

impl From<Refusal> for io::Error {
    fn from(refusal: Refusal) -> Self {
        Self::new(io::ErrorKind::PermissionDenied, refusal.why)
    }
}

impl Trust {
    /// A folder that holds the user's home is no clone.
    pub fn new(mut roots: Vec<PathBuf>, home: &Path) -> Self {
        roots.retain(|root| !home.starts_with(root));
        Self { roots, tracked: Mutex::default() }
    }

    pub fn is_in_project(&self, path: &Path) -> bool {
        innermost(&self.roots, path).is_some()
    }

    /// Checks a path that we made ourselves, for the links on the way to it.
    pub fn check(&self, path: &Path) -> Result<(), Refusal> {
        match innermost(&self.roots, path).and_then(|root| Some((root, path.strip_prefix(root).ok()?))) {
            Some((root, rest)) => self.follow(root, rest, root).map(drop),
            None => Ok(()),
        }
    }

    /// Where `written`, a path from one of the project's files, leads from `base`. It has to end up in the project or
    /// in `folder`, and outside `.git`, unless a link of the user's own takes it elsewhere.
    pub fn follow(&self, base: &Path, written: &Path, folder: &Path) -> Result<PathBuf, Refusal> {
        // Nothing above a root came with the project, so the usual case needs no look at it.
        let start = match innermost(&self.roots, base).and_then(|root| Some((root, base.strip_prefix(root).ok()?))) {
            Some((root, rest)) => self.walk(root.clone(), rest, &mut 0)?,
            None => resolved(base),
        };
        let real = self.walk(start.clone(), written, &mut 0)?;
        let stays_in = |bound: &Path| stays_in(bound, &start, written, &real);
        if self.roots.is_empty() || self.roots.iter().any(|root| stays_in(root)) || stays_in(&resolved(folder)) {
            return Ok(real);
        }
        let why = format!("{} leads {}", safe_line(&written.to_string_lossy()), self.whither(&real));
        Err(Refusal { path: base.join(written), why })
    }

    /// Resolves `path` from the real folder `current`, and judges each link on the way.
    fn walk(&self, mut current: PathBuf, path: &Path, links: &mut usize) -> Result<PathBuf, Refusal> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = current.pop(),
                Component::Prefix(_) | Component::RootDir => current.push(part),
                Component::Normal(name) => {
                    let next = current.join(name);
                    current = match fs::read_link(&next) {
                        Ok(target) => self.through_link(&current, next, target, links)?,
                        Err(_) => next,
                    };
                }
            }
        }
        Ok(current)
    }

    fn through_link(&self, folder: &Path, link: PathBuf, to: PathBuf, links: &mut usize) -> Result<PathBuf, Refusal> {
        let root = innermost(&self.roots, &link);
        let name = path_label(&link, root.map_or(Path::new(""), PathBuf::as_path));
        *links += 1;
        if *links > MOST_LINKS {
            return Err(Refusal { why: format!("{name} is a link that leads in a circle"), path: link });
        }
        let real = self.walk(folder.to_owned(), &to, links)?;
        // Behind a link of the user's own may lie another clone, such as a shared repository of plans.
        let Some(bound) = root.map(PathBuf::as_path).or_else(|| git::checkout_around(folder)) else { return Ok(real) };
        if self.roots.is_empty() || stays_in(bound, folder, &to, &real) {
            return Ok(real);
        }
        let tracked = *held(&self.tracked).entry((link.clone(), to)).or_insert_with(|| git::tracks(&link));
        let origin = match tracked {
            Some(false) => return Ok(real),
            Some(true) => "that came with the repository",
            None => "that git cannot vouch for",
        };
        Err(Refusal { why: format!("{name} is a link {origin}, and leads {}", self.whither(&real)), path: link })
    }

    fn whither(&self, real: &Path) -> String {
        match self.is_in_project(real) {
            true => "into git's own files".to_owned(),
            false => format!("out of the project, to {}", safe_line(&real.to_string_lossy())),
        }
    }
}

/// Whether `path`, which leads from `start` to `real`, keeps within `bound` by its own doing. The links that it
/// passes are judged by themselves.
fn stays_in(bound: &Path, start: &Path, path: &Path, real: &Path) -> bool {
    let is_inside = |path: &Path| path.strip_prefix(bound).is_ok_and(is_plain);
    let ups = path.components().take_while(|part| matches!(part, Component::ParentDir | Component::CurDir));
    let top = start.ancestors().nth(ups.clone().filter(|part| *part == Component::ParentDir).count());
    let down: PathBuf = path.components().skip(ups.count()).collect();
    is_inside(real) || top.is_some_and(is_inside) && is_plain(&down)
}

/// It only goes down, and not into `.git`.
pub fn is_plain(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git")))
}
