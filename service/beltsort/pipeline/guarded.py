"""A finder for a live camera: it is given only the lines that the lookout admits."""

from collections.abc import Callable

from beltsort.arrays import Lines
from beltsort.pipeline.finder import STEP_LINES, Finder, Found
from beltsort.pipeline.lookout import Lookout


class GuardedFinder:
    """Used like a `Finder`. Lines in bad light are unseen, and the belt is then learned anew."""

    def __init__(self, new_finder: Callable[[], Finder], lookout: Lookout) -> None:
        self.lookout = lookout
        self.first_line: int | None = None
        self.judged_line = 0
        self._new_finder, self._finder = new_finder, new_finder()
        self._next_line = 0
        self._compared_line: int | None = None

    @property
    def belt_known(self) -> bool:
        return self._finder.belt_known

    def push(self, first_line: int, lines: Lines) -> Found:
        found = Found([], [])
        if self.first_line is None:
            self.first_line = self.judged_line = first_line
        for offset in range(0, len(lines), STEP_LINES):
            start, step = first_line + offset, lines[offset : offset + STEP_LINES]
            self._next_line = start + len(step)
            for run in self.lookout.admit(step):
                self._pass_on(self._finder.push(start + run.start, step[run]), found)
            if self.lookout.fault:
                self._give_up(found)
        return found

    def finish(self) -> Found:
        found = Found([], [])
        self._pass_on(self._finder.finish(), found)
        self._skip_to(self._next_line, found)
        return found

    def _give_up(self, found: Found) -> None:
        if self._finder.first_line is not None:
            self._pass_on(self._finder.finish(), found)
            self._start_afresh()
        self._skip_to(self._next_line, found)

    def _pass_on(self, news: Found, found: Found) -> None:
        """Unless the belt that they were told from is not the belt as it should be."""
        finder = self._finder
        if finder.first_line is None:
            return
        self._skip_to(finder.first_line, found)
        if not self._belt_is_right():
            self._start_afresh()
            self._skip_to(self._next_line, found)
            return
        found.kernels.extend(news.kernels)
        found.unseen.extend(news.unseen)
        self.judged_line = max(self.judged_line, finder.judged_line)

    def _belt_is_right(self) -> bool:
        if self._compared_line is not None and self._next_line < self._compared_line + STEP_LINES:
            return True
        if (belt := self._finder.belt_brightness) is None:
            return True
        self._compared_line = self._next_line
        return self.lookout.compare(belt)

    def _start_afresh(self) -> None:
        self._finder, self._compared_line = self._new_finder(), None

    def _skip_to(self, line: int, found: Found) -> None:
        if line > self.judged_line:
            found.unseen.append(range(self.judged_line, line))
            self.judged_line = line
