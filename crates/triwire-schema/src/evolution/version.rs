//! One version of a schema: its mapping, and the little that only its model knows.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::mapping::{Mapping, Message};
use crate::model::{self, Constant, Model, Peer, SourceId, Sources, Span};
use crate::roots::natural_roots;

pub struct Version {
    pub mapping: Mapping,
    /// Beside [`Mapping::messages`].
    pub(super) types: Vec<DeclaredType>,
    /// Beside [`Mapping::enums`].
    pub(super) enums: Vec<DeclaredEnum>,
    pub(super) root_type: Option<usize>,
    pub(super) roots: Vec<usize>,
    pub(super) calls: Vec<Call>,
    /// The names by which they are imported.
    pub(super) files: HashSet<String>,
    by_name: HashMap<String, usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: Arc<str>,
    pub line: usize,
}

/// A declaration.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub location: Location,
    pub name: String,
}

/// A method of a service.
pub(super) struct Call {
    pub site: Site,
    /// The name of its file, unless that was asked for.
    pub import: Option<String>,
    /// As declared. Those of flatc's Go and Java follow from it.
    pub path: String,
    /// Only the text of a `.fbs` tells it.
    pub cpp_path: Option<String>,
    /// Of the request and of the response.
    pub types: [usize; 2],
    pub streams: [bool; 2],
}

pub(super) struct DeclaredType {
    location: Location,
    /// It is in a file that was asked for, and not in an import.
    pub is_own: bool,
    pub reserved: Reserved,
    /// By their names in the mapping.
    fields: HashMap<String, DeclaredField>,
}

struct DeclaredField {
    location: Location,
    default_text: Vec<u8>,
}

pub(super) struct DeclaredEnum {
    location: Location,
    values: Vec<Location>,
    pub reserved: Reserved,
    pub word_of: HashMap<String, u64>,
    /// The name that is printed.
    pub name_of: HashMap<u64, String>,
    /// From its least value to its greatest.
    pub span: RangeInclusive<i128>,
}

/// Ranges that are in order and do not overlap.
#[derive(Default)]
pub(super) struct Reserved(Vec<RangeInclusive<i64>>);

impl Version {
    pub fn new(model: &Model) -> Self {
        let (mapping, mut lines) = (Mapping::new(model), Lines::new(&model.sources));
        let own = model.input_set();
        let mut types: Vec<_> =
            model.messages.iter().map(|it| lines.message(it, own.contains(&it.scope.file))).collect();
        types.extend(model.unions.iter().map(|union| lines.union(union)));
        for extension in &model.extensions {
            let name = format!("[{}]", extension.scope.full_name);
            types[extension.extends.0].fields.insert(name, lines.field(&extension.field));
        }
        let methods = model.services.iter().flat_map(|it| it.methods.iter().map(move |method| (it, method)));
        let calls = methods.map(|(service, method)| Call {
            site: Site {
                location: lines.locate(method.item.span),
                name: format!("{}.{}", service.scope.full_name, method.item.name),
            },
            import: (!own.contains(&service.scope.file)).then(|| model[service.scope.file].name.clone()),
            path: Peer::Declared.path(model, service, method),
            cpp_path: model
                .last_namespaces
                .get(&service.scope.file)
                .map(|_| Peer::Cpp.path(model, service, method)),
            types: [method.request.0, method.response.0],
            streams: [method.client_streams, method.server_streams],
        });
        Self {
            calls: calls.collect(),
            types,
            enums: model.enums.iter().map(|declared| lines.enumeration(declared)).collect(),
            root_type: model.root_type().map(|root| root.0),
            roots: natural_roots(model, &mapping),
            files: model.files.iter().map(|file| file.name.clone()).collect(),
            by_name: mapping.messages.iter().map(|message| message.full_name.clone()).zip(0..).collect(),
            mapping,
        }
    }

    /// The position of the message, table, struct or union that has this full name.
    pub fn find(&self, full_name: &str) -> Option<usize> {
        self.by_name.get(full_name).copied()
    }

    pub fn message(&self, ty: usize) -> &Message {
        &self.mapping.messages[ty]
    }

    /// The default of a string or of bytes.
    pub fn default_text(&self, ty: usize, field: &str) -> &[u8] {
        &self.types[ty].fields[field].default_text
    }

    pub(super) fn type_site(&self, ty: usize) -> Site {
        Site { location: self.types[ty].location.clone(), name: self.message(ty).full_name.clone() }
    }

    pub(super) fn field_site(&self, ty: usize, field: &str) -> Site {
        let name = format!("{}.{field}", self.message(ty).full_name);
        Site { location: self.types[ty].fields[field].location.clone(), name }
    }

    pub(super) fn enum_site(&self, index: usize) -> Site {
        let name = self.mapping.enums[index].full_name.clone();
        Site { location: self.enums[index].location.clone(), name }
    }

    pub(super) fn value_site(&self, index: usize, position: usize) -> Site {
        let declared = &self.mapping.enums[index];
        let name = format!("{}.{}", declared.full_name, declared.values[position].0);
        Site { location: self.enums[index].values[position].clone(), name }
    }
}

impl Reserved {
    fn new(reserved: &model::Reserved) -> Self {
        let mut ranges = reserved.numbers.clone();
        ranges.sort_by_key(|range| *range.start());
        Self(ranges)
    }

    pub fn contains(&self, number: i64) -> bool {
        let first = self.0.partition_point(|range| *range.end() < number);
        self.0.get(first).is_some_and(|range| range.contains(&number))
    }
}

/// Turns the spans of declarations into files and lines.
struct Lines<'a> {
    sources: &'a Sources,
    /// Each source's path, and where its lines end.
    known: HashMap<SourceId, (Arc<str>, Vec<usize>)>,
}

impl<'a> Lines<'a> {
    fn new(sources: &'a Sources) -> Self {
        Self { sources, known: HashMap::new() }
    }

    fn locate(&mut self, span: Span) -> Location {
        let (file, ends) = self.known.entry(span.source).or_insert_with(|| {
            let text = self.sources.text(span.source);
            let end = if text.contains(&b'\n') { b'\n' } else { b'\r' };
            (self.sources.path(span.source).into(), (0..text.len()).filter(|&at| text[at] == end).collect())
        });
        Location { file: file.clone(), line: 1 + ends.partition_point(|&end| end < span.start as usize) }
    }

    fn message(&mut self, message: &model::Message, is_own: bool) -> DeclaredType {
        DeclaredType {
            location: self.locate(message.item.span),
            is_own,
            reserved: Reserved::new(&message.reserved),
            fields: message.fields.iter().map(|field| (field.item.name.clone(), self.field(field))).collect(),
        }
    }

    fn field(&mut self, field: &model::Field) -> DeclaredField {
        let default_text =
            if let Some(Constant::Text(text)) = &field.default { text.clone() } else { vec![] };
        DeclaredField { location: self.locate(field.item.span), default_text }
    }

    fn union(&mut self, union: &model::Union) -> DeclaredType {
        let location = self.locate(union.item.span);
        let fields = union.members.iter().map(|model::UnionMember { item, .. }| {
            (item.name.clone(), DeclaredField { location: self.locate(item.span), default_text: vec![] })
        });
        DeclaredType { location, is_own: false, reserved: Reserved::default(), fields: fields.collect() }
    }

    fn enumeration(&mut self, declared: &model::Enum) -> DeclaredEnum {
        let numbers = || declared.values.iter().map(|value| value.number);
        let named = || declared.values.iter().map(|value| (value.item.name.clone(), value.number as u64));
        DeclaredEnum {
            location: self.locate(declared.item.span),
            values: declared.values.iter().map(|value| self.locate(value.item.span)).collect(),
            reserved: Reserved::new(&declared.reserved),
            word_of: named().collect(),
            name_of: named().rev().map(|(name, word)| (word, name)).collect(),
            span: numbers().min().unwrap_or(0)..=numbers().max().unwrap_or(0),
        }
    }
}
