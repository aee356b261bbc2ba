//! The paths under which a service is called, where flatc's generators differ on them.

use std::collections::{HashMap, HashSet};

use triwire_schema::model::{Model, Peer, Service};

/// One way to spell a service on the wire.
pub struct Dialect {
    pub peer: Peer,
    pub name: String,
    /// That of each method.
    pub paths: Vec<String>,
}

/// The declared one comes first. One that could also mean another method is left out.
pub fn dialects(model: &Model, service: &Service) -> Vec<Dialect> {
    let mut dialects = Vec::<Dialect>::new();
    for peer in Peer::ALL {
        let paths: Vec<_> = service.methods.iter().map(|method| peer.path(model, service, method)).collect();
        let is_new = dialects.iter().all(|earlier| earlier.paths != paths);
        if dialects.is_empty() || is_new && are_unambiguous(model, &paths) {
            dialects.push(Dialect { peer, name: peer.service_name(model, service), paths });
        }
    }
    dialects
}

fn are_unambiguous(model: &Model, paths: &[String]) -> bool {
    let mut meanings: HashMap<_, _> = paths.iter().map(|path| (path, HashSet::new())).collect();
    for service in &model.services {
        for (method, peer) in service.methods.iter().flat_map(|method| Peer::ALL.map(|peer| (method, peer))) {
            if let Some(methods) = meanings.get_mut(&peer.path(model, service, method)) {
                methods.insert((&service.scope.full_name, &method.item.name));
            }
        }
    }
    meanings.values().all(|methods| methods.len() == 1)
}
