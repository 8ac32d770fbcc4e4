"""Stores what the ejector hands on, ten times a second."""

import logging
import time

from beltsort.daemon.alarms import AlarmLog
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.daemon.records import MAX_HELD, Records
from beltsort.errors import StoreError
from beltsort.records.writer import Writer
from beltsort.status import RecorderStatus

log = logging.getLogger(__name__)


def run(process: Process) -> None:
    fault, alarms = None, AlarmLog()

    def status() -> RecorderStatus:
        return RecorderStatus(
            lot=writer.lot, stored=writer.stored, waiting=writer.waiting, fault=fault
        )

    with Writer(process.config.line.state_dir) as writer:
        while process.running:
            process.beat(status, at_once=True)
            time.sleep(BEAT_MS / 1000)
            if writer.waiting < MAX_HELD:
                _take(process, writer)
            for event in alarms.changes(process.run_dir.alarms()):
                writer.note(event)
            fault = _commit(writer, fault)
        _take(process, writer)
        writer.miss_scheduled()
        fault = _commit(writer, None)
        process.beat(status, at_once=True)


def _take(process: Process, writer: Writer) -> None:
    for records in process.commands():
        assert isinstance(records, Records)
        if records.ejector_gone:
            writer.miss_scheduled()
        for verdict, ticket in records.verdicts:
            writer.add(verdict, ticket)
        for ticket, outcome in records.outcomes:
            writer.settle(ticket, outcome)
        for event in records.events:
            writer.note(event)


def _commit(writer: Writer, known_fault: str | None) -> str | None:
    try:
        writer.commit()
    except StoreError as error:
        if not known_fault:
            log.error("%s", error)
        return str(error)
    return None
