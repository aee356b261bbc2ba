"""The tables and sentences of the docs that hold measured figures, each made from the results."""

import re
from collections.abc import Callable
from statistics import geometric_mean

from results import Cell, Operation, Results, fastest_peer, is_peer, ratios, spell

# The results, by the name of their file.
Files = dict[str, Results]


def table(head: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in [head, *rows]]
    return "\n".join([lines[0], "|---|" + "--:|" * (len(head) - 1), *lines[1:]])


def mean(operation: Operation, library: str = "triwire", digits: int = 2) -> str:
    own = ratios(operation, library)
    return f"{geometric_mean(own.values()):.{digits}f}x" if own else ""


def mean_and_worst(operation: Operation) -> list[str]:
    own = ratios(operation)
    worst = min(own, key=lambda name: own[name], default=None)
    return [mean(operation), f"{own[worst]:.2f}x, {worst}" if worst else ""]


def duration(ns: float) -> str:
    return f"{ns / 1e6:,.0f} ms" if ns >= 1e6 else f"{ns / 1e3:.0f} µs"


def runs(files: Files, prefix: str) -> dict[str, Results]:
    """Gives the results of a suite that has a file for each version of its language, by that version."""
    return {
        name.removeprefix(prefix): files[name] for name in files if re.fullmatch(prefix + r"[\d.]+", name)
    }


def rust_suite(results: Results, extra_columns: dict[str, str]) -> str:
    """`extra_columns` gives a heading for each further library whose own ratio is to be shown."""
    operations = results.contested()
    rows = [
        [title, *mean_and_worst(operation), *(mean(operation, library) for library in extra_columns)]
        for title, operation in operations.items()
    ]
    cells = [ratio for operation in operations.values() for ratio in ratios(operation).values()]
    lost = sum(ratio < 1 for ratio in cells) or "none"
    total = f"The mean of all {len(cells)} cells is {geometric_mean(cells):.1f}x, and triwire loses {lost}."
    return table(["Operation", "Mean", "Worst", *extra_columns.values()], rows) + "\n\n" + total


def flatbuffers_size(files: Files) -> str:
    cells = files["rust"].operations("bytes")["FlatBuffers encode"].values()
    sizes = [cell["triwire"] / cell["flatbuffers"] for cell in cells]
    return f"Its FlatBuffers have {min(sizes):.1%} to {max(sizes):.1%} of the official builder's size."


def by_version(columns: dict[str, dict[str, Operation]]) -> str:
    """Gives a row for each operation, and a pair of columns for each version of a language."""
    titles = dict.fromkeys(title for operations in columns.values() for title in operations)
    rows = [
        [title, *(text for column in columns.values() for text in mean_and_worst(column.get(title, {})))]
        for title in titles
    ]
    return table(["Operation", *(text for version in columns for text in (version, "Worst"))], rows)


def with_native_json(results: Results) -> dict[str, Operation]:
    """Adds each Protobuf operation once more, with native JSON as its only peer."""
    operations = results.contested()
    return operations | {
        f"{title}, against JSON": {
            name: {library: cell[library] for library in ("triwire", "JSON")}
            for name, cell in operation.items()
        }
        for title, operation in operations.items()
        if title.startswith("Protobuf")
    }


def node(files: Files) -> str:
    return by_version({f"Node {key}": with_native_json(run) for key, run in runs(files, "node-").items()})


def ruby(files: Files) -> str:
    return by_version({f"Ruby {key}": run.contested() for key, run in runs(files, "ruby-").items()})


def node_losses(files: Files) -> str:
    head = ["Case"]
    rows: dict[str, list[str]] = {}
    for version, results in runs(files, "node-losses-").items():
        head += [f"Node {version}", "Best peer"]
        for title, operation in results.contested().items():
            for name, cell in operation.items():
                times = [duration(cell["triwire"]), duration(fastest_peer(cell))]
                rows.setdefault(f"{title.capitalize()}, {name}", []).extend(times)
    return table(head, [[case, *times] for case, times in rows.items()])


def footprint(files: Files) -> str:
    rows = [
        [
            f"{spell(row['schema'])}, {row['library']}",
            *(f"{row[key] / 1000:,.0f}" for key in ("source_bytes", "binary_bytes")),
            *(f"{row[key]:.1f}" for key in ("crate_seconds", "total_seconds")),
        ]
        for row in files["footprint"].rows
    ]
    return table(["Program", "Source, kB", "Binary, kB", "Crate, s", "Everything, s"], rows)


def flatc(files: Files) -> str:
    memory = files["flatc"].operations("peak_bytes")
    rows = []
    for title, operation in files["flatc"].contested().items():
        times, peaks = operation["addressbook"], memory[title]["addressbook"]
        costs = [f"{duration(times[tool])}, {peaks[tool] / 1e6:.0f} MB" for tool in ("flatc", "triwire")]
        rows.append([title, *costs, mean(operation, digits=1)])
    return table(["Conversion", "flatc", "triwire", "Ratio"], rows)


def framings(files: Files) -> str:
    """Gives each framing's speed as a share of the varint one's, on the workload where that is least."""
    operations = files["framings"].operations()
    names = [name for name in next(iter(operations["read"].values())) if name != "varint"]
    rows = [
        [
            title.capitalize(),
            *(f"{min(cell['varint'] / cell[name] for cell in cells.values()):.0%}" for name in names),
        ]
        for title, cells in operations.items()
    ]
    return table(["", *(f"`{name}`" for name in names)], rows)


def grpc(files: Files) -> str:
    """Gives the calls a second, and for triwire their ratio to the peer's."""

    def rate(cell: Cell, library: str) -> str:
        return f"{1e9 / cell[library]:,.0f}" + f", {fastest_peer(cell) / cell[library]:.2f}x" * (
            not is_peer(library)
        )

    rows = [
        [
            f"{title.capitalize()}, {name}",
            *(rate(cell, it) for it in ("tonic+prost", "triwire", "triwire (views)")),
        ]
        for title, operation in files["grpc"].operations().items()
        for name, cell in operation.items()
    ]
    return table(["Calls a second", "tonic with prost", "triwire", "With `view_requests`"], rows)


def scale(files: Files) -> str:
    rows = files["scale"].rows

    def growth(key: str) -> str:
        factors = [large / small for small, large in (row[key] for row in rows)]
        return f"{min(factors):.0f} to {max(factors):.0f} times"

    costs = f"{growth('ns')} as long and {growth('peak_bytes')} the memory"
    return f"Over {len(rows)} jobs, ten times the input takes {costs}."


def headline(files: Files) -> str:
    """Gives the README's table. For Node and Ruby it takes the oldest release that was measured."""

    def row(title: str, peers: str, results: Results, encode: str, decode: str) -> list[str]:
        means = {name: mean(operation, digits=1) for name, operation in results.contested().items()}
        return [title, peers, encode.format_map(means), decode.format_map(means)]

    real, plain = files["real"], ("{Protobuf encode}", "{Protobuf decode}")
    into = "{Protobuf decode kept} into a view, {Protobuf decode} into structs"
    in_place = "{FlatBuffers encode}", "{FlatBuffers verify read} in place"
    engine = "{JSON to Protobuf} from JSON", "{Protobuf decode}"
    node_version, ruby_version = min(runs(files, "node-")), min(runs(files, "ruby-"))
    rows = [
        row("Rust, Protobuf", "prost, buffa, quick-protobuf, upb", real, plain[0], into),
        row("Rust, FlatBuffers", "flatbuffers, planus", real, *in_place),
        row("Rust, JSON", "serde_json, sonic-rs, simd-json", real, "{JSON encode}", "{JSON decode}"),
        row("Run-time schema, Protobuf", "upb, prost, prost-reflect", files["dynamic"], *engine),
        row(f"Node {node_version}, Protobuf", "pbf, protobufjs, JSON", files[f"node-{node_version}"], *plain),
        row(
            f"Ruby {ruby_version}, Protobuf",
            "Oj, json, google-protobuf",
            files[f"ruby-{ruby_version}"],
            *plain,
        ),
    ]
    return table(["", "Against the fastest of", "Encode", "Decode"], rows)


def machines(files: Files) -> str:
    """Gives an item for each machine and toolchain, which names the results that were measured there."""
    names: dict[str, list[str]] = {}
    for name, results in files.items():
        origin, versions = results.origin, results.origin["versions"]
        machine = f"{origin['processor']}, {origin['cores']} cores"
        tools = f"Rust {versions['rust']}, triwire {versions['triwire']}"
        names.setdefault(f"{machine}, {tools}", []).append(f"`{name}`")
    return "\n".join(f"- {setting}: {', '.join(measured)}." for setting, measured in names.items())


# What stands between `<!--figures:NAME-->` and `<!--/figures-->` in a page, for each NAME.
BLOCKS: dict[str, Callable[[Files], str]] = {
    "headline": headline,
    "machines": machines,
    "real": lambda files: rust_suite(files["real"], {}),
    "rust": lambda files: (
        rust_suite(files["rust"], {"triwire (String)": "`String`", "memcpy": "memcpy"})
        + f" {flatbuffers_size(files)}"
    ),
    "dynamic": lambda files: rust_suite(files["dynamic"], {"triwire (fresh)": "Fresh"}),
    "serde": lambda files: rust_suite(files["serde"], {"triwire (without serde)": "Without serde"}),
    "footprint": footprint,
    "flatc": flatc,
    "framings": framings,
    "grpc": grpc,
    "scale": scale,
    "node": node,
    "node-losses": node_losses,
    "ruby": ruby,
}


def fill(page: str, files: Files) -> str:
    """Gives the text of a page with each of its marked blocks written anew."""

    def block(match: re.Match[str]) -> str:
        return f"<!--figures:{match[1]}-->\n\n{BLOCKS[match[1]](files)}\n\n<!--/figures-->"

    return re.sub(r"<!--figures:([\w-]+)-->.*?<!--/figures-->", block, page, flags=re.DOTALL)
