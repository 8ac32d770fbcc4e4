"""The rejects on their way to the nozzles. Each ends as fired or missed, exactly once."""

import heapq
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from beltsort.verdict import Ejection

JET_MM = 2.0
"""A jet is at least this long, so even the shortest pulse may be this late and still hit."""


@dataclass(slots=True, order=True)
class Pulse:
    open_mm: float
    close_mm: float
    valves: int
    ticket: int
    last_chance_mm: float = field(init=False)
    """Past its kernel's centre, air hits only what lies behind."""

    def __post_init__(self) -> None:
        self.last_chance_mm = max((self.open_mm + self.close_mm) / 2, self.open_mm + JET_MM)


class Pulses:
    """A valve is open while any pulse wants it, so overlapping pulses merge."""

    def __init__(self, shortest_mm: float, settle: Callable[[int, Ejection], None]) -> None:
        self._shortest_mm, self._settle = shortest_mm, settle
        self._waiting: list[Pulse] = []
        self._open: list[Pulse] = []
        self._unconfirmed: list[Pulse] = []

    @property
    def scheduled(self) -> int:
        return len(self._waiting) + len(self._unconfirmed)

    @property
    def next_edge_mm(self) -> float:
        edges = [pulse.open_mm for pulse in self._waiting[:1]]
        return min(edges + [pulse.close_mm for pulse in self._open], default=math.inf)

    def add(self, pulse: Pulse) -> None:
        heapq.heappush(self._waiting, pulse)

    def valves(self, nozzles_mm: float) -> int:
        """The valves to hold open now."""
        self._open = [pulse for pulse in self._open if pulse.close_mm > nozzles_mm]
        while self._waiting and self._waiting[0].open_mm <= nozzles_mm:
            pulse = heapq.heappop(self._waiting)
            if nozzles_mm > pulse.last_chance_mm or not pulse.valves:
                self._settle(pulse.ticket, Ejection.MISSED)
                continue
            pulse.close_mm = max(pulse.close_mm, nozzles_mm + self._shortest_mm)
            self._open.append(pulse)
            self._unconfirmed.append(pulse)
        valves = 0
        for pulse in self._open:
            valves |= pulse.valves
        return valves

    def confirm(self, nozzles_mm: float) -> None:
        """The actuator acknowledged the last `valves` when this place was at the nozzles."""
        for pulse in self._unconfirmed:
            in_time = nozzles_mm <= pulse.last_chance_mm
            self._settle(pulse.ticket, Ejection.FIRED if in_time else Ejection.MISSED)
        self._unconfirmed.clear()

    def cancel(self) -> None:
        for pulse in self._unconfirmed + sorted(self._waiting):
            self._settle(pulse.ticket, Ejection.MISSED)
        self._waiting, self._open, self._unconfirmed = [], [], []
