"""The PLC in a process of its own, so that nothing else in the rig can hold up its answers."""

import gc
import logging
import time
from types import SimpleNamespace

import psutil

from tests.benchmarks.soak.camera import SPAWN
from tests.benchmarks.soak.log import Log
from tests.ejection.plc import Plc, be_prompt

TICK_NS = 10_000_000
"""A tick that is late by as much again is written down as a stall of the whole machine."""


class Cabinet:
    def __init__(self, folder):
        self._folder = folder

    def __enter__(self):
        self._pipe, theirs = SPAWN.Pipe()
        self._child = SPAWN.Process(target=_serve, args=(self._folder, theirs))
        self._child.start()
        theirs.close()
        self.process, self.settings = psutil.Process(self._child.pid), self._pipe.recv()
        return self

    def __exit__(self, *_):
        self._child.kill()
        self._child.join()

    def set(self, name, value):
        """`link`, `delay_s` or one of the inputs."""
        self._pipe.send((name, value))
        self._pipe.recv()


def _serve(folder, pipe):
    log = Log(folder, "plc")
    logging.disable()  # It would dump its traffic for each answer that comes too late.

    def write_down(coils):
        log.note("coils", **coils._replace(valves=sorted(coils.valves))._asdict())

    with Plc() as plc:
        plc.written = SimpleNamespace(append=write_down)
        gc.freeze()
        be_prompt()
        pipe.send(plc.settings)
        while True:
            due_ns = time.monotonic_ns() + TICK_NS
            if pipe.poll(TICK_NS / 1e9):
                pipe.send(_set(plc, *pipe.recv()))
            elif time.monotonic_ns() > due_ns + TICK_NS:
                log.note("stall", since_ns=due_ns - TICK_NS)


def _set(plc, name, value):
    if name == "link":
        (plc.switch_on if value else plc.switch_off)()
    elif name == "delay_s":
        plc.delay_s = value
    else:
        plc.inputs[name] = value
