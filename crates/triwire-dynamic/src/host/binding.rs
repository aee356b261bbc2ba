//! What the two walks need to know of each type, field and enum, with the host's names for them.

use foldhash::HashMap;
use triwire_schema::mapping::{Constant, Count, Enum, Field, Kind, Presence, Scalar, Style, WellKnown};

use super::traits::Name;
use crate::Schema;
use crate::plan::{BlockShape, Cell, Omit, Plan, is_filled_in};

/// The key for the data that the schema lacks. No field can have this name.
pub(super) const UNKNOWN_KEY: &str = "$unknown";

/// A schema, with its names as values of the host.
pub struct Binding<N> {
    pub(super) schema: Schema,
    /// The types and the enums are at their positions in the mapping.
    pub(super) types: Vec<HostType<N>>,
    pub(super) enums: Vec<HostEnum<N>>,
    pub(super) unknown_key: N,
}

pub(super) struct HostType<N> {
    pub shape: BlockShape,
    pub fields: Vec<HostField<N>>,
    /// The position of the field for each key that is accepted.
    pub by_key: HashMap<Box<[u8]>, usize>,
    pub is_timestamp: bool,
    /// Whether it is a Timestamp or a Duration.
    pub is_time: bool,
}

pub(super) struct HostField<N> {
    pub name: N,
    pub text: Box<[u8]>,
    pub cell: Cell,
    pub kind: HostKind,
    pub count: Count,
    /// The value that counts as not set.
    pub omit: Omit,
    pub absent: Absent,
}

/// The type of a field's value, or of each of its elements.
#[derive(Clone, Copy)]
pub(super) enum HostKind {
    Bool,
    /// `least` and `most` bound the part of its range that an `i64` can reach.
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

/// What an absent field gives when defaults are asked for.
pub(super) enum Absent {
    /// A member of a oneof gets no key.
    Nothing,
    Null,
    /// The word that the record would hold. An empty string or list is 0.
    Word(u64),
    Text(Box<[u8]>),
}

pub(super) struct HostEnum<N> {
    pub by_identity: HashMap<usize, u64>,
    pub by_text: HashMap<Box<[u8]>, u64>,
    /// The first name of each number.
    pub names: HashMap<u64, N>,
    /// The later names of a number. They are kept alive so that no other value takes their identities.
    _aliases: Vec<N>,
}

impl<N: Name> Binding<N> {
    /// Binds a schema. `name` makes the host's value for each name in it.
    pub fn new<E>(schema: Schema, mut name: impl FnMut(&str) -> Result<N, E>) -> Result<Self, E> {
        let (plan, name) = (&schema.plan, &mut name);
        let enums = plan.mapping.enums.iter().map(|declared| HostEnum::new(declared, name));
        let enums = enums.collect::<Result<_, E>>()?;
        let types = (0..plan.mapping.messages.len()).map(|ty| HostType::new(plan, ty, name));
        Ok(Self { enums, types: types.collect::<Result<_, E>>()?, unknown_key: name(UNKNOWN_KEY)?, schema })
    }

    /// The schema that it binds.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }
}

impl<N: Name> HostEnum<N> {
    fn new<E>(declared: &Enum, name: &mut impl FnMut(&str) -> Result<N, E>) -> Result<Self, E> {
        let (mut by_identity, mut names, mut aliases) = (HashMap::default(), HashMap::default(), Vec::new());
        for value in declared.values.iter().rev() {
            let name = name(value.name())?;
            by_identity.extend(name.identities().map(|identity| (identity, value.word)));
            aliases.extend(names.insert(value.word, name));
        }
        let by_text = declared.values.iter().map(|value| (value.name().as_bytes().into(), value.word));
        Ok(Self { by_identity, by_text: by_text.collect(), names, _aliases: aliases })
    }
}

impl<N> HostType<N> {
    fn new<E>(plan: &Plan, ty: usize, name: &mut impl FnMut(&str) -> Result<N, E>) -> Result<Self, E> {
        let message = plan.message(ty);
        let fields = plan.fields(ty).map(|(field, cell)| {
            let may_omit =
                field.presence == Presence::Implicit && !is_filled_in(message, cell.index as usize);
            Ok(HostField {
                name: name(&field.name)?,
                text: field.name.as_bytes().into(),
                cell,
                kind: HostKind::of(&field.kind),
                count: field.count,
                omit: if may_omit { Omit::unless_set(field) } else { Omit::NEVER },
                absent: Absent::of(field),
            })
        });
        let keys = |key: fn(&Field) -> &str| {
            message.fields.iter().enumerate().map(move |(index, field)| (key(field).as_bytes().into(), index))
        };
        Ok(Self {
            shape: plan.layout(ty).shape,
            fields: fields.collect::<Result<_, E>>()?,
            // A field's own name comes last, so that it wins over another field's JSON name.
            by_key: keys(|field| field.json_name(Style::Plain)).chain(keys(|field| &field.name)).collect(),
            is_timestamp: message.well_known == Some(WellKnown::Timestamp),
            is_time: matches!(message.well_known, Some(WellKnown::Timestamp | WellKnown::Duration)),
        })
    }
}

impl HostKind {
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
            (Kind::Message { .. }, _) => Self::Null,
            (_, None) if field.presence != Presence::Implicit => Self::Null,
            (Kind::Number(number), _) => Self::Word(number.default),
            _ => Self::Word(0),
        }
    }
}
