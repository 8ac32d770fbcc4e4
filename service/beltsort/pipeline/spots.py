"""How each bin of a kernel differs from the rest of it. Every model's novelty reads this."""

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats

FLAT = 1e-8
"""Added to a variance, so that a flat spectrum divides by something."""


def deviations(spectra: Floats, weights: Floats) -> NDArray[np.float64]:
    """(bins, bands): how each bin's standard normal variate differs from its kernel's mean one."""
    centred = spectra - spectra.mean(axis=1, keepdims=True, dtype=float)
    shapes = centred / np.sqrt(np.square(centred).mean(axis=1, keepdims=True) + FLAT)
    return np.asarray(shapes - weights @ shapes)


def oddness(cube: Floats, mask: Floats) -> Floats:
    """(lines, samples): the size of each bin's deviation, and NaN outside the kernel.

    A bin of few pixels is noisy, and counts for less.
    """
    covered, sizes = mask[mask > 0], np.full(mask.shape, np.nan, np.float32)
    each = deviations(cube[mask > 0], covered / covered.sum())
    sizes[mask > 0] = np.sqrt(np.square(each).mean(axis=1) * covered)
    return sizes
