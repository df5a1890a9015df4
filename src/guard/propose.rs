//! A first guess at a guard, from the commands and paths that a rule's own words name.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::rules::guard::Spec;
use crate::text::pattern;

/// Programs that are known without backticks. Those of the first kind take a verb.
const WITH_A_VERB: &str = "git|gh|npm|pnpm|yarn|bun|cargo|docker|kubectl|terraform|pip|uv|mise";
const ALONE: &str = "pytest|ruff|mypy|eslint|prettier|tsc|sudo|curl|rm -rf?";
/// Words that follow a program's name in a sentence, and not in a command.
const NO_VERBS: [&str; 14] =
    ["and", "or", "to", "for", "in", "on", "not", "instead", "here", "before", "after", "is", "over", "when"];

/// A command or a path, and where the words name it.
struct Named<'a> {
    at: usize,
    text: &'a str,
    is_path: bool,
}

/// Empty where the words name nothing.
pub fn propose(words: &str) -> Spec {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)\b(?:never|don(?:'|\xE2\x80\x99)?t|do not|not|no|avoid|instead of|rather than|stop)\b",
            r"(?i)\b(?:before|prior to|without)\b[^.;]*?\b(commit|push)",
            r"(?i)\b(commit|push)\w*\b[^.;]*?\b(?:on|to|onto)\s+(?:the\s+)?`?(main|master|develop|trunk)\b",
            r#"(?:^|\s)(?:"([^"]{2,40})"|'([^']{2,40})'|\xE2\x80\x9C(.{2,40}?)\xE2\x80\x9D)"#,
        ]
        .map(pattern::ascii)
    });
    let [negation, before, on_branch, quoted] = &*PATTERNS;
    let group = |regex: &Regex, number: usize| {
        Some(words[regex.captures(words.as_bytes())?.get(number)?.range()].to_lowercase())
    };
    let banned_from = negation.find(words.as_bytes()).map(|found| found.start());
    let named = named_in(words);
    let all = |is_path: bool, within: Range<usize>| -> Vec<String> {
        let wanted = named.iter().filter(|one| one.is_path == is_path && within.contains(&one.at));
        wanted.map(|one| one.text.to_owned()).collect()
    };
    let mut spec = Spec::default();
    if let Some(verb) = group(before, 1) {
        spec.run = vec![format!("git {verb}")];
    } else if let Some(from) = banned_from {
        // What follows a ban's own clause gives its reason, or what to do instead.
        let ends = [". ", "; ", ", use ", " because ", " since "].iter().filter_map(|end| words[from..].find(end));
        let first_named = named.iter().find(|one| one.at >= from).map_or(from, |one| one.at);
        let colon = words[first_named..].find(": ").map(|at| first_named - from + at);
        let ban = from..ends.chain(colon).min().map_or(words.len(), |length| from + length);
        let said = quoted.captures(words.as_bytes()).and_then(|groups| groups.iter().skip(1).flatten().next());
        if let Some((verb, branch)) = group(on_branch, 1).zip(group(on_branch, 2)) {
            (spec.run, spec.on_branch) = (vec![format!("git {verb}")], vec![branch]);
        } else if let commands @ [_, ..] = &all(false, ban.clone())[..] {
            spec.run = commands.to_vec();
        } else if words[ban.clone()].contains("commit") && !all(true, ban.clone()).is_empty() {
            (spec.run, spec.after_editing) = (vec!["git commit".to_owned()], all(true, ban));
        } else {
            spec.edit = all(true, ban);
            spec.containing.extend(said.map(|text| words[text.range()].to_owned()));
            spec.edit.extend((spec.edit.is_empty() && said.is_some()).then(|| "*".to_owned()));
        }
        return spec;
    }
    spec.unless_ran =
        all(false, 0..words.len()).into_iter().filter(|command| !spec.run.contains(command)).take(1).collect();
    let mut paths = all(true, 0..words.len());
    if spec.unless_ran.is_empty() && !paths.is_empty() {
        // "Update the example when you change the config" names the partner first.
        let partner = if words.to_lowercase().starts_with("when") { paths.len() - 1 } else { 0 };
        spec.unless_edited = vec![paths.remove(partner)];
    }
    spec.after_editing = paths;
    spec.stop = spec.run.is_empty() && spec.needs_edits();
    spec
}

fn named_in(words: &str) -> Vec<Named<'_>> {
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        pattern::ascii(&format!(
            r"`([^`]+)`|\b((?:{WITH_A_VERB}|(?i:run|use) (?:make|just|go))(?: run)?(?: [a-z][\w:-]*)?(?: --?[a-z][\w-]*)*|{ALONE})\b|([\w.*-]+/[\w.*/-]*|[\w*-]*\.[a-z]{{2,}}[\w.]*)"
        ))
    });
    let found = NAMES.captures_iter(words.as_bytes()).filter_map(|groups| {
        let (kind, name) = groups.iter().enumerate().skip(1).find_map(|(kind, name)| Some((kind, name?)))?;
        let mut text = words[name.range()].trim_end_matches('.');
        // Of a line of several commands, a guard can name only one.
        text = text.split(['&', '|', ';']).next().unwrap_or(text).trim_end();
        if kind == 2 {
            text = text
                .get(4..)
                .filter(|_| ["run ", "use "].iter().any(|verb| text.to_lowercase().starts_with(verb)))
                .unwrap_or(text);
            text =
                text.rsplit_once(' ').filter(|(_, last)| NO_VERBS.contains(last)).map_or(text, |(command, _)| command);
        }
        let is_path = kind != 2 && !text.contains(' ') && text.contains(['/', '.', '*']) && !text.starts_with("./");
        // "and/or" is no path, and `snake_case()` no command.
        let is_prose = kind == 3 && !text.contains(['.', '*']) && !text.ends_with('/');
        let is_code = text.contains(['(', '<', '{'])
            || !is_path && !text.starts_with(|c: char| c.is_ascii_lowercase() || c == '.');
        (!is_prose && !is_code).then_some(Named { at: name.start(), text, is_path })
    });
    found.collect()
}
