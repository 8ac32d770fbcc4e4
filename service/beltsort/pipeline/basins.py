"""A watershed, and the joining of its basins into ovals."""

import math

import numpy as np
from numba import njit

from beltsort.arrays import Ints, Mask


def watershed(relief: np.ndarray, mask: Mask) -> Ints:
    """Numbers each masked pixel, from 1, by the peak that it climbs to. Needs an empty margin."""
    height = np.where(mask, relief, -np.inf).astype(np.float32).ravel()
    pixels = np.flatnonzero(mask)
    peaks = _climb(height, pixels, mask.shape[1])
    labels = np.zeros(mask.size, np.int64)
    labels[pixels] = np.unique(peaks, return_inverse=True)[1] + 1
    return labels.reshape(mask.shape)


def join_basins(basins: Ints, solid: Mask, border_costs: np.ndarray, piece_cost: float) -> Ints:
    """Joins neighbouring basins, best first, while that lowers the total cost.

    A piece costs `piece_cost` plus the area by which its `solid` pixels miss being an ellipse.
    A border between pieces costs the `border_costs` along it, which may be negative.
    """
    count = int(basins.max()) + 1
    y, x = np.nonzero(solid)
    owner = basins[y, x]
    powers = (None, y, x, y * y, x * x, x * y)
    moments = np.stack([np.bincount(owner, power, count) for power in powers], axis=1)
    first, second, costs = _borders(basins, border_costs, count)
    joined: Ints = _join(moments, first, second, costs, piece_cost)[basins]
    return joined


def _borders(basins: Ints, costs: np.ndarray, count: int) -> tuple[Ints, Ints, np.ndarray]:
    """Each pair of neighbouring basins once, with the cost of the whole border between them."""
    labels, cost = basins.ravel(), costs.ravel()
    pixels = np.flatnonzero(labels)
    here, there = np.tile(pixels, 2), np.concatenate([pixels + 1, pixels + basins.shape[1]])
    crossing = (labels[there] > 0) & (labels[there] != labels[here])
    here, there = here[crossing], there[crossing]
    one, other = labels[here], labels[there]
    keys = np.minimum(one, other) * count + np.maximum(one, other)
    pairs, pair = np.unique(keys, return_inverse=True)
    totals = np.bincount(pair, (cost[here] + cost[there]) / 2).astype(np.float64)
    return pairs // count, pairs % count, totals


@njit(cache=True)
def _climb(height: np.ndarray, pixels: Ints, width: int) -> Ints:
    up = np.empty(len(height), np.int64)
    for pixel in pixels:
        best = pixel
        for row in range(pixel - width, pixel + width + 1, width):
            for other in range(row - 1, row + 2):
                # Ties go to the later pixel, so that a plateau drains one way.
                if height[other] > height[best] or (height[other] == height[best] and other > best):
                    best = other
        up[pixel] = best
    peaks = np.empty(len(pixels), np.int64)
    for i in range(len(pixels)):
        peak = pixels[i]
        while up[peak] != peak:
            peak = up[peak]
        peaks[i] = up[pixels[i]] = peak
    return peaks


@njit(cache=True)
def _join(
    moments: np.ndarray, first: Ints, second: Ints, costs: np.ndarray, piece_cost: float
) -> Ints:
    """The piece that each basin ends in. A border whose two sides are equal is gone."""
    piece = np.empty(len(moments), np.int64)
    border_to = np.empty(len(moments), np.int64)
    for basin in range(len(piece)):
        piece[basin] = basin
    gains, kept = np.empty(len(costs)), 0
    while True:
        best, best_gain = -1, 0.0
        for border in range(len(costs)):
            a, b = first[border], second[border]
            if a == b:
                continue
            if kept in (0, a, b):
                apart = _misfit(moments, a, 0) + _misfit(moments, b, 0) + piece_cost + costs[border]
                gains[border] = apart - _misfit(moments, a, b)
            if gains[border] > best_gain:
                best, best_gain = border, gains[border]
        if best < 0:
            return piece
        kept, gone = first[best], second[best]
        for power in range(moments.shape[1]):
            moments[kept, power] += moments[gone, power]
        for basin in range(len(piece)):
            piece[basin] = kept if piece[basin] == gone else piece[basin]
            border_to[basin] = -1
        for border in range(len(costs)):
            a, b = piece[first[border]], piece[second[border]]
            if a != b and (a == kept or b == kept):
                neighbour = a + b - kept
                if border_to[neighbour] < 0:
                    border_to[neighbour] = border
                else:
                    costs[border_to[neighbour]] += costs[border]
                    a = b
            first[border], second[border] = a, b


@njit(cache=True)
def _misfit(moments: np.ndarray, a: int, b: int) -> float:
    """How much larger than two basins together is the ellipse with their moments; basin 0 is empty.

    No shape packs its area more tightly than an ellipse, so only an ellipse gives 0.
    """
    area = moments[a, 0] + moments[b, 0]
    if area == 0:
        return 0.0
    y, x = (moments[a, 1] + moments[b, 1]) / area, (moments[a, 2] + moments[b, 2]) / area
    yy = (moments[a, 3] + moments[b, 3]) / area - y * y + 1 / 12
    xx = (moments[a, 4] + moments[b, 4]) / area - x * x + 1 / 12
    xy = (moments[a, 5] + moments[b, 5]) / area - x * y
    return float(4 * math.pi * math.sqrt(yy * xx - xy * xy) - area)
