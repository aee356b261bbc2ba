//! Which fields a table may store together: one member of each oneof, and the required fields of the overflow slot.
//!
//! The inner loops only keep a bit for each field or oneof. They call these functions when the bits cannot show
//! that a table is valid.

use alloc::vec::Vec;

use super::{Reader, Table, Verifier};
use crate::internal::protobuf;
use crate::internal::rules::OVERFLOW_SLOT;
use crate::internal::rules::flatbuffers::second_member;
use crate::internal::rules::protobuf::check_overflow_number;
use crate::{Error, Limits, Result};

/// What these rules need to know of a type of table. Generated code and the engine each implement it.
pub trait TableSchema {
    /// The fields in the order of their numbers. Those that are neither required nor in a oneof may be left out.
    fn fields(&self) -> impl Iterator<Item = FieldSchema<'_>>;

    fn by_number(&self, number: u32) -> Option<FieldSchema<'_>>;

    /// Whether `field` is a closed enum that does not declare `number`.
    fn is_undeclared(&self, field: &FieldSchema<'_>, number: i32) -> bool;

    /// The name of a oneof, which generated code does not have.
    fn oneof_name(&self, _oneof: usize) -> Option<&str> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct FieldSchema<'a> {
    pub name: &'a str,
    pub number: u32,
    /// `None` if the field is kept as Protobuf in the overflow slot.
    pub slot: Option<u16>,
    /// The position of its oneof among those of the type.
    pub oneof: Option<usize>,
    pub is_required: bool,
}

/// The member that each oneof of a table has so far.
pub struct OneofMembers<'s>(Vec<Option<FieldSchema<'s>>>);

impl<'s> OneofMembers<'s> {
    /// Notes that `field` is stored at `at`. Protobuf may repeat a field, so the same member may come again.
    fn add(&mut self, schema: &impl TableSchema, field: FieldSchema<'s>, at: u32) -> Result<()> {
        let Some(oneof) = field.oneof else { return Ok(()) };
        self.0.resize(self.0.len().max(oneof + 1), None);
        match self.0[oneof].replace(field) {
            Some(rival) if rival.number != field.number => {
                let names = schema.oneof_name(oneof).map(|oneof| (rival.name, oneof));
                Err(second_member(names).at(at).in_field(field.name))
            }
            _ => Ok(()),
        }
    }
}

/// Fails if the slots of `table` hold two members of a oneof. A number that a closed enum lacks is an unknown
/// field, so it does not count as a member.
pub fn check_oneofs<'s>(
    schema: &'s impl TableSchema,
    reader: &Reader<'_>,
    table: &Table<'_>,
) -> Result<OneofMembers<'s>> {
    let mut members = OneofMembers(Vec::new());
    for field in schema.fields() {
        if let Some(at) = field.slot.and_then(|slot| table.field(slot.into()))
            && !reader.bytes(at).is_ok_and(|bytes| schema.is_undeclared(&field, i32::from_le_bytes(bytes)))
        {
            members.add(schema, field, at)?;
        }
    }
    Ok(members)
}

/// As [`check_oneofs`], for a type that has an overflow slot. It also fails if that slot is no run of Protobuf
/// fields with high numbers, or lacks a required one. It goes by their numbers, and does not read their values.
pub fn check_overflow(
    schema: &impl TableSchema,
    verifier: &mut Verifier<'_>,
    table: &Table<'_>,
) -> Result<()> {
    let mut members = check_oneofs(schema, &verifier.reader, table)?;
    let mut missing: Vec<_> =
        schema.fields().filter(|field| field.is_required && field.slot.is_none()).collect();
    if let Some(at) = table.field(OVERFLOW_SLOT.into()) {
        let bytes = verifier.vector(verifier.reader.follow(at)?, 1)?;
        let input = protobuf::Reader::new(verifier.buffer, bytes.start..bytes.start + bytes.len);
        each_overflow_field(input, verifier.limits, |number, at| {
            missing.retain(|required| required.number != number);
            schema.by_number(number).map_or(Ok(()), |field| members.add(schema, field, at))
        })?;
    }
    missing.first().map_or(Ok(()), |field| Err(Error::missing(field.name).at(table.at)))
}

/// Shows `visit` the number and the position of each field in the bytes of an overflow slot.
pub(crate) fn each_overflow_field(
    mut input: protobuf::Reader<'_>,
    limits: &Limits,
    mut visit: impl FnMut(u32, u32) -> Result<()>,
) -> Result<()> {
    while !input.at_end() {
        let (at, tag) = (input.position(), input.tag()?);
        check_overflow_number(tag >> 3, at)?;
        visit(tag >> 3, at)?;
        input.skip(tag, at, limits.levels(), limits)?;
    }
    Ok(())
}
