"""Compiles the pixel loops before a camera starts, so that no real kernel waits for them."""

import numpy as np

from beltsort.model.card import Finding, Sampling
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.finder import Finder
from beltsort.pipeline.lookout import Limits, Lookout
from beltsort.pipeline.sampler import Sampler


def warm_up() -> None:
    """Takes two touching discs the way that live lines go, so with the same kinds of array."""
    wavelengths_nm = tuple(map(float, range(1000, 1080, 10)))
    dark = np.zeros((len(wavelengths_nm), 48), np.float32)
    calibration = Calibration(dark, dark + 1000, wavelengths_nm, 4095)
    line, sample = np.ogrid[:32, :48]
    discs = np.hypot(line - 16, np.abs(sample - 24) - 7) < 8
    lines = np.repeat(np.where(discs, 500, 100).astype(np.uint16)[:, None], len(dark), axis=1)
    limits = Limits(max_drift=0.25, dim_lines=64, steady_lines=64)
    Lookout(calibration, limits, usual=None, keep=lambda _: None).admit(lines)
    finder = Finder(calibration, Finding(), max_lines=64)
    for kernel in finder.push(0, lines).kernels + finder.finish().kernels:
        Sampler(calibration, wavelengths_nm, Sampling()).sample(kernel)
