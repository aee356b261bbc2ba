//! A reader and a writer for each format, behind two functions.

use triwire::internal::Result;
use triwire::internal::simd::Isa;
use triwire::{Error, call, dispatch};
use triwire_schema::mapping::{Kind, Style};

use crate::job::{Job, Rules};
use crate::record::{Leniency, ROOT, Record, Span, View};
use crate::{Encoding, Format, flatbuffers, json, protobuf, text};

impl Record {
    /// Replaces the content with the message in `input`. After an error it must not be walked.
    #[inline(always)]
    pub fn decode(&mut self, job: Job<'_>, format: Format, input: &[u8]) -> Result<()> {
        if format.has_envelope() {
            return self.decode_enveloped(job, format, input);
        }
        self.decode_given_or_own(&job, format, Some(input))
    }

    /// As [`Record::decode`], without the copy. The format must have no envelope.
    pub fn decode_owned(&mut self, job: Job<'_>, format: Format, input: Vec<u8>) -> Result<()> {
        self.take_input(input);
        self.decode_given_or_own(&job, format, None)
    }

    /// Without `input`, it reads the bytes that it has.
    #[inline(always)]
    fn decode_given_or_own(&mut self, job: &Job<'_>, format: Format, input: Option<&[u8]>) -> Result<()> {
        let framed = format.is_stream();
        dispatch!(padded job.rules.cpu, |isa| match format.encoding() {
            Encoding::Protobuf => call!(isa => self.read_protobuf(job, framed, input)),
            Encoding::FlatBuffers => call!(isa => self.read_flatbuffers(job, framed, input)),
            Encoding::Json => call!(isa => self.read_json(job, false, input)),
            Encoding::Text => self.read_text(job, framed, input),
        })
    }

    /// Takes the input in, and returns its length.
    #[inline(always)]
    fn begin(&mut self, rules: &Rules, framed: bool, input: Option<&[u8]>) -> Result<u32> {
        let len = input.map_or_else(|| self.input_len(), <[u8]>::len);
        // A record's frame does not count, so its reader checks the size within that.
        if !framed {
            rules.limits.check_size(len)?;
        } else if len > i32::MAX as usize {
            return Err(rules.limits.too_large());
        }
        if let Some(input) = input {
            self.copy_input(input);
        }
        let budget = rules.limits.budget(len as u32).min(rules.budget.saturating_sub(len as u64));
        self.arena.reset(self.bytes.len(), budget, &rules.limits);
        Ok(len as u32)
    }

    #[inline(always)]
    fn read_protobuf<I: Isa>(
        &mut self,
        isa: I,
        job: &Job<'_>,
        framed: bool,
        input: Option<&[u8]>,
    ) -> Result<()> {
        let len = self.begin(job.rules, framed, input)?;
        protobuf::read::root(isa, job, self, len, framed)?;
        self.complete(job, Leniency::PROTOBUF)
    }

    #[inline(always)]
    fn read_flatbuffers<I: Isa>(
        &mut self,
        isa: I,
        job: &Job<'_>,
        framed: bool,
        input: Option<&[u8]>,
    ) -> Result<()> {
        let len = self.begin(job.rules, framed, input)?;
        flatbuffers::read::root(isa, job, self, len, framed)?;
        self.complete(job, Leniency { absent_vectors: false, absent_members: true, equal_keys: true })
    }

    #[inline(always)]
    fn read_json<I: Isa>(&mut self, isa: I, job: &Job<'_>, framed: bool, input: Option<&[u8]>) -> Result<()> {
        let (len, style) = (self.begin(job.rules, framed, input)?, job.rules.style);
        let leniency = Leniency {
            absent_vectors: style == Style::Proto,
            absent_members: style != Style::Flatc,
            equal_keys: false,
        };
        let read = json::read::root(isa, job, self, len).and_then(|()| self.complete(job, leniency));
        read.map_err(|error| error.in_text(&self.bytes[..len as usize]))
    }

    #[inline(never)]
    fn read_text(&mut self, job: &Job<'_>, framed: bool, input: Option<&[u8]>) -> Result<()> {
        let input =
            input.map(|input| if framed { &input[..text::records::message_len(input)] } else { input });
        let len = self.begin(job.rules, false, input)?;
        let read = text::read::root(job, self, len).and_then(|()| self.scrub_if_asked(job));
        read.map_err(|error| error.in_text(&self.bytes[..len as usize]))
    }

    /// Does what is left once a reader has reached the end of its input.
    #[inline(always)]
    pub fn complete(&mut self, job: &Job<'_>, leniency: Leniency) -> Result<()> {
        self.finish(job.plan, job.ty, &job.rules.limits, leniency)?;
        self.scrub_if_asked(job)
    }

    #[inline(always)]
    pub fn scrub_if_asked(&mut self, job: &Job<'_>) -> Result<()> {
        if job.rules.scrubs { self.scrub(job).map(drop) } else { Ok(()) }
    }

    /// Appends the message to `out`, which an error leaves as it was.
    #[inline(always)]
    pub fn encode(&self, job: Job<'_>, format: Format, out: &mut Vec<u8>) -> Result<()> {
        if format.has_envelope() {
            return self.encode_enveloped(job, format, out);
        }
        if !format.is_protobuf() {
            self.check_text(job)?;
        }
        let (record, framed) = (&self.view(), format.is_stream());
        dispatch!(padded job.rules.cpu, |isa| match format.encoding() {
            Encoding::Protobuf => call!(isa => protobuf::write::root(&job, record, out, framed)),
            Encoding::FlatBuffers => call!(isa => flatbuffers::write::root(&job, record, out, framed)),
            Encoding::Json => call!(isa => json::write::root(&job, record, out, framed)),
            Encoding::Text => text::write::root(&job, record, out).inspect(|()| out.extend_from_slice(if framed { text::records::SEPARATOR } else { &[] })),
        })
    }

    /// Fails if a lax string is not UTF-8, which only Protobuf and its text allow.
    #[inline(always)]
    pub fn check_text(&self, job: Job<'_>) -> Result<()> {
        if self.arena.has_bad_text { find_bad_text(job, self.view()) } else { Ok(()) }
    }
}

#[cold]
fn find_bad_text(Job { plan, ty, .. }: Job<'_>, record: View<'_>) -> Result<()> {
    record.visit(plan, ty, ROOT, &|ty, block| {
        let mut strings =
            record.fields(plan, ty, block).filter(|(_, field, _)| matches!(field.kind, Kind::String { .. }));
        strings.try_for_each(|(_, field, word)| {
            record.each(plan, field, word, |text| match record.text(text).bytes() {
                bytes if str::from_utf8(bytes).is_ok() => Ok(()),
                bytes => Err(Error::not_utf8(Span::of(text).start, bytes)),
            })
        })
    })
}
