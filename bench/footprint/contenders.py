"""The schemas, and for each library the build script and the program that use one."""

from dataclasses import dataclass
from pathlib import Path

CRATES = Path(__file__).resolve().parents[2] / "crates"


@dataclass(frozen=True)
class Schema:
    """A schema of the corpus: the folder that is searched for it, and its name there."""

    format: str
    folder: str
    file: str
    root: str

    @property
    def name(self) -> str:
        return Path(self.file).name if self.format == "protobuf" else Path(self.folder).name


DESCRIPTOR = Schema(
    "protobuf", "proto/wkt", "google/protobuf/descriptor.proto", "google::protobuf::FileDescriptorSet"
)
TFLITE = Schema("flatbuffers", "fbs/tflite", "schema.fbs", "tflite::Model")


@dataclass(frozen=True)
class Contender:
    """One row of the report, as pieces of a crate."""

    schema: Schema
    library: str
    dependencies: str
    build_dependencies: str
    # Statements that have the paths `folder`, `file` and `out`.
    generate: str
    # The content of the module `generated`.
    include: str
    # Statements that make `output` of `input`, by way of an owned `Root`.
    recode: str
    is_formatted: bool = True


def triwire(schema: Schema, library: str, options: str, recode: str) -> Contender:
    return Contender(
        schema,
        library,
        f"triwire = {{ path = '{CRATES / 'triwire'}' }}",
        f"triwire-build = {{ path = '{CRATES / 'triwire-build'}' }}",
        f"triwire_build::Config::new().include(folder){options}.compile(&[file])?;",
        f'triwire::include_schema!("{Path(schema.file).name}");',
        f"use triwire::prelude::*; {recode}",
    )


def triwire_rows(schema: Schema, other: str) -> list[Contender]:
    """One with the schema's own format alone, and one that passes the value through all three."""
    decode, encode = (
        f"let root = Root::from_{schema.format}(&input)?;",
        f"let output = root.to_{schema.format}()?;",
    )
    detours = "".join(f"let root = Root::from_{via}(&root.to_{via}()?)?;" for via in (other, "json"))
    return [
        triwire(schema, "triwire", f".{other}(false).json(false)", decode + encode),
        triwire(schema, "triwire (three formats)", "", decode + detours + encode),
    ]


def included(file: str) -> str:
    return f'include!(concat!(env!("OUT_DIR"), "/{file}"));'


CONTENDERS = [
    *triwire_rows(DESCRIPTOR, "flatbuffers"),
    Contender(
        DESCRIPTOR,
        "prost",
        'prost = "0.14"',
        'prost-build = "0.14"',
        """prost_build::Config::new().compile_well_known_types().include_file("mod.rs")
            .compile_protos(&[file], &[folder])?;""",
        included("mod.rs"),
        "use prost::Message; let output = Root::decode(&input[..])?.encode_to_vec();",
    ),
    Contender(
        DESCRIPTOR,
        "buffa",
        'buffa = "0.9"',
        'buffa-build = "0.9"',
        'buffa_build::Config::new().files(&[file]).includes(&[folder]).include_file("mod.rs").compile()?;',
        included("mod.rs"),
        "use buffa::Message; let output = Root::decode_from_slice(&input)?.encode_to_vec();",
    ),
    *triwire_rows(TFLITE, "protobuf"),
    Contender(
        TFLITE,
        "planus",
        'planus = "1.3"\nserde = { version = "1", features = ["derive"] }',
        'planus-codegen = "1.3"\nplanus-translation = "1.3"',
        # planus refuses `force_align` on a vector, and `deprecated` on anything but a field.
        """let mut text = std::fs::read_to_string(file)?;
        for attribute in ["(force_align: 4)", "(force_align: 16)"] {
            text = text.replace(attribute, "");
        }
        let copy = out.join("schema.fbs");
        std::fs::write(&copy, text.replace("(deprecated),", ",").replace("(deprecated) {", "{"))?;
        let declarations = planus_translation::translate_files(&[copy]).ok_or("planus refused the schema")?;
        std::fs::write(out.join("mod.rs"), planus_codegen::generate_rust(&declarations, false)?)?;""",
        included("mod.rs"),
        """use planus::ReadAsRoot;
        let root = Root::try_from(generated::tflite::ModelRef::read_as_root(&input)?)?;
        let mut builder = planus::Builder::new();
        let output = builder.finish(&root, None);""",
        is_formatted=False,
    ),
    Contender(
        TFLITE,
        "flatbuffers",
        'flatbuffers = "25.12"',
        "",
        """let mut flatc = std::process::Command::new(std::env::var("FLATC")?);
        flatc.args(["--rust", "--gen-object-api", "--no-warnings", "-o"]).args([out, file]);
        assert!(flatc.status()?.success());""",
        included("schema_generated.rs"),
        """let root = flatbuffers::root::<Root>(&input)?.unpack();
        let mut builder = flatbuffers::FlatBufferBuilder::new();
        let offset = root.pack(&mut builder);
        builder.finish(offset, Some("TFL3"));
        let output = builder.finished_data();""",
    ),
]
