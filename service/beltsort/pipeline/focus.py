"""What one raw line says of the lens and the exposure. It needs no references."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from beltsort.arrays import Floats
from beltsort.wire import Counts

EDGE_SAMPLES = 12
"""An edge's whole rise is looked for this far to either side of its steepest point."""
LEAST_RISE = 0.03
"""Of full scale. Below it, an edge cannot be told from the sensor's own pattern."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Picture:
    level: float
    """The share of full scale that the brightest hundredth of the line reaches."""
    saturated: float
    """The share of the line's elements at full scale. A few hot ones always are."""
    sharpness: float | None
    """The share of an edge's rise that takes one sample, at the sharpest. None without an edge."""
    profile: tuple[float, ...]
    """For each sample, its middle band's share of full scale."""


def picture_of(line: Counts, full_scale: float) -> Picture:
    """`line` is (bands, samples)."""
    # Medians, so that neither bad elements nor a dead column pass for an edge.
    profile = (np.median(line, axis=0) / full_scale).astype(np.float32)
    profile = np.median(sliding_window_view(np.pad(profile, 1, "edge"), 3), axis=1)
    return Picture(
        level=round(min(float(np.percentile(line, 99)) / full_scale, 1), 3),
        saturated=round(float(np.mean(line >= full_scale)), 4),
        sharpness=_sharpness(profile),
        profile=tuple(round(value, 3) for value in profile.tolist()),
    )


def _sharpness(profile: Floats) -> float | None:
    """A ratio, so that it changes with the lens but not with the light or with what is in view."""
    steps = np.abs(np.diff(profile))
    around = sliding_window_view(np.pad(profile, EDGE_SAMPLES, "edge"), 2 * EDGE_SAMPLES + 2)
    rises = np.ptp(around, axis=1)
    edges = rises >= max(LEAST_RISE, float(rises.max(initial=0)) / 2)
    return round(float((steps[edges] / rises[edges]).max()), 3) if edges.any() else None
