"""What is done to the line. Each fault returns once its cause has ended."""

import resource
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import zmq

from tests.daemon.rig import until

ROLES = "inspector", "ejector", "recorder", "api"
SURVIVED_S = {"inspector": 1.5, "ejector": 1, "recorder": 5, "api": 5, "supervisor": 5, "camera": 4}
"""The longest freezes: well short of what the supervisor allows."""


class Fault(NamedTuple):
    name: str
    cause: Callable
    replaces: str | None = None
    """The process that does not survive it."""
    cuts_off_valves: bool = False
    """Whether `ready` must stay up at the PLC for a moment, with nobody able to lower it."""


def _kill(role, rig, rng):
    process = rig.process(role)
    process.kill()
    until(lambda: not process.is_running())


def _hang(role, rig, rng):
    process = rig.process(role)
    process.suspend()
    until(lambda: not process.is_running())


def _freeze(role, rig, rng):
    process = rig.process(role)
    process.suspend()
    try:
        time.sleep(rng.uniform(0.05, SURVIVED_S[role]))
    finally:
        process.resume()


def _turn(knob, values, rig, rng):
    knob = rig.camera.knobs[knob]
    usual, knob.value = knob.value, rng.choice(values)
    time.sleep(rng.uniform(0.3, 4))
    knob.value = usual


def _restart_camera(rig, rng):
    rig.camera.end()
    rig.start_camera()


def _kill_camera(rig, rng):
    """Lines that die in its queue are known to nobody, so it is left to empty first."""
    rig.camera.fall_silent()
    time.sleep(2)
    rig.camera.kill()
    time.sleep(2)
    rig.start_camera()


def _send_garbage(rig, rng):
    with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
        socket.linger = 1000
        socket.connect(rig.line.endpoint)
        for _ in range(200):
            socket.send_multipart([rng.randbytes(40), rng.randbytes(rng.randrange(100_000))])
            time.sleep(0.01)


def _set_plc(name, value, usual, rig, rng):
    rig.plc.set(name, value)
    time.sleep(rng.uniform(0.3, 4))
    rig.plc.set(name, usual)


def _fill_disk(rig, rng):
    recorder = rig.process("recorder")
    limits = recorder.rlimit(resource.RLIMIT_FSIZE)
    recorder.rlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
    time.sleep(rng.uniform(1, 5))
    recorder.rlimit(resource.RLIMIT_FSIZE, limits)


FAULTS = [
    *(Fault(f"{role} killed", partial(_kill, role), role, role == "ejector") for role in ROLES),
    *(Fault(f"{role} hung", partial(_hang, role), role, role == "ejector") for role in ROLES),
    *(
        Fault(f"{role} frozen", partial(_freeze, role), cuts_off_valves=role == "ejector")
        for role in SURVIVED_S
    ),
    Fault("camera restarted", _restart_camera, "camera"),
    Fault("camera killed", _kill_camera, "camera"),
    Fault("camera silent", partial(_turn, "dropped_share", [1])),
    Fault("lines dropped", partial(_turn, "dropped_share", [0.002, 0.02, 0.3])),
    Fault("lines repeated", partial(_turn, "copies", [2])),
    Fault("lamp off", partial(_turn, "lamp", [0])),
    Fault("garbage sent", _send_garbage),
    Fault("PLC link cut", partial(_set_plc, "link", False, True), cuts_off_valves=True),
    Fault("PLC slow", partial(_set_plc, "delay_s", 0.06, 0), cuts_off_valves=True),
    Fault("PLC timing out", partial(_set_plc, "delay_s", 0.4, 0), cuts_off_valves=True),
    *(
        Fault(f"{name} low", partial(_set_plc, name, False, True))
        for name in ("air_ok", "belt_running", "permit")
    ),
    Fault("disk full", _fill_disk),
]


def dealt(faults, rng):
    """For ever, in random order, and each once before any comes again."""
    while True:
        yield from rng.sample(faults, len(faults))
