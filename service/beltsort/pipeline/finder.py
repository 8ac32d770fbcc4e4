"""Finds the kernels in a stream of lines. How the lines are cut into blocks makes no difference."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from beltsort.arrays import Floats, Lines, read_only
from beltsort.model.card import Finding
from beltsort.pipeline.belt import Belt
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.clusters import Cluster, Tracker
from beltsort.pipeline.kernel import Block, Kernel, locate
from beltsort.pipeline.probe import Probe, mask_wavelengths
from beltsort.pipeline.survey import SURVEY_LINES, survey
from beltsort.pipeline.window import Window

STEP_LINES = 32
"""Longer blocks are worked through in steps that stay in the processor's cache."""
MAX_OPEN_VALUES = 150_000_000
"""However slow the belt, an open object is cut when its raw lines hold this many values."""


class Found(NamedTuple):
    kernels: list[Kernel]
    unseen: list[range]
    """Lines that never came, showed nothing, or passed while the belt could not be learned."""


class Finder:
    def __init__(
        self,
        calibration: Calibration,
        finding: Finding,
        max_lines: int,
        is_product: Callable[[Kernel], bool] = lambda _: False,
    ) -> None:
        """`is_product` is shown what seems to be belt, and may forbid that it be learned."""
        self._is_product = is_product
        wavelengths_nm = finding.wavelengths_nm or mask_wavelengths(calibration.wavelengths_nm)
        self._probe = Probe(calibration, wavelengths_nm)
        max_lines = max(1, min(max_lines, MAX_OPEN_VALUES // calibration.dark.size))
        self._tracker = Tracker(len(calibration.live), max_lines)
        self._window = Window(len(calibration.live), max_lines + STEP_LINES)
        self.first_line: int | None = None
        """The first that it was given; it accounts for none before."""
        self._belt: Belt | None = None
        self._held: list[Block] = []
        self._held_lines = 0
        self._next_line = 0

    @property
    def belt_known(self) -> bool:
        return self._belt is not None

    @property
    def belt_brightness(self) -> Floats | None:
        """(samples,): the belt's reflectance, as it has been followed so far."""
        return self._belt.look.mean(axis=0) if self._belt else None

    @property
    def judged_line(self) -> int:
        """Every line before this one has been handed out, as kernels or as unseen."""
        first_open = self._tracker.first_open_line
        return self._next_line if first_open is None else first_open

    def push(self, first_line: int, lines: Lines) -> Found:
        """Takes the next lines, by reference. A jump in `first_line` is a gap."""
        found = Found([], [])
        if self.first_line is None:
            self.first_line = self._next_line = first_line
        lines = read_only(lines)
        while len(lines):
            count = STEP_LINES if self._belt else STEP_LINES - self._held_lines % STEP_LINES
            block = Block(first_line, lines[:count])
            if self._belt:
                self._inspect(self._belt, block, found)
            else:
                self._hold(block, found)
            first_line, lines = block.stop_line, lines[count:]
        return found

    def finish(self) -> Found:
        """Hands out all that is left. Open kernels close as incomplete."""
        found = Found([], [])
        if self._held:
            self._survey(found, last_try=True)
        self._break_off(found)
        return found

    def _hold(self, block: Block, found: Found) -> None:
        self._held.append(block)
        self._held_lines += len(block.lines)
        if self._held_lines in SURVEY_LINES:
            self._survey(found, last_try=self._held_lines == SURVEY_LINES[-1])

    def _survey(self, found: Found, last_try: bool) -> None:
        held = self._held
        belt = survey(np.concatenate([self._probe(block.lines) for block in held]), last_try)
        if belt and not self._shows_product(belt, _middle_line(held)):
            self._belt = belt
            self._window.mark_rails(belt.bare < 0)
            for block in held:
                self._inspect(belt, block, found)
        elif last_try:
            found.unseen.append(range(self.judged_line, held[-1].stop_line))
            self._next_line = held[-1].stop_line
        else:
            return
        self._held, self._held_lines = [], 0

    def _shows_product(self, belt: Belt, block: Block) -> bool:
        """Kernels packed tightly enough look like a belt with small gaps lying on it."""
        bare = belt.matches(self._probe(block.lines))
        if not bare.any():
            return False
        place, mask = locate(bare, block.first_line, 0)
        return self._is_product(Kernel(place, mask, (block,), None, place.last_line))

    def _inspect(self, belt: Belt, block: Block, found: Found) -> None:
        if block.first_line > self._next_line:
            self._break_off(found)
            found.unseen.append(range(self._next_line, block.first_line))
            self._window.mark_unseen(block.first_line - 1)
        looks = self._probe(block.lines)
        contrast, blind = belt.scan(looks)
        found.unseen.extend(range(block.first_line + n, block.first_line + n + 1) for n in blind)
        self._window.add(block, contrast, looks)
        self._next_line = block.stop_line
        if closed := self._tracker.advance(block.first_line, contrast):
            self._hand_out(closed, found)
        self._window.release(self.judged_line)

    def _break_off(self, found: Found) -> None:
        self._window.mark_unseen(self._next_line)
        self._hand_out(self._tracker.close(), found)
        self._window.mark_unseen(self._next_line - 1)

    def _hand_out(self, clusters: list[Cluster], found: Found) -> None:
        for cluster in clusters:
            found.kernels.extend(self._window.take(cluster))


def _middle_line(blocks: list[Block]) -> Block:
    lines = [
        Block(block.first_line + offset, block.lines[offset : offset + 1])
        for block in blocks
        for offset in range(len(block.lines))
    ]
    return lines[len(lines) // 2]
