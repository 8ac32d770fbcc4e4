"""The sensor rows that a model needs, as the regions of an FX17's multi-ROI mode."""

from collections.abc import Sequence

import numpy as np

from beltsort.model.card import Card
from beltsort.pipeline.probe import mask_wavelengths, nearest_bands
from beltsort.pipeline.wavelengths import Resampler

ENHANCEMENT_ROWS = 4
"""With the camera's image enhancement on, this many rows at each end of a region are spoilt."""


def regions(camera_nm: Sequence[float], card: Card, spoilt_rows: int = 0) -> list[range]:
    """Ascending runs of bands, with the even starts and heights that the camera demands."""
    own = Resampler(camera_nm, card.wavelengths_nm).bands
    mask = nearest_bands(camera_nm, card.finding.wavelengths_nm or mask_wavelengths(camera_nm))
    # A bad element is repaired from the bands on either side.
    needed = np.concatenate([own - 1, own, own + 1, mask[:, :2].ravel()])
    rows = np.add.outer(needed, np.arange(-spoilt_rows, spoilt_rows + 1))
    pairs = np.unique(rows.clip(0, len(camera_nm) - 1) // 2)
    runs = np.split(pairs, np.flatnonzero(np.diff(pairs) > 1) + 1)
    return [range(2 * run[0], min(2 * run[-1] + 2, len(camera_nm))) for run in runs]
