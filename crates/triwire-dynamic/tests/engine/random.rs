//! Makes random messages as canonical Protobuf, with an encoder of its own, and damages bytes.

use triwire_schema::Compiler;
use triwire_schema::mapping::{
    Content, Count, Field, Form, IntegerEncoding, Kind, Mapping, Number, Presence, Scalar, WellKnown,
};

use crate::support::*;

/// `TRIWIRE_ROUNDS` asks for a longer search.
pub fn rounds(usual: usize) -> std::ops::Range<usize> {
    0..usual * std::env::var("TRIWIRE_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.next() % end as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Its length is as likely to be below a vector register's as above.
    fn text(&mut self) -> Vec<u8> {
        let (most, plain) = (self.pick(&[1, 8, 40, 150]), self.pick(&[2, 30, 1000]));
        let rare = ['"', '\\', '\n', '\0', '\u{7f}', 'é', '\u{2028}', '😀', '/', '\''];
        let len = self.below(most);
        (0..len)
            .map(|_| if self.below(plain) == 0 { self.pick(&rare) } else { 'a' })
            .collect::<String>()
            .into()
    }

    pub fn damage(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for _ in 0..self.pick(&[1, 1, 1, 2, 5]) {
            let (at, from) = (self.below(bytes.len() + 1), self.below(bytes.len() + 1));
            let piece = bytes[from..bytes.len().min(from + self.below(24))].to_vec();
            match (self.below(8), bytes.get_mut(at)) {
                (0 | 1, Some(byte)) => *byte ^= 1 << self.below(8),
                (2, Some(byte)) => *byte = self.pick(b"\0\x01\x04\x7f\x80\xff"),
                (3, Some(byte)) => *byte = self.pick(b"\"\\{}[],:-.e09 "),
                (4, _) => bytes.truncate(at),
                (5, _) => drop(bytes.drain(from..from + piece.len())),
                (6, _) => bytes[at..].iter_mut().zip(piece).for_each(|(byte, new)| *byte = new),
                _ => drop(bytes.splice(at..at, piece)),
            }
        }
        bytes
    }
}

pub struct Generator {
    pub subject: Subject,
    pub mapping: Mapping,
    /// Keys are in no order and may repeat, and well-known types hold anything, so not all of it is canonical
    /// or has a JSON form.
    pub is_wild: bool,
    random: Random,
}

impl Generator {
    pub fn new(subject: Subject, mapping: Mapping, seed: u64) -> Self {
        Self { subject, mapping, is_wild: false, random: Random(seed) }
    }

    /// For the type `M` of a `.proto`, and for that of a `.fbs`, that use every feature.
    pub fn both(seed: u64) -> [Self; 2] {
        let new = |name, text: &str, subject: fn(&str) -> Subject| {
            let model = Compiler::default().compile_text(name, text.as_bytes()).unwrap();
            Self::new(subject(text), Mapping::new(&model), seed)
        };
        [
            new("everything.proto", include_str!("../../../triwire-tests/schemas/everything.proto"), proto),
            new("everything.fbs", include_str!("../../../triwire-tests/schemas/everything.fbs"), fbs),
        ]
    }

    pub fn root(&mut self) -> Vec<u8> {
        self.message(self.root_type(), 0, 0)
    }

    pub fn root_type(&self) -> usize {
        self.mapping.messages.iter().position(|message| message.full_name == self.subject.ty.name()).unwrap()
    }

    /// An `Any` of one of the schema's messages.
    fn any(&mut self, depth: usize) -> Vec<u8> {
        let ty = loop {
            let ty = self.random.below(self.mapping.messages.len());
            if self.mapping.messages[ty].form == Form::Table {
                break ty;
            }
        };
        let url = delimited(1, format!("x/{}", self.mapping.messages[ty].full_name).as_bytes());
        let value = self.message(ty, depth + 1, 0);
        if value.is_empty() { url } else { [url, delimited(2, &value)].concat() }
    }

    /// Its key, if it has one, follows from its `position` in a list, so that the list is sorted.
    fn message(&mut self, ty: usize, depth: usize, position: usize) -> Vec<u8> {
        match self.mapping.messages[ty].well_known {
            _ if self.is_wild && self.random.below(4) == 0 => {}
            Some(WellKnown::Any) => return self.any(depth),
            Some(WellKnown::Duration | WellKnown::Timestamp) => return hex("08 80a305 10 c0843d"),
            Some(WellKnown::FieldMask) => return delimited(1, b"a_b.c"),
            _ => {}
        }
        let fields = self.mapping.messages[ty].fields.len();
        // Past some depth only the first two members of a oneof are chosen, and little else is set.
        let chosen = self.random.below(if depth > 4 { fields.min(2) } else { fields }.max(1));
        (0..fields).flat_map(|index| self.field((ty, index), (depth, position), index == chosen)).collect()
    }

    fn field(
        &mut self,
        (ty, index): (usize, usize),
        (depth, position): (usize, usize),
        chosen: bool,
    ) -> Vec<u8> {
        let message = &self.mapping.messages[ty];
        let Field { number, ref kind, count, presence, oneof, packed, .. } = message.fields[index];
        let (number, kind, is_entry) = (number.unwrap(), kind.clone(), message.form == Form::MapEntry);
        let is_key = message.key == Some(index);
        let is_whole = is_entry || matches!(message.form, Form::Struct { .. });
        let is_set = match oneof {
            Some(_) => chosen,
            None => {
                is_key || is_whole || presence == Presence::Required || self.random.below(2 + 9 * depth) == 0
            }
        };
        let len = match (count, &kind) {
            _ if !is_set => return Vec::new(),
            (Count::One, _) => 1,
            (Count::Exactly(len), _) => len.into(),
            (_, Kind::Number(_)) => self.random.pick(&[1, 2, 9, 70]),
            _ => 1 + self.random.below(if self.is_wild { 4 } else { 2 }),
        };
        let may_omit = count == Count::One && presence == Presence::Implicit && !is_entry;
        let key = (is_key && !self.is_wild).then_some(position);
        let values: Vec<_> =
            (0..len).filter_map(|at| self.value(&kind, key, may_omit, (depth, at))).collect();
        if packed {
            return delimited(number, &values.into_iter().flat_map(|(_, bytes)| bytes).collect::<Vec<_>>());
        }
        let record = |(wire_type, bytes): (u32, Vec<u8>)| match wire_type {
            2 => delimited(number, &bytes),
            3 => [tag(number, 3), bytes, tag(number, 4)].concat(),
            _ => [tag(number, wire_type), bytes].concat(),
        };
        values.into_iter().flat_map(record).collect()
    }

    /// A wire type and a value, unless that is a default which may be omitted.
    fn value(
        &mut self,
        kind: &Kind,
        key: Option<usize>,
        may_omit: bool,
        (depth, position): (usize, usize),
    ) -> Option<(u32, Vec<u8>)> {
        let bytes = match *kind {
            Kind::Number(number) => {
                let word = key.map_or_else(|| self.word(&number), |key| key as u64);
                return (!may_omit || word != number.default).then(|| encode(&number, word));
            }
            Kind::Message { index, group } => {
                return Some((if group { 3 } else { 2 }, self.message(index, depth + 1, position)));
            }
            Kind::String { .. } => key.map_or_else(|| self.random.text(), |key| vec![b'k'; key]),
            // The `flatc` style writes these two anew, so only the engine's own layout comes back the same.
            Kind::Bytes(Content::Nested(_)) => hex(&fbs("table M { name:string; }").build("{name: 'n'}")),
            Kind::Bytes(Content::FlexBuffer) => hex("07 04 01"),
            Kind::Bytes(_) => {
                (0..self.random.pick(&[0, 1, 2, 50])).map(|_| self.random.next() as u8).collect()
            }
        };
        (!may_omit || !bytes.is_empty()).then_some((2, bytes))
    }

    fn word(&mut self, number: &Number) -> u64 {
        let (bits, unused) = (self.random.next() >> self.random.below(64), 64 - 8 * number.scalar.size());
        if let Some(declared) = number.enumeration.map(|index| &self.mapping.enums[index])
            && (declared.closed || declared.is_null || bits % 2 == 0)
        {
            return declared.values[self.random.below(declared.values.len())].word;
        }
        // JSON keeps no bits of a NaN, and a `Value` must be finite.
        let any = Some(f64::from_bits(self.random.next())).filter(|float| float.is_finite()).unwrap_or(0.0);
        let narrow = Some(f32::from_bits(self.random.next() as u32)).filter(|float| !float.is_nan());
        match number.scalar {
            Scalar::Bool => bits & 1,
            Scalar::F64 => self.random.pick(&[0.0, -0.0, bits as f64 / 100.0, any]).to_bits(),
            Scalar::F32 => {
                self.random.pick(&[-0.0, f32::NAN, f32::INFINITY, narrow.unwrap_or(0.0)]).to_bits().into()
            }
            scalar if scalar.is_signed() => {
                ((self.random.pick(&[bits, !bits]) << unused) as i64 >> unused) as u64
            }
            _ => bits << unused >> unused,
        }
    }
}

fn encode(number: &Number, word: u64) -> (u32, Vec<u8>) {
    let is_fixed =
        number.encoding == IntegerEncoding::Fixed || matches!(number.scalar, Scalar::F32 | Scalar::F64);
    match number.scalar.size() {
        4 if is_fixed => (5, (word as u32).to_le_bytes().into()),
        _ if is_fixed => (1, word.to_le_bytes().into()),
        _ if number.encoding == IntegerEncoding::ZigZag => {
            (0, varint(word << 1 ^ (word as i64 >> 63) as u64))
        }
        _ => (0, varint(word)),
    }
}
