"""The belt that is judged. All the rest is unseen, whatever the cause."""

import math
from collections import deque


class Coverage:
    def __init__(self) -> None:
        self._stretches: deque[tuple[float, float]] = deque()

    @property
    def mark_mm(self) -> float:
        """The end of the last judged stretch."""
        return self._stretches[-1][1] if self._stretches else -math.inf

    def add(self, start_mm: float, stop_mm: float) -> None:
        """The newest word counts: whatever was thought judged beyond `start_mm` is forgotten."""
        while self._stretches and self._stretches[-1][0] >= start_mm:
            self._stretches.pop()
        if self.mark_mm >= start_mm:
            start_mm = self._stretches.pop()[0]
        self._stretches.append((start_mm, stop_mm))

    def forget(self, before_mm: float) -> None:
        while self._stretches and self._stretches[0][1] <= before_mm:
            self._stretches.popleft()

    def covers(self, nozzles_mm: float, ahead_mm: float) -> bool:
        """Whether the belt at the nozzles is judged, and so much more of it."""
        return any(start <= nozzles_mm < stop - ahead_mm for start, stop in self._stretches)

    def next_edge_mm(self, nozzles_mm: float, ahead_mm: float) -> float:
        """Where `covers` may next change."""
        edges = (edge for start, stop in self._stretches for edge in (start, stop - ahead_mm))
        return min((edge for edge in edges if edge > nozzles_mm), default=math.inf)

    def unseen_mm(self, from_mm: float, to_mm: float) -> float:
        overlaps = (min(stop, to_mm) - max(start, from_mm) for start, stop in self._stretches)
        return to_mm - from_mm - sum(max(overlap, 0) for overlap in overlaps)
