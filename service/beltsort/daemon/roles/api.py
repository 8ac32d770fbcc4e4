"""Serves REST and metrics. Its snapshot is the address that it listens at."""

from beltsort.api.server import Server
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.daemon.view import LineView


def run(process: Process) -> None:
    config = process.config
    line = LineView(config, process.run_dir, process.post)
    api, state_dir = config.api, config.line.state_dir
    with Server(line, state_dir, api.host, api.port, config.model.path) as server:
        while process.running:
            process.beat(lambda: server.url)
            list(process.commands(BEAT_MS))
