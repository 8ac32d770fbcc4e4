"""Which valve covers which samples."""

import math

from beltsort.config import Valves

_ROUNDING = 1e-9
"""A sample that starts exactly on the edge of a lane belongs to it."""


class Lanes:
    """Sets of valves are integers, with bit i for valve i."""

    def __init__(self, valves: Valves, field_of_view_mm: float) -> None:
        self.count = valves.valves
        self.all = (1 << valves.valves) - 1
        self._valves, self._field_of_view_mm = valves, field_of_view_mm
        self.pitch_mm = valves.pitch_mm or field_of_view_mm / valves.valves

    @property
    def across(self) -> tuple[float, float]:
        """The outer edges of the first valve's lane and the last's, as shares of the view."""
        start = self._valves.first_valve_mm / self._field_of_view_mm
        stop = start + self._valves.valves * self.pitch_mm / self._field_of_view_mm
        return (stop, start) if self._valves.reversed else (start, stop)

    def covering(self, first_sample: int, last_sample: int, samples: int) -> int:
        """The valves that these samples touch; none if they lie beside the manifold."""
        top = self._valves.valves - 1
        first = max(self._lane(first_sample, samples), 0)
        last = min(self._lane(last_sample, samples), top)
        if first > last:
            return 0
        return ((2 << last - first) - 1) << (top - last if self._valves.reversed else first)

    def _lane(self, sample: int, samples: int) -> int:
        across_mm = sample * self._field_of_view_mm / samples - self._valves.first_valve_mm
        return math.floor(across_mm / self.pitch_mm + _ROUNDING)
