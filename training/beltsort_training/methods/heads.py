"""Linear heads, and steps that bend the features before one.

scikit-learn is slow to import, and waits until it is used: a teach-in has seconds in all.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import onnx
from scipy.spatial.distance import cdist
from scipy.special import softmax

from beltsort.arrays import Doubles
from beltsort_training.axes import principal_axes
from beltsort_training.graphs import join, part
from beltsort_training.methods.method import Rows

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

    def scores(self, features: Doubles) -> Doubles:
        return (features - self.centre) @ self.slopes + self.offsets

    def probabilities(self, embeddings: Doubles) -> Doubles:
        return np.asarray(softmax(self.scores(embeddings), axis=1))

    def scaled(self, factor: float) -> LinearHead:
        return LinearHead(self.centre, self.slopes * factor, self.offsets * factor)

    def graph(self, source: str = "embedding") -> onnx.ModelProto:
        features, classes = self.slopes.shape
        return part(
            f"""
            head (float[kernels, {features}] {source})
                => (float[kernels, {classes}] probabilities) {{
                centred = Sub({source}, centre)
                scores = Gemm(centred, slopes, offsets)
                probabilities = Softmax(scores)
            }}""",
            centre=self.centre,
            slopes=self.slopes,
            offsets=self.offsets,
        )


class Step(Protocol):
    def __call__(self, features: Doubles) -> Doubles:
        """(kernels, features) to (kernels, other features)"""

    def graph(self, source: str, result: str) -> onnx.ModelProto:
        """The step, between the ports of these two names."""


@dataclass(frozen=True, slots=True)
class Projection:
    centre: Doubles
    """(features,)"""
    matrix: Doubles
    """(features, other features)"""

    def __call__(self, features: Doubles) -> Doubles:
        return (features - self.centre) @ self.matrix

    def then(self, head: LinearHead) -> LinearHead:
        """One head that does both."""
        offsets = head.offsets - head.centre @ head.slopes
        return LinearHead(self.centre, self.matrix @ head.slopes, offsets)

    def graph(self, source: str, result: str) -> onnx.ModelProto:
        inputs, outputs = self.matrix.shape
        return part(
            f"""
            project (float[kernels, {inputs}] {source}) => (float[kernels, {outputs}] {result}) {{
                centred = Sub({source}, centre)
                {result} = MatMul(centred, matrix)
            }}""",
            centre=self.centre,
            matrix=self.matrix,
        )


@dataclass(frozen=True, slots=True)
class Similarity:
    """The radial basis function: exp(-squared distance) from each landmark, after scaling."""

    centre: Doubles
    scale: Doubles
    """(features,)"""
    landmarks: Doubles
    """(landmarks, features), scaled already."""

    def __call__(self, features: Doubles) -> Doubles:
        scaled = (features - self.centre) / self.scale
        return np.asarray(np.exp(-cdist(scaled, self.landmarks, "sqeuclidean")))

    def graph(self, source: str, result: str) -> onnx.ModelProto:
        count, inputs = self.landmarks.shape
        return part(
            f"""
            similarity (float[kernels, {inputs}] {source}) => (float[kernels, {count}] {result}) {{
                centred = Sub({source}, centre)
                scaled = Div(centred, scale)
                own_square = ReduceSumSquare(scaled, second_axis)
                products = Gemm(scaled, doubled, negated_squares)
                exponents = Sub(products, own_square)
                {result} = Exp(exponents)
            }}""",
            centre=self.centre,
            scale=self.scale,
            doubled=2 * self.landmarks.T,
            negated_squares=-np.square(self.landmarks).sum(axis=1),
            second_axis=[1],
        )


@dataclass(frozen=True, slots=True)
class SteppedHead:
    steps: Sequence[Step]
    last: LinearHead
    choice: str | None = None
    """In words, what was chosen, if anything was."""

    def probabilities(self, embeddings: Doubles) -> Doubles:
        for step in self.steps:
            embeddings = step(embeddings)
        return self.last.probabilities(embeddings)

    def graph(self) -> onnx.ModelProto:
        ports = ["embedding", *(f"step_{number}" for number in range(len(self.steps)))]
        parts = [step.graph(*ports[at : at + 2]) for at, step in enumerate(self.steps)]
        return join(*parts, self.last.graph(ports[-1]), outputs=["probabilities"])


def fit_discriminant(rows: Rows) -> LinearHead:
    """Linear discriminant analysis, with Ledoit and Wolf's shrinkage of the pooled correlation."""
    from sklearn.covariance import ledoit_wolf_shrinkage

    means = rows.class_means()
    residuals = rows.embeddings - means[rows.targets]
    scale = residuals.std(axis=0) + 1e-4 * rows.embeddings.std(axis=0) + 1e-6
    scaled = residuals / scale
    shrinkage = max(ledoit_wolf_shrinkage(scaled, assume_centered=True), _LEAST_SHRINKAGE)
    squares, axes = principal_axes(scaled)
    variances = (1 - shrinkage) * squares / len(scaled)
    offsets = (means - means.mean(axis=0)) / scale
    return nearest_mean(means, divided(offsets, variances, axes, shrinkage) / scale)


def fit_prototypes(rows: Rows) -> LinearHead:
    """A softmax over the negated squared Euclidean distance from each class's mean."""
    means = rows.class_means()
    return nearest_mean(means, 2 * (means - means.mean(axis=0)))


def fit_softmax(rows: Rows) -> LinearHead:
    """A network's last layer, fitted afresh, so that `examples.npz` is enough to refit it."""
    from sklearn.linear_model import LogisticRegression

    centre = rows.embeddings.mean(axis=0)
    spread = np.linalg.norm(rows.embeddings.std(axis=0)) + 1e-9
    model = LogisticRegression(class_weight="balanced", max_iter=1000)
    model.fit((rows.embeddings - centre) / spread, rows.targets)
    slopes, offsets = model.coef_.T / spread, model.intercept_
    if len(offsets) == 1:  # With two classes, it scores only the second.
        slopes, offsets = np.pad(slopes, [(0, 0), (1, 0)]), np.pad(offsets, (1, 0))
    return LinearHead(centre, slopes, offsets)


def divided(offsets: Doubles, variances: Doubles, axes: Doubles, ridge: float) -> Doubles:
    """`offsets` times the inverse of a covariance, given by its principal axes, plus a ridge."""
    return (offsets - offsets @ axes * (variances / (variances + ridge)) @ axes.T) / ridge


def nearest_mean(means: Doubles, slopes: Doubles) -> LinearHead:
    """Scores of -(x - mean)' P (x - mean) / 2, less the term that all classes share.

    `slopes`, (classes, features), are the centred means times the metric P.
    """
    centre = means.mean(axis=0)
    return LinearHead(centre, slopes.T, -((means - centre) * slopes).sum(axis=1) / 2)
