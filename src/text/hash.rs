//! Short names for content.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use sha2::{Digest, Sha256};

/// It may differ in another build, so it is only for memory and the index.
pub fn quick(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The first 64 bits of the SHA-256. Stored ids and file names depend on it.
pub fn hash(bytes: &[u8]) -> u64 {
    Sha256::digest(bytes)[..8].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// [`hash`], as sixteen hex digits.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:016x}", hash(bytes))
}
