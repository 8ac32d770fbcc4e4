"""Sends the next records in one transaction. Where to go on is asked of the plant every time."""

import uuid
from pathlib import Path

from beltsort.config import ForwardSettings
from beltsort.records.forward.marks import Marks, read_marks, write_marks
from beltsort.records.forward.outbox import Outbox
from beltsort.records.forward.plant import Plant
from beltsort.records.forward.server import Server

ALL_LOTS_S = 60
"""A lot is sent with each of its records. But midnight and retention change lots without one."""


class Forwarder:
    def __init__(self, settings: ForwardSettings, line: str, state_dir: Path) -> None:
        self._server, self._outbox = Server(settings), Outbox(state_dir)
        self._line, self._state_dir = line, state_dir
        self._all_lots_due_s = 0.0

    def step(self, now_s: float) -> int:
        """Returns how many verdicts and events it got past. Raises if nothing could be sent."""
        origin = self._outbox.origin()
        assert origin, "the recorder starts first"
        with self._server.transaction() as cursor:
            plant = Plant.joined(cursor, self._line, origin)
            marks = self._resume_at(plant)
            if marks != read_marks(self._state_dir):
                write_marks(self._state_dir, marks)  # Retention must wait for what was lost.
                self._all_lots_due_s = now_s
            batch = self._outbox.after(marks)
            for table, rows in batch.items():
                plant.add(table, rows)
            touched = {row["lot_id"] for rows in batch.values() for row in rows}
            plant.update_lots(self._outbox.lots(touched if now_s < self._all_lots_due_s else None))
        if now_s >= self._all_lots_due_s:
            self._all_lots_due_s = now_s + ALL_LOTS_S
        if moved := {table: rows[-1]["id"] for table, rows in batch.items() if rows}:
            write_marks(self._state_dir, marks | moved)
        return sum(map(len, batch.values()))

    def rehearse(self) -> None:
        """Raises what `step` would, as far as that can be told without changing anything."""
        origin = self._outbox.origin()
        with self._server.transaction(rehearsal=True) as cursor:
            plant = Plant.joined(cursor, self._line, origin or uuid.uuid4().hex)
            if origin:
                for table, rows in self._outbox.after(self._resume_at(plant), 1).items():
                    plant.add(table, rows)

    def close(self) -> None:
        self._server.close()
        self._outbox.close()

    def _resume_at(self, plant: Plant) -> Marks:
        marks, given = read_marks(self._state_dir), self._outbox.last_given()
        return {table: plant.resume_at(table, mark, given[table]) for table, mark in marks.items()}
