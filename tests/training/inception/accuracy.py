"""Scores a model on simulated almonds that it never saw, beside QDA on the means of its bands.

python -m tests.training.inception.accuracy [MODEL]

The task was fixed before any network was trained: half the kernels are good, a quarter have a
bad patch and a quarter are stale, and a reject for any reason counts.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from beltsort.captures.capture import open_capture
from beltsort.model.session import Model
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.judge import Judge
from beltsort.pipeline.offline import find_kernels
from beltsort.pipeline.sampler import Sampler
from beltsort.simulator.capture import write_trays
from beltsort.simulator.scene import Scene
from beltsort_models import bundled

TRAINING = 2000, {"good": 1800, "patch": 900, "stale": 900}
TEST = 2001, {"good": 1000, "patch": 500, "stale": 500}


def kernels(model, seed, counts, judged=True):
    """Rows of (label, band means, verdict)."""
    card = model.card
    for label, count in counts.items():
        with tempfile.TemporaryDirectory() as folder:
            headers = write_trays(Path(folder), Scene(seed=seed), {label: count})
            for capture in map(open_capture, headers):
                calibration = Calibration.of(capture)
                judge = Judge(model, calibration)
                sampler = Sampler(calibration, card.wavelengths_nm, card.sampling)
                for kernel in find_kernels(capture, card.finding):
                    cube, mask, _ = sampler.sample(kernel)
                    means = np.tensordot(mask, cube) / mask.sum()
                    yield label, means, judge.judge(kernel) if judged else None


def report(name, labels, rejected, scores):
    bad = labels != "good"
    print(
        f"{name}: accuracy {accuracy_score(bad, rejected):.1%}, F1 {f1_score(bad, rejected):.3f}, "
        f"AUC {roc_auc_score(bad, scores):.4f}; rejected",
        *(f"{label} {rejected[labels == label].mean():.1%}" for label in np.unique(labels)),
    )


def main(folder=None):
    model = Model(Path(folder) if folder else bundled("fx17", "inception-resnet"))
    labels, means, verdicts = map(np.array, zip(*kernels(model, *TEST), strict=True))
    print(f"{len(labels)} simulated kernels, at {model.card.wavelengths_nm} nm")
    rejected = np.array([verdict.decision == "reject" for verdict in verdicts])
    report(model.id, labels, rejected, [v.score if v.reason == "model" else 1 for v in verdicts])
    known, known_means, _ = zip(*kernels(model, *TRAINING, judged=False), strict=True)
    qda = QuadraticDiscriminantAnalysis(tol=1e-12).fit(np.float64(known_means), known)
    scores = 1 - qda.predict_proba(means)[:, 0]
    report("QDA on the band means", labels, scores >= 0.5, scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
