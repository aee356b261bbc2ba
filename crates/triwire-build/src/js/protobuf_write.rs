//! The function that writes a type as Protobuf: backward, so the last field comes first.

use triwire_schema::mapping::{Count, Field, Form, IntegerEncoding, Kind, Number, Presence, Scalar};

use super::spelling::UNKNOWN;
use super::writing::{CHECK_OBJECT, Stored};
use super::{Fields, Generator, is_struct, variables, with_path};
use crate::code::{Code, put};

pub const VARINT: u32 = 0;
const FIXED64: u32 = 1;
pub const LENGTH: u32 = 2;
pub const START_GROUP: u32 = 3;
pub const END_GROUP: u32 = 4;
const FIXED32: u32 = 5;

pub fn tag(number: u32, wire_type: u32) -> u32 {
    number << 3 | wire_type
}

/// That of a value, or of an element that is not packed.
pub fn wire_type(kind: &Kind) -> u32 {
    match *kind {
        Kind::Number(Number { scalar, encoding, .. }) => match (scalar, encoding) {
            (Scalar::F32, _) | (Scalar::I32 | Scalar::U32, IntegerEncoding::Fixed) => FIXED32,
            (Scalar::F64, _) | (Scalar::I64 | Scalar::U64, IntegerEncoding::Fixed) => FIXED64,
            _ => VARINT,
        },
        Kind::Message { group: true, .. } => START_GROUP,
        _ => LENGTH,
    }
}

/// The type as a `.proto` spells it, by which the runtime names its functions.
pub fn proto_type(number: Number) -> &'static str {
    let (wide, signed) = (number.scalar.size() == 8, number.scalar.is_signed());
    let [narrow_name, wide_name] = match (number.scalar, number.encoding) {
        (Scalar::Bool, _) => return "bool",
        (Scalar::F32 | Scalar::F64, _) => ["float", "double"],
        (_, IntegerEncoding::ZigZag) => ["sint32", "sint64"],
        (_, IntegerEncoding::Fixed) if signed => ["sfixed32", "sfixed64"],
        (_, IntegerEncoding::Fixed) => ["fixed32", "fixed64"],
        _ if signed => ["int32", "int64"],
        _ => ["uint32", "uint64"],
    };
    if wide { wide_name } else { narrow_name }
}

/// The statements that store a varint which is known already.
fn constant(mut value: u32) -> String {
    let mut stores = Vec::new();
    while value >= 0x80 {
        stores.push(value & 0x7f | 0x80);
        value >>= 7;
    }
    stores.push(value);
    stores.iter().rev().map(|byte| format!("$out[--p] = {byte};")).collect::<Vec<_>>().join(" ")
}

impl Generator<'_> {
    pub(super) fn protobuf_writer(&self, code: &mut Code, ty: usize, fields: Fields) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        put!(code, "\nfunction write{}${id}(p, m, depth) {{", fields.word());
        if fields == Fields::All {
            put!(code, "{CHECK_OBJECT}\np = tw.enterMessage(p, depth);");
            self.check_split_oneofs(code, ty);
        }
        if matches!(message.form, Form::Union { .. }) {
            put!(code, "tw.tagOf(m, tags${id});");
        }
        variables(code, message, ", mark", "false");
        with_path(code, message, |code| {
            if fields == Fields::All && message.form != Form::MapEntry {
                put!(code, "at = {UNKNOWN:?};\nif ((v = m.{UNKNOWN}) != null) p = tw.putUnknown(p, v);");
            }
            for field in fields.of(message).rev() {
                let stored = match field.count {
                    Count::Exactly(_) => Stored::Always,
                    _ if message.form == Form::MapEntry => Stored::Always,
                    _ if is_struct(message) && field.message().is_some() => Stored::Always,
                    Count::One if field.presence != Presence::Implicit && !is_struct(message) => {
                        Stored::IfGiven
                    }
                    _ => Stored::IfItDiffers,
                };
                let is_item = message.form == Form::MessageSet && fields == Fields::All;
                self.taking(code, ty, field, stored, |code| match field.number {
                    None => put!(code, "throw tw.noNumber();"),
                    Some(number) if is_item => self.put_item(code, field, number),
                    Some(number) => self.put_field(code, field, number),
                });
            }
        });
        put!(code, "return p;\n}}");
    }

    fn put_field(&self, code: &mut Code, field: &Field, number: u32) {
        let element = match field.kind {
            _ if !field.is_repeated() => return self.put_tagged(code, &field.kind, number, "v"),
            Kind::Number(kind) => self.checked(kind, "v[i]"),
            _ => "v[i]".into(),
        };
        match field.kind {
            Kind::Number(kind) if field.packed => put!(
                code,
                "mark = tw.written(p);
                for (i = v.length - 1; i >= 0; i--) {}
                p = tw.putLength(p, mark); {}",
                put_number(kind, &element),
                constant(tag(number, LENGTH))
            ),
            // An error in an entry has the key, in place of a position.
            _ if field.count == Count::Map => {
                put!(code, "for (const entry of v.reverse()) {{");
                self.put_tagged(code, &field.kind, number, "entry");
                put!(code, "}}");
            }
            _ => {
                put!(code, "for (i = v.length - 1; i >= 0; i--) {{");
                self.put_tagged(code, &field.kind, number, &element);
                put!(code, "}}");
            }
        }
    }

    fn put_tagged(&self, code: &mut Code, kind: &Kind, number: u32, value: &str) {
        let statements = match *kind {
            Kind::Number(kind) => put_number(kind, value),
            Kind::String { .. } => format!("p = tw.putString(p, {value});"),
            Kind::Bytes(_) => format!("p = tw.putBytes(p, {value});"),
            Kind::Message { index, group } => {
                let fields = format!("writeProtobuf${}(p, {value}, depth - 1)", self.id(index));
                match group {
                    true => format!("{}\np = tw.room({fields}, 0);", constant(tag(number, END_GROUP))),
                    false => format!("mark = tw.written(p);\np = tw.putLength({fields}, mark);"),
                }
            }
        };
        put!(code, "{statements} {}", constant(tag(number, wire_type(kind))));
    }

    /// A field of a MessageSet is a group 1 of its number, as field 2, and its message, as field 3.
    fn put_item(&self, code: &mut Code, field: &Field, number: u32) {
        put!(code, "{}", constant(tag(1, END_GROUP)));
        let message = Kind::Message { index: field.message().unwrap_or_default(), group: false };
        self.put_tagged(code, &message, 3, "v");
        put!(code, "{}", [number, tag(2, VARINT), tag(1, START_GROUP)].map(constant).join(" "));
    }
}

fn put_number(number: Number, value: &str) -> String {
    let function = match proto_type(number) {
        "bool" => "uint32",
        "sfixed32" => "fixed32",
        other => other,
    };
    format!("p = tw.put{}{}(p, {value});", function[..1].to_uppercase(), &function[1..])
}
