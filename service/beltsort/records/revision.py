"""Which revision of the tables a database has, read without SQLAlchemy for the supervisor."""

import sqlite3
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from beltsort.errors import StoreError

REVISION = 1
"""That of the last migration."""


def software() -> str:
    return f"beltsort {version('beltsort')}"


def stored_revision(path: Path) -> int | None:
    """None if there are no tables yet. Those of a newer release are refused."""
    if not path.exists():
        return None
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            if not database.execute("PRAGMA table_info(alembic_version)").fetchall():
                return None
            (found,) = database.execute("SELECT max(version_num) FROM alembic_version").fetchone()
            if found in map(str, range(1, REVISION + 1)):
                return int(found)
            newer = _last_started_by(database)
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}. If it is damaged, use `beltsort restore`.") from error
    raise StoreError(
        f"{path} was written by {newer} (revision {found} of the tables), and this is "
        f"{software()} (revision {REVISION}). Install that release again, or go back with "
        "`beltsort restore` and the backup that it left in `state_dir/before-upgrade`."
    )


def _last_started_by(database: sqlite3.Connection) -> str:
    with suppress(sqlite3.OperationalError):  # A later release may keep its events otherwise.
        latest = "SELECT detail FROM events WHERE kind = 'start' ORDER BY id DESC LIMIT 1"
        if (row := database.execute(latest).fetchone()) and row[0] != software():
            return f"the newer {row[0]}"
    return "a newer beltsort"
