//! The generator of Rust.
//!
//! `catalog` and `message` decide the names, and `types` spells what refers to them. The rest each write
//! one part of a type's code, and `tonic` that of services.

mod catalog;
mod definitions;
mod describe;
mod docs;
mod enums;
mod leaves;
mod message;
mod names;
mod own;
mod prost;
mod reflect;
mod tables;
mod tonic;
mod tuning;
mod types;
mod visitors;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use triwire_schema::mapping::names::Variants;
use triwire_schema::mapping::{Content, Declared, Field, Form, Graph, Kind, Mapping};
use triwire_schema::model::Model;

use self::catalog::{Catalog, ROOT, RpcPart, RustType};
use self::message::RustMessage;
use self::names::Case;
use self::reflect::Descriptor;
use self::tuning::Tuning;
use self::types::{Flavour, Spelling};
use crate::backend::{Backend, header};
use crate::code::{Code, put};
use crate::{Config, Error};

/// The lints that a schema's names, comments and values can set off, and those for what a crate leaves unused.
const ALLOWED: &str = "dead_code, deprecated, missing_docs, unused_imports, rustdoc::all,
    clippy::approx_constant, clippy::derivable_impls, clippy::doc_lazy_continuation, clippy::doc_nested_refdefs,
    clippy::doc_overindented_list_items, clippy::enum_variant_names, clippy::large_enum_variant,
    clippy::len_without_is_empty, clippy::module_inception, clippy::new_ret_no_self, clippy::should_implement_trait,
    clippy::single_match,    clippy::type_complexity, clippy::undocumented_unsafe_blocks, clippy::unnecessary_map_or,
    clippy::upper_case_acronyms, clippy::wrong_self_convention, clippy::pedantic, clippy::nursery,";

/// One module, `mod.rs`, for a schema and all that it imports.
pub struct Rust {
    config: Config,
    descriptor: Descriptor,
}

impl Rust {
    /// A generator for the mapping of `model`, whose binary form the code carries.
    pub fn new(config: Config, model: &Model) -> Result<Self, Error> {
        Ok(Self { config, descriptor: Descriptor::new(model)? })
    }
}

impl Backend for Rust {
    fn generate(&self, mapping: &Mapping, _: &str) -> Result<Vec<(String, String)>, Error> {
        Ok(vec![("mod.rs".into(), module(mapping, self)?)])
    }
}

struct Generator<'a> {
    mapping: &'a Mapping,
    config: &'a Config,
    descriptor: &'a Descriptor,
    catalog: Catalog,
    /// The module that holds the descriptor. Outside all of them, it could clash with that of another schema.
    descriptor_module: usize,
    graph: Graph<'a>,
    tuning: Tuning,
    /// The messages that have Rust types, here or elsewhere.
    tables: Vec<usize>,
    /// The first of them that is generated here and has an `Any` within it.
    any_holder: Option<usize>,
    /// The names that the option `hex` takes, in order.
    hex_names: Vec<&'a str>,
    /// For each enum, the constant of each word.
    constants: Vec<HashMap<u64, String>>,
    has_nested_buffers: bool,
    /// For each message, whether it is one of prost's or has one within it.
    holds_prost: Vec<bool>,
}

pub fn module(mapping: &Mapping, Rust { config, descriptor }: &Rust) -> Result<String, Error> {
    let generator = Generator::new(mapping, config, descriptor)?;
    generator.check_scopes()?;
    generator.check_serde()?;
    tonic::check(&generator)?;
    prost::check(&generator)?;
    let mut code = Code::default();
    code.verbatim(&header(mapping));
    if !config.is_runtime {
        put!(code, "::triwire::generated_by!({:?});", env!("CARGO_PKG_VERSION"));
    }
    let root = &generator.catalog.modules[ROOT];
    let has_service = root.children.iter().any(|&child| generator.catalog.modules[child].rpc_part.is_some());
    if root.content.is_empty() && !has_service {
        for &child in root.children.iter().filter(|&&child| !generator.catalog.is_empty(child)) {
            generator.module(&mut code, child, true);
        }
    } else {
        // An included file cannot have attributes of its own, so the types need a module for them.
        let stem = Path::new(mapping.input_names()[0]).file_stem().unwrap_or_default().to_string_lossy();
        let name = Case::Snake.of(&stem.replace(|letter: char| !letter.is_ascii(), "_")) + "_schema";
        let name = Variants::UNDERSCORES.first(&name, |name| !root.names.has(name));
        put!(code, "#[allow(unused_imports)]\npub use self::{name}::*;\n");
        generator.allow_lints(&mut code);
        put!(code, "mod {name} {{");
        generator.content(&mut code, ROOT);
    }
    Ok(code.finish())
}

impl<'a> Generator<'a> {
    fn new(mapping: &'a Mapping, config: &'a Config, descriptor: &'a Descriptor) -> Result<Self, Error> {
        let catalog = Catalog::new(mapping, config)?;
        let own = catalog.modules.iter().flat_map(|module| &module.content);
        let own = own
            .filter_map(|declaration| if let RustType::Message(ty) = *declaration { Some(ty) } else { None });
        let mut tables: Vec<_> = own
            .chain((0..mapping.messages.len()).filter(|&ty| catalog.messages[ty].external_path.is_some()))
            .collect();
        tables.retain(|&ty| mapping.messages[ty].is_table());
        let mut fields = mapping.messages.iter().flat_map(|message| &message.fields);
        let has_nested_buffers = fields.any(|field| matches!(field.kind, Kind::Bytes(Content::Nested(_))));
        let graph = Graph::new(mapping);
        Ok(Self {
            any_holder: tables
                .iter()
                .copied()
                .find(|&ty| graph.has_any(ty) && catalog.messages[ty].external_path.is_none()),
            holds_prost: prost::holders(mapping, &catalog),
            hex_names: Vec::from_iter(BTreeSet::from_iter(mapping.hex_names())),
            constants: mapping.enums.iter().map(enums::constants_by_word).collect(),
            descriptor_module: catalog
                .modules
                .iter()
                .position(|module| !module.content.is_empty())
                .unwrap_or(catalog.shared),
            mapping,
            config,
            descriptor,
            catalog,
            graph,
            tuning: Tuning::new(mapping),
            tables,
            has_nested_buffers,
        })
    }

    /// Fails for a derive or an attribute whose scope covers nothing that is generated here.
    fn check_scopes(&self) -> Result<(), Error> {
        let [mut types, mut tables, mut fields, mut bytes] = [const { Vec::new() }; 4];
        for &declaration in self.catalog.modules.iter().flat_map(|module| &module.content) {
            let message = match declaration {
                RustType::Message(ty) => &self.mapping.messages[ty],
                RustType::Enum(index) => {
                    types.push(self.mapping.enums[index].full_name.clone());
                    continue;
                }
                RustType::Oneof(..) => continue,
            };
            let within = |name: &String| format!("{}.{name}", message.full_name);
            let oneofs = || message.oneofs.iter().map(|oneof| &oneof.name);
            types.extend(oneofs().map(within).chain([message.full_name.clone()]));
            tables.extend(message.is_table().then(|| message.full_name.clone()));
            // An extension goes by its full name in brackets, and by its bare name too.
            let names = message.fields.iter().flat_map(|field| [&field.name, &field.declared.name]);
            fields.extend(names.chain(oneofs()).map(within));
            let shareable = message.fields.iter().filter(|field| self.can_share(field));
            bytes.extend(shareable.flat_map(|field| [&field.name, &field.declared.name]).map(within));
        }
        self.config.derives.check(&types, "type")?;
        self.config.type_attributes.check(&types, "type")?;
        self.config.unknown_attributes.check(&tables, "message or table")?;
        self.config.shared_bytes.check(&bytes, "field of unsigned bytes")?;
        self.config.field_attributes.check(&fields, "field")
    }

    fn check_serde(&self) -> Result<(), Error> {
        let mut added = self.config.derives.0.iter().chain(&self.config.type_attributes.0);
        match added.find(|(_, text)| derives_serde(text)) {
            _ if !self.config.serde => Ok(()),
            Some((_, text)) => Err(Error::new(format!(
                "the option `serde` implements serde's traits already: remove `{text}`"
            ))),
            None if !self.config.json => {
                Err(Error::new("the option `serde` needs JSON, which is left out".into()))
            }
            None => Ok(()),
        }
    }

    /// Whether the field holds bytes that a `bytes::Bytes` can, alone or in a list or a map.
    fn can_share(&self, field: &Field) -> bool {
        let kind = &self.mapping.entry(field).map_or(field, |[_, value]| value).kind;
        matches!(kind, Kind::Bytes(content) if *content != Content::Signed)
    }

    fn allow_lints(&self, code: &mut Code) {
        put!(
            code,
            "#[rustfmt::skip]\n#[allow(\n{}{ALLOWED}\n)]",
            if self.config.flatbuffers { "unsafe_code, " } else { "" }
        );
    }

    fn module(&self, code: &mut Code, id: usize, is_outermost: bool) {
        let module = &self.catalog.modules[id];
        code.gap();
        code.docs(&module.docs);
        if is_outermost {
            self.allow_lints(code);
        }
        let visibility = if matches!(module.rpc_part, Some(RpcPart::Shared)) { "pub(crate)" } else { "pub" };
        put!(code, "{visibility} mod {} {{", module.path.last().map_or("", String::as_str));
        self.content(code, id);
    }

    /// Writes what a module holds, and its closing brace.
    fn content(&self, code: &mut Code, id: usize) {
        let (module, spelling) = (&self.catalog.modules[id], Spelling { generator: self, module: id });
        if !module.content.is_empty() {
            code.lines("use ::triwire::internal::scope::*;");
        }
        if let Some(rpc_part) = module.rpc_part {
            tonic::write(code, spelling, rpc_part);
        }
        // The oneofs in a module are those of one message.
        let mut owner = None;
        for &declaration in &module.content {
            code.gap();
            match declaration {
                RustType::Enum(index) => enums::write(code, spelling, index),
                RustType::Message(ty) => self.message(code, spelling, &RustMessage::new(self, ty)),
                RustType::Oneof(ty, index) => {
                    let owner = owner.get_or_insert_with(|| RustMessage::new(self, ty));
                    let in_table = tables::oneof_flavour(spelling, owner, index);
                    for flavour in
                        self.flavours(declaration).filter(|&it| it != Flavour::Table || it == in_table)
                    {
                        definitions::oneof(code, spelling, owner, index, flavour);
                    }
                }
            }
        }
        for &child in module.children.iter().filter(|&&child| !self.catalog.is_empty(child)) {
            self.module(code, child, false);
        }
        if id == self.descriptor_module {
            self.descriptor.write(code);
        }
        code.lines("}");
    }

    /// The forms in which a type is generated.
    fn flavours(&self, declaration: RustType) -> impl Iterator<Item = Flavour> {
        let (config, borrows) = (self.config, self.catalog.names(declaration).borrowed.is_some());
        let borrowed =
            [(config.protobuf && config.views, Flavour::View), (config.flatbuffers, Flavour::Table)];
        [Flavour::Owned]
            .into_iter()
            .chain(borrowed.into_iter().filter(move |form| form.0 && borrows).map(|form| form.1))
    }

    fn message(&self, code: &mut Code, spelling: Spelling, message: &RustMessage) {
        let flavours: Vec<_> = self.flavours(RustType::Message(message.index)).collect();
        for &flavour in &flavours {
            match flavour {
                _ if message.is_union() => definitions::union(code, spelling, message, flavour),
                Flavour::Table => tables::definition(code, spelling, message),
                _ => definitions::structure(code, spelling, message, flavour),
            }
        }
        code.lines("const _: () = {");
        if message.fields.iter().any(|field| field.prost.is_some()) {
            code.lines("tw::prost!();");
        }
        describe::write(code, spelling, message);
        visitors::message(code, spelling, message);
        if flavours.contains(&Flavour::View) {
            visitors::view(code, spelling, message);
            if self.config.flatbuffers {
                visitors::storable_view(code, spelling, message);
            }
        }
        match message.mapped.form {
            Form::Struct { .. } => tables::structure(code, spelling, message),
            Form::Union { .. } if self.config.flatbuffers => tables::union(code, spelling, message),
            _ if self.config.flatbuffers => tables::table(code, spelling, message),
            _ => {}
        }
        let formats = [
            (self.config.protobuf, "Protobuf"),
            (self.config.flatbuffers, "FlatBuffers"),
            (self.config.json, "Json"),
        ];
        for (_, format) in formats.iter().filter(|format| format.0 && message.is_table()) {
            put!(code, "impl tw::{format} for {} {{}}", message.names.owned);
        }
        reflect::implement(code, spelling, &message.names.owned, &message.mapped.full_name);
        if message.is_table() && flavours.contains(&Flavour::View) {
            put!(code, "tw::view!({}, {});", message.names.of(Flavour::View).0, message.names.owned);
        }
        if self.config.protobuf && self.config.views {
            own::write(code, spelling, message);
        }
        if self.config.serde {
            put!(code, "tw::serde_impls!({}, {});", message.names.owned, types::message_kind(message.mapped));
        }
        code.lines("};");
    }

    /// Writes the comment of a declaration, and marks it if it is deprecated.
    fn introduce(&self, code: &mut Code, item: &Declared) {
        code.docs(&item.docs);
        if item.deprecated {
            code.lines("#[deprecated]");
        }
    }

    /// Writes the derives of an owned type and the user's attributes. The traits in `implemented` are never derived.
    fn attributes(&self, code: &mut Code, full_name: &str, derives: &str, implemented: &[&str]) {
        let mut derives: Vec<_> = derives.split(", ").collect();
        let own = derives.clone();
        for path in
            self.config.derives.covering(full_name).flat_map(|(_, paths)| paths.split(',')).map(str::trim)
        {
            let name = last_name(path);
            if !derives.contains(&path) && !derives.contains(&name) && !implemented.contains(&name) {
                derives.push(path);
            }
        }
        put!(code, "#[derive({})]", derives.join(", "));
        if self.config.is_runtime {
            code.lines("#[cfg_attr(feature = \"serde\", derive(serde::Serialize, serde::Deserialize))]");
        }
        for (_, attribute) in self.config.type_attributes.covering(full_name) {
            code.verbatim(&without_derives(attribute, &own));
        }
    }

    fn field_attributes(&self, code: &mut Code, owner: &str, name: &str) {
        self.config
            .field_attributes
            .covering(&format!("{owner}.{name}"))
            .for_each(|(_, attribute)| code.verbatim(attribute));
    }

    /// Writes a `serde` attribute, if the type derives serde's traits.
    fn serde_attribute(&self, code: &mut Code, full_name: &str, attribute: &str) {
        let mut added =
            self.config.derives.covering(full_name).chain(self.config.type_attributes.covering(full_name));
        if self.config.is_runtime {
            put!(code, "#[cfg_attr(feature = \"serde\", serde({attribute}))]");
        } else if added.any(|(_, text)| derives_serde(text) && !text.contains("cfg_attr")) {
            put!(code, "#[serde({attribute})]");
        }
    }
}

fn derives_serde(text: &str) -> bool {
    ["serde::Serialize", "serde::Deserialize", "serde_derive::"].iter().any(|path| text.contains(path))
}

fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path).trim()
}

/// Takes the traits that a type has already out of a user's `derive`, which may lie within a `cfg_attr`.
fn without_derives(attribute: &str, own: &[&str]) -> String {
    let mut parts = attribute.split("derive(");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let (paths, rest) = part.split_at(part.find(')').unwrap_or(0));
        let kept: Vec<_> = paths.split(',').filter(|path| !own.contains(&last_name(path))).collect();
        format!("{text}derive({}{rest}", kept.join(","))
    })
}
