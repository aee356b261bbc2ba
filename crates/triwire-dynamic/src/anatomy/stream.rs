//! Walks the records of a binary stream, and of a last one that is cut short as much as is there.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::protobuf::Reader;

use super::looks::counted;
use super::piece::{Part, Piece, Step};
use super::protobuf::Body;
use super::ty::Type;
use super::walker::Walker;

impl Walker<'_> {
    pub(super) fn protobuf_stream(&mut self, ty: Option<Type<'_>>) -> Result<()> {
        let mut input = Reader::new(self.bytes, self.all());
        self.records(|walker, start| {
            let body = Body::read(&mut input)?;
            walker.put(Piece::new(start..body.range.start, Part::Header, &|| {
                format!("length: {}", body.size())
            }));
            walker.protobuf(body.range, ty, walker.limits.levels()).and(body.whole).map(|()| input.position())
        })
    }

    pub(super) fn flatbuffers_stream(&mut self, ty: Option<Type<'_>>) -> Result<()> {
        self.records(|walker, start| {
            let rest = &walker.bytes[start as usize..];
            let Some((size, after)) = rest.split_first_chunk() else {
                return Err(Error::malformed(start, "the input ends inside the length of a record"));
            };
            let size = u32::from_le_bytes(*size) as usize;
            let found = size.min(after.len());
            let range = start..start + 4 + found as u32;
            walker.claim(&range);
            // Alignment counts from the record's start, and no offset may leave it.
            let mut record = Walker::new(walker.slice(&range), start, walker.limits, walker.sink);
            record.put(Piece::new(0..4, Part::Header, &|| format!("size prefix: {}", counted(size, "byte"))));
            let outcome = record.flatbuffer(4, ty).map_err(|error| error.within(start.into(), (1, 1)));
            if found < size {
                let cause = format!(
                    "the record is truncated: its length is {size} bytes, but the input ends after {found}"
                );
                return Err(Error::malformed(start, cause));
            }
            outcome.map(|()| range.end)
        })
    }

    /// `record` takes the start of one, and returns its end.
    pub(super) fn records(&mut self, mut record: impl FnMut(&mut Self, u32) -> Result<u32>) -> Result<()> {
        let (mut start, mut number) = (0, 0);
        while start < self.all().end {
            number += 1;
            self.inside(Step::Record(number), |walker| record(walker, start).map(|end| start = end))?;
        }
        Ok(())
    }
}
