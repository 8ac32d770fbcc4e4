"""The simulator's pixel loops. Each works on one line, (bands, samples).

Inner loops count from 0 over one row, with no branch, which is what lets them vectorise.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from beltsort.arrays import Floats

NOISE_OFFSETS = 2**18
"""Places in the noise pool at which a band's row may begin. The pool stays in the cache."""


@njit(cache=True, nogil=True)
def lay(reflectance: Floats, spectrum: Floats, brightness: Floats) -> None:
    """Fill a line with one `spectrum`, (bands,), at each sample's `brightness`."""
    for band in range(len(spectrum)):
        level = spectrum[band]
        for sample in range(len(brightness)):
            reflectance[band, sample] = level * brightness[sample]


@njit(cache=True, nogil=True, fastmath=True)
def paint(reflectance: Floats, first_sample: int, spectra: Floats, weights: Floats) -> None:
    """Put one line of a `Look` over what is there."""
    start = np.uint64(first_sample)  # unsigned, so that no index is checked for wrapping round
    for band in range(len(spectra)):
        body, depth, mottle = spectra[band, 0], spectra[band, 1], spectra[band, 2]
        speckle, patch, gloss = spectra[band, 3], spectra[band, 4], spectra[band, 5]
        for pixel in range(weights.shape[1]):
            sample = start + np.uint64(pixel)
            reflectance[band, sample] = (
                body * weights[0, pixel]
                + depth * weights[1, pixel]
                + mottle * weights[2, pixel]
                + speckle * weights[3, pixel]
                + patch * weights[4, pixel]
                + gloss * weights[5, pixel]
                + reflectance[band, sample] * weights[6, pixel]
            )


@njit(cache=True, nogil=True, fastmath=True)
def expose(
    counts: NDArray[np.uint16],
    reflectance: Floats,
    gain: NDArray[np.uint16],
    dark: NDArray[np.uint16],
    variance: Floats,
    noise: NDArray[np.int8],
    key: int,
    full_scale: int,
) -> None:
    """Counts with read and shot noise, whose `variance` is a constant and a share of the signal."""
    read, shot = variance[0], variance[1]
    zero, half, top = np.float32(0), np.float32(0.5), np.float32(full_scale)
    state = np.uint64(key)
    for band in range(counts.shape[0]):
        # Knuth's 64-bit congruential generator: its high bits choose each row's noise.
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        start = (state >> np.uint64(40)) % np.uint64(NOISE_OFFSETS)
        for sample in range(counts.shape[1]):
            signal = max(reflectance[band, sample] * np.float32(gain[band, sample]), zero)
            error = np.sqrt(read + shot * signal) * np.float32(noise[start + np.uint64(sample)])
            level = np.float32(dark[band, sample]) + signal + error + half
            counts[band, sample] = np.int32(min(level, top))
