"""Runs programs. `run` in this folder names them in the environment."""

import os
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent


class Failure(Exception):
    """A program failed, or two that should agree do not."""


def run(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        line = shlex.join(map(str, command))
        raise Failure(f"{line}\nexited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def triwire(*arguments: str | Path) -> str:
    return run(os.environ["TRIWIRE"], *arguments)


def compile_cpp(name: str, work: Path) -> Path:
    """Builds cpp/NAME.cpp against the headers that came with flatc, and those in `work`."""
    include = Path(os.environ["FLATC"]).resolve().parent.parent / "include"
    flags = ("-std=c++17", "-Wall", "-Wextra", "-Werror", "-isystem", include, "-isystem", work)
    run(os.environ.get("CXX", "g++"), *flags, HERE / "cpp" / f"{name}.cpp", "-o", work / name)
    return work / name
