//! Text files as people save them: UTF-8 or UTF-16, with or without a byte-order mark.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8Marked,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(head: &[u8]) -> Self {
        [Self::Utf8Marked, Self::Utf16Le, Self::Utf16Be]
            .into_iter()
            .find(|encoding| head.starts_with(encoding.mark()))
            .unwrap_or(Self::Utf8)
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
    if Encoding::of(bytes) == Encoding::Utf8 {
        return String::from_utf8_lossy(bytes).into_owned();
    }
    let mut utf8 = Vec::new();
    transcode(bytes).read_to_end(&mut utf8).expect("reading from memory cannot fail");
    String::from_utf8_lossy(&utf8).into_owned()
}

/// The text of `bytes`, provided that writing it back gives the same bytes; else the line that breaks.
pub fn decode_exactly(bytes: &[u8]) -> Result<(String, Encoding), u64> {
    let (text, encoding) = (decode(bytes), Encoding::of(bytes));
    if encoding.encode(&text) == bytes {
        Ok((text, encoding))
    } else {
        Err(line_at(&text, text.find('\u{fffd}').unwrap_or(0)))
    }
}

pub fn line_at(text: &str, offset: usize) -> u64 {
    1 + newlines(&text.as_bytes()[..offset.min(text.len())])
}

/// [`line_at`] for offsets that only grow, without counting from the start each time.
pub fn line_counter(text: &str) -> impl FnMut(usize) -> u64 {
    let (mut line, mut counted) = (1, 0);
    move |offset| {
        line += newlines(&text.as_bytes()[counted..offset]);
        counted = offset;
        line
    }
}

pub fn newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}
