//! Encodes the host's values and decodes to them, by way of a record.

use std::sync::Arc;

use triwire::ErrorKind;
use triwire::internal::Result;

use super::binding::Binding;
use super::builder::RecordBuilder;
use super::from_host::HostReader;
use super::measure::distinct_size;
use super::to_host::HostWriter;
use super::traits::{Sink, Source};
use crate::job::{Job, Rules, RulesByFormat};
use crate::json::options::JsonOptions;
use crate::pool::{MessageState, Pooled};
use crate::read_back::Written;
use crate::record::{Leniency, PADDING, ROOT, Record};
use crate::{Converter, Format, MessageType, Options};

/// How deep the structs of a schema may nest by default.
const STRUCT_LEVELS: u32 = 32;

/// The bytes that the 32-bit offsets of a FlatBuffer can span.
const REACH: usize = i32::MAX as usize;

/// A thread keeps a workspace of up to so many bytes. That is more than for a [`Message`](crate::Message), since a
/// host's program cannot keep one itself.
const MOST_KEPT: usize = 16 << 20;

/// A type of a bound schema, with the options for reading and writing it.
pub struct Coder<N> {
    binding: Arc<Binding<N>>,
    ty: MessageType,
    options: Options,
    rules: RulesByFormat,
}

/// The memory for one message. It comes from the thread's pool, and goes back there when it is dropped.
pub struct Workspace(Pooled<MOST_KEPT>);

/// A message that has been read and checked. It no longer borrows its input.
pub struct Decoded<'a, N> {
    coder: &'a Coder<N>,
    state: &'a mut MessageState,
    /// The budget that its record was given.
    budget: u64,
}

impl<N> Coder<N> {
    /// Makes the coder of `ty`, which must be a type of the binding's schema.
    pub fn new(binding: Arc<Binding<N>>, ty: MessageType, options: Options) -> Self {
        assert!(Arc::ptr_eq(&binding.schema.plan, &ty.plan), "the type belongs to another schema");
        let rules = RulesByFormat::new(Rules { keep_bad_text: false, ..ty.rules(&options) });
        Self { binding, ty, options, rules }
    }

    /// Its type.
    pub fn ty(&self) -> &MessageType {
        &self.ty
    }

    /// Takes the memory for one message.
    #[inline(always)]
    pub fn workspace(&self) -> Workspace {
        Workspace(Pooled::new(|| self.rules))
    }

    /// Encodes a value of the host.
    #[inline(always)]
    pub fn encode<'w, S: Source<Name = N>>(
        &self,
        Workspace(state): &'w mut Workspace,
        source: &mut S,
        value: &S::Value,
        format: Format,
    ) -> Result<&'w [u8]> {
        let state: &mut MessageState = state;
        // Measuring a value costs a walk, so only one that exceeds the least budget is measured.
        let mut budget = self.budget(0);
        while let Err(error) = self.encode_within(budget, state, source, value, format) {
            if error.kind() != ErrorKind::ExpansionLimit {
                return Err(error);
            }
            (state.record, state.out) = Default::default();
            match self.budget(distinct_size(source, value, self.levels())?) {
                deserved if deserved > budget => budget = deserved,
                _ => return Err(error),
            }
        }
        // The host is about to copy the output, and a large record would be a third copy of the message.
        if state.capacity() > MOST_KEPT {
            state.record = Record::default();
        }
        Ok(&state.out)
    }

    /// Reads a message, all of whose strings must be UTF-8. This runs a codec, and does not call the host.
    #[inline]
    pub fn decode<'w>(
        &'w self,
        Workspace(state): &'w mut Workspace,
        format: Format,
        input: &[u8],
    ) -> Result<Decoded<'w, N>> {
        let (job, state) = (self.ty.job(self.rules.for_reading(format)), &mut **state);
        let is_beyond_reach =
            input.len() > REACH && format == Format::FlatBuffers && job.rules.limits.size() == REACH;
        let len = if is_beyond_reach {
            decode_start(job, &mut state.record, input)?
        } else {
            state.record.decode(job, format, input).map(|()| input.len())?
        };
        state.record.check_text(job)?;
        Ok(Decoded { coder: self, state, budget: self.budget(len) })
    }

    /// Converts a message as a [`Converter`] does. This runs codecs, and does not call the host.
    pub fn convert<'w>(
        &self,
        Workspace(state): &'w mut Workspace,
        from: Format,
        to: Format,
        input: &[u8],
    ) -> Result<&'w [u8]> {
        state.out.clear();
        Converter::new(&self.ty, from, to, self.options).convert(input, &mut state.out)?;
        Ok(&state.out)
    }

    #[inline(always)]
    fn encode_within<S: Source<Name = N>>(
        &self,
        budget: u64,
        MessageState { record, out, .. }: &mut MessageState,
        source: &mut S,
        value: &S::Value,
        format: Format,
    ) -> Result<()> {
        let job = self.ty.job(&self.rules.binary);
        let mut reader = HostReader {
            plan: job.plan,
            binding: &self.binding,
            record: RecordBuilder::new(record, job, format, budget),
            levels: self.levels(),
            all_levels: self.levels(),
            ignore_unknown: self.options.ignore_unknown,
        };
        reader.message(source, job.ty as u32, value)?;
        source.run_codec(|| write(job, record, budget, format, out))
    }

    /// The most levels of messages that any format allows. Each writer then holds a record to its own limit.
    #[inline]
    fn levels(&self) -> u32 {
        // In a FlatBuffer, neither a union nor a struct is a level.
        let limits = &self.options.limits;
        limits.levels().max(limits.table_levels().saturating_mul(2).saturating_add(STRUCT_LEVELS))
    }

    /// The budget of a message of `size` bytes.
    #[inline]
    fn budget(&self, size: usize) -> u64 {
        let limits = &self.options.limits;
        limits.budget(size.min(limits.size()) as u32)
    }
}

impl<N> Decoded<'_, N> {
    /// Makes the host's value of the message. With `defaults`, its absent fields are given too.
    #[inline(always)]
    pub fn to_value<S: Sink<Name = N>>(self, sink: &mut S, defaults: bool) -> Result<S::Made<'_>> {
        let Self { coder, state: MessageState { record, out, .. }, budget } = self;
        let mut writer = HostWriter {
            plan: &coder.ty.plan,
            binding: &coder.binding,
            record: record.view(),
            has_unknown: record.arena.has_unknown,
            unknown: out,
            allowance: record.room_beside(budget),
            limits: &coder.options.limits,
            defaults,
        };
        writer.message(sink, coder.ty.index as u32, ROOT, 0)
    }
}

/// Reads the FlatBuffer at the start of more bytes than it can span, and returns how many of them that took.
/// Reading copies its input, so it is given more only while something seems to be missing.
#[cold]
fn decode_start(job: Job<'_>, record: &mut Record, input: &[u8]) -> Result<usize> {
    let mut len = 1 << 20;
    loop {
        match record.decode(job, Format::FlatBuffers, &input[..len]) {
            Err(error) if error.kind() == ErrorKind::Malformed && len < REACH => {
                len = len.saturating_mul(4).min(REACH)
            }
            decoded => return decoded.map(|()| len),
        }
    }
}

/// Completes a record that was built within `budget`, and replaces `out` with its encoding.
#[inline]
pub fn write(
    job: Job<'_>,
    record: &mut Record,
    budget: u64,
    format: Format,
    out: &mut Vec<u8>,
) -> Result<()> {
    record.bytes.extend_from_slice(&PADDING);
    let leniency = Leniency { absent_vectors: false, absent_members: true, equal_keys: false };
    record.complete(&job, leniency).map_err(triwire::Error::unplaced)?;
    record.check_unknown(job, format)?;
    // Names, escapes and vtables make output that the size of the record does not bound. The host will copy
    // the output, so it gets no more than one budget.
    let (limits, room) = (&job.rules.limits, record.room_beside(budget).min(budget));
    // A writer would notice this only after it had copied a whole list of strings.
    if record.bytes.len() as u64 > room {
        return Err(limits.too_much_work());
    }
    // A host reads the records of JSON by lines.
    let json = JsonOptions { pretty: job.rules.json.pretty && !format.is_stream(), ..job.rules.json };
    let capped = &Rules { limits: limits.capped(room), json, ..*job.rules };
    out.clear();
    record.encode(Job { rules: capped, ..job }, format, out).map_err(|error| match error.kind() {
        ErrorKind::SizeLimit if capped.limits != *limits => {
            error.caused_by(limits.too_much_work()).unplaced()
        }
        _ => error.unplaced(),
    })?;
    Written::Spent(record).check(job, format, out, 0)
}
