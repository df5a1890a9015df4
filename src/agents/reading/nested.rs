//! A part of a record that is parsed with it, whatever shape it has.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::files::json::Json;
use crate::text;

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
    pub fn text<'a>(&self, pick: impl Fn(&T) -> Option<Json<'a>>) -> String {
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
