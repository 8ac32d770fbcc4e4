"""The SQLite file, and how it is opened for writing and for reading."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from beltsort.errors import StoreError


def writing_engine(path: Path, patience_s: float) -> Engine:
    # FULL syncs the log before a reader can see the commit, so what was shown survives a power cut.
    pragmas = ("journal_mode = WAL", "synchronous = FULL", f"journal_size_limit = {16 << 20}")
    return _engine(path, pragmas, "BEGIN IMMEDIATE", patience_s)


def reading_engine(path: Path) -> Engine:
    return _engine(path, ("query_only = ON",), "BEGIN", patience_s=1)


def _engine(path: Path, pragmas: tuple[str, ...], begin: str, patience_s: float) -> Engine:
    # Left to itself, the driver would create tables outside the transaction.
    options = {"isolation_level": None, "timeout": patience_s}
    engine = create_engine(URL.create("sqlite", database=str(path)), connect_args=options)

    @event.listens_for(engine, "connect")
    def _set_up(connection: sqlite3.Connection, _: object) -> None:
        for pragma in pragmas:
            connection.execute(f"PRAGMA {pragma}")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


@contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    """All of it is committed, or none of it and `StoreError` is raised."""
    try:
        with engine.begin() as connection:
            yield connection
    except DBAPIError as error:
        raise StoreError(
            f"{engine.url.database}: {error.orig}. Check that the disk has room, that this user "
            "may write there, and that no other program has locked or damaged the file."
        ) from error
