"""From reflectance to a picture. It needs no Numba, so the API can draw the belt without it."""

import numpy as np


def shades(reflectance: np.ndarray) -> np.ndarray:
    """(lines, 3, samples) to (lines, samples, BGR). The square root lets a dark belt show."""
    levels = (255 * np.sqrt(reflectance.clip(0, 1))).astype(np.uint8)
    return np.ascontiguousarray(levels.transpose(0, 2, 1))
