"""The only writer of verdicts and events."""

from collections.abc import Hashable
from dataclasses import asdict
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, Table, bindparam, func, insert, select, update

from beltsort.errors import StoreError
from beltsort.records import tables
from beltsort.records.database import FILE_NAME, transaction, writing_engine
from beltsort.records.event import Event
from beltsort.records.migrations.upgrade import upgrade
from beltsort.verdict import FIELDS, Ejection, Verdict

_Row = dict[str, Any]

_SETTLE = update(tables.verdicts).where(tables.verdicts.c.id == bindparam("verdict"))
_MISS_SCHEDULED = update(tables.verdicts).where(tables.is_scheduled).values(ejection="missed")


class Writer:
    """Gathers records in memory, and stores them in one transaction at each `commit`.

    Opening it marks as `missed` whatever an earlier run left `scheduled`.
    """

    def __init__(self, state_dir: Path) -> None:
        self.stored = 0
        """Verdicts committed since it was opened."""
        self._verdicts: list[_Row] = []
        self._events: list[_Row] = []
        self._outcomes: list[_Row] = []
        self._scheduled: dict[Hashable, _Row] = {}
        self._engine = writing_engine(state_dir / FILE_NAME)
        try:
            with transaction(self._engine) as connection:
                upgrade(connection)
                connection.execute(_MISS_SCHEDULED)
        except StoreError:
            self.close()
            raise

    @property
    def lot(self) -> str:
        """The open lot: an automatic one for each day in UTC."""
        return f"auto-{datetime.now(UTC):%Y-%m-%d}"

    @property
    def waiting(self) -> int:
        """Verdicts not yet committed. The caller bounds them, by stopping the line."""
        return len(self._verdicts)

    def add(self, verdict: Verdict, ticket: Hashable = None) -> None:
        """`ticket` is the caller's name for a `scheduled` verdict, which has no id yet."""
        row = self._stamped({field: getattr(verdict, field) for field in FIELDS})
        self._verdicts.append(row)
        if verdict.ejection == Ejection.SCHEDULED:
            self.settle(ticket, Ejection.MISSED)  # its last holder could never be settled now
            self._scheduled[ticket] = row

    def settle(self, ticket: Hashable, outcome: Ejection) -> None:
        """End a `scheduled` verdict as `fired` or `missed`. The first outcome stands."""
        if row := self._scheduled.pop(ticket, None):
            row["ejection"] = outcome
            if row["id"] is not None:
                self._outcomes.append({"verdict": row["id"], "ejection": outcome})

    def miss_scheduled(self) -> None:
        """For when the ejector is gone, and no outcome will come."""
        for ticket in list(self._scheduled):
            self.settle(ticket, Ejection.MISSED)

    def note(self, event: Event) -> None:
        self._events.append(self._stamped(asdict(event)))

    def commit(self) -> None:
        """Store all that is waiting, durably. On `StoreError` it all waits for the next try."""
        if not (self._verdicts or self._events or self._outcomes):
            return
        with transaction(self._engine) as connection:
            ids = _insert(connection, tables.verdicts, self._verdicts, tables.NAMED)
            _insert(connection, tables.events, self._events, ())
            if self._outcomes:
                connection.execute(_SETTLE, self._outcomes)
        for row, given in zip(self._verdicts, ids, strict=True):
            row["id"] = given
        self.stored += len(ids)
        self._verdicts, self._events, self._outcomes = [], [], []

    def close(self) -> None:
        """Does not commit."""
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _stamped(self, row: _Row) -> _Row:
        return row | {"id": None, "lot": self.lot, "time": row["time"] or datetime.now(UTC)}


def _insert(
    connection: Connection, table: Table, rows: list[_Row], named: tuple[str, ...]
) -> range:
    """Returns the rows' ids, which are consecutive because the transaction holds the write lock."""
    if not rows:
        return range(0)
    id_of = cache(partial(_id_of, connection))  # no longer-lived: a rollback takes new ids back
    lookups = {"lot": tables.lots} | dict.fromkeys(named, tables.names)
    numbered = [
        row | {field: id_of(lookup, row[field]) for field, lookup in lookups.items()}
        for row in rows
    ]
    connection.execute(insert(table), numbered)
    last = connection.execute(select(func.max(table.c.id))).scalar_one()
    return range(last - len(rows) + 1, last + 1)


def _id_of(connection: Connection, table: Table, name: str | None) -> int | None:
    """The id of the row with this name, which is added if it is new."""
    if name is None:
        return None
    known: int | None = connection.scalar(select(table.c.id).where(table.c.name == name))
    return known or connection.execute(insert(table), {"name": name}).lastrowid
