"""The files of bench/results, and the ratios that follow from their cells."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# One line of a suite's `--json`.
Row = dict[str, Any]
# One figure, such as nanoseconds, for each library.
Cell = dict[str, float]
# The cell of each data set.
Operation = dict[str, Cell]

SPELLINGS = {
    "protobuf": "Protobuf",
    "flatbuffers": "FlatBuffers",
    "json": "JSON",
    "tflite": "TensorFlow Lite",
}


@dataclass
class Results:
    """One run of a suite. Its file has `origin` on the first line, and a row on each of the others."""

    # The command, the processor, the cores and the versions.
    origin: dict[str, Any]
    rows: list[Row]

    def text(self) -> str:
        lines = [self.origin, *self.rows]
        return "".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)

    def operations(self, figure: str = "ns") -> dict[str, Operation]:
        """Groups the rows that have `figure` by the title of their operation, then by data set."""
        operations: dict[str, Operation] = {}
        for row in self.rows:
            if figure in row:
                operation = operations.setdefault(spell(row["operation"]), {})
                operation.setdefault(row["workload"], {})[row["library"]] = row[figure]
        return operations

    def contested(self) -> dict[str, Operation]:
        """Gives the operations in which triwire has a peer on every data set."""
        return {
            title: operation
            for title, operation in self.operations().items()
            if all("triwire" in cell and any(map(is_peer, cell)) for cell in operation.values())
        }


def parse_rows(text: str) -> list[Row]:
    return [json.loads(line) for line in text.splitlines()]


def load(folder: Path) -> dict[str, Results]:
    """Reads every file of results, under its name without the extension."""
    files = {path.stem: parse_rows(path.read_text()) for path in folder.glob("*.jsonl")}
    return {name: Results(origin, rows) for name, (origin, *rows) in sorted(files.items())}


def spell(name: str) -> str:
    return " ".join(SPELLINGS.get(word, word) for word in name.split())


def is_peer(library: str) -> bool:
    """A remark in brackets marks a form that does other work than the rest, so it is no peer."""
    return library not in ("triwire", "memcpy") and not library.endswith(")")


def fastest_peer(cell: Cell) -> float:
    return min(ns for library, ns in cell.items() if is_peer(library))


def ratios(operation: Operation, library: str = "triwire") -> dict[str, float]:
    """Gives, for each data set on which `library` ran, the fastest peer's time divided by its time."""
    return {name: fastest_peer(cell) / cell[library] for name, cell in operation.items() if library in cell}
