"""Takes a reference from the live lines."""

import numpy as np

from beltsort.acquisition.source import Exposed
from beltsort.arrays import Floats
from beltsort.errors import CaptureError
from beltsort.wire import Camera

FEWEST_LINES, MOST_LINES = 4, 32
"""For each half. Between them, half a second's worth."""


class Taking:
    """Averages two runs of lines exposed from `start_ns` on, which must show the same."""

    def __init__(self, camera: Camera, start_ns: int) -> None:
        self._half = min(max(round(camera.line_rate_hz / 2), FEWEST_LINES), MOST_LINES)
        self._start_ns, self._full_scale = start_ns, camera.full_scale
        self._sums = np.zeros((2, len(camera.wavelengths_nm), camera.samples), np.uint32)
        self._lines = 0

    def add(self, exposed: Exposed) -> Floats | None:
        """The mean line, (bands, samples), once there are enough."""
        if exposed.t_ns < self._start_ns:
            return None
        for line in exposed.lines[: 2 * self._half - self._lines]:
            self._sums[self._lines // self._half] += line
            self._lines += 1
        if self._lines < 2 * self._half:
            return None
        before, after = self._sums.mean(axis=1) / self._half
        if (np.abs(after - before) > 0.02 * before + 0.002 * self._full_scale).any():
            raise CaptureError(
                "the view changed meanwhile, as if product were passing; "
                "stop the feed, and hold the tile or the cap still"
            )
        mean: Floats = (self._sums.sum(axis=0) / self._lines).astype(np.float32)
        return mean
