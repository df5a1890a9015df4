//! What stays the same between two runs of one failure: its words, without numbers, paths and a plan's own names.

/// Stands for a number, a path or a name.
pub const ANY: &str = "#";

/// The lowercase words of `line`, with one [`ANY`] for each run of those that vary.
pub fn words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    // A drive's letter belongs to its path.
    let line = line.replace(":\\", "\\");
    let tokens = line.split(|c: char| c.is_whitespace() || "\"'`()[]{}<>=,;:".contains(c));
    for token in tokens.map(|token| token.trim_end_matches('.')) {
        if is_path(token) || ["T-", "AC-", "INV-", "PLAN_"].iter().any(|prefix| token.starts_with(prefix)) {
            push(&mut words, ANY);
            continue;
        }
        for word in token.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            if is_number(word) {
                push(&mut words, ANY);
            } else if !is_unit(word, &words) {
                push(&mut words, &word.to_lowercase());
            }
        }
    }
    words
}

/// The same, where the words of the task's id vary too: `cargo test fares` in `T-fares`.
pub fn without_task(line: &[String], task: &str) -> Vec<String> {
    let name = words(task.strip_prefix("T-").unwrap_or(task));
    let mut words = Vec::new();
    line.iter().for_each(|word| push(&mut words, if name.contains(word) { ANY } else { word }));
    words
}

fn push(words: &mut Vec<String>, word: &str) {
    if word != ANY || words.last().is_none_or(|last| last != ANY) {
        words.push(word.to_owned());
    }
}

fn is_path(token: &str) -> bool {
    const EXTENSIONS: &str = "rs py js mjs cjs jsx ts tsx go java kt rb php c h cc cpp cs swift sh sql md txt log \
                              json jsonl toml yaml yml xml csv html css lock tmp";
    let is_known = |(_, extension): (&str, &str)| EXTENSIONS.split(' ').any(|known| known == extension);
    token.contains(['/', '\\']) || token.rsplit_once('.').is_some_and(is_known)
}

/// `87`, `0x1f`, `12ms` and `9f3c2ab` are numbers. `E0308` and `TS2322` name an error, and are not.
fn is_number(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_code = word.starts_with(|c: char| c.is_ascii_uppercase()) && word.len() < 8;
    has_digit && !is_code && word.is_ascii()
}

/// A size or a time may be given in another unit each time.
fn is_unit(word: &str, before: &[String]) -> bool {
    before.last().is_some_and(|last| last == ANY)
        && ["ms", "s", "b", "kb", "mb", "gb", "kib", "mib", "gib"].iter().any(|unit| word.eq_ignore_ascii_case(unit))
}
