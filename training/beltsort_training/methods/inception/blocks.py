"""The parts from which all the networks are built. Sizes are (bands, lines, samples)."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

type Size = tuple[int, int, int]
POINT, SQUARE, CUBE = (1, 1, 1), (1, 3, 3), (3, 3, 3)
HALVE_PLANE, HALVE_ALL = (1, 2, 2), (2, 2, 2)
_CHANNEL_STEP = 8
"""Processors work on channels in groups, so a narrower layer would be no faster."""


class Unit(nn.Module):
    """Convolution and batch normalisation."""

    def __init__(self, convolution: nn.Conv3d) -> None:
        super().__init__()
        self.convolution = convolution
        self.norm = nn.BatchNorm3d(convolution.out_channels)

    def forward(self, x: Tensor) -> Tensor:
        normalised: Tensor = self.norm(self.convolution(x))
        return normalised


class MeanPool(nn.Module):
    """Over 3 x 3 in the plane. PyTorch's own padding refuses a map smaller than that."""

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.avg_pool3d(nn.functional.pad(x, [1] * 4), SQUARE, POINT)


class Branches(nn.ModuleList):
    """Paths that start from one input, and whose channels are set side by side."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self], dim=1)


class Residual(nn.Module):
    """The paper's equation 8. Its alpha is the scale of the body's last normalisation."""

    def __init__(self, body: nn.Module, shortcut: nn.Module) -> None:
        super().__init__()
        self.body, self.shortcut = body, shortcut

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu(self.body(x) + self.shortcut(x))


@dataclass(frozen=True, slots=True)
class Flow:
    """What passes from one layer to the next."""

    channels: int
    depth: int
    """What strides have left of the bands."""
    width: float
    """Scales every layer's number of channels."""

    def scaled(self, channels: int) -> int:
        return _CHANNEL_STEP * max(1, round(channels * self.width / _CHANNEL_STEP))

    def after(self, channels: int, kernel: int, stride: int, padding: int) -> Flow:
        return Flow(channels, (self.depth + 2 * padding - kernel) // stride + 1, self.width)


type Layer = Callable[[Flow], tuple[nn.Module, Flow]]
"""A plan for a module, which is made once it is known what flows in."""

ALL = 0
"""As a kernel's depth: all that is left of the bands, which that layer then merges into one."""


def conv(channels: int, kernel: Size = POINT, stride: Size = POINT) -> Layer:
    def make(flow: Flow) -> tuple[nn.Module, Flow]:
        unit, flow = _unit(flow, flow.scaled(channels), kernel, stride)
        return nn.Sequential(unit, nn.ReLU(inplace=True)), flow

    return make


def max_pool(kernel: Size = SQUARE, stride: Size = HALVE_PLANE) -> Layer:
    def make(flow: Flow) -> tuple[nn.Module, Flow]:
        size, padding = _window(flow, kernel)
        pool = nn.MaxPool3d(size, stride, padding)
        return pool, flow.after(flow.channels, size[0], stride[0], padding[0])

    return make


def mean_pool(flow: Flow) -> tuple[nn.Module, Flow]:
    return MeanPool(), flow


def chain(*layers: Layer) -> Layer:
    def make(flow: Flow) -> tuple[nn.Module, Flow]:
        modules = nn.Sequential()
        for layer in layers:
            module, flow = layer(flow)
            modules.append(module)
        return modules, flow

    return make


def branches(*layers: Layer) -> Layer:
    def make(flow: Flow) -> tuple[nn.Module, Flow]:
        modules, flows = zip(*(layer(flow) for layer in layers), strict=True)
        channels = sum(each.channels for each in flows)
        return Branches(modules), Flow(channels, flows[0].depth, flow.width)

    return make


def residual(body: Layer, alpha: float, channels: int = 0, stride: Size = POINT) -> Layer:
    """Adds `body` to its input. With `channels`, both are first projected to that many."""

    def make(flow: Flow) -> tuple[nn.Module, Flow]:
        shortcut, out = (
            _unit(flow, flow.scaled(channels), POINT, stride) if channels else (nn.Identity(), flow)
        )
        mixed, inner = body(flow)
        restore, _ = _unit(inner, out.channels, POINT, POINT)
        nn.init.constant_(restore.norm.weight, alpha)
        return Residual(nn.Sequential(mixed, restore), shortcut), out

    return make


def _unit(flow: Flow, channels: int, kernel: Size, stride: Size) -> tuple[Unit, Flow]:
    size, padding = _window(flow, kernel)
    unit = Unit(nn.Conv3d(flow.channels, channels, size, stride, padding, bias=False))
    return unit, flow.after(channels, size[0], stride[0], padding[0])


def _window(flow: Flow, kernel: Size) -> tuple[Size, Size]:
    """A kernel's size, and the padding that keeps it centred."""
    depth, lines, samples = kernel
    return (depth or flow.depth, lines, samples), (depth // 2, lines // 2, samples // 2)
