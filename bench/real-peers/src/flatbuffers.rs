//! A data set in FlatBuffers.

use bench_harness::Same;

/// Enters the peers.
macro_rules! enter_flatbuffers {
    ($set:ident, $root:ident, $root_ref:ident, $entries:ident) => {{
        use ::planus::ReadAsRoot;
        use bench_harness::Contender;
        use bench_rust_peers as peers;
        use $crate::generated::flatbuffers::$set::{flatc, flatc_read, planus::$set as owned, planus_read};

        $entries.flatbuffers_encode.extend([
            peers::flatbuffers::building(
                |input| Ok(::flatbuffers::root::<flatc::$root>(input)?.unpack()),
                |value, builder| value.pack(builder),
            ),
            peers::planus::encode::<owned::$root>(|input| owned::$root_ref::read_as_root(input)?.try_into()),
        ]);
        $entries.flatbuffers_verify_read.extend([
            Contender::reading(peers::flatbuffers::NAME, |input| {
                flatc_read::checksum(::flatbuffers::root::<flatc::$root>(input)?)
            }),
            Contender::reading(peers::planus::NAME, |input| {
                planus_read::checksum(owned::$root_ref::read_as_root(input)?)
            }),
        ]);
        $entries.flatbuffers_trusted_read.push(Contender::reading(peers::flatbuffers::NAME, |input| {
            // SAFETY: `flatbuffers_samples!` has verified it.
            flatc_read::checksum(unsafe { ::flatbuffers::root_unchecked::<flatc::$root>(input) })
        }));
    }};
}

/// The `Samples` of these records. The flatbuffers crate verifies them, judges values and gives the checksums.
macro_rules! flatbuffers_samples {
    ($set:ident, $root:ident, $records:expr) => {{
        use ::flatbuffers::root;
        use $crate::generated::flatbuffers::$set::{flatc::$root, flatc_read};

        let flatbuffers = $records;
        let checksums = $crate::checksums(&flatbuffers, |input| flatc_read::checksum(root::<$root>(input)?))?;
        let same_flatbuffers =
            |a: &[u8], b: &[u8]| Ok(root::<$root>(a)?.unpack() == root::<$root>(b)?.unpack());
        bench_rust_peers::Samples { flatbuffers, checksums, same_flatbuffers, ..Default::default() }
    }};
}

/// For a set in FlatBuffers, whether the flatbuffers crate verifies two records and finds the same checksum.
pub fn same_flatbuffers_checksum(set: &str) -> Option<Same> {
    macro_rules! same {
        ($set:ident, $root:ident) => {{
            use crate::generated::flatbuffers::$set::{flatc::$root, flatc_read::checksum};
            use ::flatbuffers::root;
            Some(|a, b| Ok(checksum(root::<$root>(a)?)? == checksum(root::<$root>(b)?)?))
        }};
    }
    match set {
        "tflite" => same!(tflite, Model),
        "structs" => same!(structs, Mesh),
        "sparse" => same!(sparse, Batch),
        _ => None,
    }
}
