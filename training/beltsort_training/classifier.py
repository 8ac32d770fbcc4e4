"""A fitted model: a method's encoder and head, and the novelty that all methods share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import onnx
from threadpoolctl import ThreadpoolController

from beltsort.arrays import Doubles, Ints
from beltsort.model.session import Outputs
from beltsort_training.data.dataset import ALL_BANDS, Dataset, Example
from beltsort_training.graphs import join
from beltsort_training.methods.method import Encoder, Head, Method, Rows
from beltsort_training.novelty import Novelty, Pooled, fit_novelty
from beltsort_training.pooling import pooling_graph
from beltsort_training.progress import Track, silently

_THREADS = ThreadpoolController()
"""The matrices are small, and threads that wait for a busy core make them many times slower."""


@dataclass(frozen=True)
class Labeller:
    """Its examples have all of the data's bands."""

    wavelengths_nm: tuple[float, ...]
    """The graph's bands."""
    bands: slice | Ints
    """Where those lie among the data's."""
    encoder: Encoder
    head: Head

    def embed(self, examples: Sequence[Example]) -> Doubles:
        return self.encoder.embed([example.cropped(self.bands) for example in examples])

    def probabilities(self, examples: Sequence[Example]) -> Doubles:
        return self.head.probabilities(self.embed(examples))


@dataclass(frozen=True)
class Classifier(Labeller):
    novelty: Novelty

    def run(self, examples: Sequence[Example]) -> Outputs:
        """What the graph should give."""
        examples = [example.cropped(self.bands) for example in examples]
        embeddings = self.encoder.embed(examples)
        probabilities = self.head.probabilities(embeddings)
        novelty = self.novelty.measure(Pooled.of(examples), probabilities)
        return Outputs(*(part.astype(np.float32) for part in (probabilities, embeddings, novelty)))

    def graph(self) -> onnx.ModelProto:
        return join(
            pooling_graph(len(self.wavelengths_nm)),
            *self.encoder.graphs(),
            self.head.graph(),
            *self.novelty.graphs(),
            outputs=["probabilities", "embedding", "novelty"],
        )


def fit_labeller(method: Method, data: Dataset, seed: int, track: Track = silently) -> Labeller:
    bands = method.choose_bands(data, seed, track) if method.choose_bands else ALL_BANDS
    data = data.cropped(bands)
    with _THREADS.limit(limits=1, user_api="blas"):
        encoder = method.fit_encoder(data, seed, track)
        if method.fit_head_on_pixels:
            head = method.fit_head_on_pixels(encoder, data, seed)
        else:
            head = method.fit_head(Rows(encoder.embed(data.examples), data.targets, data.units))
    return Labeller(data.wavelengths_nm, bands, encoder, head)


def fit(
    method: Method, data: Dataset, accept: Collection[str], seed: int, track: Track = silently
) -> Classifier:
    labeller = fit_labeller(method, data, seed, track)
    pooled = Pooled.of(data.cropped(labeller.bands).examples)
    accepted = [data.classes.index(label) for label in accept]
    with _THREADS.limit(limits=1, user_api="blas"):
        novelty = fit_novelty(pooled, data.targets, data.units, accepted)
    return Classifier(**vars(labeller), novelty=novelty)
