"""Times `triwire convert` between JSON Lines and Protobuf in each framing. Started by `bench/run framings`."""

import filecmp
import json
import os
import tempfile
from pathlib import Path
from random import Random

from command import BENCH, Command, Failure, main
from generate import WORKLOADS

FRAMINGS = ("varint", "be32", "le32", "grpc", "tfrecord", "base64", "hex")
# Small, middling and large records, since a frame costs most where its message is smallest.
SIZES = ("ints", "chat", "blog")
# The input repeats so many bytes of different records, which no cache or branch predictor holds.
DIFFERENT_BYTES = 4 << 20


def write_lines(path: Path, workload: str, copies: int) -> None:
    random, make, text = Random(1), WORKLOADS[workload][1], bytearray()
    while len(text) < DIFFERENT_BYTES:
        text += json.dumps(make(random), separators=(",", ":"), ensure_ascii=False).encode() + b"\n"
    with path.open("wb") as file:
        file.writelines([text] * copies)


def checked_commands(triwire: Path, lines: Path, workload: str) -> list[Command]:
    """Gives the commands to time, after a check that every framing gives the same records back."""
    schema = BENCH / "workloads" / WORKLOADS[workload][0] / "schema.proto"
    start: list[str | Path] = [triwire, "convert", "-s", schema, "--type", "Root", "--json-style", "plain"]

    def write(framing: str, output: Path) -> Command:
        return Command(
            "write", framing, [*start, lines, "--to-framing", framing, "-o", output], output, workload
        )

    def read(framing: str, output: Path) -> Command:
        flags: list[str | Path] = ["--from-framing", framing, "--to", "jsonl", "-o", output]
        return Command("read", framing, [*start, lines.with_suffix(f".{framing}"), *flags], output, workload)

    usual, other = lines.with_suffix(".usual"), lines.with_suffix(".other")
    for framing in FRAMINGS:
        write(framing, lines.with_suffix(f".{framing}")).run()
        read(framing, usual if framing == "varint" else other).run()
        if framing != "varint" and not filecmp.cmp(usual, other, shallow=False):
            raise Failure(f"{workload}: the records in {framing} differ from those in varint")
    return [make(framing, Path(os.devnull)) for make in (read, write) for framing in FRAMINGS]


def measure(triwire: Path, rounds: int) -> list[Command]:
    measured = []
    for workload in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            lines = Path(folder) / "records.jsonl"
            write_lines(lines, workload, copies=32 if rounds else 1)
            commands = checked_commands(triwire, lines, workload)
            os.sync()
            for command in commands * rounds:
                command.run()
        measured += commands
    return measured


def print_table(commands: list[Command]) -> None:
    print(f"{'operation':<11}{'workload':<10}{'framing':<10}{'ms':>9}{'against varint':>16}")
    varint = {(it.operation, it.workload): min(it.times) for it in commands if it.library == "varint"}
    for it in commands:
        figures = f"{min(it.times) / 1e6:9.1f}{varint[it.operation, it.workload] / min(it.times):15.2f}x"
        print(f"{it.operation:<11}{it.workload:<10}{it.library:<10}{figures}")


if __name__ == "__main__":
    main("framings", measure, print_table)
