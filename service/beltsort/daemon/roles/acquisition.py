"""Sends the source's lines. With simulated valves, it also scores what they blow off."""

from beltsort.acquisition.feed import Feed
from beltsort.daemon.parts import Switched, open_source
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.status import AcquisitionStatus


def run(process: Process) -> None:
    config = process.config
    source = open_source(config)
    manifold = None
    if config.actuator.kind == "simulator":
        from beltsort.simulator.manifold import Manifold
        from beltsort.simulator.source import Simulator

        assert isinstance(source, Simulator)
        manifold = Manifold(source, config.actuator, config.line)

    def status() -> AcquisitionStatus:
        return AcquisitionStatus(
            source=config.source.kind,
            lines_sent=feed.lines_sent,
            lines_dropped=feed.lines_dropped,
            fault=feed.fault,
            score=manifold.score if manifold else None,
        )

    def running(timeout_ms: int = 0) -> bool:
        for command in process.commands(timeout_ms):
            if manifold and isinstance(command, Switched):
                manifold.switch(command.t_ns, command.outputs)
        process.beat(status)
        return process.running

    feed = Feed(source, process.run_dir.lines_endpoint, config.source.keys)
    feed.run(running)
    while running(BEAT_MS):
        pass
    process.beat(status, at_once=True)
