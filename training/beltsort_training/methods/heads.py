"""Heads that score a kernel by its distance from each class's mean."""

from dataclasses import dataclass

import numpy as np
import onnx
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage, shrunk_covariance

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
    """Linear discriminant analysis, with Ledoit and Wolf's shrinkage of the pooled covariance."""
    means = _class_means(embeddings, targets)
    residuals = embeddings - means[targets]
    scale = residuals.std(axis=0) + 1e-4 * embeddings.std(axis=0) + 1e-6
    scaled = residuals / scale
    shrinkage = max(ledoit_wolf_shrinkage(scaled, assume_centered=True), _LEAST_SHRINKAGE)
    correlation = shrunk_covariance(scaled.T @ scaled / len(scaled), shrinkage)
    return _nearest_mean(
        means, np.linalg.pinv(correlation, hermitian=True) / np.outer(scale, scale)
    )


def fit_prototypes(embeddings: Doubles, targets: Ints) -> LinearHead:
    """A softmax over the negated squared Euclidean distance from each class's mean."""
    return _nearest_mean(_class_means(embeddings, targets), 2 * np.eye(embeddings.shape[1]))


def _class_means(embeddings: Doubles, targets: Ints) -> Doubles:
    return np.array([embeddings[targets == target].mean(axis=0) for target in np.unique(targets)])


def _nearest_mean(means: Doubles, precision: Doubles) -> LinearHead:
    """Scores of -(x - mean)' precision (x - mean) / 2, less the term that all classes share."""
    centre = means.mean(axis=0)
    slopes = precision @ (means - centre).T
    return LinearHead(centre, slopes, -np.einsum("cf,fc->c", means - centre, slopes) / 2)
