"""The simulated camera as a live source."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from beltsort.acquisition.source import Exposed, Metronome
from beltsort.config import SimulatorSource
from beltsort.simulator.camera import SimulatedCamera
from beltsort.simulator.outline import draw_outlines
from beltsort.simulator.scene import Scene
from beltsort.status import Staging
from beltsort.wire import Camera, Counts

_REFERENCE_LINES = 32
_BUFFERED_S = 0.25
"""Like a camera's buffers: lines that have waited longer to be read out are gone."""
_GAUGE_LOAD = 8


def scene_of(settings: SimulatorSource) -> Scene:
    return Scene(**settings.model_dump(include=set(Scene.__dataclass_fields__), exclude_none=True))


def _as_fed(scene: Scene, staging: Staging) -> Scene:
    match staging.feed:
        case "mix":
            foreign_rate = min(scene.foreign_rate + staging.extra_foreign, 1)
            return replace(scene, foreign_rate=foreign_rate, damp_rate=staging.extra_damp)
        case "empty":
            return replace(scene, load=0)
        case "gauge":
            return replace(scene, only="gauge", touching_rate=0, load=_GAUGE_LOAD)
        case label:
            return replace(scene, only=label, touching_rate=0)


class Simulator:
    live = has_shutter = True

    def __init__(self, settings: SimulatorSource) -> None:
        self.staging = Staging(lamp=settings.lamp, feed=settings.feed)
        self._lines, self._sends_references = settings.lines, settings.references
        self._scene = scene_of(settings)
        self._camera = SimulatedCamera(_as_fed(self._scene, self.staging))
        draw_outlines(self._scene.product, self._camera.profile.pixel_mm)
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
        self.metronome: Metronome | None = None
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
        metronome = self.metronome = Metronome(self.camera)
        buffered = max(round(_BUFFERED_S * self.camera.line_rate_hz), 8)
        end = self._lines or 2**53
        while (line := max(self.next_line, metronome.exposed() - buffered)) < end:
            count = min(metronome.wait(line), end - line)
            self.next_line = line + count
            sent = count and line / self.camera.line_rate_hz % 1 >= self.staging.drop
            yield Exposed(line, metronome.t_ns(line), self.expose(line, count)) if sent else None

    def stage(self, changes: dict[str, Any]) -> None:
        """Changes some fields of `staging`, from the next line on."""
        staging = replace(self.staging, **changes)
        if (scene := _as_fed(self._scene, staging)) != _as_fed(self._scene, self.staging):
            # The last line that was exposed shows the blurred edge of what begins in the next.
            staging = replace(staging, fed_from_line=self.belt.feed(scene, self.next_line + 1))
        self.staging = staging

    def close_shutter(self) -> None:
        self.staging = replace(self.staging, shutter_closed=True)

    def open_shutter(self) -> None:
        self.staging = replace(self.staging, shutter_closed=False)

    def expose(self, first_line: int, count: int) -> Counts:
        staging = self.staging
        light = 0 if staging.shutter_closed else staging.lamp
        return self._camera.lines(first_line, count, light, staging.tile, staging.defocus_px)
