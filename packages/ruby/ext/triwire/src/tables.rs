//! What the two walks need of each field and enum, with their names as Ruby objects.

use foldhash::HashMap;
use triwire_dynamic::host::{Cell, Frame, Omit, Plan, is_filled_in};
use triwire_schema::mapping::{Constant, Count, Field, Kind, Presence, Scalar, Style, WellKnown};

use crate::object::Object;

/// The key for the data that the schema lacks. No field can have this name.
pub const UNKNOWN: &str = "$unknown";

pub struct Tables {
    /// By their positions in the mapping.
    pub messages: Vec<Table>,
    pub enums: Vec<EnumTable>,
    /// [`UNKNOWN`] as a symbol, and as a string.
    pub unknown_keys: [Object; 2],
}

pub struct Table {
    pub frame: Frame,
    pub steps: Vec<Step>,
    /// The position of the field for each key that is taken.
    pub by_name: HashMap<Box<[u8]>, usize>,
    pub is_timestamp: bool,
    /// It is a Timestamp or a Duration.
    pub is_time: bool,
}

pub struct Step {
    pub name: Box<[u8]>,
    /// Its key as a symbol, and as a string.
    pub keys: [Object; 2],
    pub cell: Cell,
    pub op: Op,
    pub count: Count,
    /// The value that counts as not set.
    pub omit: Omit,
    pub absent: Absent,
}

/// The type of a value or an element.
#[derive(Clone, Copy)]
pub enum Op {
    Bool,
    /// With the part of its range that a fixnum can reach.
    Integer {
        scalar: Scalar,
        least: i64,
        most: i64,
    },
    Float,
    Double,
    Enum {
        index: u32,
        scalar: Scalar,
    },
    String,
    Bytes,
    Message(u32),
}

/// What the option `defaults` gives for an absent field.
pub enum Absent {
    /// A member of a oneof gets no key.
    Nothing,
    Nil,
    /// What the record would hold. Word 0 is also an empty string or list.
    Word(u64),
    Text(Box<[u8]>),
}

pub struct EnumTable {
    pub by_symbol: HashMap<Object, u64>,
    pub by_name: HashMap<Box<[u8]>, u64>,
    /// The first symbol of each number.
    pub symbols: HashMap<u64, Object>,
}

impl Tables {
    /// `keep` takes each new object before another is made, and keeps it alive and in place from then on.
    pub fn new(plan: &Plan, keep: &impl Fn(Object) -> Object) -> Self {
        let enums = plan.mapping.enums.iter().map(|declared| {
            let values = || declared.values.iter().map(|it| (keep(Object::symbol(it.name())), it.word));
            EnumTable {
                by_symbol: values().collect(),
                by_name: declared.values.iter().map(|it| (it.name().as_bytes().into(), it.word)).collect(),
                symbols: values().rev().map(|(symbol, word)| (word, symbol)).collect(),
            }
        });
        Self {
            enums: enums.collect(),
            messages: plan.tables(|ty| Table::new(plan, ty, keep)),
            unknown_keys: keys(UNKNOWN, keep),
        }
    }
}

fn keys(name: &str, keep: &impl Fn(Object) -> Object) -> [Object; 2] {
    [keep(Object::symbol(name)), keep(Object::interned(name))]
}

impl Table {
    fn new(plan: &Plan, ty: usize, keep: &impl Fn(Object) -> Object) -> Self {
        let message = plan.message(ty);
        let steps = plan.fields(ty).map(|(field, cell)| Step {
            name: field.name.as_bytes().into(),
            keys: keys(&field.name, keep),
            cell,
            op: Op::of(&field.kind),
            count: field.count,
            omit: match field.presence {
                _ if is_filled_in(message, cell.index as usize) => Omit::NEVER,
                Presence::Implicit => Omit::unless_set(field),
                _ => Omit::NEVER,
            },
            absent: Absent::of(field),
        });
        let names = |name: fn(&Field) -> &str| {
            message
                .fields
                .iter()
                .enumerate()
                .map(move |(index, field)| (name(field).as_bytes().into(), index))
        };
        Self {
            frame: plan.layout(ty).frame,
            steps: steps.collect(),
            by_name: names(|field| field.json_name(Style::Plain)).chain(names(|field| &field.name)).collect(),
            is_timestamp: message.well_known == Some(WellKnown::Timestamp),
            is_time: matches!(message.well_known, Some(WellKnown::Timestamp | WellKnown::Duration)),
        }
    }
}

impl Op {
    fn of(kind: &Kind) -> Self {
        match *kind {
            Kind::Number(number) => match (number.enumeration, number.scalar, number.scalar.range()) {
                (Some(index), scalar, _) => Self::Enum { index: index as u32, scalar },
                (_, scalar, Some(range)) => Self::Integer {
                    scalar,
                    least: *range.start() as i64,
                    most: (*range.end()).min(i64::MAX.into()) as i64,
                },
                (_, Scalar::F32, _) => Self::Float,
                (_, Scalar::F64, _) => Self::Double,
                _ => Self::Bool,
            },
            Kind::String { .. } => Self::String,
            Kind::Bytes(_) => Self::Bytes,
            Kind::Message { index, .. } => Self::Message(index as u32),
        }
    }
}

impl Absent {
    fn of(field: &Field) -> Self {
        match (&field.kind, &field.default) {
            _ if field.oneof.is_some() => Self::Nothing,
            _ if field.is_repeated() => Self::Word(0),
            (Kind::String { .. }, Some(Constant::Text(text))) => {
                Self::Text(String::from_utf8_lossy(text).as_bytes().into())
            }
            (_, Some(Constant::Text(bytes))) => Self::Text(bytes[..].into()),
            (Kind::Message { .. }, _) => Self::Nil,
            (_, None) if field.presence != Presence::Implicit => Self::Nil,
            (Kind::Number(number), _) => Self::Word(number.default),
            _ => Self::Word(0),
        }
    }
}
