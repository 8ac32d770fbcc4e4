"""Leaves empty belt out of a recording, so that waiting for kernels costs no disk."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from beltsort.arrays import Lines
from beltsort.pipeline.finder import STEP_LINES, Finder
from beltsort.pipeline.kernel import Block, Kernel
from beltsort.wire import Counts

MARGIN_LINES = 4
"""Bare belt that is kept before and after each kernel, so that no cut touches one."""


class Sieve:
    """Keeps the lines from which the belt's look was learned, and those near an object."""

    def __init__(self, finder: Finder) -> None:
        self.found: list[Kernel] = []
        """The whole kernels in the latest step."""
        self._finder = finder
        self._held: deque[Block] = deque()
        self._wanted: list[range] = []

    def sift(self, step: Block) -> Iterator[Lines]:
        """Takes the next lines, and yields earlier ones that are to be kept."""
        finder = self._finder
        surveying, survey_line = not finder.belt_known, finder.judged_line
        kernels = finder.push(*step).kernels
        self._held.append(step)
        if surveying and finder.belt_known:
            self._wanted.append(range(survey_line, step.stop_line))
        for place in (kernel.place for kernel in kernels):
            first, last = place.first_line - MARGIN_LINES, place.last_line + MARGIN_LINES
            self._wanted.append(range(first, last + 1))
        self.found = [kernel for kernel in kernels if not kernel.flaw]
        return self._release(finder.judged_line - MARGIN_LINES)

    def rest(self) -> Iterator[Lines]:
        """What is still held. An object that is open by now is left out, or cut."""
        return self._release(np.inf)

    def _release(self, before_line: float) -> Iterator[Lines]:
        while self._held and self._held[0].stop_line <= before_line:
            block = self._held.popleft()
            self._wanted = [lines for lines in self._wanted if lines.stop > block.first_line]
            if any(lines.start < block.stop_line for lines in self._wanted):
                yield block.lines


def in_steps(blocks: Iterable[Counts]) -> Iterator[Block]:
    """The same lines, numbered from 0, in blocks of about `STEP_LINES`."""
    first_line, gathered = 0, []
    for lines in blocks:
        gathered.append(lines)
        if sum(map(len, gathered)) >= STEP_LINES:
            step = Block(first_line, np.concatenate(gathered))
            first_line, gathered = step.stop_line, []
            yield step
    if gathered:
        yield Block(first_line, np.concatenate(gathered))
