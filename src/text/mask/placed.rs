//! Secrets that are known by where they stand: in a key's armour, a URL, a header or a command.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::Regex;

use super::value::{Look, Value};
use crate::text::pattern;

struct Position {
    /// One of these is in every match. Most text has none, and so compiles no pattern.
    triggers: &'static [&'static str],
    /// Its first group that matches is the secret.
    pattern: &'static str,
    secrets: fn(text: &str, group: Range<usize>) -> Vec<Range<usize>>,
}

/// A pattern for the part of a command which says that its standard input is a secret.
macro_rules! takes_a_secret {
    () => {
        r"(?: \bsecrets?\x20(?:versions\x20)?(?:put|set|create|add)\b | \bsecret-tool\x20store | \x20login(?:\x20|\n|$)
            | -(?:password|passphrase|token|key|secret)-(?:stdin|fd) | --with-(?:token|api-key) | \bsudo\x20-S
            | \b(?:ch)?passwd(?:\x20|\n|$) | \bpass\x20insert | \bkeyring\x20set | \bvault\x20(?:kv\x20put|write)
            | \benv\x20add\x20\w*(?:KEY|TOKEN|SECRET|PASS) )"
    };
}

const POSITIONS: [Position; 6] = [
    Position {
        triggers: &["PRIVATE KEY"],
        // Without its last line, a key is the base64 that follows its first.
        pattern: r"(?sx)(-----BEGIN\x20[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
            (?: (?:-{0,4}[^-])*-{5,}END\x20[A-Z0-9\x20]*PRIVATE\x20KEY[A-Z\x20]*----- | (?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+ ))",
        secrets: |_, key| vec![key],
    },
    Position {
        triggers: &["@tcp("],
        pattern: r"\w:([^\s:]+)@tcp\(",
        secrets: |text, password| unless_reference(Value::bare(text, password)),
    },
    Position {
        triggers: &["uthorization", "UTHORIZATION"],
        pattern: r#"(?i)authorization["']?\s*[:=,]\s*["']?(?:bearer|basic|token|bot|apikey)\s+([\w.~+/=-]{8,})"#,
        secrets: |text, credential| unless_reference(Value::bare(text, credential)),
    },
    Position {
        triggers: &["ookie:", "OOKIE:", "ookie\":", "--cookie "],
        pattern: r#"(?i)(?:cookie"?:|--cookie)\x20*["']?((?:[\w.-]+=[^\s;"'`\x80-\xFF]*(?:;\x20*)?)+)"#,
        secrets: cookies,
    },
    Position {
        triggers: &[
            "curl ",
            "mysql",
            "mariadb",
            "sshpass",
            " login ",
            "redis-cli",
            "mongo",
            "sqlcmd",
            "zip ",
            "ldap",
            "htpasswd",
            "pass:",
        ],
        // The group is where the value starts. Flags that spell out "password" are found by their name.
        pattern: r#"(?x)
              \bcurl\x20(?:[^\n|;&]|\\\n)*?(?:-u|--user|--proxy-user)[\x20=]*["']?[^\s:]+:()
            | \b(?:mysql\w*|mariadb)\x20(?:[^\n|;&]*?\x20)?-p()
            | \b(?:sshpass|(?:docker|podman|helm\x20registry|az|oc|cf)\x20login|mongo\w*)\x20(?:[^\n|;&]*?\x20)??-p\x20*()
            | \bredis-cli\x20(?:[^\n|;&]*?\x20)?-a\x20+()
            | \b(?:sqlcmd|zip|unzip)\x20(?:[^\n|;&]*?\x20)?-P\x20*()
            | \bldap\w+\x20(?:[^\n|;&]*?\x20)?-w\x20+()
            | \bhtpasswd\x20-\w*b\w*\x20\S+\x20\S+\x20()
            | -pass\w*\x20pass:()"#,
        secrets: value_at,
    },
    Position {
        triggers: &[
            "secret",
            " login",
            "-stdin",
            "--with-",
            "-fd",
            "sudo -S",
            "passwd",
            "pass insert",
            "keyring ",
            "env add",
            "vault ",
        ],
        pattern: concat!(
            r#"(?x) \b(?:echo|printf)\x20(?:-[ne]+\x20|["']?%s(?:\\n)?["']?\x20)?()(?:"[^"\n]*"|'[^'\n]*'|[^\s|]+)\x20*\|[^\n|;&]*?"#,
            takes_a_secret!(),
            "|",
            takes_a_secret!(),
            r#"[^\n|;&<]*(?: <<<\x20*() | <<-?\x20*["']?\w+["']?\n()\S+\n )"#,
        ),
        secrets: value_at,
    },
];

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    static TRIGGERS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let triggers = POSITIONS
            .iter()
            .enumerate()
            .flat_map(|(at, position)| position.triggers.iter().map(move |word| (word, at)));
        let (words, owners): (Vec<&str>, Vec<usize>) = triggers.unzip();
        (AhoCorasick::new(words).expect("the triggers are few and short"), owners)
    });
    static COMPILED: [OnceLock<Regex>; POSITIONS.len()] = [const { OnceLock::new() }; POSITIONS.len()];

    let mut is_triggered = [false; POSITIONS.len()];
    for hit in TRIGGERS.0.find_overlapping_iter(text) {
        is_triggered[TRIGGERS.1[hit.pattern()]] = true;
    }
    for (at, position) in POSITIONS.iter().enumerate().filter(|&(at, _)| is_triggered[at]) {
        for groups in COMPILED[at].get_or_init(|| pattern::ascii(position.pattern)).captures_iter(text.as_bytes()) {
            let group = groups.iter().skip(1).flatten().next();
            found.extend(group.into_iter().flat_map(|group| (position.secrets)(text, group.range())));
        }
    }
    found.extend(
        memchr::memmem::find_iter(text.as_bytes(), "://").filter_map(|at| credential_in_url(text, at + "://".len())),
    );
}

fn value_at(text: &str, start: Range<usize>) -> Vec<Range<usize>> {
    Value::at(text, start.start).map(unless_reference).unwrap_or_default()
}

fn unless_reference(value: Value) -> Vec<Range<usize>> {
    if value.look() == Look::Reference { Vec::new() } else { vec![value.range] }
}

fn cookies(text: &str, header: Range<usize>) -> Vec<Range<usize>> {
    let mut start = header.start;
    let values = text[header].split(';').filter_map(|cookie| {
        let range = start + cookie.find('=').map_or(cookie.len(), |at| at + 1)..start + cookie.trim_end().len();
        start += cookie.len() + 1;
        (range.len() >= 8).then(|| Value::bare(text, range))
    });
    values.filter(|value| value.look() >= Look::Mixed).map(|value| value.range).collect()
}

/// The password, or the token in place of a user, of the URL whose authority starts at `start`.
fn credential_in_url(text: &str, start: usize) -> Option<Range<usize>> {
    const LONGEST: usize = 512;
    let url = text[start..text.floor_char_boundary(start + LONGEST)].split([' ', '\n', '"', '`']).next()?;
    let authority = url.split('/').next()?;
    // A password that was not escaped may hold `@` or `/`.
    let end = authority.rfind('@').or_else(|| url.find('@'))?;
    let (least, from) = match url[..end].split_once(':') {
        Some((user, _)) if user.contains(['/', '[']) => return None,
        Some((_, rest)) if is_port(rest) => return None,
        Some((user, "" | "x-oauth-basic")) => return token_as_user(text, start..start + user.len()),
        Some((user, _)) => (Look::Words, user.len() + 1),
        None => return token_as_user(text, start..start + end),
    };
    let password = Value { is_quoted: true, ..Value::bare(text, start + from..start + end) };
    (password.look() >= least).then_some(password.range)
}

fn is_port(rest: &str) -> bool {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    after.len() < rest.len() && after.starts_with(['/', '?', '#'])
}

fn token_as_user(text: &str, user: Range<usize>) -> Option<Range<usize>> {
    let user = Value::bare(text, user);
    (user.text.len() >= 20 && !user.text.contains('/') && user.look() >= Look::Mixed).then_some(user.range)
}
