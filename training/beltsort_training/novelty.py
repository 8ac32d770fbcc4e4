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

from beltsort.arrays import Ints
from beltsort_training.data.dataset import Dataset, Doubles, Example
from beltsort_training.graphs import part
from beltsort_training.preprocessing import mean_spectra
from beltsort_training.splits import folds

THRESHOLD = 1.0
"""Distances are given as multiples of the limit that the training data set."""
FEWEST_EXAMPLES = 3
"""With fewer, a class's spread cannot be measured."""
_FALSE_ALARMS = 0.002
"""The aim for a class's own kernels; real tails are heavier than the fitted one."""
_COMPONENTS = 24
_FOLDS = 20
_FLOOR = 1e-4


@dataclass(frozen=True, slots=True)
class _Region:
    """An ellipsoid round one class: long on its principal axes, and round across all others."""

    centre: Doubles
    """(bands,)"""
    axes: Doubles
    """(bands, components), scaled so that x - axes axes' x shrinks the ellipsoid to a ball."""
    radius: float

    def distances(self, spectra: Doubles) -> Doubles:
        offsets = spectra - self.centre
        whitened = offsets - offsets @ self.axes @ self.axes.T
        return np.asarray(np.linalg.norm(whitened, axis=1) / self.radius)


@dataclass(frozen=True, slots=True)
class Novelty:
    regions: Sequence[_Region]
    """One for each class."""

    def measure(self, examples: Sequence[Example], probabilities: Doubles) -> Doubles:
        """(kernels,)"""
        spectra = mean_spectra(examples)
        distances = np.array([region.distances(spectra) for region in self.regions])
        return np.asarray(distances[probabilities.argmax(axis=1), np.arange(len(spectra))])

    def graph(self) -> onnx.ModelProto:
        return part(
            f"""
            novelty (
                float[kernels, {len(self.regions[0].centre)}] mean_spectrum,
                float[kernels, {len(self.regions)}] probabilities
            ) => (float[kernels] novelty) {{
                likeliest = ArgMax <axis = 1, keepdims = 0> (probabilities)
                centre = Gather(centres, likeliest)
                axes = Gather(all_axes, likeliest)
                radius = Gather(radii, likeliest)
                offset = Sub(mean_spectrum, centre)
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
            second_axis=[1],
            last_axes=[1, 2],
        )


def fit_novelty(data: Dataset, accept: Collection[str]) -> Novelty:
    spectra, targets = mean_spectra(data.examples), data.targets
    members = {label: np.flatnonzero(targets == n) for n, label in enumerate(data.classes)}
    model_class = max(accept, key=lambda label: len(members[label]))
    regions = {
        label: _fit_region(spectra[own], folds(data.subset(own), _FOLDS, seed=0))
        for label, own in members.items()
        if len(own) >= FEWEST_EXAMPLES or label == model_class
    }
    # A class with too few examples borrows the spread of the commonest accepted one.
    for label in members.keys() - regions.keys():
        regions[label] = replace(regions[model_class], centre=spectra[members[label]].mean(axis=0))
    return Novelty([regions[label] for label in data.classes])


def _fit_region(spectra: Doubles, splits: Sequence[tuple[Ints, Ints]]) -> _Region:
    """Sized by the distances of kernels that were left out: a fit flatters its own."""
    distances = [_ellipsoid(spectra[train]).distances(spectra[test]) for train, test in splits]
    region = _ellipsoid(spectra)
    limit = _limit(np.concatenate(distances)) if splits else 1
    return replace(region, radius=region.radius * limit)


def _ellipsoid(spectra: Doubles) -> _Region:
    """Mahalanobis distance, with a ridge that is wider the fewer the examples."""
    centre = spectra.mean(axis=0)
    _, lengths, directions = np.linalg.svd(spectra - centre, full_matrices=False)
    variances = lengths**2 / max(len(spectra) - 1, 1)
    ridge = variances.sum() * max(len(spectra) ** -2, _FLOOR) + 1e-6 * (centre @ centre) + 1e-12
    shrinkage = 1 - np.sqrt(ridge / (variances + ridge))
    axes = (directions.T * np.sqrt(shrinkage))[:, :_COMPONENTS]
    return _Region(centre, np.pad(axes, [(0, 0), (0, _COMPONENTS - axes.shape[1])]), ridge**0.5)


def _limit(distances: Doubles) -> float:
    """What the next kernel's distance will rarely pass. Student's t widens it for few examples."""
    count = len(distances)
    roots = np.cbrt(distances)
    reach = stats.t.isf(_FALSE_ALARMS, count - 1) * np.sqrt(1 + 1 / count)
    return float(max((roots.mean() + reach * roots.std(ddof=1)) ** 3, 1.0))
