"""A kernel as it was found: where it lay, and the raw lines that hold it."""

from dataclasses import dataclass
from typing import NamedTuple

from numba import njit

from beltsort.arrays import Lines, Mask
from beltsort.verdict import Place, Reason


class Block(NamedTuple):
    first_line: int
    lines: Lines

    @property
    def stop_line(self) -> int:
        return self.first_line + len(self.lines)


@dataclass(frozen=True, slots=True)
class Kernel:
    place: Place
    mask: Mask
    """(lines, samples) of its box."""
    blocks: tuple[Block, ...]
    """Shared with its neighbours, not copied: only its own pixels are ever read."""
    flaw: Reason | None
    """Why no model may accept it."""
    closed_line: int
    """The last line of its cluster: nothing could be decided before that one."""
    left_sample: int = 0
    """Where its blocks' lines begin. Those of a stored kernel span only its box."""


def locate(mask: Mask, top_line: int, left_sample: int) -> tuple[Place, Mask]:
    """The place of what `mask` covers, and the mask cropped to it."""
    top, bottom, left, right, area_px, line, sample = _measure(mask)
    place = Place(
        first_line=top_line + top,
        last_line=top_line + bottom,
        first_sample=left_sample + left,
        last_sample=left_sample + right,
        centroid_line=round(top_line + line, 2),
        centroid_sample=round(left_sample + sample, 2),
        area_px=area_px,
    )
    return place, mask[top : bottom + 1, left : right + 1].copy()


@njit(cache=True)
def _measure(mask: Mask) -> tuple[int, int, int, int, int, float, float]:
    """Its first and last line and sample, its area, and its centroid."""
    top, left = mask.shape
    bottom = right = area = lines = samples = 0
    for y in range(mask.shape[0]):
        for x in range(mask.shape[1]):
            if mask[y, x]:
                top, bottom, left, right = min(top, y), y, min(left, x), max(right, x)
                area, lines, samples = area + 1, lines + y, samples + x
    return top, bottom, left, right, area, lines / area, samples / area
