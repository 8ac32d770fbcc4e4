"""A controller that does its own timing: one JSON datagram for each pulse, sent ahead."""

import contextlib
import itertools
import json
import math
import socket
import time
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from beltsort.config import UdpActuator
from beltsort.ejection.actuator import ActuatorError, Inputs, Outputs, Shot, numbers


class _Reply(BaseModel, strict=True):
    ack: int
    belt_running: bool = True
    air_ok: bool = True
    permit: bool = True


class Udp:
    def __init__(self, settings: UdpActuator) -> None:
        self._settings = settings
        self._name = f"the controller at {settings.host}:{settings.port}"
        self._socket: socket.socket | None = None
        self._numbers = itertools.count()
        self._inputs = Inputs()

    def connect(self) -> None:
        with self._guarded():
            where = self._settings.host, self._settings.port
            family, kind, _, _, address = socket.getaddrinfo(*where, type=socket.SOCK_DGRAM)[0]
            self._socket = socket.socket(family, kind)
            self._socket.connect(address)

    def write(self, outputs: Outputs) -> None:
        state = {
            "type": "state",
            "open": numbers(outputs.valves),
            "ready": outputs.ready,
            "heartbeat": outputs.heartbeat,
        }
        with self._guarded():
            sent = {self._send(message) for message in (*map(_pulse, outputs.shots), state)}
            if self._settings.acknowledged:
                self._await(sent)

    def read(self) -> Inputs:
        """As of the last reply."""
        return self._inputs

    def close(self) -> None:
        if self._socket:
            self._socket.close()

    def _send(self, message: dict[str, Any]) -> int:
        assert self._socket
        number = next(self._numbers)
        self._socket.send(json.dumps({"v": 1, "seq": number} | message).encode())
        return number

    def _await(self, sent: set[int]) -> None:
        assert self._socket
        until_s, last = time.monotonic() + self._settings.timeout_ms / 1000, max(sent)
        while sent:
            self._socket.settimeout(max(until_s - time.monotonic(), 0))
            try:
                reply = _Reply.model_validate_json(self._socket.recv(2048))
            except ValidationError:
                raise ActuatorError(f"{self._name} sent something other than an `ack`") from None
            sent.discard(reply.ack)
            if reply.ack == last:
                self._inputs = Inputs(**reply.model_dump(exclude={"ack"}))

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError) as error:
            raise ActuatorError(f"{self._name} does not answer") from error


def _pulse(shot: Shot) -> dict[str, Any]:
    message: dict[str, Any] = {"type": "pulse", "valves": numbers(shot.valves)}
    if all(map(math.isfinite, shot.times_ns)):
        now_ns = time.monotonic_ns()
        in_ms = (round(max(t_ns - now_ns, 0) / 1e6, 3) for t_ns in shot.times_ns)
        message.update(zip(("open_in_ms", "close_in_ms"), in_ms, strict=True))
    if shot.counts:
        message.update(zip(("open_count", "close_count"), map(round, shot.counts), strict=True))
    return message
