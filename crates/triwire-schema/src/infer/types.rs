//! Chooses a type for each shape.
//!
//! A field can be a list or a map, and drops a `null`. An element of a list or a map can do neither, so there
//! those take a message that is marked as bare.

use std::collections::HashMap;

use triwire::internal::rules::json::choice;
use triwire::internal::rules::json::open::OTHERS;

use super::Language;
use super::draft::{Count, Field, Message, Scalar, Type};
use super::names::{self, TypeNames};
use super::shapes::{ObjectId, Shape, ShapeId, Shapes};
use crate::mapping::Bare;

/// Lists and maps that nest deeper are left for later, to spare the stack.
const DEEPEST_COLLECTION: usize = 64;

/// The root comes first, and each other message after one that uses it.
pub fn choose(shapes: &Shapes, root: ShapeId, anything: ShapeId, language: Language) -> Vec<Message> {
    let mut types = Types {
        shapes,
        anything,
        language,
        names: TypeNames::new(shapes, root),
        messages: Vec::new(),
        objects: HashMap::new(),
        pending: Vec::new(),
        elements: HashMap::new(),
        wrappers: HashMap::new(),
        depth: 0,
        stand_ins: Vec::new(),
    };
    let root = types.root(root);
    types.finish();
    in_order_of_use(types.messages, root)
}

/// What a type may be named after: the key that leads to it, and the message that has that key.
#[derive(Clone, Copy)]
struct Hint<'a> {
    word: &'a str,
    owner: &'a str,
}

struct Types<'a> {
    shapes: &'a Shapes,
    /// The shape for a value of any type.
    anything: ShapeId,
    language: Language,
    names: TypeNames,
    messages: Vec<Message>,
    objects: HashMap<ObjectId, usize>,
    /// The messages whose fields are still to be chosen.
    pending: Vec<(usize, ObjectId)>,
    /// The type of each shape that is an element. It is `None` while that type is being chosen.
    elements: HashMap<ShapeId, Option<Type>>,
    wrappers: HashMap<Vec<Field>, usize>,
    depth: usize,
    /// Empty messages that stand for the type of an element, which holds itself or lies too deep.
    stand_ins: Vec<(usize, ShapeId)>,
}

impl Types<'_> {
    fn root(&mut self, id: ShapeId) -> usize {
        let shape = &self.shapes[id];
        if let Some(object) =
            shape.object.filter(|&it| shape.is_only_object() && self.shapes[it].map.is_none())
        {
            return self.declare_object(object, names::ROOT.into());
        }
        let hint = Hint { word: "Items", owner: "" };
        let (bare, fields) = match (self.collection(shape, hint).filter(|_| !shape.null), self.language) {
            (Some(field), _) => (Bare::Collection, vec![field]),
            (None, Language::Fbs) => (Bare::FlexBuffer, vec![member("value", 1, Type::FlexBuffer)]),
            (None, Language::Proto) => (Bare::Choice, self.members(shape, hint)),
        };
        self.declare(names::ROOT.into(), Some(bare), fields)
    }

    /// Chooses all that was left for later.
    fn finish(&mut self) {
        let mut actual = HashMap::new();
        loop {
            if let Some((index, object)) = self.pending.pop() {
                self.messages[index].fields = self.fields(object, &self.messages[index].name.clone());
            } else if let Some((index, shape)) = self.stand_ins.pop() {
                let word = &self.messages[index].name.clone();
                actual.insert(Type::Message(index), self.element(shape, Hint { word, owner: "" }));
            } else {
                break;
            }
        }
        for field in self.messages.iter_mut().flat_map(|message| &mut message.fields) {
            field.ty = *actual.get(&field.ty).unwrap_or(&field.ty);
        }
    }

    fn fields(&mut self, object: ObjectId, owner: &str) -> Vec<Field> {
        let shapes = self.shapes;
        let field = |(number, (key, id)): (u32, &(String, ShapeId))| {
            let (shape, word) = (&self.shapes[*id], names::pascal_case(key));
            let hint = Hint { word: &word, owner };
            let (count, ty) = match self.collection(shape, hint) {
                Some(collection) => (collection.count, collection.ty),
                None => (Count::One, self.single(&Shape { null: false, ..shape.clone() }, hint)),
            };
            Field { key: key.clone(), number, count, ty, docs: shape.docs.clone() }
        };
        let mut fields: Vec<_> = (1..).zip(&shapes[object].fields).map(field).collect();
        if shapes[object].has_others {
            let count = if self.language == Language::Proto {
                Count::Map { has_integer_keys: false }
            } else {
                Count::One
            };
            let docs = "The members that no other field can hold.".into();
            fields.push(Field { count, docs, ..member(OTHERS, fields.len() as u32 + 1, self.any_json()) });
        }
        fields
    }

    /// The list or the map for `shape`, if it has no other kind of value but `null`.
    fn collection(&mut self, shape: &Shape, hint: Hint<'_>) -> Option<Field> {
        let map = shape.object.and_then(|object| self.shapes[object].map);
        let (key, count, elements) = match (shape.array, map) {
            _ if shape.kinds() != 1 => return None,
            (Some(elements), _) => ("items", Count::List, elements),
            (_, Some(map)) if self.language == Language::Proto => {
                ("entries", Count::Map { has_integer_keys: map.has_integer_keys }, map.values)
            }
            _ => return None,
        };
        let ty = self.element(elements, Hint { word: &names::singular(hint.word), ..hint });
        Some(Field { count, ..member(key, 1, ty) })
    }

    fn element(&mut self, id: ShapeId, hint: Hint<'_>) -> Type {
        let id = self.shapes.shape_id(id);
        match self.elements.get(&id) {
            Some(&Some(ty)) => return ty,
            None if self.depth < DEEPEST_COLLECTION => {}
            _ => {
                let index = self.declare(hint.word.into(), None, Vec::new());
                self.stand_ins.push((index, id));
                return Type::Message(index);
            }
        }
        self.elements.insert(id, None);
        self.depth += 1;
        let ty = self.single(&self.shapes[id], hint);
        self.depth -= 1;
        self.elements.insert(id, Some(ty));
        ty
    }

    /// The type for a single value of `shape`, which can hold `null` if the shape has it.
    fn single(&mut self, shape: &Shape, hint: Hint<'_>) -> Type {
        let is_map = shape.object.is_some_and(|object| self.shapes[object].map.is_some());
        let is_mixed = shape.null || shape.kinds() > 1 || numbers(shape).len() > 1;
        if shape.kinds() == 0 || self.language == Language::Fbs && (is_mixed || is_map) {
            return self.any_json();
        }
        if shape.time && !shape.string && !is_mixed && self.language == Language::Proto {
            return Type::Timestamp;
        }
        let members = self.members(shape, hint);
        let name = match &members[..] {
            [only] if !shape.null => return only.ty,
            [only] => format!("Nullable{}", self.name_of(only.ty)),
            [a, b] if shape.array.is_none() && shape.object.is_none() && !shape.null => {
                format!("{}Or{}", self.name_of(a.ty), self.name_of(b.ty))
            }
            _ => format!("{}Value", hint.word),
        };
        self.wrapper(&name, Bare::Choice, members)
    }

    /// A member of a choice for each kind of value.
    fn members(&mut self, shape: &Shape, hint: Hint<'_>) -> Vec<Field> {
        let scalar = |name, number, scalar| member(name, number, Type::Scalar(scalar));
        let mut members: Vec<_> =
            shape.bool.then(|| scalar("bool_value", choice::BOOL, Scalar::Bool)).into_iter().collect();
        members.extend(numbers(shape).into_iter().map(|number| match number {
            Scalar::Double => scalar("double_value", choice::FLOAT, number),
            Scalar::Uint64 => scalar("unsigned_value", choice::UNSIGNED, number),
            _ => scalar("integer_value", choice::SIGNED, number),
        }));
        members.extend(
            (shape.string || shape.time).then(|| scalar("string_value", choice::STRING, Scalar::String)),
        );
        if let Some(array) = shape.array {
            let list = self.wrapped(&Shape { array: Some(array), ..Shape::default() }, hint);
            members.extend(list.map(|ty| member("array_value", choice::ARRAY, ty)));
        }
        if let Some(object) = shape.object {
            let map = self.wrapped(&Shape { object: Some(object), ..Shape::default() }, hint);
            members.push(member(
                "object_value",
                choice::OBJECT,
                map.unwrap_or_else(|| self.object(object, hint)),
            ));
        }
        members
    }

    /// A message around the list or the map that holds `shape`.
    fn wrapped(&mut self, shape: &Shape, hint: Hint<'_>) -> Option<Type> {
        let field = self.collection(shape, hint)?;
        let name = self.name_of(field.ty) + if field.count == Count::List { "List" } else { "Map" };
        Some(self.wrapper(&name, Bare::Collection, vec![field]))
    }

    fn object(&mut self, object: ObjectId, hint: Hint<'_>) -> Type {
        Type::Message(self.objects.get(&self.shapes.object_id(object)).copied().unwrap_or_else(|| {
            let given = self.shapes[object].name.as_deref().map(names::pascal_case);
            let name = self.names.take(given.as_deref().unwrap_or(hint.word), hint.owner);
            self.declare_object(object, name)
        }))
    }

    /// The type that holds any JSON value.
    fn any_json(&mut self) -> Type {
        match self.language {
            Language::Proto => self.element(self.anything, Hint { word: "Json", owner: "" }),
            Language::Fbs => {
                self.wrapper("Json", Bare::FlexBuffer, vec![member("value", 1, Type::FlexBuffer)])
            }
        }
    }

    /// Declares a bare message with these fields, or reuses one that has the same.
    fn wrapper(&mut self, name: &str, bare: Bare, fields: Vec<Field>) -> Type {
        let index = self.wrappers.get(&fields).copied().unwrap_or_else(|| {
            let name = self.names.take(name, "");
            self.declare(name, Some(bare), fields.clone())
        });
        self.wrappers.insert(fields, index);
        Type::Message(index)
    }

    fn declare_object(&mut self, object: ObjectId, name: String) -> usize {
        let index = self.declare(name, self.shapes[object].has_others.then_some(Bare::Open), Vec::new());
        self.objects.insert(self.shapes.object_id(object), index);
        self.pending.push((index, object));
        index
    }

    fn declare(&mut self, name: String, bare: Option<Bare>, fields: Vec<Field>) -> usize {
        self.messages.push(Message { name, bare, fields });
        self.messages.len() - 1
    }

    fn name_of(&self, ty: Type) -> String {
        match ty {
            Type::Scalar(scalar) => format!("{scalar:?}"),
            Type::FlexBuffer => "Value".into(),
            Type::Timestamp => "Timestamp".into(),
            Type::Message(index) => self.messages[index].name.clone(),
        }
    }
}

fn member(key: &str, number: u32, ty: Type) -> Field {
    Field { key: key.into(), number, count: Count::One, ty, docs: String::new() }
}

/// The fewest types that hold its numbers exactly.
fn numbers(shape: &Shape) -> Vec<Scalar> {
    /// Later data may be larger than the sample, so only integers below this get a type of 32 bits.
    const SMALL: i128 = 1 << 24;
    const EXACT_IN_A_DOUBLE: i128 = 1 << 53;
    let (least, greatest) = shape.integers.unwrap_or_default();
    let (size, is_signed) = (greatest.max(-least), least < 0);
    let integers: &[Scalar] = match (is_signed, greatest > i64::MAX.into()) {
        _ if shape.integers.is_none() || shape.float && size <= EXACT_IN_A_DOUBLE => &[],
        (true, true) => &[Scalar::Sint64, Scalar::Uint64],
        (false, true) => &[Scalar::Uint64],
        (true, _) if size < SMALL => &[Scalar::Sint32],
        (true, _) => &[Scalar::Sint64],
        _ if size < SMALL => &[Scalar::Int32],
        _ => &[Scalar::Int64],
    };
    integers.iter().copied().chain(shape.float.then_some(Scalar::Double)).collect()
}

/// Depth first, so that each type stands near its first use.
fn in_order_of_use(messages: Vec<Message>, root: usize) -> Vec<Message> {
    let mut left: Vec<_> = messages.into_iter().map(Some).collect();
    let (mut ordered, mut positions, mut pending) = (Vec::new(), HashMap::new(), vec![root]);
    while let Some(index) = pending.pop() {
        let Some(message) = left[index].take() else { continue };
        let used = message.fields.iter().rev().map(|field| field.ty);
        pending.extend(used.filter_map(|ty| if let Type::Message(index) = ty { Some(index) } else { None }));
        positions.insert(index, ordered.len());
        ordered.push(message);
    }
    for field in ordered.iter_mut().flat_map(|message| &mut message.fields) {
        if let Type::Message(index) = &mut field.ty {
            *index = positions[index];
        }
    }
    ordered
}
