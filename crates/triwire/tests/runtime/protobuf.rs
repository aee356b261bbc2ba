//! The Protobuf reader and writer, against a byte-by-byte encoder and the encoding guide's examples.

use fastrand::Rng;
use triwire::ErrorKind;
use triwire::internal::Result;
use triwire::internal::protobuf::{Reader, Tag, Writer, tag, unzigzag, wire, zigzag};
use triwire::internal::simd::{Baseline, Isa};

use crate::support::*;

fn varint(value: u64) -> Vec<u8> {
    if value < 128 { vec![value as u8] } else { [vec![value as u8 | 128], varint(value >> 7)].concat() }
}

fn delimited(body: &[u8]) -> Vec<u8> {
    [&varint(body.len() as u64), body].concat()
}

/// Reads all of `bytes` with `read`. What follows the message must make no difference.
fn read<T: PartialEq + std::fmt::Debug>(
    bytes: &[u8],
    read: impl Fn(&mut Reader<'_>) -> Result<T>,
) -> Result<T> {
    let [bare, followed @ ..] = [&[][..], &[0; 40], &[0x81; 40], &[0; 80], &[0x81; 80]].map(|after| {
        let buffer = [bytes, after].concat();
        let mut reader = Reader::new(&buffer, 0..bytes.len() as u32);
        read(&mut reader).inspect(|_| assert_eq!(reader.position(), bytes.len() as u32))
    });
    for other in followed {
        assert_eq!(bare.as_ref().map_err(ToString::to_string), other.as_ref().map_err(ToString::to_string));
    }
    bare
}

fn write(write: impl FnOnce(&mut Writer<'_>)) -> Vec<u8> {
    let mut bytes = b"old".to_vec();
    let mut writer = Writer::new(&mut bytes);
    write(&mut writer);
    writer.finish(None, &LIMITS).unwrap();
    drop(writer);
    bytes.strip_prefix(b"old").unwrap().to_vec()
}

fn skip_all(bytes: &[u8]) -> Result<()> {
    read(bytes, |reader| {
        while !reader.at_end() {
            let (at, tag) = (reader.position(), reader.tag()?);
            reader.skip(tag, at, 100, &LIMITS)?;
        }
        Ok(())
    })
}

#[test]
fn the_examples_of_the_encoding_guide() {
    let bytes = write(|writer| {
        let mark = writer.field(Tag::new(3, wire::LENGTH)).open();
        writer.field(Tag::new(1, wire::VARINT)).varint(Baseline, 150);
        writer.close(mark);
        writer.field(Tag::new(2, wire::LENGTH)).bytes(Baseline, "testing".into());
    });
    assert_eq!(bytes, b"\x1a\x03\x08\x96\x01\x12\x07testing");
    for (signed, encoded) in [(0, 0), (-1, 1), (1, 2), (-0x8000_0000, 0xffff_ffff), (i64::MIN, u64::MAX)] {
        assert_eq!((zigzag(signed), unzigzag(encoded)), (encoded, signed));
    }
}

#[test]
fn varints_both_ways() {
    for value in integers() {
        let bytes = varint(value);
        each_isa!(|isa| {
            assert_eq!(write(|writer| writer.value().varint(isa, value)), bytes);
            assert_eq!(write(|writer| writer.value().small_varint(isa, value)), bytes);
            assert_eq!(read(&bytes, |reader| reader.varint(isa)).unwrap(), value);
            assert_eq!(read(&bytes, |reader| reader.small_varint(isa)).unwrap(), value);
            let cut = read(&bytes[..bytes.len() - 1], |reader| reader.small_varint(isa));
            assert_eq!(failure(cut), "the message is truncated in the middle of a field (byte 0)");
        });
    }
}

#[test]
fn padding_goes_up_to_ten_bytes_for_values_and_five_for_tags_and_lengths() {
    for len in 2..=11 {
        let padded = [&[0x81][..], &vec![0x80; len - 2], &[0]].concat();
        assert_eq!(read(&padded, |reader| reader.varint(Baseline)).ok(), (len <= 10).then_some(1));
        assert_eq!(read(&padded, |reader| reader.tag()).ok(), (len <= 5).then_some(1));
        let value = read(&[&padded[..], b"x"].concat(), |reader| reader.delimited());
        assert_eq!(value.ok(), (len <= 5).then_some(len as u32..len as u32 + 1));
    }
    let excess = b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x7f";
    assert_eq!(read(excess, |reader| reader.varint(Baseline)).unwrap(), u64::MAX);
}

#[test]
fn tags_both_ways() {
    for number in [1, 15, 16, 2047, 2048, 262_143, 262_144, 1 << 25, (1 << 29) - 1] {
        for wire_type in 0..6 {
            let (tag, bytes) = (tag(number, wire_type), varint(u64::from(number * 8 + wire_type)));
            assert_eq!(write(|writer| writer.field(Tag::new(number, wire_type)).nothing()), bytes);
            assert_eq!(read(&bytes, |reader| reader.tag()).unwrap(), tag);
            let len = bytes.len() as u32;
            let mut reader = Reader::new(&bytes, 0..len);
            assert!(!reader.eat_tag(tag ^ 1) && !reader.eat_tag(tag ^ 1 << 15));
            assert_eq!((reader.eat_tag(tag), reader.at_end()), (len <= 2, len <= 2));
            assert!(!Reader::new(&bytes, 0..len - 1).eat_tag(tag));
        }
    }
}

#[test]
fn fixed_values_and_strings_both_ways() {
    let bytes = write(|writer| {
        writer.value().fixed32(0x0403_0201);
        writer.value().fixed64(5);
        writer.value().packed_fixed(Baseline, &[6u32, 7], |value| value.to_le_bytes());
        writer.raw(b"\x02\xc3\xa9");
    });
    assert_eq!(bytes, b"\x01\x02\x03\x04\x05\0\0\0\0\0\0\0\x08\x06\0\0\0\x07\0\0\0\x02\xc3\xa9");
    let fields = read(&bytes, |from| {
        Ok((from.fixed32()?, from.fixed64()?, from.delimited()?, from.string(Baseline)?))
    });
    assert_eq!(fields.unwrap(), (0x0403_0201, 5, 13..21, 22..24));
    let cut = read(b"\x03ab\xc3", |reader| reader.string(Baseline));
    assert_eq!(failure(cut), "the text is not valid UTF-8 (byte 3)");
}

#[test]
fn skipping_names_each_fault() {
    let cases: [(&[u8], &str); 12] = [
        (b"\x00\x00", "a field has the number 0 (byte 0)"),
        (b"\x08\x01\x0e", "6 is not a Protobuf wire type (byte 2)"),
        (b"\x0f", "7 is not a Protobuf wire type (byte 0)"),
        (b"\x0c", "group 1 ends but is not open (byte 0)"),
        (b"\x0b\x14", "group 2 ends but is not open (byte 1)"),
        (b"\x0b\x08\x01", "the message is truncated: group 1 does not end (byte 3)"),
        (b"\x0a\x03ab", "the message is truncated: a value of 3 bytes has only 2 left (byte 1)"),
        (b"\x0a", "the message is truncated in the middle of a field (byte 1)"),
        (b"\x0dabc", "the message is truncated in the middle of a field (byte 1)"),
        (b"\x88\x80\x80\x80\x10\x00", "a tag is wider than 32 bits (byte 0)"),
        (b"\x0a\x80\x80\x80\x80\x10", "a length is wider than 32 bits (byte 1)"),
        (b"\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00", "a varint is longer than 10 bytes (byte 1)"),
    ];
    for (bytes, message) in cases {
        assert_eq!(failure(skip_all(bytes)), message);
    }
    let groups = |levels| skip_all(&[vec![0x0b; levels], vec![0x0c; levels]].concat()).map_err(|e| e.kind());
    assert_eq!((groups(100), groups(101)), (Ok(()), Err(ErrorKind::DepthLimit)));
}

#[test]
fn skipping_damaged_input_fails_within_it() {
    let good = b"\x08\x96\x01\x1112345678\x1a\x03abc\x23\x2d1234\x83\x01\x84\x01\x24";
    skip_all(good).unwrap();
    let mut rng = rng();
    for _ in 0..5000 {
        let bytes = damage(&mut rng, good, b"\x00\x0a\x0b\x0c\x7f\x80\xff");
        if let Err(error) = skip_all(&bytes) {
            assert!(error.offset().unwrap() <= bytes.len() as u64);
        }
    }
}

/// Writes random bytes and nested bodies, and returns what they should come to.
fn random_body(rng: &mut Rng, writer: &mut Writer<'_>, levels: u32) -> Vec<u8> {
    let mut expected = Vec::new();
    for _ in 0..rng.u32(..4) {
        if levels > 0 && rng.u32(..3) > 0 {
            let mark = writer.value().open();
            expected.extend(delimited(&random_body(rng, writer, levels - 1)));
            writer.close(mark);
        } else {
            let len = rng.choice([0, 0, 120, 1016, 16_376]).unwrap() + rng.usize(..10);
            let bytes = &random_bytes(rng, 17).repeat(1000)[..len];
            writer.raw(bytes);
            expected.extend_from_slice(bytes);
        }
    }
    expected
}

#[test]
fn nested_bodies_get_their_shortest_lengths() {
    let mut rng = rng();
    for _ in 0..1000 {
        let mut expected = Vec::new();
        assert!(write(|writer| expected = random_body(&mut rng, writer, 5)) == expected);
    }
    for len in [0, 125, 1020, 16_380, (1 << 21) - 8].into_iter().flat_map(|len| len..len + 9) {
        let body = vec![b'x'; len];
        let bytes = write(|writer| {
            let marks = [writer.value().open(), writer.value().open(), writer.value().open()];
            writer.raw(&body);
            marks.into_iter().rev().for_each(|mark| writer.close(mark));
        });
        assert!(bytes == delimited(&delimited(&delimited(&body))), "{len}");
    }
}

#[test]
fn one_writer_serves_a_stream_of_records() {
    let (mut rng, mut bytes, mut expected) = (rng(), Vec::new(), Vec::new());
    let mut writer = Writer::new(&mut bytes);
    for _ in 0..50 {
        let frame = writer.value().open();
        let body = random_body(&mut rng, &mut writer, 3);
        writer.finish(Some(frame), &LIMITS.max_size(body.len())).unwrap();
        expected.extend(delimited(&body));
    }
    let frame = writer.value().open();
    writer.raw(b"abc");
    assert_eq!(writer.finish(Some(frame), &LIMITS.max_size(2)).unwrap_err().kind(), ErrorKind::SizeLimit);
    drop(writer);
    assert!(bytes == expected);
}

/// Reads a packed run into no more room than it may ask for.
fn packed(isa: impl Isa, bytes: &[u8]) -> Result<Vec<u64>> {
    read(bytes, |reader| {
        let count = bytes.iter().filter(|&&byte| byte < 0x80).count();
        let mut values = vec![0; count + triwire::internal::protobuf::GROUP];
        assert_eq!(reader.packed_varints(isa, &mut values)?, count);
        Ok(values[..count].to_vec())
    })
}

#[test]
fn packed_varints_cut_at_every_length() {
    let mut rng = rng();
    let fixed = (1..=10).map(|width| width..=width);
    for widths in fixed.chain([1..=2, 1..=8, 1..=10, 1..=10, 8..=10]) {
        let value = |_| (rng.u64(..) | 1 << 63) >> 64u32.saturating_sub(7 * rng.u32(widths.clone()));
        let values: Vec<u64> = (0..220).map(value).collect();
        let bytes: Vec<u8> = values.iter().flat_map(|&value| varint(value)).collect();
        for run in (0..=220).map(|len| &bytes[..len]) {
            let whole = run.iter().rposition(|&byte| byte < 0x80).map_or(0, |last| last + 1);
            let expected = if whole == run.len() {
                Ok(values[..run.iter().filter(|&&byte| byte < 0x80).count()].to_vec())
            } else {
                Err(format!("the message is truncated in the middle of a field (byte {whole})"))
            };
            each_isa!(|isa| assert_eq!(packed(isa, run).map_err(|error| error.to_string()), expected));
        }
    }
}

#[test]
fn packed_varints_refuse_one_that_is_too_long_at_every_place() {
    for (place, len) in (0..140).flat_map(|place| [10, 64, 90].map(|len| (place, len))) {
        let bytes = [vec![1; place], vec![0x80; len], vec![1; 80]].concat();
        let message = format!("a varint is longer than 10 bytes (byte {place})");
        each_isa!(|isa| assert_eq!(failure(packed(isa, &bytes)), message));
    }
}

#[test]
fn bytes_of_every_length_follow_the_longest_tag() {
    let (bytes, number) = (random_bytes(&mut rng(), 200), (1 << 29) - 1);
    for body in (0..=200).map(|len| &bytes[..len]) {
        let expected = [varint(tag(number, wire::LENGTH).into()), delimited(body)].concat();
        each_isa!(|isa| assert_eq!(
            write(|to| to.field(Tag::new(number, wire::LENGTH)).bytes(isa, body.into())),
            expected
        ));
    }
}
