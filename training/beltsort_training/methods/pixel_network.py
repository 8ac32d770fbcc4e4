"""Proto-DS's encoder: four blocks applied to each bin, then the mean over the kernel."""

from collections.abc import Sequence

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from beltsort.arrays import Doubles
from beltsort_training.data.dataset import Example
from beltsort_training.graphs import part
from beltsort_training.preprocessing import standardise, standardise_graph

_BLOCKS, _WIDTH = 4, 256


def features_of(example: Example) -> Tensor:
    """(bins, bands + 2): what the network is given of a kernel."""
    return torch.from_numpy(standardise(example.spectra.astype(float))).float()


class _Block(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(inputs)
        self.linear = nn.Linear(inputs, _WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.leaky_relu(self.linear(self.norm(features)))

    def graph(self, source: str, result: str) -> onnx.ModelProto:
        """The block between two ports, with the batch norm folded into the linear layer."""
        state = {name: values.double().numpy() for name, values in self.state_dict().items()}
        gain = state["norm.weight"] / np.sqrt(state["norm.running_var"] + self.norm.eps)
        shift = state["norm.bias"] - gain * state["norm.running_mean"]
        return part(
            f"""
            block (float[?, {len(gain)}] {source}) => (float[?, {_WIDTH}] {result}) {{
                sums = Gemm({source}, slopes, offsets)
                {result} = LeakyRelu(sums)
            }}""",
            slopes=(state["linear.weight"] * gain).T,
            offsets=state["linear.weight"] @ shift + state["linear.bias"],
        )


class PixelNetwork(nn.Module):
    def __init__(self, bands: int) -> None:
        super().__init__()
        self._bands = bands
        self._blocks = [_Block(_WIDTH if depth else bands + 2) for depth in range(_BLOCKS)]
        self.layers = nn.Sequential(*self._blocks)

    def forward(self, features: Tensor) -> Tensor:
        """(bins, bands + 2) to (bins, width)"""
        embedded: Tensor = self.layers(features)
        return embedded

    def embed(self, examples: Sequence[Example]) -> Doubles:
        with torch.no_grad():
            pooled = [each.weights @ self(features_of(each)).numpy() for each in examples]
        return np.array(pooled, float)

    def graphs(self) -> list[onnx.ModelProto]:
        return [
            self._covered_bins_graph(),
            standardise_graph("bin_spectra", "layer_0", self._bands),
            *(block.graph(f"layer_{n}", f"layer_{n + 1}") for n, block in enumerate(self._blocks)),
            self._pooling_graph(f"layer_{_BLOCKS}"),
        ]

    def _covered_bins_graph(self) -> onnx.ModelProto:
        """Only the bins that a kernel covers go through the network."""
        return part(
            f"""
            covered (
                float[kernels, lines, samples, {self._bands}] cube,
                float[kernels, lines, samples] mask
            ) => (int64[?, 3] bin_places, float[?, {self._bands}] bin_spectra) {{
                by_axis = NonZero(mask)
                bin_places = Transpose(by_axis)
                bin_spectra = GatherND(cube, bin_places)
            }}"""
        )

    def _pooling_graph(self, source: str) -> onnx.ModelProto:
        return part(
            f"""
            set_pooling (
                float[?, {_WIDTH}] {source},
                int64[?, 3] bin_places,
                float[kernels, lines, samples] weights
            ) => (float[kernels, {_WIDTH}] embedding) {{
                shares = GatherND(weights, bin_places)
                share_column = Unsqueeze(shares, second_axis)
                weighted = Mul({source}, share_column)
                owners = Gather <axis = 1> (bin_places, first_column)
                count = Shape <end = 1> (weights)
                size = Concat <axis = 0> (count, width)
                zeros = ConstantOfShape(size)
                embedding = ScatterND <reduction = "add"> (zeros, owners, weighted)
            }}""",
            second_axis=[1],
            first_column=[0],
            width=[_WIDTH],
        )
