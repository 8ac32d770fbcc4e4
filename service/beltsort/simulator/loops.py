"""The simulator's pixel loops. One band of one line is laid, painted and exposed at a time.

That row stays in the fastest cache. Inner loops count from 0 with no branch, and index with
unsigned numbers, which Numba need not check for wrapping round: that lets them vectorise.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from beltsort.arrays import Floats, Ints

NOISE_OFFSETS = 2**18
"""Places in the noise pool at which a band's row may begin. The pool stays in the cache."""
RUN_PX = 16
"""Looks are padded to a multiple of this width, which the processor paints in whole vectors."""


class View(NamedTuple):
    """What lies under the camera during a few lines."""

    spectrum: Floats
    """(bands,): the background's."""
    brightness: Floats
    """(lines, samples): the background's."""
    places: Ints
    """Each object's first line, stop line, first sample, width, and first column of `weights`."""
    spectra: Floats
    """(objects, bands, terms)"""
    weights: Floats
    """(lines, terms + 1, columns): the objects' looks, side by side."""


class Response(NamedTuple):
    gain: NDArray[np.uint16]
    dark: NDArray[np.uint16]
    noise: NDArray[np.int8]
    read_variance: float
    shot_variance: float
    """For each count of signal."""
    full_scale: float


@njit(cache=True, nogil=True, fastmath=True)
def render(
    counts: NDArray[np.uint16], view: View, optics: Floats, response: Response, keys: Ints
) -> None:
    """Fills (lines, bands, samples). `optics` spreads and dims the light; `keys` seed the noise."""
    lines, bands, samples = counts.shape
    row, seen = np.zeros(samples + RUN_PX, np.float32), np.empty(samples, np.float32)
    is_plain = len(optics) == 1 and optics[0] == 1
    for line in range(lines):
        state, brightness, weights = (
            np.uint64(keys[line]),
            view.brightness[line],
            view.weights[line],
        )
        places = view.places
        in_view = np.flatnonzero((places[:, 0] <= line) & (line < places[:, 1]))
        for band in range(bands):
            level = view.spectrum[band]
            for sample in range(samples):
                row[sample] = level * brightness[sample]
            for i in in_view:
                _paint(row, places, view.spectra, weights, i, band)
            if not is_plain:
                _spread(row, optics, seen)
            # Knuth's 64-bit congruential generator: its high bits choose each row's noise.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            start = (state >> np.uint64(40)) % np.uint64(NOISE_OFFSETS)
            _expose(counts, line, band, row, response, start)


@njit(inline="always")
def _paint(
    row: Floats, places: Ints, spectra: Floats, weights: Floats, i: np.intp, band: int
) -> None:
    left, column = np.uint64(places[i, 2]), np.uint64(places[i, 4])
    body, depth, mottle = spectra[i, band, 0], spectra[i, band, 1], spectra[i, band, 2]
    speckle, patch, gloss = spectra[i, band, 3], spectra[i, band, 4], spectra[i, band, 5]
    for x in range(np.uint64(places[i, 3])):
        row[left + x] = (
            body * weights[0, column + x]
            + depth * weights[1, column + x]
            + mottle * weights[2, column + x]
            + speckle * weights[3, column + x]
            + patch * weights[4, column + x]
            + gloss * weights[5, column + x]
            + row[left + x] * weights[6, column + x]
        )


@njit(cache=True, fastmath=True)
def _spread(row: Floats, optics: Floats, seen: Floats) -> None:
    samples, reach = len(seen), len(optics) // 2
    for sample in range(samples):
        seen[sample] = 0
    for tap in range(len(optics)):
        for sample in range(samples):
            seen[sample] += optics[tap] * row[min(max(sample + tap - reach, 0), samples - 1)]
    for sample in range(samples):
        row[sample] = seen[sample]


@njit(inline="always")
def _expose(
    counts: NDArray[np.uint16],
    line: int,
    band: int,
    row: Floats,
    response: Response,
    start: np.uint64,
) -> None:
    gain, dark, noise = response.gain, response.dark, response.noise
    read, shot = np.float32(response.read_variance), np.float32(response.shot_variance)
    zero, half, top = np.float32(0), np.float32(0.5), np.float32(response.full_scale)
    for sample in range(counts.shape[2]):
        signal = max(row[sample] * np.float32(gain[band, sample]), zero)
        error = np.sqrt(read + shot * signal) * np.float32(noise[start + np.uint64(sample)])
        level = np.float32(dark[band, sample]) + signal + error + half
        counts[line, band, sample] = np.int32(min(level, top))
