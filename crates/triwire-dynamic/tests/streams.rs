//! Streams: framing, order, places of errors, and input that arrives slowly.

use std::io::{self, Cursor, Read, Write};
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use triwire_dynamic::{
    Converter, Error, ErrorKind, Format, JsonStyle, Limits, Message, MessageType, Options, Producer, Records,
    Schema, StreamError, Value,
};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

fn item() -> MessageType {
    let text =
        r#"syntax = "proto3"; message Item { uint32 id = 1; string note = 2; repeated Item parts = 3; }"#;
    Schema::from_proto(text).unwrap().message("Item").unwrap()
}

/// Gives its bytes a few at a time.
struct Trickle(Cursor<Vec<u8>>, u64);

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

type Outcome = (Vec<u8>, Result<u64, StreamError>);

fn pipe_by(converter: &Converter, input: &[u8], step: u64) -> Outcome {
    let mut output = Vec::new();
    let result = converter.pipe(Trickle(Cursor::new(input.to_vec()), step), &mut output);
    (output, result)
}

/// Also checks that the outcome does not depend on how the input arrives.
fn pipe_with(converter: &Converter, input: impl AsRef<[u8]>) -> Outcome {
    let input = input.as_ref();
    let whole = pipe_by(converter, input, u64::MAX);
    let pieces = pipe_by(converter, input, if input.len() < 1000 { 1 } else { 4099 });
    assert!(whole.0 == pieces.0);
    assert_eq!(format!("{:?}", whole.1), format!("{:?}", pieces.1));
    whole
}

fn pipe(from: Format, to: Format, input: impl AsRef<[u8]>) -> Outcome {
    pipe_with(&Converter::new(&item(), from, to, Options::new()), input)
}

fn converted(from: Format, to: Format, input: impl AsRef<[u8]>) -> Vec<u8> {
    let (output, result) = pipe(from, to, input);
    result.unwrap();
    output
}

fn data_error((_, result): Outcome) -> Error {
    match result {
        Err(StreamError::Data(error) | StreamError::Framing(error)) => error,
        other => panic!("{other:?}"),
    }
}

fn lines(count: u32) -> String {
    (1..=count).map(|id| format!("{{\"id\":{id}}}\n")).collect()
}

#[test]
fn frames_are_those_of_each_format() {
    let delimited = b"\x02\x08\x01\x00\x03\x12\x01x";
    let text = "{\"id\":1}\n{}\n{\"note\":\"x\"}\n";
    assert_eq!(converted(Format::JsonLines, Format::ProtobufStream, text), delimited);
    assert_eq!(converted(Format::ProtobufStream, Format::JsonLines, delimited), text.as_bytes());
    // A size, and the empty table as flatc writes it.
    let empty = b"\x0c\0\0\0\x08\0\0\0\x04\0\x04\0\x04\0\0\0";
    assert_eq!(converted(Format::FlatBuffersStream, Format::JsonLines, empty.repeat(2)), b"{}\n{}\n");
}

#[test]
fn many_records_keep_their_order() {
    let text = lines(40_000);
    let (flat, count) = pipe(Format::JsonLines, Format::FlatBuffersStream, &text);
    assert_eq!(count.unwrap(), 40_000);
    let delimited = converted(Format::FlatBuffersStream, Format::ProtobufStream, flat);
    assert!(converted(Format::ProtobufStream, Format::JsonLines, delimited) == text.as_bytes());
}

#[test]
fn records_larger_than_a_read_come_through() {
    let text = format!("{{\"id\":1}}\n{{\"note\":\"{}\"}}\n", "}{\\\"".repeat(200_000)).repeat(2);
    let delimited = converted(Format::JsonLines, Format::ProtobufStream, &text);
    assert!(converted(Format::ProtobufStream, Format::JsonLines, delimited) == text.as_bytes());
}

#[test]
fn one_record_converts_between_any_two_formats() {
    let formats = [
        Format::Json,
        Format::Protobuf,
        Format::FlatBuffers,
        Format::JsonLines,
        Format::ProtobufStream,
        Format::FlatBuffersStream,
    ];
    for from in formats {
        for to in formats {
            let there = converted(from, to, converted(Format::Json, from, r#"{"id":7}"#));
            assert_eq!(converted(to, Format::Protobuf, there), b"\x08\x07", "{from:?} to {to:?}");
        }
    }
}

#[test]
fn one_message_needs_exactly_one_record() {
    assert!(matches!(pipe(Format::JsonLines, Format::Protobuf, " \n").1, Err(StreamError::NoRecord)));
    let (output, result) = pipe(Format::JsonLines, Format::Protobuf, lines(2));
    assert!(output.is_empty() && matches!(result, Err(StreamError::SeveralRecords)));
}

#[test]
fn an_empty_stream_has_no_records() {
    for (from, input) in [
        (Format::JsonLines, ""),
        (Format::JsonLines, " [ ]\n"),
        (Format::ProtobufStream, ""),
        (Format::FlatBuffersStream, ""),
    ] {
        assert_eq!(pipe(from, Format::JsonLines, input).1.unwrap(), 0);
    }
}

#[test]
fn json_records_may_be_laid_out_in_many_ways() {
    let layouts = [
        "\u{feff}{\"id\":1}\n\u{feff}{\"id\":2}\n",
        "{\"id\":1}\r\n{\"id\":2}\r\n",
        "{\"id\":1}\r{\"id\":2}\r",
        "\n{\"id\":1}\n \n\t{\"id\":2}",
        "{\"id\":1}{\"id\":2}",
        "{\n  \"id\": 1\n}\n{\n  \"id\": 2\n}\n",
        "\u{feff}[{\"id\":1},{\"id\":2}]",
        "[\n{\"id\":1}\n,\n{\"id\":2}\n]\n",
    ];
    for text in layouts {
        assert_eq!(converted(Format::JsonLines, Format::JsonLines, text), lines(2).as_bytes(), "{text:?}");
    }
}

#[test]
fn only_the_flatc_style_has_comments() {
    let flatc = Converter::new(
        &item(),
        Format::JsonLines,
        Format::JsonLines,
        Options::new().json_style(JsonStyle::Flatc),
    );
    let inside = "// it's {\n{id: 1, /* } \" */}\n/*\n{id: 9}\n*/ {note: '}', // ]\n} // end";
    assert_eq!(pipe_with(&flatc, inside).0, b"{\"id\":1}\n{\"note\":\"}\"}\n");
    assert_eq!(pipe_with(&flatc, "[{id: 1}, /**/ {id: 2},]").1.unwrap(), 2);
    assert!(data_error(pipe_with(&flatc, "{} /* open")).to_string().contains("comment does not end"));
    assert!(
        data_error(pipe(Format::JsonLines, Format::JsonLines, "{}\n// no\n{}"))
            .to_string()
            .contains("a comment")
    );
}

#[test]
fn an_array_is_a_record_where_the_type_can_be_one() {
    let schema = Schema::from_proto(r#"syntax = "proto3"; import "google/protobuf/struct.proto";"#).unwrap();
    let converter = |name| {
        Converter::new(&schema.message(name).unwrap(), Format::JsonLines, Format::JsonLines, Options::new())
    };
    assert_eq!(pipe_with(&converter("ListValue"), "[true,false]\n[]").0, b"[true,false]\n[]\n");
    let values = "[{}]\n{}\nnull\n\"a b\"\n{\"k\":[]}\n-1.5\ntrue\n";
    assert_eq!(pipe_with(&converter("Value"), values.trim()).0, values.as_bytes());
}

#[test]
fn json_errors_have_their_place_in_the_whole_input() {
    let cases = [
        ("{}\r\n\r\n{\"id\":true}", 2, (3, 7), "id"),
        ("[{\"note\":\"é\"},{\"id\":true}]", 2, (1, 21), "id"),
        ("{}\r{\n \"parts\": [{\"id\": true}]\n}", 2, (3, 19), "parts[0].id"),
        ("{\"id\":1\n{\"id\":2}\n", 1, (1, 8), ""),
        ("{}\n{\"id\":1", 2, (2, 8), ""),
        ("[{},\n{}", 3, (2, 3), ""),
        ("[{} {}]", 2, (1, 5), ""),
        ("[{},]", 2, (1, 5), ""),
        ("[{}]\n{}", 2, (2, 1), ""),
        ("{}\n}", 2, (2, 1), ""),
    ];
    for (text, record, position, path) in cases {
        let error = data_error(pipe(Format::JsonLines, Format::ProtobufStream, text));
        assert_eq!(
            (error.record(), error.line_and_column()),
            (Some(record), Some(position)),
            "{text:?}: {error}"
        );
        assert_eq!(error.path(), path, "{text:?}");
    }
}

#[test]
fn the_first_bad_record_is_reported_after_all_before_it() {
    let good = lines(30_000);
    let (output, result) =
        pipe(Format::JsonLines, Format::JsonLines, format!("{good}{{\"id\":-1}}\n{good}{{\"x\":1}}\n]"));
    assert!(output == good.as_bytes());
    let error = data_error((output, result));
    assert_eq!((error.record(), error.line_and_column()), (Some(30_001), Some((30_001, 7))));
    assert_eq!(error.offset(), Some(good.len() as u64 + 6));
}

#[test]
fn binary_errors_have_their_offset_in_the_whole_input() {
    let cases: [(Format, &[u8], ErrorKind, u64); 6] = [
        (Format::ProtobufStream, b"\x00\x04\x12\x02a\xff", ErrorKind::InvalidValue, 5),
        (Format::ProtobufStream, b"\x00\xff\xff\xff\xff\x07abc", ErrorKind::Malformed, 1),
        (Format::ProtobufStream, b"\x00\xff\xff\xff\xff\x0f", ErrorKind::SizeLimit, 1),
        (Format::ProtobufStream, b"\x00\x80\x80\x80\x80\x80\x00", ErrorKind::Malformed, 1),
        (Format::ProtobufStream, b"\x00\x80", ErrorKind::Malformed, 1),
        (
            Format::FlatBuffersStream,
            b"\x0c\0\0\0\x08\0\0\0\x04\0\x04\0\x04\0\0\0\x0c\0",
            ErrorKind::Malformed,
            16,
        ),
    ];
    for (from, input, kind, offset) in cases {
        let outcome = pipe(from, Format::JsonLines, input);
        assert_eq!(outcome.0, b"{}\n");
        let error = data_error(outcome);
        assert_eq!((error.kind(), error.record(), error.offset()), (kind, Some(2), Some(offset)), "{error}");
    }
}

/// The output, the errors of the records that were skipped, and the result.
type Skipping = (String, Vec<Error>, Result<u64, StreamError>);

/// Converts to JSON Lines, and checks that the outcome does not depend on how the input arrives.
fn skipping(from: Format, input: impl AsRef<[u8]>) -> Skipping {
    let (converter, input) =
        (Converter::new(&item(), from, Format::JsonLines, Options::new()), input.as_ref());
    let [whole, pieces] = [u64::MAX, if input.len() < 1000 { 1 } else { 4099 }].map(|step| {
        let (mut output, mut errors) = (Vec::new(), Vec::new());
        let input = Trickle(Cursor::new(input.to_vec()), step);
        let result = converter.pipe_skipping(input, &mut output, |error| errors.push(error));
        (String::from_utf8(output).unwrap(), errors, result)
    });
    assert_eq!(format!("{whole:?}"), format!("{pieces:?}"));
    whole
}

fn records_and_lines(errors: &[Error]) -> Vec<(u64, u64)> {
    errors.iter().map(|error| (error.record().unwrap(), error.line_and_column().unwrap().0)).collect()
}

#[test]
fn a_bad_line_costs_no_other_and_yields_no_record() {
    let whole = r#"{"note":"a\"{","parts":[{"id":9},{"parts":[{"id":9}]}],"id":9}"#;
    let cut = (1..whole.len()).flat_map(|at| [&whole[..at], &whole[at..]]);
    let others = [r#"{"id":true}"#, r#"{"id":9}}"#, r#"{"id":9 /* }"#, r#"it's {"id":9}"#, "\0\0", "[{}]"];
    for bad in cut.chain(others) {
        for end in ["\n", "\r\n", "\r"] {
            let text = ["{\"id\":1}", bad, "{\"id\":2}", "{\"id\":3}", bad, "{\"id\":4}", ""].join(end);
            let (output, errors, result) = skipping(Format::JsonLines, &text);
            assert_eq!((output, result.unwrap()), (lines(4), 4), "{text:?}");
            assert_eq!(records_and_lines(&errors), [(2, 2), (5, 5)], "{text:?}");
        }
    }
}

#[test]
fn a_bad_record_of_several_lines_is_skipped_whole() {
    for note in ["1", "\"unclosed", "[", "\"\"}"] {
        let bad = format!("{{\n  \"note\": {note},\n  \"parts\": [\n    {{\"id\": 9}}\n  ]\n}}");
        let text = format!("{{\n  \"id\": 1\n}}\n{bad}\n{{\n  \"id\": 2\n}}");
        for text in [format!("  {}", text.replace('\n', "\n  ")), text] {
            let (output, errors, _) = skipping(Format::JsonLines, &text);
            assert_eq!((output, errors.len()), (lines(2), 1), "{text}");
        }
    }
}

#[test]
fn mixed_line_ends_lose_no_good_record() {
    assert_eq!(skipping(Format::JsonLines, "{\r{\"}\n{\"}\n{\"id\":1}\n{\"\r{\"id\":2}\n").0, lines(2));
}

#[test]
fn many_skipped_records_are_reported_in_order() {
    let text: String = (1..=20_000).map(|id| format!("{{\"id\":{id}}}\n{{\"id\":-1}}\n")).collect();
    let (output, errors, result) = skipping(Format::JsonLines, text);
    assert!(output == lines(20_000) && result.unwrap() == 20_000);
    assert!(records_and_lines(&errors).into_iter().eq((1..=20_000).map(|bad| (2 * bad, 2 * bad))));
}

#[test]
fn a_line_that_may_be_a_record_or_a_part_stops_the_run() {
    let unsure = [
        "{\n\"note\":\"cut,\n\"parts\":[\n{\"id\":9}\n]\n}".into(),
        "{\"parts\":[\n  {\"id\":9}".into(),
        "{\"note\":\"cut}{\"id\":2}".into(),
        "  {\"id\":9}\n]}".into(),
        // These would take quadratic time.
        "{\"parts\":[\n".repeat(2000),
        "{\"parts\":[\n{\"id\":true}\nx:\n".repeat(500),
    ];
    for bad in unsure {
        let (output, _, result) = skipping(Format::JsonLines, format!("{{\"id\":1}}\n{bad}\n{{\"id\":3}}\n"));
        assert!(output == lines(1) && matches!(result, Err(StreamError::Framing(_))), "{bad}: {output}");
    }
}

#[test]
fn good_lines_after_a_bad_one_may_be_indented() {
    for bad in ["{\"note\":\"cut", "{\"id\":9,", "{\"id\":9", "{", "no JSON"] {
        let text = format!("{{\"id\":1}}\n{bad}\n {{\"id\":2}}\n\t{{\"id\":3}}\n{{\"id\":4}}");
        assert!(
            matches!(skipping(Format::JsonLines, text), (output, _, Ok(4)) if output == lines(4)),
            "{bad}"
        );
    }
}

#[test]
fn skipping_goes_on_as_far_as_the_framing_is_sound() {
    let flat = |text| converted(Format::Json, Format::FlatBuffersStream, text);
    let cases = [
        (Format::ProtobufStream, b"\x02\x08\x01\x01\x0f\x02\x08\x02\x09".to_vec()),
        (
            Format::FlatBuffersStream,
            [&flat("{\"id\":1}"), &b"\x01\0\0\0x"[..], &flat("{\"id\":2}"), b"\x09"].concat(),
        ),
        (Format::JsonLines, br#"[{"id":1}, {"id":[]}, {"id":2} {"id":3}]"#.to_vec()),
    ];
    for (from, input) in cases {
        let (output, errors, result) = skipping(from, input);
        assert_eq!((output, errors.iter().map(Error::record).collect()), (lines(2), vec![Some(2)]));
        assert!(matches!(result, Err(StreamError::Framing(error)) if error.record() == Some(4)));
    }
    assert!(
        matches!(skipping(Format::Json, "{"), (_, errors, Err(StreamError::Data(_))) if errors.is_empty())
    );
}

#[test]
fn the_one_good_record_converts_to_a_message() {
    let (converter, mut output, mut count) =
        (Converter::new(&item(), Format::JsonLines, Format::Protobuf, Options::new()), Vec::new(), 0);
    converter.pipe_skipping(&b"no\n{\"id\":7}\nno"[..], &mut output, |_| count += 1).unwrap();
    assert_eq!((&*output, count), (&b"\x08\x07"[..], 2));
}

#[test]
fn endless_input_stops_at_the_size_limit() {
    for from in [Format::Json, Format::JsonLines] {
        let converter = Converter::new(
            &item(),
            from,
            Format::JsonLines,
            Options::new().limits(Limits::new().max_size(1000)),
        );
        let result = converter.pipe(b"{\"note\":\"".chain(io::repeat(b'x')), io::sink());
        assert_eq!(data_error((Vec::new(), result)).kind(), ErrorKind::SizeLimit);
    }
}

#[test]
fn workers_have_the_stack_for_the_depth_limit() {
    let text = format!("{}{{}}{}\n", "{\"parts\":[".repeat(3000), "]}".repeat(3000));
    let options = Options::new().limits(Limits::new().max_depth(3000));
    assert!(
        pipe_with(&Converter::new(&item(), Format::JsonLines, Format::JsonLines, options), &text).0
            == text.as_bytes()
    );
}

#[test]
fn failures_of_the_input_and_the_output_are_told_apart() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::ConnectionReset.into())
        }
    }
    let converter = Converter::new(&item(), Format::ProtobufStream, Format::JsonLines, Options::new());
    let mut output = Vec::new();
    assert!(matches!(converter.pipe(b"\0".chain(Broken), &mut output), Err(StreamError::Read(_))));
    assert_eq!(output, b"{}\n");
    assert!(matches!(converter.pipe(io::repeat(0), &mut [0; 100][..]), Err(StreamError::Write(_))));
}

/// Sends on each write.
struct Sent(Sender<Vec<u8>>);

impl Write for Sent {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn in_background(
    converter: Converter,
    input: impl Read + Send + 'static,
) -> (Receiver<Vec<u8>>, Receiver<Outcome>) {
    let ((sender, writes), (finish, outcome)) = (channel(), channel());
    thread::spawn(move || finish.send((Vec::new(), converter.pipe(input, Sent(sender)))).is_ok());
    (writes, outcome)
}

#[test]
fn a_live_pipe_gets_each_answer_and_a_failure_at_once() {
    let (input, mut feed) = io::pipe().unwrap();
    let (writes, outcome) = in_background(
        Converter::new(&item(), Format::JsonLines, Format::ProtobufStream, Options::new()),
        input,
    );
    for id in 1..20 {
        feed.write_all(format!("{{\"id\":{id}}}\n").as_bytes()).unwrap();
        assert_eq!(writes.recv_timeout(PATIENCE).unwrap(), [2, 8, id]);
    }
    feed.write_all(b"{\"note\":\"unclosed\n").unwrap();
    assert_eq!(data_error(outcome.recv_timeout(PATIENCE).unwrap()).record(), Some(20));
}

#[test]
fn records_that_expand_are_handed_over_in_pieces() {
    let name = "n".repeat(10_000);
    let schema =
        Schema::from_proto(&format!(r#"syntax = "proto3"; message M {{ bool {name} = 1; }}"#)).unwrap();
    let converter =
        Converter::new(&schema.root().unwrap(), Format::ProtobufStream, Format::JsonLines, Options::new());
    let (writes, _outcome) = in_background(converter, Cursor::new(b"\x02\x08\x01".repeat(2000)));
    let sizes: Vec<_> = writes.iter().map(|bytes| bytes.len()).collect();
    assert_eq!(sizes.iter().sum::<usize>(), 2000 * format!("{{\"{name}\":true}}\n").len());
    assert!(sizes.iter().all(|&size| size < 1 << 20), "{sizes:?}");
}

fn split(text: &str, step: u64, skip_bad: bool) -> Result<Vec<Vec<u8>>, StreamError> {
    let schema = Schema::from_proto(r#"syntax = "proto3"; message M {}"#).unwrap();
    let input = Trickle(Cursor::new(text.into()), step);
    let records = Records::new(&schema.root().unwrap(), Format::JsonLines, Options::new(), input);
    let (mut records, mut all) = (if skip_bad { records.skipping_bad() } else { records }, Vec::new());
    while let Some((bytes, _)) = records.next_record()? {
        all.push(bytes.to_vec());
    }
    Ok(all)
}

fn objects() -> impl Strategy<Value = serde_json::Value> {
    let text = || r#"[\]\[{}"'\\/*:, \na]{0,6}"#;
    let object = move |values: BoxedStrategy<serde_json::Value>| {
        prop::collection::vec((text(), values), 0..4).prop_map(serde_json::Value::from_iter)
    };
    let leaf = prop_oneof![text().prop_map_into(), any::<i8>().prop_map_into()];
    let value = leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map_into(), object(inner)]
    });
    object(value.boxed())
}

proptest! {
    #[test]
    fn splitting_finds_what_serde_json_wrote(
        values in prop::collection::vec((objects(), 0..3), 0..6),
        separator in prop::sample::select(vec!["", " ", "\n", "\r\n", "\n\n ", ",", ",\n"]),
        step in 1..400u64,
        skip_bad: bool,
    ) {
        let texts: Vec<_> = values.iter().map(|(value, layout)| match layout {
            0 => value.to_string(),
            1 => format!("{value:#}"),
            _ => format!("{value:#}").lines().map(str::trim_start).collect::<Vec<_>>().join("\n"),
        }).collect();
        let text = texts.join(separator);
        let text = if separator.starts_with(',') { format!("[{text}]") } else { text };
        prop_assert_eq!(split(&text, step, skip_bad).unwrap(), texts.into_iter().map(String::into_bytes).collect::<Vec<_>>());
    }

    #[test]
    fn recovery_does_not_depend_on_how_the_text_arrives(text in r#"\{([\]\[{}"\\:, \n\r1]|\}\n\{){0,24}"#, step in 1..9u64) {
        let trim = |records: Vec<Vec<u8>>| records.iter().map(|record| record.trim_ascii().to_vec()).collect::<Vec<_>>();
        let trimmed = |step| split(&text, step, true).map(trim).map_err(|error| error.to_string());
        prop_assert_eq!(trimmed(step), trimmed(u64::MAX));
    }

    #[test]
    fn any_text_is_split_or_refused_with_a_place(text in r#"[\]\[{}"'\\/*:, \n\r1é]{0,24}"#, step in 1..30u64) {
        match split(&text, step, false) {
            Ok(records) => prop_assert!(records.iter().all(|record| !record.is_empty())),
            Err(error) => prop_assert!(error.to_string().contains("line")),
        }
    }
}

#[test]
fn the_search_for_the_end_of_a_broken_record_stops_at_the_size_limit() {
    let options = Options::new().limits(triwire_dynamic::Limits::new().max_size(20));
    let converter = Converter::new(&item(), Format::JsonLines, Format::JsonLines, options);
    for step in [u64::MAX, 1] {
        let input = Trickle(Cursor::new(format!("{{\"parts\":[\n{}", "{},\n".repeat(9)).into_bytes()), step);
        let result = converter.pipe_skipping(input, Vec::new(), drop);
        assert!(matches!(&result, Err(StreamError::Framing(error)) if error.kind() == ErrorKind::SizeLimit));
    }
}

/// Collects the ids of records as a column of numbers.
struct Ids(Message, Vec<u64>);

impl Producer for Ids {
    type Output = Vec<u64>;

    fn add(&mut self, record: &[u8], _: u64) -> Result<ControlFlow<()>, Error> {
        self.0.decode(Format::Json, record)?;
        let Some(Value::UInt(id)) = self.0.get("id")? else { panic!("each record has an id") };
        self.1.push(id);
        Ok(ControlFlow::Continue(()))
    }

    /// It claims far more than it takes, so that outputs are also handed over in the middle of a batch.
    fn size(&self) -> usize {
        self.1.len() << 10
    }

    fn take(&mut self) -> Vec<u64> {
        std::mem::take(&mut self.1)
    }
}

#[test]
fn an_output_that_is_not_bytes_comes_in_order() {
    let produce = |format, input: String, skips_bad| {
        let records = Records::new(&item(), format, Options::new(), Cursor::new(input));
        let records = if skips_bad { records.skipping_bad() } else { records };
        let (mut columns, mut skipped) = (Vec::new(), Vec::new());
        let keep = |column| {
            columns.push(column);
            Ok(())
        };
        let make = || Ids(Message::new(&item()), Vec::new());
        let outcome = records.produce(&Limits::new(), make, keep, |rejected| {
            skipped.push(rejected.error.record());
            Ok(())
        });
        (outcome.map(|(count, _)| count), columns, skipped)
    };
    let input = lines(20_000).replace(":15000}", ":true}");

    let (count, columns, skipped) = produce(Format::JsonLines, input.clone(), true);
    assert_eq!((count.unwrap(), skipped), (19_999, vec![Some(15_000)]));
    assert!(columns.iter().all(|column| (1..=512).contains(&column.len())));
    assert!(columns.concat().into_iter().eq((1..=20_000).filter(|&id| id != 15_000)));

    let (failure, columns, _) = produce(Format::JsonLines, input, false);
    assert_eq!(data_error((Vec::new(), failure)).record(), Some(15_000));
    assert!(columns.concat().into_iter().eq(1..15_000));

    assert_eq!(produce(Format::Json, lines(1), false).1, [[1]]);
    assert!(produce(Format::JsonLines, lines(0), false).1.is_empty());
}
