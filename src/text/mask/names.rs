//! The words by which people and programs name a secret.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

/// How plainly a name says "secret". The plainer it is, the less its value has to look like one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Most keys are keys of a map, a cache or a keyboard.
    Key,
    /// Also a lexer's token, or a model's.
    Token,
    /// `API key`, `client_secret`, `DEPLOY_TOKEN`.
    Secret,
    /// A person chose it, so it may be any word.
    Password,
}

/// Each is found in any case. A `_` stands for a space.
const WORDS: [(Kind, &str); 4] = [
    (
        Kind::Password,
        "password passwd passphrase passcode pass pwd pw pin psk requirepass identified_by passwort kennwort contraseña contrasena \
         senha mot_de_passe mdp wachtwoord hasło haslo heslo lösenord passord adgangskode salasana jelszó şifre sifre \
         parola parolă kata_sandi mật_khẩu пароль паролем пароля κωδικός סיסמה كلمة_المرور كلمة_السر رمز_عبور पासवर्ड \
         รหัสผ่าน 密码 密碼 口令 パスワード 暗証番号 비밀번호 비번 암호 패스워드",
    ),
    (Kind::Secret, "secret secreto segredo geheimnis секрет 密钥 密鑰 秘钥 金鑰 私钥 秘密鍵 シークレット 시크릿"),
    (Kind::Token, "token credential creds auth authorization bearer jwt pat jeton clave токен 令牌 凭证 トークン 토큰"),
    (
        Kind::Key,
        "key sig signature salt session login license licence appid dsn \
         schlüssel clé chave chiave klucz anahtar sleutel ключ キー 키",
    ),
];

/// Beside one of these, a key or a token is a credential.
const QUALIFIERS: &str = "api access private secret auth oauth refresh bearer signing encryption license licence master \
    account admin client app application service subscription consumer shared session bot deploy personal webhook";
/// Beside one of these, `pass` is short for password.
const ACCOUNTS: &str =
    "db database mysql pg postgres redis mongo smtp mail email ftp ssh admin root user proxy wifi store key";
/// After one of these, a key is a key of some data.
const OF_DATA: &str = "cache primary foreign sort partition idempotency row object map lookup index dedup";
/// After one of these, the name is still of the secret itself.
const VARIANTS: &str = "key value base prod production staging dev local live test old new";
/// After one of these, the name is of something about a secret.
const ABOUT: &str = "id ids file files path dir url uri endpoint host name names hash sha commit env var type kind format \
    prefix header field label length len size count limit usage budget expiry expires ttl timeout version policy \
    algorithm arn ref fingerprint error stdin";

/// A name that holds one of the words.
pub struct Name<'a> {
    pub kind: Kind,
    /// The whole identifier.
    pub text: &'a str,
    pub range: Range<usize>,
    /// The word that was found in it.
    pub word: &'a str,
}

struct Search {
    automaton: AhoCorasick,
    kinds: Vec<Kind>,
}

impl Search {
    fn of(wanted: fn(&str) -> bool) -> Self {
        let spellings = |word: &str| {
            let word = word.replace('_', " ");
            let (first, rest) = word.split_at(word.ceil_char_boundary(1));
            let others = (!word.is_ascii()).then(|| [word.to_uppercase(), first.to_uppercase() + rest]);
            others.into_iter().flatten().chain([word])
        };
        let words = WORDS.iter().flat_map(|&(kind, words)| words.split(' ').map(move |word| (word, kind)));
        let (patterns, kinds): (Vec<String>, Vec<Kind>) = words
            .filter(|(word, _)| wanted(word))
            .flat_map(|(word, kind)| spellings(word).map(move |spelling| (spelling, kind)))
            .unzip();
        let automaton = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::DFA))
            .build(patterns);
        Self { automaton: automaton.expect("the words are few and short"), kinds }
    }
}

pub fn all_in(text: &str) -> impl Iterator<Item = Name<'_>> {
    // The larger automaton takes a millisecond to build, and English with a dash or an arrow does not need it.
    static ASCII: LazyLock<Search> = LazyLock::new(|| Search::of(str::is_ascii));
    static ALL: LazyLock<Search> = LazyLock::new(|| Search::of(|_| true));
    let has_other_letters = !text.is_ascii() && text.contains(|c: char| !c.is_ascii() && c.is_alphabetic());
    let search: &Search = if has_other_letters { &ALL } else { &ASCII };
    search.automaton.find_iter(text).filter_map(|hit| name_around(text, hit.range(), search.kinds[hit.pattern()]))
}

fn name_around(text: &str, hit: Range<usize>, kind: Kind) -> Option<Name<'_>> {
    const LONGEST_PART: usize = 64;
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let word = &text[hit.clone()];
    if !word.is_ascii() {
        let kind = if is_near_api(text, hit.clone()) { kind.max(Kind::Secret) } else { kind };
        return Some(Name { kind, text: word, range: hit, word });
    }
    let is_plural = text[hit.end..].starts_with(['s', 'S']) && !goes_on(text, hit.end + 1);
    let word_end = hit.end + usize::from(is_plural);
    if goes_on(text, word_end) {
        return None;
    }
    let start = hit.start - text[..hit.start].bytes().rev().take(LONGEST_PART).take_while(is_in_name).count();
    let end = word_end + text[word_end..].bytes().take(LONGEST_PART).take_while(is_in_name).count();
    let (name, suffix) = (&text[start..end], words(&text[word_end..end]));
    let previous = words(&text[start..hit.start]).pop().unwrap_or_else(|| word_before(&text[..start]));
    let is_glued = hit.start > 0 && goes_on(text, hit.start);
    let is_qualified = is_in(QUALIFIERS, previous);
    let is_variable = name.contains('_') && !name.contains(char::is_lowercase);
    // `bypass` and `monkey` are other words; `PGPASSWORD` and `apikey` are not.
    let is_other_word =
        is_glued && word.len() <= 4 && !is_qualified && !is_in(ACCOUNTS, previous) && !is_in("pwd", word);
    // The shell's working folder, and a test runner's verdict.
    let is_not_a_name = name == "PWD" || name == "PASS" && !text[end..].starts_with('=');
    if is_other_word
        || suffix.iter().any(|word| is_in(ABOUT, word))
        || is_in("public pub publishable", previous)
        || is_not_a_name
    {
        return None;
    }
    let kind = match kind {
        // A `pin` is of a version more often than it is a PIN.
        Kind::Password if is_in("pin", word) => {
            if word == "PIN" {
                Kind::Password
            } else {
                Kind::Key
            }
        }
        Kind::Password
            if (is_in("pass", word) || is_in("pw", word) && name != word)
                && !is_variable
                && !is_in(ACCOUNTS, previous) =>
        {
            Kind::Token
        }
        Kind::Key | Kind::Token
            if is_in("clave chave chiave klucz anahtar sleutel jeton", word) && is_near_api(text, start..end) =>
        {
            Kind::Secret
        }
        Kind::Key if is_in(OF_DATA, previous) => return None,
        Kind::Key if is_qualified && is_in("key", word) => Kind::Secret,
        Kind::Token if (is_qualified || is_variable) && !is_in("auth authorization", word) => Kind::Secret,
        Kind::Key if is_variable || text[..start].ends_with(['?', '&']) => Kind::Token,
        other => other,
    };
    // `API_KEY_PROD` is still a key, but `tokenStore` and `max_tokens` are something else.
    let is_other_thing = is_plural || suffix.iter().any(|word| word.len() > 1 && !is_in(VARIANTS, word));
    let kind = match kind {
        _ if !is_other_thing => kind,
        Kind::Secret | Kind::Password => Kind::Token,
        Kind::Token if is_variable || is_in("credential", word) => Kind::Token,
        Kind::Token | Kind::Key => Kind::Key,
    };
    Some(Name { kind, text: name, range: start..end, word })
}

/// Other languages put "API" before or after their word for a key: `API-Schlüssel`, `clave de API`.
fn is_near_api(text: &str, name: Range<usize>) -> bool {
    let near = &text.as_bytes()[name.start.saturating_sub(4)..text.len().min(name.end + 8)];
    near.windows(3).any(|letters| letters == b"API")
}

pub fn is_about_a_secret(word: &str) -> bool {
    is_in(ABOUT, word)
}

pub fn is_in(list: &str, word: &str) -> bool {
    !word.is_empty()
        && list.as_bytes().split(|&byte| byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the letter at `at` is in the same word as the one before it.
fn goes_on(text: &str, at: usize) -> bool {
    let bytes = text.as_bytes();
    let starts_word = |byte: u8| {
        byte.is_ascii_uppercase()
            && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    };
    bytes[at - 1].is_ascii_alphabetic()
        && bytes.get(at).is_some_and(|&byte| byte.is_ascii_alphabetic() && !starts_word(byte))
}

/// The words of `snake_case`, `kebab-case` or `camelCase`.
fn words(name: &str) -> Vec<&str> {
    let ends = (1..=name.len()).filter(|&at| !goes_on(name, at));
    let words = ends.scan(0, |start, end| Some(&name[std::mem::replace(start, end)..end]));
    words.filter(|word| word.starts_with(char::is_alphabetic)).collect()
}

/// The word that `before` ends in, if no more than a space or a dot follows it.
pub fn word_before(before: &str) -> &str {
    let before = before.strip_suffix([' ', '.']).unwrap_or(before);
    &before[before.len() - before.bytes().rev().take(32).take_while(u8::is_ascii_alphabetic).count()..]
}
