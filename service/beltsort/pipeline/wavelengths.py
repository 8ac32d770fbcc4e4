"""Matches one set of wavelengths to another by value, never by band number."""

from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from beltsort.arrays import Floats, Ints
from beltsort.errors import ModelError

SAME_NM = 0.05
"""Headers round wavelengths; two this close are one."""
_HOLE_NM, _UNEVEN = 10.0, 2.5
"""A step this wide is a hole, if the widest step is this many times the narrowest."""


class Resampler:
    """Interpolates spectra from ascending `source_nm` to `target_nm`, which they must cover."""

    def __init__(self, source_nm: Sequence[float], target_nm: Sequence[float]) -> None:
        source, target = np.asarray(source_nm, float), np.asarray(target_nm, float)
        _require_cover(source, target)
        position = np.interp(target, source, np.arange(len(source)))
        nearest = np.rint(position).astype(int)
        position = np.where(np.abs(source[nearest] - target) <= SAME_NM, nearest, position)
        self._below, self._above = np.floor(position).astype(int), np.ceil(position).astype(int)
        self._weight = (position - self._below).astype(np.float32)
        self.bands: Ints = np.union1d(self._below, self._above)
        """The source bands that are read."""
        self._is_slice = np.array_equal(position, range(self.bands[0], self.bands[-1] + 1))

    def among(self, bands: Ints) -> Self:
        """The same, for spectra that hold only these source bands, which include its own."""
        narrowed = copy(self)
        narrowed.bands, narrowed._below, narrowed._above = (
            np.searchsorted(bands, own) for own in (self.bands, self._below, self._above)
        )
        return narrowed

    def __call__(self, spectra: Floats) -> Floats:
        """(..., source bands) to (..., target bands)."""
        if self._is_slice:
            return np.ascontiguousarray(spectra[..., self.bands[0] : self.bands[-1] + 1])
        below = spectra.take(self._below, axis=-1)
        between: Floats = below + self._weight * (spectra.take(self._above, axis=-1) - below)
        return between


def runs(wavelengths_nm: Sequence[float]) -> Ints:
    """(bands,): equal for bands with no hole between them, such as a multi-ROI stream has."""
    steps = np.diff(wavelengths_nm)
    uneven = steps.max(initial=0) > _UNEVEN * steps.min(initial=np.inf)
    return np.concatenate([[0], np.cumsum(uneven & (steps > _HOLE_NM))])


def _require_cover(source: np.ndarray, target: np.ndarray) -> None:
    """Every target needs a band within a band's spacing, so holes in a multi-ROI stream count."""
    spacing = float(np.median(np.diff(source))) if len(source) > 1 else 0.0
    inside = (source[0] <= target) & (target <= source[-1])
    reach = np.where(inside, spacing, spacing / 2).clip(SAME_NM, 15.0)
    missing = target[np.abs(target[:, None] - source).min(axis=1) > reach]
    if missing.size:
        raise ModelError(
            f"the camera's bands ({source[0]:g}-{source[-1]:g} nm) do not cover {missing.size} of "
            f"the model's wavelengths ({missing.min():g}-{missing.max():g} nm); "
            "use a model trained for this camera"
        )
