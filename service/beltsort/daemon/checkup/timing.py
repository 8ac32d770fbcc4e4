"""Whether a verdict can reach the valves before its kernel, and whether they cover the belt."""

from collections.abc import Iterator

from beltsort.config import Config
from beltsort.daemon.checkup.result import Grade, Result
from beltsort.ejection.lanes import Lanes
from beltsort.wire import Camera

KERNEL_MM = 25
"""An almond's length. A kernel is judged only once all of it has been seen."""
DECIDING_MS = 25
"""To judge a kernel, report it and command a valve, on a busy machine."""


def check_timing(config: Config, camera: Camera | None) -> Iterator[Result]:
    line, valves = config.line, config.valves
    if not valves:
        yield Result(Grade.OK, "timing", "there are no valves to meet")
        return
    ms_per_mm, budget_ms = 1000 / line.belt_speed_mm_s, 1000 * config.budget_s
    # An object has ended only when the next line is empty.
    fixed_ms = DECIDING_MS + (2000 / camera.line_rate_hz if camera else 0)
    kernel_mm = min(KERNEL_MM, line.max_object_mm)
    needed_ms = kernel_mm * ms_per_mm + fixed_ms
    sums = (
        f"{valves.distance_mm:g} mm at {line.belt_speed_mm_s:g} mm/s leave a budget of "
        f"{budget_ms:.0f} ms, and a {kernel_mm:g} mm kernel needs {needed_ms:.0f} ms"
    )
    if needed_ms > budget_ms:
        least_mm = valves.distance_mm + (needed_ms - budget_ms) / ms_per_mm
        mend = f"slow the belt, or make `actuator.distance_mm` at least {least_mm + 0.5:.0f}"
        yield Result(Grade.FAILED, "timing", f"{sums}; {mend}")
        return
    yield Result(Grade.OK, "timing", sums)
    if (longest_mm := (budget_ms - fixed_ms) / ms_per_mm) < line.max_object_mm:
        yield Result(
            Grade.WARNING,
            "timing",
            f"an object over {longest_mm:.0f} mm reaches the nozzles unjudged, and the whole "
            "width is blown off; lower `line.max_object_mm` to that",
        )


def check_reach(config: Config) -> Iterator[Result]:
    valves, view_mm = config.valves, config.line.field_of_view_mm
    if not valves:
        return
    pitch_mm = Lanes(valves, view_mm).pitch_mm
    first_mm, last_mm = valves.first_valve_mm, valves.first_valve_mm + valves.valves * pitch_mm
    words = f"{valves.valves} at {pitch_mm:.3g} mm cover {first_mm:g} to {last_mm:.4g} mm"
    if first_mm <= pitch_mm / 4 and last_mm >= view_mm - pitch_mm / 4:
        yield Result(Grade.OK, "valves", words)
    else:
        grade = Grade.WARNING if first_mm < view_mm and last_mm > 0 else Grade.FAILED
        yield Result(grade, "valves", f"{words} of {view_mm:g}; a reject beside them is missed")
