"""Sends the source's lines. With simulated valves, it also scores what they blow off."""

import time

from beltsort.acquisition.feed import Feed, Reconnecting
from beltsort.acquisition.shutter import KeepShut, Shutter
from beltsort.daemon.parts import Switched, open_source
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.daemon.questions import Question
from beltsort.daemon.requests import Stage
from beltsort.daemon.rundir import Role
from beltsort.recipe import Setup
from beltsort.records.setup import stored_setup
from beltsort.status import AcquisitionStatus

_PEERS, _PEERS_MS = (Role.INSPECTOR, Role.EJECTOR, Role.RECORDER, Role.API), 20


def run(process: Process) -> None:
    config = stored_setup(process.config).recipe.applied_to(process.config)
    source = open_source(config)
    shutter, simulator, manifold = Shutter(), None, None
    if config.source.kind == "simulator":
        from beltsort.simulator.manifold import Manifold
        from beltsort.simulator.source import Simulator

        assert isinstance(source, Simulator)
        simulator = source
        if config.actuator.kind == "simulator":
            manifold = Manifold(source, config.actuator.real, config.line)

    def status() -> AcquisitionStatus:
        return AcquisitionStatus(
            source=config.source.kind,
            lines_sent=feed.lines_sent,
            lines_dropped=feed.lines_dropped,
            fault=feed.fault,
            score=manifold.score if manifold else None,
            staging=simulator.staging if simulator else None,
        )

    def running(timeout_ms: int = 0) -> bool:
        for command in process.commands(timeout_ms):
            match command:
                case Switched() if manifold:
                    manifold.switch(command.t_ns, command.outputs)
                case Setup() if isinstance(source, Reconnecting):
                    settings = command.recipe.applied_to(process.config).source
                    assert settings.kind == "genicam"
                    source.expose(settings.exposure_ms)
                case KeepShut():
                    shutter.until_ns = command.until_ns
                case Question(request=Stage(changes=changes)) if simulator:
                    simulator.stage(changes)
                    process.beat(status, at_once=True)
                    command.answer(simulator.staging)
        shutter.move(feed.source, time.monotonic_ns())
        process.beat(status)
        return process.running

    feed = Feed(source, process.run_dir.lines_endpoint, config.source.keys)
    # While the others still start, they take the cores that the first lines need.
    while running(_PEERS_MS) and not all(map(process.run_dir.snapshot, _PEERS)):
        pass
    feed.run(running)
    while running(BEAT_MS):
        pass
    process.beat(status, at_once=True)
