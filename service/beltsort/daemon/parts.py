"""Chooses the source and the actuator by their `kind`, importing only the one chosen."""

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from beltsort.config import Config
from beltsort.daemon.post import Post
from beltsort.daemon.rundir import Role
from beltsort.ejection.actuator import Actuator, Outputs, Unwired
from beltsort.errors import ConfigError

if TYPE_CHECKING:
    from beltsort.acquisition.feed import Reconnecting
    from beltsort.acquisition.source import Source


def open_source(config: Config) -> Source | Reconnecting:
    settings = config.source
    if settings.kind == "simulator":
        from beltsort.simulator.source import Simulator

        return Simulator(settings)
    if settings.kind == "replay":
        from beltsort.acquisition.replay import Replay

        return Replay(settings)
    if settings.kind == "genicam":
        from beltsort.acquisition.genicam.link import Link

        return Link(settings)
    raise ConfigError("an `external` source is another program's to run; change `source.kind`")


def open_actuator(config: Config, post: Post) -> Actuator:
    settings = config.actuator
    if settings.kind == "modbus":
        from beltsort.ejection.modbus import Modbus

        return Modbus(settings)
    if settings.kind == "udp":
        from beltsort.ejection.udp import Udp

        return Udp(settings)
    if settings.kind == "python":
        from beltsort.ejection.hook import Hook

        return Hook(settings)
    return SimulatedWiring(post) if settings.kind == "simulator" else Unwired()


class Switched(NamedTuple):
    t_ns: int
    outputs: Outputs


@dataclass
class SimulatedWiring(Unwired):
    """Leads to the simulated manifold, which lives with the simulated belt."""

    post: Post

    def write(self, outputs: Outputs) -> None:
        self.post.send(Role.ACQUISITION, Switched(time.monotonic_ns(), outputs))
