"""Learns the belt's look from the first lines, though product may cover much of them.

Kernels vary with their shading and with each other. The belt does not, and it shows all over
the view: so it is the look that the most pixels share closely, over the widest stretch.
"""

import cv2
import numpy as np

from beltsort.arrays import Floats, Mask
from beltsort.pipeline.belt import BRIGHTEST, DARKEST, Belt

SURVEY_LINES = (64, 128, 256)
"""When to try. Only the last try settles for a belt that is mostly hidden."""
LEAST_BARE = 0.08
"""With less of the view bare than this, nothing is called belt."""
FEWEST_LINES = 4
"""A column bare on fewer lines than this borrows its look from its neighbours."""
NOISE_MARGIN = 3.5
LEAST_TOLERANCE, RELATIVE_TOLERANCE = 0.003, 0.035


def survey(looks: Floats, last_try: bool) -> Belt | None:
    """The belt in (lines, channels, samples), or None if it cannot be told yet."""
    bare = _commonest_look(looks)
    for _ in range(3):  # Each round reaches further into unevenly lit columns.
        if bare.mean() < LEAST_BARE / 4:
            return None
        belt = _fit(looks, bare)
        bare = belt.contrast(looks, follow=0) == 0
    hidden = bare.sum(axis=0) == 0
    if not last_try and (hidden.any() or bare.mean() < 0.4):
        return None
    if bare.mean() < LEAST_BARE:
        return None
    return _fit(looks, _clear_of_edges(bare) | _surroundings(looks, hidden))


def _commonest_look(looks: Floats) -> Mask:
    """(lines, samples): the pixels close to the best of some evenly drawn candidates."""
    pixels = looks.transpose(0, 2, 1)
    grid = pixels[:: -(-len(pixels) // 48), :: -(-pixels.shape[1] // 96)]
    flat = grid.reshape(-1, grid.shape[2])
    candidates = flat[np.linspace(0, len(flat) - 1, 97).astype(int)]
    # Neighbouring lines of one surface differ by noise alone.
    noise = float(np.median(_rms(np.diff(looks[:, :, ::4], axis=0, append=looks[:1, :, ::4]), 1)))
    reach = 0.01 + 0.06 * _rms(candidates, 1) + noise
    near = _rms(grid - candidates[:, None, None], 3) < reach[:, None, None]
    spread = near.any(axis=1).mean(axis=1) * near.any(axis=2).mean(axis=1)
    best = np.argmax(spread * np.sqrt(near.mean(axis=(1, 2))))
    found: Mask = _rms(pixels - np.median(grid[near[best]], axis=0), 2) < reach[best]
    return found


def _fit(looks: Floats, bare: Mask) -> Belt:
    """Each column's mean over its bare pixels, and their noise."""
    count = bare.sum(axis=0)
    known = np.flatnonzero(count >= min(FEWEST_LINES, count.max()))
    columns = np.arange(len(count))
    means = np.einsum("lcs,ls->cs", looks, bare)[:, known] / count[known]
    look = np.array([np.interp(columns, known, mean) for mean in means], np.float32)
    scale = np.einsum("lcs,cs->ls", looks, look) / (np.square(look).sum(axis=0) + 1e-12)
    off_colour = _rms(looks - scale.clip(DARKEST, BRIGHTEST)[:, None] * look, 1)
    noise = np.sqrt(_smooth((off_colour**2 * bare).sum(axis=0)) / (_smooth(count) + 1e-9))
    noise = np.interp(columns, known, noise[known])
    least = np.maximum(LEAST_TOLERANCE, RELATIVE_TOLERANCE * _rms(look, 0))
    return Belt(look, np.maximum(NOISE_MARGIN * noise, least).astype(np.float32))


def _clear_of_edges(bare: Mask) -> Mask:
    """Pixels beside an object hold some of its light, so they count only for want of others."""
    inner = cv2.erode(bare.view(np.uint8), np.ones((5, 5), np.uint8)).view(np.bool_)
    return np.where(inner.sum(axis=0) >= FEWEST_LINES, inner, bare)


def _surroundings(looks: Floats, hidden: Mask) -> Mask:
    """(samples,): unchanging columns at either side where the belt never shows, such as a rail."""
    unchanging = _rms(looks.std(axis=0), 0) < 0.01 + 0.05 * _rms(looks.mean(axis=0), 0)
    fixed = hidden & unchanging & (len(looks) >= SURVEY_LINES[0])
    sides: Mask = np.logical_and.accumulate(fixed) | np.logical_and.accumulate(fixed[::-1])[::-1]
    return sides


def _smooth(by_sample: np.ndarray) -> np.ndarray:
    return cv2.blur(by_sample.astype(np.float64), (1, 15)).ravel()


def _rms(values: np.ndarray, axis: int) -> np.ndarray:
    rms: np.ndarray = np.sqrt(np.square(values).mean(axis=axis))
    return rms
