"""The simulated camera as a live source."""

from collections.abc import Iterator
from dataclasses import replace

from beltsort.acquisition.source import Exposed, Pace
from beltsort.config import SimulatorSource
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort.status import Staging
from beltsort.wire import Camera, Counts

_REFERENCE_LINES = 32
_BUFFERED_S = 0.25
"""Like a camera's buffers: lines that have waited longer to be read out are gone."""


def scene_of(settings: SimulatorSource) -> Scene:
    return Scene(**settings.model_dump(include=set(Scene.__dataclass_fields__), exclude_none=True))


class Simulator:
    live = has_shutter = True

    def __init__(self, settings: SimulatorSource) -> None:
        self.staging = Staging(lamp=settings.lamp)
        self._lines, self._sends_references = settings.lines, settings.references
        self._camera = SimulatedCamera(scene_of(settings))
        self.belt, profile = self._camera.belt, self._camera.profile
        self.camera = Camera(
            camera=profile.name,
            samples=profile.samples,
            wavelengths_nm=profile.wavelengths_nm,
            full_scale=profile.full_scale,
            line_rate_hz=settings.line_rate_hz or profile.line_rate_hz,
            exposure_ms=profile.exposure_ms,
            simulated=True,
        )
        self.pace: Pace | None = None
        """From when the belt starts."""
        self.next_line = 0

    def references(self) -> tuple[Counts, Counts] | None:
        """Each averaged to one line, since they are sent again every second."""
        if not self._sends_references:
            return None
        dark, white = (
            take(_REFERENCE_LINES).mean(axis=0, keepdims=True).round().astype("uint16")
            for take in (self._camera.dark, self._camera.white)
        )
        return dark, white

    def exposures(self) -> Iterator[Exposed | None]:
        pace = self.pace = Pace(self.camera)
        buffered = max(round(_BUFFERED_S * self.camera.line_rate_hz), 8)
        end = self._lines or 2**53
        while (line := max(self.next_line, pace.exposed() - buffered)) < end:
            count = min(pace.wait(line), end - line)
            self.next_line = line + count
            yield Exposed(line, pace.t_ns(line), self._expose(line, count)) if count else None

    def close_shutter(self) -> None:
        self.staging = replace(self.staging, shutter_closed=True)

    def open_shutter(self) -> None:
        self.staging = replace(self.staging, shutter_closed=False)

    def _expose(self, first_line: int, count: int) -> Counts:
        light = 0 if self.staging.shutter_closed else self.staging.lamp
        return self._camera.lines(first_line, count, light, self.staging.tile)
