//! Turns a [`Schema`] into a FlatBuffer.

use triwire::Limits;
use triwire::internal::Result;
use triwire::internal::flatbuffers::Builder;
use triwire::internal::mem::window::Window;
use triwire::internal::simd::Baseline;

use super::reflection::{
    ARRAY, Call, Enum, Field, File, Item, KINDS, Kind, Member, Object, Schema, Service, Shape, Type, VECTOR,
    VECTOR64,
};
use super::slots::{self, IDENTIFIER, Layout, Slot};

pub(super) fn encode(schema: &Schema, size_prefixed: bool) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = Writer {
        schema,
        builder: Builder::new(&mut bytes, &const { Limits::new() }),
        links: vec![Vec::new(); schema.objects.len()],
    };
    let root = writer.builder.start(size_prefixed, Some(IDENTIFIER));
    writer.write(root, &Tree(schema).root());
    writer.builder.finish()?;
    drop(writer);
    Ok(bytes)
}

enum Node<'a> {
    Absent,
    Number(u64),
    Text(&'a str),
    List(Vec<Node<'a>>),
    Table(&'static Layout, Vec<(Slot, Node<'a>)>),
    /// The table of the object at this position, which readers compare by its address. Its nodes are made
    /// only as it is written, since they take many times its size.
    Object(usize),
    /// A further offset to an object's table. Offsets lead forward, so it must be written before the table.
    Link(usize),
}

struct Writer<'a> {
    schema: &'a Schema,
    builder: Builder<'a>,
    /// For each object, the positions of the offsets that are to point at its table once that is written.
    links: Vec<Vec<usize>>,
}

impl Writer<'_> {
    /// Writes what the offset in `gap` leads to.
    fn write(&mut self, gap: usize, node: &Node<'_>) {
        match node {
            Node::Absent | Node::Number(_) => {}
            Node::Text(text) => {
                self.builder.string(Baseline, gap, Window::new(text.as_bytes(), 0..text.len() as u32));
            }
            Node::List(nodes) => {
                self.builder.start_vector(gap, nodes.len(), 4);
                let gaps = (self.builder.gaps(nodes.len())..).step_by(4);
                gaps.zip(nodes).for_each(|(gap, node)| self.write(gap, node));
            }
            Node::Table(layout, fields) => self.table(gap, layout, fields),
            Node::Object(index) => {
                self.builder.align(0, 4);
                self.links[*index].iter().for_each(|&link| self.builder.link(link));
                let object = &self.schema.objects[*index];
                let unused: Vec<_> = object.gaps.iter().copied().map(Field::of_gap).collect();
                self.write(gap, &Tree(self.schema).object(object, &unused));
            }
            Node::Link(index) => self.links[*index].push(gap),
        }
    }

    fn table(&mut self, gap: usize, layout: &'static Layout, fields: &[(Slot, Node<'_>)]) {
        let table = self.builder.start_table(gap, layout.slots[0].size.into());
        let (mut stored, mut gaps) = (0, vec![0; fields.len()]);
        for (bit, slot) in layout.slots.iter().enumerate() {
            let Some(position) = fields.iter().position(|(it, _)| it.index == slot.index) else { continue };
            match fields[position].1 {
                Node::Absent => continue,
                Node::Number(word) if word == slot.default => continue,
                Node::Number(word) => self.builder.out.put_first(word.to_le_bytes(), slot.size.into()),
                _ => gaps[position] = self.builder.gaps(1),
            }
            stored |= 1 << bit;
        }
        self.builder.end_table(table, &layout.ty, stored);
        gaps.into_iter().zip(fields).for_each(|(gap, (_, node))| self.write(gap, node));
    }
}

/// Makes the nodes of a schema.
#[derive(Clone, Copy)]
struct Tree<'a>(&'a Schema);

impl<'a> Tree<'a> {
    fn root(self) -> Node<'a> {
        use slots::schema::*;
        let schema = self.0;
        let fields = vec![
            (ADVANCED_FEATURES, number(schema.features)),
            (FILE_IDENT, Node::Text(&schema.identifier)),
            (FILE_EXT, Node::Text(&schema.extension)),
            (ROOT_TABLE, schema.root.map_or(Node::Absent, Node::Link)),
            (SERVICES, list(&schema.services, service)),
            (FBS_FILES, list(&schema.files, file)),
            (ENUMS, list(&schema.enums, |it| self.enumeration(it))),
            (OBJECTS, list(0..schema.objects.len(), Node::Object)),
        ];
        Node::Table(&LAYOUT, fields)
    }

    fn object(self, object: &'a Object, unused: &'a [Field]) -> Node<'a> {
        use slots::object::*;
        let mut fields: Vec<_> = object.fields.iter().chain(unused).collect();
        fields.sort_by_key(|field| &field.item.name);
        let fields = [
            (FIELDS, list(fields, |it| self.field(it))),
            (IS_STRUCT, number(object.is_struct)),
            (MINALIGN, number(object.align)),
            (BYTESIZE, number(object.size)),
            (DECLARATION_FILE, Node::Text(&object.file)),
        ];
        declaration(&LAYOUT, &object.item, [NAME, ATTRIBUTES, DOCUMENTATION], fields)
    }

    fn field(self, field: &'a Field) -> Node<'a> {
        use slots::field::*;
        let fields = [
            (TYPE, self.ty(field.ty)),
            (ID, number(field.id)),
            (OFFSET, number(field.offset)),
            (PADDING, number(field.padding)),
            (DEFAULT_INTEGER, number(field.default_integer as u64)),
            (DEFAULT_REAL, number(field.default_real.to_bits())),
            (DEPRECATED, number(field.deprecated)),
            (REQUIRED, number(field.required)),
            (KEY, number(field.key)),
            (OPTIONAL, number(field.optional)),
            (OFFSET64, number(field.offset64)),
        ];
        declaration(&LAYOUT, &field.item, [NAME, ATTRIBUTES, DOCUMENTATION], fields)
    }

    fn ty(self, ty: Type) -> Node<'a> {
        use slots::ty::*;
        let ((code, size), none) = (code_and_size(ty.kind), code_and_size(Kind::None));
        let inline = self.0.object_of(ty).filter(|it| it.is_struct).map_or(size, |it| it.size.into());
        let (base, element, length) = match ty.shape {
            Shape::One => ((code, size), none, 0),
            Shape::Vector => ((VECTOR, 4), (code, inline), 0),
            // In arrays and 64-bit vectors, flatc states the size of an offset for an element that is a
            // struct.
            Shape::Array(length) => ((ARRAY, 4), (code, size), length),
            Shape::Vector64 => ((VECTOR64, 8), (code, size), 0),
        };
        let fields = vec![
            (BASE_TYPE, number(base.0)),
            (BASE_SIZE, number(base.1)),
            (ELEMENT, number(element.0)),
            (ELEMENT_SIZE, number(element.1)),
            (FIXED_LENGTH, number(length)),
            (INDEX, ty.index.map_or(Node::Absent, |index| number(index as u64))),
        ];
        Node::Table(&LAYOUT, fields)
    }

    fn enumeration(self, declared: &'a Enum) -> Node<'a> {
        use slots::enumeration::*;
        let fields = [
            (VALUES, list(&declared.members, |it| self.member(it))),
            (IS_UNION, number(declared.is_union)),
            (UNDERLYING_TYPE, self.ty(declared.underlying)),
            (DECLARATION_FILE, Node::Text(&declared.file)),
        ];
        declaration(&LAYOUT, &declared.item, [NAME, ATTRIBUTES, DOCUMENTATION], fields)
    }

    fn member(self, member: &'a Member) -> Node<'a> {
        use slots::member::*;
        let fields = [(VALUE, number(member.value as u64)), (UNION_TYPE, self.ty(member.ty))];
        declaration(&LAYOUT, &member.item, [NAME, ATTRIBUTES, DOCUMENTATION], fields)
    }
}

fn code_and_size(kind: Kind) -> (u64, u64) {
    let size = match kind {
        Kind::None | Kind::Tag => 1,
        Kind::Scalar(scalar) => scalar.size() as u64,
        Kind::String | Kind::Object | Kind::Union => 4,
    };
    (KINDS.iter().find(|&&(_, it)| it == kind).map_or(0, |&(code, _)| code), size)
}

fn service(service: &Service) -> Node<'_> {
    use slots::service::*;
    let fields = [(CALLS, list(&service.calls, call)), (DECLARATION_FILE, Node::Text(&service.file))];
    declaration(&LAYOUT, &service.item, [NAME, ATTRIBUTES, DOCUMENTATION], fields)
}

fn call(call: &Call) -> Node<'_> {
    use slots::call::*;
    let fields = [(REQUEST, Node::Link(call.request)), (RESPONSE, Node::Link(call.response))];
    declaration(&LAYOUT, &call.item, [NAME, ATTRIBUTES, DOCUMENTATION], fields)
}

fn file(file: &File) -> Node<'_> {
    use slots::file::*;
    let includes = list(&file.includes, |path| Node::Text(path));
    Node::Table(&LAYOUT, vec![(FILENAME, Node::Text(&file.path)), (INCLUDED_FILENAMES, includes)])
}

fn attribute((key, value): &(String, String)) -> Node<'_> {
    use slots::attribute::*;
    Node::Table(&LAYOUT, vec![(KEY, Node::Text(key)), (VALUE, Node::Text(value))])
}

/// A table with the name, the attributes and the comment of `item`, and with the fields in `others`.
fn declaration<'a>(
    layout: &'static Layout,
    item: &'a Item,
    [name, attributes, docs]: [Slot; 3],
    others: impl IntoIterator<Item = (Slot, Node<'a>)>,
) -> Node<'a> {
    let mut fields = vec![(name, Node::Text(&item.name))];
    if !item.attributes.is_empty() {
        fields.push((attributes, list(&item.attributes, attribute)));
    }
    if !item.doc_lines.is_empty() {
        fields.push((docs, list(&item.doc_lines, |line| Node::Text(line))));
    }
    fields.extend(others);
    Node::Table(layout, fields)
}

fn number<'a>(word: impl Into<u64>) -> Node<'a> {
    Node::Number(word.into())
}

fn list<'a, T>(items: impl IntoIterator<Item = T>, node: impl FnMut(T) -> Node<'a>) -> Node<'a> {
    Node::List(items.into_iter().map(node).collect())
}
