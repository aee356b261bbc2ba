//! gRPC services and their methods.

use triwire_schema::mapping::{self, Definition, Peer};

use super::{Declaration, File, Loaded};
use crate::MessageType;

/// A `service` or an `rpc_service`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Service {
    pub(super) plan: Loaded,
    pub(super) index: usize,
}

impl Service {
    /// The full name, such as `shop.Till`.
    pub fn name(&self) -> &str {
        &self.mapped().full_name
    }

    /// Its name without the package.
    pub fn short_name(&self) -> &str {
        &self.mapped().declared.name
    }

    /// The file that declares it.
    pub fn file(&self) -> File {
        File { plan: self.plan.clone(), index: self.mapped().scope.file }
    }

    /// Its methods.
    pub fn methods(&self) -> impl ExactSizeIterator<Item = Method> + use<> {
        let parent = self.clone();
        (0..self.mapped().methods.len()).map(move |index| Method { parent: parent.clone(), index })
    }

    /// The method that has this name.
    pub fn method(&self, name: &str) -> Option<Method> {
        self.methods().find(|method| method.name() == name)
    }

    fn mapped(&self) -> &mapping::Service {
        &self.plan.mapping.services[self.index]
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration::of(&self.plan, Definition::Service(self.index))
    }
}

/// A method of a service.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Method {
    parent: Service,
    index: usize,
}

impl Method {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.mapped().declared.name
    }

    /// The path by which it is called, such as `/shop.Till/Pay`.
    pub fn path(&self) -> String {
        self.parent.mapped().path(Peer::Declared, self.mapped())
    }

    /// The service that has it.
    pub fn parent(&self) -> &Service {
        &self.parent
    }

    /// The type that the client sends.
    pub fn request(&self) -> MessageType {
        self.parent.plan.ty(self.mapped().request)
    }

    /// The type that the server sends.
    pub fn response(&self) -> MessageType {
        self.parent.plan.ty(self.mapped().response)
    }

    /// Whether the client sends any number of requests.
    pub fn is_client_streaming(&self) -> bool {
        self.mapped().client_streams
    }

    /// Whether the server sends any number of responses.
    pub fn is_server_streaming(&self) -> bool {
        self.mapped().server_streams
    }

    fn mapped(&self) -> &mapping::Method {
        &self.parent.mapped().methods[self.index]
    }

    pub(super) fn declaration(&self) -> Declaration<'_> {
        Declaration { declared: &self.mapped().declared, ..self.parent.declaration() }
    }
}
