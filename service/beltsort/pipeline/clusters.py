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
    cut: int
    """1 if it reached the length limit while still open, or else 0."""


class Tracker:
    def __init__(self, samples: int, max_lines: int) -> None:
        self._max_lines = max_lines
        self._above = np.full(samples, -1, np.int64)
        self._open = np.zeros((samples + 2, 7), np.int64)
        self._count = 0
        self.first_open_line: int | None = None

    def advance(self, first_line: int, contrast: Floats) -> list[Cluster]:
        """The clusters that these (lines, samples) close, in the order in which they close."""
        closed = np.empty(((len(contrast) + 1) * (contrast.shape[1] // 2 + 1), 7), np.int64)
        self._count, count = _advance(
            first_line, contrast, self._max_lines, self._above, self._open, self._count, closed
        )
        self.first_open_line = min(self._open[: self._count, FIRST_LINE].tolist(), default=None)
        return [Cluster(*row) for row in closed[:count].tolist()]

    def close(self) -> list[Cluster]:
        return self.advance(0, np.zeros((1, len(self._above)), np.float32))


@njit(cache=True, nogil=True)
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
    edges = np.empty(samples + 2, np.int64)
    parent = np.empty(len(table), np.int64)
    moved_to = np.empty(len(table), np.int64)
    done = 0
    for offset in range(len(contrast)):
        line, runs = first_line + offset, _runs(contrast[offset], edges)
        rows = count + runs
        for row in range(rows):
            parent[row] = row
        for run in range(runs):
            row, start, stop = count + run, edges[2 * run], edges[2 * run + 1]
            table[row, FIRST_LINE] = table[row, LAST_LINE] = line
            table[row, FIRST_SAMPLE] = table[row, SEED] = start
            table[row, LAST_SAMPLE], table[row, AREA] = stop - 1, stop - start
            joined = -1
            for s in range(max(start - 1, 0), min(stop + 1, samples)):
                if above[s] >= 0 and above[s] != joined:
                    joined = above[s]
                    _join(table, parent, row, _root(parent, joined))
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
        above[:] = -1
        for run in range(runs):
            above[edges[2 * run] : edges[2 * run + 1]] = moved_to[_root(parent, old + run)]
    return count, done


@njit(cache=True)
def _runs(contrast: Floats, edges: Ints) -> int:
    """Writes the start and stop of each covered run of a line, and counts the runs."""
    found, was_covered = 0, False
    for s in range(len(contrast)):
        if (contrast[s] > 0) != was_covered:
            edges[found], found, was_covered = s, found + 1, not was_covered
    edges[found] = len(contrast)
    return (found + 1) // 2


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
