"""The simulated belt: which objects lie where. It renders nothing."""

import math
from collections import deque
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count, islice
from random import Random

from beltsort.simulator.outline import GAP_PX
from beltsort.simulator.scene import Scene
from beltsort.simulator.stretch import LINES, Feeding, Stretch, stretches_under
from beltsort.simulator.truth import Piece, Truth

_FEEDINGS_KEPT = 64
"""Far more than can lie between the camera and the nozzles."""
_IDS = 2**48
"""Set aside for each feeding."""


class Belt:
    """The same in every process, whatever is asked first. Give each thread its own."""

    def __init__(self, scene: Scene) -> None:
        start_line = scene.empty_lines + 1 if scene.empty_lines else -math.inf
        self._feedings = deque([Feeding(scene, start_line)], _FEEDINGS_KEPT)
        self._stretch = lru_cache(maxsize=8)(Stretch)
        self._last_id = math.inf
        self.last_line: int | None = None
        """Of the last object, where the scene has a `count`."""
        if scene.count is not None:
            fed = list(islice(chain.from_iterable(map(self._by_id, count())), scene.count))
            self._last_id = max((truth.id for truth in fed), default=-1)
            self.last_line = max((truth.last_line for truth in fed), default=0)

    def objects(self, first_line: int, last_line: int) -> list[Truth]:
        """The objects that overlap these lines, ends included, by first line."""
        return [piece.truth for piece in self.pieces(first_line, last_line)]

    def pieces(self, first_line: int, last_line: int) -> list[Piece]:
        """The same objects, with their masks."""
        pieces = []
        for feeding in reversed(self._feedings):
            pieces += [
                piece
                for number in stretches_under(first_line, last_line)
                for piece in self._stretch(feeding, number).pieces(first_line, last_line)
                if piece.truth.id <= self._last_id
            ]
            if feeding.start_line <= first_line:
                break
        return sorted(pieces, key=lambda piece: piece.truth.first_line)

    def feed(self, scene: Scene, line: int) -> int:
        """Changes to this scene's objects, and says from which line on they lie.

        What has arrived before `line` stays as it is, and the new objects begin behind it.
        """
        old = self._feedings.pop()
        if old.start_line < line:
            self._feedings.append(replace(old, stop_line=line))
            left = self.objects(line - GAP_PX, line + LINES)
            line = max([line, *(truth.last_line + GAP_PX + 1 for truth in left)])
        else:
            line = int(old.start_line)
        # With one seed, each feeding of a stretch would begin with the same kernels.
        scene = replace(scene, seed=Random(f"{scene.seed}/fed/{line}").getrandbits(32))
        self._feedings.append(Feeding(scene, line, first_id=old.first_id + _IDS))
        return line

    def _by_id(self, number: int) -> list[Truth]:
        truths = (piece.truth for piece in self._stretch(self._feedings[0], number).everything())
        return sorted(truths, key=lambda truth: truth.id)
