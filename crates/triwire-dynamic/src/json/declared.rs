//! Shows the enums and the unions of a plan to the [rules](triwire::internal::rules::json).

use triwire::internal::rules::json::enums::EnumType;
use triwire::internal::rules::json::unions::{UnionField, UnionType};
use triwire_schema::mapping::{Enum, Field, Scalar, Style};

use crate::compiled::CompiledPlan;
use crate::flatbuffers;

pub struct DeclaredEnum<'a> {
    plan: &'a CompiledPlan,
    index: usize,
    declared: &'a Enum,
    /// The style whose tables are used to look up a name, so that those of no other style are compiled.
    style: Style,
}

impl<'a> DeclaredEnum<'a> {
    pub fn new(plan: &'a CompiledPlan, index: usize, style: Style) -> Self {
        Self { plan, index, declared: &plan.mapping.enums[index], style }
    }
}

impl EnumType for DeclaredEnum<'_> {
    fn full_name(&self) -> &str {
        &self.declared.full_name
    }

    fn values(&self) -> impl Iterator<Item = (&str, u64)> + Clone {
        self.declared.values.iter().map(|value| (value.name(), value.word))
    }

    fn word_of(&self, name: &[u8]) -> Option<u64> {
        self.plan.json_read(self.style).enums[self.index].words.get(name).copied()
    }

    fn name_of(&self, word: u64) -> Option<&str> {
        self.plan.enum_name(self.index, word)
    }

    fn is_closed(&self) -> bool {
        self.declared.closed
    }

    fn is_bit_flags(&self) -> bool {
        self.declared.bit_flags
    }

    fn is_null(&self) -> bool {
        self.declared.is_null
    }

    fn is_named_in_proto(&self) -> bool {
        self.declared.named_in_proto
    }
}

pub struct DeclaredUnion<'a> {
    plan: &'a CompiledPlan,
    pub index: usize,
    tag_type: Scalar,
}

pub fn union_field<'a>(plan: &'a CompiledPlan, field: &'a Field) -> UnionField<'a, DeclaredUnion<'a>> {
    let (index, tag_type) = plan.union(field).expect("only a union has a tag");
    UnionField {
        name: &field.name,
        is_repeated: field.is_repeated(),
        ty: DeclaredUnion { plan, index, tag_type },
    }
}

impl UnionType for DeclaredUnion<'_> {
    fn full_name(&self) -> &str {
        &self.plan.message(self.index).full_name
    }

    fn tag_type(&self) -> Scalar {
        self.tag_type
    }

    fn member_names(&self) -> impl Iterator<Item = &str> {
        self.plan.message(self.index).fields.iter().map(|member| member.name.as_str())
    }

    fn member_named(&self, name: &[u8]) -> Option<u32> {
        self.plan.json_read(Style::Flatc).messages[self.index].keys.get(name).copied()
    }

    fn member_tagged(&self, tag: u64) -> Option<u32> {
        flatbuffers::steps::member(self.plan, self.index, self.tag_type, tag).map(|member| member as u32)
    }
}
