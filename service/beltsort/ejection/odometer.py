"""Maps lines and time to belt position. Nothing else in ejection knows how the belt moves."""

from typing import Protocol

from beltsort.ejection.report import Stamp


class Odometer(Protocol):
    """A position names a place on the belt: how far it had run when that place was scanned."""

    def position_mm(self, stamp: Stamp) -> float:
        """The place that a line shows."""

    def position_at_mm(self, t_ns: int) -> float:
        """The place under the scan line at a time."""

    def time_ns(self, position_mm: float) -> int:
        """When a place is, or is expected to be, under the scan line."""


class SteadyBelt:
    def __init__(self, speed_mm_s: float) -> None:
        self._mm_per_ns = speed_mm_s / 1e9

    def position_mm(self, stamp: Stamp) -> float:
        return self.position_at_mm(stamp.t_ns)

    def position_at_mm(self, t_ns: int) -> float:
        return t_ns * self._mm_per_ns

    def time_ns(self, position_mm: float) -> int:
        return round(position_mm / self._mm_per_ns)
