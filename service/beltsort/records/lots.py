"""Lots and their challenge tests, as they stand."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Label, RowMapping, func, insert, select, update

from beltsort.errors import RefusalError
from beltsort.recipe import Recipe
from beltsort.records.paging import paged
from beltsort.records.tables import lots, tallies
from beltsort.verdict import Decision, Ejection


@dataclass(frozen=True, slots=True, kw_only=True)
class Lot:
    id: int
    name: str
    state: Literal["open", "closed", "hold"]
    hold: str | None
    """Why it is on hold, whether or not it is closed."""
    opened: datetime
    opened_by: str | None
    """None for an automatic lot."""
    closed: datetime | None
    product: str | None
    recipe: Recipe | None
    """What the line ran with when it was opened."""
    kernels: int
    accepted: int
    rejected: int
    missed: int
    dropped: int
    """Accepted verdicts that retention has deleted. They still count."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Challenge:
    id: int
    name: str
    """The `lot` of its verdicts."""
    pieces: str
    opened: datetime
    opened_by: str
    closed: datetime | None
    fed: int
    detected: int
    """Objects rejected while it ran."""
    accepted: int
    recovered: int | None
    """Pieces found in the reject bin. None while it runs."""


def _count(name: str, *which: ColumnElement[bool]) -> Label[Any]:
    total = select(func.coalesce(func.sum(tallies.c.kernels), 0))
    return total.where(tallies.c.lot == lots.c.id, *which).label(name)


_COUNTED = select(
    lots,
    _count("accepted", tallies.c.decision == Decision.ACCEPT),
    _count("rejected", tallies.c.decision == Decision.REJECT),
    _count("missed", tallies.c.ejection == Ejection.MISSED),
).order_by(lots.c.id)
_LOTS = _COUNTED.where(lots.c.challenge_of.is_(None))


def page(
    connection: Connection,
    after: int,
    limit: int,
    name: str | None,
    on_hold: bool,
    search: str | None = None,
    newest_first: bool = False,
) -> list[Lot]:
    query = paged(_LOTS, lots.c.id, after, limit, newest_first)
    if search:
        query = query.where(lots.c.name.icontains(search, autoescape=True))
    if name is not None:
        query = query.where(lots.c.name == name)
    if on_hold:
        query = query.where(lots.c.hold.is_not(None))
    return list(map(_lot, connection.execute(query).mappings()))


def find(connection: Connection, id: int) -> Lot | None:
    row = connection.execute(_LOTS.where(lots.c.id == id)).mappings().first()
    return _lot(row) if row else None


def challenges(connection: Connection, lot: int) -> list[Challenge]:
    rows = connection.execute(_COUNTED.where(lots.c.challenge_of == lot)).mappings()
    return [Challenge(**_fields(Challenge, row), detected=row["rejected"]) for row in rows]


def as_they_stand(connection: Connection, only: Collection[int] | None) -> list[dict[str, Any]]:
    """Lots and challenge tests alike, each with every column and total."""
    query = _COUNTED if only is None else _COUNTED.where(lots.c.id.in_(only))
    return [{**row, **_derived(row)} for row in connection.execute(query).mappings()]


def add(connection: Connection, name: str, person: str, **columns: object) -> int:
    if connection.scalar(select(lots.c.id).where(lots.c.name == name)):
        raise RefusalError(f"there is already a lot {name!r}, and a lot is opened only once")
    row = {"name": name, "opened": datetime.now(UTC), "opened_by": person} | columns
    return connection.execute(insert(lots), row).lastrowid


def close(connection: Connection, name: str, **columns: object) -> None:
    change = update(lots).where(lots.c.name == name)
    connection.execute(change.values(closed=datetime.now(UTC), **columns))


def release(connection: Connection, id: int) -> None:
    connection.execute(update(lots).where(lots.c.id == id).values(hold=None))


def _lot(row: RowMapping) -> Lot:
    fields = _fields(Lot, row) | _derived(row)
    fields["recipe"] = row["recipe"] and Recipe(**row["recipe"])
    return Lot(**fields)


def _derived(row: RowMapping) -> dict[str, Any]:
    closed = row["closed"] if row["opened_by"] else _end_of_day(row["opened"])
    return {
        "closed": closed,
        "state": "hold" if row["hold"] else "closed" if closed else "open",
        "kernels": row["accepted"] + row["rejected"],
    }


def _end_of_day(opened: datetime) -> datetime | None:
    end = datetime.combine(opened.date() + timedelta(days=1), time(), UTC)
    return end if end <= datetime.now(UTC) else None


def _fields(kind: type[Lot | Challenge], row: RowMapping) -> dict[str, Any]:
    return {name: row[name] for name in kind.__dataclass_fields__ if name in row}
