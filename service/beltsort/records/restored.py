"""What the records of a backup need before the line goes on with them."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, delete, select

from beltsort.records import ids, journal
from beltsort.records.event import Event
from beltsort.records.evidence import kernel_file
from beltsort.records.store import Store
from beltsort.records.tables import evidence, tokens
from beltsort.verdict import rfc3339


def carry_on(unpacked: Path, state_dir: Path, made: datetime) -> list[str]:
    """Takes new ids and records the gap. Returns the names of the tokens that come back."""
    with closing(Store(unpacked)) as store, store.writing() as connection:
        since = journal.last_time(connection)
        ids.skip_all_possible(connection, state_dir)
        backup = f"the backup of {rfc3339(made)}"
        lost = f"the records were restored from {backup}, and lack whatever came after it"
        journal.note(connection, Event(kind="unrecorded", since=since, detail=lost))
        journal.note(connection, Event(kind="restore", detail=backup))
        _forget_missing_evidence(connection, unpacked)
        return list(connection.scalars(select(tokens.c.name).order_by(tokens.c.name)))


def _forget_missing_evidence(connection: Connection, folder: Path) -> None:
    for verdict in connection.scalars(select(evidence.c.verdict)).all():
        if not kernel_file(folder, verdict).exists():
            connection.execute(delete(evidence).where(evidence.c.verdict == verdict))
