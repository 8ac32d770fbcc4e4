"""Starts a line's processes, restarts any that dies or hangs, and stops them in order."""

import contextlib
import logging
import os
import shutil
import subprocess
import sys
import time
from datetime import UTC, datetime
from typing import Self

from beltsort.config import Config
from beltsort.daemon.backup.upgrade import bring_up_to_date
from beltsort.daemon.changes import log_change
from beltsort.daemon.locks import claim
from beltsort.daemon.parts import open_actuator
from beltsort.daemon.post import Post, Refusal, Stop
from beltsort.daemon.records import Records, Spool
from beltsort.daemon.rundir import ACCOUNT, RESTARTS, Role, RunDir, Snapshot
from beltsort.daemon.view import LineView
from beltsort.ejection.link import shut
from beltsort.errors import BeltsortError
from beltsort.records import FILE_NAME
from beltsort.records.event import Event

POLL_S = 0.05
START_S = 120
"""A first start compiles the pixel loops."""
HUNG_S = dict.fromkeys(Role, 3) | {Role.EJECTOR: 2, Role.RECORDER: 10, Role.API: 10}
HUNG_S[Role.FORWARDER] = 60  # It runs only when nothing else wants to.
RETRY_S = 1
STOP_S = 5
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
_KEEP_FREED_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_TOP_PAD_": str(16 << 20),
}
"""For those that lines pass through. Otherwise glibc hands each message's memory back to the
kernel, and faulting it in again costs more than the copy."""


class Child:
    def __init__(self, role: Role, config: Config, run_dir: RunDir, lock_fd: int) -> None:
        self.role, self._run_dir = role, run_dir
        self.started_s = time.monotonic()
        handles_lines = role in (Role.ACQUISITION, Role.INSPECTOR)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "beltsort.daemon.process", role, str(os.getpid())],
            stdin=subprocess.PIPE,
            pass_fds=[lock_fd],
            env={**os.environ, **_ONE_THREAD, **(_KEEP_FREED_MEMORY if handles_lines else {})},
        )
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError), self.process.stdin as pipe:
            pipe.write(config.model_dump_json().encode())

    @property
    def snapshot(self) -> Snapshot | None:
        """Its own, not that of the process that it replaced."""
        snapshot = self._run_dir.snapshot(self.role)
        return snapshot if snapshot and snapshot.pid == self.process.pid else None

    @property
    def started(self) -> bool:
        snapshot = self.snapshot
        return snapshot is not None and not isinstance(snapshot.status, Refusal)

    def failure(self) -> str | None:
        code, snapshot = self.process.poll(), self.snapshot
        if snapshot and isinstance(snapshot.status, Refusal):
            return snapshot.status.cause
        if code is not None:
            return f"the {self.role} process ended with status {code}"
        waited_s = snapshot.age_s if snapshot else time.monotonic() - self.started_s
        if waited_s > (HUNG_S[self.role] if snapshot else START_S):
            return f"the {self.role} process was silent for {waited_s:.0f} s"
        return None

    def end(self, patience_s: float = 0) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(patience_s)
        self.process.kill()
        self.process.wait()


class Daemon:
    """A line, running inside a `with` block. It is supervised during `watch`."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._children: dict[Role, Child] = {}
        self._clean_up = contextlib.ExitStack()

    def __enter__(self) -> Self:
        """Returns once every process is up; raises if one refuses to start."""
        with contextlib.ExitStack() as stack:
            self._lock_fd = stack.enter_context(claim(self._config.line.state_dir))
            bring_up_to_date(self._config.line)
            self._run_dir = RunDir(self._config)
            # What a crash left is owed to the records, but not to those of a new state folder.
            resuming = (self._config.line.state_dir / FILE_NAME).exists()
            self._run_dir.forget(*(["*.status"] if resuming else ["*.status", "*.batch", ACCOUNT]))
            self._spool = Spool(self._run_dir)
            stack.callback(self._tidy)
            self._spool.put(Records(ejector_gone=True))
            self._post = stack.enter_context(contextlib.closing(Post(self._run_dir)))
            self.line = LineView(self._config, self._run_dir, self._post)
            stack.callback(self.stop)
            self._start_all()
            self._clean_up = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._clean_up.close()

    @property
    def url(self) -> str:
        snapshot = self._run_dir.snapshot(Role.API)
        return str(snapshot and snapshot.status)

    @property
    def pids(self) -> dict[Role, int]:
        return {role: child.process.pid for role, child in self._children.items()}

    def watch(self, seconds: float) -> None:
        until_s = time.monotonic() + seconds
        while (left_s := until_s - time.monotonic()) > 0:
            time.sleep(min(left_s, POLL_S))
            for child in list(self._children.values()):
                if time.monotonic() - child.started_s > RETRY_S and (failure := child.failure()):
                    self._restart(child, failure)

    def stop(self) -> None:
        """Finishes what is on the belt. The last status can be read until the block ends."""
        for role in [role for role in Role if role in self._children]:
            child = self._children.pop(role)
            self._post.send(role, Stop())
            draining_s = self._config.budget_s if role is Role.EJECTOR else 0
            child.end(STOP_S + draining_s if child.started or role is Role.EJECTOR else 0)
            if role is Role.EJECTOR and child.process.returncode:
                self._bury_ejector()

    def _start_all(self) -> None:
        if self._config.source.kind != "external":
            self._start(Role.ACQUISITION)
        for role in (Role.INSPECTOR, Role.EJECTOR, Role.RECORDER, Role.API):
            self._start(role)
        self._wait_until_started()
        if self._config.forward:  # Not waited for: the line sorts whatever becomes of it.
            self._start(Role.FORWARDER)

    def _start(self, role: Role) -> None:
        self._children[role] = Child(role, self._config, self._run_dir, self._lock_fd)

    def _wait_until_started(self) -> None:
        while not all(child.started for child in self._children.values()):
            for child in self._children.values():
                if failure := child.failure():
                    raise BeltsortError(failure)
            time.sleep(POLL_S)

    def _restart(self, child: Child, failure: str) -> None:
        child.end()
        if child.role is Role.EJECTOR:
            self._bury_ejector()
        if child.started:  # One that keeps failing to start is news only once.
            log_change("restart", f"{failure}; restarting it", logging.ERROR, role=child.role)
            self._run_dir.keep(RESTARTS, self._run_dir.restarts() + 1)
            restart = Event(kind="restart", time=datetime.now(UTC), detail=failure)
            self._spool.put(Records(events=[restart]))
        self._start(child.role)

    def _bury_ejector(self) -> None:
        """Closes its valves, sooner than a successor could. A user's hook might hang us too."""
        if self._config.actuator.kind != "python":
            shut(open_actuator(self._config, self._post))
        self._spool.put(Records(ejector_gone=True))

    def _tidy(self) -> None:
        """Records that could not be stored wait in the run folder for the next daemon."""
        self._run_dir.forget("*.status")
        waiting = map(self._spool.get, self._spool.names())
        if not any(records.verdicts or records.events or records.outcomes for records in waiting):
            shutil.rmtree(self._run_dir.path)
