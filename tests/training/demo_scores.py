"""How the bundled models sort simulated belt that they never saw.

`python -m tests.training.demo_scores` prints the figures that the docs give.
"""

from collections import Counter

import numpy as np

from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.offline import MAX_LINES
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import LABELS, Scene
from beltsort.simulator.score import score
from beltsort_models import bundled

BLOCK = 50


def outcomes(scene, lines, folder=None):
    """Counts of (true label, `accept` or the reason for a reject or `unseen`)."""
    camera, model = SimulatedCamera(scene), Model(folder or bundled(scene.camera), "cpu")
    dark, white = (np.float32(take(32).mean(axis=0)) for take in (camera.dark, camera.white))
    calibration = Calibration(dark, white, camera.profile.wavelengths_nm, camera.profile.full_scale)
    finder, judge = Finder(calibration, model.card.finding, MAX_LINES), Judge(model, calibration)
    verdicts = [
        judge.judge(kernel)
        for first in range(0, lines + MAX_LINES, BLOCK)
        for kernel in finder.push(first, camera.lines(first, BLOCK)).kernels
    ]
    matched = score(verdicts, camera.belt.objects(0, lines + MAX_LINES))
    found = {truth: _over(truth, verdicts) for truth in matched.missed} | matched.several
    found |= {truth: [verdict] for truth, verdict in matched.once.items()}
    return Counter((t.label, _outcome(its)) for t, its in found.items() if t.last_line < lines)


def _over(truth, verdicts):
    """An object that was not found by itself shares the fate of what it was found as part of."""
    return [
        verdict
        for verdict in verdicts
        if verdict.first_line <= truth.centroid_line <= verdict.last_line
        and verdict.first_sample <= truth.centroid_sample <= verdict.last_sample
    ]


def _outcome(verdicts):
    reasons = [verdict.reason.value for verdict in verdicts if verdict.decision == "reject"]
    return reasons[0] if reasons else "accept" if verdicts else "unseen"


def share(counts, label, *kinds):
    of_label = sum(count for (own, _), count in counts.items() if own == label)
    return sum(counts[label, kind] for kind in kinds) / of_label


if __name__ == "__main__":
    for name in ("fx17", "n17e"):
        total = sum((outcomes(Scene(camera=name, seed=s), 25_000) for s in range(1, 5)), Counter())
        for label in LABELS:
            print(name, label, {kind: n for (own, kind), n in total.items() if own == label})
