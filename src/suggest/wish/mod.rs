//! Telling whether words say how to work in general. A message is scored by a logistic regression over its form:
//! how it is put, and not what it is about, so that no project's own words count.

#[cfg(test)]
mod refit;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use unicode_width::UnicodeWidthStr;

use super::{read_weights, tokens};
use crate::agents;
use crate::model::task::is_go_ahead;
use crate::text::{self, is_cjk};

/// A longer message is a task, or something pasted.
const MOST_CHARACTERS: usize = 600;
const MOST_LINES: usize = 9;
/// A longer message is about one task, whatever it says of "always".
const RULE_BYTES: usize = 240;
/// The score from which a brief message reads like a rule.
const RULE_FROM: f32 = 0.6;
/// A message of more cells is suggested by its sentences that have this score.
const EXCERPT_WIDTH: usize = 160;
const EXCERPT_FROM: f32 = 0.4;
/// Added to the log-odds of a message that states a rule or asks for one outright, and taken from those of one that
/// limits itself to the moment. The labelled messages have too few of either to fit a weight.
const OUTRIGHT: f32 = 3.0;

/// Turns of phrase that say how to work. A `.` stands for the start or the end of a clause.
const PHRASES: [(&str, &str); 10] = [
    (
        "always",
        "always|never|ever|every|everywhere|from now on|going forward|in future|whenever|wherever|as a rule|in general|\
         必ず|常に|今後|毎回",
    ),
    (
        "prefers",
        "prefer|rather|id like|stick to|stick with|convention|conventions|style|best practice|best practices|consistent|\
         standard|standards|guidelines|better to|統一",
    ),
    (
        "reminds",
        "make sure|ensure|be sure|. remember|please remember|keep in mind|dont forget|ようにして|忘れず|注意して|记得",
    ),
    ("should", "should|shouldnt|must|べき|应该"),
    (
        "forbids",
        ". dont|. do not|. avoid|. stop|lets avoid|lets not|we not|dont want|please dont|please do not|no need|dont need|\
         unnecessary|without|ないで|やめて|禁止|不要|避け|지 마",
    ),
    (
        "whenever",
        "when done|once done|when necessary|when needed|as you go|on the go|after each|for each|to each|before|when you|\
         until|if possible|when it|if necessary|along the way|first .|ときは|場合は|があれば",
    ),
    ("keep", "keep"),
    ("use", ". use|please use|we use|to use|lets use|be using|を使って"),
    ("instead", "instead|not as|rather than|ではなく|じゃなく|にしてください"),
    ("degree", "too|not enough|shorter|only|less|すぎ|過ぎ"),
];
const MUSES: &str = "maybe|perhaps|might|not sure|do you think|your thoughts|your opinion|should we|でしょうか";
/// Other signs, for or against.
const SIGNS: [(&str, &str); 5] = [
    ("muses", MUSES),
    (
        "reproaches",
        "why are we|why are you|why did you|why do we|why do you|why arent|why is|why not|why didnt|you didnt|you forgot|\
         did you|did we|have we|have you|need to|ませんか",
    ),
    ("upkeep", "test|tests|docs|documentation|readme|changelog|lint|linter|テスト"),
    ("points", "this|that|these|here|now"),
    ("reports", "was|were|did|got|seems|failing|failed|still|error|エラー"),
];
const STATES_A_RULE: &str = ". always|. never|. prefer|please always|please never|we always|we never|should always|\
    should never|must always|must never|from now on|going forward|. in future|. in the future|as a rule|every time you|whenever you|dont ever|\
    ab jetzt|ab sofort|désormais|dorénavant|a partir de ahora|de agora em diante|以后|永远|总是|每次|今後|常に|必ず|항상|앞으로|절대|一律";
const IS_FOR_NOW: &str = "yet|for now|this time|right now|never mind|今回は|とりあえず|暂时";
/// Asking for a rule takes a word of each of these two lists. An agent's own instruction file counts as one of the first.
const RULE_BOOKS: &str = "agents md|a rule|this rule|the rules|your rules|to memory|your memory|\
    regel|regeln|règle|règles|regla|reglas|regra|regras|ルールに|ルールと|ルール化|规则|規則に|규칙";
const WRITES_DOWN: &str = "add|put|write|save|record|note|mention|document|make it|make this|make that|hinzu|schreib|\
    ajoute|ajouter|añade|agrega|adicione|追加|追記|書いて|記載|加えて|化して|添加|写进|写入|加入|추가|적어";
/// Asking for one takes no more than this.
const MEMORISES: &str = ". remember this|. remember that|memorize|memorise|覚えておいて|记住|기억해";
const ASKS_OF_THE_PAST: &str = "do you remember|do you recall|can you remember|can you recall|remember when|remember what|\
    remember which|remember how|remind me|what did we|which did we|覚えていますか|覚えてる|还记得";
/// A question in the form of a request.
const ASKS_TO_BE_TOLD: &str = "教えて|告诉我|알려";
const ORDERS: &str = "use keep make do write run add create put prefer avoid reply respond commit open check follow \
    remember ask update remove log";
const ASKING: &str = "what why how where is are does did which";
/// The steps that any work ends in.
const ROUTINE: &str = "commit push pull merge rebase amend squash branch main master origin upstream remote pr open draft \
    review comment publish deploy release ship tag stage git gh checkout switch fetch conflict issue ci コミット プッシュ \
    マージ ブランチ プルリク レビュー コードレビュー 公開 指摘 提交 推送 合并 커밋 푸시";
const FAILS: &str = "failed|failing|fails|crashed|crashes|broken|broke|is red|errored|has warning|has warnings|has a warning|has errors|has an error|失敗|エラーが|失败|报错";
const ASKS_FOR_SOMETHING: &str = "you|please|should|fix|must|never|always|dont|before|can we|lets|ください";

/// What only an instruction says, wherever in an item of an instruction file it stands.
const OBLIGES: &str = "must|mustnt|should|shouldnt|do not|dont|. never|. always|. prefer|. avoid|. ensure|make sure|\
    required to|not allowed|is forbidden|immer|niemals|muss|müssen|toujours|jamais|doit|siempre|nunca|debe|sempre|deve|\
    всегда|никогда|нельзя|必ず|禁止|ください|べき|ないこと|すること|てはならない|てはいけない|必须|不要|不得|务必|应该|\
    반드시|하세요|금지|지 마";
/// Verbs that open an instruction, and seldom a noun phrase.
const IMPERATIVES: &str = "add adopt annotate answer apply ask assume bump call capture check choose cite clean clear \
    close commit configure confirm consider consult convert copy cover create declare default define delegate delete \
    deploy describe disable discuss do document edit enable encrypt end escape explain export extract fail favor favour \
    fetch finish fix flag follow format generate give group handle hash implement import include indent inform install \
    investigate keep lead leave let limit lint load log maintain make mark match mention merge minimize mock move name \
    never no notify omit only open pass pick pin place prefix preserve prioritize propose provide publish pull push put \
    raise read rebase record refactor refer regenerate register reject remember remove rename replace reply report \
    request require reserve resolve respect respond return reuse review round run sanitize save say separate set show \
    skip sort speak split squash start stay stick stop store summarize tell test think throw touch track translate treat \
    trust try type update use validate verify wait warn work wrap write \
    verwende nutze schreibe benutze utilise utilisez écris évite usa utiliza escribe evita escreva evite";

struct Clauses<'a> {
    text: &'a str,
    all: Vec<Vec<String>>,
    /// ` . no . use metres . `
    spaced: String,
}

impl<'a> Clauses<'a> {
    fn of(text: &'a str) -> Self {
        let text = text[..text.char_indices().nth(MOST_CHARACTERS).map_or(text.len(), |(at, _)| at)].trim();
        let all = tokens::clauses(text);
        let spaced = all.iter().map(|clause| format!(" . {}", clause.join(" "))).collect::<String>() + " . ";
        Self { text, all, spaced }
    }

    /// Whether it has one of `phrases`, as whole words. Scripts without spaces have no such thing.
    fn has(&self, phrases: &str) -> bool {
        let spaced = &self.spaced;
        phrases.split('|').any(|phrase| {
            let is_whole = |at: usize| spaced[..at].ends_with(' ') && spaced[at + phrase.len()..].starts_with(' ');
            spaced.contains(phrase)
                && (phrase.starts_with(is_cjk) || spaced.match_indices(phrase).any(|(at, _)| is_whole(at)))
        })
    }

    fn asks_for_a_rule(&self) -> bool {
        static OWN_FILES: LazyLock<String> =
            LazyLock::new(|| text::join(agents::ALL.iter().map(|agent| format!("{} md", agent.name())), "|"));
        let names_rules = self.has(RULE_BOOKS) || self.has(&OWN_FILES);
        (names_rules && self.has(WRITES_DOWN) || self.has(MEMORISES)) && !self.has(MUSES)
    }

    fn reports_a_failure(&self) -> bool {
        self.has(FAILS) && !self.has(ASKS_FOR_SOMETHING)
    }

    /// "Don't …", with nothing in that clause that ties it to the moment.
    fn opens_forbidding(&self) -> bool {
        let start = self.spaced.trim_start_matches(" . no .").trim_start_matches(" .").trim_start_matches(" please");
        let mut words = start.split(' ').take_while(|word| *word != ".");
        [" dont ", " do not ", " 不要", " 别"].iter().any(|opening| start.starts_with(opening))
            && !words.any(|word| text::has("this that these it now here just worry", word))
    }

    fn is_question(&self) -> bool {
        self.text.ends_with(['?', '？']) || self.has(ASKS_TO_BE_TOLD)
    }
}

/// How a message is put.
#[derive(Debug)]
pub struct Form {
    /// The names of the features that it has.
    pub features: Vec<&'static str>,
    /// What is added to its log-odds beside their weights.
    offset: f32,
}

impl Form {
    pub fn of(message: &str) -> Self {
        let clauses = Clauses::of(message);
        let text = clauses.text;
        let found = |list: &[(&'static str, &str)]| -> Vec<&'static str> {
            list.iter().filter(|(_, phrases)| clauses.has(phrases)).map(|(name, _)| *name).collect()
        };
        let phrases = found(&PHRASES);
        let is_order = |clause: &&Vec<String>| {
            let softened = usize::from(matches!(&*clause[0], "please" | "lets" | "just"));
            clause.len() > 2 && text::has(ORDERS, &clause[softened])
        };
        let orders = clauses.all.iter().filter(is_order).count();
        let names_code = text.contains('`')
            || text.as_bytes().windows(3).any(|bytes| {
                bytes[0].is_ascii_alphanumeric() && b"/._".contains(&bytes[1]) && bytes[2].is_ascii_alphanumeric()
                    || bytes[0].is_ascii_lowercase() && bytes[1].is_ascii_uppercase()
            });
        let length = match text.chars().map(|c| 1 + usize::from(is_cjk(c))).sum() {
            ..=20_usize => "tiny",
            21..=40 => "short",
            41..=140 => "medium",
            141..=300 => "long",
            301..MOST_CHARACTERS => "very-long",
            _ => "pasted",
        };
        let shape = [
            (true, "bias"),
            (true, length),
            (!phrases.is_empty(), "one-phrase"),
            (phrases.len() >= 2, "two-phrases"),
            (orders >= 1, "one-order"),
            (orders >= 2, "two-orders"),
            (clauses.is_question(), "question"),
            (clauses.all.first().is_some_and(|first| text::has(ASKING, &first[0])), "asks"),
            (text.contains(|c: char| c.is_ascii_digit()), "number"),
            (names_code, "code"),
            (text.contains("://"), "link"),
            (text.lines().nth(4).is_some(), "many-lines"),
            (is_routine(text), "routine"),
        ];
        let shape = shape.into_iter().filter_map(|(has, name)| has.then_some(name));
        let states_a_rule = clauses.has(STATES_A_RULE) && !text.contains(['?', '？']) && text.len() <= RULE_BYTES;
        let asks_for_a_rule = clauses.asks_for_a_rule();
        let offset = match (asks_for_a_rule, clauses.has(IS_FOR_NOW), states_a_rule) {
            (true, ..) => 1.25 * OUTRIGHT,
            (_, true, _) => -OUTRIGHT,
            (.., true) => OUTRIGHT,
            _ if clauses.opens_forbidding() => OUTRIGHT / 2.0,
            _ if clauses.reports_a_failure() => -OUTRIGHT / 2.0,
            _ => 0.0,
        };
        Self { features: shape.chain(found(&SIGNS)).chain(phrases).collect(), offset }
    }

    pub fn score(&self, weights: &HashMap<String, f32>) -> f32 {
        let fitted: f32 = self.features.iter().filter_map(|name| weights.get(*name)).sum();
        1.0 / (1.0 + (-fitted - self.offset).exp())
    }
}

/// How likely a message is to say a standing wish, from 0 to 1.
pub fn score(message: &str) -> f32 {
    static WEIGHTS: LazyLock<HashMap<String, f32>> =
        LazyLock::new(|| read_weights(include_str!("../../../assets/wish.tsv")));
    if could_be_one(message) { Form::of(message).score(&WEIGHTS) } else { 0.0 }
}

/// It says "always" or the like, or asks for a rule.
pub fn is_outright(message: &str) -> bool {
    Form::of(message).offset >= OUTRIGHT
}

/// Brief, and about all cases: "Never …", or "Don't …" with nothing that ties it to the moment.
pub fn reads_like_a_rule(message: &str) -> bool {
    message.len() <= RULE_BYTES && !message.ends_with(['?', '？']) && score(message) >= RULE_FROM
}

/// The sentences of a long message that hold its wish, or all of it where none stands out.
pub fn excerpt(message: &str) -> &str {
    let sentences: Vec<&str> = tokens::sentences(message).collect();
    let is_wish = |sentence: &&str| score(sentence) >= EXCERPT_FROM;
    let span = sentences.iter().position(is_wish).zip(sentences.iter().rposition(is_wish));
    let Some((first, last)) = span.filter(|_| message.width() > EXCERPT_WIDTH) else { return message };
    // "Add that to the rules" means the sentence before it.
    let opening = Clauses::of(sentences[first]);
    let first = first.saturating_sub(usize::from(opening.asks_for_a_rule() || opening.has("this|that|it|them")));
    let offset = |part: &str| part.as_ptr().addr() - message.as_ptr().addr();
    &message[offset(sentences[first])..offset(sentences[last]) + sentences[last].len()]
}

/// Not a go-ahead, a long request, a question about the past, or a line from a log or a shell.
pub fn could_be_one(message: &str) -> bool {
    let is_short = message.chars().nth(MOST_CHARACTERS).is_none() && message.lines().nth(MOST_LINES).is_none();
    is_short && !is_go_ahead(message) && !tokens::is_pasted(message) && !Clauses::of(message).has(ASKS_OF_THE_PAST)
}

/// "commit and push": it asks for a step of the workflow, and says nothing of how or when that is to be done.
pub fn is_routine(message: &str) -> bool {
    static STEPS: LazyLock<HashSet<String>> = LazyLock::new(|| ROUTINE.split_whitespace().map(tokens::stem).collect());
    let terms = tokens::terms(message);
    let (steps, others): (Vec<_>, Vec<_>) =
        terms.iter().filter(|term| !term.is_general).partition(|term| STEPS.contains(&term.stem));
    let says_how = || {
        let clauses = Clauses::of(message);
        PHRASES[..6].iter().any(|(_, phrases)| clauses.has(phrases))
    };
    2 * steps.len() > 3 * others.len() && !says_how()
}

/// "the linter crashed": it says that something failed, and asks for nothing.
pub fn reports_a_failure(sentence: &str) -> bool {
    Clauses::of(sentence).reports_a_failure()
}

/// Whether an item of an instruction file tells the agent what to do or avoid, as against stating a fact or listing
/// a command. A paragraph must say "must", "never" or the like, since most prose describes.
pub fn instructs(item: &str, is_paragraph: bool) -> bool {
    let (label, rest) = split_label(item);
    let prose = |words: &str| words.split('`').step_by(2).collect::<Vec<_>>().join(" code ");
    if Clauses::of(&prose(item).replace("**", " ")).has(OBLIGES)
        || tokens::forbids_what_follows(label) && !rest.is_empty()
    {
        return true;
    }
    let names_code = |words: &str| words.starts_with(['`', '[']) || words.starts_with("http");
    let is_entry =
        names_code(label.trim_start_matches('*')) || rest.starts_with('`') && rest.trim_end_matches('.').ends_with('`');
    // A short label names a subject, whatever its first word: "Test runner: …".
    let label = if rest.is_empty() || label.split(' ').count() > 2 { label } else { "" };
    !is_paragraph
        && !is_entry
        && !rest.starts_with("http")
        && [label, rest].into_iter().flat_map(tokens::sentences).any(|sentence| is_imperative(&prose(sentence)))
}

/// "**Label** — the rest", or all of it as the label. A task list's box is no part of either.
fn split_label(item: &str) -> (&str, &str) {
    let item = ["[ ] ", "[x] "].iter().find_map(|tick| item.strip_prefix(tick)).unwrap_or(item);
    let splits = [":** ", ": ", " - ", " — ", " – ", "："].into_iter().filter_map(|mark| item.split_once(mark));
    splits.min_by_key(|(label, _)| label.len()).unwrap_or((item, ""))
}

fn is_imperative(sentence: &str) -> bool {
    // A Japanese instruction ends in a plain verb. A description ends in a passive, a state or a noun.
    let end = sentence.trim_end_matches(|c: char| !c.is_alphanumeric());
    if end.ends_with(['る', 'う', 'く', 'む', 'ぶ']) || end.ends_with("ない") {
        return !["れる", "ある", "いる", "なる", "できる", "れない", "できない"]
            .iter()
            .any(|ending| end.ends_with(ending));
    }
    let clauses = tokens::clauses(sentence);
    let is_condition = |clause: &&Vec<String>| text::has("if when before after for in on once while", &clause[0]);
    let main = clauses.iter().find(|clause| !is_condition(clause));
    main.is_some_and(|clause| clause.len() > 1 && text::has(IMPERATIVES, &clause[0]))
}
