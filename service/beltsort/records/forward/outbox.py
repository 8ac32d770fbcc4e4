"""The line's side: what there is to forward. It only reads, and never for long."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import func, select

from beltsort.records import FILE_NAME, ids, lots, tables
from beltsort.records.database import reading_engine, transaction
from beltsort.records.forward.marks import Marks
from beltsort.records.reader import EVENTS, settled_after
from beltsort.records.revision import stored_revision

Rows = Sequence[Mapping[Any, Any]]

AT_ONCE = 2000
"""Verdicts, and as many events."""

_verdicts, _events = tables.verdicts.c, tables.events.c


class Backlog(NamedTuple):
    rows: int
    oldest: datetime | None


class Outbox:
    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / FILE_NAME
        self._engine = reading_engine(self._path)

    def origin(self) -> str | None:
        """None until the line has started."""
        if not stored_revision(self._path):
            return None
        with transaction(self._engine) as connection:
            return ids.origin(connection)

    def last_given(self) -> Marks:
        with transaction(self._engine) as connection:
            return dict(zip(ids.TABLES, ids.last_ids(connection), strict=True))

    def after(self, marks: Marks, limit: int = AT_ONCE) -> dict[str, Rows]:
        """The next of each that will never change, oldest first."""
        verdicts = settled_after(marks["verdicts"]).add_columns(_verdicts.lot.label("lot_id"))
        events = EVENTS.where(_events.id > marks["events"]).add_columns(_events.lot.label("lot_id"))
        with transaction(self._engine) as connection:
            return {
                name: connection.execute(query.limit(limit)).mappings().all()
                for name, query in (("verdicts", verdicts), ("events", events))
            }

    def lots(self, only: Collection[int] | None) -> Rows:
        with transaction(self._engine) as connection:
            return lots.as_they_stand(connection, only)

    def backlog(self, marks: Marks) -> Backlog:
        rows, firsts = 0, list[datetime]()
        with transaction(self._engine) as connection:
            for table in (tables.verdicts, tables.events):
                waiting = table.c.id > marks[table.name]
                rows += connection.execute(select(func.count()).where(waiting)).scalar_one()
                first = select(table.c.time).where(waiting).order_by(table.c.id).limit(1)
                firsts += connection.scalars(first).all()
        return Backlog(rows, min(firsts, default=None))

    def close(self) -> None:
        self._engine.dispose()
