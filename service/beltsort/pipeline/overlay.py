"""A picture of a capture in false colour, with each kernel outlined and numbered."""

from typing import NamedTuple, cast

import cv2
import numpy as np

from beltsort.arrays import Lines, Mask, read_only
from beltsort.captures.capture import Capture
from beltsort.errors import CaptureError
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.probe import Probe, colour_wavelengths
from beltsort.pipeline.shades import shades
from beltsort.verdict import Decision, Place

LEAST_WIDTH_PX = 640
MAX_LINES = 50_000
_COLOURS_BGR = {None: (255, 200, 0), Decision.ACCEPT: (90, 200, 0), Decision.REJECT: (40, 40, 255)}


class Outline(NamedTuple):
    number: int
    place: Place
    mask: Mask
    decision: Decision | None


class Overlay:
    """Collect the outlines, then ask for the picture."""

    def __init__(self, capture: Capture) -> None:
        if capture.lines > MAX_LINES:
            raise CaptureError(
                f"{capture.path}: {capture.lines} lines are too many for one picture "
                f"(at most {MAX_LINES}); leave out --overlay and --sheet"
            )
        self._capture = capture
        self._zoom = max(1, min(-(-LEAST_WIDTH_PX // capture.samples), MAX_LINES // capture.lines))
        self.outlines: list[Outline] = []

    def png(self) -> bytes:
        shown = map(FalseColour(Calibration.of(self._capture)), self._capture.blocks(32))
        picture = self._enlarge(np.concatenate(list(shown)))
        for outline in self.outlines:
            self._draw(picture, outline)
        return cv2.imencode(".png", picture)[1].tobytes()

    def _enlarge(self, image: np.ndarray) -> np.ndarray:
        return cv2.resize(
            image, None, fx=self._zoom, fy=self._zoom, interpolation=cv2.INTER_NEAREST
        )

    def _draw(self, picture: np.ndarray, outline: Outline) -> None:
        place, zoom = outline.place, self._zoom
        contours, _ = cv2.findContours(
            self._enlarge(outline.mask.view(np.uint8)),
            cv2.RETR_EXTERNAL,
            cv2.CHAIN_APPROX_SIMPLE,
            offset=(place.first_sample * zoom, place.first_line * zoom),
        )
        # A reject differs in weight as well as in colour.
        thickness = 3 if outline.decision is Decision.REJECT else 1
        cv2.drawContours(picture, contours, -1, _COLOURS_BGR[outline.decision], thickness)
        text, font = str(outline.number), cv2.FONT_HERSHEY_SIMPLEX
        (width, height), _ = cv2.getTextSize(text, font, 0.4, 1)
        x = round(place.centroid_sample * zoom - width / 2)
        y = round(place.centroid_line * zoom + height / 2)
        cv2.rectangle(picture, (x - 1, y + 1), (x + width, y - height), (0, 0, 0), cv2.FILLED)
        cv2.putText(picture, text, (x, y), font, 0.4, (255, 255, 255), 1, cv2.LINE_AA)


class FalseColour:
    def __init__(self, calibration: Calibration) -> None:
        self._probe = Probe(calibration, colour_wavelengths(calibration.wavelengths_nm))
        self._samples = len(calibration.live)

    def __call__(self, lines: Lines, left: int = 0) -> np.ndarray:
        """(lines, bands, samples) to (lines, samples, BGR). They may be a part, from `left` on."""
        stop = left + lines.shape[2]
        if left or stop < self._samples:  # The probe takes only whole lines.
            margins = (left, max(self._samples - stop, 0))
            lines = cast(Lines, np.pad(lines, ((0, 0), (0, 0), margins)))
        return shades(self._probe(read_only(lines))[..., left:stop])
