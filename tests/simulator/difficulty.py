"""How hard the simulated defects are, for two plain classifiers that are given the true masks.

Prints a table: python -m tests.simulator.difficulty
"""

from dataclasses import replace

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from beltsort.model.card import Sampling
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.kernel import Block, Kernel
from beltsort.pipeline.sampler import Sampler
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene

TRAINING = {"good": 300, "patch": 20, "stale": 20}
USABLE_NM = (975, 1680)


def kernels(scene):
    """Each kernel's 4 x 4 bins, less the emptier ones at its rim, (bins, bands), in reflectance."""
    camera = SimulatedCamera(scene)
    profile = camera.profile
    references = (lines(32).mean(axis=0, dtype=np.float32) for lines in (camera.dark, camera.white))
    calibration = Calibration(*references, profile.wavelengths_nm, profile.full_scale)
    usable = [nm for nm in profile.wavelengths_nm if USABLE_NM[0] < nm < USABLE_NM[1]]
    sampler = Sampler(calibration, usable, Sampling(bin_px=4))
    for piece in camera.belt.pieces(0, camera.belt.last_line):
        first = piece.truth.first_line
        blocks = (Block(first, camera.lines(first, len(piece.mask))),)
        kernel = Kernel(place=piece.truth, mask=piece.mask, flaw=None, closed_line=0, blocks=blocks)
        cube, mask, _ = sampler.sample(kernel)
        yield cube[mask >= mask.max() / 2]


def features(bins):
    """(2, bands): the mean, and how the two oddest bins differ from the kernel's median."""
    absorbance = -np.log(bins)
    absorbance -= absorbance.mean(axis=1, keepdims=True)  # takes out shading
    departures = absorbance - np.median(absorbance, axis=0)
    oddest = np.linalg.norm(departures, axis=1).argsort()[-2:]
    return np.stack([bins.mean(axis=0), departures[oddest].mean(axis=0)])


def draw(scene, counts, seed):
    """Features, (kernels, 2, bands), and labels."""
    found = [
        features(bins)
        for offset, (label, count) in enumerate(counts.items())
        for bins in kernels(
            replace(scene, only=label, count=count, seed=10 * seed + offset, touching_rate=0)
        )
    ]
    return np.array(found), np.repeat(list(counts), list(counts.values()))


def errors(training, test, rows):
    """Shrinkage LDA on the first `rows` of the features: each class's share of wrong decisions."""
    (x, labels), (test_x, test_labels) = training, test
    lda = LinearDiscriminantAnalysis("lsqr", shrinkage="auto")
    lda.fit(x[:, :rows].reshape(len(x), -1), labels)
    likelihood = lda.predict_proba(test_x[:, :rows].reshape(len(test_x), -1)) / lda.priors_
    accepted = likelihood[:, 0] > likelihood[:, 1:].mean(axis=1)
    wrong = accepted != (test_labels == "good")
    return np.array([wrong[test_labels == label].mean() for label in TRAINING])


def balanced(wrong):
    """The mean of good kernels lost and bad ones missed."""
    return (wrong[0] + wrong[1:].mean()) / 2


def main():
    print("camera product features: balanced error (good lost, patch missed, stale missed), in %")
    for camera in ("fx17", "n17e"):
        for product in ("almonds", "coffee", "herbs"):
            scene = Scene(camera=camera, product=product)
            test = draw(scene, dict.fromkeys(TRAINING, 400), seed=0)
            trainings = [draw(scene, TRAINING, seed) for seed in range(1, 6)]
            for name, rows in (("mean", 1), ("mean and oddest bins", 2)):
                wrong = 100 * np.mean([errors(each, test, rows) for each in trainings], axis=0)
                print(f"{camera} {product} {name}: {balanced(wrong):.1f}", wrong.round(1))


if __name__ == "__main__":
    main()
