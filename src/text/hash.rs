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

/// FNV-1a of the program's own files, to tell whether what it cached was made by the same code.
pub const fn at_compile_time(mut files: &[&[u8]]) -> u64 {
    let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
    while let [file, later @ ..] = files {
        let mut bytes = *file;
        while let [byte, rest @ ..] = bytes {
            hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
        files = later;
    }
    hash
}
