"""Learns what is usual with each model from its first verdicts, and holds later ones against it."""

from collections import deque

from sqlalchemy import Connection, func, select

from beltsort.records import notes
from beltsort.records.drift import Profile, Seen, drifts
from beltsort.records.store import Store
from beltsort.records.tables import lots, names, verdicts
from beltsort.status import Alarm
from beltsort.verdict import Decision

RUN, LEARNED_FROM = 2000, 6000
"""Kernels."""
_NOTE = "usual"
_QUIET_RUNS = 3
"""An alarm stands until so many runs in a row are usual, so that one near its limit is steady."""


def forget(connection: Connection, model: str) -> None:
    """At any threshold."""
    usual = notes.get(connection, _NOTE) or {}
    notes.put(connection, _NOTE, {key: usual[key] for key in usual if not key.startswith(model)})


class DriftWatch:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._model: str | None = None
        self._learning: list[Seen] = []
        self._found: deque[list[Alarm]] = deque(maxlen=_QUIET_RUNS)
        with store.reading() as connection:
            self._after = _last_id(connection)

    @property
    def alarms(self) -> tuple[Alarm, ...]:
        return tuple({alarm.code: alarm for run in self._found for alarm in run}.values())

    def step(self) -> None:
        with self._store.reading() as connection:
            run = self._next_run(connection)
            usual = (notes.get(connection, _NOTE) or {}).get(self._model)
        if not usual:
            self._found.clear()
            self._learn(run)
        elif len(run) >= RUN / 2:
            self._found.append(list(drifts(Profile.of(run), Profile.model_validate(usual))))

    def _learn(self, run: list[Seen]) -> None:
        self._learning += run
        if len(self._learning) >= LEARNED_FROM:
            learned = {self._model: Profile.of(self._learning).model_dump(mode="json")}
            with self._store.writing() as connection:
                notes.put(connection, _NOTE, (notes.get(connection, _NOTE) or {}) | learned)
            self._learning = []

    def _next_run(self, connection: Connection) -> list[Seen]:
        """Nothing until there is a whole one. It has only the latest model's, and no challenge."""
        stored, after = verdicts.c, self._after
        later = select(stored.id).where(stored.id > after).order_by(stored.id)
        if not (last := connection.scalar(later.offset(RUN - 1).limit(1))):
            return []
        self._after = last  # Counted, not added: ids jump at a restore.
        columns = (stored.score, stored.novelty, stored.area_px, stored.centroid_sample)
        rows = connection.execute(
            select(names.c.name, stored.decision == Decision.ACCEPT, *columns)
            .select_from(verdicts.join(lots).join(names, names.c.id == stored.model))
            .where(stored.id > after, stored.id <= self._after, lots.c.challenge_of.is_(None))
            .order_by(stored.id)
        ).all()
        if rows and rows[-1].name != self._model:
            self._model, self._learning = rows[-1].name, []
            self._found.clear()
        return [Seen(*row[1:]) for row in rows if row.name == self._model]


def _last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(verdicts.c.id))) or 0
