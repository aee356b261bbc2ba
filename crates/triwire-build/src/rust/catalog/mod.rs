//! Which types and services are generated, in which modules and under which names.

mod externs;

use std::collections::{BTreeSet, HashMap};

use triwire_schema::mapping::{Form, Kind, Mapping};
use triwire_schema::model::{Item, Model, Scope, Service};
use triwire_schema::origins::declared;

use super::graph::{child, edges, visit};
use super::names::{Case, Namespace, stem};
use crate::{Config, Error};

pub const ROOT: usize = 0;
/// The name of the module that services share, and what each of them imports it as.
const SHARED: &str = "tw_rpc";

pub struct Catalog {
    pub modules: Vec<Module>,
    /// By their positions in the mapping.
    pub messages: Vec<Names>,
    pub enums: Vec<Names>,
    /// For each message, those of its oneofs.
    pub oneofs: Vec<Vec<Names>>,
    /// The positions in the model of those that are generated.
    pub services: Vec<usize>,
    /// If there are any, the module of what they share.
    pub shared: usize,
}

pub struct Module {
    /// Its own name is the last.
    pub path: Vec<String>,
    pub docs: String,
    pub children: Vec<usize>,
    pub content: Vec<Declaration>,
    pub names: Namespace,
    pub side: Option<Side>,
}

/// What a module holds for services, in place of types.
#[derive(Clone, Copy)]
pub enum Side {
    Client(usize),
    Server(usize),
    Shared,
}

#[derive(Clone, Copy)]
pub enum Declaration {
    Message(usize),
    Enum(usize),
    Oneof(usize, usize),
}

#[derive(Clone, Default)]
pub struct Names {
    pub module: usize,
    /// Unless it is generated here, the path of the module that has it.
    pub home: Option<String>,
    pub owned: String,
    /// One that borrows nothing is its own view and its own table.
    pub borrowed: Option<(String, String)>,
}

struct Builder<'a> {
    model: &'a Model,
    mapping: &'a Mapping,
    catalog: Catalog,
    /// By the full name of a package, or of a message that has declarations inside it.
    packages: HashMap<&'a str, usize>,
    insides: HashMap<usize, usize>,
}

impl Catalog {
    pub fn new(model: &Model, mapping: &Mapping, config: &Config) -> Result<Self, Error> {
        let catalog = Self {
            modules: vec![Module::new(Vec::new(), String::new())],
            messages: vec![Names::default(); mapping.messages.len()],
            enums: vec![Names::default(); mapping.enums.len()],
            oneofs: vec![Vec::new(); mapping.messages.len()],
            services: if config.tonic { wanted_services(model, config) } else { Vec::new() },
            shared: ROOT,
        };
        let mut builder =
            Builder { model, mapping, catalog, packages: [("", ROOT)].into(), insides: HashMap::new() };
        let all = builder.declarations();
        builder.name_types(&all);
        builder.name_companions(&all);
        builder.name_services();
        builder.place(&all, config)?;
        Ok(builder.catalog)
    }

    pub fn names(&self, declaration: Declaration) -> &Names {
        match declaration {
            Declaration::Message(ty) => &self.messages[ty],
            Declaration::Enum(index) => &self.enums[index],
            Declaration::Oneof(ty, index) => &self.oneofs[ty][index],
        }
    }

    fn names_mut(&mut self, declaration: Declaration) -> &mut Names {
        match declaration {
            Declaration::Message(ty) => &mut self.messages[ty],
            Declaration::Enum(index) => &mut self.enums[index],
            Declaration::Oneof(ty, index) => &mut self.oneofs[ty][index],
        }
    }

    pub fn is_empty(&self, module: usize) -> bool {
        self.modules[module].content.is_empty()
            && self.modules[module].side.is_none()
            && self.modules[module].children.iter().all(|&child| self.is_empty(child))
    }

    /// What code in the module `from` writes before the name of a type.
    pub fn prefix(&self, from: usize, names: &Names) -> String {
        names.home.clone().unwrap_or_else(|| self.way(from, names.module))
    }

    /// The path from one module to another, with `::` after each step.
    pub fn way(&self, from: usize, to: usize) -> String {
        let (from, to) = (&self.modules[from].path, &self.modules[to].path);
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        to[shared..].iter().fold("super::".repeat(from.len() - shared), |path, name| path + name + "::")
    }
}

/// Those of the inputs, even if their types are elsewhere, and those of imports whose package is generated here.
fn wanted_services(model: &Model, config: &Config) -> Vec<usize> {
    let inputs = model.input_set();
    let is_wanted = |scope: &Scope| {
        inputs.contains(&scope.file) || config.externs.covering(package_of(scope)).next().is_none()
    };
    (0..model.services.len()).filter(|&index| is_wanted(&model.services[index].scope)).collect()
}

/// For what is declared in no message.
fn package_of(scope: &Scope) -> &str {
    scope.full_name.rsplit_once('.').map_or("", |(package, _)| package)
}

impl Module {
    fn new(path: Vec<String>, docs: String) -> Self {
        // At the root, a module could hide what `#[rustfmt::skip]` or `triwire::include_schema!` names.
        let names =
            Namespace::reserving(if path.is_empty() { &["tw", "rustfmt", "triwire"] } else { &["tw"] });
        Self { path, docs, children: Vec::new(), content: Vec::new(), names, side: None }
    }
}

impl<'a> Builder<'a> {
    /// The messages, unions and enums, in the order of the files and of their text.
    fn declarations(&self) -> Vec<Declaration> {
        let messages =
            (0..self.mapping.messages.len()).filter(|&ty| self.mapping.messages[ty].form != Form::MapEntry);
        let mut all: Vec<_> = messages
            .map(Declaration::Message)
            .chain((0..self.model.enums.len()).map(Declaration::Enum))
            .collect();
        all.sort_by_key(|&declaration| (self.scope(declaration).file, self.item(declaration).span.start));
        all
    }

    fn scope(&self, declaration: Declaration) -> &'a Scope {
        match declaration {
            Declaration::Message(ty) | Declaration::Oneof(ty, _) => declared(self.model, ty).1,
            Declaration::Enum(index) => &self.model.enums[index].scope,
        }
    }

    fn item(&self, declaration: Declaration) -> &'a Item {
        match declaration {
            Declaration::Message(ty) => declared(self.model, ty).0,
            Declaration::Enum(index) => &self.model.enums[index].item,
            Declaration::Oneof(ty, index) => &self.model.messages[ty].oneofs[index],
        }
    }

    fn add_module(&mut self, parent: usize, name: &str, docs: String) -> usize {
        let modules = &mut self.catalog.modules;
        let (name, id) = (modules[parent].names.claim(&Case::Snake.of(name)), modules.len());
        modules.push(Module::new([&modules[parent].path[..], &[name]].concat(), docs));
        modules[parent].children.push(id);
        id
    }

    fn package(&mut self, full_name: &'a str) -> usize {
        let ends = full_name.match_indices('.').map(|(at, _)| at).chain([full_name.len()]);
        ends.fold(ROOT, |parent, end| {
            let package = &full_name[..end];
            let name = package.rsplit('.').next().unwrap_or_default();
            let id = self
                .packages
                .get(package)
                .copied()
                .unwrap_or_else(|| self.add_module(parent, name, format!("`{package}`")));
            *self.packages.entry(package).or_insert(id)
        })
    }

    /// The module for what is declared inside a message.
    fn inside(&mut self, ty: usize) -> usize {
        if let Some(&id) = self.insides.get(&ty) {
            return id;
        }
        let (item, scope) = declared(self.model, ty);
        let parent = self.module_of(scope);
        let id = self.add_module(parent, &item.name, format!("What `{}` declares.", scope.full_name));
        *self.insides.entry(ty).or_insert(id)
    }

    fn module_of(&mut self, scope: &'a Scope) -> usize {
        match scope.parent {
            Some(parent) => self.inside(parent.0),
            None => self.package(package_of(scope)),
        }
    }

    /// Packages are first in line for the name of a module, and the schema's own types for that of a type.
    fn name_types(&mut self, all: &[Declaration]) {
        let mut by_module = HashMap::<_, Vec<_>>::new();
        let (outer, nested): (Vec<_>, Vec<_>) =
            all.iter().partition(|&&declaration| self.scope(declaration).parent.is_none());
        for declaration in outer.into_iter().chain(nested) {
            by_module.entry(self.module_of(self.scope(declaration))).or_default().push(declaration);
        }
        for (module, declarations) in by_module {
            let names: Vec<_> =
                declarations.iter().map(|&declaration| self.item(declaration).name.as_str()).collect();
            for (declaration, owned) in
                declarations.into_iter().zip(self.catalog.modules[module].names.claim_all(Case::Type, &names))
            {
                *self.catalog.names_mut(declaration) = Names { module, owned, ..Names::default() };
            }
        }
    }

    /// Names oneofs, and then views and tables.
    fn name_companions(&mut self, all: &[Declaration]) {
        let messages =
            all.iter().filter_map(
                |declaration| if let Declaration::Message(ty) = *declaration { Some(ty) } else { None },
            );
        let mut borrowing = Vec::new();
        for ty in messages {
            let message = &self.mapping.messages[ty];
            let members = message.fields.iter().filter(|field| self.mapping.borrows(&field.kind));
            let oneofs: BTreeSet<_> = members.filter_map(|field| field.oneof).collect();
            match message.form {
                Form::Struct { .. } => continue,
                Form::Union { .. } => {
                    borrowing.extend(oneofs.contains(&0).then_some(Declaration::Message(ty)));
                    continue;
                }
                _ => borrowing.push(Declaration::Message(ty)),
            }
            borrowing.extend(oneofs.into_iter().map(|oneof| Declaration::Oneof(ty, oneof)));
            for name in &message.oneofs {
                let module = self.inside(ty);
                let owned = self.catalog.modules[module].names.claim(&Case::Type.of(name));
                self.catalog.oneofs[ty].push(Names { module, owned, ..Names::default() });
            }
        }
        for declaration in borrowing {
            let Names { module, owned, .. } = self.catalog.names(declaration).clone();
            let mut claim =
                |suffix| self.catalog.modules[module].names.claim(&[stem(&owned), suffix].concat());
            self.catalog.names_mut(declaration).borrowed = Some((claim("View"), claim("Table")));
        }
    }

    /// Services are last in line, so that generating them renames nothing.
    fn name_services(&mut self) {
        let (services, mut order) = (&self.model.services, self.catalog.services.clone());
        order.sort_by_key(|&index| Case::Type.of(&services[index].item.name) != services[index].item.name);
        for index in order {
            let Service { item, scope, .. } = &services[index];
            let package = self.module_of(scope);
            let [_, server] =
                [("client", Side::Client(index)), ("server", Side::Server(index))].map(|(word, side)| {
                    let (name, docs) =
                        (Case::Snake.of(&item.name), format!("The {word} of `{}`.", scope.full_name));
                    let module = self.add_module(package, &format!("{name}_{word}"), docs);
                    self.catalog.modules[module].side = Some(side);
                    module
                });
            if self.catalog.shared == ROOT {
                // Further out, it could meet that of another schema which is included in the same module.
                self.catalog.shared =
                    self.add_module(server, SHARED, "What all clients and servers share.".into());
                self.catalog.modules[self.catalog.shared].side = Some(Side::Shared);
            }
        }
    }

    /// Puts each type that is needed into its module, unless it has a home elsewhere.
    fn place(&mut self, all: &[Declaration], config: &'a Config) -> Result<(), Error> {
        let (messages, enums) = self.needed(all);
        let is_needed = |declaration| match declaration {
            Declaration::Enum(index) => enums[index],
            Declaration::Message(ty) | Declaration::Oneof(ty, _) => messages[ty],
        };
        let (externs, given) = (self.externs(all, config, is_needed)?, self.model.input_set());
        let (mut has_sent, mut has_kept) = (false, !self.catalog.services.is_empty());
        for &declaration in all {
            let oneofs = if let Declaration::Message(ty) = declaration {
                (0..self.catalog.oneofs[ty].len()).map(|oneof| Declaration::Oneof(ty, oneof)).collect()
            } else {
                Vec::new()
            };
            let is_given = given.contains(&self.scope(declaration).file);
            if self.is_in_runtime(declaration) && !config.is_runtime {
                self.catalog.names_mut(declaration).home = Some("tw::well_known::".into());
            } else if self.send_away(declaration, &externs, &given) {
                has_sent |= is_given;
            } else if is_needed(declaration) {
                has_kept |= is_given;
                for declaration in [declaration].into_iter().chain(oneofs) {
                    let module = self.catalog.names(declaration).module;
                    self.catalog.modules[module].content.push(declaration);
                }
            }
        }
        if has_sent && !has_kept {
            let cause =
                "the extern paths cover every type of the given files, so none of them would be generated";
            return Err(Error::new(cause.into()));
        }
        Ok(())
    }

    /// Every type of every file is needed, except of protoc's own, which are mostly imported for their options.
    fn needed(&self, all: &[Declaration]) -> (Vec<bool>, Vec<bool>) {
        let inputs = self.model.input_set();
        let is_asked_for = |declaration| {
            let file = self.scope(declaration).file;
            inputs.contains(&file)
                || !self.model[file].name.starts_with("google/protobuf/")
                || self.is_in_runtime(declaration)
        };
        let (mut messages, mut enums) =
            (vec![false; self.mapping.messages.len()], vec![false; self.mapping.enums.len()]);
        let methods = self.catalog.services.iter().flat_map(|&index| &self.model.services[index].methods);
        let mut starts: Vec<_> = methods.flat_map(|method| [method.request.0, method.response.0]).collect();
        for &declaration in all.iter().filter(|&&declaration| is_asked_for(declaration)) {
            match declaration {
                Declaration::Enum(index) => enums[index] = true,
                Declaration::Message(ty) | Declaration::Oneof(ty, _) => starts.push(ty),
            }
        }
        for ty in visit(&edges(self.mapping, child), starts, &mut messages) {
            for field in &self.mapping.messages[ty].fields {
                if let Kind::Number(number) = field.kind {
                    number.enumeration.into_iter().for_each(|index| enums[index] = true);
                }
            }
        }
        (messages, enums)
    }

    fn is_in_runtime(&self, declaration: Declaration) -> bool {
        match declaration {
            Declaration::Enum(index) => self.mapping.enums[index].is_null,
            Declaration::Message(ty) | Declaration::Oneof(ty, _) => {
                let message = &self.mapping.messages[ty];
                message.well_known.is_some()
                    || message.full_name == "google.protobuf.Empty" && message.fields.is_empty()
            }
        }
    }
}
