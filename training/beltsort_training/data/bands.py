"""Chooses the run of bands that a model uses."""

import numpy as np

from beltsort.errors import TrainingError
from beltsort_training.data.dataset import Dataset

_NOISY = 3
"""A band is noisy at this many times the median band's noise."""
_HARMLESS = 0.002
"""Noise below this share of the signal's level is never worth losing a band for."""
_WINDOW = 5
"""The bands that are kept start and end with this many quiet ones in a row."""
_FEWEST_BANDS = 32
"""With fewer, neighbouring bands differ by signal, and noise cannot be told from it."""
_ENOUGH_KERNELS = 1000
"""To measure noise on. All of many would double the memory that training takes."""


def quiet_bands(data: Dataset) -> slice:
    """All but the noisy bands at either end, where sensor and lamp fade. At least half stay."""
    bands = len(data.wavelengths_nm)
    if bands < _FEWEST_BANDS:
        return slice(0, bands)
    some = data.examples[:: len(data.examples) // _ENOUGH_KERNELS + 1]
    spectra = np.concatenate([example.spectra[::4].copy() for example in some])
    # Spectra are smooth, so what varies in their second difference is noise.
    bends = np.diff(spectra, 2)
    noise = np.median(np.abs(bends - np.median(bends, axis=0)), axis=0)
    limit = max(_NOISY * np.median(noise), _HARMLESS * np.median(np.abs(spectra)))
    quiet = np.pad(noise <= limit, 1, mode="edge")
    runs = np.convolve(quiet, np.ones(_WINDOW), "valid") == _WINDOW
    first, last = int(runs.argmax()), int(runs[::-1].argmax())
    return slice(min(first, bands // 4), bands - min(last, bands // 4))


def bands_within(data: Dataset, low_nm: float, high_nm: float) -> slice:
    wavelengths = np.array(data.wavelengths_nm)
    inside = np.flatnonzero((wavelengths >= low_nm) & (wavelengths <= high_nm))
    if inside.size == 0:
        raise TrainingError(
            f"{data.source} has no band from {low_nm:g} to {high_nm:g} nm: "
            f"choose a range within {wavelengths[0]:g} to {wavelengths[-1]:g} nm"
        )
    return slice(inside[0], inside[-1] + 1)
