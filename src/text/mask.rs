//! Finding secrets in text, and hiding them.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Captures, Regex, RegexBuilder};

pub const MASK: &str = "[masked]";

struct SecretShape {
    /// One of these is in every match, in some case. Most text has none, and compiles no pattern.
    triggers: &'static [&'static str],
    /// The secret is the group named `secret`, else the whole match.
    pattern: &'static str,
    confirm: fn(&Captures) -> bool,
}

// A bare value ends before CJK text and curly quotes, whose first bytes are E2 to EF.
const SHAPES: [SecretShape; 9] = [
    SecretShape {
        triggers: &["private key"],
        // Without its last line, a key is the base64 that follows its first.
        pattern: r"(?sx)-----BEGIN\x20[A-Z\x20]*PRIVATE\x20KEY[A-Z\x20]*-----
            (?: (?:-{0,4}[^-])*-{5,}END\x20[A-Z\x20]*PRIVATE\x20KEY[A-Z\x20]*----- | (?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{16,})+ )",
        confirm: |_| true,
    },
    SecretShape {
        triggers: &["://"],
        pattern: r"://[^\s/:@]*:(?<secret>[^\s/]+|[^\s@]+)@",
        confirm: |found| {
            let after_digits = found["secret"].iter().position(|byte| !byte.is_ascii_digit());
            let is_port = after_digits.is_some_and(|at| at > 0 && b"/?#".contains(&found["secret"][at]));
            !is_port && !is_placeholder(&found["secret"])
        },
    },
    SecretShape {
        triggers: &["://"],
        pattern: r"://(?<secret>[\w-]{20,})@",
        confirm: |found| looks_random(&found["secret"]),
    },
    SecretShape {
        triggers: &[
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "npm_",
            "hf_",
            "sk-",
            "k_live_",
            "k_test_",
            "whsec_",
            "xox",
            "akia",
            "asia",
            "aiza",
            "eyj",
            "pypi-",
            "hooks.slack",
        ],
        pattern: r"(?x)(?:\b|\\[nrt]|_)(?<secret>
            (?:gh[pousr]_|npm_|hf_|whsec_)[A-Za-z0-9]{20,} | (?:github_pat_|glpat-|pypi-Ag)[\w-]{20,}
            | sk-(?:ant-|proj-)[\w-]{16,} | sk-[\w-]*[A-Za-z0-9]{20}[\w-]* | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
            | xox[abeprs]-[A-Za-z0-9-]{10,} | A[KS]IA[A-Z0-9]{16}\b | AIza[\w-]{30,}
            | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]* | hooks\.slack\.com/services/[\w/]{20,})",
        confirm: |_| true,
    },
    SecretShape {
        triggers: &["bearer", "authorization"],
        pattern: r#"(?i)(?<header>authorization["']?:\s*["']?(?:bearer|basic|token)|\bbearer)\s+(?<secret>[\w.~+/=-]{8,})"#,
        confirm: |found| found["header"].contains(&b':') || looks_random(&found["secret"]),
    },
    SecretShape {
        triggers: &["token", "secret", "pass", "pwd", "key", "credential"],
        pattern: r#"(?x)
            (?<name>[\w.-]*(?i:token|secret|password|passwd|passphrase|_pass|pwd|credentials?|key))
            (?<suffix>\d?(?:_[A-Za-z0-9]+){0,2}) [\\"'`*\]]{0,3}
            (?<sign>(?:\x20|\xC2\xA0)*(?::=|=>|[=:]|\xEF\xBC[\x9A\x9D])\*{0,2}(?:\x20|\xC2\xA0)*(?:\n\x20*)? | >)
            (?<secret>\\"[^"\n]*"? | "(?:[^"\\\n]|\\.)*"? | '[^'\n]*'? | `[^\s`\xE2-\xEF]+`?
                | (?:\xE2\x80[\x98\x9C])?[^\s"'`\xE2-\xEF]+(?:\xE2\x80[\x99\x9D])?)"#,
        confirm: is_assigned_secret,
    },
    SecretShape {
        triggers: &["-token ", "-password ", "-secret ", "api-key ", "password is", "token is", "key is"],
        pattern: r#"(?i)(?:--[a-z-]*(?:token|password|secret|api-key)|\b(?:password|token|api key) is:?) +["'`]?(?<secret>[^\s"'`\xE2-\xEF]{6,})"#,
        confirm: |found| looks_random(&found["secret"]) && !is_placeholder(&found["secret"]),
    },
    SecretShape {
        triggers: &["_key ", "_token ", "_secret ", "_password ", "cookie:", "密码", "密钥", "パスワード"],
        pattern: r#"(?x)(?: [A-Z]_(?:KEY|TOKEN|SECRET|PASSWORD)\x20+ | (?i:cookie):\x20*[\w-]+=
            | (?:\xE5\xAF\x86(?:\xE7\xA0\x81|\xE9\x92\xA5) | \xE3\x83\xAF\xE3\x83\xBC\xE3\x83\x89) (?:[\x20:=]|[\xE3-\xEF][\x80-\xBF]{2}){0,2} )
            (?<secret>[^\s"'`\x80-\xFF]{8,})"#,
        confirm: |found| looks_random(&found["secret"]) && !is_placeholder(&found["secret"]),
    },
    SecretShape {
        triggers: &["curl ", "mysql", "sshpass"],
        pattern: r#"(?x)(?: curl\x20(?:[^\n|;&]*?\x20)?(?:-u|--user)\x20*["']?[^\s:]+: | mysql\w*\x20(?:[^\n|;&]*?\x20)?-p | sshpass\x20-p\x20*)
            ["']?(?<secret>[^\s"'`\xE2-\xEF]+)"#,
        confirm: |found| !is_placeholder(&found["secret"]),
    },
];

/// A word in prose has letters only.
fn looks_random(value: &[u8]) -> bool {
    let has = |kind: fn(&u8) -> bool| value.iter().any(kind);
    let capitals = value.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let mixed_case = capitals >= 4 && value.len() >= 16 && has(u8::is_ascii_lowercase) && !value.contains(&b'.');
    value.len() >= 6 && (has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic) || mixed_case)
}

fn is_placeholder(value: &[u8]) -> bool {
    let value = String::from_utf8_lossy(value).to_ascii_lowercase();
    let value = value.trim_matches(['"', '\'', '\\', '`']);
    let word = value.trim_end_matches(|c: char| c.is_ascii_punctuation());
    let variable =
        value.strip_prefix('$').is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || "{(".contains(c)));
    word.len() < 3
        || variable
        || value.starts_with(['<', '{', '=', ':'])
        || value.starts_with(MASK)
        || matches!(word, "true" | "false" | "null" | "none" | "nil" | "string")
}

/// The plainer a name says "secret", the less its value has to look like one.
fn is_assigned_secret(found: &Captures) -> bool {
    let (name, sign, value) = (String::from_utf8_lossy(&found["name"]), &found["sign"], &found["secret"]);
    let (lower, suffix) = (name.to_ascii_lowercase(), String::from_utf8_lossy(&found["suffix"]).to_ascii_lowercase());
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let is_variable = !name.contains(char::is_lowercase) && name.contains('_');
    let is_about_one = ["id", "file", "path", "dir", "url", "name", "hash", "sha", "env", "type"]
        .iter()
        .any(|word| suffix.split('_').any(|part| part == *word));
    let is_quoted = matches!(value[0], b'"' | b'\'' | b'\\' | b'`');
    let is_random = looks_random(value);
    let is_code =
        !is_quoted && !is_random && value[..value.len() - 1].iter().any(|byte| b".([/".contains(byte)) && sign != b">";
    // After an empty setting, the next line is the next setting.
    let is_next_setting =
        sign.contains(&b'\n') && (!is_random || value.ends_with(b":") || value[..value.len() - 2].contains(&b'='));
    if is_placeholder(value)
        || is_next_setting
        || is_about_one
        || is_code
        || sign == b">" && !value.windows(2).any(|pair| pair == b"</")
        || name == "PWD"
        || has(&["max", "pad_", "eos_"])
    {
        return false;
    }
    let is_password = has(&["secret", "passw", "passphrase", "pwd"]);
    let is_credential = has(&[
        "api",
        "access",
        "private",
        "auth_",
        "auth-",
        "authtoken",
        "refresh",
        "signing",
        "encryption",
        "license",
        "master",
        "account",
    ]);
    // Most keys are keys of a map or of a table.
    if lower.ends_with("key") && !is_password && !is_credential {
        return is_variable && value.len() >= 16 && is_random;
    }
    let is_plain = suffix.len() < 2 && (is_password || is_credential || is_variable || lower == "token");
    is_random
        || is_plain && (matches!(sign, b"=" | b">") || is_quoted || value.len() >= 12 && (is_password || is_variable))
}

/// The byte ranges of the secrets in `text`, in order and apart from each other.
pub fn secrets(text: &str) -> Vec<Range<usize>> {
    static TRIGGERS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
        let (words, owners): (Vec<&str>, Vec<usize>) = SHAPES
            .iter()
            .enumerate()
            .flat_map(|(at, shape)| shape.triggers.iter().map(move |&word| (word, at)))
            .unzip();
        let search = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(words);
        (search.expect("the triggers are few and short"), owners)
    });
    static COMPILED: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];

    let mut triggered = [false; SHAPES.len()];
    for hit in TRIGGERS.0.find_overlapping_iter(text) {
        triggered[TRIGGERS.1[hit.pattern()]] = true;
    }
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (at, shape) in SHAPES.iter().enumerate().filter(|&(at, _)| triggered[at]) {
        let pattern = COMPILED[at].get_or_init(|| ascii_pattern(shape.pattern));
        let mut from = 0;
        while let Some(found) = pattern.captures_at(text.as_bytes(), from) {
            let secret = found.name("secret").unwrap_or(found.get_match()).range();
            if (shape.confirm)(&found) {
                from = secret.end;
                ranges.push(secret);
            } else {
                // A harmless value may hold an assignment of its own: `key="token=…"`. Only its
                // end is searched again, which keeps the work linear.
                from = secret.start.max(secret.end.saturating_sub(512));
            }
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    ranges
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let ranges = secrets(text);
    if ranges.is_empty() {
        return text.into();
    }
    let (mut out, mut from) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        out.extend([&text[from..range.start], MASK]);
        from = range.end;
    }
    (out + &text[from..]).into()
}

/// Compiles one of our own patterns, in which classes and case are ASCII.
pub fn ascii_pattern(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("our own patterns are valid")
}
