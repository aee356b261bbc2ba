//! What the writer asks of a table or a union, which may be owned or a view.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::write::{Defaults, TableVisitor, Writer};
use crate::Result;
use crate::internal::flatbuffers::TableType;
use crate::typed::describe::Field;
use crate::typed::kinds::Kind;
use crate::typed::protobuf::{Encode, Unknown, overflow_bytes};
use crate::typed::visit::{Bits, Message, Visitor};

/// An owned type or a view that can be written as FlatBuffers.
pub trait Storable: Encode {
    /// The type whose layout it has.
    type Layout: Message;

    /// Lists the parts of a table in the order of their bytes, or the members of a union.
    fn visit_parts(&self, v: &mut impl TableVisitor);

    /// As [`Message::compare_keys`].
    fn order(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }

    #[inline(always)]
    fn holds_unknown(&self) -> bool {
        !self.unknown_bytes().is_empty()
    }
}

impl<M: Message> Storable for M {
    type Layout = M;

    #[inline(always)]
    fn visit_parts(&self, v: &mut impl TableVisitor) {
        if const { M::TYPE.is_union() } { self.visit(&mut Showing(v)) } else { self.visit_table(v) }
    }

    #[inline(always)]
    fn order(&self, other: &Self) -> Ordering {
        self.compare_keys(other)
    }

    #[inline(always)]
    fn holds_unknown(&self) -> bool {
        self.unknown().is_some_and(|unknown| !unknown.is_empty())
    }
}

/// Shows the writer the members of an owned union.
struct Showing<'v, V>(&'v mut V);

impl<V: TableVisitor> Visitor for Showing<'_, V> {
    #[inline(always)]
    fn visit<K: Kind<T>, T>(&mut self, field: &'static Field, value: Option<&T>, implicit: bool) {
        self.0.part::<K, T>(field, value, implicit);
    }
}

/// A generated table, or the entry of a map.
pub trait Parts {
    const LAYOUT: (&'static TableType, usize);
    type Stored: Bits;

    fn list(&self, v: &mut impl TableVisitor);

    #[inline(always)]
    fn has_unknown(&self) -> bool {
        false
    }

    #[inline(always)]
    fn overflow(&self, _: &Writer<'_, impl Defaults>) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

impl<M: Storable> Parts for M {
    const LAYOUT: (&'static TableType, usize) = M::Layout::TABLE;
    type Stored = <M::Layout as Message>::Bits;

    #[inline(always)]
    fn list(&self, v: &mut impl TableVisitor) {
        self.visit_parts(v);
    }

    #[inline(always)]
    fn has_unknown(&self) -> bool {
        self.holds_unknown()
    }

    #[inline(always)]
    fn overflow(&self, w: &Writer<'_, impl Defaults>) -> Result<Vec<u8>> {
        if const { M::DESCRIPTION.has_overflow } {
            let unknown = if w.ignore_unknown { Unknown::Drop } else { Unknown::Refuse };
            overflow_bytes(self, w.builder.limits(), w.builder.limits().levels_within(w.levels), unknown)
        } else {
            Ok(Vec::new())
        }
    }
}
