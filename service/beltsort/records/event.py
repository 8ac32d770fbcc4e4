"""Something that happened on the line, other than a verdict."""

from dataclasses import dataclass
from datetime import datetime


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
