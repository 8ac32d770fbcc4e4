"""What binning costs in balanced accuracy, against a model trained and run on every pixel.

python -m tests.benchmarks.accuracy [--seeds 3] [--methods auto proto-ds] [--bins 4 2]

All is simulated. Half the bad kernels have patches that are smaller or fainter than the
simulator's usual ones, since those are what a bin would average away.
"""

import argparse
import contextlib
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest import mock

import numpy as np

from beltsort.captures.capture import open_capture
from beltsort.model.card import Sampling
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.offline import find_kernels
from beltsort.simulator import truth
from beltsort.simulator.belt import Belt
from beltsort.simulator.capture import write_scene
from beltsort.simulator.materials import PRODUCTS
from beltsort.simulator.scene import Scene
from beltsort.verdict import Decision
from beltsort_training.data.bands import quiet_bands
from beltsort_training.data.loading import load
from beltsort_training.methods import method_named
from beltsort_training.training import train

MOST_POINTS = 1.0


class Kind(NamedTuple):
    label: str
    trained: int
    tested: int
    patch_share: tuple[float, float] = truth.PATCH_SHARE
    patch_depth: float = 1


KINDS = {
    "good": Kind("good", 240, 400),
    "stale": Kind("stale", 40, 100),
    "patch": Kind("patch", 30, 100),
    "small": Kind("patch", 30, 100, patch_share=(0.005, 0.03)),
    "faint": Kind("patch", 30, 100, patch_share=(0.02, 0.1), patch_depth=0.4),
}


@contextlib.contextmanager
def patches_of(kind):
    almonds = PRODUCTS["almonds"]
    bands = tuple((nm, width, kind.patch_depth * depth) for nm, width, depth in almonds.patch)
    with (
        mock.patch.dict(PRODUCTS, almonds=replace(almonds, patch=bands)),
        mock.patch.object(truth, "PATCH_SHARE", kind.patch_share),
    ):
        yield


def write_tray(folder, kind, count, seed):
    own = Random(f"{seed}/{count}/{kind}").getrandbits(32)
    scene = Scene(only=kind.label, count=count, seed=own, load=250, touching_rate=0, glint_rate=0)
    with patches_of(kind):
        return write_scene(folder, scene, Belt(scene).last_line + 8)


def trained(scratch, seed, methods, bins):
    """By method and bin size. Each is fitted once, to the same four fifths of the kernels."""
    for name, kind in KINDS.items():
        write_tray(scratch / "trays" / kind.label / name, kind, kind.trained, seed)
    for name in methods:
        method = replace(method_named(name, {}), fit_once=True)
        for bin_px in {1, *(bins or [method.sampling.bin_px])}:
            data = load(scratch / "trays", sampling=Sampling(bin_px=bin_px))
            out = scratch / f"{name}-{bin_px}"
            train(data.cropped(quiet_bands(data)), ["good"], out, method, seed)
            yield (name, bin_px), Model(out, "cpu")


def right_shares(scratch, seed, models):
    """For each model, the per cent of each kind that it decides rightly."""
    shares = defaultdict(list)
    for name, kind in KINDS.items():
        capture = open_capture(write_tray(scratch / "test" / name, kind, kind.tested, seed))
        kernels, calibration = list(find_kernels(capture)), Calibration.of(capture)
        right = Decision.ACCEPT if kind.label == "good" else Decision.REJECT
        for key, model in models.items():
            judge = Judge(model, calibration)
            shares[key].append(100 * np.mean([judge.judge(k).decision is right for k in kernels]))
    return shares


def balanced(shares):
    """(seeds, kinds) to (seeds,)."""
    return (shares[:, 0] + shares[:, 1:].mean(axis=1)) / 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", default=["auto", "proto-ds"])
    parser.add_argument("--bins", nargs="+", type=int, help="by default, each method's own")
    arguments, results = parser.parse_args(), defaultdict(list)
    for seed in range(arguments.seeds):
        with TemporaryDirectory() as scratch:
            models = dict(trained(Path(scratch), seed, arguments.methods, arguments.bins))
            for key, shares in right_shares(Path(scratch), seed, models).items():
                results[key].append(shares)
                print(f"seed {seed}", *key, np.round(shares, 1), file=sys.stderr)
    return report({key: np.array(shares) for key, shares in sorted(results.items())})


def report(results):
    """Says whether any binning loses too much."""
    print(f"{'% right':<14}", *(f"{name:>6}" for name in KINDS), "balanced  points lost, by seed")
    losses = []
    for (name, bin_px), shares in results.items():
        lost = balanced(results[name, 1]) - balanced(shares)
        losses.append(lost.mean())
        print(
            f"{f'{name} {bin_px}x{bin_px}':<14}",
            *(f"{share:6.1f}" for share in shares.mean(axis=0)),
            f"{balanced(shares).mean():8.1f}",
            f" {lost.mean():+.1f} {lost.round(1)}" * (bin_px > 1),
        )
    return max(losses) > MOST_POINTS


if __name__ == "__main__":
    sys.exit(int(main()))
