"""Where the ejector puts what must be stored."""

from typing import NamedTuple, Protocol

from beltsort.verdict import Ejection, Verdict


class Note(NamedTuple):
    """An event."""

    kind: str
    detail: str
    stream: str | None
    lines: range = range(0)
    since_ns: int | None = None
    blown_off: bool | None = None


class Journal(Protocol):
    def add(self, verdict: Verdict, ticket: int | None) -> None: ...

    def settle(self, ticket: int, outcome: Ejection) -> None: ...

    def note(self, note: Note) -> None: ...
