"""Objects that reach the belt together: one alone, or two or three in contact."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from beltsort.simulator.outline import GAP_PX, Outline


class Member(NamedTuple):
    """An object, and its box's corner within the cluster."""

    label: str
    outline: Outline
    line: int
    sample: int


class Cluster:
    """Its `front` and `clear` are those of an outline, over all the members."""

    def __init__(self, members: list[Member]) -> None:
        first_line = min(member.line for member in members)
        first_sample = min(member.sample for member in members)
        self.members = [
            Member(label, outline, line - first_line, sample - first_sample)
            for label, outline, line, sample in members
        ]
        self.lines = max(m.line + m.outline.mask.shape[0] for m in self.members)
        self.samples = max(m.sample + m.outline.mask.shape[1] for m in self.members)
        self.front = np.full(self.samples, self.lines, np.int32)
        self.clear = np.zeros(self.samples + 2 * GAP_PX, np.int32)
        for _, outline, line, sample in self.members:
            front = self.front[sample : sample + len(outline.front)]
            clear = self.clear[sample : sample + len(outline.clear)]
            np.minimum(front, outline.front + line, out=front)
            np.maximum(clear, outline.clear + line, out=clear)


def gather(objects: list[tuple[str, Outline]], random: Random) -> Cluster:
    """Slide each object, a label and an outline, up the belt until it meets an earlier one."""
    members = [Member(*objects[0], line=0, sample=0)]
    for label, outline in objects[1:]:
        last = members[-1]
        width, last_width = len(outline.front), len(last.outline.front)
        aside = math.sin(random.uniform(-1.4, 1.4)) * ((width + last_width) / 2 - 2)
        sample = last.sample + round((last_width - width) / 2 + aside)
        contact = max(line for member in members for line in _contacts(member, outline, sample))
        # Seen from above, rounded things in contact overlap a little.
        members.append(Member(label, outline, contact - random.randint(0, 2), sample))
    return Cluster(members)


def _contacts(member: Member, outline: Outline, sample: int) -> list[int]:
    """For each sample that they share, the line at which `outline` would meet `member` there."""
    shift = sample - member.sample
    backs = member.outline.back[max(shift, 0) :].tolist()
    fronts = outline.front[max(-shift, 0) :].tolist()
    return [member.line + back - front for back, front in zip(backs, fronts, strict=False)]
