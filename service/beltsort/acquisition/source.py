"""What every source of lines offers, and the pacing of those that only play a camera."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from beltsort.wire import Camera, Counts

MAX_MESSAGES_PER_S = 1000
"""Faster cameras send several lines at once, none of which waits over a millisecond."""
CATCH_UP = 4
"""A source that is behind sends this many times as many."""
PATIENCE_S = 0.1


class Exposed(NamedTuple):
    first_line: int
    t_ns: int
    lines: Counts
    """Never written to again: they are sent without a copy."""


class Source(Protocol):
    camera: Camera
    live: bool
    """Whether lines that the daemon is not taking are dropped, rather than waited with."""

    def references(self) -> tuple[Counts, Counts] | None:
        """Dark and white lines, or None from a real camera, which has none of its own."""

    def exposures(self) -> Iterator[Exposed | None]:
        """Lines as they are exposed, and None at least every `PATIENCE_S` while there are none."""


def most_lines_at_once(line_rate_hz: float) -> int:
    return CATCH_UP * math.ceil(line_rate_hz / MAX_MESSAGES_PER_S)


class Metronome:
    """A camera's clock: line 0 is exposed shortly after this is made."""

    def __init__(self, camera: Camera) -> None:
        self._period_ns = camera.period_ns
        self._most = most_lines_at_once(camera.line_rate_hz)
        # The daemon works out its calibration in this time.
        self._start_ns = time.monotonic_ns() + 200_000_000

    def t_ns(self, line: int) -> int:
        return self._start_ns + round(line * self._period_ns)

    def exposed(self) -> int:
        """How many lines have been exposed by now."""
        return math.floor((time.monotonic_ns() - self._start_ns) / self._period_ns) + 1

    def wait(self, first_line: int) -> int:
        """How many lines from this one on to send now: 0 if none came due within `PATIENCE_S`."""
        least = self._most // CATCH_UP
        wait_s = (self.t_ns(first_line + least - 1) - time.monotonic_ns()) / 1e9
        if wait_s > 0:
            time.sleep(min(wait_s, PATIENCE_S))
        if wait_s > PATIENCE_S:
            return 0
        return min(max(self.exposed() - first_line, least), self._most)
