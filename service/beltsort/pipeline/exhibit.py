"""A kernel's raw pixels and their references as `.npz` files, from which any model can judge it."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from beltsort.arrays import read_only
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.kernel import Block, Kernel, locate
from beltsort.verdict import Reason


def write_kernel(file: BinaryIO, kernel: Kernel) -> None:
    """`counts` is its box, (lines, bands, samples), and `mask` is (lines, samples)."""
    place, left = kernel.place, kernel.left_sample
    samples = slice(place.first_sample - left, place.last_sample + 1 - left)
    parts = [
        lines[max(place.first_line - first, 0) : max(place.last_line + 1 - first, 0), :, samples]
        for first, lines in kernel.blocks
    ]
    corner = (place.first_line, place.first_sample)
    counts, flaw = np.concatenate(parts), str(kernel.flaw or "")
    np.savez(file, counts=counts, mask=kernel.mask, corner=corner, flaw=flaw)


def read_kernel(path: Path) -> Kernel:
    with path.open("rb") as file, np.load(file) as stored:
        (first_line, first_sample), flaw = stored["corner"].tolist(), str(stored["flaw"])
        counts, mask = stored["counts"], stored["mask"].astype(np.bool_)
    if counts.ndim != 3 or counts.shape[::2] != mask.shape or not mask.any():
        raise ValueError(f"{path.name} has no mask that fits its pixels")
    if first_sample < 0:
        raise ValueError(f"{path.name} has a corner that is off the belt")
    place, mask = locate(mask, first_line, first_sample)
    blocks = (Block(first_line, read_only(np.ascontiguousarray(counts))),)
    reason = Reason(flaw) if flaw else None
    return Kernel(place, mask, blocks, reason, place.last_line, first_sample)


def write_references(file: BinaryIO, calibration: Calibration) -> None:
    names = ("dark", "white", "wavelengths_nm", "full_scale", "simulated")
    np.savez(file, **{name: getattr(calibration, name) for name in names})


def read_references(path: Path) -> Calibration:
    with path.open("rb") as file, np.load(file) as stored:
        wavelengths_nm, full_scale = stored["wavelengths_nm"].tolist(), float(stored["full_scale"])
        return Calibration(stored["dark"], stored["white"], wavelengths_nm, full_scale)
