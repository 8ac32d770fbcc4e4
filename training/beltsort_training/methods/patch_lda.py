"""LDA on a kernel's mean spectrum, and on how its oddest spot differs from the rest of it.

A small bad patch barely moves the mean, and kernels' means differ far more than that anyway.
Measured against its own kernel, the patch stands out.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from beltsort_training.data.dataset import Doubles, Example
from beltsort_training.graphs import part
from beltsort_training.methods.heads import fit_discriminant
from beltsort_training.methods.method import Method
from beltsort_training.preprocessing import mean_spectra, standardise, standardise_graph

_SHARPNESS = 8.0
"""Bins count by this power of their oddness: nearly the oddest alone, but smooth at a tie."""
_UNIFORM = 1e-9
"""Added to every bin's oddness, so that a kernel with none has something to divide by."""


@dataclass(frozen=True, slots=True)
class MeanAndOddestSpot:
    bands: int

    def embed(self, examples: Sequence[Example]) -> Doubles:
        spots = np.array([self._oddest_spot(example) for example in examples])
        return np.hstack([standardise(mean_spectra(examples)), spots])

    def _oddest_spot(self, example: Example) -> Doubles:
        """(bands,). A bin of few pixels is noisy, so its oddness counts for less."""
        shapes = standardise(example.spectra.astype(float))[:, : self.bands]
        deviations = shapes - example.weights @ shapes
        oddness = example.weights * (np.square(deviations).sum(axis=1) + _UNIFORM)
        votes = (oddness / oddness.max()) ** _SHARPNESS
        return np.asarray(votes @ deviations / votes.sum())

    def graphs(self) -> list[onnx.ModelProto]:
        return [
            standardise_graph("mean_spectrum", "mean_features", self.bands),
            part(
                f"""
                bins (float[kernels, lines, samples, {self.bands}] cube)
                    => (float[?, {self.bands}] bin_spectra) {{
                    bin_spectra = Flatten <axis = 3> (cube)
                }}"""
            ),
            standardise_graph("bin_spectra", "bin_features", self.bands),
            self._pooling_graph(),
        ]

    def _pooling_graph(self) -> onnx.ModelProto:
        return part(
            f"""
            oddest_spot (
                float[kernels, {self.bands + 2}] mean_features,
                float[?, {self.bands + 2}] bin_features,
                float[kernels, lines, samples] weights
            ) => (float[kernels, {2 * self.bands + 2}] embedding) {{
                count = Shape <end = 1> (weights)
                size = Concat <axis = 0> (count, bins_by_bands)
                shape_rows = Slice(bin_features, zero, bands, second_axis)
                shapes = Reshape(shape_rows, size)
                shares = Reshape(weights, as_row)
                usual = MatMul(shares, shapes)
                deviations = Sub(shapes, usual)
                squares = ReduceSumSquare(deviations, third_axis)
                square_row = Reshape(squares, as_row)
                nonzero = Add(square_row, uniform)
                oddness = Mul(shares, nonzero)
                most = ReduceMax(oddness, third_axis)
                relative = Div(oddness, most)
                votes = Pow(relative, sharpness)
                total = ReduceSum(votes, third_axis)
                voted = MatMul(votes, deviations)
                spot_row = Div(voted, total)
                spot = Flatten(spot_row)
                embedding = Concat <axis = 1> (mean_features, spot)
            }}""",
            bins_by_bands=[-1, self.bands],
            zero=[0],
            bands=[self.bands],
            second_axis=[1],
            third_axis=[2],
            as_row=[0, 1, -1],
            uniform=_UNIFORM,
            sharpness=_SHARPNESS,
        )


METHOD = Method(
    name="patch-lda",
    fit_encoder=lambda data, seed, track: MeanAndOddestSpot(len(data.wavelengths_nm)),
    fit_head=fit_discriminant,
)
