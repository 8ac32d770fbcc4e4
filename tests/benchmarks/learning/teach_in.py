"""How well five kernels teach the demo models a defect that they never saw, over many seeds.

    python -m tests.benchmarks.learning.teach_in [MODEL ...]

Each draw teaches five other damp kernels. All are judged on the same unseen simulated trays.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from beltsort.model.session import Model
from beltsort.pipeline.judge import rule
from beltsort.pipeline.wavelengths import Resampler
from beltsort.simulator.capture import write_trays
from beltsort.simulator.scene import Scene
from beltsort_models import bundled
from beltsort_training.progress import silently
from beltsort_training.teaching import Parent, teach
from beltsort_training.training import Aims

DRAWS, TAUGHT = 10, 5
UNSEEN = {"damp": 100, "good": 200, "patch": 50, "stale": 50}


def trays(parent, camera, seed, counts):
    with tempfile.TemporaryDirectory() as folder:
        write_trays(Path(folder), Scene(camera=camera, seed=seed), counts)
        return parent.read(Path(folder), silently)


def shares(model, data):
    resample = Resampler(data.wavelengths_nm, model.card.wavelengths_nm)
    rulings = [rule(model, resample(each.cube), each.mask) for each in data.examples]
    truth = np.array([each.label for each in data.examples])
    named = np.array([each.label == "damp" for each in rulings])
    passed = np.array([each.decision == "accept" for each in rulings])
    return {
        "damp named": named[truth == "damp"].mean(),
        "damp rejected": 1 - passed[truth == "damp"].mean(),
        "good accepted": passed[truth == "good"].mean(),
        "other bad rejected": 1 - passed[np.isin(truth, ("patch", "stale"))].mean(),
    }


def measure(name, out):
    parent, camera = Parent(bundled(name)), name.partition("-")[0]
    unseen, draws = trays(parent, camera, 100, UNSEEN), []
    for seed in range(DRAWS):
        five = trays(parent, camera, seed, {"damp": TAUGHT})
        teach(parent, five, (), out, 0, silently, Aims())
        draws.append(shares(Model(out, "cpu"), unseen))
    for what, before in shares(parent.model, unseen).items():
        least, median, most = np.quantile([draw[what] for draw in draws], [0, 0.5, 1])
        print(f"{name}: {what}: {before:.1%} before, {median:.1%} ({least:.1%} to {most:.1%})")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("fx17", "n17e"):
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch, "model"))
