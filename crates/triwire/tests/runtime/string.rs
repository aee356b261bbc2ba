//! `Str` against `String`, on both sides of the length at which it moves to the heap.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::fmt::Write;
use std::hash::{BuildHasher, RandomState};

use triwire::Str;
use triwire::prelude::*;
use triwire::well_known::StringValue;

use crate::support::{random_text, rng};

/// Texts of every length up to past two blocks, which end in characters of every width.
fn texts() -> Vec<String> {
    let ascii = |len| (b'a'..=b'z').cycle().take(len).map(char::from).collect::<String>();
    (0..=66).flat_map(|len| ["", "\0", "é", "€", "🌦"].map(|end| ascii(len) + end)).collect()
}

fn is_inline(text: &Str) -> bool {
    let start = std::ptr::from_ref(text).addr();
    (start..start + size_of::<Str>()).contains(&text.as_ptr().addr())
}

#[test]
fn it_is_32_bytes_even_in_an_option() {
    assert_eq!((size_of::<Str>(), size_of::<Option<Str>>()), (32, 32));
    for text in texts() {
        assert_eq!(std::hint::black_box(Some(Str::from(&text))).as_deref(), Some(&*text));
    }
}

#[test]
fn every_conversion_keeps_the_text_and_up_to_31_bytes_are_inline() {
    for text in texts() {
        let made: [Str; 7] = [
            text.as_str().into(),
            (&text).into(),
            text.clone().into(),
            Cow::Borrowed(text.as_str()).into(),
            Cow::<str>::Owned(text.clone()).into(),
            text.parse().unwrap(),
            text.chars().collect(),
        ];
        for ours in made {
            assert_eq!((ours.as_str(), is_inline(&ours)), (&*text, text.len() <= 31));
            assert_eq!(AsRef::<[u8]>::as_ref(&ours), text.as_bytes());
            assert_eq!(ours.clone().as_str(), text);
            assert_eq!(String::from(ours), text);
        }
    }
    assert_eq!([Str::new().as_str(), Str::default().as_str()], ["", ""]);
}

#[test]
fn appending_at_every_split_gives_the_whole() {
    for text in texts() {
        for (head, tail) in (0..=text.len()).filter_map(|at| text.split_at_checked(at)) {
            let mut ours = Str::from(head);
            ours.push_str(tail);
            assert_eq!((ours.as_str(), is_inline(&ours)), (&*text, text.len() <= 31));
        }
    }
}

#[test]
fn random_edits_match_those_of_a_string() {
    let mut rng = rng();
    for _ in 0..500 {
        let (mut ours, mut twin) = (Str::new(), String::new());
        for _ in 0..12 {
            let characters = rng.usize(..12);
            let text = random_text(&mut rng, characters);
            match rng.u32(..4) {
                0 => {
                    ours.clear();
                    twin.clear();
                }
                1 => write!(ours, "{text:?}").and(write!(twin, "{text:?}")).unwrap(),
                _ => {
                    ours.push_str(&text);
                    twin.push_str(&text);
                }
            }
            assert_eq!(ours.as_str(), twin);
        }
    }
}

#[test]
fn it_compares_hashes_and_prints_as_a_string_wherever_it_lies() {
    let (texts, hasher) = (texts(), RandomState::new());
    for text in &texts {
        // Clearing leaves old bytes behind, and keeps a short text on the heap.
        for before in [0, 31, 40] {
            let mut ours = Str::from("#".repeat(before));
            ours.clear();
            ours.push_str(text);
            assert_eq!(hasher.hash_one(&ours), hasher.hash_one(text));
            assert_eq!(format!("{ours}{ours:?}{ours:>35.33}"), format!("{text}{text:?}{text:>35.33}"));
            for other in &texts {
                let theirs = Str::from(other);
                assert_eq!(ours.cmp(&theirs), text.cmp(other));
                assert_eq!(ours.partial_cmp(&theirs), text.partial_cmp(other));
                let slice = other.as_str();
                assert_eq!(
                    [ours == theirs, ours == *other, ours == slice, ours == *slice],
                    [text == other; 4]
                );
                assert_eq!([*other == ours, slice == ours, *slice == ours], [text == other; 3]);
            }
        }
    }
}

#[test]
fn sets_of_it_are_searched_by_str() {
    let texts = texts();
    let (ordered, hashed): (BTreeSet<Str>, HashSet<Str>) =
        texts.iter().map(|text| (Str::from(text), Str::from(text))).unzip();
    assert!(texts.iter().all(|text| ordered.contains(text.as_str()) && hashed.contains(text.as_str())));
    assert!(!ordered.contains("b") && !hashed.contains("b"));
}

#[test]
fn every_format_writes_it_and_reads_over_a_shorter_or_longer_one() {
    let holding = |text: &str| StringValue { value: text.into(), ..Default::default() };
    for text in texts().into_iter().filter(|text| !text.is_empty()) {
        let (protobuf, json) =
            ([&[0x0a, text.len() as u8], text.as_bytes()].concat(), serde_json::to_string(&text).unwrap());
        let flatbuffer = holding(&text).to_flatbuffers().unwrap();
        assert_eq!(holding(&text).to_protobuf().unwrap(), protobuf);
        assert_eq!(holding(&text).to_json().unwrap(), json);
        let stored = [&(text.len() as u32).to_le_bytes(), text.as_bytes(), &[0]].concat();
        assert!(flatbuffer.windows(stored.len()).any(|window| window == stored));
        for before in [0, 30, 31, 32, 80] {
            let mut read = [(); 3].map(|()| holding(&"#".repeat(before)));
            read[0].read_protobuf(&protobuf).unwrap();
            read[1].read_flatbuffers(&flatbuffer).unwrap();
            read[2].read_json(&json).unwrap();
            assert_eq!(read.each_ref().map(|message| message.value.as_str()), [&*text; 3]);
        }
    }
}
