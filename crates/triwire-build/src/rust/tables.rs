//! What reads a FlatBuffer in place: tables, the unions in them, and the bytes of structs.

use triwire_schema::mapping::{Constant, Form, Kind, Number, Offset, Place, Presence};

use super::catalog::RustType;
use super::message::{Holder, RustField, RustMessage};
use super::types::{Flavour, Spelling};
use super::visitors::method;
use crate::code::{Code, put};

/// A table with more fields than this usually stores few of them, so its accessors are tuned for absence.
const WIDE: usize = 32;

/// The fields that have a slot of their own, with that slot.
fn slotted<'r, 'a>(
    fields: impl IntoIterator<Item = &'r RustField<'a>>,
) -> impl Iterator<Item = (&'r RustField<'a>, u16)>
where
    'a: 'r,
{
    fields.into_iter().filter_map(|field| {
        if let Place::Slot(slot) = field.mapped.place { Some((field, slot)) } else { None }
    })
}

pub fn definition(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (owned, (name, _)) = (&message.names.owned, message.names.of(Flavour::Table));
    put!(
        code,
        "/// A [`{owned}`] in a FlatBuffer.\n#[derive(Clone, Copy)]\npub struct {name}<'a>(tw::RawTable<'a>);\n"
    );
    if message.fields.is_empty() {
        return;
    }
    put!(code, "impl<'a> {name}<'a> {{");
    let is_inline = |field: &RustField| {
        !field.mapped.is_repeated()
            && !spelling.generator.mapping.borrows(&field.mapped.kind)
            && !spelling.generator.mapping.is_union(field.mapped)
    };
    for (field, slot) in slotted(message.declared()).filter(|(field, _)| is_inline(field)) {
        put!(
            code,
            "pub const {}: tw::Slot<{owned}, {}> = tw::Slot::new({slot});",
            field.slot,
            spelling.value(field, Flavour::Table)
        );
    }
    for field in message.declared() {
        match field.mapped.place {
            Place::Slot(slot) => accessor(code, spelling, field, slot, message.fields.len() > WIDE),
            _ => overflow_accessor(code, spelling, message, field),
        }
    }
    (0..message.oneofs.len()).for_each(|oneof| oneof_accessor(code, spelling, message, oneof));
    code.lines("}\n");
}

/// The form in which a table gives a member of a oneof. One above number 1023 is decoded, and so is owned.
pub fn member_flavour(field: &RustField) -> Flavour {
    if field.mapped.place == Place::Overflow { Flavour::Owned } else { Flavour::Table }
}

/// The form in which a table gives a oneof. That is the owned one if no member borrows from the buffer.
pub fn oneof_flavour(spelling: Spelling, message: &RustMessage, oneof: usize) -> Flavour {
    let mut members = slotted(message.variants(oneof));
    let borrows = members.any(|(field, _)| spelling.generator.mapping.borrows(&field.mapped.kind));
    if borrows { Flavour::Table } else { Flavour::Owned }
}

/// Asks the accessor of each member in turn. Those that decode come last, and make it return a `Result`.
fn oneof_accessor(code: &mut Code, spelling: Spelling, message: &RustMessage, oneof: usize) {
    let (ty, flavour) = (RustType::Oneof(message.index, oneof), oneof_flavour(spelling, message, oneof));
    let mut members = message.variants(oneof);
    members.sort_by_key(|field| field.index);
    let decodes = |field: &RustField| field.mapped.place == Place::Overflow;
    let can_fail = members.iter().any(|field| decodes(field));
    let wrap = |wrapper: &str, text: String| if can_fail { wrapper.replace('_', &text) } else { text };
    let returned = wrap("tw::Result<_>", spelling.optional(&spelling.ty(ty, flavour)));
    code.gap();
    spelling.generator.introduce(code, &message.mapped.oneofs[oneof]);
    put!(code, "#[inline]\npub fn {}(&self) -> {returned} {{", message.oneof_accessors[oneof]);
    for field in members {
        let is_closed =
            field.mapped.enumeration().is_some_and(|it| spelling.generator.mapping.enums[it].closed);
        let rest = match is_closed {
            _ if decodes(field) => "?",
            // A number that a closed enum lacks is no member.
            true => ".filter(|value| value.name().is_some())",
            false => "",
        };
        let found =
            wrap("tw::Ok(_)", format!("tw::Some({}::{}(value))", spelling.path(ty, flavour), field.name));
        put!(code, "if let tw::Some(value) = self.{}(){rest} {{\nreturn {found};\n}}", field.accessor);
    }
    put!(code, "{}\n}}", wrap("tw::Ok(_)", "tw::None".into()));
}

/// The method of the runtime that reads the field, and the one that checks it.
fn methods(spelling: Spelling, field: &RustField) -> (&'static str, &'static str) {
    match (spelling.generator.mapping.is_union(field.mapped), field.mapped.is_repeated()) {
        (true, true) => ("unions", "unions"),
        (true, false) => ("union", "union"),
        _ if field.mapped.offset == Offset::WideWithLength => ("far::<true, _>", "field"),
        _ if field.mapped.offset == Offset::Wide => ("far::<false, _>", "field"),
        _ => ("get", "field"),
    }
}

fn accessor(code: &mut Code, spelling: Spelling, field: &RustField, slot: u16, is_wide: bool) {
    let (ty, read) = (spelling.value(field, Flavour::Table), methods(spelling, field).0);
    let call = format!("self.0.{read}({slot})");
    let (returned, body) = match (field.mapped.presence, &field.mapped.kind) {
        _ if read == "union" => (ty.clone(), format!("unsafe {{ {call} }}")),
        (Presence::Required, _) => (ty.clone(), format!("unsafe {{ {call}.unwrap_unchecked() }}")),
        (Presence::Explicit, _) => (spelling.optional(&ty), format!("unsafe {{ {call} }}")),
        (_, &Kind::Number(number)) if is_wide && !field.mapped.is_repeated() => {
            (ty.clone(), format!("unsafe {{ self.0.get_or({slot}, {}) }}", spelling.number(number)))
        }
        (_, &Kind::Number(number)) if !field.mapped.is_repeated() => {
            (ty.clone(), format!("unsafe {{ {call} }}.unwrap_or({})", spelling.number(number)))
        }
        _ => (ty.clone(), format!("unsafe {{ {call} }}.unwrap_or_default()")),
    };
    code.gap();
    spelling.generator.introduce(code, &field.mapped.declared);
    put!(code, "#[inline]\npub fn {}(&self) -> {returned} {{\n{body}\n}}", field.accessor);
    if let Some(default) =
        spelling.declared_default(field).filter(|_| field.mapped.presence == Presence::Explicit)
    {
        put!(code, "\n/// `{}`, or the schema's default if it is not stored.", field.mapped.declared.name);
        put!(code, "#[inline]\npub fn {}(&self) -> {ty} {{", field.getter);
        let is_empty = field.mapped.default == Some(Constant::EmptyVector);
        let fallback = if is_empty { "unwrap_or_default()".into() } else { format!("unwrap_or({default})") };
        code.verbatim(&format!("self.{}().{fallback}", field.accessor));
        code.lines("}");
    }
}

/// A field above number 1023 is stored as Protobuf, so its accessor decodes it into the owned type's value.
fn overflow_accessor(code: &mut Code, spelling: Spelling, message: &RustMessage, field: &RustField) {
    let held = spelling.held(field, Flavour::Owned);
    let (returned, taken) = match field.holder {
        Holder::Oneof(oneof) => {
            let path = spelling.path(RustType::Oneof(message.index, oneof), Flavour::Owned);
            let test =
                format!("let tw::Some({path}::{}(value)) = message.{}", field.name, message.oneofs[oneof]);
            (spelling.optional(&held), format!("if {test} {{ tw::Some(value) }} else {{ tw::None }}"))
        }
        _ => (held, format!("message.{}", field.name)),
    };
    code.gap();
    spelling.generator.introduce(code, &field.mapped.declared);
    put!(code, "#[inline]\npub fn {}(&self) -> tw::Result<{returned}> {{", field.accessor);
    put!(code, "tw::read_overflow_slot::<{}>(self.0).map(|message| {taken})\n}}", message.names.owned);
}

pub fn table(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (name, _) = message.names.of(Flavour::Table);
    code.lines("// SAFETY: these are the types that the accessors read.");
    put!(
        code,
        "unsafe impl<'a> tw::TableFields<'a> for {name}<'a> {{\nconst TYPE: &'static tw::Type = TYPE;"
    );
    if let Some(sizes) = sizes(spelling, message) {
        put!(code, "const SIZES: &'static [u16] = &{sizes:?};");
    }
    let closed = closed_members(spelling, message);
    if !closed.is_empty() {
        put!(code, "const CLOSED_MEMBERS: tw::ClosedMembers = &[{}];", closed.join(", "));
    }
    let check = |(field, _): (&RustField, u16)| {
        let (check, kind) = (methods(spelling, field).1, &field.mapped.kind);
        let ty = if check == "field" {
            spelling.value(field, Flavour::Table)
        } else {
            spelling.element(kind, Flavour::Table)
        };
        format!("v.{check}::<{ty}>({});", field.description())
    };
    method(code, "check_fields(v: &mut tw::TableChecker<'_, 'a, '_>)", slotted(&message.fields).map(check));
    put!(code, "}}\n\ntw::table!({name}, {});\n", message.names.owned);
    if let Some(key) = message.mapped.key.map(|key| &message.fields[key]) {
        let value = format!(
            "self.{}(){}",
            key.accessor,
            if key.mapped.presence == Presence::Explicit { ".unwrap_or_default()" } else { "" }
        );
        match key.mapped.kind {
            Kind::String { .. } => keyed(code, &format!("{name}<'_>"), "str", &value),
            _ => keyed(
                code,
                &format!("{name}<'_>"),
                &spelling.value(key, Flavour::Owned),
                &format!("&{value}"),
            ),
        }
    }
}

/// The number and the enum of each member of a oneof that is a closed enum. The verifier needs them because a
/// number that such an enum lacks does not count as a member.
fn closed_members(spelling: Spelling, message: &RustMessage) -> Vec<String> {
    let member = |(field, _): (&RustField, u16)| {
        let Kind::Number(Number { enumeration: Some(index), .. }) = field.mapped.kind else { return None };
        let number = field.mapped.oneof.and(field.mapped.number)?;
        let is_closed = spelling.generator.mapping.enums[index].closed;
        is_closed
            .then(|| format!("({number}, <{} as tw::Number>::ENUM)", spelling.value(field, Flavour::Table)))
    };
    slotted(&message.fields).filter_map(member).collect()
}

/// The size of the field in each slot, for a table whose bounds the verifier should check all at once. That
/// needs fields that are all inline and optional, and pays only if there are enough of them.
fn sizes(spelling: Spelling, message: &RustMessage) -> Option<Vec<u16>> {
    let parts = spelling.generator.mapping.table_parts(message.index);
    let mut sizes = vec![0; parts.iter().map(|part| usize::from(part.slot) + 1).max()?];
    for part in &parts {
        let field = message.fields[part.field].mapped;
        if !part.is_inline || field.presence == Presence::Required || field.oneof.is_some() {
            return None;
        }
        sizes[usize::from(part.slot)] = part.size;
    }
    (parts.len() >= 8 && sizes.len() <= WIDE).then_some(sizes)
}

fn keyed(code: &mut Code, name: &str, ty: &str, key: &str) {
    put!(code, "impl tw::Keyed for {name} {{\ntype Key = {ty};\n");
    put!(
        code,
        "#[inline]\nfn compare_key(&self, key: &{ty}) -> tw::Ordering {{\ntw::Key::order({key}, key)\n}}\n}}\n"
    );
}

pub fn union(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (name, lifetime) = message.names.of(Flavour::Table);
    code.lines("// SAFETY: each member is read as the type that it is checked as.");
    put!(
        code,
        "unsafe impl<'a> tw::UnionMembers<'a> for {name}{lifetime} {{\nconst TYPE: &'static tw::Type = TYPE;\n"
    );
    if message.fields.is_empty() {
        return code.lines("}\n");
    }
    code.lines("fn check(checker: &mut tw::Checker<'a, '_>, tag: u64, at: usize, levels: u32) -> tw::Result<()> {\nmatch tag {");
    for field in &message.fields {
        put!(
            code,
            "{} => checker.pointee::<{}>(at, levels),",
            field.mapped.union_tag(),
            spelling.value(field, Flavour::Table)
        );
    }
    code.lines("_ => tw::Ok(()),\n}\n}\n\n#[inline]\nunsafe fn read(buffer: &'a [u8], tag: u64, at: usize) -> Self {\nmatch tag {");
    for field in &message.fields {
        put!(
            code,
            "{} => Self::{}(unsafe {{ tw::follow(buffer, at) }}),",
            field.mapped.union_tag(),
            field.name
        );
    }
    code.lines("_ => Self::None,\n}\n}\n}\n");
}

pub fn structure(code: &mut Code, spelling: Spelling, message: &RustMessage) {
    let (name, Form::Struct { size, align }) = (&message.names.owned, message.mapped.form) else { return };
    put!(code, "tw::structure!({name}, {size}, {align}, {{");
    for field in &message.fields {
        put!(
            code,
            "{}: {} = {},",
            field.name,
            spelling.value(field, Flavour::Owned),
            field.mapped.struct_offset()
        );
    }
    code.lines("});\n");
    if let Some(key) = message.mapped.key.map(|key| &message.fields[key]) {
        keyed(code, name, &spelling.value(key, Flavour::Owned), &format!("&self.{}", key.name));
    }
}
