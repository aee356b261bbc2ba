"""Times whole commands of flatc and triwire on one large address book. Started by `bench/run flatc`."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from generate import addressbook

BENCH = Path(__file__).resolve().parent.parent
SCHEMA = BENCH / "workloads/addressbook/schema.fbs"
PEOPLE = 120_000  # About 20 MB of JSON.
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Failure(Exception):
    """Stops the run with a message."""


@dataclass
class Command:
    """One tool's way to do one operation, and what its runs have measured."""

    operation: str
    library: str
    arguments: list[str | Path]
    output: Path
    times: list[int] = field(default_factory=list)
    peak_bytes: int = 0

    def run(self) -> None:
        self.output.unlink(missing_ok=True)
        start = time.perf_counter_ns()
        _, status, usage = os.wait4(os.posix_spawnp(self.arguments[0], tuple(self.arguments), os.environ), 0)
        self.times.append(time.perf_counter_ns() - start)
        if status != 0:
            raise Failure(
                f"{self.operation}: {self.library} ended with status {os.waitstatus_to_exitcode(status)}"
            )
        # A child's peak starts from its parent's, so only a higher figure is the child's own.
        if usage.ru_maxrss <= resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            raise Failure(f"{self.operation}: {self.library}'s peak memory is hidden by this script's")
        self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * MAXRSS_UNIT)


def build_triwire() -> Path:
    build = [
        "cargo",
        "build",
        "--profile=dist",
        "--bin",
        "triwire",
        "--message-format=json-render-diagnostics",
    ]
    messages = subprocess.run(build, cwd=BENCH.parent, stdout=subprocess.PIPE, check=True).stdout
    return next(Path(path) for line in messages.splitlines() if (path := json.loads(line).get("executable")))


def flatc_to_json(buffer: Path, folder: Path) -> Command:
    arguments: list[str | Path] = [os.environ["FLATC"], "-t", "--strict-json", "--raw-binary", "-o", folder]
    output = folder / buffer.with_suffix(".json").name
    return Command("flatbuffers to json", "flatc", [*arguments, SCHEMA, "--", buffer], output)


def make_commands(triwire: Path, book: Path) -> list[Command]:
    """In the order in which they can first run: flatc's binary is the input for both tools' JSON."""
    folder = book.parent
    binary, our_binary, our_json = book.with_suffix(".bin"), folder / "triwire.bin", folder / "triwire.json"

    def convert(operation: str, source: Path, formats: list[str], output: Path) -> Command:
        return Command(
            operation, "triwire", [triwire, "convert", source, "-s", SCHEMA, *formats, "-o", output], output
        )

    return [
        Command(
            "json to flatbuffers", "flatc", [os.environ["FLATC"], "-b", "-o", folder, SCHEMA, book], binary
        ),
        convert("json to flatbuffers", book, ["--to", "flatbuffers"], our_binary),
        flatc_to_json(binary, folder / "flatc"),
        convert("flatbuffers to json", binary, ["--from", "flatbuffers", "--to", "json"], our_json),
    ]


def write_book(book: Path) -> None:
    book.write_text(json.dumps(addressbook(PEOPLE)(Random(1)), separators=(",", ":")), encoding="utf-8")


def read_book(path: Path) -> object:
    """The value in a JSON file, or in a FlatBuffer as flatc reads it, with the schema's default filled in."""

    def with_default(table: dict[str, Any]) -> dict[str, Any]:
        return {"kind": "HOME", **table} if "number" in table else table

    if path.suffix == ".bin":
        reader = flatc_to_json(path, path.parent / "check")
        subprocess.run(reader.arguments, check=True)
        path = reader.output
    return json.loads(path.read_bytes(), object_hook=with_default)


def check(book: Path, commands: list[Command]) -> None:
    expected = read_book(book)
    for command in commands:
        if read_book(command.output) != expected:
            raise Failure(f"{command.operation}: {command.library}'s output differs from the address book")


def measure(triwire: Path, rounds: int) -> list[Command]:
    # The book is only ever held by a worker process, which keeps this one's peak memory low.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(max_workers=1) as worker:
        book = Path(folder) / "book.json"
        worker.submit(write_book, book).result()
        print(f"{PEOPLE} people, {book.stat().st_size / 1e6:.1f} MB of JSON", file=sys.stderr)
        commands = make_commands(triwire, book)
        for command in commands:
            command.run()
        worker.submit(check, book, commands).result()
        for command in commands * rounds:
            command.run()
    return commands


def print_json(commands: list[Command]) -> None:
    for command in commands:
        names = {"operation": command.operation, "workload": "addressbook", "library": command.library}
        print(json.dumps({**names, "ns": min(command.times), "peak_bytes": command.peak_bytes}))


def print_table(commands: list[Command]) -> None:
    print(f"{'operation':<22}{'tool':<8}{'ms':>9}{'peak MB':>10}{'flatc / tool':>15}")
    flatc = {command.operation: min(command.times) for command in commands if command.library == "flatc"}
    for command in commands:
        best = min(command.times)
        figures = f"{best / 1e6:9.1f}{command.peak_bytes / 1e6:10.1f}{flatc[command.operation] / best:14.2f}x"
        print(f"{command.operation:<22}{command.library:<8}{figures}")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="bench/run flatc", description="Times triwire convert against flatc."
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--json", action="store_true", help="print a JSON line for each operation and tool")
    mode.add_argument("--check", action="store_true", help="only check that the outputs hold equal values")
    parser.add_argument(
        "--rounds", type=int, default=7, metavar="N", help="runs of each command after the check"
    )
    parser.add_argument(
        "--triwire", type=Path, metavar="FILE", help="time this binary instead of building one"
    )
    args = parser.parse_args()
    try:
        commands = measure(
            args.triwire.resolve() if args.triwire else build_triwire(), 0 if args.check else args.rounds
        )
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    if args.check:
        print("every output holds the address book", file=sys.stderr)
    elif args.json:
        print_json(commands)
    else:
        print_table(commands)


if __name__ == "__main__":
    main()
