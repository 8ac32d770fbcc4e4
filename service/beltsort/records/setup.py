"""The stored setup, read without SQLAlchemy, which would cost each process 30 MB."""

import sqlite3
from contextlib import closing
from pathlib import Path

from beltsort.config import Config
from beltsort.errors import StoreError
from beltsort.recipe import Setup
from beltsort.records import FILE_NAME

NOTE = "setup"


def stored_setup(config: Config, at_rest: bool = False) -> Setup:
    """`at_rest` writes nothing in the state folder, and so misses what a crash left in the log."""
    path = config.line.state_dir / FILE_NAME
    stored = _read(path, at_rest) if path.exists() else None
    return (Setup.model_validate_json(stored) if stored else Setup()).under(config)


def _read(path: Path, at_rest: bool) -> str | None:
    uri = f"{path.absolute().as_uri()}?immutable={at_rest:d}"
    try:
        with closing(sqlite3.connect(uri, timeout=30, uri=True)) as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'notes'").fetchone():
                return None
            rows = database.execute("SELECT value FROM notes WHERE name = ?", [NOTE]).fetchall()
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}. The line's lot and model are stored there.") from error
    return rows[0][0] if rows else None
