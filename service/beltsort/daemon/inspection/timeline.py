"""When each line of a stream was exposed, and how far its belt has been accounted for."""

from bisect import bisect_right
from collections import deque
from operator import attrgetter

from beltsort.ejection.report import Span, Stamp

PAUSE_NS = 25_000_000
"""A line this much later than its number says follows a pause, in which belt passed unseen."""


class Timeline:
    def __init__(self, first: Stamp, period_ns: float) -> None:
        self.period_ns = period_ns
        self.mark = first
        """The spans handed out so far reach to here."""
        self.next_line = first.line
        self._stamps = [first]
        self._pauses: deque[Span] = deque()

    def add(self, first: Stamp, lines: int) -> int:
        """Notes a block, and says how long a pause came before it, in ns."""
        expected = self.stamp(first.line)
        pause_ns = first.t_ns - expected.t_ns
        if pause_ns > PAUSE_NS + 2 * self.period_ns:
            self._pauses.append(Span(expected, first, judged=False))
        self._stamps.append(first)
        self.next_line = first.line + lines
        return pause_ns

    def stamp(self, line: int) -> Stamp:
        known = self._stamps[self._index(line)]
        return Stamp(line, known.t_ns + round((line - known.line) * self.period_ns))

    def advance(self, line: int, judged: bool) -> list[Span]:
        """The belt from the mark up to `line`, with the pauses in it."""
        spans = []
        while self._pauses and self._pauses[0].start.line <= line:
            pause = self._pauses.popleft()
            spans += [*self._step(pause.start, judged), *self._step(pause.stop, False)]
        if line > self.mark.line:
            spans += self._step(self.stamp(line), judged)
        del self._stamps[: self._index(line)]
        return spans

    def _index(self, line: int) -> int:
        return max(bisect_right(self._stamps, line, key=attrgetter("line")) - 1, 0)

    def _step(self, stop: Stamp, judged: bool) -> list[Span]:
        start, self.mark = self.mark, Stamp(stop.line, max(stop.t_ns, self.mark.t_ns))
        return [Span(start, self.mark, judged)] if start != self.mark else []
