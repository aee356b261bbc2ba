"""Writes the figures of the docs from bench/results. Started by `bench/run publish`."""

import argparse
import sys
from pathlib import Path

from chart import chart
from figures import Files, fill
from results import load

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "bench/results"


def outdated(files: Files) -> dict[Path, str]:
    """Gives the new text of each page, and of the chart, that does not agree with the results."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    texts = {page: fill(page.read_text("utf-8"), files) for page in pages}
    texts[ROOT / "docs/speed.svg"] = chart(files["real"].contested())
    return {path: text for path, text in texts.items() if text != path.read_text("utf-8")}


def write(texts: dict[Path, str]) -> None:
    for path, text in texts.items():
        path.write_text(text, "utf-8")
        print(f"wrote {path.relative_to(ROOT)}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run publish")
    parser.add_argument(
        "--check", action="store_true", help="only check that the docs agree with the results"
    )
    options = parser.parse_args()
    texts = outdated(load(RESULTS))
    if options.check and texts:
        names = ", ".join(str(path.relative_to(ROOT)) for path in texts)
        sys.exit(f"error: the figures in {names} are not those of bench/results; run `bench/run publish`")
    write(texts)


if __name__ == "__main__":
    main()
