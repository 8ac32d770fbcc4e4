"""Writes a 3D network as an exactly equivalent 2D graph, by folding its depth into its channels.

ONNX Runtime's fast convolutions are all 2D. Slice `d` of channel `c` becomes channel
`c * depth + d`, so a 3D kernel becomes a banded 2D one, and joining channels is unchanged.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from beltsort_training.graphs import part
from beltsort_training.methods.inception.blocks import Branches, MeanPool, Residual, Size, Unit
from beltsort_training.methods.inception.networks import Network


class _Maps(NamedTuple):
    """A tensor of the graph, (kernels, channels * depth, lines, samples)."""

    name: str
    channels: int
    size: Size


def folded_graph(network: Network, lines: int, samples: int) -> onnx.ModelProto:
    """A part that leads from `image` to `embedding`, as `network.embed` does once trained."""
    model = part(
        f"""
        network (float[kernels, {network.bands}, {lines}, {samples}] image)
            => (float[kernels, {network.features}] embedding) {{}}"""
    )
    writer = _Writer(model.graph)
    with torch.no_grad():
        maps = writer.write(network.body, _Maps("image", 1, (network.bands, lines, samples)))
    rows = writer.reshape(maps.name, maps.channels, -1)
    axes = writer.weight(np.array([2]))
    model.graph.node.append(helper.make_node("ReduceMean", [rows, axes], ["embedding"], keepdims=0))
    return model


class _Writer:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph

    def write(self, module: nn.Module, x: _Maps) -> _Maps:
        match module:
            case nn.Sequential():
                for layer in module:
                    x = self.write(layer, x)
                return x
            case Branches():
                ends = [self.write(branch, x) for branch in module]
                joined = self._node("Concat", *(end.name for end in ends), axis=1)
                return _Maps(joined, sum(end.channels for end in ends), ends[0].size)
            case Residual():
                body, shortcut = self.write(module.body, x), self.write(module.shortcut, x)
                total = self._node("Add", body.name, shortcut.name)
                return body._replace(name=self._node("Relu", total))
            case Unit():
                return self._unit(module, x)
            case nn.MaxPool3d():
                return self._max_pool(module, x)
            case MeanPool():
                window = {"kernel_shape": [3, 3], "pads": [1] * 4, "count_include_pad": 1}
                return x._replace(name=self._node("AveragePool", x.name, **window))
            case nn.ReLU():
                return x._replace(name=self._node("Relu", x.name))
            case nn.Identity():
                return x
        raise TypeError(f"{type(module).__name__} has no 2D form")

    def weight(self, values: np.ndarray) -> str:
        name = f"weight{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def reshape(self, name: str, *shape: int) -> str:
        return self._node("Reshape", name, self.weight(np.array([0, *shape])))

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _unit(self, unit: Unit, x: _Maps) -> _Maps:
        convolution, size = unit.convolution, _size_after(unit.convolution, x.size)
        fused = nn.utils.fuse_conv_bn_eval(convolution, unit.norm)
        kernels = _banded(fused, x.size[0], size[0])
        biases = cast(Tensor, fused.bias).repeat_interleave(size[0])
        weights = self.weight(kernels.numpy()), self.weight(biases.numpy())
        name = self._node("Conv", x.name, *weights, **_plane(convolution))
        return _Maps(name, convolution.out_channels, size)

    def _max_pool(self, pool: nn.MaxPool3d, x: _Maps) -> _Maps:
        """A maximum can be taken over the plane first, and over depth afterwards."""
        name = self._node("MaxPool", x.name, **_plane(pool))
        depth, lines, samples = size = _size_after(pool, x.size)
        kernel, stride, padding = (each[0] for each in _window(pool))
        if kernel > 1 or stride > 1:
            stacks = self.reshape(name, x.channels, x.size[0], lines * samples)
            down = {"kernel_shape": [kernel, 1], "strides": [stride, 1], "pads": [padding, 0] * 2}
            pooled = self._node("MaxPool", stacks, **down)
            name = self.reshape(pooled, x.channels * depth, lines, samples)
        return _Maps(name, x.channels, size)


def _banded(convolution: nn.Conv3d, depth_in: int, depth_out: int) -> Tensor:
    """(out * depth_out, in * depth_in, lines, samples): each slice's kernel, where it reads."""
    kernel, stride, padding = (each[0] for each in _window(convolution))
    outputs, inputs, _, lines, samples = convolution.weight.shape
    banded = torch.zeros(outputs, depth_out, inputs, depth_in + 2 * padding, lines, samples)
    for d in range(depth_out):
        banded[:, d, :, d * stride : d * stride + kernel] = convolution.weight
    return banded[:, :, :, padding : padding + depth_in].flatten(2, 3).flatten(0, 1)


def _window(layer: nn.Module) -> tuple[Size, Size, Size]:
    return cast(tuple[Size, Size, Size], (layer.kernel_size, layer.stride, layer.padding))


def _plane(layer: nn.Module) -> dict[str, Sequence[int]]:
    kernel, stride, padding = (each[1:] for each in _window(layer))
    return {"kernel_shape": kernel, "strides": stride, "pads": padding * 2}


def _size_after(layer: nn.Module, size: Size) -> Size:
    depth, lines, samples = (
        (length + 2 * padding - kernel) // stride + 1
        for length, kernel, stride, padding in zip(size, *_window(layer), strict=True)
    )
    return depth, lines, samples
