"""The valve test: one valve after another, each for a moment."""

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Sweep:
    valves: tuple[int, ...] = ()
    start_ns: int = 0
    pulse_ns: int = 0
    every_ns: int = 1

    def open_at(self, t_ns: int) -> int:
        turn, into_ns = divmod(t_ns - self.start_ns, self.every_ns)
        is_open = 0 <= turn < len(self.valves) and into_ns < self.pulse_ns
        return 1 << self.valves[turn] if is_open else 0

    def next_change_ns(self, t_ns: int) -> float:
        turn, into_ns = divmod(t_ns - self.start_ns, self.every_ns)
        if turn >= len(self.valves):
            return math.inf
        return t_ns - into_ns + (self.pulse_ns if into_ns < self.pulse_ns else self.every_ns)
