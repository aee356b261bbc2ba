//! What lies around a message and is not its codec's: a framing other than the usual one, and a header.

use triwire::Error;
use triwire::internal::Result;
use triwire::internal::framing::Opened;
use triwire::internal::protobuf::Reader;
use triwire::internal::simd::Baseline;
use triwire_schema::mapping::{self, Form, Scope};

use crate::job::{Job, Rules};
use crate::record::Record;
use crate::{Format, Header};

/// The message in `input`, which is one record in `format`. It lies in `scratch` if it had to be decoded.
#[inline(always)]
pub fn open<'a>(
    job: Job<'_>,
    format: Format,
    input: &'a [u8],
    scratch: &'a mut Vec<u8>,
) -> Result<Opened<'a>> {
    let Rules { limits, budget, .. } = job.rules;
    let opened = match format.framing() {
        Some(framing) => framing.open(input, scratch, limits, *budget)?,
        None => Opened::bare(input, *budget),
    };
    let Some(header) = format.header() else { return Ok(opened) };
    let len = check_header(job, header, opened.bytes).map_err(|error| opened.locate(error))?;
    Ok(Opened { bytes: &opened.bytes[len..], start: opened.start.map(|start| start + len), ..opened })
}

impl Record {
    #[inline(never)]
    pub fn decode_enveloped(&mut self, job: Job<'_>, format: Format, input: &[u8]) -> Result<()> {
        let mut scratch = Vec::new();
        let opened = open(job, format, input, &mut scratch)?;
        let rules = &Rules { budget: opened.budget, ..*job.rules };
        self.decode(Job { rules, ..job }, format.bare(), opened.bytes).map_err(|error| opened.locate(error))
    }

    #[inline(never)]
    pub fn encode_enveloped(&self, job: Job<'_>, format: Format, out: &mut Vec<u8>) -> Result<()> {
        match (format.framing(), format.header()) {
            (Some(framing), None) => framing.enclose(out, |out| self.encode(job, format.bare(), out)),
            _ => {
                Err(Error::invalid("a Confluent header cannot be written, since only a registry has its id"))
            }
        }
    }
}

/// Confluent's header, which also says where the message's type is declared.
pub struct Confluent {
    /// The number of bytes that it takes.
    pub len: usize,
    /// The id that the registry has for the schema.
    pub schema_id: u32,
}

impl Confluent {
    /// Reads the header at the start of `bytes`.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let missing = || Error::malformed(0, "the message does not start with a Confluent header");
        let [0, a, b, c, d, ..] = *bytes else { return Err(missing()) };
        let mut input = Reader::new(bytes, 5..bytes.len().min(i32::MAX as usize) as u32);
        // The numbers are in zigzag, where an odd one is negative.
        let mut next = || {
            let number = input.varint(Baseline).ok().filter(|number| number % 2 == 0);
            number.and_then(|number| u32::try_from(number / 2).ok()).ok_or_else(missing)
        };
        // No positions at all stand for the first message.
        let count = next()?;
        (0..count).try_for_each(|_| next().map(drop))?;
        Ok(Self { len: input.position() as usize, schema_id: u32::from_be_bytes([a, b, c, d]) })
    }

    /// The positions that lead to the type, from the `bytes` that the header was read from.
    pub fn indexes<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = u32> + use<'a> {
        let mut input = Reader::new(bytes, 5..self.len as u32);
        let numbers = std::iter::from_fn(move || Some((input.varint(Baseline).ok()? / 2) as u32));
        // The count comes first, and where it is 0 it stands for the one position too.
        numbers.skip(usize::from(self.len > 6))
    }
}

/// Returns the length of the header. One topic may hold several types, and the data of one is often valid as another.
fn check_header(Job { plan, ty, .. }: Job<'_>, header: Header, bytes: &[u8]) -> Result<usize> {
    let confluent = Confluent::read(bytes)?;
    if header == Header::ConfluentUnchecked || plan.mapping.own_format != mapping::Format::Protobuf {
        return Ok(confluent.len);
    }
    let (ty, file) = (plan.whole(ty), plan.message(ty).scope.file);
    let named = |counts_entries: bool| {
        let inner = |parent, index: u32| {
            let counts = |&&ty: &&usize| counts_entries || plan.message(ty).form != Form::MapEntry;
            plan.messages_in(Scope { file, parent })
                .iter()
                .filter(counts)
                .nth(index as usize)
                .map(|&ty| Some(ty))
        };
        confluent.indexes(bytes).try_fold(None, inner).flatten()
    };
    // Serializers differ on whether the entry of a map counts among the nested messages.
    if named(false) == Some(ty) || named(true) == Some(ty) {
        return Ok(confluent.len);
    }
    let named = match named(false) {
        Some(named) => format!("`{}`", plan.message(named).full_name),
        None => "a message that the schema lacks".into(),
    };
    let own = &plan.message(ty).full_name;
    Err(Error::malformed(5, format_args!("the Confluent header names {named}, and not `{own}`")))
}
