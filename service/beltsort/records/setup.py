"""The stored setup, read without SQLAlchemy, which would cost each process 30 MB."""

import sqlite3
from contextlib import closing

from beltsort.config import Config
from beltsort.errors import StoreError
from beltsort.recipe import Setup
from beltsort.records import FILE_NAME

NOTE = "setup"


def stored_setup(config: Config) -> Setup:
    path, row = config.line.state_dir / FILE_NAME, None
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'notes'").fetchone():
                row = database.execute("SELECT value FROM notes WHERE name = ?", [NOTE]).fetchone()
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}. The line's lot and model are stored there.") from error
    return (Setup.model_validate_json(row[0]) if row else Setup()).under(config)
