"""Saves a suite's results in bench/results, and publishes them. Started by `bench/run SUITE --save`."""

import argparse
import subprocess
import sys
from pathlib import Path

from origin import describe
from publish import RESULTS, ROOT, outdated, write
from results import Results, Row, load, parse_rows

# These flags only give a place on this machine, so the saved command leaves them out.
PATH_FLAGS = ("corpus", "workloads", "triwire")
METHOD_FLAGS = ("rounds", "seconds")


def file_name(suite: str, losses: bool, versions: dict[str, str]) -> str:
    """Node and Ruby have a file for each release, since their speed differs so much between releases."""
    if suite == "node":
        return ("node-losses-" if losses else "node-") + versions["node"].split(".")[0]
    if suite == "ruby":
        return "ruby-" + versions["ruby"].rsplit(".", 1)[0]
    return suite


def missing_cells(old: list[Row], new: list[Row]) -> list[str]:
    """Names what was measured before and is not now, as after a partial run or with another suite's file."""

    def names(rows: list[Row]) -> set[str]:
        keys = ("operation", "workload", "schema", "library")
        return {", ".join(row[key] for key in keys if key in row) for row in rows}

    return sorted(names(old) - names(new))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", allow_abbrev=False)
    parser.add_argument(
        "suite",
        choices=[
            "real",
            "rust",
            "serde",
            "grpc",
            "dynamic",
            "node",
            "ruby",
            "flatc",
            "framings",
            "scale",
            "footprint",
        ],
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--save", action="store_true", help="run the suite, and print what `--json` does")
    source.add_argument("--save-from", type=Path, metavar="FILE", help="take that output from a file")
    parser.add_argument("--losses", action="store_true")
    for flag in PATH_FLAGS + METHOD_FLAGS:
        parser.add_argument(f"--{flag}")
    options = parser.parse_args()

    def given(flags: tuple[str, ...]) -> list[str]:
        return [f"--{flag}={value}" for flag in flags if (value := getattr(options, flag))]

    method = ["--losses"] * options.losses + given(METHOD_FLAGS)
    if options.save:
        command = [str(ROOT / "bench/run"), options.suite, *method, *given(PATH_FLAGS), "--json"]
        text = subprocess.check_output(command, text=True)
        print(text, end="", flush=True)
    else:
        text = options.save_from.read_text()

    rows, files = parse_rows(text), load(RESULTS)
    results = Results(describe(options.suite, method, rows), rows)
    name = file_name(options.suite, options.losses, results.origin["versions"])
    path = RESULTS / f"{name}.jsonl"
    if name in files and (missing := missing_cells(files[name].rows, rows)):
        lacks = f"this run lacks {len(missing)} of the rows of {path}, such as ({missing[0]})"
        sys.exit(f"error: {lacks}; delete them there if they are to go")
    files[name] = results
    write({path: results.text(), **outdated(dict(sorted(files.items())))})


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
