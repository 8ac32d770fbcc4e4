"""Reads the few bands that tell kernels from the belt, so that empty belt costs almost nothing."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from beltsort.arrays import Floats, Ints, Lines
from beltsort.pipeline.calibration import Calibration

CHANNELS = 6
BRIGHTEST = 4.0
"""A glint or a missing value reads as this reflectance."""


def mask_wavelengths(camera_nm: Sequence[float]) -> tuple[float, ...]:
    """Wavelengths spread over the camera's range, clear of its noisy ends."""
    bands = np.linspace(0.18, 0.86, CHANNELS) * (len(camera_nm) - 1)
    return tuple(camera_nm[band] for band in np.unique(np.rint(bands).astype(int)))


def colour_wavelengths(camera_nm: Sequence[float]) -> tuple[float, float, float]:
    """Short wavelengths are blue, long ones red."""
    spread = mask_wavelengths(camera_nm)
    return spread[0], spread[len(spread) // 2], spread[-1]


def nearest_bands(camera_nm: Sequence[float], wavelengths_nm: Sequence[float]) -> Ints:
    """(wavelengths, bands): the camera's bands, nearest first."""
    distance = np.abs(np.subtract.outer(wavelengths_nm, camera_nm))
    return np.argsort(distance.round(3), axis=1, kind="stable")


class Probe:
    """Gives each pixel's look: a channel for each wavelength, the mean of its two nearest bands."""

    def __init__(self, calibration: Calibration, wavelengths_nm: Sequence[float]) -> None:
        nearest = nearest_bands(calibration.wavelengths_nm, wavelengths_nm)
        self._bands = np.ascontiguousarray(nearest[:, :2])
        self._calibration = calibration
        self._detours = _plan_detours(calibration, nearest)

    def __call__(self, lines: Lines) -> Floats:
        """(lines, bands, samples) to (lines, channels, samples)."""
        dark, gain = self._calibration.dark, self._calibration.gain
        if lines.shape[1:] != dark.shape:
            raise self._calibration.misfit(lines)
        looks = np.empty((len(lines), len(self._bands), lines.shape[2]), np.float32)
        _read(lines, dark, gain, self._bands, self._detours, looks)
        return looks


def _plan_detours(calibration: Calibration, nearest: Ints) -> Ints:
    """Rows of (channel, sample, band to read, sample to read), where a usual element is bad."""
    good, live = calibration.good, np.flatnonzero(calibration.live)
    channel, sample = np.nonzero(~good[nearest[:, :2]].all(axis=1))
    source = live[np.abs(sample[:, None] - live).argmin(axis=1)]
    band = nearest[channel, good[nearest[channel], source[:, None]].argmax(axis=1)]
    return np.stack([channel, sample, band, source], axis=1)


@njit(cache=True, nogil=True)
def _read(
    lines: Lines, dark: Floats, gain: Floats, bands: Ints, detours: Ints, looks: Floats
) -> None:
    samples = lines.shape[2]
    brightest = np.float32(BRIGHTEST)
    for line in range(len(lines)):
        raw, look = lines[line], looks[line]
        for channel in range(len(bands)):
            first, last = bands[channel, 0], bands[channel, -1]
            for s in range(samples):
                one = (np.float32(raw[first, s]) - dark[first, s]) * gain[first, s]
                other = (np.float32(raw[last, s]) - dark[last, s]) * gain[last, s]
                value = (one + other) * np.float32(0.5)
                look[channel, s] = value if value < brightest else brightest
        for i in range(len(detours)):
            band, s = detours[i, 2], detours[i, 3]
            value = (np.float32(raw[band, s]) - dark[band, s]) * gain[band, s]
            look[detours[i, 0], detours[i, 1]] = value if value < brightest else brightest
