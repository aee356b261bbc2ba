//! `Triwire::Records`, which knows its place in one stream.

use std::cell::RefCell;

use magnus::{DataTypeFunctions, Error, Ruby, TypedData, Value};
use triwire::internal;
use triwire::internal::framing::{BYTE_ORDER_MARK, Found, Framer, Lines, Place};
use triwire_dynamic::{Format, Limits};

use crate::errors::raise;
use crate::message_type::Type;
use crate::vm;

#[derive(TypedData, DataTypeFunctions)]
#[magnus(class = "Triwire::Records", free_immediately)]
pub struct Records {
    format: Format,
    limits: Limits,
    cursor: RefCell<Cursor>,
}

struct Cursor {
    framer: Framer,
    /// The place of the next record, or of the latest one while it is decoded.
    place: Place,
}

impl Records {
    pub fn new(format: Format, limits: Limits) -> Self {
        let framer = format.framing().map_or_else(|| Framer::Lines(Lines::default()), Framer::new);
        let place = Place { record: 1, offset: 0, line_and_column: format.is_text().then_some((1, 1)) };
        Self { format, limits, cursor: RefCell::new(Cursor { framer, place }) }
    }

    /// If the records are lines, so many bytes of one are enough to tell that it is too long.
    pub fn longest_line(&self) -> Option<usize> {
        let longest = self.cursor.borrow().framer.longest_line(&self.limits)?;
        Some(BYTE_ORDER_MARK.len() + longest + b"\r\n".len())
    }

    /// How many bytes can be added to the start of a frame without reading past its end.
    pub fn lacking(&self, start: Value) -> Result<usize, Error> {
        let Framer::Prefixed(prefix) = self.cursor.borrow().framer else { return Ok(0) };
        let limits = &self.limits;
        vm::with_bytes(start, |bytes| prefix.lacking(bytes, limits)).map(Option::unwrap_or_default)
    }

    /// The message of the next frame or line, or `nil` if that is no record.
    pub fn decode(ruby: &Ruby, this: &Self, ty: &Type, piece: Value) -> Result<Option<Value>, Error> {
        let (cursor, limits, mut len) = (&mut *this.cursor.borrow_mut(), &this.limits, 0);
        let decoded = ty.coder.decode(piece, this.format, |bytes| {
            let record = cursor.pass_gaps(bytes, limits)?;
            len = record.map_or(0, <[u8]>::len);
            Ok(record)
        })?;
        let message = decoded.map_err(|error| raise(ruby, &cursor.place.locate(error)))?;
        cursor.place.record += u64::from(message.is_some());
        cursor.place.offset += len as u64;
        cursor.place.line_and_column.iter_mut().for_each(|(line, _)| *line += 1);
        Ok(message)
    }
}

impl Cursor {
    /// The record that ends `piece`, if there is one.
    fn pass_gaps<'a>(&mut self, mut piece: &'a [u8], limits: &Limits) -> internal::Result<Option<&'a [u8]>> {
        loop {
            match self.framer.find(piece, true, limits)? {
                Found::Record { .. } => return Ok(Some(piece)),
                Found::Gap(len) => {
                    (piece, self.place.offset) = (&piece[len..], self.place.offset + len as u64)
                }
                Found::Incomplete => return Ok(None),
            }
        }
    }
}
