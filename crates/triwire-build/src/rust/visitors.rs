//! The methods that list a type's fields to the runtime's codecs.

use triwire_schema::mapping::{Absence, Count, Form, Format, Kind, Part, Place, Style};

use super::catalog::RustType;
use super::message::{Holder, RustField, RustMessage, UNKNOWN};
use super::types::{Flavour, Spelling};
use super::{Generator, leaves};
use crate::code::{Code, put};

/// The call of the macro `variant` or `member` for the member of a oneof or a union.
pub fn variant(
    spelling: Spelling,
    message: &RustMessage,
    field: &RustField,
    flavour: Flavour,
    name: &str,
    borrow: &str,
) -> String {
    match field.holder {
        Holder::Oneof(oneof) => {
            let path = spelling.path(RustType::Oneof(message.index, oneof), flavour);
            format!("tw::{name}!({borrow}self.{}, Some({path}::{}))", message.oneofs[oneof], field.name)
        }
        _ => format!("tw::{name}!(self, Self::{})", field.name),
    }
}

fn visit_call(
    spelling: Spelling,
    message: &RustMessage,
    field: &RustField,
    flavour: Flavour,
    kind: &str,
) -> String {
    let (method, value) = match field.holder {
        Holder::Plain => ("field", format!("&self.{}", field.name)),
        Holder::Optional => ("optional", format!("self.{}.as_ref()", field.name)),
        _ => ("optional", variant(spelling, message, field, flavour, "variant", "&")),
    };
    format!("v.{method}({kind}, {}, {value});", field.description())
}

fn visit_mut_call(spelling: Spelling, message: &RustMessage, field: &RustField, flavour: Flavour) -> String {
    let (method, place) = match field.holder {
        Holder::Plain => ("field", format!("&mut self.{}", field.name)),
        Holder::Optional => ("optional", format!("&mut self.{}", field.name)),
        _ => ("optional", variant(spelling, message, field, flavour, "member", "&mut ")),
    };
    format!("v.{method}({}, {}, {place});", spelling.kind(field, flavour), field.description())
}

/// A method whose `signature` has the visitor `v`, with a line for each field.
pub fn method(code: &mut Code, signature: &str, lines: impl IntoIterator<Item = String>) {
    let lines: Vec<_> = lines.into_iter().collect();
    if lines.is_empty() {
        return put!(code, "\nfn {} {{}}", signature.replace("v: ", "_: ").replace("number: ", "_: "));
    }
    put!(code, "\n#[inline(always)]\nfn {signature} {{\n{}\n}}", lines.join("\n"));
}

fn visit_calls(spelling: Spelling, message: &RustMessage, flavour: Flavour) -> Vec<String> {
    message
        .fields
        .iter()
        .map(|field| visit_call(spelling, message, field, flavour, &spelling.kind(field, flavour)))
        .collect()
}

/// Writes the two methods that let a reader change fields: one visits them all, and one finds a field by number.
fn mutable_methods(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour) {
    let (all, one, visitor) = match flavour {
        Flavour::View => ("read_fields", "read_field", "ViewReader<'a>"),
        _ => ("visit_mut", "visit_number", "VisitorMut"),
    };
    let calls = message.fields.iter().map(|field| visit_mut_call(spelling, message, field, flavour));
    method(code, &format!("{all}(&mut self, v: &mut impl tw::{visitor})"), calls);
    let by_number = visit_mut_by_number(spelling, message, flavour);
    method(code, &format!("{one}(&mut self, number: u32, v: &mut impl tw::{visitor})"), by_number);
}

/// A `match` that picks the mutable visit by the fields' numbers, which compiles to a table of jumps.
fn visit_mut_by_number(spelling: Spelling, message: &RustMessage, flavour: Flavour) -> Vec<String> {
    let arm = |field: &RustField| {
        let call = visit_mut_call(spelling, message, field, flavour);
        Some(format!("{} => {},", field.mapped.number?, call.trim_end_matches(';')))
    };
    let arms: Vec<_> = message.fields.iter().filter_map(arm).collect();
    if arms.is_empty() {
        return arms;
    }
    [vec!["match number {".into()], arms, vec!["_ => {}\n}".into()]].concat()
}

/// A bit set that is large enough for the type's fields and oneofs, and for the parts of its table.
fn bits(spelling: Spelling, message: &RustMessage) -> String {
    let parts = spelling.generator.mapping.table_parts(message.index).len();
    format!("[u64; {}]", parts.max(message.fields.len() + message.mapped.oneofs.len()).div_ceil(64).max(1))
}

pub fn message(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (generator, name) = (spelling.generator, &message.names.owned);
    put!(code, "impl tw::Message for {name} {{\nconst TYPE: &'static tw::Type = TYPE;");
    if generator.config.json && !message.fields.is_empty() {
        put!(code, "const KEYS: &'static [tw::Keys] = &tw::keys::<{}>(TYPE);", message.fields.len());
    }
    blanks(code, spelling, message);
    if generator.config.json && message.is_table() {
        schema_constants(code, spelling, message);
    }
    slots(code, spelling, message);
    if generator.config.json && message.is_table() && generator.graph.has_any(message.index) {
        any_types(code, spelling, message);
    }
    // The layout is needed even without FlatBuffers, because JSON in the flatc style can hold a nested
    // buffer.
    let has_table = message.is_table() && (generator.config.flatbuffers || generator.has_nested_buffers);
    let parts = if has_table { generator.mapping.table_parts(message.index) } else { Vec::new() };
    if let Some(first) = parts.first() {
        let fields: Vec<_> = parts.iter().map(|part| (part.slot, part.size)).collect();
        put!(
            code,
            "const TABLE: (&'static tw::TableType, usize) = (&tw::TableType::new(&{fields:?}), {});",
            first.align.max(4)
        );
    }
    if message.mapped.key.is_some() {
        code.lines("const HAS_KEY: bool = true;");
    }
    leaves::write(code, spelling, message, Flavour::Owned);
    put!(code, "type Bits = {};", bits(spelling, message));
    method(code, "visit(&self, v: &mut impl tw::Visitor)", visit_calls(spelling, message, Flavour::Owned));
    mutable_methods(code, spelling, message, Flavour::Owned);
    if !parts.is_empty() {
        let calls = part_calls(spelling, message, Flavour::Owned);
        method(code, "visit_table(&self, v: &mut impl tw::TableVisitor)", calls);
    }
    compare_keys(code, message, "compare_keys");
    if message.is_table() {
        put!(code, "\ntw::unknown!({UNKNOWN});");
    }
    code.lines("}\n");
}

/// Lists the parts of a table in the order of their bytes. A view's have the kinds of the owned type.
fn part_calls(spelling: Spelling, message: &RustMessage, flavour: Flavour) -> Vec<String> {
    let call = |part: Part| {
        let field = &message.fields[part.field];
        let kind = spelling.kind(field, Flavour::Owned);
        match field.mapped.place {
            Place::Overflow => "v.overflow();".into(),
            _ if part.is_tag => visit_call(spelling, message, field, flavour, &format!("tw::Tags({kind})")),
            _ => visit_call(spelling, message, field, flavour, &kind),
        }
    };
    spelling.generator.mapping.table_parts(message.index).into_iter().map(call).collect()
}

fn compare_keys(code: &mut Code, message: &RustMessage, method: &str) {
    if let Some(key) = message.mapped.key.map(|key| &message.fields[key].name) {
        put!(code, "\n#[inline]\nfn {method}(&self, other: &Self) -> tw::Ordering {{");
        put!(code, "tw::Key::order(&self.{key}, &other.{key})\n}}");
    }
}

/// Writes what the option `defaults` prints. Like the slots, it is needed even if this crate has no JSON.
fn blanks(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let blank = |&RustField { mapped: field, .. }: &RustField| {
        let absence = |style| spelling.generator.mapping.absence(message.mapped, field, style);
        let name = match (absence(Style::Proto).or(absence(Style::Flatc))?, field.count, &field.kind) {
            (Absence::Default, Count::One, Kind::Number(_)) => {
                return Some(format!(
                    "tw::Blank::number::<{}>()",
                    spelling.element(&field.kind, Flavour::Owned)
                ));
            }
            (Absence::Default, Count::One, _) => "Text",
            (Absence::Default, Count::Map, _) => "Map",
            (Absence::Default, ..) => "List",
            (Absence::Null, ..) => "Null",
            (Absence::NoMember, ..) => "NoMember",
        };
        Some(format!("tw::Blank::{name}"))
    };
    let blanks: Vec<_> = message.fields.iter().map(blank).collect();
    if let Some(last) = blanks.iter().rposition(Option::is_some) {
        code.lines("const BLANKS: &'static [tw::Blank] = &[");
        blanks[..=last]
            .iter()
            .for_each(|it| put!(code, "{},", it.as_deref().unwrap_or("tw::Blank::Nothing")));
        code.lines("];");
    }
}

/// Writes what JSON needs to know of the whole schema. Only the first table that is generated here has a copy.
fn schema_constants(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let Generator { mapping, catalog, hex_names, tables, .. } = spelling.generator;
    let is_first =
        |&ty: &usize| catalog.messages[ty].external_path.is_none() && mapping.messages[ty].is_table();
    let first = tables.iter().copied().find(is_first).filter(|&first| first != message.index);
    let mut constant = |name: &str, element: &str, values: &dyn Fn() -> String| {
        let value = first.map_or_else(values, |first| {
            format!("<{} as tw::Message>::{name}", spelling.ty(RustType::Message(first), Flavour::Owned))
        });
        code.verbatim(&format!("const {name}: &'static [&'static {element}] = {value};"));
    };
    if !hex_names.is_empty() {
        constant("HEX_NAMES", "str", &|| format!("&{hex_names:?}"));
    }
    if mapping.own_format == Format::FlatBuffers && !mapping.enums.is_empty() {
        constant("ENUMS", "tw::Enum", &|| {
            let own = (0..mapping.enums.len()).filter(|&index| catalog.enums[index].external_path.is_none());
            let description = |index| {
                format!(
                    "<{} as tw::Number>::ENUM.unwrap()",
                    spelling.ty(RustType::Enum(index), Flavour::Owned)
                )
            };
            format!("&[{}]", own.map(description).collect::<Vec<_>>().join(", "))
        });
    }
}

/// Writes the slots that JSON is read into. They are needed even if this crate has no JSON, since a message
/// of another crate may hold this one.
fn slots(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    code.lines("const SLOTS: &'static [tw::FieldSlot<Self>] = &[");
    for field in &message.fields {
        let (name, kind) = (&field.name, spelling.kind(field, Flavour::Owned));
        match field.holder {
            Holder::Plain => put!(code, "tw::slot!(field, {name}, {kind}),"),
            Holder::Optional => put!(code, "tw::slot!(optional, {name}, {kind}),"),
            Holder::Oneof(_) | Holder::Union => code.lines("tw::FieldSlot::MEMBER,"),
        }
    }
    message.oneofs.iter().for_each(|name| put!(code, "tw::slot!(oneof, {name}),"));
    if message.is_union() {
        code.lines("tw::FieldSlot::UNION,");
    }
    code.lines("];");
}

/// Writes the list of types that an `Any` may hold. Only the first type that needs it has a copy.
fn any_types(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (generator, owned) = (spelling.generator, |ty| spelling.ty(RustType::Message(ty), Flavour::Owned));
    match generator.any_holder.filter(|&first| first != message.index) {
        Some(first) => put!(
            code,
            "const ANY_TYPES: &'static [tw::AnyType] = <{} as tw::Message>::ANY_TYPES;",
            owned(first)
        ),
        None => {
            code.lines("const ANY_TYPES: &'static [tw::AnyType] = &[");
            generator.tables.iter().for_each(|&ty| put!(code, "tw::AnyType::of::<{}>(),", owned(ty)));
            code.lines("];");
        }
    }
}

pub fn view(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let ((name, _), bits) = (message.names.of(Flavour::View), bits(spelling, message));
    put!(code, "impl tw::Encode for {name}<'_> {{\nconst DESCRIPTION: &'static tw::Type = TYPE;");
    method(
        code,
        "write_fields(&self, v: &mut impl tw::ViewWriter)",
        visit_calls(spelling, message, Flavour::View),
    );
    match message.mapped.form {
        Form::Union { .. } => {
            code.lines("\n#[inline]\nfn is_none(&self) -> bool {\n::core::matches!(self, Self::None)\n}")
        }
        _ => put!(code, "\n#[inline]\nfn unknown_bytes(&self) -> &[u8] {{\nself.{UNKNOWN}\n}}"),
    }
    put!(
        code,
        "}}\n\nimpl<'a> tw::Decode<'a> for {name}<'a> {{\nconst DESCRIPTION: &'static tw::Type = TYPE;"
    );
    leaves::write(code, spelling, message, Flavour::View);
    put!(code, "type Seen = {bits};");
    mutable_methods(code, spelling, message, Flavour::View);
    if message.is_table() {
        put!(
            code,
            "\n#[inline]\nfn unknown_place(&mut self) -> tw::Option<tw::UnknownPlace<'_, 'a>> {{\ntw::Some(tw::UnknownPlace::View(&mut self.{UNKNOWN}))\n}}"
        );
    }
    code.lines("}\n");
}

/// Lets a view be written as FlatBuffers.
pub fn storable_view(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (name, _) = message.names.of(Flavour::View);
    put!(code, "impl tw::Storable for {name}<'_> {{\ntype Layout = {};", message.names.owned);
    let calls = if message.is_union() { visit_calls } else { part_calls };
    method(
        code,
        "visit_parts(&self, v: &mut impl tw::TableVisitor)",
        calls(spelling, message, Flavour::View),
    );
    compare_keys(code, message, "order");
    code.lines("}\n");
}
