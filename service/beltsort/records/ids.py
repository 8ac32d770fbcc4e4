"""Keeps ids from being given twice, or taken for another line's, whatever is restored."""

import os
import struct
import uuid
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, text

from beltsort.errors import StoreError
from beltsort.records import LAST_IDS, journal, notes
from beltsort.records.event import Event

TABLES = ("verdicts", "events", "lots")

_ORIGIN = "origin"
_LAYOUT = struct.Struct("<3q")
_MOST_PER_S = 10_000
"""More ids than any line gives. Since 1970, that is still a number that JavaScript can hold."""


def origin(connection: Connection) -> str | None:
    """What tells these records from those of any other line, whatever its name."""
    stored: str | None = notes.get(connection, _ORIGIN)
    return stored


def give_origin(connection: Connection) -> None:
    if not origin(connection):
        notes.put(connection, _ORIGIN, uuid.uuid4().hex)


def last_ids(connection: Connection) -> tuple[int, ...]:
    rows = connection.execute(text("SELECT name, seq FROM sqlite_sequence"))
    given = {row.name: row.seq for row in rows}
    return tuple(given.get(table, 0) for table in TABLES)


def remember(state_dir: Path, ids: tuple[int, ...]) -> None:
    """After each commit. One small write in place, so it is never found half done."""
    path = state_dir / LAST_IDS
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(_LAYOUT.pack(*ids))
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}. Check that the disk has room.") from error


def skip_those_given(connection: Connection, state_dir: Path) -> None:
    """Moves on past any that the database has forgotten, and records the loss."""
    known, given = last_ids(connection), _remembered(state_dir)
    lost = {table: (a, b) for table, a, b in zip(TABLES, known, given, strict=True) if a < b}
    for table, (_, last) in lost.items():
        _skip(connection, table, last)
    if lost:
        spans = ", ".join(f"{table} {a + 1} to {b}" for table, (a, b) in lost.items())
        detail = f"the records were restored or replaced, and lack {spans}"
        since = journal.last_time(connection)
        journal.note(connection, Event(kind="unrecorded", since=since, detail=detail))


def skip_all_possible(connection: Connection, state_dir: Path) -> None:
    """Moves on past any that the line can have given by now, on this machine or on another.

    What is remembered here is not enough: the true count may be on a dead disk.
    """
    by_the_clock = int(datetime.now(UTC).timestamp() * _MOST_PER_S)
    for table, *given in zip(TABLES, last_ids(connection), _remembered(state_dir), strict=True):
        _skip(connection, table, max(by_the_clock, *given))


def _remembered(state_dir: Path) -> tuple[int, ...]:
    path = state_dir / LAST_IDS
    packed = path.read_bytes() if path.exists() else b""
    return _LAYOUT.unpack(packed) if len(packed) == _LAYOUT.size else (0,) * len(TABLES)


def _skip(connection: Connection, table: str, last: int) -> None:
    row = {"name": table, "seq": last}
    connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), row)
    connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :seq)"), row)
