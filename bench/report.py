"""Prints the tables of docs/performance.md for the output of `bench/run SUITE --json`, and can chart it."""

import argparse
import json
import math
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

# Nanoseconds by library.
Cell = dict[str, float]
# Cells by workload.
Operation = dict[str, Cell]

SPELLINGS = {"protobuf": "Protobuf", "flatbuffers": "FlatBuffers", "json": "JSON"}


def load(path: Path) -> dict[str, Operation]:
    operations: dict[str, Operation] = defaultdict(lambda: defaultdict(dict))
    for row in map(json.loads, path.read_text().splitlines()):
        title = " ".join(SPELLINGS.get(word, word) for word in row["operation"].split())
        operations[title][row["workload"]][row["library"]] = row["ns"]
    return {title: operation for title, operation in operations.items() if "triwire" in libraries(operation)}


def is_peer(library: str) -> bool:
    """A remark in brackets marks a form that does other work than the rest."""
    return library not in ("triwire", "memcpy") and not library.endswith(")")


def ratios(operation: Operation, library: str = "triwire") -> dict[str, float]:
    """For each workload, the time of the fastest peer over that of `library`."""

    def fastest(cell: Cell) -> float:
        return min(ns for name, ns in cell.items() if is_peer(name))

    return {workload: fastest(cell) / cell[library] for workload, cell in operation.items()}


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [head, *rows]]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(head) - 1), *lines[1:]])


def libraries(operation: Operation) -> list[str]:
    return list(next(iter(operation.values())))


def has_peers(operation: Operation) -> bool:
    return any(map(is_peer, libraries(operation)))


def summary(operations: dict[str, Operation]) -> str:
    names = {name: None for operation in operations.values() for name in libraries(operation)}
    others = [name for name in names if name.startswith(("triwire (", "memcpy"))]
    rows = []
    for title, operation in operations.items():
        own = ratios(operation)
        least = min(own, key=lambda workload: own[workload])
        row = [title, f"{geometric_mean(own.values()):.2f}x", f"{own[least]:.2f}x, on {least}"]
        for name in others:
            is_there = name in libraries(operation)
            row.append(f"{geometric_mean(ratios(operation, name).values()):.2f}x" if is_there else "")
        rows.append(row)
    return table(["Operation", "Geometric mean", "Least", *others], rows)


def cells(operation: Operation) -> str:
    head = ["Workload", *libraries(operation)]
    rows = [[workload, *(f"{ns:,.0f}" for ns in cell.values())] for workload, cell in operation.items()]
    if has_peers(operation):
        head.append("Ratio")
        for row, ratio in zip(rows, ratios(operation).values(), strict=True):
            row.append(f"{ratio:.2f}x")
    return table(head, rows)


def chart(operations: dict[str, Operation]) -> str:
    """An SVG with a row for each operation, on a logarithmic scale."""
    left, octave, pitch, top = 200, 120, 30, 50
    bottom = top + pitch * len(operations)

    def x(ratio: float) -> int:
        return round(left + octave * (math.log2(ratio) + 1.25))

    def text(at: int, y: int, anchor: str, content: str) -> str:
        return f'<text x="{at}" y="{y}" text-anchor="{anchor}">{content}</text>'

    parts = ['<rect width="100%" height="100%" fill="#fff"/>']
    legend = "Speed against the fastest peer. Each dot is a data set, and the bar is their geometric mean."
    parts.append(text(16, 26, "start", legend))
    for ratio in (0.5, 1, 2, 4, 8):
        colour = "#444" if ratio == 1 else "#ddd"
        parts.append(f'<path d="M{x(ratio)} {top - 5}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x(ratio), bottom + 18, "middle", f"{ratio}x"))
    for position, (title, operation) in enumerate(operations.items()):
        y, own = top + pitch * position + 12, ratios(operation).values()
        parts += [
            text(16, y + 4, "start", title),
            text(x(8) + 60, y + 4, "end", f"{geometric_mean(own):.1f}x"),
        ]
        for ratio in own:
            colour = "#2b6cb0" if ratio >= 1 else "#c53030"
            parts.append(f'<circle cx="{x(ratio)}" cy="{y}" r="4" fill="{colour}" opacity="0.55"/>')
        parts.append(f'<path d="M{x(geometric_mean(own))} {y - 10}v20" stroke="#111" stroke-width="3"/>')
    size = f'width="{x(8) + 76}" height="{bottom + 32}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--chart", type=Path, metavar="SVG")
    options = parser.parse_args()
    operations = load(options.results)
    contested = {title: operation for title, operation in operations.items() if has_peers(operation)}
    print(summary(contested))
    for title, operation in operations.items():
        print(f"\n### {title}\n\n{cells(operation)}")
    if options.chart:
        options.chart.write_text(chart(contested))


if __name__ == "__main__":
    main()
