//! Where each data set's schemas are. The build script of `real` has this module too.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub enum Format {
    Protobuf,
    FlatBuffers,
    Json,
}

/// The schema of one data set in one format.
pub struct Schema {
    pub set: &'static str,
    pub format: Format,
    /// The folder that its imports are relative to.
    pub include: PathBuf,
    pub file: PathBuf,
    /// The full name of a record's type.
    pub root: &'static str,
}

impl Schema {
    /// Its code's place in `OUT_DIR`.
    pub fn folder(&self) -> String {
        let format = match self.format {
            Format::Protobuf => "protobuf",
            Format::FlatBuffers => "flatbuffers",
            Format::Json => "json",
        };
        format!("{}/{format}", self.set)
    }
}

pub fn all() -> Result<Vec<Schema>> {
    use Format::{FlatBuffers, Json, Protobuf};

    println!("cargo:rerun-if-env-changed=TRIWIRE_CORPUS");
    let corpus =
        PathBuf::from(env::var_os("TRIWIRE_CORPUS").context("set TRIWIRE_CORPUS to the corpus folder")?);
    let own = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).with_file_name("real").join("schemas");
    let schemas = [
        (
            "traces",
            Protobuf,
            corpus.join("proto/opentelemetry"),
            "opentelemetry/proto/trace/v1/trace.proto",
            "opentelemetry.proto.trace.v1.TracesData",
        ),
        (
            "descriptors",
            Protobuf,
            corpus.join("proto/wkt"),
            "google/protobuf/descriptor.proto",
            "google.protobuf.FileDescriptorSet",
        ),
        ("onnx", Protobuf, corpus.join("proto/onnx"), "onnx/onnx-ml.proto", "onnx.ModelProto"),
        ("tiles", Protobuf, corpus.join("proto/vector-tile"), "vector_tile.proto", "vector_tile.Tile"),
        ("tflite", FlatBuffers, corpus.join("fbs/tflite"), "schema.fbs", "tflite.Model"),
        ("structs", Protobuf, own.clone(), "structs.proto", "proto.structs.Mesh"),
        ("structs", FlatBuffers, own.clone(), "structs.fbs", "structs.Mesh"),
        ("sparse", Protobuf, own.clone(), "sparse.proto", "proto.sparse.Batch"),
        ("sparse", FlatBuffers, own.clone(), "sparse.fbs", "sparse.Batch"),
        ("pprof", Protobuf, corpus.join("speed/pprof"), "profile.proto", "perftools.profiles.Profile"),
        (
            "message2",
            Protobuf,
            corpus.join("speed/google-message2"),
            "message2.proto",
            "benchmarks.proto2.GoogleMessage2",
        ),
        ("twitter", Json, own.clone(), "twitter.proto", "Root"),
        ("citm_catalog", Json, own.clone(), "citm_catalog.proto", "Root"),
        ("canada", Json, own.clone(), "canada.proto", "Root"),
        ("instruments", Json, corpus.join("speed/json"), "instruments.proto", "Root"),
        ("twitter_sorted", Json, own.clone(), "twitter.proto", "Root"),
        ("twitter_lines", Json, own.clone(), "twitter.proto", "Status"),
        ("twitter_few", Json, own, "twitter_few.proto", "Root"),
    ];
    let schemas = schemas.into_iter().map(|(set, format, include, file, root)| {
        let file = include.join(file);
        ensure!(file.is_file(), "{} is missing", file.display());
        println!("cargo:rerun-if-changed={}", file.display());
        Ok(Schema { set, format, include, file, root })
    });
    schemas.collect()
}
