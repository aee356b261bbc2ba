//! From one format to another.

use std::fmt;

use crate::codec::Rules;
use crate::read_back::Written;
use crate::record::Record;
use crate::{Error, ErrorKind, Format, MessageType, Options};

/// Converts messages of one type from one format to another, reusing its memory.
///
/// It drops nothing silently. Unknown fields pass from Protobuf to Protobuf, and are printed by
/// number in text; whatever else the schema lacks is an error, unless
/// [`Options::ignore_unknown`] is set, which drops all of it. The output too is held to the limit on expansion.
///
/// ```
/// use triwire_dynamic::{Converter, Format, Options, Schema};
///
/// let probe = Schema::from_fbs("table Probe { site: string; depths: [int]; }")?.root()?;
/// let mut converter = Converter::new(&probe, Format::Protobuf, Format::Json, Options::new());
///
/// let mut json = Vec::new();
/// converter.convert(b"\x0a\x05north", &mut json)?;
/// assert_eq!(json, br#"{"site":"north"}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        let (keep_bad_text, keep_unknown) = (to.is_protobuf(), to.is_protobuf() && !options.ignore_unknown);
        let rules = Rules { keep_unknown, keep_bad_text, ..Rules::new(ty, &options) };
        Self { ty: ty.clone(), from, to, options, rules, record: Record::default() }
    }

    /// Converts one message and appends it to `out`, which an error leaves as it was.
    ///
    /// In a stream's format, that is one record with its frame.
    pub fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        let job = self.ty.job(&self.rules);
        self.record.decode(job, self.from, input)?;
        self.write(input.len(), out)
    }

    /// As [`Converter::convert`], but spares a large message its copy.
    pub(crate) fn convert_owned(&mut self, input: Vec<u8>, out: &mut Vec<u8>) -> Result<(), Error> {
        let (job, len) = (self.ty.job(&self.rules), input.len());
        self.record.decode_owned(job, self.from, input)?;
        self.write(len, out)
    }

    /// Bounds the memory and the output of the messages that follow, whatever their size.
    #[doc(hidden)]
    pub fn set_budget(&mut self, bytes: u64) {
        self.rules.budget = bytes;
    }

    #[inline(always)]
    fn write(&mut self, input_len: usize, out: &mut Vec<u8>) -> Result<(), Error> {
        // Names, indentation and vtables make output that the size of the record does not bound.
        let limits = self.rules.limits;
        let budget = limits.budget(input_len as u32).min(self.rules.budget);
        // The record is still in memory, so together they get one and a half budgets and not two.
        let room = budget.min((budget / 2).saturating_add(self.record.arena.budget_left()));
        let (writing, start) = (Rules { limits: limits.capped(room), ..self.rules }, out.len());
        self.record.encode(self.ty.job(&writing), self.to, out).map_err(|error| match error.kind() {
            ErrorKind::SizeLimit if writing.limits == limits => error.caused_by(limits.too_much_output()),
            ErrorKind::SizeLimit => error.caused_by(limits.too_much_work()),
            // The strings of a text are copies, whose positions are not those in the input.
            _ if self.from == Format::Text => error.unplaced(),
            _ => error,
        })?;
        Written::Spent(&mut self.record).check(self.ty.job(&self.rules), self.to, out, start)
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
