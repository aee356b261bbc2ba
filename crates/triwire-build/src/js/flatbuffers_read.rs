//! The functions that read a table, a struct or a union of a FlatBuffer into an object.

use std::collections::BTreeSet;

use triwire_schema::mapping::{Count, Field, Form, Kind, OVERFLOW_SLOT, Offset, Place, Presence, Scalar};

use super::costs::{self, BOX, may_be_boxed};
use super::objects::is_filled;
use super::spelling::{
    is_64_bit, is_inherited, key, literal, member, name_field, property, quoted, scalar_name, view_method,
};
use super::{FieldSet, Generator, variables, with_path};
use crate::code::{Code, put};

/// From this length on, the runtime's `longList` makes the array, since `new Array` would make a hash table.
const LONG_LIST: u32 = 1 << 24;

/// What becomes of a table that a field points to.
#[derive(Clone, Copy, PartialEq)]
pub enum TableAccess {
    /// It is decoded whole. The text is an expression for the levels that are left below it.
    Read(&'static str),
    /// It is opened in place, at `place`.
    Opened,
}

pub fn load_scalar(scalar: Scalar, at: &str) -> String {
    let (method, endianness) = view_method(scalar);
    match scalar {
        Scalar::Bool => format!("r.view.getUint8({at}) !== 0"),
        _ if is_64_bit(scalar) => format!("r.{}At({at})", scalar_name(scalar)),
        _ => format!("r.view.get{method}({at}{endianness})"),
    }
}

/// An expression for the target of the field's offset, which is stored at `at`.
pub fn follow(field: &Field, at: &str) -> String {
    format!("r.follow{}({at})", if field.offset == Offset::Narrow { "" } else { "64" })
}

/// An expression for an array of `length` elements. It is written out at each use, because V8 learns the kind
/// of an array's elements separately for each place that makes one.
fn new_list() -> String {
    format!("length < {LONG_LIST} ? new Array(length) : tw.longList(length)")
}

impl Generator<'_> {
    pub(super) fn flatbuffers_reader(&self, code: &mut Code, ty: usize) {
        match self.mapping.messages[ty].form {
            Form::Struct { .. } => self.struct_reader(code, ty),
            Form::Union { tag } => self.union_reader(code, ty, tag, TableAccess::Read("depth")),
            _ => self.table_reader(code, ty),
        }
    }

    /// The value or the element that is stored at `at`, or that an offset there points to.
    pub(super) fn load(&self, field: &Field, at: &str, access: TableAccess) -> String {
        let target = if field.is_repeated() { format!("r.follow({at})") } else { follow(field, at) };
        let depth = if let TableAccess::Read(depth) = access { depth } else { "place.depth" };
        match (&field.kind, self.form(&field.kind)) {
            (Kind::Number(number), _) => load_scalar(number.scalar, at),
            (Kind::String { .. }, _) => format!("r.string({target})"),
            (Kind::Bytes(_), _) if field.is_repeated() => {
                format!(
                    "r.wrappedBytes({target}, {depth}{})",
                    if access == TableAccess::Opened { "" } else { ", m" }
                )
            }
            (Kind::Bytes(_), _) => format!("r.bytes({target}, {})", field.length_size()),
            (&Kind::Message { index, .. }, Some(Form::Struct { size, .. })) => match field.place {
                Place::Tag(_) => format!("readStruct${}(r, r.inline({target}, {size}))", self.id(index)),
                _ => format!("readStruct${}(r, {at})", self.id(index)),
            },
            (&Kind::Message { index, .. }, _) => match access {
                TableAccess::Read(_) => format!("readTable${}(r, {target}, {depth})", self.id(index)),
                TableAccess::Opened => format!("new {}(r, {target}, place)", self.names.types[index].table),
            },
        }
    }

    fn table_reader(&self, code: &mut Code, ty: usize) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        put!(code, "\nfunction readTable${id}(r, table, depth) {{");
        put!(
            code,
            "const vtable = r.table(table, depth, {}), m = {};",
            self.costs[ty].object,
            self.new_object(ty, "table")
        );
        variables(code, message, ", o", "false");
        with_path(code, message, |code| {
            for field in &message.fields {
                let Place::Slot(slot) = field.place else { continue };
                put!(code, "{}", name_field(field));
                self.read_slot(code, ty, field, slot);
                self.check_required(code, ty, field);
            }
            if FieldSet::Overflow.of(message).next().is_some() {
                put!(
                    code,
                    "at = \"\";
                    if ((o = r.field(table, vtable, {OVERFLOW_SLOT}, 4)) !== 0) {{
                        r.overflow(r.follow(o), depth, m, readOverflow${id}, writeOverflow${id});
                    }}"
                );
                self.check_split_oneofs(code, ty);
                for field in
                    FieldSet::Overflow.of(message).filter(|field| field.presence == Presence::Required)
                {
                    put!(code, "{}", name_field(field));
                    self.check_required(code, ty, field);
                }
            }
        });
        self.unknown_slots(code, ty);
        put!(code, "return m;\n}}");
    }

    /// Writes a check for each run of slots that the type lacks.
    fn unknown_slots(&self, code: &mut Code, ty: usize) {
        let mut next = 0;
        for slot in self.mapping.table_parts(ty).iter().map(|part| part.slot).collect::<BTreeSet<_>>() {
            if slot > next {
                put!(code, "r.unknownSlots(m, vtable, {next}, {slot});");
            }
            next = slot + 1;
        }
        put!(code, "r.unknownSlots(m, vtable, {next});");
    }

    fn read_slot(&self, code: &mut Code, ty: usize, field: &Field, slot: u16) {
        let (message, member) = (&self.mapping.messages[ty], member("m", field));
        let mut is_stored =
            format!("(o = r.field(table, vtable, {slot}, {})) !== 0", self.mapping.slot_size(field));
        if let (Some(Form::Union { tag }), Some(union)) = (self.form(&field.kind), field.message()) {
            let (id, size) = (self.id(union), tag.size());
            let tags = |size| format!("(v = r.field(table, vtable, {}, {size})) !== 0", slot - 1);
            let (one, each) = (load_scalar(tag, "v"), load_scalar(tag, &format!("tags + {size} * i")));
            // A required union whose member is unknown counts as present, so it becomes an object with no
            // member.
            let unknown = match field.presence {
                Presence::Required => format!("if (r.unknownTag(m, v)) {member} = new${id}();"),
                _ => "r.unknownTag(m, v);".into(),
            };
            return match field.count {
                Count::One => put!(
                    code,
                    "if ({} && (v = {one}) !== 0 && {is_stored}) {{
                        if (({member} = readUnion${id}(r, v, o, depth - 1)) === undefined) {unknown}
                    }}",
                    tags(size)
                ),
                _ => put!(
                    code,
                    "if (({is_stored}) | ({})) {{
                        const tags = r.unionTags(v, o, {size}), length = r.list((o = r.follow(o)), 4, 4);
                        const list = ({member} = {});
                        for (i = 0; i < length; i++) {{
                            list[i] = readUnion${id}(r, (v = {each}), o + 4 + 4 * i, depth - 1) ?? (r.unknownTag(m, v), new${id}());
                        }}
                        i = -1;
                    }}",
                    tags(4),
                    new_list()
                ),
            };
        }
        if field.is_repeated() {
            put!(code, "if ({is_stored}) {{");
            self.read_vector(code, ty, field);
            return put!(code, "}}");
        }
        let mut value = self.load(field, "o", TableAccess::Read("depth - 1"));
        let mut statements = String::new();
        if let Some(oneof) = field.oneof.filter(|&oneof| !self.is_split(ty, oneof)) {
            statements =
                format!("has{oneof} = tw.onlyMember(has{oneof}, {}); ", quoted(&message.oneofs[oneof].name));
        }
        // This box is charged here, because the cost of the new object does not include it.
        if may_be_boxed(field) && (self.costs[ty].is_unboxed || !is_filled(message, field)) {
            statements += &format!("r.charge({BOX}, o); ");
        }
        let mut otherwise = "";
        if let Some(is_declared) =
            self.closed_enum_test(&field.kind).filter(|_| message.form != Form::MapEntry)
        {
            is_stored += &format!(" && {is_declared}((v = {value}))");
            value = "v".into();
            otherwise = " else if (o !== 0) r.unknownNumber(m, v);";
        }
        put!(code, "if ({is_stored}) {{ {statements}{member} = {value}; }}{otherwise}");
    }

    fn read_vector(&self, code: &mut Code, ty: usize, field: &Field) {
        let (member, size, header) =
            (member("m", field), self.mapping.inline_size(&field.kind).0, field.length_size());
        let element = |index| {
            self.load(field, &format!("o + {header} + {size} * {index}"), TableAccess::Read("depth - 1"))
        };
        put!(code, "const length = r.list((o = {}), {size}, {header});", follow(field, "o"));
        if field.count == Count::Map {
            let mut set = format!("r.setEntry(m, {}, v);", self.collection(ty, field));
            if let Some(is_declared) = self.closed_value_test(field) {
                set = format!("if ({is_declared}(v.value)) {set} else r.unknownNumber(m, v.value);");
            }
            return put!(code, "for (let j = 0; j < length; j++) {{\nv = {};\n{set}\n}}", element("j"));
        }
        put!(code, "const list = {};\nfor (i = 0; i < length; i++) list[i] = {};", new_list(), element("i"));
        let list = self
            .closed_enum_test(&field.kind)
            .map_or("list".into(), |test| format!("r.declared(m, list, {test})"));
        put!(code, "i = -1;\n{member} = {list};");
    }

    /// Writes the check for a required field. The absent value of a map's entry becomes an empty message if
    /// it can.
    fn check_required(&self, code: &mut Code, ty: usize, field: &Field) {
        let (message, member) = (&self.mapping.messages[ty], member("m", field));
        let is_required = |field: &Field| field.presence == Presence::Required;
        match field.message().filter(|_| message.form == Form::MapEntry) {
            Some(value) if !self.mapping.messages[value].fields.iter().any(is_required) => {
                put!(code, "if ({member} === undefined) {{\nr.charge({}, table);", self.costs[value].object);
                put!(code, "{member} = {};\n}}", self.new_object(value, "table"));
            }
            None if !is_required(field) => {}
            _ => put!(code, "if ({member} === undefined) throw tw.missing(table);"),
        }
    }

    /// Writes the reader of a struct, whose caller has checked that its bytes lie within the buffer.
    fn struct_reader(&self, code: &mut Code, ty: usize) {
        let fields = &self.mapping.messages[ty].fields;
        put!(
            code,
            "\nfunction readStruct${}(r, o) {{\nr.charge({}, o);\nreturn {{",
            self.id(ty),
            costs::of_struct(&self.mapping.messages[ty])
        );
        for field in fields {
            let (offset, size) = (field.struct_offset(), self.mapping.inline_size(&field.kind).0);
            let value = match field.count {
                Count::Exactly(len) => {
                    let element =
                        self.load(field, &format!("o + {offset} + {size} * i"), TableAccess::Opened);
                    format!("r.array(o, {len}, (i) => {element})")
                }
                _ => self.load(field, &format!("o + {offset}"), TableAccess::Opened),
            };
            put!(code, "{}: {value},", key(property(field)));
        }
        put!(code, "}};\n}}");
    }

    /// Writes the reader of a union, which returns `undefined` for NONE and for a tag that the schema lacks.
    pub(super) fn union_reader(&self, code: &mut Code, ty: usize, tag: Scalar, access: TableAccess) {
        let (message, id) = (&self.mapping.messages[ty], self.id(ty));
        let (verb, last) = if access == TableAccess::Opened { ("open", "place") } else { ("read", "depth") };
        put!(
            code,
            "\nfunction {verb}Union${id}(r, tag, o, {last}) {{\nr.charge(56, o);\nlet at = \"\", i = -1;"
        );
        with_path(code, message, |code| {
            put!(code, "switch (tag) {{");
            for field in &message.fields {
                let (name, value) = (key(property(field)), self.load(field, "o", access));
                // Members with inherited names, such as `toString`, are set to `undefined`, or they would
                // seem to be set.
                let hidden = message
                    .fields
                    .iter()
                    .map(property)
                    .filter(|&other| is_inherited(other) && other != property(field));
                let hidden: String = hidden.map(|other| format!("{}: undefined, ", key(other))).collect();
                put!(
                    code,
                    "case {}: {} return {{ {hidden}{name}: {value} }};",
                    literal(tag, field.union_tag()),
                    name_field(field)
                );
            }
            put!(code, "}}");
        });
        put!(code, "}}");
    }
}
