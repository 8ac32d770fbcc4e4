"""Novelty, for every method: how unlike the class that it was taken for is this kernel?

It reads the mean spectrum itself, since an encoder is trained to discard whatever does not tell
the known classes apart. And it asks only of the likeliest class, so that however varied the
rejected classes are, a kernel taken for a good one must look like a good one.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx
from scipy import stats

from beltsort_training.data.dataset import Dataset, Doubles, Example
from beltsort_training.graphs import part
from beltsort_training.preprocessing import mean_spectra
from beltsort_training.splits import folds

THRESHOLD = 1.0
"""Distances are given as multiples of the limit that the training data set."""
FEWEST_EXAMPLES = 3
"""A class with fewer borrows the spread of the commonest accepted one."""
_FALSE_ALARMS = 0.001
"""The aim for a class's own kernels. Real tails are heavier than the fitted one."""
_FEWEST_DEGREES = 11
"""Below a dozen examples the limit stops widening, since it would soon let anything through."""
_STRAY, _MOST_STRAYS = 6, 0.1
"""Examples at this many times the median distance, if that rare, are stones on the tray."""
_BRIGHTNESS_WEIGHT = 0.1
"""Light and shade vary far more than chemistry does, and would drown it at full weight."""
_COMPONENTS, _FOLDS = 24, 20
_LEAST_RIDGE_SHARE, _LEAST_RIDGE, _BLACK = 1e-4, 1e-6, 1e-9


@dataclass(frozen=True, slots=True)
class _Region:
    """An ellipsoid round one class: long on its principal axes, and round across all others."""

    centre: Doubles
    """(bands + 1,)"""
    axes: Doubles
    """(bands + 1, components), scaled so that x - axes axes' x shrinks the ellipsoid to a ball."""
    radius: float

    def distances(self, looks: Doubles) -> Doubles:
        offsets = looks - self.centre
        whitened = offsets - offsets @ self.axes @ self.axes.T
        return np.asarray(np.linalg.norm(whitened, axis=1) / self.radius)


@dataclass(frozen=True, slots=True)
class Novelty:
    regions: Sequence[_Region]
    """One for each class."""

    def measure(self, examples: Sequence[Example], probabilities: Doubles) -> Doubles:
        """(kernels,)"""
        looks = _looks(examples)
        distances = np.array([region.distances(looks) for region in self.regions])
        return np.asarray(distances[probabilities.argmax(axis=1), np.arange(len(looks))])

    def graph(self) -> onnx.ModelProto:
        return part(
            f"""
            novelty (
                float[kernels, {len(self.regions[0].centre) - 1}] mean_spectrum,
                float[kernels, {len(self.regions)}] probabilities
            ) => (float[kernels] novelty) {{
                norm = ReduceL2(mean_spectrum, second_axis)
                length = Add(norm, black)
                direction = Div(mean_spectrum, length)
                log_length = Log(length)
                brightness = Mul(log_length, brightness_weight)
                look = Concat <axis = 1> (direction, brightness)
                likeliest = ArgMax <axis = 1, keepdims = 0> (probabilities)
                centre = Gather(centres, likeliest)
                axes = Gather(all_axes, likeliest)
                radius = Gather(radii, likeliest)
                offset = Sub(look, centre)
                offset_row = Unsqueeze(offset, second_axis)
                along_axes = MatMul(offset_row, axes)
                axis_rows = Transpose <perm = [0, 2, 1]> (axes)
                usual = MatMul(along_axes, axis_rows)
                whitened = Sub(offset_row, usual)
                distance = ReduceL2 <keepdims = 0> (whitened, last_axes)
                novelty = Div(distance, radius)
            }}""",
            centres=[region.centre for region in self.regions],
            all_axes=[region.axes for region in self.regions],
            radii=[region.radius for region in self.regions],
            black=_BLACK,
            brightness_weight=_BRIGHTNESS_WEIGHT,
            second_axis=[1],
            last_axes=[1, 2],
        )


def fit_novelty(data: Dataset, accept: Collection[str]) -> Novelty:
    own = {
        label: data.subset(np.flatnonzero(data.targets == n))
        for n, label in enumerate(data.classes)
    }
    lender = _fit_region(max((own[label] for label in accept), key=lambda its: len(its.examples)))
    return Novelty(
        [
            _fit_region(its)
            if len(its.examples) >= FEWEST_EXAMPLES
            else replace(lender, centre=_looks(its.examples).mean(axis=0))
            for its in own.values()
        ]
    )


def _looks(examples: Sequence[Example]) -> Doubles:
    """(kernels, bands + 1): each mean spectrum's direction, then its brightness."""
    spectra = mean_spectra(examples)
    lengths = np.linalg.norm(spectra, axis=1, keepdims=True) + _BLACK
    return np.hstack([spectra / lengths, _BRIGHTNESS_WEIGHT * np.log(lengths)])


def _fit_region(one_class: Dataset) -> _Region:
    """Sized by the distances of examples that were left out: a fit flatters its own."""
    looks = _looks(one_class.examples)
    distances = np.zeros(len(looks))
    for train, test in folds(one_class, _FOLDS, seed=0):
        distances[test] = _ellipsoid(looks[train]).distances(looks[test])
    strays = distances > _STRAY * max(np.median(distances), 1)
    if 0 < strays.mean() <= _MOST_STRAYS:
        return _fit_region(one_class.subset(np.flatnonzero(~strays)))
    region = _ellipsoid(looks)
    return replace(region, radius=region.radius * _limit(distances))


def _ellipsoid(looks: Doubles) -> _Region:
    """Mahalanobis distance, with a ridge that is wider the fewer the examples."""
    centre = looks.mean(axis=0)
    _, lengths, directions = np.linalg.svd(looks - centre, full_matrices=False)
    variances = lengths**2 / max(len(looks) - 1, 1)
    ridge = variances.sum() * max(len(looks) ** -2, _LEAST_RIDGE_SHARE) + _LEAST_RIDGE
    shrinkage = 1 - np.sqrt(ridge / (variances + ridge))
    axes = (directions.T * np.sqrt(shrinkage))[:, :_COMPONENTS]
    return _Region(centre, np.pad(axes, [(0, 0), (0, _COMPONENTS - axes.shape[1])]), ridge**0.5)


def _limit(distances: Doubles) -> float:
    """What the next kernel's distance will rarely pass. Student's t widens it for few examples."""
    count = len(distances)
    roots = np.cbrt(distances)  # Distances are skewed; their cube roots are nearly normal.
    reach = stats.t.isf(_FALSE_ALARMS, max(count - 1, _FEWEST_DEGREES)) * np.sqrt(1 + 1 / count)
    return float(max((roots.mean() + reach * roots.std(ddof=min(count - 1, 1))) ** 3, 1))
