//! How the JSON writer's inner loop writes each field in a style.

use triwire::internal::json::Fragment;
use triwire_schema::mapping::{
    Absence, Count, Enum, Field, Form, Kind, Number, Place, Presence, Scalar, Style,
};

use crate::job::Rules;
use crate::json::{holds_null, key_fragment, quoted, special_form};
use crate::plan::{BlockShape, Omit, Plan};

pub struct JsonWriteTables {
    pub messages: Vec<JsonWriteTable>,
    /// For each enum, the quoted names of its numbers from 0, as far as they are dense and short.
    pub enums: Vec<Vec<Fragment>>,
}

pub struct JsonWriteTable {
    pub shape: BlockShape,
    /// By the field's position.
    pub steps: Vec<JsonWriteStep>,
    pub extra_members: Option<Box<ExtraMembers>>,
}

/// What an object shows that the loop over its set fields leaves out.
pub struct ExtraMembers {
    /// With the option `defaults` the steps are here instead, since absent fields are to stand among the others.
    pub all_fields: Vec<(JsonWriteStep, Option<Absence>)>,
    /// The `flatc` style shows the slot of the fields that FlatBuffers keeps as Protobuf.
    pub has_overflow: bool,
}

pub struct JsonWriteStep {
    pub key: Fragment,
    pub omit: Omit,
    pub word: u32,
    /// The position of a message's type, or of an enum.
    pub child: u32,
    pub op: JsonWriteOp,
    /// What a list holds.
    pub element: JsonWriteOp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonWriteOp {
    /// An integer of up to 32 bits. Its word shows whether it is negative.
    Narrow,
    Signed,
    Unsigned,
    QuotedSigned,
    QuotedUnsigned,
    Bool,
    F32,
    F64,
    String,
    Enum,
    Message,
    /// A single union in the styles other than `flatc`. It is left out if it has no member.
    Union,
    List,
    Messages,
    /// Left to `general.rs`, key and all.
    General,
}

impl JsonWriteTables {
    pub fn new(plan: &Plan, rules: &Rules) -> Self {
        let names = |(index, _): (usize, &Enum)| {
            (0..).map_while(|number| Fragment::new(&quoted("", plan.enum_name(index, number)?, ""))).collect()
        };
        Self {
            messages: plan.tables(|ty| JsonWriteTable::new(plan, ty, rules)),
            enums: plan.mapping.enums.iter().enumerate().map(names).collect(),
        }
    }
}

impl JsonWriteTable {
    fn new(plan: &Plan, ty: usize, rules: &Rules) -> Self {
        let (message, style) = (plan.message(ty), rules.style);
        let is_overflow = |field: &Field| style == Style::Flatc && field.place == Place::Overflow;
        let absence = |field| plan.mapping.absence(message, field, style).filter(|_| rules.json.defaults);
        let steps = plan.fields(ty).map(|(field, cell)| {
            let is_demanded =
                field.presence == Presence::Required || matches!(message.form, Form::Struct { .. });
            let (element, key) = (JsonWriteOp::of(plan, field, rules), key_fragment(field.json_name(style)));
            let op = match field.count {
                _ if key.is_none() || element == JsonWriteOp::General => JsonWriteOp::General,
                Count::Map if style != Style::Flatc => JsonWriteOp::General,
                Count::One if plan.union(field).is_some() => JsonWriteOp::Union,
                Count::One => element,
                _ if element == JsonWriteOp::Message => JsonWriteOp::Messages,
                _ => JsonWriteOp::List,
            };
            JsonWriteStep {
                key: key.filter(|_| op != JsonWriteOp::General).unwrap_or(Fragment::NONE),
                omit: match style {
                    _ if is_overflow(field) => Omit::ALWAYS,
                    _ if absence(field) == Some(Absence::Default) => Omit::NEVER,
                    Style::Flatc if field.shows_stored_default => Omit::NEVER,
                    Style::Flatc => Omit::unless_stored(message, cell.index as usize),
                    Style::Plain if is_demanded => Omit::NEVER,
                    _ => Omit::unless_set(field),
                },
                word: cell.word,
                child: match field.kind {
                    Kind::Number(Number { enumeration: Some(index), .. }) | Kind::Message { index, .. } => {
                        index as u32
                    }
                    _ => 0,
                },
                op,
                element,
            }
        });
        let has_overflow = message.fields.iter().any(is_overflow);
        let (steps, all_fields) = match message.fields.iter().any(|field| absence(field).is_some()) {
            true => (Vec::new(), steps.zip(message.fields.iter().map(absence)).collect()),
            false => (steps.collect(), Vec::new()),
        };
        Self {
            shape: plan.layout(ty).shape,
            steps,
            extra_members: (has_overflow || !all_fields.is_empty())
                .then(|| Box::new(ExtraMembers { all_fields, has_overflow })),
        }
    }
}

impl JsonWriteOp {
    /// For the field's value, or for one of its elements.
    pub fn of(plan: &Plan, field: &Field, &Rules { style, json, .. }: &Rules) -> Self {
        let is_named = |index: usize| style != Style::Proto || plan.mapping.enums[index].named_in_proto;
        match field.kind {
            Kind::Number(number) if json.enum_numbers => Self::of_scalar(number.scalar, style),
            _ if holds_null(plan, field, style) => Self::General,
            Kind::Number(number) if number.enumeration.is_some_and(is_named) => Self::Enum,
            Kind::Number(number) => Self::of_scalar(number.scalar, style),
            Kind::String { .. } => Self::String,
            Kind::Message { index, .. } if special_form(plan, index, style).is_some() => Self::General,
            Kind::Message { .. } if style == Style::Flatc && plan.union(field).is_some() => Self::General,
            Kind::Message { .. } => Self::Message,
            Kind::Bytes(_) => Self::General,
        }
    }

    fn of_scalar(scalar: Scalar, style: Style) -> Self {
        match scalar {
            Scalar::Bool => Self::Bool,
            Scalar::F32 => Self::F32,
            Scalar::F64 => Self::F64,
            Scalar::I64 if style == Style::Proto => Self::QuotedSigned,
            Scalar::U64 if style == Style::Proto => Self::QuotedUnsigned,
            Scalar::I64 => Self::Signed,
            Scalar::U64 => Self::Unsigned,
            _ => Self::Narrow,
        }
    }
}
