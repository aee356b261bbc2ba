//! The figures of one format, and how they are written.

use serde::Serialize;

use super::sizes::Sizes;
use super::times::Times;

pub const COLUMNS: [&str; 9] = [
    "\nsize",
    "gzip\neach",
    "zstd\neach",
    "gzip\nstream",
    "zstd\nstream",
    "\nencode",
    "decode\nall",
    "\nverify",
    "read one\nin place",
];

#[derive(Serialize)]
pub struct Row {
    pub format: String,
    #[serde(skip)]
    pub title: &'static str,
    #[serde(flatten)]
    pub sizes: Sizes,
    #[serde(flatten)]
    pub times: Times,
}

impl Row {
    /// One for each of [`COLUMNS`].
    pub fn cells(&self) -> impl Iterator<Item = String> {
        let Self { sizes, times, .. } = self;
        let sizes = [
            sizes.bytes,
            sizes.gzip_bytes,
            sizes.zstd_bytes,
            sizes.gzip_stream_bytes,
            sizes.zstd_stream_bytes,
        ];
        let times = [Some(times.encode_ns), Some(times.decode_ns), times.verify_ns, times.read_ns];
        sizes.map(size).into_iter().chain(times.map(|time| time.map_or("-".into(), duration)))
    }
}

pub fn size(bytes: u64) -> String {
    if bytes < 1000 { format!("{bytes} B") } else { scaled(bytes as f64 / 1000.0, &["kB", "MB", "GB"]) }
}

pub fn duration(nanoseconds: f64) -> String {
    scaled(nanoseconds, &["ns", "µs", "ms", "s"])
}

/// Three digits, in units that are each 1000 times the last.
fn scaled(value: f64, units: &[&str]) -> String {
    match value {
        999.5.. if units.len() > 1 => scaled(value / 1000.0, &units[1..]),
        99.95.. => format!("{value:.0} {}", units[0]),
        9.995.. => format!("{value:.1} {}", units[0]),
        _ => format!("{value:.2} {}", units[0]),
    }
}
