//! One record of many is damaged, and bad records are skipped. Every other comes out or the run stops, and no
//! part of the damaged one comes out as a record.

use std::io::{self, Read};

use fastrand::Rng;
use serde_json::{Value, json};
use triwire_dynamic::{Converter, Format, Message, MessageType, Options, Records, Schema};

const COUNT: usize = 6;
/// The ids of parts start here, and those of records at 1.
const PART: u64 = 5000;

fn item() -> MessageType {
    let text = r#"syntax = "proto3";
        message Item { uint32 id = 1; string note = 2; Item next = 3; repeated Item parts = 4; }"#;
    Schema::from_proto(text).unwrap().root().unwrap()
}

fn rounds() -> u64 {
    500 * std::env::var("TRIWIRE_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

fn value(random: &mut Rng, id: u64, depth: u32) -> Value {
    let mut item = json!({ "id": id });
    if random.bool() {
        item["note"] = ["plain", "it's", "a \"b\"", "{x} [y", "z,"][random.usize(..5)].into();
    }
    if depth > 0 && random.bool() {
        item["next"] = value(random, PART, depth - 1);
    }
    if depth > 0 && random.bool() {
        item["parts"] = (0..random.u64(1..4)).map(|nth| value(random, PART + nth, depth - 1)).collect();
    }
    item
}

fn values(random: &mut Rng) -> Vec<Value> {
    (1..=COUNT as u64).map(|id| value(random, id, 2)).collect()
}

/// Gives its bytes a few at a time.
struct Trickle<'a>(&'a [u8], u64);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1).read(buffer)
    }
}

/// The records that come out, and whether the run got to its end.
fn skipping(ty: &MessageType, from: Format, input: &[u8], step: u64) -> (Vec<Value>, bool) {
    let (mut converter, mut output) =
        (Converter::new(ty, from, Format::JsonLines, Options::new()), Vec::new());
    let mut records = Records::new(ty, from, Options::new(), Trickle(input, step)).skipping_bad();
    let is_whole = loop {
        match records.next_record() {
            Ok(Some((record, _))) => drop(converter.convert(record, &mut output)),
            end => break end.is_ok(),
        }
    };
    (serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect(), is_whole)
}

/// Whether the run got to its end, unless it lost or invented a record.
fn judge(ty: &MessageType, from: Format, input: &[u8], values: &[Value], bad: usize) -> Result<bool, String> {
    let (got, is_whole) = skipping(ty, from, input, u64::MAX);
    let (before, after) = (&values[..bad], if is_whole { &values[bad + 1..] } else { &[] });
    // The damage may leave a valid record.
    let is_remnant = |rest: &[Value]| match rest {
        [] => true,
        [first, ..] if first["id"].as_u64() >= Some(PART) => false,
        [_, others @ ..] => {
            others.is_empty() || !is_whole && others.iter().all(|other| values.contains(other))
        }
    };
    let is_right = !is_whole && before.starts_with(&got)
        || got.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).is_some_and(is_remnant);
    match is_right && skipping(ty, from, input, 17) == (got.clone(), is_whole) {
        true => Ok(is_whole),
        false => {
            Err(format!("{}\nwhole: {is_whole}, got {}", String::from_utf8_lossy(input), Value::from(got)))
        }
    }
}

fn laid_out(value: &Value, layout: usize) -> String {
    let (line, pretty) = (value.to_string(), format!("{value:#}"));
    match layout {
        0..=3 => line,
        4 | 5 => pretty,
        6 => pretty.lines().map(str::trim_start).collect::<Vec<_>>().join("\n"),
        7 => line.replace("[{", "[\n{").replace("},{", "},\n{").replace("}]", "}\n]"),
        _ => line.replace("[{", "[\n  {").replace("},{", "},\n  {").replace("}]", "}\n]"),
    }
}

fn damaged(random: &mut Rng, text: &str, may_lose_start: bool) -> String {
    let at = random.usize(1..text.len());
    let marks: Vec<_> = text.match_indices(['"', ',', ':', '[', ']', '{', '}']).map(|(at, _)| at).collect();
    let mark = marks[random.usize(..marks.len())];
    match random.u8(..4 + u8::from(may_lose_start)) {
        0 => text[..at].into(),
        1 => text[..=mark.min(text.len() - 2)].into(),
        2 => [&text[..mark], &text[mark + 1..]].concat(),
        3 => [&text[..at], ["\"", "{", "[", "]", "x", "\n", "\0"][random.usize(..7)], &text[at..]].concat(),
        _ => ["x", &text[at..]].concat(),
    }
}

#[test]
fn json_loses_no_good_record_and_makes_none_of_a_part() {
    let (ty, mut stops) = (item(), [0; 9]);
    for seed in 0..rounds() {
        let random = &mut Rng::with_seed(seed);
        let (values, bad, layout) = (values(random), random.usize(..COUNT), random.usize(..9));
        let mut texts: Vec<_> = values.iter().map(|value| laid_out(value, layout)).collect();
        // After records of one line each, a line that is a whole value is taken for the next.
        let may_lose_start = layout != 7 || bad == 0;
        texts[bad] = damaged(random, &texts[bad], may_lose_start);
        let text = match layout {
            1 => texts.iter().map(|text| format!("{}{text}\n", " ".repeat(random.usize(..3)))).collect(),
            2 => texts.join(["", " "][random.usize(..2)]),
            3 | 5 => format!("[\n{}\n]", texts.join(",\n")),
            _ => texts.join(["\n", "\n\n"][random.usize(..2)]),
        };
        let text = if random.bool() { text.replace('\n', "\r\n") } else { text };
        let verdict = judge(&ty, Format::JsonLines, text.as_bytes(), &values, bad);
        stops[layout] += u64::from(!verdict.unwrap_or_else(|wrong| panic!("seed {seed}:\n{wrong}")));
    }
    // Stopping is always safe, so the usual layouts must be held to going on.
    assert!(stops[0] * 9 * 20 < rounds() && stops[4] * 9 * 5 < rounds(), "{stops:?}");
}

#[test]
fn a_wrong_length_loses_no_good_record_and_makes_none_of_a_part() {
    let (ty, mut judged) = (item(), [0, 0]);
    for seed in 0..rounds() {
        let random = &mut Rng::with_seed(seed);
        let from = [Format::ProtobufStream, Format::FlatBuffersStream][random.usize(..2)];
        let (values, bad) = (values(random), random.usize(..COUNT));
        let encode = |value: &Value| {
            let (mut converter, mut record) =
                (Converter::new(&ty, Format::Json, from, Options::new()), Vec::new());
            converter.convert(value.to_string().as_bytes(), &mut record).map(|()| record).unwrap()
        };
        let mut records: Vec<_> = values.iter().map(encode).collect();
        let swallowing = records.get(bad + 1).map_or(1, Vec::len) as u8;
        let change = if random.bool() { swallowing } else { random.u8(1..) };
        let first = records[bad][0];
        records[bad][0] = first.wrapping_add(change) & 0x7f | first & 0x80;
        let input = records.concat();
        // A wrong length may cut out a valid Protobuf message, and then nothing shows the damage.
        let mut cut_out = Records::new(&ty, from, Options::new(), &input[records[..bad].concat().len()..]);
        let is_valid = |(record, _): (&[u8], _)| Message::new(&ty).decode(from, record).is_ok();
        let is_protobuf = from == Format::ProtobufStream;
        if is_protobuf && cut_out.next_record().ok().flatten().is_some_and(is_valid) {
            continue;
        }
        // Its parts are messages too, and some may come out before the run stops.
        let (got, is_whole) = skipping(&ty, from, &input, u64::MAX);
        assert!(got.starts_with(&values[..bad]), "seed {seed}: {records:02x?}");
        if !is_protobuf || is_whole {
            judge(&ty, from, &input, &values, bad)
                .unwrap_or_else(|wrong| panic!("seed {seed}: {records:02x?}\n{wrong}"));
        }
        judged[usize::from(is_protobuf)] += 1;
    }
    assert!(judged.iter().all(|count| count * 20 > rounds()), "{judged:?}");
}
