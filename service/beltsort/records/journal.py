"""Stores events in their lots, and puts a lot on hold when something may have got past."""

from dataclasses import asdict, replace
from datetime import UTC, datetime

from sqlalchemy import Connection, insert, select, update

from beltsort.records.event import Event
from beltsort.records.tables import events, lots, verdicts

AUTOMATIC = "auto-"


def automatic_lot(time: datetime) -> str:
    """One for each day in UTC."""
    return f"{AUTOMATIC}{time.astimezone(UTC):%Y-%m-%d}"


def lot_at(connection: Connection, time: datetime) -> str:
    """The lot that was open then. A challenge test's comes before the one that it is part of."""
    opened, closed = lots.c.opened, lots.c.closed
    clock_set_back = opened > datetime.now(UTC)
    is_open = closed.is_(None) & ((opened <= time) | clock_set_back)
    was_open = (opened <= time) & (closed > time)
    query = select(lots.c.name).where(lots.c.opened_by.is_not(None), is_open | was_open)
    return connection.scalar(query.order_by(lots.c.id.desc()).limit(1)) or automatic_lot(time)


def last_time(connection: Connection) -> datetime:
    """Of the last thing that the line itself recorded."""
    newest = (
        select(verdicts.c.time).order_by(verdicts.c.id.desc()),
        select(events.c.time).where(events.c.person.is_(None)).order_by(events.c.id.desc()),
    )
    times = [connection.scalar(query.limit(1)) for query in newest]
    return max(filter(None, times), default=datetime.now(UTC))


def lot_id(connection: Connection, name: str, time: datetime) -> int:
    """An automatic lot is opened by its first record."""
    known: int | None = connection.scalar(select(lots.c.id).where(lots.c.name == name))
    return known or connection.execute(insert(lots), {"name": name, "opened": time}).lastrowid


def note(connection: Connection, event: Event) -> None:
    time = event.time or datetime.now(UTC)
    since = event.since or time
    lot = lot_id(connection, event.lot or lot_at(connection, since), since)
    connection.execute(insert(events), asdict(replace(event, time=time)) | {"lot": lot})
    if event.holds_its_lot:
        between = select(lots.c.id).where(lots.c.opened.between(since, time))
        last = lot_id(connection, lot_at(connection, time), time)
        for overlapped in sorted({lot, *connection.scalars(between), last}):
            hold(connection, overlapped, f"{event.kind}: {event.detail}")


def hold(connection: Connection, id: int, cause: str, person: str | None = None) -> bool:
    """Says whether that is news. What goes wrong in a challenge test holds the lot around it.

    The line's causes begin with their kind and a colon. A hold lists the first of each kind, so
    that whoever releases it for one knows of the others.
    """
    id = connection.scalar(select(lots.c.challenge_of).where(lots.c.id == id)) or id
    name, old = connection.execute(select(lots.c.name, lots.c.hold).where(lots.c.id == id)).one()
    if old and (person or f"{cause.partition(':')[0]}:" in old):
        return False
    new = f"{old}; {cause}" if old else cause
    connection.execute(update(lots).where(lots.c.id == id).values(hold=new))
    note(connection, Event(kind="hold", lot=name, detail=cause, person=person, old=old, new=new))
    return True
