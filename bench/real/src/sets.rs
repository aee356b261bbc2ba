//! The data sets that are built, each with triwire's generated code and contenders.

use anyhow::Result;
use bench_harness::Contender;
use bench_real_peers::{Source, triwire_checksum};
use bench_rust_peers::{Entries, Samples};
use triwire::{Arena, Options, Owned, Table, View};

use crate::owned::{self, PLAIN};

const NAME: &str = "triwire";
const LENIENT: &Options = &PLAIN.ignore_unknown(true);

pub struct Set {
    pub name: &'static str,
    /// Enters triwire, and the peers if they are linked.
    pub enter: fn(&mut Entries),
    pub samples: fn(&Source) -> Result<Samples>,
}

/// Enters triwire for one format, given the module of the root type, that type, and its view or table.
macro_rules! enter {
    ($entries:ident, $set:ident, protobuf, $($module:ident)::+, $root:ident, $view:ident) => {{
        code!($set, protobuf, triwire_checksum!($set, protobuf););
        use code::generated::$($module)::+ as types;

        owned::protobuf::<types::$root>(NAME, $entries);
        $entries.protobuf_decode_kept.push(Contender::fresh(
            NAME,
            |input| Ok(Owned::<types::$view<'static>>::from_protobuf(input)?),
            |value| Ok(value.view().to_protobuf()?),
        ));
        let mut arena = Arena::new();
        $entries.protobuf_view_read.push(Contender::reading(NAME, move |input| {
            arena.reset();
            code::checksum(&types::$view::parse(input, &arena)?)
        }));
    }};
    ($entries:ident, $set:ident, flatbuffers, $module:ident, $root:ident, $table:ident) => {{
        code!($set, flatbuffers, triwire_checksum!($set, flatbuffers););
        use code::generated::$module as types;

        owned::flatbuffers::<types::$root>(NAME, $entries);
        $entries
            .flatbuffers_verify_read
            .push(Contender::reading(NAME, |input| code::checksum(types::$table::verify(input)?)));
        $entries.flatbuffers_trusted_read.push(Contender::reading(NAME, |input| {
            // SAFETY: the flatbuffers crate has verified it against the same schema.
            code::checksum(unsafe { types::$table::trusted(input) })
        }));
    }};
    ($entries:ident, $set:ident, json, $root:ident) => {{
        code!($set, json,);
        owned::json::<code::generated::$root>(NAME, $entries);
    }};
    ($entries:ident, $set:ident, json_decoder, $root:ident, $options:ident) => {{
        code!($set, json,);
        owned::json_decoder::<code::generated::$root>(NAME, $options, $entries);
    }};
}

/// The module `code`, with the generated code and the items that follow.
macro_rules! code {
    ($set:ident, $format:ident, $($items:tt)*) => {
        #[allow(deprecated, unused, clippy::all)]
        mod code {
            use super::triwire_checksum;

            pub mod generated {
                include!(concat!(env!("OUT_DIR"), "/", stringify!($set), "/", stringify!($format), "/triwire.rs"));
            }
            $($items)*
        }
    };
}

/// A data set, with the arguments of `enter!` for each of its formats.
macro_rules! set {
    ($set:ident, $(($($format:tt)*)),+) => {
        Set {
            name: stringify!($set),
            enter: |entries| {
                $(enter!(entries, $set, $($format)*);)+
                if cfg!(feature = "peers") {
                    bench_real_peers::sets::$set::enter(entries);
                }
            },
            samples: bench_real_peers::sets::$set::samples,
        }
    };
}

pub const ALL: &[Set] = &[
    #[cfg(feature = "traces")]
    set!(traces, (protobuf, opentelemetry::proto::trace::v1, TracesData, TracesDataView)),
    #[cfg(feature = "descriptors")]
    set!(descriptors, (protobuf, google::protobuf, FileDescriptorSet, FileDescriptorSetView)),
    #[cfg(feature = "onnx")]
    set!(onnx, (protobuf, onnx, ModelProto, ModelProtoView)),
    #[cfg(feature = "tiles")]
    set!(tiles, (protobuf, vector_tile, Tile, TileView)),
    #[cfg(feature = "tflite")]
    set!(tflite, (flatbuffers, tflite, Model, ModelTable)),
    #[cfg(feature = "structs")]
    set!(structs, (protobuf, proto::structs, Mesh, MeshView), (flatbuffers, structs, Mesh, MeshTable)),
    #[cfg(feature = "sparse")]
    set!(sparse, (protobuf, proto::sparse, Batch, BatchView), (flatbuffers, sparse, Batch, BatchTable)),
    #[cfg(feature = "pprof")]
    set!(pprof, (protobuf, perftools::profiles, Profile, ProfileView)),
    #[cfg(feature = "message2")]
    set!(message2, (protobuf, benchmarks::proto2, GoogleMessage2, GoogleMessage2View)),
    #[cfg(feature = "twitter")]
    set!(twitter, (json, Root)),
    #[cfg(feature = "citm_catalog")]
    set!(citm_catalog, (json, Root)),
    #[cfg(feature = "canada")]
    set!(canada, (json, Root)),
    #[cfg(feature = "instruments")]
    set!(instruments, (json, Root)),
    #[cfg(feature = "twitter_sorted")]
    set!(twitter_sorted, (json_decoder, Root, PLAIN)),
    #[cfg(feature = "twitter_lines")]
    set!(twitter_lines, (json_decoder, Status, PLAIN)),
    #[cfg(feature = "twitter_few")]
    set!(twitter_few, (json_decoder, Root, LENIENT)),
];
