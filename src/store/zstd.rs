//! Decompressing a `.zst` file, which may be several frames one after another.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub struct Frames<R> {
    source: R,
    decoder: FrameDecoder,
}

impl<R: BufRead> Frames<R> {
    pub fn new(source: R) -> Self {
        Self { source, decoder: FrameDecoder::new() }
    }
}

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoder.can_collect() == 0 {
            let step = match self.decoder.is_finished() {
                true if self.source.fill_buf()?.is_empty() => return Ok(0),
                true => self.decoder.reset(&mut self.source),
                false => self
                    .decoder
                    .decode_blocks(&mut self.source, BlockDecodingStrategy::UptoBytes(buffer.len()))
                    .map(drop),
            };
            step.map_err(|_| io::Error::other("its compressed data is damaged or cut short"))?;
        }
        self.decoder.read(buffer)
    }
}
