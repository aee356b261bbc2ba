//! FlatBuffers read in place hold what the owned types hold.

#![allow(deprecated, reason = "deprecated fields have accessors too")]

use std::borrow::Cow;
use std::collections::BTreeMap;

use triwire::prelude::*;
use triwire::table::{BytesTable, FlexBuffer, NestedBuffer};
use triwire::{FlexValue, Limits, Options, Str, Table, well_known};
use triwire_dynamic::in_place;
use triwire_tests::fbs_corners::app;
use triwire_tests::fbs_corners::geo::shapes;
use triwire_tests::proto_corners::old;
use triwire_tests::{fbs, fbs_shared, proto};

use crate::differential::every_cpu;
use crate::flatbuffers_rules::lawless;
use crate::random::{Random, rounds};
use crate::support::*;
use crate::twins::Twins;

/// Text that an accessor's result and the owned field have in common. Making it calls every accessor below.
trait Show {
    fn show(&self) -> String;
}

macro_rules! show {
    ($($ty:ty),+ => |$this:ident| $text:expr) => {$(
        impl Show for $ty {
            fn show(&self) -> String {
                let $this = self;
                $text
            }
        }
    )+};
}

fn list<T: Show>(elements: impl IntoIterator<Item = T>) -> String {
    format!("[{}]", elements.into_iter().map(|element| element.show()).collect::<Vec<_>>().join(", "))
}

show!(bool, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, fbs::Level, fbs::Flags, fbs::Point, fbs::Grid,
    fbs::Pair, proto::Open, proto::Closed, shapes::Side, shapes::Marks, shapes::Cell, shapes::Block, shapes::Spot
    => |value| format!("{value:?}"));
show!(str, Str => |text| format!("{:?}", std::str::from_utf8(text.as_bytes()).unwrap()));
show!(String => |shown| shown.clone());
show!(bytes::Bytes => |bytes| bytes[..].show());
show!(BytesTable<'_> => |bytes| bytes.value().show());

impl<T: Show + ?Sized> Show for &T {
    fn show(&self) -> String {
        T::show(self)
    }
}

impl<T: Show> Show for Box<T> {
    fn show(&self) -> String {
        T::show(self)
    }
}

impl<T: Show> Show for Option<T> {
    fn show(&self) -> String {
        self.as_ref().map_or("-".into(), T::show)
    }
}

impl<T: Show> Show for [T] {
    fn show(&self) -> String {
        list(self)
    }
}

impl<T: Show> Show for Vec<T> {
    fn show(&self) -> String {
        list(self)
    }
}

impl<K: Show, V: Show> Show for BTreeMap<K, V> {
    fn show(&self) -> String {
        list(self.iter().map(|(key, value)| key.show() + &value.show()))
    }
}

impl<'a, T: triwire::internal::InPlace<'a> + Show> Show for triwire::table::Vector<'a, T> {
    fn show(&self) -> String {
        assert!(self.get(self.len()).is_none() && self.iter().rev().count() == self.len());
        list(self)
    }
}

impl Show for FlexBuffer<'_> {
    fn show(&self) -> String {
        self.to_value().unwrap();
        self.bytes().show()
    }
}

impl<'a, T: triwire::table::Element<'a> + Show> Show for NestedBuffer<'a, T> {
    fn show(&self) -> String {
        self.root().show();
        self.bytes().show()
    }
}

type Entries<'a, K, V> = triwire::table::Vector<'a, triwire::table::EntryTable<'a, K, V>>;

macro_rules! show_entries {
    ($($key:ty, $value:ty, |$entry:ident| $shown:expr;)+) => {$(
        impl<'a> Show for Entries<'a, $key, $value> {
            fn show(&self) -> String {
                list(self.iter().map(|$entry| $entry.key().show() + &$shown.show()))
            }
        }
    )+};
}

show_entries! {
    &'a str, proto::MTable<'a>, |entry| entry.value();
    i32, &'a [u8], |entry| entry.value().unwrap_or_default();
    u64, proto::Closed, |entry| entry.value().unwrap_or_default();
    bool, f32, |entry| entry.value().unwrap_or_default();
}

macro_rules! show_tables {
    ($($owned:ty, $table:ty: $($field:ident)*;)+) => {$(
        show!($owned => |_message| list::<String>([$(_message.$field.show()),*]));
        show!($table => |_table| list::<String>([$(_table.$field().show()),*]));
    )+};
}

show_tables! {
    fbs::M, fbs::MTable<'_>: a_byte a_ubyte a_short a_ushort an_int a_uint a_long a_ulong a_float a_double a_bool
        level flags text child point grid thing wide bytes signed_bytes bools shorts ulongs floats levels strings
        points pairs named numbered children things nested flex far_text far_ints long_bytes long_points;
    fbs::Named, fbs::NamedTable<'_>: name weight;
    fbs::Numbered, fbs::NumberedTable<'_>: note number;
    app::M, app::MTable<'_>: last side marks real block spots reals sides hashes strict shapes gone all_marks
        doubles long_nested small next;
    app::ByReal, app::ByRealTable<'_>: real;
    app::BySide, app::BySideTable<'_>: side;
    app::ByHash, app::ByHashTable<'_>: id;
    app::Strict, app::StrictTable<'_>: shape cell ints bytes label;
    shapes::Label, shapes::LabelTable<'_>: name;
    shapes::Blank, shapes::BlankTable<'_>: ;
    proto::M, proto::MTable<'_>: an_int32 an_int64 a_uint32 a_uint64 a_sint32 a_sint64 a_fixed32 a_fixed64
        a_sfixed32 a_sfixed64 a_float a_double a_bool a_string some_bytes open closed child group ints expanded
        fixeds doubles bools strings blobs opens closeds leaves groups children by_int by_fixed by_bool any
        duration mask wrapped beyond_the_quick_steps notes;
    proto::Leaf, proto::LeafTable<'_>: id lax;
    well_known::Any, well_known::AnyTable<'_>: type_url value;
    well_known::Duration, well_known::DurationTable<'_>: seconds nanos;
    well_known::FieldMask, well_known::FieldMaskTable<'_>: paths;
    well_known::UInt64Value, well_known::UInt64ValueTable<'_>: value;
}

macro_rules! show_unions {
    ($($module:ident::{$owned:ident, $table:ident}: $($member:ident)+;)+) => {$(
        show_unions!($module::$owned, $module::$owned: $($member)+);
        show_unions!($module::$table, $module::$table<'_>: $($member)+);
        show!(triwire::table::UnionVector<'_, $module::$table<'_>> => |members| list(members.iter()));
    )+};
    ($module:ident::$union:ident, $ty:ty: $($member:ident)+) => {
        show!($ty => |union| match union {
            $module::$union::None => "-".into(),
            $($module::$union::$member(value) => format!("{}{}", stringify!($member), value.show()),)+
        });
    };
}

show_unions! {
    fbs::{Thing, ThingTable}: M Point Text Other;
    fbs::{Wide, WideTable}: Named;
    shapes::{Shape, ShapeTable}: Label Blank Cell;
}

/// Checks a buffer, whole or damaged, and says whether it was verified.
fn check<'a, T: Table<'a, Message: Show> + Show>(
    buffer: &'a [u8],
    options: &Options,
    is_whole: bool,
) -> bool {
    let (table, owned) =
        (T::verify_with(buffer, options), T::Message::from_flatbuffers_with(buffer, options));
    let Ok(table) = table else {
        assert!(!is_whole && owned.is_err(), "{:?} for {}", table.err(), FlatBuffers.show(buffer));
        return false;
    };
    // SAFETY: it has just been verified.
    let (shown, trusted) = (table.show(), unsafe { T::trusted_with(buffer, options) });
    assert_eq!(trusted.show(), shown);
    let owned = owned.ok().map(|owned| owned.show());
    assert_eq!(table.to_message().ok().map(|copy| copy.show()), owned);
    // A table shows a damaged map or closed enum as it is stored.
    assert!(!is_whole || owned == Some(shown), "{owned:?}\n{}", table.show());
    true
}

#[test]
fn accessors_give_what_the_owned_type_holds_and_are_sound_once_verified() {
    let ([proto, fbs, _, corners], mut random, mut verified) = (Twins::all(13), Random(13), 0);
    type Check = fn(&[u8], &Options, bool) -> bool;
    let checks: [(_, Check); 3] = [
        (proto, |buffer, options, is_whole| check::<proto::MTable>(buffer, options, is_whole)),
        (fbs, |buffer, options, is_whole| check::<fbs::MTable>(buffer, options, is_whole)),
        (corners, |buffer, options, is_whole| check::<app::MTable>(buffer, options, is_whole)),
    ];
    for (mut twins, check) in checks {
        twins.generator.is_wild = true;
        for round in rounds(20) {
            let (protobuf, framed) = (twins.generator.root(), round % 2 == 0);
            let message = twins.read(Protobuf, &protobuf, &Options::new()).unwrap();
            let buffer = message.write(FlatBuffers, &Options::new().framed(framed)).unwrap();
            for options in every_cpu().map(|options| options.framed(framed)) {
                check(&buffer, &options, true);
                for damaged in (0..8).map(|_| random.damage(&buffer)) {
                    let is_verified = check(&damaged, &options, false);
                    verified += usize::from(is_verified);
                    // The engine's verifier takes no size prefix.
                    if !framed {
                        let engine = in_place::verify(&twins.generator.subject.ty, &damaged, &Limits::new());
                        assert_eq!(
                            is_verified,
                            engine.is_ok(),
                            "{engine:?} for {}",
                            FlatBuffers.show(&damaged)
                        );
                    }
                }
            }
        }
    }
    assert!(verified > 50, "only {verified} damaged buffers were verified");
}

#[test]
fn lookup_finds_each_key_of_a_vector_that_was_given_unsorted() {
    let json = "{named: [{name: 'é'}, {name: 'b', weight: 2}, {name: ''}], numbered: [{number: 5}, {}, {number: -5}],
        pairs: [[9, 1], [300, 2], [0, 3]]}";
    let buffer = fbs::M::from_json(json).unwrap().to_flatbuffers().unwrap();
    let table = fbs::MTable::verify(&buffer).unwrap();
    let weights =
        ["", "a", "b", "é"].map(|key| table.named().unwrap().lookup(key).map(|named| named.weight()));
    assert_eq!(weights, [Some(1.5), None, Some(2.0), Some(1.5)]);
    assert_eq!(
        [-5, 0, 1, 5].map(|key| table.numbered().unwrap().lookup(&key).is_some()),
        [true, true, false, true]
    );
    let values = [0, 9, 10, 300].map(|key| table.pairs().unwrap().lookup(&key).map(|pair| pair.value));
    assert_eq!(values, [Some(3.0), Some(1.0), None, Some(2.0)]);

    let json =
        r#"{"byInt": {"1": "AQ==", "-1": "Ag=="}, "children": {"a": {"anInt32": 3}}, "chosenString": "c"}"#;
    let buffer = proto::M::from_json(json).unwrap().to_flatbuffers().unwrap();
    let table = proto::MTable::verify(&buffer).unwrap();
    assert_eq!(table.by_int().lookup(&-1).unwrap().value(), Some(&[2][..]));
    let child = table.children().lookup("a").unwrap().value().unwrap();
    assert_eq!((child.an_int32_or_default(), table.an_int32_or_default()), (3, 7));
    assert_eq!((table.chosen_string(), table.chosen_enum()), (Some("c"), None));
}

#[test]
fn a_vector_lies_at_its_forced_alignment() {
    for len in 0..32 {
        let json = format!("{{all_marks: {:?}, doubles: [0.1]}}", vec![1; 4 * len]);
        let buffer = app::M::from_json(json).unwrap().to_flatbuffers().unwrap();
        let at = buffer.windows(8).position(|bytes| bytes == 0.1f64.to_le_bytes()).unwrap();
        assert_eq!((at % 128, buffer.len() % 128), (0, 0));
    }
}

/// A copy of `buffer` in `room`, at `shift` bytes after a multiple of 64.
fn placed<'r>(buffer: &[u8], shift: usize, room: &'r mut Vec<u8>) -> &'r mut [u8] {
    room.resize(buffer.len() + 128, 0);
    let start = room.as_ptr().addr().wrapping_neg() % 64 + shift;
    let copy = &mut room[start..][..buffer.len()];
    copy.copy_from_slice(buffer);
    copy
}

#[test]
fn a_vector_lends_a_slice_wherever_it_is_aligned() {
    let json = "{floats: [1.5, -2], ulongs: [7], levels: [High, Low], bools: [true, false], shorts: [],
        points: [[1, 2, Low, true], [3, 4, High, false]]}";
    let (message, room) = (fbs::M::from_json(json).unwrap(), &mut Vec::new());
    for shift in 0..9_usize {
        let table = fbs::MTable::verify(placed(&message.to_flatbuffers().unwrap(), shift, room)).unwrap();
        macro_rules! check {
            ($($field:ident $align:literal),*) => {$(
                let (vector, expected) = (table.$field().unwrap(), message.$field.as_deref().unwrap());
                assert_eq!(vector.as_slice(), (shift.is_multiple_of($align)).then_some(expected), "at {shift}");
                assert_eq!(vector.to_slice(), expected);
                assert_eq!(matches!(vector.to_slice(), Cow::Borrowed(_)), shift.is_multiple_of($align));
            )*};
        }
        check!(floats 4, ulongs 8, levels 2, bools 1, shorts 1, points 8);
        assert_eq!(table.floats().unwrap().as_bytes(), hex("0000c03f 000000c0"));
        assert_eq!(table.points().unwrap().as_bytes()[..24], hex("01 00*14 40 ffff 01 00*5"));
    }

    let model = fbs_shared::Model::from_json("{vertices: [[1, 2, 3], [4, 5, 6]]}").unwrap();
    let table = fbs_shared::ModelTable::verify(placed(&model.to_flatbuffers().unwrap(), 0, room)).unwrap();
    assert_eq!(table.vertices().unwrap().as_slice(), model.vertices.as_deref());
}

#[test]
fn a_bool_that_is_neither_0_nor_1_is_not_lent() {
    let message =
        fbs::M::from_json("{bools: [false, true], points: [[1, 2, Low, false], [1, 2, Low, true]]}").unwrap();
    let room = &mut Vec::new();
    let buffer = placed(&message.to_flatbuffers().unwrap(), 0, room);
    let table = fbs::MTable::verify(buffer).unwrap();
    let starts = [table.bools().unwrap().as_bytes(), table.points().unwrap().as_bytes()];
    let [bools, points] = starts.map(|bytes| bytes.as_ptr().addr() - buffer.as_ptr().addr());
    // Padding may hold anything.
    buffer[points + 1] = 9;
    assert!(fbs::MTable::verify(buffer).unwrap().points().unwrap().as_slice().is_some());
    (buffer[bools + 1], buffer[points + 24 + 18]) = (2, 2);
    let table = fbs::MTable::verify(buffer).unwrap();
    let (bools, points) = (table.bools().unwrap(), table.points().unwrap());
    assert_eq!((bools.as_slice(), points.as_slice()), (None, None));
    assert_eq!((&*bools.to_slice(), &*points.to_slice()), (&[false, true][..], &*message.points.unwrap()));
}

#[test]
fn a_table_gives_its_oneof_as_an_enum() {
    use old::m::{FirstTable, SecondTable};
    let buffer = lawless("'far_flag':true");
    let table = old::MTable::verify(&buffer).unwrap();
    assert!(table.first().is_none() && table.second().unwrap().is_none());

    let buffer = lawless("'far_flag':true,'number':0,'blob':'AQ=='");
    let table = old::MTable::verify(&buffer).unwrap();
    assert!(matches!(table.first(), Some(FirstTable::Number(0))));
    assert!(matches!(table.second(), Ok(Some(SecondTable::Blob([1])))));

    // A number that a closed enum lacks is no member. The pair is in the overflow slot.
    let buffer = lawless("'far_flag':true,'inner':{},'shade':77,'chosen_pair':{'left':4,'right':''}");
    let table = old::MTable::verify(&buffer).unwrap();
    assert!(matches!(table.first(), Some(FirstTable::Inner(inner)) if inner.a_b().is_none()));
    assert!(matches!(table.second(), Ok(Some(SecondTable::ChosenPair(old::Pair { left: 4, .. })))));
}

#[test]
fn a_stored_value_can_be_changed_in_its_own_buffer() {
    let mut message =
        fbs::M::from_json("{a_float: 0, an_int: 1, point: [1, 2, Low, true], shorts: [1, 2]}").unwrap();
    let mut buffer = message.to_flatbuffers().unwrap();
    let table = fbs::MTable::verify(&buffer).unwrap();
    assert!(table.locate(fbs::MTable::A_LONG).is_none() && table.shorts().unwrap().locate(2).is_none());
    let (int, point) =
        (table.locate(fbs::MTable::AN_INT).unwrap(), table.locate(fbs::MTable::POINT).unwrap());
    let short = table.shorts().unwrap().locate(1).unwrap();
    assert!(int.set(&mut buffer.clone(), 5).is_err());
    int.set(&mut buffer, -7).unwrap();
    point.set(&mut buffer, fbs::Point::default()).unwrap();
    short.set(&mut buffer, 9).unwrap();
    (message.an_int, message.point, message.shorts) = (-7, Some(fbs::Point::default()), Some(vec![1, 9]));
    assert_eq!(fbs::M::from_flatbuffers(&buffer).unwrap(), message);
}

#[test]
fn a_flexbuffer_is_verified_with_the_buffer_around_it() {
    let ([_, twins, ..], value) =
        (&Twins::all(0), FlexValue::Vector(vec![FlexValue::String("marker".into())]));
    let mut message = fbs::M { flex: Some(value.to_bytes().unwrap()), ..Default::default() };
    let mut buffer = message.to_flatbuffers().unwrap();
    assert_eq!(fbs::MTable::verify(&buffer).unwrap().flex().unwrap().to_value().unwrap(), value);

    let at = buffer.windows(6).position(|bytes| bytes == b"marker").unwrap();
    buffer[at] = 0xff;
    for error in [
        fbs::MTable::verify(&buffer).unwrap_err(),
        fbs::M::from_flatbuffers(&buffer).unwrap_err(),
        twins.expected(FlatBuffers, &buffer, Protobuf).unwrap_err(),
    ] {
        assert_eq!((&*error.path(), error.offset()), ("flex[0]", Some(at as u64)), "{error}");
    }
    message.flex = Some(vec![1]);
    let protobuf = message.to_protobuf().unwrap();
    assert_eq!(message.to_flatbuffers().unwrap_err().path(), "flex");
    assert_eq!(twins.expected(Protobuf, &protobuf, FlatBuffers).unwrap_err().path(), "flex");
}
