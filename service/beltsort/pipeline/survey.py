"""Learns the belt's look from the first lines, though product may cover much of them."""

import cv2
import numpy as np

from beltsort.arrays import Floats, Mask
from beltsort.pipeline.background import background, rms
from beltsort.pipeline.belt import UNSEEN, Belt

SURVEY_LINES = (64, 128, 256)
"""When to try. Only the last try settles for a belt that is mostly hidden."""
LEAST_BARE = 0.08
"""With less of the view bare than this, nothing is called belt."""
WELL_SEEN = 0.3
"""A column with less than this share of the barest one's belt borrows its neighbours' look."""
NOISE_MARGIN = 3.5
LEAST_TOLERANCE, RELATIVE_TOLERANCE = 0.003, 0.035
LEEWAY = (1.3, 2.0)
"""From a plain belt's to that of the roughest."""


def survey(looks: Floats, last_try: bool) -> Belt | None:
    """The belt in (lines, channels, samples), or None if it cannot be told yet."""
    bare = background(looks)
    for _ in range(3):  # Each round reaches further into unevenly lit columns.
        if bare.mean() < LEAST_BARE / 4:
            return None
        bare = _fit(looks, bare).matches(looks)
    hidden = bare.sum(axis=0) == 0
    shows_all_over = not hidden.any() and (bare.mean(axis=1) > 0.1).all() and bare.mean() > 0.4
    if bare.mean() < LEAST_BARE or not (shows_all_over or last_try):
        return None
    rails = _rails(looks, hidden)
    belt = _fit(looks, _clear_of_edges(bare) | rails)
    belt.bare[_smooth(rails, 9) > 0.01] = UNSEEN  # Its blurred edge too.
    return belt


def _fit(looks: Floats, bare: Mask) -> Belt:
    """Each column's mean over its bare pixels, and how they scatter in brightness and colour."""
    count = bare.sum(axis=0)
    known = np.flatnonzero(count >= WELL_SEEN * count.max())
    columns = np.arange(len(count))
    means = np.einsum("lcs,ls->cs", looks, bare)[:, known] / count[known]
    look = np.array([np.interp(columns, known, mean) for mean in means], np.float32)
    scale = np.einsum("lcs,cs->ls", looks, look) / (np.square(look).sum(axis=0) + 1e-12)
    leeway = _leeway(looks, look, scale, bare)
    off_colour = rms(looks - scale.clip(1 / leeway, leeway)[:, None] * look, 1)
    # Or the blur round the kernels would count as noise, and let in more of itself each round.
    off_colour = np.minimum(off_colour, 2.5 * np.quantile(off_colour[bare], 0.35))
    noise = np.sqrt(_smooth((off_colour**2 * bare).sum(axis=0)) / (_smooth(count) + 1e-9))
    noise = np.interp(columns, known, noise[known])
    least = np.maximum(LEAST_TOLERANCE, RELATIVE_TOLERANCE * rms(look, 0))
    tolerance = np.maximum(NOISE_MARGIN * noise, least).astype(np.float32)
    return Belt(look, tolerance, leeway, bare=np.zeros_like(tolerance))


def _leeway(looks: Floats, look: Floats, scale: Floats, bare: Mask) -> float:
    """Texture changes brightness alone. Noise changes colour as much, and is left to tolerance."""
    scatter = 1.48 * np.median(np.abs(scale[bare] - 1))
    noise = np.median((rms(looks - scale[:, None] * look, 1) / (rms(look, 0) + 1e-6))[bare])
    texture = np.sqrt(max(scatter**2 - noise**2, 0))
    return float(np.clip(np.exp(5 * texture), *LEEWAY))


def _clear_of_edges(bare: Mask) -> Mask:
    """Pixels beside an object hold some of its light, so they count only for want of others."""
    inner = cv2.erode(bare.view(np.uint8), np.ones((5, 5), np.uint8)).view(np.bool_)
    return np.where(2 * inner.sum(axis=0) >= bare.sum(axis=0), inner, bare)


def _rails(looks: Floats, hidden: Mask) -> Mask:
    """(samples,): unchanging columns at either side where the belt never shows."""
    unchanging = rms(looks.std(axis=0), 0) < 0.01 + 0.05 * rms(looks.mean(axis=0), 0)
    fixed = hidden & unchanging & (len(looks) >= SURVEY_LINES[0])
    sides: Mask = np.logical_and.accumulate(fixed) | np.logical_and.accumulate(fixed[::-1])[::-1]
    return sides


def _smooth(by_sample: np.ndarray, samples: int = 15) -> np.ndarray:
    return cv2.blur(by_sample.astype(np.float64)[None], (samples, 1)).ravel()
