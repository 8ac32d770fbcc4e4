"""One stretch of belt, laid with objects as far as it has been looked at.

Stretches are independent, so any line can be reached without laying those before it. Their
borders run aslant across the belt: square ones would leave a bare line at each.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from beltsort.simulator.cluster import Cluster, Member, gather
from beltsort.simulator.materials import PRODUCTS
from beltsort.simulator.outline import (
    GAP_PX,
    VARIANTS,
    Outline,
    foreign_outline,
    gauge_outline,
    kernel_outline,
)
from beltsort.simulator.scene import DEFECTS, Scene
from beltsort.simulator.truth import Piece, Truth

LINES = 2048
_SLANT_LINES = 256
_LEAD_LINES = 2 * _SLANT_LINES
"""The first stretch begins this far before line 0, so that the belt can be covered there."""
_IDS = 100_000
"""Set aside for each stretch: several times what the highest load feeds."""
_THREES = 0.2
"""The share of touching clusters that have three members, not two."""


def stretches_under(first_line: int, last_line: int) -> range:
    first = (first_line + _LEAD_LINES - _SLANT_LINES) // LINES
    return range(max(first, 0), (last_line + _LEAD_LINES) // LINES + 1)


@dataclass(frozen=True, eq=False)
class Feeding:
    """A scene's objects, for as long as the feeder gives them."""

    scene: Scene
    start_line: float
    stop_line: float = math.inf
    """Objects arrive before this line, but may lie beyond it."""
    first_id: int = 0


class Stretch:
    def __init__(self, feeding: Feeding, number: int) -> None:
        self._feeding = feeding
        self._scene = scene = feeding.scene
        self._profile = scene.profile
        self._random = Random(f"{scene.seed}/{number}")
        self._origin = number * LINES - _LEAD_LINES
        self._first_id = feeding.first_id + number * _IDS
        samples = self._profile.samples
        self._border = np.linspace(0, _SLANT_LINES, samples).astype(np.int32)
        # The first free line at each sample, with room at the sides for an outline's `clear`.
        self._free = np.pad(self._border, (GAP_PX, samples))
        self._free_from = sliding_window_view(self._free[GAP_PX:], samples)
        self._pieces: list[Piece] = []
        self._first_lines: list[int] = []
        self._longest = 0
        self._arrivals = self._arrive()
        self._next = next(self._arrivals, None)

    def pieces(self, first_line: int, last_line: int) -> list[Piece]:
        """Those that overlap the lines, by first line."""
        while self._next and self._origin + self._next[0] <= last_line:
            self._lay(self._draw_cluster(), *self._next)
            self._next = next(self._arrivals, None)
        start = bisect_left(self._first_lines, first_line - self._longest)
        stop = bisect_right(self._first_lines, last_line)
        return [piece for piece in self._pieces[start:stop] if piece.truth.last_line >= first_line]

    def everything(self) -> list[Piece]:
        return self.pieces(self._origin, self._origin + LINES + _SLANT_LINES)

    def _arrive(self) -> Iterator[tuple[int, int]]:
        """The line and sample at which each cluster would like to lie: a Poisson process."""
        scene, random = self._scene, self._random
        # A kernel cannot begin within its own length of the far border.
        usable = LINES - PRODUCTS[scene.product].length_mm / self._profile.pixel_mm - 2 * GAP_PX
        clusters = scene.load / 1000 * LINES * (1 - scene.touching_rate + self._touching_clusters())
        per_line = clusters / usable
        line = max(self._feeding.start_line - self._origin, 0.0)
        stop = min(self._feeding.stop_line - self._origin, LINES + _SLANT_LINES)
        while per_line and (line := line + random.expovariate(per_line)) < stop:
            sample = random.randrange(self._profile.samples)
            if 0 <= line - self._border[sample] < usable:
                yield int(line), sample

    def _touching_clusters(self) -> float:
        """Pairs and threes for each object fed."""
        return self._scene.touching_rate / (2 + _THREES)

    def _draw_cluster(self) -> Cluster:
        touching = self._touching_clusters()
        weights = 1 - self._scene.touching_rate, touching * (1 - _THREES), touching * _THREES
        [size] = self._random.choices((1, 2, 3), weights)
        return gather([self._draw_object() for _ in range(size)], self._random)

    def _draw_object(self) -> tuple[str, Outline]:
        scene, random = self._scene, self._random
        label = random.choice(DEFECTS) if random.random() < scene.defect_rate else "good"
        if scene.damp_rate and random.random() < scene.damp_rate:
            label = "damp"
        label = scene.only or ("foreign" if random.random() < scene.foreign_rate else label)
        variant = random.randrange(VARIANTS)
        if label == "foreign":
            return label, foreign_outline(self._profile.pixel_mm, variant)
        if label == "gauge":
            return label, gauge_outline(self._profile.pixel_mm)
        return label, kernel_outline(scene.product, self._profile.pixel_mm, variant)

    def _lay(self, cluster: Cluster, line: int, sample: int) -> None:
        """Put a cluster at the nearest sample with room, or else at the first line it fits."""
        room = np.s_[GAP_PX : self._profile.samples - GAP_PX - cluster.samples + 1]
        lines = (self._free_from[: cluster.samples, room] - cluster.front[:, None]).max(axis=0)
        np.maximum(lines, line, out=lines)
        # The next stretch may put an object right on its border.
        fits = lines <= self._border[room] + (LINES - cluster.lines - 2 * GAP_PX)
        if not fits.any():
            return
        line = int(lines[fits].min())
        samples = (fits & (lines == line)).nonzero()[0] + GAP_PX
        sample = int(samples[abs(samples - (sample - cluster.samples // 2)).argmin()])
        free = self._free[sample : sample + len(cluster.clear)]
        np.maximum(free, cluster.clear + line, out=free)
        for member in cluster.members:
            self._add(member, self._origin + line, sample, touching=len(cluster.members) > 1)

    def _add(self, member: Member, line: int, sample: int, touching: bool) -> None:
        outline = member.outline
        line, sample = line + member.line, sample + member.sample
        lines, samples = outline.mask.shape
        if line + lines <= 0:
            return
        truth = Truth(
            id=self._first_id + len(self._pieces),
            label=member.label,
            bad=member.label != "good",
            touching=touching,
            first_line=line,
            last_line=line + lines - 1,
            first_sample=sample,
            last_sample=sample + samples - 1,
            centroid_line=line + outline.centroid[0],
            centroid_sample=sample + outline.centroid[1],
            area_px=outline.area_px,
        )
        at = bisect_right(self._first_lines, line)
        self._first_lines.insert(at, line)
        self._pieces.insert(at, Piece(truth, outline, self._random.getrandbits(63)))
        self._longest = max(self._longest, lines)
