//! Which types lie in other crates, by the user's extern paths.

use triwire_schema::mapping::{Definition, Format};

use super::{CatalogBuilder, RustType};
use crate::config::covers;
use crate::rust::prost;
use crate::{Config, Error};

/// One extern path.
pub struct Extern<'a> {
    scope: &'a str,
    path: &'a str,
    /// Whether it stands for types of the given files too, and not only for imported ones.
    covers_inputs: bool,
    is_prost: bool,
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
        let given = [(&config.externs, false), (&config.prost_externs, true)];
        let given =
            given.into_iter().flat_map(|(paths, is_prost)| paths.0.iter().map(move |it| (it, is_prost)));
        let read = |this @ ((scope, path), is_prost): (&'a (String, String), bool)| {
            let refuse = |cause: &str| Err(Error::new(format!("the extern path is for `{scope}`, {cause}")));
            if given.clone().any(|other| other.0.0 == *scope && other != this) {
                return refuse("which has another one too");
            }
            if is_prost && mapping.own_format != Format::Protobuf {
                return refuse("but prost generates no types from a .fbs");
            }
            if is_prost && !config.protobuf {
                return refuse("but prost's types are converted as Protobuf, which is left out");
            }
            let covered = all.iter().copied().filter(|&it| covers(scope, mapping.full_name(it.definition())));
            let (built_in, types): (Vec<_>, Vec<_>) = covered.partition(|&it| self.is_in_runtime(it));
            let names_runtime = path.trim_start_matches(':').starts_with("triwire::well_known");
            if let Some(&first) = built_in.first()
                && !names_runtime
                && !(is_prost && covers(prost::WELL_KNOWN, scope))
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
                Ok(Extern { scope, path, covers_inputs, is_prost })
            } else if types.is_empty() {
                refuse("but the schema has no such package or type")
            } else {
                refuse("but nothing is imported from there, and the files that are given are generated")
            }
        };
        given.clone().map(read).collect()
    }

    /// The narrowest of `externs` that covers the type.
    fn extern_for<'e>(&self, declaration: RustType, externs: &'e [Extern<'a>]) -> Option<&'e Extern<'a>> {
        let (mapping, definition) = (self.mapping, declaration.definition());
        let is_within = |scope| covers(scope, mapping.full_name(definition));
        let applies = |it: &&Extern<'a>| {
            let is_too_wide =
                it.is_prost && is_within(prost::WELL_KNOWN) && !covers(prost::WELL_KNOWN, it.scope);
            is_within(it.scope) && !is_too_wide && (it.covers_inputs || mapping.is_imported(definition))
        };
        externs.iter().filter(applies).max_by_key(|it| it.scope.len())
    }

    /// Notes where prost has the type, if its extern path is one of prost's.
    pub(super) fn assign_prost_path(&mut self, declaration: RustType, externs: &[Extern<'a>]) {
        if let Some(&Extern { scope, path, is_prost: true, .. }) = self.extern_for(declaration, externs) {
            let full_name = self.mapping.full_name(declaration.definition());
            let is_type = !self.packages.contains_key(scope);
            self.catalog.names_mut(declaration).prost_path =
                Some(prost::path(full_name, (scope, is_type), path));
        }
    }

    /// Points the type at its extern path, unless it has none or needs a twin. Returns whether it did.
    pub(super) fn assign_extern_path(&mut self, declaration: RustType, externs: &[Extern<'a>]) -> bool {
        let Some(&Extern { scope, path, is_prost: false, .. }) = self.extern_for(declaration, externs) else {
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
