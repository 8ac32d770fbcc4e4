"""The receiving end of the wire: a queue that is bounded in bytes as well as in messages."""

import contextlib
import logging
import mmap
import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import zmq

from beltsort.acquisition import curve
from beltsort.errors import ConfigError
from beltsort.wire import MAX_PART_BYTES

log = logging.getLogger(__name__)

MAX_QUEUED_BYTES = 64 << 20
MAX_QUEUED_MESSAGES = 2000
MAX_GROWTH_BYTES = 512 << 20
"""ZeroMQ hides a message until its last part, so an endless one shows only as memory in use."""
_IN_ZEROMQ = 4
"""ZeroMQ bounds messages, not bytes, so it is given room for very few."""
_PARTS_AT_ONCE = 1000
_MEMORY = Path("/proc/self/statm")
_WEIGH_EVERY_NS = 20_000_000


class Arrival(NamedTuple):
    parts: list[memoryview]
    t_ns: int

    @property
    def size_bytes(self) -> int:
        return sum(map(len, self.parts))


class Receiver:
    """When its queue is full, the rest waits with the sender."""

    def __init__(self, context: zmq.Context[zmq.Socket[bytes]], endpoint: str, keys: Path | None):
        self._queue: deque[Arrival] = deque()
        self._queued_bytes = self._largest_bytes = self._weighed_ns = 0
        self._usual_bytes = _resident_bytes()
        self._discarding = False
        self._socket = context.socket(zmq.PULL)
        self._poller = zmq.Poller()
        self._poller.register(self._socket, zmq.POLLIN)
        self._socket.rcvhwm = _IN_ZEROMQ
        self._socket.maxmsgsize = MAX_PART_BYTES + 64 * bool(keys)  # CURVE adds its signature.
        self._socket.ipv6 = "[" in endpoint
        if keys:
            curve.guard(self._socket, keys)
        try:
            self._socket.bind(endpoint.replace("tcp://localhost:", "tcp://127.0.0.1:"))
        except zmq.ZMQError as error:
            raise ConfigError(
                f"cannot listen for lines at {endpoint} ({zmq.strerror(error.errno or 0)}); "
                "stop what uses it, or change `source.endpoint`"
            ) from None
        self._address = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self._listening = True

    def receive(self, timeout_ms: int) -> Arrival | None:
        """The oldest message, without a copy of its payload."""
        if time.monotonic_ns() > self._weighed_ns + _WEIGH_EVERY_NS:
            self._weigh()
        if self._discarding:
            self._discard()
        while self._has_room() and self._poller.poll(0 if self._queue else timeout_ms):
            self._queue.append(Arrival(self._parts(), time.monotonic_ns()))
            size_bytes = self._queue[-1].size_bytes
            self._queued_bytes += size_bytes
            self._largest_bytes = max(self._largest_bytes, min(size_bytes, MAX_PART_BYTES))
        if not self._queue:
            return None
        self._queued_bytes -= self._queue[0].size_bytes
        return self._queue.popleft()

    def _has_room(self) -> bool:
        full = self._queued_bytes >= MAX_QUEUED_BYTES or len(self._queue) >= MAX_QUEUED_MESSAGES
        return not (full or self._discarding)

    def _parts(self) -> list[memoryview]:
        """An empty third part stands for all those that a message should not have."""
        frames = [self._socket.recv(copy=False)]
        if frames[0].more:
            frames.append(self._socket.recv(copy=False))
        if not frames[-1].more:
            return [frame.buffer for frame in frames]
        self._discard()
        return [memoryview(b"")] * 3

    def _discard(self) -> None:
        """Some at a time, so that the inspector keeps its heartbeat."""
        self._discarding = all(self._socket.recv(copy=False).more for _ in range(_PARTS_AT_ONCE))

    def _weigh(self) -> None:
        """Hangs up on every sender if memory swells. They reconnect by themselves."""
        self._weighed_ns = time.monotonic_ns()
        if not self._listening:
            with contextlib.suppress(zmq.ZMQError):  # The address is let go in the background.
                self._socket.bind(self._address)
                self._listening, self._usual_bytes = True, _resident_bytes()
            return
        resident_bytes = _resident_bytes()
        self._usual_bytes = min(self._usual_bytes, resident_bytes)
        explained_bytes = self._usual_bytes + self._queued_bytes + _IN_ZEROMQ * self._largest_bytes
        if resident_bytes > explained_bytes + MAX_GROWTH_BYTES:
            log.warning("memory is swelling, as from a message with endless parts; hanging up")
            self._socket.unbind(self._address)
            self._listening = False


def _resident_bytes() -> int:
    return int(_MEMORY.read_bytes().split()[1]) * mmap.PAGESIZE
