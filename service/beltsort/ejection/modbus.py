"""Valves behind a Modbus TCP server: a coil for each, then `ready`, then `heartbeat`."""

import logging

from pymodbus.client import ModbusTcpClient
from pymodbus.exceptions import ModbusException

from beltsort.config import ModbusActuator
from beltsort.ejection.actuator import ActuatorError, Outputs

# It would log every attempt to reconnect; the fault is already among the line's reasons.
logging.getLogger("pymodbus").setLevel(logging.CRITICAL)


class Modbus:
    def __init__(self, settings: ModbusActuator) -> None:
        self._settings = settings
        self._name = f"the Modbus server at {settings.host}:{settings.port}"
        # A retried write would be a late blast on a good kernel.
        self._client = ModbusTcpClient(
            settings.host, port=settings.port, timeout=settings.timeout_ms / 1000, retries=0
        )

    def connect(self) -> None:
        if not self._client.connect():
            raise ActuatorError(f"{self._name} cannot be reached")

    def write(self, outputs: Outputs) -> None:
        # The client would reconnect unasked, and so skip writing all coils off first.
        if not self._client.connected:
            raise ActuatorError(f"{self._name} closed the connection")
        settings = self._settings
        coils = [*outputs.valve_states(settings.valves), outputs.ready, outputs.heartbeat]
        try:
            reply = self._client.write_coils(settings.first_coil, coils, device_id=settings.unit_id)
        except (ModbusException, OSError) as error:
            raise ActuatorError(f"{self._name} does not answer") from error
        if reply.isError():
            raise ActuatorError(
                f"{self._name} refuses {len(coils)} coils from {settings.first_coil} (exception "
                f"{reply.exception_code}); check `first_coil`, `valves` and `unit_id`"
            )

    def close(self) -> None:
        self._client.close()
