"""The stretch of belt that open clusters may still need, and the kernels cut out of it."""

from collections import deque

import cv2
import numpy as np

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
        rows = self._rows(block.first_line, block.stop_line)
        self._contrast[rows, MARGIN:-MARGIN] = contrast
        self._brightness[rows, MARGIN:-MARGIN] = looks.sum(axis=1)
        self._blocks.append(block)

    def mark_unseen(self, line: int) -> None:
        self._contrast[line % self._length] = UNSEEN

    def release(self, before_line: int) -> None:
        while self._blocks and self._blocks[0].stop_line <= before_line:
            self._blocks.popleft()

    def take(self, cluster: Cluster) -> list[Kernel]:
        """Splits a cluster that has just closed into its kernels."""
        top, left = cluster.first_line - MARGIN, cluster.first_sample - MARGIN
        rows = self._rows(top, cluster.last_line + 1 + MARGIN)
        box = rows, slice(left + MARGIN, cluster.last_sample + 1 + 2 * MARGIN)
        contrast = self._contrast[box].copy()
        # What lies beyond depends on how the lines were cut into blocks, so it must not count.
        contrast[-1] = contrast[0] = 0
        if cluster.cut:
            contrast[-MARGIN] = TAKEN
        mask = _flood(contrast, cluster.seed_sample - left)
        self._contrast[box] = np.where(mask, np.float32(TAKEN), self._contrast[box])
        own_contrast = np.where(mask, contrast, np.float32(0))
        if own_contrast.sum() < DUST:
            return []
        blocks = tuple(
            block
            for block in self._blocks
            if block.stop_line > cluster.first_line and block.first_line <= cluster.last_line
        )
        contrast[:, self._rails[box[1]]] = UNSEEN
        kernels = []
        for within, piece in split(mask, own_contrast, self._brightness[box]):
            place, cropped = locate(piece, top + int(within[0].start), left + int(within[1].start))
            flaw = _flaw(piece, contrast[within])
            kernels.append(Kernel(place, cropped, blocks, flaw, cluster.last_line))
        return kernels

    def _rows(self, first_line: int, stop_line: int) -> slice | np.ndarray:
        start, count = first_line % self._length, stop_line - first_line
        if start + count <= self._length:
            return slice(start, start + count)
        return np.arange(start, start + count) % self._length


def _flood(contrast: Floats, seed_sample: int) -> Mask:
    """The cluster alone, without neighbours that reach into its box."""
    covered = np.zeros(contrast.shape, np.uint8)
    inner = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
    covered[inner] = contrast[inner] > 0
    cv2.floodFill(covered, None, (seed_sample, len(covered) - MARGIN - 1), (2,), flags=8)
    return np.equal(covered, 2)


def _flaw(piece: Mask, contrast: Floats) -> Reason | None:
    """A piece is not whole if it borders on unseen belt, or on the rest of a cut cluster."""
    if contrast.min() >= 0:
        return None
    beside = contrast[cv2.dilate(piece.view(np.uint8), _NEIGHBOURS).view(np.bool_)]
    if (beside == TAKEN).any():
        return Reason.OVERSIZE
    return Reason.INCOMPLETE if (beside == UNSEEN).any() else None
