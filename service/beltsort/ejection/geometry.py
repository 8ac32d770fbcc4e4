"""The manifold's settings, as lengths along the belt."""

from dataclasses import dataclass
from typing import Self

from beltsort.config import Config, UdpActuator

BLOW_AHEAD_MS = 10
"""Air comes this long before unseen belt does, so that a late timer lets none through."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Geometry:
    """Times become lengths at `line.belt_speed_mm_s`, so on a slower belt they last longer."""

    distance_mm: float
    delay_ns: int = 0
    margin_mm: float = 0
    shortest_mm: float = 0
    blow_ahead_mm: float = 0
    lead_mm: float = 0
    """For a controller that does its own timing: how early it is sent each pulse."""

    @classmethod
    def of(cls, config: Config) -> Self:
        valves, mm_per_ms = config.valves, config.line.belt_speed_mm_s / 1000
        if not valves:
            return cls(distance_mm=config.budget_s * 1000 * mm_per_ms)
        return cls(
            distance_mm=valves.distance_mm,
            delay_ns=round(valves.valve_delay_ms * 1e6),
            margin_mm=valves.margin_ms * mm_per_ms,
            shortest_mm=valves.min_pulse_ms * mm_per_ms,
            blow_ahead_mm=min(BLOW_AHEAD_MS * mm_per_ms, valves.distance_mm / 20),
            lead_mm=valves.lead_ms * mm_per_ms if isinstance(valves, UdpActuator) else 0,
        )
