"""Training beside the running line, one job at a time. Its model goes on the shelf, not active."""

import logging
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from fastapi import APIRouter
from pydantic import BaseModel, Field

from beltsort.api import trainee
from beltsort.api.people import Person, Quality
from beltsort.errors import BeltsortError, RefusalError, TrainingError
from beltsort.model.folder import FILES, REPORT
from beltsort.model.shelf import Shelf

Purpose: TypeAlias = Literal["setup", "teach"]
Arguments: TypeAlias = Callable[[Path], Sequence[str | Path]]
"""Given an empty scratch folder, returns what follows `beltsort train`, without `--out`."""

_PROGRESS = re.compile(r"(?P<stage>[A-Z].*): (?P<done>\d+) of (?P<total>\d+)\n")
_REFUSAL = re.compile(r"^beltsort: (.*)", re.MULTILINE | re.DOTALL)
_KEPT_LINES = 100
_log = logging.getLogger(__name__)


class Training(BaseModel):
    id: int = Field(description="Counts from the daemon's start.")
    purpose: Purpose
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    stage: str = "Starting"
    done: int = Field(0, description="Of the stage's steps.")
    total: int = Field(0, description="0 while the stage has no steps to count.")
    elapsed_s: float = 0
    model: str | None = Field(None, description="Its id on the shelf, once it is done.")
    summary: list[str] = Field([], description="What `beltsort train` printed of it.")
    failure: str | None = None


class Trainings:
    def __init__(self, shelf: Shelf, scratch_dir: Path) -> None:
        self._shelf, self._scratch_dir = shelf, scratch_dir.absolute()
        shutil.rmtree(scratch_dir, ignore_errors=True)  # what a crash left
        self._job: _Job | None = None
        self._starting = threading.Lock()

    @property
    def latest(self) -> Training | None:
        return self._job.now() if self._job else None

    def start(self, who: Person, purpose: Purpose, arguments: Arguments) -> Training:
        """Returns at once. `arguments` is called on the job's own thread."""
        with self._starting:
            before = self.latest
            if before and before.state == "running":
                raise RefusalError("a model is being trained; wait for it, or cancel it")
            training = Training(id=before.id + 1 if before else 1, purpose=purpose)
            who.did("training", detail=purpose, new=training.state)
            self._job = _Job(training, who, arguments, self._shelf, self._scratch_dir)
            return self._job.now()

    def cancel(self) -> None:
        """Returns once no job runs."""
        if self._job:
            self._job.cancel()


class _Job:
    def __init__(
        self, training: Training, who: Person, arguments: Arguments, shelf: Shelf, folder: Path
    ) -> None:
        self._training, self._who, self._shelf, self._folder = training, who, shelf, folder
        self._began_s = time.monotonic()
        self._child: subprocess.Popen[str] | None = None
        self._cancelled, self._launching = False, threading.Lock()
        self._thread = threading.Thread(target=self._run, args=(arguments,), name="training")
        self._thread.start()

    def now(self) -> Training:
        training = self._training
        return self._timed(training) if training.state == "running" else training

    def cancel(self) -> None:
        with self._launching:
            self._cancelled = True
            if self._child:
                self._child.kill()
        self._thread.join()

    def _timed(self, training: Training, **changes: object) -> Training:
        elapsed_s = round(time.monotonic() - self._began_s, 2)
        return training.model_copy(update={"elapsed_s": elapsed_s, **changes})

    def _run(self, arguments: Arguments) -> None:
        ending: dict[str, object] = {"state": "failed", "failure": "see the daemon's log"}
        try:
            ending = {"state": "done", **self._train(arguments)}
        except (BeltsortError, OSError) as error:
            failure = str(error).replace(f"{self._folder}/", "")
            ending = {"state": "cancelled"} if self._cancelled else ending | {"failure": failure}
        finally:
            shutil.rmtree(self._folder, ignore_errors=True)
            self._training = self._timed(self._training, **ending)

    def _train(self, arguments: Arguments) -> dict[str, object]:
        data, out, printed = (self._folder / name for name in ("data", "model", "summary.txt"))
        data.mkdir(parents=True)
        with self._launch(["train", *arguments(data), "--out", out], printed) as child:
            assert child.stderr
            said = self._follow(child.stderr)
            child.wait()  # before its input closes, which would end it
        if child.returncode or self._cancelled:
            raise TrainingError(_cause(child.returncode, said))
        model = self._shelf.add(out, (*FILES, REPORT))
        self._who.did("model_trained", detail=self._training.purpose, new=model)
        return {"model": model, "summary": printed.read_text("utf-8").splitlines()[1:]}

    def _launch(self, arguments: Sequence[str | Path], printed: Path) -> subprocess.Popen[str]:
        with self._launching, printed.open("wb") as stdout:
            if self._cancelled:
                raise TrainingError("it was cancelled")
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-m", trainee.__name__, *arguments],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                process_group=0,  # Ctrl-C is for the daemon, which ends the child itself
            )
            return self._child

    def _follow(self, lines: Iterable[str]) -> str:
        """Keeps up with the child's progress until it ends. Returns whatever else it said."""
        said: deque[str] = deque(maxlen=_KEPT_LINES)
        for line in lines:
            if found := _PROGRESS.fullmatch(line):
                self._training = Training(**self._training.model_dump() | found.groupdict())
            else:
                said.append(line)
        return "".join(said)


def _cause(status: int, said: str) -> str:
    if refusal := _REFUSAL.search(said):
        return refusal[1].strip()
    if status == -signal.SIGKILL:
        return "training was killed, most likely for want of memory; train on fewer kernels"
    _log.error("`beltsort train` ended with status %d:\n%s", status, said)
    return f"training ended with status {status}; the daemon's log has the cause"


def training_routes(trainings: Trainings) -> APIRouter:
    routes = APIRouter(tags=["training"])

    @routes.get("/training")
    async def get_training() -> Training | None:
        """The job that runs, or the last since the daemon started."""
        return trainings.latest

    @routes.delete("/training")
    def cancel_training(who: Quality) -> Training | None:
        """Answers once the job's process has ended. A job that has ended is left as it is."""
        if (training := trainings.latest) and training.state == "running":
            trainings.cancel()
            who.did("training", detail=training.purpose, old="running", new="cancelled")
        return trainings.latest

    return routes
