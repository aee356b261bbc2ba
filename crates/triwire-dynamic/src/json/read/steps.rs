//! The keys that each type has in a style, and how each one's value is read.

use std::array::from_fn;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use triwire::internal::json::Fragment;
use triwire::internal::json::walk::Owner;
use triwire_schema::mapping::{Count, Enum, EnumValue, Field, Form, Kind, Number, Place, Scalar, Style};

use super::sieve::Sieve;
use crate::json::{holds_null, quoted, special_form};
use crate::plan::{BlockShape, Cell, Plan};

/// This many names of an enum are compared at once, which needs no branch.
const GROUP: usize = 4;
/// Larger enums are looked up by hash.
const MOST_GROUPS: usize = 4;

/// Counts the tables that have been made, to give each a unique number. The gaps that are learnt for a table may
/// outlive it, so a number is never used again.
static TABLES: AtomicU64 = AtomicU64::new(0);

pub struct JsonReadTables {
    pub messages: Vec<JsonReadTable>,
    pub enums: Vec<EnumNames>,
}

pub struct JsonReadTable {
    pub shape: BlockShape,
    pub owner: Owner,
    /// By the field's position.
    pub steps: Vec<JsonReadStep>,
    /// Every spelling of a key, with its field's position.
    pub keys: HashMap<Box<[u8]>, u32>,
    pub is_selection: bool,
    /// For a selection of few keys.
    pub sieve: Option<Sieve>,
}

pub struct JsonReadStep {
    pub cell: Cell,
    /// The range of an integer.
    pub min: i64,
    pub max: u64,
    /// The position of a message's type, or of an enum.
    pub child: u32,
    pub op: JsonReadOp,
    /// What a list holds. For a singular field, the same as `op`.
    pub element: JsonReadOp,
    /// As `op`, if the inner loop may set the field.
    pub quick: JsonReadOp,
    pub holds_null: bool,
    /// Whether the inner loop may note a `null` as its absence.
    pub is_nullable: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonReadOp {
    Integer,
    Bool,
    F32,
    F64,
    String,
    Enum,
    Message,
    /// A message whose type is a selection.
    Selection,
    List,
    Map,
    /// A map in the `flatc` style, which is an array of its entries.
    Entries,
    /// A single union in the other styles, which is an object of its member.
    UnionObject,
    /// A union in the `flatc` style, where its tag has a key of its own.
    TaggedUnion,
    General,
}

pub struct EnumNames {
    /// The quoted names of a small enum, and their words.
    pub groups: Vec<([Fragment; GROUP], [u64; GROUP])>,
    pub words: HashMap<Box<[u8]>, u64>,
}

impl JsonReadTables {
    pub fn new(plan: &Plan, style: Style) -> Self {
        Self {
            messages: plan.tables(|ty| JsonReadTable::new(plan, ty, style)),
            enums: plan.mapping.enums.iter().map(EnumNames::new).collect(),
        }
    }
}

impl EnumNames {
    fn new(declared: &Enum) -> Self {
        let group = |values: &[EnumValue]| {
            let name = |at: usize| Fragment::new(&quoted("", values.get(at)?.name(), ""));
            (
                from_fn(|at| name(at).unwrap_or(Fragment::NONE)),
                from_fn(|at| values.get(at).map_or(0, |value| value.word)),
            )
        };
        let is_small = declared.values.len() <= GROUP * MOST_GROUPS;
        Self {
            groups: declared.values.chunks(GROUP).filter(|_| is_small).map(group).collect(),
            words: declared.values.iter().map(|it| (it.name().as_bytes().into(), it.word)).collect(),
        }
    }
}

impl JsonReadTable {
    fn new(plan: &Plan, ty: usize, style: Style) -> Self {
        let has_key = |(field, _): &(&Field, Cell)| style != Style::Flatc || field.place != Place::Overflow;
        let fields = plan.fields(ty).filter(has_key);
        let aliases = fields
            .clone()
            .flat_map(|(field, cell)| field.json_aliases(style).map(move |name| (name, cell.index)));
        let own = fields.clone().map(|(field, cell)| (field.json_name(style), cell.index));
        let steps: Vec<_> = fields.map(|(field, cell)| JsonReadStep::new(plan, field, cell, style)).collect();
        let keys = aliases.chain(own).map(|(name, index)| (name.as_bytes().into(), index)).collect();
        // These have keys beside those of the fields.
        let has_special_keys = steps.len() < plan.message(ty).fields.len()
            || steps.iter().any(|step| step.op == JsonReadOp::TaggedUnion);
        Self {
            is_selection: plan.is_selection(ty),
            sieve: (plan.is_selection(ty) && !has_special_keys).then(|| Sieve::new(&keys)).flatten(),
            shape: plan.layout(ty).shape,
            owner: Owner::numbered(TABLES.fetch_add(1, Relaxed)),
            keys,
            steps,
        }
    }
}

impl JsonReadStep {
    fn new(plan: &Plan, field: &Field, cell: Cell, style: Style) -> Self {
        let is_flatc = style == Style::Flatc;
        let (element, child) = match field.kind {
            Kind::Number(Number { hash: Some(_), .. }) if is_flatc => (JsonReadOp::General, 0),
            Kind::Number(Number { enumeration: Some(index), .. }) => (JsonReadOp::Enum, index),
            Kind::Number(Number { scalar: Scalar::Bool, .. }) => (JsonReadOp::Bool, 0),
            Kind::Number(Number { scalar: Scalar::F32, .. }) => (JsonReadOp::F32, 0),
            Kind::Number(Number { scalar: Scalar::F64, .. }) => (JsonReadOp::F64, 0),
            Kind::Number(_) => (JsonReadOp::Integer, 0),
            Kind::String { .. } => (JsonReadOp::String, 0),
            Kind::Bytes(_) => (JsonReadOp::General, 0),
            Kind::Message { index, .. } => match plan.message(index).form {
                Form::Union { .. } if is_flatc => (JsonReadOp::TaggedUnion, index),
                Form::Struct { .. } if is_flatc => (JsonReadOp::General, index),
                Form::Union { .. } if !field.is_repeated() => (JsonReadOp::UnionObject, index),
                _ if special_form(plan, index, style).is_some() => (JsonReadOp::General, index),
                _ if plan.is_selection(index) => (JsonReadOp::Selection, index),
                _ => (JsonReadOp::Message, index),
            },
        };
        let range = if let Kind::Number(number) = field.kind { number.scalar.range() } else { None };
        let holds_null = !field.is_repeated() && holds_null(plan, field, style);
        Self {
            cell,
            min: range.as_ref().map_or(0, |range| *range.start() as i64),
            max: range.map_or(0, |range| *range.end() as u64),
            child: child as u32,
            op: match field.count {
                Count::Map if is_flatc => JsonReadOp::Entries,
                Count::Map => JsonReadOp::Map,
                Count::One => element,
                _ if element == JsonReadOp::TaggedUnion => element,
                _ => JsonReadOp::List,
            },
            element,
            quick: if field.is_repeated() || cell.quick_bit == 0 { JsonReadOp::General } else { element },
            holds_null,
            is_nullable: !holds_null && !is_flatc,
        }
    }
}
