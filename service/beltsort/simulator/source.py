"""The simulated camera as a live source."""

from collections.abc import Iterator

from beltsort.acquisition.source import Exposed, Pace
from beltsort.config import SimulatorSource
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.scene import Scene
from beltsort.wire import Camera, Counts

_REFERENCE_LINES = 32
_BUFFERED_S = 0.25
"""Like a camera's buffers: lines that have waited longer to be read out are gone."""


def scene_of(settings: SimulatorSource) -> Scene:
    return Scene(**settings.model_dump(include=set(Scene.__dataclass_fields__), exclude_none=True))


class Simulator:
    live = True

    def __init__(self, settings: SimulatorSource) -> None:
        self._lines = settings.lines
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

    def references(self) -> tuple[Counts, Counts]:
        """Each averaged to one line, since they are sent again every second."""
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
            yield Exposed(line, pace.t_ns(line), self._camera.lines(line, count)) if count else None
