"""The programs at the other end of the wire.

Each echoes: it checks a message, reads all of it into its own objects, and writes those out again. So two messages
have the same echo exactly if the peer reads the same values from both.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from cases import Case
from tools import HERE, compile_cpp, run

Echo = Callable[[Case, list[Path], list[Path]], None]
RUST_LACKS = frozenset({"union of any type", "union vector"})
# It has union vectors, but panics on valid ones whose tags are near the end of the buffer.
PLANUS_LACKS = frozenset({"key", "bit flags", "array", "union tags", "union vector"})
JAVA_LACKS = frozenset({"editions"})


@dataclass(frozen=True)
class Peer:
    name: str
    format: str
    cases: list[Case]
    echo: Echo


def program(*command: str | Path) -> Echo:
    """A program that takes a case's name, then an input and an output in turns."""

    def echo(case: Case, inputs: list[Path], outputs: list[Path]) -> None:
        run(*command, case.name, *(file for pair in zip(inputs, outputs, strict=True) for file in pair))

    return echo


def without(features: frozenset[str], cases: list[Case]) -> list[Case]:
    return [case for case in cases if not case.features & features]


def python(cases: list[Case], _: Path) -> list[Peer]:
    def echo(case: Case, inputs: list[Path], outputs: list[Path]) -> None:
        root = case.python_class()
        for source, output in zip(inputs, outputs, strict=True):
            output.write_bytes(root.FromString(source.read_bytes()).SerializeToString(deterministic=True))

    return [Peer("Python protobuf", "protobuf", cases, echo)]


def java(cases: list[Case], work: Path) -> list[Peer]:
    cases = without(JAVA_LACKS, cases)
    for case in cases:
        run(os.environ["JAVA_PROTOC"], "-I", case.folder, f"--java_out={work}", case.schema("proto"))
    classes = f"{os.environ['PROTOBUF_JAR']}:{work}"
    run("javac", "-nowarn", "-cp", classes, "-d", work, HERE / "java/Echo.java", *work.glob("*/*.java"))
    return [Peer("Java protobuf", "protobuf", cases, program("java", "-cp", classes, "Echo"))]


def cpp(cases: list[Case], work: Path) -> list[Peer]:
    for case in cases:
        run(
            os.environ["FLATC"], "--cpp", "--gen-object-api", "--scoped-enums", "-o", work, case.schema("fbs")
        )
    includes = "".join(f'#include "{case.name}_generated.h"\n' for case in cases)
    calls = " ".join(f"CALL({case.name})" for case in cases)
    (work / "cases.h").write_text(f"{includes}#define FOR_EACH_CASE(CALL) {calls}\n")
    return [Peer("C++ FlatBuffers", "flatbuffers", cases, program(compile_cpp("echo", work)))]


def rust(cases: list[Case], work: Path) -> list[Peer]:
    """One program holds these peers. Its build script reads a list of schemas for each."""
    taken = {
        "flatbuffers": without(RUST_LACKS, cases),
        "planus": without(PLANUS_LACKS, cases),
        "triwire": cases,
    }
    for name, its_cases in taken.items():
        schemas = (case.schema("" if name == "triwire" else "fbs") for case in its_cases)
        (work / name).write_text("".join(f"{schema}\n" for schema in schemas))
    manifest, target = HERE / "rust/Cargo.toml", Path(os.environ["CARGO_TARGET_DIR"])
    run("env", f"INTEROP_SCHEMAS={work}", "cargo", "build", "--locked", "--manifest-path", manifest)
    echo = target / "debug/interop-echo"
    return [
        Peer("Rust flatbuffers", "flatbuffers", taken["flatbuffers"], program(echo, "flatbuffers")),
        Peer("planus", "flatbuffers", taken["planus"], program(echo, "planus")),
        Peer("triwire generated", "flatbuffers", cases, program(echo, "triwire-flatbuffers")),
        Peer("triwire generated", "protobuf", cases, program(echo, "triwire-protobuf")),
    ]


BUILDERS = [python, java, cpp, rust]
