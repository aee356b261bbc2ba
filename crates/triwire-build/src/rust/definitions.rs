//! The structs and enums that users work with: owned ones, and views.

use triwire_schema::mapping::{Constant, Count, Form, Kind};

use super::catalog::RustType;
use super::message::{Holder, RustField, RustMessage, UNKNOWN};
use super::tables::member_flavour;
use super::types::{Flavour, Spelling};
use crate::code::{Code, put};

/// Neither `Default` nor serde's traits are implemented for a longer array.
const LONGEST_USUAL_ARRAY: u16 = 32;

pub fn structure(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour) {
    let (generator, (name, lifetime)) = (spelling.generator, message.names.of(flavour));
    let derives_default = message.fields.iter().all(|field| initial(spelling, field, flavour).is_none())
        && !is_made_in_place(message);
    let derives = [
        "Clone",
        if flavour == Flavour::View || !message.is_table() { ", Copy" } else { "" },
        if derives_default { ", Debug, Default" } else { ", Debug" },
        comparisons(spelling, &message.declared()),
    ];
    head(code, spelling, message, flavour, &derives.concat());
    if flavour == Flavour::Owned && message.is_table() {
        // A well-known type that is given its ProtoJSON would otherwise take none of it, and succeed.
        let attribute = if generator.config.is_runtime { "default, deny_unknown_fields" } else { "default" };
        generator.serde_attribute(code, &message.mapped.full_name, attribute);
    }
    if let Form::Struct { align, .. } = message.mapped.form {
        // It lies in memory as it is stored, so that a table can lend a slice of them.
        put!(code, "#[repr(C, align({align}))]");
    }
    put!(code, "pub struct {name}{lifetime} {{");
    for member in members(message) {
        match member.holder {
            Holder::Oneof(oneof) => {
                code.docs(&message.mapped.oneofs[oneof].docs);
                if flavour == Flavour::Owned {
                    generator.field_attributes(
                        code,
                        &message.mapped.full_name,
                        &message.mapped.oneofs[oneof].name,
                    );
                }
                let ty = spelling.ty(RustType::Oneof(message.index, oneof), flavour);
                put!(code, "pub {}: {},", message.oneofs[oneof], spelling.optional(&ty));
            }
            _ => {
                introduce(code, spelling, message, member, flavour);
                if matches!(member.mapped.count, Count::Exactly(len) if len > LONGEST_USUAL_ARRAY) {
                    generator.serde_attribute(code, &message.mapped.full_name, "with = \"tw::long_array\"");
                }
                put!(code, "pub {}: {},", member.name, spelling.held(member, flavour));
            }
        }
    }
    if message.is_table() {
        code.docs("The Protobuf fields that the schema lacks.");
        if flavour == Flavour::Owned {
            generator.serde_attribute(code, &message.mapped.full_name, "skip");
            let attributes = generator.config.unknown_attributes.covering(&message.mapped.full_name);
            attributes.for_each(|(_, attribute)| code.verbatim(attribute));
        }
        put!(
            code,
            "pub {UNKNOWN}: {},",
            if flavour == Flavour::View {
                "&'a [u8]".into()
            } else {
                spelling.standard_name("UnknownFields")
            }
        );
    }
    code.lines("}\n");
    if !derives_default {
        default(code, spelling, message, flavour);
    }
    getters(code, spelling, message, flavour);
}

/// The derives that compare a type of these `fields`. A float is neither `Eq` nor `Hash`, nor need prost's types be.
fn comparisons(spelling: Spelling, fields: &[&RustField]) -> &'static str {
    let is_partial = |field: &&RustField| {
        spelling.generator.graph.holds_float(field.mapped)
            || field.mapped.message().is_some_and(|ty| spelling.generator.holds_prost[ty])
    };
    if fields.iter().any(is_partial) { ", PartialEq" } else { ", PartialEq, Eq, Hash" }
}

/// The fields of the Rust struct, in order. A oneof is represented by its first member.
pub fn members<'r, 'a>(message: &'r RustMessage<'a>) -> Vec<&'r RustField<'a>> {
    let mut is_new = vec![true; message.oneofs.len()];
    let mut fields = message.declared();
    fields.retain(|field| {
        if let Holder::Oneof(oneof) = field.holder { std::mem::take(&mut is_new[oneof]) } else { true }
    });
    fields
}

fn head(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour, derives: &str) {
    if flavour == Flavour::Owned {
        spelling.generator.introduce(code, &message.mapped.declared);
        spelling.generator.attributes(code, &message.mapped.full_name, derives, &["Default"]);
    } else {
        borrowed_head(code, &message.names.owned, flavour, derives);
    }
}

fn borrowed_head(code: &mut Code, owned: &str, flavour: Flavour, derives: &str) {
    let what = if flavour == Flavour::View { "that borrows from its Protobuf" } else { "in a FlatBuffer" };
    put!(code, "/// A [`{owned}`] {what}.\n#[derive({derives})]");
}

fn introduce(
    code: &mut Code,
    spelling: Spelling,
    message: &RustMessage,
    field: &RustField,
    flavour: Flavour,
) {
    if field.mapped.is_extension() {
        code.docs(&format!("The extension `{}`.", field.mapped.name.trim_matches(['[', ']'])));
    }
    spelling.generator.introduce(code, &field.mapped.declared);
    if flavour == Flavour::Owned {
        spelling.generator.field_attributes(code, &message.mapped.full_name, &field.mapped.declared.name);
    }
}

/// The expression that a field starts with, or `None` if a derived `Default` would give the same.
fn initial(spelling: Spelling, field: &RustField, flavour: Flavour) -> Option<String> {
    match (&field.mapped.kind, field.mapped.count) {
        _ if field.holder != Holder::Plain => None,
        (_, Count::Exactly(len)) => (len > LONGEST_USUAL_ARRAY)
            .then(|| format!("[{}::default(); {len}]", spelling.standard_name("Default"))),
        _ if field.mapped.default == Some(Constant::EmptyVector) => None,
        (Kind::Number(number), _)
            if number.default == 0
                && number.enumeration.is_none_or(|index| !spelling.generator.mapping.enums[index].closed) =>
        {
            None
        }
        (Kind::String { .. }, _) if flavour == Flavour::Owned => {
            Some(spelling.declared_default(field)? + ".into()")
        }
        (Kind::Bytes(_), _) if flavour == Flavour::Owned => Some(
            spelling.declared_default(field)? + if field.shares_bytes { "[..].into()" } else { ".to_vec()" },
        ),
        _ => spelling.declared_default(field),
    }
}

/// Whether `default` is written by hand and always inlined. Otherwise the compiler builds a small type's
/// zeros on the stack, and reading them back for each element of a list stalls the processor.
fn is_made_in_place(message: &RustMessage) -> bool {
    (1..=16).contains(&message.fields.len())
}

fn default(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour) {
    let (default, (name, lifetime)) = (spelling.standard_name("Default"), message.names.of(flavour));
    put!(
        code,
        "impl {default} for {name}{} {{\n#[inline{}]\nfn default() -> Self {{\nSelf {{",
        lifetime.replace("'a", "'_"),
        if is_made_in_place(message) { "(always)" } else { "" }
    );
    for member in members(message) {
        let name =
            if let Holder::Oneof(oneof) = member.holder { &message.oneofs[oneof] } else { &member.name };
        put!(
            code,
            "{name}: {},",
            initial(spelling, member, flavour).unwrap_or(format!("{default}::default()"))
        );
    }
    if message.is_table() {
        put!(code, "{UNKNOWN}: {default}::default(),");
    }
    code.lines("}\n}\n}\n");
}

/// A method for each field that may be unset and has a default in the schema.
fn getters(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour) {
    let fields = message.declared().into_iter().filter(|field| field.holder != Holder::Plain);
    let fields: Vec<_> =
        fields.filter_map(|field| Some((field, spelling.declared_default(field)?))).collect();
    if fields.is_empty() {
        return;
    }
    let (name, lifetime) = message.names.of(flavour);
    put!(code, "impl{lifetime} {name}{lifetime} {{");
    for (field, default) in fields {
        let is_copied = matches!(field.mapped.kind, Kind::Number(_)) && !field.mapped.is_repeated();
        let is_lent = flavour == Flavour::Owned && !is_copied;
        let value = match field.holder {
            Holder::Oneof(_) => super::visitors::variant(spelling, message, field, flavour, "variant", "&"),
            _ => format!("self.{}.as_ref()", field.name),
        };
        let ty = match spelling.value(field, Flavour::View) {
            _ if is_lent && field.mapped.is_repeated() => {
                format!("&[{}]", spelling.element(&field.mapped.kind, flavour))
            }
            ty if is_lent => ty.replace("'a ", ""),
            ty => ty,
        };
        code.gap();
        code.verbatim(&format!(
            "/// `{}`, or the schema's default if it is unset.",
            field.mapped.declared.name
        ));
        put!(code, "#[inline]\npub fn {}(&self) -> {ty} {{", field.getter);
        code.verbatim(&format!(
            "{value}.map_or({default}, |value| {})",
            if is_lent { "value" } else { "*value" }
        ));
        code.lines("}");
    }
    code.lines("}\n");
}

pub fn union(code: &mut Code, spelling: Spelling, message: &RustMessage, flavour: Flavour) {
    let is_copy = flavour != Flavour::Owned || message.names.borrowed.is_none();
    let derives = [
        "Clone",
        if is_copy { ", Copy" } else { "" },
        ", Debug, Default",
        if flavour == Flavour::Table { "" } else { comparisons(spelling, &message.declared()) },
    ];
    head(code, spelling, message, flavour, &derives.concat());
    let (name, lifetime) = message.names.of(flavour);
    put!(
        code,
        "pub enum {name}{lifetime} {{\n/// No member, or one that the schema lacks.\n#[default]\nNone,"
    );
    variants(code, spelling, message, 0, flavour);
}

pub fn oneof(code: &mut Code, spelling: Spelling, message: &RustMessage, index: usize, flavour: Flavour) {
    let (generator, names) = (spelling.generator, &spelling.generator.catalog.oneofs[message.index][index]);
    let owns_data = |field: &&RustField| {
        member_flavour(field) == Flavour::Owned && generator.mapping.borrows(&field.mapped.kind)
    };
    let compared = comparisons(spelling, &message.variants(index));
    let derives = &match flavour {
        Flavour::Table if message.variants(index).iter().any(owns_data) => "Clone, Debug".into(),
        Flavour::Table => "Clone, Copy, Debug".into(),
        Flavour::Owned if names.borrowed.is_some() => format!("Clone, Debug{compared}"),
        _ => format!("Clone, Copy, Debug{compared}"),
    };
    if flavour == Flavour::Owned {
        generator.introduce(code, &message.mapped.oneofs[index]);
        generator.attributes(
            code,
            &format!("{}.{}", message.mapped.full_name, message.mapped.oneofs[index].name),
            derives,
            &[],
        );
    } else {
        borrowed_head(code, &names.owned, flavour, derives);
    }
    let (name, lifetime) = names.of(flavour);
    put!(code, "pub enum {name}{lifetime} {{");
    variants(code, spelling, message, index, flavour);
}

fn variants(code: &mut Code, spelling: Spelling, message: &RustMessage, oneof: usize, flavour: Flavour) {
    for field in message.variants(oneof) {
        introduce(code, spelling, message, field, flavour);
        let form = if flavour == Flavour::Table { member_flavour(field) } else { flavour };
        put!(code, "{}({}),", field.name, spelling.value(field, form));
    }
    code.lines("}\n");
}
