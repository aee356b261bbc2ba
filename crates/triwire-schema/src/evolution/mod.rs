//! Whether data that was stored under one version of a schema reads the same under another.
//!
//! It compares two mappings, and never asks which language either came from. `roots` pairs the
//! types that may be stored, and for each format a `walk` follows their fields to all other pairs.
//! `fields`, `values`, `numbers`, `enums` and `layout` hold the rules, which `docs/evolution.md` states,
//! and `calls` those of services.

mod address;
mod calls;
mod describe;
mod enums;
mod fields;
mod findings;
mod imports;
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
pub use self::imports::decisive_imports;
pub use self::numbers::Amount;
pub use self::values::is_retargeted;
pub use self::version::{Location, Version};
use self::walk::Walk;
use crate::Error;
use crate::mapping::Style;

/// What gets a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Protobuf,
    FlatBuffers,
    Json,
    /// The calls of services, in the format of the old schema's own language.
    Grpc,
}

impl Format {
    pub const STORED: [Self; 3] = [Self::Protobuf, Self::FlatBuffers, Self::Json];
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
    /// Whether there were methods to compare.
    pub has_calls: bool,
}

impl Change<'_> {
    /// Compares all types, or `only` one pair and what it holds.
    pub fn check(self, only: Option<Pair>) -> Result<Report, Error> {
        let roots = only.map_or_else(|| self.roots(), |pair| vec![pair]);
        let others = match only {
            Some(_) => Vec::new(),
            None => [self.messages_of_calls().into_flattened(), self.namesakes()].concat(),
        };
        let (mut findings, mut pairs) = (Findings::default(), Vec::new());
        for format in Format::STORED {
            pairs.extend(Walk::new(self, format, &mut findings).run(&roots, &others)?);
        }
        let mut seen = HashSet::new();
        pairs.retain(|&pair| seen.insert(pair));
        if only.is_none() {
            self.unpaired_roots(&pairs, &mut findings);
            self.check_calls(&mut findings)?;
        }
        Ok(Report { findings: findings.sorted(), pairs, has_calls: only.is_none() && self.has_calls() })
    }
}

impl Report {
    pub fn breaks(&self, format: Format) -> bool {
        self.findings.iter().any(|finding| finding.breaks.contains(&format))
    }
}
