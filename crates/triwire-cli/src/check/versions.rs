//! Loads the two versions of a schema, and finds the types that are meant in each.

use triwire_dynamic::{MessageType, Schema};
use triwire_schema::evolution::{Change, Pair, Version};
use triwire_schema::model::Model;

use crate::failure::{Failure, Result};
use crate::flags::root_of;

pub struct Loaded {
    pub version: Version,
    pub schema: Schema,
}

#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub old: &'a Loaded,
    pub new: &'a Loaded,
}

impl Loaded {
    pub fn new(model: &Model) -> Self {
        Self { version: Version::new(model), schema: Schema::new(model) }
    }

    /// The type at a position in the mapping, unless it cannot be a root.
    pub fn ty(&self, index: usize) -> Result<MessageType> {
        self.schema.message(&self.version.message(index).full_name).map_err(Failure::wrong_call)
    }

    fn position(&self, ty: &MessageType) -> usize {
        self.version.find(ty.name()).expect("both come from one model")
    }
}

impl Versions<'_> {
    /// The type that `--type` names. A renamed one may go by either of its names.
    pub fn named(self, name: &str, change: Change<'_>) -> Result<Pair> {
        let find = |side: &Loaded| side.schema.message(name).map(|ty| side.position(&ty));
        let (old, new) = match (find(self.old), find(self.new)) {
            (Ok(old), Ok(new)) => return Ok(Pair { old, new }),
            (Err(_), Err(error)) => return Err(Failure::wrong_call(error)),
            found => found,
        };
        let is_meant =
            |pair: &Pair| old.as_ref().ok() == Some(&pair.old) || new.as_ref().ok() == Some(&pair.new);
        let pair = change.check(None).map_err(Failure::new)?.pairs.into_iter().find(is_meant);
        pair.ok_or_else(|| match (old, new) {
            (Err(error), _) => Failure::wrong_call(format_args!("in the old version, {error}")),
            (_, error) => Failure::new(format_args!("in the new version, {}", error.unwrap_err())),
        })
    }

    /// The root of the old schema, and the type that reads it now.
    pub fn root(self, pairs: &[Pair]) -> Result<Pair> {
        let root = root_of(&self.old.schema, "--type")?;
        let pair = pairs.iter().find(|pair| pair.old == self.old.position(&root));
        pair.copied()
            .ok_or_else(|| Failure::new(format_args!("the new version has no type for `{}`", root.name())))
    }
}
