//! How much a message may demand of the program that reads it.

use crate::{Error, ErrorKind, Result};

/// Bounds on nesting, size and work. The defaults are above what real files need.
///
/// Writers keep to the bounds on nesting and size too, so what is written can be read back.
///
/// ```
/// let limits = triwire::Limits::new().max_depth(200).max_size(1 << 20);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    depth: u32,
    table_depth: u32,
    size: u32,
    expansion: u32,
}

/// Neither Protobuf nor FlatBuffers can frame more.
const LARGEST_MESSAGE: u32 = i32::MAX as u32;

/// A smaller message gets the same budget as one of this size. Honest data, such as a long list of empty messages, can
/// expand as much as an attack does, so only the total memory can tell the two apart.
const LEAST_COUNTED: u32 = 8 << 20;

/// This is added to every size, so that a low limit on size still leaves room for a wide type.
const ALLOWANCE: u64 = 256 << 10;

/// With 32-bit pointers a vector holds under 2 GiB, and panics if doubling would take it further.
const LARGEST_BUDGET: Option<u64> = if usize::BITS < 64 { Some(1 << 30) } else { None };

impl Limits {
    /// The default limits.
    pub const fn new() -> Self {
        Self { depth: 100, table_depth: 64, size: LARGEST_MESSAGE, expansion: 64 }
    }

    /// How many messages may nest below the root in Protobuf, JSON and text. The default is 100.
    ///
    /// Codecs recurse: allow 4 KiB of stack for each level in an optimised build.
    pub const fn max_depth(self, levels: u32) -> Self {
        Self { depth: levels, ..self }
    }

    /// How many tables may nest in a FlatBuffer, the root included. The default is 64.
    ///
    /// Codecs recurse: allow 4 KiB of stack for each level in an optimised build.
    pub const fn max_table_depth(self, tables: u32) -> Self {
        Self { table_depth: tables, ..self }
    }

    /// The size of one message. The default is the most that the formats allow: under 2 GiB.
    ///
    /// A size under 8 MiB also lowers the memory that [`Limits::max_expansion`] allows.
    pub const fn max_size(self, bytes: usize) -> Self {
        Self { size: if bytes < LARGEST_MESSAGE as usize { bytes as u32 } else { LARGEST_MESSAGE }, ..self }
    }

    /// The memory and work that reading a message may take, as a multiple of its size plus 256 KiB.
    /// A small message counts as 8 MiB, or as [`Limits::max_size`] if that is less. The default is 64,
    /// which gives any message 528 MiB. On a 32-bit target it is never more than 1 GiB.
    ///
    /// It stops FlatBuffers that share one table many times over, and floods of empty messages.
    pub const fn max_expansion(self, factor: u32) -> Self {
        Self { expansion: factor, ..self }
    }
}

#[doc(hidden)]
impl Limits {
    /// How many levels of messages are allowed, the root included.
    #[inline]
    pub fn levels(&self) -> u32 {
        self.depth.saturating_add(1)
    }

    #[inline]
    pub fn table_levels(&self) -> u32 {
        self.table_depth
    }

    /// The bytes of memory or of reading that a message of `size` bytes may cause.
    #[inline]
    pub fn budget(&self, size: u32) -> u64 {
        let counted = size.max(self.size.min(LEAST_COUNTED));
        let budget = u64::from(self.expansion).saturating_mul(u64::from(counted) + ALLOWANCE);
        LARGEST_BUDGET.map_or(budget, |largest| budget.min(largest))
    }

    /// What `size` more bytes add to a budget.
    pub fn budget_for_more(&self, size: usize) -> u64 {
        u64::from(self.expansion).saturating_mul(size as u64)
    }

    /// How many levels of Protobuf may nest inside a FlatBuffer that may still nest `tables` more tables.
    pub fn levels_within(&self, tables: u32) -> u32 {
        self.levels().saturating_sub(self.table_depth - tables)
    }

    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// Whether the size is bounded only by what the formats allow.
    pub(crate) fn allows_any_size(&self) -> bool {
        self.size == LARGEST_MESSAGE
    }

    /// The same limits, for a message of no more than `bytes`.
    #[inline]
    pub fn capped(self, bytes: u64) -> Self {
        Self { size: bytes.min(self.size.into()) as u32, ..self }
    }

    /// The same limits, with a third of the memory and work.
    pub(crate) fn third(self) -> Self {
        self.max_expansion(self.expansion.div_ceil(3))
    }

    #[inline]
    pub fn check_size(&self, size: usize) -> Result<u32> {
        if size <= self.size as usize { Ok(size as u32) } else { Err(self.too_large()) }
    }

    #[cold]
    pub fn too_large(&self) -> Error {
        Error::new(
            ErrorKind::SizeLimit,
            format_args!("the message is over the size limit of {} bytes", self.size),
        )
    }

    #[cold]
    pub fn too_much_output(&self) -> Error {
        Error::new(
            ErrorKind::SizeLimit,
            format_args!("the output for the message is over the size limit of {} bytes", self.size),
        )
    }

    #[cold]
    pub fn too_deep(&self) -> Error {
        Error::new(
            ErrorKind::DepthLimit,
            format_args!("messages nest deeper than the limit of {}", self.depth),
        )
    }

    #[cold]
    pub fn too_many_tables(&self) -> Error {
        let limit = self.table_depth;
        Error::new(
            ErrorKind::DepthLimit,
            format_args!("FlatBuffers tables nest deeper than the limit of {limit}"),
        )
    }

    #[cold]
    pub fn too_much_work(&self) -> Error {
        let (limit, least) = (self.expansion, self.budget(0) >> 10);
        let (least, unit) = if least < 10 << 10 { (least, "KiB") } else { (least >> 10, "MiB") };
        let cap = if LARGEST_BUDGET.is_some() { " and at most 1 GiB" } else { "" };
        Error::new(
            ErrorKind::ExpansionLimit,
            format_args!(
                "the message expands past the limit of {limit} times its size (at least {least} {unit}{cap})"
            ),
        )
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}
