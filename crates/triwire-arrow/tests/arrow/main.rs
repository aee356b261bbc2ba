//! Holds the mapping to written-out columns, and both directions to each other.

mod foreign;
mod mapping;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/random.rs"]
mod random;
mod round_trips;
#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../triwire-dynamic/tests/engine/support.rs"]
mod support;

use triwire_arrow::{Error, FromArrow, Options, RecordBatch, ToArrow};
use triwire_dynamic::{Format, MessageType};

fn batch(ty: &MessageType, options: Options, records: &[&str]) -> Result<RecordBatch, Error> {
    let mut columns = ToArrow::new(ty, Format::Json, options)?;
    records.iter().try_for_each(|record| columns.push(record.as_bytes()))?;
    Ok(columns.take())
}

fn records(ty: &MessageType, options: Options, batch: &RecordBatch) -> Result<Vec<String>, Error> {
    let mut records = FromArrow::new(ty, Format::Json, options)?;
    let mut bound = records.bind(batch)?;
    (0..batch.num_rows()).map(|row| Ok(String::from_utf8(bound.encode(row)?.into()).unwrap())).collect()
}
