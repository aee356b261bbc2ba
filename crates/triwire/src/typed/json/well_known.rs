//! The special JSON forms of the well-known types. Generated code always uses the runtime's own for them.

use core::any::Any as Downcast;

use super::any;
use super::read::Reader;
use super::read_fields::general_field;
use super::slots::Object;
use super::write::{Writer, bare_value};
use crate::internal::rules::json::well_known as rules;
use crate::internal::simd::Isa;
use crate::typed::describe::Form;
use crate::typed::visit::Message;
use crate::well_known::{Duration, FieldMask, Timestamp, Value, value};
use crate::{Result, call};

fn cast<T: 'static>(message: &dyn Downcast) -> &T {
    message.downcast_ref().expect("only the runtime's own type has this form")
}

fn cast_mut<T: 'static>(message: &mut dyn Downcast) -> &mut T {
    message.downcast_mut().expect("only the runtime's own type has this form")
}

#[inline]
pub fn write<I: Isa, M: Message>(isa: I, w: &mut Writer<'_>, message: &M) -> Result<()> {
    w.descend()?;
    match const { M::TYPE.form } {
        Form::Timestamp => {
            let &Timestamp { seconds, nanos, .. } = cast(message);
            rules::write_timestamp(&mut w.out, seconds, nanos)?;
        }
        Form::Duration => {
            let &Duration { seconds, nanos, .. } = cast(message);
            rules::write_duration(&mut w.out, seconds, nanos)?;
        }
        Form::FieldMask => {
            let FieldMask { paths, .. } = cast(message);
            rules::write_field_mask(&mut w.out, paths.iter().map(|path| path.as_bytes()))?;
        }
        Form::Any => any::write(w, cast(message))?,
        // Its null stays one where enums are numbers.
        Form::Value if matches!(cast::<Value>(message).kind, Some(value::Kind::NullValue(_))) => {
            w.out.value().null()
        }
        form => {
            if form == Form::Value
                && let Some(value::Kind::NumberValue(number)) = cast::<Value>(message).kind
            {
                rules::check_value_number(number)?;
            }
            call!(isa => bare_value(&mut *w, message))?.ok_or_else(rules::empty_value)?;
        }
    }
    w.levels += 1;
    Ok(())
}

/// Reads a type that does not simply appear as its only field.
#[inline]
pub fn read<M: Message>(r: &mut Reader<'_>, message: &mut M) -> Result<()> {
    match const { M::TYPE.form } {
        Form::Timestamp => {
            let time: &mut Timestamp = cast_mut(message);
            (time.seconds, time.nanos) = rules::read_timestamp(&mut r.input)?;
        }
        Form::Duration => {
            let time: &mut Duration = cast_mut(message);
            (time.seconds, time.nanos) = rules::read_duration(&mut r.input)?;
        }
        Form::FieldMask => {
            let FieldMask { paths, .. } = cast_mut(message);
            paths.clear();
            rules::read_field_mask(&mut r.input, |path| paths.push(path.into()))?;
        }
        Form::Any => *cast_mut(message) = any::read(r)?,
        Form::Value => {
            let member = &M::TYPE.fields[rules::value_member(&mut r.input)?];
            general_field(r, &mut Object::new(message), member)?;
        }
        _ => unreachable!("the type has no form of its own"),
    }
    Ok(())
}
