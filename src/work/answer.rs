//! Taking what matters from an agent's answer: the question that it ends on, or its start and its end.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Tag};

use crate::text::{self, markdown, outline};

const QUESTION_MARKS: [char; 2] = ['?', '？'];
/// After a question, an agent adds a sentence or two at most. More than this is an answer that asked in passing.
const AFTERTHOUGHT_BYTES: usize = 200;
const GAP: &str = "…";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Prose,
    Item,
    Heading,
    /// Code, a table or a quotation.
    Exhibit,
}

/// The top-level blocks, with each item of a list as one.
fn blocks(answer: &str) -> Vec<(Kind, Range<usize>)> {
    let (mut found, mut read_to) = (Vec::new(), 0);
    for (event, range) in markdown::events(answer, Options::ENABLE_TABLES) {
        let kind = match event {
            _ if range.start < read_to => continue,
            Event::Start(Tag::Paragraph) => Kind::Prose,
            Event::Start(Tag::Item) => Kind::Item,
            Event::Start(Tag::Heading { .. }) => Kind::Heading,
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_) | Tag::BlockQuote(_) | Tag::HtmlBlock) => Kind::Exhibit,
            _ => continue,
        };
        read_to = range.end;
        found.push((kind, range));
    }
    found
}

/// Where the last question mark that ends a sentence is. One in code or in an address does not.
fn last_question_mark(words: &str) -> Option<usize> {
    let ends_sentence = |&(at, mark): &(usize, &str)| {
        let rest = words[at + mark.len()..].trim_start_matches(['*', '_', ')']);
        let is_code = !words[..at].matches('`').count().is_multiple_of(2);
        !is_code && (mark == "？" || rest.is_empty() || rest.starts_with(char::is_whitespace))
    };
    words.rmatch_indices(QUESTION_MARKS).find(ends_sentence).map(|(at, _)| at)
}

/// The question that `answer` ends on, with the options that follow it, on one line.
pub fn closing_question(answer: &str) -> Option<String> {
    let blocks = blocks(answer);
    let asks = |(kind, range): &(Kind, Range<usize>)| {
        *kind != Kind::Exhibit && last_question_mark(&answer[range.clone()]).is_some()
    };
    let last = blocks.iter().rposition(asks)?;
    let (kind, range) = &blocks[last];
    let mark = range.start + last_question_mark(&answer[range.clone()])?;
    // Options follow their question directly. After them, or in their place, there is room only for a brief remark.
    let options = blocks[last + 1..].iter().take_while(|(kind, _)| *kind == Kind::Item).last();
    let afterthought = &answer[options.map_or(mark, |(_, range)| range.end)..];
    let is_passing = match kind {
        Kind::Heading => true,
        Kind::Item => options.is_some(),
        Kind::Prose | Kind::Exhibit => options.is_some() && range.end - mark > AFTERTHOUGHT_BYTES,
    };
    if is_passing || afterthought.len() > AFTERTHOUGHT_BYTES || afterthought.contains("```") {
        return None;
    }
    // A list of questions is asked by the line that leads to it.
    let first = match kind {
        Kind::Item => blocks[..last].iter().rposition(|(kind, _)| *kind != Kind::Item).unwrap_or(0),
        _ => last,
    };
    let first = if blocks[first].0 == Kind::Exhibit { first + 1 } else { first };
    Some(text::collapse(&answer[blocks[first].1.start..].replace("**", "")))
}

/// A question as short as "Commit this?" needs the words before it to be understood.
pub fn with_lead_up(question: String, answer: &str) -> String {
    const BARE_BYTES: usize = 40;
    match &blocks(answer)[..] {
        [.., (Kind::Prose | Kind::Item, before), (Kind::Prose, last)]
            if last.len() < BARE_BYTES && answer[last.clone()].contains(QUESTION_MARKS) =>
        {
            format!(
                "({}) {question}",
                end_of(
                    &text::collapse(answer[before.clone()].replace("**", "").trim_start_matches(['-', '*', ' '])),
                    100
                )
            )
        }
        _ => question,
    }
}

/// `answer` without the question that it ends on, which is out of date once the user has replied.
pub fn without_closing_question(answer: &str) -> &str {
    let mut rest = answer.trim_end();
    while let Some(question) = sentences(rest).last().filter(|last| last.ends_with(QUESTION_MARKS)) {
        rest = rest[..rest.len() - question.len()].trim_end();
    }
    if rest.is_empty() { answer } else { rest }
}

fn sentences(words: &str) -> impl Iterator<Item = &str> {
    let parts = words.split_inclusive(['\n', '。', '！', '？']).flat_map(|part| part.split_inclusive(". "));
    parts.flat_map(|part| part.split_inclusive("! ")).map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// Whether `words` end by announcing the agent's next step, as "Now I'll run the tests:" does.
pub fn announces_a_step(words: &str) -> bool {
    let last = sentences(words).last().unwrap_or_default();
    let lower = last.to_lowercase().replace('’', "'");
    let opens_so = ["let me ", "now let me ", "now i'll ", "next i'll "].iter().any(|start| lower.starts_with(start));
    let verb = lower.strip_prefix("i'm ").and_then(|rest| rest.split(' ').next());
    let is_doing =
        verb.is_some_and(|verb| verb.ends_with("ing") && !["leaving", "stopping", "waiting"].contains(&verb));
    last.ends_with([':', '：']) || is_doing || opens_so && !lower.starts_with("let me know")
}

/// The first sentence of `words` that speaks of a failure.
pub fn on_a_failure(words: &str) -> Option<String> {
    const SIGNS: [&str; 9] = ["fail", "error", "unrelated", "pre-exist", "reject", "エラー", "失敗", "失败", "错误"];
    let lines = sentences(words).map(outline::prose);
    lines.take(6).find(|sentence| SIGNS.iter().any(|sign| sentence.to_lowercase().contains(sign)))
}

/// The numbered items, headings and table rows of `answer`, each with its first line.
pub fn numbered_items(answer: &str) -> Vec<(u8, String)> {
    let item = |line: &str| {
        let bare = line.trim_start_matches(['#', '*', '|', ' ']);
        let (digits, rest) = bare.split_at(bare.find(|c: char| !c.is_ascii_digit())?);
        let words = rest.strip_prefix(". ").or(rest.strip_prefix(") ")).or(rest.strip_prefix(" | "))?;
        Some((digits.parse().ok()?, text::collapse(words.replace("**", "").trim_end_matches(['|', ' ']))))
    };
    answer.lines().filter_map(item).collect()
}

/// At most about `most` bytes of `words` on one line: the end, and as much of the start as there is room for.
pub fn start_and_end(words: &str, most: usize) -> String {
    let words = text::collapse(words);
    if words.len() <= most {
        return words;
    }
    let start = &words[..words.floor_char_boundary(most / 2)];
    let start = start.rsplit_once(' ').map_or(start, |(whole, _)| whole);
    format!("{} {}", without_lone_mark(start, start.rfind('`')), end_of(&words, most / 2))
}

/// The last `most` bytes or so, from the start of a sentence where one begins in them.
pub fn end_of(words: &str, most: usize) -> String {
    if words.len() <= most {
        return words.to_owned();
    }
    let end = &words[words.ceil_char_boundary(words.len() - most)..];
    let sentence = end.split_once(". ").map(|(_, rest)| rest).filter(|rest| rest.len() > most / 3);
    let end = sentence.or(end.split_once(' ').map(|(_, rest)| rest)).unwrap_or(end);
    format!("{GAP} {}", without_lone_mark(end, end.find('`')))
}

/// A cut inside a code span leaves one backtick, at `mark`, which would pair with the next span's.
fn without_lone_mark(part: &str, mark: Option<usize>) -> String {
    let lone = mark.filter(|_| part.matches('`').count() % 2 == 1);
    lone.map_or_else(|| part.to_owned(), |at| format!("{}{}", &part[..at], &part[at + 1..]))
}

/// About `most` bytes of an answer, as Markdown. Whole blocks are kept from its start and from its end, where an
/// agent says what is left to do. Code and tables go first.
pub fn excerpt(answer: &str, most: usize) -> String {
    if answer.len() <= most {
        return answer.to_owned();
    }
    let blocks = blocks(answer);
    let source = |at: usize| answer[blocks[at].1.clone()].trim_end();
    let worth_room: Vec<usize> =
        (0..blocks.len()).filter(|&at| blocks[at].0 != Kind::Exhibit || source(at).len() <= most / 5).collect();
    let share = most / 2;
    let [first, .., last] = &worth_room[..] else {
        return start_and_end(worth_room.first().map_or(answer, |&only| source(only)), most);
    };
    let mut kept: Vec<Option<String>> = vec![None; blocks.len()];
    for &at in [first, last] {
        kept[at] =
            Some(if source(at).len() <= share { source(at).to_owned() } else { start_and_end(source(at), share) });
    }
    let mut room = most.saturating_sub(kept.iter().flatten().map(String::len).sum());
    let mut take = |at: &usize, reserve: usize| {
        room.checked_sub(source(*at).len() + reserve).map(|left| room = left + reserve).is_some()
    };
    let middle = &worth_room[1..worth_room.len() - 1];
    let of_end = middle.iter().rev().take_while(|at| take(at, share)).count();
    let (before, end) = middle.split_at(middle.len() - of_end);
    let start = &before[..before.iter().take_while(|at| take(at, 0)).count()];
    // The last items of a list say little without the line that leads to them.
    let strays = if start.len() < before.len() && end.iter().any(|&at| blocks[at].0 != Kind::Item) {
        end.iter().take_while(|&&at| blocks[at].0 == Kind::Item).count()
    } else {
        0
    };
    for &at in start.iter().chain(&end[strays..]) {
        kept[at] = Some(source(at).to_owned());
    }
    // Nor does a heading, or a line that leads to something, once that is gone.
    for at in (first + 1..*last).rev() {
        let leads = blocks[at].0 == Kind::Heading || source(at).trim_end_matches('*').ends_with(':');
        if leads && kept[at + 1].is_none() {
            kept[at] = None;
        }
    }
    joined(
        kept.iter()
            .zip(&blocks)
            .map(|(words, (kind, _))| words.as_deref().map_or((GAP, Kind::Prose), |words| (words, *kind)))
            .collect(),
    )
}

fn joined(mut blocks: Vec<(&str, Kind)>) -> String {
    blocks.dedup_by(|next, kept| (next.0, kept.0) == (GAP, GAP));
    let mut out = String::new();
    for (at, (words, kind)) in blocks.iter().enumerate() {
        let gap = at
            .checked_sub(1)
            .map(|before| if (blocks[before].1, *kind) == (Kind::Item, Kind::Item) { "\n" } else { "\n\n" });
        out.extend(gap.into_iter().chain([*words]));
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closing_question_comes_with_its_options() {
        for (answer, question) in [
            ("Done.\n\nShall I **push** it?", "Shall I push it?"),
            (
                "Done.\n\nWhich one?\n\n1. Metres\n2. Feet\n\nI would take metres.",
                "Which one? 1. Metres 2. Feet I would take metres.",
            ),
            ("Done.\n\nTwo things:\n- Which port?\n- Which day?", "Two things: - Which port? - Which day?"),
            ("できました。続けますか？", "できました。続けますか？"),
        ] {
            assert_eq!(closing_question(answer).as_deref(), Some(question));
        }
    }

    #[test]
    fn a_question_in_passing_is_not_one_to_answer() {
        let explained = format!("Why did it fail? {}", "The feed was late. ".repeat(20));
        for answer in
            [&explained, "Use `a ? b : c`.", "See https://x.example/?q=1", "## Why?\n\nRounding.", "```\nok?\n```"]
        {
            assert_eq!(closing_question(answer), None, "{answer}");
        }
    }

    #[test]
    fn a_cut_inside_a_code_span_leaves_no_lone_backtick() {
        let words = "Ran `cargo test --all --locked` and much else, then `git push -u origin fares` to `ci`";
        assert_eq!(start_and_end(words, 44), "Ran cargo test --all … origin fares to `ci`");
    }

    #[test]
    fn an_excerpt_keeps_both_ends_and_whole_blocks() {
        let middle = format!("```\n{}```\n\n{}", "code\n".repeat(100), "- An item of the middle\n".repeat(40));
        let short = excerpt(&format!("It works.\n\n{middle}\nNext: the print view."), 300);
        assert!(
            short.starts_with("It works.\n\n…\n\n- An item") && short.ends_with("Next: the print view."),
            "{short}"
        );
        assert!(short.len() < 350 && !short.contains("```"));
        let one_block = excerpt(&format!("First. {}Last.", "More of it. ".repeat(100)), 200);
        assert!(
            one_block.starts_with("First.") && one_block.ends_with("Last.") && one_block.len() < 220,
            "{one_block}"
        );
    }
}
