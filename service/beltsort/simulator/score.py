"""Matches what a pipeline found to what really lay on the belt."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from beltsort.simulator.truth import Truth
from beltsort.verdict import Place


@dataclass(frozen=True)
class Score[Found: Place]:
    """Every object is in just one of the first three fields."""

    once: dict[Truth, Found]
    several: dict[Truth, list[Found]]
    missed: list[Truth]
    """Two objects that were found as one count as one found once and one missed."""
    spurious: list[Found]
    """Found where nothing lay."""

    @property
    def objects(self) -> int:
        return len(self.once) + len(self.several) + len(self.missed)


def score[Found: Place](places: Iterable[Found], truths: Iterable[Truth]) -> Score[Found]:
    """Give each place, or verdict, to the nearest object whose box holds its centroid."""
    ordered = sorted(truths, key=lambda truth: truth.first_line)
    first_lines = [truth.first_line for truth in ordered]
    longest = max((truth.last_line - truth.first_line for truth in ordered), default=0)
    found: dict[Truth, list[Found]] = {truth: [] for truth in ordered}
    spurious = []
    for place in places:
        line, sample = place.centroid_line, place.centroid_sample
        near = ordered[bisect_left(first_lines, line - longest) : bisect_right(first_lines, line)]
        holders = [
            truth
            for truth in near
            if line <= truth.last_line and truth.first_sample <= sample <= truth.last_sample
        ]
        if holders:
            found[min(holders, key=lambda truth: _distance(place, truth))].append(place)
        else:
            spurious.append(place)
    return Score(
        once={truth: its[0] for truth, its in found.items() if len(its) == 1},
        several={truth: its for truth, its in found.items() if len(its) > 1},
        missed=[truth for truth, its in found.items() if not its],
        spurious=spurious,
    )


def _distance(place: Place, truth: Truth) -> float:
    """In the object's own size, so that a crumb does not claim half of the kernel beside it."""
    by_line = place.centroid_line - truth.centroid_line
    by_sample = place.centroid_sample - truth.centroid_sample
    return math.hypot(by_line, by_sample) / math.sqrt(truth.area_px)
