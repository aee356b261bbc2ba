//! The size of each format: as it is, and compressed.

use std::io::{self, Write};
use std::{panic, thread};

use flate2::write::DeflateEncoder;
use serde::Serialize;

use super::dataset::{Dataset, Encoded};

/// Totals over all the messages.
#[derive(Clone, Copy, Serialize)]
pub struct Sizes {
    pub bytes: u64,
    pub gzip_bytes: u64,
    pub zstd_bytes: u64,
    pub gzip_stream_bytes: u64,
    pub zstd_stream_bytes: u64,
}

impl Sizes {
    /// By the better of the two methods.
    pub fn compressed_alone(&self) -> u64 {
        self.gzip_bytes.min(self.zstd_bytes)
    }

    /// As [`Sizes::compressed_alone`].
    pub fn compressed_stream(&self) -> u64 {
        self.gzip_stream_bytes.min(self.zstd_stream_bytes)
    }
}

/// Past this, a compressed size is worked out from evenly spaced slices, which make up half as much.
pub const LARGEST_COMPRESSED: usize = 64 << 20;
const SLICES: usize = 8;

pub fn measure(dataset: &Dataset) -> io::Result<Vec<Sizes>> {
    thread::scope(|scope| {
        let threads: Vec<_> = dataset.formats.iter().map(|encoded| scope.spawn(|| sizes(encoded))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
            .collect()
    })
}

fn sizes(encoded: &Encoded) -> io::Result<Sizes> {
    let (gzip_bytes, gzip_stream_bytes) = alone_and_together(encoded, gzip())?;
    let (zstd_bytes, zstd_stream_bytes) = alone_and_together(encoded, zstd()?)?;
    let bytes = encoded.messages().map(|message| message.len() as u64).sum();
    Ok(Sizes { bytes, gzip_bytes, zstd_bytes, gzip_stream_bytes, zstd_stream_bytes })
}

fn alone_and_together(
    encoded: &Encoded,
    mut compress: impl FnMut(&[u8]) -> io::Result<u64>,
) -> io::Result<(u64, u64)> {
    let mut size = |bytes: &[u8]| {
        if bytes.len() <= LARGEST_COMPRESSED {
            return compress(bytes);
        }
        let slice = LARGEST_COMPRESSED / 2 / SLICES;
        let starts = (0..SLICES).map(|index| (bytes.len() - slice) / (SLICES - 1) * index);
        let sum = starts.map(|start| compress(&bytes[start..start + slice])).sum::<io::Result<u64>>()?;
        Ok(sum * bytes.len() as u64 / (slice * SLICES) as u64)
    };
    let alone = encoded.messages().map(&mut size).sum::<io::Result<u64>>()?;
    Ok((alone, encoded.stream.as_deref().map_or(Ok(alone), size)?))
}

/// At gzip's default level. Only a bare deflate encoder can be reset, which is far quicker than
/// making one for each message.
fn gzip() -> impl FnMut(&[u8]) -> io::Result<u64> {
    const HEADER_AND_TRAILER: u64 = 18;
    let mut encoder = DeflateEncoder::new(io::sink(), flate2::Compression::default());
    move |bytes| {
        encoder.write_all(bytes)?;
        encoder.try_finish()?;
        let size = encoder.total_out() + HEADER_AND_TRAILER;
        encoder.reset(io::sink())?;
        Ok(size)
    }
}

/// At zstd's default level.
fn zstd() -> io::Result<impl FnMut(&[u8]) -> io::Result<u64>> {
    let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
    Ok(move |bytes: &[u8]| Ok(compressor.compress(bytes)?.len() as u64))
}
