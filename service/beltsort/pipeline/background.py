"""Which of the looks in a stretch of lines is the background's.

Belt looks the same all over, and shows all over. Crowded, uniform product does too; but kernels
bulge into the belt, never the belt into them, and food absorbs in bands where belts are grey.
"""

import cv2
import numpy as np

from beltsort.arrays import Floats, Mask

CANDIDATES, FINALISTS = 97, 3
SHAPE_WEIGHT, COLOUR_WEIGHT = 8.0, 2.0


def background(looks: Floats) -> Mask:
    """(lines, samples): the pixels of (lines, channels, samples) that are closest to it."""
    pixels = looks.transpose(0, 2, 1)
    grid = pixels[:: -(-len(pixels) // 48), :: -(-pixels.shape[1] // 96)]
    flat = grid.reshape(-1, grid.shape[2])
    candidates = flat[np.linspace(0, len(flat) - 1, CANDIDATES).astype(int)]
    # Neighbouring lines of one surface differ by noise alone.
    noise = np.median(rms(np.diff(looks[:, :, ::4], axis=0, append=looks[:1, :, ::4]), 1))
    reach = 0.01 + 0.06 * rms(candidates, 1) + noise
    near = rms(grid - candidates[:, None, None], 3) < reach[:, None, None]
    spread = near.any(axis=1).mean(axis=1) * near.any(axis=2).mean(axis=1)
    presence = spread * np.sqrt(near.mean(axis=(1, 2)))
    finalists: list[tuple[float, Mask]] = []
    while len(finalists) < FINALISTS and presence.max() > 0:
        best = presence.argmax()
        look = np.median(grid[near[best]], axis=0)
        mask = rms(pixels - look, 2) < reach[best]
        colour = look.std() / (abs(look.mean()) + 0.05)
        merit = presence[best] * np.exp(SHAPE_WEIGHT * _hollowness(mask) - COLOUR_WEIGHT * colour)
        finalists.append((merit, mask))
        presence[rms(candidates - look, 1) < 3 * reach[best]] = 0
        presence[best] = 0
    return max(finalists, key=lambda finalist: finalist[0])[1]


def rms(values: np.ndarray, axis: int) -> np.ndarray:
    root: np.ndarray = np.sqrt(np.square(values).mean(axis=axis))
    return root


def _hollowness(mask: Mask) -> float:
    """How much more than half of what surrounds its outline it covers: below 0 if it bulges."""
    solid = cv2.medianBlur(mask.view(np.uint8), 3)
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    around = cv2.GaussianBlur(solid.astype(np.float32), (0, 0), 2)
    inner, outer = solid > cv2.erode(solid, cross), solid < cv2.dilate(solid, cross)
    if not inner.any():
        return 0.0
    return float(np.clip((np.median(around[inner]) + np.median(around[outer]) - 1) / 2, -0.1, 0.1))
