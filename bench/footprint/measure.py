"""Measures the code size and the build time for large schemas. Started by `bench/run footprint`."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from contenders import CONTENDERS, Contender, Schema

BENCH = Path(__file__).resolve().parent.parent
WORK = BENCH / "target/footprint"
TFLITE_SAMPLE = "data/micro_speech_quantized.tflite"

MANIFEST = """[package]
name = "{name}"
edition = "2024"

[dependencies]
{dependencies}

[build-dependencies]
{build_dependencies}

[profile.release]
strip = true

[workspace]
"""

BUILD = """#![allow(unused)]
fn main() -> Result<(), Box<dyn std::error::Error>> {{
    let folder = std::path::Path::new(r#"{folder}"#);
    let file = folder.join("{file}");
    let out = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    {generate}
    Ok(())
}}
"""

MAIN = """extern crate alloc;

#[allow(warnings)]
mod generated {{
    {include}
}}
use generated::{root} as Root;

fn main() -> Result<(), Box<dyn std::error::Error>> {{
    let paths: Vec<_> = std::env::args_os().collect();
    let input = std::fs::read(&paths[1])?;
    {recode}
    Ok(std::fs::write(&paths[2], output)?)
}}
"""


class Failure(Exception):
    """Stops the run with a message."""


@dataclass
class Row:
    schema: str
    format: str
    library: str
    source_bytes: int
    binary_bytes: int
    crate_seconds: float
    total_seconds: float


def run(*command: str | Path, folder: Path = WORK, stdin: bytes = b"") -> bytes:
    done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, check=False)
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name} failed in {folder}:\n{done.stderr.decode(errors='replace')}")
    return done.stdout


class Crate:
    """A throwaway crate, with the versions of the suites' own lock file."""

    def __init__(self, name: str, main: str, dependencies: str = "", build_dependencies: str = "") -> None:
        self.name = "footprint-" + "-".join(re.findall(r"\w+", name))
        self.folder = WORK / self.name
        shutil.rmtree(self.folder, ignore_errors=True)
        (self.folder / "src").mkdir(parents=True)
        (self.folder / "src/main.rs").write_text(main)
        manifest = MANIFEST.format(
            name=self.name, dependencies=dependencies, build_dependencies=build_dependencies
        )
        (self.folder / "Cargo.toml").write_text(manifest)
        shutil.copy(BENCH / "Cargo.lock", self.folder)
        run("cargo", "fetch", folder=self.folder)

    def debug_binary(self) -> Path:
        """Builds it as quickly as can be, in a folder that all crates share."""
        run(
            "cargo",
            "build",
            "--config=profile.dev.debug=0",
            "--target-dir",
            WORK / "check",
            folder=self.folder,
        )
        return WORK / "check/debug" / self.name

    def release(self, *command: str) -> float:
        """Runs a command of cargo on the release build, and returns its seconds."""
        start = time.perf_counter()
        run("cargo", *command, "--release", "--offline", "--target-dir=target", folder=self.folder)
        return round(time.perf_counter() - start, 2)

    @property
    def binary(self) -> Path:
        return self.folder / "target/release" / self.name

    def sources(self) -> list[bytes]:
        return [file.read_bytes() for file in self.binary.parent.glob(f"build/{self.name}-*/out/**/*.rs")]


def crate_of(contender: Contender, corpus: Path) -> Crate:
    schema = contender.schema
    main = MAIN.format(include=contender.include, root=schema.root, recode=contender.recode)
    crate = Crate(
        f"{schema.name} {contender.library}", main, contender.dependencies, contender.build_dependencies
    )
    build = BUILD.format(folder=corpus / schema.folder, file=schema.file, generate=contender.generate)
    (crate.folder / "build.rs").write_text(build)
    return crate


def sample(schema: Schema, corpus: Path) -> Path:
    if schema.format == "flatbuffers":
        return corpus / schema.folder / TFLITE_SAMPLE
    path = WORK / "sample.pb"
    run(os.environ["PROTOC"], "--include_source_info", "-o", path, schema.file, folder=corpus / schema.folder)
    return path


def without_empty_lists(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Protobuf cannot tell an empty vector from none."""
    return {key: value for key, value in pairs if value != []}


def value_of(message: Path, schema: Schema, corpus: Path) -> object:
    """What the official compiler reads in a file."""
    folder = corpus / schema.folder
    if schema.format == "protobuf":
        decode = "--decode=" + schema.root.replace("::", ".")
        return run(os.environ["PROTOC"], decode, schema.file, folder=folder, stdin=message.read_bytes())
    flags = "-t", "--strict-json", "--defaults-json", "--raw-binary"
    run(os.environ["FLATC"], *flags, folder / schema.file, "--", message)
    return json.loads((WORK / f"{message.stem}.json").read_bytes(), object_pairs_hook=without_empty_lists)


def check(binary: Path, contender: Contender, corpus: Path) -> None:
    schema = contender.schema
    before, after = sample(schema, corpus), WORK / "recoded.bin"
    after.unlink(missing_ok=True)
    run(binary, before, after)
    if value_of(after, schema, corpus) != value_of(before, schema, corpus):
        raise Failure(f"{contender.library} changed the value of {before.name}")


def measure(contender: Contender, corpus: Path, empty_bytes: int) -> Row:
    crate = crate_of(contender, corpus)
    total_seconds = crate.release("build")
    check(crate.binary, contender, corpus)
    crate.release("clean", "--package", crate.name)
    crate_seconds = crate.release("build")
    sources = [
        text if contender.is_formatted else run("rustfmt", "--config-path", os.devnull, stdin=text)
        for text in crate.sources()
    ]
    sizes = sum(map(len, sources)), crate.binary.stat().st_size - empty_bytes
    return Row(
        contender.schema.name,
        contender.schema.format,
        contender.library,
        *sizes,
        crate_seconds,
        total_seconds,
    )


def print_table(rows: list[Row]) -> None:
    print(
        f"{'schema':18}{'format':13}{'library':24}{'source':>10}{'binary':>10}{'crate':>10}{'everything':>12}"
    )
    for row in rows:
        print(
            f"{row.schema:18}{row.format:13}{row.library:24}{row.source_bytes / 1000:7.0f} kB"
            f"{row.binary_bytes / 1000:7.0f} kB{row.crate_seconds:8.1f} s{row.total_seconds:10.1f} s"
        )


def is_chosen(contender: Contender, texts: list[str]) -> bool:
    names = contender.schema.name, contender.library
    return all(any(text in name + "$" for name in names) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run footprint")
    parser.add_argument("--corpus", type=Path, default=os.environ.get("TRIWIRE_CORPUS"), metavar="DIR")
    parser.add_argument("--only", action="append", default=[], metavar="TEXT")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true")
    output.add_argument("--check", action="store_true")
    options = parser.parse_args()
    if options.corpus is None:
        parser.error("name the folder of the schemas with --corpus or TRIWIRE_CORPUS")
    corpus = options.corpus.resolve()
    chosen = [contender for contender in CONTENDERS if is_chosen(contender, options.only)]
    if not chosen:
        parser.error("--only leaves no row")
    for schema in {contender.schema for contender in chosen}:
        if not (corpus / schema.folder / schema.file).is_file():
            raise Failure(f"{corpus} has no {schema.folder}/{schema.file}")

    if options.check:
        for contender in chosen:
            check(crate_of(contender, corpus).debug_binary(), contender, corpus)
            print(f"{contender.schema.name}: {contender.library} keeps the value", file=sys.stderr)
        return

    empty = Crate("empty", "fn main() {}\n")
    empty.release("build")
    rows = []
    for contender in chosen:
        print(f"building {contender.schema.name} with {contender.library}", file=sys.stderr)
        rows.append(measure(contender, corpus, empty.binary.stat().st_size))
        if options.json:
            print(json.dumps(asdict(rows[-1])), flush=True)
    if not options.json:
        print_table(rows)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
