"""Serves REST and metrics. Its snapshot is the address that it listens at."""

import os

from beltsort.api.server import Server
from beltsort.daemon.process import BEAT_MS, Process
from beltsort.daemon.rundir import Role
from beltsort.daemon.view import LineView
from beltsort.pipeline.strip import Strip
from beltsort.records.setup import stored_setup

_NICENESS = 5
"""An export keeps a core busy, and the lines must come first."""


def run(process: Process) -> None:
    os.nice(_NICENESS)
    config = process.config
    line = LineView(config, process.run_dir, process.post)
    # The API before this one may have died between storing a change and passing it on.
    process.post.send(Role.INSPECTOR, stored_setup(config))
    with Server(line, config) as server:
        while process.running:
            process.beat(lambda: server.url)
            for command in process.commands(BEAT_MS):
                if isinstance(command, Strip):
                    line.add_strip(command)
