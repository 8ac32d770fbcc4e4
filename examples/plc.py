"""Stands in for a PLC: a Modbus server on loopback that prints its outputs. python plc.py 5020

It does what the plant must set up (docs/valves.md): the watchdog, the feeder and the divert.
"""

import asyncio
import contextlib
import math
import sys
import time

from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

VALVES, WATCHDOG_S = 32, 0.5


class Plc:
    def __init__(self):
        self._coils, self._toggled_s, self._shown = [False] * (VALVES + 2), -math.inf, None

    async def take(self, _function, _start, _address, _count, _registers, coils):
        """The daemon writes all coils at once: the valves, `ready` and `heartbeat`."""
        if coils:
            if coils[VALVES + 1] != self._coils[VALVES + 1]:
                self._toggled_s = time.monotonic()
            self._coils = coils
            self.show()

    def show(self):
        alive = time.monotonic() - self._toggled_s < WATCHDOG_S
        *valves, ready = (alive and coil for coil in self._coils[: VALVES + 1])
        state = "feeding" if ready else "diverting" if alive else "diverting: no heartbeat"
        outputs = f"{''.join('.#'[is_open] for is_open in valves)} {state}"
        if outputs != self._shown:
            print(outputs, flush=True)
        self._shown = outputs


async def main(port):
    plc, registers = Plc(), [SimData(0, datatype=DataType.REGISTERS)]
    bits = [SimData(0, values=[False] * (VALVES + 2), datatype=DataType.BITS)]
    device = SimDevice(1, simdata=(bits, bits, registers, registers), action=plc.take)
    await ModbusTcpServer(device, address=("127.0.0.1", port)).serve_forever(background=True)
    while True:
        plc.show()
        await asyncio.sleep(0.02)


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(main(int(sys.argv[1])))
