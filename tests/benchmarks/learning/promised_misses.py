"""How often `--max-miss-rate` keeps its promise, over many small training sets.

Each trial trains on kernels drawn from a pool of simulated herbs, and counts the saved model's
misses among all the other bad ones.

python -m tests.benchmarks.learning.promised_misses
"""

import shutil
import sys
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import stats

from beltsort.model.session import Model
from beltsort.pipeline.judge import rule
from beltsort.simulator.capture import write_trays
from beltsort.simulator.scene import Scene
from beltsort_training.data.bands import quiet_bands
from beltsort_training.data.loading import load
from beltsort_training.methods import method_named
from beltsort_training.training import Aims, train
from tests.benchmarks.learning.commands import verdict

TRIALS, GOOD = 40, 100
CASES = [("auto", 0.05, 60), ("auto", 0.1, 120), ("lda", 0.1, 120)]
"""A method, the promised rate, and how many bad kernels it is given."""


def make_pool(folder, sampling):
    examples = []
    for seed in range(7000, 7006):
        scene = Scene(camera="n17e", product="herbs", seed=seed, load=400)
        write_trays(folder, scene, {"good": 100, "patch": 200, "stale": 200})
        data = load(folder, sampling=sampling)
        examples += [replace(example, capture=None) for example in data.examples]
        shutil.rmtree(folder)
    return replace(data, examples=examples).cropped(quiet_bands(data))


def trial(pool, method, rate, count, out, seed):
    """The shares of the other bad kernels, and of the other good ones, that it gets wrong."""
    order = np.random.default_rng([seed, count]).permutation(len(pool.examples))
    is_good = pool.targets[order] == pool.classes.index("good")
    good, bad = order[is_good], order[~is_good]
    taught = pool.subset([*good[:GOOD], *bad[:count]])
    train(taught, ["good"], out, method_named(method), seed, aims=Aims(max_miss_rate=rate))
    model = Model(out, "cpu")
    return [
        np.mean([rule(model, e.cube, e.mask).decision == wrong for e in pool.subset(rest).examples])
        for rest, wrong in ((bad[count:], "accept"), (good[GOOD:], "reject"))
    ]


def main(scratch):
    pools = cache(partial(make_pool, scratch / "trays"))
    for method, rate, count in CASES:
        pool = pools(method_named(method).sampling)
        results = [trial(pool, method, rate, count, scratch / "m", seed) for seed in range(TRIALS)]
        missed, lost = np.transpose(results)
        kept = int(np.sum(missed <= rate))
        yield verdict(
            f"{method}, {count} bad, at most {rate:.0%}: kept in {kept} of {TRIALS}; on average "
            f"{missed.mean():.1%} missed and {lost.mean():.1%} of good lost",
            stats.binomtest(kept, TRIALS, 0.95, "less").pvalue > 0.05,
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(not all(list(main(Path(scratch)))))
