//! What a binding tells the engine about its language.

use triwire::internal::Result;
use triwire::{Error, ErrorKind};

/// The types of a language's values.
///
/// A method that may allocate or run the host's code takes `&mut self`, and whatever borrows from a value also
/// borrows the host. So a binding with a garbage collector can prove that nothing is used after it has moved.
pub trait Host {
    /// A value that the program gave. The walks only ever borrow it, so the binding decides where it lies.
    type Value;
    /// A value that has just been made. It borrows the host, so it must be stored before the next is made.
    type Made<'a>;
    /// The name of a field or of an enum's value, which is made once for each schema.
    type Name: Name;

    /// Whether the stack is too full for a walk to go a few levels deeper.
    fn is_stack_low(&self) -> bool;
}

/// A name as the host spells it.
pub trait Name {
    /// The [`Source::identity`] of each value that is known to spell this name. Such a value is recognised
    /// without a look at its text.
    fn identities(&self) -> impl Iterator<Item = usize>;
}

/// Inspects the host's values, so that they can be encoded.
pub trait Source: Host {
    /// The host's words for its types, which errors use.
    const VOCABULARY: Vocabulary;

    /// A number that no other living value has, such as its address.
    fn identity(&self, value: &Self::Value) -> usize;
    /// Whether the value takes no memory beyond the reference to it.
    fn is_immediate(&self, value: &Self::Value) -> bool;
    /// Whether the value stands for an absent field.
    fn is_null(&self, value: &Self::Value) -> bool;
    /// The value, if it is a bool.
    fn as_bool(&self, value: &Self::Value) -> Option<bool>;
    /// The value, if it is an integer that is quick to read. [`Source::as_integer`] is asked about all others.
    fn as_small_integer(&self, value: &Self::Value) -> Option<i64>;
    /// The value, if it is an integer. One that does not fit gives `i128::MAX` or its negative.
    fn as_integer(&self, value: &Self::Value) -> Option<i128>;
    /// The value, if it is a float.
    fn as_float(&self, value: &Self::Value) -> Option<f64>;
    /// The content of the value, if a `bytes` field takes it.
    fn as_bytes<'a>(&'a self, value: &'a Self::Value) -> Option<&'a [u8]>;
    /// The content of the value, if it is text that is already known to be UTF-8. [`Source::to_utf8`] is asked
    /// about all other text.
    fn as_utf8<'a>(&'a self, value: &'a Self::Value) -> Option<&'a [u8]>;
    /// Whether the value is text, which a string field, an enum and a key take.
    fn is_text(&self, value: &Self::Value) -> bool;
    /// The value in UTF-8, if it is text that is valid.
    fn to_utf8<'a>(&'a mut self, value: &'a Self::Value) -> Option<&'a [u8]>;
    /// The seconds and nanoseconds since 1970, if the value is a point in time.
    fn to_time(&mut self, value: &Self::Value) -> Option<(i64, i64)>;

    /// The number of elements, if the value is a list.
    fn list_len(&self, value: &Self::Value) -> Option<usize>;
    /// Calls `visit` with the index and the value of each of the first `len` elements, until it fails. A list that
    /// has shrunk meanwhile has fewer.
    fn each_element(
        &mut self,
        list: &Self::Value,
        len: usize,
        visit: impl FnMut(&mut Self, usize, &Self::Value) -> Result<()>,
    ) -> Result<()>;
    /// Whether the value has keys and values, which both a message and a map take.
    fn is_map(&self, value: &Self::Value) -> bool;
    /// Calls `visit` with each key and its value, until it fails.
    fn each_pair(
        &mut self,
        map: &Self::Value,
        visit: impl FnMut(&mut Self, &Self::Value, &Self::Value) -> Result<()>,
    ) -> Result<()>;

    /// Describes the value in a few words, for an error. It must return, since the walk may own an error by then.
    fn describe(&mut self, value: &Self::Value) -> String;
    /// Runs one of the engine's codecs on a stack that is large enough for it. Unlike the walks, the codecs do
    /// not ask how much stack is left.
    fn run_codec<T: Send>(&self, codec: impl FnOnce() -> Result<T> + Send) -> Result<T>;
}

/// What each kind of field takes, in words that can follow "expected".
#[allow(missing_docs, reason = "each is named after its kind of field")]
pub struct Vocabulary {
    pub bool: &'static str,
    pub integer: &'static str,
    pub float: &'static str,
    pub enumeration: &'static str,
    pub string: &'static str,
    pub bytes: &'static str,
    pub list: &'static str,
    pub map: &'static str,
    pub timestamp: &'static str,
    /// How to give an integer that is to be rounded, in words that can follow "give it".
    pub as_float: &'static str,
}

/// Makes the host's values of a decoded message.
pub trait Sink: Host {
    /// A message that is being filled.
    type Fields;

    /// About how many bytes such a value takes. They are charged to the limit on expansion.
    fn size_of(footprint: Footprint) -> u64;
    /// The same for a number that has been made, as only some numbers take any.
    fn size_of_number(number: &Self::Made<'_>) -> u64;

    /// Makes the value of an absent field.
    fn new_null(&mut self) -> Self::Made<'_>;
    /// Makes a bool.
    fn new_bool(&mut self, value: bool) -> Self::Made<'_>;
    /// Makes the value of an enum.
    fn new_enum(&mut self, name: &Self::Name) -> Self::Made<'_>;
    /// Makes an integer of any type but `uint64`.
    fn new_integer(&mut self, value: i64) -> Result<Self::Made<'_>>;
    /// Makes a `uint64`.
    fn new_unsigned(&mut self, value: u64) -> Result<Self::Made<'_>>;
    /// Makes a float.
    fn new_float(&mut self, value: f64) -> Result<Self::Made<'_>>;
    /// Makes a string of text that has been found to be UTF-8.
    fn new_string(&mut self, utf8: &[u8]) -> Result<Self::Made<'_>>;
    /// Makes the value of a `bytes` field.
    fn new_bytes(&mut self, bytes: &[u8]) -> Result<Self::Made<'_>>;
    /// Makes a point in time. `nanos` is less than a second.
    fn new_time(&mut self, seconds: i64, nanos: u32) -> Result<Self::Made<'_>>;

    /// Makes a list of what `element` makes for each index below `len`.
    fn new_list(
        &mut self,
        len: usize,
        element: impl for<'a> FnMut(&'a mut Self, usize) -> Result<Self::Made<'a>>,
    ) -> Result<Self::Made<'_>>;
    /// Makes a map of the keys and values that `part` makes for each index below `len`.
    fn new_map(
        &mut self,
        len: usize,
        part: impl for<'a> FnMut(&'a mut Self, usize, EntryPart) -> Result<Self::Made<'a>>,
    ) -> Result<Self::Made<'_>>;
    /// Makes a message of the fields that `fill` adds.
    fn new_message(
        &mut self,
        fill: impl FnOnce(&mut Self, &mut Self::Fields) -> Result<()>,
    ) -> Result<Self::Made<'_>>;
    /// Adds a field to a message that does not have it yet.
    fn add_field(fields: &mut Self::Fields, name: &Self::Name, value: Self::Made<'_>) -> Result<()>;
}

/// One half of a map's entry.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum EntryPart {
    Key,
    Value,
}

/// What the size of a value depends on. It does not include the values within it.
#[derive(Clone, Copy)]
pub enum Footprint {
    /// A string or bytes, of so many bytes.
    Text(usize),
    /// A list of so many elements.
    List(usize),
    /// A map or a message of so many pairs.
    Map(usize),
    /// A point in time.
    Time,
}

/// Fails if the stack is low. Asking has a cost, so a walk that passes its `level` asks at every fourth.
#[inline(always)]
pub(super) fn check_stack(host: &impl Host, level: u32) -> Result<()> {
    if level % 4 == 3 && host.is_stack_low() {
        return Err(Error::new(ErrorKind::DepthLimit, "messages nest deeper than the limit of this stack"));
    }
    Ok(())
}
