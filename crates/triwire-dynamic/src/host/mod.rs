//! The record itself, for a binding whose language has its own objects.
//!
//! Such a binding is one more reader, which builds a record from those objects, and one more writer, which
//! walks it. So it holds no codec, and reaches every format.

mod builder;
mod unknown;

pub use builder::Builder;
use triwire::ErrorKind;
use triwire::internal::Result;

use crate::codec::{Job, Rules};
pub use crate::numbers::{float_word, integer_word};
pub use crate::plan::{Cell, Frame, Omit, Plan, is_filled_in};
use crate::read_back::Written;
pub use crate::record::{Arena, Block, ROOT, Span, View};
use crate::record::{Leniency, PADDING, Record};
use crate::{Format, MessageType, Options, Schema};

/// How deep the structs of a schema may nest by default.
const STRUCT_LEVELS: u32 = 32;

/// The bytes that the 32-bit offsets of a FlatBuffer can span.
const REACH: usize = i32::MAX as usize;

impl Schema {
    #[doc(hidden)]
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

/// A type, with the rules for reading and writing it.
pub struct Coder {
    ty: MessageType,
    /// For the binary formats, which keep or mark what the schema lacks, and for reading those with names.
    rules: [Rules; 2],
}

/// The memory that a [`Coder`] reuses.
#[derive(Default)]
pub struct Workspace {
    record: Record,
    /// The budget that the record was given.
    budget: u64,
    pub out: Vec<u8>,
}

impl Coder {
    pub fn new(ty: &MessageType, options: Options) -> Self {
        let named = Rules { keep_bad_text: false, ..ty.rules(&options) };
        let binary = Rules { keep_unknown: !options.ignore_unknown, reject_unknown: false, ..named };
        Self { ty: ty.clone(), rules: [binary, named] }
    }

    /// The position of its type in the mapping.
    pub fn root(&self) -> usize {
        self.ty.index
    }

    /// No format lets a record have more levels of messages. Each writer then holds it to its own limit.
    pub fn levels(&self) -> u32 {
        // In a FlatBuffer, neither a union nor a struct is a level.
        let limits = &self.rules[0].limits;
        limits.levels().max(limits.table_levels().saturating_mul(2).saturating_add(STRUCT_LEVELS))
    }

    /// The budget of a message of `size` bytes.
    #[inline]
    pub fn budget(&self, size: usize) -> u64 {
        let limits = &self.rules[0].limits;
        limits.budget(size.min(limits.size()) as u32)
    }

    /// Reads a message, all of whose strings are then UTF-8.
    #[inline]
    pub fn decode(&self, workspace: &mut Workspace, format: Format, input: &[u8]) -> Result<()> {
        let job = self.ty.job(&self.rules[usize::from(format.has_names())]);
        if input.len() > REACH && format == Format::FlatBuffers && job.rules.limits.size() == REACH {
            return self.decode_start(workspace, input);
        }
        workspace.budget = self.budget(input.len());
        workspace.record.decode(job, format, input)?;
        workspace.record.check_text(job)
    }

    /// Reads the FlatBuffer at the start of more bytes than it can span. Reading copies its input, so it is
    /// given more only while something seems to be missing.
    #[cold]
    fn decode_start(&self, workspace: &mut Workspace, input: &[u8]) -> Result<()> {
        let mut len = 1 << 20;
        loop {
            match self.decode(workspace, Format::FlatBuffers, &input[..len]) {
                Err(error) if error.kind() == ErrorKind::Malformed && len < REACH => {
                    len = len.saturating_mul(4).min(REACH)
                }
                decoded => return decoded,
            }
        }
    }

    /// Replaces the workspace's record with what `fill` builds within `budget`, which it then checks and
    /// completes for writing as `format`.
    #[inline(always)]
    pub fn build(
        &self,
        workspace: &mut Workspace,
        format: Format,
        budget: u64,
        fill: impl FnOnce(Builder<'_>) -> Result<()>,
    ) -> Result<()> {
        let (job, record) = (self.ty.job(&self.rules[0]), &mut workspace.record);
        workspace.budget = budget;
        fill(Builder::new(record, job, format, budget))?;
        record.bytes.extend_from_slice(&PADDING);
        let leniency = Leniency { absent_vectors: false, absent_members: true, equal_keys: false };
        record.complete(&job, leniency).map_err(triwire::Error::unplaced)
    }

    /// Replaces the workspace's output with its record.
    #[inline]
    pub fn encode(&self, workspace: &mut Workspace, format: Format) -> Result<()> {
        let (job, limits) = (self.ty.job(&self.rules[0]), &self.rules[0].limits);
        // Names, escapes and vtables make output that the size of the record does not bound. The binding
        // will copy it, so it gets no more than one budget.
        let room = workspace.room().min(workspace.budget);
        let writing = &Rules { limits: limits.capped(room), ..*job.rules };
        let Workspace { record, out, .. } = workspace;
        out.clear();
        record.check_unknown(job, format)?;
        // A writer would notice this only after it had copied a whole list of strings.
        if record.bytes.len() as u64 > room {
            return Err(limits.too_much_work());
        }
        record.encode(Job { rules: writing, ..job }, format, out).map_err(|error| match error.kind() {
            ErrorKind::SizeLimit if writing.limits != *limits => {
                error.caused_by(limits.too_much_work()).unplaced()
            }
            _ => error.unplaced(),
        })?;
        Written::Spent(record).check(job, format, out, 0)
    }
}

impl Workspace {
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        self.record.view()
    }

    /// Whether any message of the record has data that the schema lacks.
    #[inline(always)]
    pub fn has_unknown(&self) -> bool {
        self.record.arena.has_unknown
    }

    /// The bytes that what is made of the record may take. The record is still in memory, so together they get
    /// one and a half budgets and not two.
    #[inline(always)]
    pub fn room(&self) -> u64 {
        (self.budget / 2).saturating_add(self.record.arena.budget_left())
    }

    /// Frees the memory of the record.
    pub fn drop_record(&mut self) {
        self.record = Record::default();
    }

    /// About how many bytes it keeps.
    pub fn size(&self) -> usize {
        self.record.capacity() + self.out.capacity()
    }
}
