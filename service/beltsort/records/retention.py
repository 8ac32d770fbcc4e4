"""Deletes old accepted verdicts, if the user has asked for that."""

from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update

from beltsort.records.store import Store
from beltsort.records.tables import evidence, lots, verdicts
from beltsort.verdict import Decision

_AT_ONCE = 2000


class Retention:
    """Rejects, events, totals and verdicts with evidence are never touched."""

    def __init__(self, store: Store, keep_days: float) -> None:
        self._store, self._keep = store, timedelta(days=keep_days)
        self._after = 0

    def step(self, now: datetime, up_to: int) -> None:
        """A little at a time, oldest first. Then it starts again, for those that it spared."""
        stored = verdicts.c
        accepted = (stored.decision == Decision.ACCEPT, stored.id.between(self._after + 1, up_to))
        batch = select(stored.id, stored.time).where(*accepted).order_by(stored.id).limit(_AT_ONCE)
        with self._store.writing() as connection:
            rows = connection.execute(batch).all()
            last = max((row.id for row in rows if row.time < now - self._keep), default=0)
            gone = delete(verdicts).where(
                *accepted,
                stored.id <= last,
                stored.time < now - self._keep,
                stored.id.not_in(select(evidence.c.verdict)),
            )
            for lot, count in Counter(connection.scalars(gone.returning(stored.lot))).items():
                counted = update(lots).values(dropped=lots.c.dropped + count)
                connection.execute(counted.where(lots.c.id == lot))
        self._after = last if len(rows) == _AT_ONCE and last == rows[-1].id else 0
