//! The two types that records are made of. Each takes any JSON value, so that a field of an unexpected type
//! costs that field and not its record.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::files::json::{Object, unescape};
use crate::text;

/// The source of a value, borrowed from its line and not decoded until it is asked for. Empty for a missing one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field<'a>(pub &'a str);

impl<'de: 'a, 'a> Deserialize<'de> for Field<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'a> Field<'a> {
    pub fn exists(self) -> bool {
        !matches!(self.0, "" | "null")
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_false(self) -> bool {
        self.0 == "false"
    }

    pub fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    /// A string as it is written, which is enough for a name that needs no escapes. Empty for any other value.
    pub fn name(self) -> &'a str {
        self.0.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default()
    }

    /// A string's content. Empty for any other value.
    pub fn string(self) -> Cow<'a, str> {
        unescape(self.name())
    }

    /// A string's content, or any other value as it is written. Empty for null.
    pub fn text(self) -> Cow<'a, str> {
        match self.0 {
            "null" => "".into(),
            string if string.starts_with('"') => self.string(),
            other => other.into(),
        }
    }

    /// About the first `bytes` of a string, at a cost that does not grow with it.
    pub fn start(self, bytes: usize) -> Cow<'a, str> {
        let body = self.name();
        unescape(&body[..body.floor_char_boundary(bytes)])
    }

    /// The text on one line, cleaned and masked, unless there is none.
    pub fn safe_line(self) -> Option<String> {
        Some(text::safe_line(&self.text())).filter(|line| !line.is_empty())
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
    pub fn parse<T: Deserialize<'a> + Default>(self) -> T {
        if self.is_object() { serde_json::from_str(self.0).unwrap_or_default() } else { T::default() }
    }

    /// The members of an object whose keys are data, in order.
    pub fn members(self) -> Vec<(Cow<'a, str>, Self)> {
        self.parse::<Object>().0.into_iter().map(|(key, value)| (key, Self(value.0))).collect()
    }

    /// One member of an object, for which a struct would be too much.
    pub fn get(self, key: &str) -> Self {
        self.members().into_iter().rfind(|(name, _)| name == key).map(|(_, value)| value).unwrap_or_default()
    }

    /// The elements of a list. Any other value stands for a list of one.
    pub fn items(self) -> Vec<Self> {
        match self.is_list() {
            true => serde_json::from_str(self.0).unwrap_or_default(),
            false => self.exists().then_some(self).into_iter().collect(),
        }
    }

    /// A string, or the `text` of a list's blocks.
    pub fn content(self) -> Cow<'a, str> {
        let of_block = |block: Self| if block.is_object() { block.get("text").text() } else { block.text() };
        if self.is_list() { text::join(self.items().into_iter().map(of_block), "\n").into() } else { of_block(self) }
    }
}

/// An object, a string or a list of both, parsed in the same pass as its record.
#[derive(Debug)]
pub struct Nested<T> {
    pub objects: Vec<T>,
    pub strings: Vec<String>,
}

impl<T> Default for Nested<T> {
    fn default() -> Self {
        Self { objects: Vec::new(), strings: Vec::new() }
    }
}

impl<T> Nested<T> {
    pub fn object(&self) -> Option<&T> {
        self.objects.first()
    }

    /// The strings, and the text that `pick` finds in each object, on a line each.
    pub fn text<'a>(&self, pick: impl Fn(&T) -> Option<Field<'a>>) -> String {
        let mut parts: Vec<Cow<str>> = self.strings.iter().map(Cow::from).collect();
        for field in self.objects.iter().filter_map(pick) {
            parts.push(field.text());
        }
        text::join(parts, "\n")
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nested<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue(PhantomData))
    }
}

struct AnyValue<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for AnyValue<T> {
    type Value = Nested<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(Nested { objects: vec![T::deserialize(MapAccessDeserializer::new(map))?], strings: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut all = Nested::default();
        while let Some(item) = list.next_element::<Nested<T>>()? {
            if all.objects.is_empty() {
                all.objects = item.objects;
            } else {
                all.objects.extend(item.objects);
            }
            all.strings.extend(item.strings);
        }
        Ok(all)
    }

    fn visit_str<E>(self, string: &str) -> Result<Self::Value, E> {
        Ok(Nested { objects: Vec::new(), strings: vec![string.to_owned()] })
    }

    fn visit_u64<E>(self, number: u64) -> Result<Self::Value, E> {
        Ok(Nested { objects: Vec::new(), strings: vec![number.to_string()] })
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self::Value, E> {
        Ok(Nested::default())
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self::Value, E> {
        Ok(Nested::default())
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self::Value, E> {
        Ok(Nested::default())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Nested::default())
    }
}
