"""Keeps ids from being given twice when the database is restored from an older copy."""

import os
import struct
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, select, text

from beltsort.errors import StoreError
from beltsort.records import journal, tables
from beltsort.records.event import Event

_FILE_NAME = "last-ids"
_TABLES = ("verdicts", "events", "lots")
_LAYOUT = struct.Struct("<3q")


def last_ids(connection: Connection) -> tuple[int, ...]:
    rows = connection.execute(text("SELECT name, seq FROM sqlite_sequence"))
    given = {row.name: row.seq for row in rows}
    return tuple(given.get(table, 0) for table in _TABLES)


def remember(state_dir: Path, ids: tuple[int, ...]) -> None:
    """After each commit. One small write in place, so it is never found half done."""
    path = state_dir / _FILE_NAME
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o644), "wb") as file:
            file.write(_LAYOUT.pack(*ids))
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}. Check that the disk has room.") from error


def skip_those_given(connection: Connection, state_dir: Path) -> None:
    """Moves on past any that the database has forgotten, and records the loss."""
    path = state_dir / _FILE_NAME
    packed = path.read_bytes() if path.exists() else b""
    known = last_ids(connection)
    given = _LAYOUT.unpack(packed) if len(packed) == _LAYOUT.size else known
    lost = {table: (a, b) for table, a, b in zip(_TABLES, known, given, strict=True) if a < b}
    for table, (_, last) in lost.items():
        row = {"name": table, "seq": last}
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), row)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :seq)"), row)
    if lost:
        spans = ", ".join(f"{table} {a + 1} to {b}" for table, (a, b) in lost.items())
        detail = f"the records were restored or replaced, and lack {spans}"
        journal.note(
            connection, Event(kind="unrecorded", since=last_time(connection), detail=detail)
        )


def last_time(connection: Connection) -> datetime:
    """Of the last thing that the line itself recorded."""
    verdicts, events = tables.verdicts.c, tables.events.c
    newest = (
        select(verdicts.time).order_by(verdicts.id.desc()),
        select(events.time).where(events.person.is_(None)).order_by(events.id.desc()),
    )
    times = [connection.scalar(query.limit(1)) for query in newest]
    return max(filter(None, times), default=datetime.now(UTC))
