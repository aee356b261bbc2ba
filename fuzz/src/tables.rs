//! Calls every accessor of a verified FlatBuffer, which checks nothing itself.

#![allow(deprecated, reason = "deprecated fields have accessors too")]

use std::hint::black_box;

use triwire::internal::Inline;
use triwire::table::{
    BytesTable, Element, EntryTable, FlexBuffer, NestedBuffer, Stored, UnionVector, Vector,
};
use triwire::{FlatBuffers, Options, Table, well_known};
use triwire_tests::fbs_corners::app;
use triwire_tests::fbs_corners::geo::shapes;
use triwire_tests::proto_corners::new::style;
use triwire_tests::proto_corners::old;
use triwire_tests::{fbs, fbs_wide, proto, proto_forms};

use crate::case::is_limit;

/// Each overwrites a value that was found in the buffer.
pub type Changes = Vec<Box<dyn FnOnce(&mut [u8])>>;

/// Visits the buffer, changes it in place, and visits it again. Says whether it was verified at first.
pub fn visit_and_change(buffer: &mut [u8], visit: &dyn Fn(&[u8], &mut Changes) -> bool) -> bool {
    let mut changes = Changes::new();
    let is_verified = visit(buffer, &mut changes);
    if !changes.is_empty() {
        changes.into_iter().for_each(|change| change(buffer));
        visit(buffer, &mut Changes::new());
    }
    is_verified
}

pub fn visit<'a, T>(buffer: &'a [u8], options: &Options, changes: &mut Changes) -> bool
where
    T: Table<'a, Message: std::fmt::Debug> + Visit + std::fmt::Debug,
{
    // A table always shows its unknown data.
    let options = &options.ignore_unknown(false);
    let owned = T::Message::from_flatbuffers_with(buffer, options);
    let table = match T::verify_with(buffer, options) {
        Ok(table) => table,
        Err(error) => {
            assert!(owned.is_err(), "the owned type reads it, but {error:?}");
            return false;
        }
    };
    table.visit(changes);
    match owned {
        Ok(owned) => assert_eq!(format!("{table:?}"), format!("{owned:?}")),
        Err(error) => assert!(is_limit(&error) || table.to_message_with(options).is_err(), "{error:?}"),
    }
    true
}

pub trait Visit {
    fn visit(&self, changes: &mut Changes);
}

macro_rules! visit {
    ($($ty:ty),+ => |$this:ident, $changes:pat_param| $body:expr) => {$(
        impl Visit for $ty {
            fn visit(&self, $changes: &mut Changes) {
                let $this = self;
                $body;
            }
        }
    )+};
}

/// Changes it to bytes that would lead far astray if they were also an offset.
fn change<T: Inline + 'static>(stored: Option<Stored<T>>, changes: &mut Changes) {
    if let Some(stored) = stored {
        changes.push(Box::new(move |buffer| stored.set(buffer, T::load(&vec![0x44; T::SIZE])).unwrap()));
    }
}

visit!(bool, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, fbs::Level, fbs::Flags, fbs::Point, fbs::Grid,
    fbs::Pair, proto::Open, proto::Closed, shapes::Side, shapes::Marks, shapes::Cell, shapes::Block,
    shapes::Spot, old::Color, style::modern::Mood, well_known::NullValue, fbs_wide::Level, fbs_wide::Pair,
    fbs_wide::Slab, proto_forms::Level, proto_forms::Open => |value, _| black_box(*value));
visit!(&str => |text, _| str::from_utf8(text.as_bytes()).unwrap());
visit!(&[u8], &[i8] => |bytes, _| black_box(bytes.to_vec()));
visit!(BytesTable<'_> => |bytes, changes| bytes.value().visit(changes));
visit!(FlexBuffer<'_> => |flex, _| assert!(flex.to_value().err().is_none_or(|error| is_limit(&error))));
visit!(UnionVector<'_, fbs::ThingTable<'_>>, UnionVector<'_, shapes::ShapeTable<'_>>,
    UnionVector<'_, fbs_wide::ManyTable<'_>> => |members, changes| {
    assert!(members.get(members.len()).is_none());
    members.iter().rev().for_each(|member| member.visit(changes))
});

impl<T: Visit> Visit for Option<T> {
    fn visit(&self, changes: &mut Changes) {
        self.iter().for_each(|value| value.visit(changes));
    }
}

impl<'a, T: Element<'a> + Visit> Visit for Vector<'a, T> {
    fn visit(&self, changes: &mut Changes) {
        assert!(self.get(self.len()).is_none() && self.iter().nth(self.len()).is_none());
        self.iter().for_each(|element| element.visit(changes));
    }
}

impl<'a, T: Element<'a> + Visit> Visit for NestedBuffer<'a, T> {
    fn visit(&self, changes: &mut Changes) {
        self.bytes().visit(changes);
        self.root().visit(changes);
    }
}

impl<'a, K: Element<'a> + Default + Visit, V: Element<'a> + Visit> Visit for EntryTable<'a, K, V> {
    fn visit(&self, changes: &mut Changes) {
        self.key().visit(changes);
        self.value().visit(changes);
    }
}

macro_rules! unions {
    ($($module:ident::$union:ident: $($member:ident)+;)+) => {$(
        visit!($module::$union<'_> => |union, changes| match union {
            $module::$union::None => {}
            $($module::$union::$member(value) => value.visit(changes),)+
        });
    )+};
}

unions! {
    fbs::ThingTable: M Point Text Other;
    fbs::WideTable: Named;
    shapes::ShapeTable: Label Blank Cell;
    fbs_wide::ManyTable: Empty Small Large Pair M Text S0 S1 S2 S3 S4 S5 E0 E1 E2 E3 E4 E5;
}

/// Each table's accessors; then the keys to look up, the slots to change, and the vectors to change.
macro_rules! tables {
    ($($table:ty: $($field:ident)* $(, lookup $($keyed:ident[$key:expr])+)? $(, change $($slot:ident)+)?
        $(, change_last $($vector:ident)+)?;)+) => {$(
        visit!($table => |_table, _changes| {
            $(_table.$field().visit(_changes);)*
            $($(black_box(_table.$keyed().into_option().and_then(|vector| vector.lookup($key)));)+)?
            $($(change(_table.locate(Self::$slot), _changes);)+)?
            $($(change(_table.$vector().into_option().and_then(|it| it.locate(it.len().wrapping_sub(1))), _changes);)+)?
        });
    )+};
}

/// A `.fbs` vector is optional, and a repeated field is not.
trait IntoOption<T> {
    fn into_option(self) -> Option<T>;
}

impl<'a, T, V: Into<Option<Vector<'a, T>>>> IntoOption<Vector<'a, T>> for V {
    fn into_option(self) -> Option<Vector<'a, T>> {
        self.into()
    }
}

tables! {
    fbs::MTable<'_>: a_byte a_ubyte a_short a_ushort an_int a_uint a_long a_ulong a_float a_double a_bool level
        flags text child point grid thing wide bytes signed_bytes bools shorts ulongs floats levels strings points
        pairs named numbered children things nested flex far_text far_ints long_bytes long_points,
        lookup pairs[&1] named["k"] numbered[&1], change A_BYTE AN_INT A_DOUBLE A_BOOL LEVEL POINT GRID,
        change_last shorts points far_ints long_points;
    fbs::NamedTable<'_>: name weight, change WEIGHT;
    fbs::NumberedTable<'_>: note number, change NUMBER;

    app::MTable<'_>: last side marks real block spots reals sides hashes strict shapes gone all_marks doubles
        long_nested small next, lookup spots[&shapes::Cell::default()] reals[&1.5] sides[&shapes::Side::LEFT]
        hashes[&1], change LAST BLOCK SMALL, change_last spots doubles;
    app::ByRealTable<'_>: real;
    app::BySideTable<'_>: side;
    app::ByHashTable<'_>: id;
    app::StrictTable<'_>: shape cell ints bytes label, change CELL;
    app::DollTable<'_>: inner dolls;
    app::DefaultsTable<'_>: motto_or_default ints_or_default bytes_or_default texts_or_default dolls_or_default
        shapes inner_or_default flex_or_default;
    shapes::LabelTable<'_>: name;
    shapes::BlankTable<'_>: ;

    fbs_wide::MTable<'_>: a0 b0 c0 d0 e0 f0 g0 h0 a1 b1 c1 d1 e1 f1 g1 h1 a2 b2 c2 d2 e2 f2 g2 h2 a3 b3 c3 d3 e3
        f3 g3 h3 a4 b4 c4 d4 e4 f4 g4 h4 a5 b5 c5 d5 e5 f5 g5 h5 a6 b6 c6 d6 e6 f6 g6 h6 a7 b7 c7 d7 e7 f7 g7 h7
        pair one many, change A0 H7 PAIR;
    fbs_wide::EmptyTable<'_>: ;
    fbs_wide::SmallTable<'_>: byte long text needed;
    fbs_wide::LargeTable<'_>: slab flag;

    proto_forms::MTable<'_>: name first second flat flats point points wide choices numbers names places data;
    proto_forms::FlatTable<'_>: a b c d e f g h i j;
    proto_forms::PointTable<'_>: x y;
    proto_forms::WideTable<'_>: plain_bool plain_double plain_string optional_int64 optional_string optional_level
        first second far_from_the_rest;
    proto_forms::ChoiceTable<'_>: rare nothing number_3 number_17;
    proto_forms::RareTable<'_>: number text points;
    proto_forms::NothingTable<'_>: ;

    proto::MTable<'_>: an_int32 an_int64 a_uint32 a_uint64 a_sint32 a_sint64 a_fixed32 a_fixed64 a_sfixed32
        a_sfixed64 a_float a_double a_bool a_string some_bytes open closed child group
        a_name_that_is_far_too_long_for_any_one_vector_register_to_hold_it_whole ints expanded fixeds doubles bools
        strings blobs opens closeds leaves groups children by_int by_fixed by_bool chosen_string chosen_leaf
        chosen_enum any duration mask value timestamp wrapped beyond_the_quick_steps notes,
        lookup children["k"] by_int[&1] by_fixed[&1] by_bool[&true], change AN_INT32 CLOSED, change_last ints;
    proto::LeafTable<'_>: id lax;

    old::MTable<'_>: color number boxed inner blob shade ratio motto count colors packed_colors floats row pair
        pairs set wide modern anys last_slotted, lookup pairs[&1], change COLOR COUNT;
    old::PairTable<'_>: left right next;
    old::m::InnerTable<'_>: a_b a_b_;
    old::m::RowTable<'_>: on;
    old::SetTable<'_>: message_set_extension;
    old::ItemTable<'_>: id;
    old::WideTable<'_>: b1 b64 needed text number;
    style::ModernTable<'_>: blob flag real maybe sizes steps stamps moods nothings by_long by_int nulls times null
        empty object list values a_double a_float a_long an_int a_uint a_bool a_string some_bytes a_value;
    style::modern::NothingTable<'_>: ;

    well_known::AnyTable<'_>: type_url value;
    well_known::DurationTable<'_>: seconds nanos;
    well_known::TimestampTable<'_>: seconds nanos;
    well_known::FieldMaskTable<'_>: paths;
    well_known::EmptyTable<'_>: ;
    well_known::ValueTable<'_>: null_value number_value string_value bool_value struct_value list_value;
    well_known::StructTable<'_>: fields, lookup fields["k"];
    well_known::ListValueTable<'_>: values;
    well_known::DoubleValueTable<'_>: value;
    well_known::FloatValueTable<'_>: value;
    well_known::Int64ValueTable<'_>: value;
    well_known::UInt64ValueTable<'_>: value;
    well_known::Int32ValueTable<'_>: value;
    well_known::UInt32ValueTable<'_>: value;
    well_known::BoolValueTable<'_>: value;
    well_known::StringValueTable<'_>: value;
    well_known::BytesValueTable<'_>: value;
}
