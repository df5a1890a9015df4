//! Reading a transcript that is rewritten rather than appended to, and so is always read whole.

use std::io;

use super::recorder::{Memory, Recorder};
use crate::agents::transcript::{Cursor, Found, ReadSoFar};
use crate::files::jsonl::Reading;

/// Has `tell` record the conversation, which goes by `name` unless it says better.
pub fn read(
    name: &str,
    from: Option<&Cursor>,
    reading: &mut Reading,
    found: &mut dyn FnMut(Found),
    tell: impl FnOnce(&mut Recorder, &mut Reading) -> io::Result<()>,
) -> io::Result<ReadSoFar> {
    if from.is_some() {
        restart(reading, found);
    }
    let mut out = Recorder::new(Memory::named(name), found);
    tell(&mut out, reading)?;
    Ok(ReadSoFar { about: out.memory.about(), cursor: Cursor(String::new()), unfinished_line: None })
}

/// Takes back all that was found, and all that was warned of.
pub fn restart(reading: &mut Reading, found: &mut dyn FnMut(Found)) {
    *reading = reading.aside();
    found(Found::Restart);
}
