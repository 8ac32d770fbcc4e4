"""The preprocessings that `auto` chooses among.

Each is a matrix on one set of expanded features, so any blend of them folds into a single
linear head, and the line pays nothing for the blend.
"""

from dataclasses import dataclass, replace

import numpy as np
import onnx
from scipy.fft import dct

from beltsort.arrays import Doubles
from beltsort_training.graphs import part
from beltsort_training.preprocessing import savitzky_golay

_SMOOTH_TERMS, _SPOT_TERMS = 40, 20
"""The slowest cosines that are kept. A spot is noisier than a mean, and keeps fewer."""
_FEWEST_BANDS = 24
"""Fewer are a choice of bands, not a spectrum, and have no derivative."""
_DARKEST = 0.01
"""The logarithm's floor, as a share of the usual value."""
_SPOT = " + oddest spot"


@dataclass(frozen=True, slots=True)
class Expansion:
    """Appends to `MeanAndOddestSpot`'s features the mean spectrum itself, and its logarithm."""

    bands: int
    floor: float

    def __call__(self, features: Doubles) -> Doubles:
        shape, level, contrast, _ = np.split(features, self.bands + np.arange(3), axis=1)
        spectra = shape * contrast + level
        return np.hstack([features, spectra, np.log(np.maximum(spectra, self.floor))])

    def graph(self, source: str, result: str) -> onnx.ModelProto:
        return part(
            f"""
            expand (float[kernels, {2 * self.bands + 2}] {source})
                => (float[kernels, {4 * self.bands + 2}] {result}) {{
                shape, level, contrast, spot = Split <axis = 1> ({source}, widths)
                centred = Mul(shape, contrast)
                spectrum = Add(centred, level)
                positive = Max(spectrum, floor)
                logarithm = Log(positive)
                {result} = Concat <axis = 1> ({source}, spectrum, logarithm)
            }}""",
            widths=[self.bands, 1, 1, self.bands],
            floor=self.floor,
        )


@dataclass(frozen=True, slots=True, eq=False)
class View:
    name: str
    matrix: Doubles
    """(expanded features, its own features)"""
    usual_ridge: float | None = None
    """Its ridge in the usual blend, if it has a place there."""
    sharpness: float | None = None
    """If given, its features are replaced by radial basis functions this narrow."""


def fit_expansion(embeddings: Doubles) -> Expansion:
    bands = embeddings.shape[1] // 2 - 1
    level, contrast = np.abs(embeddings[:, bands : bands + 2]).mean(axis=0)
    return Expansion(bands, _DARKEST * (level + contrast))


def views_of(expanded: Doubles) -> list[View]:
    """Those that suit these (examples, expanded features)."""
    bands = expanded.shape[1] // 4
    snv, spot, raw, log = 0, bands + 2, 2 * bands + 2, 3 * bands + 2

    def reading(first: int, matrix: Doubles) -> Doubles:
        return np.pad(matrix, [(first, expanded.shape[1] - first - len(matrix)), (0, 0)])

    cosines = dct(np.eye(bands))
    is_positive = np.mean(expanded[:, raw:log] > 0) > 0.99
    smooth = reading(log if is_positive else raw, cosines[:, :_SMOOTH_TERMS])
    plain = [
        View("SNV", reading(snv, np.eye(bands + 2)), 1e-3),
        View("spectrum", reading(raw, np.eye(bands))),
    ]
    filtered = [View("smoothed absorbance" if is_positive else "smoothed spectrum", smooth, 1e-3)]
    if bands >= _FEWEST_BANDS:
        slope, bend = _derivative(bands, 1), _derivative(bands, 2)
        plain.append(View("1st derivative", reading(raw, slope)))
        filtered.append(View("SNV 1st derivative", reading(snv, slope), 1e-2))
        filtered.append(View("SNV 2nd derivative", reading(snv, bend), 1e-1))
    curved = [
        View(f"{width} RBF of {view.name}", view.matrix, sharpness=sharpness)
        for view in (plain[0], plain[1], filtered[-1])
        for width, sharpness in (("wide", 0.5), ("narrow", 4))
    ]
    if expanded[:, spot:raw].any():
        spots = reading(spot, cosines[:, 1:_SPOT_TERMS])
        plain += [replace(view, usual_ridge=None) for view in filtered]
        filtered = [
            View(view.name + _SPOT, np.hstack([view.matrix, spots]), view.usual_ridge)
            for view in filtered
        ]
    return [*filtered, *plain, *curved]


def _derivative(bands: int, order: int) -> Doubles:
    """Over a 20th of the spectrum, or a 14th for the second. Close columns would only repeat."""
    window = max(bands // (20 if order == 1 else 14), 4) | 1
    return savitzky_golay(bands, window, 2, order)[:, :: max(window // 5, 1)]
