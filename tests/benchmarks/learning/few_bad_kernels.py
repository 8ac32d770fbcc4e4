"""300 good simulated almonds and 20 of each defect: `auto` against its rivals, and foreign objects.

python -m tests.benchmarks.learning.few_bad_kernels
"""

import shutil
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from beltsort.simulator.scene import Scene
from beltsort_training.evaluation.scoring import Scores
from tests.benchmarks.learning.commands import RIVALS, TABLES, beltsort, rows, verdict
from tests.training.demo_scores import outcomes, share

SEEDS, TEST_SEED = (7001, 7002, 7003), 7000


def errors(folder, test):
    """Balanced error in per cent: of the decision, and of the three labels."""
    scores = beltsort("evaluate", test, "--model", folder, "--format", "json")
    found = Scores.model_validate_json(scores).metrics
    right = (found["sensitivity"].value + found["specificity"].value) / 2
    return 100 * (1 - right), 100 * (1 - found["balanced_accuracy"].value)


def main(scratch):
    trays, results, seconds, belt, usgs = scratch / "trays", defaultdict(list), [], Counter(), []
    test = scratch / "test"
    beltsort("simulate", test, "--seed", TEST_SEED, "--trays", "good=600,patch=300,stale=300")
    for seed in SEEDS:
        shutil.rmtree(trays, ignore_errors=True)
        beltsort("simulate", trays, "--seed", seed, "--trays", "good=300,patch=20,stale=20")
        train, start = ("train", trays, "--accept", "good", "--out"), time.monotonic()
        beltsort(*train, scratch / "auto")
        seconds.append(time.monotonic() - start)
        for rival in RIVALS:
            beltsort(*train, scratch / rival, "--method", rival, "--no-report")
        for method in ("auto", *RIVALS):
            results[method].append(errors(scratch / method, test))
        belt += outcomes(Scene(seed=seed + 100, foreign_rate=0.2), 12_000, scratch / "auto")
        usgs += rows("inspect", TABLES / "usgs-materials.csv", "--model", scratch / "auto")

    means = {method: np.mean(each, axis=0) for method, each in results.items()}
    for method, (decisions, labels) in means.items():
        print(f"{method:14} balanced error {decisions:5.1f}% (decision), {labels:5.1f}% (labels)")
    best = np.min([means[rival] for rival in RIVALS], axis=0)
    passed, taken = share(belt, "foreign", "accept", "unseen"), share(belt, "good", "foreign")
    print(dict(belt))
    foreign = sum(row["reason"] == "foreign" for row in usgs) / len(usgs)
    return [
        verdict("at most a third of the best rival's error", all(means["auto"] <= best / 3)),
        verdict(f"trains in 3 minutes ({max(seconds):.0f} s)", max(seconds) < 180),
        verdict(f"rejects 99% of foreign objects on the belt ({1 - passed:.2%})", passed <= 0.01),
        verdict(f"takes at most 1% of good kernels for foreign ({taken:.2%})", taken <= 0.01),
        verdict(f"finds 99% of the USGS materials foreign ({foreign:.1%})", foreign >= 0.99),
    ]


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(not all(main(Path(scratch))))
