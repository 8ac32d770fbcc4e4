"""Tells objects from the belt by how far each pixel's look is from the belt's own.

A pixel with the belt's colour, somewhat darker or brighter, is still belt: a shadow, a stain,
wear. Anything else is an object, whether darker or brighter than the belt.
"""

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from beltsort.arrays import Floats, Ints

DARKEST, BRIGHTEST = 0.76, 1.3
"""The belt's own colour may be scaled by this much."""
FOLLOW = 1 / 512
"""How far each line of bare belt pulls the belt's look, so that it follows wear and the lamp."""
SEAM_LINES = 16
"""The belt's colour at another brightness, right across the view, is a seam for so many lines."""


@dataclass
class Belt:
    look: Floats
    """(channels, samples)"""
    tolerance: Floats
    """(samples,): how far a pixel of bare belt may be off its colour, as RMS reflectance."""
    _covered_lines: Ints = field(default_factory=lambda: np.zeros(1, np.int64))

    def contrast(self, looks: Floats, follow: float = FOLLOW) -> Floats:
        """(lines, samples): 0 on belt, else the distance from it over its brightness."""
        contrast = np.empty((len(looks), looks.shape[2]), np.float32)
        _scan(looks, self.look, self.tolerance, np.float32(follow), self._covered_lines, contrast)
        return contrast


@njit(cache=True)
def _scan(
    looks: Floats,
    belt: Floats,
    tolerance: Floats,
    follow: np.float32,
    covered_lines: Ints,
    contrasts: Floats,
) -> None:
    channels, samples = belt.shape
    sums = np.empty((3, samples), np.float32)
    for line in range(len(looks)):
        look, contrast = looks[line], contrasts[line]
        for s in range(samples):
            sums[0, s] = sums[1, s] = sums[2, s] = 0
        for channel in range(channels):
            for s in range(samples):
                sums[0, s] += look[channel, s] * look[channel, s]
                sums[1, s] += look[channel, s] * belt[channel, s]
                sums[2, s] += belt[channel, s] * belt[channel, s]
        covered = _compare(sums, tolerance, channels, DARKEST, BRIGHTEST, contrast)
        covered_lines[0] = covered_lines[0] + 1 if covered > 0.9 * samples else 0
        if 0 < covered_lines[0] <= SEAM_LINES:
            if _compare(sums, tolerance, channels, 0.1, 10.0, contrast) > 0.6 * samples:
                _compare(sums, tolerance, channels, DARKEST, BRIGHTEST, contrast)
            continue
        for channel in range(channels):
            for s in range(samples):
                step = follow * (look[channel, s] - belt[channel, s])
                belt[channel, s] += step if contrast[s] == 0 else np.float32(0)


@njit(cache=True, error_model="numpy")
def _compare(
    sums: Floats, tolerance: Floats, channels: int, darkest: float, brightest: float, out: Floats
) -> int:
    """Writes one line's contrast from its dot products with the belt; counts the covered pixels."""
    low, high, n = np.float32(darkest), np.float32(brightest), np.float32(channels)
    tiny, dim = np.float32(1e-12), np.float32(0.01)
    covered = 0
    for s in range(len(out)):
        own, shared, belt = sums[0, s], sums[1, s], sums[2, s]
        scale = min(max(shared / (belt + tiny), low), high)
        off_colour = own - scale * (shared + shared - scale * belt)
        is_belt = off_colour <= n * tolerance[s] * tolerance[s]
        distance = np.sqrt(max(own - shared - shared + belt, tiny) / (belt + n * dim * dim))
        out[s] = np.float32(0) if is_belt else distance
        covered += not is_belt
    return covered
