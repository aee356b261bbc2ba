//! A message that a program reads and changes by the names of its fields.

mod diff;
mod edit;
mod parts;
mod path;
mod value;

use std::fmt;

use triwire_schema::mapping::{Count, Presence};

pub use self::diff::Difference;
pub use self::parts::MessageMut;
pub use self::value::{List, MessageRef, Value};
use crate::job::{Job, RulesByFormat};
use crate::pool::{MessageState, Pooled};
use crate::read_back::Written;
use crate::record::{PADDING, ROOT, View};
use crate::{Error, Format, MessageType, Options};

/// The memory of a dropped message serves the next one, if it is at most so many bytes.
const MOST_KEPT: usize = 256 << 10;

/// One message of a type that was loaded at run time. It owns its data.
///
/// Decoding reuses its memory, so keep one for many messages. If it is small, its memory also serves the next one that
/// the thread makes.
///
/// It reads a binary message from a newer schema. Protobuf's unknown fields are written again as Protobuf
/// or text, and JSON leaves them out. Any other encoding that would lose unknown data is an error, until
/// [`Message::discard_unknown`] is called, and so is an unknown name in JSON or text. With
/// [`Options::ignore_unknown`] all unknown data is dropped.
///
/// # Paths
///
/// A path names a field as the schema does: `name`, `owner.name`, `people[3].name`, a map's value as
/// `labels["tier"]` or `counts[7]`, a union's member as `shape.Circle`, an extension as `[pkg.note]`.
///
/// ```
/// use triwire_dynamic::{Format, Message, Schema, Value};
///
/// let schema = Schema::from_proto(
///     r#"syntax = "proto3";
///     message Person { string name = 1; }
///     message Team { repeated Person people = 1; map<string, string> labels = 2; }"#,
/// )?;
/// let mut team = Message::new(&schema.root()?);
/// team.decode(Format::Json, br#"{"people": [{"name": "Ada"}], "labels": {"tier": "gold"}}"#)?;
///
/// assert!(matches!(team.get("people[0].name")?, Some(Value::String("Ada"))));
/// assert!(matches!(team.get(r#"labels["tier"]"#)?, Some(Value::String("gold"))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Message {
    pub(crate) ty: MessageType,
    pub(crate) state: Pooled<MOST_KEPT>,
}

impl Message {
    /// A message with no field set.
    #[inline]
    pub fn new(ty: &MessageType) -> Self {
        Self::with_options(ty, Options::new())
    }

    /// A message with no field set, which is decoded and encoded with `options`.
    #[inline]
    pub fn with_options(ty: &MessageType, options: Options) -> Self {
        let state = Pooled::new(
            #[inline(always)]
            || RulesByFormat::new(ty.rules(&options)),
        );
        Self { ty: ty.clone(), state }
    }

    /// As [`Converter::set_budget`](crate::Converter::set_budget).
    #[doc(hidden)]
    pub fn set_budget(&mut self, bytes: u64) {
        let RulesByFormat { binary, named } = &mut self.state.rules;
        (binary.budget, named.budget) = (bytes, bytes);
    }

    /// Its type.
    pub fn ty(&self) -> &MessageType {
        &self.ty
    }

    /// Replaces the content with the message in `input`, every field of which is read and checked.
    /// After an error no field is set.
    ///
    /// In a stream's format, `input` is one record with its frame.
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let mut message = Message::new(&probe);
    /// message.decode(Format::Json, br#"{"site": "north"}"#)?;
    ///
    /// let error = message.decode(Format::Json, br#"{"site": "south", "depths": [4, []]}"#).unwrap_err();
    /// assert_eq!(error.path(), "depths[1]");
    /// assert_eq!(message.fields().count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn decode(&mut self, format: Format, input: &[u8]) -> Result<(), Error> {
        self.ty.check_root()?;
        let MessageState { record, rules, is_edited, .. } = &mut *self.state;
        let decoded = record.decode(self.ty.job(rules.for_reading(format)), format, input);
        *is_edited = decoded.is_err();
        if decoded.is_err() {
            record.clear();
        }
        decoded
    }

    /// Appends the message to `out`, which an error leaves as it was. It writes nothing that a reader
    /// with the same limits would refuse.
    ///
    /// In a stream's format, that is one record with its frame.
    ///
    /// ```
    /// # use triwire_dynamic::{Format, Message};
    /// # let probe = triwire_dynamic::Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
    /// let (mut message, mut lines) = (Message::new(&probe), Vec::new());
    /// for site in ["N", "S"] {
    ///     message.set("site", site)?;
    ///     message.encode(Format::JsonLines, &mut lines)?;
    /// }
    /// assert_eq!(lines, b"{\"site\":\"N\"}\n{\"site\":\"S\"}\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn encode(&self, format: Format, out: &mut Vec<u8>) -> Result<(), Error> {
        self.ty.check_root()?;
        let (job, start) = (self.ty.job(&self.state.rules.binary), out.len());
        self.state.record.check_unknown(job, format)?;
        if self.state.is_edited || self.state.record.arena.lacks_member {
            self.encode_edited(job, format, out)?;
        } else {
            self.state.record.encode(job, format, out)?;
        }
        Written::Kept(&self.state.record).check(job, format, out, start)
    }

    fn encode_edited(&self, job: Job<'_>, format: Format, out: &mut Vec<u8>) -> Result<(), Error> {
        if self.state.record.is_empty() {
            let mut rooted = self.clone();
            rooted.ensure_root()?;
            return rooted.encode(format, out);
        }
        let (plan, record) = (job.plan, self.state.record.view());
        record.visit(plan, job.ty, ROOT, &|ty, block| {
            for (field, cell) in plan.fields(ty).filter(|(field, _)| field.presence == Presence::Required) {
                let union = plan.union(field).filter(|_| field.count == Count::One);
                let is_set = |word: u64| {
                    union.is_none_or(|(union, _)| {
                        let unknown = record.field(word as u32, plan.layout(union).unknown);
                        record.member(plan, union, word as u32).is_some()
                            || format.is_protobuf() && unknown.is_some()
                    })
                };
                if !record.field(block, cell).is_some_and(is_set) {
                    return Err(Error::missing(&field.name));
                }
            }
            Ok(())
        })?;
        self.state.record.encode(job, format, out)
    }

    /// The value at `path`. See [`MessageRef::get`].
    pub fn get(&self, path: &str) -> Result<Option<Value<'_>>, Error> {
        self.root().get(path)
    }

    /// The names and values of the fields that are set. See [`MessageRef::fields`].
    pub fn fields(&self) -> impl Iterator<Item = (&str, Value<'_>)> {
        self.root().fields()
    }

    /// The whole message, in the form in which it lends its parts.
    pub fn root(&self) -> MessageRef<'_> {
        let block = (!self.state.record.is_empty()).then_some(ROOT);
        let record =
            if block.is_some() { self.state.record.view() } else { View { bytes: &PADDING, words: &[] } };
        MessageRef { plan: &self.ty.plan, record, ty: self.ty.index, block }
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}
