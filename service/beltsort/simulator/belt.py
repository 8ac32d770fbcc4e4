"""The simulated belt: which objects lie where. It renders nothing."""

import math
from functools import lru_cache, partial
from itertools import chain, count, islice

from beltsort.simulator.scene import Scene
from beltsort.simulator.stretch import Stretch, stretches_under
from beltsort.simulator.truth import Piece, Truth

__all__ = ["Belt", "Piece", "Truth"]


class Belt:
    """The same in every process, whatever is asked first. Give each thread its own."""

    def __init__(self, scene: Scene) -> None:
        self._stretch = lru_cache(maxsize=4)(partial(Stretch, scene))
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
        pieces = [
            piece
            for number in stretches_under(first_line, last_line)
            for piece in self._stretch(number).pieces(first_line, last_line)
            if piece.truth.id <= self._last_id
        ]
        return sorted(pieces, key=lambda piece: piece.truth.first_line)

    def _by_id(self, number: int) -> list[Truth]:
        truths = (piece.truth for piece in self._stretch(number).everything())
        return sorted(truths, key=lambda truth: truth.id)
