"""Describes this machine, and the versions that a suite runs on it."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from results import Row

BENCH = Path(__file__).resolve().parent.parent
# The packages whose names differ from those in the reports.
PACKAGES = {"protobuf-v4": "protobuf", "yajl": "yajl-ruby"}
PRINT_GEMS = "puts Gem::Specification.latest_specs(true).to_h { [_1.name, _1.version.to_s] }.to_json"


def output(*command: str) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.check_output(command, cwd=BENCH, env=environment, text=True).strip()


def processor() -> str:
    """A virtual machine may name only the brand, so this adds the design as rustc knows it."""
    brand = re.findall(r"^Model name:\s*(.+)", output("lscpu"), re.MULTILINE)[0]
    design = re.findall(r"\(currently (.+)\)", output("rustc", "--print", "target-cpus"))[0]
    return f"{brand} ({design.replace('znver', 'Zen ')})"


def versions(suite: str, rows: list[Row]) -> dict[str, str]:
    """Gives the versions of triwire, of the languages, and of the packages that the rows name."""
    lock = tomllib.loads((BENCH / "Cargo.lock").read_text())
    packages = {package["name"]: package["version"] for package in lock["package"]}
    found = {"triwire": packages["triwire"], "rust": output("rustc", "--version").split()[1]}
    if suite == "node":
        found["node"] = output(os.environ.get("NODE") or "node", "--print", "process.versions.node")
        packages = json.loads((BENCH / "node/package.json").read_text())["dependencies"]
    elif suite == "ruby":
        ruby = os.environ.get("RUBY") or "ruby"
        found["ruby"] = output(ruby, "-e", "puts RUBY_VERSION")
        packages = json.loads(output(ruby, "-rjson", "-e", PRINT_GEMS))
    elif suite == "flatc":
        found["flatc"] = output(os.environ["FLATC"], "--version").split()[-1]
    libraries = {library for row in rows for library in row.get("library", "").split("+")}
    for library in sorted(libraries - {"triwire"}):
        if version := packages.get(PACKAGES.get(library, library)):
            found[library] = version
    return found


def describe(suite: str, flags: list[str], rows: list[Row]) -> dict[str, Any]:
    """Gives the first line of a file of results."""
    return {
        "command": " ".join(["bench/run", suite, *flags]),
        "processor": processor(),
        "cores": os.cpu_count(),
        "versions": versions(suite, rows),
    }
