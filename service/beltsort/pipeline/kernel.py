"""A kernel as it was found: where it lay, and the raw lines that hold it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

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


def locate(mask: Mask, top_line: int, left_sample: int) -> tuple[Place, Mask]:
    """The place of what `mask` covers, and the mask cropped to it."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    cropped = np.ascontiguousarray(mask[top : top + height, left : left + width])
    moments = cv2.moments(cropped.view(np.uint8), binaryImage=True)
    first_line, first_sample = top_line + top, left_sample + left
    place = Place(
        first_line=first_line,
        last_line=first_line + height - 1,
        first_sample=first_sample,
        last_sample=first_sample + width - 1,
        centroid_line=round(first_line + moments["m01"] / moments["m00"], 2),
        centroid_sample=round(first_sample + moments["m10"] / moments["m00"], 2),
        area_px=int(moments["m00"]),
    )
    return place, cropped
