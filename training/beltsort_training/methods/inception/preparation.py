"""Turns a kernel into the network's image: masked, decorrelated and resized.

It exists only as a graph. Training runs that graph too, so it cannot differ from the line's.
"""

from collections.abc import Sequence

import numpy as np
import onnx
import onnxruntime as ort

from beltsort.arrays import Doubles, Floats
from beltsort_training.data.dataset import Dataset, Example, InputUnits
from beltsort_training.graphs import join, part

_BLACK = 0.01
"""Reflectance below this is noise, whose logarithm would be wild."""
_BINS_EACH = 32
"""About this many of each kernel's bins go into the covariance."""
_RIDGE = 1e-5
"""Of the total variance. Directions that vary less than this are not stretched further."""


class Preparation:
    def __init__(self, data: Dataset, components: int | None, size: tuple[int, int]) -> None:
        """Keeps that many principal components, or with None all of the data's bands."""
        self.size = size
        centre, axes = _whitening(data, components)
        self.depth = axes.shape[1]
        self.graph = join(
            _spectral_graph(centre, axes, data.input_units),
            _span_graph("line", 2, size[0]),
            _span_graph("sample", 1, size[1]),
            _resizing_graph(self.depth, *size),
            outputs=["image"],
        )
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = ort.InferenceSession(
            self.graph.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, examples: Sequence[Example]) -> Floats:
        """(kernels, depth, lines, samples)"""
        feeds = ({"cube": each.cube[None], "mask": each.mask[None]} for each in examples)
        return np.concatenate([self._session.run(None, feed)[0] for feed in feeds])


def linearised(spectra: Floats, units: InputUnits) -> Floats:
    """In the logarithm of reflectance, shade and each absorber add up instead of multiplying."""
    return np.log(np.maximum(spectra, _BLACK)) if units == "reflectance" else spectra


def _whitening(data: Dataset, components: int | None) -> tuple[Doubles, Doubles]:
    """A centre, (bands,), and axes, (bands, depth), along which bins vary equally and apart.

    Bands rise and fall together with the light, and a defect is a small difference between them.
    """
    spectra = (example.spectra for example in data.examples)
    some = np.concatenate([bins[:: len(bins) // _BINS_EACH + 1] for bins in spectra])
    values = linearised(some, data.input_units)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(values, rowvar=False)))
    scaled = axes / np.sqrt(variances + _RIDGE * variances.sum() + 1e-12)
    # Turned back, the axes stay nearest to their own bands, whose order the 3D kernels use.
    kept = scaled @ axes.T if components is None else scaled[:, ::-1][:, :components]
    return values.mean(axis=0, dtype=float), kept


def _spectral_graph(centre: Doubles, axes: Doubles, units: InputUnits) -> onnx.ModelProto:
    bands, depth = axes.shape
    reflectance = units == "reflectance"
    return part(
        f"""
        spectral (float[kernels, lines, samples, {bands}] cube, float[kernels, lines, samples] mask)
            => (float[kernels, {depth}, lines, samples] planes) {{
            lit = Max(cube, floor)
            linear = {"Log" if reflectance else "Identity"}(lit)
            centred = Sub(linear, centre)
            whitened = MatMul(centred, axes)
            shares = Unsqueeze(mask, band_axis)
            masked = Mul(whitened, shares)
            planes = Transpose <perm = [0, 3, 1, 2]> (masked)
        }}""",
        floor=_BLACK if reflectance else -np.inf,
        centre=centre,
        axes=axes,
        band_axis=[3],
    )


def _span_graph(name: str, other_axis: int, size: int) -> onnx.ModelProto:
    """Cuts the stretch that a kernel fills along one axis into `size` equal steps, and gives the
    share of each step that lies in each bin."""
    return part(
        f"""
        span (float[kernels, lines, samples] mask)
            => (float[kernels, 1, {size}, {name}s] {name}_shares) {{
            cover = ReduceMax <keepdims = 0> (mask, other_axis)
            cover_row = Unsqueeze(cover, middle_axes)
            filled = Sign(cover_row)
            ones = Pow(filled, zero)
            ends = CumSum(ones, bin_axis)
            starts = Sub(ends, ones)
            filled_ends = Mul(ends, filled)
            last = ReduceMax(filled_ends, last_axis)
            to_last = Sub(last, starts)
            filled_to_last = Mul(to_last, filled)
            length = ReduceMax(filled_to_last, last_axis)
            first = Sub(last, length)
            step = Div(length, size)
            offsets = Mul(step, numbers)
            step_starts = Add(first, offsets)
            step_ends = Add(step_starts, step)
            high = Min(step_ends, ends)
            low = Max(step_starts, starts)
            gap = Sub(high, low)
            overlap = Relu(gap)
            {name}_shares = Div(overlap, step)
        }}""",
        other_axis=[other_axis],
        middle_axes=[1, 2],
        bin_axis=3,
        last_axis=[3],
        zero=0.0,
        size=float(size),
        numbers=np.arange(size, dtype=float)[:, None],
    )


def _resizing_graph(depth: int, lines: int, samples: int) -> onnx.ModelProto:
    return part(
        f"""
        resize (
            float[kernels, {depth}, lines, samples] planes,
            float[kernels, 1, {lines}, lines] line_shares,
            float[kernels, 1, {samples}, samples] sample_shares
        ) => (float[kernels, {depth}, {lines}, {samples}] image) {{
            rows = MatMul(line_shares, planes)
            columns = Transpose <perm = [0, 1, 3, 2]> (sample_shares)
            image = MatMul(rows, columns)
        }}"""
    )
