//! The functions that write a table, a struct or a union of a FlatBuffer.
//!
//! A table first writes all that it points to and notes which of its parts are stored. Part 3 is kept in `f3`:
//! its value, or the mark of what it points to.

use triwire_schema::mapping::{Count, Field, Form, Format, Kind, Number, Part, Place, Presence, Scalar};

use super::spelling::{callers_field, is_64_bit, literal, name_field, view_method};
use super::writing::Stored;
use super::{Generator, variables, with_path};
use crate::code::{Code, put};

/// The mask of stored parts uses this many bits of each word, so that a word is a small integer in every
/// engine.
const WORD: usize = 30;

/// The variable and the value of the bit that says whether a part is stored.
fn bit(position: usize) -> (String, u32) {
    (format!("stored{}", position / WORD), 1 << (position % WORD))
}

fn note(position: usize, value: &str) -> String {
    let (word, bit) = bit(position);
    format!("f{position} = {value}; {word} |= {bit};")
}

/// Stores a number that [`Generator::checked_number`] has passed.
fn store(scalar: Scalar, at: &str, value: &str) -> String {
    let (method, endianness) = view_method(scalar);
    match is_64_bit(scalar) {
        true => format!("tw.set{method}($view, {at}, {value});"),
        false => format!("$view.set{method}({at}, {value}{endianness});"),
    }
}

impl Generator<'_> {
    pub(super) fn flatbuffers_writer(&self, code: &mut Code, ty: usize) {
        match self.mapping.messages[ty].form {
            Form::Struct { size, .. } => self.struct_writer(code, ty, size),
            Form::Union { tag } => self.union_writer(code, ty, tag),
            _ => self.table_writer(code, ty),
        }
    }

    fn table_writer(&self, code: &mut Code, ty: usize) {
        let (message, id, parts) = (&self.mapping.messages[ty], self.id(ty), self.mapping.table_parts(ty));
        let alignment = parts.iter().fold(4, |widest, part| widest.max(part.align));
        let (slots, sizes): (Vec<_>, Vec<_>) = parts.iter().map(|part| (part.slot, part.size)).unzip();
        put!(code, "\nconst layout${id} = /*#__PURE__*/ tw.layout({alignment}, {slots:?}, {sizes:?});");
        let check = self.check_statement(ty, Format::FlatBuffers, "m");
        put!(code, "\nfunction writeTable${id}(p, m, depth) {{\n{check}\ntw.enterTable(depth);");
        self.check_split_oneofs(code, ty);
        let words: Vec<_> = (0..parts.len().max(1)).step_by(WORD).map(|position| bit(position).0).collect();
        let masks = words.iter().map(|word| format!(", {word} = 0"));
        let kept = (0..parts.len()).map(|position| format!(", f{position} = 0"));
        variables(code, message, &masks.chain(kept).collect::<String>(), "false");
        // The positions of each field's value and, for a union, of its tag.
        let mut positions = vec![[None, None]; message.fields.len()];
        for (position, part) in parts.iter().enumerate() {
            positions[part.field][usize::from(part.is_tag)] = Some(position);
        }
        with_path(code, message, |code| {
            for (index, [value, tag]) in positions.into_iter().enumerate().rev() {
                value.into_iter().for_each(|value| self.prepare(code, ty, index, value, tag));
            }
            let stored = if words.len() == 1 { words[0].clone() } else { format!("[{}]", words.join(", ")) };
            put!(code, "at = \"\";\np = tw.startTable(p, layout${id}, {stored});");
            for (position, part) in parts.iter().enumerate() {
                let ((word, bit), field) = (bit(position), &message.fields[part.field]);
                put!(
                    code,
                    "if ({word} & {bit}) {{ {} }}",
                    self.store_part(field, part, &format!("f{position}"))
                );
            }
        });
        put!(code, "return tw.endTable(p);\n}}");
    }

    /// Checks a field, writes what it points to, and notes its parts.
    fn prepare(
        &self,
        code: &mut Code,
        ty: usize,
        index: usize,
        position: usize,
        tag_position: Option<usize>,
    ) {
        let (message, mark) = (&self.mapping.messages[ty], note(position, "tw.written(p)"));
        let field = &message.fields[index];
        if field.place == Place::Overflow {
            let fields = format!("tw.putOverflow(p, m, depth, writeOverflow${})", self.id(ty));
            return put!(code, "v = tw.written(p);\np = {fields};\nif (tw.written(p) !== v) {{ {mark} }}");
        }
        let stored = match field.presence {
            Presence::Implicit if message.key == Some(index) => Stored::Always,
            Presence::Implicit => Stored::IfItDiffers,
            _ => Stored::IfGiven,
        };
        self.with_checked_field(code, ty, field, stored, Format::FlatBuffers, |code| {
            match (self.form(&field.kind), field.message(), tag_position) {
                (Some(Form::Union { tag }), Some(union), Some(tag_position)) if field.is_repeated() => {
                    self.put_unions(code, union);
                    put!(code, "{mark}");
                    let tags = Kind::Number(Number::plain(tag));
                    self.put_inline_vector(code, &tags, "tags", 4, 4);
                    put!(code, "{}", note(tag_position, "tw.written(p)"));
                }
                (_, Some(union), Some(tag_position)) => put!(
                    code,
                    "{2}
                    const tag = tw.tagOf(v, tags${0});
                    if (tag !== 0) {{
                        p = writeUnion${0}(p, v, tag, depth - 1); {mark} {1}
                    }}",
                    self.id(union),
                    note(tag_position, "tag"),
                    self.check_statement(union, Format::FlatBuffers, "v")
                ),
                _ if field.is_repeated() => {
                    self.put_vector(code, field);
                    put!(code, "{mark}");
                }
                _ if self.mapping.borrows(&field.kind) => {
                    put!(code, "p = {}; {mark}", self.behind_offset(field, "v", "depth - 1"))
                }
                _ => match field.kind {
                    Kind::Number(number) => {
                        put!(code, "{}", note(position, &self.checked_number(number, "v")))
                    }
                    _ => put!(code, "{}", note(position, "v")),
                },
            }
        });
    }

    fn store_part(&self, field: &Field, part: &Part, value: &str) -> String {
        let at = format!("(p -= {})", part.size);
        match (&field.kind, self.form(&field.kind)) {
            _ if !part.is_inline && part.size == 8 => {
                format!("p = tw.putOffset(tw.putZeros(p, 4), {value});")
            }
            _ if !part.is_inline => format!("p = tw.putOffset(p, {value});"),
            (_, Some(Form::Union { tag })) => store(tag, &at, value),
            (Kind::Number(number), _) if !is_64_bit(number.scalar) => store(number.scalar, &at, value),
            (kind, _) => format!("{} {}", name_field(field), self.store_inline(kind, &at, value)),
        }
    }

    /// Checks and stores a number or a struct.
    fn store_inline(&self, kind: &Kind, at: &str, value: &str) -> String {
        match *kind {
            Kind::Number(number) => store(number.scalar, at, &self.checked_number(number, value)),
            Kind::Message { index, .. } => format!("writeStruct${}({at}, {value});", self.id(index)),
            Kind::String { .. } | Kind::Bytes(_) => unreachable!("these lie behind offsets"),
        }
    }

    /// The call that writes a string, bytes or a table.
    fn behind_offset(&self, field: &Field, value: &str, depth: &str) -> String {
        match field.kind {
            Kind::Message { index, .. } => format!("writeTable${}(p, {value}, {depth})", self.id(index)),
            Kind::Bytes(_) if field.is_repeated() => format!("tw.putWrappedBytes(p, {value}, {depth})"),
            Kind::Bytes(_) => {
                format!("tw.putByteVector(p, {value}, {}, {})", vector_alignment(field), field.length_size())
            }
            _ => format!("tw.putText(p, {value})"),
        }
    }

    fn put_vector(&self, code: &mut Code, field: &Field) {
        let keyed = self.mapping.keyed_element(field).filter(|_| field.count == Count::Many);
        if let Some(ty) = keyed {
            put!(code, "const order = tw.order(v, key${});", self.id(ty));
        }
        let alignment = vector_alignment(field);
        if !self.mapping.borrows(&field.kind) {
            return self.put_inline_vector(code, &field.kind, "v", alignment, field.length_size());
        }
        // An error in an entry of a map has the key, in place of a position.
        let (counter, next, element) = match (field.count, keyed) {
            (Count::Map, _) => ("let j", "j", "v[j]"),
            (_, Some(_)) => ("let j", "j", "v[(i = order[j])]"),
            _ => ("i", "i", "v[i]"),
        };
        put!(
            code,
            "const marks = new Array(v.length);
            for ({counter} = marks.length - 1; {next} >= 0; {next}--) {{
                p = {};
                marks[{next}] = tw.written(p);
            }}
            i = -1;
            p = tw.putOffsets(p, marks, {alignment});",
            self.behind_offset(field, element, "depth - 1")
        );
    }

    fn put_inline_vector(&self, code: &mut Code, kind: &Kind, list: &str, alignment: u32, length_size: u32) {
        let (size, own_alignment) = self.mapping.inline_size(kind);
        let is_keyed =
            matches!(*kind, Kind::Message { index, .. } if self.mapping.messages[index].key.is_some());
        let element = format!("{list}[(i = {})]", if is_keyed { "order[j]" } else { "j" });
        put!(
            code,
            "const length = {list}.length;
            p = tw.align(p, {}, {size} * length);
            for (let j = length - 1; j >= 0; j--) {{
                p = tw.room(p, {size}) - {size};
                {}
            }}
            i = -1;
            p = tw.startVector(p, length, {length_size});",
            alignment.max(own_alignment),
            self.store_inline(kind, "p", &element)
        );
    }

    /// Writes the values of a vector of unions, and leaves their tags in `tags`.
    fn put_unions(&self, code: &mut Code, union: usize) {
        put!(
            code,
            "const marks = new Array(v.length), tags = new Array(v.length);
            for (i = marks.length - 1; i >= 0; i--) {{
                {1}
                p = writeUnion${0}(p, v[i], (tags[i] = tw.tagOf(v[i], tags${0})), depth - 1);
                marks[i] = tags[i] === 0 ? 0 : tw.written(p);
            }}
            p = tw.putOffsets(p, marks, 4);",
            self.id(union),
            self.check_statement(union, Format::FlatBuffers, "v[i]")
        );
    }

    /// Writes the function for a union's member. A union does not count as a level of depth.
    fn union_writer(&self, code: &mut Code, ty: usize, tag: Scalar) {
        let message = &self.mapping.messages[ty];
        put!(code, "\nfunction writeUnion${}(p, m, tag, depth) {{\nlet at = \"\", i = -1;", self.id(ty));
        with_path(code, message, |code| {
            put!(code, "switch (tag) {{");
            for field in &message.fields {
                let statements = match self.form(&field.kind) {
                    Some(Form::Struct { size, align }) => {
                        let room =
                            format!("p = tw.room(tw.align(p, {}, {size}), {size}) - {size};", align.max(4));
                        format!("{room} {}", self.store_inline(&field.kind, "p", &callers_field(field)))
                    }
                    _ => format!("p = {};", self.behind_offset(field, &callers_field(field), "depth")),
                };
                put!(
                    code,
                    "case {}: {} {statements} break;",
                    literal(tag, field.union_tag()),
                    name_field(field)
                );
            }
            put!(code, "}}");
        });
        put!(code, "return p;\n}}");
    }

    /// Writes the function that stores a struct from `p` on, where its caller has made room.
    fn struct_writer(&self, code: &mut Code, ty: usize, size: u32) {
        let message = &self.mapping.messages[ty];
        put!(
            code,
            "\nfunction writeStruct${}(p, m) {{\n{}",
            self.id(ty),
            self.check_statement(ty, Format::FlatBuffers, "m")
        );
        variables(code, message, "", "false");
        with_path(code, message, |code| {
            let next_offsets = message.fields.iter().skip(1).map(Field::struct_offset).chain([size]);
            for (field, next) in message.fields.iter().zip(next_offsets) {
                let (offset, size) = (field.struct_offset(), self.mapping.inline_size(&field.kind).0);
                put!(
                    code,
                    "{}\nv = {} ?? {};",
                    name_field(field),
                    callers_field(field),
                    self.absent_value(field)
                );
                let end = if let Count::Exactly(len) = field.count {
                    let store = self.store_inline(&field.kind, &format!("p + {offset} + {size} * i"), "v[i]");
                    put!(code, "for (i = tw.fixedArray(v, {len}).length - 1; i >= 0; i--) {store}");
                    offset + size * u32::from(len)
                } else {
                    put!(code, "{}", self.store_inline(&field.kind, &format!("p + {offset}"), "v"));
                    offset + size
                };
                // Padding must be zeroed, since the slab still holds the bytes of earlier messages.
                if end < next {
                    put!(code, "for (let pad = {end}; pad < {next}; pad++) $view.setUint8(p + pad, 0);");
                }
            }
        });
        put!(code, "}}");
    }
}

fn vector_alignment(field: &Field) -> u32 {
    field.length_size().max(field.vector_align.into())
}
