//! The function that writes a type as Protobuf.

use triwire::internal::protobuf::wire::{END_GROUP, LENGTH};
use triwire::internal::protobuf::{message_set, tag};
use triwire_schema::mapping::{Count, Field, Form, Format, Kind, Number, Presence, Scalar, protobuf_type};

use super::spelling::{UNKNOWN, small_range};
use super::writing::Stored;
use super::{FieldSet, Generator, variables, with_path};
use crate::code::{Code, put};

impl Generator<'_> {
    pub(super) fn protobuf_writer(&self, code: &mut Code, ty: usize, fields: FieldSet) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        put!(code, "\nfunction write{}${id}(p, m, depth) {{", fields.word());
        if fields == FieldSet::All {
            put!(code, "{}\ntw.enterMessage(depth);", self.check_statement(ty, Format::Protobuf, "m"));
            self.check_split_oneofs(code, ty);
        }
        if message.is_union() {
            put!(code, "tw.tagOf(m, tags${id});");
        }
        variables(code, message, ", mark", "false");
        with_path(code, message, |code| {
            for field in fields.of(message) {
                let stored = match field.count {
                    Count::Exactly(_) => Stored::Always,
                    _ if message.form == Form::MapEntry => Stored::Always,
                    _ if message.is_struct() && field.message().is_some() => Stored::Always,
                    Count::One if field.presence != Presence::Implicit && !message.is_struct() => {
                        Stored::IfGiven
                    }
                    _ => Stored::IfItDiffers,
                };
                let is_item = message.form == Form::MessageSet && fields == FieldSet::All;
                self.with_checked_field(code, ty, field, stored, Format::Protobuf, |code| {
                    match field.number {
                        None => put!(code, "throw tw.noNumber();"),
                        Some(number) if is_item => self.put_item(code, field, number),
                        Some(number) => self.put_field(code, field, number),
                    }
                });
            }
            if fields == FieldSet::All && message.form != Form::MapEntry {
                put!(code, "at = {UNKNOWN:?};\nif ((v = m.{UNKNOWN}) != null) p = tw.putUnknown(p, v);");
            }
        });
        put!(code, "return p;\n}}");
    }

    fn put_field(&self, code: &mut Code, field: &Field, number: u32) {
        let (packed, each) = (tag(number, LENGTH), "for (i = 0; i < v.length; i++)");
        match (&field.kind, field.count) {
            (kind, Count::One) => put!(code, "{}", self.put_value(kind, number, "v")),
            // An error in an entry has the key, in place of a position.
            (kind, Count::Map) => {
                put!(code, "for (const entry of v) {{\n{}\n}}", self.put_value(kind, number, "entry"))
            }
            (Kind::Number(Number { scalar: scalar @ (Scalar::F32 | Scalar::F64), .. }), _)
                if field.packed =>
            {
                put!(code, "p = tw.putFloats(p, {packed}, v, {});", scalar.size());
            }
            (&Kind::Number(kind), _) if field.packed => put!(
                code,
                "mark = tw.mark((p = tw.open(p, {packed})));\n{each} {}\ni = -1;\np = tw.close(p, mark);",
                self.put_number(kind, 0, "v[i]")
            ),
            (kind, _) => put!(code, "{each} {{\n{}\n}}\ni = -1;", self.put_value(kind, number, "v[i]")),
        }
    }

    fn put_value(&self, kind: &Kind, number: u32, value: &str) -> String {
        let opening = tag(number, kind.wire_type());
        match *kind {
            Kind::Number(kind) => self.put_number(kind, opening, value),
            Kind::String { .. } => format!("p = tw.putString(p, {opening}, {value});"),
            Kind::Bytes(_) => format!("p = tw.putBytes(p, {opening}, {value});"),
            Kind::Message { index, group } => {
                let fields = format!("writeProtobuf${}(p, {value}, depth - 1)", self.id(index));
                match group {
                    true => format!(
                        "p = tw.putTag(p, {opening});\np = tw.putTag({fields}, {});",
                        tag(number, END_GROUP)
                    ),
                    false => {
                        format!("mark = tw.mark((p = tw.open(p, {opening})));\np = tw.close({fields}, mark);")
                    }
                }
            }
        }
    }

    fn put_number(&self, number: Number, tag: u32, value: &str) -> String {
        let is_narrower =
            small_range(number.scalar).is_some() || self.closed_enum_test(&Kind::Number(number)).is_some();
        let value = if is_narrower { self.checked_number(number, value) } else { value.into() };
        let (first, rest) = protobuf_type(number.scalar, number.encoding).split_at(1);
        format!("p = tw.put{}{rest}(p, {tag}, {value});", first.to_uppercase())
    }

    /// Writes a field of a MessageSet as an item, which is a group of its number and its message.
    fn put_item(&self, code: &mut Code, field: &Field, number: u32) {
        let message = Kind::Message { index: field.message().unwrap_or_default(), group: false };
        put!(
            code,
            "p = tw.putUint32(tw.putTag(p, {}), {}, {number});",
            message_set::START,
            message_set::NUMBER
        );
        put!(
            code,
            "{}\np = tw.putTag(p, {});",
            self.put_value(&message, message_set::MESSAGE_FIELD, "v"),
            message_set::END
        );
    }
}
