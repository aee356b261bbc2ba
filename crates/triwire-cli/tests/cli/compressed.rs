//! Compressed input that expands a long way.

use std::io::Write;

use crate::{Folder, gzip, zstd};

/// With this flag a message may decompress to a little over 8 MiB.
const TIGHT: &str = "-s item.proto --max-expansion 1";

/// `start`, and then `mebibytes` of `filler`.
fn bomb(compress: fn(&[u8]) -> Vec<u8>, start: &str, filler: u8, mebibytes: usize) -> Vec<u8> {
    [compress(start.as_bytes()), compress(&vec![filler; 1 << 20]).repeat(mebibytes)].concat()
}

#[test]
fn an_endless_message_record_or_gap_is_refused() {
    let folder = Folder::new();
    let cases = [
        ("json", "{\"note\":\"", b'x'),
        ("text", "", b' '),
        ("flatbuffers", "", 0),
        ("jsonl", "{}\n{\"note\":\"", b'x'),
        ("jsonl", "{}\n", b'\n'),
        ("flatbuffers-stream", "xxxx", 0),
    ];
    for (from, start, filler) in cases {
        for input in [gzip, zstd].map(|compress| bomb(compress, start, filler, 4000)) {
            for command in ["convert --to jsonl", "convert --to jsonl --skip-bad", "compare -"] {
                let run = folder.run(&format!("{command} {TIGHT} --from {from}"), &input);
                run.fails(1, &["decompresses past the limit", "--max-expansion"]);
            }
        }
    }
}

#[test]
fn the_default_limit_holds_too() {
    let run = Folder::new().run("convert -s item.proto --from protobuf", bomb(zstd, "", 0, 100_000));
    run.fails(1, &["decompresses past the limit of 553648128 bytes"]);
}

#[test]
fn the_limit_is_for_each_record_and_can_be_raised() {
    let folder = Folder::new();
    let record = |len| format!("{{\"note\":\"{}\"}}\n", "x".repeat(len));
    let copy = |flags: &str, text: &str| {
        folder.run(&format!("convert {flags} --from jsonl --to jsonl"), zstd(text.as_bytes()))
    };
    let (many, long) = (record(1 << 20).repeat(10), record(9 << 20));
    assert!(copy(TIGHT, &many).text() == many);
    copy(TIGHT, &long).fails(1, &["record 1"]);
    assert!(copy("-s item.proto --max-expansion 2", &long).text() == long);
}

#[test]
fn a_large_zstd_window_takes_a_raised_limit() {
    // A window of 256 MiB, and one raw block.
    let (input, line) = (b"\x28\xb5\x2f\xfd\0\x90\x11\0\0{}", "convert -s item.proto --from json --to json");
    let folder = Folder::new();
    folder.run(line, input).fails(1, &["limit", "--max-expansion"]);
    assert_eq!(folder.run(&format!("{line} --max-expansion 128"), input).text(), "{}\n");
}

#[test]
fn decompression_and_expansion_do_not_multiply() {
    let (folder, flags) = (Folder::new(), "-s list.proto --max-expansion 8");
    folder.write("list.proto", "syntax = 'proto3'; message List { repeated uint64 n = 1; }");
    // Nine million packed numbers of one byte, each of which takes eight in memory.
    let message = [&b"\x0a\xc0\xa8\xa5\x04"[..], &vec![1; 9_000_000]].concat();
    let framed = [b"\xc5\xa8\xa5\x04", &message[..]].concat();
    assert!(folder.run(&format!("convert {flags} --from protobuf --to protobuf"), &message).ok() == message);
    for (from, input) in [("protobuf", zstd(&message)), ("protobuf-stream", zstd(&framed))] {
        for command in ["convert --to protobuf", "convert --to protobuf-stream", "compare -"] {
            folder
                .run(&format!("{command} {flags} --from {from}"), &input)
                .fails(1, &["expands past the limit"]);
        }
    }
}

#[test]
fn a_well_compressed_mask_is_read_as_the_plain_file_is() {
    // An eighth of the default limit, for an eighth of a mask of 60 MB.
    let (folder, line) = (Folder::new(), "convert -s mask.proto --max-expansion 8 --from protobuf --to json");
    let message = [&b"\x0a\xe0\xe1\xc9\x03"[..], &vec![0; 7_500_000]].concat();
    for ty in ["bytes", "repeated bool", "repeated uint32"] {
        folder.write("mask.proto", format!("syntax = 'proto3'; message Mask {{ {ty} cells = 1; }}"));
        assert!(folder.run(line, zstd(&message)).ok() == folder.run(line, &message).ok(), "{ty}");
    }
}

#[test]
fn a_small_schema_file_gives_little_text() {
    let folder = Folder::new();
    folder.write("a.proto.zst", bomb(zstd, crate::PROTO, b' ', 7)).run("check a.proto.zst", "").ok();
    folder.write("a.proto.zst", bomb(zstd, crate::PROTO, b' ', 9));
    folder.run("check a.proto.zst", "").fails(1, &["decompresses past the limit"]);
}

#[test]
fn gzip_may_be_padded_with_zeros_but_not_cut_short() {
    let (folder, line) = (Folder::new(), "convert -s item.proto --from jsonl --to protobuf-stream");
    let packed = gzip(crate::LINES);
    assert_eq!(folder.run(line, [&packed[..], &[0; 100_000]].concat()).ok(), crate::DELIMITED);
    folder.run(line, &packed[..packed.len() - 3]).fails(1, &["cut short"]);
    folder.run(line, [&packed[..], b"\0\0and some text"].concat()).fails(1, &["damaged"]);
}

/// Compressed data that gives `plain`, and lacks its end.
fn cut_short(plain: &[u8]) -> [(&'static str, Vec<u8>); 2] {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    let mut zstd = zstd::Encoder::new(Vec::new(), 0).unwrap();
    for encoder in [&mut gzip as &mut dyn Write, &mut zstd] {
        encoder.write_all(plain).and_then(|()| encoder.flush()).unwrap();
    }
    [("gzip", gzip.get_ref().clone()), ("zstd", zstd.get_ref().clone())]
}

#[test]
fn a_file_that_is_cut_short_is_placed_and_never_skipped() {
    let folder = Folder::new();
    // Each rest would be valid if the input ended there.
    let cases: [(&str, &[u8], &[u8]); 5] = [
        ("--from jsonl", b"{\"id\":8}\n", b""),
        ("--from protobuf-stream", b"\x02\x08\x08", b""),
        ("--from-framing be32", b"\0\0\0\x02\x08\x08", b""),
        ("--from-framing hex", b"0808\n", b"0801"),
        ("--from text-stream", b"id: 8\n---\n", b"id: 1\n"),
    ];
    for ((from, record, rest), count) in cases.into_iter().flat_map(|case| [(case, 2), (case, 100_000)]) {
        for (method, packed) in cut_short(&[&record.repeat(count), rest].concat()) {
            let convert = format!("convert in -s item.proto {from} --to jsonl -o out");
            let cause = format!("in: the {method} data is cut short (record {}, ", count + 1);
            let place = match record.ends_with(b"\n") {
                true => format!("line {}", count * record.split_inclusive(|&byte| byte == b'\n').count() + 1),
                false => format!("byte {})", count * record.len()),
            };
            folder.write("in", packed);
            for line in [convert.clone(), format!("{convert} --skip-bad")] {
                folder.run(&line, "").fails(1, &[&(cause.clone() + &place), &format!("`{method} -dc`")]);
            }
        }
    }
}

#[test]
fn every_command_places_a_cut() {
    let (folder, [(_, packed), _]) = (Folder::new(), cut_short(b"{\"id\":1}\n{\"id\":2}\n{\"i"));
    folder.write("a.jsonl.gz", &packed).write("b.json.gz", &packed).write("c.json", "{}");
    folder
        .run("diff a.jsonl.gz c.json -s item.proto", "")
        .fails(2, &["a.jsonl.gz: ", "cut short (record 3, line 3"]);
    for command in
        ["infer a.jsonl.gz", "compare a.jsonl.gz", "check item.proto --against item.proto --data a.jsonl.gz"]
    {
        folder.run(command, "").fails(1, &["a.jsonl.gz: ", "cut short (record 3, line 3"]);
        folder.run(&format!("{command} --skip-bad"), "").fails(1, &["cut short (record 3, line 3"]);
    }
    let single = "convert -s item.proto --from json --to jsonl --skip-bad b.json.gz";
    folder.run(single, "").fails(1, &["b.json.gz: the gzip data is cut short (byte 21)"]);
    folder.run(&format!("{single} c.json"), "").fails(1, &["b.json.gz: ", "cut short"]);
}

#[test]
fn damaged_data_is_placed_and_is_not_skipped() {
    let mut packed = gzip(crate::LINES);
    let checksum = packed.len() - 8;
    packed[checksum] ^= 1;
    let run = Folder::new().run("convert -s item.proto --from jsonl --to jsonl --skip-bad", packed);
    run.fails(1, &["the gzip data is damaged", "(record 3, line 3"]);
}
