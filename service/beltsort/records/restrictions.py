"""Holds and revocations made since a backup, which restoring it must not undo."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from sqlalchemy import Connection, delete, func, select

from beltsort.errors import StoreError
from beltsort.records import ids, journal
from beltsort.records.database import reading_engine, transaction
from beltsort.records.event import Event
from beltsort.records.tables import events, lots, tokens


@dataclass
class Restrictions:
    known: bool = False
    """Whether any records of the line that reach as far as the backup could be read."""
    holds: set[tuple[str, str]] = field(default_factory=set)
    """Each a lot's name and a cause."""
    revoked: set[str] = field(default_factory=set)

    @classmethod
    def since(cls, backup: Connection, others: Iterable[Path]) -> Self:
        """From whichever of these other records are the same line's, and can be read."""
        found, origin, last_id = cls(), ids.origin(backup), _last_event(backup)
        # Opening an empty file would delete its log, which may be all that is left.
        for engine in (reading_engine(path) for path in others if path.stat().st_size):
            with suppress(StoreError, ValueError), transaction(engine) as other:
                if ids.origin(other) == origin and _last_event(other) >= last_id:
                    found._read(other, last_id)
            engine.dispose()
        return found

    def impose(self, connection: Connection) -> None:
        for name, cause in sorted(self.holds):
            if lot := connection.scalar(select(lots.c.id).where(lots.c.name == name)):
                journal.hold(connection, lot, cause)
        gone = delete(tokens).where(tokens.c.name.in_(self.revoked)).returning(tokens)
        for token in connection.execute(gone).all():
            journal.note(connection, Event(kind="token", detail=token.name, old=token.role))

    def _read(self, other: Connection, after_id: int) -> None:
        later = (
            select(events.c.kind, events.c.detail, events.c.old, lots.c.name, lots.c.hold)
            .join_from(events, lots, events.c.lot == lots.c.id)
            .where(events.c.id > after_id, events.c.kind.in_(("hold", "token")))
        )
        for event in other.execute(later):
            if event.kind == "hold" and event.hold:
                self.holds.add((event.name, event.detail))
            elif event.kind == "token" and event.old:
                self.revoked.add(event.detail)
        self.known = True


def _last_event(connection: Connection) -> int:
    return connection.scalar(select(func.max(events.c.id))) or 0
