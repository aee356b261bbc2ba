//! Writes a map as a vector of entries, in the order of their keys.

use alloc::collections::BTreeMap;
use core::fmt::Debug;
use core::marker::PhantomData;

use super::parts::Parts;
use super::write::{Defaults, TableVisitor, Write, Writer, table};
use super::write_kinds::stable_order;
use crate::Result;
use crate::internal::flatbuffers::TableType;
use crate::typed::describe::Field;
use crate::typed::entry::{KEY, VALUE};
use crate::typed::kinds::Map;

struct Entry<'e, KK, VK, K, V>(&'e K, &'e V, PhantomData<(KK, VK)>);

impl<KK: Write<K>, VK: Write<V>, K, V> Entry<'_, KK, VK, K, V> {
    /// The size of the key and of the value, and whether the value is written first.
    const SIZES: (u16, u16, bool) = {
        const fn rank(inline: Option<(usize, usize)>) -> (u16, usize) {
            match inline {
                Some((size, _)) => (size as u16, 2 * size),
                // Offsets come first among the parts of four bytes.
                None => (4, 9),
            }
        }
        let (key, value) = (rank(KK::INLINE), rank(VK::INLINE));
        (key.0, value.0, value.1 > key.1)
    };
    const FIELDS: &'static [(u16, u16)] = &match Self::SIZES {
        (key, value, true) => [(1, value), (0, key)],
        (key, value, false) => [(0, key), (1, value)],
    };
    const TYPE: &'static TableType = &TableType::new(Self::FIELDS);
}

impl<KK: Write<K>, VK: Write<V>, K, V> Parts for Entry<'_, KK, VK, K, V> {
    const LAYOUT: (&'static TableType, usize) = (Self::TYPE, if Self::FIELDS[0].1 == 8 { 8 } else { 4 });
    type Stored = [u64; 1];

    #[inline(always)]
    fn list(&self, v: &mut impl TableVisitor) {
        if Self::SIZES.2 {
            v.part::<VK, V>(VALUE, Some(self.1), true);
        }
        v.part::<KK, K>(KEY, Some(self.0), true);
        if !Self::SIZES.2 {
            v.part::<VK, V>(VALUE, Some(self.1), true);
        }
    }
}

#[inline(always)]
fn entries<'e, KK: Write<K>, VK: Write<V>, K: Debug + 'e, V: 'e>(
    w: &mut Writer<'_, impl Defaults>,
    field: &Field,
    pairs: impl ExactSizeIterator<Item = (&'e K, &'e V)>,
    gap: usize,
) -> Result<()> {
    w.start_vector(field, gap, pairs.len(), 4);
    let first = w.builder.gaps(pairs.len());
    for (position, (key, value)) in pairs.enumerate() {
        let entry = &Entry::<KK, VK, K, V>(key, value, PhantomData);
        table(&mut *w, entry, first + 4 * position).map_err(|error| error.in_key(key))?;
    }
    Ok(())
}

impl<KK: Write<K>, VK: Write<V>, K: Debug, V> Write<BTreeMap<K, V>> for Map<KK, VK> {
    const HOLDS_TABLES: bool = true;

    #[inline]
    fn write(
        w: &mut Writer<'_, impl Defaults>,
        field: &'static Field,
        map: &BTreeMap<K, V>,
        gap: usize,
    ) -> Result<()> {
        entries::<KK, VK, K, V>(w, field, map.iter(), gap)
    }
}

/// The map of a view has any order, and the last of equal keys counts.
impl<KK: Write<K>, VK: Write<V>, K: Debug + Ord, V> Write<&[(K, V)]> for Map<KK, VK> {
    const HOLDS_TABLES: bool = true;

    fn write(
        w: &mut Writer<'_, impl Defaults>,
        field: &'static Field,
        pairs: &&[(K, V)],
        gap: usize,
    ) -> Result<()> {
        w.check_room(0)?;
        let mut order = stable_order(pairs.len(), &|a, b| pairs[a].0.cmp(&pairs[b].0).then(b.cmp(&a)));
        order.dedup_by_key(|index| &pairs[*index].0);
        entries::<KK, VK, K, V>(
            w,
            field,
            order.into_iter().map(|index| (&pairs[index].0, &pairs[index].1)),
            gap,
        )
    }
}
