//! Long random tokens, whoever issued them.

use super::names::is_in;
use std::ops::Range;

/// Nothing shorter can be told from a name by its letters alone.
const SHORTEST: usize = 20;
/// How much of a token must be random, where it has no prefix to vouch for it.
const SHORTEST_BARE: usize = 24;
const SHORTEST_HEX: usize = 32;

/// After one of these a token is masked even where it is short, or by chance does not look random.
const KNOWN_PREFIXES: &str = "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- pypi-Ag sk-ant- sk-proj- sk_live_ sk_test_ \
    rk_live_ rk_test_ whsec_ xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp- AIza sk- npm_ hf_";

/// What is random after one of these words is a checksum or an id, which people need to read.
const PUBLIC_LABELS: &str = "id ids uuid guid ulid sha sha1 sha256 sha384 sha512 md5 h1 hash checksum digest integrity \
    fingerprint etag commit rev ref tree blob base64 rsa ed25519 cursor trace span request req msg resp call \
    toolu srvtoolu chatcmpl thread run job task file node build cache backup tmp snapshot checkpoint contract";

/// They make a name look random, and random text has one by chance about once in a thousand times.
const ACRONYMS: &str = "API CLI HTML HTTP JSON SHA SQL SSH TLS URL UTF UUID XML Base64";

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    for run in long_runs(text.as_bytes()) {
        // In JSON that is quoted as text, a token may follow a `\n`.
        let is_escape = text[..run.start].ends_with('\\') && text[run.clone()].starts_with(['n', 'r', 't']);
        let start = run.start + usize::from(is_escape);
        let run = start..start + text[start..run.end].trim_end_matches('.').len();
        if is_base64(&text[run.clone()]) {
            let padding = text[run.end..].bytes().take(2).take_while(|&byte| byte == b'=').count();
            found.extend((!has_public_label(&text[..run.start])).then_some(run.start..run.end + padding));
            continue;
        }
        let mut start = run.start;
        for word in text[run].split(['/', '+']) {
            let range = start..start + word.len();
            start = range.end + 1;
            if word.len() >= SHORTEST {
                found.extend(secret_in(text, range));
            }
        }
    }
}

/// The stretches of at least [`SHORTEST`] characters that tokens are made of.
fn long_runs(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let is_outside =
        |byte: &u8| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-' | b'.' | b'/' | b'+' | b'~');
    let mut start = 0;
    std::iter::from_fn(move || {
        // Looking from the far end of the window passes over most of a prose text unread.
        while let Some(gap) = bytes.get(start..start + SHORTEST)?.iter().rposition(is_outside) {
            start += gap + 1;
        }
        let end = bytes[start..].iter().position(is_outside).map_or(bytes.len(), |length| start + length);
        Some(std::mem::replace(&mut start, end)..end)
    })
}

fn secret_in(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let (before, word, after) = (&text[..range.start], &text[range.clone()], &text[range.end..]);
    if let Some(at) = known_prefix_in(word) {
        return Some(range.start + at..range.end);
    }
    let is_in_path = before.ends_with(['/', '\\']) || after.starts_with('/') && !before.ends_with([':', '=']);
    let is_secret = (!is_in_path || is_in_secret_url(before)) && !is_file_name(word) && is_token(word);
    let padding = after.bytes().take(2).take_while(|&byte| byte == b'=').count();
    (is_secret && !has_public_label(before)).then_some(range.start..range.end + padding)
}

fn known_prefix_in(word: &str) -> Option<usize> {
    // Most long words are names made of short ones, and need no closer look.
    if !has_odd_piece(word) {
        return None;
    }
    let starts = word.match_indices(['_', '.', '-']).map(|(at, _)| at + 1).take(8);
    std::iter::once(0).chain(starts).find(|&at| {
        let rest = &word[at..];
        let is_aws_id = rest.len() == 20
            && (rest.starts_with("AKIA") || rest.starts_with("ASIA"))
            && rest.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        let is_body = |body: &str| body.len() >= 16 && has_odd_piece(body);
        is_aws_id
            || rest.starts_with("eyJ") && rest.matches('.').count() >= 2
            || KNOWN_PREFIXES.split(' ').any(|prefix| rest.strip_prefix(prefix).is_some_and(is_body))
    })
}

fn pieces(word: &str) -> impl Iterator<Item = &str> {
    word.split(|c: char| !c.is_ascii_alphanumeric()).filter(|piece| !piece.is_empty())
}

/// Whether a part of it is too long or too random to be a word.
fn has_odd_piece(word: &str) -> bool {
    pieces(word).any(|piece| piece.len() >= SHORTEST || piece.len() >= 8 && is_random(piece))
}

fn is_token(word: &str) -> bool {
    let Some(longest) = pieces(word).max_by_key(|piece| piece.len()) else { return false };
    let prefix = &word[..word.find(longest).unwrap_or(0)];
    if longest.len() < 10 || pieces(prefix).any(is_public_label) || is_well_known_id(word, longest) {
        return false;
    }
    // Bare hex is a commit or a checksum far more often than it is a key.
    let hex = longest.bytes().rev().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
    if is_hex(longest) || hex >= SHORTEST_HEX {
        let is_marked =
            prefix.ends_with(['_', '-']) && prefix.starts_with(char::is_alphabetic) && !prefix.contains('.');
        return longest.len() >= SHORTEST_HEX && (is_marked || longest.len() > hex + 1 && !is_hex(longest));
    }
    let random: usize = pieces(word).filter(|piece| !is_hex(piece) && is_random(piece)).map(str::len).sum();
    is_random(longest) && random >= if prefix.is_empty() { SHORTEST_BARE } else { SHORTEST }
}

/// A ULID, or a node of GitHub's API such as `PR_kwDO…`.
fn is_well_known_id(word: &str, longest: &str) -> bool {
    let is_ulid = longest.len() == 26 && longest.starts_with("01") && !has_both_cases(longest);
    let is_node = word
        .split_once('_')
        .is_some_and(|(kind, id)| kind.len() <= 6 && (id.starts_with("kw") || id.starts_with("kg")));
    is_ulid || is_node && word.starts_with(char::is_uppercase)
}

/// Base64 has `/` and `+` in it, but unlike a path it has no words between them.
fn is_base64(run: &str) -> bool {
    let is_word = |part: &str| part.len() >= 3 && part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    run.len() >= 32
        && run.contains(['/', '+'])
        && !run.starts_with("//")
        && !run.contains(['_', '-', '.', '~'])
        && has_both_cases(run)
        && (run.contains('+') || !run.split('/').any(is_word))
        && is_random(run)
}

/// Also a host's name.
fn is_file_name(word: &str) -> bool {
    word.rsplit_once('.').is_some_and(|(_, extension)| {
        (1..=5).contains(&extension.len()) && extension.starts_with(char::is_lowercase) && !has_both_cases(extension)
    })
}

/// Webhooks and some APIs take their key as a part of the path.
fn is_in_secret_url(before: &str) -> bool {
    let recent = &before[before.ceil_char_boundary(before.len().saturating_sub(256))..];
    let Some((_, url)) = recent.rsplit(char::is_whitespace).next().and_then(|word| word.rsplit_once("://")) else {
        return false;
    };
    let parent = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_version = parent.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    is_version || url.contains("hook") || ["token", "key", "secret", "reset"].iter().any(|word| parent.contains(word))
}

/// Whether `before` ends in a label such as `contract_id=`, `"requestId": "` or `sha256:`.
fn has_public_label(before: &str) -> bool {
    let label = before.trim_end_matches([' ', '=', ':', ',', '"', '\'', '`', '\\', '*']);
    let is_plain_word = before.len() == label.len() + 1 && before.ends_with(' ');
    let word = &label[label.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..];
    // "Run" and "call" are labels in `run_…`, but in a sentence they are verbs.
    let is_verb = is_plain_word && ["run", "call", "request", "build", "cache"].contains(&&*word.to_lowercase());
    !is_verb && is_public_label(word) || ["Id", "ID", "Hash", "Sha"].iter().any(|end| word.ends_with(end))
}

fn is_public_label(word: &str) -> bool {
    is_in(PUBLIC_LABELS, word)
}

pub fn is_hex(piece: &str) -> bool {
    piece.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn has_both_cases(piece: &str) -> bool {
    piece.contains(|c: char| c.is_ascii_lowercase()) && piece.contains(|c: char| c.is_ascii_uppercase())
}

/// Whether many of its characters would be a surprise in a word or a name. In random text about
/// two in three are, and in a name such as `TestParseUTF8Header` one in four.
pub fn is_random(piece: &str) -> bool {
    let (bytes, is_mixed) = (piece.as_bytes(), has_both_cases(piece));
    let is_consonant = |byte: &u8| byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte.to_ascii_lowercase());
    let is_surprise = |&at: &usize| {
        let (previous, byte) = (bytes[at - 1], bytes[at]);
        previous.is_ascii_digit() != byte.is_ascii_digit()
            || is_mixed && byte.is_ascii_uppercase()
            || b"jqxz".contains(&byte.to_ascii_lowercase())
            || at >= 2 && bytes[at - 2..=at].iter().all(is_consonant) && !(is_mixed && previous.is_ascii_uppercase())
    };
    let letters_only = !piece.contains(|c: char| c.is_ascii_digit());
    let percent = match bytes.len() {
        _ if letters_only => 48,
        SHORTEST.. if !is_mixed => 33,
        _ => 42,
    };
    100 * (1..bytes.len()).filter(is_surprise).count() >= percent * bytes.len().saturating_sub(1).max(1)
        && (piece.len() >= 64 || !ACRONYMS.split(' ').any(|acronym| piece.contains(acronym)))
}
