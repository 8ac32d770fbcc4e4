"""Keeps connecting to a camera."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from beltsort.acquisition.genicam.connection import Connection
from beltsort.acquisition.genicam.layout import Layout
from beltsort.acquisition.genicam.setup import warn_of_a_small_socket_buffer
from beltsort.acquisition.source import PATIENCE_S
from beltsort.config import GenicamSource
from beltsort.errors import CameraError

log = logging.getLogger(__name__)
RETRY_S = 0.5


class Link:
    """Each connection is a new stream, since nobody counted the belt that passed in between."""

    def __init__(self, settings: GenicamSource) -> None:
        self.fault: str | None = None
        """Why there is no connection."""
        self._settings = settings
        self._connection: Connection | None = None
        self._layout = Layout.read(settings.header, settings.pixel_format)

    def connections(self, running: Callable[[], bool]) -> Iterator[Connection]:
        """One after another, until `running`, which is asked every `PATIENCE_S`, says no."""
        warn_of_a_small_socket_buffer()
        pause_s = 0.0
        while outcome := self._await_attempt(pause_s, running):
            if isinstance(outcome, str):
                self._complain(outcome)
                pause_s = RETRY_S
                continue
            self.fault, pause_s, self._connection = None, 0, outcome
            self.expose(self._settings.exposure_ms)  # It may have changed during the attempt.
            with closing(outcome):
                yield outcome
            self._connection = None
            if outcome.fault:
                self._complain(outcome.fault)

    def expose(self, exposure_ms: float) -> None:
        """By connecting again: another exposure is another stream, with references of its own."""
        self._settings = self._settings.model_copy(update={"exposure_ms": exposure_ms})
        if self._connection and self._connection.settings != self._settings:
            self._connection.fault = f"is being set to an exposure of {exposure_ms:g} ms"

    def _await_attempt(
        self, pause_s: float, running: Callable[[], bool]
    ) -> Connection | str | None:
        """In a thread, because it can take seconds, and the process must not look hung."""
        if not running():
            return None
        outcomes: queue.SimpleQueue[Connection | str] = queue.SimpleQueue()
        attempt = threading.Thread(target=self._attempt, args=(pause_s, outcomes), daemon=True)
        attempt.start()
        while running() and (attempt.is_alive() or not outcomes.empty()):
            with suppress(queue.Empty):
                return outcomes.get(timeout=PATIENCE_S)
        return None

    def _attempt(self, pause_s: float, outcomes: queue.SimpleQueue[Connection | str]) -> None:
        time.sleep(pause_s)
        try:
            outcomes.put(Connection(self._settings, self._layout))
        except CameraError as error:
            outcomes.put(str(error))  # The error itself would keep hold of the camera.

    def _complain(self, cause: str) -> None:
        fault = f"the camera at {self._settings.address} {cause}"
        if fault != self.fault:
            log.warning("%s", fault)
        self.fault = fault
