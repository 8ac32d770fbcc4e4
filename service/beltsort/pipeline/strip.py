"""A thinned strip of the live belt, with what was decided on it: what a console shows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beltsort.arrays import Floats, Ints, Mask
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.shades import shades
from beltsort.verdict import Verdict
from beltsort.wire import Camera, Counts


class Thinning(NamedTuple):
    """Three bands, of every so many lines and samples."""

    bands: Ints
    """(3,): short, middle and long."""
    line_step: int
    sample_step: int

    def rows(self, first_line: int, lines: Counts) -> tuple[int, Counts]:
        """The first line that is kept, and a copy of what is kept, (rows, 3, columns)."""
        skipped = -first_line % self.line_step
        kept = lines[skipped :: self.line_step, self.bands, :: self.sample_step]
        return first_line + skipped, kept

    def scale(self, camera: Camera, calibration: Calibration | None) -> tuple[Floats, Floats]:
        """Dark and gain, (3, columns): to reflectance, or else to shares of full scale."""
        if not calibration:
            zeros = np.zeros((3, math.ceil(camera.samples / self.sample_step)), np.float32)
            return zeros, zeros + np.float32(1 / camera.full_scale)
        kept = np.s_[self.bands, :: self.sample_step]
        return calibration.dark[kept], calibration.gain[kept]


@dataclass(frozen=True, slots=True, kw_only=True)
class Strip:
    """A kernel is decided after its last line, so it may lie on earlier strips."""

    stream: str
    samples: int
    sample_mm: float
    line_mm: float
    thinning: Thinning
    calibrated: bool
    dark: Floats
    gain: Floats
    runs: tuple[tuple[int, Counts], ...]
    """As `Thinning.rows` gives them. Between two runs, lines were lost."""
    kernels: tuple[tuple[Verdict, Mask], ...]
    unseen: tuple[range, ...]

    def false_colour(self, rows: Counts) -> np.ndarray:
        """(rows, columns, BGR)"""
        # A bad element would draw a line down the belt, so the good one before it stands in.
        own = np.where(self.gain > 0, np.arange(rows.shape[2]), 0)
        columns = np.maximum.accumulate(own, axis=1)
        return shades(np.take_along_axis((rows - self.dark) * self.gain, columns[None], axis=2))
