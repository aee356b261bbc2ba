//! What a message type declares.

use triwire_schema::mapping::{self, Definition, Form, Scope};

use super::{Declaration, EnumType, Field, File, Loaded, Oneof};
use crate::MessageType;
use crate::names::Meaning;

impl MessageType {
    /// Its name without the package and the types around it, such as `Report`.
    pub fn short_name(&self) -> &str {
        &self.mapped().declared.name
    }

    /// Its package or namespace, which may be empty.
    pub fn package(&self) -> &str {
        self.plan.mapping.package(Definition::Message(self.index))
    }

    /// The file that declares it.
    pub fn file(&self) -> File {
        File { plan: self.loaded(), index: self.mapped().scope.file }
    }

    /// Its fields and the extensions that the schema has for it, in the order of their numbers. Those of a union are
    /// its members.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = Field> + use<> {
        let parent = self.clone();
        (0..self.mapped().fields.len()).map(move |index| Field { parent: parent.clone(), index })
    }

    /// The field that has this [name](Field::name), or else this key in JSON.
    pub fn field(&self, name: &str) -> Option<Field> {
        let index = match self.plan.names().fields[self.index].get(name) {
            Some(&Meaning::Field(index)) if self.mapped().fields[index].name == name => index,
            _ => self.plan.position_of_key(self.index, name)?,
        };
        Some(Field { parent: self.clone(), index })
    }

    /// The field that has this number in Protobuf.
    pub fn field_by_number(&self, number: u32) -> Option<Field> {
        self.plan
            .numbered(self.index, number)
            .map(|(_, cell)| Field { parent: self.clone(), index: cell.index as usize })
    }

    /// Its oneofs. A union has one, and an `optional` field of proto3 makes none.
    pub fn oneofs(&self) -> impl ExactSizeIterator<Item = Oneof> + use<> {
        let parent = self.clone();
        (0..self.mapped().oneofs.len()).map(move |index| Oneof { parent: parent.clone(), index })
    }

    /// The message within which it is declared.
    pub fn parent(&self) -> Option<Self> {
        self.mapped().scope.parent.map(|index| self.plan.ty(index))
    }

    /// The messages that are declared within it, without the entries of its maps.
    pub fn nested_messages(&self) -> impl Iterator<Item = Self> {
        let scope = Scope { parent: Some(self.plan.whole(self.index)), ..self.mapped().scope };
        self.plan.messages_in(scope).iter().map(|&index| self.plan.ty(index)).filter(|ty| !ty.is_map_entry())
    }

    /// The enums that are declared within it.
    pub fn nested_enums(&self) -> impl Iterator<Item = EnumType> {
        let (enums, parent) = (self.plan.mapping.enums.iter().enumerate(), Some(self.plan.whole(self.index)));
        enums
            .filter(move |(_, it)| it.scope.parent == parent)
            .map(|(index, _)| EnumType { plan: self.loaded(), index })
    }

    /// Whether it is a struct of a `.fbs`.
    pub fn is_struct(&self) -> bool {
        self.mapped().is_struct()
    }

    /// Whether it is a union of a `.fbs`.
    pub fn is_union(&self) -> bool {
        self.mapped().is_union()
    }

    /// Whether it is the entry of a map, with the fields `key` and `value`.
    pub fn is_map_entry(&self) -> bool {
        self.mapped().form == Form::MapEntry
    }

    pub(super) fn mapped(&self) -> &mapping::Message {
        self.plan.message(self.index)
    }

    pub(super) fn loaded(&self) -> Loaded {
        Loaded(self.plan.clone())
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration::of(&self.plan, Definition::Message(self.index))
    }
}
