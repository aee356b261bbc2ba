//! What may stand at each place in the JSON: a graph, in which merged nodes forward to each other.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use triwire::internal::Result;
use triwire::{Error, ErrorKind};

/// An object with more keys is a map, so every field has a FlatBuffers slot of its own.
const MOST_FIELDS: usize = 1000;
const MOST_SHAPES: usize = 1_000_000;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ShapeId(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectId(usize);

/// The kinds of value that one place may have.
#[derive(Clone, Default)]
pub struct Shape {
    pub null: bool,
    pub bool: bool,
    /// The least and the greatest.
    pub integers: Option<(i128, i128)>,
    pub float: bool,
    pub string: bool,
    /// A string that a Timestamp prints unchanged. Once there is any other string, this no longer matters.
    pub time: bool,
    /// The shape of its elements.
    pub array: Option<ShapeId>,
    pub object: Option<ObjectId>,
    /// The serial number of the latest object of the sample that had this as a member.
    pub last_in: u64,
    pub docs: String,
}

#[derive(Default)]
pub struct Object {
    /// In the order in which they were first seen. A map has none.
    pub fields: Vec<(String, ShapeId)>,
    positions: HashMap<String, usize>,
    pub map: Option<Map>,
    /// How many objects of the sample it stands for, and their members in all.
    pub instances: u64,
    pub members: u64,
    /// As a JSON Schema gives it.
    pub name: Option<String>,
    /// It may have members that its fields cannot hold.
    pub has_others: bool,
}

#[derive(Clone, Copy)]
pub struct Map {
    pub values: ShapeId,
    /// Every key is an integer, spelled as it would be printed.
    pub has_integer_keys: bool,
}

#[derive(Default)]
pub struct Shapes {
    shapes: Forest<Shape>,
    objects: Forest<Object>,
    /// The pairs that are still to be merged. A list, since the graph may be deeper than the stack.
    pending: Vec<(ShapeId, ShapeId)>,
    pub has_nul_key: bool,
}

impl Shape {
    /// Which of bool, number, string, array and object it may be.
    pub fn kind_set(&self) -> u8 {
        let has_number = self.integers.is_some() || self.float;
        let kinds =
            [self.bool, has_number, self.string || self.time, self.array.is_some(), self.object.is_some()];
        kinds.into_iter().fold(0, |set, has| set << 1 | u8::from(has))
    }

    pub fn kinds(&self) -> u32 {
        self.kind_set().count_ones()
    }

    pub fn is_only_object(&self) -> bool {
        self.object.is_some() && self.kinds() == 1 && !self.null
    }

    pub fn add_integers(&mut self, (least, greatest): (i128, i128)) {
        let (low, high) = self.integers.unwrap_or((least, greatest));
        self.integers = Some((low.min(least), high.max(greatest)));
    }
}

impl Object {
    pub fn field(&self, key: &str) -> Option<ShapeId> {
        self.position(key).map(|position| self.fields[position].1)
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.positions.get(key).copied()
    }

    /// Whether a new key can be a field. If not, adding it makes the object a map.
    pub fn has_room_for(&self, key: &str) -> bool {
        self.fields.len() < MOST_FIELDS && can_name_a_field(key)
    }

    /// The shapes of its values.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = (&str, ShapeId)> {
        let fields = self.fields.iter().map(|(key, shape)| (key.as_str(), *shape));
        fields.chain(self.map.map(|map| ("", map.values)))
    }
}

impl Shapes {
    pub fn new_shape(&mut self) -> ShapeId {
        ShapeId(self.shapes.add())
    }

    pub fn len(&self) -> usize {
        self.shapes.nodes.len()
    }

    pub fn check_size(&self) -> Result<()> {
        let cause =
            format_args!("the JSON has more distinct places than the limit of {MOST_SHAPES} for a schema");
        if self.len() > MOST_SHAPES { Err(Error::new(ErrorKind::InvalidValue, cause)) } else { Ok(()) }
    }

    /// The id that stands for a shape and for all that it was merged with.
    pub fn shape_id(&self, id: ShapeId) -> ShapeId {
        ShapeId(self.shapes.root(id.0))
    }

    /// As [`Shapes::shape_id`].
    pub fn object_id(&self, id: ObjectId) -> ObjectId {
        ObjectId(self.objects.root(id.0))
    }

    /// Lets `shape` be an array, and returns the shape of its elements.
    pub fn elements(&mut self, shape: ShapeId) -> ShapeId {
        let elements = self[shape].array.unwrap_or_else(|| self.new_shape());
        *self[shape].array.insert(elements)
    }

    /// Lets `shape` be an object.
    pub fn object(&mut self, shape: ShapeId) -> ObjectId {
        let object = self[shape].object.unwrap_or_else(|| ObjectId(self.objects.add()));
        *self[shape].object.insert(object)
    }

    /// Lets `object` have `key`, and returns the shape of its value.
    pub fn member(&mut self, object: ObjectId, key: &str) -> ShapeId {
        let known = self.find_member(object, key);
        known.unwrap_or_else(|| {
            let shape = self.new_shape();
            self.add_member(object, key, shape);
            shape
        })
    }

    /// Lets `object` have `key`, with values of `shape`.
    pub fn add_member(&mut self, object: ObjectId, key: &str, shape: ShapeId) {
        self.put(object, key, shape);
        self.settle();
    }

    /// Lets `object` have any key.
    pub fn make_map(&mut self, object: ObjectId) {
        self.fold(object);
        self.settle();
    }

    /// A shape that holds every JSON value exactly.
    pub fn anything(&mut self) -> ShapeId {
        let id = self.new_shape();
        let (integers, array) = (Some((i64::MIN.into(), u64::MAX.into())), Some(id));
        self[id] =
            Shape { null: true, bool: true, integers, float: true, string: true, array, ..Shape::default() };
        let object = self.object(id);
        self[object].map = Some(Map { values: id, has_integer_keys: false });
        id
    }

    pub fn merge_objects(&mut self, a: ObjectId, b: ObjectId) {
        self.join(a, b);
        self.settle();
    }

    fn find_member(&mut self, object: ObjectId, key: &str) -> Option<ShapeId> {
        self.has_nul_key |= key.contains('\0');
        let Some(map) = &mut self[object].map else { return self[object].field(key) };
        map.has_integer_keys = map.has_integer_keys && is_integer(key);
        Some(map.values)
    }

    fn put(&mut self, id: ObjectId, key: &str, shape: ShapeId) {
        if let Some(known) = self.find_member(id, key) {
            return self.pending.push((known, shape));
        }
        let object = &mut self[id];
        let has_room = object.has_room_for(key);
        object.positions.insert(key.into(), object.fields.len());
        object.fields.push((key.into(), shape));
        if !has_room {
            self.fold(id);
        }
    }

    fn fold(&mut self, id: ObjectId) -> Map {
        if let Some(map) = self[id].map {
            return map;
        }
        let (values, fields) = (self.new_shape(), std::mem::take(&mut self[id].fields));
        let has_integer_keys = fields.iter().all(|(key, _)| is_integer(key));
        self.pending.extend(fields.into_iter().rev().map(|(_, shape)| (values, shape)));
        self[id].positions = HashMap::new();
        *self[id].map.insert(Map { values, has_integer_keys })
    }

    fn settle(&mut self) {
        while let Some((id, other)) = self.pending.pop() {
            let Some(other) = self.shapes.join(id.0, other.0) else { continue };
            let shape = &mut self[id];
            shape.null |= other.null;
            shape.bool |= other.bool;
            shape.float |= other.float;
            shape.string |= other.string;
            shape.time |= other.time;
            other.integers.into_iter().for_each(|range| shape.add_integers(range));
            let (arrays, objects) = (shape.array.zip(other.array), shape.object.zip(other.object));
            (shape.array, shape.object) = (shape.array.or(other.array), shape.object.or(other.object));
            self.pending.extend(arrays);
            objects.into_iter().for_each(|(a, b)| self.join(a, b));
        }
    }

    fn join(&mut self, id: ObjectId, other: ObjectId) {
        let Some(other) = self.objects.join(id.0, other.0) else { return };
        let object = &mut self[id];
        object.instances += other.instances;
        object.members += other.members;
        if let Some(theirs) = other.map {
            let ours = self.fold(id);
            self[id].map =
                Some(Map { has_integer_keys: ours.has_integer_keys && theirs.has_integer_keys, ..ours });
            self.pending.push((ours.values, theirs.values));
        }
        other.fields.into_iter().for_each(|(key, shape)| self.put(id, &key, shape));
    }
}

fn is_integer(key: &str) -> bool {
    let digits = key.strip_prefix('-').unwrap_or(key);
    key == "0" || digits.starts_with(|first| matches!(first, '1'..='9')) && key.parse::<i64>().is_ok()
}

/// Whether a schema can give the key to a field, and stay readable.
fn can_name_a_field(key: &str) -> bool {
    (1..=200).contains(&key.len())
        && !key.contains(char::is_control)
        && !(key.starts_with('[') && key.ends_with(']'))
}

/// Nodes that can be merged, after which either position stands for both.
#[derive(Default)]
struct Forest<T> {
    nodes: Vec<T>,
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl<T: Default> Forest<T> {
    fn add(&mut self) -> usize {
        self.parents.push(self.nodes.len());
        self.sizes.push(1);
        self.nodes.push(T::default());
        self.nodes.len() - 1
    }

    fn root(&self, mut index: usize) -> usize {
        while self.parents[index] != index {
            index = self.parents[index];
        }
        index
    }

    /// Keeps the node of `a` for both, and returns that of `b` unless they were one already.
    fn join(&mut self, a: usize, b: usize) -> Option<T> {
        let (a, b) = (self.root(a), self.root(b));
        let other = (a != b).then(|| std::mem::take(&mut self.nodes[b]))?;
        // The smaller tree goes under the larger, which keeps every path short.
        let (large, small) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
        self.nodes.swap(a, large);
        self.parents[small] = large;
        self.sizes[large] += self.sizes[small];
        Some(other)
    }
}

macro_rules! index {
    ($id:ty => $forest:ident: $node:ty) => {
        impl Index<$id> for Shapes {
            type Output = $node;
            #[inline(always)]
            fn index(&self, id: $id) -> &$node {
                &self.$forest.nodes[self.$forest.root(id.0)]
            }
        }

        impl IndexMut<$id> for Shapes {
            #[inline(always)]
            fn index_mut(&mut self, id: $id) -> &mut $node {
                let root = self.$forest.root(id.0);
                &mut self.$forest.nodes[root]
            }
        }
    };
}

index!(ShapeId => shapes: Shape);
index!(ObjectId => objects: Object);
