"""Something that happened on the line, other than a verdict."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from beltsort.verdict import rfc3339

GAPS = ("gap", "unrecorded")
"""The kinds that stand for a span of which the record is not whole."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """`id` is given when it is stored, and so are `time` and `lot` if it has none."""

    id: int | None = None
    time: datetime | None = None
    kind: str
    """`unseen` for belt that was not inspected."""
    lot: str | None = None
    stream: str | None = None
    first_line: int | None = None
    last_line: int | None = None
    detail: str | None = None
    """The cause or the new state, in words."""
    since: datetime | None = None
    """When it began, if it is a span. It belongs to the lot that was open then."""
    blown_off: bool | None = None
    """Whether all of the unseen belt was blown off."""
    person: str | None = None
    """Who changed `old` to `new`."""
    old: Any = None
    new: Any = None

    @property
    def holds_its_lot(self) -> bool:
        """Whether kernels may have passed that no record vouches for."""
        return self.kind == "unrecorded" or (self.kind == "unseen" and not self.blown_off)

    def as_json(self) -> dict[str, Any]:
        times = {"time": self.time, "since": self.since}
        return asdict(self) | {name: time and rfc3339(time) for name, time in times.items()}
