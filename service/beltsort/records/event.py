"""Something that happened on the line, other than a verdict."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from beltsort.verdict import rfc3339


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """`id` and `lot` are given when it is stored, and so is `time` if it has none."""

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

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"time": self.time and rfc3339(self.time)}
