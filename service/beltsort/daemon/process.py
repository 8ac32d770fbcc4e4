"""What each of the line's processes starts from. The supervisor runs this module."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module

from beltsort.config import Config
from beltsort.daemon.logs import log_to_stderr
from beltsort.daemon.post import MAX_QUEUED, Post, Refusal, Stop
from beltsort.daemon.questions import Question
from beltsort.daemon.rundir import Role, RunDir
from beltsort.daemon.signals import STOP_SIGNALS
from beltsort.errors import BeltsortError
from beltsort.status import Alarm

BEAT_MS = 100


class Process:
    def __init__(self, role: Role, config: Config, supervisor_pid: int) -> None:
        self.config = config
        self.run_dir = RunDir(config)
        self.post = Post(self.run_dir, role)
        self.alarms: Callable[[], Iterable[Alarm]] = tuple
        """Asked at each beat for those that stand."""
        self._role, self.supervisor_pid = role, supervisor_pid
        self._told_to_stop = False
        self._beat_due_ns = 0

    @property
    def orphaned(self) -> bool:
        """With the supervisor gone, nobody would restart anything: it is time to end at once."""
        return os.getppid() != self.supervisor_pid

    @property
    def running(self) -> bool:
        return not self._told_to_stop and not self.orphaned

    def commands(self, timeout_ms: int = 0, most: int = MAX_QUEUED) -> Iterator[object]:
        for command in self.post.receive(timeout_ms, most):
            if isinstance(command, Stop):
                self._told_to_stop = True
            elif not (isinstance(command, Question) and command.abandoned):
                yield command

    def beat(self, status: Callable[[], object], at_once: bool = False) -> bool:
        """Publishes the status if it is time to, and says whether it was."""
        now_ns = time.monotonic_ns()
        if not at_once and now_ns < self._beat_due_ns:
            return False
        if not self._beat_due_ns:
            gc.freeze()  # A full collection over all that was imported would take tens of ms.
        self._beat_due_ns = now_ns + BEAT_MS * 1_000_000
        self.run_dir.publish(self._role, status(), tuple(self.alarms()))
        return True


def main(role: Role, supervisor_pid: int) -> None:
    # A service manager signals every process at once, but they must stop in order. Its watchdog
    # sends SIGABRT, which the ejector must outlive to close its valves.
    for number in (*STOP_SIGNALS, signal.SIGABRT):
        signal.signal(number, signal.SIG_IGN)
    process = Process(role, Config.model_validate_json(sys.stdin.buffer.read()), supervisor_pid)
    log_to_stderr(process.config.line.name, role)
    try:
        import_module(f"beltsort.daemon.roles.{role}").run(process)
    except BeltsortError as error:
        process.run_dir.publish(role, Refusal(str(error)))
    finally:
        process.post.close()


if __name__ == "__main__":
    main(Role(sys.argv[1]), int(sys.argv[2]))
