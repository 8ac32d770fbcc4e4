"""Steps that methods share. Each is here twice, side by side: in NumPy, and as a graph."""

from collections.abc import Sequence

import numpy as np
import onnx

from beltsort_training.data.dataset import Doubles, Example
from beltsort_training.graphs import part

_FLAT = 1e-8
"""Added to a variance, so that a flat spectrum divides by something."""


def mean_spectra(examples: Sequence[Example]) -> Doubles:
    """(kernels, bands): the mean of each kernel's pixels."""
    return np.array([example.weights.astype(float) @ example.spectra for example in examples])


def mean_spectrum_graph(bands: int) -> onnx.ModelProto:
    """Gives `mean_spectrum`, and `weights`: each bin's share of its kernel."""
    return part(
        f"""
        pool (float[kernels, lines, samples, {bands}] cube, float[kernels, lines, samples] mask)
            => (float[kernels, {bands}] mean_spectrum, float[kernels, lines, samples] weights) {{
            area = ReduceSum(mask, bin_axes)
            weights = Div(mask, area)
            weight_row = Reshape(weights, as_row)
            bin_rows = Reshape(cube, as_rows)
            mean_row = MatMul(weight_row, bin_rows)
            mean_spectrum = Flatten(mean_row)
        }}""",
        bin_axes=[1, 2],
        as_row=[0, 1, -1],
        as_rows=[0, -1, bands],
    )


def standardise(spectra: Doubles) -> Doubles:
    """(rows, bands) to (rows, bands + 2): each spectrum's shape, then its level and contrast.

    The shape is the standard normal variate, which shade and glare leave alone. They move only
    the last two numbers, which a method can then trust as far as its data says.
    """
    level = spectra.mean(axis=1, keepdims=True)
    contrast = np.sqrt(spectra.var(axis=1, keepdims=True) + _FLAT)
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
        flat=_FLAT,
    )
