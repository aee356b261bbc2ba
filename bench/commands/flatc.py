"""Times whole commands of flatc and triwire on one large address book. Started by `bench/run flatc`."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from typing import Any

from command import BENCH, Command, Failure, main
from generate import addressbook

SCHEMA = BENCH / "workloads/addressbook/schema.fbs"
PEOPLE = 120_000  # About 20 MB of JSON.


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
    if not all(command.peak_bytes for command in commands):
        raise Failure("a command's peak memory is hidden by this script's")
    return commands


def print_table(commands: list[Command]) -> None:
    print(f"{'operation':<22}{'tool':<8}{'ms':>9}{'peak MB':>10}{'flatc / tool':>15}")
    flatc = {command.operation: min(command.times) for command in commands if command.library == "flatc"}
    for command in commands:
        best = min(command.times)
        figures = f"{best / 1e6:9.1f}{command.peak_bytes / 1e6:10.1f}{flatc[command.operation] / best:14.2f}x"
        print(f"{command.operation:<22}{command.library:<8}{figures}")


if __name__ == "__main__":
    main("flatc", measure, print_table)
