//! Streams in each framing, against frames that are made here by hand.

use std::io::{self, Read};

use base64::prelude::*;
use triwire::prelude::*;
use triwire::stream::{Framing, Reader, Writer};
use triwire::well_known::StringValue;
use triwire::{Error, ErrorKind, Options};

use crate::stream::{Broken, Format, at_most, note, read_all, shown, text_or_fault};
use crate::support::{damage, random_text, rng};

fn masked_crc(bytes: &[u8]) -> [u8; 4] {
    let step = |crc: u32, _| (crc >> 1) ^ (0x82f6_3b78 * (crc & 1));
    let crc = !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    crc.rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

fn varint(value: u32) -> Vec<u8> {
    if value < 128 { vec![value as u8] } else { [vec![value as u8 | 0x80], varint(value >> 7)].concat() }
}

fn grpc(flags: u8, body: &[u8]) -> Vec<u8> {
    [&[flags][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

fn frame(framing: Framing, body: &[u8]) -> Vec<u8> {
    let (len, long) = (body.len() as u32, (body.len() as u64).to_le_bytes());
    match framing {
        Framing::Varint => [&varint(len), body].concat(),
        Framing::Be32 => [&len.to_be_bytes(), body].concat(),
        Framing::Le32 => [&len.to_le_bytes(), body].concat(),
        Framing::Grpc => grpc(0, body),
        Framing::TfRecord => [&long[..], &masked_crc(&long), body, &masked_crc(body)].concat(),
        Framing::Base64 if len == 0 => b"=\n".into(),
        Framing::Base64 => (BASE64_STANDARD.encode(body) + "\n").into(),
        Framing::Hex if len == 0 => b"0x\n".into(),
        Framing::Hex => (body.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + "\n").into(),
        _ => panic!("{framing:?} needs a twin here"),
    }
}

/// The Protobuf of a `StringValue`, whose text need not be UTF-8.
fn message(text: impl AsRef<[u8]>) -> Vec<u8> {
    match text.as_ref() {
        [] => Vec::new(),
        text => [b"\x0a", &varint(text.len() as u32)[..], text].concat(),
    }
}

fn stream(framing: Framing, texts: &[impl AsRef<[u8]>]) -> Vec<u8> {
    texts.iter().flat_map(|text| frame(framing, &message(text))).collect()
}

fn read(framing: Framing, bytes: &[u8], options: Options) -> Vec<Result<String, Error>> {
    read_all(bytes, |input| Reader::protobuf(input).options(options).framing(framing))
}

fn read_shown(framing: Framing, bytes: impl AsRef<[u8]>) -> Vec<String> {
    shown(&read(framing, bytes.as_ref(), Options::new()))
}

fn is_lines(framing: Framing) -> bool {
    matches!(framing, Framing::Base64 | Framing::Hex)
}

#[test]
fn each_framing_is_written_and_read_for_each_format() {
    let mut rng = rng();
    let texts: Vec<_> =
        (0..300).map(|index| random_text(&mut rng, if index == 200 { 40_000 } else { index })).collect();
    for format in [Format::Protobuf, Format::FlatBuffers, Format::Json] {
        let bare = |text: &String| match format {
            Format::Protobuf => message(text),
            Format::FlatBuffers => note(text).to_flatbuffers().unwrap(),
            Format::Json => note(text).to_json().unwrap().into(),
        };
        for &framing in Framing::ALL {
            let mut writer = format.writer(Vec::new()).framing(framing).options(Options::new());
            texts.iter().for_each(|text| writer.write(&note(text)).unwrap());
            let written = writer.finish().unwrap();
            // A size prefix counts towards the alignment of its FlatBuffer, so that buffer is not the bare
            // one.
            if !matches!((format, framing), (Format::FlatBuffers, Framing::Le32)) {
                let by_hand: Vec<_> = texts.iter().flat_map(|text| frame(framing, &bare(text))).collect();
                assert!(written == by_hand, "{format:?} {framing:?}");
            }
            let items = read_all(&written, |input| format.reader(input).framing(framing));
            assert!(shown(&items) == texts, "{format:?} {framing:?}");
        }
    }
}

#[test]
fn a_bad_record_has_its_place_and_the_next_is_read() {
    for &framing in Framing::ALL {
        let bytes = stream(framing, &[&b"one"[..], b"t\xffo", b"three"]);
        let items = read(framing, &bytes, Options::new());
        let [Ok(first), Err(error), Ok(last)] = &items[..] else { panic!("{items:?}") };
        assert_eq!([first, last], ["one", "three"]);
        // The bytes of a line are not those of its message, so the place is the line's.
        let (offset, line) = if is_lines(framing) {
            (stream(framing, &["one"]).len(), Some((2, 1)))
        } else {
            (bytes.windows(3).position(|it| it == b"t\xffo").unwrap() + 1, None)
        };
        let place = (error.record(), error.offset(), error.line_and_column());
        assert_eq!(place, (Some(2), Some(offset as u64), line), "{framing:?}");
    }
}

#[test]
fn a_stream_that_is_cut_inside_a_frame_is_an_error() {
    let texts = ["one".into(), "x".repeat(201)];
    for &framing in Framing::ALL {
        let (bytes, first) = (stream(framing, &texts), stream(framing, &texts[..1]).len());
        // A last line needs no line feed. Nor does Base64 need its padding, so this message has none.
        for cut in first + 1..bytes.len() - usize::from(is_lines(framing)) {
            let items = read(framing, &bytes[..cut], Options::new());
            let [Ok(_), Err(error)] = &items[..] else { panic!("{framing:?} {items:?}") };
            let found = (error.kind(), error.record(), error.offset());
            assert_eq!(found, (ErrorKind::Malformed, Some(2), Some(first as u64)), "{framing:?} {error}");
        }
    }
}

#[test]
fn the_size_limit_leaves_out_the_frame_and_a_larger_record_is_passed_over() {
    let texts = ["a".into(), "x".repeat(40), "y".repeat(100_000), "b".into()];
    for &framing in Framing::ALL {
        let outcomes = |limit| -> Vec<_> {
            let items = read(framing, &stream(framing, &texts), at_most(limit)).into_iter();
            items.map(|item| item.map_err(|error| (error.kind(), error.record(), error.offset()))).collect()
        };
        let refused = |index: usize| {
            let offset = stream(framing, &texts[..index]).len() as u64;
            Err((ErrorKind::SizeLimit, Some(index as u64 + 1), Some(offset)))
        };
        let kept = |index: usize| Ok(texts[index].clone());
        assert_eq!(outcomes(42), [kept(0), kept(1), refused(2), kept(3)], "{framing:?}");
        assert_eq!(outcomes(41), [kept(0), refused(1), refused(2), kept(3)], "{framing:?}");

        let mut writer = Writer::protobuf(Vec::new()).options(at_most(42)).framing(framing);
        assert_eq!(texts.each_ref().map(|text| writer.write(&note(text)).is_ok()), [true, true, false, true]);
        assert_eq!(writer.finish().unwrap(), stream(framing, &[0, 1, 3].map(|index| &texts[index])));
    }
}

#[test]
fn a_record_is_given_or_refused_without_waiting_for_more() {
    for &framing in Framing::ALL {
        let bytes = stream(framing, &["one".into(), "x".repeat(5000)]);
        for len in [stream(framing, &["one"]).len(), 1000] {
            let input = bytes[..len].chain(Broken);
            let mut reader = Reader::protobuf(input).framing(framing).options(at_most(100));
            assert_eq!(text_or_fault(reader.next().unwrap()).unwrap(), "one");
            if len == 1000 {
                assert_eq!(text_or_fault(reader.next().unwrap()).unwrap_err().kind(), ErrorKind::SizeLimit);
            }
            assert_eq!(reader.next().unwrap().unwrap_err().to_string(), "broken");
            assert!(reader.next().is_none());
        }
    }
}

#[test]
fn a_tfrecord_with_bad_data_is_passed_over_and_a_bad_length_ends_the_stream() {
    let bytes = stream(Framing::TfRecord, &["one", "two", "six"]);
    for at in 21..42 {
        let mut damaged = bytes.clone();
        damaged[at] ^= 2;
        let expected: &[_] = match at {
            ..33 => &["one", "the checksum of the TFRecord's length is wrong (record 2, byte 21)"],
            _ => &["one", "the checksum of the TFRecord's data is wrong (record 2, byte 21)", "six"],
        };
        assert_eq!(read_shown(Framing::TfRecord, damaged), expected);
    }
    let longest = [[0xff; 8].as_slice(), &masked_crc(&[0xff; 8]), b"abc"].concat();
    let kinds =
        read(Framing::TfRecord, &longest, Options::new()).into_iter().map(|it| it.unwrap_err().kind());
    assert_eq!(kinds.collect::<Vec<_>>(), [ErrorKind::SizeLimit, ErrorKind::Malformed]);
}

#[test]
fn grpc_trailers_are_no_record_unless_the_call_failed() {
    let between = |frame: Vec<u8>| [grpc(0, &message("a")), frame, grpc(0, &message(b"\xff"))].concat();
    assert_eq!(
        read_shown(Framing::Grpc, between(grpc(0x80, b"Grpc-Status: 0\r\n"))),
        ["a", "value: the text is not valid UTF-8 (record 2, byte 36)"]
    );
    let failed = read_shown(Framing::Grpc, between(grpc(0x80, b"grpc-status:13\r\ngrpc-message:full")));
    assert_eq!(failed[1], "the gRPC call failed with status 13: \"full\" (record 2, byte 8)");
    assert_eq!(
        read_shown(Framing::Grpc, between(grpc(2, b""))),
        ["a", "the gRPC frame has unknown flags (record 2, byte 8)"]
    );
}

/// A gRPC frame in deflate, of one block that is stored as it is.
fn deflated(body: &[u8]) -> Vec<u8> {
    let step = |(low, high), &byte| ((low + u32::from(byte)) % 65521, (high + low + u32::from(byte)) % 65521);
    let ((low, high), len) = (body.iter().fold((1, 0), step), body.len() as u16);
    let block = [&[1], &len.to_le_bytes()[..], &(!len).to_le_bytes(), body].concat();
    grpc(1, &[b"\x78\x01", &block[..], &(high << 16 | low).to_be_bytes()].concat())
}

#[test]
fn a_compressed_frame_is_read_with_the_feature_and_named_without() {
    let mut damaged = deflated(&message("two"));
    *damaged.last_mut().unwrap() ^= 1;
    let frames = [deflated(&message("one")), damaged, deflated(&message(b"\xff")), grpc(0, &message("four"))];
    let items = read_shown(Framing::Grpc, frames.concat());
    if cfg!(feature = "compression") {
        assert_eq!([&items[0], &items[2]], ["one", "value: the text is not valid UTF-8 (record 3, byte 42)"]);
    } else {
        assert!(items[0].contains("the Cargo feature `compression`"), "{items:?}");
    }
    assert!(items[1].starts_with("cannot read the gRPC frame as deflate"), "{items:?}");
    assert!(items[1].ends_with("(record 2, byte 21)") && items[3] == "four", "{items:?}");
}

#[test]
fn a_compressed_frame_with_a_wrong_length_is_refused() {
    // A length that takes in the next frame must not lose it.
    let (first, frames) = (deflated(&message("one")), [deflated(&message("one")), grpc(0, b"")].concat());
    for end in (7..=frames.len()).filter(|&end| end != first.len()) {
        let items = read_shown(Framing::Grpc, grpc(1, &frames[5..end]));
        assert!(items[0].starts_with("cannot read the gRPC frame as deflate"), "{end} {items:?}");
    }
}

#[test]
fn lines_may_be_untidy_and_count_as_lines_when_they_are_blank() {
    assert_eq!(
        read_shown(Framing::Base64, "\u{feff}CgFh\r\n\n  CgM_Pz8 \n=\n Cg!h\n\t\nCgFi"),
        ["a", "???", "", "expected Base64, found `!` (record 4, line 5, column 4)", "b"]
    );
    assert_eq!(
        read_shown(Framing::Hex, "\u{feff}\n0A 01 61\r\n0x\n0a016\n0x0a, 0x01, 0x62\n\\x0a\\x01\\x63"),
        ["a", "", "the line is not whole hex, and may be cut short (record 3, line 4, column 1)", "b", "c"]
    );
    assert_eq!(
        read_shown(Framing::Hex, "0a0161\r0a0162\r"),
        ["expected hex, found `\\r` (record 1, line 1, column 7)"]
    );
}

#[test]
fn a_record_lends_its_message_without_the_frame() {
    for &framing in Framing::ALL {
        let bytes = stream(framing, &["one", "", "three"]);
        let mut reader = Reader::<StringValue, _>::protobuf(io::Cursor::new(bytes)).framing(framing);
        for text in ["one", "", "three"] {
            assert_eq!(reader.next_record().unwrap().unwrap().bytes(), message(text));
        }
        assert!(reader.next_record().unwrap().is_none());
    }
}

#[test]
fn damaged_streams_end_and_their_errors_are_in_order() {
    let mut rng = rng();
    for &framing in Framing::ALL {
        let bytes = stream(framing, &["one", "", "é🌦", "four", &"x".repeat(40)]);
        for _ in 0..300 {
            let (damaged, limit) = (damage(&mut rng, &bytes, b"\0\x01\n\r\x80\xff=x "), rng.usize(..60));
            let items = read(framing, &damaged, at_most(limit));
            let errors: Vec<_> = items.into_iter().filter_map(Result::err).collect();
            assert!(errors.is_sorted_by_key(|error| error.record().unwrap()), "{errors:?}");
            assert!(errors.is_sorted_by_key(|error| error.offset().unwrap()), "{errors:?}");
            assert!(errors.iter().all(|error| error.offset() <= Some(damaged.len() as u64)), "{errors:?}");
        }
    }
}

#[test]
fn every_length_and_every_character_of_base64_is_as_the_library_has_it() {
    let (mut rng, mut scratch) = (rng(), Vec::new());
    let mut open = |line: &[u8]| {
        Framing::Base64.open(line, &mut scratch, &triwire::Limits::new(), 0).map(|it| it.bytes.to_vec()).ok()
    };
    let lenient = base64::engine::GeneralPurposeConfig::new()
        .with_decode_padding_mode(base64::engine::DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let twins = [base64::alphabet::STANDARD, base64::alphabet::URL_SAFE]
        .map(|alphabet| base64::engine::GeneralPurpose::new(&alphabet, lenient));
    for len in (1..=100).rev() {
        let bytes = Vec::from_iter((0..len).map(|_| rng.u8(..)));
        let mut written = b"before".to_vec();
        Framing::Base64.enclose(&mut written, |out| io::Write::write_all(out, &bytes)).unwrap();
        let line = written.strip_prefix(b"before").unwrap();
        assert_eq!((line, open(line)), (&*frame(Framing::Base64, &bytes), Some(bytes)));
        for byte in 0..=255 {
            let mut changed = line.trim_ascii().to_vec();
            changed[rng.usize(..line.len() - 1)] = byte;
            let expected = twins.iter().find_map(|twin| twin.decode(changed.trim_ascii()).ok());
            assert_eq!(open(&changed), expected, "{}", changed.escape_ascii());
        }
    }
}

#[test]
fn every_length_and_every_character_of_hex_is_as_its_naive_twin_has_it() {
    let (mut rng, mut scratch) = (rng(), Vec::new());
    let mut open = |line: &[u8]| {
        Framing::Hex.open(line, &mut scratch, &triwire::Limits::new(), 0).map(|it| it.bytes.to_vec()).ok()
    };
    for len in (3..=70).rev() {
        let bytes = Vec::from_iter((0..len).map(|_| rng.u8(..)));
        let mut written = b"before".to_vec();
        Framing::Hex.enclose(&mut written, |out| io::Write::write_all(out, &bytes)).unwrap();
        let line = written.strip_prefix(b"before").unwrap();
        assert_eq!((line, open(line)), (&*frame(Framing::Hex, &bytes), Some(bytes)));
        for byte in 0..=255 {
            let mut changed = line.trim_ascii().to_vec();
            changed[rng.usize(2..2 * len)] = byte;
            let digits: Option<Vec<_>> =
                changed.iter().map(|&digit| char::from(digit).to_digit(16)).collect();
            let expected =
                digits.map(|all| all.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect());
            assert_eq!(open(&changed), expected, "{}", changed.escape_ascii());
        }
    }
}
