//! gRPC services, and the paths under which their methods are called.

use std::collections::{HashMap, HashSet};

use super::{Declared, Mapping, Scope};

#[derive(Clone, Debug)]
pub struct Service {
    pub full_name: String,
    pub declared: Declared,
    pub scope: Scope,
    pub methods: Vec<Method>,
    /// The namespace in force at the end of the service's `.fbs`. A binary schema does not record it.
    pub last_namespace: Option<String>,
    pub(super) from_fbs: bool,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub declared: Declared,
    /// This and `response` are positions in [`Mapping::messages`].
    pub request: usize,
    pub response: usize,
    pub client_streams: bool,
    pub server_streams: bool,
}

/// The generators of gRPC code, which agree on the paths of a `.proto` but not on those of a `.fbs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// All names are as the schema declares them: flatc's Python, and every generator for a `.proto`.
    Declared,
    /// flatc's C++, Swift and TypeScript put a service in the last namespace of its file.
    Cpp,
    /// flatc's Go starts a service and a method with a capital.
    Go,
    /// flatc's Java has a dot before a service that has no namespace.
    Java,
}

impl Peer {
    pub const ALL: [Self; 4] = [Self::Declared, Self::Cpp, Self::Go, Self::Java];
}

/// One way to spell a service on the wire.
pub struct Dialect {
    /// The first of the peers that spell it so.
    pub peer: Peer,
    pub name: String,
    /// The path of each method.
    pub paths: Vec<String>,
}

impl Service {
    /// The path by which `peer` calls a method, such as `/shop.Till/Pay`.
    pub fn path(&self, peer: Peer, method: &Method) -> String {
        format!("/{}/{}", self.wire_name(peer), self.spell(peer, &method.declared.name))
    }

    fn wire_name(&self, peer: Peer) -> String {
        let namespace = match (peer, &self.last_namespace) {
            (Peer::Cpp, Some(last)) => last,
            _ => self.full_name.rsplit_once('.').map_or("", |(namespace, _)| namespace),
        };
        let name = self.spell(peer, &self.declared.name);
        let has_dot = !namespace.is_empty() || peer == Peer::Java && self.from_fbs;
        if has_dot { format!("{namespace}.{name}") } else { name }
    }

    fn spell(&self, peer: Peer, name: &str) -> String {
        let mut name = name.to_owned();
        if peer == Peer::Go
            && self.from_fbs
            && let Some(first) = name.get_mut(..1)
        {
            first.make_ascii_uppercase();
        }
        name
    }
}

impl Mapping {
    /// The dialects that a server should answer to, with the declared one first. A dialect is left out if
    /// one of its paths could also mean another method.
    pub fn dialects(&self, service: &Service) -> Vec<Dialect> {
        let mut dialects = Vec::<Dialect>::new();
        for peer in Peer::ALL {
            let paths: Vec<_> = service.methods.iter().map(|method| service.path(peer, method)).collect();
            let is_new = dialects.iter().all(|earlier| earlier.paths != paths);
            if dialects.is_empty() || is_new && self.are_unambiguous(&paths) {
                dialects.push(Dialect { peer, name: service.wire_name(peer), paths });
            }
        }
        dialects
    }

    fn are_unambiguous(&self, paths: &[String]) -> bool {
        let mut meanings: HashMap<_, _> = paths.iter().map(|path| (path, HashSet::new())).collect();
        for service in &self.services {
            for (method, peer) in
                service.methods.iter().flat_map(|method| Peer::ALL.map(|peer| (method, peer)))
            {
                if let Some(methods) = meanings.get_mut(&service.path(peer, method)) {
                    methods.insert((&service.full_name, &method.declared.name));
                }
            }
        }
        meanings.values().all(|methods| methods.len() == 1)
    }
}
