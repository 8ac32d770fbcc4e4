"""Turns a kernel's raw pixels into the calibrated, binned cube that a model takes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from beltsort.arrays import Floats, Ints, Lines, Mask
from beltsort.model.card import Sampling
from beltsort.pipeline.calibration import Calibration, Repairs
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.prefetch import prefetch
from beltsort.pipeline.wavelengths import Resampler, runs

MAX_GLINT = 0.05
"""Saturated pixels are left out. With more than this share of them, the kernel was not seen."""
LEAST_LIVE = 0.6
"""With less of it than this in live columns, none of a kernel counts, and it is incomplete."""
_BANDS_AHEAD = 24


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
        self._bin_px = sampling.bin_px
        resample = Resampler(calibration.wavelengths_nm, wavelengths_nm)
        self._live, repairs = _plan_repairs(calibration, resample.bands)
        # Only the model's bands are read, and those that a repair leans on.
        bands = np.unique(np.concatenate([resample.bands, repairs.below, repairs.above]))
        self._bands, self._spans = bands, _spans(bands)
        self._repairs = Repairs._make(
            [repairs.sample, *(np.searchsorted(bands, own) for own in repairs[1:4]), repairs.weight]
        )
        self._resample = resample.among(bands)

    def sample(self, kernel: Kernel) -> Sample:
        left, calibration = kernel.place.first_sample, self._calibration
        lines, (bands, samples) = kernel.blocks[0].lines, calibration.dark.shape
        if lines.shape[1] != bands or kernel.left_sample + lines.shape[2] > samples:
            raise calibration.misfit(lines)
        pixels = _usable(kernel.mask, self._live, left)
        sums, glints = self._add_up(kernel, pixels)
        glint_px = np.count_nonzero(glints)
        saturated = glint_px and glint_px > MAX_GLINT * np.count_nonzero(pixels)
        if glint_px:
            pixels &= ~glints
            sums, _ = self._add_up(kernel, pixels)
        cube, mask = _calibrate(
            sums, pixels, left, self._bands, self._bin_px,
            calibration.dark, calibration.gain, *self._repairs,
        )  # fmt: skip
        return Sample(self._resample(cube), mask, bool(saturated))

    def _add_up(self, kernel: Kernel, pixels: Mask) -> tuple[Floats, Mask]:
        """Raw sums down each bin's lines, (bin rows, bands, samples), and the saturated pixels.

        Calibration is linear, so it can wait until the lines are added up.
        """
        place, (height, width) = kernel.place, pixels.shape
        sums = np.zeros((-(-height // self._bin_px), len(self._bands), width), np.float32)
        glints = np.zeros(pixels.shape, np.bool_)
        left = place.first_sample - kernel.left_sample
        ceiling = np.ascontiguousarray(self._calibration.ceiling[:, kernel.left_sample :])
        for first_line, lines in kernel.blocks:
            _add_lines(
                lines, place.first_line - first_line, left, self._spans,
                self._bin_px, pixels, ceiling, sums, glints,
            )  # fmt: skip
        return sums, glints


def _plan_repairs(calibration: Calibration, bands: Ints) -> tuple[Mask, Repairs]:
    """The samples that can be used in these bands, and the repairs that they need.

    A bad element is not interpolated across a hole in the bands. That would draw a stripe, which
    a model takes for a defect, so its sample is left out like a dead column.
    """
    repairs, run = calibration.repairs, runs(calibration.wavelengths_nm)
    needed = np.isin(repairs.band, bands)
    sound = (run[repairs.below] == run[repairs.band]) & (run[repairs.above] == run[repairs.band])
    live = calibration.live.copy()
    live[repairs.sample[needed & ~sound]] = False
    return live, Repairs._make(column[needed & sound] for column in repairs)


def _spans(bands: Ints) -> NDArray[np.uint64]:
    """Rows of (start, stop, bands skipped before it) for each stretch of neighbouring bands.

    Looking each band up in turn would make the pixel loop half as slow again.
    """
    skipped, starts, counts = np.unique(
        bands - np.arange(len(bands)), return_index=True, return_counts=True
    )
    return np.stack([starts, starts + counts, skipped], axis=1).astype(np.uint64)


@njit(cache=True)
def _usable(mask: Mask, live: Mask, left: int) -> Mask:
    """The outline's pixels are part belt or part neighbour; only a sliver needs them."""
    height, width = mask.shape
    pixels = np.zeros((height, width), np.bool_)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            beside = mask[y, x - 1] & mask[y, x + 1] & mask[y - 1, x] & mask[y + 1, x]
            pixels[y, x] = mask[y, x] & beside
    is_sliver = 3 * pixels.sum() < mask.sum()
    wanted = usable = 0
    for y in range(height):
        for x in range(width):
            inside = mask[y, x] if is_sliver else pixels[y, x]
            pixels[y, x] = inside & live[left + x]
            wanted, usable = wanted + inside, usable + pixels[y, x]
    return pixels if usable >= LEAST_LIVE * wanted else np.zeros((height, width), np.bool_)


@njit(cache=True, nogil=True)
def _add_lines(
    lines: Lines,
    top: int,
    left: int,
    spans: NDArray[np.uint64],
    bin_px: int,
    pixels: Mask,
    ceiling: Floats,
    sums: Floats,
    glints: Mask,
) -> None:
    height, width = pixels.shape
    # Unsigned indices spare Numba its check for negative ones, and the loop then vectorises.
    sample_0, samples = np.uint64(left), lines.shape[2]
    for y in range(max(0, -top), min(height, len(lines) - top)):
        raw, wanted, glint, total = lines[top + y], pixels[y], glints[y], sums[y // bin_px]
        for i in range(len(spans)):
            start, stop, skipped = spans[i, 0], spans[i, 1], spans[i, 2]
            for band in range(start, stop):
                ahead = (np.int64(skipped + band) + _BANDS_AHEAD) * samples + left
                for offset in (0, width // 2, width - 1):
                    prefetch(raw, ahead + offset)
                for x in range(np.uint64(width)):
                    value = np.float32(raw[skipped + band, sample_0 + x])
                    total[band, x] += value if wanted[x] else np.float32(0)
                    glint[x] |= wanted[x] & (value >= ceiling[skipped + band, sample_0 + x])


@njit(cache=True, nogil=True)
def _calibrate(
    sums: Floats,
    pixels: Mask,
    left: int,
    bands: Ints,
    bin_px: int,
    dark: Floats,
    gain: Floats,
    bad_sample: Ints,
    bad_band: Ints,
    below: Ints,
    above: Ints,
    weight: Floats,
) -> tuple[Floats, Floats]:
    """Calibrates and repairs `sums` in place, and gives the sample's cube and mask."""
    height, width = pixels.shape
    cube = np.zeros((len(sums), -(-width // bin_px), len(bands)), np.float32)
    mask = np.zeros(cube.shape[:2], np.float32)
    sample_0, counts = np.uint64(left), np.empty(width, np.float32)
    first = last = 0
    for sample in bad_sample:
        first, last = first + (sample < left), last + (sample < left + width)
    for row in range(len(sums)):
        total = sums[row]
        for x in range(width):
            counts[x] = 0
            for y in range(row * bin_px, min(height, (row + 1) * bin_px)):
                counts[x] += pixels[y, x]
            mask[row, x // bin_px] += counts[x]
        for i in range(len(total)):
            band = np.uint64(bands[i])
            for x in range(np.uint64(width)):
                lit = total[i, x] - counts[x] * dark[band, sample_0 + x]
                total[i, x] = lit * gain[band, sample_0 + x]
        for i in range(first, last):
            x = bad_sample[i] - left
            low, high = total[below[i], x], total[above[i], x]
            total[bad_band[i], x] = low + weight[i] * (high - low)
        for x in range(width):
            if counts[x]:
                spectrum = cube[row, x // bin_px]
                share = np.float32(1) / mask[row, x // bin_px]
                for i in range(np.uint64(len(total))):
                    spectrum[i] += share * total[i, np.uint64(x)]
    mask /= np.float32(bin_px * bin_px)
    return cube, mask
