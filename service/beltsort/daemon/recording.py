"""Saves the live stream as a capture. The inspector only hands lines over; the writing is here."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import zmq

from beltsort.acquisition.source import Exposed
from beltsort.arrays import Floats, Lines
from beltsort.captures.writer import write_capture
from beltsort.config import Config
from beltsort.daemon.post import Post
from beltsort.daemon.requests import Tap
from beltsort.daemon.rundir import Role, RunDir
from beltsort.daemon.view import LineView
from beltsort.errors import CaptureError, RefusalError
from beltsort.wire import BREAK_NS, Camera, Counts

MISSING = 65535
"""A line of this count stands for each gap."""
SILENT_S = 10
_POLL_MS = 100


class Recordable(NamedTuple):
    camera: Camera
    dark: Floats
    white: Floats


type Sift = Callable[[Recordable, Iterator[Counts]], Iterator[Lines]]
"""Chooses which lines to keep."""


class Recording:
    """It ends after so many lines or seconds of them, or when `running` says no."""

    def __init__(
        self, config: Config, lines: float, seconds: float, running: Callable[[], bool]
    ) -> None:
        self.lines = self.lines_lost = self.gaps = 0
        self.cut_short: str | None = None
        self._config, self._running = config, running
        self._most_lines, self._seconds = lines, seconds

    def save(self, folder: Path, sift: Sift = lambda live, lines: lines) -> Path:
        """Returns the capture's header."""
        config = self._config
        if not (run_dir := RunDir.found(config)):
            raise RefusalError(
                f"line {config.line.name} is not running as this user; start `beltsort serve`"
            )
        name = f"recording-{os.getpid()}"
        with contextlib.closing(Post(run_dir)) as post, post.context.socket(zmq.PULL) as socket:
            socket.rcvhwm = 64
            socket.bind(run_dir.endpoint(name))
            try:
                line = LineView(config, run_dir, post)
                live = line.ask(Role.INSPECTOR, Tap(run_dir.endpoint(name)), SILENT_S)
                return self._write(folder, live, socket, sift)
            finally:
                (run_dir.path / name).unlink(missing_ok=True)

    def _write(self, folder: Path, live: Recordable, socket: zmq.Socket[bytes], sift: Sift) -> Path:
        camera = live.camera
        self._most_lines = min(self._most_lines, self._seconds * camera.line_rate_hz)
        dark, white = (np.rint(mean[None]).astype(np.uint16) for mean in (live.dark, live.white))
        header = write_capture(
            folder,
            sift(live, self._marked(self._received(socket), camera.period_ns)),
            dark=dark,
            white=white,
            wavelengths_nm=camera.wavelengths_nm,
            line_rate_hz=camera.line_rate_hz,
            exposure_ms=camera.exposure_ms or None,
            camera=camera.camera,
            simulated=camera.simulated,
            full_scale=camera.full_scale,
            pixel_mm=self._config.line.pixel_mm(camera.line_rate_hz, camera.samples),
        )
        if self.gaps:  # Only then, since such a capture is slower to read.
            with header.open("a") as file:
                print(f"data ignore value = {MISSING}", file=file)
        return header

    def _received(self, socket: zmq.Socket[bytes]) -> Iterator[Exposed]:
        heard_s = time.monotonic()
        while self.lines < self._most_lines and self._running() and not self.cut_short:
            if not socket.poll(_POLL_MS):
                silent = time.monotonic() - heard_s > SILENT_S
                self.cut_short = f"no line came for {SILENT_S} s" if silent else None
            elif isinstance(message := socket.recv_pyobj(), str):
                self.cut_short = message
            else:
                self.lines += 1
                yield message
                heard_s = time.monotonic()
        if self.cut_short and not self.lines:
            raise CaptureError(f"nothing was recorded: {self.cut_short}; check the camera")

    def _marked(self, lines: Iterator[Exposed], period_ns: float) -> Iterator[Counts]:
        """Kernels on either side of a gap must never join up into one that looks whole."""
        by_speed, last = self._config.line.mm_per_count is None, None
        for exposed in lines:
            if last:
                lost = exposed.first_line - last.first_line - 1
                if lost or (by_speed and exposed.t_ns - last.t_ns > BREAK_NS + 3 * period_ns):
                    self.gaps, self.lines_lost = self.gaps + 1, self.lines_lost + lost
                    yield np.full_like(exposed.lines, MISSING)
            yield exposed.lines
            last = exposed
