//! Short, stable names for content. Stored ids and file names depend on them.

use sha2::{Digest, Sha256};

/// The first 64 bits of the SHA-256.
pub fn hash(bytes: &[u8]) -> u64 {
    Sha256::digest(bytes)[..8].iter().fold(0, |hash, &byte| hash << 8 | u64::from(byte))
}

/// [`hash`], as sixteen hex digits.
pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:016x}", hash(bytes))
}
