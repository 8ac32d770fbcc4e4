"""Work that outlasts its request: a thread that prepares it, and a child process that does it."""

import logging
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from beltsort.api.work import child
from beltsort.errors import BeltsortError, RefusalError

type Changes = Mapping[str, object]
"""To some fields of a `Progress`."""

_REFUSAL = re.compile(r"^beltsort: (.*)", re.MULTILINE | re.DOTALL)
_KEPT_LINES = 100
_log = logging.getLogger(__name__)


class Progress(BaseModel):
    id: int = Field(0, description="Counts from the daemon's start.")
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    elapsed_s: float = 0
    failure: str | None = None


class Run[Shown: Progress]:
    """One piece of work, in a scratch folder that is removed when it ends."""

    def __init__(self, progress: Shown, folder: Path, work: Callable[[Run[Shown]], Changes]):
        self.folder, self._progress = folder, progress
        self._began_s = time.monotonic()
        self._child: subprocess.Popen[str] | None = None
        self._cancelled, self._launching = False, threading.Lock()
        folder.mkdir()
        self._thread = threading.Thread(target=self._do, args=(work,), name=folder.name)
        self._thread.start()

    def now(self) -> Shown:
        progress = self._progress
        return self._changed(progress, {}) if progress.state == "running" else progress

    def cancel(self) -> None:
        with self._launching:
            self._cancelled = True
            if self._child:
                self._child.kill()
        self._thread.join()

    def child(self, module: str, arguments: Sequence[str | Path], progress: re.Pattern[str]) -> str:
        """Runs a module to its end, and returns what it printed. Raises its refusal.

        A line of its standard error that matches `progress` sets the fields that the groups name.
        """
        printed = self.folder / "printed.txt"
        with self._launch(module, arguments, printed) as process:
            assert process.stderr
            said = self._follow(process.stderr, progress)
            process.wait()  # before its input is closed, which would end it
        if self._cancelled:
            raise RefusalError("it was cancelled")
        if process.returncode:
            raise BeltsortError(_cause(module, process.returncode, said))
        return printed.read_text("utf-8")

    def _changed(self, progress: Shown, changes: Changes) -> Shown:
        elapsed_s = round(time.monotonic() - self._began_s, 2)
        return progress.model_validate({**dict(progress), **changes, "elapsed_s": elapsed_s})

    def _do(self, work: Callable[[Run[Shown]], Changes]) -> None:
        ending: Changes = {"state": "failed", "failure": "the daemon's log has the cause"}
        try:
            ending = {"state": "done", **work(self)}
        except (BeltsortError, OSError) as error:
            failed = {"state": "failed", "failure": str(error).replace(f"{self.folder}/", "")}
            ending = {"state": "cancelled"} if self._cancelled else failed
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)
            self._progress = self._changed(self._progress, ending)

    def _launch(
        self, module: str, arguments: Sequence[str | Path], printed: Path
    ) -> subprocess.Popen[str]:
        with self._launching, printed.open("wb") as stdout:
            if self._cancelled:
                raise RefusalError("it was cancelled")
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-m", child.__name__, module, *arguments],
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                process_group=0,  # Ctrl-C is for the daemon, which ends the child itself
            )
            return self._child

    def _follow(self, lines: Iterable[str], progress: re.Pattern[str]) -> str:
        """Keeps up with the child until it ends. Returns the last of whatever else it said."""
        said: deque[str] = deque(maxlen=_KEPT_LINES)
        for line in lines:
            if found := progress.fullmatch(line.rstrip()):
                self._progress = self._changed(self._progress, found.groupdict())
            else:
                said.append(line)
        return "".join(said)


def _cause(module: str, status: int, said: str) -> str:
    if refusal := _REFUSAL.search(said):
        return refusal[1].strip()
    if status == -signal.SIGKILL:
        return "its process was killed, most likely for want of memory; use fewer kernels"
    _log.error("%s ended with status %d:\n%s", module, status, said)
    return f"its process ended with status {status}; the daemon's log has the cause"


class Background[Shown: Progress]:
    """Runs one piece of work at a time, and remembers how the last one ended."""

    def __init__(self, scratch_dir: Path, busy: str) -> None:
        """`busy` is the refusal while one runs."""
        self._scratch_dir, self._busy = scratch_dir.absolute(), busy
        shutil.rmtree(scratch_dir, ignore_errors=True)  # what a crash left
        self._run: Run[Shown] | None = None
        self._starting = threading.Lock()

    @property
    def latest(self) -> Shown | None:
        return self._run.now() if self._run else None

    @property
    def running(self) -> Shown | None:
        return latest if (latest := self.latest) and latest.state == "running" else None

    def begin(self, progress: Shown, work: Callable[[Run[Shown]], Changes]) -> Shown:
        """Returns at once. `work` is called on a thread, and returns the last changes."""
        with self._starting:
            if self.running:
                raise RefusalError(self._busy)
            id = latest.id + 1 if (latest := self.latest) else 1
            self._run = Run(progress.model_copy(update={"id": id}), self._scratch_dir, work)
            return self._run.now()

    def cancel(self) -> None:
        """Returns once nothing runs."""
        if self._run:
            self._run.cancel()
