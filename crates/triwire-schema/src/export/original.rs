//! The schema that is exported: its mapping, and its text for the comments that are no documentation.

use std::collections::HashMap;

use super::comments;
use crate::mapping::{Declared, Definition, Format, Mapping};
use crate::source::Sources;

pub struct Original<'a> {
    pub mapping: &'a Mapping,
    pub sources: &'a Sources,
    /// For each enum, the first name of each word.
    value_names: Vec<HashMap<u64, &'a str>>,
}

impl<'a> Original<'a> {
    pub fn new(mapping: &'a Mapping, sources: &'a Sources) -> Self {
        let value_names = mapping
            .enums
            .iter()
            .map(|declared| declared.values.iter().rev().map(|value| (value.word, value.name())).collect());
        Self { mapping, sources, value_names: value_names.collect() }
    }

    /// All definitions in the order of the source, with those of the files that were asked for first.
    pub fn definitions(&self) -> Vec<Definition> {
        let mut definitions = self.mapping.definitions();
        definitions.sort_by_key(|&definition| self.mapping.is_imported(definition));
        definitions
    }

    pub fn value_name(&self, enumeration: usize, word: u64) -> Option<&'a str> {
        self.value_names[enumeration].get(&word).copied()
    }

    pub fn comment(&self, item: &Declared) -> String {
        comments::of(item, self.sources, self.mapping.own_format == Format::FlatBuffers)
    }

    /// The files that were asked for, without their folders, which differ from machine to machine.
    pub fn input_names(&self) -> String {
        let paths = self.mapping.input_names().into_iter();
        paths.map(|path| path.rsplit(['/', '\\']).next().unwrap_or_default()).collect::<Vec<_>>().join(", ")
    }
}
