"""A fitted model: a method's encoder and head, and the novelty that all methods share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import onnx

from beltsort.model.session import Outputs
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.graphs import join
from beltsort_training.methods.method import Encoder, Head, Method
from beltsort_training.novelty import Novelty, fit_novelty
from beltsort_training.preprocessing import mean_spectrum_graph
from beltsort_training.progress import Track, silently


@dataclass(frozen=True, slots=True)
class Classifier:
    bands: int
    encoder: Encoder
    head: Head
    novelty: Novelty

    def run(self, examples: Sequence[Example]) -> Outputs:
        """What the graph should give."""
        embeddings = self.encoder.embed(examples)
        probabilities = self.head.probabilities(embeddings)
        novelty = self.novelty.measure(examples, probabilities)
        return Outputs(*(part.astype(np.float32) for part in (probabilities, embeddings, novelty)))

    def graph(self) -> onnx.ModelProto:
        return join(
            mean_spectrum_graph(self.bands),
            *self.encoder.graphs(),
            self.head.graph(),
            self.novelty.graph(),
            outputs=["probabilities", "embedding", "novelty"],
        )


def fit(
    method: Method, data: Dataset, accept: Collection[str], seed: int, track: Track = silently
) -> Classifier:
    encoder = method.fit_encoder(data, seed, track)
    head = method.fit_head(encoder.embed(data.examples), data.targets)
    return Classifier(len(data.wavelengths_nm), encoder, head, fit_novelty(data, accept))
