//! Text files as people save them: UTF-8, or whatever their byte-order mark says.

use crate::text::lines::line_at;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub const NOT_TEXT: &str = "it is neither UTF-8, nor UTF-16 with a byte-order mark";

/// What a file's byte-order mark says. We keep it to save the file as it was, which `encoding_rs` cannot do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Marked,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(head: &[u8]) -> Self {
        match encoding_rs::Encoding::for_bom(head) {
            None => Self::Utf8,
            Some((marked, _)) if marked == UTF_16LE => Self::Utf16Le,
            Some((marked, _)) if marked == UTF_16BE => Self::Utf16Be,
            Some(_) => Self::Utf8Marked,
        }
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        let mut head = Vec::new();
        File::open(path)?.take(3).read_to_end(&mut head)?;
        Ok(Self::of(&head))
    }

    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::Utf8 => b"",
            Self::Utf8Marked => b"\xef\xbb\xbf",
            Self::Utf16Le => b"\xff\xfe",
            Self::Utf16Be => b"\xfe\xff",
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = self.mark().to_vec();
        match self {
            Self::Utf8 | Self::Utf8Marked => bytes.extend(text.as_bytes()),
            Self::Utf16Le => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            Self::Utf16Be => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        }
        bytes
    }
}

/// `source` as UTF-8 without a mark. Bytes of unmarked input pass through unchecked.
pub fn transcode(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// The text of `bytes`, with U+FFFD for what is broken.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

/// The text of `bytes`, and the first line on which something in them is not text.
pub fn decode_checked(bytes: &[u8]) -> (String, Option<u64>) {
    let (text, _, is_broken) = UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8 that is full of NULs.
    let fault = if is_broken { text.find('\u{fffd}') } else { text.find('\0') };
    let line = fault.map(|offset| line_at(&text, offset));
    (text.into_owned(), line)
}

/// The text of `bytes`, provided that writing it back gives the same bytes; else the line that breaks.
pub fn decode_exactly(bytes: &[u8]) -> Result<(String, Encoding), u64> {
    match decode_checked(bytes) {
        (text, None) => Ok((text, Encoding::of(bytes))),
        (_, Some(line)) => Err(line),
    }
}
