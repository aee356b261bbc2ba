//! A message, a struct or a union, with what the model, the mapping and Rust each say of its fields.

use triwire_schema::mapping::{self, Form, Presence};
use triwire_schema::model::{Constant, Item};
use triwire_schema::origins::declared;

use super::Generator;
use super::catalog::Names;
use super::names::{Case, Namespace, stem};

/// The field of an owned message or a view that holds what the schema lacks.
pub const UNKNOWN: &str = "unknown_fields";

/// The methods that a table has from its traits.
const TABLE_METHODS: &[&str] =
    &["verify", "verify_with", "trusted", "trusted_with", "to_message", "to_message_with", "locate", "clone"];

pub struct Record<'a> {
    pub index: usize,
    pub mapped: &'a mapping::Message,
    pub item: &'a Item,
    pub names: &'a Names,
    /// In the order of the mapping.
    pub fields: Vec<Field<'a>>,
    /// The name of the struct's field for each oneof.
    pub oneofs: Vec<String>,
    /// The positions of the members of each oneof, or of a union.
    members: Vec<Vec<usize>>,
}

pub struct Field<'a> {
    pub index: usize,
    pub mapped: &'a mapping::Field,
    pub item: &'a Item,
    pub default: Option<&'a Constant>,
    pub holder: Holder,
    pub is_boxed: bool,
    /// That of the struct's field, or of the enum's variant.
    pub name: String,
    /// That of the table's method, of the one that fills in the default, and of the table's constant.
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

impl<'a> Record<'a> {
    pub fn new(generator: &'a Generator<'a>, index: usize) -> Self {
        let (model, mapped) = (generator.model, &generator.mapping.messages[index]);
        let sources = generator.origins.fields(index);
        let fields =
            mapped.fields.iter().zip(sources).enumerate().map(|(position, (field, (item, default)))| {
                let is_boxed = generator.graph.is_boxed(generator.mapping, index, field);
                let holder = match (field.oneof, field.presence) {
                    _ if matches!(mapped.form, Form::Union { .. }) => Holder::Union,
                    (Some(oneof), _) => Holder::Oneof(oneof),
                    // NONE stands for its absence.
                    _ if generator.is_union(field) && !field.is_repeated() => Holder::Plain,
                    // A type that requires itself has no finite value, and needs a default all the same.
                    (_, Presence::Explicit) => Holder::Optional,
                    _ if is_boxed => Holder::Optional,
                    _ => Holder::Plain,
                };
                let [name, accessor, getter, slot] = Default::default();
                Field {
                    index: position,
                    mapped: field,
                    item,
                    default,
                    holder,
                    is_boxed,
                    name,
                    accessor,
                    getter,
                    slot,
                }
            });
        let (item, names) = (declared(model, index).0, &generator.catalog.messages[index]);
        let mut members = vec![Vec::new(); mapped.oneofs.len()];
        for (position, field) in mapped.fields.iter().enumerate() {
            field.oneof.into_iter().for_each(|oneof| members[oneof].push(position));
        }
        let mut record =
            Self { index, mapped, item, names, fields: fields.collect(), oneofs: Vec::new(), members };
        record.name_members();
        record.name_methods();
        record
    }

    fn name_members(&mut self) {
        let is_union = self.is_union();
        let oneofs = self.mapped.oneofs.iter().filter(|_| !is_union).map(String::as_str);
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
            chosen.iter().map(|&at| self.fields[at].item.name.as_str()).chain(others).collect();
        let mut names = Namespace::reserving(reserved).claim_all(case, &names).into_iter();
        chosen.iter().zip(&mut names).for_each(|(&at, name)| self.fields[at].name = name);
        names.collect()
    }

    fn name_methods(&mut self) {
        let (mut taken, names) =
            (Namespace::reserving(TABLE_METHODS), self.fields.iter().map(|field| field.item.name.as_str()));
        let accessors = taken.claim_all(Case::Snake, &names.collect::<Vec<_>>());
        for (field, accessor) in self.fields.iter_mut().zip(accessors) {
            field.getter = taken.claim(&format!("{}_or_default", stem(&accessor)));
            field.slot = taken.claim(&Case::Constant.of(stem(&accessor)));
            field.accessor = accessor;
        }
    }

    pub fn is_table(&self) -> bool {
        self.mapped.is_table()
    }

    pub fn is_union(&self) -> bool {
        matches!(self.mapped.form, Form::Union { .. })
    }

    /// Its fields as the schema declares them, with extensions last.
    pub fn declared(&self) -> Vec<&Field<'a>> {
        as_declared(self.fields.iter().collect())
    }

    /// As [`Record::declared`], for the members of a oneof. Those of a union are its oneof 0.
    pub fn variants(&self, oneof: usize) -> Vec<&Field<'a>> {
        as_declared(self.members[oneof].iter().map(|&at| &self.fields[at]).collect())
    }
}

fn as_declared<'r, 'a>(mut fields: Vec<&'r Field<'a>>) -> Vec<&'r Field<'a>> {
    fields.sort_by_key(|field| if field.is_extension() { u32::MAX } else { field.item.span.start });
    fields
}

impl Field<'_> {
    pub fn is_extension(&self) -> bool {
        self.mapped.name.starts_with('[')
    }

    /// What generated code calls its description.
    pub fn description(&self) -> String {
        format!("&FIELDS[{}]", self.index)
    }
}
