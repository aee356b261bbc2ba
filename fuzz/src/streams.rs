//! Streams. Their records and errors do not depend on how the bytes arrive.

use std::io::{self, Read};

use triwire::stream::Reader;
use triwire_dynamic::{Format, Message, Records};
use triwire_tests::fbs;

use crate::case::Case;
use crate::support::*;

pub fn streams(data: &[u8]) -> bool {
    let Some(case) = Case::new(data, &Wire::ALL, &[Protobuf]) else { return false };
    let pieces = || Pieces { rest: &case.input, len: 1 + case.number };
    assert_eq!(typed(&case, &mut pieces()), typed(&case, &mut &*case.input));
    assert_eq!(engine(&case, &mut pieces(), true), engine(&case, &mut &*case.input, true));
    // A run that stops may take what follows a record on its line for a part of it, or for the next.
    let (records, in_pieces) = (engine(&case, &mut &*case.input, false), engine(&case, &mut pieces(), false));
    let fails = |outcomes: &[Result<_, _>]| outcomes.last().is_some_and(Result::is_err);
    assert!(records == in_pieces || case.from.style().is_some() && fails(&records) && fails(&in_pieces));
    records.first().is_some_and(Result::is_ok)
}

pub fn stream_of(wire: Wire) -> Format {
    match wire {
        Protobuf => Format::ProtobufStream,
        FlatBuffers => Format::FlatBuffersStream,
        _ => Format::JsonLines,
    }
}

/// The bytes of each record, or its error.
fn engine(case: &Case, input: &mut dyn Read, skip_bad: bool) -> Vec<Result<Vec<u8>, String>> {
    let (ty, format, options) = (&case.subject.ty, stream_of(case.from), case.subject.options_for(case.from));
    let records = Records::new(ty, format, options, input);
    let mut records = if skip_bad { records.skipping_bad() } else { records };
    let (mut message, mut outcomes) = (Message::with_options(ty, options), Vec::new());
    while skip_bad || outcomes.last().is_none_or(Result::is_ok) {
        outcomes.push(match records.next_record() {
            Ok(Some((record, place))) => message
                .decode(format, record)
                .map(|()| record.into())
                .map_err(|error| place.locate(error).to_string()),
            Ok(None) => break,
            Err(error) => Err(error.to_string()),
        });
    }
    outcomes
}

/// The reader for generated types goes on after a bad record.
fn typed(case: &Case, input: &mut dyn Read) -> Vec<String> {
    let reader = match case.from {
        Protobuf => Reader::<fbs::M, _>::protobuf(input),
        FlatBuffers => Reader::flatbuffers(input),
        _ => Reader::json_lines(input),
    };
    reader.options(case.options).map(|record| format!("{:?}", record.map(|record| record.text))).collect()
}

/// Gives at most `len` bytes at a time.
struct Pieces<'a> {
    rest: &'a [u8],
    len: usize,
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.rest.by_ref().take(self.len as u64).read(buffer)
    }
}
