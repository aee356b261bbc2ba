//! The function that reads a type from Protobuf. Given an earlier value, it merges into that.

use triwire::internal::protobuf::wire::{END_GROUP, LENGTH, VARINT};
use triwire::internal::protobuf::{message_set, tag};
use triwire_schema::mapping::{Count, Field, Form, Kind, Number, Presence, protobuf_type};

use super::objects::is_filled;
use super::spelling::{member, name_field, property, quoted, small_range};
use super::{FieldSet, Generator, variables, with_path};
use crate::code::{Code, put};

/// The function that is being written.
#[derive(Clone, Copy)]
struct ReadFunction {
    ty: usize,
    fields: FieldSet,
}

impl Generator<'_> {
    pub(super) fn protobuf_reader(&self, code: &mut Code, ty: usize, fields: FieldSet) {
        let (message, id, function) = (&self.mapping.messages[ty], self.id(ty), ReadFunction { ty, fields });
        let is_group = fields == FieldSet::All && self.groups.contains(&ty);
        let arrays = || message.fields.iter().filter_map(|field| Some((field, fixed_length(field)?)));
        put!(
            code,
            "\nfunction read{}${id}(r, end, depth, into{}) {{",
            fields.word(),
            if is_group { ", closing" } else { "" }
        );
        put!(
            code,
            "r.enter(depth, into === undefined ? {} : 0);\nconst m = into ?? {};",
            self.costs[ty].object,
            self.new_object(ty, "r.pos")
        );
        let replaced: String = arrays().map(|(field, _)| format!(", {}", array_variable(field))).collect();
        variables(code, message, &replaced, "into !== undefined");
        with_path(code, message, |code| {
            put!(code, "{}while (r.pos < end) {{", if is_group { "fields: " } else { "" });
            put!(code, "at = \"\"; i = -1;\nconst start = r.pos, tag = r.tag();\nswitch (tag) {{");
            for field in fields.of(message) {
                field
                    .number_in_tag()
                    .into_iter()
                    .for_each(|number| self.cases(code, function, field, number));
            }
            put!(code, "default: {{");
            if is_group {
                put!(code, "if (tag === closing) {{\nclosing = undefined;\nbreak fields;\n}}");
            }
            self.unknown_field(code, function);
            put!(code, "}}\n}}\n}}\nr.finish(end);");
            if is_group {
                put!(code, "if (closing !== undefined) throw r.unclosed(closing);");
            }
            for (field, len) in arrays() {
                let array = array_variable(field);
                let (name_field, member) = (name_field(field), member("m", field));
                put!(code, "{name_field} i = -1;\nif ({array}) {member} = tw.fixedArray({array}, {len});");
            }
        });
        fields.of(message).for_each(|field| self.fill_or_require(code, ty, field));
        put!(code, "return m;\n}}");
    }

    fn cases(&self, code: &mut Code, function: ReadFunction, field: &Field, number: u32) {
        let (message, name_field) = (&self.mapping.messages[function.ty], name_field(field));
        let (place, list) = match fixed_length(field) {
            Some(_) => (array_variable(field), format!("({} ??= [])", array_variable(field))),
            None => (member("m", field), self.collection(function.ty, field)),
        };
        let unknown = format!(" else r.keepNumber(m, {}, v);", tag(number, VARINT));
        // An entry accepts any number. If the enum lacks it, the map's reader keeps the whole entry as
        // unknown.
        let closed = self.closed_enum_test(&field.kind).filter(|_| message.form != Form::MapEntry);
        let accept = |value: String, store: &dyn Fn(&str) -> String| match &closed {
            Some(is_declared) => format!("if ({is_declared}((v = {value}))) {{ {} }}{unknown}", store("v")),
            None => store(&value),
        };
        let push = |value: &str| format!("{place}.push({value});");
        let statements = match field.count {
            Count::One => {
                let value = self.value(field, number, &member("m", field));
                accept(value, &|value| self.set(function, field, value))
            }
            Count::Map => {
                let (entry, set) = (self.value(field, number, ""), format!("r.setEntry(m, {list}, v);"));
                match self.closed_value_test(field) {
                    Some(is_declared) => {
                        format!("v = {entry}; if ({is_declared}(v.value)) {set} else r.keep(m, start);")
                    }
                    None => format!("v = {entry}; {set}"),
                }
            }
            _ => format!("i = r.next({list}); {}", accept(self.value(field, number, ""), &push)),
        };
        put!(code, "case {}: {name_field} {statements} break;", tag(number, field.kind.wire_type()));
        let (Kind::Number(kind), true) = (&field.kind, field.is_repeated()) else { return };
        let ty = protobuf_type(kind.scalar, kind.encoding);
        if matches!(ty, "int32" | "uint32" | "int64" | "uint64")
            && kind.scalar.size() >= 4
            && closed.is_none()
        {
            put!(
                code,
                "case {}: {name_field} {place} = r.varints(end, {list}, r.{ty}); break;",
                tag(number, LENGTH)
            );
        } else {
            let size = field.kind.fixed_width().unwrap_or(0);
            put!(
                code,
                "case {}: {{
                    {name_field}
                    let length = {list}.length;
                    const stop = r.limit(end), list = ({place} = r.reserve({place}, stop, {size}));
                    while (r.pos < stop) {}
                    r.finish(stop);{}
                    break;
                }}",
                tag(number, LENGTH),
                accept(read_number(*kind), &|value| format!("list[length++] = {value};")),
                if closed.is_some() { " list.length = length;" } else { "" }
            );
        }
    }

    fn set(&self, function: ReadFunction, field: &Field, value: &str) -> String {
        let assignment = format!("{} = {value};", member("m", field));
        match field.oneof {
            // In a FlatBuffer, a second member is an error and does not replace the first.
            Some(oneof) if function.fields == FieldSet::All => {
                let (id, name) = (self.id(function.ty), quoted(property(field)));
                format!("has{oneof} = tw.choose(has{oneof}, m, members{oneof}${id}, {name}); {assignment}")
            }
            _ => assignment,
        }
    }

    /// Reads a value or an element. A message is merged into `earlier`, if there is one.
    fn value(&self, field: &Field, number: u32, earlier: &str) -> String {
        let into = if earlier.is_empty() { "undefined" } else { earlier };
        match field.kind {
            Kind::Number(kind) => read_number(kind),
            Kind::String { .. } => "r.string(end)".into(),
            Kind::Bytes(_) => "r.bytes(end)".into(),
            Kind::Message { index, group: true } => {
                format!(
                    "readProtobuf${}(r, end, depth - 1, {into}, {})",
                    self.id(index),
                    tag(number, END_GROUP)
                )
            }
            Kind::Message { index, .. } => {
                format!("readProtobuf${}(r, r.limit(end), depth - 1, {into})", self.id(index))
            }
        }
    }

    fn unknown_field(&self, code: &mut Code, ReadFunction { ty, fields }: ReadFunction) {
        let message = &self.mapping.messages[ty];
        if fields == FieldSet::Overflow {
            put!(code, "r.checkOverflow(tag, start);");
        }
        put!(code, "r.skip(tag, start, end, depth);");
        if message.form == Form::MessageSet && fields == FieldSet::All {
            put!(
                code,
                "const after = r.pos, [number, length] = tag === {} ? r.item(start) : [0, 0];",
                message_set::START
            );
            for (field, number, child) in
                message.fields.iter().filter_map(|it| Some((it, it.number?, it.message()?)))
            {
                let (name_field, member, child) = (name_field(field), member("m", field), self.id(child));
                put!(
                    code,
                    "if (number === {number}) {{
                        {name_field} r.pos = length;
                        {member} = readProtobuf${child}(r, r.limit(end), depth - 1, {member});
                        r.pos = after;
                        break;
                    }}"
                );
            }
        }
        put!(code, "r.keep(m, start);");
    }

    /// Fills in or reports a field that may not stay absent.
    fn fill_or_require(&self, code: &mut Code, ty: usize, field: &Field) {
        let (message, member) = (&self.mapping.messages[ty], member("m", field));
        match (field.message(), self.form(&field.kind)) {
            (Some(value), _) if message.form == Form::MapEntry => {
                put!(code, "{member} ??= readProtobuf${}(r, r.pos, depth, undefined);", self.id(value));
            }
            _ if field.presence != Presence::Required || is_filled(message, field) => {}
            // Protobuf cannot tell an empty vector from none.
            _ if field.is_repeated() => put!(code, "{member} ??= [];"),
            (Some(union), Some(Form::Union { .. })) => {
                put!(
                    code,
                    "if (tw.tagOf({member} ?? {{}}, tags${}) === 0) r.isIncomplete = true;",
                    self.id(union)
                );
            }
            _ => put!(code, "if ({member} === undefined) r.isIncomplete = true;"),
        }
    }
}

fn read_number(number: Number) -> String {
    small_range(number.scalar).map_or_else(
        || format!("r.{}()", protobuf_type(number.scalar, number.encoding)),
        |range| format!("r.small({range})"),
    )
}

fn fixed_length(field: &Field) -> Option<u16> {
    if let Count::Exactly(len) = field.count { Some(len) } else { None }
}

/// The variable that gathers the elements of a fixed array, which then replace its zeros.
fn array_variable(field: &Field) -> String {
    format!("array{}", field.number.unwrap_or_default())
}
