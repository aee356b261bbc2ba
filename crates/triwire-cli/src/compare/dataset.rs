//! The sampled records: decoded once, and from there encoded in every format. JSON that was given stays as it
//! is, since a schema drops the nulls, defaults and empty lists that take room in the user's own.

use std::collections::HashSet;
use std::mem::take;
use std::ops::Range;

use triwire_dynamic::{Converter, Error, Format, Limits, Message, MessageType, Options, Scrutiny};

use super::minify::minified;
use super::sample::{Coverage, Run, Sample};

/// Each format's title, and its two forms: one message, and a stream.
const FORMATS: [(&str, Format, Format); 3] = [
    ("JSON", Format::Json, Format::JsonLines),
    ("Protobuf", Format::Protobuf, Format::ProtobufStream),
    ("FlatBuffers", Format::FlatBuffers, Format::FlatBuffersStream),
];

/// The bytes of all formats together. Records that expand a lot fill it before the sample is used up.
const BUDGET: usize = 64 << 20;

/// A frame makes no difference to the compressed size of one message that is larger than this.
const LARGEST_FRAMED: usize = 1 << 20;

pub struct Dataset {
    /// In the order of the input.
    pub messages: Vec<Message>,
    pub formats: Vec<Encoded>,
    pub coverage: Coverage,
    /// The bad records that were left out.
    pub skipped: u64,
    /// If the input is JSON, the bytes that encoding its messages gives.
    pub rewritten_json: Option<u64>,
}

/// One record.
struct Decoded {
    message: Message,
    /// In the order of [`FORMATS`]. If it was given as JSON, that is its minified text.
    encodings: [Vec<u8>; 3],
}

/// All the messages in one format.
pub struct Encoded {
    pub title: &'static str,
    pub format: Format,
    bytes: Vec<u8>,
    messages: Vec<Range<usize>>,
    /// With the framing of the format's stream. One large message has none.
    pub stream: Option<Vec<u8>>,
}

impl Dataset {
    /// A bad record is left out, unless `on_bad` fails.
    pub fn build(
        sample: Sample,
        mut decoder: Decoder,
        mut on_bad: impl FnMut(Error) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut runs: Vec<_> =
            sample.runs.into_iter().map(|run| (run.position, decoder.decode_run(run))).collect();
        runs.sort_by_key(|(position, _)| *position);
        let (mut records, mut skipped) = (Vec::new(), sample.skipped);
        for decoded in runs.into_iter().flat_map(|(_, run)| run) {
            match decoded {
                Ok(record) => records.push(record),
                Err(error) => on_bad(error).map(|()| skipped += 1)?,
            }
        }
        // The braces drop the decoder now, since it holds as much memory as the largest message took.
        let rewritten_json = { decoder }.rewritten_json;
        let formats =
            (0..FORMATS.len()).map(|index| Encoded::new(index, &mut records)).collect::<Result<_, _>>()?;
        let messages = records.into_iter().map(|record| record.message).collect();
        Ok(Self { messages, formats, coverage: sample.coverage, skipped, rewritten_json })
    }

    /// One encoding of each message that differs from the others.
    pub fn distinct(&self) -> HashSet<&[u8]> {
        self.formats[0].messages().collect()
    }
}

impl Encoded {
    /// Takes from each record its encoding in the format at `index`.
    fn new(index: usize, records: &mut [Decoded]) -> Result<Self, Error> {
        let (title, format, framed) = FORMATS[index];
        if let [Decoded { encodings, .. }] = records
            && encodings[index].len() > LARGEST_FRAMED
        {
            let bytes = take(&mut encodings[index]);
            return Ok(Self {
                title,
                format,
                messages: Vec::from_iter(Some(0..bytes.len())),
                bytes,
                stream: None,
            });
        }
        let (mut bytes, mut messages, mut stream) = (Vec::new(), Vec::new(), Vec::new());
        for Decoded { message, encodings } in records {
            let encoding = take(&mut encodings[index]);
            match format {
                Format::Json => stream.extend(encoding.iter().chain(b"\n")),
                _ => message.encode(framed, &mut stream)?,
            }
            messages.push(bytes.len()..bytes.len() + encoding.len());
            bytes.extend(encoding);
        }
        Ok(Self { title, format, bytes, messages, stream: Some(stream) })
    }

    /// The most bytes that are compressed together.
    pub fn len(&self) -> usize {
        self.stream.as_ref().unwrap_or(&self.bytes).len()
    }

    pub fn messages(&self) -> impl Iterator<Item = &[u8]> {
        self.messages.iter().map(|range| &self.bytes[range.clone()])
    }
}

/// Turns records into messages that hold the same data in every format.
pub struct Decoder {
    empty: Message,
    format: Format,
    /// Unlike a message, a converter refuses to lose unknown data, or drops it when told to.
    to_flatbuffers: Converter,
    scrutiny: (Scrutiny, Limits),
    encoded_bytes: usize,
    /// As in [`Dataset`].
    rewritten_json: Option<u64>,
}

impl Decoder {
    pub fn new(ty: &MessageType, format: Format, options: Options) -> Self {
        let to_flatbuffers = Converter::new(ty, format, Format::FlatBuffers, options);
        Self {
            empty: Message::with_options(ty, options),
            format,
            to_flatbuffers,
            scrutiny: Default::default(),
            encoded_bytes: 0,
            rewritten_json: matches!(format, Format::Json | Format::JsonLines).then_some(0),
        }
    }

    /// Refuses records that are valid only by chance.
    pub fn scrutinising(self, scrutiny: Scrutiny, limits: Limits) -> Self {
        Self { scrutiny: (scrutiny, limits), ..self }
    }

    /// As much of the run as the budget has room for.
    fn decode_run(&mut self, run: Run) -> Vec<Result<Decoded, Error>> {
        let mut messages = Vec::new();
        for (bytes, place) in run.records {
            if self.encoded_bytes >= BUDGET {
                break;
            }
            self.to_flatbuffers.set_budget(place.budget);
            messages.push(self.decode(&bytes).map_err(|error| place.locate(error)));
        }
        messages
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<Decoded, Error> {
        let (scrutiny, limits) = &self.scrutiny;
        scrutiny.check(self.empty.ty(), self.format, limits, bytes)?;
        let mut buffer = Vec::new();
        self.to_flatbuffers.convert(bytes, &mut buffer)?;
        let mut message = self.empty.clone();
        match self.format {
            // Decoding the original would keep its unknown fields, which would add to the size of Protobuf alone.
            format if format.bare() == Format::Protobuf => message.decode(Format::FlatBuffers, &buffer)?,
            format => message.decode(format, bytes)?,
        }
        drop(buffer);
        let mut encodings: [Vec<u8>; 3] = Default::default();
        for ((_, format, _), encoding) in FORMATS.into_iter().zip(&mut encodings) {
            message.encode(format, encoding)?;
            self.encoded_bytes += encoding.len();
            if let (Format::Json, Some(total)) = (format, &mut self.rewritten_json) {
                *total += encoding.len() as u64;
                *encoding = minified(bytes);
            }
        }
        Ok(Decoded { message, encodings })
    }
}
