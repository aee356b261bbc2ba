//! Which types lie in other crates, by the user's extern paths.

use triwire_schema::mapping::Definition;

use super::{CatalogBuilder, RustType};
use crate::config::covers;
use crate::{Config, Error};

/// One extern path.
pub struct Extern<'a> {
    scope: &'a str,
    path: &'a str,
    /// Whether it stands for types of the given files too, and not only for imported ones.
    covers_inputs: bool,
}

impl<'a> CatalogBuilder<'a> {
    /// Fails for a path that would have no effect.
    pub(super) fn externs(
        &self,
        all: &[RustType],
        config: &'a Config,
        is_needed: impl Fn(RustType) -> bool,
    ) -> Result<Vec<Extern<'a>>, Error> {
        let mapping = self.mapping;
        let read = |(scope, path): &'a (String, String)| {
            let refuse = |cause: &str| Err(Error::new(format!("the extern path is for `{scope}`, {cause}")));
            if config.externs.0.iter().any(|other| other.0 == *scope && other.1 != *path) {
                return refuse("which has another one too");
            }
            let covered = all.iter().copied().filter(|&it| covers(scope, mapping.full_name(it.definition())));
            let (built_in, types): (Vec<_>, Vec<_>) = covered.partition(|&it| self.is_in_runtime(it));
            let names_runtime = path.trim_start_matches(':').starts_with("triwire::well_known");
            if let Some(&first) = built_in.first()
                && !names_runtime
                && !types.iter().any(|&it| is_needed(it))
            {
                return refuse(&format!(
                    "but the well-known type `{}` always comes from `triwire::well_known`: remove the path",
                    mapping.full_name(first.definition())
                ));
            }
            let has_imported = types.iter().any(|it| mapping.is_imported(it.definition()));
            // If part of a package is imported, the path covers only that part, so that no input file goes
            // missing.
            let covers_inputs = types.iter().map(|it| it.definition()).any(|it| {
                mapping.full_name(it) == scope
                    || !has_imported && mapping.scope(it).parent.is_none() && mapping.package(it) == scope
            });
            let has_services = (0..mapping.services.len()).map(Definition::Service).any(|it| {
                mapping.package(it) == scope || mapping.is_imported(it) && covers(scope, mapping.package(it))
            });
            if covers_inputs || has_imported || has_services || !built_in.is_empty() {
                Ok(Extern { scope, path, covers_inputs })
            } else if types.is_empty() {
                refuse("but the schema has no such package or type")
            } else {
                refuse("but nothing is imported from there, and the files that are given are generated")
            }
        };
        config.externs.0.iter().map(read).collect()
    }

    /// Points the type at the narrowest of `externs` that covers it. Returns whether there is one.
    pub(super) fn assign_extern_path(&mut self, declaration: RustType, externs: &[Extern]) -> bool {
        let (mapping, definition) = (self.mapping, declaration.definition());
        let applies = |it: &&Extern| {
            covers(it.scope, mapping.full_name(definition))
                && (it.covers_inputs || mapping.is_imported(definition))
        };
        let Some(&Extern { scope, path, .. }) =
            externs.iter().filter(applies).max_by_key(|it| it.scope.len())
        else {
            return false;
        };
        let depth = scope.split('.').filter(|part| !part.is_empty()).count();
        let mut names = self.catalog.names(declaration).clone();
        let modules = &self.catalog.modules[names.module].path;
        let (parent, last) = path
            .rsplit_once("::")
            .map_or((String::new(), path), |(parent, last)| (format!("{parent}::"), last));
        let within =
            |start: String, modules: &[String]| modules.iter().fold(start, |path, name| path + name + "::");
        names.external_path = Some(if depth > modules.len() {
            if last != names.owned {
                names.borrowed = names.borrowed.map(|_| (format!("{last}View"), format!("{last}Table")));
                names.owned = last.into();
            }
            parent
        } else if self.packages.contains_key(scope) {
            within(format!("{path}::"), &modules[depth..])
        } else {
            // The scope is a type, and this one is declared inside it.
            within(parent, &modules[depth - 1..])
        });
        *self.catalog.names_mut(declaration) = names;
        true
    }
}
