//! A message, a struct or a union, with the Rust name of each field and the way that it is held.

use triwire_schema::mapping::{self, Presence};

use super::catalog::RustNames;
use super::names::{Case, Identifiers, stem};
use super::{Generator, prost};

/// The field of an owned message or a view that holds what the schema lacks.
pub const UNKNOWN: &str = "unknown_fields";

/// The methods that a table has from its traits.
const TABLE_METHODS: &[&str] =
    &["verify", "verify_with", "trusted", "trusted_with", "to_message", "to_message_with", "locate", "clone"];

pub struct RustMessage<'a> {
    pub index: usize,
    pub mapped: &'a mapping::Message,
    pub names: &'a RustNames,
    /// In the order of the mapping.
    pub fields: Vec<RustField<'a>>,
    /// The name of the struct's field for each oneof.
    pub oneofs: Vec<String>,
    /// The name of the table's method for each oneof.
    pub oneof_accessors: Vec<String>,
    /// The positions of the members of each oneof, or of a union.
    members: Vec<Vec<usize>>,
}

pub struct RustField<'a> {
    pub index: usize,
    pub mapped: &'a mapping::Field,
    pub holder: Holder,
    pub is_boxed: bool,
    /// Whether its bytes are `bytes::Bytes`.
    pub shares_bytes: bool,
    /// The path of the prost message that it holds, alone or in a list or a map.
    pub prost: Option<&'a str>,
    /// The name of the struct's field, or of the enum's variant.
    pub name: String,
    /// The names of the table's method, of the method that fills in the default, and of the slot's constant.
    pub accessor: String,
    pub getter: String,
    pub slot: String,
}

/// How a Rust type holds the value of a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Holder {
    Plain,
    Optional,
    Oneof(usize),
    Union,
}

impl<'a> RustMessage<'a> {
    pub fn new(generator: &'a Generator<'a>, index: usize) -> Self {
        let mapped = &generator.mapping.messages[index];
        let fields = mapped.fields.iter().enumerate().map(|(position, field)| {
            let is_boxed = generator.graph.is_boxed(index, field);
            let holder = match (field.oneof, field.presence) {
                _ if mapped.is_union() => Holder::Union,
                (Some(oneof), _) => Holder::Oneof(oneof),
                // The variant `None` stands for an absent union.
                _ if generator.mapping.is_union(field) && !field.is_repeated() => Holder::Plain,
                (_, Presence::Explicit) => Holder::Optional,
                // A type that requires itself has no finite value, so only an `Option` lets it have a
                // default.
                _ if is_boxed => Holder::Optional,
                _ => Holder::Plain,
            };
            let [name, accessor, getter, slot] = Default::default();
            let shares_bytes = generator.can_share(field)
                && [&field.name, &field.declared.name].into_iter().any(|name| {
                    generator
                        .config
                        .shared_bytes
                        .covering(&format!("{}.{name}", mapped.full_name))
                        .next()
                        .is_some()
                });
            RustField {
                index: position,
                mapped: field,
                holder,
                is_boxed,
                shares_bytes,
                prost: prost::message_in(generator, index, field),
                name,
                accessor,
                getter,
                slot,
            }
        });
        let names = &generator.catalog.messages[index];
        let mut members = vec![Vec::new(); mapped.oneofs.len()];
        for (position, field) in mapped.fields.iter().enumerate() {
            field.oneof.into_iter().for_each(|oneof| members[oneof].push(position));
        }
        let (oneofs, oneof_accessors) = Default::default();
        let mut message =
            Self { index, mapped, names, fields: fields.collect(), oneofs, oneof_accessors, members };
        message.name_members();
        message.name_methods();
        message
    }

    fn name_members(&mut self) {
        let is_union = self.is_union();
        let oneofs = self.mapped.oneofs.iter().filter(|_| !is_union).map(|oneof| oneof.name.as_str());
        let own = self.fields.iter().filter(|field| matches!(field.holder, Holder::Plain | Holder::Optional));
        let own: Vec<_> = own.map(|field| field.index).collect();
        self.oneofs = self.name(Case::Snake, if self.is_table() { &[UNKNOWN] } else { &[] }, &own, oneofs);
        for members in self.members.clone() {
            self.name(Case::Type, if is_union { &["None"] } else { &[] }, &members, []);
        }
    }

    /// Names the fields at the `chosen` positions, and returns the names of some `others` beside them.
    fn name(
        &mut self,
        case: Case,
        reserved: &[&str],
        chosen: &[usize],
        others: impl IntoIterator<Item = &'a str>,
    ) -> Vec<String> {
        let names: Vec<_> =
            chosen.iter().map(|&at| self.fields[at].mapped.declared.name.as_str()).chain(others).collect();
        let mut names = Identifiers::reserving(reserved).claim_all(case, &names).into_iter();
        chosen.iter().zip(&mut names).for_each(|(&at, name)| self.fields[at].name = name);
        names.collect()
    }

    fn name_methods(&mut self) {
        let (mut taken, names) = (
            Identifiers::reserving(TABLE_METHODS),
            self.fields.iter().map(|field| field.mapped.declared.name.as_str()),
        );
        let accessors = taken.claim_all(Case::Snake, &names.collect::<Vec<_>>());
        for (field, accessor) in self.fields.iter_mut().zip(accessors) {
            field.getter = taken.claim(&format!("{}_or_default", stem(&accessor)));
            field.slot = taken.claim(&Case::Constant.of(stem(&accessor)));
            field.accessor = accessor;
        }
        let oneofs: Vec<_> = self.mapped.oneofs.iter().map(|oneof| oneof.name.as_str()).collect();
        self.oneof_accessors = taken.claim_all(Case::Snake, &oneofs);
    }

    pub fn is_table(&self) -> bool {
        self.mapped.is_table()
    }

    pub fn is_union(&self) -> bool {
        self.mapped.is_union()
    }

    /// Its fields as the schema declares them, with extensions last.
    pub fn declared(&self) -> Vec<&RustField<'a>> {
        as_declared(self.fields.iter().collect())
    }

    /// As [`RustMessage::declared`], for the members of a oneof. Those of a union are its oneof 0.
    pub fn variants(&self, oneof: usize) -> Vec<&RustField<'a>> {
        as_declared(self.members[oneof].iter().map(|&at| &self.fields[at]).collect())
    }
}

fn as_declared<'r, 'a>(mut fields: Vec<&'r RustField<'a>>) -> Vec<&'r RustField<'a>> {
    fields.sort_by_key(|field| field.mapped.declaration_order());
    fields
}

impl RustField<'_> {
    /// The expression by which generated code refers to the field's description.
    pub fn description(&self) -> String {
        format!("&FIELDS[{}]", self.index)
    }
}
