"""Follows connected patches of covered belt from line to line, and says when each has passed."""

from typing import NamedTuple

import numpy as np
from numba import njit

from beltsort.arrays import Floats, Ints

MIN_AREA_PX = 4
"""Anything smaller is noise."""

# A row of the tracker's tables. SEED is a sample that the cluster covers on its last line.
FIRST_LINE, LAST_LINE, FIRST_SAMPLE, LAST_SAMPLE, SEED, AREA, CUT = range(7)


class Cluster(NamedTuple):
    """One object, or several that touch."""

    first_line: int
    last_line: int
    first_sample: int
    last_sample: int
    seed_sample: int
    area_px: int
    cut: bool
    """It reached the length limit while still open."""


class Tracker:
    def __init__(self, samples: int, max_lines: int) -> None:
        self._max_lines = max_lines
        self._above = np.full(samples, -1, np.int64)
        self._open = np.zeros((samples + 2, 7), np.int64)
        self._count = 0

    @property
    def first_open_line(self) -> int | None:
        return int(self._open[: self._count, FIRST_LINE].min()) if self._count else None

    def advance(self, first_line: int, contrast: Floats) -> list[Cluster]:
        """The clusters that these (lines, samples) close, in the order in which they close."""
        closed = np.empty(((len(contrast) + 1) * (contrast.shape[1] // 2 + 1), 7), np.int64)
        self._count, count = _advance(
            first_line, contrast, self._max_lines, self._above, self._open, self._count, closed
        )
        return [Cluster(*row) for row in closed[:count].tolist()]

    def close(self) -> list[Cluster]:
        return self.advance(0, np.zeros((1, len(self._above)), np.float32))


@njit(cache=True)
def _advance(
    first_line: int,
    contrast: Floats,
    max_lines: int,
    above: Ints,
    table: Ints,
    count: int,
    closed: Ints,
) -> tuple[int, int]:
    """Union-find over the open clusters and each line's runs, which join `table` as new rows.

    `above` holds, for each sample, the row of the cluster that covered it on the line before.
    """
    samples = len(above)
    here = np.empty(samples, np.int64)
    parent = np.empty(len(table), np.int64)
    moved_to = np.empty(len(table), np.int64)
    done = 0
    for offset in range(len(contrast)):
        line, rows = first_line + offset, count
        for s in range(samples):
            here[s] = -1
            if contrast[offset, s] > 0:
                if s == 0 or here[s - 1] < 0:
                    table[rows, FIRST_LINE] = table[rows, LAST_LINE] = line
                    table[rows, FIRST_SAMPLE] = table[rows, SEED] = s
                    table[rows, AREA] = 0
                    rows += 1
                here[s] = rows - 1
                table[rows - 1, LAST_SAMPLE] = s
                table[rows - 1, AREA] += 1
        for row in range(rows):
            parent[row] = row
        for run in range(count, rows):
            start, stop = table[run, FIRST_SAMPLE] - 1, table[run, LAST_SAMPLE] + 2
            for s in range(max(start, 0), min(stop, samples)):
                if above[s] >= 0:
                    _join(table, parent, run, _root(parent, above[s]))
        # A run is always the root of what it joins, so the roots among the old rows have closed.
        old, count = count, 0
        for row in range(rows):
            moved_to[row] = -1
            if parent[row] != row:
                continue
            table[row, CUT] = row >= old and line - table[row, FIRST_LINE] + 1 >= max_lines
            if row >= old and not table[row, CUT]:
                _copy(table, row, table, count)
                moved_to[row] = count
                count += 1
            elif table[row, AREA] >= MIN_AREA_PX:
                _copy(table, row, closed, done)
                done += 1
        for s in range(samples):
            above[s] = moved_to[_root(parent, here[s])] if here[s] >= 0 else -1
    return count, done


@njit(cache=True)
def _root(parent: Ints, row: int) -> int:
    while parent[row] != row:
        parent[row] = parent[parent[row]]
        row = parent[row]
    return row


@njit(cache=True)
def _join(table: Ints, parent: Ints, root: int, other: int) -> None:
    if other != root:
        parent[other] = root
        table[root, FIRST_LINE] = min(table[root, FIRST_LINE], table[other, FIRST_LINE])
        table[root, FIRST_SAMPLE] = min(table[root, FIRST_SAMPLE], table[other, FIRST_SAMPLE])
        table[root, LAST_SAMPLE] = max(table[root, LAST_SAMPLE], table[other, LAST_SAMPLE])
        table[root, AREA] += table[other, AREA]


@njit(cache=True)
def _copy(source: Ints, row: int, target: Ints, to: int) -> None:
    for column in range(source.shape[1]):
        target[to, column] = source[row, column]
