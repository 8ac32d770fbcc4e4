"""The region in which one class's examples lie, and how far outside it a kernel is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import onnx
from scipy.special import stdtrit

from beltsort.arrays import Doubles, Ints
from beltsort_training.axes import principal_axes
from beltsort_training.graphs import part
from beltsort_training.splits import folds

_FALSE_ALARMS = 0.001
"""The aim for a class's own kernels. Real tails are heavier than the fitted one."""
_FEWEST_DEGREES = 11
"""Below a dozen examples the limit stops widening, since it would soon let anything through."""
_WIDEST_FOR_FEW = 4
"""Nor does it then pass this many times the median distance, however odd one example is."""
_STRAY, _MOST_STRAYS = 6, 0.1
"""Examples at this many times the median distance, if that rare, are stones on the tray."""
_LARGEST_UNIT = 2 / 3
"""Without a unit this large, the rest are too few to give distances on the scale of the whole."""
_COMPONENTS = 24
_FOLDS, _FOLDS_FOR_MANY, _MANY = 20, 5, 60
_LEAST_RIDGE_SHARE, _LEAST_RIDGE = 1e-4, 1e-6


@dataclass(frozen=True, slots=True)
class Region:
    """An ellipsoid: long on its principal axes, and round across all others."""

    centre: Doubles
    """(features,)"""
    axes: Doubles
    """(features, components), scaled so that x - axes axes' x shrinks the ellipsoid to a ball."""
    radius: float

    def distances(self, points: Doubles) -> Doubles:
        offsets = points - self.centre
        whitened = offsets - offsets @ self.axes @ self.axes.T
        return np.asarray(np.linalg.norm(whitened, axis=1) / self.radius)


def regions_graph(
    regions: Sequence[Region], source: str, which: str, result: str
) -> onnx.ModelProto:
    """Each kernel's distance from the region that the port `which` picks for it."""
    return part(
        f"""
        distance (float[kernels, {len(regions[0].centre)}] {source}, int64[kernels] {which})
            => (float[kernels] {result}) {{
            centre = Gather(centres, {which})
            axes = Gather(all_axes, {which})
            radius = Gather(radii, {which})
            offset = Sub({source}, centre)
            offset_column = Unsqueeze(offset, last_axis)
            offset_row = Unsqueeze(offset, second_axis)
            along_axes = MatMul(offset_row, axes)
            along_column = Transpose <perm = [0, 2, 1]> (along_axes)
            usual = MatMul(axes, along_column)
            whitened = Sub(offset_column, usual)
            length = ReduceL2 <keepdims = 0> (whitened, last_axes)
            {result} = Div(length, radius)
        }}""",
        centres=[region.centre for region in regions],
        all_axes=[region.axes for region in regions],
        radii=[region.radius for region in regions],
        second_axis=[1],
        last_axis=[2],
        last_axes=[1, 2],
    )


def everywhere(features: int) -> Region:
    return Region(np.zeros(features), np.zeros((features, _COMPONENTS)), np.inf)


def fit_region(points: Doubles, units: Ints, slack: float = 1) -> Region:
    """Sized by the distances of examples that were left out: a fit flatters its own."""
    lopsided = np.bincount(units).max() >= _LARGEST_UNIT * len(units)
    apart = np.arange(len(units)) if lopsided else units
    count = _FOLDS if len(points) < _MANY else _FOLDS_FOR_MANY
    distances = np.zeros(len(points))
    for train, test in folds(np.zeros_like(apart), apart, count, seed=0):
        distances[test] = _ellipsoid(points[train]).distances(points[test])
    strays = distances > _STRAY * max(np.median(distances), 1)
    if 0 < strays.mean() <= _MOST_STRAYS:
        return fit_region(points[~strays], units[~strays], slack)
    region = _ellipsoid(points)
    return replace(region, radius=region.radius * _limit(distances) * slack)


def _ellipsoid(points: Doubles) -> Region:
    """Mahalanobis distance, with a ridge that is wider the fewer the examples."""
    centre = points.mean(axis=0)
    squares, directions = principal_axes(points - centre)
    variances = squares / max(len(points) - 1, 1)
    ridge = variances.sum() * max(len(points) ** -2, _LEAST_RIDGE_SHARE) + _LEAST_RIDGE
    shrinkage = 1 - np.sqrt(ridge / (variances + ridge))
    axes = (directions * np.sqrt(shrinkage))[:, :_COMPONENTS]
    return Region(centre, np.pad(axes, [(0, 0), (0, _COMPONENTS - axes.shape[1])]), ridge**0.5)


def _limit(distances: Doubles) -> float:
    """What the next kernel's distance will rarely pass. Student's t widens it for few examples."""
    count = len(distances)
    roots = np.cbrt(distances)  # Distances are skewed; their cube roots are nearly normal.
    reach = -stdtrit(max(count - 1, _FEWEST_DEGREES), _FALSE_ALARMS) * np.sqrt(1 + 1 / count)
    limit = (roots.mean() + reach * roots.std(ddof=min(count - 1, 1))) ** 3
    if count <= _FEWEST_DEGREES:
        limit = min(limit, _WIDEST_FOR_FEW * np.median(distances))
    return float(max(limit, 1))
