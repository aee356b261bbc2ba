//! A type of a schema, as the walkers ask about it.

use triwire_schema::mapping::{Field, Form, Kind, Message, Scalar};

use super::piece::PathPart;
use triwire_dynamic::MessageType;
use triwire_dynamic::inspection::{CompiledPlan, plan_of};

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub plan: &'a CompiledPlan,
    pub index: usize,
}

impl<'a> Type<'a> {
    pub fn root(ty: &'a MessageType) -> Self {
        let (plan, index) = plan_of(ty);
        Self { plan, index }
    }

    /// Another type of the same schema.
    pub fn other(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// The type of one of its fields, if that is a message.
    pub fn of(self, field: &Field) -> Option<Self> {
        field.message().map(|index| self.other(index))
    }

    pub fn message(self) -> &'a Message {
        self.plan.message(self.index)
    }

    pub fn short_name(self) -> &'a str {
        let name = &self.message().full_name;
        name.rsplit('.').next().unwrap_or(name)
    }

    pub fn numbered(self, number: u32) -> Option<&'a Field> {
        self.plan.numbered(self.index, number).map(|(field, _)| field)
    }

    /// The field that has this key in any style of JSON.
    pub fn keyed(self, key: &str) -> Option<&'a Field> {
        self.plan.keyed(self.index, key)
    }

    /// Whether it is one of Google's types whose JSON has another shape than their fields.
    pub fn is_well_known(self) -> bool {
        self.message().well_known.is_some() && self.message().full_name.starts_with("google.protobuf.")
    }

    /// The step of a path for `field`. What JSON does not show as a field is not shown as one in any format, so
    /// that all formats have the same paths.
    pub fn step(self, field: &'a Field) -> PathPart<'a> {
        match self.message().form == Form::MapEntry || self.is_well_known() {
            true => PathPart::Inner(&field.name),
            false => PathPart::Field(field),
        }
    }

    /// The value of one of its scalars or enums.
    pub fn show(self, field: &Field, word: u64) -> String {
        let Kind::Number(number) = field.kind else { return word.to_string() };
        match (number.scalar, number.enumeration.and_then(|index| self.plan.enum_name(index, word))) {
            (scalar, Some(name)) => format!("{name} ({})", scalar.integer(word)),
            (Scalar::Bool, _) => (word != 0).to_string(),
            (Scalar::F32, _) => format!("{:?}", f32::from_bits(word as u32)),
            (Scalar::F64, _) => format!("{:?}", f64::from_bits(word)),
            (scalar, None) => scalar.integer(word).to_string(),
        }
    }
}
