//! Each framing, against frames that are made here by hand.

use base64::prelude::*;

use crate::{Folder, LINES, gzip, zstd};

const MESSAGES: [&[u8]; 2] = [b"\x08\x07\x12\x06\xc3\xa9\xf0\x9f\x8c\xa6", b"\x08\x08"];
pub const FRAMINGS: [&str; 7] = ["varint", "be32", "le32", "grpc", "tfrecord", "base64", "hex"];

fn masked_crc(bytes: &[u8]) -> [u8; 4] {
    let step = |crc: u32, _| (crc >> 1) ^ (0x82f6_3b78 * (crc & 1));
    let crc = !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step));
    crc.rotate_right(15).wrapping_add(0xa282_ead8).to_le_bytes()
}

pub fn grpc(flags: u8, body: &[u8]) -> Vec<u8> {
    [&[flags][..], &(body.len() as u32).to_be_bytes(), body].concat()
}

pub fn frame(framing: &str, body: &[u8]) -> Vec<u8> {
    let (len, long) = (body.len() as u32, (body.len() as u64).to_le_bytes());
    match framing {
        "varint" if len < 128 => [&[len as u8], body].concat(),
        "varint" => [&[len as u8 | 0x80, (len >> 7) as u8], body].concat(),
        "be32" => [&len.to_be_bytes(), body].concat(),
        "le32" => [&len.to_le_bytes(), body].concat(),
        "grpc" => grpc(0, body),
        "tfrecord" => [&long[..], &masked_crc(&long), body, &masked_crc(body)].concat(),
        "base64" if len == 0 => b"=\n".into(),
        "base64" => (BASE64_STANDARD.encode(body) + "\n").into(),
        "hex" if len == 0 => b"0x\n".into(),
        _ => (body.iter().map(|byte| format!("{byte:02x}")).collect::<String>() + "\n").into(),
    }
}

pub fn stream(framing: &str, bodies: &[impl AsRef<[u8]>]) -> Vec<u8> {
    bodies.iter().flat_map(|body| frame(framing, body.as_ref())).collect()
}

fn read(flags: &str, input: impl AsRef<[u8]>) -> crate::Run {
    Folder::new().run(&format!("convert -s item.proto {flags}"), input)
}

#[test]
fn each_framing_is_read_and_written_for_both_formats() {
    let long = format!("{{\"note\":\"{}\"}}\n", "x".repeat(300));
    let lines = [LINES, b"{}\n", long.as_bytes()].concat();
    for format in ["protobuf", "flatbuffers"] {
        let one = |line| read(&format!("--from json --to {format}"), line).ok();
        let bodies: Vec<_> = lines.split_inclusive(|&byte| byte == b'\n').map(one).collect();
        for framing in FRAMINGS {
            let written = read(&format!("--from jsonl --to {format} --to-framing {framing}"), &lines).ok();
            let from = format!("--from {format} --from-framing {framing}");
            assert_eq!(read(&from, &written).ok(), lines, "{format} {framing}");
            // A size prefix counts towards the alignment of its FlatBuffer, so that buffer is not the bare one.
            if (format, framing) != ("flatbuffers", "le32") {
                assert_eq!(written, stream(framing, &bodies), "{format} {framing}");
            }
        }
    }
}

#[test]
fn a_framing_or_an_extension_is_enough_to_tell_the_format() {
    let folder = Folder::new();
    for name in ["a.tfrecord", "a.TFRecords", "train.tfrecord-00000-of-00010"] {
        folder.run(&format!("convert -s item.proto --from jsonl -o {name}"), LINES).ok();
        assert_eq!(folder.read(name), stream("tfrecord", &MESSAGES));
        assert_eq!(folder.run(&format!("convert -s item.proto {name}"), "").ok(), LINES);
    }
    folder
        .write("a.tfrecord.gz", gzip(&stream("tfrecord", &MESSAGES)))
        .write("a.log", stream("hex", &MESSAGES));
    assert_eq!(folder.run("convert -s item.proto a.tfrecord.gz", "").ok(), LINES);
    assert_eq!(folder.run("convert -s item.proto a.log --from-framing hex", "").ok(), LINES);
    read("--from jsonl --from-framing grpc", "")
        .fails(2, &["--from-framing goes with Protobuf or FlatBuffers"]);
    read("--from jsonl --to json --to-framing grpc", "").fails(2, &["--to-framing goes with"]);
}

#[test]
fn grpc_frames_may_be_compressed_and_end_in_trailers_or_be_text() {
    let trailers = grpc(0x80, b"grpc-status:0\r\ngrpc-message:\r\n");
    for compress in [gzip, zstd] {
        let frames = [grpc(1, &compress(MESSAGES[0])), grpc(0, MESSAGES[1]), trailers.clone()];
        assert_eq!(read("--from-framing grpc", frames.concat()).ok(), LINES);
        let parts = frames.each_ref().map(|frame| BASE64_STANDARD.encode(frame));
        for text in
            [parts.concat(), parts.join("\r\n"), BASE64_URL_SAFE_NO_PAD.encode(frames.concat()) + "\n"]
        {
            assert_eq!(read("--from-framing grpc", &text).ok(), LINES, "{text}");
        }
    }
    let failed =
        [grpc(0, MESSAGES[0]), grpc(0x80, b"grpc-status: 13\r\ngrpc-message: disk full\r\n")].concat();
    read("--from-framing grpc", failed).fails(1, &["status 13", "disk full", "(record 2, byte 15)"]);
    let escaped = grpc(0x80, b"grpc-status: 5\r\ngrpc-message: no%20caf%C3%a9%0A 100% %0x %2");
    read("--from-framing grpc", escaped).fails(1, &["\"no café\\n 100% %0x %2\""]);
    let run = read("--from-framing grpc", BASE64_STANDARD.encode(grpc(0, MESSAGES[0])) + "AA!A");
    assert!(LINES.starts_with(&run.0.stdout) && !run.0.stdout.is_empty());
    run.fails(1, &["does not go on so (record 2, byte 15)"]);
    read("--from-framing grpc", grpc(1, b"\x08\x01")).fails(1, &["marked as compressed", "record 1"]);
    read("--from-framing grpc --max-size 1K", grpc(1, &gzip(&[0; 5000]))).fails(1, &["limit", "--max-size"]);
}

#[test]
fn lines_are_read_as_people_save_them() {
    for (framing, text) in [
        ("base64", "\u{feff}CAcSBsOp8J-Mpg\r\n\r\n  CAg=  "),
        ("hex", "08 07 12 06 C3 A9 F0 9F 8C A6\r\n\n0x08, 0x08\n"),
        ("hex", "0x08071206c3a9f09f8ca6\n\\x08\\x08"),
    ] {
        let utf16: Vec<_> =
            "\u{feff}".encode_utf16().chain(text.trim_start_matches('\u{feff}').encode_utf16()).collect();
        for input in [text.into(), utf16.into_iter().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
            assert_eq!(read(&format!("--from-framing {framing}"), input).ok(), LINES, "{text}");
        }
    }
    read("--from-framing base64", "CAg=\nCA!g\n").fails(1, &["found `!`", "record 2, line 2, column 3"]);
}

#[test]
fn a_bad_record_is_placed_and_can_be_skipped_and_kept_in_each_framing() {
    let bad: &[u8] = b"\x08\x01\x12\x01\xff";
    for framing in FRAMINGS {
        let (folder, input) = (Folder::new(), stream(framing, &[MESSAGES[0], bad, MESSAGES[1]]));
        folder.write("in", &input);
        let convert = format!("convert in -s item.proto --from-framing {framing}");
        let place = match input.iter().rposition(|&byte| byte == 0xff) {
            Some(at) if framing != "tfrecord" => format!("(record 2, byte {at})"),
            _ => "(record 2, ".into(),
        };
        folder.run(&convert, "").fails(1, &["error: in: note: ", &place]);
        let (good, said) = folder.run(&format!("{convert} --skip-bad --rejects bad"), "").warned();
        assert_eq!((good.as_bytes(), folder.read("bad")), (LINES, frame(framing, bad)), "{framing}");
        assert!(said.contains("skipped: in: note: ") && said.contains("1 bad record of 3"), "{said}");
    }
}

#[test]
fn input_that_is_cut_anywhere_is_never_taken_for_whole() {
    for framing in &FRAMINGS[..4] {
        let (input, first) = (stream(framing, &MESSAGES), frame(framing, MESSAGES[0]).len());
        for len in first + 1..input.len() {
            let run = read(&format!("--from-framing {framing} --skip-bad"), &input[..len]);
            assert!(LINES.starts_with(&run.0.stdout) && !run.0.stdout.is_empty());
            run.fails(1, &[&format!("(record 2, byte {first})")]);
        }
    }
}

#[test]
fn a_tfrecord_that_is_cut_is_one_bad_record_unless_another_lies_within_it() {
    let (folder, long) = (Folder::new(), [b"\x12\x28", &[b'x'; 40][..]].concat());
    let (good, last) = (stream("tfrecord", &MESSAGES), frame("tfrecord", &long));
    let convert = "convert -s item.proto --from-framing tfrecord";
    for len in [1, 11, 12, 30, last.len() - 1] {
        let input = [&good, &last[..len]].concat();
        folder.run(convert, &input).fails(1, &["(record 3, byte 44)", "--skip-bad"]);
        let (output, said) = folder.run(&format!("{convert} --skip-bad --rejects bad"), &input).warned();
        assert_eq!((output.as_bytes(), &*folder.read("bad")), (LINES, &last[..len]));
        assert!(said.contains("(record 3, byte 44)") && said.contains("1 bad record of 3"), "{said}");
    }
    let joined = [&good, &last[..15], &frame("tfrecord", MESSAGES[1])].concat();
    folder.run(&format!("{convert} --skip-bad"), joined).fails(1, &["truncated", "record 3"]);
}

#[test]
fn one_wrapped_message_is_not_taken_for_records() {
    let folder = Folder::new();
    folder.write("l.proto", "syntax = 'proto3'; message L { uint32 id = 1; repeated string tags = 2; }");
    let read = |flags: &str, text: &[u8]| folder.run(&format!("convert -s l.proto {flags}"), text);
    let tag = |size: usize| [&[0x12, size as u8 - 2][..], &vec![b'x'; size - 2]].concat();
    let with_id = |size: usize| [&b"\x08\x07"[..], &tag(size - 2)].concat();
    for (framing, size) in [("base64", 48), ("base64", 57), ("hex", 30)] {
        let flags = format!("--from-framing {framing}");
        let records =
            |flags: &str, parts: &[Vec<u8>]| read(flags, &stream(framing, parts)).text().lines().count();
        for parts in [vec![with_id(size), tag(size), tag(9)], vec![tag(size); 2], vec![tag(size); 9000]] {
            read(&flags, &stream(framing, &parts))
                .fails(1, &["one Protobuf message", "add --from protobuf-stream"]);
            for from in ["protobuf", "protobuf-stream"] {
                assert_eq!(records(&format!("{flags} --from {from}"), &parts), parts.len());
            }
        }
        // Only the first line is valid, so skipping the others would leave a part of the message.
        let message = [with_id(size), tag(size + 20)].concat();
        read(&format!("{flags} --skip-bad"), &stream(framing, &Vec::from_iter(message.chunks(size))))
            .fails(1, &["one Protobuf message"]);
        // Its last field is longer than all that is looked at.
        let long = [with_id(size), b"\x12\x80\x80\x20".into(), vec![b'x'; 1 << 19]].concat();
        read(&flags, &stream(framing, &Vec::from_iter(long.chunks(size))))
            .fails(1, &["one Protobuf message"]);
        for honest in [
            vec![with_id(size); 3],
            vec![with_id(size); 9000],
            vec![with_id(size), with_id(9)],
            vec![tag(size)],
            vec![tag(size), tag(9), tag(9)],
            vec![tag(size), tag(size + 1)],
            vec![tag(size - 1); 2],
            vec![tag(size), vec![]],
        ] {
            assert_eq!(records(&flags, &honest), honest.len(), "{framing} {size}");
        }
    }
}

#[test]
fn both_checksums_of_a_tfrecord_are_verified() {
    let input = stream("tfrecord", &[MESSAGES[0], b"\x08\x01", MESSAGES[1]]);
    let damaged = |at: usize| [&input[..at], &[input[at] ^ 2], &input[at + 1..]].concat();
    read("--from-framing tfrecord", damaged(39)).fails(1, &["checksum of the TFRecord's data", "record 2"]);
    assert_eq!(read("--from-framing tfrecord --skip-bad", damaged(39)).warned().0.as_bytes(), LINES);
    read("--from-framing tfrecord --skip-bad", damaged(26))
        .fails(1, &["TFRecord's length", "record 2, byte 26"]);
}

#[test]
fn a_confluent_header_is_read_and_must_name_the_type() {
    let folder = Folder::new();
    folder.write(
        "two.proto",
        "syntax = 'proto3'; message Key { string id = 1; } message Value { uint32 id = 1; }",
    );
    let read =
        |flags: &str, input: &[u8]| folder.run(&format!("convert -s two.proto -t Value {flags}"), input);
    let (first, second) = (b"\0\0\0\0\x07\0\x08\x05", b"\0\0\0\0\x07\x02\x02\x08\x05");
    assert_eq!(read("--from-header confluent", second).text(), "{\"id\":5}\n");
    for framing in FRAMINGS {
        let flags = format!("--from-header confluent --from-framing {framing}");
        assert_eq!(read(&flags, &stream(framing, &[second; 2])).text(), "{\"id\":5}\n".repeat(2));
    }
    read("--from-header confluent", first).fails(1, &["names `Key`, and not `Value`", "confluent-unchecked"]);
    assert_eq!(read("--from-header confluent-unchecked", first).text(), "{\"id\":5}\n");
    read("--from-header confluent", b"\0\0\0\0\x07\x02\x04").fails(1, &["a message that the schema lacks"]);
    read("--from-header confluent", b"\x08\x05").fails(1, &["does not start with a Confluent header"]);
}

#[test]
fn a_stream_is_printed_as_text_and_read_back() {
    let lines = [LINES, b"{}\n"].concat();
    let text = "id: 7\nnote: \"é🌦\"\n---\nid: 8\n---\n---\n";
    for to in ["text", "text-stream"] {
        assert_eq!(read(&format!("--from jsonl --to {to}"), &lines).text(), text);
    }
    assert_eq!(read("--from text-stream", text).ok(), lines);
    assert_eq!(read("--from text-stream", "id: 7 note: 'é🌦'\r\n--- \r\nid: 8").ok(), LINES);
    assert_eq!(read("--from jsonl --to text", "{\"id\":8}").text(), "id: 8\n");
    read("--from text-stream", "id: 7\n---\n\nid: x\n").fails(1, &["record 2, line 4, column 5"]);
}

#[test]
fn a_confluent_header_tells_nested_messages_apart_whether_or_not_it_counts_maps() {
    let folder = Folder::new();
    folder
        .write("e.proto", "syntax = 'proto3'; message E { message A {} map<int32, A> m = 1; message B {} }");
    for (ty, indexes) in [("E.A", &[0][..]), ("E.B", &[1, 2])] {
        for index in 0..4 {
            let line = format!("convert -s e.proto -t {ty} --from-header confluent");
            let run = folder.run(&line, [0, 0, 0, 0, 7, 4, 0, 2 * index]);
            assert_eq!(run.0.status.success(), indexes.contains(&index), "{ty} {index}: {}", run.said());
        }
    }
}

#[test]
fn a_tfrecord_file_may_be_in_zlib_and_hold_either_format() {
    let (folder, mut zlib) = (Folder::new(), flate2::write::ZlibEncoder::new(Vec::new(), Default::default()));
    std::io::Write::write_all(&mut zlib, &stream("tfrecord", &MESSAGES)).unwrap();
    assert_eq!(read("--from-framing tfrecord", zlib.finish().unwrap()).ok(), LINES);
    // The length of this record starts as zlib does.
    let long = [b"\x12\xf4\xb8\x02", &[b'a'; 0x9c74][..]].concat();
    assert_eq!(read("--from-framing tfrecord --to protobuf", frame("tfrecord", &long)).ok(), long);

    folder.run("convert -s item.proto --from jsonl --to flatbuffers-stream -o a.tfrecord", LINES).ok();
    assert_eq!(read("--from flatbuffers --from-framing tfrecord", folder.read("a.tfrecord")).ok(), LINES);
    assert_eq!(folder.run("convert -s item.proto a.tfrecord --from flatbuffers", "").ok(), LINES);
}

#[test]
fn inspect_takes_no_padding_for_the_sign_after_a_name() {
    let lines = [b"\x08\x01", b"\x08\x02"].map(|message| BASE64_STANDARD.encode(gzip(message)));
    for text in ["CAE=CAI=".into(), lines.join("\n")] {
        let shown = Folder::new().run("inspect - -s item.proto", &text).0.stdout;
        let has = |value: &str| String::from_utf8_lossy(&shown).contains(value);
        assert_eq!(has("= 1"), has("= 2"), "{text}");
    }
}

#[test]
fn a_line_far_into_the_input_has_its_number() {
    let text = [&"0808\n".repeat(200_000), "\n", &"0808\r\n".repeat(200_000), "08zz\n"].concat();
    read("--from-framing hex", text).fails(1, &["(record 400001, line 400002, column 3)"]);
}
