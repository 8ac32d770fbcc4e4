"""Committed verdicts and events, a page at a time. Reading never holds up the writer."""

from pathlib import Path
from typing import Any, Self

from sqlalchemy import ScalarSelect, Select, Table, func, inspect, select

from beltsort.records import FILE_NAME, tables
from beltsort.records.database import reading_engine, transaction
from beltsort.records.event import Event
from beltsort.records.paging import paged
from beltsort.verdict import Decision, Verdict


def _spelled_out(table: Table) -> Select[Any]:
    """The table's rows, oldest first, with names in place of the ids that stand for them."""
    columns = {column.name: column.label(column.name) for column in table.c}
    for key in table.foreign_keys:
        name = select(key.column.table.c.name).where(key.column == key.parent)
        columns[key.parent.name] = name.label(key.parent.name)
    return select(*columns.values()).order_by(table.c.id)


def lot_named(name: str) -> ScalarSelect[int]:
    return select(tables.lots.c.id).where(tables.lots.c.name == name).scalar_subquery()


VERDICTS = _spelled_out(tables.verdicts)
EVENTS = _spelled_out(tables.events)
_stored = tables.verdicts.c


def settled_after(after: int) -> Select[Any]:
    """The next verdicts that will not change: those before the first still `scheduled`."""
    first = select(func.min(_stored.id)).where(tables.is_scheduled, _stored.id > after)
    end = func.coalesce(first.correlate(None).scalar_subquery(), tables.MAX_ID)
    return VERDICTS.where(_stored.id > after, _stored.id < end)


class Reader:
    """Safe to share between threads. Raises `StoreError` if the file cannot be read."""

    def __init__(self, state_dir: Path) -> None:
        self._path = state_dir / FILE_NAME
        self._engine = reading_engine(self._path)

    def verdicts(
        self,
        after: int = 0,
        limit: int = 100,
        decision: Decision | None = None,
        lot: str | None = None,
    ) -> list[Verdict]:
        query = VERDICTS.where(_stored.id > after).limit(limit)
        if decision is not None:
            query = query.where(_stored.decision == decision)
        if lot is not None:
            query = query.where(_stored.lot == lot_named(lot))
        return self._verdicts(query)

    def settled(self, after: int, limit: int) -> list[Verdict]:
        return self._verdicts(settled_after(after).limit(limit))

    def verdict(self, id: int) -> Verdict | None:
        return next(iter(self._verdicts(VERDICTS.where(_stored.id == id))), None)

    def last_id(self) -> int:
        """The newest verdict's id, or 0."""
        newest = self._rows(select(_stored.id).order_by(_stored.id.desc()).limit(1))
        return newest[0]["id"] if newest else 0

    def events(
        self,
        after: int = 0,
        limit: int = 100,
        kind: str | None = None,
        lot: str | None = None,
        newest_first: bool = False,
    ) -> list[Event]:
        query = paged(EVENTS, tables.events.c.id, after, limit, newest_first)
        if kind is not None:
            query = query.where(tables.events.c.kind == kind)
        if lot is not None:
            lots, its = tables.lots.c, lot_named(lot)
            with_challenges = select(lots.id).where((lots.id == its) | (lots.challenge_of == its))
            query = query.where(tables.events.c.lot.in_(with_challenges))
        return [Event(**row) for row in self._rows(query)]

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _verdicts(self, query: Select[Any]) -> list[Verdict]:
        return [Verdict(**row) for row in self._rows(query)]

    def _rows(self, query: Select[Any]) -> list[dict[str, Any]]:
        """No rows while the recorder, on its first start, has yet to make the tables."""
        if not self._path.exists():
            return []
        with transaction(self._engine) as connection:
            if not inspect(connection).has_table(tables.verdicts.name):
                return []
            result = connection.execute(query)
            names = tuple(result.keys())
            return [dict(zip(names, row, strict=True)) for row in result.all()]
