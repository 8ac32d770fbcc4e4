"""Receives the lines, inspects them, and reports to the ejector."""

import time

from beltsort.acquisition.receiver import Receiver
from beltsort.daemon.errands import Errands
from beltsort.daemon.inspection.inspection import Inspection
from beltsort.daemon.process import Process
from beltsort.daemon.questions import Question
from beltsort.daemon.rundir import Role
from beltsort.errors import ModelError
from beltsort.model.session import Model
from beltsort.pipeline import finder, lookout

REPORT_MS = 10
"""Reports go this often, or sooner if the nozzles are very near."""


def run(process: Process) -> None:
    config = process.config
    model = Model(config.model.path, config.model.provider) if config.model.path else None
    if model and model.card.input_units != "reflectance":
        raise ModelError(
            f"{config.model.path} was not trained on reflectance, which is what a line gives it; "
            "train it on captures, or on a table of reflectance"
        )
    finder.warm_up()
    lookout.warm_up()
    inspection = Inspection(config, model, time.monotonic_ns)
    errands = Errands(process, inspection)
    receiver = Receiver(process.post.context, process.run_dir.lines_endpoint, config.source.keys)
    report_ms = max(1, min(REPORT_MS, int(config.budget_s * 1000 / 25)))
    report_due_ns = 0
    while process.running:
        if arrival := receiver.receive(report_ms):
            inspection.take(arrival)
        else:
            inspection.wait()
        if time.monotonic_ns() >= report_due_ns:
            report_due_ns = time.monotonic_ns() + report_ms * 1_000_000
            _report(process, inspection)
        if process.beat(inspection.status):
            for command in process.commands():
                if isinstance(command, Question):
                    errands.begin(command)
            errands.step()
    until_s = time.monotonic() + 1
    while time.monotonic() < until_s and (arrival := receiver.receive(report_ms)):
        inspection.take(arrival)
    inspection.finish()
    _report(process, inspection)
    process.beat(inspection.status, at_once=True)


def _report(process: Process, inspection: Inspection) -> None:
    """One that finds no room is lost, and the ejector then takes its belt for unseen."""
    for report in inspection.reports():
        process.post.send(Role.EJECTOR, report)
