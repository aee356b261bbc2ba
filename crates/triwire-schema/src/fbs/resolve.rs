//! Adds declarations to the model, from the first to the last.

use std::collections::{HashMap, HashSet};

use super::ast::{self, Declaration, Name};
use super::includes::Loaded;
use super::names::{Distinct, Names, used_too_early};
use super::{Origin, attributes};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    FileId, Form, Item, Message, MessageId, Method, Model, Reserved, Scope, Service, Span, Type, Visibility,
};

pub(super) struct Resolver<'a> {
    pub model: &'a mut Model,
    pub names: Names,
    /// The values of each enum in the model.
    pub enum_values: Vec<Values>,
    /// The tags of each union in the model, by their names.
    pub union_tags: Vec<HashMap<String, i128>>,
    /// The attributes that may be used.
    attributes: HashSet<String>,
    services: Distinct,
    file: FileId,
    /// The types of all inputs, by their full names.
    types: HashMap<String, (Type, Span)>,
}

/// An enum's values, indexed so that checking a default takes constant time.
pub(super) struct Values {
    pub by_name: HashMap<String, i128>,
    pub numbers: HashSet<i128>,
}

impl<'a> Resolver<'a> {
    pub fn new(model: &'a mut Model) -> Self {
        Self {
            model,
            names: Names::default(),
            enum_values: Vec::new(),
            union_tags: Vec::new(),
            attributes: HashSet::new(),
            services: Distinct::default(),
            file: FileId(0),
            types: HashMap::new(),
        }
    }

    /// Adds one input and its includes, any of which may refer to the tables of any other, but to
    /// nothing else. A file that an earlier input has keeps the meaning that it got there.
    pub fn add(&mut self, files: Vec<Loaded>, origin: Origin) -> Result<()> {
        (self.names, self.attributes) = (Names::new(origin), attributes::built_in());
        for Loaded { id, declarations, is_new } in &files {
            self.enter(*id);
            declarations.iter().try_for_each(|declaration| self.announce(declaration, *is_new))?;
        }
        for Loaded { id, declarations, is_new } in files {
            self.enter(id);
            declarations.into_iter().try_for_each(|declaration| self.define(declaration, is_new))?;
            if origin == Origin::Written {
                self.model.last_namespaces.insert(id, self.names.namespace.clone());
            }
        }
        Ok(())
    }

    fn enter(&mut self, file: FileId) {
        self.file = file;
        self.names.namespace.clear();
    }

    /// Notes the name of a type, and gives a table or a struct its place in the model.
    fn announce(&mut self, declaration: &Declaration, is_new: bool) -> Result<()> {
        let (item, message) = match declaration {
            Declaration::Namespace(namespace) => {
                self.names.namespace.clone_from(namespace);
                return Ok(());
            }
            Declaration::Enum(it) | Declaration::Union(it) => (&it.item, None),
            Declaration::Message(it) => (&it.item, Some(it)),
            Declaration::Attribute(_) | Declaration::RootType(_) | Declaration::Service(_) => return Ok(()),
        };
        if !is_new {
            return self.names.announce(item, self.message_id(item));
        }
        let id = MessageId(self.model.messages.len());
        self.names.announce(item, message.map(|_| id))?;
        self.check_other_inputs(item)?;
        let Some(message) = message else { return Ok(()) };
        self.types.insert(self.names.full_name(&item.name), (Type::Message(id), item.span));
        let form = match message.is_struct {
            true => {
                Form::Struct { force_align: attributes::force_align(item, attributes::WIDEST_STRUCT_ALIGN)? }
            }
            false => Form::Table,
        };
        self.model.messages.push(Message {
            item: item.clone(),
            scope: self.scope(item),
            form,
            fields: Vec::new(),
            oneofs: Vec::new(),
            extension_ranges: Vec::new(),
            reserved: Reserved::default(),
        });
        Ok(())
    }

    /// Refuses a type that another input defines too. flatc can allow that, since it writes a file for each
    /// input.
    fn check_other_inputs(&self, item: &Item) -> Result<()> {
        let name = self.names.full_name(&item.name);
        let Some(&(_, first)) = self.types.get(&name) else { return Ok(()) };
        let error = Diagnostic::new(item.span, format!("two of the inputs each have a type `{name}`"));
        let help = "one output cannot hold both: compile the files one at a time, or give them namespaces";
        Err(error.related(first, "the other one").help(help))
    }

    fn message_id(&self, item: &Item) -> Option<MessageId> {
        match self.types.get(&self.names.full_name(&item.name))? {
            &(Type::Message(id), _) => Some(id),
            _ => None,
        }
    }

    fn define(&mut self, declaration: Declaration, is_new: bool) -> Result<()> {
        match declaration {
            Declaration::Namespace(namespace) => self.names.namespace = namespace,
            Declaration::Attribute(name) => drop(self.attributes.insert(name)),
            Declaration::Message(message) => {
                let id = self.message_id(&message.item).expect("it has been announced");
                self.names.define_message(id, &self.model[id]);
                if is_new {
                    self.model[id].fields = self.fields(id, message)?;
                }
            }
            Declaration::Enum(it) | Declaration::Union(it) if !is_new => {
                self.names.define_enum(&it.item.name, self.types[&self.names.full_name(&it.item.name)].0);
            }
            Declaration::RootType(_) | Declaration::Service(_) if !is_new => {}
            Declaration::RootType(name) => self.model[self.file].root_type = Some(self.root(&name)?),
            Declaration::Enum(declared) => self.define_enum(declared)?,
            Declaration::Union(declared) => self.define_union(declared)?,
            Declaration::Service(service) => self.define_service(service)?,
        }
        Ok(())
    }

    /// From here on, the name of `item` means the enum or the union `ty`.
    pub fn name_enum(&mut self, item: &Item, ty: Type) {
        self.names.define_enum(&item.name, ty);
        self.types.insert(self.names.full_name(&item.name), (ty, item.span));
    }

    fn root(&mut self, name: &Name) -> Result<MessageId> {
        if let Some(id) = self.names.root(&name.text) {
            return self.table(Type::Message(id), name, "a root type");
        }
        let ty = self.names.resolve_message_first(name)?;
        let table = &self.model[self.table(ty, name, "a root type")?];
        if !self.names.is_above(table) {
            return Err(
                used_too_early(&name.text, name.span, table.item.span).help("move `root_type` below it")
            );
        }
        let error = Diagnostic::new(name.span, "`root_type` does not look in the enclosing namespaces");
        Err(error.help(format!("write its full name, `{}`", table.scope.full_name)))
    }

    fn define_service(&mut self, ast::Service { item, methods }: ast::Service) -> Result<()> {
        let scope = self.scope(&item);
        self.services.insert(&scope.full_name, item.span)?;
        self.check_items(&item, methods.iter().map(|method| &method.item))?;
        if methods.is_empty() {
            return Err(Diagnostic::new(item.span, "a service needs at least one method"));
        }
        let methods = methods.into_iter().map(|method| self.method(method)).collect::<Result<_>>()?;
        self.model.services.push(Service { item, scope, methods });
        Ok(())
    }

    fn method(&mut self, ast::Method { item, request, response }: ast::Method) -> Result<Method> {
        let mut table = |name: &Name, role| {
            let ty = self
                .names
                .known_enum(&name.text)
                .map_or_else(|| self.names.resolve_message_first(name), Ok)?;
            self.table(ty, name, role)
        };
        let streaming = attributes::find(&item, "streaming").and_then(attributes::text);
        Ok(Method {
            request: table(&request, "a request")?,
            response: table(&response, "a response")?,
            client_streams: matches!(streaming, Some("client" | "bidi")),
            server_streams: matches!(streaming, Some("server" | "bidi")),
            item,
        })
    }

    pub fn scope(&self, item: &Item) -> Scope {
        let full_name = self.names.full_name(&item.name);
        Scope { file: self.file, parent: None, full_name, visibility: Visibility::Unstated }
    }

    /// Checks that all attributes of a definition are declared, and that no two members share a name.
    pub fn check_items<'i>(
        &self,
        definition: &'i Item,
        members: impl Iterator<Item = &'i Item> + Clone,
    ) -> Result<Distinct> {
        let mut items = [definition].into_iter().chain(members.clone());
        items.try_for_each(|item| attributes::check_declared(item, &self.attributes))?;
        Distinct::of(members)
    }

    /// `ty`, which is written as `name`, if it is the table that its `role` calls for.
    pub fn table(&self, ty: Type, name: &Name, role: &str) -> Result<MessageId> {
        match ty {
            Type::Message(id) if !self.is_struct(ty) => Ok(id),
            _ => Err(self.wrong_type(ty, name, &format!("{role} must be a table"))),
        }
    }

    pub fn is_struct(&self, ty: Type) -> bool {
        matches!(ty, Type::Message(id) if self.model[id].form != Form::Table)
    }

    /// Says that `ty`, which is written as `name`, breaks a `rule`.
    pub fn wrong_type(&self, ty: Type, name: &Name, rule: &str) -> Diagnostic {
        let (kind, item) = match ty {
            Type::Message(id) if self.is_struct(ty) => ("a struct", &self.model[id].item),
            Type::Message(id) => ("a table", &self.model[id].item),
            Type::Enum(id) => ("an enum", &self.model[id].item),
            Type::Union(id) => ("a union", &self.model[id].item),
            _ => return Diagnostic::new(name.span, format!("{rule}, not `{}`", name.text)),
        };
        let error = Diagnostic::new(name.span, format!("{rule}, but `{}` is {kind}", name.text));
        error.related(item.span, "defined here")
    }
}
