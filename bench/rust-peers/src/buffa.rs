//! buffa's contenders.

use std::ops::Deref;

use bench_harness::Contender;
use buffa::{DecodeError, LazyMessageView, Message, MessageView, ProtoString, SizeCache, WirePayload};
use compact_str::CompactString;

use crate::{Entries, generated, slice};

/// Its name in a report.
pub const NAME: &str = "buffa";

macro_rules! eager {
    (item $item:ident) => {
        $item
    };
    (enum $value:ident, $_:ident, $field:ident) => {
        $value.$field.map(|value| value as i32)
    };
    (message $value:ident, $_:ident, $field:ident) => {
        $value.$field.as_option()
    };
    (list $value:ident, $_:ident, $field:ident) => {
        Some(&$value.$field)
    };
    ($kind:ident $value:ident, $_:ident, $field:ident) => {
        $value.$field
    };
}

macro_rules! lazy {
    (item $item:ident) => { LazyItem::decoded($item)? };
    (message $value:ident, $_:ident, $field:ident) => { $value.$field.get()? };
    ($($rest:tt)*) => { eager!($($rest)*) };
}

pub(crate) fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            use generated::$schema::buffa::{Root, RootLazyView, RootView};
            owned::<Root>(entries);
            owned::<generated::$schema::buffa_compact::Root>(entries);
            entries.protobuf_view_read.extend([
                Contender::reading(NAME, |input| {
                    Ok(checksum!($schema, eager, &RootView::decode_view(input)?))
                }),
                Contender::reading(NAME, |input| {
                    Ok(checksum!($schema, lazy, &RootLazyView::decode_lazy(input)?))
                }),
            ]);
        }};
    }
    match_schema!(schema, enter)
}

/// Enters the operations on an owned type.
pub fn owned<M: Message + 'static>(entries: &mut Entries) {
    let decode = |input: &[u8]| Ok(M::decode_from_slice(input)?);
    let encode = |message: &M| Ok(message.encode_to_vec());
    let (mut slice_cache, mut vec_cache) = (SizeCache::new(), SizeCache::new());
    entries.protobuf_encode.extend([
        slice::encoding(NAME, decode, move |message, mut rest| {
            let room = rest.len();
            message.encode_with_cache(&mut slice_cache, &mut rest);
            Ok(room - rest.len())
        }),
        Contender::encoding(NAME, decode, move |message, out| {
            message.encode_with_cache(&mut vec_cache, out);
            Ok(())
        }),
    ]);
    entries.protobuf_decode.push(decoding::<M>());
    let refill = |message: &mut M, input: &[u8]| {
        message.clear();
        Ok(message.merge_from_slice(input)?)
    };
    entries.protobuf_decode_reuse.push(Contender::new(NAME, M::default(), refill, encode));
}

/// Decodes into a fresh owned value.
pub fn decoding<M: Message + 'static>() -> Contender {
    Contender::fresh(NAME, |input| Ok(M::decode_from_slice(input)?), |message| Ok(message.encode_to_vec()))
}

/// An item of a lazy view's list: a message is decoded on the way, and a string already was.
trait LazyItem<T> {
    fn decoded(self) -> Result<T, DecodeError>;
}

impl<V> LazyItem<V> for Result<V, DecodeError> {
    #[inline(always)]
    fn decoded(self) -> Self {
        self
    }
}

impl<'a> LazyItem<&'a str> for &&'a str {
    #[inline(always)]
    fn decoded(self) -> Result<&'a str, DecodeError> {
        Ok(self)
    }
}

/// compact_str's inline string, in the newtype that buffa needs.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compact(CompactString);

impl ProtoString for Compact {
    #[inline]
    fn from_wire(payload: WirePayload<'_>) -> Result<Self, DecodeError> {
        payload.to_str().map(Self::from)
    }
}

impl Deref for Compact {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Compact {
    #[inline]
    fn as_ref(&self) -> &str {
        self
    }
}

impl From<&str> for Compact {
    #[inline]
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<String> for Compact {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}
