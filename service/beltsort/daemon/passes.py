"""The API's child process that records a pass of the belt: a tray of kernels, or a disc."""

import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from beltsort.api.guide.order import ENOUGH, ORDER, PASS, PICTURE, Haul, Order
from beltsort.arrays import Lines
from beltsort.captures.capture import Capture, open_capture
from beltsort.config import Config, ExternalSource
from beltsort.daemon.recording import Recordable, Recording
from beltsort.errors import BeltsortError, CaptureError
from beltsort.model.card import Finding
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.gauge import measure_discs
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.offline import MAX_LINES, find_kernels
from beltsort.pipeline.overlay import Outline, Overlay
from beltsort.pipeline.sieve import Sieve, in_steps
from beltsort.pipeline.warm_up import warm_up
from beltsort.wire import Camera, Counts

MOST_LINES = 20_000
"""For one picture."""
DISC_LINES = 4000
"""On a slow belt, a disc is far longer than a kernel may be."""


class Pass:
    def __init__(self, order: Order, folder: Path) -> None:
        self._order, self._folder = order, folder
        self._max_lines = DISC_LINES if order.disc_mm else MAX_LINES
        self._kernels = self._lines = self._bytes = 0
        self._until_s = time.monotonic() + order.seconds
        self._cut_short: str | None = None

    def record(self) -> Haul:
        config = Config(line=self._order.line, source=ExternalSource())
        recording = Recording(config, math.inf, math.inf, self._goes_on)
        capture = open_capture(recording.save(self._folder / PASS, self._sift))
        self._show("saving")
        kernels, discs = self._draw(capture)
        if not kernels:
            raise _nothing_passed()
        assert capture.line_rate_hz
        return Haul(
            kernels=kernels,
            megabytes=round(self._bytes / 1e6, 1),
            lines_lost=recording.lines_lost,
            cut_short=recording.cut_short or self._cut_short,
            pixel_mm=self._scale(discs, capture),
            samples=capture.samples,
            line_rate_hz=capture.line_rate_hz,
        )

    def _goes_on(self) -> bool:
        order = self._order
        if self._kernels >= order.kernels or (self._folder / ENOUGH).exists():
            return False
        if time.monotonic() > self._until_s:
            self._cut_short = f"a recording lasts at most {order.seconds:g} s"
        return not self._cut_short

    def _sift(self, live: Recordable, blocks: Iterator[Counts]) -> Iterator[Lines]:
        for lines in self._near_objects(live, blocks):
            if self._bytes + lines.nbytes > self._order.megabytes * 1e6 or self._lines > MOST_LINES:
                self._cut_short = "it reached the size that a recording may have"
                break
            self._lines, self._bytes = self._lines + len(lines), self._bytes + lines.nbytes
            yield lines
        if not self._lines:
            raise _nothing_passed()

    def _near_objects(self, live: Recordable, blocks: Iterator[Counts]) -> Iterator[Lines]:
        camera = live.camera
        calibration = Calibration(live.dark, live.white, camera.wavelengths_nm, camera.full_scale)
        sieve = Sieve(Finder(calibration, Finding(), self._max_lines))
        for step in in_steps(blocks):
            yield from sieve.sift(step)
            self._kernels += sum(self._is_wanted(kernel, camera) for kernel in sieve.found)
            self._show("recording")
        yield from sieve.rest()

    def _is_wanted(self, kernel: Kernel, camera: Camera) -> bool:
        """A crumb must not end the wait for a disc."""
        width_mm = len(kernel.mask[0]) * self._order.line.field_of_view_mm / camera.samples
        return width_mm >= (self._order.disc_mm or 0) / 2

    def _show(self, stage: str) -> None:
        megabytes = self._bytes // 1_000_000
        print(f"{stage}: {self._kernels} in {megabytes} MB", file=sys.stderr, flush=True)

    def _draw(self, capture: Capture) -> tuple[int, list[Kernel]]:
        """Finds the whole kernels as training will. Only discs are kept, with their lines."""
        overlay, discs = Overlay(capture), []
        whole = (one for one in find_kernels(capture, max_lines=self._max_lines) if not one.flaw)
        for number, kernel in enumerate(whole, 1):
            overlay.outlines.append(Outline(number, kernel.place, kernel.mask, None))
            if self._order.disc_mm:
                discs.append(kernel)
        (self._folder / PASS / PICTURE).write_bytes(overlay.png())
        return len(overlay.outlines), discs

    def _scale(self, discs: list[Kernel], capture: Capture) -> tuple[float, float] | None:
        if not (disc_mm := self._order.disc_mm):
            return None
        extent = measure_discs(discs, Calibration.of(capture))
        return disc_mm / extent.lines, disc_mm / extent.samples


def _nothing_passed() -> CaptureError:
    return CaptureError(
        "nothing whole passed the camera; run the belt, take the tile off it, "
        "and lay the pieces apart"
    )


def main(folder: Path) -> None:
    warm_up()
    order = Order.model_validate_json((folder / ORDER).read_bytes())
    try:
        print(Pass(order, folder).record().model_dump_json())
    except BeltsortError as error:
        sys.exit(f"beltsort: {error}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
