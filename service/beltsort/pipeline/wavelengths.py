"""Matches one set of wavelengths to another by value, never by band number."""

from collections.abc import Sequence

import numpy as np

from beltsort.arrays import Floats
from beltsort.errors import ModelError

SAME_NM = 0.05
"""Headers round wavelengths; two this close are one."""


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
        self.bands = range(self._below.min(), self._above.max() + 1)
        """The source bands that are read."""
        self._is_slice = np.array_equal(position, self.bands)

    def __call__(self, spectra: Floats) -> Floats:
        """(..., source bands) to (..., target bands)."""
        if self._is_slice:
            return np.ascontiguousarray(spectra[..., self.bands.start : self.bands.stop])
        below = spectra.take(self._below, axis=-1)
        between: Floats = below + self._weight * (spectra.take(self._above, axis=-1) - below)
        return between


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
