"""What a backup takes from the state folder, while the line goes on changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from beltsort.daemon.backup.folder import stays
from beltsort.daemon.backup.throttle import STEP_BYTES, Throttle
from beltsort.errors import StoreError
from beltsort.records import FILE_NAME, evidence

_PAGE_BYTES = 4096


def copy_records(state_dir: Path, copy: Path) -> None:
    """As they were at one moment. Reading them holds up no writer."""
    path, throttle = state_dir / FILE_NAME, Throttle(copy, state_dir)
    with closing(sqlite3.connect(copy)) as target:
        target.execute("PRAGMA journal_mode = OFF")
        # Closed as soon as can be: while it reads, the recorder's log can only grow.
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as source:
            # Outside a transaction, the copy would begin again at each of the recorder's commits.
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchone()
            source.backup(
                target, pages=STEP_BYTES // _PAGE_BYTES, progress=lambda *_: throttle.step()
            )
        # A bad backup must not take the place of the last good one.
        if (finding := target.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise StoreError(
                f"{path} is damaged ({' '.join(finding.split())}). "
                "Check the disk, and restore the last backup."
            )


def other_files(state_dir: Path, records: Path) -> Iterator[Path]:
    """Everything that is not known to be passing, so that nothing new is forgotten."""
    passing = {evidence.FOLDER, "uploads", FILE_NAME, f"{FILE_NAME}-wal", f"{FILE_NAME}-shm"}
    for entry in sorted(state_dir.iterdir()):
        if not stays(entry.name) and entry.name not in passing:
            yield from _files(entry)
    yield from _files(evidence.references_dir(state_dir))
    with closing(sqlite3.connect(records)) as database:
        labelled = database.execute("SELECT verdict FROM evidence WHERE taught NOT NULL").fetchall()
    yield from (evidence.kernel_file(state_dir, verdict) for (verdict,) in labelled)


def _files(path: Path) -> Iterator[Path]:
    """Links are followed: a folder that was moved to a larger disk is still the line's."""
    if path.is_dir():
        with suppress(FileNotFoundError):  # The line has deleted it since.
            for entry in sorted(path.iterdir()):
                if not entry.name.startswith("."):
                    yield from _files(entry)
    elif path.is_file():
        yield path
