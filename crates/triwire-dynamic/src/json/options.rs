//! The options of JSON beside its style.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use triwire_schema::mapping::Field;

#[derive(Clone, Copy, Debug, Default)]
pub struct JsonOptions {
    pub defaults: bool,
    pub enum_numbers: bool,
    pub pretty: bool,
    pub marks_flexbuffers: bool,
    pub hex: Option<&'static BTreeSet<String>>,
}

impl JsonOptions {
    pub const NONE: Self =
        Self { defaults: false, enum_numbers: false, pretty: false, marks_flexbuffers: false, hex: None };

    /// Options are `Copy`, so each distinct set of names is kept once, for the life of the process.
    pub fn with_hex(self, names: BTreeSet<String>) -> Self {
        static KEPT: Mutex<BTreeSet<&BTreeSet<String>>> = Mutex::new(BTreeSet::new());
        if names.is_empty() {
            return Self { hex: None, ..self };
        }
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let names = kept.get(&names).copied().unwrap_or_else(|| Box::leak(Box::new(names)));
        kept.insert(names);
        Self { hex: Some(names), ..self }
    }

    /// Whether the field holds bytes that are spelled in hex.
    #[inline]
    pub fn is_hex(&self, field: &Field) -> bool {
        self.hex.is_some_and(|names| field.hex_names.iter().any(|name| names.contains(name)))
    }
}
