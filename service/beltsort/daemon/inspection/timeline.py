"""When and where each line was exposed, and how far a stream's belt has been accounted for."""

from bisect import bisect_right
from collections import deque
from operator import attrgetter

from beltsort.ejection.report import Span, Stamp

PAUSE_NS = 25_000_000
"""A line this much later than its number says follows a pause, in which belt passed unseen."""


class Timeline:
    def __init__(self, first: Stamp, period_ns: float) -> None:
        self.period_ns = period_ns
        self.counts_per_line: float | None = None
        """Of late. None where the belt is timed by its speed."""
        self.mark = first
        """The spans handed out so far reach to here."""
        self.next_line = first.line
        self._stamps = [first]
        self._pauses: deque[Span] = deque()
        self._moved_ns = first.t_ns

    @property
    def newest(self) -> Stamp:
        return self._stamps[-1]

    @property
    def standing_ns(self) -> int:
        """For how long lines have come while the encoder stood."""
        return self.newest.t_ns - self._moved_ns

    def add(self, first: Stamp, lines: int) -> int:
        """Notes a block, and says for how long belt passed unseen before it, in ns."""
        expected = self.stamp(first.line)
        pause_ns = first.t_ns - expected.t_ns
        if self.counts_per_line is None or first.counts > self.newest.counts:
            self._moved_ns = first.t_ns
        if self.counts_per_line is not None:
            # A belt that rocks back as it stops is taken to stand.
            first = first._replace(counts=max(first.counts, self.newest.counts))
            if first.counts <= expected.counts + 2 * self.counts_per_line:
                pause_ns = 0
        if pause_ns > PAUSE_NS + 2 * self.period_ns:
            self._pauses.append(Span(expected, first, judged=False))
            self._stamps.append(expected)
        self._stamps.append(first)
        self.next_line = first.line + lines
        return pause_ns

    def stamp(self, line: int) -> Stamp:
        index = self._index(line)
        known, following = self._stamps[index], self._stamps[min(index + 1, len(self._stamps) - 1)]
        slope = self.counts_per_line or 0
        if following.line > known.line:
            slope = (following.counts - known.counts) / (following.line - known.line)
        lines = line - known.line
        return Stamp(line, known.t_ns + round(lines * self.period_ns), known.counts + lines * slope)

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
        start = self.mark
        self.mark = Stamp(stop.line, max(stop.t_ns, start.t_ns), max(stop.counts, start.counts))
        return [Span(start, self.mark, judged)] if start != self.mark else []
