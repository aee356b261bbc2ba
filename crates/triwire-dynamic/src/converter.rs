//! From one format to another.

use std::fmt;

use crate::codec::Rules;
use crate::record::Record;
use crate::{Error, Format, MessageType, Options};

/// Converts messages of one type from one format to another, reusing its memory.
///
/// It drops nothing silently. Unknown fields pass from Protobuf to Protobuf, and are printed by
/// number in text; whatever else the schema lacks is an error, unless
/// [`Options::ignore_unknown`] is set.
#[derive(Clone)]
pub struct Converter {
    pub(crate) ty: MessageType,
    pub(crate) from: Format,
    pub(crate) to: Format,
    pub(crate) options: Options,
    rules: Rules,
    record: Record,
}

impl Converter {
    /// For messages of type `ty`.
    pub fn new(ty: &MessageType, from: Format, to: Format, options: Options) -> Self {
        let keep = to.is_protobuf();
        let rules = Rules { keep_unknown: keep, keep_bad_text: keep, ..Rules::new(&ty.plan, &options) };
        Self { ty: ty.clone(), from, to, options, rules, record: Record::default() }
    }

    /// Converts one message and appends it to `out`, which an error leaves as it was.
    ///
    /// In a stream's format, that is one record with its frame.
    pub fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        let job = self.ty.job(&self.rules);
        self.record.decode(job, self.from, input)?;
        self.write(out)
    }

    /// As [`Converter::convert`], but spares a large message its copy.
    pub(crate) fn convert_owned(&mut self, input: Vec<u8>, out: &mut Vec<u8>) -> Result<(), Error> {
        let job = self.ty.job(&self.rules);
        self.record.decode_owned(job, self.from, input)?;
        self.write(out)
    }

    #[inline(always)]
    fn write(&mut self, out: &mut Vec<u8>) -> Result<(), Error> {
        let (job, start) = (self.ty.job(&self.rules), out.len());
        // The strings of a text are copies, whose positions are not those in the input.
        let placed = |error: Error| if self.from == Format::Text { error.unplaced() } else { error };
        self.record.encode(job, self.to, out).map_err(placed)?;
        if self.record.may_expand_too_far(job, out.len() - start) {
            self.record.read_back(job, self.to, out, start)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Converter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ty, from, to, options, .. } = self;
        f.debug_struct("Converter")
            .field("ty", ty)
            .field("from", from)
            .field("to", to)
            .field("options", options)
            .finish()
    }
}
