//! triwire's contenders: its generated code.

use bench_harness::Contender;
use bench_rust_peers::{Entries, checksum, match_schema};
use triwire::{Arena, FlatBuffers, Json, Protobuf, Table, View};

use crate::owned;

macro_rules! modules {
    ($($name:ident)*) => {$(
        mod $name {
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
        }
    )*};
}

modules!(default_proto default_fbs string_proto string_fbs);

/// How `checksum!` reads a view.
macro_rules! view {
    (item $item:ident) => {
        $item
    };
    (enum $value:ident, $field:ident, $_:ident) => {
        $value.$field.map(|known| known.0)
    };
    (message $value:ident, $field:ident, $_:ident) => {
        $value.$field.as_ref()
    };
    (list $value:ident, $field:ident, $_:ident) => {
        Some($value.$field)
    };
    ($kind:ident $value:ident, $field:ident, $_:ident) => {
        $value.$field
    };
}

/// How `checksum!` reads a table.
macro_rules! table {
    (item $item:ident) => {
        $item
    };
    (enum $value:ident, $field:ident, $_:ident) => {
        $value.$field().0
    };
    ($kind:ident $value:ident, $field:ident, $_:ident) => {
        $value.$field()
    };
}

pub fn enter(schema: &str, entries: &mut Entries) {
    macro_rules! enter {
        ($schema:ident) => {{
            use default_fbs::$schema::RootTable;
            use default_proto::$schema::RootView;

            owned::<default_proto::$schema::Root, default_fbs::$schema::Root>("triwire", entries);
            owned::<string_proto::$schema::Root, string_fbs::$schema::Root>("triwire (String)", entries);
            let mut arena = Arena::new();
            entries.protobuf_view_read.push(Contender::reading("triwire", move |input| {
                arena.reset();
                Ok(checksum!($schema, view, &RootView::parse(input, &arena)?))
            }));
            entries.flatbuffers_verify_read.push(Contender::reading("triwire", |input| {
                Ok(checksum!($schema, table, RootTable::verify(input)?))
            }));
            entries.flatbuffers_trusted_read.push(Contender::reading("triwire", |input| {
                // SAFETY: the official builder has written it from the same schema.
                Ok(checksum!($schema, table, unsafe { RootTable::trusted(input) }))
            }));
        }};
    }
    match_schema!(schema, enter)
}

/// The operations on the owned types `P` of the `.proto` and `F` of the `.fbs`.
fn owned<P: Protobuf + Json + Clone, F: FlatBuffers + Clone>(name: &'static str, entries: &mut Entries) {
    owned::protobuf::<P>(name, entries);
    owned::flatbuffers::<F>(name, entries);
    owned::json::<P>(name, entries);
}
