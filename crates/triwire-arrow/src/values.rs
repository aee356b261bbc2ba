//! Reads the values of an array, in whichever of Arrow's types another program has put them.
//!
//! Each function gives `None` if the array's type holds no such values.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{
    Decimal128Type, DurationMicrosecondType, DurationMillisecondType, DurationNanosecondType,
    DurationSecondType, Float16Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type, Int64Type,
    TimestampMicrosecondType, TimestampMillisecondType, TimestampNanosecondType, TimestampSecondType,
    UInt8Type, UInt16Type, UInt32Type, UInt64Type,
};
use arrow_array::{Array, ArrayAccessor, ArrowPrimitiveType, GenericListViewArray, OffsetSizeTrait};
use arrow_schema::{DataType, TimeUnit};

use crate::time::Time;

/// Gives the value at a position.
pub type Values<'a, T> = Box<dyn Fn(usize) -> T + 'a>;

fn primitive<T: ArrowPrimitiveType>(array: &dyn Array) -> &[T::Native] {
    array.as_primitive::<T>().values()
}

fn widened<'a, N: Copy + Into<T>, T>(values: &'a [N]) -> Values<'a, T> {
    Box::new(move |at| values[at].into())
}

fn each<'a, A: ArrayAccessor + 'a>(array: A) -> Values<'a, A::Item> {
    Box::new(move |at| array.value(at))
}

pub fn integers(array: &dyn Array) -> Option<Values<'_, i128>> {
    Some(match array.data_type() {
        DataType::Int8 => widened(primitive::<Int8Type>(array)),
        DataType::UInt8 => widened(primitive::<UInt8Type>(array)),
        DataType::Int16 => widened(primitive::<Int16Type>(array)),
        DataType::UInt16 => widened(primitive::<UInt16Type>(array)),
        DataType::Int32 => widened(primitive::<Int32Type>(array)),
        DataType::UInt32 => widened(primitive::<UInt32Type>(array)),
        DataType::Int64 => widened(primitive::<Int64Type>(array)),
        DataType::UInt64 => widened(primitive::<UInt64Type>(array)),
        // This is how a program without unsigned integers holds them.
        DataType::Decimal128(_, 0) => widened(primitive::<Decimal128Type>(array)),
        _ => return None,
    })
}

pub fn floats(array: &dyn Array) -> Option<Values<'_, f64>> {
    Some(match array.data_type() {
        DataType::Float16 => widened(primitive::<Float16Type>(array)),
        DataType::Float32 => widened(primitive::<Float32Type>(array)),
        DataType::Float64 => widened(primitive::<Float64Type>(array)),
        _ => return None,
    })
}

pub fn texts<'a>(array: &'a dyn Array) -> Option<Values<'a, &'a str>> {
    Some(match array.data_type() {
        DataType::Utf8 => each(array.as_string::<i32>()),
        DataType::LargeUtf8 => each(array.as_string::<i64>()),
        DataType::Utf8View => each(array.as_string_view()),
        _ => return None,
    })
}

pub fn bytes<'a>(array: &'a dyn Array) -> Option<Values<'a, &'a [u8]>> {
    Some(match array.data_type() {
        DataType::Binary => each(array.as_binary::<i32>()),
        DataType::LargeBinary => each(array.as_binary::<i64>()),
        DataType::BinaryView => each(array.as_binary_view()),
        DataType::FixedSizeBinary(_) => each(array.as_fixed_size_binary()),
        _ => return None,
    })
}

/// A timestamp without a zone counts as UTC.
pub fn times(array: &dyn Array, time: Time) -> Option<(&[i64], TimeUnit)> {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    let ((Time::Point, &DataType::Timestamp(unit, _)) | (Time::Span, &DataType::Duration(unit))) =
        (time, array.data_type())
    else {
        return None;
    };
    let counts = match (time, unit) {
        (Time::Point, Second) => primitive::<TimestampSecondType>(array),
        (Time::Point, Millisecond) => primitive::<TimestampMillisecondType>(array),
        (Time::Point, Microsecond) => primitive::<TimestampMicrosecondType>(array),
        (Time::Point, Nanosecond) => primitive::<TimestampNanosecondType>(array),
        (Time::Span, Second) => primitive::<DurationSecondType>(array),
        (Time::Span, Millisecond) => primitive::<DurationMillisecondType>(array),
        (Time::Span, Microsecond) => primitive::<DurationMicrosecondType>(array),
        (Time::Span, Nanosecond) => primitive::<DurationNanosecondType>(array),
    };
    Some((counts, unit))
}

/// Where the elements of each list lie, and the array that holds them all.
type Lists<'a> = (Values<'a, Range<usize>>, &'a dyn Array);

pub fn lists(array: &dyn Array) -> Option<Lists<'_>> {
    fn between<O: OffsetSizeTrait>(offsets: &[O]) -> Values<'_, Range<usize>> {
        Box::new(move |at| offsets[at].as_usize()..offsets[at + 1].as_usize())
    }
    fn viewed<O: OffsetSizeTrait>(list: &GenericListViewArray<O>) -> Lists<'_> {
        let start = move |at| list.value_offset(at).as_usize();
        (Box::new(move |at| start(at)..start(at) + list.value_size(at).as_usize()), list.values())
    }
    Some(match *array.data_type() {
        DataType::List(_) => (between(array.as_list::<i32>().offsets()), array.as_list::<i32>().values()),
        DataType::LargeList(_) => {
            (between(array.as_list::<i64>().offsets()), array.as_list::<i64>().values())
        }
        DataType::Map(..) => (between(array.as_map().offsets()), array.as_map().entries()),
        DataType::ListView(_) => viewed(array.as_list_view::<i32>()),
        DataType::LargeListView(_) => viewed(array.as_list_view::<i64>()),
        DataType::FixedSizeList(_, len) => {
            let len = len as usize;
            (Box::new(move |at| at * len..(at + 1) * len), array.as_fixed_size_list().values())
        }
        _ => return None,
    })
}
