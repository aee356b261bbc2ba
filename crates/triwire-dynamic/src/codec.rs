//! Three readers and three writers behind two functions.

use triwire::simd::{Cpu, Isa};
use triwire::{Error, JsonStyle, Limits, Result, call, dispatch};
use triwire_schema::mapping::{Kind, Style};

use crate::plan::Plan;
use crate::record::{Leniency, ROOT, Record, Span, View};
use crate::{Format, Options, flatbuffers, json, protobuf};

/// What a codec goes by, beside the schema.
#[derive(Clone, Copy)]
pub struct Rules {
    pub cpu: Cpu,
    pub style: Style,
    /// Unknown data that Protobuf can hold stays in the record.
    pub keep_unknown: bool,
    /// Unknown data that is not kept is an error.
    pub reject_unknown: bool,
    pub limits: Limits,
    /// The levels of messages that are left. A message inside bytes goes on from its parent's.
    pub levels: u32,
    /// The most bytes of work, whatever the limits allow for the size. It too is handed down.
    pub budget: u64,
    /// The message lies inside another's bytes. As a FlatBuffer it has no identifier, and as the
    /// JSON of an `Any` it has `@type` among its keys.
    pub is_nested: bool,
}

/// A type to read or write, with the rules for it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub plan: &'a Plan,
    pub ty: usize,
    pub rules: &'a Rules,
}

impl Rules {
    pub fn new(plan: &Plan, options: &Options) -> Self {
        Self {
            cpu: options.cpu.unwrap_or_else(Cpu::detect),
            style: match options.json_style {
                None => plan.mapping.own_style,
                Some(JsonStyle::Flatc) => Style::Flatc,
                Some(JsonStyle::Plain) => Style::Plain,
                Some(_) => Style::Proto,
            },
            keep_unknown: false,
            reject_unknown: !options.ignore_unknown,
            limits: options.limits,
            levels: options.limits.levels(),
            budget: u64::MAX,
            is_nested: false,
        }
    }

    /// For a message inside bytes, which has the given levels and budget left.
    pub fn nested(&self, levels: u32, budget: u64) -> Self {
        Self { levels, budget, keep_unknown: false, is_nested: true, ..*self }
    }
}

impl Record {
    /// Replaces the content with the message in `input`. After an error it must not be walked.
    #[inline]
    pub fn decode(&mut self, job: Job<'_>, format: Format, input: &[u8]) -> Result<()> {
        self.decode_any(&job, format, Some(input))
    }

    /// As [`Record::decode`], without the copy.
    pub fn decode_owned(&mut self, job: Job<'_>, format: Format, input: Vec<u8>) -> Result<()> {
        self.take_input(input);
        self.decode_any(&job, format, None)
    }

    fn decode_any(&mut self, job: &Job<'_>, format: Format, input: Option<&[u8]>) -> Result<()> {
        dispatch!(padded job.rules.cpu, |isa| call!(isa => self.read(job, format, input)))
    }

    #[inline(always)]
    fn read<I: Isa>(&mut self, isa: I, job: &Job<'_>, format: Format, input: Option<&[u8]>) -> Result<()> {
        let Rules { limits, style, budget, .. } = job.rules;
        // The frame of a stream's record does not count, and is checked by its reader.
        let framing = if format.is_stream() && !format.is_json() { 5 } else { 0 };
        let len = input.map_or_else(|| self.input_len(), <[u8]>::len);
        limits.check_size(len.saturating_sub(framing))?;
        let len = i32::try_from(len).map_err(|_| limits.too_large())? as u32;
        if let Some(input) = input {
            self.copy_input(input);
        }
        self.arena.reset(self.bytes.len(), limits.budget(len).min(*budget), limits);
        let (framed, mut leniency) =
            (format.is_stream(), Leniency { absent_vectors: true, absent_members: true, equal_keys: true });
        match format {
            Format::Protobuf | Format::ProtobufStream => protobuf::read::root(isa, job, self, len, framed)?,
            Format::FlatBuffers | Format::FlatBuffersStream => {
                leniency.absent_vectors = false;
                flatbuffers::read::root(isa, job, self, len, framed)?;
            }
            Format::Json | Format::JsonLines => {
                let (absent_vectors, absent_members) = (*style == Style::Proto, *style != Style::Flatc);
                leniency = Leniency { absent_vectors, absent_members, equal_keys: false };
                let read = json::read::root(isa, job, self, len)
                    .and_then(|()| self.finish(job.plan, job.ty, leniency, limits));
                return read.map_err(|error| error.in_text(&self.bytes[..len as usize]));
            }
        }
        self.finish(job.plan, job.ty, leniency, limits)
    }

    /// Appends the message to `out`, which an error leaves as it was.
    #[inline]
    pub fn encode(&self, job: Job<'_>, format: Format, out: &mut Vec<u8>) -> Result<()> {
        if !format.is_protobuf() {
            self.check_text(job)?;
        }
        dispatch!(padded job.rules.cpu, |isa| call!(isa => self.write(&job, format, out)))
    }

    #[inline(always)]
    fn write<I: Isa>(&self, isa: I, job: &Job<'_>, format: Format, out: &mut Vec<u8>) -> Result<()> {
        let (record, framed) = (&self.view(), format.is_stream());
        match format {
            Format::Protobuf | Format::ProtobufStream => protobuf::write::root(isa, job, record, out, framed),
            Format::FlatBuffers | Format::FlatBuffersStream => {
                flatbuffers::write::root(isa, job, record, out, framed)
            }
            Format::Json | Format::JsonLines => json::write::root(isa, job, record, out, framed),
        }
    }

    /// Fails if a lax string is not UTF-8, which only Protobuf allows.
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
