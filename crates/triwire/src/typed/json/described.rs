//! Shows the descriptions of generated enums and unions to the [rules](crate::internal::rules::json).

use crate::JsonStyle;
use crate::internal::rules::Scalar;
use crate::internal::rules::json::enums::EnumType;
use crate::internal::rules::json::unions::UnionType;
use crate::typed::describe::Type;
use crate::typed::number::Enum;

impl EnumType for &Enum {
    fn full_name(&self) -> &str {
        self.name
    }

    fn values(&self) -> impl Iterator<Item = (&str, u64)> + Clone {
        self.values.iter().map(|&(name, word)| (name, word))
    }

    fn word_of(&self, name: &[u8]) -> Option<u64> {
        Enum::word_of(self, name)
    }

    fn name_of(&self, word: u64) -> Option<&str> {
        Enum::name_of(self, word)
    }

    fn is_closed(&self) -> bool {
        self.closed
    }

    fn is_bit_flags(&self) -> bool {
        self.bit_flags
    }

    fn is_null(&self) -> bool {
        self.is_null
    }

    fn is_named_in_proto(&self) -> bool {
        self.named_in_proto
    }
}

impl UnionType for &Type {
    fn full_name(&self) -> &str {
        self.name
    }

    fn tag_type(&self) -> Scalar {
        self.tag()
    }

    fn member_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|member| member.name)
    }

    fn member_named(&self, name: &[u8]) -> Option<u32> {
        Some(self.fields.iter().find(|member| member.json_name(JsonStyle::Flatc).as_bytes() == name)?.index)
    }

    fn member_tagged(&self, tag: u64) -> Option<u32> {
        Some(self.by_tag(tag)?.index)
    }
}
