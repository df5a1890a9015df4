//! Secrets that have their name beside them.

use std::ops::Range;

use super::names::{self, Kind, Name, is_in};
use super::value::{Look, Value};

/// Longest first, where one starts like another.
const SIGNS: [&str; 14] = [":=", "=>", "===", "==", "?=", "=", "＝", ":", "：", "->", "<-", "→", "- ", "— "];
/// The words that link a name to its value, in the languages of the names.
const VERBS: &str = "is are was to as be ist lautet es est é è är er to это là adalah";
const CJK_VERBS: [&str; 9] = ["是", "为", "為", "は", "を", "는", "은", "가", "를"];
/// The words that link a value to the name after it: "use … as the password".
const LINKS_BACK: &str = "as is was for als ist comme est como es é come";
/// A name before any other word is part of a longer one: "… is the password reset".
const AFTER_A_NAME: &str = "for on in to at of and but or so if when with now then there here too instead please";
/// How many words may stand between a name and its value: "the password for the staging box is …".
const MOST_WORDS_BETWEEN: usize = 6;

/// How a value is tied to its name, from the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tie {
    /// Later in the sentence, after a sign or a verb.
    Nearby,
    /// Straight after it, or after a verb or a comma.
    Beside,
    /// After `:`, or an `=` with spaces around it, where prose and code put other things too.
    Labelled,
    /// As a setting or a literal.
    Assigned,
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut hidden_to = 0;
    for name in names::all_in(text) {
        if name.range.start < hidden_to {
            continue;
        }
        let mut values = values_of(&name, text).into_iter();
        if let Some((value, _)) = values.find(|(value, tie)| is_secret(&name, value, *tie)) {
            hidden_to = value.range.end;
            found.push(value.range);
        }
        let earlier = value_before(&name, text).filter(|value| is_secret(&name, value, Tie::Beside));
        found.extend(earlier.map(|value| value.range));
    }
}

fn is_secret(name: &Name, value: &Value, tie: Tie) -> bool {
    let (least_look, least_length) = match (name.kind, tie) {
        (Kind::Password | Kind::Secret, Tie::Assigned) => (Look::Words, 3),
        (Kind::Password | Kind::Secret, Tie::Labelled) => (Look::Mixed, 4),
        (Kind::Password, Tie::Beside | Tie::Nearby) => (Look::Mixed, 6),
        (Kind::Secret, Tie::Beside) => (Look::Mixed, 10),
        (Kind::Token, Tie::Assigned | Tie::Labelled) => (Look::Mixed, 6),
        (Kind::Secret, Tie::Nearby) | (Kind::Token, Tie::Beside) => (Look::Hex, 16),
        (Kind::Token, Tie::Nearby) | (Kind::Key, _) => (Look::Random, 16),
    };
    let look = value.look();
    // Many keys are 32 hex digits, and no commit is.
    if look == Look::Hex && value.text.len() == 32 && !is_in("session sig signature", name.word) {
        return true;
    }
    let is_count = value.is_number() && name.kind != Kind::Password && value.text.len() < 12;
    // `password=password` passes a variable on, and "Password is required" is a message.
    let is_wording = || match value.text.contains(' ') {
        true => name.kind != Kind::Password || value.text.to_lowercase().contains(&name.word.to_lowercase()),
        false => value.text.eq_ignore_ascii_case(name.text.trim_start_matches('-')),
    };
    let is_loose = matches!(tie, Tie::Nearby | Tie::Beside) || name.kind == Kind::Key;
    let is_commit = look == Look::Hex && tie == Tie::Nearby && value.text.len() == 40;
    let is_brand = || name.kind <= Kind::Token && tie != Tie::Assigned && value.is_brand();
    let is_harmless = || is_count || is_brand() || is_commit || is_wording() || is_loose && value.is_setting();
    look >= least_look && value.text.len() >= least_length && !is_harmless()
}

/// What could be the value of `name`, the likeliest first.
fn values_of<'a>(name: &Name, text: &'a str) -> Vec<(Value<'a>, Tie)> {
    let offset = |rest: &str| text.len() - rest.len();
    let value = |rest: &str| Value::at(text, offset(rest));
    let closed = skip(&text[name.range.end..], &['"', '\'', '`', '\\', '*', ']', '”', '’'], 4);
    let rest = skip_spaces(closed);
    let mut values = Vec::new();

    if let Some(rest) = ["'s ", "’s "].iter().find_map(|is| text[name.range.end..].strip_prefix(is)) {
        return value(rest).map(|value| (value, Tie::Beside)).into_iter().collect();
    }
    let unspaced = |rest: &str| Value::unspaced(text, offset(rest)).filter(|_| name.kind >= Kind::Secret);
    if let Some(content) = closed.strip_prefix('>') {
        let element = value(content).filter(|value| text[value.range.end..].starts_with("</"));
        return element.map(|value| (value, Tie::Assigned)).into_iter().collect();
    }
    values.extend(
        after_type(rest).or_else(|| after_value_label(closed)).and_then(value).map(|value| (value, Tie::Assigned)),
    );
    if rest.starts_with("::") || rest.starts_with("://") {
        return values;
    }
    if let Some(sign) = SIGNS.iter().find(|sign| rest.starts_with(**sign)) {
        let after = &rest[sign.len()..];
        let start = skip_spaces(after.strip_prefix("** ").unwrap_or(after));
        let is_tight = matches!(*sign, "=" | "＝") && closed.len() == rest.len() && start.len() == after.len();
        // What follows a Latin value is taken for the rest of the sentence, unless a number closes it.
        let is_whole =
            |word: &Value| word.ends_in_number() || is_tight && !word.text.starts_with(|c: char| c.is_ascii());
        values.extend(
            unspaced(start).filter(is_whole).map(|word| (word, if is_tight { Tie::Assigned } else { Tie::Labelled })),
        );
        if let Some(next_line) = start.strip_prefix('\n') {
            let below = value(skip_spaces(past_fence(next_line))).filter(|value| !is_next_setting(value, text));
            values.extend(below.map(|value| (value, Tie::Beside)));
        } else if let Some(first) = value(start) {
            let tie = tie_after_sign(name, &first, sign, is_tight, text);
            values.push((first, tie));
            // `Some("…")`, `["…"]`, and the word after a scheme such as `Bearer`.
            values.extend(wrapped(start).and_then(value).map(|value| (value, Tie::Beside)));
        }
        return values;
    }
    if let Some(argument) = rest.strip_prefix([',', '(', '|']).map(skip_spaces).and_then(value) {
        let is_literal = argument.is_quoted || rest.starts_with('|');
        values.extend(is_literal.then_some((argument, Tie::Beside)));
    }
    if closed.len() > rest.len() || !name.word.is_ascii() || rest.starts_with(|c: char| !c.is_ascii()) {
        let verbs = CJK_VERBS.into_iter().chain(["is "]);
        let said = verbs.filter_map(|verb| rest.strip_prefix(verb)).map(skip_spaces).find_map(unspaced);
        let is_one_word = |word: &Value| word.ends_in_number() && word.text.chars().count() <= 16;
        values.extend(said.filter(is_one_word).map(|word| (word, Tie::Beside)));
        in_sentence(name, rest, text, &mut values);
    }
    values
}

/// The value of a sentence that names it afterwards.
fn value_before<'a>(name: &Name, text: &'a str) -> Option<Value<'a>> {
    let (mut before, after) = (&text[..name.range.start], &text[name.range.end..]);
    if name.kind == Kind::Key {
        return None;
    }
    if let Some(value) = before.strip_suffix(['が', 'を']).filter(|_| after.starts_with(['で', 'に', 'と'])) {
        return Value::before(text, value.trim_end_matches(' ').len());
    }
    let next_word = after.strip_prefix(' ').and_then(|rest| rest.split(|c: char| !c.is_alphabetic()).next());
    if next_word.is_some_and(|word| !word.is_empty() && !is_in(AFTER_A_NAME, word)) || after.starts_with([':', '=']) {
        return None;
    }
    // The link may stand before an article and two more words: "as the new admin password".
    for _ in 0..4 {
        let words = before.strip_suffix(' ')?;
        let word = &words[words.len()
            - words.chars().rev().take(24).take_while(|c| c.is_alphabetic()).map(char::len_utf8).sum::<usize>()..];
        before = &words[..words.len() - word.len()];
        if is_in(LINKS_BACK, word) {
            return Value::before(text, before.strip_suffix(' ')?.len());
        }
    }
    None
}

fn tie_after_sign(name: &Name, value: &Value, sign: &str, is_tight: bool, text: &str) -> Tie {
    let (before, after) = (&text[..name.range.start], &text[value.range.end..]);
    // "Hash every password: argon2id" speaks of passwords in general.
    if is_in("every each any all no per", names::word_before(before)) && !is_tight && !value.is_quoted {
        return if value.look() >= Look::Hex { Tie::Labelled } else { Tie::Nearby };
    }
    let is_argument = after.starts_with([',', ')']) && !value.is_quoted;
    let starts_line = matches!(before.bytes().rev().take(80).find(|byte| !b" -*".contains(byte)), None | Some(b'\n'));
    let ends_line = after.is_empty() || after.starts_with('\n');
    let is_setting =
        starts_line && ends_line && (name.kind == Kind::Password || !name.text.contains(char::is_lowercase));
    let is_phrase = name.kind == Kind::Password && value.text.len() >= 12 && value.text.matches('-').count() >= 2;
    let is_dash = sign.ends_with(' ') || matches!(sign, "->" | "→");
    if is_dash {
        Tie::Beside
    } else if value.is_quoted || is_tight && !is_argument || sign != ":=" && (is_setting || is_phrase) {
        Tie::Assigned
    } else {
        Tie::Labelled
    }
}

/// The values in the words that follow a name with no sign.
fn in_sentence<'a>(name: &Name, mut rest: &'a str, text: &'a str, values: &mut Vec<(Value<'a>, Tie)>) {
    let is_flag = name.text.starts_with("--");
    // SQL, as in `PASSWORD 'x'` and `IDENTIFIED BY 'x'`.
    let takes_literal = name.kind == Kind::Password && rest.starts_with('\'');
    let (mut words_between, mut is_linked) = (0, true);
    for _ in 0..2 * MOST_WORDS_BETWEEN {
        let unspaced = rest.chars().take(12).take_while(|&c| c >= '\u{2e80}' && !"。，、「".contains(c));
        let (particles, after) = rest.split_at(unspaced.map(char::len_utf8).sum());
        if !particles.is_empty() {
            words_between += usize::from(!CJK_VERBS.contains(&particles));
            (rest, is_linked) = (skip(after, &[' ', ':', '='], 4), true);
            continue;
        }
        // French puts a space before a colon.
        if let Some(after) = rest.strip_prefix(": ") {
            (rest, is_linked) = (after, true);
        }
        let before = &text[..text.len() - rest.len()];
        let Some(value) = Value::at(text, before.len()) else { return };
        let word = &rest[..rest.find([' ', '\n']).unwrap_or(rest.len())];
        let is_verb = is_in(VERBS, word.trim_end_matches(':'));
        let tie = match words_between {
            0 if is_flag && value.is_quoted || takes_literal => Tie::Assigned,
            0 if is_flag => Tie::Labelled,
            0 if value.is_quoted && name.kind == Kind::Password && before.ends_with("is ") => Tie::Assigned,
            0 => Tie::Beside,
            _ => Tie::Nearby,
        };
        let is_shell = word.starts_with(['&', '|']) || word.starts_with('-') && !word.starts_with("--");
        let ends_search = is_shell || names::is_about_a_secret(value.text) || word.ends_with(['.', ';', '!', '?']);
        if is_linked || value.is_quoted || words_between == 1 && value.look() == Look::Hex {
            values.push((value, tie));
        }
        words_between += usize::from(!is_verb);
        is_linked = is_verb || word.ends_with([':', '=']) || word.starts_with("--");
        if ends_search || words_between > MOST_WORDS_BETWEEN {
            return;
        }
        rest = skip_spaces(&rest[word.len()..]);
        if let Some(next_line) = rest.strip_prefix('\n').filter(|_| is_linked || is_in("bearer", name.word)) {
            rest = skip_spaces(past_fence(next_line));
        }
    }
}

/// The literal of a declaration with a type: `: &'static str = "…"`, `string = "…"` or `[] = "…"`.
fn after_type(rest: &str) -> Option<&str> {
    let is_in_type = |byte: &u8| byte.is_ascii_alphanumeric() || b"_&'<>[]|?!.:* ".contains(byte);
    let (kind, after) = rest.split_at(rest.bytes().take(48).take_while(is_in_type).count());
    let literal = skip_spaces(after.strip_prefix('=')?);
    let most_words = if kind.starts_with(':') && kind.ends_with(' ') { 4 } else { 1 };
    let is_type = (1..=most_words).contains(&kind.trim_start_matches(':').split_whitespace().count())
        && (kind.starts_with([':', '[']) || kind.trim().eq_ignore_ascii_case("string"));
    let literal = wrapped(literal).filter(|_| literal.starts_with(['S', 'b'])).unwrap_or(literal);
    (is_type && literal.starts_with(['"', '\''])).then_some(literal)
}

/// The value of a pair such as `name="API_KEY" value="…"`, in XML, JSON or YAML.
fn after_value_label(rest: &str) -> Option<&str> {
    let label = skip(rest, &[' ', '\n', ',', '"'], 40);
    let after = label.get(..5).filter(|word| word.eq_ignore_ascii_case("value")).map(|_| &label[5..])?;
    Some(skip_spaces(skip(after, &['"'], 1).strip_prefix([':', '='])?))
}

/// What follows a constructor, a bracket or the scheme of an `Authorization` header.
fn wrapped(start: &str) -> Option<&str> {
    let unquoted = skip(start, &['"', '\''], 1);
    let scheme = unquoted.get(..unquoted.bytes().take(8).position(|byte| byte == b' ').unwrap_or(0))?;
    if is_in("bearer basic token bot apikey", scheme) {
        return Some(skip_spaces(&unquoted[scheme.len()..]));
    }
    let call =
        start.bytes().take(40).take_while(|byte| byte.is_ascii_alphanumeric() || b"_.:([]".contains(byte)).count();
    (call > 0 && start[call..].starts_with(['"', '\''])).then(|| &start[call..])
}

/// After an empty setting, the next line is the next setting.
fn is_next_setting(value: &Value, text: &str) -> bool {
    value.is_setting() || skip(&text[value.range.end..], &['"', ' '], 2).starts_with([':', '='])
}

/// What follows the blank line or the opening of a code block with which `line` may start.
fn past_fence(line: &str) -> &str {
    let line = line.strip_prefix('\n').unwrap_or(line);
    let info = line.strip_prefix("```").map(|info| info.trim_start_matches(|c: char| c.is_ascii_alphabetic()));
    info.and_then(|rest| rest.strip_prefix('\n')).unwrap_or(line)
}

fn skip_spaces(rest: &str) -> &str {
    skip(rest, &[' ', '\t', '\u{a0}', '\u{3000}'], 80)
}

fn skip<'a>(rest: &'a str, skipped: &[char], most: usize) -> &'a str {
    &rest[rest.chars().take(most).take_while(|c| skipped.contains(c)).map(char::len_utf8).sum()..]
}
