"""The only writer of verdicts, and of the line's own events."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from sqlalchemy import Connection, bindparam, func, insert, select, update

from beltsort.records import ids, journal, notes, tables
from beltsort.records.event import Event
from beltsort.records.store import Store
from beltsort.verdict import FIELDS, Ejection, Verdict

_Row = dict[str, Any]

_PATIENCE_S = 1  # short, because the recorder's heartbeat waits with it

_stored = tables.verdicts.c
_SETTLE = update(tables.verdicts).where(_stored.id == bindparam("verdict"))
_HAND_OVER = "hand-over"


class Writer:
    """Gathers records in memory, and stores them in one transaction at each `commit`.

    The open tickets are committed too, so that the next writer can settle them.
    """

    def __init__(self, state_dir: Path) -> None:
        self.stored = 0
        """Verdicts committed since it was opened."""
        self._verdicts: list[_Row] = []
        self._events: list[Event] = []
        self._outcomes: list[_Row] = []
        self._state_dir = state_dir
        self._last_ids: tuple[int, ...] = ()
        self.store = Store(state_dir, _PATIENCE_S)
        with self.store.writing() as connection:
            left = notes.get(connection, _HAND_OVER) or {"batches": [], "tickets": []}
            self.lot = journal.lot_at(connection, datetime.now(UTC))
            """The one that was open at the last commit."""
        self.batches: list[str] = left["batches"]
        """The caller's names for what it has added, committed with it so none is added twice."""
        self._scheduled: dict[int | None, _Row] = {t: {"id": id} for t, id in left["tickets"]}

    @property
    def waiting(self) -> int:
        """Verdicts not yet committed. The caller bounds them, by stopping the line."""
        return len(self._verdicts)

    def add(self, verdict: Verdict, ticket: int | None = None) -> None:
        """`ticket` is the caller's name for a `scheduled` verdict, which has no id yet."""
        time = verdict.time or datetime.now(UTC)
        row = {field: getattr(verdict, field) for field in FIELDS}
        row |= {"id": None, "time": time, "lot": verdict.lot or journal.automatic_lot(time)}
        self._verdicts.append(row)
        if verdict.ejection == Ejection.SCHEDULED:
            self.settle(ticket, Ejection.MISSED)  # its last holder could never be settled now
            self._scheduled[ticket] = row

    def settle(self, ticket: int | None, outcome: Ejection) -> None:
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
        self._events.append(replace(event, time=event.time or datetime.now(UTC)))

    def commit(self) -> None:
        """Store all that is waiting, durably. On `StoreError` it all waits for the next try."""
        with self.store.writing() as connection:
            given = self._insert(connection)
            for event in self._events:
                journal.note(connection, event)
            if self._outcomes:
                connection.execute(_SETTLE, self._outcomes)
            for id in self._missed(given):
                _hold_for_missing(connection, id)
            self._hand_over(connection, given)
            self.lot = journal.lot_at(connection, datetime.now(UTC))
            last_ids = ids.last_ids(connection)
        for row, id in zip(self._verdicts, given, strict=True):
            row["id"] = id
        self.stored += len(given)
        self._verdicts, self._events, self._outcomes = [], [], []
        if last_ids != self._last_ids:
            ids.remember(self._state_dir, last_ids)
            self._last_ids = last_ids

    def close(self) -> None:
        """Does not commit."""
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _hand_over(self, connection: Connection, given: range) -> None:
        if self._verdicts or self._events or self._outcomes:
            new = {id(row): number for row, number in zip(self._verdicts, given, strict=True)}
            tickets = [(t, row["id"] or new[id(row)]) for t, row in self._scheduled.items()]
            notes.put(connection, _HAND_OVER, {"batches": self.batches, "tickets": tickets})

    def _missed(self, given: range) -> list[int]:
        rows = [(row["verdict"], row) for row in self._outcomes]
        rows += zip(given, self._verdicts, strict=True)
        return [id for id, row in rows if row["ejection"] == Ejection.MISSED]

    def _insert(self, connection: Connection) -> range:
        """Returns the ids, which are consecutive because the transaction holds the write lock."""
        if not self._verdicts:
            return range(0)
        # Cached no longer than this: a rollback takes new ids back.
        name_id = cache(partial(_name_id, connection))
        lot_id = cache(partial(journal.lot_id, connection, time=self._verdicts[0]["time"]))
        rows = [
            row | {"lot": lot_id(row["lot"])} | {key: name_id(row[key]) for key in tables.NAMED}
            for row in self._verdicts
        ]
        connection.execute(insert(tables.verdicts), rows)
        last = connection.execute(select(func.max(_stored.id))).scalar_one()
        return range(last - len(rows) + 1, last + 1)


def _name_id(connection: Connection, name: str | None) -> int | None:
    """The name is added if it is new."""
    if name is None:
        return None
    names = tables.names
    known: int | None = connection.scalar(select(names.c.id).where(names.c.name == name))
    return known or connection.execute(insert(names), {"name": name}).lastrowid


def _hold_for_missing(connection: Connection, verdict: int) -> None:
    lot = connection.execute(select(_stored.lot).where(_stored.id == verdict)).scalar_one()
    journal.hold(connection, lot, f"missed: reject {verdict} was not blown off")
