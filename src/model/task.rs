//! Telling what a conversation's work is, from what was typed in it.

use super::turn::PASTED;
use std::collections::HashMap;
use std::sync::LazyLock;

use crate::text;

/// A task is shown on one line or a few, so a long first message is cut.
const TASK_WIDTH: usize = 600;
/// A longer message has something of its own to say.
const MOST_BYTES: usize = 100;

/// Words that say nothing of the work.
const FILLER: &str = "a again all also an and are bit both can could do for from go going i im in is it its just let lets \
    me my next now of on other please pls plz rest so that thats the them then these this those to up us we will with would you your";
const ASSENT: &str = "absolutely agree agreed ahead alright approve approved carry continue cool correct definitely \
    done exactly fine first good great hello hey hi indeed k keep lgtm looks nice no nope ok okay one option perfect \
    proceed right second sounds sure thank thanks third thx try works y yea yeah yep yes yup \
    好 好的 可以 是 是的 对 继续 继续吧 行 嗯 谢谢 はい お願いします おねがいします 続けて 続けてください 進めて \
    ありがとう 네 응 좋아 좋아요 계속 ja oui si sí sim да";
/// Housekeeping that goes with any work.
const CHORES: &str = "add amend branch branches change changes check checkout clear commit commits create current draft \
    everything exit fetch files gh git latest local main make master merge message new onto open origin pr pull push \
    quit rebase remote request ship stage staged stash status switch sync upstream what 提交 推送 コミット コミットして \
    プッシュして 커밋 커밋해줘";

/// What a word can be part of. A go-ahead is also a chore.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WordKind {
    GoAhead,
    Chore,
}

/// What the message is, if all its words are known ones.
fn kind(message: &str) -> Option<WordKind> {
    static KNOWN: LazyLock<HashMap<&str, WordKind>> = LazyLock::new(|| {
        let lists = [(CHORES, WordKind::Chore), (FILLER, WordKind::GoAhead), (ASSENT, WordKind::GoAhead)];
        lists.into_iter().flat_map(|(words, kind)| words.split_whitespace().map(move |word| (word, kind))).collect()
    });
    if message.len() > MOST_BYTES {
        return None;
    }
    let lower = message.to_lowercase().replace(PASTED, "").replace(['\'', '’'], "");
    // A number or a letter picks one of the agent's options.
    let is_choice = |word: &str| word.len() <= 1 || word.len() == 2 && word.parse::<u8>().is_ok();
    let mut words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !is_choice(word));
    words.try_fold(WordKind::GoAhead, |so_far, word| Some(so_far.max(*KNOWN.get(word)?)))
}

/// "yes", "go ahead", "1 and 2": it means nothing without the question that it answers.
pub fn is_go_ahead(message: &str) -> bool {
    kind(message) == Some(WordKind::GoAhead)
}

/// "commit this", "pull main", or a go-ahead: it does not say what the work is.
pub fn is_chore(message: &str) -> bool {
    kind(message).is_some()
}

/// The first of `typed` that says what the work is.
pub fn opening(typed: &[&str]) -> Option<usize> {
    typed.iter().position(|message| !is_chore(message))
}

/// A title, else a plan's heading or a goal, else the opening message. A chore serves only where nothing else does.
pub fn choose(
    title: Option<&str>,
    plan_or_goal: Option<&str>,
    typed: &[&str],
    scripted_prompt: Option<&str>,
) -> Option<String> {
    let telling = [title, plan_or_goal].into_iter().flatten().find(|words| !is_chore(words));
    let words =
        telling.or(opening(typed).map(|at| typed[at])).or(title).or(typed.first().copied()).or(scripted_prompt)?;
    Some(text::shorten(&text::collapse(&words[..words.floor_char_boundary(TASK_WIDTH * 8)]), TASK_WIDTH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chore_is_the_task_only_where_nothing_else_is() {
        let chores =
            ["commit this and push", "Pull main.", "yes and yes", "1, 2 & 4", "ship it!", "[pasted text]", "好的"];
        let work = "Add a moon column";
        for chore in chores {
            assert_eq!(choose(None, None, &[chore, work], None).unwrap(), work, "{chore}");
            assert_eq!(choose(None, None, &[chore], None).unwrap(), chore);
        }
        assert_eq!(choose(Some("Commit changes"), None, &["commit", work], None).unwrap(), work);
        assert_eq!(choose(Some("Tides"), Some("A plan"), &[work], None).unwrap(), "Tides");
        assert_eq!(choose(None, Some("A plan"), &[work], None).unwrap(), "A plan");
    }

    #[test]
    fn short_requests_are_work() {
        for request in ["fix lint errors", "add tests", "review this branch", "導出を直して"] {
            assert!(!is_chore(request), "{request}");
        }
        assert!(is_go_ahead("ok, go ahead") && !is_go_ahead("commit it"));
    }
}
