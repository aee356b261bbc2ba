//! Whether a stored number is read as the same number.

use std::fmt;
use std::ops::RangeInclusive;

use super::values::Fit;
use super::walk::{Encoding, Walk};
use super::{Version, enum_counterpart};
use crate::mapping::{IntegerEncoding, Number, Scalar, Style};

/// The value of a number, which equals the same value of any other type. A bool is 0 or 1.
#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Integer(i128),
    Float(f32),
    Double(f64),
}

impl Amount {
    pub fn of(scalar: Scalar, word: u64) -> Self {
        match scalar {
            Scalar::F32 => Self::Float(f32::from_bits(word as u32)),
            Scalar::F64 => Self::Double(f64::from_bits(word)),
            _ => Self::Integer(scalar.integer(word)),
        }
    }

    /// Whether `new` preserves this value. The double 0.1 preserves the float 0.1, since both print as 0.1.
    pub fn is_kept_by(self, new: Self) -> bool {
        let is_same = |old: f64, new: f64| old.to_bits() == new.to_bits() || old.is_nan() && new.is_nan();
        match (self, new) {
            (_, Self::Float(new)) => self.is_kept_by(Self::Double(new.into())),
            (Self::Float(old), Self::Double(new)) => is_same(old.into(), (new as f32).into()),
            (Self::Double(old), Self::Double(new)) => is_same(old, new),
            (Self::Integer(old), Self::Double(new)) => is_same(old as f64, new) && old == new as i128,
            (Self::Integer(old), Self::Integer(new)) => old == new,
            (_, Self::Integer(_)) => new.is_kept_by(self),
        }
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Double(value) => write!(f, "{value:?}"),
        }
    }
}

impl Walk<'_> {
    pub(super) fn number(&mut self, old: &Number, new: &Number) -> Fit {
        if let (Some(old), Some(new)) = (old.enumeration, new.enumeration) {
            self.enumeration(old, new);
        }
        self.spelling(old, new)?;
        let is_closed = |version: &Version, number: &Number| {
            number.enumeration.is_some_and(|index| version.mapping.enums[index].closed)
        };
        if self.reader_is_older && is_closed(self.new, new) {
            return Ok(());
        }
        if is_closed(self.new, new) && !is_closed(self.old, old) {
            return Err(
                "the enum is now closed, so it refuses stored numbers that it does not declare".into()
            );
        }
        let stored = match (old.enumeration, old.scalar) {
            (Some(index), _) if is_closed(self.old, old) => self.old.enums[index].span.clone(),
            (_, Scalar::F64) if new.scalar == Scalar::F32 => return Err("stored values lose digits".into()),
            (_, Scalar::F32 | Scalar::F64) if is_float(new) => return Ok(()),
            (_, Scalar::F32 | Scalar::F64) => return Err("stored values need not be whole".into()),
            (_, scalar) => exact_integers(scalar),
        };
        match exact_integers(new.scalar).into_inner() {
            (least, _) if *stored.start() < least => Err(format!("stored values below {least} do not fit")),
            (_, most) if *stored.end() > most => Err(format!("stored values above {most} do not fit")),
            _ => Ok(()),
        }
    }

    /// Whether the new type can decode the stored number at all, whatever its value.
    fn spelling(&self, old: &Number, new: &Number) -> Fit {
        let (old_size, new_size) = (old.scalar.size(), new.scalar.size());
        let is_null = |version: &Version, number: &Number| {
            number.enumeration.is_some_and(|index| version.mapping.enums[index].is_null)
        };
        let has_names = old.enumeration.is_some_and(|index| self.stores_names(index));
        Err(match self.encoding {
            Encoding::Protobuf if wire_form(old) != wire_form(new) => {
                format!("{} is stored, and {} would be read", wire_form(old), wire_form(new))
            }
            Encoding::FlatBuffers if old_size != new_size => {
                format!("{} bits are stored, and {} would be read", 8 * old_size, 8 * new_size)
            }
            Encoding::FlatBuffers if is_float(old) != is_float(new) => {
                "the same bits mean another number".into()
            }
            Encoding::Protobuf | Encoding::FlatBuffers => return Ok(()),
            _ if (old.scalar == Scalar::Bool) != (new.scalar == Scalar::Bool) => {
                "`true` and `false` are not numbers".into()
            }
            Encoding::StrictJson if is_null(self.old, old) != is_null(self.new, new) => {
                "a `NullValue` is written as `null`".into()
            }
            _ if has_names && new.enumeration.is_none() => {
                "stored values are names, and only numbers would be read".into()
            }
            _ => return Ok(()),
        })
    }

    /// Whether the values of an old enum are stored as names. Any enum reads both names and numbers.
    pub(super) fn stores_names(&self, index: usize) -> bool {
        self.encoding.is_json()
            && (self.change.style != Style::Proto || self.old.mapping.enums[index].named_in_proto)
    }

    pub(super) fn is_same_default(&self, old: &Number, new: &Number) -> bool {
        match (old.enumeration, new.enumeration) {
            (Some(from), Some(to)) => {
                enum_counterpart((self.old, from), (self.new, to), old.default) == Some(new.default)
            }
            _ => Amount::of(old.scalar, old.default).is_kept_by(Amount::of(new.scalar, new.default)),
        }
    }
}

fn is_float(number: &Number) -> bool {
    matches!(number.scalar, Scalar::F32 | Scalar::F64)
}

/// The range in which a type holds every integer.
fn exact_integers(scalar: Scalar) -> RangeInclusive<i128> {
    let within = |digits: u32| -(1 << digits)..=1 << digits;
    match scalar {
        Scalar::F32 => within(f32::MANTISSA_DIGITS),
        Scalar::F64 => within(f64::MANTISSA_DIGITS),
        _ => scalar.range().unwrap_or(0..=1),
    }
}

fn wire_form(number: &Number) -> &'static str {
    match (number.scalar, number.encoding) {
        (Scalar::F32, _) => "a float of 32 bits",
        (Scalar::F64, _) => "a float of 64 bits",
        (_, IntegerEncoding::Varint) => "a plain varint",
        (_, IntegerEncoding::ZigZag) => "a zigzag varint",
        (scalar, IntegerEncoding::Fixed) if scalar.size() == 4 => "a fixed integer of 32 bits",
        (_, IntegerEncoding::Fixed) => "a fixed integer of 64 bits",
    }
}
