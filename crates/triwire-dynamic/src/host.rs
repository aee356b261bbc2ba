//! The record itself, for a binding whose language has its own objects.
//!
//! Such a binding is one more reader, which builds a record from those objects, and one more writer, which
//! walks it. So it holds no codec, and reaches every format.

use triwire::Result;

use crate::codec::{Job, Rules};
pub use crate::numbers::{float_word, integer_word};
pub use crate::plan::{Cell, Frame, Omit, Plan, is_filled_in};
use crate::read_back::Written;
pub use crate::record::{Arena, Block, ROOT, View};
use crate::record::{Leniency, PADDING, Record, Span};
use crate::{Format, MessageType, Options, Schema};

/// The most that the words of a built record may take. A few objects that hold each other twice could fill
/// any memory long before their size was known.
const LARGEST_BUILT: u64 = 1 << 30;

/// How deep the structs of a schema may nest by default.
const STRUCT_LEVELS: u32 = 32;

impl Schema {
    #[doc(hidden)]
    pub fn plan(&self) -> &Plan {
        &self.plan
    }
}

/// A type, with the rules for reading and writing it.
pub struct Coder {
    ty: MessageType,
    /// For the binary formats, which skip what they do not know, and for those with names.
    rules: [Rules; 2],
}

/// The memory that a [`Coder`] reuses.
#[derive(Default)]
pub struct Workspace {
    record: Record,
    pub out: Vec<u8>,
}

/// A record that is being built. Its first block must be the root.
pub struct Builder<'a> {
    pub arena: &'a mut Arena,
    bytes: &'a mut Vec<u8>,
    rules: &'a Rules,
}

impl Coder {
    pub fn new(ty: &MessageType, options: Options) -> Self {
        let named = Rules { keep_bad_text: false, ..Rules::new(&ty.plan, &options) };
        Self { ty: ty.clone(), rules: [Rules { reject_unknown: false, ..named }, named] }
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

    fn job(&self, format: Format) -> Job<'_> {
        self.ty.job(&self.rules[usize::from(format.has_names())])
    }

    /// Reads a message, all of whose strings are then UTF-8.
    #[inline]
    pub fn decode(&self, workspace: &mut Workspace, format: Format, input: &[u8]) -> Result<()> {
        let job = self.job(format);
        workspace.record.decode(job, format, input)?;
        workspace.record.check_text(job)
    }

    /// Replaces the workspace's record with what `fill` builds, which it then checks and completes.
    #[inline(always)]
    pub fn build(
        &self,
        workspace: &mut Workspace,
        fill: impl FnOnce(Builder<'_>) -> Result<()>,
    ) -> Result<()> {
        let (job, record) = (self.job(Format::Protobuf), &mut workspace.record);
        let limits = &job.rules.limits;
        record.bytes.clear();
        record.arena.reset(0, limits.budget(limits.size() as u32).min(LARGEST_BUILT), limits);
        fill(Builder { arena: &mut record.arena, bytes: &mut record.bytes, rules: job.rules })?;
        record.bytes.extend_from_slice(&PADDING);
        let leniency = Leniency { absent_vectors: false, absent_members: true, equal_keys: false };
        record.finish(&job, leniency).map_err(triwire::Error::unplaced)
    }

    /// Replaces the workspace's output with its record.
    #[inline]
    pub fn encode(&self, workspace: &mut Workspace, format: Format) -> Result<()> {
        let (job, Workspace { record, out }) = (self.job(format), workspace);
        out.clear();
        record.encode(job, format, out).map_err(triwire::Error::unplaced)?;
        Written::Spent(record).check(job, format, out, 0)
    }
}

impl Workspace {
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        self.record.view()
    }

    /// About how many bytes it keeps.
    pub fn size(&self) -> usize {
        self.record.bytes.capacity() + self.record.arena.capacity() + self.out.capacity()
    }
}

impl Builder<'_> {
    /// The word for a copy of a string or of bytes.
    #[inline(always)]
    pub fn text(&mut self, text: &[u8]) -> Result<u64> {
        let start = self.bytes.len();
        self.rules.limits.check_size(start + text.len())?;
        self.bytes.extend_from_slice(text);
        Ok(Span { start: start as u32, len: text.len() as u32 }.word())
    }

    pub fn limits(&self) -> &triwire::Limits {
        &self.rules.limits
    }
}
