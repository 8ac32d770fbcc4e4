"""Linear discriminants for a row of ridges, all from one decomposition."""

from dataclasses import replace

import numpy as np

from beltsort_training.axes import principal_axes
from beltsort_training.methods.heads import LinearHead, divided, nearest_mean
from beltsort_training.methods.method import Rows

RIDGES = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
"""Added to the diagonal of the pooled correlation."""


def fit_discriminants(rows: Rows) -> list[LinearHead]:
    """One for each of `RIDGES`, scaled so that its scores have a variance of 1.

    The mean of a few examples carries their noise, which puts it too far from every new kernel:
    by a kernel's usual squared distance from its own class, over the class's count. Plain LDA
    therefore misses the rare classes. That amount is measured here, and given back.
    """
    means, counts = rows.class_means(), np.bincount(rows.targets)
    residuals = rows.embeddings - means[rows.targets]
    freedom = max(len(residuals) - rows.classes, 1)
    scale = np.sqrt(np.square(residuals).sum(axis=0) / freedom)
    scale += 1e-4 * rows.embeddings.std(axis=0) + 1e-6
    squares, axes = principal_axes(residuals / scale)
    variances = squares / freedom
    own = counts[rows.targets]
    along_axes = np.square(residuals / scale @ axes) * (own / (own - 1).clip(1))[:, None]
    along_axes = along_axes[own > 1]
    heads = []
    for ridge in RIDGES:
        offsets = (means - means.mean(axis=0)) / scale
        head = nearest_mean(means, divided(offsets, variances, axes, ridge) / scale)
        # Sherman and Morrison give each example's distance under a fit that left it out.
        fitted = along_axes @ (1 / (variances + ridge))
        usual = np.median(fitted / (1 - fitted / freedom).clip(1e-9)) if len(fitted) else 0
        spread = float(np.sqrt(rows.weights @ head.scores(rows.embeddings).var(axis=1))) + 1e-9
        heads.append(replace(head, offsets=head.offsets + usual / counts / 2).scaled(1 / spread))
    return heads
