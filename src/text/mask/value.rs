//! The value that stands where a secret could: how far it reaches, and what it looks like.

use std::ops::Range;

use super::random::{is_hex, is_random};

pub const MASK: &str = "[masked]";
/// A quote that is not closed within this many bytes opens no value.
const LONGEST_QUOTED: usize = 4096;

/// Words that stand where a value would, in code and in its documentation.
const NO_VALUES: &str = "true false yes null none nil undefined unset empty required optional redacted masked hidden \
    string str text bytes int bool boolean number any object secretstr varchar bearer basic value todo tbd \
    read write include omit inherit same-origin enabled disabled";
/// A value made of words is a stand-in if it has one of these.
const STAND_INS: &str = "your xxx placeholder example dummy fake test mock invalid expired";
/// Names of algorithms and standards, whose digits do not make them passwords.
const TERMS: &str = "argon2 pbkdf2 sha512 sha384 sha256 sha1 sha2 sha3 md5 base64 base32 base58 base62 utf8 utf16 oauth2 \
    oauth1 auth0 ed25519 x25519 x509 pkcs12 pkcs11 pkcs8 aes256 aes128 rs256 hs256 hs512 es256 p256 rsa2048 rsa4096 \
    chacha20 blake2 blake3 fido2 2fa 1password int64 int32 uint8 uuid4 k8s ec2 s3 e2e i18n ipv4 ipv6 v1 v2 v3 v4";

/// The "is" that ends a Japanese or Korean sentence.
const COPULAS: [&str; 5] = ["です", "だよ", "だ", "입니다", "예요"];

const UNITS: &str = "ms s min h k kb mb gb x px bit bits bytes";

/// From the least to the most like a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// A placeholder, a variable, a path or a piece of code.
    Reference,
    /// `swordfish`, or `open-sesame`.
    Words,
    /// Letters with digits or symbols, as people make passwords.
    Mixed,
    /// Long hex, or a UUID: as likely a hash or an id as a key.
    Hex,
    Random,
}

#[derive(Clone, Debug)]
pub struct Value<'a> {
    pub text: &'a str,
    /// Without its quotes.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

impl<'a> Value<'a> {
    /// The value that starts at byte `at` of `text`.
    pub fn at(text: &'a str, at: usize) -> Option<Self> {
        const QUOTES: [(&str, &str); 9] = [
            ("\\\"", "\\\""),
            ("\"\"\"", "\"\"\""),
            ("\"", "\""),
            ("'", "'"),
            ("`", "`"),
            ("**", "**"),
            ("“", "”"),
            ("‘", "’"),
            ("「", "」"),
        ];
        let quote = QUOTES.iter().find(|(opening, _)| text[at..].starts_with(opening));
        let start = at + quote.map_or(0, |(opening, _)| opening.len());
        let quoted = quote.and_then(|(_, closing)| quoted_length(&text[start..], closing));
        let range = start..start + quoted.unwrap_or_else(|| bare_length(&text[start..]));
        // Backticks and stars are Markdown's, and what is in them is code more often than a literal.
        let is_quoted = quoted.is_some() && !text[at..].starts_with(['`', '*']);
        (!range.is_empty()).then(|| Self { text: &text[range.clone()], range, is_quoted })
    }

    pub fn bare(text: &'a str, range: Range<usize>) -> Self {
        Self { text: &text[range.clone()], range, is_quoted: false }
    }

    /// The word at byte `at`, if it has letters of a script that is written without spaces, where [`Self::at`] stops.
    pub fn unspaced(text: &'a str, at: usize) -> Option<Self> {
        let is_end =
            |c: char| c.is_whitespace() || "\"'`,;()<>[]".contains(c) || c >= '\u{2000}' && !c.is_alphanumeric();
        let length: usize = text[at..].chars().take(40).take_while(|&c| !is_end(c)).map(char::len_utf8).sum();
        let word = text[at..at + length].trim_end_matches('.');
        let word = COPULAS.iter().find_map(|copula| word.strip_suffix(copula)).unwrap_or(word);
        word.contains(|c| c >= '\u{2000}').then(|| Self::bare(text, at..at + word.len()))
    }

    /// The word that ends at byte `end`, with or without quotes.
    pub fn before(text: &'a str, end: usize) -> Option<Self> {
        let is_in_word = |c: &char| !c.is_whitespace() && (*c < '\u{2e80}' || "「」".contains(*c));
        let length: usize = text[..end].chars().rev().take(200).take_while(is_in_word).map(char::len_utf8).sum();
        Self::at(text, end - text[end - length..end].trim_start_matches('(').len())
    }

    pub fn look(&self) -> Look {
        let text = self.text.trim_end_matches(['!', '?']);
        let pieces = || text.split(|c: char| !c.is_alphanumeric());
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        if text.contains(|c| ('０'..='９').contains(&c)) && self.ends_in_number() && !text.contains(' ') {
            return Look::Mixed;
        }
        if text.len() < 3 || is_placeholder(text) || !text.contains(char::is_alphanumeric) {
            return Look::Reference;
        }
        let is_mostly = |wanted: fn(&str) -> bool| {
            let length: usize = pieces().filter(|piece| wanted(piece)).map(str::len).sum();
            length >= 16 && 2 * length > text.len() && text.is_ascii() && !text.contains(' ')
        };
        if is_mostly(|piece| piece.len() >= 8 && !is_hex(piece) && is_random(piece)) {
            return Look::Random;
        }
        if has_digit && is_mostly(is_hex) && !is_path(text) {
            return Look::Hex;
        }
        if is_path(text) || !self.is_quoted && is_code(text) || is_variable_name(text) {
            return Look::Reference;
        }
        let lower = text.to_lowercase();
        let has_symbol = text.trim_start_matches('#').contains(['!', '@', '#', '$', '%', '^', '&', '*', '?']);
        if !text.contains(' ') && (has_symbol && text.len() >= 8 || has_digit && has_odd_digits(&lower)) {
            return Look::Mixed;
        }
        let is_stand_in =
            NO_VALUES.split(' ').any(|word| word == lower) || STAND_INS.split(' ').any(|word| lower.contains(word));
        if is_stand_in { Look::Reference } else { Look::Words }
    }

    /// `name=value`, where the sign is not the padding of base64.
    pub fn is_setting(&self) -> bool {
        let name = self.text.trim_end_matches('=').split_once('=').map(|(name, _)| name);
        name.is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)))
    }

    /// Capitalised words round one digit, as products are named.
    pub fn is_brand(&self) -> bool {
        let is_word =
            |word: &str| word.starts_with(|c: char| c.is_ascii_uppercase()) && word.chars().all(char::is_alphabetic);
        let parts = self.text.split_once(|c: char| c.is_ascii_digit());
        self.text.len() <= 16
            && parts.is_some_and(|(first, second)| is_word(first) && (second.is_empty() || is_word(second)))
    }

    /// In a sentence without spaces, only a closing number tells a password from the words around it.
    pub fn ends_in_number(&self) -> bool {
        self.text.trim_end_matches(['!', '?', '#']).chars().rev().take_while(|c| c.is_numeric()).count() >= 2
    }

    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit() || b"_,.".contains(&byte))
    }
}

fn quoted_length(body: &str, closing: &str) -> Option<usize> {
    // The quote that ends the string in `print("Password: ")` opens nothing.
    if body.starts_with([' ', ')', ',', ';', '\n']) {
        return Some(0);
    }
    let mut escaped = false;
    for (at, c) in body.char_indices().take_while(|&(at, c)| c != '\n' && at < LONGEST_QUOTED) {
        if !escaped && body[at..].starts_with(closing) {
            return Some(at);
        }
        escaped = !escaped && c == '\\' && closing == "\"";
    }
    None
}

/// A bare value ends at a space, a quote, CJK text or the next setting, without the punctuation before that.
fn bare_length(rest: &str) -> usize {
    let starts_setting = |after: &str| {
        let name =
            after.bytes().take(40).take_while(|byte| byte.is_ascii_alphabetic() || b"_- ".contains(byte)).count();
        name > 1 && after[name..].starts_with('=')
    };
    let is_end = |&(at, c): &(usize, char)| match c {
        '"' | '\'' | '`' | '\u{2000}'.. => true,
        '&' | ';' | ',' => starts_setting(&rest[at + 1..]),
        '<' => rest[at..].starts_with("</"),
        '\\' => rest[at..].starts_with("\\n"),
        _ => c.is_whitespace(),
    };
    let word = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
    word.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '>', '*', '\\']).len()
}

fn is_placeholder(text: &str) -> bool {
    let is_variable = text.strip_prefix('$').and_then(|rest| rest.split('/').next()).is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.chars().all(|c| c.is_ascii_alphabetic() || "_:.".contains(c))
            || is_variable_name(name)
    });
    is_variable
        || text.starts_with(['<', '{', '[', '(', '=', ':', '|', '>'])
        || text.starts_with('%')
            && (text.ends_with('%') || text.len() <= 4 || text[1..].starts_with(['s', 'q', 'v', 'w', '(']))
        || text.contains(&MASK[..MASK.len() - 1])
        || ["${", "$(", "{{", "***", "...", "…"].iter().any(|mark| text.contains(mark))
}

fn is_path(text: &str) -> bool {
    ["/", "./", "../", "~/", "--"].iter().any(|start| text.starts_with(start))
        || text.contains("://")
        || text.contains(":\\")
}

/// A call, an index, a field, a type or a file.
fn is_code(text: &str) -> bool {
    let text = text.trim_start_matches(['&', '*', '!', '@']);
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).unwrap_or(text.len()));
    let is_name =
        name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !has_odd_digits(&name.to_lowercase());
    let goes_on = rest
        .strip_prefix(['.', '/'])
        .is_some_and(|next| next.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'));
    is_name
        && (goes_on
            || rest.starts_with(['(', '[', '<', '{'])
            || ["::", "->", "?."].iter().any(|sign| rest.starts_with(sign)))
}

/// `API_TOKEN`: the name of the place where a secret is kept.
fn is_variable_name(text: &str) -> bool {
    text.contains('_')
        && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !has_odd_digits(&text.to_lowercase())
}

/// Digits other than those of a term or of an amount, as in `256-bit` and `1200ms`.
fn has_odd_digits(lower: &str) -> bool {
    lower.split(|c: char| !c.is_alphanumeric()).filter(|piece| piece.contains(|c: char| c.is_ascii_digit())).any(
        |piece| {
            let unit = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            let is_amount =
                if unit.is_empty() { piece.len() <= 3 } else { UNITS.split(' ').any(|known| known == unit) };
            let is_term = |term: &str| {
                piece.split_once(term).is_some_and(|(before, after)| {
                    (before.is_empty() || term.len() > 3)
                        && ![before, after].concat().contains(|c: char| c.is_ascii_digit())
                })
            };
            !is_amount && !TERMS.split(' ').any(is_term)
        },
    )
}
