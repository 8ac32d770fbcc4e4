"""Keeps the valves' time. All that it decides is in `Sorter`; nothing here waits on a disk."""

import os
import time

from beltsort.daemon.mode import stored_mode
from beltsort.daemon.parts import open_actuator
from beltsort.daemon.process import Process
from beltsort.daemon.records import PostedJournal
from beltsort.daemon.rundir import Role
from beltsort.ejection.actuator import Link
from beltsort.ejection.odometer import SteadyBelt
from beltsort.ejection.report import Report
from beltsort.ejection.sorter import Sorter
from beltsort.status import EjectorStatus, LineStatus, Mode, RecorderStatus
from beltsort.verdict import Ejection

PRIORITY = 50
RECORDER_SILENT_S = 2
_REPORTS_AT_ONCE = 8
"""A backlog of reports is taken in turns with the valves."""


def run(process: Process) -> None:
    Ejector(process).run()


class Ejector:
    def __init__(self, process: Process) -> None:
        config = process.config
        self._process = process
        self._link = Link(open_actuator(config, process.post))
        self._journal = PostedJournal(process.post)
        belt = SteadyBelt(config.line.belt_speed_mm_s)
        self._sorter = Sorter(config, stored_mode(config), belt, self._journal)
        self._realtime = _ask_for_realtime()
        self._recorder_fault = self._check_recorder()

    def run(self) -> None:
        process, sorter = self._process, self._sorter
        try:
            while not process.orphaned and (process.running or not sorter.idle):
                self._wait_until(self._drive())
        finally:
            self._link.close()
            sorter.close()
            self._journal.flush()
            process.beat(self._status, at_once=True)

    def _drive(self) -> int:
        """Writes the outputs, and says until when they hold."""
        sorter, link = self._sorter, self._link
        link.connect(time.monotonic_ns())
        stopping = None if self._process.running else "the daemon is stopping"
        faults = [fault for fault in (stopping, link.fault, self._recorder_fault) if fault]
        reasons, now_ns = sorter.readiness.reasons, time.monotonic_ns()
        written = link.write(sorter.outputs(now_ns, faults), now_ns)
        sorter.confirm(time.monotonic_ns() if written else None)
        if self._process.beat(self._status, at_once=sorter.readiness.reasons != reasons):
            self._journal.flush()
            self._recorder_fault = self._check_recorder()
        return sorter.next_change_ns(now_ns)

    def _wait_until(self, due_ns: int) -> None:
        """A socket waits whole milliseconds and may overshoot, so the last one is slept."""
        wait_ms = (due_ns - time.monotonic_ns()) // 1_000_000 - 1
        for command in self._process.commands(max(wait_ms, 0), _REPORTS_AT_ONCE):
            if isinstance(command, Report):
                self._sorter.take(command, time.monotonic_ns())
            elif isinstance(command, Mode):
                self._sorter.set_mode(command)
        if wait_ms < 1:
            time.sleep(max(due_ns - time.monotonic_ns(), 0) / 1e9)

    def _check_recorder(self) -> str | None:
        snapshot = self._process.run_dir.snapshot(Role.RECORDER)
        status = snapshot.status if snapshot and snapshot.age_s < RECORDER_SILENT_S else None
        return status.fault if isinstance(status, RecorderStatus) else "the recorder is not running"

    def _status(self) -> LineStatus:
        config, sorter = self._process.config, self._sorter
        return LineStatus(
            name=config.line.name,
            ready=sorter.readiness.ready,
            reasons=sorter.readiness.reasons,
            mode=sorter.mode,
            ejector=EjectorStatus(
                actuator=config.actuator.kind,
                fired=sorter.outcomes[Ejection.FIRED],
                missed=sorter.outcomes[Ejection.MISSED],
                scheduled=sorter.scheduled,
                realtime=self._realtime,
            ),
        )


def _ask_for_realtime() -> bool:
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(PRIORITY))
    except PermissionError:
        return False
    return True
