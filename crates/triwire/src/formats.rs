//! What generated types can do: a trait for each format, and one each for views and tables.

use alloc::string::String;
use alloc::vec::Vec;

use crate::in_place::{self, InPlace, RawTable, Slot, Stored, TableFields};
use crate::internal::flatbuffers::Verifier;
use crate::typed::flatbuffers::{Omitted, Storable};
use crate::typed::own::Own;
use crate::typed::protobuf::{Decode, Encode};
use crate::typed::visit::{Message, Mode};
use crate::typed::{flatbuffers, json, protobuf};
use crate::{Arena, Error, Options};

const DEFAULT: &Options = &Options::new();

#[inline(always)]
fn written(write: impl FnOnce(&mut Vec<u8>) -> Result<(), Error>) -> Result<Vec<u8>, Error> {
    let mut out = Vec::new();
    write(&mut out).map(|()| out)
}

#[inline(always)]
fn fresh<M: Default>(read: impl FnOnce(&mut M) -> Result<(), Error>) -> Result<M, Error> {
    let mut message = M::default();
    read(&mut message)?;
    Ok(message)
}

/// A message that could not be read is left as the default, and not as a mix of two.
#[inline(always)]
fn reused<M: Default>(message: &mut M, read: impl FnOnce(&mut M) -> Result<(), Error>) -> Result<(), Error> {
    #[cold]
    #[inline(never)]
    fn reset<M: Default>(message: &mut M) {
        *message = M::default();
    }
    read(message).inspect_err(|_| reset(message))
}

/// A generated message as Protobuf.
///
/// ```
/// use triwire::{Protobuf, well_known::Duration};
///
/// let pause = Duration { seconds: 90, ..Default::default() };
/// assert_eq!(pause.to_protobuf()?, [8, 90]);
/// assert_eq!(Duration::from_protobuf(&[8, 90])?, pause);
/// # Ok::<(), triwire::Error>(())
/// ```
pub trait Protobuf: Message {
    /// Its bytes. Writing fails only past a [limit](crate::Limits), for a required field that is unset, or if it
    /// would lose [unknown data](crate::UnknownFields).
    #[inline]
    fn to_protobuf(&self) -> Result<Vec<u8>, Error> {
        written(|out| self.write_protobuf(out))
    }

    /// Appends its bytes to `out`, which an error leaves as it was.
    #[inline]
    fn write_protobuf(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.write_protobuf_with(out, DEFAULT)
    }

    /// As [`Protobuf::write_protobuf`], with options.
    #[inline]
    fn write_protobuf_with(&self, out: &mut Vec<u8>, options: &Options) -> Result<(), Error> {
        protobuf::write_root(self, out, options)
    }

    /// Appends its bytes to any buffer of the `bytes` crate, which an error leaves as it was. They are written aside
    /// and then copied, so for a `Vec`, [`Protobuf::write_protobuf`] is faster.
    #[cfg(feature = "bytes")]
    fn put_protobuf(&self, out: &mut impl bytes::BufMut) -> Result<(), Error> {
        self.put_protobuf_with(out, DEFAULT)
    }

    /// As [`Protobuf::put_protobuf`], with options.
    #[cfg(feature = "bytes")]
    fn put_protobuf_with(&self, out: &mut impl bytes::BufMut, options: &Options) -> Result<(), Error> {
        crate::buf::put(out, |scratch| self.write_protobuf_with(scratch, options))
    }

    /// The length of [`Protobuf::to_protobuf`], if that succeeds. Writing does not need it.
    #[inline]
    fn encoded_len(&self) -> usize {
        protobuf::encoded_len(self)
    }

    /// Reads a message. Fields that the schema lacks are kept in its `unknown_fields`.
    #[inline]
    fn from_protobuf(bytes: &[u8]) -> Result<Self, Error> {
        Self::from_protobuf_with(bytes, DEFAULT)
    }

    /// As [`Protobuf::from_protobuf`], with options.
    #[inline]
    fn from_protobuf_with(bytes: &[u8], options: &Options) -> Result<Self, Error> {
        fresh(|message| protobuf::read_root(message, (bytes, None, None), Mode::Fresh, options))
    }

    /// As [`Protobuf::from_protobuf`], but fields of type `Bytes` point into `bytes`, and so keep all of it alive.
    #[cfg(feature = "bytes")]
    #[inline]
    fn from_protobuf_shared(bytes: &bytes::Bytes) -> Result<Self, Error> {
        Self::from_protobuf_shared_with(bytes, DEFAULT)
    }

    /// As [`Protobuf::from_protobuf_shared`], with options.
    #[cfg(feature = "bytes")]
    #[inline]
    fn from_protobuf_shared_with(bytes: &bytes::Bytes, options: &Options) -> Result<Self, Error> {
        fresh(|message| protobuf::read_root(message, (bytes, None, Some(bytes)), Mode::Fresh, options))
    }

    /// Adds the message in `bytes` to it: single values are replaced, messages are merged, and lists grow. The
    /// input is first read aside, so that an error leaves the message as it was.
    #[inline]
    fn merge_protobuf(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.merge_protobuf_with(bytes, DEFAULT)
    }

    /// As [`Protobuf::merge_protobuf`], with options.
    #[inline]
    fn merge_protobuf_with(&mut self, bytes: &[u8], options: &Options) -> Result<(), Error> {
        protobuf::merge(self, bytes, options)
    }

    /// Replaces it with the message in `bytes`, and reuses its allocations. An error leaves the default.
    #[inline]
    fn read_protobuf(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.read_protobuf_with(bytes, DEFAULT)
    }

    /// As [`Protobuf::read_protobuf`], with options.
    #[inline]
    fn read_protobuf_with(&mut self, bytes: &[u8], options: &Options) -> Result<(), Error> {
        reused(self, |message| protobuf::read_root(message, (bytes, None, None), Mode::Reuse, options))
    }
}

/// A generated message as a FlatBuffer. To read one in place, see [`Table`].
///
/// ```
/// use triwire::{FlatBuffers, well_known::Duration};
///
/// // In a loop, keep the buffer and the value.
/// let (mut buffer, mut back) = (Vec::new(), Duration::default());
/// Duration { seconds: 90, ..Default::default() }.write_flatbuffers(&mut buffer)?;
/// back.read_flatbuffers(&buffer)?;
/// assert_eq!(back.seconds, 90);
/// # Ok::<(), triwire::Error>(())
/// ```
pub trait FlatBuffers: Message {
    /// Its bytes, with the schema's file identifier if it has one. Writing fails only past a
    /// [limit](crate::Limits), for a required field that is unset, for a damaged nested FlatBuffer, or if it
    /// would lose [unknown data](crate::UnknownFields).
    #[inline]
    fn to_flatbuffers(&self) -> Result<Vec<u8>, Error> {
        written(|out| self.write_flatbuffers(out))
    }

    /// Appends its bytes to `out`, which an error leaves as it was. Alignment counts from their start.
    #[inline]
    fn write_flatbuffers(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        flatbuffers::write_message::<_, Omitted>(self, out, DEFAULT)
    }

    /// As [`FlatBuffers::write_flatbuffers`], with options.
    #[inline(always)]
    fn write_flatbuffers_with(&self, out: &mut Vec<u8>, options: &Options) -> Result<(), Error> {
        flatbuffers::write_with(self, out, options)
    }

    /// Verifies a buffer and reads it. Slots and union members that the schema lacks are noted in its
    /// [`unknown_fields`](crate::UnknownFields).
    #[inline]
    fn from_flatbuffers(buffer: &[u8]) -> Result<Self, Error> {
        Self::from_flatbuffers_with(buffer, DEFAULT)
    }

    /// As [`FlatBuffers::from_flatbuffers`], with options.
    #[inline]
    fn from_flatbuffers_with(buffer: &[u8], options: &Options) -> Result<Self, Error> {
        fresh(|message| flatbuffers::read_root(message, (buffer, None), Mode::Fresh, options))
    }

    /// As [`FlatBuffers::from_flatbuffers`], but fields of type `Bytes` point into `buffer`, and so keep all of it
    /// alive.
    #[cfg(feature = "bytes")]
    #[inline]
    fn from_flatbuffers_shared(buffer: &bytes::Bytes) -> Result<Self, Error> {
        Self::from_flatbuffers_shared_with(buffer, DEFAULT)
    }

    /// As [`FlatBuffers::from_flatbuffers_shared`], with options.
    #[cfg(feature = "bytes")]
    #[inline]
    fn from_flatbuffers_shared_with(buffer: &bytes::Bytes, options: &Options) -> Result<Self, Error> {
        fresh(|message| flatbuffers::read_root(message, (buffer, Some(buffer)), Mode::Fresh, options))
    }

    /// Replaces it with the message in `buffer`, and reuses its allocations. An error leaves the default.
    #[inline]
    fn read_flatbuffers(&mut self, buffer: &[u8]) -> Result<(), Error> {
        self.read_flatbuffers_with(buffer, DEFAULT)
    }

    /// As [`FlatBuffers::read_flatbuffers`], with options.
    #[inline]
    fn read_flatbuffers_with(&mut self, buffer: &[u8], options: &Options) -> Result<(), Error> {
        reused(self, |message| flatbuffers::read_root(message, (buffer, None), Mode::Reuse, options))
    }
}

/// A generated message as JSON, in its schema's own [style](crate::JsonStyle) unless the options name another.
///
/// ```
/// use triwire::{Json, JsonStyle, Options, well_known::Duration};
///
/// let pause = Duration::from_json(r#""90s""#)?;
/// assert_eq!(pause.to_json_with(&Options::new().json_style(JsonStyle::Flatc))?, r#"{"seconds":90}"#);
/// # Ok::<(), triwire::Error>(())
/// ```
pub trait Json: Message {
    /// Its compact text. Writing fails past a [limit](crate::Limits), for a required field that is unset,
    /// and for a value that has no JSON form, such as a `Timestamp` out of range.
    #[inline]
    fn to_json(&self) -> Result<String, Error> {
        self.to_json_with(DEFAULT)
    }

    /// As [`Json::to_json`], with options.
    #[inline]
    fn to_json_with(&self, options: &Options) -> Result<String, Error> {
        crate::internal::mem::input::into_string(written(|out| self.write_json_with(out, options))?)
    }

    /// Appends its text to `out`, which an error leaves as it was.
    #[inline]
    fn write_json(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.write_json_with(out, DEFAULT)
    }

    /// As [`Json::write_json`], with options.
    #[inline]
    fn write_json_with(&self, out: &mut Vec<u8>, options: &Options) -> Result<(), Error> {
        json::write_root(self, out, options)
    }

    /// Reads a message. A key that the schema lacks is an error, unless the options
    /// [ignore it](Options::ignore_unknown).
    #[inline]
    fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::from_json_with(text, DEFAULT)
    }

    /// As [`Json::from_json`], with options.
    #[inline]
    fn from_json_with(text: impl AsRef<[u8]>, options: &Options) -> Result<Self, Error> {
        fresh(|message| json::read_root(message, text.as_ref(), Mode::Fresh, options))
    }

    /// Replaces it with the message in `text`, and reuses its allocations. An error leaves the default.
    #[inline]
    fn read_json(&mut self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        self.read_json_with(text, DEFAULT)
    }

    /// As [`Json::read_json`], with options.
    #[inline]
    fn read_json_with(&mut self, text: impl AsRef<[u8]>, options: &Options) -> Result<(), Error> {
        reused(self, |message| json::read_root(message, text.as_ref(), Mode::Reuse, options))
    }
}

/// A Protobuf message that borrows its strings, bytes and lists, and so allocates nothing of its own.
///
/// Its fields are public: one that is made by hand can be written too, as Protobuf or as a FlatBuffer.
///
/// ```
/// use triwire::{Arena, View, well_known::FieldMaskView};
///
/// let bytes = FieldMaskView { paths: &["name", "id"], ..Default::default() }.to_protobuf()?;
/// let arena = Arena::new();
/// assert_eq!(FieldMaskView::parse(&bytes, &arena)?.paths, ["name", "id"]);
/// # Ok::<(), triwire::Error>(())
/// ```
pub trait View<'a>: Decode<'a> + Encode + Own<Self::Message> + Copy {
    /// The owned type that has the same fields.
    type Message: Protobuf;

    /// Reads and checks the whole message. Strings and bytes point into `bytes`, and lists into `arena`.
    #[inline]
    fn parse(bytes: &'a [u8], arena: &'a Arena) -> Result<Self, Error> {
        Self::parse_with(bytes, arena, DEFAULT)
    }

    /// As [`View::parse`], with options.
    #[inline]
    fn parse_with(bytes: &'a [u8], arena: &'a Arena, options: &Options) -> Result<Self, Error> {
        fresh(|view| protobuf::read_root(view, (bytes, Some(arena), None), Mode::Fresh, options))
    }

    /// Copies it into an owned message, with its unknown fields.
    #[inline]
    fn to_message(&self) -> Self::Message {
        self.own()
    }

    /// As [`Json::to_json`], by way of an owned copy.
    fn to_json(&self) -> Result<String, Error>
    where
        Self::Message: Json,
    {
        self.to_json_with(DEFAULT)
    }

    /// As [`View::to_json`], with options.
    fn to_json_with(&self, options: &Options) -> Result<String, Error>
    where
        Self::Message: Json,
    {
        self.to_message().to_json_with(options)
    }

    /// As [`Protobuf::encoded_len`].
    #[inline]
    fn encoded_len(&self) -> usize {
        protobuf::encoded_len(self)
    }

    /// As [`Protobuf::to_protobuf`].
    #[inline]
    fn to_protobuf(&self) -> Result<Vec<u8>, Error> {
        written(|out| self.write_protobuf(out))
    }

    /// As [`Protobuf::write_protobuf`].
    #[inline]
    fn write_protobuf(&self, out: &mut Vec<u8>) -> Result<(), Error> {
        self.write_protobuf_with(out, DEFAULT)
    }

    /// As [`View::write_protobuf`], with options.
    #[inline]
    fn write_protobuf_with(&self, out: &mut Vec<u8>, options: &Options) -> Result<(), Error> {
        protobuf::write_root(self, out, options)
    }

    /// As [`FlatBuffers::to_flatbuffers`], with the same bytes. What it borrows is copied once, into the buffer.
    #[inline]
    fn to_flatbuffers(&self) -> Result<Vec<u8>, Error>
    where
        Self: Storable,
    {
        written(|out| self.write_flatbuffers(out))
    }

    /// As [`FlatBuffers::write_flatbuffers`].
    #[inline]
    fn write_flatbuffers(&self, out: &mut Vec<u8>) -> Result<(), Error>
    where
        Self: Storable,
    {
        flatbuffers::write_message::<_, Omitted>(self, out, DEFAULT)
    }

    /// As [`View::write_flatbuffers`], with options.
    #[inline(always)]
    fn write_flatbuffers_with(&self, out: &mut Vec<u8>, options: &Options) -> Result<(), Error>
    where
        Self: Storable,
    {
        flatbuffers::write_with(self, out, options)
    }
}

/// A table of a FlatBuffer, read in place. The buffer is verified once, and the accessors check nothing.
///
/// ```
/// use triwire::well_known::{Duration, DurationTable};
/// use triwire::{FlatBuffers, Table};
///
/// let mut buffer = Duration { seconds: 90, ..Default::default() }.to_flatbuffers()?;
/// let seconds = DurationTable::verify(&buffer)?.locate(DurationTable::SECONDS).unwrap();
/// seconds.set(&mut buffer, 60)?;
/// assert_eq!(DurationTable::verify(&buffer)?.seconds(), 60);
/// # Ok::<(), triwire::Error>(())
/// ```
#[allow(unsafe_code)]
pub trait Table<'a>: TableFields<'a> + InPlace<'a> {
    /// The owned type that has the same fields.
    type Message: FlatBuffers;

    #[doc(hidden)]
    fn raw(&self) -> RawTable<'a>;

    /// The root table of a buffer from anywhere, once all that the schema knows of it is verified.
    #[inline]
    fn verify(buffer: &'a [u8]) -> Result<Self, Error> {
        Self::verify_with(buffer, DEFAULT)
    }

    /// As [`Table::verify`], with options.
    #[inline]
    fn verify_with(buffer: &'a [u8], options: &Options) -> Result<Self, Error> {
        in_place::verify_root(buffer, options)
    }

    /// The root table of a buffer that is not verified.
    ///
    /// # Safety
    /// [`Table::verify`] must accept the buffer, given high enough limits.
    #[inline]
    unsafe fn trusted(buffer: &'a [u8]) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::trusted_with(buffer, DEFAULT) }
    }

    /// As [`Table::trusted`], for a buffer that may have a [size prefix](Options::framed).
    ///
    /// # Safety
    /// [`Table::verify_with`] must accept the buffer, given high enough limits.
    #[inline]
    unsafe fn trusted_with(buffer: &'a [u8], options: &Options) -> Self {
        // SAFETY: the caller's promise.
        unsafe { in_place::follow(buffer, if options.framed { 4 } else { 0 }) }
    }

    /// Copies this table, and all below it, into an owned message.
    fn to_message(&self) -> Result<Self::Message, Error> {
        self.to_message_with(DEFAULT)
    }

    /// As [`Table::to_message`], with options.
    fn to_message_with(&self, options: &Options) -> Result<Self::Message, Error> {
        let (RawTable { buffer, at }, limits) = (self.raw(), &options.limits);
        let at = i32::try_from(at).map_err(|_| limits.too_large())? as u32;
        let table = (Verifier::start_of(buffer, limits), at, None);
        fresh(|message| flatbuffers::read_table(message, table, Mode::Fresh, options))
    }

    /// Finds where a scalar, an enum or a struct is stored, so that it can be changed. Returns `None` if the field is
    /// not stored, which is usual when it has its default, unless the writer [stored defaults](Options::store_defaults).
    fn locate<T>(&self, slot: Slot<Self::Message, T>) -> Option<Stored<T>> {
        slot.locate(self.raw())
    }
}
