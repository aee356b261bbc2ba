//! Walks the records of a binary stream, and of a last one that is cut short as much as is there.

use std::ops::Range;

use triwire::internal::Result;
use triwire::internal::framing::Prefix;

use super::describe::counted;
use super::piece::{Part, PathPart, Piece};
use super::ty::Type;
use super::walker::Walker;

/// A record, as far as it is there.
struct FramedRecord {
    message: Range<u32>,
    /// What its prefix says.
    size: u64,
    /// An error if it is cut short, which is reported once that much is shown.
    whole: Result<()>,
}

impl Walker<'_> {
    pub(super) fn protobuf_stream(&mut self, ty: Option<Type<'_>>) -> Result<()> {
        self.records(|walker, start| {
            let FramedRecord { message, whole, .. } = walker.frame(Prefix::Varint, start)?;
            walker.put(Piece::new(start..message.start, Part::Header, &|| {
                let cut = if whole.is_ok() { "" } else { ", cut short" };
                format!("length: {}{cut}", counted(message.len(), "byte"))
            }));
            walker.protobuf(message.clone(), ty, walker.limits.levels()).and(whole).map(|()| message.end)
        })
    }

    pub(super) fn flatbuffers_stream(&mut self, ty: Option<Type<'_>>) -> Result<()> {
        self.records(|walker, start| {
            let FramedRecord { message, size, whole } = walker.frame(Prefix::LittleEndian, start)?;
            let range = start..message.end;
            walker.claim(&range);
            // Alignment counts from the record's start, and no offset may leave it.
            let mut record = Walker::new(walker.slice(&range), start, walker.limits, walker.sink);
            record.put(Piece::new(0..4, Part::Header, &|| {
                format!("size prefix: {}", counted(size as usize, "byte"))
            }));
            let outcome = record.flatbuffer(4, ty).map_err(|error| error.within(start.into(), (1, 1)));
            whole.and(outcome).map(|()| range.end)
        })
    }

    fn frame(&self, prefix: Prefix, start: u32) -> Result<FramedRecord> {
        let (rest, locate) =
            (&self.bytes[start as usize..], |error: triwire::Error| error.within(start.into(), (1, 1)));
        let header =
            prefix.read(rest).and_then(|header| header.ok_or_else(Prefix::truncated)).map_err(locate)?;
        let found = header.size.min((rest.len() - header.len) as u64);
        let whole = if found == header.size { Ok(()) } else { Err(locate(header.truncated(found))) };
        let first = start + header.len as u32;
        Ok(FramedRecord { message: first..first + found as u32, size: header.size, whole })
    }

    /// `record` takes the start of one, and returns its end.
    pub(super) fn records(&mut self, mut record: impl FnMut(&mut Self, u32) -> Result<u32>) -> Result<()> {
        let (mut start, mut number) = (0, 0);
        while start < self.all().end {
            number += 1;
            self.inside(PathPart::Record(number), |walker| record(walker, start).map(|end| start = end))?;
        }
        Ok(())
    }
}
