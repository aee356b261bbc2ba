//! Reads a [`Schema`] from an untrusted FlatBuffer. It leaves out the names of source files, and the
//! paddings and sizes that follow from the rest.

use std::collections::HashMap;

use triwire::internal::flatbuffers::{Table, Verifier};
use triwire::internal::simd::Baseline;
use triwire::internal::{Excerpt, Result};
use triwire::{Error, Limits};

use super::reflection::{
    ARRAY, Call, Enum, Field, Item, KINDS, Kind, Member, Object, Schema, Service, Shape, Type, VECTOR,
    VECTOR64,
};
use super::slots::{self, IDENTIFIER, OLD_MEMBER_OBJECT, Slot};
use crate::model::Scalar;
use crate::source::is_identifier;

/// Decoded, a table takes a few times its size. Only a file that shares tables comes near this factor.
const EXPANSION: u32 = 16;

pub(super) fn decode(bytes: &[u8]) -> Result<Schema> {
    let has_identifier_at = |at| bytes.get(at..at + 4) == Some(&IDENTIFIER);
    let size_prefixed = !has_identifier_at(4);
    if size_prefixed && !has_identifier_at(8) {
        return Err(Error::malformed(4, "the file identifier \"BFBS\" is missing"));
    }
    // With the file's own size as the limit, a small file does not get the memory of a large one.
    let limits = Limits::new().max_expansion(EXPANSION).max_size(bytes.len());
    let verifier = Verifier::whole(bytes, size_prefixed, &limits)?;
    let root = verifier.root_table(size_prefixed, Some(IDENTIFIER))?;
    Decoder { verifier, objects: HashMap::new(), object_count: 0, enum_count: 0 }.schema(root)
}

struct Decoder<'a> {
    verifier: Verifier<'a>,
    /// The position of each object, by its name.
    objects: HashMap<String, usize>,
    object_count: usize,
    enum_count: usize,
}

/// The readers of each kind of table. Each method takes the table's position.
impl Decoder<'_> {
    fn schema(&mut self, at: u32) -> Result<Schema> {
        use slots::schema::*;
        let table = self.table(at)?;
        let len = |this: &mut Self, at| Ok(this.verifier.vector(at, 4)?.len as usize);
        self.object_count = self.required(table, OBJECTS, len)?;
        self.enum_count = self.required(table, ENUMS, len)?;
        let objects = self.list(table, OBJECTS, Self::object)?;
        self.objects = objects.iter().map(|it| it.item.name.clone()).zip(0..).collect();
        Ok(Schema {
            objects,
            enums: self.list(table, ENUMS, Self::enumeration)?,
            services: self.list(table, SERVICES, Self::service)?,
            identifier: self.optional(table, FILE_IDENT, Self::string)?.unwrap_or_default(),
            extension: self.optional(table, FILE_EXT, Self::string)?.unwrap_or_default(),
            root: self.optional(table, ROOT_TABLE, Self::link)?,
            features: self.number(table, ADVANCED_FEATURES)?,
            files: Vec::new(),
        })
    }

    fn object(&mut self, at: u32) -> Result<Object> {
        use slots::object::*;
        let table = self.table(at)?;
        Ok(Object {
            item: self.item(table, [NAME, ATTRIBUTES, DOCUMENTATION], Self::full_name)?,
            file: String::new(),
            is_struct: self.flag(table, IS_STRUCT)?,
            fields: self.list(table, FIELDS, Self::field)?,
            gaps: Vec::new(),
            align: self.number(table, MINALIGN)? as u32,
            size: self.number(table, BYTESIZE)? as u32,
        })
    }

    /// Reads a reference to an object, and returns that object's position in the schema.
    fn link(&mut self, at: u32) -> Result<usize> {
        let table = self.table(at)?;
        let name = self.required(table, slots::object::NAME, Self::full_name)?;
        let unlisted = || Error::malformed(at, format_args!("`{name}` is not among the schema's objects"));
        self.objects.get(&name).copied().ok_or_else(unlisted)
    }

    fn field(&mut self, at: u32) -> Result<Field> {
        use slots::field::*;
        let table = self.table(at)?;
        Ok(Field {
            item: self.item(table, [NAME, ATTRIBUTES, DOCUMENTATION], Self::name)?,
            ty: self.required(table, TYPE, Self::ty)?,
            id: self.number(table, ID)? as u16,
            offset: self.number(table, OFFSET)? as u16,
            padding: 0,
            default_integer: self.number(table, DEFAULT_INTEGER)? as i64,
            default_real: f64::from_bits(self.number(table, DEFAULT_REAL)?),
            deprecated: self.flag(table, DEPRECATED)?,
            required: self.flag(table, REQUIRED)?,
            key: self.flag(table, KEY)?,
            optional: self.flag(table, OPTIONAL)?,
            offset64: self.flag(table, OFFSET64)?,
        })
    }

    fn ty(&mut self, at: u32) -> Result<Type> {
        use slots::ty::*;
        let table = self.table(at)?;
        let shape = match self.number(table, BASE_TYPE)? {
            VECTOR => Shape::Vector,
            ARRAY => Shape::Array(self.number(table, FIXED_LENGTH)? as u16),
            VECTOR64 => Shape::Vector64,
            _ => Shape::One,
        };
        let code = self.number(table, if shape == Shape::One { BASE_TYPE } else { ELEMENT })?;
        let Some(&(_, kind)) = KINDS.iter().find(|&&(it, _)| it == code) else {
            return Err(Error::malformed(at, format_args!("no value or element has the type {code}")));
        };
        let (count, what) = match kind {
            Kind::Object => (self.object_count, "objects"),
            _ => (self.enum_count, "enums"),
        };
        let index = self.number(table, INDEX)? as i32;
        let index = match kind {
            Kind::None | Kind::String | Kind::Scalar(Scalar::F32 | Scalar::F64) => None,
            Kind::Scalar(_) | Kind::Tag if index < 0 => None,
            _ if usize::try_from(index).is_ok_and(|index| index < count) => Some(index as usize),
            _ => {
                let cause = format!("the index is {index}, and the schema has {count} {what}");
                return Err(Error::malformed(at, cause));
            }
        };
        Ok(Type { kind, shape, index })
    }

    fn enumeration(&mut self, at: u32) -> Result<Enum> {
        use slots::enumeration::*;
        let table = self.table(at)?;
        Ok(Enum {
            item: self.item(table, [NAME, ATTRIBUTES, DOCUMENTATION], Self::full_name)?,
            file: String::new(),
            is_union: self.flag(table, IS_UNION)?,
            underlying: self.required(table, UNDERLYING_TYPE, Self::ty)?,
            members: self.list(table, VALUES, Self::member)?,
        })
    }

    fn member(&mut self, at: u32) -> Result<Member> {
        use slots::member::*;
        let table = self.table(at)?;
        let item = self.item(table, [NAME, ATTRIBUTES, DOCUMENTATION], Self::name)?;
        let object = |index| Type { kind: Kind::Object, shape: Shape::One, index: Some(index) };
        let ty = match self.optional(table, UNION_TYPE, Self::ty)? {
            Some(ty) => ty,
            None => self.optional(table, OLD_MEMBER_OBJECT, Self::link)?.map(object).unwrap_or_default(),
        };
        Ok(Member { item, value: self.number(table, VALUE)? as i64, ty })
    }

    fn service(&mut self, at: u32) -> Result<Service> {
        use slots::service::*;
        let table = self.table(at)?;
        Ok(Service {
            item: self.item(table, [NAME, ATTRIBUTES, DOCUMENTATION], Self::full_name)?,
            file: String::new(),
            calls: self.list(table, CALLS, Self::call)?,
        })
    }

    fn call(&mut self, at: u32) -> Result<Call> {
        use slots::call::*;
        let table = self.table(at)?;
        Ok(Call {
            item: self.item(table, [NAME, ATTRIBUTES, DOCUMENTATION], Self::name)?,
            request: self.required(table, REQUEST, Self::link)?,
            response: self.required(table, RESPONSE, Self::link)?,
        })
    }

    fn attribute(&mut self, at: u32) -> Result<(String, String)> {
        use slots::attribute::*;
        let table = self.table(at)?;
        let key = self.required(table, KEY, Self::string)?;
        Ok((key, self.optional(table, VALUE, Self::string)?.unwrap_or_else(|| "0".into())))
    }
}

/// The readers of single fields.
impl<'a> Decoder<'a> {
    /// No table can hold one of its own kind, directly or not, so depth need not be counted.
    fn table(&mut self, at: u32) -> Result<Table<'a>> {
        self.verifier.table(at, 1)
    }

    fn item(
        &mut self,
        table: Table<'_>,
        [name, attributes, docs]: [Slot; 3],
        read_name: fn(&mut Self, u32) -> Result<String>,
    ) -> Result<Item> {
        Ok(Item {
            name: self.required(table, name, read_name)?,
            attributes: self.list(table, attributes, Self::attribute)?,
            doc_lines: self.list(table, docs, Self::doc_line)?,
        })
    }

    /// Reads a scalar of any size, extended with zeros to 64 bits.
    fn number(&self, table: Table<'_>, slot: Slot) -> Result<u64> {
        let Some(at) = table.field(slot.index.into()) else { return Ok(slot.default) };
        let bytes = self.verifier.reader.slice(at, slot.size.into()).map_err(|it| within(slot, it.into()))?;
        Ok(bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)))
    }

    fn flag(&self, table: Table<'_>, slot: Slot) -> Result<bool> {
        Ok(self.number(table, slot)? != 0)
    }

    /// Follows the offset in `slot`.
    fn optional<T>(
        &mut self,
        table: Table<'_>,
        slot: Slot,
        read: impl FnOnce(&mut Self, u32) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = table.field(slot.index.into()).map(|at| self.follow(at, read));
        value.transpose().map_err(|error| within(slot, error))
    }

    fn required<T>(
        &mut self,
        table: Table<'_>,
        slot: Slot,
        read: impl FnOnce(&mut Self, u32) -> Result<T>,
    ) -> Result<T> {
        self.optional(table, slot, read)?
            .ok_or_else(|| Error::missing(&slot.name.to_lowercase()).at(table.at))
    }

    fn list<T>(
        &mut self,
        table: Table<'_>,
        slot: Slot,
        read: fn(&mut Self, u32) -> Result<T>,
    ) -> Result<Vec<T>> {
        let elements = |this: &mut Self, at| {
            let vector = this.verifier.vector(at, 4)?;
            this.verifier.charge(at, u64::from(vector.len) * size_of::<T>() as u64)?;
            let element = |(index, at)| this.follow(at, read).map_err(|error| error.in_element(index));
            let mut elements = vector.positions(4).enumerate().map(element).collect::<Result<Vec<_>>>()?;
            elements.shrink_to_fit();
            Ok(elements)
        };
        Ok(self.optional(table, slot, elements)?.unwrap_or_default())
    }

    fn follow<T>(&mut self, at: u32, read: impl FnOnce(&mut Self, u32) -> Result<T>) -> Result<T> {
        let target = self.verifier.reader.follow(at)?;
        read(self, target)
    }

    fn string(&mut self, at: u32) -> Result<String> {
        let range = self.verifier.string(Baseline, at)?;
        Ok(String::from_utf8_lossy(&self.verifier.buffer[range.start as usize..range.end as usize]).into())
    }

    /// Reads a line of a comment, which need not be UTF-8, since flatc copies comments as they are.
    fn doc_line(&mut self, at: u32) -> Result<String> {
        let range = self.verifier.reader.string(at)?;
        self.verifier.charge(at, range.len() as u64)?;
        Ok(String::from_utf8_lossy(&self.verifier.buffer[range.start as usize..range.end as usize]).into())
    }

    fn name(&mut self, at: u32) -> Result<String> {
        let name = self.string(at)?;
        if is_identifier(&name) { Ok(name) } else { Err(bad_name(at, &name)) }
    }

    fn full_name(&mut self, at: u32) -> Result<String> {
        let name = self.string(at)?;
        if name.split('.').all(is_identifier) { Ok(name) } else { Err(bad_name(at, &name)) }
    }
}

fn bad_name(at: u32, name: &str) -> Error {
    Error::malformed(at, format_args!("\"{}\" is not a valid name", Excerpt(name.as_bytes())))
}

fn within(slot: Slot, error: Error) -> Error {
    error.in_field(&slot.name.to_lowercase())
}
