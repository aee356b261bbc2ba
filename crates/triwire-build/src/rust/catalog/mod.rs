//! Which types and services are generated, in which modules and under which names.

mod externs;

use std::collections::{BTreeSet, HashMap};

use triwire_schema::mapping::{Definition, Field, Form, Mapping};

use super::names::{Case, Identifiers, stem};
use crate::{Config, Error};

pub const ROOT: usize = 0;
/// The name of the module that services share, and what each of them imports it as.
const SHARED: &str = "tw_rpc";

pub struct Catalog {
    pub modules: Vec<Module>,
    /// By their positions in the mapping.
    pub messages: Vec<RustNames>,
    pub enums: Vec<RustNames>,
    /// For each message, the names of its oneofs.
    pub oneofs: Vec<Vec<RustNames>>,
    /// The positions in the mapping of the services that are generated.
    pub services: Vec<usize>,
    /// The module of what the services share, if there are any.
    pub shared: usize,
}

pub struct Module {
    /// The names of the modules from the root to this one.
    pub path: Vec<String>,
    pub docs: String,
    pub children: Vec<usize>,
    pub content: Vec<RustType>,
    pub names: Identifiers,
    pub rpc_part: Option<RpcPart>,
}

/// The part of the gRPC code that a module holds. Such a module has no types.
#[derive(Clone, Copy)]
pub enum RpcPart {
    Client(usize),
    Server(usize),
    Shared,
}

/// A generated type, by its position in the mapping. A oneof has its message's position, and then its own.
#[derive(Clone, Copy)]
pub enum RustType {
    Message(usize),
    Enum(usize),
    Oneof(usize, usize),
}

impl RustType {
    /// The definition that the type stands for, or for a oneof the message that has it.
    fn definition(self) -> Definition {
        match self {
            Self::Message(ty) | Self::Oneof(ty, _) => Definition::Message(ty),
            Self::Enum(index) => Definition::Enum(index),
        }
    }
}

#[derive(Clone, Default)]
pub struct RustNames {
    pub module: usize,
    /// For a type that another crate or module provides, the path of that module.
    pub external_path: Option<String>,
    /// For a type that prost has generated too, its path there. The type here is its *twin*.
    pub prost_path: Option<String>,
    pub owned: String,
    /// The names of the view and of the table. A type that borrows nothing has none, and stands in for both.
    pub borrowed: Option<(String, String)>,
}

struct CatalogBuilder<'a> {
    mapping: &'a Mapping,
    catalog: Catalog,
    /// The module of each package, by its full name.
    packages: HashMap<&'a str, usize>,
    /// The module of each message that has declarations inside it.
    nested_modules: HashMap<usize, usize>,
}

impl Catalog {
    pub fn new(mapping: &Mapping, config: &Config) -> Result<Self, Error> {
        let catalog = Self {
            modules: vec![Module::new(Vec::new(), String::new())],
            messages: vec![RustNames::default(); mapping.messages.len()],
            enums: vec![RustNames::default(); mapping.enums.len()],
            oneofs: vec![Vec::new(); mapping.messages.len()],
            services: if config.tonic { wanted_services(mapping, config) } else { Vec::new() },
            shared: ROOT,
        };
        let mut builder = CatalogBuilder {
            mapping,
            catalog,
            packages: [("", ROOT)].into(),
            nested_modules: HashMap::new(),
        };
        let all = builder.declarations();
        builder.name_types(&all);
        builder.name_companions(&all);
        builder.name_services();
        builder.place(&all, config)?;
        Ok(builder.catalog)
    }

    pub fn names(&self, declaration: RustType) -> &RustNames {
        match declaration {
            RustType::Message(ty) => &self.messages[ty],
            RustType::Enum(index) => &self.enums[index],
            RustType::Oneof(ty, index) => &self.oneofs[ty][index],
        }
    }

    fn names_mut(&mut self, declaration: RustType) -> &mut RustNames {
        match declaration {
            RustType::Message(ty) => &mut self.messages[ty],
            RustType::Enum(index) => &mut self.enums[index],
            RustType::Oneof(ty, index) => &mut self.oneofs[ty][index],
        }
    }

    pub fn is_empty(&self, module: usize) -> bool {
        self.modules[module].content.is_empty()
            && self.modules[module].rpc_part.is_none()
            && self.modules[module].children.iter().all(|&child| self.is_empty(child))
    }

    /// What code in the module `from` writes before the name of a type.
    pub fn prefix(&self, from: usize, names: &RustNames) -> String {
        names.external_path.clone().unwrap_or_else(|| self.relative_path(from, names.module))
    }

    /// The path from one module to another, with `::` after each step.
    pub fn relative_path(&self, from: usize, to: usize) -> String {
        let (from, to) = (&self.modules[from].path, &self.modules[to].path);
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        to[shared..].iter().fold("super::".repeat(from.len() - shared), |path, name| path + name + "::")
    }
}

/// The services of the inputs, even if their types are elsewhere, and those of imports whose package is generated here.
fn wanted_services(mapping: &Mapping, config: &Config) -> Vec<usize> {
    let is_wanted =
        |it| !mapping.is_imported(it) || config.externs.covering(mapping.package(it)).next().is_none();
    (0..mapping.services.len()).filter(|&index| is_wanted(Definition::Service(index))).collect()
}

impl Module {
    fn new(path: Vec<String>, docs: String) -> Self {
        // A root module with one of these names would hide `#[rustfmt::skip]` or `triwire::include_schema!`.
        let names =
            Identifiers::reserving(if path.is_empty() { &["tw", "rustfmt", "triwire"] } else { &["tw"] });
        Self { path, docs, children: Vec::new(), content: Vec::new(), names, rpc_part: None }
    }
}

impl<'a> CatalogBuilder<'a> {
    /// The messages, unions and enums, in the order of the files and of their text.
    fn declarations(&self) -> Vec<RustType> {
        let declaration = |definition| match definition {
            Definition::Message(ty) if self.mapping.messages[ty].form != Form::MapEntry => {
                Some(RustType::Message(ty))
            }
            Definition::Enum(index) => Some(RustType::Enum(index)),
            _ => None,
        };
        self.mapping.definitions().into_iter().filter_map(declaration).collect()
    }

    fn add_module(&mut self, parent: usize, name: &str, docs: String) -> usize {
        let modules = &mut self.catalog.modules;
        let (name, id) = (modules[parent].names.claim(&Case::Snake.of(name)), modules.len());
        modules.push(Module::new([&modules[parent].path[..], &[name]].concat(), docs));
        modules[parent].children.push(id);
        id
    }

    fn package(&mut self, full_name: &'a str) -> usize {
        let prefix_ends = full_name.match_indices('.').map(|(at, _)| at).chain([full_name.len()]);
        prefix_ends.fold(ROOT, |parent, end| {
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
    fn nested_module(&mut self, ty: usize) -> usize {
        if let Some(&id) = self.nested_modules.get(&ty) {
            return id;
        }
        let (message, parent) = (&self.mapping.messages[ty], self.module_of(Definition::Message(ty)));
        let id = self.add_module(
            parent,
            &message.declared.name,
            format!("What `{}` declares.", message.full_name),
        );
        *self.nested_modules.entry(ty).or_insert(id)
    }

    fn module_of(&mut self, definition: Definition) -> usize {
        match self.mapping.scope(definition).parent {
            Some(parent) => self.nested_module(parent),
            None => self.package(self.mapping.package(definition)),
        }
    }

    /// Names the modules and the schema's own types. Packages choose their names before the modules of
    /// messages.
    fn name_types(&mut self, all: &[RustType]) {
        let mut by_module = HashMap::<_, Vec<_>>::new();
        let (outer, nested): (Vec<RustType>, Vec<_>) = all
            .iter()
            .partition(|&&declaration| self.mapping.scope(declaration.definition()).parent.is_none());
        for declaration in outer.into_iter().chain(nested) {
            by_module.entry(self.module_of(declaration.definition())).or_default().push(declaration);
        }
        for (module, declarations) in by_module {
            let names: Vec<_> = declarations
                .iter()
                .map(|&declaration| self.mapping.declared(declaration.definition()).name.as_str())
                .collect();
            for (declaration, owned) in
                declarations.into_iter().zip(self.catalog.modules[module].names.claim_all(Case::Type, &names))
            {
                *self.catalog.names_mut(declaration) = RustNames { module, owned, ..RustNames::default() };
            }
        }
    }

    /// Names oneofs, and then views and tables.
    fn name_companions(&mut self, all: &[RustType]) {
        let messages = all
            .iter()
            .filter_map(|declaration| if let RustType::Message(ty) = *declaration { Some(ty) } else { None });
        let mut borrowing = Vec::new();
        for ty in messages {
            let message = &self.mapping.messages[ty];
            let members = message.fields.iter().filter(|field| self.mapping.borrows(&field.kind));
            let oneofs: BTreeSet<_> = members.filter_map(|field| field.oneof).collect();
            match message.form {
                Form::Struct { .. } => continue,
                Form::Union { .. } => {
                    borrowing.extend(oneofs.contains(&0).then_some(RustType::Message(ty)));
                    continue;
                }
                _ => borrowing.push(RustType::Message(ty)),
            }
            borrowing.extend(oneofs.into_iter().map(|oneof| RustType::Oneof(ty, oneof)));
            for oneof in &message.oneofs {
                let module = self.nested_module(ty);
                let owned = self.catalog.modules[module].names.claim(&Case::Type.of(&oneof.name));
                self.catalog.oneofs[ty].push(RustNames { module, owned, ..RustNames::default() });
            }
        }
        for declaration in borrowing {
            let RustNames { module, owned, .. } = self.catalog.names(declaration).clone();
            let mut claim =
                |suffix| self.catalog.modules[module].names.claim(&[stem(&owned), suffix].concat());
            self.catalog.names_mut(declaration).borrowed = Some((claim("View"), claim("Table")));
        }
    }

    /// Names the modules of services. They choose last, so that turning them on renames nothing else.
    fn name_services(&mut self) {
        let (services, mut order) = (&self.mapping.services, self.catalog.services.clone());
        order.sort_by_key(|&index| {
            Case::Type.of(&services[index].declared.name) != services[index].declared.name
        });
        for index in order {
            let (service, package) = (&services[index], self.module_of(Definition::Service(index)));
            let [_, server] = [("client", RpcPart::Client(index)), ("server", RpcPart::Server(index))].map(
                |(word, rpc_part)| {
                    let (name, docs) = (
                        Case::Snake.of(&service.declared.name),
                        format!("The {word} of `{}`.", service.full_name),
                    );
                    let module = self.add_module(package, &format!("{name}_{word}"), docs);
                    self.catalog.modules[module].rpc_part = Some(rpc_part);
                    module
                },
            );
            if self.catalog.shared == ROOT {
                // The shared module lies inside a server's. Further out, it could clash with that of another
                // schema which is included in the same module.
                self.catalog.shared =
                    self.add_module(server, SHARED, "What all clients and servers share.".into());
                self.catalog.modules[self.catalog.shared].rpc_part = Some(RpcPart::Shared);
            }
        }
    }

    /// Adds each needed type to its module, unless the runtime or an extern path provides it.
    fn place(&mut self, all: &[RustType], config: &'a Config) -> Result<(), Error> {
        let (messages, enums) = self.needed(all);
        let is_needed = |declaration| match declaration {
            RustType::Enum(index) => enums[index],
            RustType::Message(ty) | RustType::Oneof(ty, _) => messages[ty],
        };
        let externs = self.externs(all, config, is_needed)?;
        let (mut has_external, mut has_generated) = (false, !self.catalog.services.is_empty());
        for &declaration in all {
            let oneofs = if let RustType::Message(ty) = declaration {
                (0..self.catalog.oneofs[ty].len()).map(|oneof| RustType::Oneof(ty, oneof)).collect()
            } else {
                Vec::new()
            };
            let is_given = !self.mapping.is_imported(declaration.definition());
            self.assign_prost_path(declaration, &externs);
            if self.is_in_runtime(declaration) && !config.is_runtime {
                self.catalog.names_mut(declaration).external_path = Some("tw::well_known::".into());
            } else if self.assign_extern_path(declaration, &externs) {
                has_external |= is_given;
            } else if is_needed(declaration) {
                has_generated |= is_given;
                for declaration in [declaration].into_iter().chain(oneofs) {
                    let module = self.catalog.names(declaration).module;
                    self.catalog.modules[module].content.push(declaration);
                }
            }
        }
        if has_external && !has_generated {
            let cause =
                "the extern paths cover every type of the given files, so none of them would be generated";
            return Err(Error::new(cause.into()));
        }
        Ok(())
    }

    /// Which messages and which enums are needed. All are, except unused ones in the files that come with
    /// protoc, which are mostly imported for their options.
    fn needed(&self, all: &[RustType]) -> (Vec<bool>, Vec<bool>) {
        let is_asked_for = |declaration: RustType| {
            let file = &self.mapping.files[self.mapping.scope(declaration.definition()).file];
            file.is_input || !file.name.starts_with("google/protobuf/") || self.is_in_runtime(declaration)
        };
        let mut enums = vec![false; self.mapping.enums.len()];
        let methods = self.catalog.services.iter().flat_map(|&index| &self.mapping.services[index].methods);
        let mut starts: Vec<_> = methods.flat_map(|method| [method.request, method.response]).collect();
        for &declaration in all.iter().filter(|&&declaration| is_asked_for(declaration)) {
            match declaration {
                RustType::Enum(index) => enums[index] = true,
                RustType::Message(ty) | RustType::Oneof(ty, _) => starts.push(ty),
            }
        }
        let messages = self.mapping.reachable(starts, Field::message_or_nested);
        for ty in (0..messages.len()).filter(|&ty| messages[ty]) {
            let fields = self.mapping.messages[ty].fields.iter();
            fields.filter_map(Field::enumeration).for_each(|index| enums[index] = true);
        }
        (messages, enums)
    }

    fn is_in_runtime(&self, declaration: RustType) -> bool {
        match declaration {
            RustType::Enum(index) => self.mapping.enums[index].is_null,
            RustType::Message(ty) | RustType::Oneof(ty, _) => {
                let message = &self.mapping.messages[ty];
                message.well_known.is_some()
                    || message.full_name == "google.protobuf.Empty" && message.fields.is_empty()
            }
        }
    }
}
