//! One command of a line, and the launchers and options that stand between its first word and what it runs.

use std::path::{Path, PathBuf};

use crate::files::place::without_dots;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Command {
    /// The program and its arguments, without their quotes. Never empty. Assignments, redirections, launchers and
    /// git's own options are left out, so `X=1 sudo git -C web tag v1 > log` gives `git tag v1`.
    pub words: Vec<String>,
    /// The programs that it runs behind, outermost first: `sudo`, `timeout`, `bash`.
    pub launchers: Vec<String>,
    /// Where it works, relative to where the line starts unless it begins with `/` or `~`. `None` after `cd $X`.
    pub folder: Option<PathBuf>,
    /// Its source, from its first assignment or word to its last word.
    pub written: String,
    /// The here-document on its standard input.
    pub input: Option<String>,
    pub then: Then,
}

/// What follows a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Then {
    /// `;`, a line end, or the end.
    #[default]
    Next,
    And,
    Or,
    Pipe,
    Background,
    /// The end of `$(…)`: its output becomes a word of a later command.
    Substitution,
}

impl Command {
    /// The program's name, without its folder.
    pub fn program(&self) -> &str {
        self.words[0].rsplit('/').next().unwrap_or_default()
    }

    pub fn arguments(&self) -> &[String] {
        &self.words[1..]
    }

    /// Where it works when the line starts in `start`, with no `.` or `..` left. Links are not looked at.
    pub fn folder_from(&self, start: &Path, home: Option<&Path>) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let (base, rest) = match folder.strip_prefix("~") {
            Ok(rest) => (home?, rest),
            Err(_) => (start, folder.as_path()),
        };
        Some(without_dots(&base.join(rest)))
    }

    /// Takes off the front all that only starts the real program, or only says where it works.
    pub(super) fn strip_launchers(&mut self, at_most: usize) {
        while self.launchers.len() < at_most
            && let Some(launcher) = LAUNCHERS.iter().find(|launcher| launcher.name == self.program())
            && let Some((first, folders)) = launcher.command_in(&self.words)
        {
            self.folder = folders.into_iter().fold(self.folder.take(), moved);
            self.launchers.push(launcher.name.to_owned());
            self.words.drain(..first);
        }
        if self.program() == GIT.name
            && let Some((first, folders)) = GIT.command_in(&self.words)
        {
            self.folder = folders.into_iter().fold(self.folder.take(), moved);
            if self.words[1..first].iter().any(|option| option.starts_with("--git-dir")) {
                self.folder = None;
            }
            self.words.drain(1..first);
        }
    }

    /// The script that `sh -c` or `eval` is given.
    pub(super) fn script(&self) -> Option<String> {
        match self.program() {
            "eval" => Some(self.arguments().join(" ")),
            "sh" | "bash" | "zsh" | "dash" | "ksh" => {
                let (first, _) = SHELL.command_in(&self.words)?;
                let takes_script =
                    |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
                self.words[1..first].iter().any(takes_script).then(|| self.words[first].clone())
            }
            _ => None,
        }
    }

    /// The commands that `find` runs on what it finds.
    pub(super) fn actions(&self) -> Vec<Self> {
        if self.program() != "find" {
            return Vec::new();
        }
        let action = |words: &[String]| {
            let flag = words.iter().position(|word| ["-exec", "-execdir", "-ok", "-okdir"].contains(&word.as_str()))?;
            let folder = self.folder.clone().filter(|_| !words[flag].ends_with("dir"));
            let words = Some(words[flag + 1..].to_vec()).filter(|words| !words.is_empty())?;
            let launchers = self.launchers.iter().cloned().chain(["find".to_owned()]).collect();
            Some(Self { written: shell_words::join(&words), words, launchers, folder, ..Self::default() })
        };
        self.arguments().split(|word| word == ";" || word == "+").filter_map(action).collect()
    }

    /// Where the shell is afterwards, if this command moves it.
    pub(super) fn destination(&self) -> Option<Option<PathBuf>> {
        let operand = self.arguments().iter().find(|word| *word == "-" || !word.starts_with('-'));
        match (self.program(), operand) {
            ("cd" | "pushd", Some(to)) => Some(moved(self.folder.clone(), to)),
            ("cd", None) => Some(Some("~".into())),
            _ => None,
        }
    }
}

fn moved(from: Option<PathBuf>, to: &str) -> Option<PathBuf> {
    let is_home = to == "~" || to.starts_with("~/");
    if to == "-" || to.contains(['$', '`', '*']) || to.starts_with('~') && !is_home {
        None
    } else if is_home || Path::new(to).has_root() {
        Some(to.into())
    } else {
        // No real path is longer, and each command keeps a copy.
        from.map(|from| from.join(to)).filter(|folder| folder.as_os_str().len() <= 4096)
    }
}

pub(super) fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// A program whose own options are followed by a command.
struct Launcher {
    name: &'static str,
    /// The options whose value is the next word.
    valued: &'static [&'static str],
    /// Those whose value is the folder to work in.
    folder: &'static [&'static str],
    /// With one of these it runs nothing.
    idle: &'static [&'static str],
    /// How many operands of its own come before the command.
    operands: usize,
}

const fn launcher(name: &'static str, valued: &'static [&'static str]) -> Launcher {
    Launcher { name, valued, folder: &[], idle: &["--help", "--version"], operands: 0 }
}

const LAUNCHERS: [Launcher; 16] = [
    Launcher { folder: &["-C", "--chdir"], ..launcher("env", &["-u", "--unset"]) },
    Launcher {
        folder: &["-D", "--chdir"],
        idle: &["-l", "--list", "-e", "--edit"],
        ..launcher("sudo", &["-u", "--user", "-g", "--group", "-h", "-p", "-C", "-R", "-T", "-U"])
    },
    Launcher { operands: 1, ..launcher("timeout", &["-s", "--signal", "-k", "--kill-after"]) },
    Launcher { idle: &["-v", "-V"], ..launcher("command", &[]) },
    launcher("builtin", &[]),
    launcher("caffeinate", &["-t", "-w"]),
    launcher("doas", &["-u", "-C"]),
    launcher("exec", &["-a"]),
    launcher("ionice", &["-c", "-n"]),
    launcher("nice", &["-n", "--adjustment"]),
    launcher("nohup", &[]),
    launcher("rtk", &[]),
    launcher("setsid", &[]),
    launcher("stdbuf", &["-i", "-o", "-e"]),
    launcher("time", &["-f", "--format", "-o", "--output"]),
    launcher("xargs", &["-a", "-d", "-E", "-I", "-L", "-n", "-P", "-s", "--max-args", "--max-procs"]),
];
const GIT: Launcher =
    Launcher { folder: &["-C"], ..launcher("git", &["-c", "--git-dir", "--work-tree", "--namespace", "--config-env"]) };
const SHELL: Launcher = launcher("sh", &["-o", "-O", "-eo", "-euo", "-euxo", "--rcfile"]);

impl Launcher {
    /// The position of the command in `words`, and the folders that the options before it move to.
    fn command_in<'a>(&self, words: &'a [String]) -> Option<(usize, Vec<&'a str>)> {
        let (mut at, mut folders, mut operands) = (1, Vec::new(), self.operands);
        loop {
            let word = words.get(at)?.as_str();
            if self.idle.contains(&word) {
                return None;
            } else if self.folder.contains(&word) {
                at += 1;
                folders.push(words.get(at)?.as_str());
            } else if let Some((_, folder)) = word.split_once('=').filter(|(name, _)| self.folder.contains(name)) {
                folders.push(folder);
            } else if self.valued.contains(&word) {
                at += 1;
            } else if !word.starts_with('-') && !is_assignment(word) {
                let Some(left) = operands.checked_sub(1) else { return Some((at, folders)) };
                operands = left;
            }
            at += 1;
        }
    }
}
