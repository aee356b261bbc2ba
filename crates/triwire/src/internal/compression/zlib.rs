//! Reads what gRPC calls deflate.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::ZlibDecoder;

/// Reads one stream that must be all of the input. `ZlibDecoder` alone would drop what follows it.
pub struct Whole<R>(ZlibDecoder<BufReader<R>>);

impl<R: Read> Whole<R> {
    pub fn new(input: R) -> Self {
        Self(ZlibDecoder::new(BufReader::new(input)))
    }
}

impl<R: Read> Read for Whole<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        if len == 0 && !buffer.is_empty() && !self.0.get_mut().fill_buf()?.is_empty() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "bytes follow the compressed data"));
        }
        Ok(len)
    }
}
