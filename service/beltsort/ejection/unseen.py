"""The stretches of unseen belt, and what became of each at the nozzles."""

import math
from collections import deque
from dataclasses import dataclass, replace
from enum import StrEnum

from beltsort.ejection.journal import Note


class Fate(StrEnum):
    """The worst first."""

    PASSED = "no air was blown at it"
    DIVERTED = "it reached the nozzles while `ready` was down"
    BLOWN_OFF = "it was blown off"


@dataclass(frozen=True, slots=True)
class Stretch:
    stream: str
    lines: range
    since_ns: int
    start_mm: float
    stop_mm: float
    cause: str | None = None
    """For belt without lines, unless the camera paused."""

    def words(self) -> str:
        if self.lines:
            return f"{len(self.lines)} lines were not judged"
        return self.cause or f"the camera paused before line {self.lines.start}"


class UnseenBelt:
    """Makes one event of each stretch, once its end has reached the nozzles."""

    def __init__(self) -> None:
        self._open: Stretch | None = None
        self._closed: deque[Stretch] = deque()
        self._last_mm = dict.fromkeys((Fate.PASSED, Fate.DIVERTED), -math.inf)

    def extend(self, stretch: Stretch) -> None:
        if before := self._open:
            lines = range(before.lines.start, stretch.lines.stop)
            stretch = replace(before, lines=lines, stop_mm=stretch.stop_mm)
        self._open = stretch

    def close(self) -> None:
        if self._open:
            self._closed.append(self._open)
        self._open = None

    def went_by(self, fate: Fate, to_mm: float) -> None:
        """Unseen belt has just gone by without being blown off."""
        self._last_mm[fate] = to_mm

    def notes(self, nozzles_mm: float) -> list[Note]:
        notes = []
        while self._closed and self._closed[0].stop_mm <= nozzles_mm:
            stretch = self._closed.popleft()
            met = (fate for fate, last_mm in self._last_mm.items() if last_mm > stretch.start_mm)
            fate = next(met, Fate.BLOWN_OFF)
            detail, blown_off = f"{stretch.words()}; {fate}", fate is Fate.BLOWN_OFF
            notes.append(
                Note("unseen", detail, stretch.stream, stretch.lines, stretch.since_ns, blown_off)
            )
        return notes

    def give_up(self) -> list[Note]:
        """For when the belt can no longer be followed, so that `ready` drops."""
        self.close()
        self.went_by(Fate.DIVERTED, math.inf)
        notes = self.notes(math.inf)
        self._last_mm = dict.fromkeys(self._last_mm, -math.inf)
        return notes
