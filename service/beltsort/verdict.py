"""The verdict: the same record in REST, the event stream, `inspect` and exports."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

FIELDS = (
    *("id", "time", "lot", "stream", "decision", "reason", "label", "score"),
    *("first_line", "last_line", "first_sample", "last_sample"),
    *("centroid_line", "centroid_sample", "area_px"),
    *("model", "calibration", "latency_ms", "ejection", "novelty"),
)
"""A verdict's fields, in the order in which they are shown."""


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
    novelty: float | None = None
    """How unlike the kernels that the model was trained on. The drift alarm follows it."""
    id: int | None = None
    time: datetime | None = None
    lot: str | None = None
    stream: str | None = None
    latency_ms: float | None = None
    ejection: Ejection = Ejection.NONE

    def as_json(self) -> dict[str, Any]:
        """`FIELDS` with values that `json.dumps` and `csv` take as they are."""
        shown = {name: getattr(self, name) for name in FIELDS}
        return shown | {"time": self.time and rfc3339(self.time)}


def rfc3339(time: datetime) -> str:
    """In UTC, to the millisecond."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
