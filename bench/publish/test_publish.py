"""Checks the figures against a few cells whose ratios can be worked out by hand."""

import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

from figures import fill
from results import Results, load
from save import file_name, missing_cells

TIMES = {
    "small": {"triwire": 10, "slow": 90, "fast": 80, "fast (C++)": 1, "memcpy": 1},
    "large": {"triwire": 40, "slow": 20, "fast": 30},
}
ROWS = [
    {"operation": "json decode", "workload": workload, "library": library, "ns": ns}
    for workload, cell in TIMES.items()
    for library, ns in cell.items()
]
RESULTS = Results({"processor": "Z80"}, ROWS)


class Publishing(unittest.TestCase):
    def test_a_block_is_replaced_by_the_ratios_to_the_fastest_peer(self) -> None:
        page = fill("Before\n<!--figures:real-->\nstale\n<!--/figures-->\nAfter\n", {"real": RESULTS})
        expected = [
            "Before\n<!--figures:real-->",
            "| Operation | Mean | Worst |\n|---|--:|--:|\n| JSON decode | 2.00x | 0.50x, large |",
            "The mean of all 2 cells is 2.0x, and triwire loses 1.",
            "<!--/figures-->\nAfter\n",
        ]
        self.assertEqual(page.split("\n\n"), expected)
        self.assertEqual(fill(page, {"real": RESULTS}), page)

    def test_saved_results_load_again_under_the_release_of_their_language(self) -> None:
        with TemporaryDirectory() as folder:
            name = file_name("ruby", False, {"ruby": "3.1.2"})
            Path(folder, f"{name}.jsonl").write_text(RESULTS.text())
            self.assertEqual(load(Path(folder)), {"ruby-3.1": RESULTS})

    def test_a_partial_run_is_noticed(self) -> None:
        self.assertEqual(missing_cells(ROWS, ROWS[1:]), ["json decode, small, triwire"])
        self.assertEqual(missing_cells(ROWS[1:], ROWS), [])
