"""Copies a little of the live belt while somebody watches. The API does all the drawing."""

import math
from collections import deque
from collections.abc import Iterable

import numpy as np

from beltsort.acquisition.source import Exposed
from beltsort.acquisition.streams import Stream
from beltsort.arrays import Mask
from beltsort.config import LineSettings
from beltsort.ejection.report import Span
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.probe import colour_wavelengths, nearest_bands
from beltsort.pipeline.strip import Strip, Thinning
from beltsort.verdict import Verdict
from beltsort.wire import Camera, Counts

MAX_COLUMNS = 400
MAX_ROWS_PER_S = 1000
_MOST = 256
"""Of blocks, kernels or spans in one strip. A tenth of a second of a live line has fewer."""


class Film:
    """Of one stream."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._thinning = stream, _thinning(stream.camera)
        self._blocks: deque[tuple[int, Counts]] = deque(maxlen=_MOST)
        self._kernels: deque[tuple[Verdict, Mask]] = deque(maxlen=_MOST)
        self._unseen: deque[range] = deque(maxlen=_MOST)

    def add_lines(self, exposed: Exposed) -> None:
        first_line, rows = self._thinning.rows(exposed.first_line, exposed.lines)
        if len(rows):
            self._blocks.append((first_line, rows))

    def add_kernel(self, verdict: Verdict, mask: Mask) -> None:
        self._kernels.append((verdict, mask))

    def add_spans(self, spans: Iterable[Span]) -> None:
        self._unseen += (
            range(span.start.line, span.stop.line) for span in spans if not span.judged
        )

    def cut(self, line: LineSettings, calibration: Calibration | None) -> Strip:
        """All that was added since the last cut."""
        camera = self._stream.camera
        dark, gain = self._thinning.scale(camera, calibration)
        line_mm, sample_mm = line.pixel_mm(camera.line_rate_hz, camera.samples)
        strip = Strip(
            stream=self._stream.id,
            samples=camera.samples,
            sample_mm=sample_mm,
            line_mm=line_mm,
            thinning=self._thinning,
            calibrated=calibration is not None,
            dark=dark,
            gain=gain,
            runs=self._runs(),
            kernels=tuple(self._kernels),
            unseen=tuple(self._unseen),
        )
        for added in (self._blocks, self._kernels, self._unseen):
            added.clear()
        return strip

    def _runs(self) -> tuple[tuple[int, Counts], ...]:
        runs: list[tuple[int, list[Counts]]] = []
        next_line = None
        for first_line, rows in self._blocks:
            if first_line != next_line:
                runs.append((first_line, []))
            runs[-1][1].append(rows)
            next_line = first_line + len(rows) * self._thinning.line_step
        return tuple((first_line, np.concatenate(blocks)) for first_line, blocks in runs)


def _thinning(camera: Camera) -> Thinning:
    bands = nearest_bands(camera.wavelengths_nm, colour_wavelengths(camera.wavelengths_nm))[:, 0]
    sample_step = math.ceil(camera.samples / MAX_COLUMNS)
    line_step = max(sample_step, math.ceil(camera.line_rate_hz / MAX_ROWS_PER_S))
    return Thinning(bands, line_step, sample_step)
