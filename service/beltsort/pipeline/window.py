"""The stretch of belt that open clusters may still need, and the kernels cut out of it."""

from collections import deque

import cv2
import numpy as np
from numba import njit

from beltsort.arrays import Floats, Mask
from beltsort.pipeline.belt import UNSEEN
from beltsort.pipeline.clusters import Cluster
from beltsort.pipeline.kernel import Block, Kernel, locate
from beltsort.pipeline.split import split
from beltsort.verdict import Reason

MARGIN = 2
"""A cluster is cut out with this many pixels around it."""
DUST = 2.5
"""A cluster whose contrast adds up to less is both tiny and faint: a speck on the belt."""
TAKEN = -2.0
"""In place of a contrast, where a kernel has been cut out already."""
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Window:
    """Rings of contrast and brightness, indexed by line number, beside the raw blocks."""

    def __init__(self, samples: int, lines: int) -> None:
        self._length = lines + 2 * MARGIN
        self._contrast = np.full((self._length, samples + 2 * MARGIN), UNSEEN, np.float32)
        self._brightness = np.zeros_like(self._contrast)
        self._blocks: deque[Block] = deque()
        self._rails = np.zeros(self._contrast.shape[1], np.bool_)

    def mark_rails(self, samples: Mask) -> None:
        self._rails[MARGIN:-MARGIN] = samples

    def add(self, block: Block, contrast: Floats, looks: Floats) -> None:
        _add(self._contrast, self._brightness, block.first_line, contrast, looks)
        self._blocks.append(block)

    def mark_unseen(self, line: int) -> None:
        self._contrast[line % self._length] = UNSEEN

    def release(self, before_line: int) -> None:
        while self._blocks and self._blocks[0].stop_line <= before_line:
            self._blocks.popleft()

    def take(self, cluster: Cluster) -> list[Kernel]:
        """Splits a cluster that has just closed into its kernels."""
        top, left = cluster.first_line - MARGIN, cluster.first_sample - MARGIN
        lines = cluster.last_line + 1 + MARGIN - top
        samples = cluster.last_sample + 1 + MARGIN - left
        box = top, lines, left + MARGIN, samples
        mask, own_contrast, around, total = _cut_out(
            self._contrast, *box, cluster.seed_sample - left, cluster.cut, self._rails
        )
        if total < DUST:
            return []
        blocks = tuple(
            block
            for block in self._blocks
            if block.stop_line > cluster.first_line and block.first_line <= cluster.last_line
        )
        kernels = []
        for within, piece in split(mask, own_contrast, _copy(self._brightness, *box)):
            place, cropped = locate(piece, top + int(within[0].start), left + int(within[1].start))
            flaw = _flaw(piece, around[within])
            kernels.append(Kernel(place, cropped, blocks, flaw, cluster.last_line))
        return kernels


def _flaw(piece: Mask, contrast: Floats) -> Reason | None:
    """A piece is not whole if it borders on unseen belt, or on the rest of a cut cluster."""
    if contrast.min() >= 0:
        return None
    beside = contrast[cv2.dilate(piece.view(np.uint8), _NEIGHBOURS).view(np.bool_)]
    if (beside == TAKEN).any():
        return Reason.OVERSIZE
    return Reason.INCOMPLETE if (beside == UNSEEN).any() else None


@njit(cache=True, nogil=True)
def _add(
    contrasts: Floats, brightness: Floats, first_line: int, contrast: Floats, looks: Floats
) -> None:
    lines, channels, samples = looks.shape
    for offset in range(lines):
        row = (first_line + offset) % len(contrasts)
        for s in range(samples):
            contrasts[row, MARGIN + s], brightness[row, MARGIN + s] = contrast[offset, s], 0
        for channel in range(channels):
            for s in range(samples):
                brightness[row, MARGIN + s] += looks[offset, channel, s]


@njit(cache=True)
def _copy(ring: Floats, top: int, lines: int, left: int, samples: int) -> Floats:
    box = np.empty((lines, samples), np.float32)
    for y in range(lines):
        row = ring[(top + y) % len(ring), left:]
        for x in range(samples):
            box[y, x] = row[x]
    return box


@njit(cache=True)
def _cut_out(
    ring: Floats, top: int, lines: int, left: int, samples: int, seed: int, cut: int, rails: Mask
) -> tuple[Mask, Floats, Floats, float]:
    """Takes a cluster from the ring: its mask, its own contrast, that of its box, and the sum."""
    around = _copy(ring, top, lines, left, samples)
    mask, own, total = _flood(around, seed), np.zeros((lines, samples), np.float32), 0.0
    for y in range(lines):
        row = ring[(top + y) % len(ring), left:]
        for x in range(samples):
            if mask[y, x]:
                own[y, x], row[x], total = around[y, x], TAKEN, total + around[y, x]
            if rails[left + x]:
                around[y, x] = UNSEEN
            elif y == 0 or y == lines - 1:
                # What lies beyond depends on how the lines were cut into blocks.
                around[y, x] = 0
            elif cut and y == lines - MARGIN:
                around[y, x] = TAKEN
    return mask, own, around, total


@njit(cache=True)
def _flood(contrast: Floats, seed: int) -> Mask:
    """The cluster alone, without neighbours that reach into its box. It is filled run by run."""
    lines, samples = contrast.shape
    free, mask = np.zeros((lines, samples), np.bool_), np.zeros((lines, samples), np.bool_)
    for y in range(MARGIN, lines - MARGIN):
        for x in range(MARGIN, samples - MARGIN):
            free[y, x] = contrast[y, x] > 0
    seeds = [(lines - MARGIN - 1, seed)]
    while seeds:
        y, first = seeds.pop()
        if not free[y, first]:
            continue
        while free[y, first - 1]:
            first -= 1
        stop = first
        while free[y, stop]:
            free[y, stop], mask[y, stop], stop = False, True, stop + 1
        for beside in (y - 1, y + 1):
            for x in range(first - 1, stop + 1):
                if free[beside, x] and (x < first or not free[beside, x - 1]):
                    seeds.append((beside, x))
    return mask
