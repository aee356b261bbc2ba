//! Streams against framing that is written by hand, through inputs and outputs that misbehave.

use std::io::{self, Read, Write};

use triwire::prelude::*;
use triwire::stream::{Error, Reader, Writer};
use triwire::well_known::{BytesValue, Duration, StringValue, StringValueTable, StringValueView};
use triwire::{Arena, ErrorKind, JsonStyle, Limits, Options};

use crate::support::{damage, random_text, rng};

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Protobuf,
    FlatBuffers,
    Json,
}

const FORMATS: [Format; 3] = [Format::Protobuf, Format::FlatBuffers, Format::Json];

impl Format {
    pub fn reader<R: Read>(self, input: R) -> Reader<StringValue, R> {
        match self {
            Self::Protobuf => Reader::protobuf(input),
            Self::FlatBuffers => Reader::flatbuffers(input),
            Self::Json => Reader::json_lines(input),
        }
    }

    pub fn writer<W: Write>(self, output: W) -> Writer<StringValue, W> {
        match self {
            Self::Protobuf => Writer::protobuf(output),
            Self::FlatBuffers => Writer::flatbuffers(output),
            Self::Json => Writer::json_lines(output),
        }
    }

    fn stream(self, texts: &[impl AsRef<str>]) -> Vec<u8> {
        let mut writer = self.writer(Vec::new());
        texts.iter().for_each(|text| writer.write(&note(text.as_ref())).unwrap());
        writer.finish().unwrap()
    }

    fn read(self, bytes: &[u8], options: Options) -> Vec<Result<String, triwire::Error>> {
        read_all(bytes, |input| self.reader(input).options(options))
    }
}

/// All that a reader gives, which must not depend on how the input arrives.
pub fn read_all<'a>(
    bytes: &'a [u8],
    reader: impl Fn(Fitful<&'a [u8]>) -> Reader<StringValue, Fitful<&'a [u8]>>,
) -> Vec<Result<String, triwire::Error>> {
    let [whole, trickled] = [usize::MAX, 1].map(|step| {
        let reader = reader(Fitful::new(bytes, step, io::ErrorKind::Interrupted));
        let items: Vec<_> = reader.take(bytes.len() + 2).map(text_or_fault).collect();
        assert!(items.len() <= bytes.len() + 1, "the reader does not end");
        items
    });
    assert_eq!(shown(&whole), shown(&trickled));
    whole
}

pub fn note(text: &str) -> StringValue {
    StringValue { value: text.into(), ..Default::default() }
}

pub fn text_or_fault(item: Result<StringValue, Error>) -> Result<String, triwire::Error> {
    match item {
        Ok(message) => Ok(message.value.into()),
        Err(Error::Data(error)) => Err(error),
        Err(error) => panic!("{error}"),
    }
}

pub fn shown(items: &[Result<String, triwire::Error>]) -> Vec<String> {
    items.iter().map(|item| item.clone().unwrap_or_else(|error| error.to_string())).collect()
}

pub fn at_most(bytes: usize) -> Options {
    Options::new().limits(Limits::new().max_size(bytes))
}

/// Moves at most `step` bytes at a time, and fails every other call.
pub struct Fitful<T> {
    inner: T,
    step: usize,
    failure: io::ErrorKind,
    has_failed: bool,
}

impl<T> Fitful<T> {
    fn new(inner: T, step: usize, failure: io::ErrorKind) -> Self {
        Self { inner, step, failure, has_failed: false }
    }

    fn allow(&mut self, len: usize) -> io::Result<usize> {
        self.has_failed = !self.has_failed;
        if self.has_failed { Err(self.failure.into()) } else { Ok(len.min(self.step)) }
    }
}

impl<R: Read> Read for Fitful<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.allow(buffer.len())?;
        self.inner.read(&mut buffer[..len])
    }
}

impl<W: Write> Write for Fitful<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.allow(bytes.len())?;
        self.inner.write(&bytes[..len])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

pub struct Broken;

impl Read for Broken {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other("broken"))
    }
}

#[test]
fn the_framing_is_the_formats_own() {
    let long = "x".repeat(200);
    let texts = ["hi", "", &long];
    assert_eq!(
        Format::Protobuf.stream(&texts),
        [b"\x04\x0a\x02hi\x00\xcb\x01\x0a\xc8\x01", long.as_bytes()].concat()
    );
    assert_eq!(Format::Json.stream(&texts), format!("\"hi\"\n\"\"\n\"{long}\"\n").as_bytes());
    let mut rest = &Format::FlatBuffers.stream(&texts)[..];
    for text in texts {
        let (size, after) = rest.split_first_chunk().unwrap();
        let buffer = after.split_at(u32::from_le_bytes(*size) as usize);
        assert_eq!(StringValue::from_flatbuffers(buffer.0).unwrap(), note(text));
        rest = buffer.1;
    }
    assert!(rest.is_empty());
}

#[test]
fn records_come_back_across_the_ends_of_buffers() {
    let mut rng = rng();
    let texts: Vec<_> = (0..1500)
        .map(|index| random_text(&mut rng, if index == 700 { 70_000 } else { index % 90 }))
        .collect();
    for format in FORMATS {
        let bytes = format.stream(&texts);
        assert_eq!(shown(&format.read(&bytes, Options::new())), texts);
        assert!(format.read(b"", Options::new()).is_empty());

        let (mut reader, mut message) = (format.reader(&bytes[..]), note("stale"));
        for text in &texts {
            assert!(reader.read(&mut message).unwrap());
            assert_eq!(message.value, *text);
        }
        assert!(!reader.read(&mut message).unwrap());
    }
}

#[test]
fn a_record_serves_views_and_tables() {
    let (bytes, arena) = (b"\x04\x0a\x02hi\x03\x0a\x01\xff", Arena::new());
    let mut reader = Format::Protobuf.reader(&bytes[..]);
    let record = reader.next_record().unwrap().unwrap();
    assert_eq!(StringValueView::parse(record.bytes(), &arena).unwrap().value, "hi");
    let record = reader.next_record().unwrap().unwrap();
    let error = record.locate(StringValueView::parse(record.bytes(), &arena).unwrap_err());
    assert_eq!((error.record(), error.offset()), (Some(2), Some(8)));
    assert!(reader.next_record().unwrap().is_none());

    let bytes = Format::FlatBuffers.stream(&["one", "two"]);
    let mut reader = Format::FlatBuffers.reader(&bytes[..]);
    for text in ["one", "two"] {
        let record = reader.next_record().unwrap().unwrap();
        assert_eq!(StringValueTable::verify(record.bytes()).unwrap().value(), text);
    }

    let mut reader = Format::Json.reader("\u{feff}\"a\"\r\n".as_bytes());
    assert_eq!(reader.next_record().unwrap().unwrap().bytes(), b"\"a\"");
}

#[test]
fn json_lines_may_be_untidy() {
    for text in [
        "\"a\"\n\"b\"",
        "\"a\"\r\n\"b\"\r\n",
        "\u{feff}\"a\"\n\"b\"\r",
        "\u{feff}\r\n\n \t\n  \"a\" \n\r\n\"b\"\n\n  ",
    ] {
        assert_eq!(shown(&Format::Json.read(text.as_bytes(), Options::new())), ["a", "b"], "{text:?}");
    }
    assert!(Format::Json.read("\u{feff}".as_bytes(), Options::new()).is_empty());
}

#[test]
fn blank_lines_count_as_lines_and_not_as_records() {
    let items = Format::Json.read("\u{feff} 1\n\n\"a\"\r\n\r\n  2\n\"b\"".as_bytes(), Options::new());
    let place = |error: triwire::Error| (error.record(), error.line_and_column(), error.offset());
    assert_eq!(
        items.into_iter().map(|item| item.map_err(place)).collect::<Vec<_>>(),
        [
            Err((Some(1), Some((1, 2)), Some(4))),
            Ok("a".into()),
            Err((Some(3), Some((5, 3)), Some(16))),
            Ok("b".into())
        ]
    );
}

#[test]
fn a_bad_record_has_its_place_in_the_stream_and_the_next_is_read() {
    for format in FORMATS {
        let mut bytes = format.stream(&["one", "t#o", "three"]);
        let at = bytes.iter().position(|&byte| byte == b'#').unwrap();
        bytes[at] = 0xff;
        let items = format.read(&bytes, Options::new());
        let [Ok(first), Err(error), Ok(last)] = &items[..] else { panic!("{items:?}") };
        assert_eq!([first, last], ["one", "three"]);
        assert_eq!((error.record(), error.offset()), (Some(2), Some(at as u64)), "{format:?}");
    }
}

#[test]
fn a_stream_that_is_cut_inside_a_record_is_an_error() {
    let texts = ["one".into(), "x".repeat(200)];
    for format in FORMATS {
        let (bytes, first) = (format.stream(&texts), format.stream(&texts[..1]).len());
        let end = bytes.len() - usize::from(matches!(format, Format::Json));
        for cut in first + 1..end {
            let items = format.read(&bytes[..cut], Options::new());
            let [Ok(_), Err(error)] = &items[..] else { panic!("{items:?}") };
            assert_eq!((error.kind(), error.record()), (ErrorKind::Malformed, Some(2)), "{error}");
        }
    }
    assert_eq!(
        shown(&Format::Protobuf.read(b"\x00\xff\xff\xff\xff\x07abc", Options::new()))[1],
        "the record is truncated: its length is 2147483647 bytes, but the input ends after 3 (record 2, byte 1)"
    );
}

#[test]
fn a_length_that_cannot_be_read_ends_the_stream() {
    assert_eq!(
        shown(&Format::Protobuf.read(b"\x00\x80\x80\x80\x80\x80\x00\x00\x00", Options::new())),
        ["", "the length of the record is a varint of more than 5 bytes (record 2, byte 1)"]
    );
}

#[test]
fn the_size_limit_leaves_out_the_framing_and_a_larger_record_is_passed_over() {
    for (format, framing) in FORMATS.into_iter().zip([1, 4, 1]) {
        let text = "x".repeat(40);
        let size = format.stream(&[&text]).len() - framing;
        let bytes = format.stream(&["a", &text, &"y".repeat(100_000), "b"]);
        let outcomes = |limit| -> Vec<_> {
            let items = format.read(&bytes, at_most(limit)).into_iter();
            items.map(|item| item.map_err(|error| (error.kind(), error.record().unwrap()))).collect()
        };
        let refused = |record| Err((ErrorKind::SizeLimit, record));
        assert_eq!(outcomes(size), [Ok("a".into()), Ok(text.clone()), refused(3), Ok("b".into())]);
        assert_eq!(outcomes(size - 1), [Ok("a".into()), refused(2), refused(3), Ok("b".into())]);

        let write = |limit| format.writer(io::sink()).options(at_most(limit)).write(&note(&text));
        assert!(write(size).is_ok() && write(size - 1).is_err(), "{format:?}");
    }
    assert_eq!(
        shown(&Format::Json.read("\u{feff}\"ab\"\r\n\n\"abc\"\r\n".as_bytes(), at_most(4))),
        ["ab", "the message is over the size limit of 4 bytes (record 2, line 3, column 1)"]
    );
}

#[test]
fn a_record_is_refused_before_it_is_read() {
    let starts: [&[u8]; 3] = [b"\x65", b"\x65\0\0\0", &[b'1'; 110]];
    for (format, start) in FORMATS.into_iter().zip(starts) {
        let mut reader = format.reader(start.chain(Broken)).options(at_most(100));
        assert_eq!(text_or_fault(reader.next().unwrap()).unwrap_err().kind(), ErrorKind::SizeLimit);
    }
    let items = Format::FlatBuffers.read(b"\xff\xff\xff\xffabc", Options::new());
    let kinds: Vec<_> = items.into_iter().map(|item| item.unwrap_err().kind()).collect();
    assert_eq!(kinds, [ErrorKind::SizeLimit, ErrorKind::Malformed]);
}

#[test]
fn whole_records_are_given_without_waiting_and_a_failed_input_ends_the_stream() {
    for format in FORMATS {
        let bytes = format.stream(&["one", "two"]);
        for (cut, whole) in [(bytes.len(), 2), (bytes.len() - 2, 1)] {
            let mut reader = format.reader(bytes[..cut].chain(Broken));
            assert_eq!(reader.by_ref().take(whole).flatten().count(), whole);
            assert!(matches!(reader.next(), Some(Err(Error::Io(error))) if error.to_string() == "broken"));
            assert!(reader.next().is_none());
        }
    }
}

#[test]
fn damaged_streams_end_and_their_errors_are_in_order() {
    let mut rng = rng();
    for format in FORMATS {
        let bytes = format.stream(&["one", "", "é🌦", "four", &"x".repeat(40)]);
        for _ in 0..300 {
            let (damaged, limit) = (damage(&mut rng, &bytes, b"\0\x01\n\r\x80\xff\""), rng.usize(..100));
            let errors: Vec<_> =
                format.read(&damaged, at_most(limit)).into_iter().filter_map(Result::err).collect();
            assert!(errors.is_sorted_by_key(|error| error.record().unwrap()), "{errors:?}");
            assert!(errors.iter().all(|error| error.offset().is_some()), "{errors:?}");
        }
    }
}

#[test]
fn options_reach_each_record_and_do_not_change_the_framing() {
    for framed in [false, true] {
        let options = Options::new().json_style(JsonStyle::Flatc).framed(framed);
        for format in FORMATS {
            let mut writer = format.writer(Vec::new()).options(options);
            writer.write(&note("a")).unwrap();
            let bytes = writer.finish().unwrap();
            match format {
                Format::Json => assert_eq!(bytes, b"{\"value\":\"a\"}\n"),
                _ => assert_eq!(bytes, format.stream(&["a"])),
            }
            assert_eq!(shown(&format.read(&bytes, options)), ["a"]);
        }
    }
}

#[test]
fn a_message_that_cannot_be_written_leaves_the_stream_whole() {
    let mut writer = Writer::json_lines(Vec::new());
    let [first, bad, last] =
        [1, i64::MAX, 2].map(|seconds| writer.write(&Duration { seconds, ..Default::default() }));
    assert!(first.is_ok() && last.is_ok());
    assert!(matches!(bad, Err(Error::Data(error)) if error.record() == Some(2)));
    assert_eq!(writer.finish().unwrap(), b"\"1s\"\n\"2s\"\n");
}

#[test]
fn trying_again_after_a_failed_output_loses_and_repeats_nothing() {
    let texts: Vec<_> = (0..300).map(|index| format!("{index:1000}")).collect();
    for format in FORMATS {
        for (failure, is_reported) in [(io::ErrorKind::Interrupted, false), (io::ErrorKind::WouldBlock, true)]
        {
            let (mut writer, mut failures) = (format.writer(Fitful::new(Vec::new(), 7777, failure)), 0);
            for text in &texts {
                while let Err(error) = writer.write(&note(text)) {
                    assert!(matches!(error, Error::Io(_)));
                    failures += 1;
                }
            }
            while writer.flush().is_err() {}
            assert_eq!(failures > 0, is_reported);
            assert_eq!(writer.finish().unwrap().inner, format.stream(&texts));
        }
    }
}

#[test]
fn a_full_output_is_reported_and_a_dropped_writer_writes_what_it_holds() {
    let mut room = [0; 3];
    let mut writer = Format::Json.writer(&mut room[..]);
    writer.write(&note("long")).unwrap();
    assert_eq!(writer.flush().unwrap_err().kind(), io::ErrorKind::WriteZero);
    assert_eq!(writer.finish().unwrap_err().kind(), io::ErrorKind::WriteZero);

    let mut bytes = Vec::new();
    Format::Json.writer(&mut bytes).write(&note("a")).unwrap();
    assert_eq!(bytes, b"\"a\"\n");

    let mut writer = Format::Json.writer(io::BufWriter::new(Vec::new()));
    writer.write(&note("a")).unwrap();
    assert_eq!(writer.finish().unwrap().get_ref(), b"\"a\"\n");
}

#[test]
fn a_reused_message_does_not_keep_a_large_allocation_for_good() {
    let mut writer = Writer::protobuf(Vec::new());
    for len in [1 << 20].into_iter().chain([1; 40]) {
        writer.write(&BytesValue { value: vec![7; len], ..Default::default() }).unwrap();
    }
    let bytes = writer.finish().unwrap();
    let (mut reader, mut message, mut capacities) =
        (Reader::protobuf(&bytes[..]), BytesValue::default(), Vec::new());
    while reader.read(&mut message).unwrap() {
        capacities.push(message.value.capacity());
    }
    assert!(capacities[1] >= 1 << 20 && capacities[40] < 100, "{capacities:?}");
}
