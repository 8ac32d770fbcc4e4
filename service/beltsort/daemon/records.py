"""The way from the ejector to the recorder. It loses nothing when either dies, or both."""

import os
import time
from collections import deque
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from beltsort.daemon.rundir import RunDir
from beltsort.ejection.journal import Note
from beltsort.records.event import Event
from beltsort.verdict import Ejection, Verdict

MAX_SPOOLED = 3000
"""Batches: five minutes' worth."""
MAX_HELD = 100_000
"""Verdicts kept beyond that. `ready` has long been down by then."""


@dataclass(slots=True, kw_only=True)
class Records:
    verdicts: list[tuple[Verdict, int | None]] = field(default_factory=list)
    outcomes: list[tuple[int, Ejection]] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    ejector_gone: bool = False
    """Whether the pulses scheduled before these records will never be settled."""


class Spool:
    """Batches of records in the run folder, where each stays until it is committed."""

    def __init__(self, run_dir: RunDir) -> None:
        self._run_dir = run_dir
        self._own: deque[str] = deque(maxlen=MAX_SPOOLED)

    def put(self, records: Records) -> bool:
        """Whether there was room."""
        if len(self._own) == MAX_SPOOLED and (self._run_dir.path / self._own[0]).exists():
            return False
        self._own.append(f"{time.monotonic_ns():020}-{os.getpid()}.batch")
        self._run_dir.keep(self._own[-1], records)
        return True

    def names(self) -> list[str]:
        """Oldest first."""
        return sorted(path.name for path in self._run_dir.path.glob("*.batch"))

    def get(self, name: str) -> Records:
        lost = Event(kind="unrecorded", detail="records left by another version cannot be read")
        records: Records = self._run_dir.kept(name) or Records(events=[lost])
        return records

    def remove(self, names: list[str]) -> None:
        for name in names:
            (self._run_dir.path / name).unlink(missing_ok=True)


class SpooledJournal:
    def __init__(self, spool: Spool) -> None:
        self._spool, self._held = spool, Records()
        self._dropped, self._dropping_since = 0, datetime.now(UTC)

    def add(self, verdict: Verdict, ticket: int | None) -> None:
        if self._has_room(len(self._held.verdicts)):
            self._held.verdicts.append((verdict, ticket))

    def settle(self, ticket: int, outcome: Ejection) -> None:
        if self._has_room(len(self._held.outcomes) // 2):
            self._held.outcomes.append((ticket, outcome))

    def note(self, note: Note) -> None:
        if self._has_room(len(self._held.events)):
            self._held.events.append(_event(note))

    def flush(self) -> None:
        if self._held != Records() and self._spool.put(self._held):
            self._held = Records()
            if self._dropped:
                detail, since = f"{self._dropped} records could not be kept", self._dropping_since
                self._held.events.append(Event(kind="unrecorded", detail=detail, since=since))
                self._dropped = 0

    def _has_room(self, held: int) -> bool:
        if held >= MAX_HELD:
            if not self._dropped:
                self._dropping_since = datetime.now(UTC)
            self._dropped += 1
        return held < MAX_HELD


def _event(note: Note) -> Event:
    now, since = datetime.now(UTC), None
    if note.since_ns is not None:
        # A sender's clock can say anything.
        age_ns = min(max(time.monotonic_ns() - note.since_ns, 0), time.monotonic_ns())
        since = now - timedelta(microseconds=age_ns / 1000)
    return Event(
        time=now,
        kind=note.kind,
        stream=note.stream,
        first_line=note.lines[0] if note.lines else None,
        last_line=note.lines[-1] if note.lines else None,
        detail=note.detail,
        since=since,
        blown_off=note.blown_off,
    )
