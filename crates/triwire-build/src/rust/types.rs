//! How the types, the kinds and the values of fields are spelled within one module.

use triwire_schema::mapping::{self, Constant, Content, Count, Form, IntegerEncoding, Kind, Number, Scalar};

use super::Generator;
use super::catalog::{RustNames, RustType};
use super::message::{Holder, RustField};

/// Which of a type's three forms is meant.
#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Owned,
    View,
    Table,
}

#[derive(Clone, Copy)]
pub struct Spelling<'a> {
    pub generator: &'a Generator<'a>,
    pub module: usize,
}

impl RustNames {
    /// The name of the type in this form, and its lifetime parameter if it has one.
    pub fn of(&self, flavour: Flavour) -> (&str, &'static str) {
        match (&self.borrowed, flavour) {
            (Some((view, _)), Flavour::View) => (view, "<'a>"),
            (Some((_, table)), Flavour::Table) => (table, "<'a>"),
            _ => (&self.owned, ""),
        }
    }
}

pub fn primitive(scalar: Scalar) -> String {
    format!("{scalar:?}").to_lowercase()
}

/// Spells a number as the `u64` word that the runtime's descriptions take.
pub fn word(scalar: Scalar, word: u64) -> String {
    match scalar {
        Scalar::F32 | Scalar::F64 => format!("{word:#x}"),
        _ if scalar.integer(word) < 0 => format!("{}_i64 as u64", word as i64),
        _ => word.to_string(),
    }
}

pub fn literal(scalar: Scalar, word: u64) -> String {
    let (single, double) = (f32::from_bits(word as u32), f64::from_bits(word));
    match scalar {
        Scalar::Bool => (word != 0).to_string(),
        Scalar::F32 if single.is_finite() => format!("{single:?}"),
        Scalar::F64 if double.is_finite() => format!("{double:?}"),
        Scalar::F32 | Scalar::F64 => format!("{}::from_bits({word:#x})", primitive(scalar)),
        _ => scalar.integer(word).to_string(),
    }
}

pub fn message_kind(message: &mapping::Message) -> &'static str {
    match message.form {
        Form::Struct { .. } => "tw::STRUCT",
        Form::Union { .. } => "tw::UNION",
        _ => "tw::MESSAGE",
    }
}

impl Spelling<'_> {
    /// Spells a standard name such as `Vec`. It gets a path if a type of the schema hides it in this module.
    pub fn standard_name(self, name: &str) -> String {
        if self.generator.catalog.modules[self.module].names.has(name) {
            format!("tw::{name}")
        } else {
            name.into()
        }
    }

    /// The path of a type, without its lifetime.
    pub fn path(self, declaration: RustType, flavour: Flavour) -> String {
        let names = self.generator.catalog.names(declaration);
        self.generator.catalog.prefix(self.module, names) + names.of(flavour).0
    }

    pub fn ty(self, declaration: RustType, flavour: Flavour) -> String {
        self.path(declaration, flavour) + self.generator.catalog.names(declaration).of(flavour).1
    }

    /// The type of a field's value, or of one of its elements.
    pub fn element(self, kind: &Kind, flavour: Flavour) -> String {
        let byte = |content| if content == Content::Signed { "i8" } else { "u8" };
        match (kind, flavour) {
            (&Kind::Number(Number { enumeration: Some(index), .. }), _) => {
                self.ty(RustType::Enum(index), flavour)
            }
            (Kind::Number(number), _) => primitive(number.scalar),
            (Kind::String { .. }, Flavour::Owned) => {
                self.standard_name(if self.generator.config.std_string { "String" } else { "Str" })
            }
            (Kind::String { .. }, _) => "&'a str".into(),
            (&Kind::Bytes(content), Flavour::Owned) => {
                format!("{}<{}>", self.standard_name("Vec"), byte(content))
            }
            (&Kind::Bytes(Content::Nested(root)), Flavour::Table) => {
                format!("tw::NestedBuffer<'a, {}>", self.ty(RustType::Message(root), flavour))
            }
            (Kind::Bytes(Content::FlexBuffer), Flavour::Table) => "tw::FlexBuffer<'a>".into(),
            (&Kind::Bytes(content), _) => format!("&'a [{}]", byte(content)),
            (&Kind::Message { index, .. }, _) => self.ty(RustType::Message(index), flavour),
        }
    }

    /// The type of a field's value where it is set.
    pub fn value(self, field: &RustField, flavour: Flavour) -> String {
        let held = |kind| match (flavour, field.prost) {
            (Flavour::Owned, Some(path)) => path.into(),
            (Flavour::Owned, _) if field.shares_bytes => "tw::SharedBytes".into(),
            _ => self.element(kind, flavour),
        };
        let element = match self.generator.mapping.entry(field.mapped) {
            Some([key, value]) => format!("{}, {}", self.element(&key.kind, flavour), held(&value.kind)),
            None => held(&field.mapped.kind),
        };
        match (field.mapped.count, flavour) {
            (Count::One, Flavour::Owned) if field.is_boxed => {
                format!("{}<{element}>", self.standard_name("Box"))
            }
            (Count::One, Flavour::View) if field.is_boxed => format!("&'a {element}"),
            (Count::One, _) => element,
            (Count::Exactly(len), _) => format!("[{element}; {len}]"),
            (Count::Many, Flavour::Owned) => format!("{}<{element}>", self.standard_name("Vec")),
            (Count::Many, Flavour::View) => format!("&'a [{element}]"),
            (Count::Many, _) if self.generator.mapping.is_union(field.mapped) => {
                format!("tw::UnionVector<'a, {element}>")
            }
            (Count::Many, _) if matches!(field.mapped.kind, Kind::Bytes(_)) => {
                format!("{}<'a, tw::BytesTable<'a>>", self.standard_name("Vector"))
            }
            (Count::Many, _) => format!("{}<'a, {element}>", self.standard_name("Vector")),
            (Count::Map, Flavour::Owned) => format!("{}<{element}>", self.standard_name("BTreeMap")),
            (Count::Map, Flavour::View) => format!("&'a [({element})]"),
            (Count::Map, _) => format!("{}<'a, tw::EntryTable<'a, {element}>>", self.standard_name("Vector")),
        }
    }

    pub fn optional(self, ty: &str) -> String {
        format!("{}<{ty}>", self.standard_name("Option"))
    }

    /// The type of the struct's field, or of what the enum's variant holds.
    pub fn held(self, field: &RustField, flavour: Flavour) -> String {
        let value = self.value(field, flavour);
        if field.holder == Holder::Optional { self.optional(&value) } else { value }
    }

    fn element_kind(self, field: &mapping::Field, flavour: Flavour) -> String {
        let name = match field.kind {
            Kind::Number(number) => match number.encoding {
                IntegerEncoding::Varint => "NUMBER",
                IntegerEncoding::ZigZag => "ZIGZAG",
                IntegerEncoding::Fixed => "FIXED",
            },
            Kind::String { .. } => "TEXT",
            Kind::Bytes(Content::Nested(root)) if flavour == Flavour::Owned => {
                return format!("tw::nested::<{}>()", self.ty(RustType::Message(root), flavour));
            }
            Kind::Bytes(Content::FlexBuffer) => "FLEXBUFFER",
            Kind::Bytes(_) => "BYTES",
            Kind::Message { index, .. } => {
                return message_kind(&self.generator.mapping.messages[index]).into();
            }
        };
        format!("tw::{name}")
    }

    /// The marker value, such as `tw::List(tw::TEXT)`, that tells the codecs how the field is encoded.
    pub fn kind(self, field: &RustField, flavour: Flavour) -> String {
        let held = |held: &mapping::Field| match held.message().filter(|_| field.prost.is_some()) {
            Some(twin) => format!("tw::foreign::<__Prost, {}>()", self.ty(RustType::Message(twin), flavour)),
            None => self.element_kind(held, flavour),
        };
        let element = match self.generator.mapping.entry(field.mapped) {
            Some([key, value]) => format!("tw::Map({}, {})", self.element_kind(key, flavour), held(value)),
            None => held(field.mapped),
        };
        match field.mapped.count {
            Count::One if field.is_boxed => format!("tw::Boxed({element})"),
            Count::One => element,
            Count::Map if flavour == Flavour::Owned => element,
            Count::Many | Count::Map => format!("tw::List({element})"),
            Count::Exactly(_) => format!("tw::Array({element})"),
        }
    }

    pub fn number(self, number: Number) -> String {
        let Some(index) = number.enumeration else { return literal(number.scalar, number.default) };
        let path = self.path(RustType::Enum(index), Flavour::Owned);
        match self.generator.constants[index].get(&number.default) {
            Some(constant) => format!("{path}::{constant}"),
            None => format!("{path}({})", literal(number.scalar, number.default)),
        }
    }

    /// The default that the schema declares, as a view holds it.
    pub fn declared_default(self, field: &RustField) -> Option<String> {
        Some(match (&field.mapped.kind, field.mapped.default.as_ref()?) {
            (Kind::Number(number), _) if !field.mapped.is_repeated() => self.number(*number),
            (Kind::String { .. }, Constant::Text(text)) => format!("{:?}", String::from_utf8_lossy(text)),
            (Kind::Bytes(_), Constant::Text(bytes)) => format!("b\"{}\"", bytes.escape_ascii()),
            (_, Constant::EmptyVector) => format!("{}::default()", self.standard_name("Default")),
            _ => return None,
        })
    }
}
