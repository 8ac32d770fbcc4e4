"""What every actuator offers, and the link that keeps one connected."""

import contextlib
from typing import NamedTuple, Protocol

RETRY_NS = 250_000_000
REFRESH_NS = 200_000_000
"""Outputs that have not changed are written again this often, so that a dead link is noticed."""


class ActuatorError(Exception):
    """The outputs may not have been set."""


class Outputs(NamedTuple):
    valves: int = 0
    """Bit i is set while valve i is open."""
    ready: bool = False
    heartbeat: bool = False

    def valve_states(self, count: int) -> list[bool]:
        return [bool(self.valves >> valve & 1) for valve in range(count)]


class Actuator(Protocol):
    def connect(self) -> None: ...

    def write(self, outputs: Outputs) -> None:
        """Returns once the outputs are acknowledged."""

    def close(self) -> None:
        """May be called at any time, and may be followed by `connect`."""


class Unwired:
    """The actuator of a line without valves."""

    def connect(self) -> None: ...

    def write(self, outputs: Outputs) -> None: ...

    def close(self) -> None: ...


class Link:
    """Every connection starts and ends with all outputs off. A failed write is never repeated."""

    def __init__(self, actuator: Actuator) -> None:
        self.fault: str | None = "the actuator is not connected"
        self._actuator = actuator
        self._written = Outputs()
        self._due_ns = 0

    def connect(self, now_ns: int) -> None:
        """Tries, if the link is down and it is time to."""
        if self.fault and now_ns >= self._due_ns:
            try:
                self._actuator.connect()
                self._actuator.write(Outputs())
                self.fault, self._written = None, Outputs()
            except ActuatorError as error:
                self._fail(error, now_ns)

    def write(self, outputs: Outputs, now_ns: int) -> bool:
        """Whether the outputs are known to be set."""
        if not self.fault and (outputs != self._written or now_ns >= self._due_ns):
            try:
                self._actuator.write(outputs)
                self._written, self._due_ns = outputs, now_ns + REFRESH_NS
            except ActuatorError as error:
                self._fail(error, now_ns)
                self._due_ns = now_ns  # A valve may be open, so reconnect and close it at once.
        return not self.fault

    def close(self) -> None:
        with contextlib.suppress(ActuatorError):
            if self.fault:
                self._actuator.connect()
            self._actuator.write(Outputs())
        self._actuator.close()

    def _fail(self, error: ActuatorError, now_ns: int) -> None:
        self.fault, self._due_ns = str(error), now_ns + RETRY_NS
        self._actuator.close()
