//! The special JSON forms of the well-known types. Generated code always uses the runtime's own for them.

use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any as AnyRust;

use super::any;
use super::read::Reader;
use super::read_fields::general_field;
use super::slots::Object;
use super::write::{Writer, bare_value};
use crate::internal::rules::json::well_known::{
    format_duration, format_field_mask, format_timestamp, parse_duration, parse_field_mask, parse_timestamp,
};
use crate::internal::simd::{Baseline, Isa};
use crate::typed::describe::Form;
use crate::typed::visit::Message;
use crate::well_known::{Duration, FieldMask, Timestamp, Value, value};
use crate::{Error, Result, Str, call};

fn cast<T: 'static>(message: &dyn AnyRust) -> &T {
    message.downcast_ref().expect("only the runtime's own type has this form")
}

fn cast_mut<T: 'static>(message: &mut dyn AnyRust) -> &mut T {
    message.downcast_mut().expect("only the runtime's own type has this form")
}

#[inline]
pub fn write<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M) -> Result<()> {
    let out_of_range = |seconds: i64, nanos: i32| {
        Error::invalid(format_args!("{seconds} s and {nanos} ns are out of range for a {}", M::TYPE.name))
    };
    w.descend()?;
    match const { M::TYPE.form } {
        Form::Timestamp => {
            let &Timestamp { seconds, nanos, .. } = cast(message);
            w.text(&format_timestamp(seconds, nanos).ok_or_else(|| out_of_range(seconds, nanos))?);
        }
        Form::Duration => {
            let &Duration { seconds, nanos, .. } = cast(message);
            w.text(&format_duration(seconds, nanos).ok_or_else(|| out_of_range(seconds, nanos))?);
        }
        Form::FieldMask => {
            w.text(&format_field_mask(cast::<FieldMask>(message).paths.iter().map(|path| path.as_bytes()))?)
        }
        Form::Any => any::write(w, cast(message))?,
        Form::Value if matches!(cast::<Value>(message).kind, Some(value::Kind::NumberValue(number)) if !number.is_finite()) =>
        {
            return Err(Error::invalid("a Value that is NaN or infinite has no JSON form"));
        }
        _ if call!(isa => bare_value(&mut *w, message))?.is_some() => {}
        _ => return Err(Error::invalid("a Value that holds nothing has no JSON form")),
    }
    w.levels += 1;
    Ok(())
}

#[inline]
pub fn read<M: Message>(r: &mut Reader<'_>, message: &mut M) -> Result<()> {
    let start = r.input;
    let index = match (const { M::TYPE.form }, r.input.peek()) {
        (Form::Timestamp, _) => {
            let form = "an RFC 3339 time such as \"2024-05-01T12:00:00Z\"";
            let time: &mut Timestamp = cast_mut(message);
            (time.seconds, time.nanos) = parse_timestamp(&text(r)?).ok_or_else(|| start.wrong_type(form))?;
            return Ok(());
        }
        (Form::Duration, _) => {
            let time: &mut Duration = cast_mut(message);
            (time.seconds, time.nanos) =
                parse_duration(&text(r)?).ok_or_else(|| start.wrong_type("a duration such as \"1.5s\""))?;
            return Ok(());
        }
        (Form::FieldMask, _) => {
            let text = text(r)?;
            let paths = parse_field_mask(&String::from_utf8_lossy(&text))
                .map(|path| path.map(Str::from))
                .collect::<Option<_>>();
            cast_mut::<FieldMask>(message).paths =
                paths.ok_or_else(|| start.wrong_type("paths in lowerCamel, with commas between"))?;
            return Ok(());
        }
        (Form::Any, _) => return any::read(r).map(|any| *cast_mut(message) = any),
        (Form::Value, b'n') => 0,
        (Form::Value, b'-' | b'0'..=b'9') => 1,
        (Form::Value, b'"') => 2,
        (Form::Value, b't' | b'f') => 3,
        (Form::Value, b'{') => 4,
        (Form::Value, b'[') => 5,
        (Form::Value, _) | (_, b'n') => return Err(start.wrong_type("a value")),
        _ => 0,
    };
    general_field(r, &mut Object::new(message), &M::TYPE.fields[index]).map(drop)
}

/// The content of a string, which is valid UTF-8.
pub fn text(r: &mut Reader<'_>) -> Result<Vec<u8>> {
    let (start, mut unescaped) = (r.input.position(), Vec::new());
    let text = r.input.string(Baseline, &mut unescaped)?;
    r.input.check_text_since(start)?;
    Ok(text.window(r.input.buffer(), &unescaped).bytes().to_vec())
}
