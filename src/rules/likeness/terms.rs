//! What a message is about, and whether it asks for each thing or forbids it.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use crate::model::turn::PASTED;
use crate::rules::clauses;
use crate::text::is_cjk;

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
    show sorry sound start step stuff suggest talk tell three time try two understand update use work write wrong";
/// With one of these, even general words say how to work: "ask before you change a file".
const STANDING: [&str; 6] = ["always", "never", "before", "whenever", "every", "dont"];
/// Names for one thing that do not share a stem.
const SAME: [(&str, &str); 5] =
    [("linter", "lint"), ("linters", "lint"), ("prs", "pr"), ("documentation", "doc"), ("deps", "dependency")];
/// In these scripts the mark of a prohibition is part of a longer run, and may follow what it forbids.
const FORBIDDING_CJK: [&str; 11] =
    ["不要", "别", "別", "禁止", "不能", "ないで", "するな", "ない事", "지마", "말고", "마세요"];

#[derive(Debug, PartialEq)]
pub struct Term {
    /// A word's stem, or two neighbouring characters of a script without spaces.
    pub stem: String,
    pub is_general: bool,
    pub is_forbidden: bool,
}

/// Each term once. There are none if the text has no subject, as in "fix it" or "try again".
pub fn of(text: &str) -> Vec<Term> {
    static STEMMER: LazyLock<Stemmer> = LazyLock::new(|| Stemmer::create(Algorithm::English));
    static EMPTY_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| EMPTY.split_whitespace().collect());
    static GENERAL_STEMS: LazyLock<HashSet<String>> =
        LazyLock::new(|| GENERAL.split_whitespace().map(|word| STEMMER.stem(word).into_owned()).collect());

    let clauses = clauses::of(&text.to_lowercase().replace("pull request", "pr").replace(PASTED, ""));
    let mut terms: Vec<Term> = Vec::new();
    for clause in &clauses {
        let forbids_from = forbids_from(clause, &EMPTY_WORDS).unwrap_or(clause.len());
        for (at, word) in clause.iter().enumerate() {
            let letters: Vec<char> = word.chars().collect();
            let stems = if is_cjk(letters[0]) {
                let runs = letters.split(|letter| EMPTY_HAN.contains(*letter));
                runs.flat_map(|run| run.windows(run.len().clamp(1, 2))).map(String::from_iter).collect()
            } else if letters.len() < 2 || EMPTY_WORDS.contains(&**word) || letters.iter().all(char::is_ascii_digit) {
                Vec::new()
            } else {
                let usual = SAME.iter().find(|(other, _)| other == word).map_or(&**word, |(_, usual)| usual);
                vec![STEMMER.stem(usual).into_owned()]
            };
            for stem in stems {
                if terms.iter().all(|term| term.stem != stem) {
                    terms.push(Term {
                        is_general: GENERAL_STEMS.contains(&stem),
                        is_forbidden: at >= forbids_from,
                        stem,
                    });
                }
            }
        }
    }
    let is_standing = terms.len() > 1 && clauses.iter().flatten().any(|word| STANDING.contains(&&**word));
    if is_standing || terms.iter().any(|term| !term.is_general) { terms } else { Vec::new() }
}

/// Where the clause begins to name what is not wanted. "You didn't X" wants X, and "why did you X" does not.
fn forbids_from(clause: &[String], empty: &HashSet<&str>) -> Option<usize> {
    let unspaced = clause.concat();
    if !unspaced.is_ascii() && FORBIDDING_CJK.iter().any(|mark| unspaced.contains(mark)) {
        return Some(0);
    }
    let word = |at: Option<usize>| at.and_then(|at| clause.get(at)).map_or("", String::as_str);
    let is_omission = |word: &str| {
        ["not", "never", "forget", "forgot", "forgetting", "missed", "missing", "skipped", "skipping", "failed", "need"]
            .contains(&word)
    };
    let is_verb =
        |word: &str| GENERAL.split_whitespace().chain(["commit", "push", "revert", "leave"]).any(|own| own == word);
    (0..clause.len()).find(|&at| {
        let (earlier, before, next) = (word(at.checked_sub(2)), word(at.checked_sub(1)), word(Some(at + 1)));
        match &*clause[at] {
            "never" => !matches!(before, "you" | "is" | "was" | "are") && !is_omission(next),
            "dont" => {
                let is_order = at == 0
                    || before == "i" && next == "want"
                    || before != "why" && before != "you" && empty.contains(before);
                is_order && !is_omission(next) && !matches!(next, "know" | "think" | "see" | "understand" | "have")
            }
            "not" => {
                let is_order =
                    at == 0 || ["do", "should", "must", "lets", "we", "to", "please", "rather"].contains(&before);
                (is_order || next == "to") && !is_omission(next)
            }
            // "No use pnpm" has only lost its comma.
            "no" => matches!(next, "more" | "need") || !(next.is_empty() || empty.contains(next) || is_verb(next)),
            "skip" => at == 0 || empty.contains(before),
            "stop" => next.ends_with("ing") && !is_omission(next),
            "avoid" | "shouldnt" | "mustnt" | "without" | "nie" | "niemals" | "nicht" | "jamais" | "nunca" => true,
            "of" => before == "instead",
            "than" => before == "rather",
            "you" => {
                let is_reproach = earlier == "why" && matches!(before, "did" | "do" | "are" | "have");
                (is_reproach || at == 0 && next.ends_with("ed")) && !is_omission(next)
            }
            _ => false,
        }
    })
}
