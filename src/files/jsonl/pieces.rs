//! Cutting one block into records, broken records and stray text.

use crate::files::json::Object;

/// After this many failures in a block, parsing stays within one line, which keeps it linear.
const FAILURE_BUDGET: usize = 64;

pub enum Piece<'a> {
    Record(Object<'a>),
    Broken {
        source: &'a str,
        /// It is well-formed as far as it goes.
        cut_short: bool,
    },
    Stray,
}

/// The pieces of `block`, each with its offset.
pub fn of(block: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut cutter = Cutter { block, at: 0, failures: 0 };
    std::iter::from_fn(move || cutter.next_piece())
}

struct Cutter<'a> {
    block: &'a str,
    at: usize,
    failures: usize,
}

impl<'a> Cutter<'a> {
    fn next_piece(&mut self) -> Option<(usize, Piece<'a>)> {
        self.skip_separators();
        let start = self.at;
        let is_object = *self.block.as_bytes().get(start)? == b'{';
        let mut cut_short = false;
        if is_object {
            match self.parse(start) {
                Ok((record, end)) => {
                    self.at = end;
                    return Some((start, Piece::Record(record)));
                }
                Err(error) => cut_short = error.is_eof(),
            }
        }
        self.at = self.restart_point(start, is_object);
        Some((
            start,
            if is_object { Piece::Broken { source: &self.block[start..self.at], cut_short } } else { Piece::Stray },
        ))
    }

    /// White space, and the punctuation of an array that stands in place of lines.
    fn skip_separators(&mut self) {
        let skip = |text: &'a str| text.trim_start_matches([' ', '\t', '\r', '\n', ',', ']', '\u{feff}']);
        let mut rest = skip(&self.block[self.at..]);
        if let Some(inside) =
            rest.strip_prefix('[').map(skip).filter(|inside| inside.is_empty() || inside.starts_with('{'))
        {
            rest = inside;
        }
        self.at = self.block.len() - rest.len();
    }

    fn parse(&mut self, start: usize) -> serde_json::Result<(Object<'a>, usize)> {
        let mut source = &self.block[start..];
        if self.failures > FAILURE_BUDGET {
            source = source.split('\n').next().unwrap_or(source);
        }
        let mut values = serde_json::Deserializer::from_str(source).into_iter::<Object>();
        let parsed = values.next().unwrap_or_else(|| Ok(Object::default()));
        self.failures += usize::from(parsed.is_err());
        Ok((parsed?, start + values.byte_offset()))
    }

    /// Where the next record starts after the damage at `start`.
    fn restart_point(&mut self, start: usize, in_object: bool) -> usize {
        let bytes = self.block.as_bytes();
        let own_indent = if in_object { indent(bytes, start).unwrap_or(0) } else { usize::MAX };
        let (mut at, mut in_string, mut previous, mut looks) = (start, false, b' ', 0);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'\\' if in_string => at += 1,
                b'"' => in_string = !in_string,
                b'\n' => in_string = false,
                b'{' if at > start => {
                    if indent(bytes, at).is_some_and(|indent| indent <= own_indent) {
                        return at;
                    }
                    looks += 1;
                    if self.failures <= FAILURE_BUDGET
                        && looks <= FAILURE_BUDGET
                        && bytes[at + 1..].trim_ascii_start().starts_with(b"\"")
                    {
                        let in_value_position = in_object && !in_string && matches!(previous, b':' | b',' | b'[');
                        if self.starts_record(at, previous, in_value_position) {
                            return at;
                        }
                    }
                }
                _ => {}
            }
            if !byte.is_ascii_whitespace() {
                previous = byte;
            }
            at += 1;
        }
        bytes.len()
    }

    /// Whether the object at `at` is the next record, rather than part of the broken one.
    fn starts_record(&mut self, at: usize, previous: u8, in_value_position: bool) -> bool {
        let opens_like_one = ["{\"timestamp\"", "{\"batch\"", "{\"record_type\""]
            .iter()
            .any(|opening| self.block[at..].starts_with(opening));
        match self.parse(at) {
            Ok((record, end)) => {
                // An object that is nested or quoted has the rest of its owner after it.
                let rest = self.block[end..].trim_start_matches([' ', '\t', '\r']);
                let stands_alone = rest.is_empty() || rest.starts_with(['\n', '{']);
                stands_alone && (!in_value_position || opens_like_one || record.has("seq") || record.has("uuid"))
            }
            // After `'` it is what an `echo` command wrote, as a tool record quotes it.
            Err(_) => !in_value_position && previous != b'\'' && (opens_like_one || previous == b'}'),
        }
    }
}

/// How far in its line byte `at` is, if only white space comes before it there.
fn indent(bytes: &[u8], at: usize) -> Option<usize> {
    let spaces = bytes[..at].iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    (at == spaces || bytes[at - spaces - 1] == b'\n').then_some(spaces)
}

/// Where a record that its writer may still finish begins, in the last block of a file.
pub fn unfinished_from(block: &[u8]) -> Option<usize> {
    // Broken bytes become `?` one for one, so that offsets hold.
    let text: String = block
        .utf8_chunks()
        .flat_map(|chunk| std::iter::once(chunk.valid()).chain(chunk.invalid().iter().map(|_| "?")))
        .collect();
    let (start, Piece::Broken { source, cut_short }) = of(&text).last()? else { return None };
    let written = source.trim_end();
    let is_unfinished = match source.ends_with('\n') {
        true => cut_short && (written == "{" || written.contains('\n')),
        false => cut_short || !written.ends_with('}'),
    };
    is_unfinished.then_some(start)
}
