"""The database, brought up to date and open for transactions."""

from contextlib import AbstractContextManager
from pathlib import Path

from sqlalchemy import Connection

from beltsort.records import FILE_NAME, ids
from beltsort.records.database import reading_engine, transaction, writing_engine
from beltsort.records.migrations.upgrade import upgrade
from beltsort.records.revision import stored_revision

_UPGRADE_WAIT_S = 60
"""The recorder and the API start together, and whichever is first makes the tables."""


class Store:
    """Safe to share between threads. A write waits `patience_s` for another process's to end."""

    def __init__(self, state_dir: Path, patience_s: float = 10) -> None:
        path = state_dir / FILE_NAME
        stored_revision(path)  # refuses those of a newer release
        patient = writing_engine(path, _UPGRADE_WAIT_S)
        try:
            with transaction(patient) as connection:
                upgrade(connection)
                ids.give_origin(connection)
                ids.skip_those_given(connection, state_dir)
        finally:
            patient.dispose()
        self._writing, self._reading = writing_engine(path, patience_s), reading_engine(path)

    def writing(self) -> AbstractContextManager[Connection]:
        """Keep it short: the recorder cannot commit meanwhile."""
        return transaction(self._writing)

    def reading(self) -> AbstractContextManager[Connection]:
        """One consistent view, which holds up no writer."""
        return transaction(self._reading)

    def close(self) -> None:
        self._reading.dispose()
        self._writing.dispose()
