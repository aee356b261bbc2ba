"""Exchanges random messages with each peer, both ways. README.md in this folder describes the checks."""

import argparse
import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cases
import peers
from cases import FORMATS, STYLES, Case
from peers import Peer
from tools import HERE, Failure, compile_cpp, run, triwire

# triwire's bytes for a case's values, by format and then by what they were made from.
Written = dict[str, dict[str, list[Path]]]


def other(format: str) -> str:
    return FORMATS[1 - FORMATS.index(format)]


def assert_equal(claim: str, files: list[Path], expected: list[Path]) -> None:
    for file, twin in zip(files, expected, strict=True):
        if file.read_bytes() != twin.read_bytes():
            raise Failure(f"not so that {claim}: {file} differs from {twin}")


def write(case: Case) -> Written:
    return {
        format: {
            "binary": case.convert(
                case.official(other(format)), other(format), format, f"{format}-of-binary"
            ),
            "json": case.convert(
                case.json(format), "json", format, f"{format}-of-json", "--json-style", STYLES[format]
            ),
        }
        for format in FORMATS
    }


def exchange(peer: Peer, case: Case, written: Written) -> None:
    def echo(files: list[Path]) -> list[Path]:
        outputs = case.files(f"{peer.name.replace(' ', '-')}-echo-of-{files[0].parent.name}", "bin")
        peer.echo(case, files, outputs)
        return outputs

    theirs = echo(case.official(peer.format))
    for ours in written[peer.format].values():
        assert_equal(f"{peer.name} reads triwire's bytes as it reads the official ones", echo(ours), theirs)
    back = case.convert(theirs, peer.format, other(peer.format), f"read-from-{theirs[0].parent.name}")
    assert_equal(f"triwire reads the bytes of {peer.name}", back, written[other(peer.format)]["binary"])
    if peer.name == "triwire generated":
        assert_equal("generated code writes the engine's bytes", theirs, written[peer.format]["binary"])


def audit(program: Path, case: Case, written: Written) -> int:
    """Checks the layout of triwire's FlatBuffers, and gives how many keys in them equal their default."""
    schema = (case.schema("bfbs"), f"{case.name}.Root")
    prefixed = case.convert(case.official("protobuf"), "protobuf", "flatbuffers-stream", "size-prefixed")
    run(program, "size-prefixed", *schema, *prefixed)
    return sum(int(run(program, "bare", *schema, *files)) for files in written["flatbuffers"].values())


def exchange_wide(work: Path) -> None:
    """What flatc's JSON parser gets wrong, or lacks, is built and checked by hand in C++."""
    schema, values = HERE / "cpp/wide.fbs", HERE / "cpp/wide.json"
    run(os.environ["FLATC"], "--cpp", "--scoped-enums", "-o", work, schema)
    program = compile_cpp("wide", work)
    run(program, "write", work / "theirs.fb")
    if json.loads(triwire("convert", work / "theirs.fb", "-s", schema)) != json.loads(values.read_text()):
        raise Failure(f"triwire does not read {values} from {work / 'theirs.fb'}")
    triwire("convert", values, "-s", schema, "-o", work / "of-json.fb")
    triwire("convert", work / "theirs.fb", "-s", schema, "-o", work / "theirs.pb")
    triwire("convert", work / "theirs.pb", "-s", schema, "-o", work / "of-protobuf.fb")
    for name in ("of-json.fb", "of-protobuf.fb"):
        run(program, "check", work / name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="interop/run", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--schemas", type=int, default=16, help="at least 10, so that every peer has some")
    parser.add_argument("--values", type=int, default=12, help="for each schema")
    options = parser.parse_args()
    if options.schemas < 10 or options.values < 1:
        parser.error("it takes at least 10 schemas and 1 value")

    work = Path(os.environ["CARGO_TARGET_DIR"]) / "interop"
    shutil.rmtree(work, ignore_errors=True)

    def folder(name: str) -> Path:
        (work / name).mkdir(parents=True, exist_ok=True)
        return work / name

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        all_cases = [
            cases.generate(folder("cases"), options.seed, n, options.values) for n in range(options.schemas)
        ]
        builds = [pool.submit(build, all_cases, folder(build.__name__)) for build in peers.BUILDERS]
        written = dict(zip(all_cases, pool.map(write, all_cases), strict=True))

        auditor = compile_cpp("audit", folder("cpp"))
        default_keys = sum(pool.map(lambda case: audit(auditor, case, written[case]), all_cases))
        if default_keys == 0:
            raise Failure("no key equalled its default, so that was not checked: use more schemas or values")
        print(f"ok  layout: all is aligned, and {default_keys} keys that equal their default are stored")

        for peer in (peer for build in builds for peer in build.result()):
            for done in [pool.submit(exchange, peer, case, written[case]) for case in peer.cases]:
                done.result()
            messages = len(peer.cases) * options.values
            print(
                f"ok  {peer.name}, {peer.format}: {messages} messages of {len(peer.cases)} schemas, both ways"
            )

    exchange_wide(folder("cpp"))
    print("ok  C++ FlatBuffers: 64-bit offsets, nested buffers, FlexBuffers and a typed union, both ways")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
