"""Whether a reference shows what it should. Images are mean lines, (bands, samples)."""

import numpy as np

from beltsort.arrays import Floats
from beltsort.errors import CaptureError
from beltsort.pipeline.calibration import Calibration

DIMMEST_SENT, DIMMEST_TAKEN = 0.04, 0.2
"""A white's share of the sensor's range, in its bright bands. A sender vouches for its own."""
DIMMEST_OF_LAST = 0.5
STRAY_LIGHT = 0.015
"""A dark with more reflectance than this has light in it."""


def vet_dark(dark: Floats, full_scale: float, last: Calibration | None) -> None:
    """Light shows against the last references; without any, as the lamp's spectrum."""
    if last:
        lit = np.median(((dark - last.dark) * last.gain)[last.good]) > STRAY_LIGHT
    else:
        low, high = np.percentile(np.median(dark, axis=1), [5, 95])
        lit = high - low > STRAY_LIGHT * full_scale or low > full_scale / 2
    if lit:
        raise CaptureError("the camera still sees light; close its shutter or cap the lens")


def vet_white(new: Calibration, last: Calibration | None, full_scale: float, taken: bool) -> None:
    span = _span(new)
    by_band = np.median(span, axis=1)
    bright = by_band >= by_band.max() / 2
    share = np.median(by_band[bright]) / (full_scale - np.median(new.dark))
    if share < (DIMMEST_TAKEN if taken else DIMMEST_SENT):
        raise CaptureError(
            f"the white is too dim, at {share:.0%} of the sensor's range; "
            "lay the tile across the view, and check the lamps and the exposure"
        )
    across = np.median(span[bright] / by_band[bright, None], axis=0)
    # Light falls off towards the sides, so only a dip between brighter samples is a shadow.
    rim = np.minimum(np.maximum.accumulate(across), np.maximum.accumulate(across[::-1])[::-1])
    _require_clear((across < 0.75 * rim) | (taken & (across < 0.4 * np.percentile(across, 95))))
    if last:
        ratio = np.median((span * last.gain)[bright], axis=0)
        level = float(np.percentile(ratio[last.live], 75))
        if level < DIMMEST_OF_LAST:
            raise CaptureError(
                f"the white is too dim, at {level:.0%} of the last one; "
                "lay the tile across the view, and check the lamps"
            )
        # What was shaded in the last one comes out brighter, which is no fault of this one.
        _require_clear(last.live & (ratio < 0.85 * min(level, max(float(np.median(ratio)), 1))))


def _span(calibration: Calibration) -> Floats:
    """White less dark; 0 for a bad element."""
    gain = calibration.gain
    span: Floats = np.divide(1, gain, out=np.zeros_like(gain), where=calibration.good)
    return span


def _require_clear(shaded: np.ndarray) -> None:
    """A few dead columns are the sensor's own."""
    samples = np.flatnonzero(shaded)
    if len(samples) > max(4, 0.01 * len(shaded)):
        raise CaptureError(
            f"the white is partly blocked, between samples {samples[0]} and {samples[-1]}; "
            "clean the tile and the window, and lay the tile right across the view"
        )
