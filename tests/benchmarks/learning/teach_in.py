"""How well five kernels teach a model a defect that it never saw, over many seeds.

    python -m tests.benchmarks.learning.teach_in [MODEL:DEFECT ...]

MODEL is a bundled one. If it knows the defect, it is first trained again without that class.
Each draw teaches five other kernels, and all are judged on the same unseen simulated trays.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from beltsort.model.session import Model
from beltsort.pipeline.judge import rule
from beltsort.simulator.capture import write_trays
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from beltsort_training.data.loading import load_for
from beltsort_training.progress import silently
from beltsort_training.teaching import Parent, teach
from beltsort_training.training import Aims

DRAWS, TAUGHT = 10, 5
CASES = ("fx17:damp", "n17e:damp", "fx17:foreign", "fx17:stale", "fx17:patch")


def trays(parent, camera, seed, counts):
    with tempfile.TemporaryDirectory() as folder:
        write_trays(Path(folder), Scene(camera=camera, seed=seed), counts)
        return load_for(parent.card, Path(folder), silently)


def without(defect, parent, good, out):
    """Its encoder must have learned nothing, as that of `auto` has not."""
    parent.examples = [each for each in parent.examples if each.label != defect]
    teach(parent, good, (), out, 0, silently, Aims())
    return Parent(out)


def shares(model, data, defect):
    rulings = [rule(model, each.cube, each.mask) for each in data.examples]
    own = np.array([each.label == defect for each in data.examples])
    named = np.array([each.label == defect for each in rulings])
    passed = np.array([each.decision == "accept" for each in rulings])
    return {
        "named": named[own].mean(),
        "rejected": 1 - passed[own].mean(),
        "good accepted": passed[~own].mean(),
    }


def measure(name, defect, scratch):
    parent, camera = Parent(bundled(name)), name.partition("-")[0]
    if defect in parent.card.classes:
        parent = without(defect, parent, trays(parent, camera, 99, {"good": 1}), scratch / "old")
    unseen, draws = trays(parent, camera, 100, {defect: 100, "good": 200}), []
    for seed in range(DRAWS):
        five = trays(parent, camera, seed, {defect: TAUGHT})
        teach(parent, five, (), scratch / "new", 0, silently, Aims())
        draws.append(shares(Model(scratch / "new", "cpu"), unseen, defect))
    for what, before in shares(parent.model, unseen, defect).items():
        least, median, most = np.quantile([draw[what] for draw in draws], [0, 0.5, 1])
        spread = f"{median:.1%} ({least:.1%} to {most:.1%})"
        print(f"{name}, {defect}: {what} {before:.1%} before, then {spread}", flush=True)


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            measure(*case.split(":"), Path(scratch))
