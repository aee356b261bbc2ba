//! The vtables of a buffer that is being written: one for each type and set of stored fields.

use alloc::collections::BTreeMap;

use smallvec::SmallVec;

use crate::output::Output;

/// What decides a table's vtable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    /// Stands for the table's type. It is below 2^31.
    pub kind: u32,
    /// A bit for each field, set if it is stored.
    pub stored: u64,
}

struct Vtable {
    shape: Shape,
    /// In bytes from the first vtable.
    start: u32,
    /// The latest table that has this vtable, or 0. Until the vtables are written, each table holds
    /// the position of the one before it, where the offset of its vtable will be.
    last_table: u32,
}

/// So many vtables are searched one by one, and need no allocation.
const FEW: usize = 16;

pub struct Vtables {
    list: SmallVec<[Vtable; FEW]>,
    entries: SmallVec<[[u8; 2]; 128]>,
    /// By the hash of a shape, a position in `list` that is likely to hold it.
    hints: [u8; 64],
    /// The positions in `list` after the first few.
    index: BTreeMap<Shape, usize>,
    folded: BTreeMap<Shape, u32>,
}

impl Vtables {
    #[inline(always)]
    pub fn new() -> Self {
        let (index, folded) = (BTreeMap::new(), BTreeMap::new());
        Self { list: SmallVec::new(), entries: SmallVec::new(), hints: [0; 64], index, folded }
    }

    /// Notes the table at `table`, and returns what it must hold for now.
    #[inline(always)]
    pub fn add_table<F>(&mut self, table: u32, shape: Shape, fields: impl FnOnce() -> F) -> u32
    where
        F: Iterator<Item = (u16, u16)>,
    {
        let hash = (shape.stored ^ u64::from(shape.kind) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
        if let Some(vtable) = self.list.get_mut(usize::from(self.hints[hash as usize]))
            && vtable.shape == shape
        {
            return core::mem::replace(&mut vtable.last_table, table);
        }
        let position = self.find_or_insert(shape, fields());
        self.hints[hash as usize] = position as u8;
        core::mem::replace(&mut self.list[position].last_table, table)
    }

    #[inline(never)]
    fn find_or_insert(&mut self, shape: Shape, fields: impl Iterator<Item = (u16, u16)>) -> usize {
        let among_few = self.list.iter().take(FEW).position(|vtable| vtable.shape == shape);
        if let Some(position) = among_few.or_else(|| self.index.get(&shape).copied()) {
            return position;
        }
        let start = self.entries.len();
        self.entries.extend_from_slice(&[[0; 2]; 2]);
        let mut table_size = 4u16;
        for (slot, size) in fields {
            let entry = start + 2 + usize::from(slot);
            while self.entries.len() <= entry {
                self.entries.push([0; 2]);
            }
            self.entries[entry] = table_size.to_le_bytes();
            table_size += size;
        }
        self.entries[start] = (2 * (self.entries.len() - start) as u16).to_le_bytes();
        self.entries[start + 1] = table_size.to_le_bytes();
        if self.list.len() >= FEW {
            self.index.insert(shape, self.list.len());
        }
        self.list.push(Vtable { shape, start: 2 * start as u32, last_table: 0 });
        self.list.len() - 1
    }

    pub fn fold(&mut self, shape: Shape) -> u32 {
        let fresh = 1 << 31 | self.folded.len() as u32;
        *self.folded.entry(shape).or_insert(fresh)
    }

    /// Appends the vtables, and points every table at its own.
    #[inline(always)]
    pub fn write(&self, out: &mut Output<'_>) {
        let first = out.len() as u32;
        out.put_slice(self.entries.as_flattened());
        let bytes = out.written();
        for vtable in &self.list {
            let mut table = vtable.last_table;
            while let Some(link) = bytes[table as usize..].first_chunk_mut().filter(|_| table != 0) {
                let back = table.wrapping_sub(first.wrapping_add(vtable.start));
                table = u32::from_le_bytes(core::mem::replace(link, back.to_le_bytes()));
            }
        }
    }
}
