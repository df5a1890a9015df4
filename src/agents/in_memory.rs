//! Every reader of JSON lines, on bytes that are in no file. The fuzzer and the tests use this.

use super::reading::lines::read_bytes;
use super::transcript::Found;
use super::{claude, codex, copilot, cursor, gemini, pi};

/// What each reader finds in `bytes`, one reader after another.
pub fn read_as_every_agent(bytes: &[u8]) -> [Vec<Found>; 6] {
    [
        read_bytes::<claude::Reader>(bytes),
        read_bytes::<codex::Reader>(bytes),
        read_bytes::<gemini::Reader>(bytes),
        read_bytes::<copilot::Reader>(bytes),
        read_bytes::<pi::Reader>(bytes),
        read_bytes::<cursor::Reader>(bytes),
    ]
}
