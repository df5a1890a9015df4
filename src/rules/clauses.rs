//! Cutting a message into clauses of plain words.

use crate::text::is_cjk;

/// Each begins a clause of its own.
const JOINING: [&str; 4] = ["and", "then", "but", "also"];

/// The words of each clause, in lower case and without apostrophes. Links are left out, and a run of Chinese,
/// Japanese or Korean is one word.
pub fn of(text: &str) -> Vec<Vec<String>> {
    let mut clauses = vec![Vec::new()];
    let lower = text.to_lowercase().replace(['\'', '’'], "").replace('\n', " . ");
    for piece in lower.split_inclusive([' ', '。', '，', '、', '！', '？']).filter(|piece| !piece.contains("://"))
    {
        for word in piece.split(|c: char| !c.is_alphanumeric()).flat_map(by_script) {
            match clauses.last_mut() {
                Some(clause) if !JOINING.contains(&word) => clause.push(word.to_owned()),
                _ => clauses.push(Vec::new()),
            }
        }
        let piece = piece.trim_end();
        if piece.ends_with(['.', ',', ';', ':', '!', '?', '—', '。', '，', '、', '！', '？']) || piece == "-" {
            clauses.push(Vec::new());
        }
    }
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// `pnpmを使って` is two words.
fn by_script(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let word;
        (word, rest) = rest.split_at(rest.find(|c| is_cjk(c) != is_cjk(first)).unwrap_or(rest.len()));
        Some(word)
    })
}

#[test]
fn clauses_end_at_marks_and_at_joining_words() {
    let clauses = of("No, don't edit api.rs and see https://x.test/a\npnpmを使って。OK");
    let joined: Vec<String> = clauses.iter().map(|clause| clause.join(" ")).collect();
    assert_eq!(joined, ["no", "dont edit api rs", "see", "pnpm を使って", "ok"]);
}
