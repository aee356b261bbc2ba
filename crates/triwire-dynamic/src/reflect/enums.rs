//! Enums and their values.

use triwire_schema::mapping::{self, Definition};

use super::{Declaration, File, Loaded};

/// An enum.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EnumType {
    pub(super) plan: Loaded,
    pub(super) index: usize,
}

impl EnumType {
    /// The full name, such as `weather.Sky`.
    pub fn name(&self) -> &str {
        &self.mapped().full_name
    }

    /// Its name without the package and the types around it.
    pub fn short_name(&self) -> &str {
        &self.mapped().declared.name
    }

    /// The file that declares it.
    pub fn file(&self) -> File {
        File { plan: self.plan.clone(), index: self.mapped().scope.file }
    }

    /// Its values: those of a `.proto` as they are declared, and those of a `.fbs` in the order of their numbers.
    pub fn values(&self) -> impl ExactSizeIterator<Item = EnumValue> + use<> {
        let parent = self.clone();
        (0..self.mapped().values.len()).map(move |index| EnumValue { parent: parent.clone(), index })
    }

    /// The value that has this name.
    pub fn value(&self, name: &str) -> Option<EnumValue> {
        self.values().find(|value| value.name() == name)
    }

    /// The first value that has this number.
    pub fn value_by_number(&self, number: i128) -> Option<EnumValue> {
        self.values().find(|value| value.number() == number)
    }

    /// Whether a number that it does not declare is an unknown field, as in proto2.
    pub fn is_closed(&self) -> bool {
        self.mapped().closed
    }

    /// Whether it has the attribute `bit_flags`.
    pub fn is_bit_flags(&self) -> bool {
        self.mapped().bit_flags
    }

    fn mapped(&self) -> &mapping::Enum {
        &self.plan.mapping.enums[self.index]
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration::of(&self.plan, Definition::Enum(self.index))
    }
}

/// One of the values that an enum declares.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct EnumValue {
    parent: EnumType,
    index: usize,
}

impl EnumValue {
    /// Its name.
    pub fn name(&self) -> &str {
        self.mapped().name()
    }

    /// Its number, as [`Value::Enum`](crate::Value::Enum) has it. That of a bit flag is its mask.
    pub fn number(&self) -> i128 {
        self.parent.mapped().scalar.integer(self.mapped().word)
    }

    /// The enum that has it.
    pub fn parent(&self) -> &EnumType {
        &self.parent
    }

    fn mapped(&self) -> &mapping::EnumValue {
        &self.parent.mapped().values[self.index]
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration { declared: &self.mapped().declared, ..self.parent.declaration() }
    }
}
