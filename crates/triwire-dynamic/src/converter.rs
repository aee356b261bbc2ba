//! From one format to another.

use std::io::Read;
use std::{fmt, mem};

use triwire::internal::framing::Opened;

use crate::job::{Job, Rules};
use crate::read_back::Written;
use crate::record::Record;
use crate::{
    Encoding, Error, ErrorKind, Format, MessageType, Options, Scrutiny, StreamError, envelope, text,
};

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
    /// The type that the input has, of which `ty` may be a selection.
    pub(crate) whole: MessageType,
    pub(crate) from: Format,
    pub(crate) to: Format,
    pub(crate) options: Options,
    rules: Rules,
    record: Record,
    /// The latest message, if its record did not hold it as it is.
    scratch: Vec<u8>,
}

impl Converter {
    /// For messages of type `ty`.
    pub fn new(ty: &MessageType, from: Format, to: Format, options: Options) -> Self {
        let (keep_bad_text, keep_unknown) = (to.is_protobuf(), to.is_protobuf() && !options.ignore_unknown);
        let rules = Rules { keep_unknown, keep_bad_text, ..ty.rules(&options) };
        Self {
            ty: ty.clone(),
            whole: ty.whole(),
            from,
            to,
            options,
            rules,
            record: Record::default(),
            scratch: Vec::new(),
        }
    }

    /// Converts one message and appends it to `out`, which an error leaves as it was.
    ///
    /// In a stream's format, that is one record with its frame.
    pub fn convert(&mut self, input: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        self.ty.check_root()?;
        self.convert_scrutinised(Scrutiny::default(), input, out)
    }

    #[inline(always)]
    pub(crate) fn convert_scrutinised(
        &mut self,
        scrutiny: Scrutiny,
        input: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        if self.from.has_envelope() {
            return self.convert_enveloped(scrutiny, input, out);
        }
        self.convert_plain(scrutiny, input, out)
    }

    #[inline(never)]
    fn convert_plain(&mut self, scrutiny: Scrutiny, input: &[u8], out: &mut Vec<u8>) -> Result<(), Error> {
        scrutiny.check(&self.whole, self.from, &self.rules.limits, input)?;
        self.record.decode(self.ty.job(&self.rules), self.from, input)?;
        self.write(input.len(), out)
    }

    #[inline(never)]
    fn convert_enveloped(
        &mut self,
        scrutiny: Scrutiny,
        input: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let opened = envelope::open(self.ty.job(&self.rules), self.from, input, &mut self.scratch)?;
        let (from, budget) = (self.from.bare(), mem::replace(&mut self.rules.budget, opened.budget));
        let (message, len, place) = (opened.bytes, opened.bytes.len(), Opened { bytes: &[], ..opened });
        let mut converted = scrutiny.within_envelope().check(&self.whole, from, &self.rules.limits, message);
        if converted.is_ok() {
            converted = self.record.decode(self.ty.job(&self.rules), from, message);
        }
        if converted.is_ok() {
            converted = self.write(len, out);
        }
        self.rules.budget = budget;
        converted.map_err(|error| place.locate(error))
    }

    /// As [`Converter::convert_scrutinised`], but spares a large message its copy.
    #[doc(hidden)]
    pub fn convert_owned(
        &mut self,
        scrutiny: Scrutiny,
        input: Vec<u8>,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        if self.from.has_envelope() {
            return self.convert_scrutinised(scrutiny, &input, out);
        }
        scrutiny.check(&self.whole, self.from, &self.rules.limits, &input)?;
        let (job, len) = (self.ty.job(&self.rules), input.len());
        self.record.decode_owned(job, self.from, input)?;
        self.write(len, out)
    }

    /// As [`Converter::convert`] to text, in less memory: it uses `input` up, unless that cannot be read, and gives
    /// the text to `sink` as it is written. So an error may come after a part of the output.
    #[doc(hidden)]
    pub fn print_in_pieces(&mut self, input: &mut Vec<u8>, mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
        let (job, len) = (self.ty.job(&self.rules), input.len());
        self.record.decode_owned(job, self.from, mem::take(input)).inspect_err(|_| {
            *input = mem::take(&mut self.record.bytes);
            input.truncate(len);
        })?;
        self.within_budget(len, |job| text::write::in_pieces(&job, &self.record.view(), &mut sink))
    }

    /// As [`Converter::convert`] from text, of which it holds only a few fields of the root at a time. So an error
    /// that shows only at the end, such as a missing field, has no position.
    #[doc(hidden)]
    pub fn parse_in_pieces(mut self, input: impl Read) -> Result<Vec<u8>, StreamError> {
        let (job, mut out) = (self.ty.job(&self.rules), Vec::new());
        let len = text::pieces::root(&job, &mut self.record, input)?;
        self.record.scrub_if_asked(&job)?;
        self.write(len, &mut out)?;
        Ok(out)
    }

    /// For one of several threads. A small buffer may share a cache line with what the others read, which can slow
    /// all by a third, but a large one gets pages of its own.
    pub(crate) fn with_large_buffers(mut self) -> Self {
        const LARGE: usize = 256 << 10;
        self.scratch.reserve(LARGE);
        self.record.bytes.reserve(LARGE);
        self.record.arena.reserve(LARGE);
        self
    }

    /// Bounds the memory and the output of the messages that follow, whatever their size.
    #[doc(hidden)]
    pub fn set_budget(&mut self, bytes: u64) {
        self.rules.budget = bytes;
    }

    #[inline(always)]
    fn write(&mut self, input_len: usize, out: &mut Vec<u8>) -> Result<(), Error> {
        let start = out.len();
        self.within_budget(
            input_len,
            #[inline(always)]
            |job| self.record.encode(job, self.to, out),
        )?;
        Written::Spent(&mut self.record).check(self.ty.job(&self.rules), self.to, out, start)
    }

    #[inline(always)]
    fn within_budget(
        &self,
        input_len: usize,
        write: impl FnOnce(Job<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Names, indentation and vtables make output that the size of the record does not bound.
        let limits = self.rules.limits;
        let budget = limits.budget(input_len as u32).min(self.rules.budget);
        let room = budget.min(self.record.room_beside(budget));
        let writing = Rules { limits: limits.capped(room), ..self.rules };
        write(self.ty.job(&writing)).map_err(|error| match error.kind() {
            ErrorKind::SizeLimit if writing.limits == limits => error.caused_by(limits.too_much_output()),
            ErrorKind::SizeLimit => error.caused_by(limits.too_much_work()),
            // The strings of a text are copies, whose positions are not those in the input.
            _ if self.from.encoding() == Encoding::Text => error.unplaced(),
            _ => error,
        })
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
