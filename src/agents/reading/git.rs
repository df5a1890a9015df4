//! Reading commits, pull requests and branch switches from a command and its output.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::turn::{CallStatus, Commit, Outcome};
use crate::{shell, text};

const SUBJECT_WIDTH: usize = 200;
/// A line with none of these words is not parsed.
const VERBS: [&str; 9] =
    ["commit", "cherry-pick", "revert", "merge", "rebase", "switch", "checkout", "branch", "create"];

/// What a command sets out to do. Only then is its output worth decoding, or believing: `cat` can print anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GitIntent {
    commits: bool,
    /// A quiet commit prints nothing, but a `git log` after it may show one of these subjects with its id.
    subjects: Vec<String>,
    opens_pull_request: bool,
    switch: Option<Switch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Switch {
    /// The branch that the command names, where it names one for certain.
    named: Option<String>,
    is_quiet: bool,
}

impl GitIntent {
    pub fn opening_a_pull_request() -> Self {
        Self { opens_pull_request: true, ..Self::default() }
    }

    /// `command` starts in `folder`, where that is given. A switch outside `checkout` is another repository's.
    pub fn of(command: &str, folder: Option<&str>, checkout: Option<&Path>) -> Option<Self> {
        let mentions = |words: &[&str]| words.iter().any(|word| command.contains(word));
        if !mentions(&["git", "gh ", "glab "]) || !mentions(&VERBS) {
            return None;
        }
        let commands = shell::parse(command).commands;
        let start = checkout.unwrap_or(Path::new("")).join(folder.unwrap_or_default());
        let makes_repository = mentions(&["git init", "mktemp"]);
        let mut intent = Self::default();
        for command in &commands {
            let is_here = command.folder_from(&start, None).is_some_and(|folder| match checkout {
                Some(checkout) => folder.starts_with(checkout),
                None => !folder.starts_with(".."),
            });
            // An agent tries things in a repository that it makes for the purpose. Its commits there are not the work's.
            let is_temporary = |folder: &Path| folder.iter().take(3).any(|part| part == "tmp");
            let is_experiment = match &command.folder {
                Some(folder) if folder.as_os_str().is_empty() => false,
                Some(folder) => !is_here && (is_temporary(folder) || makes_repository),
                None => makes_repository,
            };
            let arguments: Vec<&str> = command.arguments().iter().map(String::as_str).collect();
            match (command.program(), arguments.as_slice()) {
                ("gh", ["pr", "create", ..]) | ("glab", ["mr", "create", ..]) => intent.opens_pull_request = true,
                ("gh", ["pr", "checkout", ..]) if is_here => {
                    intent.switch = Some(Switch { named: None, is_quiet: false })
                }
                ("git", arguments) if !is_experiment => intent.git(arguments, is_here),
                _ => {}
            }
        }
        if intent.commits {
            intent.subjects.extend(commands.iter().filter_map(|command| command.input.as_deref()).map(subject));
        }
        (intent != Self::default()).then_some(intent)
    }

    /// What the command calls its commit.
    pub fn commit_subject(&self) -> Option<String> {
        self.subjects.first().filter(|subject| !subject.is_empty() && !subject.starts_with('$')).cloned()
    }

    fn git(&mut self, words: &[&str], is_here: bool) {
        match words {
            ["commit" | "cherry-pick" | "revert" | "merge" | "rebase", rest @ ..] => {
                self.commits = true;
                let is_message =
                    |option: &str| option == "--message" || option.starts_with('-') && option.ends_with('m');
                self.subjects.extend(rest.windows(2).find(|pair| is_message(pair[0])).map(|pair| subject(pair[1])));
            }
            [verb @ ("switch" | "checkout"), rest @ ..] if is_here && !rest.contains(&"--") => {
                let is_quiet = rest.iter().any(|word| matches!(*word, "-q" | "--quiet" | "-qb" | "-qc"));
                self.switch = Some(Switch { named: branch_named(verb, rest), is_quiet });
            }
            ["branch", "-m" | "-M", rest @ ..] if is_here => {
                if let [name] = operands(rest)[..] {
                    self.switch = Some(Switch { named: branch_name(name), is_quiet: true });
                }
            }
            _ => {}
        }
    }

    /// A call that failed may still have committed, in an earlier part of its command.
    pub fn outcome(&self, status: CallStatus, output: &str) -> Outcome {
        let output = text::clean(output);
        let mut outcome = Outcome { status, commit_subject: self.commit_subject(), ..Outcome::default() };
        if self.commits {
            for commit in output.lines().filter_map(|line| announced_commit(line).or_else(|| self.logged_commit(line)))
            {
                if outcome.commits.iter().all(|known| known.subject != commit.subject) {
                    outcome.commits.push(commit);
                }
            }
        }
        if self.opens_pull_request {
            let words = output.split(|c: char| c.is_whitespace() || "\"'<>(),".contains(c));
            outcome.pull_requests = words.filter(|word| is_pull_request(word)).map(text::safe_line).collect();
            outcome.pull_requests.dedup();
        }
        if let Some(switch) = &self.switch {
            let announced = output.lines().rev().find_map(announced_branch);
            let restored_files = output.lines().any(|line| line.starts_with("Updated ") && line.contains(" path"));
            let was_refused = output.lines().any(|line| line.starts_with("fatal: ") || line.starts_with("error: "));
            let named =
                switch.named.clone().filter(|_| status == CallStatus::Succeeded && !restored_files && !was_refused);
            outcome.branch = if switch.is_quiet { named.or(announced) } else { announced.or(named) };
        }
        outcome
    }

    /// A line of `git log --oneline`.
    fn logged_commit(&self, line: &str) -> Option<Commit> {
        let (id, rest) = line.split_once(' ').filter(|(id, _)| is_commit_id(id))?;
        let undecorated = rest.strip_prefix('(').and_then(|rest| rest.split_once(") ")).map_or(rest, |(_, rest)| rest);
        let subject = subject(undecorated);
        self.subjects.contains(&subject).then(|| Commit { id: id.to_owned(), subject })
    }
}

fn subject(message: &str) -> String {
    text::safe_start(message.trim().lines().next().unwrap_or_default(), SUBJECT_WIDTH)
}

fn operands<'a>(words: &[&'a str]) -> Vec<&'a str> {
    words.iter().copied().filter(|word| !word.starts_with('-')).collect()
}

fn branch_named(verb: &str, words: &[&str]) -> Option<String> {
    let creates = |word: &str| matches!(word, "-b" | "-B" | "-c" | "-C" | "-qb" | "-qc" | "--create" | "--orphan");
    if let Some(pair) = words.windows(2).find(|pair| creates(pair[0])) {
        return branch_name(pair[1]);
    }
    let [name] = operands(words)[..] else { return None };
    let detaches = words.iter().any(|word| matches!(*word, "-d" | "--detach")) || name.starts_with("origin/");
    // `checkout` also takes files, tags and commits.
    let may_be_other = verb == "checkout" && (name.contains('.') || name.contains("HEAD") || is_commit_id(name));
    branch_name(name).filter(|_| !detaches && !may_be_other)
}

fn branch_name(word: &str) -> Option<String> {
    let is_literal = !word.is_empty() && !word.contains(['$', '`', '~', '^', '*', '{', ' ']) && !word.ends_with('/');
    is_literal.then(|| text::safe_line(word))
}

fn announced_branch(line: &str) -> Option<String> {
    let openings =
        ["Switched to branch '", "Switched to a new branch '", "Switched to and reset branch '", "Already on '"];
    branch_name(openings.iter().find_map(|opening| line.strip_prefix(opening))?.trim_end().strip_suffix('\'')?)
}

/// `[main 9f3c2ab] Keep two decimals`.
fn announced_commit(line: &str) -> Option<Commit> {
    let (place, rest) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, id) = place.rsplit_once(' ').filter(|(_, id)| is_commit_id(id))?;
    Some(Commit { id: id.to_owned(), subject: subject(rest) })
}

fn is_commit_id(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_pull_request(word: &str) -> bool {
    let Some((rest, number)) = word.rsplit_once('/').filter(|_| word.starts_with("http")) else { return false };
    (rest.ends_with("/pull") || rest.ends_with("/merge_requests")) && number.parse::<u64>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(command: &str, status: CallStatus, output: &str) -> Outcome {
        let intent = GitIntent::of(command, None, Some(Path::new("/w/harbour")));
        intent.map(|intent| intent.outcome(status, output)).unwrap_or_default()
    }

    fn commits(command: &str, output: &str) -> Vec<String> {
        let commits = outcome(command, CallStatus::Failed, output).commits;
        commits.iter().map(|commit| format!("{} {}", commit.id, commit.subject)).collect()
    }

    #[test]
    fn a_commit_is_read_only_from_a_command_that_commits() {
        let output = "[tides (root-commit) 9f3c2ab] Keep two decimals\n 1 file changed\nerror: failed to push";
        assert_eq!(commits("git add . && git -c a=b commit -aF m && git push", output), ["9f3c2ab Keep two decimals"]);
        assert!(commits("cat notes.txt", output).is_empty());
        assert!(commits("grep 'git commit' notes.txt", output).is_empty());
    }

    #[test]
    fn a_commit_in_a_throwaway_repository_is_not_the_works() {
        let made = |start: &str| commits(&format!("{start} && git commit -m A"), "[main 9f3c2ab] A").len();
        assert_eq!(["cd /tmp/trial", "cd $(mktemp -d)", "cd /w/trial && git init"].map(made), [0; 3]);
        assert_eq!(["cd /w/harbour", "git init", "cd /w/lane"].map(made), [1; 3]);
    }

    #[test]
    fn a_quiet_commit_is_found_in_the_log_that_follows() {
        let log = "9f3c2ab (HEAD -> tides) Don't round\n1111111 An earlier one";
        let from_document = "git commit -q -F - <<'EOF'\nDon't round\n\nWhy.\nEOF\ngit log --oneline -2";
        assert_eq!(commits(from_document, log), ["9f3c2ab Don't round"]);
        assert_eq!(commits("git commit -qm \"Don't round\"; git log --oneline", log), ["9f3c2ab Don't round"]);
    }

    #[test]
    fn a_pull_request_is_the_address_that_creating_it_prints() {
        let output = "remote: https://forge.example/o/r/pull/new/tides\nhttps://forge.example/o/r/pull/42\n";
        let opened = |command| outcome(command, CallStatus::Succeeded, output).pull_requests;
        assert_eq!(
            opened("git push && gh pr create --body \"$(cat <<'EOF'\nA \" mark\nEOF\n)\""),
            ["https://forge.example/o/r/pull/42"]
        );
        assert!(opened("gh pr view").is_empty());
    }

    #[test]
    fn the_branch_follows_only_a_switch_in_this_checkout() {
        for (command, output, branch) in [
            ("git switch -c tides", "", Some("tides")),
            ("git checkout main && git checkout -b fix/tides -q 2>&1", "Switched to branch 'main'", Some("fix/tides")),
            ("# it's time\ngit checkout main -q", "", Some("main")),
            ("gh pr checkout 4", "Switched to branch 'theirs'", Some("theirs")),
            ("git checkout -", "Switched to branch 'before'", Some("before")),
            ("cd /w/harbour/web; git branch -m renamed", "", Some("renamed")),
            ("git checkout tides.rs", "", None),
            ("git checkout Makefile", "Updated 1 path from the index", None),
            ("git checkout main -- src", "", None),
            ("git checkout 9f3c2ab", "", None),
            ("git switch nowhere 2>&1 | tail -1", "fatal: invalid reference: nowhere", None),
            ("cd /w/ferry && git switch main", "Switched to branch 'main'", None),
            ("git -C ../ferry switch main", "", None),
            ("git commit -F - <<EOF\nExplain\ngit switch main\nEOF", "", None),
        ] {
            assert_eq!(outcome(command, CallStatus::Succeeded, output).branch.as_deref(), branch, "{command}");
        }
        assert_eq!(outcome("git switch tides", CallStatus::Failed, "").branch, None);
    }
}
