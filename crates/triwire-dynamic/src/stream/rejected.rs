//! The bad records that a stream goes on after.

use crate::text::records::{SEPARATOR, message_len};
use crate::{Encoding, Error, Format};

/// A bad record that is left out.
#[derive(Debug)]
pub struct Rejected {
    /// What is wrong with it, and where it lies.
    pub error: Error,
    /// The record as the input has it.
    pub bytes: Vec<u8>,
}

impl Rejected {
    /// Its bytes with all that it needs to stand among other records, if it was read as `format`.
    pub fn as_record(&self, format: Format) -> Vec<u8> {
        let mut record = Vec::new();
        match format.as_stream().framing() {
            Some(framing) if !format.is_stream() => {
                let Ok(()) = framing.enclose(&mut record, |out| {
                    out.extend_from_slice(&self.bytes);
                    Ok::<_, std::convert::Infallible>(())
                });
            }
            _ => record.extend_from_slice(&self.bytes),
        }
        if format.is_text() && !record.ends_with(b"\n") {
            record.push(b'\n');
        }
        if format.encoding() == Encoding::Text && message_len(&record) == record.len() {
            record.extend_from_slice(SEPARATOR);
        }
        record
    }
}
