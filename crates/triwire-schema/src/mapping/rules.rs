//! The rules that derive a [`Mapping`] from a [`Model`].

use std::collections::{HashMap, HashSet};

use triwire::internal::rules::lower_camel;

use super::names::{Namespace, Variants};
use super::protobuf::legal_number;
use super::*;
use crate::bfbs::attributes_of;
use crate::fbs::{StructLayout, struct_layouts};
use crate::model::{self, FileId, MessageId, Model, Syntax, Target, Type};

impl Mapping {
    pub fn new(model: &Model) -> Self {
        let rules = Rules::new(model);
        let messages = (0..model.messages.len()).map(|index| rules.message(MessageId(index)));
        let mut messages: Vec<_> =
            messages.chain(model.unions.iter().map(|union| rules.union(union))).collect();
        marks::find_open(&mut messages);
        json_options::name_bytes(&mut messages);
        let inputs = model.input_set();
        let file = |(index, file): (usize, &model::File)| File {
            name: file.name.clone(),
            package: file.package.clone(),
            imports: file.imports.iter().map(|import| import.file.0).collect(),
            is_input: inputs.contains(&FileId(index)),
            options: rules.encoded_options(Target::File, Span::new(file.source, 0..0)),
        };
        Self {
            messages,
            enums: model.enums.iter().map(|declared| rules.enumeration(declared)).collect(),
            services: model.services.iter().map(|service| rules.service(service)).collect(),
            files: model.files.iter().enumerate().map(file).collect(),
            inputs: model.inputs.iter().map(|input| input.0).collect(),
            root_type: model.inputs.iter().find_map(|&input| Some(model[input].root_type?.0)),
            own_style: rules.style(&model.inputs),
            own_format: if rules.from_fbs { Format::FlatBuffers } else { Format::Protobuf },
        }
    }
}

impl From<&model::Scope> for Scope {
    fn from(scope: &model::Scope) -> Self {
        Self { file: scope.file.0, parent: scope.parent.map(|parent| parent.0) }
    }
}

/// Messages and enums keep the positions that they have in the model, and unions follow the messages.
struct Rules<'a> {
    model: &'a Model,
    from_fbs: bool,
    structs: Vec<Option<StructLayout>>,
    extensions: HashMap<MessageId, Vec<&'a model::Extension>>,
    /// The identifiers of the files that name a root type.
    identifiers: HashMap<MessageId, Option<[u8; 4]>>,
    /// An alignment that suits whatever a nested FlatBuffer may hold.
    nested_align: u8,
    /// The files that have each of these marks.
    plain: HashSet<FileId>,
    exact: HashSet<FileId>,
}

impl<'a> Rules<'a> {
    fn new(model: &'a Model) -> Self {
        let mut extensions = HashMap::<_, Vec<_>>::new();
        for extension in &model.extensions {
            extensions.entry(extension.extends).or_default().push(extension);
        }
        // A file that was asked for comes last, so that it overrides those that it includes.
        let files = model.files.iter().chain(model.inputs.iter().map(|&input| &model[input]));
        let structs = struct_layouts(model);
        let forced = model.messages.iter().flat_map(|message| &message.fields);
        let forced = forced.filter_map(|field| field.attributes.force_align);
        Self {
            model,
            from_fbs: model.files.iter().any(|file| file.syntax == Syntax::Fbs),
            extensions,
            identifiers: files.filter_map(|file| Some((file.root_type?, file.file_identifier))).collect(),
            nested_align: structs
                .iter()
                .flatten()
                .map(|layout| layout.align as u8)
                .chain(forced)
                .fold(8, u8::max),
            structs,
            plain: marks::files_with(model, marks::PLAIN),
            exact: marks::files_with(model, marks::EXACT),
        }
    }

    fn declared(&self, item: &model::Item, target: Target) -> Declared {
        Declared {
            name: item.name.clone(),
            docs: item.docs.clone(),
            deprecated: item.deprecated,
            span: item.span,
            options: match self.from_fbs {
                true => Options::Attributes(attributes_of(item).into()),
                false => self.encoded_options(target, item.span),
            },
        }
    }

    fn encoded_options(&self, target: Target, span: Span) -> Options {
        let encoded = self.model.details.options.get(&(target, span));
        encoded.map_or(Options::None, |bytes| Options::Encoded {
            ty: target.options_message(),
            bytes: bytes[..].into(),
        })
    }

    fn style(&self, files: &[FileId]) -> Style {
        match !files.is_empty() && files.iter().all(|file| self.plain.contains(file)) {
            true => Style::Plain,
            false if self.from_fbs => Style::Flatc,
            false => Style::Proto,
        }
    }

    fn message(&self, id: MessageId) -> Message {
        let (declared, layout) = (&self.model[id], self.structs[id.0].as_ref());
        let own = declared.fields.iter().enumerate().map(|(position, field)| {
            let place =
                layout.map_or_else(|| self.slot(field), |layout| Place::Inline(layout.offsets[position]));
            let text_name = self.model.group_name(id, field).map(String::from);
            (field, Field { text_name, ..self.field(field, place) })
        });
        let extensions = self.extensions.get(&id).into_iter().flatten();
        let mut fields: Vec<_> =
            own.chain(extensions.map(|found| (&found.field, self.extension(found)))).collect();
        fields.sort_by_key(|(field, _)| field.id);
        let key = fields.iter().position(|(field, _)| field.attributes.key);
        let mut message = Message {
            full_name: declared.scope.full_name.clone(),
            declared: self.declared(&declared.item, Target::Message),
            scope: (&declared.scope).into(),
            form: match (declared.form, layout) {
                (_, Some(layout)) => Form::Struct { size: layout.size, align: layout.align },
                (model::Form::MapEntry, _) => Form::MapEntry,
                (model::Form::MessageSet, _) => Form::MessageSet,
                _ => Form::Table,
            },
            fields: fields.into_iter().map(|(_, field)| field).collect(),
            oneofs: declared.oneofs.iter().map(|oneof| self.declared(oneof, Target::Oneof)).collect(),
            key: if declared.form == model::Form::MapEntry { Some(0) } else { key },
            identifier: *self
                .identifiers
                .get(&id)
                .unwrap_or(&self.model[declared.scope.file].file_identifier),
            well_known: None,
            bare: None,
            own_style: self.style(&[declared.scope.file]),
            is_exact: self.exact.contains(&declared.scope.file),
            reserved_names: declared.reserved.names.clone(),
            reserved_numbers: declared.reserved.numbers.clone(),
            selection: None,
        };
        if message.form == Form::MapEntry {
            // A map cannot tell an absent key or value from a default one, whatever the syntax.
            for field in message.fields.iter_mut().filter(|field| field.message().is_none()) {
                field.presence = Presence::Implicit;
            }
        }
        message.well_known = well_known(&message).filter(|_| !self.from_fbs);
        message.bare = marks::bare(declared, &message, self.model.messages.len());
        if !self.from_fbs {
            separate_flatc_names(&mut message.fields);
        }
        separate_json_names(&mut message.fields);
        message
    }

    fn slot(&self, field: &model::Field) -> Place {
        match field.id {
            slot if self.from_fbs => Place::Slot(slot as u16),
            number if number <= OVERFLOW_SLOT.into() => Place::Slot(number as u16 - 1),
            _ => Place::Overflow,
        }
    }

    fn field(&self, declared: &model::Field, place: Place) -> Field {
        let (name, attributes) = (&declared.item.name, declared.attributes);
        let (kind, count) = self.kind_and_count(declared);
        let explicit_name = || declared.json_name.clone();
        let least_align = match kind {
            Kind::Bytes(Content::Nested(_)) => self.nested_align,
            Kind::Bytes(Content::FlexBuffer) => 8,
            _ => 1,
        };
        Field {
            name: name.clone(),
            declared: self.declared(&declared.item, Target::Field),
            default: declared.default.clone(),
            number: if self.from_fbs { legal_number(i128::from(declared.id) + 1) } else { Some(declared.id) },
            place,
            presence: declared.presence,
            oneof: declared.oneof,
            packed: count != Count::One
                && matches!(kind, Kind::Number(_))
                && (self.from_fbs || declared.features.packed),
            shows_stored_default: self.from_fbs,
            hex_names: Vec::new(),
            vector_align: attributes.force_align.unwrap_or(1).max(least_align),
            is_shared: attributes.shared,
            offset: match (attributes.vector64, attributes.offset64) {
                (true, _) => Offset::WideWithLength,
                (_, true) => Offset::Wide,
                _ => Offset::Narrow,
            },
            json_names: [
                explicit_name().unwrap_or_else(|| lower_camel(name)),
                name.clone(),
                explicit_name().or_else(|| marks::key(declared)).unwrap_or_else(|| name.clone()),
            ],
            text_name: None,
            kind,
            count,
        }
    }

    fn extension(&self, extension: &model::Extension) -> Field {
        let full_name = &extension.scope.full_name;
        let name = format!("[{full_name}]");
        let json_names = [name.clone(), full_name.replace('.', "_"), name.clone()];
        let is_item = self.model[extension.extends].form == model::Form::MessageSet;
        let own_type =
            extension.scope.parent.filter(|&id| is_item && extension.field.ty == Type::Message(id));
        let text_name = own_type.map(|id| format!("[{}]", self.model[id].scope.full_name));
        Field { name, json_names, text_name, ..self.field(&extension.field, self.slot(&extension.field)) }
    }

    fn kind_and_count(&self, field: &model::Field) -> (Kind, Count) {
        let count = match (field.count, field.ty) {
            (model::Count::Many, Type::Scalar(scalar @ (Scalar::U8 | Scalar::I8))) => {
                let content = match field.attributes.nested_flatbuffer {
                    Some(root) => Content::Nested(root.0),
                    None if field.attributes.flexbuffer => Content::FlexBuffer,
                    None if scalar == Scalar::I8 => Content::Signed,
                    None => Content::Unsigned,
                };
                return (Kind::Bytes(content), Count::One);
            }
            (model::Count::Many, Type::Message(id)) if self.model[id].form == model::Form::MapEntry => {
                Count::Map
            }
            (model::Count::Many, _) => Count::Many,
            (model::Count::Exactly(len), _) => Count::Exactly(len),
            (model::Count::One, _) => Count::One,
        };
        let number = |scalar, enumeration: Option<model::EnumId>| {
            let default = match &field.default {
                Some(constant) => word(constant, scalar),
                None => enumeration.map_or(0, |id| self.enum_default(&self.model[id])),
            };
            // An enum is printed by name, which must not be read back as its hash.
            let hash = field.attributes.hash.filter(|_| enumeration.is_none());
            let encoding = field.features.integers;
            Kind::Number(Number { scalar, encoding, enumeration: enumeration.map(|id| id.0), default, hash })
        };
        let kind = match field.ty {
            Type::Scalar(scalar) => number(scalar, None),
            Type::Enum(id) => number(self.model[id].underlying, Some(id)),
            Type::String => Kind::String { lax: field.features.lax_utf8 },
            Type::Bytes => Kind::Bytes(Content::Unsigned),
            Type::Message(id) => Kind::Message { index: id.0, group: field.features.delimited },
            Type::Union(id) => Kind::Message { index: self.model.messages.len() + id.0, group: false },
        };
        (kind, count)
    }

    fn union(&self, union: &model::Union) -> Message {
        let mut members: Vec<_> = union.members.iter().collect();
        members.sort_by_key(|member| member.tag);
        let field = |member: &model::UnionMember| {
            let name = &member.item.name;
            Field {
                name: name.clone(),
                declared: self.declared(&member.item, Target::Field),
                default: None,
                number: legal_number(member.tag),
                place: Place::Tag(member.tag as u64),
                kind: match member.ty {
                    Type::Message(id) => Kind::Message { index: id.0, group: false },
                    _ => Kind::String { lax: false },
                },
                count: Count::One,
                presence: Presence::Explicit,
                oneof: Some(0),
                packed: false,
                shows_stored_default: true,
                hex_names: Vec::new(),
                vector_align: 1,
                is_shared: false,
                offset: Offset::Narrow,
                json_names: [lower_camel(name), name.clone(), name.clone()],
                text_name: None,
            }
        };
        let mut fields: Vec<_> = members.into_iter().map(field).collect();
        separate_json_names(&mut fields);
        Message {
            full_name: union.scope.full_name.clone(),
            declared: self.declared(&union.item, Target::Message),
            scope: (&union.scope).into(),
            form: Form::Union { tag: union.underlying },
            fields,
            oneofs: vec![self.declared(&union.item, Target::Oneof)],
            key: None,
            identifier: None,
            well_known: None,
            bare: None,
            own_style: self.style(&[union.scope.file]),
            is_exact: self.exact.contains(&union.scope.file),
            reserved_names: Vec::new(),
            reserved_numbers: Vec::new(),
            selection: None,
        }
    }

    fn enumeration(&self, declared: &model::Enum) -> Enum {
        let full_name = declared.scope.full_name.clone();
        let value = |it: &model::EnumValue| EnumValue {
            declared: self.declared(&it.item, Target::EnumValue),
            word: it.number as u64,
        };
        Enum {
            declared: self.declared(&declared.item, Target::Enum),
            scope: (&declared.scope).into(),
            scalar: declared.underlying,
            values: declared.values.iter().map(value).collect(),
            default: self.enum_default(declared),
            reserved_numbers: declared.reserved.numbers.clone(),
            closed: declared.closed,
            bit_flags: declared.bit_flags,
            named_in_proto: !self.from_fbs,
            is_null: !self.from_fbs && full_name == "google.protobuf.NullValue",
            full_name,
        }
    }

    fn enum_default(&self, declared: &model::Enum) -> u64 {
        declared.values.first().filter(|_| !self.from_fbs).map_or(0, |first| first.number as u64)
    }

    fn service(&self, service: &model::Service) -> Service {
        let method = |method: &model::Method| Method {
            declared: self.declared(&method.item, Target::Method),
            request: method.request.0,
            response: method.response.0,
            client_streams: method.client_streams,
            server_streams: method.server_streams,
        };
        Service {
            full_name: service.scope.full_name.clone(),
            declared: self.declared(&service.item, Target::Service),
            scope: (&service.scope).into(),
            methods: service.methods.iter().map(method).collect(),
            last_namespace: self.model.last_namespaces.get(&service.scope.file).cloned(),
            from_fbs: self.from_fbs,
        }
    }
}

fn word(constant: &Constant, scalar: Scalar) -> u64 {
    match (constant, scalar) {
        (&Constant::Float(value), Scalar::F32) => (value as f32).to_bits().into(),
        (&Constant::Float(value), _) => value.to_bits(),
        (&Constant::Integer(value), _) => value as u64,
        (&Constant::Bool(value), _) => value.into(),
        (Constant::Text(_) | Constant::EmptyVector, _) => 0,
    }
}

/// proto2 and `.fbs` allow `a_b` beside `aB`, and one key cannot serve both. Fields whose keys clash
/// go by their own names, which differ; if such a name is itself another's key, then all do.
fn separate_json_names(fields: &mut [Field]) {
    let clashes = |fields: &[Field], style: usize| -> HashSet<String> {
        let mut seen = HashSet::new();
        let names = fields.iter().map(|field| &field.json_names[style]);
        names.filter(|&name| !seen.insert(name)).cloned().collect()
    };
    for style in 0..3 {
        for all in [false, true] {
            let clashing = clashes(fields, style);
            for field in fields.iter_mut().filter(|_| !clashing.is_empty()) {
                if all || clashing.contains(&field.json_names[style]) {
                    field.json_names[style] = field.name.clone();
                }
            }
        }
    }
}

/// flatc refuses `a_length` beside a vector `a`, and an extension may come to have the name of a field.
/// So that there is an equivalent `.fbs`, the longer name, or the extension's, gains `_` until it is free.
fn separate_flatc_names(fields: &mut [Field]) {
    const OF_VECTOR: &[&str] = &["", "_length", "Length"];
    let reserved = OF_VECTOR.iter().map(|suffix| format!("{OVERFLOW_NAME}{suffix}"));
    let mut taken = Namespace::new(Variants::UNDERSCORES).reserving(reserved);
    let mut fields: Vec<_> = fields.iter_mut().filter(|field| field.place != Place::Overflow).collect();
    fields.sort_by_key(|field| (field.is_extension(), field.name.len()));
    for field in fields {
        let suffixes = match field.kind {
            _ if field.is_repeated() => OF_VECTOR,
            Kind::Bytes(_) => OF_VECTOR,
            Kind::String { .. } => &["", "_byte_vector", "ByteVector"],
            Kind::Number(_) | Kind::Message { .. } => &[""],
        };
        let name = &mut field.json_names[Style::Flatc as usize];
        *name = taken.claim_with(name, |name| Vec::from_iter(suffixes.iter().map(|it| [name, it].concat())));
    }
}

/// A type is well known by its name, and only if it has the fields that its JSON form needs.
fn well_known(message: &Message) -> Option<WellKnown> {
    let letter = |(position, field): (usize, &Field)| match (&field.kind, field.count) {
        _ if field.number != Some(position as u32 + 1) => '?',
        (_, Count::Map) => 'M',
        (Kind::String { .. }, Count::Many) => 'S',
        (_, Count::Many | Count::Exactly(_)) => 'L',
        (Kind::String { .. }, _) => 's',
        (Kind::Bytes(_), _) => 'b',
        (Kind::Message { .. }, _) => 'm',
        (Kind::Number(Number { enumeration: Some(_), .. }), _) => 'e',
        (Kind::Number(number), _) => match number.scalar {
            Scalar::Bool => 't',
            Scalar::I32 => 'i',
            Scalar::I64 => 'l',
            Scalar::F64 => 'd',
            _ => 'n',
        },
    };
    let name = message.full_name.strip_prefix("google.protobuf.")?;
    let signature: String = message.fields.iter().enumerate().map(letter).collect();
    Some(match (name, signature.as_str()) {
        ("Any", "sb") => WellKnown::Any,
        ("Duration", "li") => WellKnown::Duration,
        ("FieldMask", "S") => WellKnown::FieldMask,
        ("Timestamp", "li") => WellKnown::Timestamp,
        ("Value", "edstmm") => WellKnown::Value,
        ("Struct", "M")
        | ("ListValue", "L")
        | ("StringValue", "s")
        | ("BytesValue", "b")
        | ("BoolValue", "t") => WellKnown::Transparent,
        ("DoubleValue", "d") | ("Int64Value", "l") | ("Int32Value", "i") => WellKnown::Transparent,
        ("FloatValue" | "UInt64Value" | "UInt32Value", "n") => WellKnown::Transparent,
        _ => return None,
    })
}
