"""Valves behind a Modbus TCP server: a coil for each, then `ready`, then `heartbeat`."""

import logging
from collections.abc import Callable
from functools import partial

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException
from pymodbus.pdu import ModbusPdu

from beltsort.config import ModbusActuator
from beltsort.ejection.actuator import ActuatorError, Inputs, Outputs

# It would log every attempt to reconnect; the fault is already among the line's reasons.
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


class Modbus:
    def __init__(self, settings: ModbusActuator) -> None:
        self._settings = settings
        self._name = f"the Modbus server at {settings.host}:{settings.port}"
        self._inputs = settings.model_dump(include=set(Inputs._fields), exclude_none=True)
        # A retried write would be a late blast on a good kernel.
        self._client = ModbusTcpClient(
            settings.host, port=settings.port, timeout=settings.timeout_ms / 1000, retries=0
        )

    def connect(self) -> None:
        if not self._client.connect():
            raise ActuatorError(f"{self._name} cannot be reached")

    def write(self, outputs: Outputs) -> None:
        first = self._settings.first_coil
        coils = [*outputs.valve_states(self._settings.valves), outputs.ready, outputs.heartbeat]
        request = partial(self._client.write_coils, first, coils)
        self._ask(request, f"{len(coils)} coils from {first}", "`first_coil`, `valves`")

    def read(self) -> Inputs:
        if not self._inputs:
            return Inputs()
        first, last = min(self._inputs.values()), max(self._inputs.values())
        request = partial(self._client.read_discrete_inputs, first, count=last - first + 1)
        bits = self._ask(request, f"discrete inputs {first} to {last}", "their addresses").bits
        if len(bits) <= last - first:
            raise ActuatorError(f"{self._name} gave too few discrete inputs")
        return Inputs(**{name: bits[address - first] for name, address in self._inputs.items()})

    def close(self) -> None:
        self._client.close()

    def _ask(self, request: Callable[..., ModbusPdu], what: str, suspects: str) -> ModbusPdu:
        # The client would reconnect unasked, and so skip writing all coils off first.
        if not self._client.connected:
            raise ActuatorError(f"{self._name} closed the connection")
        try:
            reply = request(device_id=self._settings.unit_id)
        except (ModbusException, OSError) as error:
            raise ActuatorError(f"{self._name} does not answer") from error
        if reply.isError():
            raise ActuatorError(
                f"{self._name} refuses {what} (exception {getattr(reply, 'exception_code', '?')}); "
                f"check {suspects} and `unit_id`"
            )
        return reply
