"""Turns a kernel's raw pixels into the calibrated, binned cube that a model takes."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numba import njit

from beltsort.arrays import Floats, Lines, Mask
from beltsort.model.card import Sampling
from beltsort.pipeline.calibration import Calibration, Repairs
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.wavelengths import Resampler

MAX_GLINT = 0.05
"""Saturated pixels are left out. With more than this share of them, the kernel was not seen."""
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Sample(NamedTuple):
    cube: Floats
    """(lines, samples, bands): each bin's mean reflectance over the kernel's pixels, or 0."""
    mask: Floats
    """(lines, samples): the share of each bin that those pixels fill."""
    saturated: bool


class Sampler:
    def __init__(
        self, calibration: Calibration, wavelengths_nm: Sequence[float], sampling: Sampling
    ) -> None:
        self._calibration = calibration
        self._resample = Resampler(calibration.wavelengths_nm, wavelengths_nm)
        self._bin_px = sampling.bin_px
        # A repair may lean on bands beyond the model's.
        bands, repairs = self._resample.bands, calibration.repairs
        needed = (bands.start <= repairs.band) & (repairs.band < bands.stop)
        self._repairs = Repairs._make(column[needed] for column in repairs)
        self._first_band = int(repairs.below[needed].min(initial=bands.start))
        self._stop_band = int(repairs.above[needed].max(initial=bands.stop - 1)) + 1

    def sample(self, kernel: Kernel) -> Sample:
        place, calibration = kernel.place, self._calibration
        pixels = _inside(kernel.mask) & calibration.live[place.first_sample : place.last_sample + 1]
        sums, glints = self._add_up(kernel, pixels)
        glint_px = np.count_nonzero(glints)
        saturated = glint_px > MAX_GLINT * np.count_nonzero(pixels)
        if glint_px:
            pixels &= ~glints
            sums, _ = self._add_up(kernel, pixels)
        bins = len(sums), -(-pixels.shape[1] // self._bin_px)
        cube = np.zeros((*bins, len(calibration.dark)), np.float32)
        mask = np.zeros(bins, np.float32)
        _calibrate(
            sums, pixels, place.first_sample, self._first_band, self._bin_px,
            calibration.dark, calibration.gain, self._repairs, cube, mask,
        )  # fmt: skip
        return Sample(self._resample(cube), mask, bool(saturated))

    def _add_up(self, kernel: Kernel, pixels: Mask) -> tuple[Floats, Mask]:
        """Raw sums down each bin's lines, (bin rows, bands, samples), and the saturated pixels.

        Calibration is linear, so it can wait until the lines are added up.
        """
        place, (height, width) = kernel.place, pixels.shape
        rows, bands = -(-height // self._bin_px), self._stop_band - self._first_band
        sums = np.zeros((rows, bands, width), np.float32)
        glints = np.zeros_like(pixels)
        for first_line, lines in kernel.blocks:
            _add_lines(
                lines, place.first_line - first_line, place.first_sample, self._first_band,
                self._bin_px, pixels, self._calibration.ceiling, sums, glints,
            )  # fmt: skip
        return sums, glints


def _inside(mask: Mask) -> Mask:
    """The outline's pixels are part belt or part neighbour; only a sliver needs them."""
    inner = cv2.erode(mask.view(np.uint8), _CROSS, borderValue=(0,)).view(np.bool_)
    return inner if 3 * np.count_nonzero(inner) >= np.count_nonzero(mask) else mask


@njit(cache=True)
def _add_lines(
    lines: Lines,
    top: int,
    left: int,
    first_band: int,
    bin_px: int,
    pixels: Mask,
    ceiling: Floats,
    sums: Floats,
    glints: Mask,
) -> None:
    height, width = pixels.shape
    # Unsigned indices spare Numba its check for negative ones, and the loop then vectorises.
    band_0, sample_0 = np.uint64(first_band), np.uint64(left)
    for y in range(max(0, -top), min(height, len(lines) - top)):
        raw, wanted, glint, total = lines[top + y], pixels[y], glints[y], sums[y // bin_px]
        for band in range(np.uint64(len(total))):
            for x in range(np.uint64(width)):
                value = np.float32(raw[band_0 + band, sample_0 + x])
                total[band, x] += value if wanted[x] else np.float32(0)
                glint[x] |= wanted[x] & (value >= ceiling[band_0 + band, sample_0 + x])


@njit(cache=True)
def _calibrate(
    sums: Floats,
    pixels: Mask,
    left: int,
    first_band: int,
    bin_px: int,
    dark: Floats,
    gain: Floats,
    repairs: Repairs,
    cube: Floats,
    mask: Floats,
) -> None:
    """Calibrates and repairs `sums` in place, then averages them across each bin's samples."""
    height, width = pixels.shape
    bad_sample, bad_band, below, above, weight = repairs
    counts = np.empty(width, np.float32)
    for row in range(len(sums)):
        total = sums[row]
        for x in range(width):
            counts[x] = 0
            for y in range(row * bin_px, min(height, (row + 1) * bin_px)):
                counts[x] += pixels[y, x]
            mask[row, x // bin_px] += counts[x]
        for band in range(len(total)):
            offset = dark[first_band + band, left : left + width]
            factor = gain[first_band + band, left : left + width]
            values = total[band]
            for x in range(width):
                values[x] = (values[x] - counts[x] * offset[x]) * factor[x]
        for i in range(len(bad_sample)):
            x = bad_sample[i] - left
            if 0 <= x < width:
                low, high = total[below[i] - first_band, x], total[above[i] - first_band, x]
                total[bad_band[i] - first_band, x] = low + weight[i] * (high - low)
        for x in range(width):
            if counts[x]:
                spectrum = cube[row, x // bin_px, first_band:]
                share = np.float32(1) / mask[row, x // bin_px]
                for band in range(len(total)):
                    spectrum[band] += share * total[band, x]
        for column in range(mask.shape[1]):
            mask[row, column] /= bin_px * bin_px
