"""Serves REST and metrics. Its snapshot is the address that it listens at."""

import os

from beltsort.api.server import Server
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.daemon.view import LineView

_NICENESS = 5
"""An export keeps a core busy, and the lines must come first."""


def run(process: Process) -> None:
    os.nice(_NICENESS)
    config = process.config
    line = LineView(config, process.run_dir, process.post)
    with Server(line, config) as server:
        while process.running:
            process.beat(lambda: server.url)
            list(process.commands(BEAT_MS))
