//! How much a typed message says about the work: a request, a question, or something that only follows one.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use super::turn::PASTED;
use crate::text::{self, has};

/// A longer message has something of its own to say.
const MOST_BYTES: usize = 100;

/// Words that say nothing of the work.
static FILLER: Words = Words::new(
    "a again all also an and are as at back be bit both can could do for from go going i im in is it its just let lets \
    me my next now of on other please pls plz rest so that thats the them then these this those to up us we will with would you your",
);
static ASSENT: Words = Words::new(
    "absolutely agree agreed ahead alright approve approved carry continue cool correct definitely \
    done exactly fine first good great hello hey hi indeed k keep lgtm looks nice no nope ok okay one option perfect \
    proceed resume retry right second sounds sure thank thanks third thx try works y yea yeah yep yes yup \
    好 好的 可以 是 是的 对 继续 继续吧 行 嗯 谢谢 はい お願いします おねがいします 続けて 続けてください 進めて \
    ありがとう 네 응 좋아 좋아요 계속 ja oui si sí sim да",
);
/// Housekeeping that goes with any work.
static CHORES: Words = Words::new(
    "add amend branch branches change changes check checkout clear commit commits create current draft \
    everything exit fetch files get gh git latest local main make master merge merged message new onto open origin pr \
    pull push pushed quit rebase recover remote request ship stage staged stash status switch sync upstream what 提交 推送 コミット コミットして \
    プッシュして 커밋 커밋해줘",
);

/// A list of words, parted by spaces, that is quick to look in.
struct Words(&'static str, OnceLock<HashSet<&'static str>>);

impl Words {
    const fn new(list: &'static str) -> Self {
        Self(list, OnceLock::new())
    }

    fn has(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split_whitespace().collect()).contains(word)
    }
}

/// Whether `message` is short, and all its words are in `lists`.
fn has_only(message: &str, lists: &[&Words]) -> bool {
    if message.len() > MOST_BYTES {
        return false;
    }
    let lower = message.to_lowercase().replace(PASTED, "").replace(['\'', '’'], "");
    // A number or a letter picks one of the agent's options.
    let is_choice = |word: &str| word.len() <= 1 || word.len() == 2 && word.parse::<u8>().is_ok();
    lower.split(|c: char| !c.is_alphanumeric()).all(|word| is_choice(word) || lists.iter().any(|list| list.has(word)))
}

/// "yes", "go ahead", "1 and 2": it means nothing without the question that it answers.
pub fn is_go_ahead(message: &str) -> bool {
    has_only(message, &[&FILLER, &ASSENT])
}

/// "commit this", "pull main", or a go-ahead: it does not say what the work is.
pub fn is_chore(message: &str) -> bool {
    has_only(message, &[&FILLER, &ASSENT, &CHORES])
}

/// What goes with the numbers by which items of the agent's list are picked.
static PICKING: Words = Words::new(
    "address apply fix implement issue issues item items major minor number only options point points start suggestion \
    suggestions take",
);

/// The numbers in "8" or "fix 2, 6 and 7", which stand for items of a list that the agent gave.
pub fn picked_numbers(message: &str) -> Vec<u8> {
    // In "3, but keep the legend", the rest is a condition.
    let message = message.split_once(" but ").map_or(message, |(choice, _)| choice);
    // "#12" is a ticket, "1-4" is a range, and "1.2" is a version.
    let numbers = message.split([' ', ',', '&']).filter(|word| word.contains(|c: char| c.is_ascii_digit()));
    let all = words(message);
    // "All 3" and "the 3 issues" count the items.
    let counts =
        all.windows(2).any(|pair| has("all both first the these those", &pair[0]) && pair[1].parse::<u8>().is_ok());
    let picks = !counts && has_only(message, &[&FILLER, &ASSENT, &PICKING]);
    let parsed: Option<Vec<u8>> = numbers.map(|word| word.trim_end_matches('.').parse().ok()).collect();
    parsed.filter(|_| picks).unwrap_or_default()
}

/// What follows nearly any job. A message needs one of these, and little else, to be about upkeep.
static UPKEEP: Words = Words::new(
    "changelog ci comment comments commit conflict conflicts docs documentation feedback findings \
    format formatting lint linter merge pr push readme rebase review reviewer reviews test testing tests typo",
);
/// Words that go with upkeep, and name no subject of their own.
static ABOUT_UPKEEP: Words = Words::new(
    "address code error errors fail failed failing failure fix fixes issue issues recent reply \
    resolve run update",
);
/// Upkeep in scripts that have no spaces.
const UPKEEP_UNSPACED: [&str; 11] =
    ["レビュー", "指摘", "コミット", "テスト", "プッシュ", "测试", "提交", "评审", "리뷰", "테스트", "커밋"];
/// How a reply to the agent opens.
static REPLY_OPENINGS: Words =
    Words::new("actually always but dont hmm hmmm never no nope not only stop sure then wait why yeah yep yes");
/// In a short message, these point back at the work under way.
static POINTING_BACK: Words =
    Words::new("again instead it its never said same still that them these they this those told");
static QUESTION_OPENINGS: Words =
    Words::new("are arent did do does how is isnt should shouldnt was what whats when where which who");
/// Words that are too common to tell one subject from another.
static COMMON: Words = Words::new(
    "about add any chore docs feat fix get had has have here into like make more need new not some \
    than there think update use want",
);
/// Of a long message, only the start is searched for its subject.
const SUBJECT_BYTES: usize = 600;

fn is_stop_word(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let lists = [&FILLER, &ASSENT, &REPLY_OPENINGS, &POINTING_BACK, &QUESTION_OPENINGS, &COMMON];
        lists.into_iter().flat_map(|list| list.0.split_whitespace()).collect()
    });
    ALL.contains(word)
}

fn words(text: &str) -> Vec<String> {
    let start = text[..text.floor_char_boundary(SUBJECT_BYTES)].to_lowercase().replace(['\'', '’'], "");
    let without_links = start.split_whitespace().filter(|word| !word.contains("://"));
    let all = without_links.flat_map(|word| word.split(|c: char| !c.is_alphanumeric()));
    all.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// What `text` is about: the first five letters of each telling word, or each pair of Chinese or Japanese characters.
pub fn topics(text: &str) -> HashSet<String> {
    topics_of(&words(text)).collect()
}

fn topics_of(words: &[String]) -> impl Iterator<Item = String> {
    words.iter().filter(|word| word.len() > 2 && !is_stop_word(word)).flat_map(|word| {
        let mut found = Vec::new();
        let letters: Vec<char> = word.chars().collect();
        for run in letters.chunk_by(|a, b| text::is_cjk(*a) == text::is_cjk(*b)) {
            let part = String::from_iter(run);
            if text::is_cjk(run[0]) {
                let pairs = run.windows(2).filter(|pair| !pair.iter().copied().any(is_hiragana));
                found.extend(pairs.map(String::from_iter));
            } else if run.len() > 2 && run[0].is_alphabetic() {
                found.push(part.trim_end_matches('s').chars().take(5).collect());
            }
        }
        found
    })
}

/// The words of `text` that can tell its subject from another, each once. Hiragana, which is mostly grammar, parts them.
pub fn telling_words(text: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    let all = words(text);
    let parts = all.iter().flat_map(|word| word.split(is_hiragana));
    parts.filter(|word| word.len() > 2 && !is_stop_word(word) && seen.insert(*word)).map(str::to_owned).collect()
}

fn is_hiragana(c: char) -> bool {
    ('\u{3040}'..='\u{309f}').contains(&c)
}

/// The name of the slash command that `message` starts with. A path is none.
pub fn slash_command(message: &str) -> Option<&str> {
    let name = message.strip_prefix('/')?.split(char::is_whitespace).next()?;
    (!name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))).then_some(name)
}

/// Whether a commit only answers a review or a linter.
pub fn answers_a_review(subject: &str) -> bool {
    words(subject).iter().any(|word| has("comments feedback findings format lint review reviews", word))
}

/// Whether a commit only answers a review, adds tests or tidies up.
pub fn is_upkeep_commit(subject: &str) -> bool {
    answers_a_review(subject) || words(subject).iter().take(3).any(|word| has("style test tests", word))
}

/// What a message does, from the least telling to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    /// "commit this", "go ahead".
    Chore,
    /// "add tests", "answer the review comments".
    Upkeep,
    /// "no, the other one", "it still fails": it cannot be understood alone.
    Reply,
    Question,
    Request,
}

impl Intent {
    pub fn of(message: &str) -> Self {
        const SHORT_WORDS: usize = 12;
        if is_chore(message) || asks_for_the_report(message) {
            return Self::Chore;
        }
        let all = words(message);
        if is_upkeep(&all) || message.len() <= 2 * MOST_BYTES && is_about_delivery(&all) {
            return Self::Upkeep;
        }
        if slash_command(message).is_some() {
            return if message.contains(char::is_whitespace) { Self::Request } else { Self::Reply };
        }
        let first = all.iter().find(|word| !has("also and ok okay so", word)).map_or("", String::as_str);
        let points_back = all.len() <= SHORT_WORDS && all.iter().any(|word| POINTING_BACK.has(word));
        let is_one_sentence = message.len() < 2 * MOST_BYTES && !message.contains(['.', '。', '\n']);
        let ends_asking = (message.len() < MOST_BYTES || is_one_sentence) && message.trim_end().ends_with(['?', '？']);
        let wants_telling = message.len() < MOST_BYTES && message.contains("教えて") || has("explain tell", first);
        let asks =
            wants_telling || QUESTION_OPENINGS.has(first) || ends_asking && !has("can could please will would", first);
        match topics_of(&all).take(3).count() {
            _ if verb(&all).is_some_and(|verb| has("continue proceed resume", verb)) => Self::Reply,
            _ if message.contains(" but ") && !picked_numbers(message).is_empty() => Self::Reply,
            _ if points_back || REPLY_OPENINGS.has(first) => Self::Reply,
            3.. if asks => Self::Question,
            2.. if !asks => Self::Request,
            _ => Self::Reply,
        }
    }
}

/// `/recover L2` and `$recover full` fetch the context for work, and are none themselves.
pub fn asks_for_the_report(message: &str) -> bool {
    matches!(message.split_whitespace().next(), Some("/recover" | "$recover")) || matches!(message, "/start" | "$start")
}

/// The first word after any "ok, could you please".
fn verb(words: &[String]) -> Option<&String> {
    words.iter().find(|word| !FILLER.has(word) && !has("ok okay yeah yes", word))
}

/// Whether the words ask for a commit or turn to a pull request's review, whatever else they say.
fn is_about_delivery(words: &[String]) -> bool {
    let any_of = |list| words.iter().any(|word| has(list, word));
    verb(words).is_some_and(|verb| has("amend commit rebase", verb))
        || any_of("comments feedback review reviews") && any_of("pr mr")
}

fn is_upkeep(words: &[String]) -> bool {
    const MOST_OTHER_WORDS: usize = 2;
    const MOST_CHARACTERS: usize = 50;
    if words.iter().any(|word| !word.is_ascii() && UPKEEP_UNSPACED.iter().any(|known| word.contains(known))) {
        return words.iter().map(|word| word.chars().count()).sum::<usize>() < MOST_CHARACTERS;
    }
    let is_other = |word: &&String| {
        word.len() > 2
            && word.parse::<u64>().is_err()
            && !is_stop_word(word)
            && [&UPKEEP, &ABOUT_UPKEEP, &CHORES].iter().all(|list| !list.has(word))
    };
    let others = words.iter().filter(is_other).map(|word| if word.starts_with(text::is_cjk) { 2 } else { 1 });
    words.iter().any(|word| UPKEEP.has(word)) && others.sum::<usize>() <= MOST_OTHER_WORDS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_told_by_what_it_does() {
        let cases: [(Intent, &[&str]); 5] = [
            (Intent::Chore, &["Pull main.", "1, 2 & 4", "[pasted text]", "好的", "resume it please", "/recover full"]),
            (Intent::Upkeep, &["add tests for it", "answer the review comments on PR #12", "テストを追加してください"]),
            (
                Intent::Reply,
                &["No, never round the heights", "it still shows feet", "only Dover", "/tidy-up", "どうぞ"],
            ),
            (Intent::Question, &["Which company hosts our weather feed?", "満潮時刻の計算方法を教えてください"]),
            (
                Intent::Request,
                &["Mend the footer", "Can you sort the berths?", "/build-page 7", "潮汐表の印刷画面を作って"],
            ),
        ];
        for (intent, messages) in cases {
            for message in messages {
                assert_eq!(Intent::of(message), intent, "{message}");
            }
        }
        assert_eq!(Intent::of("Build a review page for harbour pilots and their boats"), Intent::Request);
        assert!(is_go_ahead("ok, go ahead") && !is_go_ahead("commit it"));
    }

    #[test]
    fn a_commit_or_a_review_is_upkeep_however_it_is_worded() {
        for message in [
            "Could you commit every harbour separately, oldest first?",
            "The robot left several sensible comments on the berths PR, so weigh them",
        ] {
            assert_eq!(Intent::of(message), Intent::Upkeep, "{message}");
        }
    }

    #[test]
    fn a_long_question_is_still_one() {
        let asked = "So the harbour master gets a printed copy of the tide table each morning before the first ferry leaves port?";
        assert_eq!(Intent::of(asked), Intent::Question);
    }

    #[test]
    fn asking_to_go_on_is_no_new_request() {
        assert_eq!(Intent::of("Please continue the survey, and keep the charts tidy"), Intent::Reply);
    }

    #[test]
    fn only_bare_numbers_pick_from_a_list() {
        assert_eq!(picked_numbers("fix 2, 6 and 7."), [2, 6, 7]);
        assert_eq!(picked_numbers("3, but keep the 2 legends"), [3]);
        for message in ["fix issue #2", "fix 1-4", "fix all 3 issues", "Moor 2 boats"] {
            assert_eq!(picked_numbers(message), [0; 0], "{message}");
        }
    }

    #[test]
    fn a_path_is_no_slash_command() {
        assert_eq!(["/tides:new now", "/home/pat/a.md is old"].map(slash_command), [Some("tides:new"), None]);
    }
}
