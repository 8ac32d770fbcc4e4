"""The paper's four networks.

Its figures are lost, so widths are those of the 2D networks whose layer counts it gives:
Inception-ResNet-v2, Inception-v3 and ResNet-101. Its text gives the 3D kernels.
"""

from torch import Tensor, nn

from beltsort_training.methods.inception.blocks import (
    ALL,
    CUBE,
    HALVE_ALL,
    HALVE_PLANE,
    POINT,
    SQUARE,
    Flow,
    Layer,
    Size,
    branches,
    chain,
    conv,
    max_pool,
    mean_pool,
    residual,
)

_DROPOUT = 0.2


class Network(nn.Module):
    def __init__(self, plan: Layer, width: float, bands: int, classes: int) -> None:
        super().__init__()
        self.bands = bands
        self.body, flow = plan(Flow(channels=1, depth=bands, width=width))
        self.features = flow.channels
        self.head = nn.Sequential(nn.Dropout(_DROPOUT), nn.Linear(flow.channels, classes))

    def embed(self, images: Tensor) -> Tensor:
        """(kernels, bands, lines, samples) to (kernels, features)."""
        maps: Tensor = self.body(images[:, None])
        return maps.mean(dim=(2, 3, 4))

    def forward(self, images: Tensor) -> Tensor:
        """(kernels, classes), as logits."""
        logits: Tensor = self.head(self.embed(images))
        return logits


def _crosswise(length: int, first: int, second: int) -> Layer:
    """A square kernel, factored into a row and a column."""
    return chain(conv(first, (1, 1, length)), conv(second, (1, length, 1)))


def _halving(channels: int, depth: int = 1) -> Layer:
    return conv(channels, (depth, 3, 3), HALVE_PLANE)


def _inception_a(point: int, pooled: int, wide: Size) -> Layer:
    """The paper's equation 6."""
    return branches(
        conv(point),
        chain(mean_pool, conv(pooled)),
        chain(conv(48), conv(64, wide)),
        chain(conv(64), conv(96, CUBE), conv(96, CUBE)),
    )


def _inception_b(inner: int) -> Layer:
    return branches(
        conv(192),
        chain(mean_pool, conv(192)),
        chain(conv(inner), _crosswise(7, inner, 192)),
        chain(conv(inner), _crosswise(7, inner, inner), _crosswise(7, inner, 192)),
    )


def _reduction_a(narrow: int, wide: int) -> Layer:
    """Merges what is left of the bands, so every later block is flat."""
    return branches(
        max_pool((ALL, 3, 3)),
        _halving(384, ALL),
        chain(conv(narrow), conv(min(wide, 256), SQUARE), _halving(wide, ALL)),
    )


_STEM = chain(
    conv(32, CUBE, HALVE_ALL),
    conv(32, SQUARE),
    conv(64, SQUARE),
    max_pool(),
    conv(80),
    conv(192, CUBE, (2, 1, 1)),
    max_pool(),
)
_FORK = branches(conv(384, (1, 1, 3)), conv(384, (1, 3, 1)))
_INCEPTION_C = branches(
    conv(320),
    chain(mean_pool, conv(192)),
    chain(conv(384), _FORK),
    chain(conv(448), conv(384, SQUARE), _FORK),
)
_RESIDUAL_A = residual(
    branches(  # The paper's equation 7.
        conv(32),
        chain(conv(32), conv(32, CUBE)),
        chain(conv(32), conv(48, CUBE), conv(64, CUBE)),
    ),
    alpha=0.17,
)
_RESIDUAL_B = residual(branches(conv(192), chain(conv(128), _crosswise(7, 160, 192))), alpha=0.1)
_RESIDUAL_C = residual(branches(conv(192), chain(conv(192), _crosswise(3, 224, 256))), alpha=0.2)


def _inception_resnet(a: int, b: int, c: int) -> Layer:
    return chain(
        _STEM,
        _inception_a(point=96, pooled=64, wide=(1, 5, 5)),
        *[_RESIDUAL_A] * a,
        _reduction_a(256, 384),
        *[_RESIDUAL_B] * b,
        branches(
            max_pool(),
            chain(conv(256), _halving(384)),
            chain(conv(256), _halving(288)),
            chain(conv(256), conv(288, SQUARE), _halving(320)),
        ),
        *[_RESIDUAL_C] * c,
        conv(1536),
    )


def _resnet_stage(inner: int, blocks: int, stride: Size) -> Layer:
    """Bottlenecks, of which the first changes the size."""
    first = residual(chain(conv(inner), conv(inner, CUBE, stride)), 0.2, 4 * inner, stride)
    return chain(first, *[residual(chain(conv(inner), conv(inner, CUBE)), 0.2)] * (blocks - 1))


LIGHTWEIGHT = _inception_resnet(4, 8, 3)
DEEP = _inception_resnet(10, 20, 10)
INCEPTION = chain(
    _STEM,
    *[_inception_a(point=64, pooled=pooled, wide=(5, 5, 5)) for pooled in (32, 64, 64)],
    _reduction_a(64, 96),
    *map(_inception_b, (128, 160, 160, 192)),
    branches(
        max_pool(),
        chain(conv(192), _halving(320)),
        chain(conv(192), _crosswise(7, 192, 192), _halving(192)),
    ),
    *[_INCEPTION_C] * 2,
)
RESNET = chain(
    conv(64, CUBE, HALVE_ALL),
    max_pool(CUBE, HALVE_ALL),
    _resnet_stage(64, 3, POINT),
    _resnet_stage(128, 4, HALVE_ALL),
    _resnet_stage(256, 23, HALVE_ALL),
    _resnet_stage(512, 3, HALVE_ALL),
)
