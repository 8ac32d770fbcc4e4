"""How many lines and samples a disc covers. Being round, it may lie any way it likes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from beltsort.arrays import Floats
from beltsort.errors import CaptureError
from beltsort.pipeline.calibration import Calibration
from beltsort.pipeline.kernel import Kernel
from beltsort.pipeline.probe import Probe, mask_wavelengths

FEWEST_PX = 20
"""Across a disc. With fewer, half a pixel's doubt is more than a line's scale may be off."""
CRUMB = 0.25
"""An object with less than this share of the largest one's area is ignored."""
ROUNDNESS, AGREEMENT = 0.985, 0.03
_ZOOM, _RIM_PX = 4, 3


class Extent(NamedTuple):
    lines: float
    samples: float


def measure_discs(kernels: Sequence[Kernel], calibration: Calibration) -> Extent:
    """The diameter of the large objects, which must be like discs."""
    largest_px = max(kernel.place.area_px for kernel in kernels)
    probe = Probe(calibration, mask_wavelengths(calibration.wavelengths_nm))
    large = [kernel for kernel in kernels if kernel.place.area_px >= CRUMB * largest_px]
    extents = np.array([_extent(_outline(kernel, probe)) for kernel in large])
    if (np.ptp(extents, axis=0) > AGREEMENT * extents.mean(axis=0)).any():
        raise CaptureError("objects of different sizes passed; clear the belt of all but the disc")
    extent = Extent(*extents.mean(axis=0).tolist())
    if min(extent) < FEWEST_PX:
        raise CaptureError(
            f"the disc covers only {extent.lines:.0f} lines and {extent.samples:.0f} samples, "
            f"and {FEWEST_PX} of each are needed; use a larger one"
        )
    return extent


def _outline(kernel: Kernel, probe: Probe) -> np.ndarray:
    """Where the contrast is half of the rim's, in pixels `_ZOOM` times finer.

    The kernel's mask is too generous to measure by: it takes in all of the blurred edge.
    """
    contrast, mask = _contrast(kernel, probe), np.pad(kernel.mask, _RIM_PX).view(np.uint8)
    depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    rim = (depth >= min(_RIM_PX, depth.max())) & (depth <= _RIM_PX + 1)
    fine = cv2.resize(contrast, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_LINEAR)
    inside = (fine > np.median(contrast[rim]) / 2).view(np.uint8)
    contours, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    filled = np.zeros_like(inside)  # A washer's hole, or a lid's print, must not count.
    return cv2.drawContours(filled, [max(contours, key=len)], -1, (1,), cv2.FILLED)


def _contrast(kernel: Kernel, probe: Probe) -> Floats:
    """(lines, samples) of the box and a rim round it: each pixel's distance from the belt."""
    place, top = kernel.place, kernel.blocks[0].first_line
    looks = np.concatenate([probe(block.lines) for block in kernel.blocks]).transpose(0, 2, 1)
    box = looks[place.first_line - top : place.last_line - top + 1]
    box = box[:, place.first_sample : place.last_sample + 1]
    if kernel.mask.all():
        raise _not_round()
    distance = np.linalg.norm(box - np.median(box[~kernel.mask], axis=0), axis=2)
    return np.pad(distance, _RIM_PX).astype(np.float32)


def _extent(outline: np.ndarray) -> Extent:
    """An ellipse that is not tilted is four standard deviations long, and as many wide."""
    moments = cv2.moments(outline, binaryImage=True)
    area = moments["m00"]
    lines, samples = (4 * math.sqrt(moments[axis] / area) for axis in ("mu02", "mu20"))
    if area < ROUNDNESS * math.pi / 4 * lines * samples:
        raise _not_round()
    return Extent(lines / _ZOOM, samples / _ZOOM)


def _not_round() -> CaptureError:
    return CaptureError("an object that is not round passed; clear the belt of all but a flat disc")
