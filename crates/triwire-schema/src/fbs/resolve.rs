//! Adds declarations to the model, from the first to the last.

use std::collections::HashSet;

use super::ast::{self, Declaration, Name};
use super::attributes;
use super::enums::Values;
use super::names::{Distinct, Names};
use crate::diagnostic::{Diagnostic, Result};
use crate::model::{
    FileId, Form, Item, Message, MessageId, Method, Model, Reserved, Scope, Service, Type, Visibility,
};

pub(super) struct Resolver<'a> {
    pub model: &'a mut Model,
    pub names: Names,
    /// The values of each enum in the model.
    pub enum_values: Vec<Values>,
    /// The attributes that may be used.
    attributes: HashSet<String>,
    services: Distinct,
    file: FileId,
    /// The first message whose definition has not been reached.
    next_message: MessageId,
}

impl<'a> Resolver<'a> {
    pub fn new(model: &'a mut Model) -> Self {
        Self {
            next_message: MessageId(model.messages.len()),
            model,
            names: Names::default(),
            enum_values: Vec::new(),
            attributes: attributes::BUILT_IN.split(' ').map(String::from).collect(),
            services: Distinct::default(),
            file: FileId(0),
        }
    }

    /// Adds one input and its includes, any of which may refer to the tables of any other.
    pub fn add(&mut self, files: Vec<(FileId, Vec<Declaration>)>) -> Result<()> {
        for (file, declarations) in &files {
            self.enter(*file);
            declarations.iter().try_for_each(|declaration| self.announce(declaration))?;
        }
        for (file, declarations) in files {
            self.enter(file);
            declarations.into_iter().try_for_each(|declaration| self.define(declaration))?;
        }
        Ok(())
    }

    fn enter(&mut self, file: FileId) {
        self.file = file;
        self.names.namespace.clear();
    }

    /// Notes the name of a type, and gives a table or a struct its place in the model.
    fn announce(&mut self, declaration: &Declaration) -> Result<()> {
        match declaration {
            Declaration::Namespace(namespace) => self.names.namespace.clone_from(namespace),
            Declaration::Enum(it) | Declaration::Union(it) => self.names.announce(&it.item, None)?,
            Declaration::Message(ast::Message { item, is_struct, .. }) => {
                self.names.announce(item, Some(MessageId(self.model.messages.len())))?;
                let form = match is_struct {
                    true => Form::Struct { force_align: attributes::force_align(item)? },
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
            }
            Declaration::Attribute(_) | Declaration::RootType(_) | Declaration::Service(_) => {}
        }
        Ok(())
    }

    fn define(&mut self, declaration: Declaration) -> Result<()> {
        match declaration {
            Declaration::Namespace(namespace) => self.names.namespace = namespace,
            Declaration::Attribute(name) => drop(self.attributes.insert(name)),
            Declaration::RootType(name) => {
                let ty = self.names.resolve_root(&name)?;
                self.model[self.file].root_type = Some(self.table(ty, &name, "a root type")?);
            }
            Declaration::Message(message) => {
                let id = self.next_message;
                self.next_message.0 += 1;
                self.names.define_message(id, &self.model[id]);
                self.model[id].fields = self.fields(id, message)?;
            }
            Declaration::Enum(declared) => self.define_enum(declared)?,
            Declaration::Union(declared) => self.define_union(declared)?,
            Declaration::Service(service) => self.define_service(service)?,
        }
        Ok(())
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
        let mut table = |name, role| self.names.resolve(name).and_then(|ty| self.table(ty, name, role));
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
