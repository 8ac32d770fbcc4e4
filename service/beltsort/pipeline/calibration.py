"""What turns one sensor's counts into reflectance, and which of its elements not to believe."""

import hashlib
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from beltsort.arrays import Floats, Ints, Lines, Mask
from beltsort.errors import CaptureError

if TYPE_CHECKING:
    from beltsort.captures.capture import Capture

WEAK = 0.4
"""An element, or a whole sample, with less than this share of its expected response is bad."""
MAX_SATURATED = 0.05
"""More of the white at full scale than this is overexposure, not a few hot elements."""


class Repairs(NamedTuple):
    """Each bad element is interpolated from good bands of its own sample. Sorted by sample."""

    sample: Ints
    band: Ints
    below: Ints
    above: Ints
    weight: Floats


class Calibration:
    """Reflectance is `(raw - dark) * gain`. All images are (bands, samples)."""

    def __init__(
        self,
        dark: Floats,
        white: Floats,
        wavelengths_nm: Sequence[float],
        full_scale: float,
        simulated: bool = False,
    ) -> None:
        if dark.ndim != 2 or dark.shape != white.shape or len(dark) != len(wavelengths_nm):
            raise CaptureError("the references do not fit their wavelengths; take both again")
        if math.isfinite(full_scale) and full_scale > 1:
            # The wire carries whole counts: a capture and its replay must calibrate alike.
            dark, white = np.rint(dark), np.rint(white)
        self.wavelengths_nm = tuple(wavelengths_nm)
        self.dark: Floats = np.ascontiguousarray(dark, np.float32)
        self.white: Floats = np.ascontiguousarray(white, np.float32)
        self.full_scale = full_scale
        self.simulated = simulated
        """Whether the line's camera was. Stored kernels have no other record of it."""
        span = self.white - self.dark
        saturated = white == full_scale  # Above it is a white scaled up from a shorter exposure.
        self.good: Mask = _responsive(span) & ~saturated
        _require_usable(span, saturated, self.good)
        self.live: Mask = self.good.mean(axis=0) > 0.5
        """(samples,): false for a dead column, whose pixels are left out rather than invented."""
        self.good &= self.live
        self.gain: Floats = np.divide(1, span, out=np.zeros_like(span), where=self.good)
        self.ceiling: Floats = np.where(self.good, full_scale, np.nan).astype(np.float32)
        """The count at which an element has saturated; NaN for a bad one, which never does."""
        self.repairs = _plan_repairs(self.good, self.live)
        self.id = hashlib.sha256(self.dark.tobytes() + span.tobytes()).hexdigest()[:12]

    @classmethod
    def of(cls, capture: Capture) -> Self:
        try:
            return cls(capture.dark, capture.white, capture.wavelengths_nm, capture.full_scale)
        except CaptureError as error:
            raise CaptureError(f"{capture.path}: {error}") from error

    def misfit(self, lines: Lines) -> CaptureError:
        """For lines of another shape, which no compiled loop may be given: none checks an index."""
        (_, bands, samples), (own_bands, own_samples) = lines.shape, self.dark.shape
        return CaptureError(
            f"lines of {bands} bands and {samples} samples do not fit references of {own_bands} "
            f"and {own_samples}; use those that they were taken under"
        )


def _responsive(span: Floats) -> Mask:
    """Lamp and sensor shape the white as (a curve over bands) x (a curve over samples)."""
    by_band = np.median(span, axis=1, keepdims=True)
    by_sample = np.median(span / np.where(by_band > 0, by_band, np.inf), axis=0)
    around = np.median(sliding_window_view(np.pad(by_sample, 7, "reflect"), 15), axis=1)
    responsive: Mask = (span > 0) & (span > WEAK * by_band * around)
    return responsive


def _require_usable(span: Floats, saturated: Mask, good: Mask) -> None:
    if saturated.mean() > MAX_SATURATED:
        raise CaptureError(
            f"{saturated.mean():.0%} of the white reference is saturated; "
            "take it again at a shorter exposure"
        )
    if good.mean() <= 0.5:
        cause = "they are swapped" if np.median(span) < 0 else "the lamp was off or covered"
        raise CaptureError(
            f"the white reference is no brighter than the dark one, as if {cause}; take both again"
        )


def _plan_repairs(good: Mask, live: Mask) -> Repairs:
    bands = len(good)
    index = np.arange(bands)[:, None]
    sample, band = np.nonzero((~good & live).T)
    below = np.maximum.accumulate(np.where(good, index, -1))[band, sample]
    above = np.minimum.accumulate(np.where(good, index, bands)[::-1])[::-1][band, sample]
    below, above = np.where(below < 0, above, below), np.where(above == bands, below, above)
    weight = ((band - below) / np.maximum(above - below, 1)).astype(np.float32)
    return Repairs(np.ascontiguousarray(sample), np.ascontiguousarray(band), below, above, weight)
