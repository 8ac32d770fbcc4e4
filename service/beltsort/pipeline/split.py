"""Splits a cluster into kernels.

A watershed cuts it along every neck and shadow, into more basins than it has kernels. Basins
then join for as long as that makes better ovals, so the halves of a creased bean come together.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from beltsort.arrays import Floats, Ints, Mask
from beltsort.pipeline.basins import join_basins, watershed
from beltsort.pipeline.clusters import MIN_AREA_PX

HALO_PX, HALO_CONTRAST = 3, 0.45
"""This near the outline, a pixel with under this share of the contrast beside it is mere blur."""
NOTCHED = 0.03
"""The share of its convex hull that an outline must leave empty to be worth splitting."""
MOST_HOLES = 3
SHARP_PX = 20
"""Up to this radius, edges are taken from the pixels as they are."""
# Lengths below are in radii of the thickest kernel, so that one rule serves every size.
EDGE = 3.0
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


class Piece(NamedTuple):
    box: tuple[slice, slice]
    """Where in the cluster its mask lies, with an empty margin."""
    mask: Mask


def split(mask: Mask, contrast: Floats, brightness: Floats) -> list[Piece]:
    """The kernels in one connected `mask`. All are (lines, samples), with an empty margin."""
    solid = _without_halo(mask, contrast)
    if np.count_nonzero(solid) < MIN_AREA_PX:
        solid = mask
    pieces = []
    if _notched(solid):
        faint = float(HALO_CONTRAST * contrast.max())
        found = _pieces(_label(mask, solid, brightness), solid)
        pieces = [piece for piece in found if not _is_fringe(piece, contrast, faint)]
    return [_filled(piece) for piece in pieces or [Piece(np.s_[0:, 0:], solid)]]


def _label(mask: Mask, solid: Mask, brightness: Floats) -> Ints:
    depth = cv2.distanceTransform(solid.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    radius = float(depth.max())
    edges = np.minimum(_steps(mask, brightness, radius) * (radius / EDGE), 2)
    relief = cv2.GaussianBlur(depth - EDGE_DEPTH * radius * edges, (0, 0), SMOOTHING * radius)
    border_costs = radius * (BORDER_COST - EDGE_CREDIT * edges)
    return join_basins(watershed(relief, mask), solid, border_costs, KERNEL_COST * radius**2)


def _pieces(labels: Ints, solid: Mask) -> Iterator[Piece]:
    """Each in a box of its own, so that a bed of thousands costs no more than its area."""
    y, x = np.nonzero(solid)
    owners = labels[y, x]
    order = np.argsort(owners, kind="stable")
    for own in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
        if len(own) >= MIN_AREA_PX:
            box = np.s_[y[own[0]] - 1 : y[own[-1]] + 2, x[own].min() - 1 : x[own].max() + 2]
            yield Piece(box, solid[box] & (labels[box] == owners[own[0]]))


def _filled(piece: Piece) -> Piece:
    """A spot that looks like belt, in the midst of a kernel, may be the very defect."""
    outside = piece.mask.astype(np.uint8)
    cv2.floodFill(outside, None, (0, 0), (2,))
    return Piece(piece.box, outside != 2)


def _without_halo(mask: Mask, contrast: Floats) -> Mask:
    """Blur and shadow fatten a mask and fill the notches between kernels."""
    deep = cv2.erode(mask.view(np.uint8), _HALO).view(np.bool_)
    solid = deep | (contrast > HALO_CONTRAST * cv2.dilate(contrast, _HALO))
    # A crease is as faint as blur, but lies between two flanks.
    closed = cv2.morphologyEx(solid.view(np.uint8), cv2.MORPH_CLOSE, _SQUARE, borderValue=(0,))
    return solid | (mask & closed.view(np.bool_))


def _is_fringe(piece: Piece, contrast: Floats, faint: float) -> bool:
    """What is left of a wide halo is both thin and faint."""
    if cv2.erode(piece.mask.view(np.uint8), _SQUARE).any():
        return False
    return bool(contrast[piece.box][piece.mask].max() < faint)


def _notched(mask: Mask) -> bool:
    """A packed heap may have a smooth outline, but it has more holes than any one kernel."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    hull_px = cv2.contourArea(cv2.convexHull(np.concatenate(outlines)))
    areas = [cv2.contourArea(outline, oriented=True) for outline in outlines]
    holes_px = [area for area in areas if area > 0]  # Outer outlines run the other way round.
    empty_px = hull_px + sum(areas) - (sum(holes_px) if len(holes_px) <= MOST_HOLES else 0)
    # The pixel grid alone leaves a sliver empty, all along the outline.
    return empty_px > NOTCHED * hull_px + 0.5 * math.sqrt(hull_px)


def _steps(mask: Mask, brightness: Floats, radius: float) -> np.ndarray:
    """The range of log brightness among each pixel's neighbours within the mask."""
    level = np.log(np.maximum(brightness, 0.02))
    if radius > SHARP_PX:  # On a large object, noise would pass for edges.
        level = np.where(mask, level, level[mask].mean())
        level = cv2.GaussianBlur(level, (0, 0), 0.1 * (radius - SHARP_PX))
    high = cv2.dilate(np.where(mask, level, -99), _CROSS)
    low = cv2.erode(np.where(mask, level, 99), _CROSS)
    return np.where(mask, high - low, 0)
