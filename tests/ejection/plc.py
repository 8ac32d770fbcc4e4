"""A real Modbus server that stands in for a PLC, and writes down when each coil was written."""

import asyncio
import contextlib
import os
import socket
import threading
import time
from bisect import bisect_right
from operator import attrgetter
from typing import NamedTuple

from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

INPUTS = {"belt_running": 0, "air_ok": 1, "permit": 2}
WATCHDOG_NS = 500_000_000


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def be_prompt():
    """For a thread that plays hardware, which does not wait for this machine's cores."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(40))


class Coils(NamedTuple):
    t_ns: int
    valves: frozenset = frozenset()
    ready: bool = False
    heartbeat: bool = False


class Plc:
    """`written` is what the daemon asked for. `outputs()` is what the terminals did."""

    def __init__(self, valves=64, first_coil=0):
        self.valves, self.first_coil, self.port = valves, first_coil, free_port()
        self.inputs = dict.fromkeys(INPUTS, True)
        self.delay_s = 0
        self.written = [Coils(0)]

    @property
    def settings(self):
        where = {"host": "127.0.0.1", "port": self.port, "first_coil": self.first_coil}
        return {"kind": "modbus", "valves": self.valves} | where

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self.switch_on()
        return self

    def __exit__(self, *_):
        self.switch_off()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def switch_on(self):
        asyncio.run_coroutine_threadsafe(self._listen(), self._loop).result()

    def switch_off(self):
        """As if its cable were pulled: the outputs keep their state."""
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()

    def outputs(self):
        return terminals(self.written, time.monotonic_ns())

    def _run(self):
        be_prompt()
        self._loop.run_forever()

    async def _listen(self):
        def bits(count):
            return [SimData(0, values=[False] * count, datatype=DataType.BITS)]

        registers = [SimData(0, datatype=DataType.REGISTERS)]
        blocks = bits(self.first_coil + self.valves + 2), bits(16), registers, registers
        device = SimDevice(1, simdata=blocks, action=self._answer)
        self._server = ModbusTcpServer(device, address=("127.0.0.1", self.port))
        await self._server.serve_forever(background=True)

    async def _hang_up(self):
        await self._server.shutdown()
        await asyncio.gather(
            *asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True
        )

    async def _answer(self, function, _start, address, _count, registers, values):
        if self.delay_s and (function == 2 or values):  # A write also comes here as a read.
            await asyncio.sleep(self.delay_s)
        if function == 2:
            registers[0] = sum(high << INPUTS[name] for name, high in self.inputs.items())
        elif values and address == self.first_coil:
            *valves, ready, heartbeat = values[: self.valves + 2]
            opened = frozenset(valve for valve, is_open in enumerate(valves) if is_open)
            self.written.append(Coils(time.monotonic_ns(), opened, ready, heartbeat))


def terminals(written, until_ns):
    """Everything is off from when `heartbeat` has stood for 500 ms until it next toggles."""
    outputs, toggled = [], Coils(0)
    for coils in [*written, written[-1]._replace(t_ns=until_ns)]:
        tripped_ns = toggled.t_ns + WATCHDOG_NS
        if outputs and outputs[-1].t_ns < tripped_ns <= coils.t_ns:
            outputs.append(Coils(tripped_ns))
        if coils.heartbeat != toggled.heartbeat:
            toggled = coils
        if coils.t_ns < toggled.t_ns + WATCHDOG_NS:
            outputs.append(coils)
    return outputs


def during(outputs, from_ns, to_ns):
    """The states that held at some moment of this time."""
    first, stop = (bisect_right(outputs, t_ns, key=attrgetter("t_ns")) for t_ns in (from_ns, to_ns))
    return outputs[first - 1 : stop]
