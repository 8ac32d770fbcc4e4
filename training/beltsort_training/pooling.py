"""Two summaries of a kernel's bins, which every graph computes and any method may use.

A small bad patch barely moves the mean spectrum, and kernels' means differ far more than that
anyway. Measured against its own kernel, the patch stands out: that is the oddest spot.
"""

import numpy as np
import onnx

from beltsort.arrays import Doubles, Floats
from beltsort.pipeline.spots import FLAT, deviations
from beltsort_training.graphs import part

_SHARPNESS = 8.0
"""Bins count by this power of their oddness: nearly the oddest alone, but smooth at a tie."""
_UNIFORM = 1e-9
"""Added to every bin's oddness, so that a kernel with none has something to divide by."""


def oddest_spot(spectra: Floats, weights: Floats) -> Doubles:
    """(bands,): the oddest bin's deviation. A bin of few pixels is noisy, and counts for less."""
    each = deviations(spectra, weights)
    oddness = weights * (np.square(each).sum(axis=1) + _UNIFORM)
    votes = (oddness / oddness.max()) ** _SHARPNESS
    return np.asarray(votes @ each / votes.sum())


def pooling_graph(bands: int) -> onnx.ModelProto:
    """Gives `mean_spectrum`, `oddest_spot`, and `weights`: each bin's share of its kernel."""
    return part(
        f"""
        pool (float[kernels, lines, samples, {bands}] cube, float[kernels, lines, samples] mask)
        => (
            float[kernels, {bands}] mean_spectrum,
            float[kernels, {bands}] oddest_spot,
            float[kernels, lines, samples] weights
        ) {{
            area = ReduceSum(mask, bin_axes)
            weights = Div(mask, area)
            shares = Reshape(weights, as_row)
            spectra = Reshape(cube, as_rows)
            mean_row = MatMul(shares, spectra)
            mean_spectrum = Flatten(mean_row)

            level = ReduceMean(spectra, last_axis)
            centred = Sub(spectra, level)
            squares = Mul(centred, centred)
            variance = ReduceMean(squares, last_axis)
            nonzero = Add(variance, flat)
            contrast = Sqrt(nonzero)
            shapes = Div(centred, contrast)
            usual = MatMul(shares, shapes)
            deviations = Sub(shapes, usual)
            departures = Mul(deviations, deviations)
            distances = ReduceSum(departures, last_axis)
            distance_row = Reshape(distances, as_row)
            lifted = Add(distance_row, uniform)
            oddness = Mul(shares, lifted)
            most = ReduceMax(oddness, last_axis)
            relative = Div(oddness, most)
            votes = Pow(relative, sharpness)
            total = ReduceSum(votes, last_axis)
            voted = MatMul(votes, deviations)
            spot_row = Div(voted, total)
            oddest_spot = Flatten(spot_row)
        }}""",
        bin_axes=[1, 2],
        last_axis=[2],
        as_row=[0, 1, -1],
        as_rows=[0, -1, bands],
        flat=FLAT,
        uniform=_UNIFORM,
        sharpness=_SHARPNESS,
    )
