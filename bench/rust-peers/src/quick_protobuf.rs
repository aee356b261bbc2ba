//! quick-protobuf's contenders.

use anyhow::Result;
use bench_harness::Contender;
use quick_protobuf::{BytesReader, BytesWriter, MessageRead, MessageWrite, Writer};

use crate::{Entries, generated, slice};

/// Its name in a report.
pub const NAME: &str = "quick-protobuf";

macro_rules! read {
    (item $item:ident) => {
        $item
    };
    (enum $value:ident, $_:ident, $field:ident) => {
        Enum::number($value.$field)
    };
    (message $value:ident, $_:ident, $field:ident) => {
        &$value.$field
    };
    (list $value:ident, $_:ident, $field:ident) => {
        Some($value.$field.iter())
    };
    ($kind:ident $value:ident, $_:ident, $field:ident) => {
        $value.$field
    };
}

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            use generated::$schema::{quick_borrowed, quick_owned};
            owned::<quick_owned::Root>(entries);
            entries.protobuf_view_read.push(Contender::reading(NAME, |input| {
                Ok(checksum!($schema, read, &decode::<quick_borrowed::Root>(input)?))
            }));
        }};
    }
    match_schema!(schema, enter)
}

/// Enters the operations on an owned type.
pub fn owned<M: for<'a> MessageRead<'a> + MessageWrite + Clone + PartialEq + 'static>(entries: &mut Entries) {
    let sized = |input: &[u8]| {
        let message: M = decode(input)?;
        let size = message.get_size();
        Ok((message, size))
    };
    let forms = [
        // Its slice writer does not tell how far it got, so the size is taken beforehand and is not timed.
        slice::encoding(NAME, sized, |(message, size), buffer| {
            message.write_message(&mut Writer::new(BytesWriter::new(buffer)))?;
            Ok(*size)
        }),
        Contender::encoding(
            NAME,
            |input| decode::<M>(input),
            |message, out| Ok(message.write_message(&mut Writer::new(out))?),
        ),
    ];
    // It leaves out a proto2 field that is set to its declared default, which prost would see as a difference.
    entries
        .protobuf_encode
        .extend(forms.map(|form| form.compared_by(|a, b| Ok(decode::<M>(a)? == decode::<M>(b)?))));
}

/// Reads a message that has no length before it.
#[inline]
pub fn decode<'a, M: MessageRead<'a>>(input: &'a [u8]) -> Result<M> {
    Ok(M::from_reader(&mut BytesReader::from_bytes(input), input)?)
}

/// An enum field, which is an `Option` unless it has a declared default.
trait Enum {
    fn number(self) -> Option<i32>;
}

impl Enum for generated::addressbook::quick_borrowed::PhoneType {
    #[inline(always)]
    fn number(self) -> Option<i32> {
        Some(self as i32)
    }
}

impl Enum for Option<generated::contacts::quick_borrowed::Gender> {
    #[inline(always)]
    fn number(self) -> Option<i32> {
        self.map(|value| value as i32)
    }
}
