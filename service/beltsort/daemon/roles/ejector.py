"""Keeps the valves' time. All that it decides is in `Sorter`; nothing here waits on a disk."""

import os
import time

from beltsort.daemon.commissioning import Commissioning
from beltsort.daemon.mode import stored_mode
from beltsort.daemon.parts import open_actuator
from beltsort.daemon.process import Process
from beltsort.daemon.questions import Question
from beltsort.daemon.records import Spool, SpooledJournal
from beltsort.daemon.rundir import ACCOUNT, Role
from beltsort.ejection.account import Account
from beltsort.ejection.link import POLL_NS, Link
from beltsort.ejection.report import Report
from beltsort.ejection.sorter import Sorter
from beltsort.recipe import Setup
from beltsort.records.setup import stored_setup
from beltsort.status import EjectorStatus, LineStatus, Mode, RecorderStatus
from beltsort.verdict import Ejection

PRIORITY = 50
RECORDER_SILENT_S = 2
_REPORTS_AT_ONCE = 64
"""A backlog of reports is taken in turns with the valves."""


def run(process: Process) -> None:
    Ejector(process).run()


class Ejector:
    def __init__(self, process: Process) -> None:
        self._process = process
        config = stored_setup(process.config).recipe.applied_to(process.config)
        max_reply_ms = config.valves.max_reply_ms if config.valves else float("inf")
        self._link = Link(open_actuator(config, process.post), max_reply_ms, time.monotonic_ns)
        self._journal, self._account = SpooledJournal(Spool(process.run_dir)), _inherit(process)
        self._sorter = Sorter(config, stored_mode(config), self._account, self._journal)
        self._tests = Commissioning(config, self._sorter)
        self._realtime = _ask_for_realtime()
        self._recorder_fault = self._check_recorder()
        process.alarms = lambda: self._account.alarms.standing(time.monotonic_ns())

    def run(self) -> None:
        process, sorter = self._process, self._sorter
        try:
            while not process.orphaned and (process.running or sorter.busy):
                self._wait_until(self._drive())
        finally:
            self._link.close()
            for command in process.commands():
                self._obey(command)
            sorter.close()
            process.beat(self._hand_over, at_once=True)

    def _drive(self) -> int:
        """Writes the outputs, and says until when they hold."""
        sorter, link = self._sorter, self._link
        link.connect()
        stopping = None if self._process.running else "the daemon is stopping"
        faults = [fault for fault in (stopping, link.fault, self._recorder_fault) if fault]
        reasons, now_ns = sorter.readiness.reasons, time.monotonic_ns()
        sorter.sense(link.inputs, now_ns)
        sorter.confirm(link.write(sorter.outputs(now_ns, faults)), time.monotonic_ns())
        due_ns = sorter.next_change_ns(now_ns)
        link.poll(due_ns)
        if self._process.beat(self._hand_over, at_once=sorter.readiness.reasons != reasons):
            self._recorder_fault = self._check_recorder()
        return due_ns if link.inputs == sorter.inputs else now_ns

    def _wait_until(self, due_ns: int) -> None:
        """A socket waits whole milliseconds and may overshoot, so the last one is slept."""
        wait_ms = min(due_ns - time.monotonic_ns(), POLL_NS) // 1_000_000 - 1
        for command in self._process.commands(max(wait_ms, 0), _REPORTS_AT_ONCE):
            self._obey(command)
        if wait_ms < 1:
            time.sleep(max(due_ns - time.monotonic_ns(), 0) / 1e9)

    def _obey(self, command: object) -> None:
        now_ns = time.monotonic_ns()
        match command:
            case Report():
                self._sorter.take(command, now_ns)
                self._tests.see(command, now_ns)
            case Mode():
                self._sorter.set_mode(command)
                self._tests.end("the mode was set meanwhile")
            case Setup():
                self._sorter.retune(command.recipe.applied_to(self._process.config), now_ns)
            case Question():
                self._tests.ask(command, self._link.fault, now_ns)

    def _check_recorder(self) -> str | None:
        snapshot = self._process.run_dir.snapshot(Role.RECORDER)
        status = snapshot.status if snapshot and snapshot.age_s < RECORDER_SILENT_S else None
        return status.fault if isinstance(status, RecorderStatus) else "the recorder is not running"

    def _hand_over(self) -> LineStatus:
        """Nothing shows in the status that a successor would not find."""
        process, sorter, ejections = self._process, self._sorter, self._account.ejections
        lanes, pulses = sorter.lanes, self._account.pulses
        self._journal.flush()
        process.run_dir.keep(ACCOUNT, (process.supervisor_pid, self._account))
        return LineStatus(
            name=process.config.line.name,
            ready=sorter.readiness.ready,
            reasons=sorter.readiness.reasons,
            mode=sorter.mode,
            inspector=self._account.inspected(),
            ejector=EjectorStatus(
                actuator=process.config.actuator.kind,
                fired=ejections[Ejection.FIRED],
                missed=ejections[Ejection.MISSED],
                scheduled=ejections[Ejection.SCHEDULED],
                observed=ejections[Ejection.NONE],
                chosen_mode=sorter.chosen_mode,
                reply_ms=round(self._link.reply_ms, 2),
                realtime=self._realtime,
                valve_pulses=tuple(pulses[valve] for valve in range(lanes.count)) if lanes else (),
                valves_across=lanes.across if lanes else None,
            ),
        )


def _inherit(process: Process) -> Account:
    """A new daemon counts from zero, but still owes the alarms and events of one that crashed."""
    supervisor_pid, account = process.run_dir.kept(ACCOUNT) or (None, Account())
    assert isinstance(account, Account)
    account.miss_scheduled(time.monotonic_ns())
    if supervisor_pid == process.supervisor_pid:
        return account
    return Account(unseen=account.unseen, alarms=account.alarms)


def _ask_for_realtime() -> bool:
    """Threads started from here on inherit it, as the one in which pymodbus writes must."""
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(PRIORITY))
    except PermissionError:
        return False
    return True
