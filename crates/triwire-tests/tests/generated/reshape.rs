//! Spells a message in the other ways that its format allows.

use triwire::Limits;
use triwire::internal::protobuf::Reader;
use triwire_schema::mapping::{Count, Field, Form, IntegerEncoding, Kind, Mapping, Scalar, WellKnown};

use crate::random::Random;
use crate::support::*;

pub struct Reshaper<'a> {
    pub mapping: &'a Mapping,
    pub random: &'a mut Random,
}

/// Takes one varint from the front.
fn take_varint(bytes: &mut &[u8]) -> u64 {
    let len = 1 + bytes.iter().position(|byte| byte & 0x80 == 0).unwrap();
    bytes.split_off(..len).unwrap().iter().rev().fold(0, |value, byte| value << 7 | u64::from(byte & 0x7f))
}

/// The number, the wire type and the encoded value of each field.
fn fields(bytes: &[u8]) -> Vec<(u32, u32, &[u8])> {
    let (mut input, mut fields) = (Reader::new(bytes, 0..bytes.len() as u32), Vec::new());
    while !input.at_end() {
        let (at, tag, start) = (input.position(), input.tag().unwrap(), input.position());
        input.skip(tag, at, 100, &Limits::new()).unwrap();
        fields.push((tag >> 3, tag & 7, &bytes[start as usize..input.position() as usize]));
    }
    fields
}

impl Reshaper<'_> {
    /// Protobuf out of order, with long varints, the other packing, split messages and unknown fields.
    pub fn message(&mut self, ty: usize, bytes: &[u8]) -> Vec<u8> {
        self.records(ty, bytes).concat()
    }

    fn records(&mut self, ty: usize, bytes: &[u8]) -> Vec<Vec<u8>> {
        let (message, mut records) = (&self.mapping.messages[ty], Vec::new());
        for (number, wire_type, value) in fields(bytes) {
            match message.fields.iter().find(|field| field.number == Some(number)) {
                Some(field) => records.extend(self.field(field, wire_type, value)),
                None => records.push([&tag(number, wire_type), value].concat()),
            }
        }
        if message.form == Form::Table
            && message.well_known != Some(WellKnown::Any)
            && self.random.below(4) == 0
        {
            // The last two have known numbers, and wire types that none of those fields has.
            let strays = ["f83d 07", "fa3d 02 0801", "fb3d 0801 fc3d", "fd3d 00*4", "0b 0c", "13 14"];
            records.extend((0..3).map(|_| hex(self.random.pick(&strays))));
        }
        // The elements of a fixed array must lie together.
        if !message.fields.iter().any(|field| matches!(field.count, Count::Exactly(_))) {
            for _ in 0..self.random.pick(&[0, 1, 3, 50]).min(records.len()) {
                let (one, other) = (self.random.below(records.len()), self.random.below(records.len()));
                records.swap(one, other);
            }
        }
        records
    }

    fn field(&mut self, field: &Field, wire_type: u32, mut value: &[u8]) -> Vec<Vec<u8>> {
        let number = field.number.unwrap();
        match wire_type {
            2 => _ = take_varint(&mut value),
            3 => value = &value[..value.len() - tag(number, 4).len()],
            _ => {}
        }
        match field.kind {
            Kind::Message { index, .. } => {
                let records = self.records(index, value);
                let may_split = field.count == Count::One && self.mapping.messages[index].form == Form::Table;
                let cut =
                    (may_split && field.oneof.is_none()).then(|| self.random.below(2 * records.len() + 1));
                let parts = cut.and_then(|cut| records.split_at_checked(cut));
                let parts = parts.map_or(vec![&records[..]], |(first, second)| vec![first, second]);
                parts.into_iter().map(|part| self.record(number, wire_type, &part.concat())).collect()
            }
            Kind::Number(kind) => {
                let is_fixed = kind.encoding == IntegerEncoding::Fixed
                    || matches!(kind.scalar, Scalar::F32 | Scalar::F64);
                let (size, mut numbers) = (kind.scalar.size(), Vec::new());
                while !value.is_empty() {
                    numbers.push(match is_fixed {
                        true => value.split_off(..size).unwrap().to_vec(),
                        false => self.varint(take_varint(&mut value), 10),
                    });
                }
                if matches!(field.count, Count::Exactly(_))
                    || field.is_repeated() && self.random.below(2) == 0
                {
                    return vec![self.record(number, 2, &numbers.concat())];
                }
                let wire_type = if !is_fixed {
                    0
                } else if size == 4 {
                    5
                } else {
                    1
                };
                numbers.iter().map(|bytes| self.record(number, wire_type, bytes)).collect()
            }
            _ => vec![self.record(number, 2, value)],
        }
    }

    fn record(&mut self, number: u32, wire_type: u32, value: &[u8]) -> Vec<u8> {
        let start = self.varint(u64::from(number << 3 | wire_type), 5);
        match wire_type {
            2 => [&start, &self.varint(value.len() as u64, 5), value].concat(),
            3 => [&start, value, &self.varint(u64::from(number << 3 | 4), 5)].concat(),
            _ => [&start, value].concat(),
        }
    }

    /// Now and then it is longer than it needs to be.
    fn varint(&mut self, value: u64, longest: usize) -> Vec<u8> {
        let mut bytes = varint(value);
        let len = if self.random.below(8) == 0 { 1 + self.random.below(longest) } else { 0 };
        while bytes.len() < len {
            *bytes.last_mut().unwrap() |= 0x80;
            bytes.push(0);
        }
        bytes
    }
}
