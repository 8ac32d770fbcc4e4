"""Turns measured values, such as ppb of a toxin or % N, into graded classes."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic import ValidationError

from beltsort.captures import tables
from beltsort.captures.labels import normalise_label
from beltsort.errors import TrainingError, explain
from beltsort.model.card import Grading


class Graded(NamedTuple):
    label: str
    value: float
    """The least that it can be: minus infinity for `<LOD`."""


def make_grading(cuts: Sequence[float], grades: Sequence[str] = ()) -> Grading:
    """Unless they are given, the grades' names are like `below-4`, `4-to-20` and `from-20`."""
    between = [f"{low:g}-to-{high:g}" for low, high in pairwise(cuts)]
    names = grades or [f"below-{cuts[0]:g}", *between, f"from-{cuts[-1]:g}"]
    try:
        return Grading(cuts=tuple(cuts), grades=tuple(map(normalise_label, names)))
    except ValidationError as error:
        raise TrainingError(f"--cuts and --grades cannot be used: {explain(error)}") from error


def read_grades(table: tables.Table, grading: Grading) -> dict[int, Graded]:
    """The grade of each row that has a value, by the row's line."""
    graded = {}
    for line, measured in tables.read_values(table).items():
        lowest, highest = (bisect_right(grading.cuts, end) for end in measured)
        if lowest != highest:
            raise TrainingError(
                f"{table.path}, line {line}: the value could lie on either side of the cut at "
                f"{grading.cuts[lowest]:g}; measure it again, blank it, or move the cut"
            )
        graded[line] = Graded(grading.grades[lowest], measured.low)
    return graded
