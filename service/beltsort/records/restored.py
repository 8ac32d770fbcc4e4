"""What the records of a backup need before the line goes on with them."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, delete, select

from beltsort.records import ids, journal
from beltsort.records.event import Event
from beltsort.records.evidence import kernel_file
from beltsort.records.restrictions import Restrictions
from beltsort.records.store import Store
from beltsort.records.tables import evidence
from beltsort.verdict import rfc3339


def carry_on(unpacked: Path, state_dir: Path, made: datetime, others: list[Path]) -> Restrictions:
    """Takes new ids, records the gap, and imposes what the `others` records have added since."""
    with closing(Store(unpacked)) as store, store.writing() as connection:
        since, later = journal.last_time(connection), Restrictions.since(connection, others)
        ids.skip_all_possible(connection, state_dir)
        backup = f"the backup of {rfc3339(made)}"
        lost = f"the records were restored from {backup}, and lack whatever came after it"
        journal.note(connection, Event(kind="unrecorded", since=since, detail=lost))
        journal.note(connection, Event(kind="restore", detail=backup))
        later.impose(connection)
        _forget_missing_evidence(connection, unpacked)
        return later


def _forget_missing_evidence(connection: Connection, folder: Path) -> None:
    for verdict in connection.scalars(select(evidence.c.verdict)).all():
        if not kernel_file(folder, verdict).exists():
            connection.execute(delete(evidence).where(evidence.c.verdict == verdict))
