//! What must not leave this machine in a learning: users' paths, and the names of hosts and users.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::text::pattern;

/// Where each home folder that `prose` names starts and ends. `private_names` hold the path of this user's.
pub fn user_paths(prose: &str, private_names: &[String]) -> Vec<Range<usize>> {
    // A site may have a page at `/home/feed`, so such a path counts only where it goes on into a folder.
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(
            r#"(?x) (?: ^ | [^\w.~-] | \s-[A-Za-z] ) (?:
                ( /(?:home|Users)/[^\s/?\#`'"]+ | /root ) / [^\s/:{<\[*?\#`'"),;]
              | ( /(?:var/home|mnt/[a-z]/Users)/[^\s/]+ | [A-Za-z]:[\\/]+(?i:users)[\\/]+[^\s\\/]* ) )"#,
        )
    });
    let anyones = HOME.captures_iter(prose.as_bytes()).filter_map(|found| Some(found.get(1).or(found.get(2))?.range()));
    let homes = private_names.iter().filter(|name| name.matches(['/', '\\']).count() > 1);
    let own = homes.flat_map(|home| prose.match_indices(home.as_str())).map(|(at, home)| at..at + home.len());
    let ends_there = |home: &Range<usize>| !prose[home.end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let mut paths: Vec<Range<usize>> = own.filter(ends_there).chain(anyones).collect();
    paths.sort_by_key(|path| path.start);
    paths.dedup_by(|next, kept| next.start < kept.end);
    paths
}

/// `prose` for a reader on another machine: paths under `root` are relative, and a home folder is `~`.
pub fn without_local_paths(prose: &str, root: &str, private_names: &[String]) -> String {
    let mut prose = match root.len() {
        ..=1 => prose.to_owned(),
        _ => prose.replace(&format!("{root}{}", std::path::MAIN_SEPARATOR), "").replace(root, "."),
    };
    for home in user_paths(&prose, private_names).into_iter().rev() {
        prose.replace_range(home, "~");
    }
    prose
}

pub fn names_host_or_user(section: &str, private_names: &[String]) -> bool {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(
            r"(?x) \w@\w | \blocalhost\b | \b(?:\d{3}\.\d+|10\.0)\.\d+\.\d+\b
            | \w\.(?:com|org|net|io|dev|local|internal|lan|corp|cloud|edu|gov)(?:$|[^\w.])",
        )
    });
    ADDRESS.is_match(section.as_bytes()) || private_names.iter().any(|name| mentions(section, name))
}

fn mentions(section: &str, name: &str) -> bool {
    // An account may be called by an ordinary word, which "Root cause" is free to use.
    const ORDINARY: [&str; 14] = [
        "root", "user", "admin", "home", "dev", "test", "build", "runner", "agent", "app", "node", "work", "sandbox",
        "default",
    ];
    let (section, name) = (section.to_lowercase(), name.to_lowercase());
    let is_whole_word = |(at, _): (usize, &str)| {
        !section[..at].ends_with(char::is_alphanumeric)
            && !section[at + name.len()..].starts_with(char::is_alphanumeric)
    };
    !name.is_empty() && section == name
        || name.len() > 2 && !ORDINARY.contains(&name.as_str()) && section.match_indices(&name).any(is_whole_word)
}
