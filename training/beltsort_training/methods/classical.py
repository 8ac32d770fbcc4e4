"""PLS-DA, the support vector machine and QDA, as heads. Each weighs its classes equally.

They are written out as matrix products, since skl2onnx converts neither PLS as a step nor a
two-class discriminant rightly.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import onnx
from scipy.special import softmax
from sklearn.cross_decomposition import PLSRegression
from sklearn.svm import SVC

from beltsort.arrays import Doubles
from beltsort_training.axes import principal_axes
from beltsort_training.graphs import part
from beltsort_training.methods.heads import (
    LinearHead,
    Projection,
    Similarity,
    SteppedHead,
    fit_discriminant,
)
from beltsort_training.methods.method import Rows
from beltsort_training.splits import folds

_USUAL_COMPONENTS, _MOST_COMPONENTS = 10, 20
_PENALTY = 10.0
_MARGIN_SCORE = 2.0
"""An SVM gives no probabilities. At this scale, a kernel on the margin gets about 0.98."""
_POOLED_EXAMPLES = 10
"""QDA gives each class the pooled covariance, with the weight of this many examples."""


def fit_pls(rows: Rows) -> LinearHead:
    """Partial least squares, then a discriminant on as many components as test best."""
    counts = np.arange(2, _MOST_COMPONENTS + 1, 2)
    right = np.zeros((len(counts), len(rows.targets)))
    splits = folds(rows.targets, rows.units, 5, seed=0)
    for train, test in splits:
        for at, head in enumerate(_pls_heads(rows.subset(train), counts.tolist())):
            right[at, test] = head.scores(rows.embeddings[test]).argmax(1) == rows.targets[test]
    all_tested = sum(len(test) for _, test in splits) == len(rows.targets)
    best = counts[np.argmax(right @ rows.weights)] if all_tested else _USUAL_COMPONENTS
    return _pls_heads(rows, [best])[0]


def _pls_heads(rows: Rows, counts: list[int]) -> list[LinearHead]:
    """One fit serves every count, since each component builds on those before it."""
    centre, scale = rows.embeddings.mean(axis=0), _spread(rows.embeddings)
    scaled = (rows.embeddings - centre) / scale
    rank = len(principal_axes(scaled)[0])
    if not np.ptp(rows.class_means(), axis=0).any():
        return [fit_discriminant(rows)] * len(counts)
    # It warns when the labels are explained early, or a component is slow to settle.
    with warnings.catch_warnings(action="ignore"):
        indicators = np.eye(rows.classes)[rows.targets]
        pls = PLSRegression(min(max(counts), rank)).fit(scaled, indicators)
    steps = [Projection(centre, pls.x_rotations_[:, :count] / scale[:, None]) for count in counts]
    return [
        step.then(fit_discriminant(replace(rows, embeddings=step(rows.embeddings))))
        for step in steps
    ]


def fit_svm(rows: Rows) -> SteppedHead:
    """Radial basis functions on standardised features, each class against the rest."""
    centre = rows.embeddings.mean(axis=0)
    scale = _spread(rows.embeddings) * np.sqrt(len(centre))
    scaled = (rows.embeddings - centre) / scale
    slopes, offsets = np.zeros((len(scaled), rows.classes)), np.zeros(rows.classes)
    for target in range(rows.classes):
        machine = SVC(C=_PENALTY, gamma=1.0, class_weight="balanced")
        machine.fit(scaled, rows.targets == target)
        slopes[machine.support_, target] = machine.dual_coef_[0]
        offsets[target] = machine.intercept_[0]
    support = slopes.any(axis=1)
    last = LinearHead(np.zeros(support.sum()), slopes[support], offsets).scaled(_MARGIN_SCORE)
    return SteppedHead([Similarity(centre, scale, scaled[support])], last)


@dataclass(frozen=True, slots=True)
class QuadraticHead:
    centre: Doubles
    """(features,)"""
    whiteners: Doubles
    """(classes, features, components)"""
    means: Doubles
    """(classes, 1, components), whitened."""
    offsets: Doubles
    """(classes, 1)"""

    def probabilities(self, embeddings: Doubles) -> Doubles:
        gaps = (embeddings - self.centre) @ self.whiteners - self.means
        return np.asarray(softmax(self.offsets - np.square(gaps).sum(axis=2), axis=0).T)

    def graph(self) -> onnx.ModelProto:
        classes, features, _ = self.whiteners.shape
        return part(
            f"""
            head (float[kernels, {features}] embedding)
                => (float[kernels, {classes}] probabilities) {{
                centred = Sub(embedding, centre)
                whitened = MatMul(centred, whiteners)
                gaps = Sub(whitened, means)
                distances = ReduceSumSquare <keepdims = 0> (gaps, last_axis)
                by_class = Sub(offsets, distances)
                scores = Transpose(by_class)
                probabilities = Softmax(scores)
            }}""",
            centre=self.centre,
            whiteners=self.whiteners,
            means=self.means,
            offsets=self.offsets,
            last_axis=[2],
        )


def fit_quadratic(rows: Rows) -> QuadraticHead:
    """Friedman's regularised QDA, on the first principal components. One example is enough."""
    centre = rows.embeddings.mean(axis=0)
    axes = np.linalg.svd(rows.embeddings - centre, full_matrices=False).Vh[:_USUAL_COMPONENTS].T
    means = (rows.class_means() - centre) @ axes
    residuals = (rows.embeddings - centre) @ axes - means[rows.targets]
    pooled = residuals.T @ residuals / len(residuals)
    pooled += (1e-6 * pooled.trace() + 1e-12) * np.eye(len(pooled))
    covariances = [
        (own.T @ own + _POOLED_EXAMPLES * pooled) / (len(own) - 1 + _POOLED_EXAMPLES)
        for own in (residuals[rows.targets == target] for target in range(rows.classes))
    ]
    roots = np.linalg.cholesky(np.linalg.inv(covariances) / 2)
    offsets = np.linalg.slogdet(roots).logabsdet[:, None]
    return QuadraticHead(centre, axes @ roots, means[:, None] @ roots, offsets)


def _spread(features: Doubles) -> Doubles:
    return np.asarray(features.std(axis=0) + 1e-6)
