"""A network as a method's encoder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import onnx
import torch

from beltsort.arrays import Doubles
from beltsort_training.data.dataset import Dataset, Example
from beltsort_training.methods.inception.checkpoint import Checkpoint
from beltsort_training.methods.inception.folding import folded_graph
from beltsort_training.methods.inception.networks import Network
from beltsort_training.methods.inception.preparation import Preparation
from beltsort_training.methods.inception.recipe import Recipe, Run, embed
from beltsort_training.methods.inception.sizes import Design
from beltsort_training.progress import Track


@dataclass(frozen=True, slots=True)
class NetworkEncoder:
    prepare: Preparation
    network: Network

    def embed(self, examples: Sequence[Example]) -> Doubles:
        return embed(self.network, self.prepare, examples).cpu().numpy().astype(float)

    def graphs(self) -> list[onnx.ModelProto]:
        return [self.prepare.graph, folded_graph(self.network.cpu().eval(), *self.prepare.size)]


@dataclass(frozen=True, slots=True)
class Trainer:
    design: Design
    components: int | None = None
    """How many principal components the network reads, in place of the bands themselves."""
    recipe: Recipe = field(default_factory=Recipe)
    checkpoints: Path | None = None

    def untrained(self, data: Dataset, seed: int) -> NetworkEncoder:
        prepare = Preparation(data, self.components, self.design.image)
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            network = Network(self.design.plan, self.design.width, prepare.depth, len(data.classes))
        return NetworkEncoder(prepare, network)

    def __call__(self, data: Dataset, seed: int, track: Track) -> NetworkEncoder:
        encoder = self.untrained(data, seed)
        settings = str(encoder.network), self.design.image, self.components, seed
        checkpoint = Checkpoint(self.checkpoints, data, settings) if self.checkpoints else None
        Run(encoder.network, encoder.prepare, data, self.recipe, seed).train(checkpoint, track)
        return encoder
