//! What an instruction file says: our block and its rules, and the list items that people wrote around it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use super::outline::{BEGIN, END, Outline, Passage};
use crate::model::id::RuleId;
use crate::text;

/// A longer line says something of its own, even if a list follows it.
const LEAD_IN_WORDS: usize = 5;
const FORBIDDING: [&str; 8] = ["never", "not", "don't", "don'ts", "avoid", "forbidden", "prohibited", "banned"];

#[derive(Clone, Debug)]
pub struct Item {
    pub id: RuleId,
    pub words: String,
    pub line: u64,
    /// Whole lines.
    pub bytes: Range<usize>,
    pub is_paragraph: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Items {
    pub all: Vec<Item>,
    first_by_id: HashMap<RuleId, usize>,
}

impl Items {
    fn of(all: Vec<Item>) -> Self {
        Self { first_by_id: all.iter().enumerate().rev().map(|(at, item)| (item.id, at)).collect(), all }
    }

    pub fn get(&self, id: RuleId) -> Option<&Item> {
        self.first_by_id.get(&id).map(|&at| &self.all[at])
    }
}

/// The whole lines of the two markers.
#[derive(Clone, Debug)]
pub struct Block {
    pub begin: Range<usize>,
    pub end: Range<usize>,
}

impl Block {
    pub fn bytes(&self) -> Range<usize> {
        self.begin.start..self.end.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Conflict,
    NoEndMarker,
    StrayMarker,
    Unclosed,
}

impl Damage {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Conflict => "it has merge-conflict markers",
            Self::NoEndMarker => "the dwp-tui block has no end marker",
            Self::StrayMarker => "the dwp-tui markers are not one begin followed by one end",
            Self::Unclosed => "a code fence or a comment is never closed, and would swallow the dwp-tui block",
        }
    }
}

#[derive(Debug, Default)]
pub struct Document {
    pub source: String,
    pub outline: Outline,
    pub block: Option<Block>,
    /// Why no rule can be added, and on which line.
    pub damage: Option<(Damage, u64)>,
    /// All that is in the block, and any line elsewhere that carries an id of ours.
    pub rules: Items,
    hand_written: OnceLock<Items>,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Document {
    pub fn read(source: &str) -> Self {
        let source = &*text::lines::without_lone_returns(source);
        let outline = Outline::of(source);
        let (block, damage) = match &outline.markers[..] {
            [] => (None, outline.unclosed.map(|at| (Damage::Unclosed, at))),
            [(BEGIN, begin), (END, end)] => (Some(Block { begin: begin.clone(), end: end.clone() }), None),
            [(BEGIN, begin)] => (None, Some((Damage::NoEndMarker, begin.start))),
            [(BEGIN, _), (END, _), (_, stray), ..] | [(BEGIN, _), (_, stray), ..] | [(_, stray), ..] => {
                (None, Some((Damage::StrayMarker, stray.start)))
            }
        };
        let damage = outline.conflict.map(|at| (Damage::Conflict, at)).or(damage);
        let damage = damage.map(|(damage, at)| (damage, text::lines::line_at(source, at)));
        let mut document = Self { source: source.to_owned(), outline, block, damage, ..Self::default() };
        document.rules = Items::of(document.find_rules());
        document
    }

    fn is_in_block(&self, passage: &Passage) -> bool {
        self.block.as_ref().is_some_and(|block| block.bytes().contains(&passage.bytes.start))
    }

    fn find_rules(&self) -> Vec<Item> {
        let is_rule = |passage: &&Passage| passage.id.is_some() || passage.depth <= 1 && self.is_in_block(passage);
        let passages: Vec<&Passage> = self.outline.passages.iter().filter(is_rule).collect();
        // Each side of a merge conflict is one person's view, and neither is a rule until it is settled.
        let ends = ["\n>>>>>>>", "\r>>>>>>>"].into_iter().filter_map(|marker| self.source.rfind(marker));
        let conflict =
            self.outline.conflict.map(|at| at..ends.max().filter(|end| *end > at).unwrap_or(self.source.len()));
        let is_disputed = |passage: &&Passage| {
            conflict
                .as_ref()
                .is_some_and(|conflict| passage.bytes.start <= conflict.end && conflict.start < passage.bytes.end)
        };
        if passages.iter().any(is_disputed) {
            return Vec::new();
        }
        let mut line_at = text::lines::line_counter(&self.source);
        let rules = passages.iter().enumerate().filter_map(|(at, passage)| {
            // Indenting can put another rule, or a marker, inside this one.
            let markers = &self.outline.markers;
            let next_marker = markers.get(markers.partition_point(|(_, line)| line.start <= passage.bytes.start));
            let ends = [passages.get(at + 1).map(|next| next.bytes.start), next_marker.map(|(_, line)| line.start)];
            let bytes = passage.bytes.start..ends.into_iter().flatten().fold(passage.bytes.end, usize::min);
            let words = self.words(bytes.clone(), passage.id.as_ref().map(|(_, comment)| comment));
            let is_readable = !is_comment(&words) && !words.is_empty();
            is_readable.then(|| Item {
                id: passage.id.as_ref().map_or_else(|| RuleId::of(&words), |(id, _)| *id),
                words: text::safe_line(&words),
                line: line_at(bytes.start),
                is_paragraph: passage.depth == 0,
                bytes,
            })
        });
        rules.collect()
    }

    /// The list items and paragraphs outside our block. They are worked out when first asked for, which the hook never does.
    pub fn hand_written(&self) -> &Items {
        self.hand_written.get_or_init(|| {
            let is_theirs = |passage: &&Passage| passage.id.is_none() && !self.is_in_block(passage);
            let mut line_at = text::lines::line_counter(&self.source);
            let mut lead_in = (0..0, None);
            let passages = self.outline.passages.iter().filter(is_theirs);
            let items = passages.filter_map(|passage| {
                let bytes = passage.bytes.start..passage.nested.unwrap_or(passage.bytes.end);
                let own = self.words(bytes.clone(), None);
                let leads_into_list = own.trim_end_matches(['*', '_']).ends_with(':')
                    && self.source[bytes.end..].trim_start().starts_with(starts_item)
                    && (passage.nested.is_some() || passage.depth == 0 && own.split(' ').count() <= LEAD_IN_WORDS);
                if leads_into_list {
                    return None;
                }
                if lead_in.0 != passage.lead_in {
                    lead_in = (passage.lead_in.clone(), self.prohibition_over(passage));
                }
                let prohibition = lead_in.1.as_ref().filter(|_| passage.depth > 0);
                if own.is_empty() || !passage.has_prose && prohibition.is_none() {
                    return None;
                }
                let words = prohibition.map_or(own.clone(), |prohibition| format!("{prohibition}: {own}"));
                Some(Item {
                    id: RuleId::of(&words),
                    words: text::safe_line(&words),
                    line: line_at(bytes.start),
                    is_paragraph: passage.depth == 0,
                    bytes,
                })
            });
            Items::of(items.collect())
        })
    }

    /// That of its list's lead-in or, where that is the one sentence under a heading, of the heading.
    fn prohibition_over(&self, passage: &Passage) -> Option<String> {
        let Passage { lead_in, heading, .. } = passage;
        let follows_heading = self.source.get(heading.end..lead_in.start).is_some_and(|gap| gap.trim().is_empty());
        // "Instead:" and "Do:" turn the heading round.
        let is_sentence = self.source[lead_in.clone()].split_whitespace().count() > 3
            && !self.source[lead_in.clone()].to_lowercase().contains("instead");
        let of_heading = || self.prohibition(heading.clone()).filter(|_| follows_heading && is_sentence);
        self.prohibition(lead_in.clone()).or_else(of_heading)
    }

    /// A short lead-in such as "Never:", without which the items under it would say the opposite.
    fn prohibition(&self, lead_in: Range<usize>) -> Option<String> {
        let words = self.words(lead_in, None);
        let is_lead_in = words.starts_with('#') || words.trim_end_matches(['*', '_']).ends_with(':');
        let words = words.trim_matches(|c: char| !c.is_alphanumeric());
        let lowercase = words.to_lowercase().replace('’', "'");
        let forbids = |word: &str| FORBIDDING.contains(&word.trim_matches('*')) || word.contains("禁止");
        let is_short = lowercase.split(' ').count() <= LEAD_IN_WORDS;
        (is_lead_in && is_short && lowercase.split(' ').any(forbids)).then(|| words.to_owned())
    }

    /// The source on one line, without its bullet, its escapes and `comment`. Links and emphasis stay as written.
    fn words(&self, bytes: Range<usize>, comment: Option<&Range<usize>>) -> String {
        let is_kept = |at: usize| {
            self.outline.escapes.binary_search(&at).is_err() && comment.is_none_or(|comment| !comment.contains(&at))
        };
        let start = bytes.start + bullet_length(&self.source[bytes.clone()]);
        let kept = self.source[start..bytes.end].char_indices().filter(|(at, _)| is_kept(start + at));
        text::collapse(&kept.map(|(_, c)| c).collect::<String>()).replace("<\\!--", "<!--")
    }

    /// Whether its opening says that a program writes it.
    pub fn is_generated(&self) -> bool {
        let is_notice = |block: &str| {
            let has = |text: &str, phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
            if block.starts_with("<!--") {
                // Ruler and its like only name the file that each part was copied from.
                return has(block, &["generated", "do not edit", "don't edit", "source: ."]);
            }
            // Prose may speak of other files that are generated.
            let plain = block.trim_start_matches(|c: char| !c.is_alphanumeric());
            ["generated by", "generated from", "generated file", "auto-generated", "autogenerated"]
                .iter()
                .any(|start| plain.starts_with(start))
                || has(block, &["do not edit this", "do not edit it", "do not edit directly", "do not edit manually"])
                || block
                    .split(". ")
                    .any(|sentence| has(sentence, &["this file is", "this file was"]) && sentence.contains("generated"))
        };
        self.outline.opening.iter().any(|bytes| is_notice(&self.source[bytes.clone()].to_lowercase()))
    }
}

fn is_comment(words: &str) -> bool {
    words.starts_with("<!--") && words.ends_with("-->")
}

fn starts_item(c: char) -> bool {
    matches!(c, '-' | '*' | '+' | '0'..='9')
}

/// How much of `lines` is an indent and a bullet or a number.
fn bullet_length(lines: &str) -> usize {
    let item = lines.trim_start();
    let mark = item.split_whitespace().next().unwrap_or_default();
    let is_bullet = ["-", "*", "+"].contains(&mark)
        || mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    if is_bullet { lines.len() - item.len() + mark.len() } else { 0 }
}
