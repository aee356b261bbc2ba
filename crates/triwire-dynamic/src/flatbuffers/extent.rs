//! Finds where a FlatBuffer ends, which it does not store.
//!
//! The walk stops as soon as it has reached the last byte that is not zero. Builders that work backward put
//! the first leaf there, and those that work forward a run of vtables, so most walks take a few steps.

use triwire::internal::flatbuffers::{Reader, Table, Vector, Verifier};
use triwire::{Error, Limits};

use super::steps::{self, FlatBuffersReadStep, SlotKind};
use crate::compiled::CompiledPlan;

/// Only this many slots or elements are looked at to judge a part's shape. Looking at all of them, at each of many
/// places, would take quadratic time.
pub const JUDGED: usize = 64;

/// How far the parts that a schema knows reach.
pub struct Extent {
    pub end: u32,
    /// A slot or a union's member that the schema lacks may lead further.
    pub has_unknown: bool,
}

/// For the FlatBuffer whose root's offset is at `at`. `None` if only zeros follow it, or if it is damaged.
pub fn short_of_end(
    plan: &CompiledPlan,
    ty: usize,
    bytes: &[u8],
    at: u32,
    limits: &Limits,
) -> Option<Extent> {
    let len = i32::try_from(bytes.len()).ok()? as u32;
    let (verifier, last) =
        (Verifier::new(bytes, len, limits), bytes.iter().rposition(|&byte| byte != 0)? as u32);
    let root = verifier.reader.follow(at).ok()?;
    let mut vtable = vtable_of(&verifier.reader, root).filter(|&vtable| vtable > root);
    while let Some(at) = vtable {
        vtable = Vtable::at(&verifier.reader, at).map(|vtable| vtable.end);
        if vtable > Some(last) {
            return None;
        }
    }
    let extent = Extent { end: 0, has_unknown: false };
    let mut walker = ExtentWalker { plan, verifier, last, extent, visits: 0, seen: Vec::new() };
    walker.table(ty as u32, root, limits.table_levels()).ok().map(|()| walker.extent)
}

/// Where the vtable of the table at `at` lies.
pub fn vtable_of(reader: &Reader<'_>, at: u32) -> Option<u32> {
    Some(at.wrapping_sub(u32::from_le_bytes(reader.bytes(at).ok()?)))
}

/// Bytes that have the shape of a vtable, which other data seldom has.
pub struct Vtable {
    pub end: u32,
    pub table_size: u32,
}

impl Vtable {
    #[inline]
    pub fn at(reader: &Reader<'_>, at: u32) -> Option<Self> {
        let size = u32::from(u16::from_le_bytes(reader.bytes(at).ok()?));
        let ([_, table_size, slots @ ..], []) = reader.slice(at, size).ok()?.as_chunks() else { return None };
        let table_size = u16::from_le_bytes(*table_size);
        // With no branch in it, the loop compiles to vector instructions.
        let is_within = |slot| (slot == 0) | (slot >= 4) & (slot < table_size);
        let judged = slots[..slots.len().min(JUDGED)].iter();
        (table_size >= 4 && judged.fold(true, |all, slot| all & is_within(u16::from_le_bytes(*slot))))
            .then_some(Self { end: at + size, table_size: table_size.into() })
    }
}

/// The end is reached, or the buffer is damaged, which its reader will say.
struct Done;

impl<E: Into<Error>> From<E> for Done {
    fn from(_: E) -> Self {
        Self
    }
}

type Walk = Result<(), Done>;

struct ExtentWalker<'a> {
    plan: &'a CompiledPlan,
    verifier: Verifier<'a>,
    /// The position of the last byte that is not zero.
    last: u32,
    extent: Extent,
    visits: u32,
    /// A bit for each word at which a part was visited.
    seen: Vec<u64>,
}

impl ExtentWalker<'_> {
    fn reach(&mut self, end: u32) -> Walk {
        self.extent.end = self.extent.end.max(end);
        if end > self.last { Err(Done) } else { Ok(()) }
    }

    /// Whether the part at `at` has not been visited. The set of visited parts is kept only once there have been more
    /// visits than the buffer has words, which happens only if parts are shared.
    fn is_new(&mut self, at: u32) -> bool {
        if self.visits <= self.last / 4 {
            self.visits += 1;
            return true;
        }
        self.seen.resize(self.verifier.buffer.len() / 256 + 1, 0);
        let (word, bit) = (&mut self.seen[at as usize / 256], 1 << (at / 4 % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// Reaches the end of a table and of its vtable.
    fn open<'a>(&mut self, table: Table<'a>) -> Result<Table<'a>, Done> {
        let reader = self.verifier.reader;
        let vtable = vtable_of(&reader, table.at).ok_or(Done)?;
        self.reach(vtable + 4 + 2 * table.slots() as u32)?;
        self.reach(table.at + u32::from(u16::from_le_bytes(reader.bytes(vtable + 2)?)).max(4))?;
        Ok(table)
    }

    fn table(&mut self, ty: u32, at: u32, levels: u32) -> Walk {
        let table = self.verifier.table(at, levels)?;
        if !self.is_new(at) {
            return Ok(());
        }
        let (table, known) = (self.open(table)?, &self.plan.flatbuffers_read()[ty as usize]);
        for (slot, at) in table.fields().enumerate().filter_map(|(slot, at)| Some((slot, at?))) {
            let Some(step) = known.steps.get(slot).filter(|step| step.op != SlotKind::Gap) else {
                self.extent.has_unknown = true;
                continue;
            };
            let field = self.plan.field(&known.shape, step.cell.index);
            match (step.op, self.plan.union(field)) {
                (SlotKind::UnionTag, Some((_, tag))) if field.is_repeated() => {
                    self.vector(step, at, tag.size() as u32).map(drop)?
                }
                (SlotKind::UnionTag, _) => {}
                (SlotKind::Overflow | SlotKind::Bytes | SlotKind::Nested | SlotKind::FlexBuffer, _) => {
                    self.vector(step, at, 1).map(drop)?
                }
                (_, Some((union, scalar))) => {
                    if field.is_repeated() {
                        self.vector(step, at, 4)?;
                    }
                    let values = (scalar, field.is_repeated());
                    for tagged in steps::union_values(&mut self.verifier, &table, (slot, at), values)? {
                        let (tag, at) = tagged?;
                        match steps::member(self.plan, union, scalar, tag) {
                            Some(index) => {
                                let member = &self.plan.flatbuffers_read()[union].steps[index];
                                self.target(member, self.verifier.reader.follow(at)?, levels - 1)?
                            }
                            None => self.extent.has_unknown |= tag != 0,
                        }
                    }
                }
                _ if field.is_vector() => self.elements(step, at, levels - 1)?,
                (SlotKind::String | SlotKind::Table, _) => {
                    self.target(step, step.follow(&self.verifier.reader, at)?, levels - 1)?
                }
                _ => self.reach(at + step.size)?,
            }
        }
        Ok(())
    }

    /// The vector whose offset is at `at`.
    fn vector(&mut self, step: &FlatBuffersReadStep, at: u32, size: u32) -> Result<Vector, Done> {
        let vector = step.vector(&mut self.verifier, at, size)?;
        self.reach(vector.start + vector.len * size).map(|()| vector)
    }

    fn elements(&mut self, step: &FlatBuffersReadStep, at: u32, levels: u32) -> Walk {
        let vector = self.vector(step, at, step.size)?;
        if matches!(step.element, SlotKind::String | SlotKind::Table | SlotKind::WrappedBytes)
            && self.is_new(vector.start - 4)
        {
            for at in vector.positions(4) {
                self.target(step, self.verifier.reader.follow(at)?, levels)?;
            }
        }
        Ok(())
    }

    /// The string, the struct or the table at `at`.
    fn target(&mut self, step: &FlatBuffersReadStep, at: u32, levels: u32) -> Walk {
        match step.element {
            SlotKind::String => self.reach(self.verifier.reader.string(at)?.end + 1),
            SlotKind::Struct => self.reach(at.saturating_add(step.size)),
            SlotKind::Table => self.table(step.child, at, levels),
            _ => {
                let wrapper = self.verifier.table(at, levels)?;
                self.extent.has_unknown |= wrapper.slots() > 1;
                self.open(wrapper)?.field(0).map_or(Ok(()), |at| self.vector(step, at, 1).map(drop))
            }
        }
    }
}
