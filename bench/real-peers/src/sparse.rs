//! Seeded batches of rows that set a few of their many fields. The fields are written by position.

use std::collections::BTreeMap;

use anyhow::Result;
use bench_harness::Records;
use fastrand::Rng;
use flatbuffers::{FlatBufferBuilder, WIPOffset, field_index_to_field_offset};
use prost::encoding as wire;

use crate::Source;
use crate::generated::flatbuffers::sparse::flatc::{self, BatchT, RowT};

const BATCHES: usize = 512;
const FIELDS: u16 = 128;

/// The values by their fields' positions. None is a default, so both formats store them all.
type Row = BTreeMap<u16, Value>;

/// The types that the schemas repeat.
enum Value {
    Count(i32),
    Label(String),
    Flag,
    Ratio(f64),
    Time(i64),
    Id(u32),
    Score(f32),
    Level(u8),
}

/// The same records in Protobuf and in FlatBuffers.
pub fn generate(source: &Source) -> Result<(Records, Records)> {
    let mut rng = Rng::with_seed(1);
    let mut by_popularity: Vec<u16> = (0..FIELDS).collect();
    rng.shuffle(&mut by_popularity);
    let [mut protobuf, mut flatbuffers]: [Records; 2] = Default::default();
    for _ in 0..source.count(BATCHES) {
        let rows: Vec<_> = (0..rng.u32(1..=32)).map(|_| row(&mut rng, &by_popularity)).collect();
        let mut batch = Vec::new();
        rows.iter().for_each(|row| wire::bytes::encode(1, &to_protobuf(row), &mut batch));
        protobuf.push(&batch);

        let mut builder = FlatBufferBuilder::new();
        let rows = Some(rows.iter().map(to_object).collect::<Result<_>>()?);
        let root = BatchT { rows }.pack(&mut builder);
        builder.finish_minimal(root);
        flatbuffers.push(builder.finished_data());
    }
    Ok((protobuf, flatbuffers))
}

/// A few fields are in many rows, and most are rare.
fn row(rng: &mut Rng, by_popularity: &[u16]) -> Row {
    let fields = (0..rng.u32(3..=16)).map(|_| {
        let field = by_popularity[(rng.f64().powi(2) * f64::from(FIELDS)) as usize];
        (field, value(rng, field))
    });
    fields.collect()
}

fn value(rng: &mut Rng, field: u16) -> Value {
    match field % 8 {
        0 => Value::Count((rng.i32(0..1 << 20) >> rng.u32(..20)) + 1),
        1 => Value::Label((0..rng.u32(2..24)).map(|_| rng.lowercase()).collect()),
        2 => Value::Flag,
        3 => Value::Ratio(rng.f64() + 0.5),
        4 => Value::Time(rng.i64(1_600_000_000_000..1_800_000_000_000)),
        5 => Value::Id(rng.u32(1..)),
        6 => Value::Score(rng.f32() * 99.0 + 1.0),
        _ => Value::Level(rng.u8(1..10)),
    }
}

fn to_protobuf(row: &Row) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (&field, value) in row {
        let (number, out) = (u32::from(field) + 1, &mut bytes);
        match value {
            Value::Count(count) => wire::int32::encode(number, count, out),
            Value::Label(label) => wire::string::encode(number, label, out),
            Value::Flag => wire::bool::encode(number, &true, out),
            Value::Ratio(ratio) => wire::double::encode(number, ratio, out),
            Value::Time(time) => wire::int64::encode(number, time, out),
            Value::Id(id) => wire::uint32::encode(number, id, out),
            Value::Score(score) => wire::float::encode(number, score, out),
            Value::Level(level) => wire::uint32::encode(number, &u32::from(*level), out),
        }
    }
    bytes
}

/// The row in flatc's object API, whose `pack` then orders the fields as the official builder does.
fn to_object(row: &Row) -> Result<RowT> {
    let mut builder = FlatBufferBuilder::new();
    let labels: BTreeMap<u16, WIPOffset<&str>> = row
        .iter()
        .filter_map(|(&field, value)| match value {
            Value::Label(label) => Some((field, builder.create_string(label))),
            _ => None,
        })
        .collect();
    let start = builder.start_table();
    for (field, value) in row {
        let slot = field_index_to_field_offset(*field);
        match *value {
            Value::Count(count) => builder.push_slot_always(slot, count),
            Value::Label(_) => builder.push_slot_always(slot, labels[field]),
            Value::Flag => builder.push_slot_always(slot, true),
            Value::Ratio(ratio) => builder.push_slot_always(slot, ratio),
            Value::Time(time) => builder.push_slot_always(slot, time),
            Value::Id(id) => builder.push_slot_always(slot, id),
            Value::Score(score) => builder.push_slot_always(slot, score),
            Value::Level(level) => builder.push_slot_always(slot, level),
        }
    }
    let root = builder.end_table(start);
    builder.finish_minimal(root);
    Ok(flatbuffers::root::<flatc::Row>(builder.finished_data())?.unpack())
}
