"""Rewrites reports.jsonl: its first reports, and then the same stations in later hours with varied readings."""

import json
import random
from pathlib import Path

FIRST_REPORTS = 402
# The first reports cover this many seconds.
SPAN = 14 * 3600
# `triwire compare` wants 2,000 distinct records before it trusts its times.
REPEATS = 4


def varied(report, repeat, rng):
    """The report at a later time. The readings that its alerts quote stay as they are."""
    report["time"] += repeat * SPAN + rng.randrange(10)
    report["humidity_percent"] = min(100, report["humidity_percent"] + rng.randint(-8, 8))
    report["pressure_hpa"] = round(report["pressure_hpa"] + rng.uniform(-6, 6), 1)
    report["wind"]["direction_degrees"] = rng.randint(1, 360)
    if "alerts" not in report:
        report["temperature_c"] = round(report["temperature_c"] + rng.uniform(-3, 3), 1) or 0.1
        factor = rng.uniform(0.6, 1.2)
        for key in report["wind"].keys() & {"speed_kmh", "gust_kmh"}:
            report["wind"][key] = round(report["wind"][key] * factor, 1)
    return json.dumps(report, ensure_ascii=False, separators=(",", ":"))


path, rng = Path(__file__).with_name("reports.jsonl"), random.Random(1)
first = path.read_text(encoding="utf-8").splitlines()[:FIRST_REPORTS]
later = [varied(json.loads(line), repeat, rng) for repeat in range(1, REPEATS + 1) for line in first]
path.write_text("\n".join(first + later) + "\n", encoding="utf-8")
