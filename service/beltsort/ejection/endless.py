"""Tells an object without end from one that is merely long."""

import math

from beltsort.verdict import Reason, Verdict

MOST_CUTS = 4
"""A twig or a heap is over by then. A belt that is taken for an object never is."""


class Endless:
    """Follows a run of `oversize` verdicts, each of which goes on where the last was cut."""

    def __init__(self) -> None:
        self._stream: str | None = None
        self._last_line, self._cuts = -math.inf, 0

    def goes_on_in(self, verdict: Verdict) -> bool:
        if verdict.reason is not Reason.OVERSIZE:
            return False
        if verdict.stream != self._stream or verdict.first_line > self._last_line + 1:
            self._stream, self._last_line, self._cuts = verdict.stream, -math.inf, 0
        if verdict.last_line > self._last_line:
            self._last_line, self._cuts = verdict.last_line, self._cuts + 1
        return self._cuts > MOST_CUTS
