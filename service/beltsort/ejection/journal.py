"""Where the ejector puts what must be stored, and its account of unseen belt."""

from typing import Protocol

from beltsort.verdict import Ejection, Verdict


class Journal(Protocol):
    def add(self, verdict: Verdict, ticket: int | None) -> None: ...

    def settle(self, ticket: int, outcome: Ejection) -> None: ...

    def note(self, kind: str, detail: str, stream: str | None, lines: range | None = None) -> None:
        """An event."""


class UnseenBelt:
    """Makes one event of each unseen stretch, once its end is known."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._stream: str | None = None
        self._lines: range | None = None

    def follow(self, stream: str) -> None:
        if self._stream not in (None, stream):
            self.close()
            self._journal.note("unseen", f"belt that passed after stream {self._stream}", stream)
        self._stream = stream

    def extend(self, lines: range) -> None:
        self._lines = lines if self._lines is None else range(self._lines.start, lines.stop)

    def close(self) -> None:
        if self._lines:
            detail = f"{len(self._lines)} lines were not judged before they reached the nozzles"
            self._journal.note("unseen", detail, self._stream, self._lines)
        elif self._lines is not None:
            detail = f"the camera paused before line {self._lines.start}"
            self._journal.note("unseen", detail, self._stream)
        self._lines = None
