"""What a few test pieces say about the manifold's settings."""

from collections.abc import Sequence
from statistics import fmean, linear_regression
from typing import NamedTuple

_LEAST_SPREAD = 0.4
"""Of the view. Pieces that lie closer together cannot show a wrong pitch."""


class Trial(NamedTuple):
    across_mm: float
    fired: tuple[int, ...]
    passed_under: int | None
    """The valve, if the piece was not blown off."""

    @property
    def valve(self) -> float:
        return fmean(self.fired) if self.passed_under is None else self.passed_under


def advice(trials: Sequence[Trial], valves: int, field_of_view_mm: float) -> list[str]:
    """What to mend. Empty if the settings are confirmed."""
    across_mm = [trial.across_mm for trial in trials]
    if max(across_mm) - min(across_mm) < _LEAST_SPREAD * field_of_view_mm:
        return ["The pieces lay too close together. Try again, nearer to the belt's edges."]
    escaped = [trial for trial in trials if trial.passed_under is not None]
    if any(trial.passed_under not in trial.fired for trial in escaped):
        return _lanes(across_mm, [trial.valve for trial in trials], valves)
    if escaped:
        return [
            "The right valves fired, but at the wrong time or too weakly.",
            "If the air came early, raise `distance_mm`; if late, lower it or raise "
            "`valve_delay_ms`. Check the belt's speed and the air, and try `margin_ms`.",
        ]
    return []


def _lanes(across_mm: list[float], under: list[float], valves: int) -> list[str]:
    valves_per_mm, valve_at_0 = linear_regression(across_mm, under)
    misfit = max(
        abs(valve_at_0 + valves_per_mm * x - v) for x, v in zip(across_mm, under, strict=True)
    )
    if not valves_per_mm or misfit > 1.5:
        return ["No even row of valves fits those answers. Check the wiring: `beltsort valves`."]
    backwards = valves_per_mm < 0
    first_edge = valves - 0.5 if backwards else -0.5
    return [
        "The wrong valves fired. Set these under [actuator], restart, and try again:",
        f"first_valve_mm = {(first_edge - valve_at_0) / valves_per_mm:.1f}",
        f"pitch_mm = {1 / abs(valves_per_mm):.3f}",
        f"reversed = {str(backwards).lower()}",
    ]
