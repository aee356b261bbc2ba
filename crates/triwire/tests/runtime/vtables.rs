//! Tables of many types and widths in one buffer, against a map of the vtables that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use triwire::internal::flatbuffers::{Builder, Reader, TableType};
use triwire::{ErrorKind, Limits};

use crate::flatbuffers::build;
use crate::support::*;

/// The id of a type, and the positions of the fields that a table stores.
type Shape = (usize, Vec<usize>);

/// Fields of four bytes, whose slots run backwards.
static TYPES: LazyLock<[Vec<(u16, u16)>; 8]> = LazyLock::new(|| {
    [0, 5, 63, 64, 65, 128, 129, 300].map(|len| (0..len).rev().map(|slot| (slot, 4)).collect())
});

/// Each of them twice, since types that have the same layout must share their vtables too.
static LAYOUTS: LazyLock<[[TableType; 2]; 8]> =
    LazyLock::new(|| TYPES.each_ref().map(|fields| [(); 2].map(|()| fields.iter().copied().collect())));

fn write_table(builder: &mut Builder<'_>, gap: usize, (id, positions): &Shape) {
    let (table, fields) = (builder.start_table(gap, 4), &TYPES[*id]);
    let mut stored = vec![0; fields.len().div_ceil(64)];
    for &position in positions {
        builder.out.put((position as u32).to_le_bytes());
        stored[position / 64] |= 1 << (position % 64);
    }
    builder.end_wide_table(table, &LAYOUTS[*id][gap / 4 % 2], &stored);
}

/// Checks the fields of the table at `at`, and returns where its vtable is.
fn check_table(reader: Reader<'_>, at: u32, (id, positions): &Shape) -> i32 {
    let (table, fields) = (reader.table(at).unwrap(), &TYPES[*id]);
    for (position, &(slot, _)) in fields.iter().enumerate() {
        let value = table.field(slot.into()).map(|at| u32::from_le_bytes(reader.bytes(at).unwrap()));
        assert_eq!(value, positions.contains(&position).then_some(position as u32));
    }
    assert!(table.fields().eq((0..table.slots()).map(|slot| table.field(slot))));
    let vtable = at as i32 - i32::from_le_bytes(reader.bytes(at).unwrap());
    let sizes = [4 + 2 * positions.first().map_or(0, |first| fields.len() - first), 4 + 4 * positions.len()];
    assert_eq!(
        reader.slice(vtable as u32, 4).unwrap(),
        sizes.map(|size| (size as u16).to_le_bytes()).concat()
    );
    vtable
}

#[test]
fn narrow_and_wide_tables_share_one_vtable_for_each_shape() {
    let mut rng = rng();
    for count in (1..40).chain([100, 600]) {
        let shape = |_| {
            let (id, rarity) = (rng.usize(..TYPES.len()), rng.choice([1, 2, 10, 100]).unwrap());
            (id, (0..TYPES[id].len()).filter(|_| rng.u32(..rarity) == 0).collect())
        };
        let shapes: Vec<Shape> = (0..count).map(shape).collect();
        let mut tables: Vec<&Shape> = shapes.iter().cycle().take(3 * count).collect();
        rng.shuffle(&mut tables);
        let bytes = build(false, None, |builder, gap| {
            builder.start_vector(gap, tables.len(), 4);
            let first = builder.gaps(tables.len());
            for (index, shape) in tables.iter().enumerate() {
                write_table(builder, first + 4 * index, shape);
            }
        });
        let (reader, mut vtables) = (Reader::new(&bytes), BTreeMap::new());
        for (shape, at) in
            tables.iter().zip(reader.vector(reader.follow(0).unwrap(), 4).unwrap().positions(4))
        {
            let vtable = check_table(reader, reader.follow(at).unwrap(), shape);
            assert_eq!(*vtables.entry(shape).or_insert(vtable), vtable);
        }
        assert_eq!(vtables.values().collect::<BTreeSet<_>>().len(), BTreeSet::from_iter(&shapes).len());
    }
}

#[test]
fn vtables_count_towards_the_limit_on_size() {
    // Each table takes 8 bytes, and has a vtable of its own of over 500.
    let written = |limit| {
        let (mut bytes, limits) = (Vec::new(), Limits::new().max_size(limit));
        let mut builder = Builder::new(&mut bytes, &limits);
        let gap = builder.start(false, None);
        (0..40).for_each(|position| write_table(&mut builder, gap, &(7, vec![position])));
        let finished = builder.finish().map_err(|error| error.kind());
        drop(builder);
        finished.map(|()| bytes.len())
    };
    let size = 4 + (0..40).map(|position| 8 + 4 + 2 * (300 - position)).sum::<usize>();
    assert_eq!(written(size as _), Ok(size));
    for limit in [size - 1, size - 400, 1000] {
        assert_eq!(written(limit as _), Err(ErrorKind::SizeLimit));
    }
}
