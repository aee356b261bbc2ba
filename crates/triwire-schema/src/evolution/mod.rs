//! Whether data that was stored under one version of a schema reads the same under another.
//!
//! It compares two mappings, and never asks which language either came from. `roots` pairs the
//! types that may be stored, and for each format a `walk` follows their fields to all other pairs.
//! `fields`, `values`, `numbers`, `enums` and `layout` hold the rules, which `docs/evolution.md` states.

mod address;
mod describe;
mod enums;
mod fields;
mod findings;
mod layout;
mod numbers;
mod roots;
mod values;
mod version;
mod walk;

use std::collections::HashSet;

pub use self::enums::enum_counterpart;
pub use self::fields::{counterparts, may_drop_fields};
pub use self::findings::Finding;
use self::findings::Findings;
pub use self::numbers::Amount;
pub use self::values::is_retargeted;
pub use self::version::{Location, Version};
use self::walk::Walk;
use crate::Error;
use crate::mapping::Style;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Protobuf,
    FlatBuffers,
    Json,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Protobuf, Self::FlatBuffers, Self::Json];
}

/// A type of the old schema and the one of the new that reads its data, as positions in their mappings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub old: usize,
    pub new: usize,
}

/// What is compared, and how the data is read.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub old: &'a Version,
    pub new: &'a Version,
    /// JSON is both written and read in this style.
    pub style: Style,
    /// The reader of JSON passes over the keys that it does not know.
    pub ignore_unknown: bool,
}

pub struct Report {
    /// In the order of their files and lines.
    pub findings: Vec<Finding>,
    /// All that were compared, roots first.
    pub pairs: Vec<Pair>,
}

impl Change<'_> {
    /// Compares all types, or `only` one pair and what it holds.
    pub fn check(self, only: Option<Pair>) -> Result<Report, Error> {
        let roots = only.map_or_else(|| self.roots(), |pair| vec![pair]);
        let others = if only.is_some() { Vec::new() } else { [self.methods(), self.namesakes()].concat() };
        let (mut findings, mut pairs) = (Findings::default(), Vec::new());
        for format in Format::ALL {
            pairs.extend(Walk::new(self, format, &mut findings).run(&roots, &others)?);
        }
        let mut seen = HashSet::new();
        pairs.retain(|&pair| seen.insert(pair));
        if only.is_none() {
            self.unpaired_roots(&pairs, &mut findings);
        }
        Ok(Report { findings: findings.sorted(), pairs })
    }
}

impl Report {
    pub fn breaks(&self, format: Format) -> bool {
        self.findings.iter().any(|finding| finding.breaks.contains(&format))
    }
}
