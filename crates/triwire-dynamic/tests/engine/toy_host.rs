//! A language with plain Rust values, which implements the traits of a binding.

use std::convert::Infallible;
use std::sync::Arc;

use triwire::internal::Result;
use triwire_dynamic::host::{Binding, Coder, EntryPart, Footprint, Host, Name, Sink, Source, Vocabulary};
use triwire_dynamic::{Options, Schema};

/// Clones of a text, a list or a map share their content, and so their identity.
#[derive(Clone, Debug, PartialEq)]
pub enum Toy {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Time(i64, i64),
    Text(Arc<str>),
    Bytes(Arc<[u8]>),
    List(Arc<[Toy]>),
    Map(Arc<[(Toy, Toy)]>),
}

pub fn text(text: &str) -> Toy {
    Toy::Text(text.into())
}

pub fn list(elements: impl IntoIterator<Item = Toy>) -> Toy {
    Toy::List(elements.into_iter().collect())
}

pub fn map<const N: usize>(pairs: [(&str, Toy); N]) -> Toy {
    Toy::Map(pairs.into_iter().map(|(key, value)| (text(key), value)).collect())
}

/// The coder of the schema's type `M`.
pub fn coder(schema: Schema, options: Options) -> Coder<Toy> {
    let ty = schema.message("M").unwrap();
    let Ok(binding) = Binding::new(schema, |name| Ok::<_, Infallible>(text(name)));
    Coder::new(Arc::new(binding), ty, options)
}

#[derive(Default)]
pub struct ToyHost {
    pub is_stack_low: bool,
}

impl Toy {
    fn address(&self) -> Option<usize> {
        match self {
            Self::Text(text) => Some(text.as_ptr().addr()),
            Self::Bytes(bytes) => Some(bytes.as_ptr().addr()),
            Self::List(list) => Some(list.as_ptr().addr()),
            Self::Map(map) => Some(map.as_ptr().addr()),
            _ => None,
        }
    }
}

impl Name for Toy {
    fn identities(&self) -> impl Iterator<Item = usize> {
        self.address().into_iter()
    }
}

impl Host for ToyHost {
    type Value = Toy;
    type Made<'a> = Toy;
    type Name = Toy;

    fn is_stack_low(&self) -> bool {
        self.is_stack_low
    }
}

impl Source for ToyHost {
    const VOCABULARY: Vocabulary = Vocabulary {
        bool: "a Bool",
        integer: "an Int",
        float: "a Float",
        enumeration: "a Text or an Int",
        string: "a Text",
        bytes: "Bytes",
        list: "a List",
        map: "a Map",
        timestamp: "a Time or a Map",
        as_float: "as a Float",
    };

    fn identity(&self, value: &Toy) -> usize {
        value.address().unwrap_or(0)
    }

    fn is_immediate(&self, value: &Toy) -> bool {
        value.address().is_none()
    }

    fn is_null(&self, value: &Toy) -> bool {
        matches!(value, Toy::Null)
    }

    fn as_bool(&self, value: &Toy) -> Option<bool> {
        if let Toy::Bool(truth) = *value { Some(truth) } else { None }
    }

    /// Only some integers count as small, so that both paths are taken.
    fn as_small_integer(&self, value: &Toy) -> Option<i64> {
        i16::try_from(self.as_integer(value)?).ok().map(i64::from)
    }

    fn as_integer(&self, value: &Toy) -> Option<i128> {
        if let Toy::Int(integer) = *value { Some(integer) } else { None }
    }

    fn as_float(&self, value: &Toy) -> Option<f64> {
        if let Toy::Float(float) = *value { Some(float) } else { None }
    }

    fn as_bytes<'a>(&'a self, value: &'a Toy) -> Option<&'a [u8]> {
        if let Toy::Bytes(bytes) = value { Some(bytes) } else { None }
    }

    /// Only ASCII counts as known, so that both paths are taken.
    fn as_utf8<'a>(&'a self, value: &'a Toy) -> Option<&'a [u8]> {
        if let Toy::Text(text) = value { text.is_ascii().then(|| text.as_bytes()) } else { None }
    }

    fn is_text(&self, value: &Toy) -> bool {
        matches!(value, Toy::Text(_))
    }

    fn to_utf8<'a>(&'a mut self, value: &'a Toy) -> Option<&'a [u8]> {
        if let Toy::Text(text) = value { Some(text.as_bytes()) } else { None }
    }

    fn to_time(&mut self, value: &Toy) -> Option<(i64, i64)> {
        if let Toy::Time(seconds, nanos) = *value { Some((seconds, nanos)) } else { None }
    }

    fn list_len(&self, value: &Toy) -> Option<usize> {
        if let Toy::List(list) = value { Some(list.len()) } else { None }
    }

    fn each_element(
        &mut self,
        list: &Toy,
        len: usize,
        mut visit: impl FnMut(&mut Self, usize, &Toy) -> Result<()>,
    ) -> Result<()> {
        let Toy::List(list) = list else { panic!("{list:?} was taken for a list") };
        list[..len].iter().enumerate().try_for_each(|(index, element)| visit(self, index, element))
    }

    fn is_map(&self, value: &Toy) -> bool {
        matches!(value, Toy::Map(_))
    }

    fn each_pair(
        &mut self,
        map: &Toy,
        mut visit: impl FnMut(&mut Self, &Toy, &Toy) -> Result<()>,
    ) -> Result<()> {
        let Toy::Map(pairs) = map else { panic!("{map:?} was taken for a map") };
        pairs.iter().try_for_each(|(key, value)| visit(self, key, value))
    }

    fn describe(&mut self, value: &Toy) -> String {
        match value {
            Toy::Text(text) => format!("{text:?}"),
            other => format!("{other:?}"),
        }
    }

    fn run_codec<T: Send>(&self, codec: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        codec()
    }
}

impl Sink for ToyHost {
    type Fields = Vec<(Toy, Toy)>;

    fn size_of(footprint: Footprint) -> u64 {
        16 + match footprint {
            Footprint::Text(len) => len,
            Footprint::List(len) => len * size_of::<Toy>(),
            Footprint::Map(pairs) => pairs * size_of::<(Toy, Toy)>(),
            Footprint::Time => 0,
        } as u64
    }

    fn size_of_number(_: &Toy) -> u64 {
        0
    }

    fn new_null(&mut self) -> Toy {
        Toy::Null
    }

    fn new_bool(&mut self, value: bool) -> Toy {
        Toy::Bool(value)
    }

    fn new_enum(&mut self, name: &Toy) -> Toy {
        name.clone()
    }

    fn new_integer(&mut self, value: i64) -> Result<Toy> {
        Ok(Toy::Int(value.into()))
    }

    fn new_unsigned(&mut self, value: u64) -> Result<Toy> {
        Ok(Toy::Int(value.into()))
    }

    fn new_float(&mut self, value: f64) -> Result<Toy> {
        Ok(Toy::Float(value))
    }

    fn new_string(&mut self, utf8: &[u8]) -> Result<Toy> {
        Ok(text(str::from_utf8(utf8).expect("the engine has checked the text")))
    }

    fn new_bytes(&mut self, bytes: &[u8]) -> Result<Toy> {
        Ok(Toy::Bytes(bytes.into()))
    }

    fn new_time(&mut self, seconds: i64, nanos: u32) -> Result<Toy> {
        Ok(Toy::Time(seconds, nanos.into()))
    }

    fn new_list(
        &mut self,
        len: usize,
        mut element: impl for<'a> FnMut(&'a mut Self, usize) -> Result<Self::Made<'a>>,
    ) -> Result<Toy> {
        (0..len).map(|index| element(self, index)).collect::<Result<_>>().map(Toy::List)
    }

    fn new_map(
        &mut self,
        len: usize,
        mut part: impl for<'a> FnMut(&'a mut Self, usize, EntryPart) -> Result<Self::Made<'a>>,
    ) -> Result<Toy> {
        let entry = |index| Ok((part(self, index, EntryPart::Key)?, part(self, index, EntryPart::Value)?));
        (0..len).map(entry).collect::<Result<_>>().map(Toy::Map)
    }

    fn new_message(&mut self, fill: impl FnOnce(&mut Self, &mut Self::Fields) -> Result<()>) -> Result<Toy> {
        let mut fields = Vec::new();
        fill(self, &mut fields).map(|()| Toy::Map(fields.into()))
    }

    fn add_field(fields: &mut Self::Fields, name: &Toy, value: Toy) -> Result<()> {
        fields.push((name.clone(), value));
        Ok(())
    }
}
