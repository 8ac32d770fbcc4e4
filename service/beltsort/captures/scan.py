"""A scan as the pipeline takes it: usable bands by rising wavelength, as uint16 or float32."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats, Lines, Mask
from beltsort.captures.bands import usable_bands
from beltsort.captures.cube import Cube

BRIGHTEST_REFLECTANCE = 2.0
"""Glints go higher, but not on one value in twenty."""
MAX_MISSING_PIXELS = 0.25

_CUBERT_SCALE = re.compile(r"reflectance \[%\*100\]", re.IGNORECASE)


class Scan:
    def __init__(self, cube: Cube) -> None:
        self.cube = cube
        self.header = cube.header
        self.bands, self.wavelengths_nm = usable_bands(cube.header)
        self._in_order = np.array_equal(self.bands, np.arange(cube.layout.bands))
        self._ignored = cube.header.number("data ignore value")

    def blocks(self, lines: int) -> Iterator[Lines]:
        for stored in self.cube.windows(multiple=lines):
            window = self._as_counts(stored) if self._holds_counts else self._as_floats(stored)
            for first in range(0, len(window), lines):
                yield window[first : first + lines]

    @cached_property
    def probe(self) -> Floats:
        """(lines, bands, samples): a few lines from all along the scan."""
        return self._as_floats(self.cube.probe())

    @cached_property
    def level(self) -> float:
        """How high the scan's bright parts read."""
        measured = self.probe[np.isfinite(self.probe)]
        return float(np.quantile(measured, 0.95, method="lower")) if measured.size else 0.0

    def check_unmasked(self) -> None:
        """A background that was blanked out cannot be told from lines that were lost."""
        if (missing := np.isinf(self.probe).all(axis=1).mean()) > MAX_MISSING_PIXELS:
            raise self.header.refusal(
                f"about {missing:.0%} of its pixels hold no data (NaN or the `data ignore value`). "
                "If that is a masked background, fill it with 0 and remove `data ignore value`."
            )

    def never_measured(self) -> Mask:
        """(bands, samples): dead elements, which calibration left as NaN on every line."""
        missing: Mask = np.logical_and.reduce(np.isinf(self.probe))
        for window in self.cube.windows():
            if not missing.any():
                break
            missing &= np.isinf(self._as_floats(window)).all(axis=0)
        return missing

    def declared_scale(self) -> float | None:
        """The value of a perfect white, if the header declares reflectance that fits the data."""
        scale = self.header.positive("reflectance scale factor")
        # Resonon's raw scans give the sensor's ceiling as this factor.
        if scale is None or 1 < scale == self.header.positive("ceiling"):
            return None
        return scale if self.level <= BRIGHTEST_REFLECTANCE * scale else None

    def evident_scale(self) -> float | None:
        """The value of a perfect white, if the scan shows itself to be reflectance without one."""
        if self.cube.layout.dtype.kind == "f" and self.level <= BRIGHTEST_REFLECTANCE:
            return 1.0
        return 10_000.0 if _CUBERT_SCALE.search(self.header.text("z plot titles")) else None

    @cached_property
    def _holds_counts(self) -> bool:
        """Whether uint16 loses nothing. It is settled once, so that all blocks have one type."""
        dtype = self.cube.layout.dtype
        if dtype.kind == "f" or dtype.itemsize > 2 or self._ignored is not None:
            return False
        return dtype.kind == "u" or all(window.min() >= 0 for window in self.cube.windows())

    def _ordered(self, stored: NDArray[Any]) -> NDArray[Any]:
        return stored if self._in_order else stored[:, self.bands]

    def _as_counts(self, stored: NDArray[Any]) -> NDArray[np.uint16]:
        """No copy, for native uint16 BIL."""
        return np.require(self._ordered(stored), np.uint16, ["C", "ALIGNED"])

    def _as_floats(self, stored: NDArray[Any]) -> Floats:
        """What was not measured becomes +inf, which the pipeline treats as saturated."""
        with np.errstate(over="ignore", invalid="ignore"):
            values: Floats = np.require(self._ordered(stored), np.float32, ["C", "ALIGNED"])
            measured = np.isfinite(values)
            if self._ignored is not None:
                measured &= values != np.float32(self._ignored)
        return values if measured.all() else np.where(measured, values, np.float32(np.inf))
