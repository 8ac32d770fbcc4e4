"""Recording a pass of the running belt, one at a time, in a child process."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from beltsort.api import limits
from beltsort.api.access.people import Operator
from beltsort.api.changeover import Changeover
from beltsort.api.guide.order import ENOUGH, PASS, PROGRESS, Haul, Order
from beltsort.api.line import Line
from beltsort.api.work.background import Background, Changes, Progress, Run
from beltsort.errors import RefusalError

MOST_SECONDS = 180
MOST_MB, LEAST_MB = 2000, 100
"""For one recording. The most is 7,000 full FX17 lines."""


class Recording(Progress):
    label: str | None = Field(None, description="The class on the tray. Null for the scale's disc.")
    stage: Literal["starting", "recording", "saving"] = "starting"
    wanted: int
    kernels: int = 0
    megabytes: int = 0


class Recordings(Background[Recording]):
    def __init__(self, line: Line, changeover: Changeover) -> None:
        self._folder = changeover.config.line.state_dir / ".recording"
        super().__init__(self._folder, "a recording is under way; finish it first")
        self._line, self._changeover = line, changeover

    def start(
        self,
        recording: Recording,
        keep: Callable[[Path, Haul], None],
        megabytes: float = MOST_MB,
        disc_mm: float | None = None,
    ) -> Recording:
        """Returns at once. `keep` is given the capture's folder, which goes unless it is moved."""
        if not self._line.status().inspector.calibration:
            raise RefusalError("a recording needs a dark and a white reference; take them first")
        order = Order(
            line=self._changeover.config.line,
            kernels=recording.wanted,
            megabytes=min(megabytes, MOST_MB, self._disk_room_mb()),
            seconds=MOST_SECONDS,
            disc_mm=disc_mm,
        )

        def record(run: Run[Recording]) -> Changes:
            order.leave_in(run.folder)
            printed = run.child(self._line.pass_recorder, [run.folder], PROGRESS)
            haul = Haul.model_validate_json(printed)
            keep(run.folder / PASS, haul)
            return {"kernels": haul.kernels}

        return self.begin(recording, record)

    def finish(self) -> None:
        with suppress(FileNotFoundError):  # It has ended by itself.
            (self._folder / ENOUGH).touch()

    def _disk_room_mb(self) -> float:
        free = shutil.disk_usage(self._folder.parent).free
        if (room_mb := (free - limits.DISK_RESERVE_BYTES) / 1e6) < LEAST_MB:
            raise RefusalError("a recording would take disk space that the line's records need")
        return room_mb


def recording_routes(recordings: Recordings) -> APIRouter:
    routes = APIRouter(tags=["set-up"])

    @routes.get("/recording")
    async def get_recording() -> Recording | None:
        """The tray or disc that is being recorded, or the last since the daemon started."""
        return recordings.latest

    @routes.post("/recording/finish")
    def finish_recording(_: Operator) -> Recording | None:
        """Ends it early, and keeps what has passed."""
        recordings.finish()
        return recordings.latest

    @routes.delete("/recording")
    def cancel_recording(_: Operator) -> Recording | None:
        """Ends it, and keeps nothing."""
        recordings.cancel()
        return recordings.latest

    return routes
