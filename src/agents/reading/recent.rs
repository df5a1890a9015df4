//! Remembering a little of what was read, so that a cursor stays small.

use crate::text::hash;
use std::collections::VecDeque;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

/// Stands for an id or a text that only has to be known again, and that must not be stored as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub u64);

impl Key {
    pub fn of(value: &(impl Hash + ?Sized)) -> Self {
        Self(hash::quick(value))
    }
}

/// A map that forgets its oldest entry once it holds `LIMIT`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recent<T, const LIMIT: usize>(VecDeque<(Key, T)>);

impl<T, const LIMIT: usize> Default for Recent<T, LIMIT> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T, const LIMIT: usize> Recent<T, LIMIT> {
    pub fn insert(&mut self, key: Key, value: T) {
        if self.0.len() == LIMIT {
            self.0.pop_front();
        }
        self.0.push_back((key, value));
    }

    pub fn get(&self, key: Key) -> Option<&T> {
        self.0.iter().rfind(|(known, _)| *known == key).map(|(_, value)| value)
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        let at = self.0.iter().rposition(|(known, _)| *known == key)?;
        self.0.remove(at).map(|(_, value)| value)
    }
}
