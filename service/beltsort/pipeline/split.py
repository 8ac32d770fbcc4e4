"""Splits a cluster into kernels.

A watershed cuts it along every neck and shadow, into more basins than it has kernels. Basins
then join for as long as that makes better ovals, so the halves of a creased bean come together.
"""

import math

import cv2
import numpy as np

from beltsort.arrays import Floats, Mask
from beltsort.pipeline.basins import join_basins, watershed
from beltsort.pipeline.clusters import MIN_AREA_PX

HALO_PX, HALO_CONTRAST = 3, 0.45
"""This near the outline, a pixel with under this share of the contrast beside it is mere blur."""
NOTCHED = 0.03
"""The share of its convex hull that an outline must leave empty to be worth splitting."""
# Lengths below are in radii of the thickest kernel, so that one rule serves every size.
EDGE = 3.3
"""The change in log brightness over a radius, measured across 2 px, that makes a full edge."""
EDGE_DEPTH = 0.4
"""How far a full edge lowers the watershed's relief."""
SMOOTHING = 0.07
KERNEL_COST = 0.12
"""What one more kernel must save, in area by which pieces miss being ovals."""
BORDER_COST, EDGE_CREDIT = 0.05, 0.07
"""What a border costs for its length, and what it earns back by following a full edge."""

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SQUARE = np.ones((3, 3), np.uint8)
_HALO = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * HALO_PX + 1,) * 2)


def split(mask: Mask, contrast: Floats, brightness: Floats) -> list[Mask]:
    """The kernels in one connected `mask`. All are (lines, samples), with an empty margin."""
    solid = _without_halo(mask, contrast)
    if not _notched(solid):
        return [solid if np.count_nonzero(solid) >= MIN_AREA_PX else mask]
    depth = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    radius = float(depth.max())
    edges = np.minimum(_steps(mask, brightness) * (radius / EDGE), 2)
    relief = cv2.GaussianBlur(depth - EDGE_DEPTH * radius * edges, (0, 0), SMOOTHING * radius)
    border_costs = radius * (BORDER_COST - EDGE_CREDIT * edges)
    labels = join_basins(watershed(relief, mask), solid, border_costs, KERNEL_COST * radius**2)
    areas = np.bincount(labels[solid])
    pieces = (solid & (labels == label) for label in np.flatnonzero(areas >= MIN_AREA_PX))
    return [piece for piece in pieces if not _is_fringe(piece, contrast)] or [mask]


def _without_halo(mask: Mask, contrast: Floats) -> Mask:
    """Blur and shadow fatten a mask and fill the notches between kernels."""
    deep = cv2.erode(mask.view(np.uint8), _HALO).view(np.bool_)
    solid = deep | (contrast > HALO_CONTRAST * cv2.dilate(contrast, _HALO))
    # A crease is as faint as blur, but lies between two flanks.
    closed = cv2.morphologyEx(solid.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE, borderValue=(0,))
    return solid | (mask & closed.view(np.bool_))


def _is_fringe(piece: Mask, contrast: Floats) -> bool:
    """What is left of a wide halo is both thin and faint."""
    if cv2.erode(piece.view(np.uint8), _SQUARE).any():
        return False
    return bool(contrast[piece].max() < HALO_CONTRAST * contrast.max())


def _notched(mask: Mask) -> bool:
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull_px = cv2.contourArea(cv2.convexHull(np.concatenate(outlines)))
    empty_px = hull_px - sum(map(cv2.contourArea, outlines))
    # The pixel grid alone leaves a sliver empty, all along the outline.
    return empty_px > NOTCHED * hull_px + 0.5 * math.sqrt(hull_px)


def _steps(mask: Mask, brightness: Floats) -> np.ndarray:
    """The range of log brightness among each pixel's neighbours within the mask."""
    level = np.log(np.maximum(brightness, 0.02))
    high = cv2.dilate(np.where(mask, level, -99), _CROSS)
    low = cv2.erode(np.where(mask, level, 99), _CROSS)
    return np.where(mask, high - low, 0)
