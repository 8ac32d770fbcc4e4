"""The sending end of the wire."""

import time
import uuid
from collections.abc import Callable
from pathlib import Path

import zmq

from beltsort import wire
from beltsort.acquisition import curve
from beltsort.acquisition.source import CATCH_UP, PATIENCE_S, Exposed, Source, most_lines_at_once

MAX_QUEUED_BYTES = 256 << 20
"""In messages of the usual size. Those of a source that is catching up are larger."""
MAX_QUEUED_MESSAGES = 250
"""A quarter of a second at least, which rides out a hiccup in the daemon."""
HELLO_EVERY_NS = 1_000_000_000


class Sender:
    """One run of a source: one stream. `running` is asked often, and ends it by saying no."""

    def __init__(
        self, source: Source, endpoint: str, keys: Path | None, running: Callable[[], bool]
    ) -> None:
        self.stream = uuid.uuid4().hex[:12]
        self.lines_sent = self.lines_dropped = 0
        self._source, self._running = source, running
        self._references = source.references()
        self._hello_due_ns = 0
        camera = source.camera
        usual_bytes = camera.line_bytes * most_lines_at_once(camera.line_rate_hz) // CATCH_UP
        self._socket = zmq.Context().socket(zmq.PUSH)
        self._socket.sndhwm = min(max(MAX_QUEUED_BYTES // usual_bytes, 4), MAX_QUEUED_MESSAGES)
        self._socket.immediate = True  # Nothing is queued for a daemon that is not there.
        self._socket.ipv6 = "[" in endpoint
        if keys:
            curve.present(self._socket, keys)
        self._socket.connect(endpoint.replace("tcp://*:", "tcp://127.0.0.1:"))

    def run(self) -> None:
        """Waits for the daemon, then sends until the source ends or `running` says no."""
        try:
            if self._wait_for_room():
                self._greet()
                self._send_exposures()
        finally:
            self._socket.context.destroy(linger=1000)

    def _send_exposures(self) -> None:
        exposures = 0
        for exposed in self._source.exposures():
            if exposed:
                exposures = exposed.first_line + len(exposed.lines)
                self._send_lines(exposed)
                self.lines_dropped = exposures - self.lines_sent
            if not self._running():
                break
            if time.monotonic_ns() >= self._hello_due_ns:
                self._greet()
        self._socket.poll(1000, zmq.POLLOUT)
        self._send(wire.End(v=1, stream=self.stream, lines=exposures))

    def _send_lines(self, exposed: Exposed) -> None:
        first_line, t_ns, lines = exposed
        header = wire.Exposures(
            v=1, stream=self.stream, first_line=first_line, lines=len(lines), t_ns=t_ns
        )
        if (self._source.live or self._wait_for_room()) and self._send(header, lines):
            self.lines_sent += len(lines)

    def _greet(self) -> None:
        """References go with every hello, for a daemon that has started since the last."""
        now_ns = time.monotonic_ns()
        self._send(wire.Hello(v=1, stream=self.stream, t_ns=now_ns, **dict(self._source.camera)))
        self._hello_due_ns = now_ns + HELLO_EVERY_NS
        if self._references is None:
            return
        dark, white = self._references
        self._send(wire.Reference(v=1, stream=self.stream, type="dark", lines=len(dark)), dark)
        self._send(wire.Reference(v=1, stream=self.stream, type="white", lines=len(white)), white)

    def _wait_for_room(self) -> bool:
        while not self._socket.poll(round(PATIENCE_S * 1000), zmq.POLLOUT):
            if not self._running():
                return False
        return True

    def _send(self, header: wire.Header, lines: wire.Counts | None = None) -> bool:
        try:
            self._socket.send(wire.encode(header), zmq.SNDMORE | zmq.NOBLOCK)
            self._socket.send(b"" if lines is None else lines.data, zmq.NOBLOCK, copy=False)
        except zmq.Again:
            return False
        return True
