//! Fields and extensions: their types, presence and encoding.

use triwire::internal::rules::lower_camel;

use super::{Context, FileLinker};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Count, Features, Field, Form, IntegerEncoding, Presence, Scalar, Span, Type};
use crate::proto::edition::PROTO3;
use crate::proto::features::FeatureSet;
use crate::proto::options::{Settings, Target, is_named};
use crate::proto::ranges::IMPLEMENTATION_NUMBERS;
use crate::proto::symbols::{Kind, SymbolId, Wanted};
use crate::proto::tree::{self, FieldType, Label};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Message,
    MapEntry,
    /// It is an extension.
    Extendee,
}

impl FileLinker<'_> {
    /// Also returns the features in force at the field.
    pub(super) fn field(
        &mut self,
        mut tree: tree::Field,
        owner: Owner,
        outer: Context,
    ) -> Result<(Field, FeatureSet)> {
        let kind = match outer.message {
            Some(message) if owner != Owner::Extendee => Kind::Field(message),
            _ => Kind::Extension(self.model.extensions.len()),
        };
        let (Context { features, .. }, settings) =
            self.declare(&mut tree.item, (Target::Field, kind), outer)?;
        if IMPLEMENTATION_NUMBERS.contains(&tree.number.value) {
            return Err(Diagnostic::new(
                tree.number.span,
                "the numbers 19000 to 19999 belong to Protobuf itself",
            ));
        }
        let ty = self.field_type(&tree.ty, outer.symbol)?;
        let mut field = Field {
            id: tree.number.value as u32,
            ty,
            count: if tree.label == Some(Label::Repeated) { Count::Many } else { Count::One },
            presence: presence(&tree, ty, owner, features),
            default: None,
            oneof: tree.oneof,
            json_name: json_name(&tree, owner, &settings)?,
            features: self.encoding(&tree, ty, owner, features, &settings),
            attributes: Default::default(),
            item: tree.item,
        };
        check_options(&field, &settings)?;
        // The features of a key or a value are copies of those of its map, and are checked there.
        if owner != Owner::MapEntry {
            check_features(&field, &tree.ty, owner, &settings)?;
        }
        self.check_enum_use(&field, owner)?;
        field.default = tree.default.map(|default| self.default_value(&field, default)).transpose()?;
        // These two are written like options, but are part of the field.
        field.item.options.retain(|option| !is_named(option, "default") && !is_named(option, "json_name"));
        Ok((field, features))
    }

    fn field_type(&self, ty: &FieldType, scope: SymbolId) -> Result<Type> {
        let name = match ty {
            FieldType::Primitive(primitive) => return Ok(primitive.ty),
            FieldType::Group(index) | FieldType::Map { entry: index, .. } => {
                return Ok(Type::Message(self.message_id(*index)));
            }
            FieldType::Named(name) => name,
        };
        match self.resolve(scope, name, Wanted::FieldType)? {
            Kind::Message(id) if self.model[id].form == Form::MapEntry => {
                let error =
                    Diagnostic::new(name.span, "the entry of a map cannot be the type of another field");
                Err(error.related(self.model[id].item.span, "this map implies it"))
            }
            Kind::Message(id) => Ok(Type::Message(id)),
            Kind::Enum(id) => Ok(Type::Enum(id)),
            _ => unreachable!("only a type suits `Wanted::FieldType`"),
        }
    }

    fn encoding(
        &self,
        tree: &tree::Field,
        ty: Type,
        owner: Owner,
        set: FeatureSet,
        settings: &Settings,
    ) -> Features {
        let packed =
            if settings.get("packed").is_some() { settings.enabled("packed").is_some() } else { set.packed };
        Features {
            integers: match tree.ty {
                FieldType::Primitive(primitive) => primitive.integers,
                _ => IntegerEncoding::Varint,
            },
            packed: packed && tree.label == Some(Label::Repeated) && is_packable(ty),
            delimited: match tree.ty {
                FieldType::Group(_) => true,
                FieldType::Named(_) => {
                    set.delimited && matches!(ty, Type::Message(_)) && owner != Owner::MapEntry
                }
                _ => false,
            },
            lax_utf8: set.lax_utf8 && ty == Type::String,
            proto3_optional: self.edition == PROTO3 && tree.label == Some(Label::Optional),
        }
    }

    /// Zero stands in for an absent value, so it has to be a value that the enum can hold.
    fn check_enum_use(&self, field: &Field, owner: Owner) -> Result<()> {
        let Type::Enum(id) = field.ty else { return Ok(()) };
        let enumeration = &self.model[id];
        let message = if enumeration.closed && self.edition == PROTO3 {
            "a proto3 field cannot use a closed enum, such as one from proto2"
        } else if enumeration.closed && field.count == Count::One && field.presence == Presence::Implicit {
            "a field with implicit presence cannot use a closed enum"
        } else if owner == Owner::MapEntry && enumeration.values[0].number != 0 {
            "an enum that is the value of a map must start with 0"
        } else {
            return self.shared.catalog.check_lifetimes(&field.item, id);
        };
        Err(Diagnostic::new(field.item.span, message).related(enumeration.item.span, "the enum"))
    }
}

fn is_packable(ty: Type) -> bool {
    matches!(ty, Type::Scalar(_) | Type::Enum(_))
}

fn presence(tree: &tree::Field, ty: Type, owner: Owner, features: FeatureSet) -> Presence {
    let always_explicit = matches!(ty, Type::Message(_)) || tree.oneof.is_some() || owner == Owner::Extendee;
    match (tree.label, features.presence) {
        (Some(Label::Repeated), _) => Presence::Implicit,
        (Some(Label::Required), _) => Presence::Required,
        (Some(Label::Optional), _) => Presence::Explicit,
        (None, Presence::Implicit) if always_explicit => Presence::Explicit,
        (None, presence) => presence,
    }
}

fn json_name(tree: &tree::Field, owner: Owner, settings: &Settings) -> Result<Option<String>> {
    let Some((text, span)) = settings.text("json_name") else { return Ok(None) };
    let message = match str::from_utf8(text) {
        Err(_) => "a JSON name must be UTF-8",
        Ok(name) if name.contains('\0') => "a JSON name cannot hold a NUL character",
        Ok(name) if name.starts_with('[') && name.ends_with(']') => {
            "a JSON name in brackets means an extension"
        }
        Ok(name) if owner == Owner::Extendee && name != lower_camel(&tree.item.name) => {
            "an extension cannot have a `json_name`"
        }
        Ok(name) => return Ok(Some(name.to_owned())),
    };
    Err(Diagnostic::new(span, message))
}

/// Fails with `message` if a setting that is present does not suit its field.
fn require(suits: bool, setting: Option<Span>, message: &str) -> Result<()> {
    setting.filter(|_| !suits).map_or(Ok(()), |span| Err(Diagnostic::new(span, message)))
}

const NOT_PACKABLE: &str = "only a repeated field of numbers, bools or enums can be packed";

fn check_options(field: &Field, settings: &Settings) -> Result<()> {
    require(field.features.packed, settings.enabled("packed"), NOT_PACKABLE)?;

    let lazy = settings.enabled("lazy").or(settings.enabled("unverified_lazy"));
    let has_length = matches!(field.ty, Type::Message(_)) && !field.features.delimited;
    require(has_length, lazy, "only a length-prefixed message field can be lazy")?;

    let jstype = settings.choice("jstype").filter(|choice| choice.0 != "JS_NORMAL").map(|choice| choice.1);
    let is_wide = matches!(field.ty, Type::Scalar(Scalar::I64 | Scalar::U64));
    require(is_wide, jstype, "only a 64-bit integer field can set `jstype`")
}

/// A feature that is inherited applies where it can. One that the field sets has to apply.
fn check_features(field: &Field, written: &FieldType, owner: Owner, settings: &Settings) -> Result<()> {
    let set = |name| settings.feature(name).map(|feature| feature.1);
    let set_to =
        |name, value| settings.feature(name).filter(|feature| feature.0 == value).map(|feature| feature.1);
    let (is_repeated, is_message) = (field.count == Count::Many, matches!(field.ty, Type::Message(_)));

    let presence = set("field_presence");
    require(!is_repeated, presence, "a repeated field or a map cannot set `field_presence`")?;
    require(field.oneof.is_none(), presence, "a member of a oneof cannot set `field_presence`")?;
    require(owner != Owner::Extendee, presence, "an extension cannot set `field_presence`")?;
    require(
        !is_message,
        set_to("field_presence", "IMPLICIT"),
        "a message field cannot have implicit presence",
    )?;

    require(
        is_repeated,
        set("repeated_field_encoding"),
        "only a repeated field can set `repeated_field_encoding`",
    )?;
    require(field.features.packed, set_to("repeated_field_encoding", "PACKED"), NOT_PACKABLE)?;

    let holds_string =
        field.ty == Type::String || matches!(written, FieldType::Map { holds_string: true, .. });
    require(
        holds_string,
        set("utf8_validation"),
        "only a field that holds strings can set `utf8_validation`",
    )?;

    let is_plain_message = is_message && !matches!(written, FieldType::Map { .. });
    require(is_plain_message, set("message_encoding"), "only a message field can set `message_encoding`")
}
