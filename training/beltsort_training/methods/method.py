"""A method is an encoder plus a head. Each works in Python, and writes itself as a graph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import onnx

from beltsort.arrays import Ints
from beltsort.model.card import Sampling
from beltsort_training.data.dataset import Dataset, Doubles, Example
from beltsort_training.progress import Track


class Encoder(Protocol):
    """Turns a kernel of any size into a fixed number of features."""

    def embed(self, examples: Sequence[Example]) -> Doubles:
        """(kernels, features)"""

    def graphs(self) -> Iterable[onnx.ModelProto]:
        """Parts that lead to `embedding` from `cube`, `mask`, `weights` and `mean_spectrum`."""


class Head(Protocol):
    """Turns features into the classes' probabilities."""

    def probabilities(self, embeddings: Doubles) -> Doubles:
        """(kernels, features) to (kernels, classes)"""

    def graph(self) -> onnx.ModelProto:
        """A part that leads to `probabilities` from `embedding`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Method:
    name: str
    fit_encoder: Callable[[Dataset, int, Track], Encoder]
    """Given the data, a seed, and where to show progress."""
    fit_head: Callable[[Doubles, Ints], Head]
    """Given embeddings and their classes' indices: all that `examples.npz` must keep."""
    slow: bool = False
    """A slow method is scored on one held-out fold, and not on each in turn."""
    sampling: Sampling = field(default_factory=Sampling)
    """How it would have captures sampled. It must also work on other bins."""
    choose_bands: Callable[[Dataset, int, Track], Ints] | None = None
    """Gives the ascending indices of the only bands that the model is to be given."""
