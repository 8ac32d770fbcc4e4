"""What the records of a backup need before the line goes on with them."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, delete, insert, select

from beltsort.errors import StoreError
from beltsort.records import FILE_NAME, ids, journal
from beltsort.records.database import reading_engine, transaction
from beltsort.records.event import Event
from beltsort.records.evidence import kernel_file
from beltsort.records.store import Store
from beltsort.records.tables import evidence, lots, tokens
from beltsort.verdict import rfc3339


def carry_on(unpacked: Path, state_dir: Path, made: datetime) -> list[str]:
    """Takes new ids, records the gap, and undoes no hold or revocation that can still be read.

    Returns the names of the tokens that come back from the backup.
    """
    with closing(Store(unpacked)) as store, store.writing() as connection:
        since = journal.last_time(connection)
        ids.skip_all_possible(connection, state_dir)
        kept = _keep_holds_and_tokens(connection, state_dir / FILE_NAME)
        backup = f"the backup of {rfc3339(made)}"
        lost = f"the records were restored from {backup}, and lack whatever came after it"
        journal.note(connection, Event(kind="unrecorded", since=since, detail=lost))
        journal.note(connection, Event(kind="restore", detail=backup))
        _forget_missing_evidence(connection, unpacked)
        names = connection.scalars(select(tokens.c.name).order_by(tokens.c.name))
        return [] if kept else list(names)


def _keep_holds_and_tokens(connection: Connection, present: Path) -> bool:
    """Whether there were records of this same line to take them from."""
    if not present.exists():
        return False
    engine = reading_engine(present)
    try:
        with transaction(engine) as now:
            if ids.origin(now) != ids.origin(connection):
                return False
            holds, people = _holds(now), now.execute(select(tokens)).mappings().all()
    except StoreError:
        return False
    finally:
        engine.dispose()
    for id, cause in _holds(connection).items():
        if holds.get(id) not in (None, cause):
            journal.hold(connection, id, f"restore: held since the backup for {holds[id]}")
    connection.execute(delete(tokens))
    for person in people:
        connection.execute(insert(tokens).values(**person))
    return True


def _holds(connection: Connection) -> dict[int, str | None]:
    return {lot.id: lot.hold for lot in connection.execute(select(lots.c.id, lots.c.hold))}


def _forget_missing_evidence(connection: Connection, folder: Path) -> None:
    for verdict in connection.scalars(select(evidence.c.verdict)).all():
        if not kernel_file(folder, verdict).exists():
            connection.execute(delete(evidence).where(evidence.c.verdict == verdict))
