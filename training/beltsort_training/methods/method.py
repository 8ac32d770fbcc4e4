"""A method is an encoder plus a head. Each works in Python, and writes itself as a graph."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np
import onnx

from beltsort.arrays import Doubles, Ints
from beltsort.model.card import Sampling
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.progress import Track


@dataclass(frozen=True, slots=True)
class Rows:
    """What a head learns from. Every class has an example."""

    embeddings: Doubles
    """(examples, features)"""
    targets: Ints
    """(examples,): the classes' indices."""
    units: Ints
    """(examples,): equal for examples that must stay on one side of a split."""

    @property
    def classes(self) -> int:
        return int(self.targets.max()) + 1

    @property
    def weights(self) -> Doubles:
        """(examples,): they add up to 1, and to as much for each class."""
        return np.asarray(1 / (self.classes * np.bincount(self.targets)[self.targets]))

    def class_means(self) -> Doubles:
        """(classes, features)"""
        targets = range(self.classes)
        return np.array([self.embeddings[self.targets == each].mean(axis=0) for each in targets])

    def subset(self, indices: Ints) -> Rows:
        return Rows(self.embeddings[indices], self.targets[indices], self.units[indices])


class Encoder(Protocol):
    """Turns a kernel of any size into a fixed number of features."""

    def embed(self, examples: Sequence[Example]) -> Doubles:
        """(kernels, features)"""

    def graphs(self) -> Iterable[onnx.ModelProto]:
        """Parts that lead to `embedding` from `cube`, `mask` and what `pooling_graph` gives."""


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
    fit_head: Callable[[Rows], Head]
    """Needs no more than `examples.npz` keeps."""
    fit_head_on_pixels: Callable[[Encoder, Dataset, int], Head] | None = None
    """Takes the place of `fit_head` in training, for a head that also learns from pixels."""
    options: Mapping[str, str] = field(default_factory=dict)
    """Those that its user gave."""
    slow: bool = False
    """A slow method is scored on one held-out fold, and not on each in turn."""
    fit_once: bool = False
    """The fit that was scored on one held-out fold is the one that is saved."""
    sampling: Sampling = field(default_factory=Sampling)
    """How it would have captures sampled. It must also work on other bins."""
    reads_pixels: bool = True
    """False if it needs no more of a kernel than its mean spectrum and its oddest spot."""
    encoder_learns: bool = True
    """Such an encoder flatters its own examples, so a teach-in is not scored on them."""
    choose_bands: Callable[[Dataset, int, Track], Ints] | None = None
    """Gives the ascending indices of the only bands that the model is to be given."""
    checkpointed: Callable[[Path], Callable[[Dataset, int, Track], Encoder]] | None = None
    """Gives a `fit_encoder` that keeps its state in a folder, and takes it up from there."""
