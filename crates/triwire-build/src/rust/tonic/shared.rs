//! The module that all services share, which is put together from the templates beside this file.

use triwire_schema::mapping::Format;

use super::{Generator, has, request_flavour};
use crate::code::Code;
use crate::rust::types::Flavour;

pub fn write(code: &mut Code, generator: &Generator) {
    let Generator { mapping, catalog, config, .. } = generator;
    let services = || catalog.services.iter().map(|&index| &mapping.services[index]);
    let is_taken = |flavour| {
        services().any(|it| it.methods.iter().any(|method| request_flavour(config, it, method) == flavour))
    };
    let mut types =
        services().flat_map(|it| &it.methods).flat_map(|method| [method.request, method.response]);
    let templates = [
        (true, include_str!("shared.rs.in")),
        (config.transport, include_str!("transport.rs.in")),
        (is_taken(Flavour::View), include_str!("views.rs.in")),
        (is_taken(Flavour::Table), include_str!("tables.rs.in")),
        (types.any(|ty| catalog.messages[ty].prost_path.is_some()), include_str!("prost.rs.in")),
        (services().any(|service| mapping.dialects(service).len() > 1), include_str!("paths.rs.in")),
    ];
    let formats = [
        (has(config, Format::Protobuf), "Protobuf"),
        (has(config, Format::FlatBuffers), "FlatBuffers"),
        (config.grpc_json, "Json"),
    ];
    let bounds: Vec<_> = formats.iter().filter(|it| it.0).map(|it| format!("tw::{}", it.1)).collect();
    let text = String::from_iter(templates.iter().filter(|it| it.0).map(|it| it.1))
        .replace("$FORMATS", &bounds.join(" + "))
        .replace("$OWN_FORMAT", &format!("{:?}", mapping.own_format));
    // Each line of a template that serves only one format names it, and so can be left out.
    let is_kept = |line: &&str| formats.iter().all(|&(is_wanted, name)| is_wanted || !line.contains(name));
    for line in text.lines().filter(is_kept) {
        if line.is_empty() { code.gap() } else { code.verbatim(line) }
    }
}
