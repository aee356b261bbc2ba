//! A module for each data set. In each, `enter` enters the peers and `samples` gives the records.
//!
//! They are separate functions, so that a binary links only those that it calls.

/// Declares a set's module.
macro_rules! set {
    ($(#[$doc:meta])* $set:ident, |$entries:ident| $enter:expr, |$source:ident| $samples:expr) => {
        $(#[$doc])*
        pub mod $set {
            /// Enters every peer.
            pub fn enter($entries: &mut bench_rust_peers::Entries) {
                $enter
            }

            /// Reads or makes the records.
            pub fn samples($source: &crate::Source) -> anyhow::Result<bench_rust_peers::Samples> {
                Ok($samples)
            }
        }
    };
}

/// A set of Protobuf files in the corpus.
macro_rules! protobuf_files {
    ($(#[$doc:meta])* $set:ident, $patterns:expr) => {
        set!(
            $(#[$doc])* $set,
            |entries| enter_protobuf!($set, entries),
            |source| protobuf_samples!($set, crate::corpus::files(source, $patterns)?)
        );
    };
}

/// A set that is the JSON file of its name in a folder of the corpus, with its whitespace.
macro_rules! json_file {
    ($(#[$doc:meta])* $set:ident, $folder:expr) => {
        set!(
            $(#[$doc])* $set,
            |entries| enter_json!(owned, $set::Root, entries),
            |source| crate::json::samples(crate::corpus::files(source, &[($folder, concat!(stringify!($set), ".json"))])?)
        );
    };
}

/// The `Samples` of a seeded set that has the same values in both binary formats.
macro_rules! paired_samples {
    ($set:ident, $root:ident, $source:ident) => {{
        let (protobuf, flatbuffers) = crate::$set::generate($source)?;
        let samples = protobuf_samples!($set, protobuf);
        let bench_rust_peers::Samples { flatbuffers, same_flatbuffers, .. } =
            flatbuffers_samples!($set, $root, flatbuffers);
        bench_rust_peers::Samples { flatbuffers, same_flatbuffers, ..samples }
    }};
}

set!(
    /// Seeded batches of OpenTelemetry spans.
    traces,
    |entries| enter_protobuf!(traces, entries),
    |source| protobuf_samples!(traces, crate::traces::generate(source))
);
protobuf_files!(
    /// The descriptors of Protobuf's own test schemas.
    descriptors,
    &[("proto/protobuf/testdata", "testprotos.pb")]
);
protobuf_files!(
    /// ONNX models.
    onnx,
    &[("proto/onnx/data", ".onnx")]
);
protobuf_files!(
    /// Vector tiles.
    tiles,
    &[("proto/vector-tile/data", ".mvt"), ("proto/vector-tile/fixtures", ".pbf")]
);
set!(
    /// TensorFlow Lite models.
    tflite,
    |entries| enter_flatbuffers!(tflite, Model, ModelRef, entries),
    |source| flatbuffers_samples!(tflite, Model, crate::corpus::files(source, &[("fbs/tflite/data", ".tflite")])?)
);
set!(
    /// Seeded meshes, each a large vector of structs.
    structs,
    |entries| {
        enter_protobuf!(structs, entries);
        enter_flatbuffers!(structs, Mesh, MeshRef, entries);
        entries.flatbuffers_encode.push(crate::structs::direct_builder());
    },
    |source| paired_samples!(structs, Mesh, source)
);
set!(
    /// Seeded batches of rows that set a few of their many fields.
    sparse,
    |entries| {
        enter_protobuf!(sparse, entries);
        enter_flatbuffers!(sparse, Batch, BatchRef, entries);
    },
    |source| paired_samples!(sparse, Batch, source)
);
protobuf_files!(
    /// A CPU profile that Go wrote, with its fields out of order.
    pprof,
    &[("speed/pprof", "large-cpu.pb")]
);
protobuf_files!(
    /// Protobuf's own large benchmark message: a thousand groups.
    message2,
    &[("speed/google-message2", "message2.pb")]
);
json_file!(
    /// Search results: long strings, much of them not ASCII.
    twitter,
    crate::json::NATIVE
);
json_file!(
    /// A catalogue of events: integers, maps and indentation.
    citm_catalog,
    crate::json::NATIVE
);
json_file!(
    /// The outline of a country: doubles in nested arrays.
    canada,
    crate::json::NATIVE
);
json_file!(
    /// A tracker's module: small integers, and a space before each colon.
    instruments,
    "speed/json"
);
set!(
    /// `twitter` with its keys sorted.
    twitter_sorted,
    |entries| enter_json!(decoders, twitter::Root, entries),
    |source| crate::json::samples(crate::twitter::sorted(crate::twitter::file(source)?.slices()[0])?)
);
set!(
    /// `twitter` as a document for each status.
    twitter_lines,
    |entries| enter_json!(decoders, twitter::Status, entries),
    |source| crate::json::samples(crate::twitter::lines(crate::twitter::file(source)?.slices()[0])?)
);
set!(
    /// `twitter`, of which five fields are wanted.
    twitter_few,
    |entries| enter_json!(decoders, twitter_few::Root, entries),
    |source| crate::twitter::few(source)?
);
