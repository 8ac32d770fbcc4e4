"""The belt that is judged. All the rest is unseen, whatever the cause."""

import math
from collections import deque


class Coverage:
    def __init__(self) -> None:
        self._stretches: deque[tuple[float, float]] = deque()

    @property
    def mark_mm(self) -> float:
        """The end of the last judged stretch that has not passed the nozzles."""
        return self._stretches[-1][1] if self._stretches else -math.inf

    def add(self, start_mm: float, stop_mm: float) -> None:
        """The newest word counts: whatever was thought judged beyond `start_mm` is forgotten."""
        while self._stretches and self._stretches[-1][0] >= start_mm:
            self._stretches.pop()
        if self.mark_mm >= start_mm:
            start_mm = self._stretches.pop()[0]
        self._stretches.append((start_mm, stop_mm))

    def covers(self, nozzles_mm: float) -> bool:
        """Whether the belt at the nozzles is judged. What has passed them is forgotten."""
        while self._stretches and self._stretches[0][1] <= nozzles_mm:
            self._stretches.popleft()
        return bool(self._stretches) and self._stretches[0][0] <= nozzles_mm

    def next_edge_mm(self, nozzles_mm: float) -> float:
        edges = self._stretches[0] if self._stretches else ()
        return next((edge for edge in edges if edge > nozzles_mm), math.inf)
