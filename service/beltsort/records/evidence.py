"""Keeps kernels' pixels within a quota. The inspector leaves them in a folder in memory."""

import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select

from beltsort.records import intake
from beltsort.records.store import Store
from beltsort.records.tables import evidence, names, verdicts

FOLDER = "evidence"
RESERVE_BYTES = 1 << 30
"""Evidence gives way, so as to leave this much of the disk to the verdicts."""

_RECENT_VERDICTS = 20_000
_UNCLAIMED = timedelta(seconds=30)
_EVICTED_AT_ONCE = 200


def kernel_file(state_dir: Path, verdict: int) -> Path:
    return state_dir / FOLDER / f"{verdict}.npz"


def references_dir(state_dir: Path) -> Path:
    return state_dir / FOLDER / "references"


def references_file(state_dir: Path, calibration: str) -> Path:
    return references_dir(state_dir) / f"{calibration}.npz"


class Evidence:
    def __init__(self, store: Store, state_dir: Path, intake_dir: Path, quota_bytes: int) -> None:
        self.used_bytes = 0
        self._store, self._state_dir, self._intake_dir = store, state_dir, intake_dir
        self._quota_bytes = quota_bytes
        self._references_dir = references_dir(state_dir)
        self._swept = False

    def collect(self) -> None:
        """Files go before their rows and come after them, so a crash leaves none uncounted."""
        self._references_dir.mkdir(parents=True, exist_ok=True)
        with self._store.reading() as connection:
            if not self._swept:
                self._sweep(connection)
            self._collect_references(connection)
            arrivals = self._claim(connection)
        with self._store.writing() as connection:
            for verdict, path in arrivals.items():
                row = {"verdict": verdict, "bytes": path.stat().st_size}
                connection.execute(insert(evidence).prefix_with("OR REPLACE"), row)
            evicted = self._make_room(connection)
        for verdict, path in arrivals.items():
            if verdict in evicted:
                path.unlink()
            else:
                shutil.move(path, kernel_file(self._state_dir, verdict))

    def _sweep(self, connection: Connection) -> None:
        """A restored database leaves files that it does not know, and so would never evict."""
        known = set(map(str, connection.scalars(select(evidence.c.verdict))))
        for path in (self._state_dir / FOLDER).glob("*.npz"):
            if path.stem not in known:
                path.unlink()
        self._swept = True

    def _claim(self, connection: Connection) -> dict[int, Path]:
        """The waiting kernels whose verdicts have been stored, by their ids."""
        stored, claimed = verdicts.c, {}
        newest = connection.scalar(select(func.max(stored.id))) or 0
        recent = select(stored.id).where(stored.id > newest - _RECENT_VERDICTS)
        for path, key in intake.kernels(self._intake_dir):
            its = recent.filter_by(**key._asdict()).order_by(stored.id.desc()).limit(1)
            if verdict := connection.scalar(its):
                claimed[verdict] = path
            elif abs(datetime.now(UTC) - key.time) > _UNCLAIMED:
                path.unlink()
        return claimed

    def _make_room(self, connection: Connection) -> set[int]:
        """Evicts the oldest that nobody has labelled."""
        used = sum(path.stat().st_size for path in self._references_dir.iterdir())
        used += connection.scalar(select(func.sum(evidence.c.bytes))) or 0
        shortfall = RESERVE_BYTES - shutil.disk_usage(self._state_dir).free
        limit = min(self._quota_bytes, used - shortfall)
        oldest = select(evidence).where(evidence.c.taught.is_(None)).order_by(evidence.c.verdict)
        evicted = set()
        for row in connection.execute(oldest.limit(_EVICTED_AT_ONCE)).all():
            if used <= limit:
                break
            kernel_file(self._state_dir, row.verdict).unlink(missing_ok=True)
            evicted.add(row.verdict)
            used -= row.bytes
        connection.execute(delete(evidence).where(evidence.c.verdict.in_(evicted)))
        self.used_bytes = used
        return evicted

    def _collect_references(self, connection: Connection) -> None:
        """The latest two stay regardless: their kernels may be on their way."""
        for calibration, path in intake.references(self._intake_dir):
            shutil.move(path, references_file(self._state_dir, calibration))
            kept = evidence.join(verdicts).join(names, names.c.id == verdicts.c.calibration)
            needed = set(connection.scalars(select(names.c.name).select_from(kept).distinct()))
            by_age = sorted(self._references_dir.iterdir(), key=lambda one: one.stat().st_mtime_ns)
            for old in by_age[:-2]:
                if old.stem not in needed:
                    old.unlink()
