//! The FlatBuffers builder and verifier, against each other and against buffers laid out by hand.

use std::sync::LazyLock;

use fastrand::Rng;
use triwire::internal::Result;
use triwire::internal::flatbuffers::{Builder, Reader, TableType, Verifier};
use triwire::internal::mem::window::{PADDING, Window};
use triwire::internal::rules::Hash;
use triwire::internal::simd::{Baseline, Isa};
use triwire::{ErrorKind, Limits};

use crate::support::*;

/// The slot and the size of each field of a [`Node`], from the widest to the narrowest.
const FIELDS: [(u16, u16); 8] = [(7, 8), (0, 8), (1, 4), (2, 4), (3, 4), (9, 4), (4, 2), (300, 1)];
const NODE: &TableType = &TableType::new(&FIELDS);
const NAME: usize = 2;
const BLOCKS: usize = 3;
const CHILDREN: usize = 4;

#[derive(Debug, Default, PartialEq)]
struct Node {
    /// A bit for each of [`FIELDS`].
    stored: u64,
    /// What each stored scalar holds in all of its bytes.
    fill: Vec<u8>,
    name: String,
    /// Structs that are aligned to their size.
    blocks: Vec<[u8; 32]>,
    children: Vec<Node>,
}

fn stored_fields(stored: u64) -> impl Iterator<Item = usize> {
    (0..FIELDS.len()).filter(move |field| stored >> field & 1 == 1)
}

fn random_node(rng: &mut Rng, levels: u32) -> Node {
    let mut node = Node { stored: rng.u64(..256), ..Node::default() };
    for field in stored_fields(node.stored) {
        let len = rng.usize(..70);
        match field {
            NAME => node.name = random_text(rng, len),
            BLOCKS => node.blocks = vec![[rng.u8(..); 32]; len % 3],
            CHILDREN if levels == 0 => {}
            CHILDREN => node.children = (0..len % 20).map(|_| random_node(rng, levels - 1)).collect(),
            _ => node.fill.push(rng.u8(..)),
        }
    }
    node
}

fn write_node(isa: impl Isa, builder: &mut Builder<'_>, gap: usize, node: &Node) {
    let table = builder.start_table(gap, if node.stored & 3 == 0 { 4 } else { 8 });
    let (mut gaps, mut fill) = (Vec::new(), node.fill.iter());
    for field in stored_fields(node.stored) {
        match field {
            NAME..=CHILDREN => gaps.push((field, builder.gaps(1))),
            _ => builder.out.put_first([*fill.next().unwrap(); 8], FIELDS[field].1.into()),
        }
    }
    builder.end_table(table, NODE, node.stored);
    for (field, gap) in gaps {
        match field {
            NAME => builder.string(isa, gap, node.name.as_str().into()),
            BLOCKS => {
                builder.start_vector(gap, node.blocks.len(), 32);
                builder.out.put_each(&node.blocks, |block| *block);
            }
            _ => write_children(isa, builder, gap, &node.children),
        }
    }
}

fn write_children(isa: impl Isa, builder: &mut Builder<'_>, gap: usize, children: &[Node]) {
    builder.start_vector(gap, children.len(), 4);
    let first = builder.gaps(children.len());
    for (index, child) in children.iter().enumerate() {
        write_node(isa, builder, first + 4 * index, child);
    }
}

pub fn build(
    size_prefixed: bool,
    identifier: Option<[u8; 4]>,
    root: impl FnOnce(&mut Builder<'_>, usize),
) -> Vec<u8> {
    let mut bytes = b"old".to_vec();
    let mut builder = Builder::new(&mut bytes, &LIMITS);
    let gap = builder.start(size_prefixed, identifier);
    root(&mut builder, gap);
    builder.finish().unwrap();
    drop(builder);
    bytes.strip_prefix(b"old").unwrap().to_vec()
}

/// Counts in `misaligned` the values that do not lie on a multiple of their size.
fn read_node(verifier: &mut Verifier<'_>, at: u32, levels: u32, misaligned: &mut u32) -> Result<Node> {
    let (table, reader, mut node) = (verifier.table(at, levels)?, verifier.reader, Node::default());
    for (field, (slot, size)) in FIELDS.into_iter().enumerate() {
        let Some(at) = table.field(slot.into()) else { continue };
        node.stored |= 1 << field;
        *misaligned += u32::from(at % u32::from(size) != 0);
        match field {
            NAME => {
                let text = Window::new(verifier.buffer, verifier.string(Baseline, reader.follow(at)?)?);
                node.name = String::from_utf8(text.bytes().to_vec()).unwrap();
            }
            BLOCKS => {
                let vector = verifier.vector(reader.follow(at)?, 32)?;
                *misaligned += u32::from(vector.start % 32 != 0);
                node.blocks = vector.positions(32).map(|at| reader.bytes(at).unwrap()).collect();
            }
            CHILDREN => {
                for at in verifier.vector(reader.follow(at)?, 4)?.positions(4) {
                    node.children.push(read_node(verifier, reader.follow(at)?, levels - 1, misaligned)?);
                }
            }
            _ => node.fill.push(reader.slice(at, size.into())?[usize::from(size) - 1]),
        }
    }
    Ok(node)
}

/// The root, and how many values are misaligned. What follows the buffer must make no difference.
fn read(bytes: &[u8], root_at: u32, limits: &Limits) -> Result<(Node, u32)> {
    let [bare, followed] = [bytes, &padded(bytes)].map(|buffer| {
        let (mut verifier, mut misaligned) = (Verifier::new(buffer, bytes.len() as u32, limits), 0);
        let root = verifier.root(root_at, Some(*b"NODE"))?;
        Ok((read_node(&mut verifier, root, limits.table_levels(), &mut misaligned)?, misaligned))
    });
    assert_eq!(
        bare.as_ref().map_err(triwire::Error::to_string),
        followed.as_ref().map_err(ToString::to_string)
    );
    bare
}

/// As the official builders do it: the vtable comes before the table, which holds the name "hi".
const OFFICIAL: &[u8] = b"\x10\0\0\0NODE\x08\0\x08\0\0\0\x04\0\x08\0\0\0\x04\0\0\0\x02\0\0\0hi\0\0";

fn named(name: &str) -> Node {
    Node { stored: 1 << NAME, name: name.into(), ..Node::default() }
}

#[test]
fn buffers_laid_out_by_hand() {
    assert_eq!(read(b"\x08\0\0\0\x04\0\x04\0\x04\0\0\0", 0, &LIMITS).unwrap(), (Node::default(), 0));
    assert_eq!(read(OFFICIAL, 0, &LIMITS).unwrap(), (named("hi"), 0));
    let empty = build(false, None, |builder, gap| write_node(Baseline, builder, gap, &Node::default()));
    assert_eq!(empty, b"\x04\0\0\0\xfc\xff\xff\xff\x04\0\x04\0");
    assert_eq!(
        build(true, Some(*b"NODE"), |builder, gap| write_node(Baseline, builder, gap, &named("hi"))),
        b"\x20\0\0\0\x08\0\0\0NODE\xf0\xff\xff\xff\x04\0\0\0\x02\0\0\0hi\0\0\x08\0\x08\0\0\0\x04\0"
    );
}

#[test]
fn random_trees_read_back_aligned() {
    let mut rng = rng();
    for round in 0..100 {
        let (node, prefixed) = (random_node(&mut rng, 3), round % 2 == 0);
        let identifier = rng.bool().then_some(*b"NODE");
        each_isa!(|isa| {
            let bytes = build(prefixed, identifier, |builder, gap| write_node(isa, builder, gap, &node));
            let (back, misaligned) = read(&bytes, 4 * u32::from(prefixed), &LIMITS).unwrap();
            assert_eq!((&back, misaligned), (&node, 0));
            assert!(!prefixed || bytes[..4] == (bytes.len() as u32 - 4).to_le_bytes());
            assert_eq!(bytes.len() % if node.stored >> BLOCKS & 1 == 1 { 32 } else { 4 }, 0);
        });
    }
}

#[test]
fn each_of_many_shapes_has_one_vtable() {
    const SHAPES: usize = 700;
    static TYPES: LazyLock<Vec<TableType>> = LazyLock::new(|| {
        (0..SHAPES as u16)
            .step_by(64)
            .map(|first| (first..first + 64).map(|slot| (slot, 4)).collect())
            .collect()
    });
    let bytes = build(false, None, |builder, gap| {
        builder.start_vector(gap, 3 * SHAPES, 4);
        let first = builder.gaps(3 * SHAPES);
        for index in 0..3 * SHAPES {
            let (table, slot) = (builder.start_table(first + 4 * index, 4), index % SHAPES);
            builder.out.put((index as u32).to_le_bytes());
            builder.end_table(table, &TYPES[slot / 64], 1 << (slot % 64));
        }
    });
    let (reader, mut vtables) = (Reader::new(&bytes), std::collections::BTreeSet::new());
    for (index, at) in reader.vector(reader.follow(0).unwrap(), 4).unwrap().positions(4).enumerate() {
        let table = reader.table(reader.follow(at).unwrap()).unwrap();
        assert_eq!(table.slots(), index % SHAPES + 1);
        assert_eq!(reader.bytes(table.field(index % SHAPES).unwrap()).unwrap(), (index as u32).to_le_bytes());
        vtables.insert(table.at as i32 - i32::from_le_bytes(reader.bytes(table.at).unwrap()));
    }
    assert_eq!(vtables.len(), SHAPES);
}

#[test]
fn vectors_with_64_bit_offsets() {
    let mut bytes = build(false, None, |builder, _| {
        builder.align(0, 8);
        let gap = builder.gaps(2);
        builder.start_vector64(gap, 3, 4);
        builder.out.put([7, 8, 9]);
    });
    assert_eq!(bytes[8..], *b"\x08\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0\x07\x08\x09\0\0\0\0\0");
    let elements = |bytes: &[u8]| {
        let mut verifier = Verifier::new(bytes, 32, &LIMITS);
        verifier.vector64(verifier.reader.follow64(8)?, 1).map(|vector| (vector.start, vector.len))
    };
    assert_eq!(elements(&bytes).unwrap(), (24, 3));
    for (high_half, cause) in [(12, "2 GiB or more"), (20, "reaches past the end")] {
        bytes[high_half] = 1;
        assert!(failure(elements(&bytes)).contains(cause));
        bytes[high_half] = 0;
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    const PAST: &str = "reaches past the end of the buffer, which is truncated or damaged";
    const VTABLE: &str =
        "the table's vtable is damaged, or lies outside a buffer that may be truncated (byte 16)";
    let cases = [
        (0, 0, "an offset is 0, or 2 GiB or more (byte 0)"),
        (0, 18, "an offset points at a table that is not aligned to 4 bytes (byte 18)"),
        (3, 0x80, "an offset is 0, or 2 GiB or more (byte 0)"),
        (1, 1, &format!("a table {PAST} (byte 272)")),
        (4, b'M', "the file identifier is \"MODE\", but the schema's is \"NODE\" (byte 4)"),
        (8, 2, VTABLE),
        (8, 7, VTABLE),
        (8, 26, VTABLE),
        (16, 7, VTABLE),
        (16, 18, VTABLE),
        (14, 13, &format!("a value {PAST} (byte 29)")),
        (24, 4, &format!("a string {PAST} (byte 24)")),
        (29, 0xff, "the text is not valid UTF-8 (byte 29)"),
        (30, 1, "a string does not end in a NUL (byte 30)"),
    ];
    for (at, byte, message) in cases {
        let mut bytes = OFFICIAL.to_vec();
        bytes[at] = byte;
        assert_eq!(failure(read(&bytes, 0, &LIMITS)), message);
    }
    assert!(failure(read(&OFFICIAL[..11], 0, &LIMITS)).contains("at least 12 bytes"));
}

#[test]
fn damaged_buffers_never_panic() {
    let (mut rng, mut refused) = (rng(), 0);
    for _ in 0..100 {
        let node = random_node(&mut rng, 1);
        let good = build(false, None, |builder, gap| write_node(Baseline, builder, gap, &node));
        for _ in 0..60 {
            refused +=
                u32::from(read(&damage(&mut rng, &good, b"\0\x04\x7f\x80\xfc\xff"), 0, &LIMITS).is_err());
        }
    }
    assert!(refused > 1000);
}

/// A chain of tables, in which both children of each are the same next one.
fn shared_chain(tables: usize) -> Vec<u8> {
    build(false, None, |builder, root| {
        let mut gaps = [root; 2];
        for left in (0..tables).rev() {
            builder.link(gaps[1]);
            let table = builder.start_table(gaps[0], 4);
            let gap = builder.gaps(1);
            builder.end_table(table, NODE, 1 << CHILDREN);
            builder.start_vector(gap, if left == 0 { 0 } else { 2 }, 4);
            gaps = [builder.gaps(1), builder.gaps(1)];
        }
    })
}

#[test]
fn depth_sharing_and_size_are_limited() {
    let outcome = |tables, limits| read(&shared_chain(tables), 0, &limits).err().map(|error| error.kind());
    assert_eq!(outcome(5, LIMITS.max_table_depth(5)), None);
    assert_eq!(outcome(6, LIMITS.max_table_depth(5)), Some(ErrorKind::DepthLimit));
    assert_eq!(outcome(60, LIMITS.max_expansion(1)), Some(ErrorKind::ExpansionLimit));

    let (mut bytes, limits) = (Vec::new(), LIMITS.max_size(11));
    let mut builder = Builder::new(&mut bytes, &limits);
    let gap = builder.start(false, None);
    write_node(Baseline, &mut builder, gap, &Node::default());
    assert_eq!(builder.finish().unwrap_err().kind(), ErrorKind::SizeLimit);
    drop(builder);
    assert_eq!(bytes, b"");
}

#[test]
fn hashes_match_the_published_values() {
    assert_eq!(Hash::Fnv1.of(b"foobar", 4), 0x31f0_b262);
    assert_eq!(Hash::Fnv1a.of(b"foobar", 4), 0xbf9c_f968);
    assert_eq!(Hash::Fnv1a.of(b"foobar\0more", 2), 0xbf9c ^ 0xf968);
    // From flatc, whose 64-bit basis is its own.
    assert_eq!(Hash::Fnv1a.of(b"a", 8), 12_638_996_441_114_005_292);
    assert_eq!(Hash::Fnv1.of("é".as_bytes(), 8), 1_356_151_968_601_641_373);
}

/// Whether the quick method takes the root string. If so it must do all that the full one does.
fn quick_string_agrees(isa: impl Isa, bytes: &[u8], after: &[u8], budget: u64) -> bool {
    let buffer = [bytes, after].concat();
    let [mut quick, mut full] = [(); 2].map(|()| {
        let mut verifier = Verifier::new(&buffer, bytes.len() as u32, &LIMITS);
        verifier.charge(0, LIMITS.budget(bytes.len() as u32) - budget).unwrap();
        verifier
    });
    let expected = full.reader.follow(0).ok().and_then(|at| full.string(isa, at).ok());
    let found = quick.quick_string(isa, 0);
    assert_eq!(found, expected.filter(|range| range.end as usize + PADDING <= buffer.len()));
    let left = budget - found.as_ref().map_or(0, |range| 2 + range.len() as u64);
    assert!(quick.charge(0, left).is_ok() && quick.charge(0, 1).is_err());
    found.is_some()
}

#[test]
fn quick_strings_agree_with_the_full_method() {
    let mut rng = rng();
    for round in 0..400 {
        let text = if round < 100 { "a".repeat(round) } else { random_text(&mut rng, round % 80) };
        let good = build(false, None, |builder, gap| builder.string(Baseline, gap, text.as_str().into()));
        let (bad, cost) = (damage(&mut rng, &good, b"\0\x04\x7f\x80\xff"), 2 + text.len() as u64);
        each_isa!(|isa| {
            assert!(!quick_string_agrees(isa, &good, &[], cost));
            for after in [[0; PADDING], [0x80; PADDING]] {
                assert!(quick_string_agrees(isa, &good, &after, cost));
                assert!(!quick_string_agrees(isa, &good, &after, cost - 1));
                quick_string_agrees(isa, &bad, &after, 1000);
            }
        });
    }
}
