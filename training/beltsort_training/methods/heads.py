"""Heads that score a kernel by its distance from each class's mean."""

from dataclasses import dataclass

import numpy as np
import onnx
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage

from beltsort.arrays import Ints
from beltsort_training.data.dataset import Doubles
from beltsort_training.graphs import part

_LEAST_SHRINKAGE = 1e-4
"""Keeps the covariance invertible, and the weights within reach of float32."""


@dataclass(frozen=True, slots=True)
class LinearHead:
    """A softmax over linear scores. No class is favoured for having more examples."""

    centre: Doubles
    """(features,), taken off first so that float32 keeps the small differences."""
    slopes: Doubles
    """(features, classes)"""
    offsets: Doubles
    """(classes,)"""

    def probabilities(self, embeddings: Doubles) -> Doubles:
        return np.asarray(softmax((embeddings - self.centre) @ self.slopes + self.offsets, axis=1))

    def graph(self) -> onnx.ModelProto:
        features, classes = self.slopes.shape
        return part(
            f"""
            head (float[kernels, {features}] embedding)
                => (float[kernels, {classes}] probabilities) {{
                centred = Sub(embedding, centre)
                scores = Gemm(centred, slopes, offsets)
                probabilities = Softmax(scores)
            }}""",
            centre=self.centre,
            slopes=self.slopes,
            offsets=self.offsets,
        )


def fit_discriminant(embeddings: Doubles, targets: Ints) -> LinearHead:
    """Linear discriminant analysis, with Ledoit and Wolf's shrinkage of the pooled correlation."""
    means = _class_means(embeddings, targets)
    residuals = embeddings - means[targets]
    scale = residuals.std(axis=0) + 1e-4 * embeddings.std(axis=0) + 1e-6
    scaled = residuals / scale
    shrinkage = max(ledoit_wolf_shrinkage(scaled, assume_centered=True), _LEAST_SHRINKAGE)
    # Inverted through its principal axes, since bands can far outnumber examples.
    _, lengths, axes = np.linalg.svd(scaled, full_matrices=False)
    variances = (1 - shrinkage) * lengths**2 / len(scaled)
    offsets = (means - means.mean(axis=0)) / scale
    usual = offsets @ axes.T * (variances / (variances + shrinkage)) @ axes
    return _nearest_mean(means, (offsets - usual) / shrinkage / scale)


def fit_prototypes(embeddings: Doubles, targets: Ints) -> LinearHead:
    """A softmax over the negated squared Euclidean distance from each class's mean."""
    means = _class_means(embeddings, targets)
    return _nearest_mean(means, 2 * (means - means.mean(axis=0)))


def _class_means(embeddings: Doubles, targets: Ints) -> Doubles:
    return np.array([embeddings[targets == target].mean(axis=0) for target in np.unique(targets)])


def _nearest_mean(means: Doubles, slopes: Doubles) -> LinearHead:
    """Scores of -(x - mean)' P (x - mean) / 2, less the term that all classes share.

    `slopes`, (classes, features), are the centred means times the metric P.
    """
    centre = means.mean(axis=0)
    return LinearHead(centre, slopes.T, -((means - centre) * slopes).sum(axis=1) / 2)
