//! Files as people have them: compressed, in UTF-16, behind links, or not files at all.

mod compression;
mod output;
mod peek;
mod replacement;
mod signals;
mod taps;
mod utf16;
mod whole;

use std::path::Path;

pub use compression::Compression;
pub use output::{Output, create_folder, print};
pub use peek::Peek;
pub use taps::{Start, counted};
pub use utf16::to_utf8;
pub use whole::read_whole;

pub type Reader = Box<dyn std::io::Read + Send>;

/// `None` stands for standard input or output, and so does `-`.
pub fn file_path(argument: Option<&Path>) -> Option<&Path> {
    argument.filter(|path| *path != Path::new("-"))
}
