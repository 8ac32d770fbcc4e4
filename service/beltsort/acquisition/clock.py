"""Puts a sender's timestamps on the daemon's clock."""

SETTLE_NS = 2_000_000_000
STEADY_NS = 2_000_000
DRIFT = 200e-6
"""Two quartz clocks part no faster than this."""


class SenderClock:
    """A remote sender's offset is that of its quickest message: queueing only ever adds to it.

    It may rise no faster than clocks drift, so a long backlog cannot pass for fresh lines.
    """

    def __init__(self, local: bool) -> None:
        self.settled = self._local = local
        self.offset_ns = 0
        self._heard_ns: int | None = None
        self._steady_since_ns = self._steady_offset_ns = 0

    def observe(self, sent_ns: int, arrived_ns: int) -> None:
        if self._local:
            return
        offset_ns, first = arrived_ns - sent_ns, self._heard_ns is None
        if self._heard_ns is not None:
            offset_ns = min(offset_ns, self.offset_ns + int(DRIFT * (arrived_ns - self._heard_ns)))
        if first or offset_ns < self._steady_offset_ns - STEADY_NS:
            self._steady_since_ns, self._steady_offset_ns = arrived_ns, offset_ns
        self.offset_ns, self._heard_ns = offset_ns, arrived_ns
        self.settled |= arrived_ns - self._steady_since_ns >= SETTLE_NS
