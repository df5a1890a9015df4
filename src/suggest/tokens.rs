//! Reading a message: its words, clauses and sentences, and the terms that say what it is about.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::model::turn::PASTED;
use crate::text::is_cjk;

pub enum Token<'a> {
    /// In lower case and without apostrophes. A run of Chinese, Japanese or Korean is one, with its punctuation.
    Word(&'a str),
    /// A line's end, or punctuation before a space.
    Stop,
}

pub fn tokenize(text: &str, mut each: impl FnMut(Token)) {
    let (mut word, mut previous) = (String::new(), ' ');
    for c in text.chars().filter(|c| !matches!(c, '\'' | '’')).chain([' ']) {
        let is_in_word = c.is_alphanumeric() || is_cjk(c);
        if !word.is_empty() && (!is_in_word || is_cjk(c) != is_cjk(previous)) {
            each(Token::Word(&word));
            word.clear();
        }
        if c.is_ascii_alphanumeric() {
            word.push(c.to_ascii_lowercase());
        } else if is_in_word {
            word.extend(c.to_lowercase());
        } else if c == '\n' || c == ' ' && matches!(previous, '.' | ',' | '!' | '?' | ';' | ':' | '-' | '—') {
            each(Token::Stop);
        }
        previous = c;
    }
}

/// The words of each clause. Links and attached files are left out.
pub fn clauses(text: &str) -> Vec<Vec<String>> {
    const JOINING: [&str; 4] = ["and", "then", "but", "also"];
    let is_link = |piece: &str| piece.contains("://") || piece.starts_with('@') && piece.contains('/');
    let pieces = text.split_inclusive(char::is_whitespace);
    let prose: String =
        pieces.map(|piece| if is_link(piece) { &piece[piece.trim_end().len()..] } else { piece }).collect();
    let prose = prose.replace(PASTED, "").replace(['。', '，', '、', '！', '？'], "\n");
    let (mut clauses, mut clause) = (Vec::new(), Vec::new());
    tokenize(&prose, |token| match token {
        Token::Word(word) if !JOINING.contains(&word) => {
            clause.extend(word.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()).map(str::to_owned));
        }
        _ => clauses.push(std::mem::take(&mut clause)),
    });
    clauses.push(clause);
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split_inclusive(['\n', '。', '！', '？']);
    let parts = lines.flat_map(|line| line.split_inclusive(". "));
    let parts = parts.flat_map(|part| part.split_inclusive("? ")).flat_map(|part| part.split_inclusive("! "));
    parts.map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// Words that say nothing of the subject.
const EMPTY: &str = "a about actually after again all already also always am an another any anything are as at be \
    because been before being both by can cant could couldnt did didnt do does doesnt doing done dont each either else \
    even ever every everything first for forget forgot from get give go going got had has hasnt have havent having he \
    her here hers him his hmm how i id if ill im in instead into is isnt it its ive just let lets like made make makes \
    making maybe me might more much must my need needs never next no nor not now of off oh ok okay on once one only \
    onto or other our ours out over please pls quick really right same see seem seems she should shouldnt so some \
    something still such sure take than thank thanks that thats the their them there theres these they thing things \
    think this those through to too up us very via wait want was wasnt way we well were weve what whats when where \
    whether which while who why will with without wont would wouldnt yeah yep yes yet you youd youll your youre yours youve \
    bitte das dafür der die du ein eine für ich immer musst noch und wir el en favor la las los para por que siempre \
    des le les pour toujours un une";
/// The same in Chinese, where they stand inside a run.
const EMPTY_HAN: &str = "的了吧吗呢请先再一下记得之要都就也把你我们";
/// Words that fit any request. They count for less, and make no subject by themselves.
const GENERAL: &str = "above add address apply ask back below best better bit call case change check code come \
    continue create current different double error example exit explain fail file find fine finish fix follow good \
    great happen help idea implement issue keep kind know last latest left line little look lot mean move new nice old \
    option part plan point possible problem proper put question read ready reason remove repo rest run say sense set \
    show sorry sound start step stuff suggest talk tell three time try two understand update use work write wrong \
    確認 修正 内容 変更 作成 追加 問題 対応 実行 場合 箇所 以下 今回 教 思 使 書 行 次 良 願";
/// With one of these, even general words say how to work: "ask before you change a file".
const STANDING: [&str; 6] = ["always", "never", "before", "whenever", "every", "dont"];
/// Names for one thing that do not share a stem.
const SAME: [(&str, &str); 5] =
    [("linter", "lint"), ("linters", "lint"), ("prs", "pr"), ("documentation", "doc"), ("deps", "dependency")];
/// In these scripts the mark of a prohibition is part of a longer run, and may follow what it forbids.
const FORBIDDING_CJK: [&str; 12] =
    ["不要", "别", "禁止", "不能", "ないで", "するな", "ない事", "ないこと", "てはならない", "지마", "말고", "마세요"];

/// A lead-in with one of these forbids all that follows it: "Forbidden commands: …".
const BANNING: [&str; 5] = ["forbidden", "prohibited", "banned", "disallowed", "禁止"];

#[derive(Debug, PartialEq)]
pub struct Term {
    /// A word's stem, or two neighbouring characters of a script without spaces.
    pub stem: String,
    pub is_general: bool,
    pub is_forbidden: bool,
}

static EMPTY_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| EMPTY.split_whitespace().collect());

pub fn stem(word: &str) -> String {
    static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    STEMMER.stem(SAME.iter().find(|(other, _)| *other == word).map_or(word, |(_, usual)| usual)).into_owned()
}

/// Each term once. There are none if the text has no subject, as in "fix it" or "try again".
pub fn terms(text: &str) -> Vec<Term> {
    static GENERAL_STEMS: LazyLock<HashSet<String>> = LazyLock::new(|| GENERAL.split_whitespace().map(stem).collect());

    let lower = text.to_lowercase().replace("pull request", "pr");
    let banned = lower.split_once(": ").filter(|(lead_in, _)| forbids_what_follows(lead_in)).map(|(_, rest)| rest);
    let clauses = clauses(banned.unwrap_or(&lower));
    let mut terms: Vec<Term> = Vec::new();
    for clause in &clauses {
        let forbids_from = if banned.is_some() { 0 } else { forbids_from(clause).unwrap_or(clause.len()) };
        for (at, word) in clause.iter().enumerate() {
            for stem in stems(word) {
                if terms.iter().all(|term| term.stem != stem) {
                    let is_general = GENERAL_STEMS.contains(&stem);
                    terms.push(Term { stem, is_general, is_forbidden: at >= forbids_from });
                }
            }
        }
    }
    let is_standing = terms.len() > 1 && clauses.iter().flatten().any(|word| STANDING.contains(&&**word));
    if is_standing || terms.iter().any(|term| !term.is_general) { terms } else { Vec::new() }
}

fn stems(word: &str) -> Vec<String> {
    let letters: Vec<char> = word.chars().collect();
    if !is_cjk(letters[0]) {
        let is_empty = letters.len() < 2 || EMPTY_WORDS.contains(word) || letters.iter().all(char::is_ascii_digit);
        return if is_empty { Vec::new() } else { vec![stem(word)] };
    }
    // In Japanese, hiragana is grammar, and a run of katakana is a whole word.
    let is_katakana = |letter: &char| ('\u{30a0}'..='\u{30ff}').contains(letter);
    let is_grammar = |letter: &char| ('\u{3040}'..='\u{309f}').contains(letter) || EMPTY_HAN.contains(*letter);
    let runs = letters.split(is_grammar).flat_map(|run| run.chunk_by(|a, b| is_katakana(a) == is_katakana(b)));
    let width = |run: &[char]| if is_katakana(&run[0]) { run.len() } else { run.len().min(2) };
    runs.flat_map(|run| run.windows(width(run))).map(String::from_iter).collect()
}

/// Whether these words, before a colon, make a prohibition of what comes after it.
pub fn forbids_what_follows(lead_in: &str) -> bool {
    let words: Vec<String> = clauses(lead_in).concat();
    let forbids = |word: &String| ["never", "not", "dont", "donts", "avoid"].contains(&&**word);
    let has_no_subject = words.iter().all(|word| forbids(word) || EMPTY_WORDS.contains(&**word) || is_plain_verb(word));
    let bans = words.iter().any(|word| BANNING.iter().any(|ban| word.contains(ban)));
    words.len() <= 5 && (bans || has_no_subject && words.iter().any(forbids) && !lead_in.contains("mind"))
}

fn is_plain_verb(word: &str) -> bool {
    GENERAL.split_whitespace().chain(["commit", "push", "revert", "leave"]).any(|own| own == word)
}

/// Where the clause begins to name what is not wanted. "You didn't X" wants X, and "why did you X" does not.
fn forbids_from(clause: &[String]) -> Option<usize> {
    let unspaced = clause.concat();
    if !unspaced.is_ascii() && FORBIDDING_CJK.iter().any(|mark| unspaced.contains(mark)) {
        return Some(0);
    }
    let word = |at: Option<usize>| at.and_then(|at| clause.get(at)).map_or("", String::as_str);
    let is_omission = |word: &str| {
        ["not", "never", "forget", "forgot", "forgetting", "missed", "missing", "skipped", "skipping", "failed"]
            .contains(&word)
    };
    (0..clause.len()).find(|&at| {
        let (earlier, before, next) = (word(at.checked_sub(2)), word(at.checked_sub(1)), word(Some(at + 1)));
        match &*clause[at] {
            "never" => !matches!(before, "you" | "is" | "was" | "are") && !is_omission(next),
            "dont" => {
                let is_order = at == 0
                    || matches!(next, "want" | "need") && before != "you"
                    || before != "why" && before != "you" && EMPTY_WORDS.contains(before);
                is_order && !is_omission(next) && !matches!(next, "know" | "think" | "see" | "understand" | "have")
            }
            "not" => {
                let is_order =
                    at == 0 || ["do", "should", "must", "lets", "we", "to", "please", "rather"].contains(&before);
                (is_order || next == "to") && !is_omission(next)
            }
            // "No use pnpm" has only lost its comma.
            "no" => {
                matches!(next, "more" | "need")
                    || !(next.is_empty() || EMPTY_WORDS.contains(next) || is_plain_verb(next))
            }
            "skip" => at == 0 || EMPTY_WORDS.contains(before),
            "stop" => next == "with" || next.ends_with("ing") && !is_omission(next),
            "avoid" | "shouldnt" | "mustnt" | "without" | "nie" | "niemals" | "nicht" | "jamais" | "nunca" => true,
            "of" => before == "instead",
            "than" => before == "rather",
            subject @ ("you" | "we") => {
                let is_reproach = earlier == "why" && matches!(before, "did" | "do" | "are" | "have");
                let is_blame = at == 0 && subject == "you" && next.ends_with("ed") && next != "need";
                (is_reproach || is_blame) && !is_omission(next)
            }
            _ => false,
        }
    })
}

const LOG_OPENINGS: [&str; 15] = [
    "error:",
    "error[",
    "err!",
    "fatal:",
    "panic:",
    "warning:",
    "traceback",
    "thread '",
    "npm err",
    "--- ",
    "$ ",
    "❯",
    "{",
    "<",
    "[",
];

/// A log, a stack trace, a command or a bare path: it opens as only a program would, or has few plain words.
pub fn is_pasted(text: &str) -> bool {
    let lower = text.to_lowercase().replace(PASTED, "");
    let first = text.split_whitespace().next().unwrap_or_default();
    let opens_so = LOG_OPENINGS.iter().any(|opening| lower.trim_start().starts_with(opening))
        || ["Error:", "Exception:", "FAIL", "FAILED"].iter().any(|end| first.ends_with(end));
    let pieces: Vec<&str> = lower.split_whitespace().filter(|piece| !piece.contains("://")).collect();
    let is_path =
        pieces.len() == 1 && !first.contains(is_cjk) && first.trim_end_matches('.').contains(['/', '\\', '.']);
    let is_mostly_code = pieces.len() > 2 && 2 * pieces.iter().filter(|piece| is_code(piece)).count() >= pieces.len();
    let is_listing = lower.contains('\n')
        && !lower.contains(is_cjk)
        && lower.lines().all(|line| line.split_whitespace().skip(1).any(is_code));
    opens_so || is_path || is_mostly_code || is_listing
}

fn is_code(piece: &str) -> bool {
    !piece.contains(is_cjk)
        && piece.trim_end_matches([':', ')']).contains(|c: char| c.is_ascii_digit() || "/\\=_{}[]<>|:(".contains(c))
}

const COURTEOUS_OPENINGS: &str = "let's go,|go ahead and|go ahead,|ok|okay|yes|yeah|yep|no,|hmm|oh|so|and|also|now|then|just|actually|maybe|please|let's|lets|\
    can you|could you|can we|could we|would you";
const COURTEOUS_ENDINGS: [&str; 4] = [" please", " too", " as well", " now"];

/// "okay, can you also open a PR please?" as "Open a PR". A message with none of this stays as it is.
pub fn without_courtesy(message: &str) -> String {
    let mut rest = message;
    let opens_with = |rest: &str, opening: &str| {
        let (start, after) = rest.split_at_checked(opening.len())?;
        let is_whole = opening.ends_with(',') || after.starts_with([' ', ',']) || after.starts_with(". ");
        (start.eq_ignore_ascii_case(opening) && is_whole)
            .then(|| rest.len() - after.trim_start_matches([' ', ',']).trim_start_matches(". ").len())
    };
    while let Some(length) = COURTEOUS_OPENINGS.split('|').find_map(|opening| opens_with(rest, opening)) {
        rest = &rest[length..];
    }
    let opening = message[..message.len() - rest.len()].to_lowercase();
    if opening.contains(" you") || opening.contains(" we") {
        rest = rest.trim_end_matches(['?', ' ']);
    }
    let rest =
        COURTEOUS_ENDINGS.iter().find_map(|ending| rest.strip_suffix(ending)).unwrap_or(rest).trim_end_matches(',');
    match rest.chars().next() {
        Some(first) if rest.len() < message.len() => first.to_uppercase().chain(rest.chars().skip(1)).collect(),
        _ => message.to_owned(),
    }
}
