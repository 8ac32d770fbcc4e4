"""One kernel's reflectance, uploaded as a NumPy file with its wavelengths."""

from pathlib import Path
from tokenize import TokenError

import numpy as np
from numpy.typing import NDArray

from beltsort.arrays import Floats
from beltsort.errors import CaptureError

MAX_VALUES = 1 << 24
"""Above 256 x 256 pixels of 224 bands."""
MAX_MEDIAN = 2.0
"""A kernel that is mostly brighter than this is in counts or percent, not reflectance."""


def read_cube(path: Path, wavelengths_nm: str) -> tuple[Floats, tuple[float, ...]]:
    """The cube, (lines, samples, bands), and its wavelengths, both in ascending order."""
    cube = _map(path)
    wavelengths = _parse_wavelengths(wavelengths_nm, bands=cube.shape[2])
    order = np.argsort(wavelengths)
    reflectance: Floats = np.asarray(cube[..., order], np.float32)
    kernel = reflectance[np.isfinite(reflectance) & (reflectance != 0)]
    if kernel.size and (median := np.median(kernel)) > MAX_MEDIAN:
        raise CaptureError(f"{path}: its median is {median:g}. Send reflectance, where white is 1.")
    return reflectance, tuple(wavelengths[order].tolist())


def _map(path: Path) -> NDArray[np.floating]:
    """Mapped, not read, so that nothing is unpickled and a false shape allocates nothing."""
    try:
        cube = np.lib.format.open_memmap(path, "r")
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError) as error:
        raise CaptureError(
            f"{path}: it cannot be read ({error}). Save an array of floats with numpy.save."
        ) from error
    if cube.ndim != 3 or cube.dtype.kind != "f" or not 0 < cube.size <= MAX_VALUES:
        raise CaptureError(
            f"{path}: it holds {cube.dtype} in the shape {cube.shape}. Send one kernel's "
            f"reflectance as floats, (lines, samples, bands), at most {MAX_VALUES:,} values."
        )
    return cube


def _parse_wavelengths(text: str, bands: int) -> NDArray[np.float64]:
    """Numbers between commas, in a JSON list's brackets or not."""
    mend = f"Give the cube's {bands} bands one wavelength each, as in 900,903.5,907."
    try:
        wavelengths = np.array([float(number) for number in text.strip("[] \r\n").split(",")])
    except ValueError as error:
        raise CaptureError(f"wavelengths_nm: missing, or not numbers. {mend}") from error
    usable = np.unique(wavelengths[np.isfinite(wavelengths) & (wavelengths > 0)])
    if not len(usable) == len(wavelengths) == bands:
        raise CaptureError(
            f"wavelengths_nm: {len(wavelengths)} given, {len(usable)} distinct and above 0. {mend}"
        )
    return wavelengths
