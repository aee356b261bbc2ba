//! The structs and enums that users work with: owned ones, and views.

use triwire_schema::mapping::{Count, Kind};
use triwire_schema::model::Constant;

use super::catalog::Declaration;
use super::record::{Field, Holder, Record, UNKNOWN};
use super::types::{Flavour, Spelling};
use crate::code::{Code, put};

/// Neither `Default` nor serde's traits are implemented for a longer one.
const LONGEST_USUAL_ARRAY: u16 = 32;

pub fn structure(code: &mut Code, spelling: Spelling, record: &Record, flavour: Flavour) {
    let (generator, (name, lifetime)) = (spelling.generator, record.names.of(flavour));
    let derives_default = record.fields.iter().all(|field| initial(spelling, field, flavour).is_none())
        && !is_made_in_place(record);
    let derives = [
        "Clone",
        if flavour == Flavour::View || !record.is_table() { ", Copy" } else { "" },
        if derives_default { ", Debug, Default, PartialEq" } else { ", Debug, PartialEq" },
    ];
    head(code, spelling, record, flavour, &derives.concat());
    if flavour == Flavour::Owned && record.is_table() {
        generator.serde_attribute(code, &record.mapped.full_name, "default");
    }
    put!(code, "pub struct {name}{lifetime} {{");
    for member in members(record) {
        match member.holder {
            Holder::Oneof(oneof) => {
                code.docs(&generator.model.messages[record.index].oneofs[oneof].docs);
                if flavour == Flavour::Owned {
                    generator.field_attributes(code, &record.mapped.full_name, &record.mapped.oneofs[oneof]);
                }
                let ty = spelling.ty(Declaration::Oneof(record.index, oneof), flavour);
                put!(code, "pub {}: {},", record.oneofs[oneof], spelling.optional(&ty));
            }
            _ => {
                introduce(code, spelling, record, member, flavour);
                if matches!(member.mapped.count, Count::Exactly(len) if len > LONGEST_USUAL_ARRAY) {
                    generator.serde_attribute(code, &record.mapped.full_name, "with = \"tw::long_array\"");
                }
                put!(code, "pub {}: {},", member.name, spelling.held(member, flavour));
            }
        }
    }
    if record.is_table() {
        code.docs("The Protobuf fields that the schema lacks.");
        if flavour == Flavour::Owned {
            generator.serde_attribute(code, &record.mapped.full_name, "skip");
            let attributes = generator.config.unknown_attributes.covering(&record.mapped.full_name);
            attributes.for_each(|(_, attribute)| code.verbatim(attribute));
        }
        put!(
            code,
            "pub {UNKNOWN}: {},",
            if flavour == Flavour::View { "&'a [u8]".into() } else { spelling.common("UnknownFields") }
        );
    }
    code.lines("}\n");
    if !derives_default {
        default(code, spelling, record, flavour);
    }
    getters(code, spelling, record, flavour);
}

/// The fields of the struct. The first member of each oneof stands for it.
fn members<'r, 'a>(record: &'r Record<'a>) -> Vec<&'r Field<'a>> {
    let mut is_new = vec![true; record.oneofs.len()];
    let mut fields = record.declared();
    fields.retain(|field| {
        if let Holder::Oneof(oneof) = field.holder { std::mem::take(&mut is_new[oneof]) } else { true }
    });
    fields
}

fn head(code: &mut Code, spelling: Spelling, record: &Record, flavour: Flavour, derives: &str) {
    if flavour == Flavour::Owned {
        spelling.generator.introduce(code, record.item);
        spelling.generator.attributes(code, &record.mapped.full_name, derives, &["Default"]);
    } else {
        let what =
            if flavour == Flavour::View { "that borrows from its Protobuf" } else { "in a FlatBuffer" };
        put!(code, "/// A [`{}`] {what}.\n#[derive({derives})]", record.names.owned);
    }
}

fn introduce(code: &mut Code, spelling: Spelling, record: &Record, field: &Field, flavour: Flavour) {
    if field.is_extension() {
        code.docs(&format!("The extension `{}`.", field.mapped.name.trim_matches(['[', ']'])));
    }
    spelling.generator.introduce(code, field.item);
    if flavour == Flavour::Owned {
        spelling.generator.field_attributes(code, &record.mapped.full_name, &field.item.name);
    }
}

/// The value that a field starts with, unless a derive would give it that.
fn initial(spelling: Spelling, field: &Field, flavour: Flavour) -> Option<String> {
    match (&field.mapped.kind, field.mapped.count) {
        _ if field.holder != Holder::Plain => None,
        (_, Count::Exactly(len)) => {
            (len > LONGEST_USUAL_ARRAY).then(|| format!("[{}::default(); {len}]", spelling.common("Default")))
        }
        _ if field.default == Some(&Constant::EmptyVector) => None,
        (Kind::Number(number), _)
            if number.default == 0
                && number.enumeration.is_none_or(|index| !spelling.generator.mapping.enums[index].closed) =>
        {
            None
        }
        (Kind::String { .. }, _) if flavour == Flavour::Owned => {
            Some(spelling.declared_default(field)? + ".into()")
        }
        (Kind::Bytes(_), _) if flavour == Flavour::Owned => {
            Some(spelling.declared_default(field)? + ".to_vec()")
        }
        _ => spelling.declared_default(field),
    }
}

/// Unless a small type's `default` is always inlined, the compiler makes its zeros on the stack. Reading them back for
/// each element of a list stalls the processor.
fn is_made_in_place(record: &Record) -> bool {
    (1..=16).contains(&record.fields.len())
}

fn default(code: &mut Code, spelling: Spelling, record: &Record, flavour: Flavour) {
    let (default, (name, lifetime)) = (spelling.common("Default"), record.names.of(flavour));
    put!(
        code,
        "impl {default} for {name}{} {{\n#[inline{}]\nfn default() -> Self {{\nSelf {{",
        lifetime.replace("'a", "'_"),
        if is_made_in_place(record) { "(always)" } else { "" }
    );
    for member in members(record) {
        let name =
            if let Holder::Oneof(oneof) = member.holder { &record.oneofs[oneof] } else { &member.name };
        put!(
            code,
            "{name}: {},",
            initial(spelling, member, flavour).unwrap_or(format!("{default}::default()"))
        );
    }
    if record.is_table() {
        put!(code, "{UNKNOWN}: {default}::default(),");
    }
    code.lines("}\n}\n}\n");
}

/// A method for each field that may be unset and has a default in the schema.
fn getters(code: &mut Code, spelling: Spelling, record: &Record, flavour: Flavour) {
    let fields = record.declared().into_iter().filter(|field| field.holder != Holder::Plain);
    let fields: Vec<_> =
        fields.filter_map(|field| Some((field, spelling.declared_default(field)?))).collect();
    if fields.is_empty() {
        return;
    }
    let (name, lifetime) = record.names.of(flavour);
    put!(code, "impl{lifetime} {name}{lifetime} {{");
    for (field, default) in fields {
        let is_copied = matches!(field.mapped.kind, Kind::Number(_)) && !field.mapped.is_repeated();
        let is_lent = flavour == Flavour::Owned && !is_copied;
        let value = match field.holder {
            Holder::Oneof(_) => super::visitors::variant(spelling, record, field, flavour, "variant", "&"),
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
        code.verbatim(&format!("/// `{}`, or the schema's default if it is unset.", field.item.name));
        put!(code, "#[inline]\npub fn {}(&self) -> {ty} {{", field.getter);
        code.verbatim(&format!(
            "{value}.map_or({default}, |value| {})",
            if is_lent { "value" } else { "*value" }
        ));
        code.lines("}");
    }
    code.lines("}\n");
}

pub fn union(code: &mut Code, spelling: Spelling, record: &Record, flavour: Flavour) {
    let is_copy = flavour != Flavour::Owned || record.names.borrowed.is_none();
    let derives = [
        "Clone",
        if is_copy { ", Copy" } else { "" },
        ", Debug, Default",
        if flavour == Flavour::Table { "" } else { ", PartialEq" },
    ];
    head(code, spelling, record, flavour, &derives.concat());
    let (name, lifetime) = record.names.of(flavour);
    put!(
        code,
        "pub enum {name}{lifetime} {{\n/// No member, or one that the schema lacks.\n#[default]\nNone,"
    );
    variants(code, spelling, record, 0, flavour);
}

pub fn oneof(code: &mut Code, spelling: Spelling, record: &Record, index: usize, flavour: Flavour) {
    let (generator, names) = (spelling.generator, &spelling.generator.catalog.oneofs[record.index][index]);
    let derives = if flavour == Flavour::View || names.borrowed.is_none() {
        "Clone, Copy, Debug, PartialEq"
    } else {
        "Clone, Debug, PartialEq"
    };
    if flavour == Flavour::Owned {
        generator.introduce(code, &generator.model.messages[record.index].oneofs[index]);
        generator.attributes(
            code,
            &format!("{}.{}", record.mapped.full_name, record.mapped.oneofs[index]),
            derives,
            &[],
        );
    } else {
        put!(code, "/// A [`{}`] that borrows from its Protobuf.\n#[derive({derives})]", names.owned);
    }
    let (name, lifetime) = names.of(flavour);
    put!(code, "pub enum {name}{lifetime} {{");
    variants(code, spelling, record, index, flavour);
}

fn variants(code: &mut Code, spelling: Spelling, record: &Record, oneof: usize, flavour: Flavour) {
    for field in record.variants(oneof) {
        introduce(code, spelling, record, field, flavour);
        put!(code, "{}({}),", field.name, spelling.value(field, flavour));
    }
    code.lines("}\n");
}
