import contextlib
import json
import socket
import threading
import time

import pytest

from beltsort.config import ModbusActuator, PythonActuator, UdpActuator
from beltsort.ejection.actuator import Inputs, Outputs, Shot
from beltsort.ejection.hook import Hook
from beltsort.ejection.link import Link
from beltsort.ejection.modbus import Modbus
from beltsort.ejection.udp import Udp
from beltsort.errors import ConfigError
from tests.daemon.rig import until
from tests.ejection.plc import Plc

pytestmark = pytest.mark.live

OFF = frozenset(), False, False
PATIENT = {"distance_mm": 100, "timeout_ms": 500}
HOOK = """
import json

class Actuator:
    def __init__(self, log):
        self.log = open(log, "a", buffering=1)

    def write(self, valves, ready, heartbeat):
        if valves[2]:
            raise OSError("valve 2 is stuck")
        print(json.dumps([valves, ready, heartbeat]), file=self.log)

    def read(self):
        return {"air_ok": False}

    def close(self):
        self.log.close()
"""


@contextlib.contextmanager
def linked(actuator):
    with contextlib.closing(Link(actuator, 1000, time.monotonic_ns)) as link:
        link.connect()
        yield link


@pytest.fixture
def plc():
    with Plc(valves=5, first_coil=32) as running:
        yield running


def modbus(plc, **settings):
    return Modbus(ModbusActuator(**plc.settings | PATIENT | settings))


def test_modbus_writes_valves_then_ready_then_heartbeat_between_two_all_offs(plc):
    with linked(modbus(plc)) as link:
        assert link.write(Outputs(0b10010, ready=True))
        assert link.write(Outputs(heartbeat=True))
    written = [coils[1:] for coils in plc.written[1:]]
    assert written == [OFF, ({1, 4}, True, False), (set(), False, True), OFF]


def test_modbus_reads_only_the_inputs_that_are_wired(plc):
    plc.inputs = {"belt_running": False, "air_ok": True, "permit": False}
    with linked(modbus(plc, air_ok=1, permit=2)) as link:
        assert link.inputs == Inputs(permit=False)


@pytest.mark.parametrize("wrong", [{"first_coil": 900}, {"permit": 900}, {"unit_id": 7}])
def test_a_modbus_refusal_says_what_to_check(plc, wrong):
    with linked(modbus(plc, **wrong)) as link:
        assert "refuses" in link.fault
        assert "`unit_id`" in link.fault
        assert not link.write(Outputs(1))


def test_a_write_that_times_out_is_not_repeated_and_the_next_connection_closes_all(plc):
    with linked(modbus(plc)) as link:
        plc.delay_s = 0.6
        assert not link.write(Outputs(1))
        assert "does not answer" in link.fault
        plc.delay_s = 0
        until(lambda: link.connect() or not link.fault)
        assert plc.written[-1][1:] == OFF or plc.written[-2][1:] == OFF
    assert sum(bool(coils.valves) for coils in plc.written) <= 1


@contextlib.contextmanager
def controller(answer):
    """Gives its settings, and the messages that it gets."""
    got = []

    def serve():
        while (datagram := server.recvfrom(65536))[0]:
            got.append(json.loads(datagram[0]))
            if reply := answer(got[-1]):
                server.sendto(json.dumps(reply).encode(), datagram[1])

    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield {"host": "127.0.0.1", "port": server.getsockname()[1], "valves": 4} | PATIENT, got
        finally:
            server.sendto(b"", server.getsockname())
            thread.join()


def test_udp_sends_a_pulse_once_and_takes_the_inputs_from_the_reply():
    def answer(message):
        return {"ack": message["seq"], "air_ok": False}

    with controller(answer) as (settings, got), linked(Udp(UdpActuator(**settings))) as link:
        open_ns = time.monotonic_ns() + 60 * 10**9
        shot = Shot(0b110, (open_ns, open_ns + 40 * 10**6), (1000.2, 1040.2))
        assert link.write(Outputs(0b1, ready=True, shots=(shot,)))
        assert link.inputs == Inputs(air_ok=False)
    off = {"v": 1, "type": "state", "open": [], "ready": False, "heartbeat": False}
    first, pulse, state, last = got
    assert [first, last] == [off | {"seq": 0}, off | {"seq": 3}]
    assert state == off | {"seq": 2, "open": [0], "ready": True}
    assert (pulse["valves"], pulse["open_count"], pulse["close_count"]) == ([1, 2], 1000, 1040)
    assert 50_000 < pulse["open_in_ms"] <= 60_000
    assert pulse["close_in_ms"] - pulse["open_in_ms"] == pytest.approx(40, abs=0.01)


@pytest.mark.parametrize(
    ("reply", "acknowledged", "fault"),
    [(None, True, "does not answer"), ("ok", True, "other than an `ack`"), (None, False, "None")],
)
def test_udp_wants_each_message_acknowledged_unless_told_otherwise(reply, acknowledged, fault):
    with controller(lambda _: reply) as (settings, _):
        udp = Udp(UdpActuator(**settings, acknowledged=acknowledged))
        with linked(udp) as link:
            assert fault in str(link.fault)


def hook(folder, code=HOOK):
    (folder / "valves.py").write_text(code)
    options = {"log": str(folder / "log")}
    return Hook(PythonActuator(path=folder / "valves.py", options=options, valves=3, distance_mm=1))


def test_a_hook_that_raises_is_made_anew_with_all_outputs_off(tmp_path):
    with linked(hook(tmp_path)) as link:
        assert link.inputs == Inputs(air_ok=False)
        assert link.write(Outputs(0b001, ready=True))
        assert not link.write(Outputs(0b100))
        assert "valve 2 is stuck" in link.fault
        link.connect()
        assert not link.fault
        written = [json.loads(row) for row in (tmp_path / "log").read_text().splitlines()]
    off = [[False] * 3, False, False]
    assert written == [off, [[True, False, False], True, False], off]


@pytest.mark.parametrize(
    ("code", "cause"),
    [("def (", "SyntaxError"), ("raise SystemExit", "SystemExit"), ("", "no class or function")],
)
def test_a_hook_that_cannot_load_is_refused(tmp_path, code, cause):
    with pytest.raises(ConfigError, match=cause):
        hook(tmp_path, code)
