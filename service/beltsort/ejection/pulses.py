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
    centre_mm: float
    close_mm: float
    valves: int
    ticket: int | None = field(compare=False)
    """None for a test piece, which is no reject."""

    @property
    def last_chance_mm(self) -> float:
        """Past its kernel's centre, air hits only what lies behind."""
        return max(self.centre_mm, self.open_mm + JET_MM)


class Pulses:
    """A valve is open while any pulse wants it, so overlapping pulses merge."""

    def __init__(self, settle: Callable[[int, Ejection], None]) -> None:
        self.missed_to_mm = -math.inf
        """Where the last reject ends that the nozzles have missed."""
        self._settle = settle
        self._waiting: list[Pulse] = []
        self._launched: list[Pulse] = []
        self._unconfirmed: list[Pulse] = []

    def __bool__(self) -> bool:
        return bool(self._waiting or self._launched)

    def add(self, pulse: Pulse) -> None:
        heapq.heappush(self._waiting, pulse)

    def launch(self, nozzles_mm: float, lead_mm: float, shortest_mm: float) -> list[Pulse]:
        """Those that open within `lead_mm`, and can still hit. They are yet to be confirmed."""
        self.miss_passed(nozzles_mm)
        launched = []
        while self._waiting and self._waiting[0].open_mm - lead_mm <= nozzles_mm:
            pulse = heapq.heappop(self._waiting)
            if nozzles_mm > pulse.last_chance_mm or not pulse.valves:
                self._end(pulse, Ejection.MISSED)
            else:
                pulse.close_mm = max(pulse.close_mm, max(pulse.open_mm, nozzles_mm) + shortest_mm)
                launched.append(pulse)
        self._launched += launched
        self._unconfirmed += launched
        return launched

    def miss_passed(self, nozzles_mm: float) -> None:
        while self._waiting and nozzles_mm > self._waiting[0].last_chance_mm:
            self._end(heapq.heappop(self._waiting), Ejection.MISSED)

    def valves(self, nozzles_mm: float) -> int:
        """The valves to hold open now."""
        valves = 0
        for pulse in self._launched:
            if pulse.open_mm <= nozzles_mm < pulse.close_mm:
                valves |= pulse.valves
        return valves

    def next_edge_mm(self, nozzles_mm: float, lead_mm: float) -> float:
        edges = [pulse.open_mm - lead_mm for pulse in self._waiting[:1]]
        edges += [edge for pulse in self._launched for edge in (pulse.open_mm, pulse.close_mm)]
        return min((edge for edge in edges if edge > nozzles_mm), default=math.inf)

    def confirm(self, nozzles_mm: float) -> None:
        """The actuator acknowledged the last launch when this place was at the nozzles."""
        for pulse in self._unconfirmed:
            in_time = nozzles_mm <= pulse.last_chance_mm
            self._end(pulse, Ejection.FIRED if in_time else Ejection.MISSED)
        self._unconfirmed.clear()

    def forget(self, before_mm: float) -> None:
        """Until its kernel has surely passed, a pulse is kept: the belt may have stopped short."""
        self._launched = [pulse for pulse in self._launched if pulse.close_mm > before_mm]

    def cancel(self) -> None:
        for pulse in self._unconfirmed + sorted(self._waiting):
            self._end(pulse, Ejection.MISSED)
        self._waiting, self._launched, self._unconfirmed = [], [], []
        self.missed_to_mm = -math.inf

    def _end(self, pulse: Pulse, outcome: Ejection) -> None:
        if outcome is Ejection.MISSED:
            self.missed_to_mm = max(self.missed_to_mm, pulse.close_mm)
        if pulse.ticket is not None:
            self._settle(pulse.ticket, outcome)
