//! The ids of messages, rules and suggestions. Each is twelve hex digits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text;
use crate::text::hash::hash;
use crate::text::mask::MASK;

const DIGITS: usize = 12;

/// The hash of `words`, with white space collapsed. Words that hold a secret are hashed as they are shown, since
/// anyone who has the rest of them could otherwise try passwords against the id.
fn hash_of(words: &str) -> u64 {
    let shown = text::safe_line(words);
    plain_hash(if shown.contains(MASK) { &shown } else { words })
}

fn plain_hash(words: &str) -> u64 {
    hash(text::collapse(words).as_bytes()) >> (64 - 4 * DIGITS)
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(try_from = "String", into = "String")]
        #[schemars(inline, description = "")]
        pub struct $name(u64);

        impl $name {
            pub fn of(words: &str) -> Self {
                Self(hash_of(words))
            }

            /// Whether the user means this id by `digits`, of which four will do.
            pub fn starts_with(self, digits: &str) -> bool {
                (4..=DIGITS).contains(&digits.len())
                    && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
                    && u64::from_str_radix(digits, 16) == Ok(self.0 >> (4 * (DIGITS - digits.len())))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:012x}", self.0)
            }
        }

        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(digits: &str) -> Result<Self, Self::Err> {
                let number = u64::from_str_radix(digits, 16).ok().filter(|_| digits.len() == DIGITS);
                number.map(Self).ok_or("an id is twelve hex digits")
            }
        }

        impl TryFrom<String> for $name {
            type Error = &'static str;

            fn try_from(digits: String) -> Result<Self, Self::Error> {
                digits.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.to_string()
            }
        }
    };
}

id! {
    /// Names words that the user said. Every time that they were typed or recorded has the same one.
    MessageId
}

id! {
    /// A rule takes the digits of the message or suggestion that it was made from, and keeps them when it is reworded.
    RuleId
}

id! {
    /// It lasts while more messages join the suggestion.
    SuggestionId
}

impl From<MessageId> for RuleId {
    fn from(id: MessageId) -> Self {
        Self(id.0)
    }
}

impl From<SuggestionId> for RuleId {
    fn from(id: SuggestionId) -> Self {
        Self(id.0)
    }
}

/// A suggestion that is a single message goes by that message's digits.
impl From<MessageId> for SuggestionId {
    fn from(id: MessageId) -> Self {
        Self(id.0)
    }
}

impl RuleId {
    /// The id that state versions 1 and 2 gave these words. It is only for finding what they stored.
    pub fn of_unmasked(words: &str) -> Self {
        Self(plain_hash(words))
    }

    /// The message with the same digits, which the rule was made from if there is one.
    pub fn message(self) -> MessageId {
        MessageId(self.0)
    }
}

#[test]
fn an_id_says_nothing_of_a_secret_and_is_otherwise_the_hash_of_its_words() {
    let id = |secret: &str| MessageId::of(&format!("Log in with password={secret}"));
    assert_eq!([id("harbour42"), id("lighthouse7")], [id(MASK); 2]);
    assert_eq!(MessageId::of(" Retired\n rule").to_string(), "03cf1c87d2dd");
}
