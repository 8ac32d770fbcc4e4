"""Steps that methods share."""

from collections.abc import Sequence

import numpy as np
import onnx
from numpy.polynomial.polynomial import polyder, polyval, polyvander

from beltsort.arrays import Doubles
from beltsort.pipeline.spots import FLAT
from beltsort_training.data.dataset import Example
from beltsort_training.graphs import part


def mean_spectra(examples: Sequence[Example]) -> Doubles:
    """(kernels, bands)"""
    return np.array([example.mean_spectrum for example in examples])


def oddest_spots(examples: Sequence[Example]) -> Doubles:
    """(kernels, bands)"""
    return np.array([example.oddest_spot for example in examples])


def savitzky_golay(bands: int, window: int, order: int, derivative: int = 0) -> Doubles:
    """(bands, bands): the matrix by which to multiply spectra to filter them.

    It is SciPy's `savgol_filter`, whose import alone would take a tenth of a teach-in's time.
    """
    half, matrix = window // 2, np.zeros((bands, bands))
    steps = np.arange(window) - half
    fits = np.linalg.pinv(polyvander(steps.astype(float), min(order, window - 1)))
    weights = polyval(steps, polyder(fits, derivative))
    for band in range(bands):
        first = min(max(band - half, 0), bands - window)
        matrix[first : first + window, band] = weights[:, band - first]
    return matrix


def standardise(spectra: Doubles) -> Doubles:
    """(rows, bands) to (rows, bands + 2): each spectrum's shape, then its level and contrast.

    The shape is the standard normal variate, which shade and glare leave alone. They move only
    the last two numbers, which a method can then trust as far as its data says.
    """
    level = spectra.mean(axis=1, keepdims=True)
    contrast = np.sqrt(spectra.var(axis=1, keepdims=True) + FLAT)
    return np.hstack([(spectra - level) / contrast, level, contrast])


def standardise_graph(spectra: str, features: str, bands: int) -> onnx.ModelProto:
    """`standardise`, between the ports of these two names."""
    return part(
        f"""
        standardise (float[?, {bands}] {spectra}) => (float[?, {bands + 2}] {features}) {{
            level = ReduceMean({spectra}, band_axis)
            centred = Sub({spectra}, level)
            squares = Mul(centred, centred)
            variance = ReduceMean(squares, band_axis)
            nonzero = Add(variance, flat)
            contrast = Sqrt(nonzero)
            shape = Div(centred, contrast)
            {features} = Concat <axis = 1> (shape, level, contrast)
        }}""",
        band_axis=[1],
        flat=FLAT,
    )
