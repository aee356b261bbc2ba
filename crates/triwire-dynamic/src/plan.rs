//! A schema made ready to run: where each field lies in a record.

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use triwire_schema::mapping::{
    self, Content, Count, EnumValue, Field, Form, Kind, Mapping, Presence, Style, WellKnown,
};

use crate::names::Names;

pub struct Plan {
    pub mapping: Mapping,
    layouts: Vec<Layout>,
    by_name: HashMap<String, usize>,
    /// For each enum, the position of the first name of each number.
    enum_values: Vec<HashMap<u64, usize>>,
    /// Whether a message may hold another inside bytes.
    pub has_inner_messages: bool,
    names: OnceLock<Names>,
}

/// A message is a *block* of words: a presence bit for each field, then the fields' values.
///
/// After the last field comes one more bit and word, for the list of unknown Protobuf fields.
pub struct Layout {
    pub shape: BlockShape,
    pub cells: Vec<Cell>,
    pub unknown: Cell,
    /// For each oneof, the bits of its members in each presence word that has any.
    pub oneofs: Vec<Vec<(u32, u64)>>,
    /// The fields that [`Record::finish`](crate::record::Record::finish) looks at.
    pub watched: Vec<usize>,
    /// The numbers that the type has, in order, each with its field's position.
    numbers: Vec<(u32, u32)>,
    /// The position of the field for each key that JSON has in any style.
    keys: OnceLock<HashMap<String, usize>>,
}

/// The part of a layout that a codec's inner loop needs to make a block and to close it.
#[derive(Clone, Copy)]
pub struct BlockShape {
    /// A position in [`Mapping::messages`].
    pub ty: u32,
    pub words: u32,
    pub presence_words: u32,
    /// A block needs finishing unless these bits of its first presence word are as expected.
    watch: u64,
    expect: u64,
}

/// Where a field lies in its block. The members of a oneof share a word.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub index: u32,
    pub word: u32,
    /// The field's presence bit, if the first presence word holds it and all its rivals, and
    /// its word is among the block's `Cells`; else 0.
    pub quick_bit: u64,
    /// With `quick_bit`: the bits of the field and of the other members of its oneof.
    pub rivals: u64,
}

/// Which value of a field is not written: the one for which `word & mask == value`.
#[derive(Clone, Copy)]
pub struct Omit {
    mask: u64,
    value: u64,
}

impl Plan {
    pub fn new(mapping: Mapping) -> Self {
        let messages = || mapping.messages.iter().enumerate();
        let first_names = |values: &[EnumValue]| {
            values.iter().enumerate().rev().map(|(at, value)| (value.word, at)).collect()
        };
        Self {
            layouts: messages().map(|(ty, _)| Layout::new(&mapping, ty)).collect(),
            // Of equal names, the first counts.
            by_name: messages()
                .rev()
                .filter(|(_, message)| message.is_table())
                .map(|(ty, message)| (message.full_name.clone(), ty))
                .collect(),
            enum_values: mapping.enums.iter().map(|declared| first_names(&declared.values)).collect(),
            has_inner_messages: has_inner_messages(&mapping),
            mapping,
            names: OnceLock::new(),
        }
    }

    pub fn roots(&self) -> impl Iterator<Item = usize> {
        (0..self.layouts.len()).filter(|&ty| self.find(&self.message(ty).full_name) == Some(ty))
    }

    /// The possible root that has this full name.
    pub fn find(&self, full_name: &str) -> Option<usize> {
        self.by_name.get(full_name).copied()
    }

    /// The type that the URL of an `Any` names.
    pub fn type_of_url(&self, url: &[u8]) -> Option<usize> {
        self.find(str::from_utf8(url).ok()?.rsplit_once('/')?.1)
    }

    pub fn message(&self, ty: usize) -> &mapping::Message {
        &self.mapping.messages[ty]
    }

    /// Whether `ty` has only some fields of a declared type. Readers then pass over whatever it lacks.
    pub fn is_selection(&self, ty: usize) -> bool {
        self.message(ty).selection.is_some()
    }

    /// The declared type that `ty` was selected from, or else `ty`.
    pub fn whole(&self, ty: usize) -> usize {
        self.message(ty).selection.as_ref().map_or(ty, |selection| selection.whole)
    }

    /// The fields of the declared type that a selection lacks, in the order of their numbers.
    pub fn left_out(&self, ty: usize) -> &[Field] {
        self.message(ty).selection.as_ref().map_or(&[], |selection| &selection.left_out)
    }

    pub fn layout(&self, ty: usize) -> &Layout {
        &self.layouts[ty]
    }

    pub fn field(&self, shape: &BlockShape, index: u32) -> &Field {
        &self.message(shape.ty as usize).fields[index as usize]
    }

    pub fn fields(&self, ty: usize) -> impl Iterator<Item = (&Field, Cell)> + Clone {
        self.message(ty).fields.iter().zip(self.layout(ty).cells.iter().copied())
    }

    pub fn numbered(&self, ty: usize, number: u32) -> Option<(&Field, Cell)> {
        let Layout { numbers, cells, .. } = self.layout(ty);
        let index = numbers[numbers.binary_search_by_key(&number, |entry| entry.0).ok()?].1 as usize;
        Some((&self.message(ty).fields[index], cells[index]))
    }

    /// The field that has this key in any style of JSON, or else this name.
    pub fn keyed(&self, ty: usize, key: &str) -> Option<&Field> {
        self.position_of_key(ty, key).map(|index| &self.message(ty).fields[index])
    }

    /// The position of the field that [`Plan::keyed`] gives.
    pub fn position_of_key(&self, ty: usize, key: &str) -> Option<usize> {
        let fields = &self.message(ty).fields;
        let keys = self.layout(ty).keys.get_or_init(|| {
            let all = || fields.iter().enumerate();
            let in_style =
                |style| all().map(move |(index, field)| (field.json_name(style).to_owned(), index));
            let keys = [Style::Plain, Style::Proto, Style::Flatc].into_iter().flat_map(in_style);
            // Of equal keys, a map keeps the last.
            keys.chain(all().map(|(index, field)| (field.name.clone(), index))).rev().collect()
        });
        keys.get(key).copied()
    }

    /// The names of all fields and enum values.
    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(&self.mapping))
    }

    /// Compiles a table for each type.
    pub fn tables<T>(&self, table: impl FnMut(usize) -> T) -> Vec<T> {
        (0..self.layouts.len()).map(table).collect()
    }

    pub fn enum_name(&self, enumeration: usize, word: u64) -> Option<&str> {
        self.enum_values[enumeration].get(&word).map(|&at| self.mapping.enums[enumeration].values[at].name())
    }

    /// The enum of `field`, if it is closed.
    pub fn closed_enum(&self, field: &Field) -> Option<usize> {
        let Kind::Number(number) = field.kind else { return None };
        number.enumeration.filter(|&enumeration| self.mapping.enums[enumeration].closed)
    }

    /// Whether `word` is a number that the closed enum of `field` does not declare.
    pub fn is_undeclared(&self, field: &Field, word: u64) -> bool {
        self.closed_enum(field).is_some_and(|enumeration| self.enum_name(enumeration, word).is_none())
    }

    /// A range of words, none above `most`, that are all valid for the number in `field`.
    pub fn ordinary_values(&self, field: &Field, most: u64) -> Range<u64> {
        if matches!(field.kind, Kind::Number(number) if number.scalar == mapping::Scalar::Bool) {
            return 0..2;
        }
        if self.closed_enum(field).is_none() {
            return 0..most.saturating_add(1);
        }
        let least = self.is_undeclared(field, 0).into();
        least..least + (least..=most).take_while(|&word| !self.is_undeclared(field, word)).count() as u64
    }

    /// Whether `ty` is the entry of a map whose values are a closed enum.
    pub fn has_closed_values(&self, ty: usize) -> bool {
        let message = self.message(ty);
        message.form == Form::MapEntry && self.closed_enum(&message.fields[1]).is_some()
    }

    /// The type of `field` and that of its tag, if it is a union.
    pub fn union(&self, field: &Field) -> Option<(usize, mapping::Scalar)> {
        let ty = field.message()?;
        if let Form::Union { tag } = self.message(ty).form { Some((ty, tag)) } else { None }
    }
}

/// Whether any message of the schema can hold another inside bytes.
fn has_inner_messages(mapping: &Mapping) -> bool {
    let is_nested = |field: &Field| matches!(field.kind, Kind::Bytes(Content::Nested(_)));
    mapping.messages.iter().any(|it| it.well_known == Some(WellKnown::Any) || it.fields.iter().any(is_nested))
}

impl Layout {
    fn new(mapping: &Mapping, ty: usize) -> Self {
        let message = &mapping.messages[ty];
        let presence_words = message.fields.len() as u32 / 64 + 1;
        let mut oneofs = vec![Vec::<(u32, u64)>::new(); message.oneofs.len()];
        for (index, field) in (0..).zip(&message.fields) {
            match field.oneof.map(|oneof| &mut oneofs[oneof]) {
                Some(members) => match members.last_mut() {
                    Some((word, bits)) if *word == index / 64 => *bits |= 1 << (index % 64),
                    _ => members.push((index / 64, 1 << (index % 64))),
                },
                None => continue,
            }
        }
        let mut words = presence_words + oneofs.len() as u32;
        let mut cell = |index: u32, oneof: Option<usize>| {
            let bit = 1u64.checked_shl(index).unwrap_or(0);
            let (word, rivals) = match oneof {
                Some(oneof) => (
                    presence_words + oneof as u32,
                    if let [(0, bits)] = oneofs[oneof][..] { bits } else { 0 },
                ),
                None => {
                    words += 1;
                    (words - 1, bit)
                }
            };
            Cell { index, word, quick_bit: if word <= u8::MAX.into() { bit & rivals } else { 0 }, rivals }
        };
        let cells = (0..).zip(&message.fields).map(|(index, field)| cell(index, field.oneof)).collect();
        let unknown = cell(message.fields.len() as u32, None);
        let mut shape = BlockShape { ty: ty as u32, words, presence_words, watch: 0, expect: 0 };
        let watched = shape.watch_fields(mapping, message);
        let numbers =
            (0..).zip(&message.fields).filter_map(|(index, it)| Some((it.number?, index))).collect();
        Self { shape, cells, unknown, oneofs, watched, numbers, keys: OnceLock::new() }
    }
}

/// Whether the field counts as set to its default when the input lacks it.
pub fn is_filled_in(message: &mapping::Message, index: usize) -> bool {
    let is_scalar_key = message.key == Some(index) && message.fields[index].presence == Presence::Implicit;
    is_scalar_key || matches!(message.form, Form::Struct { .. } | Form::MapEntry)
}

impl BlockShape {
    fn watch_fields(&mut self, mapping: &Mapping, message: &mapping::Message) -> Vec<usize> {
        let (mut watched, mut always) = (Vec::new(), false);
        for (index, field) in message.fields.iter().enumerate() {
            let needed = field.presence == Presence::Required || is_filled_in(message, index);
            if needed || field.count == Count::Map {
                let bit = 1u64.checked_shl(index as u32).unwrap_or(0);
                let is_union =
                    field.message().is_some_and(|ty| matches!(mapping.messages[ty].form, Form::Union { .. }));
                always |= bit == 0 || is_union || matches!(field.count, Count::Exactly(_));
                self.watch |= bit;
                self.expect |= if needed { bit } else { 0 };
                watched.push(index);
            }
        }
        if always {
            (self.watch, self.expect) = (0, 1);
        }
        watched
    }

    #[inline(always)]
    pub fn needs_finishing(&self, first_presence_word: u64) -> bool {
        first_presence_word & self.watch != self.expect
    }
}

impl Omit {
    pub const NEVER: Self = Self { mask: 0, value: 1 };
    pub const ALWAYS: Self = Self { mask: 0, value: 0 };
    /// A string or a list whose length is 0.
    const EMPTY: Self = Self { mask: !0 << 32, value: 0 };

    /// What FlatBuffers leaves out: the default of a field with implicit presence, unless it is a key.
    pub fn unless_stored(message: &mapping::Message, index: usize) -> Self {
        let field = &message.fields[index];
        if field.presence != Presence::Implicit || message.key == Some(index) {
            Self::NEVER
        } else {
            Self::default_of(field)
        }
    }

    /// What Protobuf leaves out: the default of a field with implicit presence, and an empty list.
    pub fn unless_set(field: &Field) -> Self {
        if field.presence == Presence::Implicit || field.is_repeated() {
            Self::default_of(field)
        } else {
            Self::NEVER
        }
    }

    fn default_of(field: &Field) -> Self {
        match field.kind {
            _ if field.is_repeated() => Self::EMPTY,
            Kind::Number(number) => Self { mask: !0, value: number.default },
            Kind::String { .. } | Kind::Bytes(_) => Self::EMPTY,
            Kind::Message { .. } => Self::NEVER,
        }
    }

    #[inline(always)]
    pub fn omits(self, word: u64) -> bool {
        word & self.mask == self.value
    }
}
