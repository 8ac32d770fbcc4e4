"""Tells objects from the belt by how far each pixel's look is from the belt's own.

A pixel with the belt's colour, somewhat darker or brighter, is still belt: a shadow, a stain,
wear. Anything else is an object, whether darker or brighter than the belt.
"""

from dataclasses import dataclass, field

import numpy as np
from numba import njit

from beltsort.arrays import Floats, Ints
from beltsort.pipeline.probe import BRIGHTEST

UNSEEN = -1.0
"""In place of a contrast, where nothing can be told."""
FOLLOW = 1 / 512
"""How far each line of bare belt pulls the belt's look, so that it follows wear and the lamp."""
SEAM_LINES = 16
"""The belt's colour at another brightness, right across the view, is a seam for so many lines."""
BLACK = 0.1
"""A line this much darker than the belt is no seam: the camera saw nothing."""
_RIGHT_ACROSS = 0.97


@dataclass
class Belt:
    look: Floats
    """(channels, samples)"""
    tolerance: Floats
    """(samples,): how far a pixel of bare belt may be off its colour, as RMS reflectance."""
    leeway: float
    """Bare belt may be this many times brighter or darker than its look."""
    bare: Floats
    """(samples,): the contrast of no object. It is 0, or `UNSEEN` where a rail may hide one."""
    _odd_lines: Ints = field(default_factory=lambda: np.zeros(1, np.int64))

    def scan(self, looks: Floats) -> tuple[Floats, list[int]]:
        """Each pixel's contrast, (lines, samples), and the lines that show nothing at all.

        An object's contrast is its distance from the belt's look, over the belt's brightness.
        """
        contrast = np.empty((len(looks), looks.shape[2]), np.float32)
        blind = _scan(looks, *self._rule, self._odd_lines, True, contrast)
        return contrast, np.flatnonzero(contrast.max(axis=1) < 0).tolist() if blind else []

    def matches(self, looks: Floats) -> np.ndarray:
        """(lines, samples): what is plainly belt, seams aside. This teaches it nothing."""
        contrast = np.empty((len(looks), looks.shape[2]), np.float32)
        _scan(looks, *self._rule, self._odd_lines, False, contrast)
        return contrast <= 0

    @property
    def _rule(self) -> tuple[Floats, Floats, float, Floats]:
        return self.look, self.tolerance, self.leeway, self.bare


@njit(cache=True, nogil=True)
def _scan(
    looks: Floats,
    belt: Floats,
    tolerance: Floats,
    leeway: float,
    bare: Floats,
    odd_lines: Ints,
    in_order: bool,
    contrasts: Floats,
) -> int:
    channels, samples = belt.shape
    sums, strict = np.empty((3, samples), np.float32), np.empty(samples, np.float32)
    blind = 0
    for line in range(len(looks)):
        look, contrast = looks[line], contrasts[line]
        for s in range(samples):
            sums[0, s] = sums[1, s] = sums[2, s] = 0
        for channel in range(channels):
            for s in range(samples):
                sums[0, s] += look[channel, s] * look[channel, s]
                sums[1, s] += look[channel, s] * belt[channel, s]
                sums[2, s] += belt[channel, s] * belt[channel, s]
        covered = _compare(sums, channels, tolerance, 1.0, leeway, bare, contrast)
        if not in_order:
            continue
        if covered > 0.2:
            covered = _compare(sums, channels, tolerance, 1.0, 1.1, bare, strict)
        odd_lines[0] = odd_lines[0] + 1 if covered > _RIGHT_ACROSS else 0
        if not odd_lines[0]:
            for channel in range(channels):
                for s in range(samples):
                    step = np.float32(FOLLOW) * (look[channel, s] - belt[channel, s])
                    belt[channel, s] += step if contrast[s] <= 0 else np.float32(0)
            continue
        scale = _median_scale(sums)
        if scale < BLACK or _is_missing(sums, channels):
            blind += 1
            for s in range(samples):
                contrast[s] = UNSEEN
        elif odd_lines[0] <= SEAM_LINES:
            is_seam = _compare(sums, channels, tolerance, scale, leeway, bare, strict) < 0.6
            _compare(sums, channels, tolerance, scale if is_seam else 1.0, leeway, bare, contrast)
    return blind


@njit(cache=True, error_model="numpy")
def _compare(
    sums: Floats,
    channels: int,
    tolerance: Floats,
    brightness: float,
    leeway: float,
    bare: Floats,
    out: Floats,
) -> float:
    """Writes a line's contrast from its dot products with the belt; gives the share not bare."""
    low, high = np.float32(brightness / leeway), np.float32(brightness * leeway)
    n, tiny, dim = np.float32(channels), np.float32(1e-12), np.float32(0.01)
    covered = 0
    for s in range(len(out)):
        own, shared, belt = sums[0, s], sums[1, s], sums[2, s]
        scale = min(max(shared / (belt + tiny), low), high)
        off_colour = own - scale * (shared + shared - scale * belt)
        distance = np.sqrt(max(own - shared - shared + belt, tiny) / (belt + n * dim * dim))
        out[s] = bare[s] if off_colour <= n * tolerance[s] * tolerance[s] else distance
        covered += out[s] != 0
    return covered / len(out)


@njit(cache=True)
def _median_scale(sums: Floats) -> float:
    """How many times as bright as the belt the line is, found by bisection."""
    low, high = 0.0, 16.0
    for _ in range(12):
        middle, brighter = (low + high) / 2, 0
        for s in range(sums.shape[1]):
            brighter += sums[1, s] >= middle * sums[2, s]
        low, high = (middle, high) if 2 * brighter > sums.shape[1] else (low, middle)
    return low


@njit(cache=True)
def _is_missing(sums: Floats, channels: int) -> bool:
    missing = 0
    for s in range(sums.shape[1]):
        missing += sums[0, s] >= channels * BRIGHTEST**2
    return bool(missing > _RIGHT_ACROSS * sums.shape[1])
