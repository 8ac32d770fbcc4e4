"""The shapes of kernels and of foreign objects."""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats, Ints, Mask
from beltsort.simulator.materials import PRODUCTS

VARIANTS = 256
"""Outlines of each kind. They are drawn once and shared, whatever an object's label."""
GAP_PX = 3
"""Bare belt between objects that do not touch."""
GAUGE_MM = 40
"""The diameter of the disc with which to measure the scale."""
_EDGE_PX = 1.4
"""The optics smear an edge over this distance."""


@dataclass(frozen=True, eq=False)
class Outline:
    """Maps, (lines, samples), over an object's box and one pixel more all round."""

    cover: Floats
    """The share of each pixel that the object fills."""
    height: Floats
    """0 at the rim, 1 at the top."""
    shade: Floats

    @cached_property
    def mask(self) -> Mask:
        """The pixels of the box that are at least half filled."""
        return self.cover[1:-1, 1:-1] >= 0.5

    @cached_property
    def area_px(self) -> int:
        return int(self.mask.sum())

    @cached_property
    def centroid(self) -> tuple[float, float]:
        lines, samples = self.mask.nonzero()
        return float(lines.mean()), float(samples.mean())

    @cached_property
    def front(self) -> Ints:
        """(samples,): the mask's first line at each sample."""
        return np.asarray(self.mask.argmax(axis=0), np.int32)

    @cached_property
    def back(self) -> Ints:
        """(samples,): the line after its last."""
        return np.asarray(len(self.mask) - self.mask[::-1].argmax(axis=0), np.int32)

    @cached_property
    def clear(self) -> Ints:
        """(samples + 2 * GAP_PX,): the first line behind it where another object may lie."""
        clear = np.zeros(len(self.back) + 2 * GAP_PX, np.int32)
        for shift in range(2 * GAP_PX + 1):
            reach = clear[shift : shift + len(self.back)]
            np.maximum(reach, self.back + GAP_PX, out=reach)
        return clear


def draw_outlines(product_name: str, pixel_mm: float) -> None:
    """Ahead of a live stream, which would fall behind while it met each for the first time."""
    for variant in range(VARIANTS):
        kernel_outline(product_name, pixel_mm, variant)


@cache
def kernel_outline(product_name: str, pixel_mm: float, variant: int) -> Outline:
    product = PRODUCTS[product_name]
    rng = np.random.default_rng(variant)
    size = np.exp(0.07 * rng.uniform(-1.7, 1.7) + 0.04 * rng.uniform(-1.7, 1.7, 2)) / pixel_mm
    along, across = _axes(product.length_mm * size[0], product.width_mm * size[1], rng)
    across /= 1 - product.taper * along.clip(-1, 1)
    angle = np.arctan2(across, along)
    ripple = sum(np.cos(waves * angle + rng.uniform(0, 2 * np.pi)) for waves in (3, 4, 7))
    radius = np.hypot(along, across) / (1 + product.raggedness * ripple / 2)
    groove = np.exp(-(((across - 0.1 * np.sin(3 * along)) / 0.16) ** 2))
    face_up = rng.random() < 0.6
    return _outline(radius, 1 - product.crease * face_up * groove)


@cache
def foreign_outline(pixel_mm: float, variant: int) -> Outline:
    """A shard with straight sides, from a crumb of 3 mm to a stick of 30 mm."""
    rng = np.random.default_rng(variant)
    width_mm = 3 * 5 ** rng.random()
    length_mm = min(width_mm * 5 ** (rng.random() ** 2), 30)
    along, across = _axes(length_mm / pixel_mm, width_mm / pixel_mm, rng)
    sides = rng.integers(5, 8)
    normals = (np.arange(sides) + rng.uniform(-0.2, 0.2, sides)) * 2 * np.pi / sides
    reach = np.cos(normals) * along[..., None] + np.sin(normals) * across[..., None]
    radius = (reach / rng.uniform(0.85, 1, sides)).max(axis=-1)
    return _outline(np.maximum(radius, np.hypot(along, across) / 1.15), 1.0)


@cache
def gauge_outline(pixel_mm: float) -> Outline:
    along, across = _axes(GAUGE_MM / pixel_mm, GAUGE_MM / pixel_mm, np.random.default_rng(0))
    dome = _outline(np.hypot(along, across), 1.0)
    return replace(dome, shade=np.ones_like(dome.shade))  # It is flat, so its rim is no darker.


def _axes(
    length_px: float, width_px: float, rng: np.random.Generator
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each pixel's position along and across an object that lies at random: -1 to 1 inside it."""
    reach = int(0.6 * max(length_px, width_px)) + 3
    steps = np.arange(-reach, reach + 1)
    line, sample = steps[:, None] + rng.uniform(-0.5, 0.5), steps + rng.uniform(-0.5, 0.5)
    turn = rng.uniform(0, 2 * np.pi)
    along = line * np.cos(turn) + sample * np.sin(turn)
    across = sample * np.cos(turn) - line * np.sin(turn)
    return along * 2 / length_px, across * 2 / width_px


def _outline(radius: NDArray[np.float64], groove: NDArray[np.float64] | float) -> Outline:
    """The dome whose rim lies where `radius` is 1, lit from above and a little upstream."""
    by_line, by_sample = np.gradient(radius)
    slope = np.sqrt(by_line**2 + by_sample**2) + 1e-9
    cover = (0.5 + (1 - radius) / slope / _EDGE_PX).clip(0, 1)
    height = np.sqrt((1 - radius**2).clip(0))
    shade = (0.62 + 0.38 * height - 0.08 * radius * by_line / slope) * groove
    lines, samples = (cover >= 0.5).nonzero()
    box = np.s_[lines.min() - 1 : lines.max() + 2, samples.min() - 1 : samples.max() + 2]
    return Outline(*(plane[box].astype(np.float32) for plane in (cover, height, shade)))
