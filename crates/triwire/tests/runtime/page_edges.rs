//! Input of every length that starts at, and that ends at, a page that cannot be read.

use triwire::internal::mem::output::{Output, copy_padded};
use triwire::internal::mem::window::Window;
use triwire::internal::protobuf;
use triwire::internal::simd::{BLOCK, Cpu};
use triwire::prelude::*;
use triwire::well_known::{DoubleValue, StringValue, StringValueTable, StringValueView, UInt64Value};
use triwire::{Arena, Options, Str};

use crate::fence::Fence;
use crate::support::*;

/// Beyond the longest input that any kernel treats as a case of its own.
const LONGEST: usize = 5 * BLOCK + 8;

/// Text of every length: plain, or with a character at either end that leaves the quickest path.
fn texts() -> impl Iterator<Item = String> {
    (0..=LONGEST).flat_map(|len| {
        ["", "é", "😀", "\"", "\n"].into_iter().flat_map(move |odd| {
            let plain = "a".repeat(len.saturating_sub(odd.len()));
            [format!("{odd}{plain}"), format!("{plain}{odd}")]
        })
    })
}

fn for_each_text(mut test: impl FnMut(&str)) {
    let mut fence = Fence::new();
    texts().for_each(|text| fence.at_both_edges(text.as_bytes(), |text| test(str::from_utf8(text).unwrap())));
}

fn every_cpu() -> impl Iterator<Item = Options> {
    Cpu::all().map(|cpu| Options::new().cpu(cpu))
}

fn written(write: impl FnOnce(&mut Output<'_>)) -> Vec<u8> {
    let mut vec = Vec::new();
    let mut out = Output::new(&mut vec);
    write(&mut out);
    out.commit();
    vec
}

#[test]
fn utf8_is_validated() {
    let mut fence = Fence::new();
    for text in texts() {
        // The second often ends within a character.
        for bytes in [text.as_bytes(), &text.as_bytes()[..text.len().saturating_sub(1)]] {
            let is_valid = str::from_utf8(bytes).is_ok();
            fence.at_both_edges(bytes, |bytes| {
                each_isa!(|isa| assert_eq!(Window::from(bytes).is_utf8(isa), is_valid));
            });
        }
    }
}

#[test]
fn bytes_are_copied() {
    for_each_text(|text| {
        let (bytes, mut copy) = (text.as_bytes(), Vec::new());
        each_isa!(|isa| assert_eq!(written(|out| out.put_window(isa, bytes.into())), bytes));
        assert_eq!(written(|out| out.put_slice(bytes)), bytes);
        if bytes.len() <= 4 * BLOCK {
            assert_eq!(written(|out| _ = out.room().put_blocks(bytes).done()), bytes);
        }
        copy_padded::<1>(bytes, &mut copy);
        assert_eq!(copy, [bytes, &[0]].concat());
        assert_eq!(Str::from(text), text);
    });
}

#[test]
fn strings_are_written() {
    for_each_text(|text| {
        let json = serde_json::to_string(text).unwrap();
        each_isa!(|isa| {
            assert_eq!(write_json(|writer| writer.value().string(isa, text.into())), json);
            assert_eq!(write_json(|writer| writer.value().exact_string(isa, text.as_bytes())), json);
        });
        let protobuf = StringValue { value: text.into(), ..Default::default() }.to_protobuf().unwrap();
        for options in every_cpu() {
            let (view, mut out) = (StringValueView { value: text, ..Default::default() }, Vec::new());
            view.write_protobuf_with(&mut out, &options).unwrap();
            assert_eq!(out, protobuf);
        }
    });
}

/// A `StringValue` that ends with the string's NUL, where triwire's own writer would put the vtable.
fn flatbuffer(text: &str) -> Vec<u8> {
    let (root, vtable, table) = ([12, 0, 0, 0], [6, 0, 8, 0, 4, 0, 0, 0], [8, 0, 0, 0, 4, 0, 0, 0]);
    [&root[..], &vtable, &table, &(text.len() as u32).to_le_bytes(), text.as_bytes(), &[0]].concat()
}

#[test]
fn a_string_that_comes_last_is_read() {
    let (mut fence, arena) = (Fence::new(), Arena::new());
    for (text, options) in texts().flat_map(|text| every_cpu().map(move |options| (text.clone(), options))) {
        let message = StringValue { value: text.as_str().into(), ..Default::default() };
        fence.at_both_edges(&message.to_protobuf().unwrap(), |bytes| {
            assert_eq!(StringValue::from_protobuf_with(bytes, &options).unwrap(), message);
            assert_eq!(StringValueView::parse_with(bytes, &arena, &options).unwrap().value, text);
        });
        fence.at_both_edges(&flatbuffer(&text), |bytes| {
            assert_eq!(StringValue::from_flatbuffers_with(bytes, &options).unwrap(), message);
            assert_eq!(StringValueTable::verify_with(bytes, &options).unwrap().value(), text);
        });
        fence.at_both_edges(&serde_json::to_vec(&text).unwrap(), |bytes| {
            assert_eq!(StringValue::from_json_with(bytes, &options).unwrap(), message);
        });
    }
}

#[test]
fn a_number_that_comes_last_is_read() {
    let mut fence = Fence::new();
    for (value, options) in integers().into_iter().flat_map(|value| every_cpu().map(move |it| (value, it))) {
        let (message, fraction) = (UInt64Value { value, ..Default::default() }, format!("0.{value}"));
        fence.at_both_edges(&message.to_protobuf().unwrap(), |bytes| {
            assert_eq!(UInt64Value::from_protobuf_with(bytes, &options).unwrap(), message);
        });
        fence.at_both_edges(value.to_string().as_bytes(), |bytes| {
            assert_eq!(UInt64Value::from_json_with(bytes, &options).unwrap(), message);
        });
        fence.at_both_edges(fraction.as_bytes(), |bytes| {
            assert_eq!(Ok(DoubleValue::from_json_with(bytes, &options).unwrap().value), fraction.parse());
        });
    }
}

#[test]
fn packed_varints_are_read() {
    let mut fence = Fence::new();
    for (ones, width) in (0..=LONGEST).flat_map(|ones| (1..=9).map(move |width| (ones, width))) {
        let run = [vec![1; ones], vec![0x80; width - 1], vec![1]].concat();
        let expected = [vec![1; ones], vec![1 << (7 * (width - 1))]].concat();
        fence.at_both_edges(&run, |bytes| {
            each_isa!(|isa| {
                let mut values = vec![0; bytes.len() + protobuf::GROUP];
                let mut reader = protobuf::Reader::new(bytes, 0..bytes.len() as u32);
                let count = reader.packed_varints(isa, &mut values).unwrap();
                assert_eq!(values[..count], expected);
            });
        });
    }
}
