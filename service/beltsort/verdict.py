"""The verdict: the same record in REST, the event stream, `inspect` and exports."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Decision(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"


class Reason(StrEnum):
    """`model`, or why the model had no say."""

    MODEL = "model"
    FOREIGN = "foreign"
    INCOMPLETE = "incomplete"
    SATURATED = "saturated"
    OVERSIZE = "oversize"
    UNCALIBRATED = "uncalibrated"
    OVERLOAD = "overload"
    ERROR = "error"


class Ejection(StrEnum):
    """`scheduled` always ends as `fired` or `missed`."""

    NONE = "none"
    SCHEDULED = "scheduled"
    FIRED = "fired"
    MISSED = "missed"


@dataclass(frozen=True, slots=True, kw_only=True)
class Place:
    """Where a kernel lay. Positions count from 0, ends included."""

    first_line: int
    last_line: int
    first_sample: int
    last_sample: int
    centroid_line: float
    centroid_sample: float
    area_px: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Verdict(Place):
    """What was decided about one kernel. Fields with a default are filled in downstream."""

    decision: Decision
    reason: Reason
    label: str | None
    score: float | None
    model: str | None
    calibration: str | None
    id: int | None = None
    time: datetime | None = None
    lot: str | None = None
    stream: str | None = None
    latency_ms: float | None = None
    ejection: Ejection = Ejection.NONE
