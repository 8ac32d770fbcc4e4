"""A user's own actuator, from a Python file."""

import contextlib
import runpy
from collections.abc import Iterator
from typing import Any

from beltsort.config import PythonActuator
from beltsort.ejection.actuator import ActuatorError, Inputs, Outputs
from beltsort.errors import ConfigError


class Hook:
    """`factory(**options)` connects, and has `write(valves, ready, heartbeat)` and `close()`.

    If it has `read()`, that gives the PLC's inputs by name.
    """

    def __init__(self, settings: PythonActuator) -> None:
        self._settings = settings
        self._device: Any = None
        try:
            with self._guarded():
                self._factory: Any = runpy.run_path(str(settings.path)).get(settings.factory)
        except ActuatorError as error:
            raise ConfigError(f"{error}; mend it, or `actuator.path`") from error
        if not callable(self._factory):
            raise ConfigError(
                f"{settings.path} has no class or function `{settings.factory}`; "
                "name yours as `actuator.factory`"
            )

    def connect(self) -> None:
        with self._guarded():
            self._device = self._factory(**self._settings.options)

    def write(self, outputs: Outputs) -> None:
        valves = outputs.valve_states(self._settings.valves)
        with self._guarded():
            self._device.write(valves, outputs.ready, outputs.heartbeat)

    def read(self) -> Inputs:
        with self._guarded():
            return Inputs(**self._device.read()) if hasattr(self._device, "read") else Inputs()

    def close(self) -> None:
        device, self._device = self._device, None
        if device is not None:
            with contextlib.suppress(ActuatorError), self._guarded():
                device.close()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:  # Someone else's code may raise anything.
            raise ActuatorError(f"{self._settings.path} raised {error!r}") from error
