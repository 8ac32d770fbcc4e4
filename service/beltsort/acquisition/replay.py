"""A capture, played as if its camera were running."""

import math
from collections.abc import Iterator

import numpy as np
from pydantic import ValidationError

from beltsort.acquisition.source import Exposed, Metronome
from beltsort.arrays import Lines
from beltsort.captures.capture import open_capture
from beltsort.config import ReplaySource
from beltsort.errors import CaptureError, explain
from beltsort.wire import Camera, Counts

DEFAULT_LINE_RATE_HZ = 670.0
_TOP = 65535
_BLOCK_LINES = 16
# Reflectance from -0.2 to 3.07 fits on the wire, in steps of 0.00005.
_ZERO, _PERFECT_WHITE = 4000, 20_000


class Replay:
    live = False

    def __init__(self, settings: ReplaySource) -> None:
        capture = self._capture = open_capture(settings.path, settings.white, settings.dark)
        self._loop = settings.loop
        self._gain, self._offset = 1.0, 0.0
        full_scale = min(capture.full_scale, _TOP + 1)
        if next(capture.blocks(1)).dtype != np.uint16 and not 1 < capture.full_scale <= _TOP:
            self._gain, self._offset = _PERFECT_WHITE / float(capture.white.max()), _ZERO
            full_scale = min(capture.full_scale * self._gain + _ZERO, _TOP)
        try:
            self.camera = Camera(
                camera=f"replay of {capture.name}"[:256],
                samples=capture.samples,
                wavelengths_nm=capture.wavelengths_nm,
                full_scale=full_scale,
                line_rate_hz=settings.line_rate_hz or capture.line_rate_hz or DEFAULT_LINE_RATE_HZ,
                exposure_ms=capture.exposure_ms or 0,
                simulated=capture.simulated,
            )
        except ValidationError as error:
            raise CaptureError(f"{capture.path} cannot be streamed: {explain(error)}") from None

    def references(self) -> tuple[Counts, Counts]:
        return self._counts(self._capture.dark[None]), self._counts(self._capture.white[None])

    def exposures(self) -> Iterator[Exposed | None]:
        metronome, line = Metronome(self.camera), 0
        for rest in self.blocks():
            while len(rest):
                due, rest = np.split(rest, [metronome.wait(line)])
                yield Exposed(line, metronome.t_ns(line), due) if len(due) else None
                line += len(due)

    def blocks(self) -> Iterator[Counts]:
        """The same lines, as fast as they are asked for."""
        while True:
            yield from map(self._counts, self._capture.blocks(_BLOCK_LINES))
            if not self._loop:
                return

    def _counts(self, lines: Lines) -> Counts:
        if lines.dtype == np.uint16:
            return np.asarray(lines, np.uint16)
        scaled = np.nan_to_num(lines * self._gain + self._offset, nan=math.inf)
        counts: Counts = np.rint(scaled.clip(0, _TOP)).astype(np.uint16)
        return counts
