"""Receives the lines, inspects them, and reports to the ejector."""

import time

from beltsort.acquisition.receiver import Receiver
from beltsort.daemon.errands import Errands
from beltsort.daemon.inspection.inspection import Inspection
from beltsort.daemon.inspection.keeper import Keeper
from beltsort.daemon.inspection.loaded import Loaded
from beltsort.daemon.process import Process
from beltsort.daemon.questions import Question
from beltsort.daemon.requests import KeepFilming
from beltsort.daemon.rundir import Role
from beltsort.daemon.swaps import Swaps
from beltsort.pipeline.warm_up import warm_up
from beltsort.recipe import Setup
from beltsort.records.setup import stored_setup

REPORT_MS = 10
"""Reports go this often, or sooner if the nozzles are very near."""


def run(process: Process) -> None:
    config = process.config
    loaded = Loaded.of(stored_setup(config), config)
    warm_up()
    keeper = Keeper(config.records, process.run_dir.intake)
    inspection = Inspection(loaded, keeper, time.monotonic_ns)
    swaps = Swaps(process, inspection)
    process.alarms = inspection.alarms
    errands = Errands(process, inspection)
    receiver = Receiver(process.post.context, process.run_dir.lines_endpoint, config.source.keys)
    report_ms = max(1, min(REPORT_MS, int(config.budget_s * 1000 / 25)))
    report_due_ns = film_until_ns = 0
    while process.running:
        if arrival := receiver.receive(report_ms):
            inspection.take(arrival)
        else:
            inspection.wait()
        if time.monotonic_ns() >= report_due_ns:
            report_due_ns = time.monotonic_ns() + report_ms * 1_000_000
            _report(process, inspection)
        keeper.step()
        swaps.step()
        if process.beat(inspection.status):
            for command in process.commands():
                match command:
                    case Setup():
                        swaps.take(command)
                    case Question(request=Setup() as setup):
                        swaps.prepare(setup, command)
                    case Question():
                        errands.begin(command)
                    case KeepFilming():
                        film_until_ns = command.until_ns
            errands.step()
            if strip := inspection.strip(wanted=time.monotonic_ns() < film_until_ns):
                process.post.send(Role.API, strip)
    until_s = time.monotonic() + 1
    while time.monotonic() < until_s and (arrival := receiver.receive(report_ms)):
        inspection.take(arrival)
    inspection.finish()
    _report(process, inspection)
    while keeper.step():
        pass
    process.beat(inspection.status, at_once=True)


def _report(process: Process, inspection: Inspection) -> None:
    """One that finds no room is lost, and the ejector then takes its belt for unseen."""
    for report in inspection.reports():
        process.post.send(Role.EJECTOR, report)
