//! Which types lie in other crates, by the user's extern paths.

use std::collections::HashSet;

use triwire_schema::model::FileId;

use super::{Builder, Declaration, package_of};
use crate::config::covers;
use crate::{Config, Error};

/// One extern path.
pub struct Extern<'a> {
    scope: &'a str,
    path: &'a str,
    /// Whether it stands for types of the given files too, and not only for imported ones.
    takes_given: bool,
}

impl<'a> Builder<'a> {
    /// Fails for a path that would have no effect.
    pub(super) fn externs(
        &self,
        all: &[Declaration],
        config: &'a Config,
        is_needed: impl Fn(Declaration) -> bool,
    ) -> Result<Vec<Extern<'a>>, Error> {
        let given = self.model.input_set();
        let read = |(scope, path): &'a (String, String)| {
            let refuse = |cause: &str| Err(Error::new(format!("the extern path is for `{scope}`, {cause}")));
            if config.externs.0.iter().any(|other| other.0 == *scope && other.1 != *path) {
                return refuse("which has another one too");
            }
            let covered = all.iter().copied().filter(|&it| covers(scope, &self.scope(it).full_name));
            let (built_in, types): (Vec<_>, Vec<_>) = covered.partition(|&it| self.is_in_runtime(it));
            let names_runtime = path.trim_start_matches(':').starts_with("triwire::well_known");
            if let Some(&first) = built_in.first()
                && !names_runtime
                && !types.iter().any(|&it| is_needed(it))
            {
                return refuse(&format!(
                    "but the well-known type `{}` always comes from `triwire::well_known`: remove the path",
                    self.scope(first).full_name
                ));
            }
            let mut services = self.model.services.iter().map(|service| &service.scope);
            let scopes: Vec<_> = types.iter().map(|&it| self.scope(it)).collect();
            let has_imported = scopes.iter().any(|it| !given.contains(&it.file));
            // A package that is partly imported stands for that part, so that it swallows no given file.
            let takes_given = scopes.iter().any(|it| {
                it.full_name == *scope || !has_imported && it.parent.is_none() && package_of(it) == scope
            });
            let has_services = services.any(|it| {
                package_of(it) == scope || !given.contains(&it.file) && covers(scope, package_of(it))
            });
            if takes_given || has_imported || has_services || !built_in.is_empty() {
                Ok(Extern { scope, path, takes_given })
            } else if types.is_empty() {
                refuse("but the schema has no such package or type")
            } else {
                refuse("but nothing is imported from there, and the files that are given are generated")
            }
        };
        config.externs.0.iter().map(read).collect()
    }

    /// Gives the type the home that the narrowest of `externs` has for it, and says whether there is one.
    pub(super) fn send_away(
        &mut self,
        declaration: Declaration,
        externs: &[Extern],
        given: &HashSet<FileId>,
    ) -> bool {
        let declared = self.scope(declaration);
        let applies = |it: &&Extern| {
            covers(it.scope, &declared.full_name) && (it.takes_given || !given.contains(&declared.file))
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
        names.home = Some(if depth > modules.len() {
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
