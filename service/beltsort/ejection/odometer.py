"""Maps lines and time to belt position. Nothing else in ejection knows how the belt moves."""

import math
from collections import deque
from typing import NamedTuple, Protocol

from beltsort.config import LineSettings
from beltsort.ejection.report import Report, Stamp

COAST_NS = 150_000_000
"""Beyond the usual wait for a reading, the belt is taken to run on for this long."""
SPEED_WINDOW_NS = 30_000_000


class Fix(NamedTuple):
    """The place under the scan line at one moment."""

    position_mm: float
    sure_mm: float
    """The belt has come at least this far. A `position_mm` beyond it may be taken back."""
    moving: bool


class Odometer(Protocol):
    """A position names a place on the belt: how far it had run when that place was scanned."""

    def follow(self, report: Report) -> bool:
        """Whether earlier positions still hold."""

    def position_mm(self, stamp: Stamp) -> float:
        """The place that a line shows."""

    def fix(self, t_ns: int) -> Fix: ...

    def time_ns(self, position_mm: float) -> float:
        """When a place is expected under the scan line."""


def odometer_of(line: LineSettings) -> Odometer:
    return EncodedBelt(line.mm_per_count) if line.mm_per_count else SteadyBelt(line.belt_speed_mm_s)


class _Leg(NamedTuple):
    t_ns: int
    position_mm: float
    mm_per_ns: float


class SteadyBelt:
    def __init__(self, speed_mm_s: float) -> None:
        self._legs = deque([_Leg(0, 0, speed_mm_s / 1e9)], maxlen=16)
        """At one speed each, the latest first."""

    def change_speed(self, speed_mm_s: float, t_ns: int) -> None:
        if speed_mm_s / 1e9 != self._legs[0].mm_per_ns:
            self._legs.appendleft(_Leg(t_ns, self.fix(t_ns).position_mm, speed_mm_s / 1e9))

    def follow(self, report: Report) -> bool:
        return True

    def position_mm(self, stamp: Stamp) -> float:
        return self.fix(stamp.t_ns).position_mm

    def fix(self, t_ns: int) -> Fix:
        leg = next((leg for leg in self._legs if leg.t_ns <= t_ns), self._legs[-1])
        position_mm = leg.position_mm + (t_ns - leg.t_ns) * leg.mm_per_ns
        return Fix(position_mm, position_mm, moving=True)

    def time_ns(self, position_mm: float) -> float:
        leg = next((leg for leg in self._legs if leg.position_mm <= position_mm), self._legs[-1])
        return leg.t_ns + (position_mm - leg.position_mm) / leg.mm_per_ns


class EncodedBelt:
    """Runs on from the newest reading at the latest speed, and stands when the count does.

    A stopped belt, a broken encoder and a dead triggered camera all look the same from here.
    """

    def __init__(self, mm_per_count: float) -> None:
        self._mm_per_count = mm_per_count
        self._stream: str | None = None
        self._readings: deque[Stamp] = deque()
        self._waits_ns: deque[int] = deque(maxlen=2)
        self._mm_per_ns = 0.0
        self._moved_ns = -math.inf

    def follow(self, report: Report) -> bool:
        if not report.reading:
            return True
        if same_stream := report.stream == self._stream:
            self._read(report.reading)
        else:  # Each stream counts from where it likes.
            self._stream = report.stream
            self._begin(report.reading)
        return same_stream

    def position_mm(self, stamp: Stamp) -> float:
        return stamp.counts * self._mm_per_count

    def fix(self, t_ns: int) -> Fix:
        if not self._readings:
            return Fix(0, 0, moving=False)
        newest = self._readings[-1]
        sure_mm = self.position_mm(newest)
        moving = t_ns - self._moved_ns < self._patience_ns()
        position_mm = sure_mm + moving * self._mm_per_ns * (t_ns - newest.t_ns)
        return Fix(position_mm, min(sure_mm, position_mm), moving)

    def time_ns(self, position_mm: float) -> float:
        if not self._mm_per_ns:
            return math.inf
        newest = self._readings[-1]
        return newest.t_ns + (position_mm - self.position_mm(newest)) / self._mm_per_ns

    def _patience_ns(self) -> int:
        """By the shorter of two waits, since the other may have been a stop."""
        return COAST_NS + 2 * min(self._waits_ns, default=0)

    def _begin(self, reading: Stamp) -> None:
        """The speed is not known until a second reading comes."""
        self._readings, self._mm_per_ns, self._moved_ns = deque([reading]), 0, -math.inf

    def _read(self, reading: Stamp) -> None:
        readings, patience_ns = self._readings, self._patience_ns()
        if (wait_ns := reading.t_ns - readings[-1].t_ns) <= 0:
            return
        self._waits_ns.append(wait_ns)
        if wait_ns > patience_ns:
            self._begin(reading)
            return
        if reading.counts > readings[-1].counts:
            self._moved_ns = reading.t_ns
        readings.append(reading)
        while reading.t_ns - readings[1].t_ns >= SPEED_WINDOW_NS:
            readings.popleft()
        run_mm = self.position_mm(reading) - self.position_mm(readings[0])
        self._mm_per_ns = max(run_mm, 0) / (reading.t_ns - readings[0].t_ns)
