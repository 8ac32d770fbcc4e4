"""How the processes send each other typed commands. Nobody ever waits for room to send."""

from collections.abc import Iterator
from dataclasses import dataclass

import zmq

from beltsort.daemon.rundir import Role, RunDir

MAX_QUEUED = 1000
"""Messages, at each end."""
_LINGER_MS = 500


@dataclass(frozen=True)
class Stop:
    """Finish what has been handed over, then end."""


@dataclass(frozen=True)
class Refusal:
    """The last snapshot of a process that cannot start."""

    cause: str


class Post:
    """One process's sockets. Use it from one thread at a time."""

    def __init__(self, run_dir: RunDir, role: Role | None = None) -> None:
        self.context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self.context.sndhwm = self.context.rcvhwm = MAX_QUEUED
        self._run_dir = run_dir
        self._outboxes: dict[Role, zmq.Socket[bytes]] = {}
        self._inbox = self.context.socket(zmq.PULL)
        self._poller = zmq.Poller()
        self._poller.register(self._inbox, zmq.POLLIN)
        if role:
            self._inbox.bind(run_dir.endpoint(role))

    def send(self, role: Role, message: object) -> bool:
        """Whether there was room. It waits in the queue for a process that is restarting."""
        if role not in self._outboxes:
            self._outboxes[role] = self.context.socket(zmq.PUSH)
            self._outboxes[role].reconnect_ivl = 20
            self._outboxes[role].connect(self._run_dir.endpoint(role))
        try:
            self._outboxes[role].send_pyobj(message, zmq.NOBLOCK)
        except zmq.Again:
            return False
        return True

    def receive(self, timeout_ms: int = 0, most: int = MAX_QUEUED) -> Iterator[object]:
        """What has come, after waiting so long for the first."""
        for count in range(most):
            if not self._poller.poll(0 if count else timeout_ms):
                return
            yield self._inbox.recv_pyobj()

    def close(self) -> None:
        self.context.destroy(_LINGER_MS)
