//! Changes the messages within a message, at any depth.

use std::fmt;

use triwire_schema::mapping::Form;

use super::{Message, MessageRef, Value};
use crate::record::{Block, ROOT};
use crate::{Error, MessageType};

/// Where a message lies within the whole.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub ty: usize,
    pub block: Block,
    /// How many messages are around it.
    pub depth: usize,
}

/// A message that [`Message::for_each_part`] lends. Paths start at it.
pub struct MessageMut<'a> {
    whole: &'a mut Message,
    part: Part,
}

impl Message {
    /// Lends this message to `change`, and then each message, table, struct and union that is still within it: in
    /// fields, in lists and as the values of maps. The content of an `Any` and a nested FlatBuffer are only bytes.
    ///
    /// It stops at the first error, and the changes up to there stay.
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message, Schema};
    /// let schema = Schema::from_fbs("table Dive { note: string; } table Probe { note: string; dives: [Dive]; }")?;
    /// let mut probe = Message::new(&schema.root()?);
    /// probe.decode(Format::Json, br#"{"note": "new", "dives": [{"note": "cold"}]}"#)?;
    ///
    /// probe.for_each_part(|mut part| part.clear("note"))?;
    /// assert!(probe.get("note")?.is_none() && probe.get("dives[0].note")?.is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn for_each_part<E: From<Error>>(
        &mut self,
        mut change: impl FnMut(MessageMut<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.ensure_root()?;
        let (plan, mut pending) = (self.ty.plan.clone(), vec![self.root_part()]);
        while let Some(part) = pending.pop() {
            // A change to a key would break the order of its map.
            if plan.message(part.ty).form != Form::MapEntry {
                change(MessageMut { whole: self, part })?;
            }
            let (record, earlier) = (self.state.record.view(), pending.len());
            for (_, field, word) in record.fields(&plan, part.ty, part.block) {
                let Some(ty) = field.message() else { continue };
                let blocks = if field.is_repeated() { record.list(word) } else { &[word] };
                pending.extend(blocks.iter().map(|&block| Part {
                    ty,
                    block: block as Block,
                    depth: part.depth + 1,
                }));
            }
            pending[earlier..].reverse();
        }
        Ok(())
    }

    pub(super) fn root_part(&self) -> Part {
        Part { ty: self.ty.index, block: ROOT, depth: 0 }
    }
}

impl MessageMut<'_> {
    /// Its type.
    pub fn ty(&self) -> MessageType {
        self.as_ref().ty()
    }

    /// As [`Message::get`].
    pub fn get(&self, path: &str) -> Result<Option<Value<'_>>, Error> {
        self.as_ref().get(path)
    }

    /// As [`Message::fields`].
    pub fn fields(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.as_ref().fields()
    }

    /// As [`Message::set`].
    pub fn set<'v>(&mut self, path: &str, value: impl Into<Value<'v>>) -> Result<(), Error> {
        self.whole.set_in(self.part, path, value.into())
    }

    /// As [`Message::clear`].
    pub fn clear(&mut self, path: &str) -> Result<(), Error> {
        self.whole.clear_in(self.part, path)
    }

    fn as_ref(&self) -> MessageRef<'_> {
        MessageRef { ty: self.part.ty, block: Some(self.part.block), ..self.whole.root() }
    }
}

impl fmt::Debug for MessageMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ref().fmt(f)
    }
}
