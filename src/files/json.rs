//! JSON read lazily and leniently: any field may be missing or of any type, and only the fields
//! that are asked for get decoded.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::text;

/// The source text of one well-formed value; empty for a missing one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Json<'a>(pub &'a str);

#[derive(Clone, Debug, Default)]
pub struct Object<'a>(pub Vec<(Cow<'a, str>, Json<'a>)>);

impl<'a> Json<'a> {
    pub fn parse(source: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(source)
    }

    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_array(self) -> bool {
        self.0.starts_with('[')
    }

    pub fn str(self) -> Option<Cow<'a, str>> {
        Some(unescape(self.0.strip_prefix('"')?.strip_suffix('"')?))
    }

    pub fn is(self, expected: &str) -> bool {
        self.str().is_some_and(|actual| actual == expected)
    }

    /// A string's content, or any other value as it is written. Empty for null.
    pub fn text(self) -> Cow<'a, str> {
        self.str().unwrap_or(if self.exists() { self.0 } else { "" }.into())
    }

    /// [`Self::text`], safe to show, unless there are none.
    pub fn safe(self) -> Option<String> {
        Some(text::safe(&self.text())).filter(|words| !words.is_empty())
    }

    pub fn safe_line(self) -> Option<String> {
        Some(text::safe_line(&self.text())).filter(|words| !words.is_empty())
    }

    /// A whole number, also where it is written `5.0` or `"5"`.
    pub fn count(self) -> Option<u64> {
        let digits = self.0.trim_matches('"');
        digits.parse().ok().or_else(|| {
            digits
                .parse::<f64>()
                .ok()
                .filter(|number| *number >= 0.0 && number.fract() == 0.0)
                .map(|number| number as u64)
        })
    }

    pub fn is_false(self) -> bool {
        self.0 == "false"
    }

    /// A string as it is written, which is enough for a name that needs no escapes. Empty for any other value.
    pub fn name(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    /// A string's content. Empty for any other value.
    pub fn string(self) -> Cow<'a, str> {
        unescape(self.name())
    }

    /// About the first `bytes` of a string, at a cost that does not grow with it.
    pub fn start(self, bytes: usize) -> Cow<'a, str> {
        let body = self.name();
        unescape(&body[..body.floor_char_boundary(bytes)])
    }

    /// An id, cleaned but not masked: many look like secrets, and resuming needs them whole.
    pub fn id(self) -> Option<String> {
        Some(text::collapse(&text::clean(&self.text()))).filter(|id| !id.is_empty())
    }

    /// A whole number, also where it is written `5.0` or `"5"`.
    pub fn number(self) -> Option<i64> {
        let digits = self.0.trim_matches('"');
        digits.strip_suffix(".0").unwrap_or(digits).parse().ok()
    }

    pub fn or(self, other: Self) -> Self {
        if self.exists() { self } else { other }
    }

    /// An object as a `T`. Any other value is an empty one.
    pub fn decode<T: Deserialize<'a> + Default>(self) -> T {
        if self.is_object() { serde_json::from_str(self.0).unwrap_or_default() } else { T::default() }
    }

    /// The members of an object whose keys are data, in order.
    pub fn members(self) -> Vec<(Cow<'a, str>, Self)> {
        self.object().0
    }

    /// A string, or the `text` of a list's blocks.
    pub fn content(self) -> Cow<'a, str> {
        let of_block = |block: Self| if block.is_object() { block.get("text").text() } else { block.text() };
        if self.is_array() { text::join(self.items().into_iter().map(of_block), "\n").into() } else { of_block(self) }
    }

    /// The members of an object; none for anything else.
    pub fn object(self) -> Object<'a> {
        self.is_object().then(|| serde_json::from_str(self.0).ok()).flatten().unwrap_or_default()
    }

    pub fn get(self, key: &str) -> Self {
        self.object().get(key)
    }

    /// The elements of an array; any other value stands for an array of one.
    pub fn items(self) -> Vec<Self> {
        if !self.is_array() {
            return self.exists().then_some(self).into_iter().collect();
        }
        serde_json::from_str(self.0).unwrap_or_default()
    }

    pub fn strings(self) -> Vec<String> {
        self.items().into_iter().filter_map(Self::safe).collect()
    }

    /// Where this value lies in the `source` that it was parsed from.
    pub fn range_in(self, source: &str) -> std::ops::Range<usize> {
        let start = self.0.as_ptr().addr() - source.as_ptr().addr();
        start..start + self.0.len()
    }
}

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Json<'a> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| *value).unwrap_or_default()
    }

    pub fn has(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.0.iter().position(|(name, _)| name == key)
    }

    /// The first of `keys` that holds some text.
    pub fn first(&self, keys: &[&str]) -> Json<'a> {
        keys.iter().map(|key| self.get(key)).find(|value| !value.text().trim().is_empty()).unwrap_or_default()
    }
}

/// It takes any value, so in a record a field of an unexpected type costs that field alone.
impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;
        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::with_capacity(16);
                while let Some((key, value)) = map.next_entry::<Json, Json>()? {
                    members.push((key.text(), value));
                }
                Ok(Object(members))
            }
        }
        deserializer.deserialize_map(Members)
    }
}

/// Undoes the escapes that there are. Half a surrogate pair becomes U+FFFD, where serde_json
/// would refuse the string, and a backslash that escapes nothing stays.
pub fn unescape(body: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', body.as_bytes()).is_none() {
        return body.into();
    }
    let unit = |escape: &str| {
        escape
            .strip_prefix("\\u")?
            .get(..4)
            .filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .and_then(|hex| u16::from_str_radix(hex, 16).ok())
    };
    let (mut out, mut rest) = (String::with_capacity(body.len()), body);
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        out.push_str(&rest[..at]);
        rest = &rest[at..];
        let (c, length) = match (rest.as_bytes().get(1), unit(rest)) {
            (_, Some(first)) => match char::decode_utf16([first].into_iter().chain(unit(&rest[6..]))).next() {
                Some(Ok(c)) => (c, 6 * c.len_utf16()),
                _ => ('\u{fffd}', 6),
            },
            (Some(b'n'), _) => ('\n', 2),
            (Some(b't'), _) => ('\t', 2),
            (Some(b'r'), _) => ('\r', 2),
            (Some(b'b'), _) => ('\x08', 2),
            (Some(b'f'), _) => ('\x0c', 2),
            (Some(&literal @ (b'"' | b'\\' | b'/')), _) => (literal.into(), 2),
            _ => ('\\', 1),
        };
        out.push(c);
        rest = &rest[length..];
    }
    (out + rest).into()
}

pub fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Why `source` is not JSON, in a person's terms, and on which line.
pub fn explain(source: &str, error: &serde_json::Error) -> (u64, String) {
    if let Some(at) = source.lines().position(|line| line.starts_with("<<<<<<<")) {
        return (at as u64 + 1, "it has merge-conflict markers".to_owned());
    }
    if source.trim().is_empty() {
        return (1, "it is empty".to_owned());
    }
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    (
        error.line() as u64,
        format!("it is not valid JSON: {} at column {}", text::safe_start(cause, 120), error.column()),
    )
}
