"""Sets the lookout to a line's pace, and words what it and the references have to report."""

from functools import partial

from beltsort.acquisition.references import References
from beltsort.config import LineSettings
from beltsort.daemon.inspection.shifts import Shifts
from beltsort.pipeline.guarded import GuardedFinder
from beltsort.pipeline.lookout import Limits, Lookout
from beltsort.status import Alarm
from beltsort.wire import Camera

DIM_S, STEADY_S = 1, 0.4
FEWEST_STEADY_LINES = 4


def guarded_finder(
    references: References, shifts: Shifts, line: LineSettings, camera: Camera
) -> GuardedFinder:
    calibration, rate_hz = references.calibration, camera.line_rate_hz
    assert calibration
    max_lines = line.max_object_lines(rate_hz)
    limits = Limits(
        max_drift=line.max_drift,
        dim_lines=max(max_lines, round(DIM_S * rate_hz)),
        steady_lines=max(round(STEADY_S * rate_hz), FEWEST_STEADY_LINES),
    )
    lookout = Lookout(calibration, limits, references.belt, references.keep_belt)
    return GuardedFinder(partial(shifts.finder, max_lines), lookout)


def alarms(references: References, lookout: Lookout | None, now_ns: int) -> tuple[Alarm, ...]:
    standing = []
    if references.expiring(now_ns):
        expires = min(each.expires for each in references.status())
        words = f"the references are good until {expires:%Y-%m-%d %H:%M} UTC"
        advice = "take a new dark and white at the next pause"
        standing.append(Alarm(code="references_expiring", words=words, advice=advice))
    if lookout and lookout.fault:
        words, _, advice = lookout.fault.partition("; ")
        standing.append(Alarm(code="blind", words=words, advice=advice))
    elif lookout and lookout.drifting:
        words = f"the belt is {lookout.light:.0%} as bright as when the white was new"
        advice = "clean the window and the belt, check the lamps, and take a new white"
        standing.append(Alarm(code="lamp_drift", words=words, advice=advice))
    return tuple(standing)
