"""Stores what the ejector hands on, ten times a second."""

import logging
import time

from beltsort.daemon.alarms import StandingAlarms
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.daemon.records import Spool
from beltsort.daemon.rundir import Role
from beltsort.errors import StoreError
from beltsort.records.event import Event
from beltsort.records.runs import note_start
from beltsort.records.upkeep import Upkeep
from beltsort.records.writer import Writer
from beltsort.status import RecorderStatus

log = logging.getLogger(__name__)

_MOST_WAITING = 10_000
"""The rest of a backlog stays in the spool, so that no commit takes long."""


def run(process: Process) -> None:
    with Writer(process.config.line.state_dir) as writer:
        Recorder(process, writer).run()


class Recorder:
    def __init__(self, process: Process, writer: Writer) -> None:
        self._process, self._writer = process, writer
        self._spool, self._alarms = Spool(process.run_dir), StandingAlarms()
        self._fault: str | None = None
        before = process.run_dir.snapshot(Role.RECORDER)
        self._stored_before = getattr(before and before.status, "stored", 0)
        self._clear_spool()  # The last recorder may have died between its commit and this.
        self._upkeep = Upkeep(writer.store, process.config, process.run_dir.intake)
        process.alarms = lambda: self._upkeep.alarms
        if not before:
            with writer.store.writing() as connection:
                note_start(connection)

    def run(self) -> None:
        process = self._process
        while process.running:
            self._store()
            if not self._fault:
                self._upkeep.step(time.monotonic())
            time.sleep(BEAT_MS / 1000)
            list(process.commands())
        if not process.orphaned:
            self._writer.note(Event(kind="stop"))
        self._store()
        self._upkeep.step(time.monotonic(), at_once=True)

    def _store(self) -> None:
        self._take()
        self._note_alarms()
        try:
            self._writer.commit()
        except StoreError as error:
            if not self._fault:
                log.error("%s", error)
            self._fault = str(error)
        else:
            self._fault = None
            self._clear_spool()
        self._process.beat(self._status, at_once=True)

    def _take(self) -> None:
        writer = self._writer
        for name in sorted(set(self._spool.names()) - set(writer.batches)):
            if writer.waiting >= _MOST_WAITING:
                return
            records = self._spool.get(name)
            writer.batches.append(name)
            if records.ejector_gone:
                writer.miss_scheduled()
            for verdict, ticket in records.verdicts:
                writer.add(verdict, ticket)
            for ticket, outcome in records.outcomes:
                writer.settle(ticket, outcome)
            for event in records.events:
                writer.note(event)

    def _note_alarms(self) -> None:
        cleared, raised = self._alarms.update(self._process.run_dir.alarms())
        for code in cleared:
            self._writer.note(Event(kind="alarm_cleared", detail=code))
        for alarm in raised:
            self._writer.note(Event(kind="alarm", detail=f"{alarm.code}: {alarm.words}"))

    def _clear_spool(self) -> None:
        self._spool.remove(self._writer.batches)
        self._writer.batches = []

    def _status(self) -> RecorderStatus:
        writer = self._writer
        stored = self._stored_before + writer.stored
        return RecorderStatus(
            lot=writer.lot,
            stored=stored,
            waiting=writer.waiting,
            fault=self._fault,
            evidence_bytes=self._upkeep.evidence.used_bytes,
            disk_days_left=self._upkeep.disk_days_left,
        )
