//! The files of a schema.

use triwire_schema::mapping;

use super::{Loaded, OptionValues};
use crate::Error;

/// A `.proto` or a `.fbs` that was loaded or imported.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct File {
    pub(super) plan: Loaded,
    pub(super) index: usize,
}

impl File {
    /// The path by which other files import it.
    pub fn name(&self) -> &str {
        &self.mapped().name
    }

    /// Its package. That of a `.fbs` is empty, since each declaration has its own namespace.
    pub fn package(&self) -> &str {
        &self.mapped().package
    }

    /// The files that it imports or includes.
    pub fn imports(&self) -> impl ExactSizeIterator<Item = Self> {
        self.mapped().imports.iter().map(|&index| Self { plan: self.plan.clone(), index })
    }

    /// Its options. A `.fbs` has none.
    pub fn options(&self) -> Result<OptionValues, Error> {
        OptionValues::read(&self.plan, self.index, &self.mapped().options)
    }

    fn mapped(&self) -> &mapping::File {
        &self.plan.mapping.files[self.index]
    }
}
