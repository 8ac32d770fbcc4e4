"""Keeps an actuator connected, and watches how well it answers."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterator
from statistics import median_low

from beltsort.ejection.actuator import Actuator, ActuatorError, Inputs, Outputs

RETRY_NS = 250_000_000
REFRESH_NS = 200_000_000
"""Outputs that have not changed are written again this often, so that a dead link is noticed."""
POLL_NS = 25_000_000
_QUIET_NS = 3_000_000
_REPLIES_JUDGED = 5
_SLOW_FOR_NS = 1_000_000_000
"""The fault lasts this long after the last slow reply, so that the feeder does not chatter."""


def shut(actuator: Actuator) -> None:
    """Turns all outputs off, if an actuator that is not connected can be reached."""
    with contextlib.suppress(ActuatorError), contextlib.closing(actuator):
        actuator.connect()
        actuator.write(Outputs())


class Link:
    """Every connection starts and ends with all outputs off. A failed write is never repeated."""

    def __init__(self, actuator: Actuator, max_reply_ms: float, now_ns: Callable[[], int]) -> None:
        self.inputs = Inputs()
        self._actuator, self._max_reply_ms, self._now_ns = actuator, max_reply_ms, now_ns
        self._failure: str | None = "the actuator is not connected"
        self._written = Outputs()
        self._due_ns = self._poll_ns = self._slow_until_ns = 0
        self._replies_ns = deque([0] * _REPLIES_JUDGED, _REPLIES_JUDGED)

    @property
    def reply_ms(self) -> float:
        """The usual time that a write has taken of late."""
        return median_low(self._replies_ns) / 1e6

    @property
    def fault(self) -> str | None:
        if not self._failure and self._now_ns() < self._slow_until_ns:
            return f"the actuator takes over {self._max_reply_ms:g} ms to answer"
        return self._failure

    def connect(self) -> None:
        """Tries, if the link is down and it is time to."""
        if self._failure and self._now_ns() >= self._due_ns:
            with self._watched(RETRY_NS):
                self._actuator.connect()
                self._actuator.write(Outputs())
                self.inputs = self._actuator.read()
                self._failure, self._written = None, Outputs()

    def write(self, outputs: Outputs) -> bool:
        """Whether the outputs are known to be set."""
        sent_ns = self._now_ns()
        if not self._failure and (outputs != self._written or sent_ns >= self._due_ns):
            with self._watched(0):  # A valve may be open, so reconnect and close it at once.
                self._actuator.write(outputs)
                self._written, self._due_ns = outputs._replace(shots=()), sent_ns + REFRESH_NS
                self._replies_ns.append(self._now_ns() - sent_ns)
            if self.reply_ms > self._max_reply_ms:
                self._slow_until_ns = self._now_ns() + _SLOW_FOR_NS
        return not self._failure

    def poll(self, next_write_ns: int) -> None:
        """Reads the inputs when it is time to, in a gap between writes unless none comes."""
        now_ns = self._now_ns()
        quiet = next_write_ns - now_ns > _QUIET_NS + self.reply_ms * 1e6
        if not self._failure and now_ns >= self._poll_ns + (0 if quiet else POLL_NS):
            with self._watched(0):
                self.inputs = self._actuator.read()
                self._poll_ns = self._now_ns() + POLL_NS

    def close(self) -> None:
        if self.write(Outputs()):
            self._actuator.close()
        else:
            shut(self._actuator)

    @contextlib.contextmanager
    def _watched(self, retry_ns: int) -> Iterator[None]:
        try:
            yield
        except ActuatorError as error:
            self._actuator.close()
            self._failure, self._due_ns = str(error), self._now_ns() + retry_ns
