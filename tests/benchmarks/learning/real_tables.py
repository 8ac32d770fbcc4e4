"""`auto` against its rivals on tables of real spectra, with and without their preprocessing.

python -m tests.benchmarks.learning.real_tables [TABLE ...]
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from beltsort_training.data.loading import load
from tests.benchmarks.learning.commands import RIVALS, TABLES, rows, verdict

SEED = 7000
METHODS = ["auto", *RIVALS, *(f"{rival}:preprocessing=none" for rival in RIVALS)]
SAMPLES = [TABLES / f"{name}.csv" for name in ("fx17-fabrics", "seed-quality", "coffee-grade")]


def check(table, means):
    found = rows("compare", table, "--methods", ",".join(METHODS), "--seed", SEED)
    for method in METHODS:
        own = {
            row["minority"]: row["balanced_accuracy"] for row in found if row["method"] == method
        }
        print(f"{method:34}", *(f"{size}: {score:4.1f}" for size, score in own.items()))
        means[method].append(own["mean"])
    for row in found:
        if row["method"] == "auto":
            gap, error = row["behind"], row["paired_se"]
            claim = f"{table}, {row['minority']}: {gap} behind, paired standard error {error}"
            yield verdict(claim, gap <= max(2, error))
    control = "--methods", "auto", "--minority", "all", "--splits", 20, "--shuffle-labels"
    (row,) = rows("compare", table, *control, "--seed", SEED)
    gap = row["balanced_accuracy"] - 100 / len(load(Path(table)).classes)
    yield verdict(
        f"shuffled, it is {gap:+.1f} from chance", abs(gap) <= row["balanced_accuracy_ci"]
    )


if __name__ == "__main__":
    means = defaultdict(list)
    held = [holds for table in sys.argv[1:] or SAMPLES for holds in check(table, means)]
    overall = {method: round(float(np.mean(each)), 1) for method, each in means.items()}
    held.append(verdict(f"ahead on average {overall}", max(overall, key=overall.get) == "auto"))
    sys.exit(not all(held))
