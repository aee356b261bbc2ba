//! What a binary schema holds, as plain data.

use crate::export::Gap;
use crate::model::Scalar;

#[derive(Default)]
pub(super) struct Schema {
    /// Tables and structs.
    pub objects: Vec<Object>,
    /// Enums and unions.
    pub enums: Vec<Enum>,
    pub services: Vec<Service>,
    pub identifier: String,
    pub extension: String,
    /// A position in `objects`.
    pub root: Option<usize>,
    /// A set of [`Feature`]s.
    pub features: u64,
    pub files: Vec<File>,
}

impl Schema {
    pub fn for_each_item(&mut self, mut visit: impl FnMut(&mut Item)) {
        for object in &mut self.objects {
            visit(&mut object.item);
            object.fields.iter_mut().for_each(|field| visit(&mut field.item));
        }
        for enumeration in &mut self.enums {
            visit(&mut enumeration.item);
            enumeration.members.iter_mut().for_each(|member| visit(&mut member.item));
        }
        for service in &mut self.services {
            visit(&mut service.item);
            service.calls.iter_mut().for_each(|call| visit(&mut call.item));
        }
    }
}

/// What not all of flatc's generators support.
#[derive(Clone, Copy)]
pub(super) enum Feature {
    Arrays = 1,
    UnionVectors = 2,
    OptionalScalars = 4,
    VectorAndStringDefaults = 8,
}

/// What every declaration has.
#[derive(Default)]
pub(super) struct Item {
    /// For a type or a service, this includes the namespace.
    pub name: String,
    /// Names and values. An attribute that is written without a value has "0".
    pub attributes: Vec<(String, String)>,
    pub doc_lines: Vec<String>,
}

impl Item {
    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|(name, _)| name == attribute)
    }
}

pub(super) struct Object {
    pub item: Item,
    pub file: String,
    pub is_struct: bool,
    /// A union is two fields: its tag and its value.
    pub fields: Vec<Field>,
    /// The unused slots of an exported table. They may be many, so each is a field only while it is written.
    pub gaps: Vec<Gap>,
    pub align: u32,
    pub size: u32,
}

#[derive(Default)]
pub(super) struct Field {
    pub item: Item,
    pub ty: Type,
    pub id: u16,
    /// In the vtable, or in the struct.
    pub offset: u16,
    /// The bytes that follow it in a struct.
    pub padding: u16,
    pub default_integer: i64,
    pub default_real: f64,
    pub deprecated: bool,
    pub required: bool,
    pub key: bool,
    pub optional: bool,
    pub offset64: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Type {
    pub kind: Kind,
    pub shape: Shape,
    /// A valid position: in [`Schema::objects`] for a [`Kind::Object`], or else in [`Schema::enums`].
    pub index: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    None,
    /// The tag of a union.
    Tag,
    /// A scalar, or an enum if the type has an `index`.
    Scalar(Scalar),
    String,
    Object,
    Union,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Shape {
    #[default]
    One,
    Vector,
    Array(u16),
    Vector64,
}

/// The format numbers kinds and shapes in one series. These are the shapes, and [`KINDS`] has the rest.
pub(super) const VECTOR: u64 = 14;
pub(super) const ARRAY: u64 = 17;
pub(super) const VECTOR64: u64 = 18;

pub(super) const KINDS: [(u64, Kind); 16] = [
    (0, Kind::None),
    (1, Kind::Tag),
    (2, Kind::Scalar(Scalar::Bool)),
    (3, Kind::Scalar(Scalar::I8)),
    (4, Kind::Scalar(Scalar::U8)),
    (5, Kind::Scalar(Scalar::I16)),
    (6, Kind::Scalar(Scalar::U16)),
    (7, Kind::Scalar(Scalar::I32)),
    (8, Kind::Scalar(Scalar::U32)),
    (9, Kind::Scalar(Scalar::I64)),
    (10, Kind::Scalar(Scalar::U64)),
    (11, Kind::Scalar(Scalar::F32)),
    (12, Kind::Scalar(Scalar::F64)),
    (13, Kind::String),
    (15, Kind::Object),
    (16, Kind::Union),
];

pub(super) struct Enum {
    pub item: Item,
    pub file: String,
    pub is_union: bool,
    pub underlying: Type,
    /// The values of an enum, or the members of a union including `NONE`.
    pub members: Vec<Member>,
}

#[derive(Default)]
pub(super) struct Member {
    pub item: Item,
    /// For bit flags the mask.
    pub value: i64,
    /// Only in a union.
    pub ty: Type,
}

pub(super) struct Service {
    pub item: Item,
    pub file: String,
    pub calls: Vec<Call>,
}

pub(super) struct Call {
    pub item: Item,
    /// Positions in [`Schema::objects`].
    pub request: usize,
    pub response: usize,
}

pub(super) struct File {
    pub path: String,
    pub includes: Vec<String>,
}

impl Schema {
    /// The full name of the definition that `ty` refers to, if it refers to one.
    pub fn name_of(&self, ty: Type) -> Option<&str> {
        let index = ty.index?;
        Some(if ty.kind == Kind::Object {
            &self.objects[index].item.name
        } else {
            &self.enums[index].item.name
        })
    }

    /// The table or the struct that `ty` refers to.
    pub fn object_of(&self, ty: Type) -> Option<&Object> {
        ty.index.filter(|_| ty.kind == Kind::Object).map(|index| &self.objects[index])
    }
}

impl Field {
    pub fn of_gap(gap: Gap) -> Self {
        Self {
            item: Item {
                name: gap.name(),
                attributes: vec![("deprecated".into(), "0".into())],
                doc_lines: Vec::new(),
            },
            ty: Type { kind: Kind::Scalar(Scalar::U8), ..Type::default() },
            id: gap.slot,
            offset: vtable_offset(gap.slot),
            deprecated: true,
            ..Self::default()
        }
    }
}

pub(super) fn vtable_offset(slot: u16) -> u16 {
    4 + 2 * slot
}

impl Object {
    /// Moves the fields of a table that was compiled without its `gaps` to the slots between those.
    pub fn leave_gaps(&mut self, gaps: Vec<Gap>) {
        let is_used = |slot: &u16| gaps.binary_search_by_key(slot, |gap| gap.slot).is_err();
        let slots: Vec<_> = (0..).filter(is_used).take(self.fields.len()).collect();
        for field in &mut self.fields {
            field.id = slots[usize::from(field.id)];
            field.offset = vtable_offset(field.id);
        }
        self.gaps = gaps;
    }

    pub fn fields_by_id(&self) -> Vec<&Field> {
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_by_key(|field| field.id);
        fields
    }
}
