"""A fitted model: a method's encoder and head, and the novelty that all methods share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from beltsort.arrays import Ints
from beltsort.model.session import Outputs
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.graphs import join
from beltsort_training.methods.method import Encoder, Head, Method
from beltsort_training.novelty import Novelty, fit_novelty
from beltsort_training.preprocessing import mean_spectrum_graph
from beltsort_training.progress import Track, silently


@dataclass(frozen=True, slots=True)
class Classifier:
    wavelengths_nm: tuple[float, ...]
    """The graph's bands."""
    bands: slice | Ints
    """Where those lie among the data's."""
    encoder: Encoder
    head: Head
    novelty: Novelty

    def run(self, examples: Sequence[Example]) -> Outputs:
        """What the graph should give, for examples that have all of the data's bands."""
        examples = [example.cropped(self.bands) for example in examples]
        embeddings = self.encoder.embed(examples)
        probabilities = self.head.probabilities(embeddings)
        novelty = self.novelty.measure(examples, probabilities)
        return Outputs(*(part.astype(np.float32) for part in (probabilities, embeddings, novelty)))

    def graph(self) -> onnx.ModelProto:
        return join(
            mean_spectrum_graph(len(self.wavelengths_nm)),
            *self.encoder.graphs(),
            self.head.graph(),
            self.novelty.graph(),
            outputs=["probabilities", "embedding", "novelty"],
        )


def fit(
    method: Method, data: Dataset, accept: Collection[str], seed: int, track: Track = silently
) -> Classifier:
    bands = method.choose_bands(data, seed, track) if method.choose_bands else slice(None)
    data = data.cropped(bands)
    encoder = method.fit_encoder(data, seed, track)
    head = method.fit_head(encoder.embed(data.examples), data.targets)
    return Classifier(data.wavelengths_nm, bands, encoder, head, fit_novelty(data, accept))
