"""`[line]` and `[model]`: the belt, and what judges it."""

from typing import Literal

from pydantic import Field, PositiveFloat

from beltsort.config.section import ConfigPath, Section

MAX_REFERENCE_HOURS = 100_000
USUAL_KERNELS_PER_LINE = 0.15


class LineSettings(Section):
    name: str = Field(min_length=1)
    state_dir: ConfigPath
    belt_speed_mm_s: float = Field(ge=0.1, le=100_000)
    field_of_view_mm: PositiveFloat
    mm_per_count: PositiveFloat | None = None
    """With it, valves are timed by the encoder, and `belt_speed_mm_s` is the top speed."""
    max_object_mm: PositiveFloat = 100
    max_unseen_s: float = Field(2, ge=0, le=60)
    reference_hours: float = Field(8, gt=0, le=MAX_REFERENCE_HOURS)
    max_drift: float = Field(0.25, ge=0.05, le=0.9)
    """How much darker than under a new white the belt may become, or as much brighter."""
    kernels_per_s: PositiveFloat | None = None
    """The most that the feeder gives. A model too slow for it leaves the line not ready."""

    def pixel_mm(self, line_rate_hz: float, samples: int) -> tuple[float, float]:
        """Along the belt, and across it."""
        return self.belt_speed_mm_s / line_rate_hz, self.field_of_view_mm / samples

    def max_object_lines(self, line_rate_hz: float) -> int:
        return round(self.max_object_mm / self.belt_speed_mm_s * line_rate_hz)

    def load_per_s(self, line_rate_hz: float) -> float:
        return self.kernels_per_s or USUAL_KERNELS_PER_LINE * line_rate_hz


class ModelSettings(Section):
    path: ConfigPath | None = None
    provider: Literal["auto", "cpu", "cuda"] = "auto"
