"""What every actuator offers."""

from typing import NamedTuple, Protocol


class ActuatorError(Exception):
    """The outputs may not have been set."""


class Shot(NamedTuple):
    """A pulse that is sent ahead, to a controller that does its own timing."""

    valves: int
    times_ns: tuple[float, ...]
    """When to command the valves open, and closed."""
    counts: tuple[float, ...] | None
    """The encoder's counts as its two ends are under the nozzles."""


class Outputs(NamedTuple):
    valves: int = 0
    """Bit i is set while valve i is open."""
    ready: bool = False
    heartbeat: bool = False
    shots: tuple[Shot, ...] = ()

    def valve_states(self, count: int) -> list[bool]:
        return [bool(self.valves >> valve & 1) for valve in range(count)]


class Inputs(NamedTuple):
    """From the PLC. One that is not wired is high."""

    belt_running: bool = True
    air_ok: bool = True
    permit: bool = True

    def low(self) -> list[str]:
        return [name for name, high in self._asdict().items() if not high]


def numbers(valves: int) -> list[int]:
    return [valve for valve in range(valves.bit_length()) if valves >> valve & 1]


class Actuator(Protocol):
    def connect(self) -> None: ...

    def write(self, outputs: Outputs) -> None:
        """Returns once the outputs are acknowledged."""

    def read(self) -> Inputs: ...

    def close(self) -> None:
        """May be called at any time, and may be followed by `connect`."""


class Unwired:
    """The actuator of a line without valves."""

    def connect(self) -> None: ...

    def write(self, outputs: Outputs) -> None: ...

    def read(self) -> Inputs:
        return Inputs()

    def close(self) -> None: ...
