"""The receiving end of the wire: a queue that is bounded in bytes as well as in messages."""

import time
from collections import deque
from pathlib import Path
from typing import NamedTuple

import zmq

from beltsort.acquisition import curve
from beltsort.errors import ConfigError
from beltsort.wire import MAX_PART_BYTES

MAX_QUEUED_BYTES = 64 << 20
MAX_QUEUED_MESSAGES = 2000
_IN_ZEROMQ = 4
"""ZeroMQ bounds messages, not bytes, so it is given room for very few."""


class Arrival(NamedTuple):
    parts: list[memoryview]
    t_ns: int

    @property
    def size_bytes(self) -> int:
        return sum(part.nbytes for part in self.parts)


class Receiver:
    """When its queue is full, the rest waits with the sender."""

    def __init__(self, context: zmq.Context[zmq.Socket[bytes]], endpoint: str, keys: Path | None):
        self._queue: deque[Arrival] = deque()
        self._queued_bytes = 0
        self._socket = context.socket(zmq.PULL)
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

    def receive(self, timeout_ms: int) -> Arrival | None:
        """The oldest message, without a copy of its payload."""
        while self._has_room() and self._socket.poll(0 if self._queue else timeout_ms):
            parts = [frame.buffer for frame in self._socket.recv_multipart(copy=False)]
            self._queue.append(Arrival(parts, time.monotonic_ns()))
            self._queued_bytes += self._queue[-1].size_bytes
        if not self._queue:
            return None
        self._queued_bytes -= self._queue[0].size_bytes
        return self._queue.popleft()

    def _has_room(self) -> bool:
        return self._queued_bytes < MAX_QUEUED_BYTES and len(self._queue) < MAX_QUEUED_MESSAGES
