"""The dark and white lines that turn a scan's values into reflectance."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from beltsort.arrays import Doubles, Floats, Ints
from beltsort.captures.bands import band_exposures_ms
from beltsort.captures.cube import Cube, open_cube
from beltsort.captures.scan import Scan
from beltsort.errors import CaptureError

SAME_BAND_NM = 0.51
"""Some programs round wavelengths to the nanometre."""

_DEPTHS_BITS = (12, 14, 16)


@dataclass(frozen=True)
class References:
    """Mean lines, (bands, samples), such that reflectance = (raw - dark) / (white - dark).

    An element that measures nothing has white equal to dark.
    """

    dark: Floats
    white: Floats
    full_scale: float


def of_reflectance(scan: Scan, scale: float) -> References:
    white = np.where(scan.never_measured(), np.float32(0), np.float32(scale))
    return References(np.zeros_like(white), white, np.inf)


def of_counts(scan: Scan, white_path: Path, dark_path: Path, white_dark: Path | None) -> References:
    """The references at the scan's exposure. `white_dark` is a dark at the white's, if taken."""
    white_cube = open_cube(white_path)
    white, dark = _mean_line(white_cube, scan), _mean_line(open_cube(dark_path), scan)
    signal = white - (_mean_line(open_cube(white_dark), scan) if white_dark else dark)
    _check_brighter(signal, white_path, dark_path)
    _check_raw(scan, dark)
    ceiling = _ceiling(scan, white)
    full_scale = min(ceiling, scan.cube.layout.largest_value)
    saturated = white >= min(ceiling, white_cube.layout.largest_value)
    # Only light grows with exposure: the dark level is nearly all a fixed electronic offset.
    ratio = _exposure_ratio(scan, white_cube)[:, None]
    with np.errstate(over="ignore", invalid="ignore"):
        # A saturated white stays at full scale, where calibration knows it for what it is.
        pair = np.array([dark, np.where(saturated, full_scale, dark + signal * ratio)], np.float32)
    pair[:, ~np.isfinite(pair).all(axis=0)] = 0
    return References(pair[0], pair[1], full_scale)


def _mean_line(reference: Cube, scan: Scan) -> Doubles:
    """(bands, samples) in the scan's bands; NaN where no line holds a number."""
    bands = _matching_bands(reference, scan)
    total, count = np.zeros((2, reference.layout.bands, reference.layout.samples))
    with np.errstate(over="ignore", invalid="ignore"):
        for window in reference.windows():
            measured = window.dtype.kind != "f" or np.isfinite(window.astype(np.float32))
            total += window.sum(axis=0, dtype=np.float64, where=measured)
            count += len(window) if measured is True else np.sum(measured, axis=0)
        mean: Doubles = (total / count)[bands]
    return mean


def _matching_bands(reference: Cube, scan: Scan) -> Ints:
    """The reference's band for each usable band of the scan."""
    theirs, ours, name = reference.layout, scan.cube.layout, scan.header.path.name
    mend = "Give references taken with the scan's camera settings."
    if (theirs.samples, theirs.bands) != (ours.samples, ours.bands):
        raise reference.header.refusal(
            f"this reference has a width of {theirs.samples} samples and {theirs.bands} bands, "
            f"but {name} has {ours.samples} samples and {ours.bands} bands. {mend}"
        )
    gains = [header.numbers("gain", 1) for header in (reference.header, scan.header)]
    if all(gains) and gains[0] != gains[1]:
        raise reference.header.refusal(f"this reference's `gain` is not that of {name}. {mend}")
    listed_nm, scan_nm = reference.listed_nm, scan.cube.listed_nm
    if listed_nm is None or scan_nm is None:
        return scan.bands
    bands = np.empty(ours.bands, np.intp)
    bands[np.argsort(scan_nm, kind="stable")] = np.argsort(listed_nm, kind="stable")
    bands = bands[scan.bands]
    worst = np.abs(listed_nm[bands] - scan.wavelengths_nm).argmax()
    if abs(listed_nm[bands[worst]] - scan.wavelengths_nm[worst]) > SAME_BAND_NM:
        raise reference.header.refusal(
            f"this reference has a wavelength of {listed_nm[bands[worst]]:g} nm where {name} has "
            f"{scan.wavelengths_nm[worst]:g} nm. {mend}"
        )
    return bands


def _check_brighter(signal: Doubles, white: Path, dark: Path) -> None:
    brighter, darker = np.count_nonzero(signal > 0), np.count_nonzero(signal < 0)
    if darker > brighter:
        raise CaptureError(
            f"{white}: this white reference is darker than the dark reference {dark.name}. "
            "They seem to be swapped: exchange them."
        )
    if not brighter:
        raise CaptureError(
            f"{white}: this white reference is no brighter than the dark reference {dark.name}. "
            "Take it again, with the lamps on and the shutter open."
        )


def _check_raw(scan: Scan, dark: Doubles) -> None:
    """Fractions far below the dark level have been calibrated once already, say to percent."""
    is_float = scan.cube.layout.dtype.kind == "f"
    if is_float and np.mean(dark > 2 * scan.level) > 0.5 and _count_step(scan.probe) is None:
        raise scan.header.refusal(
            f"its values (up to about {scan.level:.4g}) lie far below its dark reference, so they "
            "are not raw counts. If they are reflectance, state the value of a perfect white as "
            "`reflectance scale factor`."
        )


def _exposure_ratio(scan: Scan, white: Cube) -> Doubles:
    """(bands,): the scan's exposure over the white's, and 1 unless both are stated."""
    white_ms = band_exposures_ms(white.header)[_matching_bands(white, scan)]
    ratio: Doubles = band_exposures_ms(scan.header)[scan.bands] / white_ms
    return np.nan_to_num(ratio, nan=1.0)


def _ceiling(scan: Scan, white: Doubles) -> float:
    """The count at which the sensor saturates, which few headers state.

    Too high a value would let clipped pixels pass, so it is the shallowest depth that fits.
    """
    if stated := scan.header.positive("ceiling"):
        return stated
    counts = np.stack([white, np.where(np.isinf(scan.probe), 0, scan.probe).max(axis=0)])
    peaks = np.nan_to_num(counts).max(axis=0)
    if peaks.max() <= 255:
        # 8-bit counts in whatever type, or else values that are no counts at all.
        return np.inf if _count_step(scan.probe) is None else 255.0
    # Not the maximum: a status row, which Specim cameras can write over a band, holds anything.
    peak = np.quantile(peaks, 0.99, method="lower")
    ceiling = next((2.0**bits - 1 for bits in _DEPTHS_BITS if peak < 2**bits), np.inf)
    return ceiling + 1 - (_count_step(scan.probe) or 1) if ceiling == 65535 else ceiling


def _count_step(lines: Floats) -> int | None:
    """1 for whole counts; 16 or 4 where a 12-bit or 14-bit camera fills the top of 16 bits."""
    counts = lines[np.isfinite(lines)]
    return next((step for step in (16, 4, 1) if not (counts % step).any()), None)
