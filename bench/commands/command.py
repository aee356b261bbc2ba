"""What the suites that time whole commands share."""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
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
    workload: str = "addressbook"
    times: list[int] = field(default_factory=list)
    peak_bytes: int = 0

    def run(self) -> None:
        if self.output.is_file():
            self.output.unlink()
        start = time.perf_counter_ns()
        _, status, usage = os.wait4(os.posix_spawnp(self.arguments[0], tuple(self.arguments), os.environ), 0)
        self.times.append(time.perf_counter_ns() - start)
        if status != 0:
            raise Failure(
                f"{self.operation}: {self.library} ended with status {os.waitstatus_to_exitcode(status)}"
            )
        # A child's peak starts from its parent's, so only a higher figure is the child's own.
        if usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss:
            self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * MAXRSS_UNIT)

    def row(self) -> dict[str, object]:
        names = {"operation": self.operation, "workload": self.workload, "library": self.library}
        return {
            **names,
            "ns": min(self.times),
            **({"peak_bytes": self.peak_bytes} if self.peak_bytes else {}),
        }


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


def main(
    suite: str, measure: Callable[[Path, int], list[Command]], print_table: Callable[[list[Command]], None]
) -> None:
    """`measure` takes the command's binary and the number of rounds, and checks the outputs first."""
    parser = argparse.ArgumentParser(prog=f"bench/run {suite}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--json", action="store_true", help="print a JSON line for each command")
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
        print("every output holds the right values", file=sys.stderr)
    elif args.json:
        for command in commands:
            print(json.dumps(command.row()))
    else:
        print_table(commands)
