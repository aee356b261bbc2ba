//! Walks what lies around binary messages: the frames of a stream, and Confluent's header.

use std::ops::Range;

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::framing::{Found, Framing, Prefix};
use triwire_dynamic::inspection::Confluent;
use triwire_dynamic::{Encoding, Format};

use super::describe::{counted, listed, lossy};
use super::frames::{Frame, Payload};
use super::piece::{Part, PathPart, Piece};
use super::ty::Type;
use super::walker::Walker;

impl Walker<'_> {
    pub(super) fn frames(
        &mut self,
        mut frames: impl Iterator<Item = Result<Frame>>,
        format: Format,
        ty: Option<Type<'_>>,
    ) -> Result<()> {
        let mut number = 0;
        frames.try_for_each(|frame| match frame {
            Ok(frame) if frame.payload == Payload::Trailers => self.trailers(frame),
            frame if !format.is_stream() => self.record(frame?, format, ty),
            frame => {
                number += 1;
                self.inside(PathPart::Record(number), |walker| walker.record(frame?, format, ty))
            }
        })
    }

    #[inline(always)]
    fn record(&mut self, frame: Frame, format: Format, ty: Option<Type<'_>>) -> Result<()> {
        let Frame { range, message, size, payload, whole } = frame;
        if format == Format::FlatBuffersStream {
            // Alignment counts from the size prefix.
            return whole.and(self.apart(range, |record| {
                record.put(Piece::new(0..4, Part::Header, &|| {
                    format!("size prefix: {}", counted(size as usize, "byte"))
                }));
                record.flatbuffer(4, ty)
            }));
        }
        let has_checksums = format.framing() == Some(Framing::TfRecord);
        self.put(Piece::new(range.start..message.start, Part::Header, &|| {
            let remark = match payload {
                _ if whole.is_err() => ", cut short".into(),
                Payload::Decompressed => format!(", which decompress to the {} below", message.len()),
                Payload::Compressed => ", compressed".into(),
                _ if has_checksums => ", and its checksum".into(),
                _ => String::new(),
            };
            format!("length: {}{remark}", counted(size as usize, "byte"))
        }));
        if payload == Payload::Compressed {
            let still_compressed = || Err(Error::malformed(range.start, "the gRPC frame is compressed"));
            return whole
                .and_then(|()| self.open(Framing::Grpc, &range, range.start))
                .and(still_compressed());
        }
        let walked = self.message(message.clone(), format, ty);
        if has_checksums && whole.is_ok() {
            let verified = self.open(Framing::TfRecord, &range, message.end);
            self.put(Piece::new(message.end..range.end, Part::Header, &|| {
                format!("checksum: {}", if verified.is_ok() { "right" } else { "wrong" })
            }));
            verified?;
        }
        // Where a FlatBuffer is cut short, its offsets show that far from the cut.
        if format.encoding() == Encoding::FlatBuffers { whole.and(walked) } else { walked.and(whole) }
    }

    #[inline(always)]
    fn message(&mut self, mut range: Range<u32>, format: Format, ty: Option<Type<'_>>) -> Result<()> {
        if format.header().is_some() {
            let bytes = self.slice(&range);
            let header = Confluent::read(bytes).map_err(|error| error.within(range.start.into(), (1, 1)))?;
            let start = range.start;
            range.start += header.len as u32;
            self.put(Piece::new(start..range.start, Part::Header, &|| {
                let indexes = listed(header.indexes(bytes).map(|index| index.to_string()));
                format!("Confluent header: schema id {}, message indexes [{indexes}]", header.schema_id)
            }));
        }
        match format.encoding() {
            Encoding::FlatBuffers => self.apart(range, |buffer| buffer.flatbuffer(0, ty)),
            _ => self.protobuf(range, ty, self.limits.levels()),
        }
    }

    fn trailers(&mut self, Frame { range, message, whole, .. }: Frame) -> Result<()> {
        const LONGEST: usize = 200;
        let text = self.slice(&message);
        let value = || {
            let text = lossy(&text[..text.len().min(LONGEST)]);
            format!("trailers: {}", listed(text.lines().map(String::from)))
        };
        self.put(Piece::new(range.start..range.end, Part::Header, &value).with_head(range.start));
        whole?;
        match Prefix::Grpc.find(self.slice(&range), true, self.limits)? {
            Found::Gap(_) => Ok(()),
            _ => self.open(Framing::Grpc, &range, range.start),
        }
    }

    /// Has the runtime open a whole record, and places its error `at` a byte.
    fn open(&self, framing: Framing, record: &Range<u32>, at: u32) -> Result<()> {
        let opened = framing.open(self.slice(record), &mut Vec::new(), self.limits, u64::MAX).map(drop);
        opened.map_err(|error| error.unplaced().at(at))
    }

    /// Walks a FlatBuffer within the input, which no offset may leave.
    fn apart(&mut self, range: Range<u32>, walk: impl FnOnce(&mut Walker<'_>) -> Result<()>) -> Result<()> {
        self.claim(&range);
        walk(&mut Walker::new(self.slice(&range), range.start, self.limits, self.sink))
            .map_err(|error| error.within(range.start.into(), (1, 1)))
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
